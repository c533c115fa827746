"""A verb's definition: its head verbs, their particles and what follows them."""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.differentiae import opens_aside
from unbraid.definitions.labeller.parsing import Word, at
from unbraid.definitions.labeller.tokens import is_word

_ADVERBIAL_PARTICLES = v.PARTICLES - {"in", "on", "over", "around", "through"}
_REMARKS = ("of", "as", "used", "said", "also", "in", "for", "from", "with", "e.g.", "typically")


def label_verb(words: Sequence[Word], first: bool) -> list[str]:
    """A role for each word. A segment that is not the `first` may be a remark, not a definition."""
    head = 0
    while head + 1 < len(words) and _precedes_verb(words, head):
        head += 1
    if not first and (words[head].lower in _REMARKS or not _base_form(words[head])):
        hedged = words[0].lower in v.HEDGES or words[0].lower == "as"
        return [v.ACCESSORY if hedged else v.FACT] * len(words)
    roles = [v.QUALITY if word.lower != "to" else v.OUTSIDE for word in words[:head]]
    heads, role = [head], v.QUALITY
    for index in range(head, len(words)):
        word, verb = words[index], words[heads[-1]]
        if index == head or (role == v.QUALITY and _coordinated(words, index, heads, roles)):
            if words[index - 1].lower == "to" and index > 0:
                roles[-1] = v.OUTSIDE
            heads.append(index)
            roles.append(v.SUPERTYPE)
        elif index == heads[-1] + 1 and _joins_verb(verb, word, at(words, index + 1)):
            roles.append(v.SUPERTYPE)
        elif role == v.QUALITY and _stranded_particle(words, index, heads[-1]):
            roles.append(v.PARTICLE)
        elif role == v.QUALITY and _grades(words, index, heads[-1]):
            roles.append(v.MODIFIER)
        else:
            role = _next_role(words, index, role, heads[-1])
            roles.append(role)
    return roles


def _base_form(word: Word) -> bool:
    return word.lower in lexicon.load().entries["verb"]


def _precedes_verb(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    if word.lower == "to" or not is_word(word.text) or (index and word.lower in v.CONJUNCTIONS):
        return True
    adverb = word.adverb or (word.uses("adv") > 0 and word.lower not in v.PREPOSITIONS)
    return adverb and not _base_form(word)


def _joins_verb(verb: Word, word: Word, after: Word) -> bool:
    """Whether the word after a verb makes a phrasal verb with it."""
    if word.lower in ("up", "down", "out", "off"):
        return after.lower not in ("of", "and") or bool(phrases.entry([verb, word], "verb"))
    if not phrases.entry([verb, word], "verb"):
        return False
    stranded = not after.text or after.lower in v.JOINERS | v.PREPOSITIONS
    if word.lower in v.PREPOSITIONS:
        # Before an object, a preposition opens a phrase: "hold in a tight grasp".
        # "look for" and "dispose of" are verbs of their own, with or without an object.
        bound = word.lower in ("for", "of", "after", "upon")
        return stranded or bound or (word.tag == "RP" and word.dep == "prt")
    return word.lower in v.PARTICLES or word.lower in ("rid", "place") or stranded


def _coordinated(words: Sequence[Word], index: int, heads: list[int], roles: list[str]) -> bool:
    """Whether this is a further head verb, as "take" is in "suck in or take"."""
    word = words[index]
    marked = words[index - 1].lower == "to"
    link = index - 1 - marked
    if at(words, link).lower not in v.JOINERS or not _base_form(word):
        return False
    while at(words, link).lower in v.JOINERS:
        link -= 1
    if link < 0 or word.lower in v.PARTICLES | v.PREPOSITIONS:
        return False
    if roles[link] == v.SUPERTYPE:
        return True
    # In "cause to fall or collapse" the second verb belongs to the infinitive.
    if any(phrases.infinitive(words, i) for i in range(heads[-1], link)):
        return marked and words[0].lower == "to" and word.tag == "VB"
    if word.tag != "VB":
        only_verb = not (word.uses("noun") or word.uses("adj") or word.participle)
        listed = words[link + 1].text == "," and words[link].adverb and not word.uses("adj")
        return only_verb or listed or word.lower in ("make", "become", "cause")
    return word.head in heads or marked or word.uses("verb") > word.uses("noun")


def _stranded_particle(words: Sequence[Word], index: int, head: int) -> bool:
    word, after = words[index], at(words, index + 1)
    if word.lower not in v.PARTICLES or index == head + 1:
        return False
    between = words[head + 1 : index]
    if any(each.lower in v.PREPOSITIONS - v.PARTICLES or each.tag == "VB" for each in between):
        return False
    if word.lower in _ADVERBIAL_PARTICLES:
        free = word.tag in ("RP", "RB") and after.lower not in ("and", "of")
        known = phrases.entry([words[head], word], "verb")
        return bool(known and (free or not after.text)) and between[-1].lower != "and"
    # The "in" of "take delight in" is a preposition that awaits its object.
    last = not after.text and word.lower != "in"
    return last and bool(phrases.entry([words[head], word], "verb"))


def _grades(words: Sequence[Word], index: int, head: int) -> bool:
    """Whether this adverb grades the verb's own adjective or adverb, as in "make less dense"."""
    after = at(words, index + 1)
    gradable = after.tag in ("JJ", "RB", "VBN") and after.lower not in v.PREPOSITIONS
    return index <= head + 2 and words[index].adverb and words[index].lower != "not" and gradable


def _next_role(words: Sequence[Word], index: int, role: str, head: int) -> str:
    word, before = words[index], words[index - 1]
    if opens_aside(words, index):
        return v.ACCESSORY
    if role != v.QUALITY:
        return role
    if word.lower in ("in", "so") and phrases.opens_purpose(words, index):
        return v.PURPOSE
    if phrases.infinitive(words, index) and index > head + 1:
        causative = words[head].lower in ("cause", "allow", "force", "make", "give", "have", "be")
        if words[index + 1].dep == "advcl" and before.tag[0] == "N" and not causative:
            return v.PURPOSE
    return v.EVENT if word.lower in ("when", "while") and before.lower != "as" else role
