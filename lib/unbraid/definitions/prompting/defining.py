"""`unbraid.define`: a language model drafts definitions, and the most agreed-on one is kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.missing import Missing
from unbraid.definitions.modelling.definer import is_circular
from unbraid.definitions.modelling.prompts import SUPERTYPE
from unbraid.definitions.prompting import shapes
from unbraid.definitions.prompting.asking import Each, Query, prompt, queries
from unbraid.definitions.prompting.choosing import confidence, fault, load_encoder, merit, support
from unbraid.definitions.prompting.entries import Entries, load_entries, wording
from unbraid.definitions.prompting.links import unlinked
from unbraid.definitions.prompting.writer import TOGETHER, Draft, Request, load_writer
from unbraid.definitions.settings import Prompting
from unbraid.definitions.splicing import mend_articles
from unbraid.runtime import english
from unbraid.runtime.errors import checked_seed
from unbraid.runtime.hub import model_identity
from unbraid.runtime.progress import notice, progress
from unbraid.runtime.store import Store, fingerprint

COLUMNS = ["term", "definition", "confidence", "alternatives", "reason"]
_ROUNDS = 4  # of drafts, for a word that has no sound one yet
_ALTERNATIVES = 3


@dataclass
class Work:
    """All that has been written for one word."""

    query: Query
    shown: list[tuple[str, str]]
    first: str = ""  # draft, as it was written
    drafts: list[Draft] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # one for each draft
    start: str = ""  # that has the most of the wanted roles
    met: int = 0  # how many that is


class Lexicographer:
    """A language model, and the glossary whose entries it is shown."""

    def __init__(self, entries: Entries, settings: Prompting, device: str, seed: int) -> None:
        self.entries, self.settings, self.device, self.seed = entries, settings, device, seed
        self.writer = load_writer(settings.model, device)
        self.limit = int(np.clip(entries.long / 3.5, 24, 96))  # tokens
        openings = Counter(text[0].isupper() for text in entries.texts)
        self.capitals = openings[True] > 4 * openings[False]
        self.stop = "." * bool(np.mean([text.endswith(".") for text in entries.texts]) > 0.8)

    def _tokens(self, query: Query, shown: Sequence[tuple[str, str]]) -> int:
        return len(self.writer.ids(prompt(query, shown)))

    @cached_property
    def _room(self) -> int:
        """The tokens of a prompt with `settings.entries` entries of the usual length."""
        rows = np.linspace(0, len(self.entries.words) - 1, 200).astype(int)
        usual = np.mean([len(self.writer.ids(": ".join(self.entries.shown(row)))) for row in rows])
        return round(self.settings.entries * (usual + 1))

    def _kept(self, query: Query, shown: Sequence[tuple[str, str]]) -> int:
        """How many of a prompt's last tokens are read. Prompts of one length need no padding,
        which is a third of the time. The nearest entry is always whole."""
        room = self._room + (self._tokens(query, []) if query.context else 0)
        return max(room, self._tokens(query, shown[:1]))

    def rows(self, query: Query, count: int) -> list[int]:
        """The nearest entries, and first those of the word's class and of the wanted shape."""
        entries = self.entries
        liked = 2.0 * entries.table["pos"].isin([query.pos]).to_numpy() if query.pos else 0.0
        if query.wish.shape:
            liked = liked + 2.0 * entries.shapes.map(query.wish.shape.__eq__).to_numpy(bool)
        return entries.nearest(query.word, count, query.context, liked)

    def shown(self, query: Query) -> list[tuple[str, str]]:
        """As many entries as fill the prompt. The start of the farthest may not fit."""
        found = [*map(self.entries.shown, self.rows(query, 3 * self.settings.entries))]
        kept = self._kept(query, found)
        filled = (n for n in range(1, len(found)) if self._tokens(query, found[:n]) > kept)
        return found[: next(filled, None)]

    def _openings(self, work: Work, attempt: int) -> list[str]:
        count, query, wish = self.settings.drafts, work.query, work.query.wish
        if work.met:
            begun = shapes.leading_on(work.start, work.met, wish, count, attempt)
            return [f" {each}" for each in begun]
        if not wish.supertype or wish.shape[:1] not in ((), (SUPERTYPE,)):
            return [""] * count
        bare = query.pos == "verb" or wish.supertype.split()[0] in ("a", "an", "the", "any")
        articles = [""] if bare else ["a ", "the ", "a ", ""]
        heads = [mend_articles(each + wish.supertype) for each in articles]
        heads = [head[0].upper() + head[1:] if self.capitals else head for head in heads]
        return [f" {heads[i % len(heads)]}" for i in range(count)]

    def _read(self, work: Work, drafts: list[Draft]) -> None:
        """Find each draft's fault. One that goes on past the wanted roles is cut there."""
        query, wanted = work.query, len(work.query.wish.shape)
        work.first = work.first if work.drafts else drafts[0].text
        for draft in drafts:
            draft = draft._replace(text=unlinked(draft.text))
            met, text = shapes.fitted(draft.text, query) if wanted else (0, draft.text)
            part = draft._replace(text=text, ended=draft.ended or text != draft.text)
            problem = fault(query, part, self.entries, work.shown)
            if work.met < met < wanted and not is_circular(query.word, text):
                work.start, work.met = text, met
            work.drafts.append(part if met == wanted else draft)
            work.faults.append(problem if met == wanted else "had another shape")

    def _styled(self, text: str) -> str:
        return self.entries.links.linked(text).removesuffix(self.stop) + self.stop

    def _chosen(self, work: Work) -> dict[str, object]:
        row = dict.fromkeys(COLUMNS, "") | {"term": work.query.word, "confidence": np.nan}
        row["first"] = self._styled(unlinked(work.first))
        if not (sound := [i for i, problem in enumerate(work.faults) if not problem]):
            counts = Counter(work.faults).most_common(3)
            told = ", ".join(f"{count} {problem}" for problem, count in counts)
            return row | {"reason": f"of {len(work.drafts)} drafts, {told}"}
        texts = pd.Series([draft.text for draft in work.drafts])
        found = support(work.query.word, [*texts], load_encoder(self.settings.encoder, self.device))
        shown, usual = [text for _, text in work.shown], self.entries.usual
        sound.sort(
            key=lambda i: -merit(work.drafts[i], found[i, 0], [*texts.drop(i)], shown, usual)
        )
        agreement, nearness = found[sound[0]]
        best, *others = texts[sound][~texts[sound].map(wording).duplicated()].map(self._styled)
        return row | {
            "definition": best,
            "confidence": confidence(agreement, nearness, len(sound) / len(work.drafts)),
            "alternatives": " | ".join(others[:_ALTERNATIVES]),
        }

    def drafted(self, asked: Sequence[Query]) -> list[Work]:
        """A word gets more drafts until one has no fault."""
        works = [Work(query, self.shown(query)) for query in asked]
        for attempt in range(_ROUNDS):
            unfinished = [work for work in works if all(work.faults)]
            requests = [
                Request(
                    prompt(w.query, w.shown),
                    self._openings(w, attempt),
                    self._kept(w.query, w.shown),
                )
                for w in unfinished
            ]
            heat = self.settings.temperature + 0.1 * attempt
            drawn = self.writer.draw(requests, self.limit, heat, self.seed * _ROUNDS + attempt)
            for work, drafts in zip(unfinished, drawn, strict=True):
                self._read(work, drafts)
        return works

    def define(self, asked: Sequence[Query]) -> pd.DataFrame:
        """`COLUMNS`, and the `first` draft."""
        return pd.DataFrame(map(self._chosen, self.drafted(asked)))

    def tables(self, asked: Sequence[Query], store: Store | None) -> Iterator[pd.DataFrame]:
        """The table of `define`, a few rows at a time. What `store` has is not written again."""
        models = [*map(model_identity, (self.settings.model, self.settings.encoder))]
        inputs = {
            "writer": [type(self).__name__, self.settings.model_dump(), models, self.seed],
            "entries": store and self.entries.key,
            "labeller": any(query.wish.shape for query in asked) and LABELLER_VERSION,
        }
        with progress("defining", len(asked)) as advance:
            for first in range(0, len(asked), TOGETHER):
                part = asked[first : first + TOGETHER]
                key, build = inputs | {"asked": fingerprint(part)}, partial(self.define, part)
                table = store.table("defined", key, build) if store else build()
                yield table.set_axis(table.index + first)
                advance(len(part))


