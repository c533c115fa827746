"""Errors whose message is written for the user: they are shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class UnbraidError(Exception):
    """Something failed for a reason that the message explains."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the traceback, which `%debug` still has."""
        return [f"{type(self).__name__}: {self}"]


class InputError(UnbraidError, ValueError):
    """A file, setting or argument is wrong. The message names the file, line and cause."""


class StorageError(UnbraidError):
    """Something could not be written or read back."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to `name`, or all of them if none is near."""
    names = list(valid)
    nearest = get_close_matches(name, names, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def checked_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r:.40}.")
    return int(seed)


def checked_text(text: str) -> str:
    """`text`, unless it holds half of a surrogate pair, which no tokenizer takes."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{text[:60]!r} has a lone surrogate at character {error.start}. "
            "It was decoded with the wrong encoding, or cut in the middle of a character."
        ) from None
    return text
