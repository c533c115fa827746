"""Grammatical number, from WordNet's lexicon: a pasted noun or clause takes its new home's."""

import re
from functools import cache

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v

_AUXILIARIES = {"is": "are", "was": "were", "has": "have", "does": "do"}
_MODALS = v.AUXILIARIES - {*_AUXILIARIES, *_AUXILIARIES.values()}
_PRONOUNS = frozenset({"it", "its", "itself", "they", "their", "them", "themselves"})
_INVARIABLE = frozenset({"species", "series", "means", "sheep", "deer", "fish", "aircraft"})
_ONLY_PLURAL = frozenset({"people", "cattle", "clothes", "goods", "police", "remains", "scissors"})
# WordNet also lists "brethren" and "camerae", so only these take its irregular plurals.
_IRREGULAR = re.compile(r"(um|us|is|on|fe?|o|child|foot|tooth|goose|[lm]ouse|\box|larva|alga)$")
_ENDINGS = [("s", ""), ("(?<=[sxzh])es", ""), ("ies", "y"), ("ves", "f"), ("men", "man")]
_ENDINGS += [("(?<=bacteri)a", "um")]
_MASS_CLASSES = ("substance", "food", "attribute", "state", "feeling", "cognition", "possession")
_MASS = re.compile(
    r"(ware|wear|ing|ery|ics|ation|ness|equipment|furniture|gage|information|music|wood|hair)$"
)
_WORD = re.compile(r"\([^()]*\)|[^\s,()]+|,")  # an aside counts as one


class Unfit(Exception):
    """An edit cannot be made. The message says why."""


def uses(word: str, pos: str) -> int:
    return lexicon.load().uses(word, pos)


def is_adverb(word: str) -> bool:
    rivals = max(uses(word, pos) for pos in ("adj", "noun", "verb"))
    known = uses(word, "adv") > rivals or (word.endswith("ly") and not rivals)
    return word in v.HEDGES | v.DEGREES or (known and word not in v.FUNCTION_WORDS)


def is_participle(word: str) -> bool:
    lemma = lexicon.load().irregular["verb"].get(word)
    regular = word.endswith(("ed", "ing")) and (uses(word, "verb") or not uses(word, "noun"))
    regular = regular and word not in lexicon.load().entries["verb"]  # "sled", "spring"
    irregular = lemma is not None and not word.endswith("s") and word not in v.AUXILIARIES
    return bool(regular or irregular or word in v.PASSIVES)


def is_adjective(word: str) -> bool:
    return uses(word, "adj") > uses(word, "noun") or is_participle(word.rpartition("-")[2])


def is_uncountable(noun: str) -> bool:
    """Whether this may be a noun that takes neither "a" nor a plural."""
    kind = (lexicon.word_class(noun, "noun") or "").removeprefix("noun.")
    return kind in _MASS_CLASSES or bool(_MASS.search(noun))


def is_plural(noun: str) -> bool:
    return noun in _ONLY_PLURAL or bool(_singulars(noun))


def _singulars(noun: str) -> set[str]:
    """What this may be the plural of."""
    known = lexicon.load()
    if noun in _INVARIABLE or noun.endswith(("ss", "us", "is", "ics")):
        return set()
    stems = {re.sub(ending + "$", stem, noun) for ending, stem in _ENDINGS if len(noun) > 3}
    # WordNet has both "fungi" and "cola" as entries, and as plurals.
    if noun not in known.entries["noun"] or re.search(r"(s|i|ia|ae|ee.+|men)$", noun):
        stems.add(known.irregular["noun"].get(noun, noun))
    found = (stems - {noun}) & known.entries["noun"].keys()
    if found or noun in known.entries["noun"]:
        return found
    return {re.sub(r"ies$", "y", noun).removesuffix("s")} - {noun}


@cache
def _irregular_plurals() -> dict[str, str]:
    forms = lexicon.load().irregular["noun"].items()
    found = {lemma: form for form, lemma in forms if _IRREGULAR.search(lemma) and form != lemma}
    return found | {"leaf": "leaves"}


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + (
        "es" if re.search(r"([sxz]|sh|(?<!stoma)(?<!monar)(?<!epo)ch|^go)$", word) else "s"
    )


