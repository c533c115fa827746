"""Views of definition modelling."""

import pandas as pd
from matplotlib.figure import Figure

from unbraid.pipeline.findings.published import DEFINITION_MODELLING
from unbraid.report.scores import with_intervals
from unbraid.report.style import colour, panels, styled

_MEASURES = [
    "bleu_corpus",
    "chrf",
    "bleu_sentence",
    "true_hypernym",
    "distinct",
    "copied",
    "length",
]


def _perplexities(results: pd.DataFrame, keys: list[str]) -> pd.Series:
    """As text, with "≤" before a VAE's bound."""
    rows = results[results["metric"] == "perplexity"].set_index(keys, drop=False)
    sign = rows["model"].ne("lstm").map({True: "≤ ", False: ""})
    return sign + rows["value"].map("{:.1f}".format)


def systems_table(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each system of one corpus."""
    table = results.pivot_table("value", "name", "metric", sort=False)
    table = table[[name for name in _MEASURES if name in table]]
    table.insert(0, "perplexity", _perplexities(results, ["name"]))
    table.insert(0, "decoding", results.groupby("name")["decoding"].first())
    return table.fillna({"decoding": ""}).rename_axis(index=None, columns=None)


def scores_table(results: pd.DataFrame) -> pd.DataFrame:
    """The main measures of each system, with their intervals."""
    shown = ["bleu_corpus", "chrf", "closest", "true_hypernym"]
    table = with_intervals(results, [name for name in shown if name in set(results["metric"])])
    return table.rename(columns={"bleu_corpus": "BLEU", "true_hypernym": "right broader class"})


def table_six(results: pd.DataFrame) -> pd.DataFrame:
    """The published three on each corpus, beside the paper's figures."""
    keys = ["corpus", "model"]
    ours = results.pivot_table("value", keys, "metric", sort=False)
    ours = ours[["bleu_sentence", "bleu_corpus", "chrf"]]
    ours.insert(0, "perplexity", _perplexities(results, keys))
    return pd.concat(
        {"this run": ours, "published": DEFINITION_MODELLING.reindex(ours.index)}, axis=1
    )


@styled
def systems_figure(results: pd.DataFrame) -> Figure:
    """Each system's scores with their intervals; the better floor is a dotted line."""
    names = list(results["name"].unique())
    figure, axes = panels(3, size=(10, 1.2 + 0.3 * len(names)), sharey=True)
    for ax, metric in zip(axes, _MEASURES, strict=False):
        rows = results[results["metric"] == metric]
        for row in rows.itertuples():
            place, ink = names.index(row.name), colour(row.model)
            ax.plot([row.low, row.high], [place, place], color=ink)
            ax.plot(row.value, place, "o", color=ink)
        floor = rows.loc[rows["model"].isin(["constant", "nearest_neighbour"]), "value"].max()
        ax.axvline(floor, color="black", ls=":", lw=1)
        ax.set(xlabel=metric, yticks=range(len(names)), yticklabels=names)
    axes[0].invert_yaxis()
    return figure
