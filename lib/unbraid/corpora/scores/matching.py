"""Pair the rows of two files by the columns that say which sentence a row is."""

import re
from collections import Counter
from itertools import product

from unbraid.corpora.scores.columns import ROWS_TO_SPOT_AN_ID, Column, ScoreFile, listed
from unbraid.runtime.errors import InputError

_BY_POSITION = "give --no-check-index if the rows are already in the same order"
Pair = tuple[Column, Column]


def match_rows(codes: ScoreFile, factors: ScoreFile, *, check: bool) -> list[int] | None:
    """The row of factors for each row of codes, or None to match by position.

    A column that matches one in the other file is marked as a label. Columns that somebody named
    are believed before an index, and a count of the rows last: it may be newer than their order.
    """
    theirs = factors.keys if factors.options.index is not False else []
    pairs = [pair for pair in product(codes.keys, theirs) if _belong_together(*pair)]
    for a, b in pairs:
        a.is_label = True
        b.is_label |= b.may_be_id
    say = codes.source.summary.note
    if not check:
        say("Rows are matched by position, whatever their ids (--no-check-index).")
        return None
    named = [(a, b) for a, b in pairs if a.is_named and b.is_named]
    counts = [(a, b) for a, b in named if a.counts_rows and b.counts_rows]
    named = [pair for pair in named if pair not in counts]
    alike = [(a, b) for a, b in named if Counter(a.ids) == Counter(b.ids)]
    indexes = [
        (a, b)
        for a, b in pairs
        if (a, b) not in named and a.is_distinct and not (a.counts_rows or b.counts_rows)
    ]
    single = [[pair] for pair in alike if pair[0].is_distinct]
    joint = [alike] if alike and len(set(_rows(alike, 0))) == codes.rows else []
    # Beside an id that agrees, a sentence may be spelled in two ways, and a factor coded.
    for a, b in named if not single else ():
        if (a, b) not in alike and (a.has_id_name or (b.may_be_id and not (counts or joint))):
            _order([(a, b)], codes, factors)  # which names an id that has no partner
    key = next(iter([*single, *joint, *([pair] for pair in indexes if not counts)]), None)
    if key is None and codes.rows != factors.rows:
        return None
    order = _order(key, codes, factors) if key else [*range(codes.rows)]
    for a, b in alike:
        if a.ids != [b.ids[row] for row in order]:
            _order(alike if key is None else key, codes, factors)  # which names a repeated id
            raise InputError(
                f"{codes.path} and {factors.path} pair their rows in one way by "
                f"{key[0][0] if key else 'position'} and in another by {a}. Delete the column that "
                f"is no id, or {_BY_POSITION}."
            )
    if key := key or [(a, b) for a, b in counts if a.ids == b.ids][:1]:
        state = "the same order" if order == sorted(order) else "different orders"
        say(
            f"Rows are matched by id: {listed(a for a, _ in key)} of {codes.path} and "
            f"{listed(b for _, b in key)} of {factors.path}, which are in {state} "
            "(--no-check-index)."
        )
        return order
    _check_position(codes, factors, {column for pair in alike for column in pair})
    say("Rows are matched by position: the files share no id that differs in every row.")
    return None


def _belong_together(a: Column, b: Column) -> bool:
    if a.is_named and a.name.casefold() == b.name.casefold():
        return a.is_label or b.is_label or (a.may_be_id and b.may_be_id and a.is_distinct)
    is_long = len(a.cells) >= ROWS_TO_SPOT_AN_ID
    if not all((key.is_label or is_long) and key.may_be_id for key in (a, b)):
        return False
    are_ids = a.is_label and b.is_label and a.is_named and b.is_named
    shared = Counter(a.ids) & Counter(b.ids)
    return (
        shared.total() > len(a.ids) / 2 if are_ids else shared.total() == len(a.ids) == len(b.ids)
    )


def _rows(key: list[Pair], side: int) -> list[str]:
    return ["', '".join(row) for row in zip(*(pair[side].ids for pair in key), strict=True)]


def _order(key: list[Pair], codes: ScoreFile, factors: ScoreFile) -> list[int]:
    """Pair the rows by `key`, or name the first id that is repeated or has no partner."""
    files, ids = (codes, factors), [_rows(key, side) for side in (0, 1)]
    places = [{label: row for row, label in reversed(list(enumerate(each)))} for each in ids]
    for side, file in enumerate(files):
        for row, label in enumerate(ids[side]):
            if (first := places[side][label]) != row:
                fault = f"is also on line {file.lines[first]}"
            elif label not in places[1 - side]:
                fault = f"is not in {files[1 - side].path}"
            else:
                continue
            advice = f", or {_BY_POSITION}" if codes.rows == factors.rows else ""
            raise file.source.error(
                file.lines[row],
                f"'{label[:40]}' in {listed(pair[side] for pair in key)} {fault}, so "
                f"{codes.rows:,} rows of codes cannot be matched with {factors.rows:,} rows of "
                f"factors. Give both files the same ids, each once{advice}.",
            )
    return [places[1][label] for label in ids[0]]


def _check_position(codes: ScoreFile, factors: ScoreFile, agreed: set[Column]) -> None:
    """Refuse ids that speak against matching by position."""
    if any(key.may_be_id for key in agreed):
        return
    ours, theirs = (
        [k for k in file.keys if k.is_label and k.may_be_id and not k.counts_rows and _is_id(k)]
        for file in (codes, factors)
    )
    if ours and theirs:
        if any(a.ids == b.ids for a, b in product(ours, theirs)):
            return
        _order([(ours[-1], theirs[-1])], codes, factors)
    for file, other, keys in ((codes, factors, ours), (factors, codes, theirs)):
        for key in keys:
            if row := _first_out_of_order(key.ids):
                raise file.source.error(
                    file.lines[row],
                    f"the ids in {key} are out of order at '{key.cells[row][:40]}', and "
                    f"{other.path} has no id that is sure to match them. Sort the rows, give both "
                    f"files a column named id, or {_BY_POSITION}.",
                )


def _is_id(key: Column) -> bool:
    return key.has_id_name or not any(" " in cell for cell in key.cells)


def _first_out_of_order(ids: list[str]) -> int:
    """Among ids that differ only in their numbers, such as `7`, `s7` or `doc3-s7`; or 0."""
    parts = [re.split(r"(\d{1,50})", label) for label in ids]
    if 2 * len({tuple(each[::2]) for each in parts}) > len(ids):  # hashes or words have no order
        return 0
    last: dict[tuple[str, ...], list[int]] = {}
    for row, each in enumerate(parts):
        frame, numbers = tuple(each[::2]), [*map(int, each[1::2])]
        if numbers < last.get(frame, []):
            return row
        last[frame] = numbers
    return 0
