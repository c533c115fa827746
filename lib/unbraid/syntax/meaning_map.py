"""The meaning map: the same kind of matrix, fitted to paraphrases and used on whole sentences."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from unbraid.syntax.encoder import WordEncoder, load_encoder
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.vectors import mean_vector
from unbraid.syntax.words import Sentences, checked_sentences

if TYPE_CHECKING:
    from unbraid.syntax.search import Transform

_SENTENCES_AT_ONCE = 2000


class MeaningMap(SyntaxMap):
    """`transform` still gives a vector a word. `encode` and `search` use their mean."""

    family = kind = "meaning_map"
    version = 1
    pooled = True

    def encode(self, sentences: Sentences) -> np.ndarray:
        """(sentences, size), to be compared by cosine. An empty sentence is a row of zeros."""
        sentences, rows = self._cut(checked_sentences(sentences)), []
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            rows += map(mean_vector, self.transform(sentences[start : start + _SENTENCES_AT_ONCE]))
        return np.concatenate([np.zeros((0, self.matrix.shape[1]), np.float32), *rows])

    def _cut(self, sentences: list[list[str]]) -> list[list[str]]:
        """Each sentence's words, as far as the encoder reads at once."""
        encoder = load_encoder(self.encoding, str(self.matrix.device))
        if not isinstance(encoder, WordEncoder):
            return sentences
        room, kept = encoder.pieces.room, []
        for words, pieces in zip(sentences, encoder.pieces.split(sentences), strict=True):
            kept.append(words[: max(1, (np.cumsum([*map(len, pieces)]) <= room).sum())])
        if cut := [at for at, words in enumerate(sentences) if len(kept[at]) < len(words)]:
            warnings.warn(
                f"{len(cut)} of {len(kept)} texts are longer than the encoder's limit of {room} "
                f"tokens, and were cut there. The first begins {' '.join(kept[cut[0]])!r:.50}.",
                stacklevel=3,
            )
        return kept

    def _indexed(self) -> "Transform":
        return lambda sentences: list(self.encode(sentences)[:, None])
