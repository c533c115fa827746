"""A table of factors: one row a sentence, one column a factor, any labels."""

import re
import unicodedata
from collections import Counter
from functools import partial

import pandas as pd

from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.numerals import decimal_mark, is_missing, is_number, parse_number
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.files.tables import SAMPLE_ROWS
from unbraid.corpora.scores.arrays import npy_header, npy_values
from unbraid.corpora.scores.columns import ROWS_TO_SPOT_AN_ID, Column, ScoreFile
from unbraid.corpora.text import tidy

# Among words, only what a program writes is missing: "none" and "null" are values in linguistics.
_MISSING = frozenset({"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL"})


class Factors(ScoreFile):
    """Every column is a key, since the codes may reveal any of them as an id."""

    def __init__(self, source: Source, content: Content, expected_rows: int | None = None) -> None:
        super().__init__(source)
        self.stream, self.array, most = content.stream, None, source.limits.factor_values
        if content.format == "npy":
            self.array = npy_header(self.stream, self.path, most, "fiubU")
            self.rows, self.names = self.array.rows, [""] * self.array.columns
            return
        table = self.table(content, partial(_has_header, expected_rows))
        rows = [*self.cells(table, most)]
        # Empty rows are usually clutter, but pandas writes a row of missing values as one.
        below = [line for line in table.empty_lines if line >= table.line]
        for empty in ([line for line in below if line < self.lines[-1]], below):
            if empty and self.rows + len(empty) == expected_rows:
                source.note(f"empty rows ({len(empty):,}) are sentences with every factor missing.")
                filled = dict(zip(self.lines, rows, strict=True))
                self.lines, self.rows = sorted(self.lines + empty), expected_rows
                rows = [filled.get(line, [""] * len(self.names)) for line in self.lines]
        self.keys = [Column(name, k, [row[k] for row in rows]) for k, name in enumerate(self.names)]
        for key in self.keys if self.options.index is not False and len(self.keys) > 1 else ():
            is_long = self.rows >= ROWS_TO_SPOT_AN_ID
            is_id = key.is_distinct and (is_long or key.has_id_name)
            is_id |= is_long and key.has_id_name and key.may_be_id  # a speaker is still a factor
            key.is_label = is_id or self.is_index(key, table.has_header)

    def load(self) -> pd.DataFrame:
        if self.array is None:
            places = self.data("factors")
            columns = [self._labels(self.keys[k]) for k in places]
        else:
            self.source.note(f"the factors ({len(self.names):,}) are all of the array's columns.")
            places, values = (
                [*range(len(self.names))],
                npy_values(self.stream, self.path, self.array),
            )
            columns = [
                [None if v != v or v == "" else v for v in each] for each in values.T.tolist()
            ]
        found: dict[str, list] = {}
        for number, (place, column) in enumerate(zip(places, columns, strict=True), 1):
            name = tidy(self.names[place]) or f"factor_{number}"
            while name in found:
                name = f"{name}_{number}"
            found[name] = column
        factors = pd.DataFrame(found, dtype=object)
        factors.attrs["notes"] = self.source.summary.notes
        return factors

    def _labels(self, key: Column) -> list[str | int | float | None]:
        """A column of numbers as numbers, so that 1 and 1.0 are one value; any other as text."""
        counts, meaning = Counter(key.cells), dict[str, str | int | float]()
        present = [cell for cell in counts if not is_missing(cell)]
        if present and all(is_number(c) and not re.fullmatch(r"0\d+", c) for c in present):
            cells = zip(self.lines, key.cells, strict=True)
            mark = self.options.decimal or decimal_mark(cells, self.path)
            for cell in present:
                if (number := parse_number(cell, mark)) is None:
                    cause = f"'{cell}' does not use the decimal mark '{mark}' (--decimal)."
                    raise self.source.error(self.lines[key.cells.index(cell)], cause)
                is_exact = cell.isdecimal() and len(cell) < 100  # a float would round a long id
                meaning[cell] = (
                    int(cell) if is_exact else int(number) if number.is_integer() else number
                )
        else:
            usual: dict[str, str] = {}  # of each value, its commonest spelling
            for cell, _ in counts.most_common():
                if (label := tidy(cell)) not in _MISSING:
                    # Single letters, such as S and s, often differ on purpose.
                    folded = (
                        unicodedata.normalize("NFKC", label).casefold().rstrip(".")
                        if label[1:]
                        else label
                    )
                    meaning[cell] = usual.setdefault(folded, label)
                    if meaning[cell] != label:
                        self.source.note(
                            f"in {key}, values that differ only in case or a final stop are one."
                        )
        if absent := [f"'{cell}'" for cell in counts if cell and cell not in meaning]:
            self.source.note(f"in {key}, {', '.join(absent)} counts as missing.")
        return [meaning.get(cell) for cell in key.cells]


def _has_header(expected_rows: int | None, rows: list[Row]) -> bool | None:
    """A name occurs once in a column whose values repeat. Failing that, the count of rows tells."""
    first = rows[0].cells
    columns = [[row.cells[k] for row in rows[1:] if k < len(row.cells)] for k in range(len(first))]
    recurs = [cell in column for cell, column in zip(first, columns, strict=True)]
    # Names are no data, though their row may make up for one that is lacking.
    may_count = len(rows) <= ROWS_TO_SPOT_AN_ID or expected_rows != len(rows) or any(recurs)
    if expected_rows in (len(rows), len(rows) - 1) and len(rows) < SAMPLE_ROWS and may_count:
        return expected_rows != len(rows)
    if all(recurs) or not all(first):
        return False
    repeats = [4 * len(set(column)) <= len(column) > 0 for column in columns]
    told = {recur for recur, repeat in zip(recurs, repeats, strict=True) if repeat}
    return not told.pop() if len(told) == 1 else None
