"""A noun's definition: the determiner, the modifiers and the supertypes that open it."""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.differentiae import after_noun
from unbraid.definitions.labeller.parsing import Word, at
from unbraid.definitions.labeller.tokens import is_word

_FUNCTION_WORDS = v.PREPOSITIONS | v.RELATIVES | v.SUBORDINATORS
_NEVER_HEADS = v.JOINERS | v.ARTICLES | v.DEGREES | v.CLAUSE_PARTICIPLES
# A gloss that opens with one of these describes the thing without naming its class.
_PREDICATES = v.CLAUSE_PARTICIPLES | {"has", "have", "includes", "comprises", "contains"}
_MODIFYING = ("amod", "compound", "nmod")


def label_noun(words: Sequence[Word], first: bool) -> list[str]:
    """A role for each word. A segment that is not the `first` may be a remark, not a definition."""
    roles = [v.OUTSIDE] * len(words)
    if first and _is_gerund(words):
        return [v.SUPERTYPE] + [v.QUALITY] * (len(words) - 1)
    start = _determiner(words, roles)
    end = _phrase_end(words, start)
    # In "a green variety of beryl" and "the largest of the lakes" the supertype comes later.
    later = end > start and _defers(words, end - 1)
    if later:
        _modifiers(words, roles, start, end)
        roles[end] = v.DETERMINER
        if words[end - 1].lower in v.KINDS:
            roles[end - 1] = v.DETERMINER
        start = end + 1 + (at(words, end + 1).lower in v.ARTICLES)
        end = _phrase_end(words, start)
    heads = _heads(words, start, end)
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
        begin = _compound_start(words, start, head)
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
    alive = lexicon.word_class(after.lower) in ("noun.animal", "noun.plant")
    governs = any(each.head == 0 and each.dep == "dobj" for each in words)
    return governs and not (compound or alive or word.uses("adj"))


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
    if end >= len(words) or lower[end] in _FUNCTION_WORDS:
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


def _nominal(word: Word) -> bool:
    """Whether the word could head a noun phrase."""
    if word.lower in v.PRONOUN_HEADS:
        return True
    if not is_word(word.text) or word.text.isdigit() or word.lower in _NEVER_HEADS:
        return False
    noun = word.uses("noun")
    if word.tag.startswith("NN"):
        return noun > 0 or not (word.uses("adj") or word.uses("adv") or word.participle)
    return noun > 0 or word.tag == "VBG" or (word.lower.endswith("ing") and word.dep == "attr")


def _only_noun(word: Word) -> bool:
    """Whether the lexicon knows the word only as a noun, whatever the tagger made of it."""
    return word.uses("noun") > 0 and not word.uses("adj") and not word.participle


def _surely_noun(word: Word) -> bool:
    """Whether the word is a noun rather than a modifier, even with more words to come."""
    if word.lower in v.PRONOUN_HEADS:
        return True
    if not _nominal(word) or (word.participle and word.dep in _MODIFYING):
        return False
    noun, adjective = word.uses("noun"), word.uses("adj")
    if word.tag.startswith("NN"):
        return adjective <= 3 * noun or word.dep not in _MODIFYING
    return not adjective and word.dep not in _MODIFYING


def _phrase_end(words: Sequence[Word], start: int) -> int:
    """The index after the opening noun phrase's last head."""
    for index in range(start, len(words)):
        word, before, after = words[index], at(words, index - 1), at(words, index + 1)
        if index == start:
            opens_clause = word.participle and after.lower in v.ARTICLES | v.PRONOUNS
            opens_clause = opens_clause or word.lower in _PREDICATES
            closed = word.lower in _FUNCTION_WORDS and after.lower != "of"
            if (closed and start == 0 and after.lower != "which") or (opens_clause and not start):
                return index
        elif word.lower in _FUNCTION_WORDS:
            # "small to medium-sized tree"
            ranged = word.lower == "to" and before.tag == "JJ" and after.tag in ("JJ", "RB")
            modifier = word.tag == "JJ" or (before.lower in v.ARTICLES and after.lower != "of")
            if not (ranged or modifier):
                return index
        elif before.lower in v.JOINERS:
            if before.lower == "," and _ends_at_comma(words, index - 1):
                return index - 1
        elif (
            word.lower in v.ARTICLES | v.PRONOUNS
            or word.text == ":"
            or (word.lower in v.CLAUSE_PARTICIPLES and _nominal(before))
            or ((_surely_noun(before) or _only_noun(before)) and _follows_head(words, index))
        ):
            return index
    return len(words)


