"""A definition as whole phrases. The tagger says which factor; grammar says where each may end."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unbraid.corpora import lexicon
from unbraid.corpora.text import visible
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.labeller.gloss import guess_pos
from unbraid.definitions.labeller.leads import lead_length
from unbraid.definitions.labeller.tokens import ends_sentence, is_word, tokenise
from unbraid.definitions.role_vae.inflection import (
    is_adverb,
    is_finite,
    is_participle,
    is_plural,
    uses,
)
from unbraid.definitions.splicing import HEAD, Span, Tagged

Tags = list[str | None]
_UNFINISHED = v.ARTICLES | v.FUNCTION_WORDS | v.AUXILIARIES | {"be"}
_REFERENCE = re.compile(r"[(\[]\S*[)\]]\W*")  # "(PO:0009007)", "(RAM)"
_SEVERAL = re.compile(rf"^(any|one|either|each) of( the)?$|\b({'|'.join(sorted(v.AMOUNTS))})$")
_LABEL = re.compile(r"\s*(?:\([^()]*\)\s+)?")


class Cut(NamedTuple):
    """A definition's lead or label ("A glacier is "), which no edit touches, and the rest."""

    opening: str
    body: str

    @classmethod
    def of(cls, text: str) -> "Cut":
        tokens, start = tokenise(text), 0
        for token in tokens[: lead_length([*map(visible, tokens)])]:
            start = text.index(token, start) + len(token)
        start = _LABEL.match(text, start).end()  # type: ignore[union-attr]
        return cls(text[:start], text[start:])

    @property
    def plain(self) -> str:
        """What the tagger reads: it never met identifiers."""
        return " ".join(word for word in self.body.split() if not _REFERENCE.fullmatch(word))


def bare(text: str) -> list[str]:
    """Lower-case words, without asides and the punctuation around them."""
    words = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", visible(text)).lower().split()
    return [word.strip(",;:.\"“”'‘’") for word in words if is_word(word)]


def form(words: Sequence[str]) -> str:
    """What these words would be after a noun: "of", "phrase", "clause", "time", "state" or ""."""
    first, second = [*[word for word in words[:4] if not is_adverb(word)], "", ""][:2]
    if first in v.TIME_OPENERS | v.SUBORDINATORS - {"such"} and second != "which":
        return "time"
    if first in v.RELATIVES or second in ("which", "whom", "whose"):
        return "clause"
    if first in v.PREPOSITIONS or (first, second) == ("such", "as"):
        return "of" if first == "of" else "phrase"
    if is_participle(first) or first in ("you", "we", "they", "it", "he", "she"):
        return "clause"
    described = uses(first, "adj") > uses(first, "noun") or first in {*v.COMPLEMENTS, "native"}
    return "state" if described and second in v.PREPOSITIONS else ""


