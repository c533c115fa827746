"""Scores built on mutual information: MIG (Chen et al. 2018), modularity (Ridgeway, Mozer 2018)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from unbraid.corpora.files.limits import within_memory
from unbraid.metrics.inputs import MISSING, as_labels, as_numbers
from unbraid.metrics.pairing import paired
from unbraid.metrics.sample import Sample
from unbraid.runtime.errors import InputError


@within_memory("bin these codes")
def mutual_information(codes: ArrayLike, factors: ArrayLike, bins: int = 20) -> pd.DataFrame:
    """I(z_j; y_k) in nats, dimension by factor, with each dimension cut into equal-width bins."""
    z, v, names = paired(codes, factors, notes=[])
    binned = _binned(z.to_numpy(), bins)
    information = np.column_stack([_information(binned, factor) for factor in v.T])
    table = pd.DataFrame(information, index=z.columns, columns=names)
    return table.rename_axis(index="dimension", columns="factor")


def factor_entropy(factors: ArrayLike) -> pd.Series:
    """H(y_k) in nats, by factor."""
    v, names = as_labels(factors)
    return pd.Series([_label_entropy(factor) for factor in v.T], index=names, name="entropy")


def mutual_information_gap(information: ArrayLike, entropy: ArrayLike) -> float:
    """The lead of a factor's best dimension over its second, as a share of the factor's entropy.

    `information` is (dimensions, factors) and `entropy` is (factors,). Averaged over factors.
    """
    ranked = np.sort(as_numbers(information, "information values"), axis=0)[::-1]
    entropy = as_numbers(entropy, "entropies")
    if entropy.shape != ranked.shape[1:] or not ranked.size:
        raise InputError(
            "The shapes must be (dimensions, factors) and (factors,), not "
            f"{ranked.shape} and {entropy.shape}."
        )
    gap = ranked[0] - (ranked[1] if len(ranked) > 1 else 0)
    varies = entropy > 0
    return float(np.mean(gap[varies] / entropy[varies])) if varies.any() else 0.0


def modularity(information: ArrayLike) -> float:
    """1 if each dimension informs about one factor, 0 if about all alike.

    `information` is (dimensions, factors). Averaged over the dimensions that inform at all.
    """
    squared = as_numbers(information, "information values", 2) ** 2
    squared = squared[squared.max(axis=1) > 0]
    best, others = squared.max(axis=1), max(squared.shape[1] - 1, 1)
    deviation = (squared.sum(axis=1) - best) / (best * others)
    return float(np.mean(1 - deviation)) if len(squared) else 0.0


def factor_association(factors: ArrayLike) -> pd.DataFrame:
    """Normalised mutual information between factors: 0 if independent, 1 if they are the same.

    It is 2 I(a; b) / (H(a) + H(b)) on the rows that have both, and 0 for a constant factor.
    """
    v, names = as_labels(factors)
    association = np.zeros((len(names), len(names)))
    for i, j in np.ndindex(association.shape):
        a, b = v[(v[:, i] != MISSING) & (v[:, j] != MISSING)][:, [i, j]].T
        apart = _label_entropy(a) + _label_entropy(b)
        if apart > 0:
            association[i, j] = 2 * (1 - _label_entropy(a * len(v) + b) / apart)
    return pd.DataFrame(association.clip(0, 1), index=names, columns=names)


def information_scores(sample: Sample, subsets: np.ndarray, bins: int) -> np.ndarray:
    """MIG and modularity, (2, s), on each of the row masks `subsets` (s, n)."""
    scores = []
    for rows in subsets:
        binned, labels = _binned(sample.codes[rows], bins), sample.labels[rows].T
        information = np.column_stack([_information(binned, factor) for factor in labels])
        entropy = [_label_entropy(factor) for factor in labels]
        scores.append((mutual_information_gap(information, entropy), modularity(information)))
    return np.transpose(scores)


def _binned(codes: np.ndarray, bins: int) -> np.ndarray:
    """The bin of each code, (n, d), among equal-width bins over its dimension's range."""
    if bins < 2:
        raise InputError(f"bins must be 2 or more, not {bins}.")
    position = codes - codes.min(axis=0)
    width = position.max(axis=0)
    position /= np.where(width > 0, width, 1) / bins
    position += 1e-9  # A code on an edge belongs above it, whichever way it has been rounded.
    return np.minimum(position.astype(np.int64), bins - 1)


def _information(binned: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """I(z_j; v), (d,), from one table of counts, so that all its entropies share a sample."""
    present = factor != MISSING
    if not present.any():
        return np.zeros(binned.shape[1])
    if not present.all():
        binned, factor = binned[present], factor[present]
    values, dimensions, bins = factor.max() + 1, binned.shape[1], binned.max() + 1
    cells = binned + np.arange(dimensions) * bins
    cells += factor[:, None] * (dimensions * bins)
    counts = np.bincount(cells.ravel(), minlength=values * dimensions * bins)
    joint = counts.reshape(values, dimensions, bins) / len(factor)
    information = (
        entr(joint.sum(axis=0)).sum(axis=1)
        + entr(joint.sum(axis=2)).sum(axis=0)
        - entr(joint).sum(axis=(0, 2))
    )
    # Modularity takes ratios, which would blow rounding error up into a score.
    return np.where(information > 1e-12, information, 0.0)


def _label_entropy(factor: np.ndarray) -> float:
    counts = np.unique(factor[factor != MISSING], return_counts=True)[1]
    return float(entr(counts / counts.sum()).sum())
