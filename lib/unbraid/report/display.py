"""What a notebook shows besides plots: sentences, source, tables, and words marked or coloured."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from html import escape
from typing import Any

import pandas as pd

from unbraid.corpora.contacts import has_contact_details
from unbraid.definitions.roles import OUTSIDE, ROLES, spans
from unbraid.pipeline.export import markdown, publish
from unbraid.settings.project import NOTEBOOKS

WITHHELD = "(contact details withheld)"


def say(text: str) -> None:
    """Show a sentence made from results, as Markdown. Pass users' text through `quoted`."""
    publish(markdown(text))


def quoted(text: object) -> str:
    """Text for `say` that cannot act as Markdown, HTML or mathematics."""
    flat = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    return f"{fence} {flat} {fence}" if "`" in flat else f"`{flat}`"


def listed(items: Iterable[object], none: str = "none") -> str:
    """The items as a phrase: "a, b and c"."""
    *first, last = [*map(str, items)] or [none]
    return f"{', '.join(first)} and {last}" if first else last


def source_block(*parts: Any) -> str:
    source = "\n".join(textwrap.dedent(inspect.getsource(part)) for part in parts)
    return f"```python\n{source}```"


def show_source(*parts: object) -> None:
    """Show functions or classes from the library's own source."""
    say(source_block(*parts))


def show_diagram(name: str, caption: str) -> None:
    """Show `notebooks/diagrams/NAME.svg`."""
    drawing = (NOTEBOOKS / "diagrams" / f"{name}.svg").read_text("utf-8")
    publish({"image/svg+xml": drawing, "text/plain": "<diagram>"})
    say(f"*{caption}*")


def show_html(html: str, plain: str) -> None:
    """Show markup in which every piece of text is already escaped, and no `$` starts a formula."""
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    publish({"text/html": wrapped, "text/plain": plain})


def show_text(text: str) -> None:
    """Show text whose spaces line it up, but no line of it that holds contact details."""
    text = "\n".join(WITHHELD if has_contact_details(line) else line for line in text.split("\n"))
    show_html(f"<pre>{escape(text)}</pre>", text)


def show_table(table: pd.DataFrame, digits: int = 3, index: bool = True) -> None:
    """Show a whole table, with its text uncut and escaped."""

    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{digits}f}"

    options = {"float_format": number, "na_rep": "", "index": index}
    with pd.option_context("display.max_colwidth", None):
        show_html(table.to_html(border=0, **options), table.to_string(**options))


Marked = tuple[Sequence[str], Sequence[int]]  # words, and the positions to highlight


def plain(text: str) -> Marked:
    return text.split(), []


def changed(text: str, before: str) -> Marked:
    """A text, with the words that are new since `before`."""
    words = text.split()
    blocks = SequenceMatcher(None, before.split(), words, autojunk=False).get_matching_blocks()
    kept = {block.b + i for block in blocks for i in range(block.size)}
    return words, [i for i in range(len(words)) if i not in kept]


def _marked(words: Sequence[str], positions: Sequence[int]) -> tuple[str, str]:
    pairs = [(word, i in positions) for i, word in enumerate(words)]
    html = " ".join(f"<mark>{escape(word)}</mark>" if on else escape(word) for word, on in pairs)
    return html, " ".join(f"[{word}]" if on else word for word, on in pairs)


def marked_table(rows: Sequence[Sequence[Marked]], header: Sequence[str] = ()) -> tuple[str, str]:
    """A table of sentences, as HTML and as plain text."""
    cells = [[_marked(*cell) for cell in row] for row in rows]
    left = 'style="text-align:left"'
    head = "".join(f"<th {left}>{escape(name)}</th>" for name in header)
    body = "".join(
        f"<tr>{''.join(f'<td {left}>{html}</td>' for html, _ in row)}</tr>" for row in cells
    )
    text = "\n".join(" | ".join(text for _, text in row) for row in cells)
    return f"<table><tr>{head}</tr>{body}</table>", text


def show_marked(rows: Sequence[Sequence[Marked]], header: Sequence[str] = ()) -> None:
    """A sentence that holds contact details is not shown."""

    def public(cell: Marked) -> Marked:
        return plain(WITHHELD) if has_contact_details(" ".join(cell[0])) else cell

    show_html(*marked_table([[*map(public, row)] for row in rows], header))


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
