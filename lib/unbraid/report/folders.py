"""A command's output folder, in which it replaces only the files that it wrote itself."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, read_json, write_bytes, write_json


def replaceable(folder: Path, record: str, names: Iterable[str]) -> list[Path]:
    """The files that are still as `record` has them. Any other under one of `names` is refused."""
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} is a file, or under one. Choose a folder.")
    known: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(read_json(folder / record))
    listed = (path for path in folder.glob("*") if path.name in known and path.is_file())
    ours = [path for path in listed if checksum(path) == known[path.name]]
    for path in (folder / name for name in names):
        if path not in ours and os.path.lexists(path):
            raise InputError(
                f"{path} was not written by this command, or was edited since. "
                "Move it, or choose another folder."
            )
    return ours


def replace(folder: Path, record: str, files: Mapping[str, bytes]) -> None:
    """In this order, an interruption leaves no file that the next call would take for a user's."""
    for path in replaceable(folder, record, files):
        path.unlink()
    write_json(folder / record, {name: sha256(each).hexdigest() for name, each in files.items()})
    for name, content in files.items():
        write_bytes(folder / name, content)
