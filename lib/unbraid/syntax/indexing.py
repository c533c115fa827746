"""A user's corpus as a table of sentences, and as an index that is built once."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.corpora.files.opening import as_path
from unbraid.corpora.glossaries import files_read
from unbraid.corpora.sentences import read_written
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import atomic, remembered_checksum
from unbraid.runtime.progress import progress
from unbraid.runtime.store import Store, fingerprint
from unbraid.syntax.search import Index, PooledIndex, Transform, passages, unit
from unbraid.syntax.vectors import write_vectors
from unbraid.syntax.words import Sentences, checked_sentences

Corpus = str | PathLike[str] | Sentences  # one string is a file's name
INDEX_VERSION = 2
_SHARD = 500  # sentences


def written(corpus: Corpus) -> Iterator[tuple[str, list[str]]]:
    """Each sentence as it was given, and as words."""
    if isinstance(corpus, str | PathLike):
        return read_written(as_path(corpus))
    given = list(corpus)
    pairs = zip(given, checked_sentences(given), strict=True)
    return ((text if isinstance(text, str) else " ".join(words), words) for text, words in pairs)


def _table(corpus: Corpus, pooled: bool) -> pd.DataFrame:
    """`length` is a sentence's number of vectors."""
    table = pd.DataFrame(written(corpus), columns=["text", "words"])
    if not any(table["words"]):
        name = corpus if isinstance(corpus, str | PathLike) else "The corpus"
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


def corpus_key(corpus: Corpus) -> str:
    if isinstance(corpus, str | PathLike):
        return fingerprint({"files": [*map(remembered_checksum, files_read(as_path(corpus)))]})
    return fingerprint([each if isinstance(each, str) else [*map(str, each)] for each in corpus])


def index_in_memory(corpus: Corpus, transform: Transform, pooled: bool = False) -> Index:
    """If `pooled`, `transform` gives a vector for each of a sentence's `passages`."""
    table = _table(corpus, pooled)
    vectors = np.concatenate([_encoded(shard, transform) for shard in _shards(table)])
    return (PooledIndex if pooled else Index)(table, vectors, transform)


def stored_index(
    corpus: Corpus, transform: Transform, model_key: object, pooled: bool = False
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
    folder = Store().folder("index", INDEX_VERSION, inputs, build)
    table = pd.read_parquet(folder / "sentences.parquet", dtype_backend="pyarrow")
    vectors = np.concatenate([np.load(path) for path in sorted(folder.glob("[0-9]*.npy"))])
    return (PooledIndex if pooled else Index)(table, vectors, transform)