def word_tables(
    words: str | Iterable[str],
    contexts: Each = None,
    pos: Each = None,
    glossary: object = None,
    shape: str | Sequence[str] | None = None,
    supertype: str | Sequence[str] | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    resume: bool = True,
    **settings: object,
) -> Iterator[pd.DataFrame]:
    """The table of `define_table`, a few rows at a time, as they are written."""
    asked, chosen = queries(words, contexts, pos, shape, supertype), Prompting.checked(settings)
    seed = checked_seed(seed)
    if not asked:
        yield pd.DataFrame(columns=COLUMNS)
        return
    if asked[0].wish.shape:
        english.pipeline()  # refuses now, if spaCy is missing
    writer = Lexicographer(load_entries(glossary), chosen, device, seed)
    for table in writer.tables(asked, Store() if resume and len(asked) > TOGETHER else None):
        yield table[COLUMNS]


def define_table(words: str | Iterable[str], *wishes: Any, **options: Any) -> pd.DataFrame:
    """As `define`, but a row for each word: `term`, `definition`, a `confidence` from 0 to 1,
    `alternatives`, and the `reason` if there is no definition."""
    return pd.concat(word_tables(words, *wishes, **options))


def define(
    words: str | Iterable[str],
    contexts: Each = None,
    pos: Each = None,
    glossary: object = None,
    shape: str | Sequence[str] | None = None,
    supertype: str | Sequence[str] | None = None,
    **options: Any,
) -> list[str]:
    """A definition for each word, in the style of the glossary. It can be fluently wrong.

    Where every draft fails, the text is `Missing`: empty, with a `reason`.
    `contexts`, `pos` and `supertype` are one string for all the words, or a list with one each.
    `shape` names the roles to write, such as "supertype, then purpose". `options` are `seed`,
    `device`, `resume`, and the settings of `Prompting`, such as `model` and `drafts`.
    """
    table = define_table(words, contexts, pos, glossary, shape, supertype, **options)
    for row in table[table["reason"] != ""].itertuples():
        notice(f"No definition of '{row.term}': {row.reason}.")
    return [row.definition or Missing(row.reason) for row in table.itertuples()]
