"""Stage: `define` on unseen headwords, shapes, senses and a specialist glossary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from unbraid.definitions import shipped
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.pairs import first_words, references, split_pairs
from unbraid.definitions.modelling.prompts import own_wish
from unbraid.definitions.prompting.asking import Query, queries
from unbraid.definitions.prompting.choosing import load_encoder
from unbraid.definitions.prompting.defining import Lexicographer
from unbraid.definitions.prompting.entries import Entries
from unbraid.pipeline.corpus import Corpus, specialist_glossary
from unbraid.pipeline.definitions.definers import Pairs, load_pairs
from unbraid.pipeline.definitions.defining import System, scored_system
from unbraid.pipeline.run import Run, means
from unbraid.runtime.errors import InputError

AMONG = 200  # headwords whose definitions compete in `closest`
SHAPES = (
    *("supertype, quality", "supertype, event", "supertype, purpose", "supertype, location"),
    *("quality, supertype", "quality, supertype, event"),
)
_METHODS = ["nearest_neighbour", "define"]


class Trial:
    """`define`, shown the training pairs, beside the nearest of those by the same retriever."""

    def __init__(self, run: Run, pairs: Pairs) -> None:
        self.run, self.pairs, self.settings = run, pairs, run.settings.defining
        self.wanted = references(pairs.test)

    @cached_property
    def lexicographer(self) -> Lexicographer:
        own = self.run.settings
        return Lexicographer(Entries(self.pairs.train), self.settings.model, own.device, own.seed)

    def written(
        self, asked: Sequence[Query], kind: type[Lexicographer] = Lexicographer, **changes: object
    ) -> pd.DataFrame:
        """The rows of `define`, with its `first` draft and the `nearest_neighbour`'s text."""
        usual, settings = self.lexicographer, self.settings.model.but(**changes)
        writer = kind(usual.entries, settings, usual.device, usual.seed)
        nearest = [usual.entries.texts[row] for query in asked for row in usual.rows(query, 1)]
        table = pd.concat(writer.tables(asked, self.run.store))
        return table.rename(columns={"definition": "define"}).assign(nearest_neighbour=nearest)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Of all the test headwords."""
        return self.written(queries(list(self.wanted)))

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        found = load_encoder(self.settings.judge, self.run.settings.device)(list(texts))
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    @cached_property
    def _real(self) -> tuple[np.ndarray, np.ndarray]:
        """The vector of each test definition, and the number of its headword."""
        texts = list(self.wanted.values())
        owners = np.repeat(np.arange(len(texts)), [*map(len, texts)])
        return self.vectors([text for each in texts for text in each]), owners

    def closest(self, written: Sequence[str], numbers: Sequence[int]) -> np.ndarray:
        """Whether each text is nearest to its own headword's definitions, among those of 200."""
        (real, owners), own = self._real, np.array(numbers)[:, None]
        cosines = np.where(own // AMONG == owners // AMONG, self.vectors(written) @ real.T, -1)
        given = np.array([*map(bool, written)])  # a missing text is never closest
        return (given & (owners[cosines.argmax(1)] == own[:, 0])).astype(float)

    def system(self, written: Sequence[str], model: str, variant: str | None = None) -> System:
        """Of texts for the first test headwords."""
        pairs = replace(self.pairs, test=first_words(self.pairs.test, len(written)))
        closest = scores.mean(list(self.closest(written, range(len(written)))))
        columns = {"model": model, "variant": variant, "corpus": pairs.corpus}
        return scored_system(self.run, pairs, list(written), {**columns}, closest=closest)

    def systems(self) -> list[System]:
        """The nearest neighbour, and `define`."""
        return [self.system(list(self.table[name]), name) for name in _METHODS]

    def greedy(self, ours: System) -> list[System]:
        """The simplest use of the model, one greedy draft; and `define` on the same words."""
        alone = self.table["first"].head(self.settings.greedy_words)
        same = ours.written[: len(alone)]
        return [self.system(list(alone), "define", "one draft"), self.system(same, "define")]

    def shapes(self, unasked: System) -> pd.DataFrame:
        """A row for each request and method. Each shape has its own nouns."""
        heads = self.pairs.test.drop_duplicates("key").reset_index()
        nouns = heads[heads["pos"] != "verb"].head(self.settings.shaped_words * len(SHAPES))
        shapes = np.resize(SHAPES, len(nouns)).tolist()
        asked = [queries(w, None, "noun", s)[0] for w, s in zip(nouns["word"], shapes, strict=True)]
        table = self.written(asked)[[*_METHODS, "first"]].rename(columns={"first": "first draft"})
        table["unasked"] = [unasked.written[i] for i in nouns.index]
        tables = []
        for model, texts in table.items():
            found = [own_wish(each.tokens, each.roles).shape for each in label_roles(texts, "noun")]
            rows = {"word": list(nouns["word"]), "shape": shapes, "model": model, "written": texts}
            rows["has_shape"] = [a == b.wish.shape for a, b in zip(found, asked, strict=True)]
            tables.append(pd.DataFrame(rows | {"closest": self.closest(texts, nouns.index)}))
        return pd.concat(tables, ignore_index=True)

    def senses(self) -> pd.DataFrame:
        """A row for each context and method: is the text nearer to its sense than to the other?"""
        rows = shipped.senses().head(2 * self.settings.ambiguous_words)
        table = self.written(queries(rows["word"], rows["context"]))[_METHODS]
        table["no context"] = np.repeat([*self.written(queries(rows["word"][::2]))["define"]], 2)
        real = self.vectors(rows["text"])
        towards = real - real[np.arange(len(rows)) ^ 1]
        return pd.concat(
            rows.assign(
                model=model,
                written=texts,
                right_sense=(texts != "") & ((self.vectors(texts) * towards).sum(1) > 0),
            )
            for model, texts in table.items()
        )


def shares(rows: pd.DataFrame, part: str) -> pd.DataFrame:
    """Tidy rows: each method's mean of each measure."""
    groups = rows.groupby("model", sort=False)
    numbers = ((model, own.select_dtypes(["bool", "number"])) for model, own in groups)
    table = pd.concat(means(n.astype(float), model=m, part=part, words=len(n)) for m, n in numbers)
    return table.assign(low=table["low"].clip(0), high=table["high"].clip(upper=1))


def unseen_words(run: Run, corpus: Corpus) -> Trial:
    """Notebook 06's test headwords, with every pair of the training split to show."""
    pairs = load_pairs(run, corpus, len(corpus.table) * 100)
    return Trial(
        run, replace(pairs, test=first_words(pairs.test, run.settings.defining.test_words))
    )


def specialist(run: Run) -> Trial | None:
    """Some terms of `data.glossary`, which the rest of it is shown for."""
    if (table := specialist_glossary(run)) is None:
        return None
    count = min(run.settings.defining.held_out, len(table) // 2)
    pairs = split_pairs(
        table.assign(split=np.where(np.arange(len(table)) < count, "test", "train"))
    )
    train, test = (pairs[pairs["split"] == name] for name in ("train", "test"))
    if min(len(train), len(test)) < 2:
        raise InputError(f"{run.settings.data.glossary} needs four or more terms with definitions.")
    return Trial(run.but({"modelling.hypernyms": False}), Pairs("glossary", train, test, test))


def drawn(trial: Trial, systems: Sequence[System], count: int) -> pd.DataFrame:
    """Outputs drawn by lot, with a verdict where this very text has been model-labelled."""
    near, ours = (each.written for each in systems)
    real = [" / ".join(texts[:2]) for texts in trial.wanted.values()]
    table = pd.DataFrame({"word": [*trial.wanted], "written": ours, "real": real, "nearest": near})
    table = table.sample(min(count, len(table)), random_state=trial.run.settings.seed)
    return table.merge(shipped.verdicts(), how="left")
