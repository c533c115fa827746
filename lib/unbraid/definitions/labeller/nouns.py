"""A noun's definition: the determiner, the modifiers and the supertypes that open it."""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.differentiae import after_noun
from unbraid.definitions.labeller.heads import compound_start, find_heads, phrase_end
from unbraid.definitions.labeller.parsing import Word, at
from unbraid.definitions.labeller.tokens import is_word


def label_noun(words: Sequence[Word], first: bool) -> list[str]:
    """A role for each word. A segment that is not the `first` may be a remark, not a definition."""
    roles = [v.OUTSIDE] * len(words)
    if first and _is_gerund(words):
        return [v.SUPERTYPE] + [v.QUALITY] * (len(words) - 1)
    start = _determiner(words, roles)
    end = phrase_end(words, start)
    # In "a green variety of beryl" and "the largest of the lakes" the supertype comes later.
    later = end > start and _defers(words, end - 1)
    if later:
        _modifiers(words, roles, start, end)
        roles[end] = v.DETERMINER
        if words[end - 1].lower in v.KINDS:
            roles[end - 1] = v.DETERMINER
        start = end + 1 + (at(words, end + 1).lower in v.ARTICLES)
        end = phrase_end(words, start)
    heads = find_heads(words, start, end)
    if not first and _only_places(words):
        return [v.ORIGIN] * len(words)
    if _is_statement(words, heads, end, first):
        if phrases.opens_purpose(words, int(words[0].adverb and len(words) > 1)):
            return [v.PURPOSE] * len(words)
        return [v.ACCESSORY if words[0].lower in ("especially", "esp.") else v.FACT] * len(words)
    if not heads:
        start = 0 if start >= len(words) else start
        return roles[:start] + after_noun(words, start, [])
    _modifiers(words, roles, start, heads[-1])
    for head in heads:
        begin = compound_start(words, start, head)
        # A compound with nothing else ("lemon sharks") is the thing itself, not its class.
        if begin == start and head + 1 == len(words) and v.DETERMINER not in roles:
            begin = head
        roles[begin : head + 1] = [v.SUPERTYPE] * (head + 1 - begin)
    return roles[: heads[-1] + 1] + after_noun(words, heads[-1] + 1, heads)


def _is_gerund(words: Sequence[Word]) -> bool:
    """Whether the gloss names an act by a verb and its object, as in "bending the knees"."""
    word, after = words[0], at(words, 1)
    if word.tag != "VBG" or word.lower in v.CLAUSE_PARTICIPLES - {"being", "using", "causing"}:
        return False
    if after.lower in v.ARTICLES | v.PRONOUNS:
        return True
    # "wading birds" and "climbing herbs" look the same, and name no act.
    compound = any(phrases.entry(words[:end], "noun") for end in (2, 3) if end <= len(words))
    objects = [each for each in words if each.head == 0 and each.dep == "dobj"]
    classes = {lexicon.word_class(each.lower) for each in [after, *objects[:1]]}
    alive = not classes.isdisjoint(("noun.animal", "noun.plant"))
    return bool(objects) and not (compound or alive or word.uses("adj"))


def _determiner(words: Sequence[Word], roles: list[str]) -> int:
    """Label the opening article or accessory determiner, and return the index after it."""
    lower = [word.lower for word in words] + [""] * 8
    start = 0
    if words[0].adverb and lower[1] in v.ARTICLES | v.QUANTIFIERS:
        roles[0], start = v.ACCESSORY, 1
    end = start
    if lower[end] in v.QUANTIFIERS and lower[end + 1] == "of":
        end += 2
    elif lower[end] in ("any", "some", "either", "various", "several"):
        end += 2 * (lower[end + 1 : end + 3] == ["one", "of"]) + 1
    quantified = end > start
    while True:
        noun = end + (lower[end] in v.ARTICLES)
        noun += quantified and lower[noun] in ("large", "small", "wide")
        counted = lower[end] in v.AMOUNTS or lower[end].isdigit() or lower[end] == "the"
        if lower[noun] in (v.COLLECTIONS if quantified else v.KINDS) and lower[noun + 1] == "of":
            # "the form of a word" is about a form.
            if not quantified and (lower[end] == "the" or lower[noun + 2] in ("a", "an", "the")):
                break
            end = noun + 2
        elif quantified and (counted or (lower[end] == "or" and lower[end + 1] == "more")):
            end += 1 + (lower[end] == "or")
        else:
            break
    if end >= len(words) or lower[end] in v.FUNCTION_WORDS:
        end = start
    roles[start:end] = [v.DETERMINER] * (end - start)
    while end < len(words) - 1 and (lower[end] in v.ARTICLES or not is_word(lower[end])):
        end += 1
    return end


