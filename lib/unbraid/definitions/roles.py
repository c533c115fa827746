"""The definition semantic roles of Silva, Handschuh and Freitas (2016)."""

from collections.abc import Sequence
from itertools import groupby

OUTSIDE = "O"

# Saved models index roles by their place in this tuple: append, never reorder.
ROLES = (
    OUTSIDE,
    "SUPERTYPE",
    "DIFFERENTIA-QUALITY",
    "DIFFERENTIA-EVENT",
    "EVENT-LOCATION",
    "EVENT-TIME",
    "ORIGIN-LOCATION",
    "QUALITY-MODIFIER",
    "PURPOSE",
    "ASSOCIATED-FACT",
    "ACCESSORY-DETERMINER",
    "ACCESSORY-QUALITY",
    "ROLE-PARTICLE",
)


def spans(tokens: Sequence[str], roles: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each run of tokens that share a role, as (role, tokens)."""
    runs = groupby(zip(roles, tokens, strict=True), key=lambda pair: pair[0])
    return [(role, [token for _, token in run]) for role, run in runs]
