"""Flat records from JSON, YAML or Parquet, in the shapes that people and pandas write."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from unbraid.corpora.files.binary import parquet_rows
from unbraid.corpora.files.columns import is_stated, named, named_fields
from unbraid.corpora.files.documents import json_values, yaml_values
from unbraid.corpora.files.formats import Content
from unbraid.corpora.files.source import Records, Source

KEYED = ("parquet", "json", "yaml")
_DEEPEST = 20
_WRAPPERS = ("glossary", "terms", "entries", "words", "data")
_DETAILS = re.compile(
    r"(?i)[$@_].*|meta.*|info|header|title|name|description|version|authors?|sources?|licen[cs]e"
    r"|copyright|date|created|updated|comments?|notes?|tags"
)
Record = dict[str, Any]


def read_records(source: Source, content: Content, field: str) -> Records:
    """Each record as the file has it. `field` is what the reader is after, such as "text"."""
    summary = source.summary
    if content.format == "parquet":
        summary.format, summary.unit = "Parquet", "record"
        return enumerate(parquet_rows(content.stream, source.path, source.limits), 1)
    if content.format == "yaml":
        summary.format, values = "yaml", yaml_values(source, content.lines)
    else:
        is_lines, values = json_values(source, content.lines)
        summary.format = "JSON Lines" if is_lines else "JSON"
        if is_lines:
            return values
    found = [value for _, value in values]
    summary.unit = "record"
    return enumerate(_Walk(source, field).document(found[0] if len(found) == 1 else found), 1)


def senses(source: Source, record: Record, depth: int = 0) -> list[Record]:
    """A record, or if it has no text, those within it that do; each with the fields it lacks."""
    own = {key: value for key, value in record.items() if not _holds_records(value)}
    if len(own) == len(record) or _has(source, [k for k in own if own[k]], "text") or depth > 3:
        return [record]
    nested = {}
    for key in (key for key in record if key not in own):
        inner = [flat for each in _listed(record[key]) for flat in senses(source, each, depth + 1)]
        if any(
            _has(source, [k for k, v in s.items() if not _holds_records(v)], "text") for s in inner
        ):
            nested[key] = inner
    keys = [key for key in nested if named([key], "text")] or list(nested)
    if len(keys) > 1:
        raise source.error(
            1, f"definitions stand under both '{keys[0]}' and '{keys[1]}'. Keep one."
        )
    found = nested[keys[0]] if keys else []
    for number, sense in enumerate(found, 1):
        fields = named_fields([key for key in sense if sense[key]])
        for key in (key for key in own if not fields & named_fields([key])):
            is_shared_id = named([key], "id") and len(found) > 1
            sense.setdefault(key, f"{own[key]}.{number}" if is_shared_id else own[key])
    return found or [record]


class _Walk:
    """Finds the records of a document. A key that is no field's name is a term, or a topic."""

    def __init__(self, source: Source, field: str) -> None:
        self.source, self.field = source, field

    def document(self, value: Any) -> Iterator[Any]:
        if not isinstance(value, dict):
            return self._items(_listed(value), None, 0)
        keys, items = list(value), list(value.values())
        if isinstance(value.get("data"), list) and ("columns" in value or "schema" in value):
            names = [*map(str, _listed(value.get("columns")))]
            rows = value["data"]
            return (dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in rows)
        if (
            _has(self.source, keys, self.field)
            and len(keys) <= 20
            and not any(map(_has_terms, items))
        ):
            if all(isinstance(item, dict) for item in items):  # pandas' columns
                index = dict.fromkeys(chain.from_iterable(items))
                return ({key: value[key].get(row) for key in keys} for row in index)
            are_lists = all(isinstance(item, list) for item in items) and not named(keys, "tokens")
            if are_lists and len(set(map(len, items))) == 1:
                return (dict(zip(keys, row, strict=True)) for row in zip(*items, strict=True))
            # A dictionary, too, may have "word" and "meaning" among its keys.
            is_named = len(named_fields(keys)) > 1 or is_stated(self.source, keys)
            if (
                len(keys) == 1
                or self.field != "text"
                or (is_named and (len(keys) == 2 or not all(map(_is_prose, items))))
            ):
                return iter([value])
        is_entry = named(keys, "tokens") or (
            "word" in value and _holds_records(value.get("senses"))
        )
        return iter([value]) if is_entry else self._mapping(value, 0)

    def _items(self, items: list[Any], term: str | None, depth: int) -> Iterator[Any]:
        are_pairs = all(isinstance(item, dict) and len(item) == 1 for item in items)
        keys = [*dict.fromkeys(chain.from_iterable(items))] if are_pairs else []
        if len(keys) > 1 and not all(named_fields([key]) for key in keys):
            yield from (record for item in items for record in self._mapping(item, depth + 1))
            return
        for item in items:
            is_bare = term and isinstance(item, dict) and not named([*item], "term")
            yield {"term": term, **item} if is_bare else item

    def _mapping(self, entries: Record, depth: int) -> Iterator[Any]:
        if depth > _DEEPEST:
            raise self.source.error(1, "the document is nested too deeply.")
        inner = [key for item in entries.values() if isinstance(item, dict) for key in item]
        are_records = 4 * len(set(inner)) <= 3 * len(inner)  # topics would not share their keys
        groups = {
            key
            for key, item in entries.items()
            if _has_terms(item)
            or (isinstance(item, dict) and not are_records and not self._is_record(item))
        }
        lists = [key for key, item in entries.items() if isinstance(item, list)]
        is_wrapper = len(lists) == 1 and lists[0].lower() in _WRAPPERS and len(entries) < 8
        for key, item in entries.items():
            values = item.values() if isinstance(item, dict) else _listed(item)
            is_aside = (
                bool(groups or is_wrapper)
                and key not in lists[:is_wrapper]
                and not _has_terms(item)
            )
            is_bare = not any(isinstance(v, dict | list) or " " in str(v) for v in values)
            is_alone = groups == {key} and not lists
            if (
                is_aside
                and not is_alone
                and (_DETAILS.fullmatch(key) or (is_bare and key not in groups))
            ):
                self.source.note(f"the key '{key:.60}' is passed over, as it holds no entries.")
            elif is_aside and is_bare and lists:
                raise self.source.error(
                    1, f"'{key:.60}' may hold entries, or details. Keep one list."
                )
            elif key in groups and isinstance(item, dict):
                yield from self._mapping(item, depth + 1)
            elif _holds_records(item):
                yield from self._items(_listed(item), key, depth)
            elif isinstance(item, list) and (self.field != "text" or is_wrapper):
                yield from item
            else:
                yield {"term": key, "text": item}

    def _is_record(self, item: Record) -> bool:
        keys = [*item]
        is_dictionary = len(keys) > 4 and all(map(_is_prose, item.values()))
        return (_has(self.source, keys, self.field) and not is_dictionary) or bool(
            named(keys, "term") and any(map(_holds_records, item.values()))
        )


def _has(source: Source, keys: list[str], field: str) -> bool:
    stated = source.options.term_column if field == "term" else source.options.text_column
    return is_stated(source, keys) if stated and not stated.isdigit() else bool(named(keys, field))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _holds_records(value: object) -> bool:
    return bool(value) and all(isinstance(item, dict) for item in _listed(value))


def _has_terms(value: object) -> bool:
    """Whether it is a list of entries, as against the senses of the key above it."""
    if not (isinstance(value, list) and _holds_records(value)):
        return False
    return bool(named([*value[0]], "term")) or not named([*value[0]], "text")


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and len(value.split()) > 2
