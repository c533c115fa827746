"""The rules by which a published claim is said to replicate, and the sweep's contrasts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import t as student

from unbraid.pipeline.findings.published import FEW_SHOT_LAS

SUPERVISED = ("dsr_vae", "cvae")
PUBLISHED = ("vae", *SUPERVISED)  # verdicts rest on these alone, whatever else a sweep holds
CONSISTENT = ("z_diff", "explicitness")  # the metrics that the paper finds improved throughout
SYNTACTIC, SEMANTIC = ["2", "4"], ["1", "3"]
# What RQ3 expects of syntactic groupings less semantic ones: modularity goes the other way.
GROUPING_SIGNS = {"z_diff": 1, "explicitness": 1, "disentanglement": 1, "modularity": -1}
LEAST_KL, FEWEST_DEFINITIONS = 1.0, 10_000

Claim = tuple[str, str, str, pd.Series]  # question, contrast, metric, values by (corpus, seed)


def interval(values: pd.Series) -> dict[str, float]:
    """The mean over seeds, with Student's 95% interval; NaN from a single seed."""
    count = values.count()
    margin = student.ppf(0.975, count - 1) * values.sem() if count > 1 else np.nan
    return {"value": values.mean(), "low": values.mean() - margin, "high": values.mean() + margin}


def pooled(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Means over seeds, with their interval. One seed keeps its interval over definitions."""
    groups = scores.groupby([*keys, "metric"], sort=False)
    table = groups[["value", "low", "high", "floor"]].mean().assign(seeds=groups["value"].count())
    table.update(groups["value"].apply(lambda values: pd.Series(interval(values))).unstack())
    return table.reset_index()


def undertrained(results: pd.DataFrame) -> pd.Series:
    """For each cell, whether its code is unused or its data scant, as on the small profiles."""
    measures = results[results["control"].isna()].pivot_table("value", "cell", "metric")
    return (measures["kl"] < LEAST_KL) | (measures["train_definitions"] < FEWEST_DEFINITIONS)


def largest(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of each model at its largest size. The role VAE's one size may vary by seed."""
    sizes = results.groupby(["corpus", "model"])["latent_size"].transform("max")
    unsized = results["latent_size"].isna() | (results["model"] == "role_vae")
    return results[(results["latent_size"] == sizes) | unsized]


def _claims(results: pd.DataFrame, grouping: str, reading: str) -> Iterator[Claim]:
    rows = results[results["reading"] == reading]
    keys = ["metric", "model", "control", "grouping", "corpus", "seed"]
    margins = rows.assign(margin=rows["value"] - rows["floor"]).set_index(keys).sort_index()
    models = set(rows["model"])

    def of(metric: str, model: str, control: str = "none", column: str = "value") -> pd.Series:
        return margins.loc[(metric, model, control, grouping), column]

    for model in (name for name in SUPERVISED if name in models):
        for metric in CONSISTENT:
            if "vae" in models:
                yield "RQ1", f"{model} − vae", metric, of(metric, model) - of(metric, "vae")
            yield "RQ2", f"{model} − floor", metric, of(metric, model, column="margin")
            if (metric, model, "length", grouping) in margins.index:
                lead = of(metric, model) - of(metric, model, "length")
                yield "RQ2", f"{model} − length", metric, lead

    published = margins.query("control == 'none' and model in @PUBLISHED")["margin"]
    by_grouping = published.groupby(["metric", "corpus", "seed", "grouping"]).mean().unstack()
    if {*SYNTACTIC, *SEMANTIC} <= set(by_grouping.columns):
        lead = by_grouping[SYNTACTIC].mean(axis=1) - by_grouping[SEMANTIC].mean(axis=1)
        for metric, sign in GROUPING_SIGNS.items():
            name = "syntactic − semantic" if sign > 0 else "semantic − syntactic"
            yield "RQ3", name, metric, sign * lead[metric]


def contrasts(results: pd.DataFrame, grouping: str, reading: str) -> pd.DataFrame:
    """A row for each difference that the paper expects to be positive, at the largest size.

    Its interval is over the seeds of the first corpus. `corpora` counts those where it is positive.
    """
    first, rows = results["corpus"].iloc[0], []
    for question, contrast, metric, values in _claims(largest(results), grouping, reading):
        by_corpus, seeds = (
            values.groupby("corpus").mean().dropna(),
            values.xs(first, level="corpus"),
        )
        rows.append(
            {"question": question, "contrast": contrast, "metric": metric, **interval(seeds)}
            | {"seeds": seeds.count(), "corpora": f"{(by_corpus > 0).sum()} of {len(by_corpus)}"}
        )
    columns = ["question", "contrast", "metric", "value", "low", "high", "seeds", "corpora"]
    return pd.DataFrame(rows, columns=columns)


def verdict(rows: pd.DataFrame, trained_enough: bool = True) -> str:
    """Of one question's contrasts."""
    if not trained_enough or rows.empty:
        return "inconclusive"
    if (rows["low"] > 0).all():
        return "replicated"
    return "not replicated" if (rows["high"] < 0).any() else "inconclusive"


def defining_verdict(differences: pd.DataFrame, needed: float = 0) -> str:
    """Whether the VAEs beat the LSTM on every measure given, from their differences to it.

    A VAE's perplexity is only an upper bound, so it can confirm the claim but never refute it.
    BLEU refutes it if an interval lies wholly below the `needed` gain.
    """
    bound = differences["metric"] == "perplexity"
    if np.where(bound, differences["high"] < 0, differences["low"] > 0).all():
        return "replicated"
    return "not replicated" if (~bound & (differences["high"] < needed)).any() else "inconclusive"


def published_readings(differences: pd.DataFrame) -> list[str]:
    """The readings of perplexity by which every model is below the LSTM, beyond its interval."""
    worst = differences.groupby("metric", sort=False)["high"].max().drop("bleu_sentence")
    return list(worst.index[worst < 0])


def unfinished_cells(results: pd.DataFrame) -> list[str]:
    """The undertrained ones among the cells that the verdicts rest on."""
    rows = largest(results)
    rows = rows[(rows["corpus"] == results["corpus"].iloc[0]) & rows["model"].isin(PUBLISHED)]
    flags = undertrained(results)
    return [cell for cell in rows["cell"].unique() if flags[cell]]


def leads(results: pd.DataFrame, rivals: Sequence[str], ours: str = "distilled") -> pd.DataFrame:
    """At each size, the lead in LAS of the input `ours` over the best rival, and its range."""
    las = results[results["metric"] == "las"].pivot_table("value", ["train_size", "seed"], "model")
    rows = {}
    for size, runs in las.groupby("train_size"):
        rival = runs[list(rivals)].mean().idxmax()
        lead = runs[ours] - runs[rival]
        rows[size] = {
            "best rival": rival,
            "lead": lead.mean(),
            "least": lead.min(),
            "most": lead.max(),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("train_size")
    if set(rivals) <= set(FEW_SHOT_LAS.index):
        table["published lead"] = (
            FEW_SHOT_LAS.loc["distilled"] - FEW_SHOT_LAS.loc[list(rivals)].max()
        )
    return table
