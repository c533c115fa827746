"""Sentences of WikiText, as its token files or as the hub's Parquet."""

import re
from collections.abc import Iterator
from pathlib import Path

from unbraid.corpora.files.binary import parquet_rows
from unbraid.corpora.files.lines import decode_lines
from unbraid.corpora.files.opening import kind_of, open_bytes
from unbraid.runtime.errors import InputError

_JOINER = re.compile(r" @([-,.])@ ")


def _lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        if kind_of(stream) != "parquet":
            yield from decode_lines(stream, path)
            return
        for record in parquet_rows(stream, path):
            if "text" not in record:
                raise InputError(f"{path} is not WikiText's Parquet: it has no column 'text'.")
            yield record["text"] or ""


def read_wikitext(path: Path) -> Iterator[list[str]]:
    """Headings are left out, and "well @-@ known" is one word again."""
    for line in _lines(path):
        sentence: list[str] = []
        for word in [] if line.lstrip().startswith("=") else _JOINER.sub(r"\1", line).split():
            if word != ".":
                sentence.append(word)
            elif sentence:
                yield sentence
                sentence = []
        if sentence:
            yield sentence
