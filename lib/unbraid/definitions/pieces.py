"""T5's sub-word pieces and their pretrained embeddings."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor, nn

from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import model_file

START, END = 0, 1  # T5 pads with, and starts decoding from, piece 0
_WORD_MARK = "▁"


class Pieces:
    """The tokenizer, with the table of embeddings that belongs to it."""

    def __init__(self, pretrained: str) -> None:
        tokenizer_file = model_file(pretrained, "tokenizer.json")
        self.tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self.tokenizer.encode_special_tokens = True  # "</s>" in a gloss is text
        with safe_open(model_file(pretrained, "model.safetensors"), "pt") as file:
            if "shared.weight" not in list(file.keys()):
                raise InputError(f"'{pretrained}' is not a T5 model: it has no shared embeddings.")
            table = file.get_tensor("shared.weight").float()
        digest = hashlib.sha256(table.numpy())
        digest.update(tokenizer_file.read_bytes())
        self.checksum = digest.hexdigest()
        table = table - table.mean(0)
        self.table = table.div_(table.std())  # (pieces, width), at unit scale
        names = [self.tokenizer.id_to_token(piece) or "" for piece in range(len(table))]
        self.starts_word = np.array([name.startswith(_WORD_MARK) for name in names])
        self.is_text = np.array([bool(name) for name in names])
        self.is_text[list(self.tokenizer.get_added_tokens_decoder())] = False

    def __len__(self) -> int:
        return len(self.table)

    def split(self, sentences: Sequence[list[str]]) -> list[tuple[list[int], list[int]]]:
        """For each list of words: its pieces, and the index of the word that each comes from."""
        found: list[Any] = []
        for start in range(0, len(sentences), 10_000):  # an Encoding is far larger than its ids
            encodings = self.tokenizer.encode_batch(
                sentences[start : start + 10_000], is_pretokenized=True, add_special_tokens=False
            )
            found += [(encoding.ids, encoding.word_ids) for encoding in encodings]
        return found

    def join(self, sequences: list[list[int]]) -> list[str]:
        return [" ".join(text.split()) for text in self.tokenizer.decode_batch(sequences)]

    def principal_axes(self, count: int) -> Tensor:
        """(width, count): projects the table on its leading components, keeping unit scale."""
        width = self.table.shape[1]
        if count > width:
            raise InputError(f"embedding_size is {count}, but the embeddings are {width} wide.")
        if count == width:
            return torch.eye(width)
        variances, axes = torch.linalg.eigh((self.table.T @ self.table).double() / len(self))
        return (axes[:, -count:].flip(1) / variances[-count:].mean().sqrt()).float()


@cache
def load_pieces(pretrained: str) -> Pieces:
    return Pieces(pretrained)


class PieceEmbedding(nn.Module):
    """T5's embeddings on `size` principal axes. Frozen, only the axes are saved with a model."""

    axes: Tensor
    weight: Tensor

    def __init__(self, pieces: Pieces, size: int, trainable: bool) -> None:
        super().__init__()
        self.pieces = pieces
        self.register_buffer("axes", pieces.principal_axes(size))
        if trainable:
            self.weight = nn.Parameter(pieces.table @ self.axes)
        else:
            self.register_buffer("weight", pieces.table @ self.axes, persistent=False)
            # Another machine may find the same axes with other signs: trust the saved ones.
            self.register_load_state_dict_post_hook(PieceEmbedding._project)

    def _project(self, _keys: object) -> None:
        self.weight = (self.pieces.table @ self.axes.cpu()).to(self.axes.device)

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(pieces, self.weight)
