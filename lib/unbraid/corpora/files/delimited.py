"""Lines of text as rows of cells."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, tee

from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.limits import LIMITS
from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.numerals import is_number
from unbraid.corpora.files.options import ScoreOptions
from unbraid.corpora.files.source import Row, Source
from unbraid.runtime.errors import InputError

SPACES, NO_DELIMITER = " ", ""
_DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
_NAMES = {**_DELIMITERS, "\\t": "\t", "space": SPACES, "none": NO_DELIMITER}
_QUOTED = re.compile(r'"[^"]*"')
csv.field_size_limit(max(csv.field_size_limit(), LIMITS.line_characters))

IsNames = Callable[[Sequence[str]], bool]  # whether these cells are the names of columns


def named_delimiter(name: str) -> str:
    """The delimiter that a user means by a character or by a word such as "tab"."""
    delimiter = _NAMES.get(name.lower(), _NAMES.get(name.lower().removesuffix("s"), name))
    if len(delimiter) > 1 or delimiter in ('"', "\n", "\r"):
        raise InputError(
            f"--delimiter takes one character, or tab, semicolon, pipe, comma, space or none; "
            f"not {name!r}."
        )
    return delimiter


def _parting(delimiter: str) -> str:
    """A pattern for it as a program writes it. Prose puts a space after punctuation."""
    loose = {",": r"(?! [^\"]|(?<=\d,)\d{3}\b(?![,.]\d))", ";": r'(?! [^"])'}.get(delimiter, "")
    return re.escape(delimiter) + loose


def find_delimiter(source: Source, content: Content, is_names: IsNames, prose: bool) -> str:
    """The delimiter of a file's first lines. Unless cells may be `prose`, spaces can be one."""
    lines = [line for line in content.sample if line.strip() and not line.startswith("# ")]
    text = _QUOTED.sub('""', "\n".join(lines))
    bare = [line if content.format == "table" else line.rstrip(";") for line in text.split("\n")]
    usual = [
        d for d in _DELIMITERS.values() if 2 * sum(d in line for line in bare[1:]) >= len(bare) - 1
    ]
    usual = [d for d in usual if any(d in line for line in bare[-2:])]
    for line in lines[:20]:
        for delimiter in (d for d in _DELIMITERS.values() if d in line):
            is_below = delimiter in usual or all(delimiter in each for each in bare[-1:])
            if is_below and is_names([cell.strip(' "') for cell in line.split(delimiter)]):
                return delimiter
    if getattr(source.options, "decimal", None) == "," and '"' not in text:
        usual = [d for d in usual if d != ","]
    is_stated = not prose or source.options.format == "table" or source.options.header
    found = [
        d
        for d in usual
        if 2 * sum(bool(re.search(_parting(d), line)) for line in bare) >= len(bare)
    ]
    found = usual if not prose else found or (usual if is_stated else [])
    if len(found) > 1 and "\t" not in found:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(lines[len(lines) // 2 :]), delimiters=found)
        if dialect and dialect.delimiter in found:
            return dialect.delimiter
    elif found:
        return found[0]
    elif 2 * sum('"" ""' in line for line in bare) > len(bare) or not (prose or _are_words(bare)):
        return SPACES
    elif lines and not is_names(lines[:1]) and len(lines) > 2:  # "pot, a pan" may be two cells
        found = [d for d in usual if all(re.match(f"\\S+( \\S+)?{d}", line) for line in bare)]
    if found:
        raise InputError(
            f"{source.path}: {' or '.join(map(repr, found))} may part the columns, or be text. Say "
            f"which with --delimiter '{found[0]}' or --delimiter none."
        )
    return NO_DELIMITER


def _are_words(lines: Sequence[str]) -> bool:
    """Whether spaces part the words of one column's values, as against columns."""
    if not lines or len(lines[-1].split()) < 2:
        return True
    words = " ".join(lines[len(lines) // 2 :]).split()
    if all(is_number(word) or word in ('""', "NA", "nan") for word in words):
        return False
    names, *body = map(str.split, lines)
    return {len(row) for row in body} != {len(names)} or not set(names).isdisjoint(words)


def split_rows(source: Source, lines: Lines, delimiter: str) -> Iterator[Row]:
    """The rows in numbered lines, empty ones too. Quotation marks that are no CSV's are text."""
    (lines,) = tee(lines, 1)
    for number, line in lines:
        if delimiter == SPACES and (line := line.strip()).startswith("# "):
            yield Row(number, [line])
            continue
        cells = _quoted(source, number, line, lines, delimiter) if '"' in line else None
        if cells is None:
            cells = line.split(delimiter.strip(" ") or None) if delimiter else [line]
            if '"' in line:
                cells = [c.strip()[1:-1] if _QUOTED.fullmatch(c.strip()) else c for c in cells]
        yield Row(number, [cell.strip() for cell in cells])


def _quoted(
    source: Source, number: int, line: str, lines: Lines, delimiter: str
) -> list[str] | None:
    mark = delimiter or "\0"
    # The csv module allows spaces before a quoted cell, but not after one.
    for padding in ("(?!)", f'(?<=") +(?={re.escape(mark)}|$)'):
        _, ahead = tee(lines)  # a copy of a tee looks ahead without taking
        more = (text for _, text in islice(ahead, source.limits.quoted_lines - 1))
        texts = map(partial(re.compile(padding).sub, ""), chain([line], more))
        reader = csv.reader(
            map("{}\n".format, texts), delimiter=mark, skipinitialspace=True, strict=True
        )
        with suppress(csv.Error):
            cells = next(reader)
            break
    else:
        return None
    below = [part for cell in cells for part in cell.split("\n")[1:] if part.strip()]
    if mark == "\t" and any(mark in part for part in below):  # often written with no quoting
        return None
    # What a stray mark has joined is a run of lines that are each a whole row.
    whole = [line, *(text for _, text in islice(tee(lines)[1], reader.line_num - 1))]
    parting = re.escape(mark) if f'{mark} "' in line else _parting(mark)
    counts = [len(re.findall(parting, _QUOTED.sub("", text))) for text in whole if text.strip()]
    are_rows = len(cells) > 1 and 2 * counts.count(len(cells) - 1) > len(counts)
    if below and are_rows and source.options.format != "table":
        option = "" if isinstance(source.options, ScoreOptions) else "give --format table or "
        raise source.error(
            number,
            f"a quotation mark opens a cell that takes in the rows down to line "
            f"{number + len(whole) - 1}. Close or delete the mark. If that is one cell, "
            f"{option}save the table as xlsx.",
        )
    for _ in range(reader.line_num - 1):
        next(lines)
    return cells
