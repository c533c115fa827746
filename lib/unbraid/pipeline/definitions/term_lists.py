"""`unbraid.define_file`: a table of terms comes back with their definitions."""

from typing import Any

import pandas as pd

from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.terms import read_terms
from unbraid.definitions.prompting.defining import define, queries
from unbraid.runtime.errors import InputError


def define_file(
    path: FilePath,
    contexts: str | None = None,
    pos: str | None = None,
    *,
    term_column: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The file's table with one more column, `definition`. `options` are those of `define`.

    Columns named like `context` and `pos` are used; the arguments serve where a cell is empty.
    """
    reading = {"delimiter": delimiter, "encoding": encoding, "sheet": sheet}
    table = read_terms(path, term_column, header, **reading)
    asked = pd.DataFrame({"context": contexts or "", "pos": pos or ""}, table.index)
    for field, place in table.attrs.items():
        cells = table.iloc[:, place].str.strip()
        asked[field] = cells.where(cells != "", asked.get(field, ""))
    asked = asked[asked["term"] != ""]
    for row in asked.itertuples():
        try:
            queries(row.term, row.context, row.pos)
        except InputError as error:
            raise InputError(f"{path}, line {row.Index}: {error}") from None
    texts = define(asked["term"], asked["context"], asked["pos"], **options)
    name = "definition"
    while name in table.columns.str.lower():
        name = f"new {name}"
    written = pd.Series(texts, asked.index, object).reindex(table.index, fill_value="")
    return table.assign(**{name: written}).reset_index(drop=True)
