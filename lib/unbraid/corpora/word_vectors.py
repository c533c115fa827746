"""Word vectors from a word2vec or GloVe file, read by gensim."""

import codecs
import tempfile
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import chain, compress, islice
from pathlib import Path
from statistics import mode

import numpy as np

from unbraid.corpora.files.lines import decode_lines, read_lines
from unbraid.corpora.files.opening import open_bytes
from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice

_WIDEST = 10_000
_SAMPLE_ROWS = 1000
_HEAD = 1 << 22  # bytes that decide the encoding
_FASTTEXT = (793712314).to_bytes(4, "little")
_ADVICE = "Give a word2vec file, text or binary, or a GloVe text file."


def _binary_header(path: Path) -> tuple[int, int] | None:
    """The counts of words and dimensions, if numbers in binary follow them."""
    with open_bytes(path) as stream:
        header, body = stream.readline(100).split(), stream.read(4096)
    if header and header[0].startswith(b"\x80"):
        raise InputError(
            f"{path} is a pickle, as gensim's `save` writes, and pickles are never loaded. Export "
            "it with `save_word2vec_format`."
        )
    if header and header[0].startswith(_FASTTEXT):
        raise InputError(
            f"{path} is a fastText model. Give the .vec file that is published beside it, or "
            "write one with gensim.models.fasttext.load_facebook_vectors(MODEL)"
            '.save_word2vec_format("words.vec").'
        )
    if len(header) != 2 or not all(map(bytes.isdigit, header)):
        return None
    controls = set(body) & set(range(32)) - set(b"\t\r\n")
    return (int(header[0]), int(header[1])) if controls else None


def _lines(path: Path) -> Iterator[str | None]:
    """The lines of a text file, with None for each that is damaged.

    word2vec cuts long words at a byte, so one line of a UTF-8 file may hold half a character.
    """
    with open_bytes(path) as stream:
        head = stream.read(_HEAD)
    is_wide = b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_other = not head.isascii() and head.decode(errors="ignore").isascii()
    if is_wide or (is_other and _is_decodable(path)):
        yield from read_lines(path)
        return
    with open_bytes(path) as stream:
        if stream.peek().startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        for line in decode_lines(stream, path, encoding="latin-1"):
            try:
                yield line.encode("latin-1").decode().lstrip("\ufeff")
            except UnicodeError:
                yield None


def _is_decodable(path: Path) -> bool:
    try:
        deque(islice(read_lines(path), _SAMPLE_ROWS), maxlen=0)
    except InputError:
        return False
    return True


def _fields(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that is not empty; none for a damaged line."""
    for number, line in enumerate(_lines(path), start=1):
        if line is None or line.strip():
            yield number, [field for field in (line or "").replace("\t", " ").split(" ") if field]


def _plain_rows(path: Path, limit: int) -> tuple[list[str], int]:
    """The rows as gensim wants them, in UTF-8 with single spaces, and their width."""
    lines = _fields(path)
    head = list(islice(lines, _SAMPLE_ROWS))
    if not head:
        return [], 0
    if len(head[0][1]) == 2 and all(map(str.isdecimal, head[0][1])):
        announced, width = map(int, head.pop(0)[1])
    else:
        announced, width = 0, mode(len(fields) - 1 for _, fields in head)
    rows: list[str] = []
    odd: list[int] = []
    for number, fields in chain(head, lines):
        if len(rows) >= limit or len(odd) > len(rows) + _SAMPLE_ROWS:
            break
        # GloVe's largest file has a few words with spaces in them. But "route 66" may as well be
        # "route" with a number too many.
        word, values = fields[:-width], fields[-width:]
        if not word or not all(map(_is_number, values)) or (word[1:] and _is_number(word[-1])):
            odd.append(number)
        else:
            rows.append(" ".join(["_".join(word), *values]))
    if width > 0 and len(odd) > len(rows):
        raise InputError(f"{path}, line {odd[0]}: expected a word and {width} numbers. {_ADVICE}")
    if len(rows) < limit and len(rows) + len(odd) < announced:
        raise InputError(f"{path} announces {announced:,} words and has {len(rows):,}.")
    if rows:
        _report(path, odd, "line", width)
    return rows, width


def _report(path: Path, odd: list[int], unit: str, width: int) -> None:
    if odd:
        rows = "1 row that is" if len(odd) == 1 else f"{len(odd):,} rows that are"
        notice(
            f"{path}: skipped {rows} not a word and {width} numbers (the first is {unit} {odd[0]})."
        )


def _is_number(text: str) -> bool:
    try:
        return np.isfinite(float(text))
    except ValueError:
        return False


def read_word_vectors(path: Path, limit: int) -> tuple[list[str], np.ndarray]:
    """The first `limit` words, which such files put in order of frequency, and their vectors."""
    try:
        from gensim.models import KeyedVectors
    except ImportError:
        raise InputError("Reading word vectors needs gensim: pip install gensim.") from None
    try:
        header = _binary_header(path)
        rows, width = ([], header[1]) if header else _plain_rows(path, limit)
    except InputError as error:
        # A file of vectors takes none of the options that a glossary does.
        if "--encoding" in str(error):
            raise InputError(f"{path} is not UTF-8 text, or is damaged. {_ADVICE}") from None
        if "--member" in str(error):
            raise InputError(f"{path} holds several files. Unpack it, and name one.") from None
        raise
    if not (header or rows) or not 0 < width <= _WIDEST:
        raise InputError(f"{path} holds no vectors of 1 to {_WIDEST:,} dimensions. {_ADVICE}")
    # gensim takes a name, and would go by its ending and treat some as addresses.
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        copy = Path(scratch) / "vectors"
        if header:
            with open_bytes(path) as stream:
                copy.write_bytes(stream.read(100 + min(limit, header[0]) * (4 * width + 200)))
        else:
            copy.write_text("\n".join([f"{len(rows)} {width}", *rows, ""]), encoding="utf-8")
        try:
            found = KeyedVectors.load_word2vec_format(
                str(copy), binary=bool(header), limit=limit, unicode_errors="replace"
            )
        except (EOFError, ValueError) as error:
            raise InputError(f"{path} is damaged or cut short ({error}). {_ADVICE}") from None
    words = [word for word in found.index_to_key if word is not None]  # a repeat leaves a gap
    vectors = found.vectors[: len(words)]
    finite = np.isfinite(vectors).all(axis=1)
    if not words or 2 * finite.sum() < len(words):
        raise InputError(f"{path} holds no vectors, or values that are not finite. {_ADVICE}")
    _report(path, (np.flatnonzero(~finite) + 1).tolist(), "word", width)
    return list(compress(words, finite)), vectors if finite.all() else vectors[finite]
