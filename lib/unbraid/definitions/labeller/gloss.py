"""A whole gloss: its segments, the asides in brackets, and the roles of both put together."""

import re
from collections.abc import Sequence

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.leads import lead_length
from unbraid.definitions.labeller.nouns import label_noun
from unbraid.definitions.labeller.parsing import Word
from unbraid.definitions.labeller.tokens import ends_sentence, is_word
from unbraid.definitions.labeller.verbs import label_verb
from unbraid.runtime.errors import InputError

# In tokens. The rules look back along a segment, so their time grows with its square.
LONGEST_SEGMENT = 2000

_BREAKS = (";", ":", "!", "?", "--", "—")
_DATES = re.compile(r"\d{3,4}|\d+[-–]\d+")


class Gloss:
    """A definition cut into `segments` and `asides`, each a list of indices into `tokens`.

    Those are the tokens after the `lead`, which has no role.
    """

    def __init__(self, tokens: list[str], pos: str | None, terms: Sequence[str] = ()) -> None:
        self.lead = lead_length(tokens, terms)
        if self.lead and tokens[self.lead - 1].isalpha() and tokens[self.lead] != "to":
            pos = "noun"  # whatever the headword is, a noun follows "is" or "means"
        self.tokens = tokens = tokens[self.lead :]
        self.segments, self.asides, self.sentence_ends = _cut(tokens)
        if (longest := max(map(len, self.segments), default=0)) > LONGEST_SEGMENT:
            raise InputError(
                f"The definition that starts '{' '.join(tokens[:10]):.60}' runs for {longest:,} "
                f"tokens without a stop or semicolon; the limit is {LONGEST_SEGMENT:,}. Split it."
            )
        opening = [tokens[i].lower() for i in self.segments[0][:4]] if self.segments else []
        self.pos = pos or guess_pos(opening)

    def phrases(self) -> list[tuple[list[str], str]]:
        """What the parser must read, one phrase for each segment."""
        return [([self.tokens[i] for i in self._parsed(each)], self.pos) for each in self.segments]

    def roles(self, parses: Sequence[Sequence[Word]]) -> list[str]:
        """A role for each token, given the parse of each phrase."""
        roles = [v.OUTSIDE] * len(self.tokens)
        label = label_verb if self.pos == "verb" else label_noun
        defined = False
        ends = self.sentence_ends
        for segment, words in zip(self.segments, parses, strict=True):
            # A word or two that define nothing ("1.", "Chiefly British.") are not yet a sentence.
            later = any(end < segment[0] and (defined or end > 2) for end in ends[:3])
            found = _free_joiners(words, label(words, first=not (defined or later)))
            # What a colon or a further sentence adds spells out the definition, and is no other.
            spells_out = later or (defined and self.tokens[segment[0] - 1] == ":")
            if spells_out and v.SUPERTYPE in found:
                found = [v.FACT] * len(found)
            defined = defined or v.SUPERTYPE in found
            for index, role in zip(self._parsed(segment), found, strict=True):
                roles[index] = role
        for aside in self.asides:
            self._label_aside(aside, roles)
        return [v.OUTSIDE] * self.lead + roles

    def _parsed(self, segment: list[int]) -> list[int]:
        # The verb frame, "They will", stands in for an opening "to".
        marked = self.pos == "verb" and len(segment) > 1 and self.tokens[segment[0]].lower() == "to"
        return segment[marked:]

    def _label_aside(self, aside: list[int], roles: list[str]) -> None:
        start, stop = aside[0], aside[-1] + 1
        inner = [i for i in aside[1:] if i < stop - 1 or self.tokens[i] not in (")", "]")]
        if not inner or start < self.segments[0][0]:
            return
        before, after = roles[start - 1], roles[stop] if stop < len(roles) else v.OUTSIDE
        if before == after and before not in (v.OUTSIDE, v.SUPERTYPE):
            roles[start:stop] = [before] * len(aside)
            return
        words = [self.tokens[i].lower() for i in inner]
        if words[:3] in (["in", "order", "to"], ["so", "as", "to"]) or words[:2] == ["used", "to"]:
            role = v.PURPOSE
        elif words[0] in v.HEDGES or words[0] in ("as", "such", "e.g.", "like"):
            role = v.ACCESSORY
        elif any(_DATES.fullmatch(word) or word in v.AUXILIARIES for word in words):
            role = v.FACT
        elif self.pos == "verb" or after == v.SUPERTYPE or words[0] in v.PREPOSITIONS:
            role = v.QUALITY
        else:
            role = v.FACT
        for index in inner:
            roles[index] = role


def guess_pos(opening: list[str]) -> str:
    """Whether a gloss that opens with these lower-case words defines a noun or a verb."""
    known = lexicon.load()
    while len(opening) > 1 and opening[0].endswith("ly") and not known.uses(opening[0], "verb"):
        opening = opening[1:]
    first, second, third = [*opening, "", "", ""][:3]
    if first == "to":
        return "verb"
    if first not in known.entries["verb"] or second in v.RELATIVES | v.CLAUSE_PARTICIPLES:
        return "noun"
    verb, other = known.uses(first, "verb"), known.uses(first, "noun") + known.uses(first, "adj")
    if not other or second in v.ARTICLES | v.PRONOUNS or second.endswith("ly"):
        return "verb"
    if second == "of" or (third == "of" and second not in v.PARTICLES and verb < 5 * other):
        return "noun"
    if second in v.JOINERS and third not in known.entries["verb"]:
        return "noun"
    if second.endswith("ed") and third in v.PREPOSITIONS and verb < 5 * other:
        return "noun"
    # A noun's gloss seldom goes without an article when a preposition comes next.
    weight = 8 if second in v.PREPOSITIONS | v.PARTICLES | v.JOINERS else 1
    return "verb" if weight * verb > other else "noun"


def _cut(tokens: list[str]) -> tuple[list[list[int]], list[list[int]], list[int]]:
    segments: list[list[int]] = [[]]
    asides: list[list[int]] = []
    ends: list[int] = []
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0 and token in ("(", "["):
            asides.append([])
        depth += token in ("(", "[")
        if depth:
            asides[-1].append(index)
            depth -= token in (")", "]")
        elif ends_sentence(tokens, index):
            if is_word(token):  # "etc." is both a word and a stop
                segments[-1].append(index)
            if any(segments):
                ends.append(index)
            segments.append([])
        elif token in _BREAKS:
            segments.append([])
        elif segments[-1] or is_word(token):
            segments[-1].append(index)
    segments = [segment for segment in segments if segment]
    if segments:
        return segments, asides, ends
    # A gloss that is all in brackets is still a gloss.
    words = [index for index, token in enumerate(tokens) if is_word(token)]
    return [words] if words else [], [], []


def _free_joiners(words: Sequence[Word], roles: list[str]) -> list[str]:
    """Conjunctions and commas at the edge of a span belong to neither side."""
    start = 0
    while start < len(words):
        stop = start
        while stop < len(words) and words[stop].lower in v.JOINERS:
            stop += 1
        if stop > start:
            inside = start > 0 and stop < len(words) and roles[start - 1] == roles[stop]
            if not inside or roles[stop] == v.SUPERTYPE:
                roles[start:stop] = [v.OUTSIDE] * (stop - start)
        start = stop + 1
    return roles
