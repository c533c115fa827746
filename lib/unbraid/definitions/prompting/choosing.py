"""Which drafts may be given out as a definition, which of those is best, and how sure that is."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from unbraid.corpora.segments import split_words
from unbraid.definitions.modelling.definer import is_circular
from unbraid.definitions.prompting import shapes
from unbraid.definitions.prompting.asking import Query, in_view
from unbraid.definitions.prompting.entries import Entries, wording
from unbraid.definitions.prompting.writer import Draft
from unbraid.runtime.sentence_encoder import SentenceEncoder

_DANGLING = re.compile(r"(\b(a|an|the|and|or|but|its|their|whose|which|such as|e\.g)|[,:;(-])\.?$")
_CONTRAST = re.compile(
    r".*\d.*|no[nt]?|without|before|after|one|two|three|four|five|six|seven|eight|nine|ten"
    r"|first|second|third|(four|fif|six|seven|eigh|nin|ten)th|last"
)
_REWORDED = 0.1  # the share of words that may differ in a copy
load_encoder = lru_cache(maxsize=2)(SentenceEncoder)


def breaks_off(text: str) -> bool:
    """Whether it has no word, leaves a bracket open, or ends where no phrase can."""
    closed = text.count("(") <= text.count(")") and text.count("[") <= text.count("]")
    return not (any(map(str.isalpha, text)) and closed) or bool(_DANGLING.search(text))


def _stutters(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    return max(Counter(pairwise(pairwise(words))).values(), default=0) > 2


def _rewords(word: str, text: str, other: str, entry: str) -> bool:
    """Whether it is nearly the other term's entry, and no change could tell the two terms apart."""
    own, theirs = (Counter(wording(each).split()) for each in (text, entry))
    changed = (own - theirs) + (theirs - own)
    stems = [{each[:4] for each in wording(term).split()} for term in (word, other)]
    telling = any(each[:4] in stems[0] ^ stems[1] or _CONTRAST.fullmatch(each) for each in changed)
    return not telling and changed.total() <= _REWORDED * (own + theirs).total()


def fault(query: Query, draft: Draft, entries: Entries, shown: Sequence[tuple[str, str]]) -> str:
    """Why a draft cannot be the word's definition, or nothing."""
    text, head = draft.text, query.wish.supertype
    if is_circular(query.word, text):
        return "used the term itself"
    seen = in_view(query, shown)
    reworded = (other for other, entry in seen if _rewords(query.word, text, other, entry))
    if other := entries.copied(query.word, text) or next(reworded, None):
        return f"copied the entry of '{other}'"
    if not draft.ended or breaks_off(text):
        return "broke off"
    if _stutters(text):
        return "went round in a loop"
    rest = text.lower().partition(head.lower())[2] if head and not query.wish.shape else ""
    return "" if shapes.ends_the_supertype(rest) else "had another supertype"


def overlap(text: str, other: str) -> float:
    """The F-score of shared words and word pairs, with more weight on covering the other."""
    words = [split_words(each.lower()) for each in (text, other)]
    own, theirs = (Counter([*each, *pairwise(each)]) for each in words)
    return 5 * (own & theirs).total() / max(own.total() + 4 * theirs.total(), 1)


def merit(
    draft: Draft, meaning: float, others: Sequence[str], shown: Sequence[str], usual: float
) -> float:
    """Agreement with the other drafts, in `meaning` and in words; wording like the entries', but
    not like any one of them; likelihood; and not being terse."""
    drafts, entries = ([overlap(draft.text, t) for t in texts] or [0] for texts in (others, shown))
    words = 0.3 * np.mean(drafts) + 0.4 * np.mean(entries) - 0.2 * max(entries)
    length = np.log(min(len(draft.text), 1.3 * usual) + 5)
    return float(meaning + words + 0.1 * draft.log_prob + 0.15 * length)


def support(word: str, texts: Sequence[str], encoder: SentenceEncoder) -> np.ndarray:
    """(texts, 2): each one's mean cosine with the other texts, and its cosine with the word."""
    vectors = encoder([word, *texts])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors[1:] @ vectors.T
    agreement = (cosines[:, 1:].sum(1) - 1) / max(len(texts) - 1, 1)
    return np.column_stack([agreement, cosines[:, 0]])


def confidence(agreement: float, nearness: float, sound: float) -> float:
    """From 0 to 1. `nearness` is to the word, and `sound` the share of drafts with no fault."""
    return round(float(np.clip(0.5 * agreement + 0.35 * nearness + 0.15 * sound, 0, 1)), 2)
