"""The definition semantic roles of Silva, Handschuh and Freitas (2016)."""

from collections.abc import Sequence
from itertools import groupby

from unbraid.corpora.role_names import OUTSIDE as OUTSIDE
from unbraid.corpora.role_names import ROLES as ROLES


def spans(tokens: Sequence[str], roles: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each run of tokens that share a role, as (role, tokens)."""
    runs = groupby(zip(roles, tokens, strict=True), key=lambda pair: pair[0])
    return [(role, [token for _, token in run]) for role, run in runs]
