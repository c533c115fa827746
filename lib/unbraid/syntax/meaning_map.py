"""The meaning map: the same kind of matrix, fitted to paraphrases and used on whole sentences."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from unbraid.runtime.models import Saved
from unbraid.syntax.search import Transform, passages
from unbraid.syntax.settings import Encoding
from unbraid.syntax.syntax_map import SyntaxMap, saved_encoding
from unbraid.syntax.words import Sentences, WordPieces, checked_sentences

_SENTENCES_AT_ONCE = 500


def piece_rarity(pieces: WordPieces, sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """For each piece of the vocabulary, minus the log of its share in the sentences."""
    seen = [*chain.from_iterable(chain.from_iterable(pieces.split(sentences)))]
    counts = 1 + np.bincount(seen, minlength=len(pieces.tokenizer))
    return np.log(counts.sum() / counts).astype(np.float32)


def pool(words: np.ndarray, pieces: list[list[int]], rarity: np.ndarray | None) -> np.ndarray:
    """The mean of a sentence's (words, size) vectors, in which rare words count for more."""
    if rarity is None:
        return words.sum(0) / max(1, len(words))
    weights = np.array([np.linalg.norm(rarity[word]) for word in pieces], dtype=np.float32)
    return weights @ words / (weights.sum() or 1)


class MeaningMap(SyntaxMap):
    """`transform` still gives a vector a word. `encode` and `search` pool those."""

    family = kind = "meaning_map"
    version = 1
    pooled = True
    rarity: Tensor

    def __init__(self, encoding: Encoding, matrix: np.ndarray, rarity: np.ndarray) -> None:
        super().__init__(encoding, matrix)
        self.register_buffer("rarity", torch.tensor(rarity, dtype=torch.float32))

    @cached_property
    def pieces(self) -> WordPieces:
        return WordPieces(self.encoding.model)

    def encode(self, sentences: Sentences) -> np.ndarray:
        """(sentences, size), to be compared by cosine. An empty sentence is a row of zeros."""
        sentences = checked_sentences(sentences)
        codes = np.zeros((len(sentences), self.matrix.shape[1]), np.float32)
        for code, pooled in zip(codes, self._passages(sentences), strict=True):
            code += pooled[:1].sum(0)
        return codes

    def _passages(self, sentences: Sequence[Sequence[str]]) -> Iterator[np.ndarray]:
        """For each sentence, a row for each of its `passages`. The first is the whole."""
        rarity, size = self.rarity.cpu().numpy(), self.matrix.shape[1]
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            some = sentences[start : start + _SENTENCES_AT_ONCE]
            for words, pieces in zip(self.transform(some), self.pieces.split(some), strict=True):
                pooled = [pool(words[part], pieces[part], rarity) for part in passages(len(words))]
                yield np.reshape(pooled, (-1, size))

    def _indexed(self) -> Transform:
        return lambda sentences: list(self._passages(sentences))

    def config(self) -> Saved:
        return super().config() | {"pieces": len(self.rarity)}

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "MeaningMap":
        empty = np.zeros(config["shape"]), np.zeros(config["pieces"])
        return cls(saved_encoding(config), *empty)
