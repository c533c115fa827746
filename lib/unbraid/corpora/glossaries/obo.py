"""The terms of an ontology in the OBO format.

Only four tags are read, so a line that a validating parser would reject elsewhere does no harm.
"""

import re
from collections.abc import Iterator

from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.source import Source
from unbraid.corpora.glossaries.entries import Definition, Found
from unbraid.corpora.text import tidy

_STANZA = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(?:[\[{!].*)?')
# A value ends at its {qualifiers} or its ! comment.
_PLAIN = re.compile(r"((?:[^\\]|\\.?)*?)(?:\s\{[^{}=]*=[^{}]*\})?(?:\s+!.*)?")
_TAGS = ("id", "name", "def", "is_obsolete")


def from_stanzas(source: Source, lines: Lines) -> Found:
    for count, (line, kind, tags) in enumerate(_stanzas(source, lines), 1):
        if kind != "Term":
            source.summary.skip("relation or instance", line)
        elif tags.get("is_obsolete") == "true":
            source.summary.skip("obsolete term", line)
        else:
            terms = [tags["name"]] if tags.get("name") else []
            yield line, Definition(tags.get("id") or str(count), terms, None, tags.get("def", ""))


def _stanzas(source: Source, lines: Lines) -> Iterator[tuple[int, str, dict[str, str]]]:
    start, kind = 0, ""
    tags: dict[str, str] = {}
    for number, line in lines:
        tag, _, value = map(str.strip, line.partition(":"))
        if stanza := _STANZA.fullmatch(line.strip()):
            if kind:
                yield start, kind, tags
            start, kind, tags = number, stanza[1], {}
        elif kind and tag in _TAGS:
            text = _value(source, number, tag, " ".join(value.split()))
            if tags.setdefault(tag, text) != text:
                raise source.error(number, f"this term has a second '{tag}', and OBO allows one.")
    if kind:
        yield start, kind, tags


def _value(source: Source, line: int, tag: str, value: str) -> str:
    match = (_QUOTED if tag == "def" else _PLAIN).fullmatch(value)
    if not match:
        raise source.error(line, 'in OBO a definition is one line: def: "text" [references].')
    return tidy(re.sub(r"\\(.)", lambda pair: " " if pair[1] in "ntW" else pair[1], match[1]))
