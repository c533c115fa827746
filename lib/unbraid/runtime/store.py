"""The artefact store: a cache of costly results, each kept under a key made of its inputs."""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from unbraid.runtime.errors import StorageError
from unbraid.runtime.files import atomic, checksum, read_json, stamp, write_json
from unbraid.runtime.keys import fingerprint, plain
from unbraid.runtime.progress import notice

# Raise it when a change in the library alters anything stored. The tests that pin the numbers of
# `smoke` say when.
STORE_VERSION = 4
MANIFEST = "manifest.json"
LARGE_FILE = 16 << 20  # bytes
Inputs = Mapping[str, object]  # whatever `keys.fingerprint` takes


def _name(stage: str, inputs: Inputs) -> str:
    return f"{stage}/{fingerprint([STORE_VERSION, sorted(inputs.items())])}"


class Store:
    """Folders of files, each keyed by a stage and everything that it read."""

    def __init__(self, root: Path | str | None = None) -> None:
        root = root or os.environ.get("UNBRAID_STORE") or user_cache_path("unbraid")
        self.root = Path(root).expanduser()
        self.computed: list[str] = []
        self.reused: list[str] = []

    def folder(self, stage: str, inputs: Inputs, build: Callable[[Path], object]) -> Path:
        """The folder of an artefact, which `build(folder)` fills if the store lacks it.

        An interrupted `build` is called again on the files it left, so it can resume. A second
        process that wants the same artefact waits for the first one.
        """
        name = _name(stage, inputs)
        final = self.root / name
        if name in self.computed + self.reused and final.exists():
            return final  # checked once already
        with self._lock(final):
            if self._is_whole(final):
                self.reused.append(name)
                return final
            partial = final.with_suffix(".partial")
            partial.mkdir(exist_ok=True)
            build(partial)
            for leftover in partial.rglob(".partial-*"):
                leftover.unlink()
            files = [path for path in partial.rglob("*") if path.is_file()]
            sums = {path.relative_to(partial).as_posix(): checksum(path) for path in files}
            sums.pop(MANIFEST, None)
            described = json.loads(json.dumps(inputs, default=plain))
            write_json(partial / MANIFEST, {"inputs": described, "files": sums})
            partial.rename(final)
            self.computed.append(name)
        return final

    def checksum(self, path: Path) -> str:
        """A file's checksum. A large file is read once for all jobs, and again if it changes."""
        if path.stat().st_size < LARGE_FILE:
            return checksum(path)
        inputs = {"file": stamp(path)}
        folder = self.folder("checksum", inputs, lambda f: write_json(f / "sum", checksum(path)))
        return read_json(folder / "sum")

    def has(self, stage: str, inputs: Inputs) -> bool:
        return (self.root / _name(stage, inputs)).exists()

    def table(self, stage: str, inputs: Inputs, build: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """An artefact that is one table. Its index and `attrs` are kept."""

        def write(folder: Path) -> None:
            table = build()
            with atomic(folder / "table.parquet") as scratch:
                table.to_parquet(scratch)

        return pd.read_parquet(self.folder(stage, inputs, write) / "table.parquet")

    def _lock(self, final: Path) -> AbstractContextManager[object]:
        lock = FileLock(final.with_suffix(".lock"))
        try:
            final.parent.mkdir(parents=True, exist_ok=True)
            try:
                return lock.acquire(timeout=2)
            except Timeout:
                notice(f"Waiting for another run, which is computing {final.parent.name}.")
                return lock.acquire()
        except OSError as error:
            raise StorageError(
                f"Cannot use the store at {self.root}: {error.strerror}. "
                "Set UNBRAID_STORE to a folder that can be written."
            ) from error

    def _is_whole(self, final: Path) -> bool:
        if not final.exists():
            return False
        name = MANIFEST
        try:
            for name, expected in read_json(final / MANIFEST)["files"].items():
                if checksum(final / name) != expected:
                    raise ValueError(name)
        except (FileNotFoundError, ValueError, KeyError):
            notice(f"The stored file {final / name} is damaged or missing: computing it again.")
            shutil.rmtree(final)
            return False
        return True
