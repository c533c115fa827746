"""A file of definitions, handed to the reader of its format."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.corpora.files.folders import shards, wordnet_files
from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.opening import FilePath, as_path
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.records import KEYED, read_records, senses
from unbraid.corpora.files.source import Records, Source, Summary
from unbraid.corpora.files.tables import read_table, table_of_records
from unbraid.corpora.glossaries import labelled, markdown, obo, standoff, wikipedia, wiktionary
from unbraid.corpora.glossaries.entries import NO_TEXT, Definition, Found
from unbraid.corpora.glossaries.plain_text import from_lines
from unbraid.corpora.glossaries.rows import from_table, glossary
from unbraid.corpora.text import HALF_CHARACTER
from unbraid.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Raise it when a change alters what any file is read as.
READERS_VERSION = 3

_LOG = logging.getLogger(__name__)
_READERS = {
    "obo": obo.from_stanzas,
    "markdown": markdown.from_markdown,
    "semicolon": labelled.from_semicolons,
    "pipe": labelled.from_pipes,
    "iob": labelled.from_iob,
    "brat": standoff.from_standoff,
}


def read_definitions(path: FilePath, *, limits: Limits = LIMITS, **options: Any) -> "pd.DataFrame":
    """A table of id, terms, pos, text, tokens and roles; the last two are None if unlabelled.

    `options` are the fields of `ReadOptions`. `attrs["summary"]` accounts for every row, and is
    logged as a warning if any was skipped.
    """
    import pandas as pd

    summary = Summary()
    rows = list(stream_definitions(path, summary, limits=limits, **options))
    table = pd.DataFrame(rows, columns=list(Definition._fields), dtype=object)
    table.attrs["summary"] = summary.as_dict()
    _LOG.log(logging.WARNING if summary.skipped else logging.INFO, "%s", summary)
    return table


def stream_definitions(
    path: FilePath, summary: Summary, *, limits: Limits = LIMITS, **options: Any
) -> Iterator[Definition]:
    """The definitions one by one. `summary` is up to date after each."""
    return _stream(path, ReadOptions.checked(options), summary, limits)


def files_read(path: FilePath, **options: Any) -> list[Path]:
    """Every file that reading `path` may depend on, for checksums."""
    if database := wordnet_files(path):
        return database
    files = [as_path(file) for file in shards(path)]
    tags = labelled.iob_file(path, ReadOptions.checked(options))
    return files + [other for other in (tags, standoff.text_file(path)) if other]


def _stream(
    path: FilePath, options: ReadOptions, summary: Summary, limits: Limits
) -> Iterator[Definition]:
    summary.path = str(path)
    before = summary.kept
    is_wordnet = bool(wordnet_files(path))
    for file in [path] if is_wordnet else shards(path):
        source = Source(file, options, summary, limits, summary.read)
        for line, definition in _from_wordnet(source) if is_wordnet else _from_file(source):
            if _is_usable(source, line, definition):
                summary.kept += 1
                yield definition
    if summary.kept == before:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
        skipped = f" (skipped: {reasons})" if reasons else ""
        raise InputError(f"{path} holds no definitions{skipped}.")


def _is_usable(source: Source, line: int, definition: Definition) -> bool:
    text, most = definition.text, source.limits.definition_characters
    if len(text) > most:
        raise source.error(
            line,
            f"the definition is longer than the limit of {most:,} characters. Check "
            "--text-column, or give --format wikipedia for whole articles.",
        )
    if not text.isascii() and HALF_CHARACTER.search(text):
        raise source.error(line, "a \\u escape gives only half of a character.")
    if not text.strip():
        source.summary.skip(NO_TEXT, line)
    return bool(text.strip())


def _from_wordnet(source: Source) -> Found:
    from unbraid.corpora.wordnet import read_synsets

    source.summary.format, source.summary.unit = "WordNet", "record"
    for number, synset in enumerate(read_synsets(Path(source.path).expanduser()), 1):
        yield number, Definition(synset.id, list(synset.terms), synset.pos, synset.text)


def _from_file(source: Source) -> Found:
    with opened(source) as content:
        kind = content.format
        if kind in ("table", "text") and source.options.format == "auto":
            kind = labelled.recognise(source, content.sample) or kind
        source.summary.format = kind
        if kind in _READERS:
            yield from _READERS[kind](source, content.lines)
        elif kind == "documents":
            source.summary.format = "WikiExtractor text"
            found = wikipedia.in_documents(source, content.lines)
            yield from wikipedia.from_articles(source, found)
        elif kind in KEYED:
            yield from _from_records(source, read_records(source, content, "text"))
        else:
            table = read_table(source, content, glossary(source))
            is_plain = (
                table.delimiter == "" and source.options.delimiter is None and kind != "lines"
            )
            yield from (from_lines if is_plain else from_table)(source, table)


def _from_records(source: Source, records: Records) -> Found:
    head = list(islice(records, 100))
    records, stated = chain(head, records), source.options.format
    sample = [record for _, record in head if isinstance(record, dict)]
    if stated in ("auto", "wiktionary") and any(map(wiktionary.is_entry, sample)):
        source.summary.format = "wiktextract"
        return wiktionary.from_entries(source, records)
    if stated in ("auto", "wikipedia") and sample and all(map(wikipedia.is_article, sample)):
        source.summary.format = f"Wikipedia {source.summary.format}"
        return wikipedia.from_articles(source, wikipedia.in_records(source, records))
    flat = (
        (line, sense)
        for line, record in records
        for sense in (senses(source, record) if isinstance(record, dict) else [record])
    )
    return from_table(source, table_of_records(source, flat, glossary(source)))
