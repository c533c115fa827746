"""The role labeller: rules over spaCy's parse of a gloss and over WordNet's lexicon."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import islice, repeat, zip_longest
from typing import Any

import pandas as pd

from unbraid.corpora.role_names import OUTSIDE
from unbraid.corpora.text import visible
from unbraid.definitions.labeller import parsing
from unbraid.definitions.labeller.gloss import Gloss
from unbraid.definitions.labeller.tokens import tokenise
from unbraid.runtime.errors import InputError

__all__ = ["LABELLER_VERSION", "Labelled", "label_roles", "stream_roles", "tokenise"]

# Raise this, and rebuild the shipped data, whenever a change alters any label.
LABELLER_VERSION = 4

_BATCH = 512
_PARTS_OF_SPEECH = {
    **dict.fromkeys(["noun", "n", "proper noun", "name"], "noun"),
    **dict.fromkeys(["verb", "v"], "verb"),
    # The roles are defined for nouns and verbs; another word's gloss is read as it looks.
    **dict.fromkeys(["", "adjective", "adj", "a", "s", "adverb", "adv", "r"]),
}

Item = str | Sequence[str]
PartsOfSpeech = str | Iterable[str | None] | None
Terms = str | Iterable[str | Sequence[str] | None] | None


@dataclass(frozen=True)
class Labelled:
    """A definition's tokens and the role of each."""

    tokens: list[str]
    roles: list[str]


def label_roles(
    items: Iterable[Item], pos: PartsOfSpeech = None, terms: Terms = None
) -> list[Labelled]:
    """Label definitions, each a string or a list of tokens that is kept as given.

    `pos` is the part of speech of the words defined: "noun", "verb" or None (guess it), either
    once for all the items or once for each. `terms` has each item's headword, or a list of them,
    which helps to find the lead of a whole sentence ("A glacier is").
    """
    for name, values in (("pos", pos), ("terms", terms)):
        if isinstance(items, Sized) and isinstance(values, Sized) and not isinstance(values, str):
            given = len(items), len(values)
            if given[0] != given[1]:
                raise InputError(
                    "There are {} definitions but {} values of {}.".format(*given, name)
                )
    return list(stream_roles(items, pos, terms))


def stream_roles(
    items: Iterable[Item], pos: PartsOfSpeech = None, terms: Terms = None
) -> Iterator[Labelled]:
    """`label_roles` in bounded memory: it reads `items` a batch at a time, as results are taken."""
    inputs = _inputs(items, pos, terms)
    while batch := list(islice(inputs, _BATCH)):
        glosses = [
            Gloss([*map(visible, filter(_shows, each))], part, names) for each, part, names in batch
        ]
        parses = iter(parsing.parse([phrase for gloss in glosses for phrase in gloss.phrases()]))
        for (tokens, *_), gloss in zip(batch, glosses, strict=True):
            roles = iter(gloss.roles(list(islice(parses, len(gloss.segments)))))
            yield Labelled(tokens, [next(roles) if _shows(each) else OUTSIDE for each in tokens])


def _shows(token: str) -> bool:
    return not token or bool(visible(token))


def _inputs(
    items: Iterable[Item], pos: PartsOfSpeech, terms: Terms
) -> Iterator[tuple[list[str], str | None, list[str]]]:
    if any(isinstance(each, Mapping) for each in (items, pos, terms)):
        raise InputError(
            "Expected a list, not a dict, of which only the keys would be read. "
            "Pass glossary.values() for {term: definition}."
        )
    if isinstance(items, str | bytes | pd.DataFrame) or not isinstance(items, Iterable):
        raise InputError(
            f"Expected a list of definitions, not {type(items).__name__}. "
            'Pass [text] for one definition, or table["text"] for a table.'
        )
    rows = _beside(_beside(items, pos, "pos"), terms, "terms")
    for number, ((item, part), names) in enumerate(rows, start=1):
        yield _tokens(item, number), _part_of_speech(part, number), _terms(names, number)


def _beside(items: Iterable[Any], values: Any, name: str) -> Iterator[tuple[Any, Any]]:
    """Each item with its own value, or with the one that serves all."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        yield from zip(items, repeat(values))
        return
    exhausted = object()
    for number, (item, value) in enumerate(zip_longest(items, values, fillvalue=exhausted), 1):
        if value is exhausted:
            raise InputError(f"Definition {number} has no value of {name}. Give one for each.")
        if item is exhausted:
            raise InputError(
                f"There are more values of {name} than definitions. Give one for each."
            )
        yield item, value


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _tokens(item: Any, number: int) -> list[str]:
    if isinstance(item, str):
        return tokenise(visible(item))
    if _missing(item):
        return []
    if isinstance(item, Iterable) and not isinstance(item, Mapping | set | frozenset):
        tokens = list(item)
        if all(isinstance(token, str) for token in tokens):
            return [str(token) for token in tokens]
    raise InputError(f"Definition {number} is neither text nor a list of words: {item!r:.60}")


def _terms(names: Any, number: int) -> list[str]:
    listed = [] if _missing(names) else names if pd.api.types.is_list_like(names) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise InputError(f"The term of definition {number} is not text: {names!r:.60}")
    return [visible(name) for name in listed]


def _part_of_speech(part: Any, number: int) -> str | None:
    name = "" if _missing(part) else str(part).strip().lower().rstrip(".")
    if name not in _PARTS_OF_SPEECH:
        raise InputError(
            f"Definition {number} has the part of speech {part!r:.40}. "
            'Give "noun", "verb", or None to have it guessed.'
        )
    return _PARTS_OF_SPEECH[name]
