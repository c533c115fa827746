"""`define`, as every definition model has it: never circular, and never in a loop."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor

from unbraid.corpora.text import visible
from unbraid.definitions.decoding import Decoding
from unbraid.definitions.missing import Missing
from unbraid.runtime.device import device_of, evaluating, seeded
from unbraid.runtime.errors import InputError, checked_text
from unbraid.runtime.models import Model

ANY = -1  # pads a barred phrase on the left
_NEVER = -2


def forms(word: str) -> list[str]:
    """A headword in lower case, with its regular inflections."""
    word = " ".join(word.replace("_", " ").lower().split())
    if len(word) < 3:
        return [word]
    stem = word.removesuffix("e")
    plural = word[:-1] + "ies" if word.endswith("y") else word + "es"
    return list(dict.fromkeys([word, word + "s", plural, stem + "ed", stem + "ing"]))


def _pattern(word: str) -> re.Pattern[str]:
    spelt = (r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", form))) for form in forms(word))
    return re.compile(rf"(?<!\w)(?:{'|'.join(spelt)})(?!\w)", re.IGNORECASE)


def is_circular(word: str, text: str) -> bool:
    return bool(_pattern(word).search(text))


def phrase_table(phrases: Sequence[Sequence[Sequence[int]]]) -> np.ndarray:
    """Each row's barred phrases as (rows, phrases, symbols), aligned at their ends."""
    longest = max([2, *(len(phrase) for row in phrases for phrase in row)])
    table = np.full((len(phrases), max([1, *map(len, phrases)]), longest), _NEVER)
    for row, barred in zip(table, phrases, strict=True):
        for slot, phrase in zip(row, filter(len, barred), strict=False):
            slot[:] = [ANY] * (longest - len(phrase)) + list(phrase)
    return table


def barred(written: Tensor, phrases: Tensor, symbols: int) -> Tensor:
    """(rows, symbols): true for a symbol that would end a barred phrase, repeat the one before it,
    or repeat three in a row. `written` is (rows, steps), and starts with the start mark."""
    found = torch.zeros(len(written), symbols + 1, dtype=torch.bool, device=written.device)

    def bar(candidates: Tensor, where: Tensor) -> None:
        found.scatter_(1, candidates.masked_fill(~where, symbols), True)

    heads, ends = phrases[..., :-1], phrases[..., -1]
    recent = torch.nn.functional.pad(written, (heads.shape[-1], 0))[:, None, -heads.shape[-1] :]
    bar(ends, ((heads == recent) | (heads == ANY)).all(-1) & (ends >= 0))
    found.scatter_(1, written[:, -1:], True)
    if written.shape[1] > 2:
        triples = written.unfold(1, 3, 1)
        bar(triples[..., 2], (triples[..., :2] == written[:, None, -2:]).all(-1))
    return found[:, :symbols]


LONGEST_HEADWORD = 200  # characters
_RETRIES = 4


def checked_words(words: Iterable[str]) -> list[str]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise InputError("Expected a list of words: write [word].")
    if isinstance(words, pd.DataFrame | Mapping):
        raise InputError("Expected a list of words, not a table or a dict: give the terms alone.")
    found = [visible(checked_text(word)) if isinstance(word, str) else word for word in words]
    for number, word in enumerate(found):
        if not isinstance(word, str) or not word.replace("_", " ").strip():
            raise InputError(f"Word {number} is {word!r}, which is not a word.")
        if len(word) > LONGEST_HEADWORD:
            raise InputError(
                f"Word {number} has {len(word):,} characters; the limit is {LONGEST_HEADWORD}."
            )
    return [" ".join(word.replace("_", " ").split()) for word in found]


class Wording(Decoding):
    """The options of `define`."""

    max_pieces: int = Field(default=48, ge=1, le=2048)
    min_words: int = Field(default=1, ge=1, le=256)


class Definer(Model):
    rows_at_once = 256

    def write(
        self, words: list[str], count: int, options: Wording, **wishes: list
    ) -> list[list[str]]:
        """`count` definitions for each word of one batch. The caller seeds it."""
        raise NotImplementedError

    def define(
        self, words: Iterable[str], *, candidates: int | None = None, **decoding: Any
    ) -> list[Any]:
        """A definition for each word; with `candidates`, a list of that many for each.

        `method` is "greedy", "sample" (with `temperature` and `seed`) or "beam" (with `beams`).
        Greedy search has one answer, so several candidates come from a beam unless sampled.
        No definition ends before it has `min_words`. One that cannot be written is `Missing`.
        """
        return self._define(checked_words(words), candidates, decoding, {})

    def _define(
        self,
        words: list[str],
        candidates: int | None,
        decoding: Mapping[str, object],
        wishes: dict[str, list],
    ) -> list[Any]:
        count = 1 if candidates is None else candidates
        if not isinstance(count, int) or not 1 <= count <= 64:
            raise InputError(f"candidates is {candidates!r}: give 1 to 64.")
        options = Wording.checked(decoding)
        if count > 1 and options.method != "sample":
            options = options.but(method="beam", beams=max(options.beams, count))
        size = max(1, self.rows_at_once // (options.beams if options.method == "beam" else count))
        found = []
        with evaluating(self), seeded(options.seed, device=device_of(self)):
            for first in range(0, len(words), size):
                part = {name: values[first : first + size] for name, values in wishes.items()}
                found += self.write(words[first : first + size], count, options, **part)
            for row, (word, texts) in enumerate(zip(words, found, strict=True)):
                own = {name: [values[row]] for name, values in wishes.items()}
                texts[:] = [self._mended(word, text, options, own) for text in texts]
        return [texts[0] for texts in found] if candidates is None else found

    def _mended(self, word: str, text: str, options: Wording, wishes: dict[str, list]) -> str:
        """Sample again if a text is empty, or spells its headword in an unusual way."""
        sampled = options.but(method="sample")
        again = (self.write([word], 1, sampled, **wishes)[0][0] for _ in range(_RETRIES))
        sound = (each for each in chain([text], again) if each and not is_circular(word, each))
        return next(sound, Missing("every draft was empty or used the term itself"))
