"""The tables of a page: as a grid of cells, as CSV, and labelled for a phone."""

import re
from html import escape

import pandas as pd
from bs4 import Tag

from unbraid.pipeline.export import csv_bytes
from unbraid.report.book.markup import soup

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d*)(\.\d+)?")
_SHORT, _PROSE = 13, 28  # characters, of a cell that is kept on one line and of one that needs room
Rows = list[list[Tag]]


def grid(table: Tag) -> tuple[Rows, Rows]:
    """The rows of the head and of the body, in which a cell is wherever it spans."""
    places: dict[int, dict[int, Tag]] = {}
    rows = [row for row in table.find_all("tr") if row.find(["th", "td"])]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(["th", "td"]):
            while column in places.setdefault(number, {}):
                column += 1
            across, down = (int(str(cell.get(name, "1"))) for name in ("colspan", "rowspan"))
            for below in range(number, number + down):
                places.setdefault(below, {}).update({column + k: cell for k in range(across)})
    cells = [[cell for _, cell in sorted(places[number].items())] for number in range(len(rows))]
    head = next((i for i, row in enumerate(rows) if row.find("td")), len(rows))
    return cells[:head], cells[head:]


def _names(head: Rows, body: Rows) -> list[str]:
    width = max(map(len, head + body), default=0)
    above = [[row[i].text.strip() for row in head if i < len(row)] for i in range(width)]
    return [", ".join(filter(None, texts)) for texts in above]


def csv_text(table: Tag) -> str:
    def value(text: str) -> object:
        return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else text

    head, body = grid(table)
    names, rows = _names(head, body), [[value(cell.text.strip()) for cell in row] for row in body]
    filled = [row + [""] * (len(names) - len(row)) for row in rows]
    return csv_bytes(pd.DataFrame(filled, columns=names)).decode()


def label_cells(table: Tag) -> None:
    """Name each value and each row, for a screen on which the rows have to become cards."""
    head, body = grid(table)
    names, last = _names(head, body), [cell.text.strip() for row in head[-1:] for cell in row]
    for line, row in zip(table.select("tr:has(td)"), body, strict=False):
        keys = [cell.text.strip() for cell in row if cell.name == "th"]
        # pandas names the levels of its index in a last row of the head, which has nothing else.
        levels = last if last and not any(last[len(keys) :]) else [""] * len(keys)
        titles = (": ".join(filter(None, pair)) for pair in zip(levels, keys, strict=False))
        line["data-label"] = " · ".join(filter(None, titles))
        for name, cell in zip(names, row, strict=False):
            length = len(cell.text.strip())
            cell["data-label"] = name
            cell["class"] = "prose" if length > _PROSE else "short" if length < _SHORT else ""
    for cell in table.select("thead th:-soup-contains(_)"):  # where a column's name may break
        name = escape(cell.text).replace("_", "_<wbr>")
        cell.clear()
        cell.append(soup(name))
