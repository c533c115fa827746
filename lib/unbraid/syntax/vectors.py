"""Word vectors on disk, in half precision, so that a corpus need not fit in memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from unbraid.runtime.errors import UnbraidError
from unbraid.runtime.files import atomic


def write_vectors(path: Path, sentences: Sequence[np.ndarray]) -> None:
    """Save one shard: the (words, size) arrays of some sentences, end to end."""
    if max(np.abs(vectors).max(initial=0) for vectors in sentences) > np.finfo(np.float16).max:
        raise UnbraidError("This encoder's vectors overflow half precision. Choose other layers.")
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.save(file, np.concatenate(sentences, dtype=np.float16))


class Vectors:
    """The rows of some shards, as one (words, size) table that is read in float32.

    A shard is mapped only while it is read, so its pages do not pile up in this process.
    """

    def __init__(self, shards: Sequence[Path]) -> None:
        self.shards = list(shards)
        shapes = [self._open(index).shape for index in range(len(shards))]
        self.starts = np.cumsum([0, *(rows for rows, _ in shapes)])
        self.size = shapes[0][1]

    def _open(self, shard: int) -> np.ndarray:
        return np.load(self.shards[shard], mmap_mode="r")

    def __len__(self) -> int:
        return int(self.starts[-1])

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The vectors of the given rows, (*rows.shape, size)."""
        flat = rows.ravel()
        found = np.empty((len(flat), self.size), dtype=np.float16)
        shards = np.searchsorted(self.starts, flat, side="right") - 1
        for shard in np.unique(shards):
            inside = np.flatnonzero(shards == shard)
            found[inside] = self._open(shard)[flat[inside] - self.starts[shard]]
        return widen(found).reshape(*rows.shape, self.size)

    def chunks(self) -> Iterator[np.ndarray]:
        """Every row in order, a shard at a time."""
        return (widen(np.array(self._open(shard))) for shard in range(len(self.shards)))

    def read(self, matrix: np.ndarray | None = None) -> np.ndarray:
        """The whole table, or its product with a (size, n) matrix."""
        return np.concatenate([c if matrix is None else c @ matrix for c in self.chunks()])


def widen(halves: np.ndarray) -> np.ndarray:
    """Half precision to single, through torch, which does it many times faster than NumPy."""
    return torch.from_numpy(halves).float().numpy()
