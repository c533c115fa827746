"""The lead of a whole-sentence definition: "A glacier is", "Latency refers to", "Sleet:".

A gloss is one noun phrase, so its verbs all stand in clauses. A lead is a verb outside any clause,
with its subject. Finding it takes only the lexicon, so the edits can do it without spaCy.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.tokens import ends_sentence, is_word, tokenise

_LONGEST = 80  # words of a lead, brackets apart
_TERM = "Term"  # stands in for the headword, whatever words that is made of
_QUOTES = frozenset("\"'“”‘’«»*`")
_BRACKETS = {"(": ")", "[": "]"}
_SEPARATORS = (":", "-", "–", "—", "--", "=")
_CLAUSE = v.RELATIVES | v.SUBORDINATORS | v.TIME_OPENERS - {"during"}
_CLAUSE |= {"what", "whatever", "how", "why", "there", "except"}
_DETERMINERS = v.ARTICLES | v.QUANTIFIERS
_SUBJECTS = (v.PRONOUNS | v.PRONOUN_HEADS) - {"one", "your", "its", "their", "his", "her"}

_ADVERBS = r"(?:(?:\w+ly|also|often|now|today|still|sometimes|here|best|most|both|either) )*"
_BE = rf"(?:is|are|was|were|(?:can|may|shall) {_ADVERBS}be|(?:has|have) {_ADVERBS}been) "
_ASIDE = r"(?:, [^,]+, )?"
_DEFINED = (
    r"(?:defined|described|regarded|understood) (?:(?!as )\S+ ){0,6}as"
    r"|(?:considered|said|defined|understood|taken) to (?:be|mean)"
    r"|used to (?:refer to|mean|denote|describe)"
)
_NAMES = (
    r"refers? (?:\w+ly )?to|stands? for|(?:mean|denote|designate|describe)s?|signifies|represents"
)
_LINK = re.compile(
    rf"(?:{_BE}{_ASIDE}(?:{_ADVERBS}(?P<defined>{_DEFINED}) )?"
    rf"|(?:(?:can|may|shall) {_ADVERBS})?(?P<verb>{_NAMES}) {_ASIDE})"
    rf"(?:[:,] )?(?:{_ADVERBS}(?=(?:an?|the|any|one) ))?"
)
# After the headword, these open a statement that names no class.
_STATES = frozenset({"has", "have", "consists", "comprises", "contains", "includes", "occurs"})


def lead_length(tokens: Sequence[str], terms: Sequence[str] = ()) -> int:
    """How many tokens come before the definition proper. `terms` are its headwords, if known."""
    places = _outside_brackets(tokens)
    words = [tokens[place] for place in places]
    start, stop = _headword(words, terms)
    if stop:
        words[start:stop], places[start:stop] = [_TERM], [places[start]]
    term, known = start if stop else None, any(terms)
    label = _label(words, term)
    # A sentence may follow a label: "Glacier: a glacier is a mass of ice".
    length = label + _sentence(words[label:], None if label else term, known or label > 0)
    return places[length] if 0 < length < len(words) else 0


def _outside_brackets(tokens: Sequence[str]) -> list[int]:
    places: list[int] = []
    closers: list[str] = []
    for index, token in enumerate(tokens):
        if token in _BRACKETS:
            closers.append(_BRACKETS[token])
        elif closers[-1:] == [token]:
            closers.pop()
        elif not closers and token and token not in _QUOTES:
            places.append(index)
    return places[:_LONGEST]


def _headword(words: list[str], terms: Sequence[str]) -> tuple[int, int]:
    """Where the longest of the terms stands, if the text opens with one."""

    def stems(some: Sequence[str]) -> list[str]:
        return [lexicon.load().lemma(word.lower(), "noun") or word.lower() for word in some]

    spelt = (
        [*map(tokens.__getitem__, _outside_brackets(tokens))] for tokens in map(tokenise, terms)
    )
    starts = (0, 1) if words and words[0].lower() in v.ARTICLES | {"to"} else (0,)
    found = [
        (start, start + len(term))
        for term in filter(None, spelt)
        for start in starts
        if stems(words[start : start + len(term)]) == stems(term)
    ]
    return max(found, key=lambda span: span[1], default=(0, 0))


def _label(words: list[str], term: int | None) -> int:
    """The length of an opening "Term:", or 0."""
    for index in range(1, len(words) - 1):
        before, after = words[:index], words[index + 1 :]
        if term == index - 1 and (words[index] in _SEPARATORS or words[:2] == [_TERM, "."]):
            return index + 1
        if words[index] in _SEPARATORS:
            ranged = words[index] == "-" and after[0] == "to" and words[0].islower()  # "two- to"
            return index + 1 if not ranged and _is_label(before, after) else 0
    return 0


def _sentence(words: list[str], term: int | None, known: bool) -> int:
    """The length of an opening subject and its verb, or 0."""
    lower = [word.lower() for word in words]
    for index in range(1, len(words) - 1):
        subject, named = words[:index], term == index - 1
        if named and lower[index] in _STATES:
            return index
        # A word or two before a stop ("1.", "Obsolete.") are not yet a sentence.
        if words[index] in (";", ":") or (index > 2 and ends_sentence(words, index)):
            break
        link = words[index].islower() and _LINK.match(" ".join(lower[index:]) + " ")
        if not link:
            continue
        end = index + link[0].count(" ")
        rest = [*words[end:], "", ""]
        if link["verb"] and not _is_verb(subject, link["verb"], rest, named):
            continue
        if named:
            return end
        if _is_subject(subject, rest):
            # Beside another headword, "A cell is formed by division" only lacks its "that".
            sentence = words[0][0].isupper()
            certain = link["defined"] or rest[0] in _DETERMINERS
            if certain or (sentence and not known and subject[-1] != ","):
                return end
            bare = not known and index < 4 and lower[0] not in v.ARTICLES  # "stomata are pores"
            if (sentence or bare) and _opens_definition(subject, rest):
                return end
    return 0


def _is_label(before: list[str], after: list[str]) -> bool:
    """Whether a term stands before a colon or dash, and not a gloss that examples follow."""
    lower = [word.lower() for word in before]
    clause = not (_CLAUSE | v.AUXILIARIES | {";", "means", "refers"}).isdisjoint(lower[1:])
    if len(before) > 6 or lower[0] in _DETERMINERS | _CLAUSE or clause:
        return False
    if after[0].lower() in ("a", "an", "the", "any", "to"):
        return before[0][0].isupper() or v.FUNCTION_WORDS.isdisjoint(lower)
    examples = after[-1] == "etc." or after[0].lower() in v.HEDGES or after[0] == "e.g."
    plural = lexicon.load().lemma(lower[-1], "noun") not in (None, lower[-1])
    listed = examples or ";" in after or len(after) < 2 or (plural and len(before) > 1)
    return before[0][0].isupper() and v.FUNCTION_WORDS.isdisjoint(lower) and not listed


def _is_verb(subject: list[str], verb: str, rest: list[str], named: bool) -> bool:
    """Whether this is not the noun of "a means of escape" or "the mean of two numbers"."""
    if not verb.startswith("mean"):
        return named or verb.split()[0].endswith("s") or "refer" in verb or rest[0] in _DETERMINERS
    known, last = lexicon.load(), subject[-1].lower()
    if rest[0] in v.FUNCTION_WORDS - {"to"} or not is_word(rest[0]):
        return False
    if named or subject[0].lower() == "to":
        return named or rest[0] == "to"
    described = subject[0].lower() in _DETERMINERS and known.uses(last, "adj") > known.uses(
        last, "noun"
    )
    if described or "by" in subject or (verb == "mean" and rest[0] not in _DETERMINERS):
        return False
    return known.uses(rest[1], "verb") > 0 if rest[0] == "to" else _opens_definition(subject, rest)


def _is_subject(words: list[str], rest: list[str]) -> bool:
    """Whether these words are a main clause's subject, with any asides between commas."""
    if words[-1] in v.FUNCTION_WORDS | v.CONJUNCTIONS | v.ARTICLES | v.AUXILIARIES:
        return False
    if len(words) == 1:
        return words[0].lower() not in _CLAUSE | v.ARTICLES
    parts = [part.split() for part in " ".join(words).split(" ,")]
    while len(parts) > 1 and parts[0] and parts[0][0].lower() in v.PREPOSITIONS | {"according"}:
        parts.pop(0)  # "In geology, ..."
    if parts[-1]:
        # An aside that was never closed holds the verb: "a cell, which in maize is large".
        return _is_phrase(parts[-1]) and (_is_phrase(parts[0]) or parts[0][:2] == ["such", "as"])
    return _is_phrase(parts[0]) and (len(parts) > 2 or rest[0] in v.ARTICLES)