class Phrased(Tagged):
    """A definition's body in whole phrases, without the `capital` that it owes to its place.

    The head's factor is called `HEAD` here. `fault` says why no edit is safe, if none is.
    """

    def __init__(self, cut: Cut, tags: Sequence[str | None], factor_of: Mapping[str, str]) -> None:
        self.cut, self.factor_of = cut, factor_of
        self.pos, self.fault = "noun", ""
        found = [each for each in re.finditer(r"\S+", cut.body) if visible(each[0])]
        raw, given = [each[0] for each in found], iter(tags)
        own = [None if _REFERENCE.fullmatch(word) else next(given, None) for word in raw]
        stop = _first_stop(raw)
        final = self._opening_tags(raw[:stop], own[:stop]) + self._remark_tags(own[stop:])
        self.capital = bool(raw) and self._owes_capital(raw[0], final[0])
        super().__init__(cut.body[0].lower() + cut.body[1:] if self.capital else cut.body, final)
        self.end = len(cut.body[: found[stop - 1].end()].rstrip(",;:. ")) if stop else 0
        for span in [span for span in self.spans if span.start < self.end < span.end - 2]:
            index = self.spans.index(span)
            parts = span._replace(end=self.end), span._replace(start=found[stop].start())
            self.spans[index : index + 1] = parts
        self.head = next(iter(self.of(HEAD)), self.head)
        self.article = (
            "".join({*bare(self.text)[:1]} & v.ARTICLES) if final and not final[0] else ""
        )
        self.noun = "".join(bare(self.words(self.head).split(" of ")[0])[-1:])
        several = bool(_SEVERAL.search(self.determiner))
        self.plural = several or (self.article not in ("a", "an") and is_plural(self.noun))

    def _owes_capital(self, first: str, tag: str | None) -> bool:
        word = first.lower().rstrip(",")
        if not (first[0].isupper() and first.isascii() and first[1:] == first[1:].lower()):
            return False
        if word in v.ARTICLES | v.QUANTIFIERS | v.PRONOUN_HEADS | {"to"}:
            return True
        if self.cut.opening.rstrip()[-1:].isalpha() or tag == self.factor_of.get(v.ORIGIN, ""):
            return False
        common = max(uses(word, pos) for pos in ("noun", "verb", "adj", "adv")) > 3
        return common or self.cut.body.rstrip().endswith(".")

    def _remark_tags(self, tags: Tags) -> Tags:
        """What follows the first semicolon or sentence moves whole, if it is one remark."""
        named = {*tags} - {None}
        remarks = {self.factor_of.get(role) for role in (v.FACT, v.ORIGIN, v.ACCESSORY)}
        whole = len(named) == 1 and named <= remarks
        return [named.pop() if whole else None] * len(tags)

    def _opening_tags(self, raw: list[str], tags: Tags) -> Tags:
        """An aside goes with the word before it, unless it is a remark that closes the clause."""
        main = _main_words(raw)
        ends = [*main[1:], len(raw)][: len(main)]
        words = ["".join(bare(raw[index])[:1]) for index in main]
        commas = [raw[end - 1].endswith(",") for end in ends]
        mended = self._mended(words, commas, [tags[index] for index in main])
        final: Tags = [None] * len(raw)
        for index, end, tag in zip(main, ends, mended, strict=True):
            final[index:end] = [tag] * (end - index)
        remarks = {self.factor_of.get(role, "") for role in (v.ACCESSORY, v.FACT)}
        if main and (aside := tags[main[-1] + 1 :]) and aside[0] in remarks:
            final[-len(aside) :] = [aside[0]] * len(aside)
        return final

    def _mended(self, words: list[str], commas: list[bool], tags: Tags) -> Tags:
        head = self.factor_of.get(v.SUPERTYPE)  # where it has no factor, its words have none
        closed = _UNFINISHED - {"be", "have", "do"} | v.JOINERS | {""}
        start = next((i for i, w in enumerate(words) if tags[i] == head and w not in closed), None)
        if start is None:
            self.fault = "has no supertype that the model can find"
            return [None] * len(words)
        opens = all(word == "to" or is_adverb(word) for word in words[:start])
        related = not v.RELATIVES.isdisjoint(words[start + 1 : start + 3]) and words[0] != "to"
        if opens and not related and words[start] in lexicon.load().entries["verb"]:
            self.pos = guess_pos(words[:4])
        stop = start + 1
        while stop < len(words) and self._in_head(words, commas, tags, stop):
            stop += 1
        if self.pos == "noun":
            while stop - 1 > start and words[stop - 1] in closed:
                stop -= 1
            if not _is_noun_phrase(words, commas, stop):
                self.fault = "does not open with a noun phrase that the model can read"
            if v.JOINERS.isdisjoint(words[start:stop]) and not any(commas[start : stop - 1]):
                # Of two heads in one phrase ("higher *order* shoot *axis*") the first is none.
                later = [i for i in range(start + 1, stop) if tags[i] == head != tags[i - 1]]
                start = max(later, default=start)
        before = self._before(words[:start], tags[:start])
        return [
            *before,
            *[HEAD] * (stop - start),
            *self._after(words[stop:], commas[stop:], tags[stop:]),
        ]

    def _in_head(self, words: list[str], commas: list[bool], tags: Tags, index: int) -> bool:
        head, word = self.factor_of.get(v.SUPERTYPE), words[index]
        if tags[index] == head and word not in v.JOINERS | v.RELATIVES:
            return True
        if self.pos == "verb":
            return word in v.JOINERS and head in tags[index + 1 : index + 2]
        if words[index - 1] in v.JOINERS:
            return word not in v.FUNCTION_WORDS
        apart = commas[index - 1] and word not in v.JOINERS
        return not (apart or form(words[index:]) or word in v.ARTICLES or is_adverb(word))

    def _before(self, words: list[str], tags: Tags) -> Tags:
        """The determiner is one span, up to the last "of", and a mere article has no factor."""
        end = max((index + 1 for index, word in enumerate(words) if word == "of"), default=0)
        counting = v.QUANTIFIERS | v.AMOUNTS | (v.ARTICLES if end else frozenset())
        while end < len(words) and (words[end] in counting or (words[end].isdigit() and end)):
            end += 1
        mended: Tags = [self.factor_of.get(v.DETERMINER)] * end
        for word, tag in zip(words[end:], tags[end:], strict=True):
            if word in v.ARTICLES or (word == "to" and self.pos == "verb"):
                tag = None
            elif tag == self.factor_of.get(v.SUPERTYPE) and word not in v.JOINERS:
                tag = self.factor_of.get(v.QUALITY)
            mended.append(tag)
        return mended

    def _after(self, words: list[str], commas: list[bool], tags: Tags) -> Tags:
        """A span lasts until the tagger names another at a word that can open a phrase."""
        head, quality, place = map(self.factor_of.get, (v.SUPERTYPE, v.QUALITY, v.LOCATION))
        named = [(w, tag) for w, tag in zip(words, tags, strict=True) if tag not in (head, None)]
        # An opening adverb belongs to the phrase that it grades.
        current = next(
            (tag for w, tag in named if not is_adverb(w)), named[-1][1] if named else None
        )
        mended: Tags = []
        opened, clause = 0, current if form(words) == "clause" else None
        for index, tag in enumerate(tags):
            start = index  # "that grow in | swamps" parts before its preposition
            if not clause and tag == self.factor_of.get(v.EVENT):  # and a clause at its "that"
                relatives = [i for i in range(opened + 1, index) if words[i] in v.RELATIVES]
                start = min(relatives, default=index)
                start -= start < index and words[start - 1] in v.PREPOSITIONS
            while start > opened and words[start - 1] in v.ARTICLES:
                start -= 1
            start -= tag == place and start > opened and words[start - 1] in v.PREPOSITIONS
            kind, before = form(words[start : start + 4]), words[start - 1] if start else ""
            joined = start > 0 and (before in v.CONJUNCTIONS or commas[start - 1])
            # "that lives in swamps | and eats fish"
            if clause and joined and is_finite(words[start], "".join(words[start + 1 : start + 2])):
                tag, opens = clause, True
            elif clause:
                resumed = joined and tag == clause and uses(words[start], "verb") > 0
                opens = resumed or (kind not in ("", "of") and tag != quality)
            else:
                nested = not v.RELATIVES.isdisjoint(words[opened:start])
                opens = bool(kind) and (kind != "of" or tag == place) and not nested
            whole = before not in _UNFINISHED and (kind == "phrase" or not is_adverb(before))
            governed = words[start] == "to" and uses(before, "verb") > uses(before, "noun")
            if opens and whole and not governed and tag not in (current, None, head):
                current, opened = tag, start
                clause = clause or (tag if kind == "clause" else None)
                mended[start:] = [tag] * (index - start)
                if before in v.CONJUNCTIONS:
                    mended[start - 1] = None
            mended.append(current)
        return mended

    def whole(self, body: str) -> str:
        """An edited body with this definition's lead and capital."""
        return self.cut.opening + (body[:1].upper() + body[1:] if self.capital else body)

    def on(self, side: str, factor: str | None = None) -> list[Span]:
        """The spans "before" or "after" the head, or "apart": in brackets, or past the `end`."""

        def where(span: Span) -> str:
            if span.start >= self.end or self.words(span).startswith("("):
                return "apart"
            return "before" if self.is_before(span) else "after"

        spans = self.of(factor) if factor else self.spans
        return [span for span in spans if span != self.head and where(span) == side]

    def form(self, span: Span) -> str:
        return form(bare(self.words(span)))

    def in_clause(self, span: Span) -> bool:
        """Whether the span completes a clause that another opened: "that lives | in water"."""
        earlier = [each for each in self.on("after") if each.start < span.start]
        return self.form(span) != "clause" and any(self.form(each) == "clause" for each in earlier)

    @property
    def determiner(self) -> str:
        """Such as "any of various" or "a kind of"; not a mere `article`."""
        first = "".join(self.words(span) for span in self.on("before") if span.start == 0)
        words = first.split()
        return first if "of" in words or {*words[:1]} & (v.QUANTIFIERS | v.AMOUNTS) else ""


