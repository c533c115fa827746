"""The tables that a notebook shows, as LaTeX for the booktabs package."""

from itertools import groupby

from bs4 import BeautifulSoup, Tag
from pylatexenc.latexencode import unicode_to_latex

from unbraid.report.book.tables import Rows, grid

_LONG = 40  # characters


def _latex(cell: Tag) -> str:
    parts = []
    for piece in cell.strings:
        # A character that LaTeX has no command for is kept, for XeLaTeX or LuaLaTeX to set.
        text = unicode_to_latex(piece.replace("\n", " "), unknown_char_warning=False)
        text = text.replace("▁", r"\textvisiblespace{}")  # T5's mark for a word's start
        parts.append(rf"\textbf{{{text}}}" if piece.parent.name == "mark" else text)
    text = "".join(parts).strip()
    # At the start of a row, either would be read as an option of the line break before it.
    text = "{}" + text if text.startswith(("[", "*")) else text
    return text if _across(cell) == 1 else rf"\multicolumn{{{_across(cell)}}}{{c}}{{{text}}}"


def _across(cell: Tag) -> int:
    return int(str(cell.get("colspan", "1")))


def _columns(head: Rows, body: Rows) -> str:
    """Numbers go right. Long texts share what the rest leave of a line of about 90 characters."""
    kinds, lengths = [], []
    for i in range(max(map(len, head + body), default=1)):
        above, below = ([row[i] for row in part if i < len(row)] for part in (head, body))
        texts = [cell.text for cell in below if cell.text.strip()]
        kinds.append("r" if all(text.lstrip("-+−≤ ")[:1].isdigit() for text in texts) else "l")
        lengths.append(max((len(cell.text) // _across(cell) for cell in above + below), default=0))
    short = [length + 3 for length in lengths if length <= _LONG]
    share = max((90 - sum(short)) / max(len(lengths) - len(short), 1) - 3, 12) / 90
    wrapped = rf"p{{{share:.2f}\linewidth}}"
    return "".join(wrapped if n > _LONG else kind for kind, n in zip(kinds, lengths, strict=True))


def tabular(table: Tag) -> str:
    head, body = grid(table)
    lines, seen = [], set[int]()
    for row in head + body:
        cells = [next(same) for _, same in groupby(row, id)]
        lines.append(
            " & ".join("" if id(cell) in seen else _latex(cell) for cell in cells) + r" \\"
        )
        seen.update(map(id, cells))
    lines[len(head) : len(head)] = [r"\midrule"] * bool(head and body)
    opening, closing = rf"\begin{{tabular}}{{{_columns(head, body)}}}", r"\end{tabular}"
    return "\n".join([opening, r"\toprule", *lines, r"\bottomrule", closing, ""])


def tabulars(html: str) -> list[str]:
    return [*map(tabular, BeautifulSoup(html, "html.parser").find_all("table"))]
