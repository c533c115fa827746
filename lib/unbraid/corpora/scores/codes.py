"""A matrix of codes, from a NumPy file or a table."""

import math
import re
from array import array
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.numerals import decimal_mark, is_missing, is_number, parse_number
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.files.tables import Table
from unbraid.corpora.scores.arrays import npy_header, npy_values
from unbraid.corpora.scores.columns import ROWS_TO_SPOT_AN_ID, Column, ScoreFile
from unbraid.runtime.errors import InputError

# Discrete codes have many columns of whole numbers; only the most varied are kept as possible ids.
_MOST_IDS = 10
# Codes that were saved wrongly must be reported, not left out as text.
_BROKEN = re.compile(r"(?i)[-+]?inf(inity)?$|tensor\(|np\.|true$|false$|\[ *-?\d|#[a-z/0]+[!?]$")


class Codes(ScoreFile):
    """An array's values are not read until `load`, so that a wrong pair is refused at once."""

    def __init__(self, source: Source, content: Content) -> None:
        super().__init__(source)
        self.stream, self.array = content.stream, None
        if content.format == "npy":
            self.array = npy_header(self.stream, self.path, source.limits.code_values, "fiub")
            self.rows, self.names = self.array.rows, [""] * self.array.columns
            return
        table = self.table(content, _has_header)
        self._refuse_split_decimals(table)
        self.keys = self._keys(table)
        labels = {key.place for key in self.keys if key.is_label}
        self.places = [k for k in range(len(self.names)) if k not in labels]
        first = ((row.line, str(cell)) for row in table.head for cell in self._numeric(row.cells))
        self.decimal = self.options.decimal or decimal_mark(first, self.path)
        if self.decimal == ",":
            source.note("numbers have a decimal comma (--decimal).")
        values = array("d")
        for cells in self.cells(table, source.limits.code_values):
            for key in self.keys:
                key.cells.append(cells[key.place])
            values.extend(self._numbers(self._numeric(cells)))
        self.values = np.frombuffer(values).reshape(self.rows, len(self.places))
        # Among whole numbers alone, a dimension may run through a range by design.
        self.has_fractions = bool((self.values != self.values.round()).any())
        for key in self.keys:
            is_long = self.rows >= ROWS_TO_SPOT_AN_ID and key.is_distinct and not key.is_label
            if is_long and (self.has_fractions or key.place == 0 < len(self.places) - 1):
                column = self.values[:, self.places.index(key.place)]
                key.is_label = np.ptp(column) == self.rows - 1

    def _numeric(self, cells: list[str]) -> list[str]:
        return [cells[k] for k in self.places if k < len(cells)]

    def _keys(self, table: Table) -> list[Column]:
        """The columns of words, of ids, and of whole numbers that may turn out to be ids."""
        samples = [Column(name, k, table.column(k)) for k, name in enumerate(self.names)]
        may_index = self.options.index is not False
        for key in samples:
            words = [cell for cell in key.cells if not (is_missing(cell) or _BROKEN.match(cell))]
            is_text = bool(words) and not any(map(is_number, key.cells)) and len(table.head) > 1
            is_id = self.is_index(key, table.has_header) or (key.has_id_name and key.is_discrete)
            is_id |= key.place == 0 and key.counts_rows and not samples[-1].is_discrete
            key.is_label = is_text or (may_index and is_id and len(samples) > 1)
        varied = [key for key in samples if may_index and key.may_be_id and not key.is_label]
        varied = sorted(varied, key=lambda key: -len(set(key.cells)))[:_MOST_IDS]
        return [
            Column(k.name, k.place, [], k.is_label) for k in samples if k.is_label or k in varied
        ]

    def leave_out_copies(self, factors: ScoreFile) -> None:
        """Whole numbers under a factor's name, beside other dimensions, are that factor."""
        theirs = {key.name.casefold() for key in factors.keys if key.is_named}
        columns = dict(zip(self.places, self.values.T, strict=True)) if self.array is None else {}
        named = [place for place in columns if self.names[place].casefold() in theirs]
        copies = [place for place in named if (columns[place] == columns[place].round()).all()]
        for place in copies if len(copies) < len(columns) else ():
            own = next((key for key in self.keys if key.place == place), None)
            cells = own.cells if own else [f"{value:.0f}" for value in columns[place]]
            self.keys = [key for key in self.keys if key is not own]
            self.keys.append(Column(self.names[place], place, cells, is_label=True))

    def load(self) -> np.ndarray:
        if self.array is not None:
            self.source.note(
                f"the dimensions ({len(self.names):,}) are all of the array's columns."
            )
            codes = npy_values(self.stream, self.path, self.array, np.float64)
            if not np.isfinite([codes.min(), codes.max()]).all():
                row, column = np.unravel_index(np.isfinite(codes).argmin(), codes.shape)
                raise InputError(
                    f"{self.path}, row {row}, column {column} (counting from 0): "
                    f"{codes[row, column]} is not a finite number."
                )
            return codes
        for key in self.keys if self.has_fractions else ():
            if (
                key.is_distinct
                and not key.is_label
                and (not key.place or self.rows >= ROWS_TO_SPOT_AN_ID)
            ):
                advice = "Name it id" if key.place else "Give --index"
                raise self.source.error(
                    self.lines[0],
                    f"{key} holds whole numbers that all differ, so it may be an id or a code. "
                    f"{advice} if it is an id, or give --no-index.",
                )
        used = np.isin(self.places, self.data("dimensions"))
        return self.values if used.all() else self.values.compress(used, axis=1)

    def _refuse_split_decimals(self, table: Table) -> None:
        """One column with decimal commas looks like two columns of whole numbers."""
        options, rows = self.options, [",".join(map(str, row.cells)) for row in table.head]
        is_open = table.delimiter == "," and options.delimiter is None and options.decimal is None
        is_named = table.has_header and len(table.names) == 2 and all(table.names)
        if is_open and not is_named and all(re.fullmatch(r"[-+]?\d+,\d+", row) for row in rows):
            raise self.source.error(
                table.head[0].line,
                f"'{rows[0]}' may be one number or two. Give --decimal , for one, or --delimiter , "
                "for two.",
            )

    def _numbers(self, cells: list[str]) -> Iterable[float]:
        joined, decimal = "\t".join(cells), self.decimal
        # Plain numbers, the usual case, need no pattern matching.
        if "_" not in joined and (decimal == "." or "." not in joined):
            with suppress(ValueError):
                plain = [float(cell.replace(decimal, ".")) for cell in cells]
                if math.isfinite(sum(plain)):
                    return plain
        numbers = [parse_number(cell, decimal) for cell in cells]
        for place, cell, number in zip(self.places, cells, numbers, strict=True):
            if number is None or not math.isfinite(number):
                fault = "is not a finite number. Every row needs all its codes (--header, --index)"
                if is_number(cell) and number is None:
                    fault = f"does not use the decimal mark '{decimal}' (--decimal)"
                where = f"{self.path}, line {self.lines[-1]}, column {place + 1}"
                raise InputError(f"{where}: '{cell[:40]}' {fault}.")
        return numbers  # type: ignore[return-value]


def _has_header(rows: list[Row]) -> bool | None:
    numbers = [*map(is_number, rows[0].cells)]
    return not any(numbers) if len(rows) == 1 or not all(numbers) else None
