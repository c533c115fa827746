"""Writes that either happen whole or not at all, and checksums."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from unbraid.runtime.errors import StorageError

Stamp = tuple[str, int, int, int]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write; it replaces `path` only if the block ends without error."""
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise StorageError(
            f"Could not write {path}: {error.strerror or error}. Earlier results are untouched."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=1, ensure_ascii=False) + "\n").encode()


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json_bytes(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def checksum(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> Stamp:
    """What changes whenever a file does, and is had without reading it."""
    stat = path.stat()
    return str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def remembered_checksum(path: Path) -> str:
    """For large inputs that many keys name: the file is read again only when it has changed."""
    return _checksum(stamp(path))


@cache
def _checksum(file: Stamp) -> str:
    return checksum(Path(file[0]))
