"""Stage: whether the role VAE still generates, where its factors lie, and what its parts add."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier

from unbraid.definitions.factors import factor_values
from unbraid.definitions.latent import LatentModel
from unbraid.definitions.measures.fluency import Judge, variety
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.definitions.editing import block_swaps, summary, swap_test
from unbraid.pipeline.run import Run, means, tidy
from unbraid.pipeline.scoring import length_scores, model_scores
from unbraid.pipeline.vaes import Trained, held_out_measures, trained_vae
from unbraid.runtime.config import Values
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress

ORDERED = ["clean", "donor_unbroken", "rest_in_order"]
_PROBE_ROWS = 12_000
_ABLATION_PAIRS = 0.3  # as a share of the main test's


def tested(run: Run, corpus: Corpus) -> Corpus:
    """The corpus with the test definitions that the role VAE's figures are taken on."""
    editing = run.settings.editing
    return replace(corpus, test=corpus.up_to(editing.test_words).test.head(editing.scored))


def _texts(run: Run, test: pd.DataFrame, model: Any, source: str, method: str) -> list[str]:
    count, seed = min(run.settings.editing.samples, len(test) // 2), run.settings.seed
    if source == "definitions":
        return list(test["text"].head(count))
    if source == "midpoints":
        codes = model.encode(test.head(2 * count)).reshape(count, 2, -1).mean(1)
    elif source == "fitted prior":
        codes = model.prior_codes(count, seed, run.settings.editing.prior_spread)
    else:
        codes = LatentModel.prior_codes(model, count, seed)
    return model.decode(codes, method=method, seed=seed)


@lru_cache(maxsize=1)
def _judge(name: str, device: str) -> Judge:
    return Judge(name, device)


def fluency(run: Run, texts: Iterable[str], **columns: object) -> pd.DataFrame:
    """A tidy row: the judge's perplexity of some texts, with its interval."""
    own, name = list(texts), run.settings.editing.judge

    def compute() -> pd.DataFrame:
        value, low, high = _judge(name, run.settings.device).perplexity(own)
        return tidy({"judge_perplexity": value}, low=low, high=high)

    inputs = {"texts": fingerprint(own), "judge": model_identity(name)}
    return run.store.table("fluency", inputs, compute).assign(**columns)


def contest(run: Run, swaps: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Tidy rows for each method's swaps: means over all the pairs, and the fluency of a sample."""
    tables = []
    for method, table in swaps.items():
        rows = table[table["edit"] == "swap"]
        some = rows.sample(min(len(rows), run.settings.editing.samples), random_state=0)
        tables += [
            means(rows[ORDERED], method=method),
            fluency(run, some["written"], method=method),
        ]
    tables.append(fluency(run, some["source"], method="no edit"))
    return pd.concat(tables, ignore_index=True).assign(model="editor", part="contest")


def _judged(
    run: Run, corpus: Corpus, trained: Trained | None, source: str, method: str
) -> pd.DataFrame:
    editing, test = run.settings.editing, tested(run, corpus).test

    def compute() -> pd.DataFrame:
        texts = _texts(run, test, trained and trained.model, source, method)
        rows = [fluency(run, texts), tidy(variety(texts))]
        return pd.concat(rows).assign(example=texts[0])

    inputs = {
        "texts": [trained and trained.key, source, method, editing.samples],
        "spread": editing.prior_spread if source == "fitted prior" else None,
        "rest": [digest(test), model_identity(editing.judge), run.settings.seed],
    }
    table = run.store.table("generation", inputs, compute)
    return table.assign(model=trained.name if trained else "real", source=source, decoding=method)


def generation(
    run: Run, corpus: Corpus, plain: Trained, ours: Trained, greedy_only: bool = False
) -> pd.DataFrame:
    """Tidy rows, with an `example`: fluency and variety of samples and of midpoints."""
    jobs: list[tuple[Trained | None, str, str]] = [
        (None, "definitions", "none"),
        (plain, "normal prior", "greedy"),
        (plain, "normal prior", "sample"),
        (ours, "fitted prior", "greedy"),
        (ours, "normal prior", "greedy"),
        (plain, "midpoints", "greedy"),
        (ours, "midpoints", "greedy"),
        (plain, "midpoints", "beam"),
        (ours, "midpoints", "beam"),
    ]
    jobs = [job for job in jobs if not greedy_only or job[2] in ("none", "greedy")]
    tables = []
    with progress("judging fluency", len(jobs)) as advance:
        for job in jobs:
            tables.append(_judged(run, corpus, *job))
            advance(1)
    return pd.concat(tables, ignore_index=True)


def extent_scores(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy scores on `extent`: of the whole code, of its two parts, and of the controls."""
    run = run.but({"scoring": {"grouping": run.settings.editing.grouping, "reading": "extent"}})
    corpus, controls = tested(run, corpus), ("none", "extents_only", "slots_only", "untrained")
    with progress("scoring the role VAE", len(controls)) as advance:
        tables = []
        for control in controls:
            tables.append(model_scores(run, corpus, trained, control))
            advance(1)
    return pd.concat([*tables, length_scores(run, corpus)], ignore_index=True)


def block_probes(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: how well a linear probe on each block tells each factor's content."""
    model, least = trained.model, run.settings.scoring.min_count
    train = corpus.up_to(run.settings.editing.test_words).train.head(_PROBE_ROWS)
    both = pd.concat([train, tested(run, corpus).test], ignore_index=True)

    def compute() -> pd.DataFrame:
        codes, rows = model.encode(both), []
        for factor, values in factor_values(both, model.grouping, "content", least).items():
            known = values.dropna()
            fit, held = known[known.index < len(train)], known[known.index >= len(train)]
            if fit.nunique() < 2 or not len(held):
                continue
            floor = float(np.mean(held == fit.mode()[0]))
            for block in model.factors:
                z = codes[:, model.block(block)]
                accuracy = (
                    RidgeClassifier(alpha=100).fit(z[fit.index], fit).score(z[held.index], held)
                )
                rows.append({"factor": factor, "block": block, "value": accuracy, "floor": floor})
        return pd.DataFrame(rows, columns=["factor", "block", "value", "floor"])

    inputs = {"model": trained.key, "data": [digest(both), len(train)], "min_count": least}
    with progress("probing blocks", 1):
        table = run.store.table("block_probes", inputs, compute)
    return table.assign(model=model.kind, metric="content_accuracy")


def ablations(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Tidy rows for smaller role VAEs that each differ from a reference in one setting."""
    own, plan = run.settings.role_vae, run.settings.editing.ablations
    variants: dict[str, Values] = {"reference": {}}
    variants |= {f"λ = {weight:g}": {"kl_weight": weight} for weight in plan.kl_weights}
    narrow = max(2, own.slot_size // 4)
    changes = {"places": False}, {"blended": 0}, {"slot_size": narrow}
    variants |= dict(zip(["no places", "no blending", f"slots of {narrow}"], changes, strict=True))
    run = run.but({"editing.training": {"epochs": plan.epochs, "validate_every": None}})
    test = swap_test(run, corpus, share=_ABLATION_PAIRS)
    small = replace(corpus, train=corpus.train.head(plan.train_size), valid=corpus.valid.head(100))
    small = replace(small, test=tested(run, corpus).test.head(max(run.settings.editing.pairs, 20)))
    tables = []
    with progress("ablations", len(variants)) as advance:
        for name, change in variants.items():
            trained = trained_vae(run, small, "role_vae", keep=False, **change)
            swaps = summary(block_swaps(run, test, trained), model="role_vae")
            swaps = swaps[(swaps["edit"] == "swap") & ~swaps["metric"].str.startswith("changed")]
            fluency = _judged(run, corpus, trained, "midpoints", "greedy")
            table = pd.concat([held_out_measures(run, small, trained), swaps, fluency])
            tables.append(table.assign(ablation=name, kl_weight=own.but(**change).kl_weight))
            advance(1)
    return pd.concat(tables, ignore_index=True)
