"""Sentences with some of their words highlighted."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from html import escape

from unbraid.report.display import show_html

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
    show_html(*marked_table(rows, header))


def show_paths(paths: Mapping[str, Sequence[str]], steps: Sequence[float], name: str) -> None:
    """A column of texts for each model; each text shows what is new since the one above it."""
    rows = [
        [plain(f"{step:g}"), *(changed(path[i], path[max(i - 1, 0)]) for path in paths.values())]
        for i, step in enumerate(steps)
    ]
    show_marked(rows, [name, *paths])
