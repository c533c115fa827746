"""Edits by cut and paste. Outside the spans of one factor, only "a" and "an" may change."""

import re
from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

import pandas as pd

from unbraid.corpora.text import visible
from unbraid.definitions.batches import Texts, read_items
from unbraid.definitions.factors import Grouping

HEAD = "supertype"
_TAKES_AN = re.compile(
    r"\W*(?!eu|ewe|once|one\b|uni[^nm]|u[bcfklrstv][aeiou])([aeiou]|hour|hon[eo]|heir)"
)
_ARTICLE = re.compile(r"(?<!\S)(?:a|^A)n?(?=\s+(\S+))")
_DETERMINER = re.compile(r"(?:an?|the|any|one|either)(?:\s+|$)", re.IGNORECASE)
_JOINT = re.compile(r"[\s,]*(?:(?:and|or)\s+(?:(?:an?|the)\s+)?)?")
_LEAD = re.compile(r"[,;:]?\s*(?:\b(?:and|or)\s+)?$")


def takes_an(word: str) -> bool:
    return bool(_TAKES_AN.match(word.lower()))


def mend_articles(text: str) -> str:
    """Every "a" and "an" as the spelling of the next word asks."""
    return _ARTICLE.sub(lambda found: found[0][0] + "n" * takes_an(found[1]), text)


class Span(NamedTuple):
    factor: str
    start: int  # characters
    end: int


