"""The examples that `find` takes: sentences with a marked word, or hits that a user has judged."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import pandas as pd

from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import no_options
from unbraid.corpora.files.source import Source
from unbraid.corpora.files.tables import Kind, read_table
from unbraid.corpora.segments import any_words
from unbraid.runtime.errors import InputError
from unbraid.syntax.search import Query
from unbraid.syntax.words import listed

MARKS = "correct"  # the column in which hits are judged
_HIT = ("position", "word", "text")
_VERDICTS = dict.fromkeys(["yes", "y", "true", "right", "1", "1.0"], True)
_VERDICTS |= dict.fromkeys(["no", "n", "false", "wrong", "0", "0.0"], False)
_WANTED = f"Give sentences with a *marked* word, or `find`'s hits with yes or no under '{MARKS}'."
_GUARD = re.compile(r"^'(?=[=+\-@])")  # what keeps a spreadsheet from running a cell


@dataclass(frozen=True)
class Example:
    words: list[str]
    position: int
    is_right: bool


def _marked(given: str | Sequence[str], is_right: bool) -> Example:
    query = Query.of(given)
    parts = [query.words[at] for at in query.marked]
    # One written word, such as "didn't", may be several of ours. The longest stands for it.
    if not parts or (len(parts) > 1 and f"*{''.join(parts)}*" not in given):
        raise InputError(
            f"The example {given!r:.60} has {len(parts) or 'no'} marked words. Put stars around "
            'one, as in "The barn was *sold*."'
        )
    return Example(query.words, query.marked[parts.index(max(parts, key=len))], is_right)


def _hit(cells: list[str], is_right: bool) -> Example:
    position, word, text = cells
    word, text, at = _GUARD.sub("", word), _GUARD.sub("", text), position.removesuffix(".0")
    for words in (any_words(text), text.split()):  # a treebank's words come parted by spaces
        if at.isdecimal() and int(at) < len(words) and words[int(at)].lower() == word.lower():
            return Example(words, int(at), is_right)
    raise InputError(f"{word!r:.40} is not at position {position} of {text!r:.60}.")


def _judged(hit: dict[Any, Any], is_right: bool) -> list[Example]:
    """A hit is what its mark says, if there is a column of marks. One left blank is nothing."""
    if not _names_hits([*hit]):
        raise InputError(f"This table lacks a column of {', '.join(_HIT)}. {_WANTED}")
    *cells, mark = ("" if pd.isna(hit.get(name)) else str(hit[name]) for name in (*_HIT, MARKS))
    if (mark := mark.strip().lower()) and mark not in _VERDICTS:
        raise InputError(f"A hit is marked {mark!r:.20}. Write yes or no, or nothing.")
    return [_hit(cells, _VERDICTS.get(mark, is_right))] if mark or MARKS not in hit else []


def checked_examples(given: Any, is_right: bool) -> list[Example]:
    """Of one sentence, several, or a table of hits. `is_right` holds for those with no mark."""
    if not isinstance(given, pd.DataFrame):
        return [e if isinstance(e, Example) else _marked(e, is_right) for e in listed(given)]
    found = [each for hit in given.to_dict("records") for each in _judged(hit, is_right)]
    if len(given) and not found:
        raise InputError(f"No hit is marked. {_WANTED}")
    return found


def _names_hits(cells: Sequence[str]) -> bool:
    return set(_HIT) <= set(cells)


def read_examples(path: FilePath, is_right: bool) -> list[Example]:
    """Of a file with a sentence a line, or of the table that `unbraid find` wrote."""
    source, found = Source(path), []
    with no_options("the columns that `find` wrote"), opened(source) as content:
        first = "".join(content.sample[:1])
        is_hits = "*" not in first and _names_hits(re.findall(r"\w+", first))
        if content.format in ("text", "markdown") and not is_hits:
            for line, text in content.lines:
                with _placed(source, line):
                    found += [_marked(text, is_right)] if text.strip() else []
        else:
            table = read_table(source, content, Kind("sentence", _names_hits, lambda _: False))
            for row in table.rows():
                with _placed(source, row.line):
                    found += _judged(dict(zip_longest(table.names, row.cells)), is_right)
    if not found:
        raise InputError(f"{path} has no examples. {_WANTED}")
    return found


@contextmanager
def _placed(source: Source, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise source.error(line, str(error)) from None
