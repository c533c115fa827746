"""What the files of codes and factors share: which columns are data, and which name the rows."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import cast

from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.numerals import is_number
from unbraid.corpora.files.options import ScoreOptions
from unbraid.corpora.files.source import ABOVE_TABLE, Row, Source
from unbraid.corpora.files.tables import Kind, Table, is_row_count, read_table
from unbraid.runtime.errors import InputError

# With fewer rows, a real factor or dimension may well differ in every one.
ROWS_TO_SPOT_AN_ID = 20
_ID_NAME = re.compile(
    r"(?i:#|row([ _.]?names?)?|(.*[ _.-])?(ids?|idx|index|key|[gu]?uid))|.*[a-z]I[dD]"
)
# What pandas and R call a column when nobody has named it.
_INDEX_NAME = re.compile(r"(?i)unnamed: ?[\d.]+|index|level_0|__index_level_\d+__")
_NO_NAME = re.compile(r"(?i)[vx.]*\d*")
_WHOLE = re.compile(r"[-+]?\d{1,50}([.,]0*|(\.\d+)?[eE]\+\d\d)?")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|average|mean):?")


@dataclass(eq=False)
class Column:
    """A column that may tell rows apart. Unless `is_label`, it is also among the file's data."""

    name: str
    place: int
    cells: list[str]
    is_label: bool = False

    def __str__(self) -> str:
        return title(self.name, self.place)

    @property
    def is_named(self) -> bool:
        return not (_INDEX_NAME.fullmatch(self.name) or _NO_NAME.fullmatch(self.name))

    @property
    def has_id_name(self) -> bool:
        return bool(_ID_NAME.fullmatch(self.name) or _INDEX_NAME.fullmatch(self.name))

    @cached_property
    def ids(self) -> list[str]:
        """The cells in one spelling, since `007`, `7` and `7.0` are one id after Excel or R."""
        spelling = {cell: _spelling(cell) for cell in set(self.cells)}
        is_one_to_one = len(set(spelling.values())) == len(spelling)
        return [spelling[cell] for cell in self.cells] if is_one_to_one else self.cells

    @cached_property
    def is_discrete(self) -> bool:
        return all(not is_number(c) or _spelling(c).lstrip("-").isdigit() for c in set(self.cells))

    @cached_property
    def may_be_id(self) -> bool:
        """Whether the cells are words or whole numbers, most of them different."""
        return 2 * len(set(self.cells)) > len(self.cells) and self.is_discrete

    @cached_property
    def is_distinct(self) -> bool:
        return len(set(self.cells)) == len(self.cells) and self.is_discrete

    @cached_property
    def counts_rows(self) -> bool:
        return is_row_count(self.ids)


class ScoreFile:
    """An array has no `keys`: all its columns are data."""

    def __init__(self, source: Source) -> None:
        self.source, self.path, self.rows = source, source.path, 0
        self.options = cast(ScoreOptions, source.options)
        self.names: list[str] = []
        self.keys: list[Column] = []
        self.lines: list[int] = []

    def table(self, content: Content, has_header: Callable[[list[Row]], bool | None]) -> Table:
        source = self.source
        table = read_table(source, content, Kind("id", lambda _: False, has_header, prose=False))
        if not table.head:
            raise InputError(f"{self.path} has no rows of data.")
        if table.delimiter not in (None, ",", "") and source.options.delimiter is None:
            source.note(f"columns are separated by {table.delimiter!r} (--delimiter).")
        if ABOVE_TABLE in source.summary.skipped:
            source.note(f"what is above line {table.line} is skipped (--skip-lines).")
        if source.summary.unit == "line":
            said = "the header (--no-header)" if table.has_header else "data (--header)"
            source.note(f"line {table.line} is {said}.")
        self.names = list(table.names)
        return table

    def cells(self, table: Table, most: int) -> Iterator[list[str]]:
        """Each row's cells as text."""
        source, width, firsts = self.source, len(self.names), set()
        for row in table.rows():
            if len(row.cells) < width and table.delimiter:
                raise source.error(row.line, f"{len(row.cells)} cells where the table has {width}.")
            cells = table.fitted(source, row, "--decimal, ")[:width]
            if table.delimiter is None:
                cells = [source.text(row.line, cell) for cell in cells]
            self.lines.append(row.line)
            self.rows += 1
            if self.rows * width > most:
                raise InputError(f"{self.path} holds more than the limit of {most:,} values.")
            is_total = _TOTAL.fullmatch(cells[0]) and cells[0] not in firsts
            firsts |= {cells[0]} if is_total else set()
            yield cells
        if is_total and self.rows > 2:
            raise source.error(row.line, f"'{cells[0]}' begins a row of totals. Delete it.")

    def is_index(self, key: Column, has_header: bool) -> bool:
        """Whether the column was stated to label the rows, or has the blank name of an index."""
        is_blank = has_header and not key.name and len(self.names) > 1
        return key.place == 0 and (bool(self.options.index) or is_blank)

    def data(self, role: str) -> list[int]:
        """The places of the columns that are no labels, with a note that names both kinds."""
        labels = {key.place: key for key in self.keys if key.is_label}
        used = [place for place in range(len(self.names)) if place not in labels]
        if not used:
            raise InputError(f"{self.path} has no column but ids or text. Or give --no-index.")
        note = f"the {role} ({len(used):,}) are {listed(title(self.names[k], k) for k in used)}."
        left = f" Left out as an index, id or text: {listed(labels.values())}." if labels else ""
        self.source.note(note + left)
        return used


def title(name: str, place: int) -> str:
    return f"'{name}'" if name else f"column {place + 1}"


def listed(names: Iterable[object]) -> str:
    """Names for a note, with the middle of a long list left out."""
    words: Sequence[str] = [*map(str, names)]
    return ", ".join(words if len(words) <= 12 else [*words[:8], "...", *words[-3:]])


def _spelling(cell: str) -> str:
    if _WHOLE.fullmatch(cell) and (number := Decimal(cell.replace(",", "."))) == int(number):
        return str(int(number))
    return unicodedata.normalize("NFC", cell)
