"""Tests on a stretch of words: is it a place, a time, a purpose or the start of a clause?"""

import re
from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.parsing import Word, at

_DATE = re.compile(r"(1\d|20)\d\d(s|[-–]\d+)?|\d+(st|nd|rd|th)-century")
_PLACES = ("noun.location", "noun.object")
_THINGS = ("noun.artifact", "noun.body", "noun.plant", "noun.food", "noun.substance")
_ENDS_OBJECT = v.PREPOSITIONS | v.RELATIVES | v.SUBORDINATORS | v.CLAUSE_PARTICIPLES


def entry(words: Sequence[Word], pos: str) -> lexicon.Entry | None:
    """WordNet's entry for these words taken together."""
    known = lexicon.load()
    *first, last = (word.lower for word in words)
    lemmas = (last, known.lemma(last, pos) or last, known.irregular[pos].get(last, last))
    forms = (" ".join([*first, form]) for form in lemmas)
    return next(filter(None, (known.entries[pos].get(form) for form in forms)), None)


def place_name(words: Sequence[Word], start: int) -> int:
    """The length of the place name or place adjective at `start`, or 0."""
    if not at(words, start).capitalised:
        return 0
    # "Anglo-Irish", "Austrian-born"
    parts = words[start].lower.removesuffix("-born").split("-")
    adjective = lexicon.load().entries["adj"].get(parts[-1])
    if "-" in words[start].text and adjective and adjective.place:
        return 1
    for end in range(min(start + 3, len(words)), start, -1):
        if words[end - 1].capitalised:
            found = [entry(words[start:end], pos) for pos in ("adj", "noun")]
            if any(found):
                return end - start if any(each and each.place for each in found) else 0
    return 0


def object_of(words: Sequence[Word], preposition: int) -> range:
    """The noun phrase after a preposition, without its own modifying phrases."""
    end = preposition + 1
    while end < len(words) and words[end].lower not in _ENDS_OBJECT:
        after_noun = words[end - 1].tag.startswith("NN")
        described = (
            words[end - 1].capitalised and words[end].tag == "JJ" and not words[end].capitalised
        )
        ends = words[end].tag.startswith(("V", "RB")) or words[end].lower in v.JOINERS
        if after_noun and (ends or described):
            break
        end += 1
    return range(preposition + 1, end)


def names_place(words: Sequence[Word], preposition: int) -> bool:
    """Whether the preposition's object is a named place or a region of the world."""
    phrase = object_of(words, preposition)
    if not phrase or any(words[i].lower in v.TAXA for i in phrase):
        return False
    last = words[phrase[-1]]
    if last.lower in v.REGIONS | v.DIVISIONS:
        modified = last.capitalised or any(
            words[i].lower in v.REGIONS or place_name(words, i) for i in phrase[:-1]
        )
        named = at(words, phrase.stop).lower == "of" and any(
            place_name(words, i) for i in range(phrase.stop, phrase.stop + 4)
        )
        return modified or named or last.lower == "tropics"
    if not last.capitalised:
        return False
    if any(i + place_name(words, i) >= phrase.stop for i in phrase):
        # "in French" names a language.
        return lexicon.word_class(last.lower, "noun") != "noun.communication"
    unknown = words[preposition].lower in ("in", "near") and not last.uses("noun")
    return unknown or words[phrase[0]].lower in v.COMPASS


def object_class(words: Sequence[Word], preposition: int) -> str | None:
    phrase = object_of(words, preposition)
    return lexicon.word_class(words[phrase[-1]].lower, "noun") if phrase else None


def opens_location(words: Sequence[Word], index: int) -> bool:
    word = words[index].lower
    phrase = object_of(words, index)
    if word not in v.PLACE_PREPOSITIONS or not phrase:
        return False
    # "in place of", "in the genus Rosa"
    if at(words, index + 1).lower in v.IDIOMS or words[phrase[-1]].lower in v.NOT_PLACES:
        return False
    gerund = words[index + 1].tag == "VBG" and words[index + 1].dep == "pcomp"
    if gerund or any(words[i].lower in v.TAXA for i in phrase):
        return False
    before = at(words, index - 2 if at(words, index - 1).adverb else index - 1)
    if before.lower in v.SITUATED or names_place(words, index):
        return True
    # "depends on", "specializes in": these prepositions belong to their verbs.
    verb = lexicon.load().lemma(before.lower, "verb") if before.tag.startswith("V") else None
    if verb in v.TAKE_IN if word == "in" else f"{verb} {word}" in v.PREPOSITIONAL_VERBS:
        return False
    if word in ("near", "beneath", "inside", "behind", "along"):
        return at(words, index + 1).lower != "with"
    kind = object_class(words, index)
    if kind in _PLACES:
        return True
    # A thing is a place only for a verb ("mounted on a wall"), not for a noun ("holes in a wall").
    governor = at(words, words[index].head)
    verbal = verb is not None or (governor.tag.startswith("V") and before.tag.startswith("NN"))
    thing = kind in _THINGS or words[phrase[-1]].lower in v.SETTINGS
    particle = words[index].dep == "prt"
    return thing and verbal and not particle and verb not in ("use", "be", "have")


def opens_time(words: Sequence[Word], index: int) -> bool:
    word = words[index].lower
    if word in v.TIME_OPENERS:
        return index + 1 < len(words) and at(words, index - 1).lower not in ("named", "looks")
    if word not in v.TIME_PREPOSITIONS:
        return False
    phrase = object_of(words, index)
    dated = any(_DATE.fullmatch(words[i].lower) for i in phrase)
    # "in 410" and "in 321 BC", but not "in 100 pieces"
    year = bool(phrase) and re.fullmatch(r"\d{3}", words[phrase[0]].text) is not None
    dated = dated or (year and word == "in" and words[phrase[-1]].tag != "NNS")
    ambiguous = bool(phrase) and words[phrase[-1]].lower in v.NOT_TIMES
    return dated or (object_class(words, index) == "noun.time" and not ambiguous)


def infinitive(words: Sequence[Word], index: int) -> bool:
    verb = at(words, index + 2 if at(words, index + 1).adverb else index + 1)
    if at(words, index).lower != "to" or at(words, index - 2).lower == "from":
        return False
    return verb.tag == "VB" and verb.uses("verb") > 0


def opens_purpose(words: Sequence[Word], index: int) -> bool:
    """Whether wording that can only state a purpose begins here."""
    first, second, third = (at(words, index + step).lower for step in range(3))
    if (first, second, third) in (("in", "order", "to"), ("so", "as", "to")):
        return True
    if first in v.INTENDED:
        link = index + 2 if at(words, index + 1).adverb else index + 1
        return at(words, link).lower == "for" or at(words, link).lower == "to"
    following = at(words, index + 1)
    if any(at(words, index - back).lower in v.REPUTED for back in (1, 2)):
        return False
    return first == "for" and following.participle and second.endswith("ing") and second != "being"


def states(words: Sequence[Word], index: int) -> bool:
    """Whether this participle names a state or a material ("made of oak") and not an event."""
    word, after = words[index].lower, at(words, index + 1).lower
    return word in v.STATES or (word == "made" and after in ("of", "from", "with", "without", "up"))


def clause_start(words: Sequence[Word], index: int) -> int | None:
    """If a relative or participial clause opens here, the index of its first telling word."""
    if at(words, index).lower in v.PREPOSITIONS:
        return index + 1 if at(words, index + 1).lower in ("which", "whom", "whose") else None
    if at(words, index).lower in v.RELATIVES:
        return index
    while at(words, index).adverb:
        index += 1
    return index if at(words, index).participle else None
