"""The tables of a page: as a grid of cells, as CSV, and labelled for a narrow screen."""

import re

import pandas as pd
from bs4 import Tag

from unbraid.pipeline.export import csv_bytes

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d*)(\.\d+)?")
_SHORT = 13  # a cell of fewer characters is kept on one line
_PHONE = 44  # characters of a table that fit side by side on one


def grid(table: Tag) -> tuple[list[str], list[list[Tag]]]:
    """Each column's name, and the body's rows, in which a cell is wherever it spans."""
    places: dict[int, dict[int, Tag]] = {}
    rows = [row for row in table.find_all("tr") if row.find(["th", "td"])]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(["th", "td"]):
            while column in places.setdefault(number, {}):
                column += 1
            across, down = (int(str(cell.get(name, "1"))) for name in ("colspan", "rowspan"))
            for below in range(number, number + down):
                places.setdefault(below, {}).update(
                    dict.fromkeys(range(column, column + across), cell)
                )
    cells = [[cell for _, cell in sorted(places[number].items())] for number in range(len(rows))]
    head = next((i for i, row in enumerate(rows) if row.find("td")), len(rows))
    width = max(map(len, cells), default=0)
    above = [[row[i].text.strip() for row in cells[:head] if i < len(row)] for i in range(width)]
    return [", ".join(filter(None, texts)) for texts in above], cells[head:]


def _value(text: str) -> object:
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else text


def csv_text(table: Tag) -> str:
    names, body = grid(table)
    rows = [[_value(cell.text.strip()) for cell in row] for row in body]
    filled = [row + [""] * (len(names) - len(row)) for row in rows]
    return csv_bytes(pd.DataFrame(filled, columns=names)).decode()


def label_cells(table: Tag) -> None:
    """Mark a table that is too wide for a phone, where each row becomes a list of named values."""
    names, body = grid(table)
    widths = [max(map(len, name.split()), default=0) for name in names]
    for row in body:
        for i, cell in enumerate(row):
            text = cell.text.strip()
            is_prose = len(text) > 28
            unbroken = [text] if len(text) < _SHORT else text.split()
            widths[i] = max(widths[i], 18 if is_prose else 0, *map(len, unbroken))
            if cell.name == "td":
                cell["data-label"] = names[i]
                cell["class"] = "prose" if is_prose else "short" if len(text) < _SHORT else ""
    if sum(widths) + 2 * len(widths) > _PHONE:
        table["class"] = "wide"
