"""Explicitness (Ridgeway and Mozer 2018): how well a linear probe reads each value of a factor."""

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from unbraid.metrics.inputs import MISSING
from unbraid.metrics.sample import Sample


def explicitness(sample: Sample, factor: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """One factor's mean one-versus-rest AUC, (s,), on the test sentences in `subsets` (s, n)."""
    train, test = ~sample.test & (factor != MISSING), sample.test & (factor != MISSING)
    values = np.unique(factor[train])
    if len(values) == 2:  # Both values pose the same question.
        values = values[:1]
    x_train, x_test = sample.codes[train].astype(np.float32), sample.codes[test]
    probes = (LogisticRegression(max_iter=200).fit(x_train, factor[train] == v) for v in values)
    # einsum gives equal codes equal margins; a blocked matrix product can break their ties.
    margins = np.column_stack([np.einsum("nd,d->n", x_test, probe.coef_[0]) for probe in probes])
    truth = factor[test, None] == values
    return np.array([_mean_auc(margins[rows], truth[rows]) for rows in subsets[:, test]])


def _mean_auc(margins: np.ndarray, truth: np.ndarray) -> float:
    """The Mann-Whitney AUC of each column of (n, values), averaged over those with both classes."""
    positives, negatives = truth.sum(axis=0), (~truth).sum(axis=0)
    defined = (positives > 0) & (negatives > 0)
    if not defined.any():
        return np.nan
    wins = (rankdata(margins, axis=0) * truth).sum(axis=0) - positives * (positives + 1) / 2
    return float(np.mean(wins[defined] / (positives * negatives)[defined]))
