"""Where the noun phrase that opens a definition ends, and which nouns head it."""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.parsing import Word, at
from unbraid.definitions.labeller.tokens import is_word

_NEVER_HEADS = v.JOINERS | v.ARTICLES | v.DEGREES | v.CLAUSE_PARTICIPLES
# A gloss that opens with one of these describes the thing without naming its class.
_PREDICATES = v.CLAUSE_PARTICIPLES | {"has", "have", "includes", "comprises", "contains"}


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
    if not _nominal(word) or (word.participle and word.dep in v.MODIFYING):
        return False
    noun, adjective = word.uses("noun"), word.uses("adj")
    if word.tag.startswith("NN"):
        return adjective <= 3 * noun or word.dep not in v.MODIFYING
    return not adjective and word.dep not in v.MODIFYING


def phrase_end(words: Sequence[Word], start: int) -> int:
    """The index after the opening noun phrase's last head."""
    for index in range(start, len(words)):
        word, before, after = words[index], at(words, index - 1), at(words, index + 1)
        if index == start:
            opens_clause = word.participle and after.lower in v.ARTICLES | v.PRONOUNS
            opens_clause = opens_clause or word.lower in _PREDICATES
            closed = word.lower in v.FUNCTION_WORDS and after.lower != "of"
            if (closed and start == 0 and after.lower != "which") or (opens_clause and not start):
                return index
        elif word.lower in v.FUNCTION_WORDS:
            # "small to medium-sized tree"
            ranged = word.lower == "to" and before.tag == "JJ" and after.tag in ("JJ", "RB")
            modifier = word.tag == "JJ" or (before.lower in v.ARTICLES and after.lower != "of")
            if not (ranged or modifier):
                return index
        elif before.lower in v.JOINERS:
            if before.lower == "," and _ends_at_comma(words, index - 1):
                return index - 1
        elif _ends_with_being(words, index):
            return index + 1
        elif (
            word.lower in v.ARTICLES | v.PRONOUNS
            or word.text == ":"
            or (word.lower in v.CLAUSE_PARTICIPLES and _nominal(before))
            or (word.participle and after.lower in v.ARTICLES and _nominal(before))
            or (_nominal(before) and before.tag.startswith("NN") and _postposed(words, index))
            or ((_surely_noun(before) or _only_noun(before)) and _follows_head(words, index))
        ):
            return index
    return len(words)


def _ends_with_being(words: Sequence[Word], index: int) -> bool:
    """Whether this is the noun of "an imaginary being of myth"."""
    after = at(words, index + 1).lower
    closes = not after or after in v.RELATIVES | {"of", "with"}
    return words[index].lower == "being" and closes and words[index - 1].uses("adj") > 0


def _postposed(words: Sequence[Word], index: int) -> bool:
    """Whether "wide enough", "3 inches long", "worth a penny" or "subject to" starts here."""
    word, after = words[index], at(words, index + 1)
    if after.lower == "enough" or v.COMPLEMENTS.get(word.lower) == after.lower:
        return True
    if word.lower in ("worth", "now", "either"):
        return after.lower not in v.PREPOSITIONS and bool(after.text)
    if word.tag == "CD" and at(words, index + 2).lower in v.DIMENSIONS:
        return not _surely_noun(at(words, index + 3))
    # "a shrub bearing red fruit", though "bearing" is also a noun
    bears = word.lower == "bearing" and (after.tag == "JJ" or after.participle or after.adverb)
    return bears or (word.lower, after.lower) == ("serving", "as")


def _ends_at_comma(words: Sequence[Word], comma: int) -> bool:
    after = at(words, comma + 1)
    opens = after.adverb or (after.participle and after.dep not in v.MODIFYING)
    return _surely_noun(at(words, comma - 1)) and opens


def _follows_head(words: Sequence[Word], index: int) -> bool:
    """Whether this word, which comes after a noun, has left that noun's phrase."""
    word, after = words[index], at(words, index + 1)
    if words[index - 1].lower in v.PRONOUN_HEADS - {"one", "those"}:
        return word.lower not in v.JOINERS
    if word.lower in v.CLAUSE_PARTICIPLES or (word.lower in v.AUXILIARIES and word.tag[0] != "N"):
        return True
    # "hinge joint": the parser often takes the end of a compound for something else.
    if not word.participle and phrases.entry(words[index - 1 : index + 1], "noun"):
        return False
    closes = not after.text or after.lower in v.FUNCTION_WORDS | v.ARTICLES | v.PRONOUNS
    if word.lower in ("best", "well", "better", "first", "once") and after.participle:
        return at(words, index + 2).lower in v.PREPOSITIONS
    if word.adverb and not word.uses("noun"):
        return not words[index - 1].capitalised or after.dep not in v.MODIFYING
    if word.lower in v.POSTPOSED and after.lower in v.PREPOSITIONS - {"of"}:
        return True
    if word.lower in v.AFTER_NOUNS and (closes or after.lower in v.JOINERS):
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
            return word.tag == "VBG" and (closes or word.dep not in v.MODIFYING)
        if word.lower.endswith("ing") and not word.uses("adj"):
            return True
        modifies = word.dep in v.MODIFYING and words[index - 1].dep in (*v.MODIFYING, "npadvmod")
        return closes or not modifies
    if word.lower in ("native", "similar", "common") and after.lower in ("to", "in"):
        return True
    if word.tag == "JJ":
        return closes and word.uses("adj") + (after.lower == "to") > word.uses("noun")
    if word.tag in ("VBZ", "VBP"):
        return not word.uses("noun") or after.lower in v.ARTICLES
    return False


def find_heads(words: Sequence[Word], start: int, end: int) -> list[int]:
    """The last noun of the phrase, and any nouns coordinated with it."""
    last = next((i for i in reversed(range(start, end)) if _nominal(words[i])), None)
    if end > start and at(words, end).lower == "of" and words[end - 1].lower.endswith("ing"):
        last = None if words[end - 1].lower in v.CLAUSE_PARTICIPLES else end - 1
    if end - 1 > start and _ends_with_being(words, end - 1):
        last = end - 1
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
        # An article opens a new phrase, so "a crystalline solid and a base" has two heads.
        closed = _nominal(word) and index > start and at(words, index + 2).lower in ("a", "an")
        if words[index + 1].lower in v.JOINERS and (_surely_noun(word) or paired or closed):
            if words[index + 2].participle and index + 2 < last and word.participle:
                continue
            # "plant or animal tissue" has one head, and "trees or small shrubs" has two.
            shared = word.dep in v.MODIFYING or at(words, word.head).dep in v.MODIFYING
            people = all(lexicon.word_class(words[i].lower) == "noun.person" for i in (index, last))
            parallel = index + 2 == last or word.tag == "NNS" or words[index + 2].tag == "DT"
            parallel = parallel or people
            if (parallel or not shared) and not (word.capitalised and index > 0 and shared):
                heads.append(index)
    return [*heads, last]


def compound_start(words: Sequence[Word], start: int, head: int) -> int:
    """Where the longest WordNet entry that ends with the head begins."""
    for begin in range(max(start, head - 2), head):
        # "United States general" is no States General.
        taken = words[begin].lower in v.ARTICLES or phrases.place_name(words, begin - 1) > 1
        if not taken and phrases.entry(words[begin : head + 1], "noun"):
            return begin
    return head
