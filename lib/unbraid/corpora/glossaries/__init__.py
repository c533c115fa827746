"""Readers of definitions: users' glossaries, Wiktionary, Wikipedia and labelled files."""

from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.source import Summary
from unbraid.corpora.glossaries.entries import Definition
from unbraid.corpora.glossaries.reading import (
    READERS_VERSION,
    files_read,
    read_definitions,
    stream_definitions,
)

__all__ = [
    "READERS_VERSION",
    "Definition",
    "ReadOptions",
    "Summary",
    "files_read",
    "read_definitions",
    "stream_definitions",
]
