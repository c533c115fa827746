"""Definitions in the rows of a table."""

import re
from collections.abc import Sequence
from functools import partial
from statistics import mean

from unbraid.corpora.files.columns import (
    ENTRY_FIELDS,
    find_column,
    heads,
    is_stated,
    named,
    named_fields,
    rank,
    unsure_of_column,
)
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.files.tables import Kind, Table, is_row_count
from unbraid.corpora.glossaries import wikipedia, wiktionary
from unbraid.corpora.glossaries.entries import Found, known_pos
from unbraid.corpora.glossaries.fields import definitions_of

Columns = dict[str, int]  # field -> place in the row
_ID = re.compile(r"[\w.:-]*\d[\w.:-]*")


def glossary(source: Source) -> Kind:
    return Kind("text", partial(is_header, source), _has_header)


def is_header(source: Source, cells: Sequence[str]) -> bool:
    """Whether a row names columns, as against defining a word such as "term" or "meaning"."""
    fields, is_brief = named_fields(cells), all(len(cell.split()) <= 2 for cell in cells)
    is_titled = all(map(heads(cells).__getitem__, named(heads(cells), "text"))) and all(
        not cell[:1].islower() or " " not in cell for cell in cells
    )
    return (
        is_stated(source, cells)
        or len(fields) > 1
        or (fields == {"text"} and is_brief)
        or (is_titled and {"term", "text"} <= named_fields(heads(cells)))
    )


def _has_header(rows: list[Row]) -> bool | None:
    """No, unless the first row is too brief to be one of the definitions below it."""
    own, *below = (max(len(cell.split()) for cell in row.cells) for row in rows)
    cells = rows[0].cells
    if len(cells) < 2 or own > 2 or any(map(_is_no_name, cells)):
        return False
    if 20 * sum(words <= own for words in below) >= len(below):
        return False
    return bool(named_fields(cells) or named(heads(cells), "text")) or None


def _is_no_name(cell: str) -> bool:
    return known_pos(cell) == cell.lower() or cell.lower().startswith(("a ", "an ", "the ", "to "))


def from_table(source: Source, table: Table) -> Found:
    """The definitions of a table, cleaned only if it is one of Wiktionary or Wikipedia."""
    if not table.head:
        return iter(())
    found, kind = _definitions(source, table, _columns(source, table)), source.options.format
    if (
        kind == "auto"
        and not table.has_header
        and table.delimiter == "\t"
        and len(table.names) == 3
    ):
        sample = [table.fitted(source, row) for row in table.head]
        kind = "wiktionary" if wiktionary.is_table(sample) else kind
        kind = "wikipedia" if wikipedia.is_table(sample) else kind
        if kind != "auto":
            source.note(f"taken for {kind.title()}, so cleaned and filtered (--format table).")
    if kind not in ("wiktionary", "wikipedia"):
        return found
    source.summary.format = f"{kind.title()} table"
    return (wiktionary.senses_only if kind == "wiktionary" else wikipedia.clauses_only)(
        source, found
    )


def _columns(source: Source, table: Table) -> Columns:
    """As the options state them, else by their names, else by their content."""
    names, columns = list(table.names), Columns()
    stated = [field for field in ENTRY_FIELDS if getattr(source.options, f"{field}_column", None)]
    for field in dict.fromkeys([*stated, *ENTRY_FIELDS]):
        if (at := find_column(source, table.line, names, field)) is not None:
            columns[field], names[at] = at, ""
    if {"tokens", "roles"} <= columns.keys():
        return columns
    columns = {field: at for field, at in columns.items() if field not in ("tokens", "roles")}
    free = {at: table.column(at) for at in range(len(names)) if at not in columns.values()}
    free, settled = {at: cells for at, cells in free.items() if cells}, {*stated, *columns}
    for field, choose in (("pos", _pos), ("text", _text), ("id", _id), ("term", _term)):
        if field not in settled and (at := choose(source, table, free, columns)) is not None:
            columns[field] = at
            del free[at]
            if len(names) > 1:
                source.note(f"column {at + 1} is taken for the {field} (--{field}-column).")
    return columns


