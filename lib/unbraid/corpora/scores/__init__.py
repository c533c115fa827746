"""The two files of `unbraid score`: codes and factors, one row a sentence in both."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.limits import LIMITS, Limits, within_memory
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import ScoreOptions
from unbraid.corpora.files.source import Source, Summary
from unbraid.corpora.scores.codes import Codes
from unbraid.corpora.scores.factors import Factors
from unbraid.corpora.scores.matching import match_rows
from unbraid.runtime.errors import InputError, suggest

OPTIONS = ("delimiter", "encoding", "decimal", "header", "index", "sheet", "member", "skip_lines")


def read_codes(
    path: FilePath, *, notes: list[str] | None = None, limits: Limits = LIMITS, **options: Any
) -> np.ndarray:
    """Finite floats (n, d) from a .npy or .npz file or a table. Decisions are added to `notes`."""
    with _opened(path, options, "", [] if notes is None else notes, limits) as file:
        return Codes(*file).load()


def read_factors(path: FilePath, *, limits: Limits = LIMITS, **options: Any) -> pd.DataFrame:
    """Labels (n, k), None where missing. Decisions taken are in `attrs["notes"]`."""
    with _opened(path, options, "", [], limits) as file:
        return Factors(*file).load()


def read_codes_and_factors(
    codes_path: FilePath,
    factors_path: FilePath,
    *,
    check_index: bool = True,
    limits: Limits = LIMITS,
    **options: Any,
) -> tuple[np.ndarray, pd.DataFrame]:
    """Codes (n, d) and factors (n, k) whose rows match; all notes are in `factors.attrs["notes"]`.

    Rows are matched by id if both files have one, and come in the order of the codes. Otherwise,
    or without `check_index`, they are matched by position.
    An option such as `header` holds for both files, `codes_header` or `factors_header` for one.
    """
    notes: list[str] = []
    with (
        _opened(codes_path, options, "codes_", notes, limits) as first,
        _opened(factors_path, options, "factors_", notes, limits) as second,
    ):
        codes = Codes(*first)
        factors = Factors(*second, expected_rows=codes.rows)
        codes.leave_out_copies(factors)
        order = match_rows(codes, factors, check=check_index)
        if codes.rows != factors.rows:
            hint = " The codes seem to be transposed." * (len(codes.names) == factors.rows)
            if abs(codes.rows - factors.rows) == 1:
                hint += " If a header was mistaken, give --header or --no-header."
            raise InputError(
                f"{codes_path} has {codes.rows:,} rows of codes but {factors_path} has "
                f"{factors.rows:,} rows of factors. Both need one row a sentence.{hint}"
            )
        with within_memory(f"read {codes_path}"):
            values = codes.load()
        labels = factors.load()
    return values, labels.take(order).reset_index(drop=True) if order else labels


@contextmanager
def _opened(
    path: FilePath, given: dict[str, Any], prefix: str, notes: list[str], limits: Limits
) -> Iterator[tuple[Any, Any]]:
    """A file's source and content. An option with its `prefix` wins over one without."""
    starts = ("", "codes_", "factors_") if prefix else ("",)
    valid = [start + name for start in starts for name in OPTIONS]
    for name in set(given) - set(valid):
        raise InputError(f"There is no option '{name}'. {suggest(name, valid)}")
    own = {n: given.get(n) if given.get(prefix + n) is None else given[prefix + n] for n in OPTIONS}
    source = Source(path, ScoreOptions.checked(own), Summary(notes=notes), limits)
    with opened(source) as content:
        yield source, content