def _ends_at_comma(words: Sequence[Word], comma: int) -> bool:
    after = at(words, comma + 1)
    opens = after.adverb or (after.participle and after.dep not in _MODIFYING)
    return _surely_noun(at(words, comma - 1)) and opens


def _follows_head(words: Sequence[Word], index: int) -> bool:
    """Whether this word, which comes after a noun, has left that noun's phrase."""
    word, after = words[index], at(words, index + 1)
    if words[index - 1].lower in v.PRONOUN_HEADS - {"one", "those"}:
        return word.lower not in v.JOINERS
    if word.lower in v.CLAUSE_PARTICIPLES or (word.lower in v.AUXILIARIES and word.tag[0] != "N"):
        return True
    closes = not after.text or after.lower in _FUNCTION_WORDS | v.ARTICLES | v.PRONOUNS
    if word.adverb and not word.uses("noun"):
        return not words[index - 1].capitalised or after.dep not in _MODIFYING
    if word.lower in v.POSTPOSED and after.lower in v.PREPOSITIONS - {"of"}:
        return True
    irregular = word.lower in lexicon.load().irregular["verb"] and word.tag[0] == "V"
    if word.lower in v.PASSIVES and after.lower in ("into", "to", "by", "from", "with"):
        return True
    if word.tag in ("VBD", "VBN") and word.uses("noun") and after.lower in ("", "of", "that"):
        return after.lower == "of" and word.lower == "made"
    if word.participle or (irregular and word.tag not in ("VBZ", "VBP")):
        if word.lower.endswith("ing") and word.uses("noun"):
            gerund = not after.text or after.lower in v.RELATIVES | {"of"} or after.participle
            if gerund or phrases.entry(words[index - 1 : index + 1], "noun"):
                return False
            return word.tag == "VBG" and (closes or word.dep not in _MODIFYING)
        if word.lower.endswith("ing") and not word.uses("adj"):
            return True
        modifies = word.dep in _MODIFYING and words[index - 1].dep in (*_MODIFYING, "npadvmod")
        return closes or not modifies
    if word.lower in ("native", "similar", "common") and after.lower in ("to", "in"):
        return True
    if word.tag == "JJ":
        return closes and word.uses("adj") + (after.lower == "to") > word.uses("noun")
    if word.tag in ("VBZ", "VBP"):
        return not word.uses("noun") or after.lower in v.ARTICLES
    return False


def _heads(words: Sequence[Word], start: int, end: int) -> list[int]:
    """The last noun of the phrase, and any nouns coordinated with it."""
    last = next((i for i in reversed(range(start, end)) if _nominal(words[i])), None)
    if end > start and at(words, end).lower == "of" and words[end - 1].lower.endswith("ing"):
        last = None if words[end - 1].lower in v.CLAUSE_PARTICIPLES else end - 1
    introduced = start > 0 and end > start
    if last is None:
        return [end - 1] if introduced and is_word(words[end - 1].text) else []
    if not introduced and words[last].tag in ("JJ", "VBN", "RB") and end < len(words):
        postposed = words[end].lower in ("to", "with", "in", "as", "by", "for", "from")
        if postposed and words[last].uses("adj") >= words[last].uses("noun"):
            return []
    heads = []
    for index in range(start, last):
        word = words[index]
        paired = index == start and index + 2 == last and word.lower == "native"
        if words[index + 1].lower in v.JOINERS and (_surely_noun(word) or paired):
            if words[index + 2].participle and index + 2 < last and word.participle:
                continue
            # "plant or animal tissue" has one head, and "trees or small shrubs" has two.
            shared = word.dep in _MODIFYING or at(words, word.head).dep in _MODIFYING
            people = all(lexicon.word_class(words[i].lower) == "noun.person" for i in (index, last))
            parallel = index + 2 == last or word.tag == "NNS" or words[index + 2].tag == "DT"
            parallel = parallel or people
            if (parallel or not shared) and not (word.capitalised and index > 0 and shared):
                heads.append(index)
    return [*heads, last]


def _compound_start(words: Sequence[Word], start: int, head: int) -> int:
    """Where the longest WordNet entry that ends with the head begins."""
    for begin in range(max(start, head - 2), head):
        if words[begin].lower not in v.ARTICLES and phrases.entry(words[begin : head + 1], "noun"):
            return begin
    return head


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
    verbal = lead.tag in ("VBZ", "VBP", "MD") or (lead.participle and lead.dep not in _MODIFYING)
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
