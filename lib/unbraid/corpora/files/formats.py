"""Which reader a file gets: the one that is stated, or the one that its suffix names."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from unbraid.corpora.files.lines import Lines, decode_lines
from unbraid.corpora.files.opening import kind_of, open_bytes
from unbraid.corpora.files.source import ABOVE_TABLE, EMPTY, Source
from unbraid.corpora.text import visible
from unbraid.runtime.errors import InputError

_PACKING = ("gz", "bz2", "xz", "zst", "zip")
_SUFFIXES = {
    "table": "csv tsv tab psv",
    "json": "json jsonl ndjson",
    "yaml": "yaml yml",
    "markdown": "md markdown",
    "obo": "obo",
    "iob": "iob",
    "brat": "ann",
    "conllu": "conllu conllup conll",
}
_NOT_READ = {
    "HTML": "html htm xhtml",
    "XML": "xml tbx tmx xliff owl rdf",
    "Turtle or another form of RDF": "ttl nt nq n3 trig ofn omn",
    "AsciiDoc": "adoc asciidoc",
    "reStructuredText": "rst",
    "Org": "org",
    "MediaWiki markup": "wiki mediawiki",
    "LaTeX": "tex sty",
    "BibTeX": "bib",
    "RTF": "rtf",
    "TOML": "toml",
    "INI": "ini cfg",
    "SQL": "sql",
    "a gettext catalogue": "po pot",
}
# A pipe has no suffix, and .txt says little. These formats announce themselves in their first line.
_OPENINGS = {
    "documents": r"<doc id=",
    "json": r"""\{\s*(["'}]|$)|\[\s*([{"\]]|\[\s*(["\d]|$)|$)""",
    "obo": r"format-version:|\[Term\]$",
    "conllu": r"# *(global\.columns|sent_id|newdoc)|1(-\d+)?(\t[^\t]+){9}$",
    "HTML": r"(?i)<(!doctype html|html[ >])",
    "XML": r"<\?xml |<mediawiki",
    "RTF": r"\{\\rtf",
}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1_000_000


class Content(NamedTuple):
    """`format` is "text" where nothing says more. A binary format has a stream and no lines."""

    format: str
    stream: io.BufferedReader
    sample: list[str]  # the first of the lines
    lines: Lines


@contextmanager
def opened(source: Source) -> Iterator[Content]:
    """Open a file, once. Its lines start at the first that counts, and hold visible text only."""
    options, limits = source.options, source.limits
    with open_bytes(source.path, member=options.member, limits=limits) as stream:
        if (kind := kind_of(stream)) in ("xlsx", "parquet", "npy"):
            yield Content(kind, stream, [], iter(()))
            return
        decoded = decode_lines(
            stream,
            source.path,
            encoding=options.encoding,
            notes=source.summary.notes,
            limits=limits,
        )
        lines = _from_first(source, enumerate(map(visible, decoded), 1))
        head, size = [], 0
        for item in lines:
            head.append(item)
            if len(head) == _SAMPLE_LINES or (size := size + len(item[1])) > _SAMPLE_CHARACTERS:
                break
        kind = options.format
        if kind in ("auto", "wiktionary", "wikipedia"):  # these two say how to clean, not to read
            first = (line.strip() for _, line in head if line.strip() and line[:2] != "//")
            kind = _format(stream.name, next(first, ""))
        if kind in _NOT_READ:
            raise InputError(
                f"{source.path} is {kind}, which is not read. Convert it to CSV, or to plain text "
                "or Markdown as pandoc does. If it is plain text already, give --format lines."
            )
        yield Content(kind, stream, [line for _, line in head], chain(head, lines))


def _format(name: str, first: str) -> str:
    parts = PurePath(name).name.lower().split(".")[1:]
    suffix = next((part for part in reversed(parts) if part not in _PACKING), None)
    named = (kind for kind, each in (_SUFFIXES | _NOT_READ).items() if suffix in each.split())
    announced = (kind for kind, opening in _OPENINGS.items() if re.match(opening, first))
    return next(chain(named, announced), "text")


def _from_first(source: Source, lines: Lines) -> Lines:
    """Without blank lines and --skip-lines at the top, or a Markdown fence around the rest."""
    is_fenced = False
    for number, line in lines:
        if not line.strip() or number <= (source.options.skip_lines or 0):
            source.summary.skip(ABOVE_TABLE if line.strip() else EMPTY, number)
        elif line.startswith("```"):
            is_fenced = True
        else:
            rest = (item for item in lines if item[1].strip() != "```") if is_fenced else lines
            return chain([(number, line)], rest)
    return iter(())


def whole_text(source: Source, lines: Lines, most: int, advice: str) -> str:
    """For a format that cannot be streamed. Its lines keep their numbers."""
    text, last = io.StringIO(), 1
    for number, line in lines:
        text.write("\n" * (number - last) + line)
        if text.tell() > most:
            raise source.error(number, f"over the limit of {most:,} characters. {advice}")
        last = number
    return text.getvalue() + "\n"
