"""Labelling a whole file of definitions into Parquet: in constant memory, and resumably."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from unbraid.corpora.files.opening import as_path
from unbraid.corpora.glossaries import (
    READERS_VERSION,
    Definition,
    ReadOptions,
    Summary,
    files_read,
    stream_definitions,
)
from unbraid.definitions.labeller import LABELLER_VERSION, label_roles
from unbraid.runtime import english
from unbraid.runtime.files import atomic, read_json, write_json
from unbraid.runtime.progress import progress
from unbraid.runtime.store import Store, fingerprint

_WORDS = pa.list_(pa.string())
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("terms", _WORDS),
        ("pos", pa.string()),
        ("text", pa.string()),
        ("tokens", _WORDS),
        ("roles", _WORDS),
    ]
)


def write_labelled(
    path: Path,
    columns: Mapping[str, Sequence[object]],
    metadata: dict[str, str] | None = None,
    level: int = 3,
) -> None:
    table = pa.table(dict(columns), schema=SCHEMA.with_metadata(metadata or {}))
    with atomic(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", compression_level=level)


def read_labelled(path: Path) -> pd.DataFrame:
    """The table, with Python lists in its list columns."""
    table = pq.read_table(path)
    return pd.DataFrame({name: _values(table[name].combine_chunks()) for name in SCHEMA.names})


def _values(column: pa.Array) -> list:
    if not pa.types.is_list(column.type):
        return column.to_pylist()
    # Equal words share one string, which is far quicker and smaller than `to_pylist`.
    words = column.values.to_numpy(zero_copy_only=False).tolist()
    offsets = column.offsets.to_pylist()
    return [words[start:stop] for start, stop in pairwise(offsets)]


SHARD_ROWS = 2000


@dataclass(frozen=True)
class LabelledFile:
    """A file's labelled definitions, in the store."""

    folder: Path
    checksum: str  # of what was read

    @property
    def summary(self) -> dict[str, Any]:
        """How many rows were read, kept and skipped, and why; "text" says it in sentences."""
        return read_json(self.folder / "summary.json")

    def rows(self) -> Iterator[dict[str, Any]]:
        for shard in sorted(self.folder.glob("[0-9]*.parquet")):
            yield from pq.read_table(shard).to_pylist()

    def table(self) -> pd.DataFrame:
        shards = sorted(self.folder.glob("[0-9]*.parquet"))
        return pd.concat(map(read_labelled, shards), ignore_index=True)


def label_file(store: Store, path: Path, options: ReadOptions) -> LabelledFile:
    """Read a file and label the definitions that have no roles yet."""
    if (path := as_path(path)).is_fifo():  # it is read three times
        with TemporaryDirectory() as scratch, path.open("rb") as pipe:
            with Path(scratch, path.name).open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
            return label_file(store, Path(copy.name), options)
    given = options.model_dump(exclude_defaults=True)
    # A file that is absent, too large or of no known format is refused before it is hashed whole.
    next(stream_definitions(path, Summary(), **given), None)
    sums = [store.checksum(file) for file in files_read(path, **given)]

    def build(folder: Path) -> None:
        # A first pass finds any fault in the file before the slow part, and gives the total.
        summary = Summary()
        total = sum(1 for _ in stream_definitions(path, summary, **given))
        definitions = stream_definitions(path, Summary(), **given)
        done = len(list(folder.glob("[0-9]*.parquet"))) * SHARD_ROWS
        with progress(f"labelling {path.name}", total, min(done, total)) as advance:
            for number in count():
                shard = folder / f"{number:06}.parquet"
                if not (batch := list(islice(definitions, SHARD_ROWS))):
                    break
                if not shard.exists():
                    write_labelled(shard, _labelled(batch))
                    advance(len(batch))
        summary.path = path.name  # the same content may be read from another folder later
        write_json(folder / "summary.json", summary.as_dict() | {"text": str(summary)})

    inputs: dict[str, object] = {
        "name": path.name,
        "files": sums,
        "options": given,
        "versions": [READERS_VERSION, LABELLER_VERSION],
    }
    inputs |= {"shard": SHARD_ROWS, "spacy": english.identity()}
    folder = store.folder("labels", inputs, build)
    return LabelledFile(folder, sums[0] if len(sums) == 1 else fingerprint(sums))


def _labelled(batch: list[Definition]) -> dict[str, list[object]]:
    bare = [row for row in batch if row.roles is None]
    parts = [row.pos if row.pos in ("noun", "verb") else None for row in bare]
    terms = [row.terms for row in bare]
    found = iter(label_roles([row.tokens or row.text for row in bare], parts, terms))
    rows = [row._replace(**vars(next(found))) if row.roles is None else row for row in batch]
    return {name: [getattr(row, name) for row in rows] for name in Definition._fields}
