"""What `define` is asked, and how that is put to the language model."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import NamedTuple

import pandas as pd

from unbraid.corpora.glossaries.entries import known_pos
from unbraid.corpora.text import visible
from unbraid.definitions.modelling.definer import checked_words
from unbraid.definitions.modelling.prompts import Wish, read_wishes
from unbraid.runtime.errors import InputError, checked_text

LONGEST_CONTEXT = 1000  # characters
# A path, or a name with the suffix of a table or a document. "Node.js" and "TCP/IP" are terms.
FILE_NAME = re.compile(
    r"^(\.{0,2}|~)/.|^[a-z]:\\|.\.([ctp]sv|tab|te?xt|li?st|dat|md|rst|xls[xmb]?|ods|odt|docx?|rtf|pdf"
    r"|(nd)?jsonl?|ya?ml|toml|parquet|feather|xml|html?|tbx|obo|owl|ttl|rdf|gz|bz2|xz|zst|zip)$",
    re.IGNORECASE,
)
# Where there is no entry to show. Without a line to follow, the model often writes nothing.
_SAMPLE = ("example", "something that shows what others are like")
_IN_CONTEXT = {
    "The tenant signed the lease.": ("lease", "a contract to use land or a house for a time"),
    "The ship lay at anchor in the sound.": ("sound", "a narrow channel of the sea"),
}
Each = str | Iterable[str | None] | None  # one value for all the words, or one for each


class Query(NamedTuple):
    word: str
    context: str
    pos: str | None
    wish: Wish


def prompt(query: Query, shown: Sequence[tuple[str, str]]) -> str:
    """The entries, the closest last, and then the word."""
    tag = f" ({query.pos})" if query.pos else ""
    label = tag if query.pos in ("noun", "verb") and shown else ""
    lines = [f"{word}{label}: {text}" for word, text in reversed(shown or [_SAMPLE])]
    if not query.context:
        return "\n".join([*lines, f"{query.word}{tag}:"])
    lines += [f'In "{sentence}", {word}: {text}' for sentence, (word, text) in _IN_CONTEXT.items()]
    return "\n".join([*lines, f'In "{query.context}", {query.word}{tag}:'])


def in_view(query: Query, shown: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Every other word's entry in the prompt, with the examples that it adds."""
    entries = [*(shown or [_SAMPLE]), *(_IN_CONTEXT.values() if query.context else ())]
    return [(word, text) for word, text in entries if word != query.word.lower()]


def _each(values: Each, count: int, name: str) -> list[str]:
    alone = values is None or isinstance(values, str)
    if not alone and (
        not isinstance(values, Iterable) or isinstance(values, dict | set | pd.DataFrame)
    ):
        raise InputError(f"{name} is {values!r:.60}: give a string, or a list with one a word.")
    found = [values] * count if alone else list(values)  # type: ignore[arg-type]
    if len(found) != count:
        raise InputError(f"There are {count} words and {len(found)} values of {name}.")
    for value in found:
        if not isinstance(value, str) and pd.isna(value) is not True:
            raise InputError(f"{name} holds {value!r:.60}, which is neither text nor None.")
    return [" ".join(visible(checked_text(v)).split()) if isinstance(v, str) else "" for v in found]


def queries(
    words: str | Iterable[str],
    contexts: Each = None,
    pos: Each = None,
    shape: str | Sequence[str] | None = None,
    supertype: str | Sequence[str] | None = None,
) -> list[Query]:
    """The arguments of `define`, checked."""
    if isinstance(words, PathLike) or (isinstance(words, str) and FILE_NAME.search(words)):
        raise InputError(f"{words} names a file. Give it to define_file, or a word in a list.")
    words = checked_words([words] if isinstance(words, str) else words)
    sentences, labels = _each(contexts, len(words), "contexts"), _each(pos, len(words), "pos")
    for word, sentence, label in zip(words, sentences, labels, strict=True):
        if len(sentence) > LONGEST_CONTEXT:
            raise InputError(
                f"The context of '{word}' has {len(sentence):,} characters; the limit is "
                f"{LONGEST_CONTEXT:,}. Give the sentence that has the word."
            )
        if label and not known_pos(label):
            raise InputError(f"'{label}' is no part of speech. Give one such as noun or verb.")
    wishes = read_wishes(words, shape, supertype)
    return [*map(Query, words, sentences, map(known_pos, labels), wishes)]
