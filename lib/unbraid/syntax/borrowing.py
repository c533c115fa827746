"""Variants with no language model: a word gives way to one that the same text uses alike."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from unbraid.syntax.search import unit
from unbraid.syntax.vectors import Vectors
from unbraid.syntax.words import Content

CANDIDATES = 25
_ROWS_AT_ONCE = 1000


def borrowed_variants(
    originals: Sequence[list[str]], vectors: Vectors, content: Content, variants: int, seed: int
) -> list[list[list[str]]]:
    """Each original with its variants, given the vectors of the originals' words.

    A content word is replaced by one of the other words whose mean vector is closest to its own.
    A masked language model can offer only the words that are one piece of its vocabulary, which in
    Finnish or Chinese are few and odd. These are whole words of the language, inflected and all.
    """
    words = np.array([*chain.from_iterable(originals)], dtype=object)
    slots = np.flatnonzero([*map(content, words)])
    vocabulary, own = np.unique(words[slots], return_inverse=True)
    parts = np.split(np.arange(len(slots)), range(_ROWS_AT_ONCE, len(slots), _ROWS_AT_ONCE))
    mean = sum(vectors.take(slots[part]).sum(0) for part in parts) / len(slots)
    usual = np.zeros((len(vocabulary), vectors.size), np.float32)
    for part in parts:
        np.add.at(usual, own[part], unit(vectors.take(slots[part]) - mean))
    usual, rng = unit(usual), np.random.default_rng(seed)

    count, written = max(1, min(CANDIDATES, len(vocabulary) - 1)), np.tile(words, (variants, 1))
    for part in parts:
        distances = (mean - vectors.take(slots[part])) @ usual.T
        distances[range(len(part)), own[part]] = np.inf
        closest = np.sort(distances.argpartition(count - 1)[:, :count])
        picks = closest[range(len(part)), rng.integers(count, size=(variants, len(part)))]
        written[:, slots[part]] = vocabulary[picks]
    sentences = np.split(written, np.cumsum([*map(len, originals)])[:-1], axis=1)
    return [[first, *rest.tolist()] for first, rest in zip(originals, sentences, strict=True)]
