"""Turn the values of one row or record into definitions."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from unbraid.corpora.files.source import Source
from unbraid.corpora.glossaries.entries import Definition, Found, known_role, normal_pos
from unbraid.corpora.role_names import ROLES
from unbraid.corpora.text import tidy
from unbraid.runtime.errors import suggest

_LIST = re.compile(r"""(?s)\[(?:['"].*['"])?\]""")


def definitions_of(source: Source, line: int, number: int, values: Mapping[str, Any]) -> Found:
    """`values` are keyed by field. The row's `number` is its id if it has no other."""
    name = source.text(line, values.get("id")).strip() or str(source.rows_before + number)
    terms = _terms(source, line, values.get("term"))
    pos = normal_pos(source.text(line, values.get("pos")))
    text = values.get("text")
    tokens, roles = values.get("tokens"), values.get("roles")
    if tokens or roles:
        tokens, roles = _sequence(source, line, tokens), _sequence(source, line, roles)
    if tokens and roles:
        if len(tokens) != len(roles):
            raise source.error(line, f"there are {len(tokens)} tokens but {len(roles)} roles.")
        text = tidy(source.text(line, text)) or " ".join(tokens)
        found = Definition(name, terms, pos, text, tokens, _roles(source, line, roles))
        if _letters(text) != _letters("".join(tokens)):
            source.note("a text that differs from its tokens is labelled again.")
            found = found._replace(tokens=None, roles=None)
        yield line, found
    elif roles:
        raise source.error(line, "there are roles but no tokens.")
    elif isinstance(text, list) and text:
        for sense, item in enumerate(text, 1):
            sense_id = f"{name}.{sense}" if len(text) > 1 else name
            yield line, Definition(sense_id, list(terms), pos, tidy(source.text(line, item)))
    else:
        text = source.text(line, text or None) or " ".join(tokens or ())
        yield line, Definition(name, terms, pos, tidy(text))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", tidy(text).casefold())


def _terms(source: Source, line: int, value: object) -> list[str]:
    listed = _listed(value)
    if listed is None:
        text, separator = source.text(line, value), source.options.term_separator
        listed = text.split(separator) if separator else [text]
    return [term for item in listed if (term := tidy(source.text(line, item)))]


def _sequence(source: Source, line: int, value: object) -> list[str]:
    listed = _listed(value)
    if listed is None:
        return source.text(line, value).split()
    return [source.text(line, item) for item in listed]


def _listed(value: object) -> Sequence[object] | None:
    """A list, or the list that pandas or JSON wrote into a cell."""
    if isinstance(value, str) and len(value) < 1_000_000 and _LIST.fullmatch(value):
        # NumPy writes no commas, and Python would join its strings into one.
        cell = re.sub(r"""(?<=[^,\s]['"])\s+(?=['"])""", ", ", value)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about backslashes in the user's text
                value = ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None
    return value if isinstance(value, list) else None


def _roles(source: Source, line: int, labels: list[str]) -> list[str]:
    roles = []
    for label in labels:
        if (role := known_role(label)) is None:
            hint = suggest(label[:40].upper(), ROLES)
            raise source.error(line, f"'{label[:40]}' is not a role. {hint}")
        roles.append(role)
    return roles
