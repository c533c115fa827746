"""The meaning map: the same kind of matrix, fitted to paraphrases and used on whole sentences."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from unbraid.runtime.models import Saved
from unbraid.syntax.settings import Encoding
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.words import Sentences, WordPieces, checked_sentences

if TYPE_CHECKING:
    from unbraid.syntax.search import Transform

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
        sentences, rarity = checked_sentences(sentences), self.rarity.cpu().numpy()
        codes, cut = np.zeros((len(sentences), self.matrix.shape[1]), np.float32), []
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            some = sentences[start : start + _SENTENCES_AT_ONCE]
            split = self.pieces.split(some)
            fit = [max(1, (np.cumsum([*map(len, s)]) <= self.pieces.room).sum()) for s in split]
            vectors = self.transform([words[:n] for words, n in zip(some, fit, strict=True)])
            for at, (words, pieces) in enumerate(zip(vectors, split, strict=True), start):
                codes[at] = pool(words, pieces[: len(words)], rarity)
                if len(words) < len(pieces):
                    cut.append(" ".join(sentences[at][:10]))
        if cut:
            warnings.warn(
                f"{len(cut)} of {len(sentences)} texts are longer than the encoder's limit of "
                f"{self.pieces.room} tokens, and were cut there. The first begins {cut[0]!r:.60}.",
                stacklevel=2,
            )
        return codes

    def _indexed(self) -> "Transform":
        return lambda sentences: list(self.encode(sentences)[:, None])

    def config(self) -> Saved:
        return super().config() | {"pieces": len(self.rarity)}

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "MeaningMap":
        empty = np.zeros(config["shape"]), np.zeros(config["pieces"])
        return cls(Encoding.checked(config.get("encoding")), *empty)
