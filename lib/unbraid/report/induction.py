"""Views for notebook 11."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unbraid.definitions.roles import OUTSIDE, spans
from unbraid.report.style import GREY, colour, panels, styled

_JUDGES = {"labeller": "against our labeller", "reference": "against the reference"}


@styled
def tagging_curves(results: pd.DataFrame) -> Figure:
    rows = results[results["metric"] == "accuracy"]
    judges = list(rows["by"].unique())
    figure, axes = panels(len(judges), size=(1 + 4.2 * len(judges), 3.2), sharey=True)
    for ax, judge in zip(axes, judges, strict=True):
        for name, found in rows[rows["by"] == judge].groupby("model", sort=False):
            if name == "majority":
                ax.axhline(found["value"].iloc[0], color=GREY, ls=":", label="commonest role")
                continue
            values = found.groupby("train_size")["value"]
            sizes, ink = values.mean().index, colour(str(name))
            ax.plot(sizes, values.mean(), "o-", ms=3, label=name, color=ink)
            ax.fill_between(sizes, values.min(), values.max(), alpha=0.15, lw=0, color=ink)
        ax.set(xscale="log", xlabel="labelled definitions", title=_JUDGES[judge])
        ax.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
        ax.minorticks_off()
    axes[0].set_ylabel("words with the right role")
    axes[0].legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 0.06))
    return figure


def tagging_table(results: pd.DataFrame) -> pd.DataFrame:
    rows = results.dropna(subset="train_size").astype({"train_size": int})
    return rows.pivot_table("value", ["by", "metric", "model"], "train_size", sort=False)


def _name(label: object) -> str:
    return OUTSIDE if label == OUTSIDE else str(label).lower()


def roles_by_cluster(clusters: np.ndarray, definitions: pd.DataFrame) -> pd.DataFrame:
    """For each real role, the share of its words in each cluster; commoner roles first."""
    roles = pd.Series(np.concatenate(list(definitions["roles"]))).map(_name)
    return pd.crosstab(roles, clusters, normalize="index").loc[roles.value_counts().index]


def bracketed(tokens: Sequence[str], labels: Sequence[object]) -> str:
    found = spans(tokens, [*map(_name, labels)])
    return " ".join(f"[{label}: {' '.join(words)}]" for label, words in found)


def examples(clusters: np.ndarray, definitions: pd.DataFrame, count: int) -> pd.DataFrame:
    """The first definitions, in their real and their induced spans."""
    found = np.split(clusters, np.cumsum(definitions["tokens"].map(len)))[:count]
    rows = zip(definitions["tokens"], definitions["roles"], found, strict=False)
    return pd.DataFrame(
        {"labeller": bracketed(tokens, roles), "induced": bracketed(tokens, list(own))}
        for tokens, roles, own in rows
    )
