"""Scores that hold one factor fixed and ask which one it was.

z-diff is from Higgins et al. (2017), z-min-var from Kim and Mnih (2018). Training points come from
training sentences and test points from test sentences: drawn from the same sentences, they let a
classifier recognise the sample's accidents, and noise scores far above chance.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from unbraid.metrics.inputs import MISSING
from unbraid.metrics.protocol import Protocol
from unbraid.metrics.sample import Sample

# Floats gathered at once: few enough to stay in the processor's cache.
_CHUNK = 2**17


class _Groups:
    """The rows that share each value of a factor, without those that have no partner."""

    def __init__(self, factor: np.ndarray, mask: np.ndarray) -> None:
        rows = np.flatnonzero(mask & (factor != MISSING))
        rows = rows[np.bincount(factor[rows])[factor[rows]] > 1]
        self.rows = rows[np.argsort(factor[rows], kind="stable")]
        values = factor[self.rows]
        self.start = np.searchsorted(values, values)
        self.size = np.bincount(values)[values]

    def pairs(self, shape: tuple[int, int], rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Two batches of rows that share a value. No sentence is paired with itself."""
        first = self._positions(shape, rng)
        second = self.start[first] + (rng.random(shape) * (self.size[first] - 1)).astype(np.int64)
        return self.rows[first], self.rows[second + (second >= first)]

    def batches(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """Rows (count, batch). A batch shares one value, drawn as often as that value occurs."""
        return self.rows[self._positions(shape, rng)]

    def _positions(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        anchor = rng.integers(len(self.rows), size=(shape[0], 1))
        return self.start[anchor] + (rng.random(shape) * self.size[anchor]).astype(np.int64)


def z_diff(
    sample: Sample, subsets: np.ndarray, protocol: Protocol, rng: np.random.Generator
) -> np.ndarray:
    """Accuracy (s,) on the test sentences in each of the row masks `subsets` (s, n)."""
    if sample.labels.shape[1] == 1:
        return np.ones(len(subsets))
    codes = sample.codes.astype(np.float32)
    step = max(1, _CHUNK // (protocol.pairs * codes.shape[1]))
    average = np.full(protocol.pairs, 1 / protocol.pairs, dtype=np.float32)

    def points(groups: _Groups, count: int) -> np.ndarray:
        first, second = groups.pairs((count, protocol.pairs), rng)
        result = np.empty((count, codes.shape[1]), dtype=np.float32)
        for i in range(0, count, step):
            difference = codes.take(first[i : i + step], axis=0)
            difference -= codes.take(second[i : i + step], axis=0)
            result[i : i + step] = average @ np.abs(difference, out=difference)
        return result

    held_out = round(protocol.points * protocol.test_share)
    x, y = _draw(points, sample, ~sample.test, protocol.points - held_out)
    mean, sd = x.mean(axis=0), np.maximum(x.std(axis=0), 1e-6)
    classifier = LogisticRegression(max_iter=200, tol=1e-3).fit((x - mean) / sd, y)
    tests = (_draw(points, sample, sample.test & rows, held_out) for rows in subsets)
    return np.array(
        [np.mean(classifier.predict((x - mean) / sd) == y) if len(y) else np.nan for x, y in tests]
    )


def z_min_var(
    sample: Sample, subsets: np.ndarray, protocol: Protocol, rng: np.random.Generator
) -> np.ndarray:
    """Accuracy (s,) on the test sentences in each of the row masks `subsets` (s, n)."""
    if sample.labels.shape[1] == 1:
        return np.ones(len(subsets))
    codes = sample.codes[:, sample.active]
    powers = np.ascontiguousarray(np.hstack([codes, codes**2]))

    def votes(groups: _Groups, count: int) -> np.ndarray:
        """Each dimension's share of `count` votes, (1, d)."""
        rows = groups.batches((count, protocol.batch), rng).ravel()
        starts = np.arange(count + 1) * protocol.batch
        average = csr_array(
            (np.full(len(rows), 1 / protocol.batch), rows, starts), shape=(count, len(codes))
        )
        mean, mean_square = np.hsplit(average @ powers, 2)
        # Rounded, so that dimensions with no variance tie and rounding error cannot name a factor.
        return _by_lot(-(mean_square - mean**2).round(10)).mean(axis=0, keepdims=True)

    held_out = round(protocol.votes * protocol.test_share)
    tally, _ = _draw(votes, sample, ~sample.test, protocol.votes - held_out)
    majority = _by_lot(tally.T.round(10)).T  # (k, d)
    tests = (_draw(votes, sample, sample.test & rows, held_out) for rows in subsets)
    return np.array([np.vdot(x, majority[y]) / len(y) if len(y) else np.nan for x, y in tests])


def _by_lot(merits: np.ndarray) -> np.ndarray:
    """Each column's chance of winning its row, if ties for the most merit are broken by lot."""
    best = merits == merits.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


def _draw(
    observe: Callable[[_Groups, int], np.ndarray], sample: Sample, mask: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """`count` observations a factor from the rows in `mask`, and the factor fixed in each."""
    groups = [_Groups(factor, mask) for factor in sample.labels.T]
    usable = [k for k, group in enumerate(groups) if len(group.rows)]
    observations = [observe(groups[k], count) for k in usable]
    return np.concatenate(observations or [np.empty(0)]), np.repeat(
        usable, [*map(len, observations)]
    )
