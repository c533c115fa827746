"""What Flan-T5 reads, and what it may write. One of T5's spare marks stands for each role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from unbraid.definitions.batches import pad
from unbraid.definitions.modelling.definer import (
    barred,
    checked_words,
    forms,
    is_circular,
    phrase_table,
)
from unbraid.definitions.pieces import END, Pieces
from unbraid.definitions.roles import OUTSIDE, ROLES
from unbraid.runtime.device import send
from unbraid.runtime.errors import InputError, suggest

SUPERTYPE = "SUPERTYPE"
_HINT_WORDS = 16
_SHORT_NAMES = {
    "QUALITY": "DIFFERENTIA-QUALITY",
    "EVENT": "DIFFERENTIA-EVENT",
    "LOCATION": "ORIGIN-LOCATION",
    "TIME": "EVENT-TIME",
    "FACT": "ASSOCIATED-FACT",
    "MODIFIER": "QUALITY-MODIFIER",
}


class Wish(NamedTuple):
    """What a caller asks of a definition."""

    shape: tuple[str, ...] = ()
    supertype: str = ""


def read_shape(shape: str | Sequence[str] | None) -> tuple[str, ...]:
    """The roles of "supertype, then purpose", or of a list of names."""
    if shape is None:
        return ()
    names = re.split(r",|\bthen\b|\band\b", shape) if isinstance(shape, str) else shape
    roles = ["-".join(re.split(r"[\s_-]+", str(name).strip().upper())) for name in names]
    roles = [_SHORT_NAMES.get(role, role) for role in roles if role]
    valid = [role for role in ROLES if role != OUTSIDE]
    for role in roles:
        if role not in valid:
            raise InputError(f"The shape has no role {role!r}. {suggest(role, valid)}")
    return tuple(role for role, _ in groupby(roles))


def read_wishes(
    words: Sequence[str], shape: str | Sequence[str] | None, supertype: str | Sequence[str] | None
) -> list[Wish]:
    """One for each word, from a shape and from one supertype or a list of them."""
    roles = read_shape(shape)
    if supertype is None:
        return [Wish(roles)] * len(words)
    heads = checked_words([supertype] * len(words) if isinstance(supertype, str) else supertype)
    if len(heads) != len(words):
        raise InputError(f"There are {len(words)} words and {len(heads)} supertypes.")
    if roles and SUPERTYPE not in roles:
        raise InputError("A supertype was given, but the shape has no place for one.")
    for word, head in zip(words, heads, strict=True):
        if is_circular(word, head):
            raise InputError(f"'{head}' as the supertype of '{word}' would be circular.")
    return [Wish(roles, head) for head in heads]


def own_wish(words: Sequence[str], roles: Sequence[str]) -> Wish:
    """The wish that a labelled definition meets."""
    runs = [
        (role, [w for w, _ in run])
        for role, run in groupby(zip(words, roles, strict=True), itemgetter(1))
    ]
    heads = [" ".join(run).rstrip(",;:.") for role, run in runs if role == SUPERTYPE]
    return Wish(read_shape([role for role, _ in runs if role != OUTSIDE]), "".join(heads[:1]))


class Prompts:
    def __init__(self, pieces: Pieces, roles: bool) -> None:
        self.pieces, self.roles = pieces, roles
        marks: list[Any] = [
            pieces.tokenizer.token_to_id(f"<extra_id_{i}>") for i in range(len(ROLES))
        ]
        if None in marks:
            raise InputError("This tokenizer lacks T5's <extra_id_N> marks, which stand for roles.")
        self.marks: dict[str, int] = dict(zip(ROLES, marks, strict=True))

    def ids(self, text: str) -> list[int]:
        """A user's text as pieces, none of which is a mark."""
        return [i for i in self.pieces.split([text.split()])[0][0] if self.pieces.is_text[i]]

    def source(self, word: str, hints: Sequence[tuple[str, str]], wish: Wish) -> list[int]:
        shown = [f"{other}: {' '.join(text.split()[:_HINT_WORDS])}." for other, text in hints]
        ids = self.ids(" ".join([*shown, f'What is the definition of "{word}"?']))
        if wish.supertype:
            ids += self.ids(f"Kind: {wish.supertype}")
        return [*ids, *(self.marks[role] for role in wish.shape), END]

    def target(self, words: Sequence[str], roles: Sequence[str]) -> list[int]:
        """With a mark where the role changes. The text starts outside any role."""
        ids, current = [], OUTSIDE
        for word, role in zip(words, roles, strict=True):
            if self.roles and role != current:
                ids.append(self.marks[role])
            ids, current = ids + self.ids(word), role
        return [*ids, END]

    def spans(self, ids: Sequence[int]) -> list[tuple[str, str]]:
        """What was written, as (role, text)."""
        role_of, runs = {mark: role for role, mark in self.marks.items()}, [(OUTSIDE, list[int]())]
        for piece in ids:
            if piece in role_of:
                runs.append((role_of[piece], []))
            else:
                runs[-1][1].append(piece)
        texts = self.pieces.join([run for _, run in runs])
        return [(role, text) for (role, _), text in zip(runs, texts, strict=True) if text]


