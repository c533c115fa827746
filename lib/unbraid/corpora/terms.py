"""A list or table of terms that have yet to be defined."""

import re
from itertools import islice

import pandas as pd

from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.tables import open_table, padded, split_title
from unbraid.corpora.glossaries.columns import named_fields, qualified
from unbraid.corpora.text import visible
from unbraid.runtime.errors import InputError, suggest
from unbraid.runtime.progress import notice

MOST_TERMS = 100_000
_CONTEXT = re.compile(r"(context|sentence|example|usage)s?( sentence)?", re.IGNORECASE)


def read_terms(
    path: FilePath, term_column: str | None = None, header: bool | None = None, **options: object
) -> pd.DataFrame:
    """Every cell as text, indexed by line. `attrs` gives the places of `term`, `context` and `pos`.

    The first row is a header if it has a usual name for terms. `options` are those of `open_table`.
    """
    with open_table(path, **options) as table:  # type: ignore[arg-type]
        title, body = split_title(table.rows)
        rows = [*title, *islice(body, MOST_TERMS + 2)]
    if not rows or len(rows) > MOST_TERMS + 1:
        raise InputError(f"{path} should hold from 1 to {MOST_TERMS:,} terms.")
    if title and header is not False and _places(rows[len(title)].cells, "term"):
        notice(f"{path}: the table starts on line {rows[len(title)].line}.")
        rows = rows[len(title) :]
    first = [visible(cell).strip() for cell in rows[0].cells]
    if header is None:
        header = bool(_places(first, "term")) or term_column in first
    width = max(len(row.cells) for row in rows)
    if header and width > len(first):
        line = next(row.line for row in rows if len(row.cells) > len(first))
        raise InputError(f"{path}, line {line}: more cells than names. Quote a term with a comma.")
    names = first if header else ["term"] if width == 1 else [str(i + 1) for i in range(width)]
    places = [0] if width == 1 else _places(names, "term")
    if term_column is not None:
        places = [i for i, name in enumerate(names) if term_column in (name, str(i + 1))][:1]
    if len(places) != 1:
        raise InputError(
            f"{path}, line {rows[0].line}: it is not clear which column holds the terms. Name it "
            f"with --term-column, or give --delimiter none. {suggest(term_column or '', names)}"
        )
    if not (rows := rows[header:]):
        raise InputError(f"{path} has a header and no terms.")
    found = pd.DataFrame([padded(r.cells, width) for r in rows], [r.line for r in rows], names)
    contexts = [i for i, name in enumerate(names) if _CONTEXT.fullmatch(name)]
    others = {"term": places, "context": contexts, "pos": _places(names, "pos")}
    found.attrs = {field: each[0] for field, each in others.items() if each}
    return found


def _places(names: list[str], field: str) -> list[int]:
    """Of the likeliest names: "term" wins over "name", and that over "Business Term"."""
    named = [i for i, name in enumerate(names) if field in named_fields([name])]
    best = qualified(names, field) if len(names) > 1 else []
    return [i for i in best if i in named] or named or best
