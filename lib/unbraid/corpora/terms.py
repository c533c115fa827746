"""A list or table of terms that have yet to be defined."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from unicodedata import normalize

import pandas as pd

from unbraid.corpora.files.columns import (
    find_column,
    heads,
    is_stated,
    named,
    rank,
    unsure_of_column,
)
from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.source import ABOVE_TABLE, Row, Source
from unbraid.corpora.files.tables import Kind, read_table
from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice

MOST_TERMS = 100_000


def read_terms(
    path: FilePath, term_column: str | None = None, header: bool | None = None, **options: object
) -> pd.DataFrame:
    """Every cell as text, indexed by line. `attrs` gives the places of `term`, `context` and `pos`.

    `options` are those of `ReadOptions`.
    """
    source = Source(
        path, ReadOptions.checked(options | {"term_column": term_column, "header": header})
    )
    with opened(source) as content:
        is_names = partial(_is_names, source, content.format != "text")
        table = read_table(source, content, Kind("term", is_names, _has_header))
        rows = list(islice(table.rows(), MOST_TERMS + 1))
    if not 0 < len(rows) <= MOST_TERMS:
        raise InputError(f"{path} has no terms, or too many: from 1 to {MOST_TERMS:,} are taken.")
    if ABOVE_TABLE in source.summary.skipped:
        notice(f"{path}: the table starts on line {table.line}.")
    names = table.names
    at = find_column(source, table.line, names, "term")
    places = [0] if len(names) == 1 else named(heads(names), "term")
    # "Business Term" wins over "Name", but not over "Term".
    if at is not None and (term_column or at in places or len(places) != 1):
        places = [at]
    if len(places) != 1:
        raise unsure_of_column(source, table.line, "term", range(len(names)), names)
    if not table.has_header:
        names = ["term"] if len(names) == 1 else [str(k + 1) for k in range(len(names))]
    cells = [
        [normalize("NFC", source.text(row.line, cell)) for cell in table.fitted(source, row)]
        for row in rows
    ]
    found = pd.DataFrame(cells, [row.line for row in rows], names)
    fields = {"term": places, "context": named(names, "context"), "pos": named(names, "pos")}
    found.attrs = {field: each[0] for field, each in fields.items() if each}
    return found


def _is_names(source: Source, is_table: bool, cells: Sequence[str]) -> bool:
    """A plain list may well begin with the term "word", and any list with "long term"."""
    is_table = is_table or len(cells) > 1
    is_titled = any(
        rank(head, "term") == 0
        and (cell == head or " " not in cell or (is_table and cell[0].isupper()))
        for cell, head in zip(cells, heads(cells), strict=True)
    )
    is_usual = named(cells, "term") and is_table
    return is_stated(source, cells) or is_titled or bool(is_usual)


def _has_header(rows: list[Row]) -> bool | None:
    cells = rows[0].cells
    titles = heads([cell for cell in cells if cell.istitle()])
    return (
        None
        if named([*cells, *titles], "term") or named(cells, "pos") or named(cells, "id")
        else False
    )
