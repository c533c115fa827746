"""Views of the parsing probe: its scores, learning curves and trees."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from unbraid.corpora.contacts import has_contact_details
from unbraid.corpora.treebanks import Tree
from unbraid.pipeline.findings.verdicts import leads
from unbraid.report.style import GREY, RED, colour, panels, styled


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
