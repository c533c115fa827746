"""The tables that a notebook shows, as LaTeX for the booktabs package."""

from collections import Counter

from bs4 import BeautifulSoup, Tag
from pylatexenc.latexencode import unicode_to_latex

_LONG = 40  # characters


def _text(cell: Tag) -> str:
    parts = []
    for piece in cell.strings:
        # A character that LaTeX has no command for is kept, for XeLaTeX or LuaLaTeX to set.
        text = unicode_to_latex(piece.replace("\n", " "), unknown_char_warning=False)
        text = text.replace("▁", r"\textvisiblespace{}")  # T5's mark for a word's start
        parts.append(rf"\textbf{{{text}}}" if piece.parent.name == "mark" else text)
    text = "".join(parts).strip()
    # At the start of a row, either would be read as an option of the line break before it.
    return "{}" + text if text.startswith(("[", "*")) else text


def _is_number(text: str) -> bool:
    return text.lstrip("-+−≤ ")[:1].isdigit()


def _columns(kinds: list[str], lengths: list[int]) -> str:
    """Columns of long texts share what the others leave of a line of about 90 characters."""
    long = [length > _LONG for length in lengths]
    left = 90 - sum(length + 3 for length, wraps in zip(lengths, long, strict=True) if not wraps)
    wrapped = rf"p{{{max(left / max(sum(long), 1) - 3, 12) / 90:.2f}\linewidth}}"
    return "".join(wrapped if wraps else kind for kind, wraps in zip(kinds, long, strict=True))


def _tabular(table: Tag) -> str:
    lines: list[str] = []
    covered: set[tuple[int, int]] = set()  # by a cell of a row above
    wordy, width, in_body, longest = set(), 0, False, Counter[int]()
    for number, row in enumerate(table.find_all("tr")):
        if row.find("td") and not in_body:
            lines, in_body = lines + [r"\midrule"] * bool(lines), True
        column, cells = 0, list[str]()
        for cell in row.find_all(["th", "td"]):
            while (number, column) in covered:
                column, cells = column + 1, [*cells, ""]
            across, down = (int(str(cell.get(name, "1"))) for name in ("colspan", "rowspan"))
            covered |= {(number + below, column) for below in range(1, down)}
            if in_body and cell.text.strip() and not _is_number(cell.text):
                wordy.add(column)
            longest[column] = max(longest[column], len(cell.text) // across)
            text = _text(cell)
            cells.append(rf"\multicolumn{{{across}}}{{c}}{{{text}}}" if across > 1 else text)
            column += across
        lines += [" & ".join(cells) + r" \\"] * bool(cells)
        width = max(width, column)
    kinds = ["l" if column in wordy else "r" for column in range(max(width, 1))]
    columns = _columns(kinds, [longest[i] for i in range(len(kinds))])
    opening, closing = rf"\begin{{tabular}}{{{columns}}}", r"\end{tabular}"
    return "\n".join([opening, r"\toprule", *lines, r"\bottomrule", closing, ""])


def tabulars(html: str) -> list[str]:
    return [_tabular(table) for table in BeautifulSoup(html, "html.parser").find_all("table")]
