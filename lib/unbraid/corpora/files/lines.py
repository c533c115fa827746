"""Bytes as lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import chardet

from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.opening import KINDS, FilePath, kind_of, open_bytes
from unbraid.runtime.errors import InputError

Lines = Iterator[tuple[int, str]]  # each with its number

_BLOCK = 1 << 20  # bytes
# Those that files are still saved in. Among more, a few accents are taken for almost anything.
_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le mac-roman
    koi8-r cp874 cp932 cp949 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257
    big5hkscs euc_jis_2004 gb18030"""
_UTF8 = re.compile(rb"[a-z]\xc3[\xa0-\xbf]|\xe2\x80[\x93-\x9d]")  # an accent, a dash or a quote
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or shift_jis)"


def read_lines(
    path: FilePath, *, encoding: str | None = None, limits: Limits = LIMITS
) -> Iterator[str]:
    """Stream a text file's lines, blank ones too, so that `enumerate(…, 1)` numbers them."""
    with open_bytes(path, limits=limits) as stream:
        yield from decode_lines(stream, path, encoding=encoding, limits=limits)


def read_text(path: FilePath, *, encoding: str | None = None, limits: Limits = LIMITS) -> str:
    """The whole of a small text file, each line ended by "\\n"."""
    most = limits.small_file_size
    small = replace(limits, file_size=most, unpacked_size=most)
    return "".join(f"{line}\n" for line in read_lines(path, encoding=encoding, limits=small))


def decode_lines(
    stream: io.BufferedReader,
    path: FilePath,
    *,
    encoding: str | None = None,
    notes: list[str] | None = None,
    limits: Limits = LIMITS,
) -> Iterator[str]:
    """Every line of a stream from `open_bytes`, without its LF, CRLF or CR."""
    if (kind := kind_of(stream)) != "text":
        raise InputError(f"{path} is {KINDS[kind][1]}.")
    number, rest, most = 0, "", limits.line_characters
    try:
        for text in _decoded(stream, path, encoding, [] if notes is None else notes):
            *lines, rest = (rest + text).split("\n")
            for line in lines if len(rest) <= most else [*lines, rest]:
                if len(line) > most:
                    raise UnicodeError(f"the line is longer than the limit of {most:,} characters")
                if "\0" in line:
                    raise UnicodeError(
                        "there is a NUL character, so the file is binary, damaged or in another "
                        "encoding (--encoding)"
                    )
                number += 1
                yield line.lstrip("\ufeff")  # files joined end to end have marks further down
    except UnicodeError as error:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
            cause = f"the text is not {encoding or 'UTF-8'}, or the file mixes encodings. {_ADVICE}"
        raise InputError(f"{path}, line {number + 1}: {cause}.") from None


def _decoded(
    stream: IO[bytes], path: FilePath, encoding: str | None, notes: list[str]
) -> Iterator[str]:
    """Blocks of text, ending with a line's end. ASCII says nothing, so detection waits for more."""
    newlines, decoder, text = io.IncrementalNewlineDecoder(None, translate=True), None, "\n"
    while block := stream.read(_BLOCK):
        if not decoder and (encoding or not block.isascii() or b"\0" in block):
            name = encoding or _detected(block, path, notes)
            try:
                "".encode(name)  # refuses codecs such as base64, too
                decoder = codecs.getincrementaldecoder(name)()
            except LookupError:
                raise InputError(f"{path}: '{name}' is not a text encoding (--encoding).") from None
        text = decoder.decode(block, len(block) < _BLOCK) if decoder else block.decode()
        if len(block) < _BLOCK:
            text = re.sub("\x1a[\r\n]*$", "", text)  # DOS's end-of-file mark
        yield newlines.decode(text)
    yield newlines.decode("" if text.endswith(("\n", "\r")) or not text else "\n", final=True)


def _detected(block: bytes, path: FilePath, notes: list[str]) -> str:
    found = chardet.detect(block, include_encodings=_ENCODINGS.split(), max_bytes=_BLOCK)
    if (name := found["encoding"] or "utf-8").lower().startswith("utf"):
        return name
    is_western = block.decode(name, "replace") == block.decode("cp1252", "replace")
    if (_UTF8.search(block) and is_western) or (found["confidence"] < 0.1 and not is_western):
        raise InputError(f"{path} mixes encodings, or has too few words to tell one by. {_ADVICE}.")
    notes.append(f"{path}: not UTF-8, so read as {name} (--encoding).")
    return name
