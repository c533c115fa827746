"""Feeding words to transformers models."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from unbraid.runtime.device import send
from unbraid.runtime.pretrained import pretrained


class WordPieces:
    """A model's tokenizer, applied a word at a time so that alignment cannot go wrong."""

    def __init__(self, name: str) -> None:
        # Byte-level BPE marks a word's start by the space before it, which it must be told to add.
        self.tokenizer = pretrained("AutoTokenizer", name, add_prefix_space=True)
        framed = self.tokenizer("word", return_special_tokens_mask=True)
        ids, special = framed["input_ids"], framed["special_tokens_mask"]
        self.opening, self.closing = (
            ids[: special.index(0)],
            ids[len(ids) - special[::-1].index(0) :],
        )
        positions = getattr(pretrained("AutoConfig", name), "max_position_embeddings", 512)
        self.positions = min(positions, self.tokenizer.model_max_length)
        self.room = self.positions - len(self.opening) - len(self.closing)

    def split(self, sentences: Sequence[Sequence[str]]) -> list[list[list[int]]]:
        """The pieces of each word. One that has none, such as a zero-width space, is unknown."""
        words = list(dict.fromkeys(chain.from_iterable(sentences)))
        if not words:
            return [[] for _ in sentences]
        found = self.tokenizer(
            [[word] for word in words],
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,  # "[MASK]" in a sentence is text
            verbose=False,
        )["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        pieces = {word: ids or unknown for word, ids in zip(words, found, strict=True)}
        return [[pieces[word] for word in sentence] for sentence in sentences]

    def inputs(self, sequences: Sequence[list[int]], device: torch.device) -> dict[str, Tensor]:
        """A padded batch of the sequences, each between the model's opening and closing marks."""
        framed = [self.opening + sequence + self.closing for sequence in sequences]
        lengths = np.array([len(ids) for ids in framed])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
        ids[mask] = list(chain.from_iterable(framed))
        return {"input_ids": send(ids, device), "attention_mask": send(mask.astype(int), device)}
