"""Open a user's file as bytes, whatever its packing, in one pass."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from xopen import xopen

from unbraid.corpora.files.limits import LIMITS, Limits, in_units, within_memory
from unbraid.corpora.files.metering import BUFFER, Metered, Unpacked, too_large
from unbraid.runtime.errors import InputError, suggest

FilePath = str | os.PathLike[str]

_MAX_LAYERS = 3
_PACKED = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY|\x17rE))|(?P<xz>\xfd7zXZ)|(?P<zst>\x28\xb5\x2f\xfd)"
)
# How each kind of file begins, and what to tell a user who gave it in place of text.
KINDS = {
    "xlsx": (rb"PK\x03\x04|PK\x05\x06", "a workbook or an archive, not text"),
    "npy": (rb"\x93NUMPY", "a NumPy array, not text"),
    "parquet": (rb"PAR1[\x00-\x1f]", "a Parquet file, not text"),
    "pickle": (rb"\x80[\x02-\x05]", "a pickle, which is never loaded. Save arrays with numpy.save"),
    "xls": (rb"\xd0\xcf\x11\xe0", "an old or encrypted Office file. Save it as .xlsx or CSV"),
    "pdf": (rb"%PDF-", "a PDF. Copy its text into a text file or a CSV"),
    "sqlite": (rb"SQLite format 3\x00", "an SQLite database. Export its table as CSV"),
    "hdf5": (rb"\x89HDF", "an HDF5 file, not text"),
    "7z": (rb"7z\xbc\xaf|Rar!\x1a", "packed with 7z or RAR. Unpack it first"),
    "tar": (rb"(?s).{257}ustar[\x00 ][0 ]", "a tar archive. Unpack it first"),
}


def as_path(path: object) -> Path:
    """A path argument with `~` expanded, or an InputError if it cannot name a file."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        given = "None" if name is None else f"a value of type {type(name).__name__}"
        raise InputError(f"A file's path is needed, as a str or a Path, not {given}.")
    try:
        if not name or b"\0" in os.fsencode(name):
            raise InputError(f"{name!r} is not a path: it is empty or holds a NUL character.")
    except UnicodeError:
        raise InputError(f"{name!r} is not a path: no file's name has such characters.") from None
    # Path's own expanduser raises for "~$book.xlsx".
    return Path("/dev/stdin" if name == "-" else os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def open_bytes(
    path: FilePath, *, member: str | None = None, limits: Limits = LIMITS
) -> Iterator[io.BufferedReader]:
    """The unpacked bytes of a plain, gzip, bzip2, xz, zstd or zip file, told apart by content.

    `member` chooses among a zip's files, and the stream's `name` ends with that file's. An xlsx
    workbook, though a zip, is given as it is.
    """
    with within_memory(f"read {path}"), ExitStack() as stack:
        try:
            file = stack.enter_context(as_path(path).open("rb"))
        except FileNotFoundError:
            raise InputError(f"{path}: there is no such file.") from None
        except IsADirectoryError:
            raise InputError(f"{path} is a folder, not a file.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
        size = os.fstat(file.fileno()).st_size
        if size > limits.file_size:
            raise too_large(path, limits.file_size, "is larger than")
        # A pipe has no size, so only the absolute limit applies to it.
        most = limits.unpacked(size) if size else limits.unpacked_size
        stream: io.BufferedReader
        stream = io.BufferedReader(Metered(file, str(path), limits.file_size), BUFFER)
        for _ in range(_MAX_LAYERS + 1):
            inner: IO[bytes]
            name = stream.name
            if kind_of(stream) == "xlsx":
                stream = with_seeking(stream, path, limits.workbook_size)
                inner = _open_zip(stream, path, member, most, limits)
                name += "" if inner is stream else f"/{inner.name}"
            elif packed := _PACKED.match(stream.peek()):  # xopen would go by the name
                inner = xopen(stream, "rb", threads=0, format=packed.lastgroup)
            else:
                inner = stream
            if inner is stream:
                yield stream
                return
            source = Metered(stack.enter_context(inner), name, most, "unpacks to more than")
            stream = io.BufferedReader(Unpacked(source, stream, limits), BUFFER)
        raise InputError(f"{path} is packed more than {_MAX_LAYERS} times over. Unpack it first.")


def with_seeking(stream: io.BufferedReader, path: FilePath, most: int) -> io.BufferedReader:
    """For zip and Parquet, which are read from the end: a packed file or a pipe goes to memory."""
    if stream.seekable():
        return stream
    if len(data := stream.read(most + 1)) > most:
        raise InputError(
            f"{path} holds more than {in_units(most)} of zip or Parquet, the limit for a packed "
            "file or a pipe. Unpack it first."
        )
    return io.BufferedReader(Metered(io.BytesIO(data), stream.name, most))


def kind_of(stream: io.BufferedReader) -> str:
    """What a stream holds: "text", or a key of `KINDS`. Nothing is taken from it."""
    head = stream.peek()
    return next((kind for kind, (magic, _) in KINDS.items() if re.match(magic, head)), "text")


def _open_zip(
    stream: IO[bytes], path: FilePath, member: str | None, most: int, limits: Limits
) -> IO[bytes]:
    """The chosen file of a zip, or `stream` itself if it is a workbook."""
    try:
        archive = zipfile.ZipFile(stream)
        files = {info.filename: info for info in archive.infolist() if _is_data(info)}
        if "xl/workbook.xml" in files:
            most = min(most, limits.workbook_size)
            if sum(info.file_size for info in archive.infolist()) > most:
                raise too_large(path, most)
            stream.seek(0)
            return stream
        info = files[_choose_member(list(files), path, member)]
        if info.file_size > most:
            raise too_large(path, most)
        if info.flag_bits & 1:
            raise InputError(f"{path} is protected by a password. Unpack it first.")
        return archive.open(info)
    except (OSError, EOFError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{path} is damaged or cannot be unpacked: {error}.") from None


def _is_data(info: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(info.filename)
    clutter = name.name.startswith(".") or name.name == "Thumbs.db" or "__MACOSX" in name.parts
    return not (info.is_dir() or clutter)


def _choose_member(names: list[str], path: FilePath, member: str | None) -> str:
    if not names:
        raise InputError(f"{path} is an empty archive.")
    if any(name.endswith("data.pkl") for name in names):
        raise InputError(
            f"{path} is a PyTorch pickle, which is never loaded. Save arrays with numpy.save."
        )
    if {"mimetype", "[Content_Types].xml"}.intersection(names):
        raise InputError(
            f"{path} is an office document or an e-book. Save it as text, xlsx or CSV."
        )
    if member is not None:
        found = [name for name in names if member in (name, PurePosixPath(name).stem)]
        if len(found) != 1:
            raise InputError(f"{path} holds no file '{member}'. {suggest(member, names[:50])}")
        return found[0]
    data = [name for name in names if not re.search(r"(?i)(^|/)(readme|licen[cs]e)[^/]*$", name)]
    if len(data or names) > 1:
        raise InputError(
            f"{path} holds {len(names)} files ({', '.join(names[:8])}). Choose one with --member."
        )
    return (data or names)[0]
