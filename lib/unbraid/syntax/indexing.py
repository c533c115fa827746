"""A user's corpus as a table of sentences, and as an index that is built once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from unbraid.corpora.files.opening import as_path
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.source import Source
from unbraid.corpora.glossaries import READERS_VERSION, files_read
from unbraid.corpora.sentences import Sentence, read_written, text_column
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import atomic, remembered_checksum
from unbraid.runtime.progress import progress
from unbraid.runtime.store import Store, fingerprint
from unbraid.syntax.search import Index, PooledIndex, Transform, passages, unit
from unbraid.syntax.vectors import write_vectors
from unbraid.syntax.words import Sentences, checked_sentences, listed

_SHARD = 500  # sentences


@dataclass(frozen=True)
class TextFile:
    path: Path
    reading: dict[str, Any]  # its `ReadOptions`

    def __str__(self) -> str:
        return str(self.path)


Corpus: TypeAlias = str | PathLike[str] | pd.DataFrame | Sentences  # one string is a file's name
Settled = TextFile | list[Any]  # what can be read more than once


def settled(corpus: Corpus | Settled, **reading: Any) -> Settled:
    """A file with its options; or the sentences of a pipe, a table's column, a dict or a list."""
    options = ReadOptions.checked({k: v for k, v in reading.items() if v is not None})
    if isinstance(corpus, str | PathLike):
        file = TextFile(as_path(corpus), options.model_dump(exclude_defaults=True))
        return file if file.path.is_file() or file.path.is_dir() else [*written(file)]
    if isinstance(corpus, Mapping):
        if all(isinstance(text, str) for text in corpus.values()):
            return [*corpus.values()]
        raise InputError("A dict of texts needs a string for each key. Or give a DataFrame.")
    if isinstance(corpus, pd.DataFrame):
        source = Source("The DataFrame", options)
        first = [[*map(str, cells.dropna())] for _, cells in corpus.head(500).items()]
        column = corpus.iloc[:, text_column(source, 1, [*map(str, corpus.columns)], first)]
        return column.astype(object).fillna("").tolist()
    return corpus if isinstance(corpus, TextFile) else [*listed(corpus)]


def written(corpus: Settled) -> Iterator[Sentence]:
    """Each sentence as it was given, and as words. Those of a list have no line."""
    if isinstance(corpus, TextFile):
        return read_written(corpus.path, **corpus.reading)
    if all(isinstance(each, Sentence) for each in corpus):
        return iter(corpus)
    pairs = zip(corpus, checked_sentences(corpus), strict=True)
    return (Sentence(0, t if isinstance(t, str) else " ".join(words), words) for t, words in pairs)


def _table(corpus: Settled, pooled: bool) -> pd.DataFrame:
    """`length` is a sentence's number of vectors."""
    table = pd.DataFrame(written(corpus), columns=Sentence._fields)
    table = table if table["line"].any() else table.drop(columns="line")
    if not any(table["words"]):
        name = corpus if isinstance(corpus, TextFile) else "The corpus"
        raise InputError(f"{name} holds no sentences.")
    return table.assign(length=[len(passages(len(w)) if pooled else w) for w in table["words"]])


def _shards(table: pd.DataFrame) -> Iterator[list[list[str]]]:
    """The words of the sentences, shortest first, with progress."""
    table = table[table["length"] > 0].sort_values("length", kind="stable")
    with progress("indexing", int(table["length"].sum())) as advance:
        for start in range(0, len(table), _SHARD):
            shard = table.iloc[start : start + _SHARD]
            yield shard["words"].tolist()
            advance(int(shard["length"].sum()))


def _encoded(shard: list[list[str]], transform: Transform) -> np.ndarray:
    return unit(np.concatenate(transform(shard))).astype(np.float16)


def corpus_key(corpus: Settled) -> str:
    if isinstance(corpus, TextFile):
        sums = [*map(remembered_checksum, files_read(corpus.path))]
        return fingerprint([sums, corpus.path.suffixes, corpus.reading, READERS_VERSION])
    return fingerprint([each if isinstance(each, str) else [*map(str, each)] for each in corpus])


def index_in_memory(corpus: Settled, transform: Transform, pooled: bool = False) -> Index:
    """If `pooled`, `transform` gives a vector for each of a sentence's `passages`."""
    table = _table(corpus, pooled)
    vectors = np.concatenate([_encoded(shard, transform) for shard in _shards(table)])
    return (PooledIndex if pooled else Index)(table, vectors, transform)


def stored_index(
    corpus: Settled, transform: Transform, model_key: object, pooled: bool = False
) -> Index:
    """The index from the store. Building it resumes where it was interrupted."""

    def build(folder: Path) -> None:
        table = _table(corpus, pooled)
        for number, shard in enumerate(_shards(table)):
            if not (path := folder / f"{number:06}.npy").exists():
                write_vectors(path, [_encoded(shard, transform)])
        with atomic(folder / "sentences.parquet") as scratch:
            table.to_parquet(scratch)

    inputs = {"corpus": corpus_key(corpus), "model": model_key}
    folder = Store().folder("index", inputs, build)
    table = pd.read_parquet(folder / "sentences.parquet", dtype_backend="pyarrow")
    vectors = np.concatenate([np.load(path) for path in sorted(folder.glob("[0-9]*.npy"))])
    return (PooledIndex if pooled else Index)(table, vectors, transform)