Free = dict[int, list[str]]  # the first cells of each column that has no field yet


def _pos(source: Source, table: Table, free: Free, columns: Columns) -> int | None:
    tagged = [at for at in free if mean(known_pos(cell) is not None for cell in free[at]) >= 0.8]
    # In a table of two columns, "noun" or "a" is the word being defined.
    if len(free) + len(columns) < 3:
        tagged = [at for at in tagged if len(set(free[at])) < len(free[at]) and len(free) > 1]
    return min(tagged, key=lambda at: (len(set(free[at])), -at), default=None)


def _text(source: Source, table: Table, free: Free, columns: Columns) -> int:
    words = {at: mean(len(cell.split()) for cell in cells) for at, cells in free.items()}
    titled = [at for at in named(heads(table.names), "text") if words.get(at, 0) >= 3]
    ranked = sorted(titled or words, key=words.__getitem__, reverse=True)
    first, second, *_ = [*map(words.__getitem__, ranked), 0, 0]
    # With names, but none for a definition, the longest column may be anything.
    is_short = first < 3 if table.has_header else first <= 1 and source.options.format == "auto"
    if not ranked or is_short or first < (3 if second >= 4 else 1.25) * second:
        raise unsure_of_column(source, table.line, "text", range(len(table.names)), table.names)
    return ranked[0]


def _id(source: Source, table: Table, free: Free, columns: Columns) -> int | None:
    cells = free.get(0, [])
    if table.has_header or not cells or not all(map(_ID.fullmatch, cells)):
        return None
    # Numbers alone beside the definitions are terms ("1984") unless they count the rows.
    is_id = len(free) > 1 or source.options.term_column or is_row_count(cells)
    return 0 if is_id and len(set(cells)) == len(cells) else None


def _term(source: Source, table: Table, free: Free, columns: Columns) -> int | None:
    found = [at for at in free if not all(map(_ID.fullmatch, free[at]))]
    found = [at for at in found if table.names[at]] if table.has_header else found or list(free)
    # A column of a few repeated values is a category or a source.
    variety = {at: len(set(free[at])) for at in found}
    found = [at for at in found if 4 * variety[at] > max(variety.values())]
    found = [at for at in named(heads(table.names), "term") if at in found] or found
    if len(found) > 1 and (table.has_header or not found[0] < columns["text"] < found[1]):
        if not table.has_header:
            raise unsure_of_column(source, table.line, "term", found, table.names)
        source.note("no column is named like a term, so there are none (--term-column).")
        return None
    return found[0] if found else None


def _definitions(source: Source, table: Table, columns: Columns) -> Found:
    names, number = table.names, 0
    open_fields = [f for f in ENTRY_FIELDS[:4] if not getattr(source.options, f"{f}_column")]
    width = len(names)
    for row in table.rows():
        if table.delimiter and source.options.join_extra_cells and any(row.cells[width:]):
            row = _joined(row, columns.get("text", width - 1), width, table.delimiter)
        cells = table.fitted(source, row, "--join-extra-cells, --format lines, ")
        if cells == names:
            source.summary.skip("repeated header", row.line)
            continue
        values = {field: cells[at] for field, at in columns.items()}
        # A record may lack a key that the first ones have, and have another for the same field.
        for at in range(len(names)) if None in cells or len(names) > width else ():
            for field in open_fields if at not in columns.values() else ():
                if values.get(field) is None and rank(names[at], field) is not None:
                    values[field] = cells[at]
        number += 1
        yield from definitions_of(source, row.line, number, values)


def _joined(row: Row, start: int, width: int, delimiter: str) -> Row:
    end = start + len(row.cells) - width + 1
    text = row.cells[start]
    for cell in row.cells[start + 1 : end]:
        in_number = text[-1:].isdigit() and cell[:3].isdigit()
        text += f"{delimiter}{'' if in_number else ' '}{cell}"
    return Row(row.line, [*row.cells[:start], text, *row.cells[end:]])
