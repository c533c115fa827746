"""The sentences of a file: plain text, a table or records of texts, Wikipedia, or CoNLL-U."""

import heapq
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import accumulate, chain, groupby, islice
from statistics import mean
from typing import Any, NamedTuple

import chardet

from unbraid.corpora.files.columns import find_column, heads, is_stated, named, unsure_of_column
from unbraid.corpora.files.folders import shards
from unbraid.corpora.files.formats import Content, opened
from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.records import KEYED, read_records
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.files.tables import Kind, Table, read_table, table_of_records
from unbraid.corpora.glossaries import wikipedia
from unbraid.corpora.segments import STOPS, any_words, sentence_spans, soft_breaks
from unbraid.corpora.text import tidy
from unbraid.corpora.treebanks import is_conll, sentence_rows

_LONGEST_BLOCK = 10_000  # lines that are looked at together
Paragraph = list[tuple[int, str]]  # its lines, each with its number


class Sentence(NamedTuple):
    line: int  # where it starts; in a JSON document or Parquet, the number of its record
    text: str
    words: list[str]


def read_written(path: FilePath, **options: Any) -> Iterator[Sentence]:
    """Every sentence of a file, which is read once. `options` are those of `ReadOptions`."""
    return (sentence for sentence, _ in _read(path, ReadOptions.checked(options)))


def read_sentences(path: FilePath) -> Iterator[list[str]]:
    """The words of sentences to train on: Wikipedia's headings, captions and lists are left out."""
    for (_, text, words), is_article in _read(path, ReadOptions()):
        if not is_article or (words[-1] in STOPS - {"!", "?"} and not text[0].islower()):
            yield words


def _read(path: FilePath, options: ReadOptions) -> Iterator[tuple[Sentence, bool]]:
    for file in shards(path):
        source = Source(file, options)
        with opened(source) as content:
            if content.format == "conllu" or (
                content.format == "text" and is_conll(content.sample)
            ):
                for rows in sentence_rows(file, content.lines):
                    if words := [word for _, cells in rows if (word := cells[1].strip())]:
                        yield Sentence(rows[0][0], " ".join(words), words), False
                continue
            paragraphs, is_article = _paragraphs(source, content)
            language = None  # each line is one sentence, so nothing is split
            if options.format != "lines":
                head = list(islice(paragraphs, 50))
                sample = " ".join(text for paragraph in head for _, text in paragraph)[:5000]
                language = chardet.detect(sample.encode())["language"] or "en"
                paragraphs = chain(head, paragraphs)
            for paragraph in paragraphs:
                for sentence in _sentences(paragraph, language):
                    yield sentence, is_article


def _sentences(paragraph: Paragraph, language: str | None) -> Iterator[Sentence]:
    text = " ".join(line for _, line in paragraph)
    starts = list(accumulate(len(line) + 1 for _, line in paragraph))
    for start, end in sentence_spans(text, language) if language else [(0, len(text))]:
        written = text[start:end].strip()
        is_rule = language and not written.strip("*-=_~#. ")  # such as "* * *"
        if not is_rule and (words := any_words(written)):
            yield Sentence(
                paragraph[bisect_right(starts, start + 1, hi=len(starts) - 1)][0], written, words
            )


def _paragraphs(source: Source, content: Content) -> tuple[Iterator[Paragraph], bool]:
    """A file's paragraphs, and whether they are those of Wikipedia's articles."""
    kind, options = Kind("sentence", partial(_is_names, source), _has_header), source.options
    if content.format == "documents":
        articles = wikipedia.in_documents(source, content.lines)
    elif content.format in KEYED:
        records = read_records(source, content, "sentence")
        first = list(islice(records, 1))
        records = chain(first, records)
        if not (first and isinstance(first[0][1], dict) and wikipedia.is_article(first[0][1])):
            return _split(_texts(source, table_of_records(source, records, kind))), False
        articles = wikipedia.in_records(source, records)
    elif content.format == "lines":
        return ([(number, tidy(line))] for number, line in content.lines), False
    else:
        is_table = options.text_column or options.delimiter or options.header is not None
        # A pipe or a .txt is a table if its first line says so.
        names = [line.split(mark) for line in content.sample[:1] for mark in ",;\t" if mark in line]
        is_headed = any(named(cells, "sentence") and " " not in "".join(cells) for cells in names)
        if content.format in ("text", "markdown") and not (is_table or is_headed):
            return _unwrapped(content.lines), False
        return _split(_texts(source, read_table(source, content, kind))), False
    texts = ((line, article.text) for line, article in articles)
    return ([(line, tidy(part))] for line, text in texts for part in text.splitlines()), True


def _split(texts: Lines) -> Iterator[Paragraph]:
    for line, text in texts:
        yield from _unwrapped((line, part) for part in text.splitlines())


def _unwrapped(lines: Lines) -> Iterator[Paragraph]:
    tidied = ((number, tidy(line)) for number, line in lines)
    for is_filled, run in groupby(tidied, lambda item: bool(item[1])):
        while is_filled and (block := list(islice(run, _LONGEST_BLOCK))):
            start = 0
            for end, is_soft in enumerate([*soft_breaks([text for _, text in block]), False], 1):
                if not is_soft:
                    yield block[start:end]
                    start = end


def _texts(source: Source, table: Table) -> Lines:
    if table.head:
        at = text_column(
            source, table.line, table.names, [*map(table.column, range(len(table.names)))]
        )
        for row in table.rows():
            value = table.fitted(source, row)[at]
            is_words = isinstance(value, list) and not any(" " in str(item) for item in value)
            items = [
                source.text(row.line, item)
                for item in (value if isinstance(value, list) else [value])
            ]
            yield row.line, (" " if is_words else "\n\n").join(items)


def text_column(source: Source, line: int, names: Sequence[str], columns: list[list[str]]) -> int:
    """The one that is stated, or named like texts, or the only one with several words a cell."""
    if (at := find_column(source, line, names, "sentence")) is not None:
        return at
    prose = [
        k
        for k, cells in enumerate(columns)
        if cells and mean(len(any_words(c)) for c in cells) >= 4
    ]
    found = (
        [0]
        if len(names) == 1
        else [k for k in named(heads(names), "sentence") if k in prose] or prose
    )
    if len(found) != 1:
        raise unsure_of_column(source, line, "text", found or range(len(names)), names)
    return found[0]


def _is_names(source: Source, cells: Sequence[str]) -> bool:
    is_brief = all(len(cell.split()) <= 3 for cell in cells)
    return is_stated(source, cells) or (is_brief and bool(named(heads(cells), "sentence")))


def _has_header(rows: list[Row]) -> bool | None:
    """A row of single words above longer texts is their names."""
    own, *below = (max(len(any_words(cell)) for cell in row.cells) for row in rows)
    if own > 3 or 20 * sum(words <= own for words in below) >= len(below):
        return False
    return own == 1 or None


def sample_sentences(
    sentences: Iterable[list[str]], count: int, shortest: int, longest: int
) -> list[list[str]]:
    """Up to `count` different sentences of fitting length, chosen by a hash of their words.

    A smaller sample is the start of a larger one, and memory does not grow with the file.
    """
    heap: list[tuple[int, list[str]]] = []
    held = set()
    for words in sentences:
        if not shortest <= len(words) <= longest:
            continue
        rank = int.from_bytes(blake2b(" ".join(words).encode(), digest_size=8).digest())
        if rank not in held:
            held.add(rank)
            heapq.heappush(heap, (rank, words))
            if len(heap) > count:
                held.remove(heapq.heappop(heap)[0])
    return [words for _, words in sorted(heap, reverse=True)]
