"""Finding the sentences that are built like a query, by aligning distilled vectors."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from unicodedata import category, east_asian_width

import numpy as np
import pandas as pd

from unbraid.corpora.segments import any_words
from unbraid.corpora.text import visible
from unbraid.runtime.errors import InputError, checked_text
from unbraid.syntax.vectors import widen
from unbraid.syntax.words import checked_sentences, listed

Transform = Callable[[Sequence[Sequence[str]]], list[np.ndarray]]
LONGEST_QUERY = 500  # words
_MARKED = re.compile(r"(?<![\d*])\*([^\s*](?:[^*]*[^\s*])?)\*")
_CELLS_AT_ONCE = 4_000_000
_PASSAGE = 12  # words


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def alignments(likeness: np.ndarray) -> np.ndarray:
    """The tables of best gains, (n + 1, m + 1, sentences), from (n, m, sentences).

    In an edit distance a word left out costs 1, and a pair of words 1 less their likeness. So
    pairing two words, in place of leaving both out, gains 1 and their likeness.
    """
    n, m, sentences = likeness.shape
    gains = np.zeros((n + 1, m + 1, sentences), dtype=np.float32)
    for i in range(n):
        np.maximum(gains[i, 1:], gains[i, :-1] + 1 + likeness[i], out=gains[i + 1, 1:])
        for j in range(m):
            np.maximum(gains[i + 1, j], gains[i + 1, j + 1], out=gains[i + 1, j + 1])
    return gains


def similarity(gain: np.ndarray | float, n: int, m: int) -> np.ndarray | float:
    """One minus the edit distance, over the longer length."""
    return 1 - (n + m - gain) / max(n, m)


def _pairs(gains: np.ndarray) -> dict[int, int]:
    """The best alignment in one table: the query's positions, each with its partner's."""
    (i, j), pairs = np.array(gains.shape) - 1, {}
    while i and j:
        if gains[i, j] == gains[i, j - 1]:
            j -= 1
        elif gains[i, j] == gains[i - 1, j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs[int(i)] = int(j)
    return dict(sorted(pairs.items()))


@dataclass(frozen=True)
class Query:
    words: list[str]
    marked: list[int]  # the positions to search by; if there are none, the whole sentence

    @classmethod
    def of(cls, given: str | Sequence[str]) -> "Query":
        if isinstance(given, str):
            parts = enumerate(_MARKED.split(checked_text(given)))
            found = [(word, bool(at % 2)) for at, part in parts for word in any_words(part)]
        else:
            (words,) = checked_sentences([given])
            found = [(w[1:-1], True) if _MARKED.fullmatch(w) else (w, False) for w in words]
        if not 0 < len(found) <= LONGEST_QUERY:
            raise InputError(
                f"The query {given!r:.60} has {len(found)} words; 1 to {LONGEST_QUERY} are taken."
            )
        return cls([word for word, _ in found], [at for at, (_, on) in enumerate(found) if on])

    @property
    def searched(self) -> list[int]:
        return self.marked or list(range(len(self.words)))


Queries = Iterable[str | Sequence[str] | Query]


def check_count(k: int) -> None:
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is {k!r}: it should be a whole number, 1 or more.")


def checked_queries(queries: Queries, k: int) -> list[Query]:
    check_count(k)
    return [each if isinstance(each, Query) else Query.of(each) for each in listed(queries)]


def columns_wide(text: str) -> int:
    """In a terminal's columns."""
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Cf"))


def _side_by_side(above: list[str], below: list[str], pairs: dict[int, int]) -> list[str]:
    columns: list[tuple[str, str]] = []
    done_above, done_below = 0, 0
    for i, j in [*pairs.items(), (len(above), len(below))]:
        columns += zip_longest(above[done_above:i], below[done_below:j], fillvalue="")
        columns += zip(above[i : i + 1], below[j : j + 1], strict=True)
        done_above, done_below = i + 1, j + 1
    shown = [[" ".join(visible(word).split()) for word in column] for column in columns]
    padded = [
        [w + " " * (max(map(columns_wide, each)) - columns_wide(w)) for w in each] for each in shown
    ]
    return [" ".join(line).rstrip() for line in zip(*padded, strict=True)]


def _heading(row: dict) -> str:
    line = f", line {row['line']}" if "line" in row else ""
    return f"{row['rank']}. index {row['index']}{line}, score {row['score']:.2f}"


