"""The tables that are not text: xlsx sheets and Parquet. Their libraries load when needed."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from typing import IO, Any

from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.metering import too_large
from unbraid.corpora.files.opening import FilePath, with_seeking
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.text import visible
from unbraid.runtime.errors import InputError, suggest

_NOTES_SHEET = re.compile(r"(?i)read[ _-]?me|notes?|about|info|instructions|licen[cs]e")


def parquet_rows(
    stream: io.BufferedReader, path: FilePath, limits: Limits = LIMITS
) -> Iterator[dict[str, Any]]:
    """The records of a Parquet stream, a few hundred in memory at a time."""
    import pyarrow
    from pyarrow import parquet

    try:
        file = with_seeking(stream, path, limits.document_size)
        table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        most = limits.unpacked(table.metadata.serialized_size + file.seek(0, io.SEEK_END))
        if sum(group.total_byte_size for group in groups) > most:
            raise too_large(path, most)
        for batch in table.iter_batches(batch_size=256, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None


def sheet_rows(source: Source, stream: IO[bytes]) -> Iterator[Row]:
    """The rows of the named sheet, or of the only visible one that holds data."""
    import openpyxl

    path = source.path
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        for page in book.worksheets:
            page.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        page = _choose(book.worksheets, path, source.options.sheet)
        if len(book.worksheets) > 1:
            source.note(f"read the sheet '{page.title}' (--sheet).")
        for number, values in enumerate(page.iter_rows(values_only=True), 1):
            yield Row(number, [_text(value) for value in values])
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} is not a readable xlsx workbook: {error}.") from None


def _choose(pages: list[Any], path: FilePath, sheet: str | None) -> Any:
    if sheet is not None:
        for page in pages:
            if page.title.casefold() == sheet.casefold():
                return page
        titles = [page.title for page in pages]
        raise InputError(f"{path} has no sheet '{sheet}'. {suggest(sheet, titles)}")
    filled = [
        page
        for page in pages
        if page.sheet_state == "visible"
        and any(value is not None for row in page.iter_rows(values_only=True) for value in row)
    ]
    filled = [page for page in filled if not _NOTES_SHEET.fullmatch(page.title)] or filled
    if len(filled) > 1:
        names = ", ".join(f"'{page.title}'" for page in filled)
        raise InputError(f"{path} has data in the sheets {names}. Choose one with --sheet.")
    return (filled or pages)[0]


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return visible(str(value)).replace("_x000D_", "").replace("\r\n", "\n").strip()
