"""What no definition may do: use its own headword, or go round in a loop."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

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


def without(word: str, text: str) -> str:
    """The last resort, for a model that keeps finding new ways to spell the headword."""
    while is_circular(word, text):
        text = " ".join(_pattern(word).sub(" ", text).split())
    return text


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
