"""JSON and YAML as plain values. Text stays as it was written: `no` and `1.10` may be terms."""

import json
import re
from itertools import chain, dropwhile, islice
from typing import Any

import yaml

from unbraid.corpora.files.columns import rank
from unbraid.corpora.files.formats import whole_text
from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.source import EMPTY, Records, Source
from unbraid.runtime.errors import InputError

_SPACE = re.compile(r"\s*")
_DEEPEST = 50
_TWICE = "the key '{:.60}' is there twice. Give it once, with a list of its values."


def json_values(source: Source, lines: Lines) -> tuple[bool, Records]:
    """Whether it is JSON Lines, which is streamed; and each value with its line."""
    filled: Lines = (item for item in lines if item[1].strip())
    filled = dropwhile(lambda item: re.match(r"\s*(//|#|/\*.*\*/\s*$)", item[1]), filled)
    head = list(islice(filled, 2))
    lines = chain(head, filled)
    if len(head) == 2 and re.fullmatch(r'\s*(\{.*\}|\[.*\]|".*")\s*', head[0][1]):
        return True, _json_lines(source, lines, head[0][0])
    text = whole_text(source, lines, source.limits.document_size, "Save it as JSON Lines.")
    return False, _values(source, 1, text)


def _json_lines(source: Source, lines: Lines, expected: int) -> Records:
    for line, text in lines:
        for empty in range(expected, line):
            source.summary.skip(EMPTY, empty)
        expected = line + 1
        yield from _values(source, line, text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] != value:
            raise InputError(_TWICE.format(key))
    return found


_DECODER = json.JSONDecoder(parse_float=str, strict=False, object_pairs_hook=_without_repeats)


def _values(source: Source, line: int, text: str) -> Records:
    """The JSON values in `text`: one, or several end to end as jq prints them."""
    at = 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(text, at)
        except InputError as error:
            raise InputError(f"{source.path}: {error}") from None
        except json.JSONDecodeError as error:
            raise source.error(
                line + error.lineno - 1,
                f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). For "
                "plain text, give --format lines.",
            ) from None
        except (ValueError, RecursionError):
            raise source.error(
                line, "the JSON is nested too deeply or has a huge number."
            ) from None
        yield line, value


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen:
                raise InputError(f"line {key.start_mark.line + 1}: {_TWICE.format(name)}")
            seen.add(name)
            if value.value in ("~", "null") and not value.style and rank(name, "term") is None:
                value.value = ""
        return super().construct_mapping(node, deep)


def yaml_values(source: Source, lines: Lines) -> Records:
    """The value of each document that is not empty."""
    text = whole_text(source, lines, source.limits.small_file_size, "Save it as CSV or JSON Lines.")
    try:
        _check_size(text, source.limits.small_file_size)
        return iter([(1, value) for value in yaml.load_all(text, _Loader) if value])
    except InputError as error:
        raise InputError(f"{source.path}, {error}") from None
    except (yaml.YAMLError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise source.error(
            mark.line + 1 if mark else 1,
            f"not valid YAML ({problem}). Put quotation marks around text that holds ': ', or "
            "give --format lines for plain text.",
        ) from None


def _check_size(text: str, most: int) -> None:
    """The loader bounds neither nesting nor what aliases expand to."""
    size, sizes, open_nodes = 0, dict[str, int](), list[tuple[str, int]]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent | yaml.ScalarEvent):
            open_nodes.append((event.anchor or "", size))
            size += 1 + len(getattr(event, "value", ""))
        if isinstance(event, yaml.CollectionEndEvent | yaml.ScalarEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(str(event.anchor), 2 * most)  # one within itself never ends
        if size > 2 * most or len(open_nodes) > _DEEPEST:
            raise InputError(
                f"line {event.start_mark.line + 1}: the YAML is nested too deeply, or its aliases "  # type: ignore[union-attr]
                "name nothing above them or make it too large."
            )
