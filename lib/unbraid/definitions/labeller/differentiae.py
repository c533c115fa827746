"""What follows a noun supertype. It is read left to right, each span lasting until the next."""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.attachment import clause_about_head
from unbraid.definitions.labeller.parsing import Word, at
from unbraid.definitions.labeller.tokens import is_word

_MADE = ("noun.artifact", "noun.substance", "noun.food", "noun.communication")
_CIRCUMSTANCES = (v.LOCATION, v.TIME)


def after_noun(words: Sequence[Word], start: int, heads: list[int]) -> list[str]:
    """The roles of `words[start:]`, which follow the supertypes at `heads`."""
    roles: list[str] = []
    role, opened = v.OUTSIDE, start
    for index in range(start, len(words)):
        word = words[index]
        if word.lower in v.JOINERS or not is_word(word.text):
            pass
        elif role == v.OUTSIDE:
            role, opened = _first_role(words, index, heads), index
        elif (following := _next_role(words, index, heads, role, opened)) and following != role:
            role, opened = following, index
        roles.append(role)
    return roles


def _first_role(words: Sequence[Word], index: int, heads: list[int]) -> str:
    word = words[index]
    if opens_aside(words, index):
        return v.ACCESSORY
    if phrases.opens_purpose(words, index + (word.adverb and index + 1 < len(words))):
        return v.PURPOSE
    if _states_purpose(words, index, heads):
        return v.PURPOSE
    if phrases.infinitive(words, index):
        # A device to cut with has a purpose; a tendency to err has none.
        return v.PURPOSE if _head_class(words, heads) in _MADE else v.QUALITY
    clause = phrases.clause_start(words, index)
    if clause is not None:
        return v.QUALITY if phrases.states(words, clause) else v.EVENT
    if _opens_origin(words, index, heads):
        return v.ORIGIN
    contact_clause = word.lower in ("you", "it", "they", "we", "he", "she")
    finite = word.tag in ("VBZ", "VBP", "MD") or word.lower in v.AUXILIARIES
    return v.EVENT if contact_clause or finite else v.QUALITY


def _states_purpose(words: Sequence[Word], index: int, heads: list[int]) -> bool:
    """Whether this is "that is used to cut" or, after an artifact, "for the storage of grain"."""
    if words[index].lower == "for":
        action = phrases.object_class(words, index) in ("noun.act", "noun.process")
        return action and _head_class(words, heads) == "noun.artifact"
    if words[index].lower not in ("that", "which"):
        return False
    verb = index + 1
    while at(words, verb).adverb or at(words, verb).lower in v.AUXILIARIES | {"be"}:
        verb += 1
    return at(words, verb).lower in v.INTENDED and phrases.opens_purpose(words, verb)


def _head_class(words: Sequence[Word], heads: list[int]) -> str | None:
    return lexicon.word_class(words[heads[-1]].lower, "noun") if heads else None


def _opens_origin(words: Sequence[Word], index: int, heads: list[int]) -> bool:
    word = words[index].lower
    if word == "native" and at(words, index + 1).lower in ("to", "of"):
        return True
    if word == "of":
        # "The conquest of Gaul" does not come from Gaul.
        kind = _head_class(words, heads)
        abstract = kind in ("noun.act", "noun.event", "noun.cognition", "noun.communication")
        office = bool(heads) and words[heads[-1]].lower in v.OFFICES
        return not (abstract or office) and phrases.names_place(words, index)
    locative = word in ("in", "from", "on", "near", "off", "along", "throughout")
    return locative and phrases.names_place(words, index)


def opens_aside(words: Sequence[Word], index: int) -> bool:
    """Whether a comma and a hedge such as "especially" set off the words from here on."""
    hedge = words[index].lower in ("especially", "esp.", "particularly", "e.g.", "specifically")
    return hedge and at(words, index - 1).text == ","


def _next_role(
    words: Sequence[Word], index: int, heads: list[int], role: str, opened: int
) -> str | None:
    """The role that starts at `index`, given the one that started at `opened`."""
    word, before = words[index], words[index - 1]
    if opens_aside(words, index):
        return v.ACCESSORY
    if role in (v.PURPOSE, v.ACCESSORY, v.FACT):
        return None
    if _opens_purpose(words, index, heads, role, opened):
        return v.PURPOSE
    if role in (v.QUALITY, v.ORIGIN):
        predicated = before.lower == "and" and word.lower in v.AUXILIARIES
        if predicated and not any(each.lower in v.RELATIVES for each in words[opened:index]):
            return v.FACT
        if clause_about_head(words, index, heads, role, opened):
            return _first_role(words, index, heads)
        if role == v.ORIGIN:
            described = word.tag == "JJ" and at(words, index + 1).lower in ("for", "as", "in")
            return v.QUALITY if word.lower == "with" or described else None
        simple = words[opened].lower == "of" and phrases.object_of(words, opened).stop == index
        simple = simple and not (word.lower == "of" and before.capitalised)
        kind = _head_class(words, heads)
        concrete = kind in ("noun.plant", "noun.animal", "noun.group", "noun.location")
        return v.ORIGIN if simple and concrete and _opens_origin(words, index, heads) else None
    if role == v.EVENT and _nested(words, opened, index):
        return None
    if phrases.opens_time(words, index):
        return v.TIME
    if phrases.opens_location(words, index) and role != v.TIME:
        return v.LOCATION
    if role in _CIRCUMSTANCES and words[opened].lower not in ("when", "while", "whenever"):
        resumed = before.lower in v.JOINERS and (word.tag[0] == "V" or word.lower in v.RELATIVES)
        continues = word.lower in ("by", "with", "for", "as", "having") and before.lower != "such"
        # "flows through Maine to empty into the bay"
        if resumed or continues or phrases.infinitive(words, index):
            return v.EVENT
    return None


def _nested(words: Sequence[Word], opened: int, index: int) -> bool:
    """Whether a phrase here describes the event's object rather than the event."""
    if words[index - 1].lower in v.SITUATED and words[index - 1].participle:
        return False
    if any(word.lower in ("having", "has", "have") for word in words[opened : opened + 2]):
        return True
    return any(word.lower in v.RELATIVES for word in words[opened + 2 : index])


def _opens_purpose(
    words: Sequence[Word], index: int, heads: list[int], role: str, opened: int
) -> bool:
    word, before = words[index], words[index - 1]
    if phrases.opens_purpose(words, index):
        if word.lower == "for":
            # "responsible for paying", "a reason for going"
            person = _head_class(words, heads) == "noun.person"
            return role == v.EVENT and before.tag != "JJ" and not person
        # In "played with rackets used to hit a ball", the purpose is the rackets'.
        nested = role != v.QUALITY and before.tag == "NNS" and word.dep == "acl"
        return not (nested and word.head == index - 1)
    if role == v.QUALITY or not phrases.infinitive(words, index):
        return False
    instrumental = any(each.lower in ("used", "uses", "use") for each in words[opened:index])
    adjunct = words[index + 1].dep == "advcl" and not before.tag.startswith("V")
    return instrumental or (adjunct and words[index + 1].lower not in v.RESULTS)