@dataclass(frozen=True)
class PromptExamples:
    sources: list[list[int]]
    targets: list[list[int]]

    @property
    def lengths(self) -> np.ndarray:
        return np.array([*map(len, self.targets)])

    @property
    def ranks(self) -> np.ndarray:
        """An order that puts like sources and like targets together, so that little is padded."""
        sources = np.array([*map(len, self.sources)])
        return self.lengths // 4 * (sources.max() + 1) + sources

    def batch(self, rows: np.ndarray, device: torch.device) -> tuple[Tensor, Tensor]:
        """Sources and targets, each (batch, time)."""
        sources, targets = (
            pad([part[row] for row in rows]).T.copy() for part in (self.sources, self.targets)
        )
        return send(sources, device), send(targets, device)


_LONGEST_SPAN = 12  # pieces, after which a span that was asked for must begin


class Rules:
    """Holds Flan-T5 to a shape or a supertype while it writes, as a logits processor of `generate`.

    Each word's rows, its beams or samples, lie together.
    """

    def __init__(
        self,
        prompts: Prompts,
        words: Sequence[str],
        wishes: Sequence[Wish],
        fewest: int,
        device: torch.device,
    ) -> None:
        self.fewest = fewest  # words
        spellings = [[s for f in forms(w) for s in (f, f.capitalize())] + [w] for w in words]
        self.phrases = send(phrase_table([[*map(prompts.ids, each)] for each in spellings]), device)
        shapes = [[prompts.marks[role] for role in wish.shape] for wish in wishes]
        heads = [prompts.ids(wish.supertype) for wish in wishes]
        # Rows end in zeros, which stand for "nothing more is asked".
        self.shapes, self.heads = (send(pad(part, 1).T.copy(), device) for part in (shapes, heads))
        pieces, self.head_mark = prompts.pieces, prompts.marks[SUPERTYPE]
        marks = np.isin(np.arange(len(pieces)), [*prompts.marks.values()]) & prompts.roles
        roles = marks & (np.arange(len(pieces)) != prompts.marks[OUTSIDE])
        writable = pieces.is_text | marks | (np.arange(len(pieces)) == END)
        goes_on = pieces.is_text & ~pieces.starts_word  # the rest of a word, or punctuation
        self.marks, self.roles, self.writable, self.goes_on, self.starts_word = (
            send(array, device) for array in (marks, roles, writable, goes_on, pieces.starts_word)
        )

    def __call__(self, written: Tensor, scores: Tensor) -> Tensor:
        times, symbols = (
            len(written) // len(self.phrases),
            torch.arange(scores.shape[1], device=scores.device),
        )
        phrases, shapes, heads = (
            t.repeat_interleave(times, 0) for t in (self.phrases, self.shapes, self.heads)
        )
        bars = barred(written, phrases, scores.shape[1]) | ~self.writable
        opening = self.marks[written[:, -1:]] | (written.shape[1] == 1)
        bars |= self.marks[written[:, -1:]] & ~self.starts_word  # a span is not empty
        bars |= opening & ((symbols == END) | self.goes_on)
        begun = (self.starts_word & ~self.marks)[written[:, 1:]].sum(1, keepdim=True)
        # A shape that ends in a fixed supertype leaves no room for more words.
        bars[:, END] |= ((begun < self.fewest) & (heads[:, :1] == 0))[:, 0]

        done = self.roles[written].sum(1, keepdim=True).clamp(max=shapes.shape[1] - 1)
        due = shapes.gather(1, done)
        bars |= (shapes[:, :1] > 0) & self.roles & (symbols != due)
        bars |= (due > 0) & (symbols == END)

        # Pieces since the first supertype began; -1 before that.
        since = (written == self.head_mark).cumsum(1).gt(0).sum(1, keepdim=True) - 1
        wanted, length = heads[:, :1] > 0, heads.gt(0).sum(1, keepdim=True)
        bars |= wanted & (since < 0) & (symbols == END)
        bars |= wanted & (since == length) & ~self.marks & (symbols != END)
        forced = heads.gather(1, since.clamp(0, heads.shape[1] - 1)) * (since >= 0)
        # A model that does not move on by itself is made to, while there is room for the rest.
        unmarked = self.roles[written].flip(1).cumsum(1).eq(0).sum(1, keepdim=True)
        late = (wanted & (since < 0)) | (due > 0)
        late &= (unmarked > _LONGEST_SPAN) & ~opening & (forced == 0)
        forced = torch.where(late, torch.where(due > 0, due, self.head_mark), forced)
        return scores.masked_fill(torch.where(forced > 0, symbols != forced, bars), -torch.inf)
