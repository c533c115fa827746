"""The vectors of parallel sentences, addressed by group, sibling and position."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbraid.syntax.vectors import Vectors
from unbraid.syntax.words import is_content


@dataclass(frozen=True)
class Groups:
    """A group is a seed and its variants, stored one after another. All are of one length."""

    vectors: Vectors
    starts: np.ndarray  # (groups,) the row of each group's first word
    lengths: np.ndarray  # (groups,)
    content: list[np.ndarray]  # for each group, whether each position holds a content word
    siblings: int

    @classmethod
    def of(cls, vectors: Vectors, seeds: Sequence[Sequence[str]], siblings: int) -> "Groups":
        lengths = np.array([len(seed) for seed in seeds])
        content = [np.array([is_content(word) for word in seed]) for seed in seeds]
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
