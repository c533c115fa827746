"""`unbraid.rewrite`: a language model fills a gap in a definition, and the labeller checks it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from unbraid.definitions.batches import Labelled, Texts
from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.missing import Missing
from unbraid.definitions.prompting.choosing import breaks_off
from unbraid.definitions.prompting.entries import studied, wording
from unbraid.definitions.prompting.links import unlinked
from unbraid.definitions.prompting.writer import TOGETHER, Request, Writer, load_writer
from unbraid.definitions.settings import Prompting
from unbraid.definitions.splicing import HEAD, Span, Tagged, as_written, labelled, replaced
from unbraid.runtime.errors import InputError, checked_seed, suggest
from unbraid.runtime.progress import progress

FACTORS = GROUPINGS["1"]
LONGEST, MOST = 120, 32  # words in a definition, and outputs for one
_ROUNDS, _EXAMPLES, _LIMIT, _HEAT = 4, 5, 16, 0.9


def cut(texts: Sequence[str]) -> list[Tagged]:
    """Each text's spans, as the labeller finds them."""
    found = zip(texts, label_roles(texts), strict=True)
    return labelled([Labelled(text, each.tokens, each.roles) for text, each in found], FACTORS)


class Gap(NamedTuple):
    source: Tagged
    start: int
    end: int
    before: str  # what ties a new span to the text
    after: str
    opener: str  # the word that it must begin with, if any

    @property
    def is_before(self) -> bool:
        return self.start < self.source.head.start or bool(self.after)

    def filled(self, words: str) -> str:
        return replaced(self.source, [(self.start, self.end, self.before + words + self.after)])

    def question(self) -> str:
        left, right = self.source.text[: self.start] + self.before, self.source.text[self.end :]
        return " ".join(f"{left}___{self.after}{right} => {left}[".split())


@cache
def _short() -> list[Tagged]:
    table = studied()
    return labelled(table[table["text"].str.split().map(len).between(5, 11)], FACTORS)


@cache
def real_spans(factor: str) -> list[tuple[Tagged, Span]]:
    return [(each, span) for each in _short() for span in each.of(factor)[:1]]


@cache
def _openers(factor: str) -> Counter[str]:
    return Counter(each.words(span).split()[0] for each, span in real_spans(factor))


def _opener(source: Tagged, span: Span) -> str:
    """The first word of a span after the head, such as "of" or "that", if many begin with it."""
    word, *rest = source.words(span).split()
    usual = _openers(span.factor)[word] >= 0.02 * len(real_spans(span.factor))
    return word if rest and span.start > source.head.start and usual else ""


def gap(source: Tagged, factor: str, rng: np.random.Generator, attempt: int = 0) -> Gap:
    """Where the factor's longest span is; or else where a real one, drawn by lot, would go.

    A span at the end is apt to be read as part of the one before, so some attempts follow the head.
    """
    if own := source.of(factor):
        span = own[0] if factor == HEAD else max(own, key=lambda each: each.end - each.start)
        return Gap(source, span.start, span.end, "", "", _opener(source, span))
    donor, span = real_spans(factor)[rng.integers(len(real_spans(factor)))]
    place = Gap(source, *source.room(donor, span), _opener(donor, span))
    if attempt % 2 and place.before == " ":
        return place._replace(start=source.head.end, end=source.head.end)
    return place


def _request(place: Gap, factor: str, count: int, rng: np.random.Generator) -> Request:
    """A few real gaps of the kind with their answers, and then this one."""
    alike = [
        (each, span)
        for each, span in real_spans(factor)
        if each.is_before(span) == place.is_before and each.words(span).startswith(place.opener)
    ] or real_spans(factor)
    shown = [alike[i] for i in rng.permutation(len(alike))[:_EXAMPLES]]
    lines = [f"{Gap(t, s.start, s.end, '', '', '').question()}{t.words(s)}]\n" for t, s in shown]
    return Request("".join(lines) + place.question(), [place.opener] * count)


def _words(tagged: Tagged, factor: str) -> list[str]:
    return " ".join(map(tagged.words, tagged.of(factor))).lower().split()


