"""Pairs of sentences with a similarity, as the STS benchmark has them."""

import math
import re
from unicodedata import normalize

import pandas as pd

from unbraid.corpora.files.numerals import parse_number
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.tables import open_table
from unbraid.runtime.errors import InputError

_NAME = re.compile(r"[\w-]+( [\w-]+)?")  # of a column


def read_similarities(path: FilePath) -> pd.DataFrame:
    """The columns first, second and score, from rows of those three. A header is passed over."""
    rows = []
    with open_table(path) as table:
        for number, row in enumerate(table.rows):
            *texts, last = filter(None, row.cells)
            score = parse_number(normalize("NFKC", last).replace(",", "."), ".")
            if len(texts) == 2 and score is not None and math.isfinite(score):
                rows.append((*texts, score))
            elif number or len(texts) != 2 or not all(map(_NAME.fullmatch, [*texts, last])):
                raise InputError(f"{path}, line {row.line}: expected two sentences and a number.")
    if len({score for *_, score in rows}) < 2:
        raise InputError(f"{path} needs pairs of sentences with two different scores or more.")
    return pd.DataFrame(rows, columns=["first", "second", "score"])
