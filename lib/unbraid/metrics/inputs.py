"""Check a user's codes and factors, and turn them into plain arrays."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unbraid.runtime.errors import InputError

MISSING = -1

# A column of fractions with more values than this, and under ten rows a value, is a measurement.
_MAX_FRACTIONS = 20
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_arrays(
    codes: ArrayLike, factors: ArrayLike
) -> tuple[np.ndarray, np.ndarray, list[Hashable]]:
    """Codes (n, d), labels (n, k) and the k factor names. Rows are matched by position."""
    labels, names = as_labels(factors)
    # An array's rows are counted before it is converted, which may take gigabytes.
    if not getattr(codes, "shape", None):
        codes = as_codes(codes)
    if (rows := np.shape(codes)[0]) != len(labels):
        raise InputError(
            f"The codes have {rows:,} rows and the factors have {len(labels):,}. "
            "Both need one row per sentence, in the same order."
        )
    return as_codes(codes), labels, names


def as_numbers(values: Any, what: str, axes: int | None = None) -> np.ndarray:
    """An array of real numbers from arrays, tables, tensors or lists of them."""
    try:
        if isinstance(values, pd.DataFrame | pd.Series) and values.isna().any(axis=None):
            values = values.to_numpy(dtype=object, na_value=np.nan)
        array = np.asarray(_plain(values))
        if array.dtype.kind in "cmM":
            raise TypeError(f"their type is {array.dtype}")
        if array.dtype.kind not in "fiu":
            array = np.asarray(_plain(array), dtype=np.float64)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"The {what} must be a table of real numbers: {error}.") from error
    if array.ndim == 0:
        raise InputError(f"The {what} must be a table of real numbers, not one of the shape ().")
    if axes not in (None, array.ndim):
        raise InputError(f"The {what} must have {axes} axes, but have the shape {array.shape}.")
    return array


def as_codes(codes: ArrayLike) -> np.ndarray:
    """Finite floats, (n, d). A vector is one dimension."""
    matrix = as_numbers(codes, "codes").astype(np.float64, copy=False)
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise InputError(
            f"The codes must have the shape (sentences, dimensions), but have {matrix.shape}."
        )
    matrix = matrix.reshape(len(matrix), -1)
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        broken = ~np.isfinite(matrix)
        row, dimension = np.unravel_index(broken.argmax(), broken.shape)
        raise InputError(
            f"The codes hold NaN or infinity in {broken.any(axis=1).sum():,} of {len(matrix):,} "
            f"rows, first at row {row}, dimension {dimension} (counting from 0)."
        )
    return matrix


def as_labels(factors: ArrayLike) -> tuple[np.ndarray, list[Hashable]]:
    """Each factor's values numbered from 0, or MISSING, as (n, k); and the factors' names."""
    try:
        table = pd.DataFrame(_plain(factors))
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"The factors must be a table of labels with the shape (sentences, factors): {error}"
        ) from error
    if table.empty:
        raise InputError(f"The factors are empty: their shape is {table.shape}.")
    labels = [_numbered(name, column) for name, column in table.items()]
    return np.column_stack(labels), list(table.columns)


def _plain(value: Any) -> Any:
    """The same values without tensors, which hash by identity, or text that pandas cannot hold."""
    if hasattr(type(value), "detach"):  # A torch tensor, which may be on a GPU or carry gradients.
        value = value.detach().cpu()
        value = (value.double() if value.is_floating_point() else value).numpy()
    if isinstance(value, np.ndarray):
        if value.ndim == 0:
            return _plain(value[()])
        return np.frompyfunc(_plain, 1, 1)(value) if value.dtype.kind in "OU" else value
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        return value.encode(errors="surrogatepass")
    return value


def _numbered(name: Hashable, column: pd.Series) -> np.ndarray:
    try:
        cells = _plain(column.to_numpy()) if column.dtype == object else column
        labels, values = pd.factorize(cells)
    except (TypeError, UnicodeError, RuntimeError) as error:
        raise InputError(
            f"Factor '{name}' must hold one label a row, such as a string or an integer: {error}."
        ) from error
    if len(values) > max(_MAX_FRACTIONS, (labels != MISSING).sum() / 10) and any(
        isinstance(value, float | np.floating) and not float(value).is_integer() for value in values
    ):
        raise InputError(
            f"Factor '{name}' looks continuous: it takes {len(values):,} values in "
            f"{len(column):,} rows. The metrics need categories: bin it, for example with "
            "pandas.qcut(values, 5)."
        )
    return labels.astype(np.int64)
