"""Disentanglement, completeness and informativeness (Eastwood and Williams 2018)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

from unbraid.metrics.inputs import MISSING, as_numbers
from unbraid.metrics.protocol import Protocol
from unbraid.metrics.sample import Sample

_THRESHOLDS = 16  # that a tree may try in a dimension, for each value of the factor


def disentanglement(importance: ArrayLike) -> float:
    """1 if each dimension matters to one factor, 0 if to all alike.

    `importance` is (dimensions, factors). Dimensions are weighted by their total importance.
    """
    importance = as_numbers(importance, "importances", 2).astype(float)
    used = importance[importance.sum(axis=1) > 0]
    if len(used) == 0:
        return 0.0
    spread = entropy(used, axis=1, base=max(importance.shape[1], 2))
    return float(np.average(1 - spread, weights=used.sum(axis=1)))


def completeness(importance: ArrayLike) -> float:
    """1 if each factor rests on one dimension, 0 if on all alike.

    `importance` is (dimensions, factors). Factors are weighted by their total importance.
    """
    return disentanglement(as_numbers(importance, "importances", 2).T)


@dataclass(frozen=True)
class Forest:
    """What one factor's random forest found, on each of s subsets of the sentences."""

    importance: np.ndarray  # (trees, s, d), the fall in Gini impurity
    accuracy: np.ndarray  # (s,), on held-out sentences


def grow_forest(
    sample: Sample,
    factor: np.ndarray,
    subsets: np.ndarray,
    protocol: Protocol,
    rng: np.random.Generator,
) -> Forest:
    """A forest like scikit-learn's default: full trees, bootstrapped rows, √d candidates a split.

    The trees are grown one by one because the intervals need each tree's bootstrap weights.
    """
    train, test = ~sample.test & (factor != MISSING), sample.test & (factor != MISSING)
    train[rng.permutation(np.flatnonzero(train))[protocol.forest_rows :]] = False
    values, y = np.unique(factor[train], return_inverse=True)
    # Few dimensions cost little, and need more thresholds each to tell the rows apart.
    most = len(values) * max(_THRESHOLDS, _THRESHOLDS * 128 // sample.codes.shape[1])
    by_column, x_test = (sample.codes[rows].astype(np.float32, order="F") for rows in (train, test))
    for z_train, z_test in zip(by_column.T, x_test.T, strict=True):
        _coarsen(z_train, y, z_test, most)
    x_train, x_test = np.ascontiguousarray(by_column), np.ascontiguousarray(x_test)
    masks = subsets[:, train].T.astype(float)
    importance, votes = [], np.zeros((len(x_test), len(values)))
    for _ in range(protocol.trees):
        weights = np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y)).astype(float)
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=int(rng.integers(2**31)))
        tree.fit(by_column, y, sample_weight=weights, check_input=False)
        votes += tree.predict_proba(x_test, check_input=False)
        shares = [tree.feature_importances_]
        if len(subsets) > 1:
            bag = weights > 0
            gains = sentence_gains(tree, x_train[bag], y[bag]).T @ (masks * weights[:, None])[bag]
            gains = gains.T.clip(min=0)
            shares = gains / np.maximum(gains.sum(axis=1, keepdims=True), 1e-12)
        importance.append(shares)
    correct = values[votes.argmax(axis=1)] == factor[test]
    accuracy = [correct[rows].mean() if rows.any() else np.nan for rows in subsets[:, test]]
    return Forest(np.array(importance), np.array(accuracy))


def _coarsen(train: np.ndarray, y: np.ndarray, test: np.ndarray, most: int) -> None:
    """Replace each code of one dimension by the number of thresholds below it: trees sort faster.

    The best split never parts neighbours of one label, so the thresholds lie where the label
    changes. A dimension that separates the values keeps them all; another, `most`, evenly spread.
    """
    order = train.argsort()
    z, changes = train[order], np.r_[0, np.cumsum(np.diff(y[order]) != 0)]
    starts = np.r_[0, np.flatnonzero(np.diff(z) > 1e-7) + 1, len(z)]  # of runs of equal codes
    above = starts[1:-1][changes[starts[2:] - 1] > changes[starts[:-2]]]
    above = above[np.linspace(0, len(above) - 1, min(most, len(above))).astype(int)]
    train[order] = np.bincount(above, minlength=len(z)).cumsum()
    test[:] = np.searchsorted((z[above - 1] + z[above]) / 2, test)


def sentence_gains(tree: DecisionTreeClassifier, x: np.ndarray, y: np.ndarray) -> csr_array:
    """Gini importance, sentence by sentence: (n, d).

    Each split on a sentence's path changes its Brier score. Summed over the training sentences,
    those changes are exactly the fall in Gini impurity, and each is what the sum loses, to first
    order, without that sentence. So importance can be taken on a subset without growing the tree.
    """
    paths = tree.decision_path(x, check_input=False)
    nodes, lengths = paths.indices, np.diff(paths.indptr)
    shares = tree.tree_.value[:, 0]
    merit = (2 * shares - (shares**2).sum(axis=1, keepdims=True))[nodes, np.repeat(y, lengths)]
    dimension = tree.tree_.feature[nodes]
    is_split = dimension >= 0
    change = np.diff(merit, append=0)
    starts = paths.indptr - np.arange(len(x) + 1)  # Each path loses its leaf.
    return csr_array((change[is_split], dimension[is_split], starts), shape=x.shape)


def importance_scores(forests: list[Forest]) -> tuple[np.ndarray, np.ndarray]:
    """Disentanglement and completeness on each subset, (2, s), and their variance over trees, (2,).

    The variance is the jackknife's: a forest of ten trees is itself a noisy instrument.
    """
    importance = np.stack([forest.importance for forest in forests], axis=-1)  # (trees, s, d, k)
    total = importance.sum(axis=0)
    without_a_tree = np.array([_both((total[0] - tree).clip(min=0)) for tree in importance[:, 0]])
    variance = (len(importance) - 1) * without_a_tree.var(axis=0)
    return np.transpose([_both(matrix) for matrix in total]), variance


def _both(importance: np.ndarray) -> tuple[float, float]:
    importance = importance / np.maximum(importance.sum(axis=0), 1e-12)
    return disentanglement(importance), completeness(importance)
