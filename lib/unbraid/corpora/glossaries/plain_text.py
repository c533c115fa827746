"""Text without columns: a definition a line, with or without its term before it."""

import re
from collections import Counter
from collections.abc import Sequence

from unbraid.corpora.files.columns import named_fields
from unbraid.corpora.files.source import Source
from unbraid.corpora.files.tables import Table
from unbraid.corpora.glossaries.entries import Found
from unbraid.corpora.glossaries.fields import definitions_of
from unbraid.corpora.glossaries.rows import from_table

_TERM_FIRST = [
    re.compile(rf"(?:[-*•] +|\d+[.)] +)?((?:\S+ ){{0,11}}?\S+?)\s*{mark}(\S.*)")
    for mark in (r":(?:\s+|(?=[^\W\d]))", r"\s(?:--?|\u2013|\u2014)\s+", r"=\s+")
]
_DIVIDER = re.compile(r"#+ .*|\W*\w?\W*")  # such as "## Tools" or "-- A --"
_HEADING = re.compile(_DIVIDER.pattern + r"|(?!An? |The |To )[A-Z\d]\S*(?: \S+){0,2}(?<![.,;])")
_MARKUP = re.compile(r"[\W\d_]+$|[<\\@|;]|#+ |\*\*|.*(?:[{\[(:]|[\"')];|[\"'}],|\S::.*|\S> \.)$")
_CUT_SHORT = re.compile(r".* (?:the|an?|and|or|that|which|its|their)$")
_ADVICE = (
    "Save the glossary as CSV with the columns term and definition, or name its --format: lines, "
    "if each line is a definition, or markdown or yaml."
)


def from_lines(source: Source, table: Table) -> Found:
    """If most lines open with a term and one mark, all are read so, and headings are skipped."""
    lines = table.column(0) if table.head else []
    for pattern in () if table.has_header else _TERM_FIRST:
        entries = [
            line for line in lines if pattern.fullmatch(line) or not _HEADING.fullmatch(line)
        ]
        terms = Counter(match[1] for line in entries if (match := pattern.fullmatch(line)))
        if (
            2 * terms.total() > len(entries)
            and 3 * terms.total() > len(lines)
            and not _fault(entries)
        ):
            if {"term", "text"} <= named_fields([term for term in terms if terms[term] > 1]):
                raise source.error(table.line, f"each line is a record's field. {_ADVICE}")
            source.note("each line is read as a term and its definition (--format lines).")
            return _parted(source, table, pattern)
    if reason := _fault(lines):
        raise source.error(table.line, f"{reason}. {_ADVICE}")
    return from_table(source, table)


def _parted(source: Source, table: Table, pattern: re.Pattern[str]) -> Found:
    number = 0
    for line, (text,) in table.rows():
        match = None if _DIVIDER.fullmatch(text) else pattern.fullmatch(text)
        if not match and (not number or _HEADING.fullmatch(text)):
            source.summary.skip("heading", line)
            continue
        if not match and text[0].islower() and not text.startswith(("a ", "an ", "the ", "to ")):
            raise source.error(
                line, f"this has no term, and may go on from the last line. {_ADVICE}"
            )
        number += 1
        values = {"term": match[1], "text": match[2]} if match else {"text": text}
        yield from definitions_of(source, line, number, values)


def _fault(lines: Sequence[str]) -> str | None:
    """Why these first lines are not one definition each, if they are not."""
    lines = [line[:500] for line in lines]
    if sum(bool(_MARKUP.match(line)) for line in lines) >= max(2, len(lines) / 2):
        return "this looks like markup, code or numbers"
    if sum(bool(_CUT_SHORT.match(line)) for line in lines) >= max(2, len(lines) / 15):
        return "sentences run on from line to line"
    words = [len(line.split()) for line in lines]
    for start in (0, 1):  # there may be a title
        pairs = list(zip(words[start::2], words[start + 1 :: 2], strict=False))
        headed = sum(above <= 3 and 2 * above < below for above, below in pairs)
        if len(pairs) > 1 and 5 * headed > 4 * len(pairs) and ": " not in "".join(lines[1:3]):
            return "terms seem to stand on lines of their own"
    return None