def _defers(words: Sequence[Word], index: int) -> bool:
    if at(words, index + 1).lower != "of" or index + 2 >= len(words):
        return False
    if words[index].tag in ("JJS", "JJR"):
        return True
    return words[index].lower in ("variety", "species", "kind", "type", "sort", "form") and (
        words[0].lower != "the" and words[index + 2].lower not in ("a", "an")
    )


def _modifiers(words: Sequence[Word], roles: list[str], start: int, end: int) -> None:
    index = start
    while index < end:
        word, length = words[index], 1
        lead = index
        while lead < end and words[lead].lower in v.COMPASS | {"tropical"}:
            lead += 1
        name = phrases.place_name(words[:end], lead)
        # A gloss's first word may owe its capital to its position alone.
        if name and (lead > 0 or name > 1 or not _common(word)):
            role, length = v.ORIGIN, lead + name - index
        elif word.lower in v.JOINERS | v.ARTICLES or not is_word(word.text):
            role = v.OUTSIDE
        elif word.adverb and index + 1 < end and word.lower != "not":
            role = v.MODIFIER
        else:
            role = v.ACCESSORY if word.lower in v.INESSENTIAL else v.QUALITY
        roles[index : index + length] = [role] * length
        index += length


def _common(word: Word) -> bool:
    adjective = lexicon.load().entry(word.lower, "adj")
    named = lexicon.word_class(word.lower) in ("noun.location", "noun.object")
    return not (named or (adjective and adjective.place))


def _only_places(words: Sequence[Word]) -> bool:
    """Whether the segment is a range, such as "southern Europe to China"."""
    glue = v.REGIONS | v.JOINERS | {"to", "the", "of", "in", "from", "found", "native"}
    plain = all(word.capitalised or word.lower in glue for word in words)
    plain = plain or (words[0].lower in v.COMPASS | {"coastal"} and words[-1].capitalised)
    return plain and any(phrases.place_name(words, i) for i in range(len(words)))


def _is_statement(words: Sequence[Word], heads: list[int], end: int, first: bool) -> bool:
    """Whether the segment says something of the thing instead of naming its class."""
    if words[0].lower in ("there", "it", "they", "he", "she", "its", "their", "his", "her"):
        return True
    if len(words) == 2 and words[0].lower in v.AMOUNTS | {"one"} and words[1].lower == "species":
        return True
    if first:
        return False
    lead = next((word for word in words if not word.adverb), words[0])
    verbal = lead.tag in ("VBZ", "VBP", "MD") or (lead.participle and lead.dep not in v.MODIFYING)
    # "yields tough fibers": no plural noun comes before an adjective and its noun.
    governs = lead is words[0] and at(words, 1).tag in ("JJ", "DT") and len(heads) == 1
    verbal = verbal or (lead.tag == "NNS" and governs and heads[0] > 1 and lead.uses("verb") > 0)
    if not heads or verbal or lead.lower in v.AUXILIARIES | v.CLAUSE_PARTICIPLES:
        return True
    if words[0].lower in ("especially", "esp.", "not", "some", "many", "most", "also", "now"):
        return True
    for word in words[end:]:
        if word.lower in v.RELATIVES | v.SUBORDINATORS:
            break
        if word.tag in ("VBZ", "VBP", "MD") or word.lower in v.AUXILIARIES:
            return True
    return False
