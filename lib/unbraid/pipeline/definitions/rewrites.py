"""Stage: `rewrite` on test definitions, beside real spans that are pasted in by lot."""

from functools import partial

import numpy as np
import pandas as pd

from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.prompting.rewriting import (
    FACTORS,
    cut,
    drafted,
    gap,
    is_rewritten,
    real_spans,
)
from unbraid.definitions.prompting.writer import load_writer
from unbraid.definitions.splicing import HEAD, Tagged, mend_articles
from unbraid.pipeline.corpus import Corpus
from unbraid.pipeline.definitions.role_studies import fluency
from unbraid.pipeline.run import Run, means
from unbraid.runtime.hub import model_identity
from unbraid.runtime.progress import progress
from unbraid.runtime.store import fingerprint

COUNT, _TRIES = 3, 40


def _pasted(source: Tagged, factor: str, rng: np.random.Generator) -> list[str]:
    """Real spans in the same gaps, with as many tries and the same check by the labeller."""
    texts = []
    for attempt in range(_TRIES):
        place = gap(source, factor, rng, attempt)
        real = [
            each.words(span)
            for each, span in real_spans(factor)
            if each.is_before(span) == place.is_before
        ]
        real = [words for words in real if words.startswith(place.opener)] or real or ["thing"]
        texts.append(place.filled(real[rng.integers(len(real))]))
    found = cut([*dict.fromkeys(texts)])
    return [each.text for each in found if is_rewritten(source, each, factor)][:COUNT]


def keeps_the_rest(source: Tagged, written: str, factor: str) -> bool:
    """Whether every other span is in the text letter for letter, and in order."""
    rest, written = [source.words(s) for s in source.spans if s.factor != factor], written.lower()
    for words in (mend_articles(each).lower() for each in rest):
        _, found, written = mend_articles(written).partition(words)
        if not found:
            return False
    return True


def _judged(run: Run, sources: list[Tagged], factor: str) -> pd.DataFrame:
    own, rng = run.settings, np.random.default_rng(run.settings.seed)
    writer, rows = load_writer(own.defining.model.model, own.device), []
    ours = drafted(writer, sources, factor, COUNT, own.seed)
    for source, (kept, first) in zip(sources, ours, strict=True):
        methods = {"rewrite": kept, "first draft": [first], "pasted": _pasted(source, factor, rng)}
        for model, texts in methods.items():
            asked = 1 if model == "first draft" else COUNT
            row = {"model": model, "source": source.text, "distinct": len(texts) / asked}
            row["edit"] = "changed" if source.of(factor) else "added"
            for each in cut(texts):
                fits = is_rewritten(source, each, factor) and keeps_the_rest(
                    source, each.text, factor
                )
                rows.append(row | {"written": each.text, "rewritten": fits})
            rows += [row | {"written": "", "rewritten": False}] * (asked - len(texts))
    return pd.DataFrame(rows).assign(factor=factor)


def rewrites(run: Run, corpus: Corpus) -> pd.DataFrame:
    """A row for each output, missing ones too. A third of a factor's definitions lack it."""
    own, tables = run.settings, []
    pool = cut(list(corpus.up_to(own.editing.test_words).test["text"].head(2000)))
    pool = [each for each in pool if len(each.text.split()) > 3]
    model = [model_identity(own.defining.model.model), LABELLER_VERSION, own.seed]
    with progress("rewriting", len(FACTORS)) as advance:
        for number, factor in enumerate(FACTORS):
            added = 0 if factor == HEAD else own.editing.rewrites // 3
            others = [pool[i] for i in np.random.default_rng(number).permutation(len(pool))]
            sources = [each for each in others if each.of(factor)][: own.editing.rewrites - added]
            sources += [each for each in others if not each.of(factor)][:added]
            inputs = {"model": model, "texts": fingerprint([factor, [s.text for s in sources]])}
            build = partial(_judged, run, sources, factor)
            tables.append(run.store.table("rewrites", inputs, build))
            advance(1)
    return pd.concat(tables, ignore_index=True)


def summary(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Tidy rows for each method, and the fluency of the real definitions."""
    tables = [fluency(run, rows["source"].unique(), model="real")]
    for model, own in rows.groupby("model", sort=False):
        by_source = own.groupby(["factor", "source"])[["rewritten", "distinct"]].mean()
        tables += [
            means(by_source, model=model),
            fluency(run, filter(None, own["written"]), model=model),
        ]
    return pd.concat(tables, ignore_index=True).assign(part="rewrites")