class Index:
    """A corpus, ready to search. `vectors` has a unit vector a word, shortest sentences first."""

    def __init__(self, sentences: pd.DataFrame, vectors: np.ndarray, transform: Transform) -> None:
        self.sentences, self.transform = sentences, transform  # columns: text, words and length
        self.lengths, self.vectors = sentences["length"].to_numpy(), vectors
        self.order = np.argsort(self.lengths, kind="stable")
        self.starts = np.empty(len(sentences), dtype=int)
        self.starts[self.order] = self.lengths[self.order].cumsum() - self.lengths[self.order]

    def __len__(self) -> int:
        return len(self.sentences)

    def _gains(self, asked: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For sentences of one length that lie one after another."""
        start, length = self.starts[rows[0]], self.lengths[rows[0]]
        cosines = asked @ widen(self.vectors[start : start + len(rows) * length]).T
        return alignments(cosines.reshape(len(asked), len(rows), length).transpose(0, 2, 1))

    def best(self, asked: np.ndarray, k: int, whole: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The positions and scores of the best `k` for some unit vectors. The search is exact.

        Lengths n and m can score at most min(n, m) / max(n, m), so most need not be looked at.
        """
        n, scores = len(asked), np.full(len(self), -np.inf, dtype=np.float32)
        lengths = np.unique(self.lengths[self.lengths >= (1 if whole else n)]).tolist()
        for m in sorted(lengths, key=lambda m: -min(n, m) / max(n, m)):
            if whole and (scores > min(n, m) / max(n, m) + 1e-3).sum() >= k:
                break
            rows = np.flatnonzero(self.lengths == m)
            step = max(1, _CELLS_AT_ONCE // (m * max(n, asked.shape[1])))
            for part in np.split(rows, range(step, len(rows), step)):
                gain = self._gains(asked, part)[-1, -1]
                scores[part] = similarity(gain, n, m) if whole else gain / n - 1
        best = np.argsort(-scores, kind="stable")[: min(k, np.isfinite(scores).sum())]
        return best, scores[best].clip(max=1)

    def _hits(self, queries: Queries, k: int) -> Iterator[tuple[Query, dict, dict[int, int]]]:
        """Each hit's query, its row of the table, and the positions that are paired."""
        asked = checked_queries(queries, k)
        encoded = self.transform([query.words for query in asked])
        for number, (query, vectors) in enumerate(zip(asked, encoded, strict=True)):
            vectors = unit(vectors[query.searched])
            for row in self._rows(number, vectors, k, whole=not query.marked):
                pairs = _pairs(self._gains(vectors, np.array([row["index"]]))[..., 0])
                yield query, row, {query.searched[i]: j for i, j in pairs.items()}

    def _rows(self, number: int, asked: np.ndarray, k: int, whole: bool) -> Iterator[dict]:
        for rank, (at, score) in enumerate(zip(*self.best(asked, k, whole), strict=True), start=1):
            row = {"query": number, "rank": rank, "index": at, "score": float(score)}
            yield row | self.sentences.iloc[at].filter(["text", "line"]).to_dict()

    def words(self, at: int) -> list[str]:
        return list(self.sentences["words"].iloc[at])

    def search(self, queries: Queries, k: int = 5) -> pd.DataFrame:
        """Rows of query, rank, index, score, text, a file's line, and a marked query's word."""
        rows = []
        for query, row, pairs in self._hits(queries, k):
            if query.marked:
                row["word"] = " ".join(self.words(row["index"])[j] for j in pairs.values())
            rows.append(row)
        return pd.DataFrame(
            rows, columns=None if rows else ["query", "rank", "index", "score", "text"]
        )

    def show(self, queries: Queries, k: int = 5) -> str:
        """The hits as text, each aligned under its query."""
        blocks = []
        for query, row, pairs in self._hits(queries, k):
            above, below = list(query.words), self.words(row["index"])
            for i, j in pairs.items() if query.marked else ():
                above[i], below[j] = f"*{above[i]}*", f"*{below[j]}*"
            blocks.append("\n   ".join([_heading(row), *_side_by_side(above, below, pairs)]))
        return "\n\n".join(blocks)


def passages(length: int) -> list[slice]:
    """A text of so many words, whole. A long one drowns its parts, so they follow, overlapping."""
    if length <= 4 * _PASSAGE:
        return [slice(length)] if length else []
    starts = [*range(0, length - _PASSAGE, _PASSAGE // 2), length - _PASSAGE]
    return [slice(length), *(slice(start, start + _PASSAGE) for start in starts)]


class PooledIndex(Index):
    """A text has a vector for each of its `passages`, and scores the best of their cosines."""

    def _hits(self, queries: Queries, k: int) -> Iterator[tuple[Query, dict, dict[int, int]]]:
        asked = [Query(query.words, []) for query in checked_queries(queries, k)]
        for number, vectors in enumerate(self.transform([query.words for query in asked])):
            for row in self._rows(number, unit(vectors[:1]), k, whole=False):
                yield asked[number], row, {}

    def show(self, queries: Queries, k: int = 5) -> str:
        """The hits as text, a line each."""
        rows = (row for _, row, _ in self._hits(queries, k))
        return "\n".join(f"{_heading(r)}: {' '.join(visible(r['text']).split())}" for r in rows)