def is_rewritten(source: Tagged, written: Tagged, factor: str) -> bool:
    """Whether the labeller finds a new word in that factor, and every other factor as it was."""
    rest = all(_words(source, name) == _words(written, name) for name in FACTORS if name != factor)
    return rest and not set(_words(written, factor)) <= {*_words(source, factor), "a", "an", "the"}


def _is_sound(words: str, source: str) -> bool:
    """A whole phrase, with no long word that is already there."""
    content = [word for word in re.findall(r"\w+", words.lower()) if len(word) > 4]
    rest = re.findall(r"\w+", source.lower())
    fresh = len(set(content)) == len(content) and set(content).isdisjoint(rest)
    closed = words.count("(") == words.count(")") and not set(words) & set("[_=>")
    return fresh and closed and not breaks_off(words) and ". " not in words


class Rewrites(NamedTuple):
    kept: list[str]  # the likeliest first
    first: str  # draft, before any check


def drafted(
    writer: Writer, sources: Sequence[Tagged], factor: str, count: int, seed: int
) -> list[Rewrites]:
    """Up to `count` for each source, all different, in which the labeller finds the change."""
    dice = [np.random.default_rng([seed, *each.text.encode()]) for each in sources]
    found: list[dict[str, str]] = [{} for _ in sources]  # by their wording
    firsts: dict[int, str] = {}
    for attempt in range(_ROUNDS):
        rows = [i for i, each in enumerate(found) if len(each) < count]
        gaps = [gap(sources[i], factor, dice[i], attempt) for i in rows]
        asked = [
            _request(g, factor, 4 + 2 * count, dice[i]) for i, g in zip(rows, gaps, strict=True)
        ]
        drawn = writer.draw(asked, _LIMIT, _HEAT, seed * _ROUNDS + attempt + 1, "]\n")
        for i, place, answers in zip(rows, gaps, drawn, strict=True):
            firsts.setdefault(i, place.filled(answers[0].text))
            rest = place.source.text[: place.start] + place.source.text[place.end :]
            spans = [unlinked(each.text).rstrip(".,;: ") for each in answers if each.ended]
            texts = [place.filled(s) for s in spans if s != place.opener and _is_sound(s, rest)]
            for each in cut([t for t in texts if wording(t) != wording(place.source.text)]):
                if is_rewritten(sources[i], each, factor):
                    found[i].setdefault(wording(each.text), each.text)
    texts = [text for each in found if len(each) > count for text in each.values()]
    costs = dict(zip(texts, np.divide(*writer.costs(texts)), strict=True))
    return [
        Rewrites(sorted(each.values(), key=lambda text: costs.get(text, 0))[:count], firsts[i])
        for i, each in enumerate(found)
    ]


def rewrite(
    texts: Texts | str,
    factor: str,
    count: int = 1,
    *,
    seed: int = 0,
    device: str = "auto",
    model: str = Prompting().model,
) -> list[list[str]]:
    """For each text, `count` different definitions with one factor written anew, or added.

    The other words stay as they are. What is written fits the rest, and need not be true.
    Where too few drafts fit, the last places hold `Missing`: an empty text, with a `reason`.
    """
    given = as_written([texts] if isinstance(texts, str) else texts)
    if not isinstance(factor, str) or factor not in FACTORS:
        raise InputError(f"There is no factor {factor!r}. {suggest(str(factor), FACTORS)}")
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST:
        raise InputError(f"count is {count!r}: give 1 to {MOST}.")
    seed = checked_seed(seed)
    for number, text in enumerate(given):
        if not any(map(str.isalpha, text)):
            raise InputError(f"Definition {number} is {text!r}, which has no words to keep.")
        if len(text.split()) > LONGEST:
            raise InputError(f"Definition {number} has over {LONGEST} words, which is the limit.")
    sources, found = cut(given), list[Rewrites]()
    with progress("rewriting", len(sources)) as advance:
        for first in range(0, len(sources), TOGETHER):
            part = sources[first : first + TOGETHER]
            found += drafted(load_writer(model, device), part, factor, count, seed)
            advance(len(part))
    reason = f"draft had a new {factor} and left the other roles as they were"
    return [
        kept + [Missing(f"no other {reason}" if kept else f"no {reason}")] * (count - len(kept))
        for kept, _ in found
    ]
