"""Roles from word vectors: tagged from a few labelled definitions, or induced from none."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from unbraid.definitions.factors import Grouping
from unbraid.definitions.roles import OUTSIDE, ROLES

# The role VAE knows a block by the name of a role, so cluster k borrows the kth.
BORROWED = tuple(role for role in ROLES if role != OUTSIDE)
_STRENGTHS = (1, 10, 100)  # of the data against the tagger's weight penalty


class Tagged(NamedTuple):
    vectors: np.ndarray  # (words, size)
    roles: np.ndarray  # (words,)


def fit_tagger(train: Tagged, dev: Tagged) -> Callable[[np.ndarray], np.ndarray]:
    """Logistic regression on one word's direction, with the penalty that does best on `dev`."""
    if len(set(train.roles)) == 1:
        return lambda vectors: np.repeat(train.roles[0], len(vectors))
    centre = train.vectors.mean(0)

    def unit(vectors: np.ndarray) -> np.ndarray:
        return normalize(vectors - centre)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fits = [LogisticRegression(C=c).fit(unit(train.vectors), train.roles) for c in _STRENGTHS]
    best = max(fits, key=lambda fit: fit.score(unit(dev.vectors), dev.roles))
    return lambda vectors: best.predict(unit(vectors))


def smoothed(vectors: np.ndarray, decay: float) -> np.ndarray:
    """One definition's (words, size), each word mixed with its neighbours."""
    places = np.arange(len(vectors))
    weights = np.float32(decay) ** abs(places[:, None] - places).astype(np.float32)
    return normalize(weights @ normalize(vectors))


def induce(
    train: Sequence[np.ndarray], count: int, decay: float, seed: int
) -> Callable[[Sequence[np.ndarray]], np.ndarray]:
    """From definitions' vectors, a function that gives the cluster of every word of any others."""
    centre = np.concatenate(train).mean(0)

    def features(definitions: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate([smoothed(vectors - centre, decay) for vectors in definitions])

    means = KMeans(count, random_state=seed).fit(features(train))
    return lambda definitions: means.predict(features(definitions))


def induced_grouping(count: int) -> Grouping:
    return {f"cluster {k}": (role,) for k, role in enumerate(BORROWED[:count])}
