"""Settle what is scored: the rows, values, factors and dimensions, and the held-out rows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from hashlib import sha256
from math import ceil

import numpy as np
import pandas as pd

from unbraid.metrics.inputs import MISSING
from unbraid.metrics.protocol import Protocol
from unbraid.runtime.errors import InputError

_FEW_CODES = 50  # Fewer different codes than this are categories, not sentences.
_MIN_TEST_ROWS = 4


@dataclass(frozen=True)
class Sample:
    """Sentences ready to be scored."""

    codes: np.ndarray  # (n, d), each dimension with mean 0 and standard deviation 1
    labels: np.ndarray  # (n, k), numbered from 0, or MISSING
    test: np.ndarray  # (n,), true where the sentence is held out
    active: np.ndarray  # (d,), false where the dimension has collapsed

    def shuffled(self, rng: np.random.Generator) -> "Sample":
        """The same sentences with each code given to another row's factors.

        Whole rows move, so skew, missing values and the association between factors all remain.
        """
        return replace(self, codes=rng.permutation(self.codes))

    def half(self, rng: np.random.Generator) -> np.ndarray:
        """A mask (n,) of a random half of the training rows and a random half of the test rows."""
        chosen = np.zeros(len(self.test), dtype=bool)
        for side in (np.flatnonzero(self.test), np.flatnonzero(~self.test)):
            chosen[rng.permutation(side)[: len(side) // 2]] = True
        return chosen


def prepare(
    matrix: np.ndarray,
    labels: np.ndarray,
    names: list[Hashable],
    protocol: Protocol,
    rng: np.random.Generator,
    notes: list[str],
) -> tuple[Sample, list[Hashable]]:
    """The sample and the names of the factors in it. All that is merged or dropped is noted."""
    matrix, labels = _without_repeats(matrix, labels, notes)
    needed = max(2 * protocol.min_support, ceil(_MIN_TEST_ROWS / protocol.test_share))
    if len(matrix) < needed:
        raise InputError(
            f"Too few rows to score: {len(matrix):,}, where at least {needed:,} are needed with "
            f"min_support={protocol.min_support} and test_share={protocol.test_share}. "
            "Scores take a few thousand rows to settle."
        )

    for k, name in enumerate(names):
        labels[:, k] = _supported(labels[:, k], name, protocol.min_support, notes)
    test = _held_out(labels, protocol.test_share, rng)
    kept = [k for k, name in enumerate(names) if _scorable(labels[:, k], test, name, notes)]
    if not kept:
        raise InputError(
            f"No factor can be scored: one needs two values with at least {protocol.min_support} "
            f"rows each (min_support). {' '.join(notes[:6])}"
        )
    if len(kept) == 1:
        notes.append(
            "With one factor there is nothing to tell apart: z-diff, z-min-var, modularity and "
            "disentanglement equal their floors and say nothing."
        )
    else:
        notes.append(
            f"{len(kept)} of {len(names)} factors were scored on {len(matrix):,} rows, so chance "
            f"for z-diff and z-min-var accuracy is 1/{len(kept)}."
        )
    matrix, active = _standardised(matrix, protocol.collapsed_sd, notes)
    if matrix.shape[1] == 1:
        notes.append(
            "With one dimension, completeness and z-min-var equal their floors, and MIG is the "
            "normalised mutual information itself."
        )
    elif active.sum() < len(kept):
        notes.append(
            f"There are fewer active dimensions ({active.sum()}) than factors ({len(kept)}), so "
            f"z-min-var accuracy cannot exceed {active.sum()}/{len(kept)}."
        )
    return Sample(matrix, labels[:, kept], test, active), [names[k] for k in kept]


def _without_repeats(
    codes: np.ndarray, labels: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Keep one copy of a repeated sentence: a second would leak across the split."""
    first = ~pd.DataFrame(np.c_[_row_numbers(codes), labels]).duplicated().to_numpy()
    if first.all():
        return codes, labels
    if _only_copies_tie(codes[first], labels[first], len(codes)):
        notes.append(f"Rows that repeat an earlier row were dropped: {(~first).sum():,}.")
        return codes[first], labels[first]
    notes.append(
        f"Different sentences can share these codes, so rows that equal an earlier row "
        f"({(~first).sum():,}) were kept. If they are copies, remove them: they inflate the scores."
    )
    return codes, labels


