"""Pairs of sentences with a similarity, as the STS benchmark has them."""

import math

import pandas as pd

from unbraid.corpora.files.numerals import parse_number
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.tables import open_table
from unbraid.runtime.errors import InputError


def read_similarities(path: FilePath) -> pd.DataFrame:
    """The columns first, second and score, from rows of those three. A header is passed over."""
    rows = []
    with open_table(path) as table:
        for number, (line, cells) in enumerate(table.rows):
            score = parse_number(cells[2].replace(",", "."), ".") if len(cells) == 3 else None
            if score is not None and math.isfinite(score) and all(cells):
                rows.append((*cells[:2], score))
            elif number or len(cells) != 3:
                raise InputError(f"{path}, line {line}: expected two sentences and a number.")
    if len({score for *_, score in rows}) < 2:
        raise InputError(f"{path} needs pairs of sentences with two different scores or more.")
    return pd.DataFrame(rows, columns=["first", "second", "score"])
