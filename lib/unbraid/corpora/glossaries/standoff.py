"""Definitions with their roles in brat's standoff format."""

import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from unbraid.corpora.files.limits import in_units
from unbraid.corpora.files.lines import Lines, read_lines
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.source import Source
from unbraid.corpora.glossaries.entries import Definition, Found, known_role
from unbraid.corpora.glossaries.labelled import pipe_entry
from unbraid.corpora.role_names import OUTSIDE
from unbraid.corpora.text import visible

_SPAN = re.compile(r"T\d+\t(\S+) (\d{1,12}) (\d{1,12})\t(.*)")
_TOKEN = re.compile(r"\w+(?:[-'./]\w+)*|\S")

Span = tuple[int, int, str, str, int]  # start, end, role, text, line


def text_file(path: FilePath) -> Path | None:
    """NAME.definitions.txt or NAME.txt beside NAME.ann or NAME.standoff.txt."""
    file = Path(path).expanduser()
    if not (name := re.fullmatch(r"(.+)\.(?:ann|standoff(?:\.txt)?)", file.name)):
        return None
    beside = (file.with_name(name[1] + ending) for ending in (".definitions.txt", ".txt"))
    return next((other for other in beside if other.is_file()), None)


def from_standoff(source: Source, lines: Lines) -> Found:
    """Roles in brat's format: spans by their offsets into the definitions, one a line."""
    path = text_file(source.path)
    if path is None:
        raise source.error(
            1,
            "this is brat standoff, which needs its text. Name it NAME.ann, and put the "
            "definitions beside it as NAME.txt.",
        )
    source.note(f"text read from {path}, whose lines the summary counts.")
    spans = deque(sorted(_spans(source, lines)))
    offset, line_end = 0, _line_end(source, path, spans)
    texts = read_lines(path, encoding=source.options.encoding, limits=source.limits)
    for number, line in enumerate(texts, 1):
        fields = line.split("|", 3)
        is_pipe = len(fields) == 4
        entry = (
            pipe_entry(fields)
            if is_pipe
            else Definition(str(number), [], None, visible(line).strip())
        )
        text = fields[3] if is_pipe else line
        roles = [OUTSIDE] * len(text)  # by character; a nested span comes later, and so wins
        while spans and spans[0][0] < offset + len(text):
            start, end, role, words, place = spans.popleft()
            start, end = start - offset, -end - offset
            if start < 0 or end > len(text) or visible(text[start:end]) != words:
                raise source.error(place, f"these words are not at these offsets in {path}.")
            roles[start:end] = [role] * (end - start)
        offset += len(text) + line_end
        if set(roles) - {OUTSIDE}:
            shown = [
                at
                for at, character in enumerate(text)
                if visible(text[max(at - 1, 0) : at + 1]).endswith(character)
            ]
            tokens = list(_TOKEN.finditer("".join(text[at] for at in shown)))
            entry = entry._replace(
                tokens=[token[0] for token in tokens],
                roles=[roles[shown[token.start()]] for token in tokens],
            )
        yield number, entry
    if spans:
        raise source.error(spans[0][-1], f"this span lies beyond the end of {path}.")


def _line_end(source: Source, path: Path, spans: Sequence[Span]) -> int:
    """How many characters the offsets count for a line's end: tools differ over CRLF."""
    reach = max((-end for _, end, *_ in spans), default=0)
    texts, size = [], 0
    for line in read_lines(path, encoding=source.options.encoding, limits=source.limits):
        texts.append(line.split("|", 3)[-1] if line.count("|") > 2 else line)
        if (size := size + len(texts[-1]) + 1) > min(reach, source.limits.small_file_size):
            break

    def fitting(width: int) -> int:
        text = ("\n" * width).join(texts)
        return sum(visible(text[start:-end]) == words for start, end, _, words, _ in spans)

    return max((1, 2), key=fitting)


def _spans(source: Source, lines: Lines) -> list[Span]:
    """Ends are negated, so that sorting puts a span before those inside it."""
    spans, size = [], 0
    for number, line in lines:
        if (size := size + len(line)) > source.limits.small_file_size:
            most = in_units(source.limits.small_file_size)
            raise source.error(number, f"a brat file may be {most} at most.")
        if line.startswith("T"):  # the other lines are relations and notes
            match = _SPAN.fullmatch(line)
            if not (match and (role := known_role(match[1]))):
                raise source.error(number, "this is not one unbroken span with a role.")
            spans.append((int(match[2]), -int(match[3]), role, match[4], number))
    return spans
