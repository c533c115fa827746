"""The formats in which Silva et al. and Carvalho et al. keep definitions with their roles."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html.entities import html5
from pathlib import Path

from unbraid.corpora.files.lines import Lines, read_lines
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.source import ABOVE_TABLE, EMPTY, Source
from unbraid.corpora.glossaries.entries import Definition, Found, known_pos, known_role, normal_pos
from unbraid.corpora.glossaries.rows import is_header
from unbraid.corpora.text import tidy, visible

# The semicolon that ends an entity, or follows a backslash, parts nothing.
_PIECE = re.compile(r"\\u[0-9a-fA-F]{4}|\\.|&#?\w{1,32};|;")
_ESCAPED = {"n": " ", "t": " ", "r": " "}
_ENDS = ("BOS", "EOS")


def recognise(source: Source, lines: Sequence[str]) -> str | None:
    """Which of the formats most of the first lines are in, if any."""
    if source.options.iob not in (None, "none"):
        return "pipe"
    if source.options.text_column is not None or source.options.header:
        return None
    lines = [line for line in lines if line.strip("|; \t")]
    for kind, test in (("semicolon", _is_semicolon), ("iob", _is_iob), ("brat", _is_brat)):
        if 2 * sum(map(test, lines)) > len(lines):
            return kind
    # A header makes it a user's own table, unless an IOB file shows otherwise.
    has_header = any(
        is_header(source, line.split("|")) for line in lines[:20] if not _is_pipe(line)
    )
    if has_header and not iob_file(source.path, source.options):
        return None
    four = sum(_is_pipe(line) and line.rstrip("| ").count("|") == 3 for line in lines)
    return "pipe" if 2 * four >= len(lines) > 0 else None


def iob_file(path: FilePath, options: ReadOptions) -> Path | None:
    """The stated IOB file, or NAME.iob beside NAME.txt or NAME.definitions.txt."""
    if options.iob is not None:
        return None if options.iob.lower() == "none" else Path(options.iob).expanduser()
    file = Path(path).expanduser()
    beside = (file.parent / f"{stem}.iob" for stem in (file.stem, file.name.partition(".")[0]))
    return next((other for other in beside if other != file and other.is_file()), None)


def from_semicolons(source: Source, lines: Lines) -> Found:
    """`id;POS;terms;definition;segment/ROLE;...`"""
    for number, line in _entries(source, lines, ";"):
        fields = _fields(line.strip())
        while fields and not fields[-1] and len(fields) > 4:
            fields.pop()
        if len(fields) < 4:
            raise source.error(number, "this is not id;POS;terms;definition;segment/ROLE;...")
        # A definition may hold bare semicolons, so it runs up to the first field with a role.
        first = next((at for at in range(4, len(fields)) if _is_segment(fields[at])), len(fields))
        tokens: list[str] = []
        roles: list[str] = []
        pending = ""
        for field in fields[first:]:
            if not _is_segment(field):
                pending += f"{field};"
                continue
            segment, _, label = (pending + field).rpartition("/")
            if (role := known_role(label)) is None:
                raise source.error(number, f"'{label}' is not a role.")
            tokens += segment.split()
            roles += [role] * (len(tokens) - len(roles))
            pending = ""
        if pending:
            source.summary.skip("segment without a role", number)
        else:
            entry = pipe_entry([*fields[:3], ";".join(fields[3:first])])
            yield number, entry._replace(tokens=tokens or None, roles=roles or None)


def from_pipes(source: Source, lines: Lines) -> Found:
    """`id|POS|terms|definition`, with the roles of a parallel IOB file if there is one."""
    path = iob_file(source.path, source.options)
    blocks = None
    if path is None:
        source.note("read as id|POS|terms|definition, without roles (--iob, --format table).")
    else:
        source.note(f"roles read from {path} (--iob).")
        tags = read_lines(path, encoding=source.options.encoding, limits=source.limits)
        blocks = _blocks(replace(source, path=path), enumerate(map(visible, tags), 1))
    for number, line in _entries(source, lines, "|"):
        fields = line.split("|", 3)
        if len(fields) < 4:
            raise source.error(number, "this is not id|POS|terms|definition (--format).")
        entry = pipe_entry([*fields[:3], fields[3].rstrip("| ")])
        if blocks:
            start, tokens, roles = next(blocks, (0, [], []))
            if not start or not _same_words(entry.text, tokens):
                place = f"the tokens at line {start}" if start else "anything before the end"
                raise source.error(
                    number, f"the definition does not match {place} of {path} (--iob)."
                )
            entry = entry._replace(tokens=tokens, roles=roles)
        yield number, entry
    if blocks and (extra := next(blocks, None)):
        raise replace(source, path=str(path)).error(
            extra[0], f"there are more definitions here than in {source.path} (--iob)."
        )


def from_iob(source: Source, lines: Lines) -> Found:
    """An IOB file alone, which has no terms or parts of speech."""
    for count, (line, tokens, roles) in enumerate(_blocks(source, lines), 1):
        yield line, Definition(str(count), [], None, " ".join(tokens), tokens, roles)


def _blocks(source: Source, lines: Lines) -> Iterator[tuple[int, list[str], list[str]]]:
    start = 0
    tokens: list[str] = []
    roles: list[str] = []
    for number, line in lines:
        fields = line.split()
        if not fields or (fields[0] in _ENDS and fields[1:] == ["O"]):
            if tokens:
                yield start, tokens, roles
            tokens, roles = [], []
            continue
        if len(fields) < 2 or (role := known_role(fields[-1])) is None:
            raise source.error(number, f"{line[:60]!r} is not a token and its role.")
        if len(tokens) >= source.limits.definition_characters:
            raise source.error(start, "no empty line ends this definition within the limit.")
        start = start if tokens else number
        tokens.append(fields[0])
        roles.append(role)
    if tokens:
        yield start, tokens, roles


def _same_words(text: str, tokens: list[str]) -> bool:
    """Whether most of the tokens are in the text: the authors' tools drop and respell a few."""
    words = re.findall(r"\w+", " ".join(tokens).lower())
    text = text.lower()
    return 5 * sum(word in text for word in words) >= 4 * len(words)


