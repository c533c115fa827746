"""Word vectors on disk, in half precision, so that a corpus of groups need not fit in memory."""

import mmap
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import torch

from unbraid.runtime.errors import UnbraidError
from unbraid.runtime.files import atomic
from unbraid.syntax.words import Content, is_content

_MOST_OPEN = 64  # shards of one table; a process may be allowed only a few hundred open files


def write_vectors(path: Path, sentences: Sequence[np.ndarray]) -> None:
    """Save one shard: the (words, size) arrays of some sentences, end to end."""
    if max(np.abs(vectors).max(initial=0) for vectors in sentences) > np.finfo(np.float16).max:
        raise UnbraidError("This encoder's vectors overflow half precision. Choose other layers.")
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.save(file, np.concatenate(sentences, dtype=np.float16))


class Vectors:
    """The rows of some shards, as one (words, size) table that is read in float32.

    A shard stays open, and its pages are let go after each read so that they do not pile up.
    """

    def __init__(self, shards: Sequence[Path]) -> None:
        self.shards = list(shards)
        self._kept = [np.load(shard, mmap_mode="r") for shard in self.shards[:_MOST_OPEN]]
        shapes = [self._open(index).shape for index in range(len(shards))]
        self.starts = np.cumsum([0, *(rows for rows, _ in shapes)])
        self.size = shapes[0][1]

    def _open(self, shard: int) -> np.ndarray:
        return self._kept[shard] if shard < _MOST_OPEN else np.load(self.shards[shard], "r")

    def _read(self, shard: int, rows: np.ndarray | slice) -> np.ndarray:
        mapped = self._open(shard)
        found = np.array(mapped[rows])
        cast(mmap.mmap, mapped.base).madvise(mmap.MADV_DONTNEED)
        return found

    def __len__(self) -> int:
        return int(self.starts[-1])

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The vectors of the given rows, (*rows.shape, size)."""
        flat = rows.ravel()
        found = np.empty((len(flat), self.size), dtype=np.float16)
        shards = np.searchsorted(self.starts, flat, side="right") - 1
        for shard in np.unique(shards):
            inside = np.flatnonzero(shards == shard)
            found[inside] = self._read(shard, flat[inside] - self.starts[shard])
        return widen(found).reshape(*rows.shape, self.size)

    def chunks(self) -> Iterator[np.ndarray]:
        """Every row in order, a shard at a time."""
        return (widen(self._read(shard, slice(None))) for shard in range(len(self.shards)))

    def read(self, matrix: np.ndarray | None = None) -> np.ndarray:
        """The whole table, or its product with a (size, n) matrix."""
        return np.concatenate([c if matrix is None else c @ matrix for c in self.chunks()])

    def by_sentence(
        self, sentences: Sequence[Sized], matrix: np.ndarray | None = None
    ) -> list[np.ndarray]:
        """The same, cut into an array for each of the sentences whose words these are."""
        return np.split(self.read(matrix), np.cumsum([*map(len, sentences)])[:-1])


class HeldVectors(Vectors):
    """A (words, size) table that is in memory already."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows, self.size = rows, rows.shape[1]

    def take(self, rows: np.ndarray) -> np.ndarray:
        return self.rows[rows]


def widen(halves: np.ndarray) -> np.ndarray:
    """Half precision to single, through torch, which does it many times faster than NumPy."""
    return torch.from_numpy(halves).float().numpy()


@dataclass(frozen=True)
class Groups:
    """A group is an original and its variants, stored one after another. All are of one length."""

    vectors: Vectors
    starts: np.ndarray  # (groups,) the row of each group's first word
    lengths: np.ndarray  # (groups,)
    content: list[np.ndarray]  # for each group, whether each position holds a content word
    siblings: int

    @classmethod
    def of(
        cls,
        vectors: Vectors,
        originals: Sequence[Sequence[str]],
        siblings: int,
        is_content: Content = is_content,
    ) -> "Groups":
        lengths = np.array([len(each) for each in originals])
        content = [np.array([is_content(word) for word in each]) for each in originals]
        return cls(vectors, (lengths.cumsum() - lengths) * siblings, lengths, content, siblings)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice) -> "Groups":
        return replace(
            self, starts=self.starts[part], lengths=self.lengths[part], content=self.content[part]
        )

    def rows(self, group: np.ndarray, sibling: np.ndarray, position: np.ndarray) -> np.ndarray:
        return self.starts[group] + sibling * self.lengths[group] + position

    def slots(self, at_once: int = 100) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Chunks of each position's vectors, (slots, siblings, size), and which hold content."""
        for first in range(0, len(self), at_once):
            chosen = np.arange(first, min(first + at_once, len(self)))
            group = chosen.repeat(self.lengths[chosen])[:, None]
            position = np.concatenate([np.arange(n) for n in self.lengths[chosen]])[:, None]
            vectors = self.vectors.take(self.rows(group, np.arange(self.siblings), position))
            yield vectors, np.concatenate(self.content[first : first + at_once])
