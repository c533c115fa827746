"""Finding the words that play the part which some marked examples play."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import linalg

from unbraid.runtime.errors import InputError
from unbraid.syntax.examples import Example, checked_examples
from unbraid.syntax.search import Index, unit
from unbraid.syntax.vectors import widen

Examples: TypeAlias = str | Iterable[str | Sequence[str] | Example] | pd.DataFrame

# How much the word counts, and each neighbour: "that", "to" or a comma often marks a construction.
WEIGHTS = {0: 1.0, -1: 0.3, -2: 0.15, 1: 0.1}
SHRINKAGE = 0.8  # of the corpus's covariance, before it whitens the vectors
RIDGE = 6.0
ECHO, ECHOED, WORDS_AN_ECHO = 1.5, 30, 800  # the best hits' weight; their most; corpus words each
_SAMPLED, _ROWS_AT_ONCE = 20_000, 20_000


def labelled(examples: Examples, unlike: Examples) -> tuple[list[Example], list[Example]]:
    """The examples and the counter-examples. A table of hits may hold both."""
    every = [*checked_examples(examples, True), *checked_examples(unlike, False)]
    right, wrong = ([each for each in every if each.is_right == kind] for kind in (True, False))
    if not right:
        raise InputError('At least one example is needed, such as "The barn was *sold*."')
    return right, wrong


class _Space:
    """An index's words, each described by its whitened vector and those of its neighbours."""

    def __init__(self, index: Index) -> None:
        self.vectors = index.vectors
        sample = widen(self.vectors[:: 1 + len(self.vectors) // _SAMPLED]).astype(float)
        self.mean = sample.mean(0)
        variances, axes = linalg.eigh((sample - self.mean).T @ (sample - self.mean) / len(sample))
        spread = (1 - SHRINKAGE) * variances + SHRINKAGE * variances.mean() + 1e-9
        self.whitening = axes / np.sqrt(spread * max(1, (variances / spread).sum()))
        self.sentence = index.order.repeat(index.lengths[index.order])  # of each row
        self.position = np.arange(len(self.sentence)) - index.starts[self.sentence]
        self.length = index.lengths[self.sentence]

    def features(self, sentence: np.ndarray, position: int) -> np.ndarray:
        """Of one word, given its sentence's unit vectors. Past either end there are zeros."""
        found = np.zeros((len(WEIGHTS), len(self.mean)))
        for row, (step, weight) in zip(found, WEIGHTS.items(), strict=True):
            if 0 <= position + step < len(sentence):
                row += weight**0.5 * (sentence[position + step] - self.mean) @ self.whitening
        return found.ravel()

    def features_of_row(self, row: int) -> np.ndarray:
        start = row - self.position[row]
        return self.features(self.vectors[start : start + self.length[row]], self.position[row])

    def scores(self, query: np.ndarray) -> np.ndarray:
        """Every word's features times the query, without building those features."""
        weights = np.sqrt([*WEIGHTS.values()])[:, None]
        asked = (weights * query.reshape(len(WEIGHTS), -1) @ self.whitening.T).astype(np.float32)
        parts = np.split(self.vectors, range(_ROWS_AT_ONCE, len(self.vectors), _ROWS_AT_ONCE))
        products = np.concatenate([widen(part) @ asked.T for part in parts])
        total = np.zeros(len(products), np.float32)
        for step, own, offset in zip(WEIGHTS, products.T, asked @ self.mean, strict=True):
            inside = (self.position + step >= 0) & (self.position + step < self.length)
            total += inside * (np.roll(own, -step) - np.float32(offset))
        return total

    def best(self, scores: np.ndarray, k: int) -> np.ndarray:
        """The rows of the `k` highest scores. Of equal ones, the first in the corpus leads."""
        rows = np.flatnonzero(scores >= np.partition(scores, -min(k, len(scores)))[-k:][0])
        return rows[np.lexsort((rows, self.sentence[rows], -scores[rows]))][:k]


_SPACES = WeakKeyDictionary[Index, _Space]()  # an index is whitened once, for all its queries


def find(index: Index, right: list[Example], wrong: list[Example], k: int) -> pd.DataFrame:
    """The best `k` words, by a ridge regression that gives the examples 1 and all else 0."""
    if index not in _SPACES:
        _SPACES[index] = _Space(index)
    space, every = _SPACES[index], right + wrong
    encoded = [*zip(every, map(unit, index.transform([e.words for e in every])), strict=True)]
    x = np.array([space.features(vectors, each.position) for each, vectors in encoded])
    liked = x[: len(right)]
    query = linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), liked.sum(0), assume_a="pos")
    # One example has quirks of its own, which its best hits do not share: they are heard too.
    if echoed := min(ECHOED, len(index.vectors) // WORDS_AN_ECHO):
        hits = np.mean([*map(space.features_of_row, space.best(space.scores(query), echoed))], 0)
        query = unit(query) * np.linalg.norm(liked.mean(0)) + ECHO / len(every) ** 2 * hits
    scores = space.scores(query / max(liked.mean(0) @ query, 1e-9))

    for each, vectors in encoded[len(right) :]:  # a hit that was marked wrong does not come back
        rows = index.starts[index.lengths == len(each.words)] + each.position
        rows = rows[widen(index.vectors[rows]) @ vectors[each.position] > 0.9]  # to look at few
        sentences = index.sentences["words"].iloc[space.sentence[rows]].tolist()
        scores[rows[[list(words) == each.words for words in sentences]]] = -np.inf
    rows = space.best(scores, k)
    rows = rows[np.isfinite(scores[rows])]
    found, positions = index.sentences.iloc[space.sentence[rows]], space.position[rows]
    table = {"rank": np.arange(len(rows)) + 1, "index": space.sentence[rows], "position": positions}
    words = [each[at] for each, at in zip(found["words"].tolist(), positions, strict=True)]
    rest = {name: found[name].tolist() for name in ("text", "line") if name in found}
    return pd.DataFrame(table | {"word": words, "score": scores[rows].astype(float)} | rest)
