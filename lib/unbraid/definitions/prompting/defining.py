"""`unbraid.define`: a language model drafts definitions, and the most agreed-on one is kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from unbraid.corpora.glossaries.entries import known_pos
from unbraid.corpora.segments import split_words
from unbraid.corpora.text import visible
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.modelling.definer import checked_words, is_circular, without
from unbraid.definitions.modelling.prompts import SUPERTYPE, Wish, read_wishes
from unbraid.definitions.prompting import shapes
from unbraid.definitions.prompting.entries import Entries, load_entries
from unbraid.definitions.prompting.writer import TOGETHER, Draft, Request, check_seed, load_writer
from unbraid.definitions.settings import Prompting
from unbraid.definitions.splicing import mend_articles
from unbraid.runtime import english
from unbraid.runtime.errors import InputError, checked_text
from unbraid.runtime.progress import notice, progress

LONGEST_CONTEXT = 1000  # characters
_SHOWN_WORDS = 50  # of one entry
_ROUNDS = 4  # of drafts, for a word that has no good one yet
_IN_CONTEXT = (
    'In "The tenant signed the lease.", lease: a contract to use land or a house for a time\n'
    'In "The ship lay at anchor in the sound.", sound: a narrow channel of the sea\n'
)
Each = str | Iterable[str | None] | None  # one value for all the words, or one for each


class Query(NamedTuple):
    word: str
    context: str
    pos: str | None
    wish: Wish


class Choice(NamedTuple):
    standing: float  # 0 if nothing is wrong with it, and otherwise below
    met: int  # how many of the wanted roles it begins with
    start: str  # the text of those
    text: str


def prompt(query: Query, shown: Sequence[tuple[str, str]]) -> str:
    """The entries, the closest last, and then the word."""
    tag = f" ({query.pos})" if query.pos else ""
    label = tag if query.pos in ("noun", "verb") else ""
    lines = "".join(f"{word}{label}: {text}\n" for word, text in reversed(shown))
    if query.context:
        return f'{lines}{_IN_CONTEXT}In "{query.context}", {query.word}{tag}:'
    return f"{lines}{query.word}{tag}:"


def _overlap(text: str, other: str) -> float:
    """The F-score of shared words and word pairs, with more weight on covering the other."""
    words = [split_words(each.lower()) for each in (text, other)]
    own, theirs = (Counter([*each, *pairwise(each)]) for each in words)
    return 5 * (own & theirs).total() / max(own.total() + 4 * theirs.total(), 1)


def merit(draft: Draft, others: Sequence[str], shown: Sequence[str], usual: float) -> float:
    """Agreement with the other drafts and the entries, likelihood, and not being terse."""
    agreement = sum(np.mean([_overlap(draft.text, t) for t in ts] or 0) for ts in (others, shown))
    return float(agreement + 0.2 * (draft.log_prob + np.log(min(len(draft.text), 1.3 * usual) + 5)))


class Lexicographer:
    """A language model, and the glossary whose entries it is shown."""

    def __init__(self, entries: Entries, settings: Prompting, device: str, seed: int) -> None:
        self.entries, self.settings, self.seed = entries, settings, seed
        self.writer = load_writer(settings.model, device)
        self.limit = int(np.clip(entries.long / 3.5, 24, 96))  # tokens
        openings = Counter(text[0].isupper() for text in entries.texts)
        self.capitals = openings[True] > 4 * openings[False]
        self.stop = "." * bool(np.mean([text.endswith(".") for text in entries.texts]) > 0.8)

    def shown(self, query: Query) -> list[tuple[str, str]]:
        """The nearest entries, and first those of the word's class and of the wanted shape."""
        entries = self.entries
        liked = 2.0 * (entries.table["pos"] == query.pos).to_numpy(bool) if query.pos else 0.0
        if query.wish.shape:
            liked = liked + 2.0 * entries.shapes.map(query.wish.shape.__eq__).to_numpy(bool)
        rows = entries.nearest(query.word, self.settings.entries, query.context, liked)
        cut = (" ".join(entries.texts[row].split()[:_SHOWN_WORDS])[:500] for row in rows)
        return [(entries.words[row][:200], text) for row, text in zip(rows, cut, strict=True)]

    def _openings(self, query: Query, start: str, met: int, attempt: int) -> list[str]:
        count, wish = self.settings.drafts, query.wish
        if start:
            return [f" {each}" for each in shapes.leading_on(start, met, wish, count, attempt)]
        if not wish.supertype or wish.shape[:1] not in ((), (SUPERTYPE,)):
            return [""] * count
        bare = query.pos == "verb" or wish.supertype.split()[0] in ("a", "an", "the", "any")
        articles = [""] if bare else ["a ", "the ", "a ", ""]
        heads = [mend_articles(each + wish.supertype) for each in articles]
        heads = [head[0].upper() + head[1:] if self.capitals else head for head in heads]
        return [f" {heads[i % len(heads)]}" for i in range(count)]

    def _best(self, query: Query, drafts: list[Draft], shown: list[str]) -> Choice:
        wish, texts = query.wish, [draft.text for draft in drafts]
        fits = [(0, text) for text in texts]
        if wish.shape:
            part = query.pos if query.pos in ("noun", "verb") else None
            fits = [*map(shapes.fitting, texts, label_roles(texts, part), [wish] * len(texts))]
        ranked = []
        for i, (draft, (met, cut)) in enumerate(zip(drafts, fits, strict=True)):
            text = cut if wish.shape and met == len(wish.shape) else draft.text
            faults = 100 * (is_circular(query.word, text) or not any(map(str.isalpha, text)))
            faults += 2 * (len(wish.shape) - met) + (not draft.ended and text == draft.text)
            if wish.supertype and not wish.shape:
                end = text.lower().find(wish.supertype.lower()) + len(wish.supertype)
                faults += not shapes.ends_the_supertype(text[end:])
            others = texts[:i] + texts[i + 1 :]
            score = merit(draft._replace(text=text), others, shown, self.entries.usual)
            ranked.append((-faults, text == draft.text, score, Choice(-faults, met, cut, text)))
        return max(ranked)[-1]

    def define(self, queries: Sequence[Query]) -> list[str]:
        """Drafts are drawn again for a word while its best is circular, cut off or out of shape."""
        shown = [self.shown(query) for query in queries]
        best = [Choice(-np.inf, 0, "", "")] * len(queries)
        for attempt in range(_ROUNDS):
            rows, requests = [i for i, each in enumerate(best) if each.standing < 0], []
            for i in rows:
                standing, met, start, _ = best[i]
                goes_on = standing > -100 and 0 < met < len(queries[i].wish.shape)
                openings = self._openings(queries[i], start if goes_on else "", met, attempt)
                requests.append(Request(prompt(queries[i], shown[i]), openings))
            heat = self.settings.temperature + 0.1 * attempt
            drafts = self.writer.draw(requests, self.limit, heat, self.seed * _ROUNDS + attempt)
            for i, found in zip(rows, drafts, strict=True):
                new = self._best(queries[i], found, [text for _, text in shown[i]])
                best[i] = max(best[i], new, key=lambda each: each.standing)
        texts = []
        for query, choice in zip(queries, best, strict=True):
            if choice.met < len(query.wish.shape):
                notice(f"No draft for '{query.word}' had the whole shape; the nearest is given.")
            texts.append(without(query.word, choice.text))
        return [text.removesuffix(self.stop) + self.stop for text in texts]


