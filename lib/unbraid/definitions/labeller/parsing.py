"""Parsing gloss fragments with spaCy, and what WordNet's lexicon knows about their words."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v
from unbraid.runtime.english import pipeline

BATCH = 256

# The parser learnt from sentences, so each fragment is made the end of one.
_FRAMES = {"noun": ["It", "is"], "verb": ["They", "will"]}


@dataclass(slots=True)
class Word:
    """A parsed token. `head` is its governor's index in the phrase, negative for the frame."""

    text: str
    lower: str
    tag: str
    dep: str
    head: int

    def uses(self, pos: str) -> int:
        return lexicon.load().uses(self.lower, pos)

    @property
    def capitalised(self) -> bool:
        return self.text[:1].isupper()

    @property
    def adverb(self) -> bool:
        if self.lower in v.HEDGES or self.lower in v.DEGREES:
            return True
        return self.tag.startswith("RB") and self.lower not in v.PREPOSITIONS

    @property
    def participle(self) -> bool:
        if self.capitalised or "-" in self.text:
            return False
        if self.lower.endswith(("ing", "ed")):
            lemma = lexicon.load().lemma(self.lower, "verb")
            return self.tag.startswith("V") if lemma is None else lemma != self.lower
        return self.tag in ("VBN", "VBD") and self.lower not in v.AUXILIARIES


# What lies beyond either end of a phrase.
NOTHING = Word("", "", "", "", -1)


def at(words: Sequence[Word], index: int) -> Word:
    return words[index] if 0 <= index < len(words) else NOTHING


def parse(phrases: Sequence[tuple[list[str], str]]) -> list[list[Word]]:
    """The words of each (tokens, "noun" or "verb") phrase."""
    if not phrases:
        return []
    nlp = pipeline()
    from spacy.tokens import Doc

    parses = []
    # Outside a memory zone spaCy keeps every word that it has ever seen.
    with nlp.memory_zone():
        sentences = ([*_FRAMES[pos], *_stand_ins(tokens, pos), "."] for tokens, pos in phrases)
        docs = (
            Doc(nlp.vocab, words=words, sent_starts=[i == 0 for i in range(len(words))])
            for words in sentences
        )
        for (tokens, _), doc in zip(phrases, nlp.pipe(docs, batch_size=BATCH), strict=True):
            parses.append(
                [
                    Word(text, text.lower(), _tag(text, token.tag_), token.dep_, token.head.i - 2)
                    for text, token in zip(tokens, doc[2:-1], strict=True)
                ]
            )
    return parses


def _tag(text: str, tag: str) -> str:
    """The tagger's tag, unless it calls a plural what WordNet knows only as a verb."""
    known = lexicon.load()
    verb = tag == "NNS" and not known.uses(text, "noun") and known.uses(text, "verb")
    return "VBZ" if verb else tag


def _stand_ins(tokens: list[str], pos: str) -> list[str]:
    """What the parser reads: it never saw hyphenated words or possessives as single tokens."""
    nouns = lexicon.load().entries["noun"]
    words = []
    for index, token in enumerate(tokens):
        lower = token.lower()
        after = tokens[index + 1] if index + 1 < len(tokens) else "of"
        compound = "-" in token[1:-1] and token[0].isalpha() and lower not in nouns
        modifies = after not in v.PREPOSITIONS and after not in v.RELATIVES
        if index == 0 and (pos == "verb" or lower in v.ARTICLES):
            token = lower
        elif (compound and modifies and not lower.endswith("s")) or lower.endswith(("'s", "’s")):
            token = "narrow"
        words.append(token.encode(errors="replace").decode().strip() or "_")
    return words
