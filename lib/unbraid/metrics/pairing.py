"""Pair the rows of codes and factors by their labels, and tell dimensions from other columns."""

import re
from collections.abc import Hashable
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unbraid.metrics.inputs import as_arrays
from unbraid.runtime.errors import InputError

_ID = re.compile(r"(.*[_ .])?(id|idx|uid)", re.IGNORECASE)
_UNNAMED = re.compile(r"\d*|index|Unnamed: \d+")  # as pandas calls a column that has no name


def paired(
    codes: ArrayLike, factors: ArrayLike, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray, list[Hashable]]:
    """The dimensions (n, d), numbered by their places; labels (n, k); and the factors' names."""
    codes, factors = (t.to_frame() if isinstance(t, pd.Series) else t for t in (codes, factors))
    given, others = codes, np.zeros(0, dtype=int)
    if isinstance(codes, pd.DataFrame):
        ids = [name for name, z in _labels(codes).items() if _ID.fullmatch(name) or _is_text_id(z)]
        copies = []
        if isinstance(factors, pd.DataFrame) and len(codes) == len(factors):
            factors = _in_order(codes, factors, notes)
            copies = _copies(_labels(codes), _labels(factors))
        named = pd.Index(map(str, codes.columns))
        against_itself = named.isin([*ids, *copies]).all()
        others = np.flatnonzero(named.isin(ids if against_itself else [*ids, *copies]))
        codes = codes.iloc[:, np.delete(np.arange(len(named)), others)]
    matrix, labels, names = as_arrays(codes, factors)
    places = np.delete(np.arange(matrix.shape[1] + len(others)), others)
    numberings = [j for j in np.flatnonzero(matrix[0] % 1 == 0) if _is_numbering(matrix[:, j])]
    if 0 < len(numberings) <= len(places) / 2:  # If most are, they are ranks or fixed-point codes.
        others = np.r_[others, places[numberings]]
        matrix, places = np.delete(matrix, numberings, axis=1), np.delete(places, numberings)
    if len(others):
        columns = given.columns[others] if isinstance(given, pd.DataFrame) else others
        shown = ", ".join(map(str, columns))
        notes.append(f"Columns of the codes that are ids or factors were left out: {shown}.")
    return pd.DataFrame(matrix, columns=places, copy=False), labels, names


def _labels(table: pd.DataFrame) -> dict[str, pd.Index]:
    """The named levels of the index and the columns, but for those of fractions."""
    levels = [(name, table.index.get_level_values(k)) for k, name in enumerate(table.index.names)]
    return {
        str(name): pd.Index(values)
        for name, values in [*levels, *table.items()]
        if name is not None
        and (values.dtype.kind != "f" or not np.any(values % 1 > 0))
        and pd.api.types.is_scalar(values.array[0] if len(values) else [])
    }


def _is_numbering(column: np.ndarray) -> bool:
    whole = (column % 1 == 0).all() and np.abs(column).max() < 2**63
    return bool(whole) and len(np.unique(column)) == len(column)


def _is_text_id(column: pd.Index) -> bool:
    words = column.inferred_type == "string" and pd.to_numeric(column, errors="coerce").hasnans
    return words and column.nunique() == len(column)


def _in_order(codes: pd.DataFrame, factors: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The factors in the order of the codes."""
    by, ours, theirs = _keys(codes, factors)
    if ours.equals(theirs):
        return factors
    if ours.is_unique and theirs.is_unique and (order := theirs.get_indexer(ours)).min() >= 0:
        notes.append(f"The factors were put in the order of the codes, by {by}.")
        return factors.iloc[order]
    if any(index.equals(pd.RangeIndex(len(index))) for index in (ours, theirs)):
        return factors  # One of them was never given labels.
    raise InputError(
        f"The rows of the codes and the factors cannot be paired by {by}: the labels differ, or "
        "repeat in different orders. To pair them by position, pass as_given=True."
    )


def _keys(codes: pd.DataFrame, factors: pd.DataFrame) -> tuple[str, pd.Index, pd.Index]:
    """What names the rows: ids of one name, or else columns of the same ids, or else the index."""
    ours, theirs = _labels(codes), _labels(factors)
    if shared := [name for name in ours if name in theirs and _ID.fullmatch(name)]:
        a, b = (pd.MultiIndex.from_arrays([t[name] for name in shared]) for t in (ours, theirs))
        if a.is_unique or b.is_unique:
            return " and ".join(shared), a, b
    for unnamed in (False, True):
        unique = (
            [n for n, z in t.items() if bool(_UNNAMED.fullmatch(n)) == unnamed and z.is_unique]
            for t in (ours, theirs)
        )
        for one, other in product(*unique):
            if ours[one].isin(theirs[other]).all():
                return one, ours[one], theirs[other]
    return "index", codes.index, factors.index


def _copies(ours: dict[str, pd.Index], theirs: dict[str, pd.Index]) -> list[str]:
    """The columns that repeat the factor of their name, however its values are written."""
    copies = []
    for name in (name for name in ours if name in theirs and not _UNNAMED.fullmatch(name)):
        if np.array_equal(ours[name].factorize()[0], theirs[name].factorize()[0]):
            copies.append(name)
        elif ours[name].value_counts().to_dict() == theirs[name].value_counts().to_dict():
            raise InputError(
                f"The codes and the factors have the column '{name}' in different orders, so "
                "their rows are out of step. Give both the same index."
            )
    return copies
