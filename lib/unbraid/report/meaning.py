"""Views of notebook 14: scores with intervals, structure against meaning, and clusters."""

import pandas as pd
from matplotlib.figure import Figure

from unbraid.report.display import plain, show_marked
from unbraid.report.style import colour, panels, styled


@styled
def abilities_figure(results: pd.DataFrame) -> Figure:
    """An arrow runs from raw vectors to the map that reads them."""
    figure, axes = panels(2, size=(9.5, 4), sharey=True)
    axes[1].sharex(axes[0])
    rows = results.set_index(["compared", "model", "metric"]).sort_index()
    for ax, compared in zip(axes, ("averaged", "aligned"), strict=True):
        for name in results["model"].unique():
            own = rows.loc["averaged" if name == "random" else compared, name]
            x, y = own.loc["structure"], own.loc["meaning"]
            raw = name.startswith("raw")
            ink = colour(name.removeprefix("raw, ").removesuffix("'s layers"))
            errors = {"xerr": x["high"] - x["value"], "yerr": y["high"] - y["value"]}
            style = {"color": ink, "mfc": "white" if raw else ink, "ms": 7, "label": name}
            ax.errorbar(x["value"], y["value"], fmt="o", **errors, **style)
            if name in ("syntax", "meaning"):
                start = rows.loc[compared, f"raw, {name}'s layers"]["value"]
                arrow = {"arrowstyle": "-|>", "color": ink, "shrinkA": 7, "shrinkB": 7, "ls": ":"}
                ends = (x["value"], y["value"]), (start["structure"], start["meaning"])
                ax.annotate("", *ends, arrowprops=arrow)
        ax.set(title=f"word vectors {compared}", xlabel="finds the same structure (label likeness)")
    axes[0].set_ylabel("finds the same meaning (share)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def show_clusters(clusters: pd.DataFrame) -> None:
    rows = [
        [plain(row.labels), plain(str(row.words)), plain(row.clues), *row.examples]
        for row in clusters.itertuples()
    ]
    show_marked(rows, ["labels", "words", "what marks it out", "a central word", "another"])