def pipe_entry(fields: list[str]) -> Definition:
    """The definition in the fields id, POS, terms and text."""
    name, pos, terms, text = map(tidy, fields)
    names = [term for part in terms.split(", ") if (term := tidy(part.replace("_", " ")))]
    return Definition(name, names, normal_pos(pos), text)


def _entries(source: Source, lines: Lines, delimiter: str) -> Lines:
    """The lines that hold anything, below any title or header."""
    begun = False
    for number, line in lines:
        cells = line.rstrip(f"{delimiter} ").split(delimiter)
        if not any(map(str.strip, cells)):
            source.summary.skip(EMPTY, number)
        elif not begun and number < 20 and (len(cells) < 3 or cells[0].strip().lower() == "id"):
            source.summary.skip(ABOVE_TABLE, number)
        else:
            begun = True
            yield number, line


def _fields(line: str) -> list[str]:
    def plain(piece: re.Match[str]) -> str:
        text = piece[0]
        if text == ";":
            return "\0"
        if text[0] == "&":
            return html.unescape(text) if text[1:] in html5 or text[1] == "#" else f"{text[:-1]}\0"
        return chr(int(text[2:], 16)) if len(text) == 6 else _ESCAPED.get(text[1], text[1])

    return _PIECE.sub(plain, line).split("\0")


def _is_segment(field: str) -> bool:
    _, slash, label = field.rpartition("/")
    return bool(slash) and (
        known_role(label) is not None or re.fullmatch(r"[A-Z]{4,}(-[A-Z]+)+", label) is not None
    )


def _is_semicolon(line: str) -> bool:
    return line.count(";") >= 4 and _is_segment(line.strip().rstrip(";").rpartition(";")[2])


def _is_pipe(line: str) -> bool:
    fields = line.split("|", 3)
    return len(fields) == 4 and fields[0].strip().isdigit() and known_pos(fields[1]) is not None


def _is_iob(line: str) -> bool:
    fields = line.split()
    return len(fields) == 2 and re.match(r"O$|[BI]-", fields[1]) is not None


def _is_brat(line: str) -> bool:
    return re.match(r"T\d+\t\S+ \d+ \d+", line) is not None