def _main_words(raw: list[str]) -> list[int]:
    """The indices of the words outside brackets."""
    main, depth = [], 0
    for index, word in enumerate(raw):
        if depth == 0 and not word.startswith(("(", "[")):
            main.append(index)
        depth = max(depth + sum(map(word.count, "([")) - sum(map(word.count, ")]")), 0)
    return main


def _first_stop(raw: list[str]) -> int:
    """How many words come before the first semicolon, colon or second sentence."""
    for index in _main_words(raw)[1:]:
        tokens = tokenise(raw[index - 1])
        if tokens[-1] in ";:" or ends_sentence([*tokens, raw[index]], len(tokens) - 1):
            return index
    return len(raw)


def _is_noun_phrase(words: list[str], commas: list[bool], stop: int) -> bool:
    """Whether only modifiers precede the head, which ends in a noun, and a phrase follows."""
    noun = words[stop - 1]
    known = any(uses(noun, pos) for pos in ("adj", "adv", "verb")) or is_participle(noun)
    if known and not uses(noun, "noun") and noun not in v.PRONOUN_HEADS:
        return False
    stray = (v.FUNCTION_WORDS | v.AUXILIARIES) - {"of", "to"}
    if not stray.isdisjoint(words[:stop]) or words[0] in ("of", "to"):
        return False
    return stop == len(words) or commas[stop - 1] or bool(form(words[stop:]))
