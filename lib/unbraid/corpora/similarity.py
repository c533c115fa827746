"""Pairs of sentences with a similarity, as the STS benchmark has them."""

import math
import re
from unicodedata import normalize

import pandas as pd

from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.numerals import parse_number
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import no_options
from unbraid.corpora.files.source import Source
from unbraid.corpora.files.tables import Kind, read_table
from unbraid.corpora.text import tidy
from unbraid.runtime.errors import InputError

_NAME = re.compile(r"(?!NaN)[^\W\d][\w-]*( [\w-]+)?")  # of a column


def read_similarities(path: FilePath) -> pd.DataFrame:
    """The columns first, second and score, from rows of those three. A header is passed over."""
    rows, source = [], Source(path)
    with no_options("two sentences and a number a row"), opened(source) as content:
        kind = Kind(
            "sentence",
            lambda cells: all(map(_NAME.fullmatch, filter(None, cells))),
            lambda _: False,
        )
        for line, cells in read_table(source, content, kind).rows():
            filled = [tidy(text) for cell in cells if (text := source.text(line, cell))]
            numbers = [parse_number(normalize("NFKC", c).replace(",", "."), ".") for c in filled]
            at = max((k for k, number in enumerate(numbers) if number is not None), default=None)
            if len(filled) != 3 or at is None or not math.isfinite(score := numbers[at] or 0):
                raise source.error(line, "expected two sentences and a number.")
            texts = filled[:at] + filled[at + 1 :]
            rows.append((*texts, score))
    if len({score for *_, score in rows}) < 2:
        raise InputError(f"{path} needs pairs of sentences with two different scores or more.")
    return pd.DataFrame(rows, columns=["first", "second", "score"])
