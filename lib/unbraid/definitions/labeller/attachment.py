"""Whether a clause that follows a phrase is about the supertype or about the phrase's own noun.

The parser's attachments are unreliable on glosses, so grammar and word classes decide.
"""

from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import phrases
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.parsing import NOTHING, Word, at

# In "the wetness of ground that floods", the noun after such a head is what the gloss is about.
_RELATIONAL = ("noun.attribute", "noun.act", "noun.state", "noun.feeling", "noun.process")
_ALIVE = ("noun.plant", "noun.animal")
_SINGULAR_VERBS = ("is", "was", "has", "does")


def clause_about_head(
    words: Sequence[Word], index: int, heads: list[int], role: str, opened: int
) -> bool:
    """Whether a clause about the supertype opens at `index`, in the span begun at `opened`."""
    clause = phrases.clause_start(words, index)
    before = words[index - 1]
    if clause is None or before.lower in v.PREPOSITIONS | v.ARTICLES:
        return False
    opener = words[clause]
    if opener.participle and (opener.dep == "amod" or before.tag[0] not in "NC,"):
        return False
    if role == v.ORIGIN:
        return before.lower not in v.CONJUNCTIONS or opener.tag[0] == "V"
    if any(word.lower in v.RELATIVES for word in words[opened:index]):
        return False
    if before.capitalised and words[opened].lower in ("of", "in"):
        return True
    if opener.participle and before.text == ",":
        return at(words, clause + 1).lower in v.PREPOSITIONS | v.ARTICLES
    head = words[heads[-1]] if heads else NOTHING
    if opener.lower == "who":
        person = lexicon.word_class(before.lower, "noun") in ("noun.person", "noun.Tops")
        return not (person or before.lower in v.PRONOUN_HEADS | {"people"})
    if opener.lower in ("that", "which") and clause == index:
        singular = _singular(at(words, clause + 1))
        if singular is not None and {head.tag, before.tag} == {"NN", "NNS"}:
            return singular == (head.tag == "NN")
        if singular is False and head.tag == "NN":
            return False
    if not before.tag.startswith("NN") or before.lower in v.PRONOUN_HEADS:
        return False
    return _completes_head(words[opened:index], head, opener)


def _singular(verb: Word) -> bool | None:
    """The number of a verb's subject, if the verb shows it."""
    if verb.tag == "VBZ" or verb.lower in _SINGULAR_VERBS:
        return True
    return False if verb.tag == "VBP" or verb.lower == "were" else None


def _completes_head(phrase: Sequence[Word], head: Word, opener: Word) -> bool:
    """Whether the phrase is so bound to the head that the two act as one noun."""
    first, *rest = phrase
    if first.lower != "of" and first.lower not in v.PLACE_PREPOSITIONS:
        return False
    if not rest or any(word.tag == "VBG" or word.lower in ("with", "to", "by") for word in rest):
        return False
    links = [i for i, word in enumerate(phrase) if word.lower in v.PREPOSITIONS]
    article = at(phrase, links[-1] + 1).lower
    kind = lexicon.word_class(head.lower, "noun")
    partitive = head.lower in v.PARTS
    if not partitive and (head.lower in v.COLLECTIONS | v.TAXA or kind in _RELATIONAL):
        return False
    if opener.participle:
        # "marten of northern forests having dark fur"
        if kind in _ALIVE:
            return opener.lower in v.CLAUSE_PARTICIPLES
        if opener.lower not in v.CLAUSE_PARTICIPLES:
            return False
    if first.lower != "of":
        # "a hole in a board where a knot came out"
        return len(links) == 1 or article == "the"
    # "the part of an orchestra", "a bone of the wrist" and "an alloy of copper" name no second
    # thing for a clause to pick out, as "a recording of a song" does.
    mass = article not in v.ARTICLES and phrase[-1].tag == "NN"
    return (len(links) == 1 and (partitive or mass)) or (partitive and article == "the")
