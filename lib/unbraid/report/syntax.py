"""Views of the syntax strand: closest words, projections, learning curves and trees."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from unbraid.corpora.contacts import has_contact_details
from unbraid.corpora.treebanks import Tree
from unbraid.pipeline.findings.published import CLOSEST_WORDS
from unbraid.pipeline.findings.verdicts import leads
from unbraid.report.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, colour, panels, styled

MEASURES = ["same_label", "same_head_label", "depth_correlation", "same_word", "same_position"]


def measures_table(
    results: pd.DataFrame, rows: str | list[str], subset: str = "all"
) -> pd.DataFrame:
    chosen = results[results["subset"] == subset]
    table = chosen.pivot_table("value", rows, "metric", sort=False).rename_axis(columns=None)
    return table[[name for name in [*MEASURES, "purity_80"] if name in table]]


def gains(results: pd.DataFrame, model: str = "distilled") -> pd.DataFrame:
    """A map less the raw encoder, on each subset of queries and as published."""
    tables = {s: measures_table(results, "model", s) for s in ("all", "hard", "other_position")}
    tables["published (ELMo)"] = CLOSEST_WORDS.rename({"distilled": model})
    found = {name: table.loc[model] - table.loc["raw"] for name, table in tables.items()}
    return pd.DataFrame(found).T[list(tables["all"].columns)]


@styled
def purity_figure(results: pd.DataFrame, floor: float) -> Figure:
    figure, (ax,) = panels(size=(7, 3.4))
    rows = results[results["metric"].str.startswith("purity_")]
    counts = rows["metric"].str.removeprefix("purity_").astype(int)
    for model, part in rows.groupby("model", sort=False):
        ax.plot(
            counts[rows["model"] == model], part["value"], "o-", color=colour(model), label=model
        )
    ax.axhline(floor, color="black", ls=":", label="one cluster")
    ax.set_xscale("log", base=2)
    ax.set_xticks(counts.unique(), labels=counts.unique())
    ax.set(xlabel="clusters", ylabel="purity by dependency label")
    figure.legend(loc="outside right center", frameon=False)
    return figure


@styled
def projections_figure(points: Mapping[str, np.ndarray], labels: pd.Series) -> Figure:
    """Two-dimensional points, (words, 2), coloured by the commonest labels."""
    figure, axes = panels(len(points), size=(9.5, 4.2))
    inks = (BLUE, ORANGE, GREEN, PINK, RED, SKY, "black")
    common = dict(zip(labels.value_counts().index, inks, strict=False))
    for ax, (title, xy) in zip(axes, points.items(), strict=True):
        rest = ~labels.isin(list(common))
        ax.scatter(xy[rest, 0], xy[rest, 1], s=4, color="#D0D0D0", label="other")
        for label, ink in common.items():
            ax.scatter(xy[labels == label, 0], xy[labels == label, 1], s=5, color=ink, label=label)
        ax.set(title=title, xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    handles = axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside right center", frameon=False, markerscale=3)
    return figure


def score_table(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Means over the subsets, as input by training size."""
    chosen = results[results["metric"] == metric]
    return chosen.pivot_table("value", "model", "train_size", sort=False).rename_axis(index=None)


def variations_table(results: pd.DataFrame) -> pd.DataFrame:
    """LAS of each input, and LDA's lead over the better rival with its range over the subsets."""
    parts = results.groupby("variation", sort=False)
    lead = {name: leads(rows, ["pca", "learned"], "lda").iloc[0] for name, rows in parts}
    las = results.query("metric == 'las'").pivot_table("value", "variation", "model", sort=False)
    return las.loc[[*lead]].join(pd.DataFrame(lead).T[["lead", "least", "most"]].astype(float))


@styled
def learning_curves(results: pd.DataFrame) -> Figure:
    """UAS and LAS against training size: the mean over subsets, and their range."""
    figure, axes = panels(2, size=(9.5, 3.6))
    sizes = results["train_size"].unique()
    for ax, metric in zip(axes, ("uas", "las"), strict=True):
        for model, rows in results[results["metric"] == metric].groupby("model", sort=False):
            spread = rows.groupby("train_size")["value"].agg(["mean", "min", "max"])
            ax.plot(spread.index, spread["mean"], "o-", color=colour(model), label=model, ms=4)
            ax.fill_between(
                spread.index, spread["min"], spread["max"], color=colour(model), alpha=0.15, lw=0
            )
        ax.set(xscale="log", xlabel="training sentences", ylabel=metric.upper())
        ax.minorticks_off()
        ax.set_xticks(sizes, labels=sizes)
    axes[0].legend(frameon=False)
    return figure


@styled
def trees_figure(trees: Mapping[str, Tree], right: Tree) -> Figure:
    """One sentence's trees, one under another. Arcs that differ from `right` are red and dashed."""
    figure, axes = panels(rows=len(trees), size=(10, 2.1 * len(trees)))
    private = has_contact_details(" ".join(right.words))
    words = ["…" if private else word for word in right.words]
    ends = np.cumsum([max(len(word), 5) + 2 for word in words])
    xs = ends - np.diff(ends, prepend=0) / 2
    for ax, (title, tree) in zip(axes, trees.items(), strict=True):
        top = max(abs(head - 1 - i) if head else 1 for i, head in enumerate(tree.heads)) ** 0.6
        for i, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
            same = (head, label) == (right.heads[i], right.labels[i])
            ink, dashes = (GREY, "-") if same else (RED, "--")
            ax.text(xs[i], -0.08 * top, words[i], ha="center", va="top")
            ax.plot(xs[i], 0, "v", color=ink, ms=4)
            x, height = xs[i], top * 1.1
            if head:
                tail = xs[head - 1] + np.sign(i + 1 - head)  # clear of the head's own arrowhead
                x, width, height = (xs[i] + tail) / 2, abs(xs[i] - tail), abs(head - 1 - i) ** 0.6
                ax.add_patch(Arc((x, 0), width, 2 * height, theta2=180, color=ink, ls=dashes))
            else:
                ax.plot([x, x], [0, height], color=ink, ls=dashes, lw=1)
            box = {"fc": "white", "ec": "none", "pad": 0.5}
            ax.text(x, height, label, ha="center", va="center", size=7, color=ink, bbox=box)
        ax.set(xlim=(0, ends[-1]), ylim=(-0.3 * top, 1.2 * top))
        ax.set_title(title, loc="left")
        ax.set_axis_off()
    return figure
