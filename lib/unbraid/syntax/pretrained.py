"""Loading transformers models, and feeding them words."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from unbraid.runtime.device import send
from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import model_file, quiet_hub


@contextmanager
def _quiet() -> Iterator[None]:
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    with quiet_hub():
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        finally:
            logging.set_verbosity(level)
            if bars:
                logging.enable_progress_bar()


def pretrained(kind: str, name: str, **options: Any) -> Any:
    """`transformers.KIND.from_pretrained`: from the cache if it is there, and never a pickle."""
    import transformers

    model_file(name, "config.json")
    if kind.startswith("AutoModel"):
        options |= {"use_safetensors": True, "dtype": torch.float32}
    load = partial(getattr(transformers, kind).from_pretrained, name, **options)
    with _quiet():
        try:
            found = load(local_files_only=True, trust_remote_code=False)
            # Without its files in the cache, a tokenizer is built with special tokens only.
            if kind != "AutoTokenizer" or len(found) > len(found.all_special_ids) + 5:
                return found
        except (OSError, ValueError, TypeError, AttributeError):
            pass
        try:
            return load(trust_remote_code=False)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(
                f"The model '{name}' could not be loaded as {kind}: {cause}"
            ) from error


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


def token_batches(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in batches of like length, each of about as many tokens as suit the device."""
    budget = 16_384 if device.type == "cuda" else 1024
    batch: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * (lengths[index] + 2) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