def _only_copies_tie(codes: np.ndarray, labels: np.ndarray, n: int) -> bool:
    """Whether chance cannot explain equal rows among n, judged from the different ones.

    Counts and categories tie by chance, and thinning them would change how often each value occurs.
    """
    different, agreement = len(codes), np.array([_agreement(z) for z in codes.T])
    if different < _FEW_CODES or n * agreement.prod() > 0.01:
        return False
    # Dimensions that depend on each other tie more often than that, and then so does half of them.
    half = np.argsort(agreement, kind="stable")[: max(1, len(agreement) // 2)]
    if _row_numbers(codes[:, half]).max() + 1 < 0.9 * different:
        return False
    # Different sentences often share their labels. If no two codes do, the labels make the code.
    sharing = different**2 / 2 * np.prod([_agreement(factor) for factor in labels.T])
    return bool(sharing < 10 or _row_numbers(labels).max() + 1 < different)


def _agreement(column: np.ndarray) -> float:
    """The chance that two sentences have the same value: 0 unless the values lie on some grid."""
    values, counts = np.unique(column, return_counts=True)
    gaps = np.diff(values)
    if len(values) >= max(_FEW_CODES, len(column) / 2) and np.median(gaps) > 10 * gaps.min():
        return 0.0
    return float(np.sum((counts / len(column)) ** 2))


def _row_numbers(table: np.ndarray) -> np.ndarray:
    digests = [sha256((row + 0.0).tobytes()).digest() for row in table]  # + 0.0 turns -0.0 to 0.0
    return pd.factorize(np.array(digests, dtype=object))[0]


def _supported(
    column: np.ndarray, name: Hashable, min_support: int, notes: list[str]
) -> np.ndarray:
    """One factor's labels (n,) with its rare values merged, or missing if too rare even then."""
    present = column != MISSING
    if not present.all():
        notes.append(
            f"Factor '{name}' is missing in {(~present).sum():,} of {len(column):,} rows, which "
            "are left out for that factor alone."
        )
    counts = np.bincount(column[present])
    rare = counts < min_support
    renumbered = np.cumsum(~rare) - 1
    if rare.any():
        rows = counts[rare].sum()
        merged = rows >= min_support
        renumbered[rare] = (~rare).sum() if merged else MISSING
        notes.append(
            f"Factor '{name}' has fewer than {min_support} rows for {rare.sum():,} of its "
            f"{len(counts):,} values; their rows ({rows:,}) were "
            + ("merged into one value." if merged else "too few to merge and count as missing.")
        )
    result = column.copy()
    result[present] = renumbered[column[present]]
    return result


def _held_out(labels: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The test mask (n,), stratified by each row's rarest value so that it reaches both sides."""
    n = len(labels)
    counts = np.column_stack([np.bincount(column + 1)[column + 1] for column in labels.T])
    factor = np.where(labels == MISSING, n + 1, counts).argmin(axis=1)
    order = np.lexsort((rng.random(n), labels[np.arange(n), factor], factor))
    test = np.zeros(n, dtype=bool)
    test[order] = np.diff(np.floor(np.arange(n + 1) * share + rng.random())) > 0
    return test


def _scorable(column: np.ndarray, test: np.ndarray, name: Hashable, notes: list[str]) -> bool:
    if column.max() < 1:
        notes.append(f"Factor '{name}' was dropped: it has fewer than two values with enough rows.")
        return False
    train_counts, test_counts = (
        np.bincount(column[side & (column != MISSING)], minlength=column.max() + 1)
        for side in (~test, test)
    )
    on_both_sides = np.minimum(train_counts, test_counts)
    if (on_both_sides > 0).sum() < 2 or on_both_sides.max() < 2:
        notes.append(f"Factor '{name}' was dropped: it has too few rows to split.")
        return False
    return True


def _standardised(
    codes: np.ndarray, collapsed_sd: float, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The dimensions that vary, standardised (n, d), and a mask (d,) of those not collapsed."""
    varies = (codes != codes[0]).any(axis=0)
    if not varies.any():
        notes.append("Every dimension is constant: the codes carry no information.")
        return np.zeros((len(codes), 1)), np.ones(1, dtype=bool)
    if not varies.all():
        notes.append(
            f"Constant dimensions were left out of every score: {(~varies).sum()} of {len(varies)}."
        )
    codes = np.ascontiguousarray(codes.compress(varies, axis=1))  # The one copy, changed in place.
    magnitude = np.ldexp(0.5, np.frexp(np.maximum(codes.max(axis=0), -codes.min(axis=0)))[1])
    codes /= (
        magnitude  # So that squares neither overflow nor vanish. A power of two rounds nothing.
    )
    spread = codes.std(axis=0)
    sd = spread * magnitude

    # The threshold presumes a VAE's unit prior. Codes on a smaller scale are judged by their own.
    threshold = collapsed_sd * min(1.0, 2 * sd.max())
    if sd.max() < collapsed_sd:
        notes.append(
            f"No dimension's standard deviation reaches {collapsed_sd:g} (the largest is "
            f"{sd.max():.2g}). The codes were scored on their own scale; if they are a VAE's "
            "posterior means, it has collapsed or is untrained."
        )
    active = sd >= threshold
    if not active.all():
        notes.append(
            f"Collapsed dimensions (standard deviation under {threshold:.2g}) were left out of "
            f"z-min-var: {(~active).sum()} of {len(varies)}."
        )
    codes -= codes.mean(axis=0)
    codes /= spread
    return codes, active
