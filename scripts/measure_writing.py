"""The figures of docs/defining.md. Texts are stored, so a run can be stopped and repeated.

python scripts/measure_writing.py wordnet|ontology|controls|larger|shapes|rewrites SIZE [CSV]
"""

import sys
import tempfile
from dataclasses import replace
from zlib import crc32

import numpy as np
import pandas as pd

import unbraid
from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.pairs import first_words
from unbraid.definitions.modelling.prompts import read_shape
from unbraid.definitions.prompting.asking import Query, queries
from unbraid.definitions.prompting.choosing import fault
from unbraid.definitions.prompting.defining import Lexicographer
from unbraid.definitions.prompting.links import unlinked
from unbraid.definitions.prompting.rewriting import is_rewritten
from unbraid.definitions.prompting.writer import Draft
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions import prompted, rewrites
from unbraid.pipeline.run import Run

# The default judge is also the encoder that compares the drafts. This one takes no part.
OTHER_JUDGE = "sentence-transformers/all-mpnet-base-v2"
LARGER = "HuggingFaceTB/SmolLM2-1.7B"
FACTOR_OF = {role: factor for factor, roles in GROUPINGS["1"].items() for role in roles}


class ByLot(Lexicographer):
    """Is shown entries of the same pool, drawn by lot."""

    def rows(self, query: Query, count: int) -> list[int]:
        dice = np.random.default_rng(crc32(query.word.encode()))
        return list(dice.choice(np.flatnonzero(~self.entries.own(query.word)), count))


def interval(measure: scores.Measure, less: scores.Measure | None = None) -> str:
    """With its 95% bootstrap interval; of a paired difference, if `less` is given."""
    value = measure.value() - (less.value() if less else 0)
    draws = measure.resampled() - (less.resampled() if less else 0)
    return "{:.2f} ({:.2f} to {:.2f})".format(value, *np.nanquantile(draws, [0.025, 0.975]))


def compare(
    trial: prompted.Trial, texts: pd.DataFrame, confidence: pd.Series | None = None
) -> None:
    """Each column, and its gain over the first. `confidence` is that of the last."""
    other = prompted.Trial(trial.run.but({"defining.judge": OTHER_JUDGE}), trial.pairs)
    real = list(trial.wanted.values())[: len(texts)]
    print(f"{len(texts)} words; closest among {min(len(trial.wanted), prompted.AMONG)} words")
    found = {
        name: {"bleu": scores.overlap(list(texts[name]), real)["bleu_corpus"]} for name in texts
    }
    for metric, judge in {"closest": trial, "closest, other judge": other}.items():
        for name in texts:
            hits = judge.closest(list(texts[name]), range(len(texts)))
            found[name][metric] = scores.mean(list(hits))
        if confidence is not None:  # of the words that got a definition
            ranks = confidence.rank(method="first", pct=True)
            halves = [
                scores.mean(list(np.where(h, hits, np.nan))) for h in (ranks > 0.5, ranks <= 0.5)
            ]
            print(f"{metric}, by half:", *map(interval, halves), "gap", interval(*halves))
    for name, measures in found.items():
        print(f"{name}: {(texts[name] == '').sum()} missing")
        for metric, measure in measures.items():
            gain = interval(measure, found[texts.columns[0]][metric])
            print(f"  {metric}: {interval(measure)}, gain {gain}")


def quality(trial: prompted.Trial | None) -> pd.DataFrame:
    assert trial
    table = trial.table
    drafts = (Draft(unlinked(text), 0, True) for text in table["first"])
    writer, asked = trial.lexicographer, zip(queries(table["term"]), drafts, strict=True)
    faults = np.array([fault(q, draft, writer.entries, writer.shown(q)) for q, draft in asked])
    table["first, if sound"] = table["first"].where(faults == "", "")
    methods = ["first", "first, if sound", "nearest_neighbour", "define"]
    compare(trial, table[methods], table["confidence"])
    return table.assign(real=[texts[0] for texts in trial.wanted.values()])


def controls(trial: prompted.Trial) -> pd.DataFrame:
    """One greedy draft each, so that only the entries differ."""
    asked = queries(list(trial.wanted))
    table = pd.DataFrame({"nearest entries": trial.table["first"]})
    table["entries by lot"] = trial.written(asked, ByLot, drafts=1)["first"]
    table["no entries"] = trial.written(asked, entries=0, drafts=1)["first"]
    compare(trial, table)
    return table


def larger(trial: prompted.Trial, count: int) -> pd.DataFrame:
    """One greedy draft of each model, on validation words."""
    trial = prompted.Trial(
        trial.run, replace(trial.pairs, test=first_words(trial.pairs.valid, 200))
    )
    asked = queries(list(trial.wanted)[:count])
    models = (trial.settings.model.model, LARGER)
    table = pd.DataFrame({m: trial.written(asked, model=m, drafts=1)["first"] for m in models})
    compare(trial, table)
    return table


def by_method(table: pd.DataFrame, units: list[str], measures: list[str]) -> pd.DataFrame:
    """Shares of all that was asked for: a missing text fails."""
    table = table.assign(given=table["written"] != "")
    for model, rows in table.groupby("model", sort=False):
        means = rows.groupby(units)[["given", *measures]].mean()
        print(model, len(means), {name: interval(scores.mean(list(means[name]))) for name in means})
    return table


def shapes(trial: prompted.Trial) -> pd.DataFrame:
    """Judged by the role VAE's tagger, which the labeller taught but which picks nothing."""
    tagger, table = unbraid.load("role_vae", "cpu"), trial.shapes(trial.systems()[1])
    found = tagger.tagged([text or "." for text in table["written"]])
    table["tagger"] = [
        list(dict.fromkeys(span.factor for span in each.spans)) == [*map(FACTOR_OF.get, shape)]
        for each, shape in zip(found, map(read_shape, table["shape"]), strict=True)
    ]
    return by_method(table, ["word"], ["has_shape", "tagger", "closest"])


def rewritten(run: Run) -> pd.DataFrame:
    """Judged by the same tagger."""
    tagger, table = unbraid.load("role_vae", "cpu"), rewrites.rewrites(run, load_corpus(run))
    sources = tagger.tagged(list(table["source"]))
    found = tagger.tagged([text or "." for text in table["written"]])
    fits = [*map(is_rewritten, sources, found, table["factor"])]
    table["tagger"] = np.array(fits) & (table["written"] != "")
    return by_method(table, ["factor", "source"], ["rewritten", "tagger"])


def measured(part: str, size: int, out: str) -> pd.DataFrame:
    sizes = {"test_words": max(size, 200), "held_out": max(size, 2), "shaped_words": size}
    settings = {"defining": sizes, "editing": {"rewrites": size}, "modelling": {"hypernyms": False}}
    run = Run("12_defining", "laptop", settings, out)
    if part == "rewrites":
        return rewritten(run)
    if part == "ontology":
        return quality(prompted.specialist(run))
    trial = prompted.unseen_words(run, load_corpus(run))
    if part == "larger":
        return larger(trial, size)
    return {"wordnet": quality, "controls": controls, "shapes": shapes}[part](trial)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        outputs = measured(sys.argv[1], int(sys.argv[2]), folder)
    for path in sys.argv[3:]:
        outputs.to_csv(path, index=False)