def _each(values: Each, count: int, name: str) -> list[str]:
    alone = values is None or isinstance(values, str)
    if not alone and (not isinstance(values, Iterable) or isinstance(values, dict | set)):
        raise InputError(f"{name} is {values!r:.60}: give a string, or a list with one a word.")
    found = [values] * count if alone else list(values)  # type: ignore[arg-type]
    if len(found) != count:
        raise InputError(f"There are {count} words and {len(found)} values of {name}.")
    for value in found:
        if not isinstance(value, str) and pd.isna(value) is not True:
            raise InputError(f"{name} holds {value!r:.60}, which is neither text nor None.")
    return [" ".join(visible(checked_text(v)).split()) if isinstance(v, str) else "" for v in found]


def queries(
    words: str | Iterable[str],
    contexts: Each = None,
    pos: Each = None,
    shape: str | Sequence[str] | None = None,
    supertype: str | Sequence[str] | None = None,
) -> list[Query]:
    """The arguments of `define`, checked."""
    words = checked_words([words] if isinstance(words, str) else words)
    sentences, labels = _each(contexts, len(words), "contexts"), _each(pos, len(words), "pos")
    for word, sentence, label in zip(words, sentences, labels, strict=True):
        if len(sentence) > LONGEST_CONTEXT:
            raise InputError(
                f"The context of '{word}' has {len(sentence):,} characters; the limit is "
                f"{LONGEST_CONTEXT:,}. Give the sentence that has the word."
            )
        if label and not known_pos(label):
            raise InputError(f"'{label}' is no part of speech. Give one such as noun or verb.")
    wishes = read_wishes(words, shape, supertype)
    return [*map(Query, words, sentences, map(known_pos, labels), wishes)]


def define(
    words: str | Iterable[str],
    contexts: Each = None,
    pos: Each = None,
    glossary: object = None,
    shape: str | Sequence[str] | None = None,
    supertype: str | Sequence[str] | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    **settings: object,
) -> list[str]:
    """A definition for each word, in the style of the glossary. It can be fluently wrong.

    `contexts`, `pos` and `supertype` are one string for all the words, or a list with one each.
    `shape` names the roles to write, such as "supertype, then purpose". `settings` are those of
    `Prompting`: `model`, `entries`, `drafts` and `temperature`.
    """
    asked, chosen = queries(words, contexts, pos, shape, supertype), Prompting.checked(settings)
    check_seed(seed)
    if not asked:
        return []
    if asked[0].wish.shape:
        english.pipeline()  # refuses now, if spaCy is missing
    writer, found = Lexicographer(load_entries(glossary), chosen, device, seed), []
    with progress("defining", len(asked)) as advance:
        for first in range(0, len(asked), 2 * TOGETHER):
            found += (texts := writer.define(asked[first : first + 2 * TOGETHER]))
            advance(len(texts))
    return found
