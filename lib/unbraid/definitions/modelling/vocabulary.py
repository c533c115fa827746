"""The words that the word-level models read and write, and their batches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from unbraid.definitions.batches import NO_ROLE, pad, role_ids
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.pieces import END, UNKNOWN
from unbraid.runtime.device import send

MARKS = ("<s>", "</s>", "<unk>")  # at START, END and UNKNOWN


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.numbers = {word: i for i, word in enumerate(self.words) if i >= len(MARKS)}

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], size: int) -> Self:
        """The commonest lower-cased words. Those seen once teach a model what is unknown."""
        counts = Counter(word.lower() for sentence in sentences for word in sentence)
        return cls([*MARKS, *(w for w, n in counts.most_common(size) if n > 1 and w not in MARKS)])

    def __len__(self) -> int:
        return len(self.words)

    def ids(self, words: Iterable[str]) -> list[int]:
        return [self.numbers.get(word.lower(), UNKNOWN) for word in words]


class PairBatch(NamedTuple):
    heads: Tensor  # (batch, size) the headwords' vectors
    words: Tensor  # (time, batch) the definitions, each with its end mark
    roles: Tensor  # (time, batch)
    lengths: Tensor  # (batch,)
    real: Tensor  # where `words.flatten()` is not padding


@dataclass(frozen=True)
class PairExamples:
    heads: np.ndarray
    words: list[np.ndarray]
    roles: list[np.ndarray]
    lengths: np.ndarray

    @classmethod
    def of(cls, pairs: pd.DataFrame, vocabulary: Vocabulary, vectors: WordVectors) -> Self:
        words = [np.array([*vocabulary.ids(tokens), END], np.int32) for tokens in pairs["tokens"]]
        roles = [np.array([*role_ids(each), NO_ROLE], np.int8) for each in pairs["roles"]]
        return cls(vectors(list(pairs["word"])), words, roles, np.array([*map(len, words)]))

    @classmethod
    def of_text(cls, sentences: Iterable[list[str]], vocabulary: Vocabulary, size: int) -> Self:
        """Sentences with no headword and no roles, for a plain language model."""
        words = [np.array([*vocabulary.ids(each), END], np.int32) for each in sentences]
        heads = np.broadcast_to(np.zeros(size, np.float32), (len(words), size))
        return cls(heads, words, [np.zeros(1, np.int8)] * len(words), np.array([*map(len, words)]))

    def batch(self, rows: np.ndarray, device: torch.device) -> PairBatch:
        words, roles = (pad([part[row] for row in rows]) for part in (self.words, self.roles))
        real = np.flatnonzero(np.arange(len(words))[:, None] < self.lengths[rows])
        arrays = (self.heads[rows], words, roles, self.lengths[rows], real)
        return PairBatch(*(send(array, device) for array in arrays))
