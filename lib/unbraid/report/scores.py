"""Disentanglement scores as a table, a figure and sentences."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from unbraid.report.style import GREY, colour, named, panels, styled

# The eight metrics, each in the direction where higher is better.
EIGHT = (
    *("z_diff", "z_min_var_accuracy", "mig", "modularity"),
    *("explicitness", "disentanglement", "completeness", "informativeness_accuracy"),
)
_MARKS = {
    "none": ("o", 0.0, "trained"),
    "untrained": ("s", 0.17, "untrained encoder"),
    "roles_withheld": ("^", -0.17, "words alone"),
    "shuffled_roles": ("D", 0.34, "shuffled roles"),
    "shuffled_in_training": ("X", -0.34, "shuffled in training only"),
    "length": ("o", 0.0, ""),
    "role_counts": ("o", 0.0, ""),
}


def wide(results: pd.DataFrame) -> pd.DataFrame:
    """Tidy results as a table of measure by model."""
    return (
        named(results).pivot_table("value", "metric", "name", sort=False).rename_axis(columns=None)
    )


def with_intervals(results: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    """A table of model by measure, as "mean ± half of the 95% interval"."""
    rows = named(results)
    margins = ((rows["high"] - rows["low"]) / 2).map(" ± {:.2f}".format).str.removesuffix(" ± nan")
    rows["text"] = rows["value"].map("{:.2f}".format) + margins
    table = rows.pivot(index="name", columns="metric", values="text")
    table = table.reindex(index=rows["name"].unique(), columns=metrics).fillna("")
    return table.rename_axis(index=None, columns=None)


@styled
def scores_figure(scores: pd.DataFrame) -> Figure:
    """A panel for each metric: every model with its interval, floor and controls."""
    scores = named(scores)
    names = list(dict.fromkeys(scores["name"]))
    figure, axes = panels(4, 2, size=(10.5, 6.4), sharey=True)
    for ax, metric in zip(axes, EIGHT, strict=True):
        for row in scores[scores["metric"] == metric].itertuples():
            if (row.control, metric) == ("length", "completeness"):
                continue  # 1 by construction, which would flatten the rest
            marker, shift, _ = _MARKS[row.control]
            y, ink = names.index(row.name) + shift, colour(row.name)
            ax.plot([row.low, row.high], [y, y], color=ink)
            ax.plot(row.value, y, marker, color=ink, mfc="white" if shift else ink, ms=5)
            ax.plot(row.floor, y, "|", color="black", ms=6)
        ax.set(xlabel=metric, yticks=range(len(names)), yticklabels=names)
    axes[0].invert_yaxis()
    keys = [
        Line2D([], [], marker=marker, color=GREY, mfc="white" if shift else GREY, label=label)
        for control, (marker, shift, label) in _MARKS.items()
        if label and control in set(scores["control"])
    ]
    keys.append(Line2D([], [], marker="|", ls="", color="black", label="floor (shuffled factors)"))
    figure.legend(handles=keys, loc="outside upper center", ncols=6, frameon=False)
    return figure
