"""Holding Flan-T5 to a shape or a supertype while it writes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from unbraid.definitions.batches import pad
from unbraid.definitions.modelling.guards import barred, forms, phrase_table
from unbraid.definitions.modelling.prompts import SUPERTYPE, Prompts, Wish
from unbraid.definitions.pieces import END
from unbraid.definitions.roles import OUTSIDE
from unbraid.runtime.device import send

_LONGEST_SPAN = 12  # pieces, after which a span that was asked for must begin


class Rules:
    """A logits processor for `generate`. Each word's rows, its beams or samples, lie together."""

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
