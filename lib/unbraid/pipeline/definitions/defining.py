"""Stage: what the definition models and the floors write for unseen headwords, and its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from unbraid.corpora.splits import gloss_key
from unbraid.definitions.labeller import LABELLER_VERSION, label_roles
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.definer import is_circular
from unbraid.definitions.modelling.flan import INDEX_SIZE, FlanDefiner
from unbraid.definitions.modelling.pairs import references
from unbraid.definitions.modelling.training import each_example
from unbraid.definitions.modelling.vectors import Glossary, WordVectors
from unbraid.definitions.modelling.vocabulary import PairExamples
from unbraid.definitions.modelling.word_models import SeededVAE
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.definitions.definers import Pairs, TrainedDefiner
from unbraid.pipeline.run import Columns, Run
from unbraid.runtime import english
from unbraid.runtime.config import Values
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress

_CONSTANTS = 30  # training definitions that audition for the constant floor


@dataclass(frozen=True)
class System:
    """One definition for each test headword, and the measures of them."""

    columns: Columns
    written: list[str]
    measures: dict[str, scores.Measure]

    @property
    def name(self) -> str:
        variant = self.columns.get("variant")
        return str(self.columns["model"]) + (f" ({variant})" if variant else "")

    def tidy(self) -> pd.DataFrame:
        rows = [{"metric": "distinct", "value": len(set(self.written)) / len(self.written)}]
        for metric, measure in self.measures.items():
            if not np.isnan(measure.value()):
                low, high = np.nanquantile(measure.resampled(), [0.025, 0.975])
                rows.append({"metric": metric, "value": measure.value(), "low": low, "high": high})
        return pd.DataFrame(rows).assign(**self.columns, name=self.name, words=len(self.written))


def _hypernyms(run: Run, pairs: pd.DataFrame, written: list[str]) -> list[float]:
    heads = pairs.drop_duplicates("key")
    words, parts = list(heads["word"]), [p if p in ("noun", "verb") else None for p in heads["pos"]]

    def compute() -> pd.DataFrame:
        labelled = label_roles([text or "." for text in written], parts)
        found = [
            scores.names_a_hypernym(word, each.tokens, each.roles)
            for word, each in zip(words, labelled, strict=True)
        ]
        return pd.DataFrame({"true": found})

    inputs = {
        "texts": fingerprint([words, parts, written]),
        "labeller": [LABELLER_VERSION, english.identity()],
    }
    return list(run.store.table("hypernyms", inputs, compute)["true"])


def scored_system(
    run: Run, pairs: Pairs, written: list[str], columns: Columns, **more: scores.Measure
) -> System:
    wanted = references(pairs.test)
    measures = scores.overlap(written, list(wanted.values())) | more
    copies = zip(written, wanted.values(), strict=True)
    measures["copied"] = scores.mean([gloss_key(a) in map(gloss_key, b) for a, b in copies])
    measures["circular"] = scores.mean([*map(is_circular, wanted, written)])
    measures["length"] = scores.mean([len(text.split()) for text in written])
    if run.settings.modelling.hypernyms:
        measures["true_hypernym"] = scores.mean(_hypernyms(run, pairs.test, written))
    return System(columns, written, measures)


def decodings(pairs: Pairs, trained: TrainedDefiner, methods: Sequence[str]) -> dict[str, Values]:
    """The arguments of `define` for each method. A VAE has each with two sources of z."""
    usual = round(pairs.train["text"].str.split().map(len).mean())
    long: Values = {"method": "beam", "min_words": usual}
    found = {name: long if name == "long" else {"method": name} for name in methods}
    if isinstance(trained.model, SeededVAE) and not trained.model.to_prior:
        found |= {f"{name}, prior": way | {"code": "prior"} for name, way in found.items()}
    return found


def _written(run: Run, trained: TrainedDefiner, words: list[str], way: Values) -> list[str]:
    def compute() -> pd.DataFrame:
        return pd.DataFrame({"text": trained.model.define(words, seed=seed, **way)})

    seed = run.settings.seed
    inputs = {"model": trained.key, "words": fingerprint(words), "way": way, "seed": seed}
    with progress(f"defining with {trained.columns['model']}", 1):
        return list(run.store.table("definitions", inputs, compute)["text"])


def _merit(pairs: Pairs, written: list[str]) -> float:
    """On validation. BLEU alone would turn on the few matches of four words."""
    found = scores.overlap(written, list(references(pairs.valid).values()))
    return found["bleu_corpus"].value() + found["chrf"].value()


def _perplexity(run: Run, pairs: Pairs, trained: TrainedDefiner) -> dict[str, scores.Measure]:
    model, samples = trained.model, run.settings.modelling.samples
    by_piece = isinstance(model, FlanDefiner)

    def compute() -> pd.DataFrame:
        if by_piece:
            examples: Any = model.examples(pairs.test)
            nats = each_example(model, model.loss, examples, 32)
        else:
            examples = PairExamples.of(pairs.test, model.vocabulary, model.vectors)
            nats = -each_example(model, partial(model.log_likelihood, samples=samples), examples)
        table = pd.DataFrame({"nats": nats, "lengths": examples.lengths})
        return table.groupby(pairs.test["key"].to_numpy(), sort=False).sum()

    inputs = {"model": trained.key, "test": pairs.keys["test"], "samples": by_piece or samples}
    with progress(f"perplexity of {trained.columns['model']}", 1):
        table = run.store.table("likelihoods", inputs, compute)
    measure = scores.perplexity(table["nats"].to_numpy(), table["lengths"].to_numpy())
    return {"perplexity_per_piece" if by_piece else "perplexity": measure}


def evaluate(run: Run, pairs: Pairs, trained: TrainedDefiner, name: str | None = None) -> System:
    """On the test headwords, by the named one of `decodings` or else by the best on validation."""
    methods = [name.partition(",")[0]] if name else run.settings.modelling.methods
    ways, valid = decodings(pairs, trained, methods), list(references(pairs.valid))
    if name is None and len(ways) > 1:
        name = max(ways, key=lambda each: _merit(pairs, _written(run, trained, valid, ways[each])))
    name = name or next(iter(ways))
    written = _written(run, trained, list(references(pairs.test)), ways[name])
    columns = trained.columns | {"decoding": name}
    if isinstance(trained.model, SeededVAE):
        columns["bound"] = True
    return scored_system(run, pairs, written, columns, **_perplexity(run, pairs, trained))


def floors(run: Run, pairs: Pairs) -> list[System]:
    """One definition for every word, the best on validation; and the nearest training word's."""
    words, pretrained = list(references(pairs.test)), run.settings.modelling.flan.model.pretrained

    def compute() -> pd.DataFrame:
        texts, count = pairs.train["text"].drop_duplicates(), pairs.valid["key"].nunique()
        # Typical definitions, made of common words, stand the best chance.
        common = texts.str.lower().str.split().explode()
        typical = np.log(common.map(common.value_counts())).groupby(level=0).mean()
        lengths = texts.str.split().map(len)
        fitting = typical[(lengths - lengths.mean()).abs() <= 3]
        tried = texts[(fitting if len(fitting) else typical).nlargest(_CONSTANTS).index]
        constant = max(tried, key=lambda text: _merit(pairs, [text] * count))
        vectors = WordVectors.of_pieces(load_pieces(pretrained), INDEX_SIZE)
        glossary = Glossary(vectors, pairs.train["word"], pairs.train["text"])
        nearest = [glossary.texts[row] for (row,) in glossary.nearest(words, 1)]
        return pd.DataFrame({"constant": constant, "nearest_neighbour": nearest})

    inputs = {"data": pairs.keys, "pieces": load_pieces(pretrained).checksum}
    table = run.store.table("floors", inputs, compute)
    columns = {"corpus": pairs.corpus, "variant": None}
    return [
        scored_system(run, pairs, list(table[name]), {"model": name} | columns) for name in table
    ]


def difference(first: System, second: System, metric: str) -> Columns:
    """`first` less `second`, with a paired 95% bootstrap interval over the headwords."""
    a, b = first.measures[metric], second.measures[metric]
    low, high = np.nanquantile(a.resampled() - b.resampled(), [0.025, 0.975])
    names = {"corpus": first.columns["corpus"], "model": f"{first.name} − {second.name}"}
    return names | {"metric": metric, "value": a.value() - b.value(), "low": low, "high": high}
