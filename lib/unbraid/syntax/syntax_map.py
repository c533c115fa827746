"""The distilled map, together with the encoder whose vectors it takes."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.runtime.errors import InputError
from unbraid.runtime.weights import load_weights, save_model
from unbraid.syntax.encoder import load_encoder
from unbraid.syntax.settings import Encoding
from unbraid.syntax.words import checked_sentences

FAMILY = "syntax_map"
_SENTENCES_AT_ONCE = 500


class SyntaxMap(nn.Module):
    """f(v) = v @ matrix. The encoder is loaded on first use, on the matrix's device."""

    matrix: Tensor

    def __init__(self, encoding: Encoding, matrix: np.ndarray) -> None:
        super().__init__()
        self.encoding = encoding
        self.register_buffer("matrix", torch.tensor(matrix, dtype=torch.float32))

    def embed(self, sentences: Any) -> list[np.ndarray]:
        """For each list of words, the encoder's vectors before the map, (words, encoder size)."""
        sentences = checked_sentences(sentences)
        encoder = load_encoder(self.encoding, str(self.matrix.device))
        if encoder.size != len(self.matrix):
            raise InputError(
                f"The map takes {len(self.matrix)} dimensions, but '{self.encoding.model}' now "
                f"gives {encoder.size}."
            )
        return encoder.embed(sentences)

    def transform(self, sentences: Any) -> list[np.ndarray]:
        """For each list of words, the distilled vectors, (words, size)."""
        sentences, matrix = checked_sentences(sentences), self.matrix.cpu().numpy()
        return [
            vectors @ matrix
            for start in range(0, len(sentences), _SENTENCES_AT_ONCE)
            for vectors in self.embed(sentences[start : start + _SENTENCES_AT_ONCE])
        ]

    def save(self, folder: Path | str) -> None:
        config = {
            "encoding": self.encoding.model_dump(mode="json"),
            "shape": list(self.matrix.shape),
        }
        save_model(folder, self, FAMILY, config)


def load_syntax_map(folder: Path, config: dict[str, Any]) -> SyntaxMap:
    """The map that `save` wrote to `folder`, given its configuration."""
    model = SyntaxMap(Encoding.checked(config.get("encoding")), np.zeros(config.get("shape", 0)))
    load_weights(folder, model)
    return model
