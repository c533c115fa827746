"""Any table as names and rows. This is the one place where a title and a header are found."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from unbraid.corpora.files.binary import sheet_rows
from unbraid.corpora.files.delimited import IsNames, find_delimiter, named_delimiter, split_rows
from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.numerals import is_missing, is_number
from unbraid.corpora.files.records import KEYED, read_records
from unbraid.corpora.files.source import ABOVE_TABLE, EMPTY, Records, Row, Source
from unbraid.runtime.errors import InputError

SAMPLE_ROWS, _SAMPLE_CELLS, _MOST_TITLE_ROWS = 500, 100_000, 20
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


@dataclass(frozen=True)
class Kind:
    """What a reader knows of its tables."""

    field: str  # the one that it is after
    is_names: IsNames
    # For when neither names nor numbers show whether the first row is a header. None refuses.
    has_header: Callable[[list[Row]], bool | None]
    prose: bool = True


@dataclass(frozen=True)
class Table:
    """`names` are "" where there are none, and grow if a later record has a new key."""

    names: list[str]
    head: list[Row]  # the first rows of data
    rest: Iterator[Row]
    line: int  # of the header, or else of the first row
    has_header: bool = True
    delimiter: str | None = None  # of a text file
    empty_lines: list[int] = field(default_factory=list)  # the first million

    def rows(self) -> Iterator[Row]:
        """Every row of data, once. One may be wider than the names: see `fitted`."""
        return chain(self.head, self.rest)

    def fitted(self, source: Source, row: Row, advice: str = "") -> list:
        """The row's cells, one for each name."""
        width = len(self.names)
        if any(row.cells[width:]):
            raise source.error(
                row.line,
                f"{len(row.cells)} cells where the table has {width}. Put quotation marks around a "
                f"cell that holds the delimiter, or give {advice}--delimiter or --skip-lines.",
            )
        return row.cells if len(row.cells) == width else (row.cells + [""] * width)[:width]

    def column(self, at: int) -> list[str]:
        """The cells of one column in the first rows, where they hold text or a number."""
        cells = (row.cells[at] for row in self.head if at < len(row.cells))
        return [str(cell) for cell in cells if isinstance(cell, str | int | float) and cell != ""]


def read_table(source: Source, content: Content, kind: Kind) -> Table:
    """The table in delimited text, a sheet, or records."""
    if content.format in KEYED:
        return table_of_records(source, read_records(source, content, kind.field), kind)
    if content.format == "xlsx":
        source.summary.format = "xlsx"
        return table_of_rows(source, sheet_rows(source, content.stream), kind)
    if content.format not in ("table", "text", "lines"):
        raise InputError(f"{source.path} is read as {content.format}, and a table is needed.")
    sample, lines, stated = content.sample, content.lines, source.options.delimiter
    if sample and (sep_line := _SEP_LINE.fullmatch(sample[0])):
        stated, lines = stated or sep_line[1], islice(lines, 1, None)
    if stated is None and content.format != "lines":
        delimiter = find_delimiter(source, content, kind.is_names, kind.prose)
    else:
        delimiter = named_delimiter(stated or "none")
    source.summary.format = "table" if delimiter else "lines"
    return table_of_rows(source, split_rows(source, lines, delimiter), kind, delimiter)


def table_of_records(source: Source, records: Records, kind: Kind) -> Table:
    """A record's keys, in any letter case, are the names. Lists and bare values are rows."""
    first = list(islice(records, SAMPLE_ROWS))
    records = chain(first, records)
    if not any(isinstance(record, dict) for _, record in first):
        listed = ((line, each if isinstance(each, list) else [each]) for line, each in records)
        rows = (Row(line, [source.text(line, v).strip() for v in each]) for line, each in listed)
        if not any(isinstance(record, list) for _, record in first):
            kind = Kind(kind.field, lambda _: False, lambda _: False)
        return table_of_rows(source, rows, kind)
    names: list[str] = []

    def keyed() -> Iterator[Row]:
        known: dict[str, None] = {}
        for line, record in records:
            if record is None or record == {}:
                source.summary.skip(EMPTY, line)
                continue
            if not isinstance(record, dict):
                raise source.error(line, f"{ascii(record)[:60]} is not an object like the others.")
            values = {key.lower(): "" if v is None else v for key, v in record.items()}
            names.extend(key for key in record if key.lower() not in known)
            known |= dict.fromkeys(values)
            _check_width(source, line, len(known))
            yield Row(line, [*map(values.get, known)])

    rest = keyed()
    head = list(islice(rest, SAMPLE_ROWS))
    head = [Row(line, cells + [None] * (len(names) - len(cells))) for line, cells in head]
    return Table(names, head, rest, first[0][0])


