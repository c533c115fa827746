"""`unbraid.define_file`: a table of terms comes back with their definitions."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.terms import read_terms
from unbraid.definitions.prompting.asking import queries
from unbraid.definitions.prompting.defining import word_tables
from unbraid.runtime.errors import InputError

_READING = (
    *("term_column", "header", "delimiter", "encoding"),
    *("format", "sheet", "member", "skip_lines"),
)


def file_tables(
    path: FilePath, contexts: str | None = None, pos: str | None = None, **options: Any
) -> Iterator[pd.DataFrame]:
    """The table of `define_file`, a few rows at a time, as they are written."""
    reading = {name: options.pop(name, None) for name in _READING}
    table = read_terms(path, **{name: v for name, v in reading.items() if v is not None})
    asked = pd.DataFrame({"context": contexts or "", "pos": pos or ""}, table.index)
    for field, place in table.attrs.items():
        cells = table.iloc[:, place].str.strip()
        asked[field] = cells.where(cells != "", asked.get(field, ""))
    table, asked = table.reset_index(drop=True), asked.reset_index(names="line")
    asked = asked[asked["term"] != ""]
    if asked.empty:
        raise InputError(f"{path} has no terms: their column is empty.")
    for row in asked.itertuples():
        try:
            queries([row.term], row.context, row.pos)
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    done = 0
    for part in word_tables(asked["term"], asked["context"], asked["pos"], **options):
        part = part.drop(columns="term").set_axis(asked.index[part.index])
        while taken := set(part) & set(table.columns.str.lower()):
            part = part.rename(columns={name: f"new {name}" for name in taken})
        end = len(table) if part.index[-1] == asked.index[-1] else part.index[-1] + 1
        blank = dict.fromkeys(part.select_dtypes(exclude="number"), "")
        yield pd.concat([table[done:end], part.reindex(range(done, end)).fillna(blank)], axis=1)
        done = end


def define_file(
    path: FilePath, contexts: str | None = None, pos: str | None = None, **options: Any
) -> pd.DataFrame:
    """The file's table, and the columns of `define_table`. It takes the options of `define`, and
    `term_column`, `header`, `delimiter`, `encoding`, `format`, `sheet`, `member` and `skip_lines`.

    Columns named like `context` and `pos` are used; the arguments serve where a cell is empty.
    """
    return pd.concat(file_tables(path, contexts, pos, **options))
