"""Definitions as the role VAE reads them: words for its encoder, layouts for its decoder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from unbraid.definitions.batches import Texts, check_length, read_items, role_ids
from unbraid.definitions.factors import Grouping
from unbraid.definitions.pieces import Pieces
from unbraid.definitions.role_vae.layout import Layout, Word, find_spans, lay_out
from unbraid.definitions.splicing import takes_an
from unbraid.runtime.device import send


class Articles:
    """One piece for "a" and "an", spelt out on decoding, so that the article follows an edit.

    The piece of "an" stands for both. An article that breaks the rule keeps its letters.
    """

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        short, long, letter = (
            [ids for ids, _ in pieces.split([[word] for word in words])]
            for words in (["a", "A"], ["an", "An"], ["n"])
        )
        self.short = dict(zip(["a", "A"], short, strict=True))
        self.long = dict(zip(["a", "A"], long, strict=True))
        self.n = letter[0][-1]

    def fold(self, word: str, following: str, ids: list[int]) -> list[int]:
        """The pieces that stand for a word, given the word after it."""
        if word not in ("a", "A", "an", "An"):
            return ids
        if takes_an(following) == (len(word) == 2):
            return self.long[word[0]]
        return self.short[word[0]] + [self.n] * (len(word) - 1)

    def unfold(self, ids: list[int]) -> list[int]:
        spelt: list[int] = []
        for i, piece in enumerate(ids):
            letter = next((key for key, long in self.long.items() if long == [piece]), None)
            alone = letter and (i + 1 == len(ids) or self.pieces.starts_word[ids[i + 1]])
            if letter and alone and not takes_an(self.pieces.join([ids[i + 1 : i + 6]])[0]):
                spelt += self.short[letter]
            else:
                spelt.append(piece)
        return spelt


_TOKEN = re.compile(r"[^\W_]+")


def stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """(time, batch, ...): the arrays side by side, filled up with zeros; at least one step."""
    shape = (max(1, *map(len, arrays)), len(arrays), *arrays[0].shape[1:])
    stacked = np.zeros(shape, dtype=np.int64)
    for column, array in enumerate(arrays):
        stacked[: len(array), column] = array
    return stacked


@dataclass(frozen=True)
class Words:
    """The encoder's input."""

    cues: Tensor  # (words, batch, 3) each word's first and last piece, and its closing punctuation
    tokens: Tensor  # (words, batch) how many tokens a word counts as; 0 for padding
    lengths: Tensor  # (batch,)


@dataclass(frozen=True)
class RoleBatch:
    """Labelled definitions."""

    words: Words
    factors: Tensor  # (words, batch)
    layouts: list[Layout]


class RoleExamples:
    """A set of definitions, tokenised once."""

    def __init__(self, items: Texts, pieces: Pieces, grouping: Grouping, placed: bool) -> None:
        read = read_items(items)
        self.count, self.vocabulary, self.placed = len(grouping) + 1, len(pieces), placed
        self.labelled = np.array([roles is not None for _, roles in read], dtype=bool)
        block_of = {role: k for k, roles in enumerate(grouping.values()) for role in roles}
        distinct = list({word for words, _ in read for word in words})
        split = pieces.split([[word] for word in distinct])
        ids = {word: found for word, (found, _) in zip(distinct, split, strict=True)}
        articles = Articles(pieces)
        stops = {pieces.tokenizer.token_to_id(mark) for mark in ",;:."}

        @cache
        def parts(found: tuple[int, ...]) -> Word:
            closes = len(found) > 1 and found[-1] in stops and not pieces.is_blank(found[:-1])
            cut = len(found) - closes
            return Word(list(found[:cut]), list(found[cut:]))

        @cache
        def cues(word: str) -> tuple[int, int, int, int]:
            body, closing = parts(tuple(ids[word]))
            body = (body[1:] if len(body) > 1 and pieces.is_blank(body[:1]) else body) or [0]
            return body[0], body[-1], closing[0] if closing else 0, len(_TOKEN.findall(word))

        self.words: list[list[Word]] = []
        self.cues, self.factors = [], []
        for words, roles in read:
            check_length(words, sum(len(ids[word]) for word in words))
            pairs = zip(words, [*words[1:], ""], strict=False)
            self.words.append([parts(tuple(articles.fold(a, b, ids[a]))) for a, b in pairs])
            self.cues.append(np.array([cues(word) for word in words], np.int32).reshape(-1, 4))
            role_ids(roles or [])  # refuses an unknown role
            self.factors.append([block_of.get(role, self.count - 1) for role in roles or []])
        self.lengths = np.array(
            [1 + sum(len(a) + len(b) for a, b in words) for words in self.words], dtype=np.int64
        )
        self._layouts: dict[int, Layout] = {}

    def __len__(self) -> int:
        return len(self.words)

    def layout(self, row: int, blocks: Sequence[int]) -> Layout:
        """A definition's layout if its words are in these blocks."""
        spans = find_spans(self.words[row], blocks, self.count - 1)
        return lay_out(spans, self.count, self.vocabulary, self.placed)

    def labelled_layout(self, row: int) -> Layout:
        if row not in self._layouts:
            self._layouts[row] = self.layout(row, self.factors[row])
        return self._layouts[row]

    def inputs(self, rows: np.ndarray, device: torch.device) -> Words:
        cues = send(stack([self.cues[row] for row in rows]), device)
        lengths = np.array([len(self.cues[row]) for row in rows])
        return Words(cues[..., :3], cues[..., 3], send(lengths, device))

    def batch(self, rows: np.ndarray, device: torch.device) -> RoleBatch:
        factors = send(stack([np.array(self.factors[row]) for row in rows]), device)
        return RoleBatch(self.inputs(rows, device), factors, [*map(self.labelled_layout, rows)])