def noun_in_number(word: str, plural: bool) -> str:
    noun = word.lower()
    if is_plural(noun) == plural or noun in _INVARIABLE:
        return word
    if noun in _ONLY_PLURAL or not noun.replace("-", "").isalpha() or not word[1:].islower():
        raise Unfit(f"'{word}' cannot be made {'plural' if plural else 'singular'}")
    if not plural:
        stems = sorted(_singulars(noun))
        if len(stems) > 1 and any(stem.endswith("is") for stem in stems):
            raise Unfit(f"'{word}' may be the plural of {' or '.join(stems)}")
        return word[0] + max(stems, key=lambda stem: uses(stem, "noun"))[1:]
    regular = noun[:-2] + "en" if re.search(r"(?<!hu)man$", noun) else _with_s(noun)
    regular = noun[:-2] + "es" if noun.endswith(("sis", "xis")) else regular
    return word[0] + _irregular_plurals().get(noun, regular)[1:]


def _verb_number(word: str) -> bool | None:
    """Whether this word, if it is a verb, has a plural subject; None if it shows no number."""
    if word in _AUXILIARIES or word in _AUXILIARIES.values():
        return word not in _AUXILIARIES
    if word in _MODALS or word in v.FUNCTION_WORDS or not uses(word, "verb"):
        return None
    if word in lexicon.load().entries["verb"]:
        return None if word in lexicon.load().irregular["verb"] and word != "feed" else True
    return False if word.endswith("s") else None


def is_finite(word: str, after: str) -> bool:
    """Whether this word, after "and" or a comma, is surely a finite verb."""
    governs = after in v.ARTICLES | v.TIME_OPENERS
    likely = governs or uses(word, "verb") > 3 * uses(word, "noun")
    return word in v.AUXILIARIES or (_verb_number(word) is False and likely)


def _other_number(verb: str) -> str:
    swapped = _AUXILIARIES | {plural: singular for singular, plural in _AUXILIARIES.items()}
    if verb in swapped:
        return swapped[verb]
    return _with_s(verb) if _verb_number(verb) else lexicon.load().lemma(verb, "verb") or verb


def phrase_in_number(phrase: str, was_plural: bool, plural: bool) -> str:
    """A phrase about a noun, with its own verbs in another noun's number, or `Unfit`."""
    found = [each for each in _WORD.finditer(phrase) if not is_adverb(each[0])]
    words = [each[0].lower() for each in found] + ["", ""]
    relative = words[0] in ("that", "which", "who")
    if relative and (shown := _verb_number(words[1])) is not None:
        # In "that plants use" the clause has a subject of its own.
        nominal = uses(words[1], "noun") > uses(words[1], "verb") and words[1] not in v.AUXILIARIES
        if nominal and uses(words[2], "verb") > uses(words[2], "noun"):
            relative = False
        else:
            was_plural = shown
    if was_plural == plural:
        return phrase
    doubt = Unfit(f"'{phrase}' cannot be made to agree with a {'plural' if plural else 'singular'}")
    if _PRONOUNS.intersection(words) or "each" in words:
        raise doubt
    for index in reversed(range(len(found))):
        word, after = words[index : index + 2]
        first = index == int(relative)
        joined = words[index - 1] in v.JOINERS or words[index - 2 : index] == ["and", words[0]]
        if _verb_number(word) != was_plural or not (first or joined):
            continue
        verbal, other = uses(word, "verb"), uses(word, "noun") + uses(word, "adj")
        sure = word in v.AUXILIARIES or verbal > 3 * other or after in v.ARTICLES
        if not (sure or (first and relative)):
            if relative and 5 * verbal > other:  # "and flowers": a noun, or a second verb?
                raise doubt
            continue
        nested = not v.RELATIVES.isdisjoint(words[1:index])
        named = after in v.ARTICLES | {"one"} or is_plural(after)
        if nested or not (relative or first) or (word in ("is", "are", "was", "were") and named):
            raise doubt
        start, end = found[index].span()
        phrase = phrase[:start] + _other_number(word) + phrase[end:]
    return phrase