def _is_phrase(words: list[str]) -> bool:
    """Whether no clause opens here, not even an unmarked one: "the way a word is said"."""
    if words and words[0].lower() in _CLAUSE | {"as"}:
        return False
    for before, word in pairwise(words):
        joined = before.lower() in v.PREPOSITIONS | v.CONJUNCTIONS or not before.islower()
        if word in _CLAUSE | _SUBJECTS | v.AUXILIARIES or (word in v.ARTICLES and not joined):
            return False
    return True


def _opens_definition(subject: list[str], rest: list[str]) -> bool:
    """Whether a noun phrase follows the verb, or an infinitive that defines another."""
    first, second = rest[:2]
    if first.lower() in _DETERMINERS or first[:1].isupper():
        return True
    if first == "to":
        return subject[0].lower() == "to"
    known = lexicon.load()
    if first in v.FUNCTION_WORDS | v.HEDGES | {"not"} or (first, second) == ("part", "of"):
        return False
    if second in v.FUNCTION_WORDS | _DETERMINERS or not is_word(second) or second.endswith("ly"):
        verbal = known.lemma(first, "verb") not in (None, first) and not first.endswith("s")
        verbal = verbal or first in v.PASSIVES
        return not verbal and known.uses(first, "noun") >= known.uses(first, "adj")
    return known.uses(first, "adv") <= known.uses(first, "adj") + known.uses(first, "noun")
