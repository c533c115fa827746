"""Numbers as spreadsheets write them: with a decimal point or comma, and grouped thousands."""

import re
from collections.abc import Iterable

from unbraid.runtime.errors import InputError

# How R, NumPy, pandas and spreadsheets write a missing number, lower-cased.
_NOT_AVAILABLE = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none"})

_GROUPING = {".": ",' ’\u00a0\u202f", ",": ".' ’\u00a0\u202f"}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+−]?\d+)?"
    )
    for mark, groups in _GROUPING.items()
}
_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(groups), mark: ".", "−": "-"})
    for mark, groups in _GROUPING.items()
}


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number under either decimal mark."""
    return any(number.fullmatch(cell) for number in _NUMBER.values())


def is_missing(cell: str) -> bool:
    return cell.lower() in _NOT_AVAILABLE


def parse_number(cell: str, decimal: str) -> float | None:
    """A cell's value under the given decimal mark, or None if it is not such a number."""
    return float(cell.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(cell) else None


def decimal_mark(cells: Iterable[tuple[int, str]], path: object) -> str:
    """The decimal mark of (line, cell) pairs, from the first that can be read in one way only."""
    doubtful = None
    for line, cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark, number in _NUMBER.items() if number.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if marks and "," in cell:
                doubtful = doubtful or (line, cell)
    if doubtful:
        raise InputError(
            f"{path}, line {doubtful[0]}: the comma in '{doubtful[1]}' may mark decimals or "
            "thousands. Say which with --decimal , or --decimal ."
        )
    return "."
