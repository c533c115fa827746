"""Explicitness (Ridgeway and Mozer 2018): how well a linear probe reads each value of a factor."""

import numpy as np
from scipy.special import log_softmax
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from unbraid.metrics.inputs import MISSING
from unbraid.metrics.sample import Sample


def explicitness(sample: Sample, factor: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """One factor's mean one-versus-rest AUC, (s,), on the test sentences in `subsets` (s, n).

    A value is ranked by its probability among all the values: no margin of its own could single
    out one that lies between two others.
    """
    train, test = ~sample.test & (factor != MISSING), sample.test & (factor != MISSING)
    probe = LogisticRegression(max_iter=200)
    probe.fit(sample.codes[train].astype(np.float32), factor[train])
    # einsum gives equal codes equal margins; a blocked matrix product can break their ties.
    margins = np.einsum("nd,vd->nv", sample.codes[test], probe.coef_) + probe.intercept_
    if len(probe.classes_) > 2:  # Two values pose one question, which the margin answers.
        margins = log_softmax(margins, axis=1)
    truth = factor[test, None] == probe.classes_[-margins.shape[1] :]
    return np.array([_mean_auc(margins[rows], truth[rows]) for rows in subsets[:, test]])


def _mean_auc(margins: np.ndarray, truth: np.ndarray) -> float:
    """The Mann-Whitney AUC of each column of (n, values), averaged over those with both classes."""
    positives, negatives = truth.sum(axis=0), (~truth).sum(axis=0)
    defined = (positives > 0) & (negatives > 0)
    if not defined.any():
        return np.nan
    wins = (rankdata(margins, axis=0) * truth).sum(axis=0) - positives * (positives + 1) / 2
    return float(np.mean(wins[defined] / (positives * negatives)[defined]))
