"""Views of notebook 11's results."""

import pandas as pd
from matplotlib.figure import Figure

from unbraid.report.style import GREY, colour, panels, styled

STEERING_AIMS = {"mig": 0.3, "disentanglement": 0.5, "obeyed": 0.8, "others_stay": 0.8}
STEERING_AIMS["all_others_stay"] = 0.8


def answer(results: pd.DataFrame) -> str:
    """What the model with the most labels reaches, and the plain VAE with none."""
    table = results.pivot_table("value", "labels", "metric")
    plain, ours = table.iloc[0], table.iloc[-1]
    text = (
        f"With {table.index[-1]:,} labelled definitions, MIG is **{ours['mig']:.2f}** and "
        f"disentanglement **{ours['disentanglement']:.2f}**, against the plain VAE's "
        f"{plain['mig']:.2f} and {plain['disentanglement']:.2f}. "
    )
    if "obeyed" in table:
        text += (
            f"The decoder obeys **{ours['obeyed']:.0%}** of edits. **{ours['others_stay']:.0%}** "
            f"of the other factors stay, and all of them in {ours['all_others_stay']:.0%} of "
            f"edits. The plain VAE obeys {plain['obeyed']:.0%}. "
        )
    return text + f"Reconstruction has BLEU {ours['bleu']:.1f}, against {plain['bleu']:.1f}."


@styled
def labels_figure(results: pd.DataFrame, role_counts: pd.DataFrame) -> Figure:
    """A panel for each aim, against the number of labelled definitions."""
    shown = [metric for metric in STEERING_AIMS if metric in set(results["metric"])]
    sizes, counts = sorted(results["labels"].unique()), role_counts.set_index("metric")
    figure, axes = panels(len(shown), size=(1 + 2.1 * len(shown), 3.2), sharey=True)
    for ax, metric in zip(axes, shown, strict=True):
        for model, rows in results[results["metric"] == metric].groupby("model", sort=False):
            bars = [rows["value"] - rows["low"], rows["high"] - rows["value"]]
            places = rows["labels"].map(sizes.index)
            ax.errorbar(
                places, rows["value"], bars, fmt="o-", color=colour(str(model)), label=model
            )
        ax.axhline(STEERING_AIMS[metric], color="black", lw=0.8, label="aim")
        if metric in counts.index:
            ax.axhline(counts.loc[metric, "value"], color=GREY, ls="--", lw=1, label="role counts")
            ax.axhline(rows["floor"].mean(), color="black", ls=":", lw=1, label="floor")
        ax.set_xticks(range(len(sizes)), labels=[f"{size:,.0f}" for size in sizes])
        ax.set(title=metric, xlabel="labelled definitions", ylim=(0, 1))
    axes[0].set_ylabel("score")
    keys = axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside upper center", ncols=5, frameon=False)
    return figure
