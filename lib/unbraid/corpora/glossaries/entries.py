"""One definition in its one spelling."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from unbraid.corpora.role_names import ROLES
from unbraid.corpora.text import tidy

NO_TEXT = "no definition"

_SPELLINGS = {
    "noun": "n nn nns nnp nnps nouns propn name propernoun propn nsing npl nounphrase countnoun",
    "verb": "v vb verbs vt vi vtr vintr transitiveverb intransitiveverb phrasalverb",
    "adjective": "a s j jj adj adjectives",
    "adverb": "r rb adv adverbs",
    "preposition": "prep adp",
    "pronoun": "pron",
    "conjunction": "conj cconj sconj",
    "interjection": "interj intj",
    "determiner": "det article",
    "numeral": "num number",
    "particle": "",
    "phrase": "idiom proverb prepphrase prepositionalphrase",
    "abbreviation": "abbr abbrev acronym",
    "letter": "character",
    "symbol": "",
    "contraction": "",
    "affix": "prefix suffix infix",
}
_PARTS_OF_SPEECH = {
    spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())
}
_UNSTATED = frozenset({"", "na", "nan", "none", "null", "unknown"})


class Definition(NamedTuple):
    """`tokens` and `roles` have equal length, or are both None."""

    id: str
    terms: list[str]
    pos: str | None
    text: str
    tokens: list[str] | None = None
    roles: list[str] | None = None


Found = Iterator[tuple[int, Definition]]  # each with its line or record number


@lru_cache(maxsize=1024)
def known_pos(label: str) -> str | None:
    """The part of speech that a label such as "v. t." or "Noun (plural)" names, if any."""
    label = unicodedata.normalize("NFKC", label)
    words = re.findall(r"[a-z]+", label.lower()) if len(label) < 40 else []
    whole = _PARTS_OF_SPEECH.get("".join(words))
    if whole or not words or not re.match(r"(?i)\w+ ?[.(,]", label):
        return whole
    return _PARTS_OF_SPEECH.get(words[0])


@lru_cache(maxsize=1024)
def normal_pos(label: str) -> str | None:
    """As `known_pos`, but a label of the user's own is kept, in lower case."""
    if re.sub(r"\W", "", label.lower()) in _UNSTATED:
        return None
    return known_pos(label) or tidy(label).lower()


@lru_cache(maxsize=1024)
def known_role(label: str) -> str | None:
    """The role that a label such as "B-differentia-event" names, if any."""
    name = re.sub(r"^[BI]-", "", re.sub(r"[ _]", "-", label.strip().upper()))
    if name == "PARTICLE" or (name.endswith("-PARTICLE") and name[:-9] in ROLES):
        return "ROLE-PARTICLE"
    return name if name in ROLES else None