def table_of_rows(
    source: Source, rows: Iterator[Row], kind: Kind, delimiter: str | None = None
) -> Table:
    options, empty_lines, head, cells = source.options, list[int](), list[Row](), 0
    for row in (rest := _filled(source, rows, empty_lines)):
        head.append(row)
        cells += len(row.cells)
        if len(head) >= SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(head) > 2 * _MOST_TITLE_ROWS):
            break
    if not head:
        return Table([], [], rest, 1, False, delimiter)
    start = _start(head, kind) if options.skip_lines is None else 0
    title, head, header = head[:start], head[start:], options.header
    # numpy.savetxt writes its header as the last line of a comment.
    if title and _is_comment(title[-1]) and header is not False and _shown(head) is False:
        names = " ".join(["", *title[-1].cells]).removeprefix(" #").split()
        if len(names) == len(head[0].cells) and all(map(is_number, head[0].cells)):
            head, header = [Row(title.pop().line, names), *head], True
    for row in title:
        source.summary.skip(ABOVE_TABLE, row.line)
    line, first = head[0]
    if header is not False and _lacks_first_name(head):
        first = ["", *first]
        head[0] = Row(line, first)
    if header is None:
        # In prose, a few numbers may be terms like any other.
        is_enough = not kind.prose or (len(head) > 5 and len(first) > 1)
        header = kind.is_names(first) or (_shown(head) if is_enough else None)
    if header is None and (header := kind.has_header(head)) is None:
        raise source.error(
            line,
            f"'{', '.join(first[:4])[:80]}' may be column names or data. Say which with --header "
            "or --no-header.",
        )
    width = max(map(_used, head))
    if delimiter and (header or delimiter != "\t"):  # a stray comma makes a row too wide
        widths = Counter(len(row.cells) for row in head[: 1 if header else None])
        width = min(width, max(widths, key=lambda each: (widths[each], -each)))
    names = ((first if header else []) + [""] * width)[:width]
    return Table(names, head[bool(header) :], rest, line, bool(header), delimiter, empty_lines)


def _filled(source: Source, rows: Iterator[Row], empty_lines: list[int]) -> Iterator[Row]:
    for row in rows:
        _check_width(source, row.line, len(row.cells))
        if row.line <= (source.options.skip_lines or 0):
            source.summary.skip(ABOVE_TABLE, row.line)
        elif any(row.cells):
            yield row
        else:
            source.summary.skip(EMPTY, row.line)
            empty_lines += [row.line] * (len(empty_lines) < 1_000_000)


def _check_width(source: Source, line: int, width: int) -> None:
    if width > source.limits.columns:
        raise source.error(line, f"more than the limit of {source.limits.columns:,} columns.")


def _start(head: list[Row], kind: Kind) -> int:
    """Where the table starts, below any title, comments or export details."""
    usual = Counter(map(_used, reversed(head))).most_common(1)[0][0]
    start, shown = 0, None
    for at, row in enumerate(head[: _MOST_TITLE_ROWS + 1]):
        above = head[at - 1]
        is_set_off = row.line > above.line + 1 + "".join(above.cells).count("\n")
        is_wide = _used(row) >= min(usual, 2) and not _is_comment(row)
        is_placed = at < 4 or is_set_off or all(_used(each) < _used(row) for each in head[:at])
        if (
            is_wide
            and is_placed
            and (usual > 1 or not at or is_set_off)
            and kind.is_names(row.cells)
        ):
            return at
        if is_set_off and is_wide and at <= min(10, len(head) - 4) and _shown(head[at:]):
            is_title = all(each.cells[0] and not is_number(each.cells[0]) for each in head[:at])
            shown = at if is_title else shown
        is_lone = _used(row) == 1 < usual and not is_number(row.cells[0])
        if start == at < len(head) - 1 and (_is_comment(row) or is_lone):
            start += not _lacks_first_name(head[at:]) or _is_comment(row)
    return max(start, shown or 0)


def _shown(rows: Sequence[Row]) -> bool | None:
    """Whether the first row is a header, where the columns of numbers show it."""
    first, body = rows[0].cells[: _used(rows[0])], [row.cells for row in rows[1:]]
    if not body or any(len(cell.split()) > 4 for cell in first):
        return None
    above_numbers = []
    for at, cell in enumerate(first):
        column = [cells[at] for cells in body if at < len(cells) and not is_missing(cells[at])]
        if sum(map(is_number, column)) >= max(1, len(column) - (len(column) > 9)):
            above_numbers.append(cell)
    if not first[0] and is_row_count(first[1:]) and first[1] == "0":  # pandas' names for an array's
        return len({cells[0] for cells in body}) == len(body) or None
    if first[0] == "0" and is_row_count(first):
        return any(not re.fullmatch(r"-?\d*", cell) for cell in body[0]) or None
    if any(is_number(cell) and not cell.isdigit() for cell in above_numbers):
        return False
    if any(not (is_number(cell) or is_missing(cell)) for cell in above_numbers):
        return True
    if not first[0] and len({cells[0] for cells in body} - {""}) == len(body) > 1:
        return not any(map(is_number, first)) or None  # an index has no name
    return False if any(map(is_number, above_numbers)) else None


def _lacks_first_name(rows: Sequence[Row]) -> bool:
    """R's write.table names every column but the first, which numbers or names the rows."""
    first, *body = (row.cells for row in rows)
    labels = {cells[0] for cells in body}
    return (
        len(labels) == len(body) > 0
        and not any(map(is_number, first))
        and all(len(cells) == len(first) + 1 for cells in body)
        and any(cells[-1] for cells in body)
        and (all(map(str.isdigit, labels)) or all(is_number(cell) for cell in body[0][1:]))
        and (len(first) > 1 or len(first[0].split()) == 1)
    )


def is_row_count(labels: Sequence[str]) -> bool:
    """Whether the labels only count the rows, from 0 or from 1."""
    start = int(labels[0] == "1") if labels else 0
    return bool(labels) and all(label == str(k) for k, label in enumerate(labels, start))


def _used(row: Row) -> int:
    return next((k + 1 for k in reversed(range(len(row.cells))) if row.cells[k]), 0)


def _is_comment(row: Row) -> bool:
    # Neither a column named "#" nor a colour such as "#ff0000" opens a comment.
    return row.cells[0].startswith("# ") or row.cells == ["#"]
