"""Definitions with their roles in colour."""

from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

from unbraid.definitions.roles import OUTSIDE, ROLES, spans
from unbraid.report.display import show_html

# Paul Tol's light palettes. Each span also carries its role's name, as a second cue.
_TINTS = (
    *("#EEDD88", "#99DDFF", "#FFAABB", "#44BB99", "#BBCC33", "#CCDDAA"),
    *("#77AADD", "#EE8866", "#FFCCCC", "#DDDDDD", "#CCEEFF", "#EEEEBB"),
)
ROLE_COLOURS = dict(zip(ROLES[1:], _TINTS, strict=True))


def _span(role: str, tokens: list[str]) -> str:
    text = escape(" ".join(tokens))
    if role == OUTSIDE:
        return text
    return (
        f'<span style="background:{ROLE_COLOURS[role]};color:#000;padding:2px 4px;'
        f'border-radius:3px">{text} <small style="font-size:65%">{role.lower()}</small></span>'
    )


def show_roles(definitions: pd.DataFrame | Iterable[Any]) -> None:
    """Show a labelled table's rows, or results of `label_roles`."""
    rows = definitions.itertuples() if isinstance(definitions, pd.DataFrame) else definitions
    html, plain = [], []
    for row in rows:
        terms, found = getattr(row, "terms", None), spans(row.tokens, row.roles)
        headword = f"<b>{escape(terms[0])}</b>: " if terms else ""
        marked = " ".join(_span(role, tokens) for role, tokens in found)
        html.append(f'<p style="line-height:2;margin:4px 0">{headword}{marked}</p>')
        plain.append(" ".join(f"[{' '.join(tokens)}]{role}" for role, tokens in found))
    show_html("".join(html), "\n".join(plain))