class Tagged:
    """A text, and the spans of its factors. `tags` has a factor, or None, for each word."""

    def __init__(self, text: str, tags: Sequence[str | None]) -> None:
        words = list(re.finditer(r"\S+", text))
        words = words if len(words) == len(tags) else [w for w in words if visible(w[0])]
        tags = list(tags)
        for aside in re.finditer(r"\([^()]*\)", text):  # moves whole, with its first word
            inside = [i for i, w in enumerate(words) if aside.start() < w.end()]
            for i in inside:
                tags[i] = tags[inside[0]] if words[i].start() < aside.end() else tags[i]
        self.text, self.spans = text, list[Span]()
        for factor, pairs in groupby(zip(tags, words, strict=True), lambda pair: pair[0]):
            run = [word for _, word in pairs]
            stops = ",;:" if re.search(r"(\w\.){2}[,;:]?$", run[-1][0]) else ",;:."
            start, end = run[0].start(), run[-1].start() + len(run[-1][0].rstrip(stops))
            if factor is None or not text[start:end].strip():
                continue
            last = self.spans[-1] if self.spans else None
            if last and last.factor == factor and _JOINT.fullmatch(text, last.end, start):
                start = self.spans.pop().start  # "shrub or tree"
            self.spans.append(Span(factor, start, end))
        self.head = next(iter(self.of(HEAD) or self.spans), Span(HEAD, len(text), len(text)))

    def of(self, factor: str) -> list[Span]:
        return [span for span in self.spans if span.factor == factor]

    def words(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def is_before(self, span: Span) -> bool:
        return span.start < self.head.start

    def lead(self, span: Span) -> str:
        """The punctuation, space and conjunction that tie a span to what it follows."""
        found = _LEAD.search(self.text, max(span.start - 40, 0), span.start)
        return found[0] if found else ""

    @property
    def is_sentence(self) -> bool:
        return self.text[:1].isupper() and self.text.rstrip().endswith(".")

    def room(self, donor: "Tagged", span: Span) -> tuple[int, int, str, str]:
        """Where a donor's span goes if it replaces none: (start, end, text before, text after)."""
        words, opening = donor.words(span), _DETERMINER.match(self.text)
        if span.factor == HEAD and not self.of(HEAD):
            place = self.spans[0].start if self.spans else self.head.start
            return place, place, "", " "
        if donor.is_before(span):
            if _DETERMINER.match(words):
                bare = opening and not any(each.start == 0 for each in self.spans)
                return 0, opening.end() if opening and bare else 0, "", " "
            place = next((s.start for s in self.spans if s.factor != "accessory"), self.head.start)
            return place, place, "", " "
        lead = donor.lead(span)
        if not any(donor.head.start < each.start < span.start for each in donor.of(span.factor)):
            lead = lead[0] + " " if lead[:1] in (",", ";", ":") else " "
        end = len(self.text.rstrip().removesuffix("."))
        if lead[:1] not in (",", ";", ":") and not words.startswith("("):
            stop = re.compile(r"[;:.]\s|\s\([^()]*\)\.?$").search(self.text, self.head.end)
            end = self.head.end if words.startswith("of ") else stop.start() if stop else end
        return end, end, lead or " ", ""


def labelled(definitions: Texts, grouping: Grouping) -> list[Tagged]:
    """Definitions that have roles, cut by those."""
    factor_of = {role: name for name, roles in grouping.items() for role in roles}
    return [
        Tagged(text, [factor_of.get(role) for role in roles or []])
        for text, (_, roles) in zip(as_written(definitions), read_items(definitions), strict=True)
    ]


def as_written(items: Texts) -> list[str]:
    """Each definition's own characters, or its tokens joined if it has none."""
    read = read_items(items)
    rows = items.itertuples() if isinstance(items, pd.DataFrame) else items
    texts = [getattr(row, "text", row) for row in rows]
    return [
        text if isinstance(text, str) and _spells(text, words) else " ".join(words)
        for text, (words, _) in zip(texts, read, strict=True)
    ]


def _spells(text: str, words: list[str]) -> bool:
    return words in (text.split(), visible(text).split())


def _next_word(text: str) -> str:
    return "".join(text.split()[:1])


def replaced(source: Tagged, changes: Sequence[tuple[int, int, str]]) -> str:
    """The text with each (start, end, new text) put in, and the article before it mended."""
    text, limit = source.text, len(source.text)
    for start, end, new in sorted(changes, key=lambda change: change[0])[::-1]:
        left, old, new = text[:start], text[start:], new + text[max(min(end, limit), start) :]
        article = re.search(r"(?<!\S)(?:a|^A)n?(?=\s+$)", left)
        if article and new.strip() and _next_word(old) != _next_word(new):
            mended = article[0][0] + "n" * takes_an(_next_word(new))
            left = left[: article.start()] + mended + left[article.end() :]
        if start == 0 and source.is_sentence and new != old:
            if end == 0 and _DETERMINER.match(old):
                new = new[: len(new) - len(old)] + old[0].lower() + old[1:]
            new = new[:1].upper() + new[1:]
        text, limit = left + new, start
    return text


def _cut(source: Tagged, span: Span) -> tuple[int, int, str]:
    if span.start <= source.head.start and source.text[span.end :].strip(". "):
        following = _JOINT.match(source.text, span.end)
        return span.start, following.end() if following else span.end, ""
    lead = source.lead(span)
    if lead.strip() and source.text[span.end : span.end + 2].startswith(" "):
        return span.start, span.end + 1, ""  # the rest of its clause keeps the punctuation
    return span.start - len(lead), span.end, ""


def splice(source: Tagged, donor: Tagged, factor: str) -> str:
    """The source with the donor's spans of a factor in place of its own: the plain baseline.

    Spans are paired in order, on each side of the head. So a text is its own splice with itself.
    """
    changes = []
    for side in (True, False):
        old, new = (
            [span for span in each.of(factor) if each.is_before(span) == side]
            for each in (source, donor)
        )
        changes += [_cut(source, span) for span in old[len(new) :]]
        for own, given in zip_longest(old[: len(new)], new):
            start, end, before, after = (*own[1:], "", "") if own else source.room(donor, given)
            words = donor.words(given)
            opens = start == 0 and (source.is_sentence or source.text == donor.text)
            if given.start == 0 and donor.is_sentence and not opens and words[1:2].islower():
                words = words[0].lower() + words[1:]
            changes.append((start, end, before + words + after))
    return replaced(source, changes)
