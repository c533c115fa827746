"""Views of a sweep's scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import t as student

from unbraid.pipeline.findings.controls import CLAIMS, EFFECT
from unbraid.pipeline.findings.published import DISENTANGLEMENT
from unbraid.pipeline.findings.verdicts import pooled
from unbraid.report.display import quoted
from unbraid.report.scores import EIGHT
from unbraid.report.style import GREY, colour, panels, styled

_SHORT = {
    "z_min_var_accuracy": "z_min_var",
    "informativeness_accuracy": "informativeness",
    "z_min_var_error": "z_min_var ↓",
    "informativeness_error": "informativeness ↓",
}
_APPEARS = {
    "yes": "We see that too",
    "no": "We find the opposite",
    "unclear": "This run cannot tell",
}
_CONTROLS = {
    "untrained": "an untrained encoder",
    "shuffled_roles": "a twin that is given the wrong roles",
    "shuffled_in_training": "a twin that was trained on the wrong roles",
    "role_counts": "a count of the roles",
    "words alone": "the baseline, once the labels are withheld",
    "length": "the length alone",
}


def training_table(results: pd.DataFrame, undertrained: pd.Series) -> pd.DataFrame:
    keys, measures = ["corpus", "model"], results[results["control"].isna()]
    table = measures.pivot_table("value", keys, "metric", sort=False)
    table = table[["train_definitions", "epochs", "reconstruction", "kl", "bleu", "late_gain"]]
    flags = measures.drop_duplicates("cell").set_index(keys)["cell"].map(undertrained)
    table["undertrained"] = flags.groupby(keys).agg(lambda each: f"{each.sum()} of {len(each)}")
    table["late_gain"] = table["late_gain"].map("{:.1%}".format)
    table["epochs"] = table["epochs"].map("{:g}".format)
    return table.rename_axis(columns=None)


def answer_sentences(answers: pd.DataFrame, differences: pd.DataFrame) -> str:
    """A line for each claim: whether it appears, by how much, and which controls undo it."""
    lines = []
    for question, row in answers.iterrows():
        effects = differences[
            (differences["question"] == question) & (differences["control"] == EFFECT)
        ]
        sizes = effects.groupby("metric", sort=False)["value"].mean()
        line = f"- The paper says that **{CLAIMS[str(question)]}**. {_APPEARS[row['appears']]}"
        line += f": the lead on z-diff is {sizes['z_diff']:+.2f}." if "z_diff" in sizes else "."
        own = differences[(differences["question"] == question) & (differences["high"] < 0)]
        if row["appears"] == "yes" and len(own):
            worst = own.loc[own["value"].idxmin()]
            line += f" But {quoted(worst['contrast'].split()[0])} trails "
            line += f"{_CONTROLS[worst['control']]} by {-worst['value']:.2f} on {worst['metric']}."
        elif row["appears"] == "yes":
            line += " It beats the controls" + ("." if row["survives"] == "yes" else " in part.")
        lines.append(line)
    return "\n".join(lines)


def table_four(scores: pd.DataFrame) -> pd.DataFrame:
    """By corpus and model: the paper's row, ours, half of its 95% interval, and its floor."""
    rows, table = {}, pooled(scores, ["corpus", "model"])
    for key, own in table.groupby(["corpus", "model"], sort=False):
        ours = own.set_index("metric").loc[DISENTANGLEMENT.columns]
        if key in DISENTANGLEMENT.index:
            rows[*key, "published"] = DISENTANGLEMENT.loc[key]
        rows[*key, "this run"] = ours["value"]
        rows[*key, "±"] = (ours["high"] - ours["low"]) / 2
        rows[*key, "floor"] = ours["floor"]
    return pd.DataFrame(rows).T.rename(columns=_SHORT).rename_axis(columns=None)


def over_seeds(scores: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """The eight metrics as "mean ± half of Student's 95% interval", or the value of one seed."""
    groups = scores.groupby([*rows, "metric"], sort=False)["value"]
    margins = groups.sem() * student.ppf(0.975, (groups.count() - 1).clip(lower=1))
    text = groups.mean().map("{:.2f}".format)
    text += margins.map(lambda margin: "" if np.isnan(margin) else f" ± {margin:.2f}")
    table = text.unstack("metric").reindex(text.index.droplevel("metric").unique())
    return table[list(EIGHT)].rename(columns=_SHORT).rename_axis(columns=None)


@styled
def margins_figure(scores: pd.DataFrame, x: str, label: str) -> Figure:
    """A panel for each metric: each model's lead over its floor, by the column `x`.

    Lines join means over corpora, and small dots are the corpora's own means over seeds.
    """
    scores = scores.assign(margin=scores["value"] - scores["floor"])
    means = scores.groupby(["metric", "model", x, "corpus"])["margin"].mean()
    ticks, models = sorted(scores[x].unique()), list(scores["model"].unique())
    figure, axes = panels(4, 2, size=(10.5, 5.2))
    for ax, metric in zip(axes, EIGHT, strict=True):
        for number, model in enumerate(models):
            table = means[metric, model].unstack("corpus").reindex(ticks)
            places = np.arange(len(ticks)) + 0.08 * (number - (len(models) - 1) / 2)
            ax.plot(places, table, ".", color=colour(model), alpha=0.45, ms=4)
            ax.plot(places, table.mean(axis=1), "o-", color=colour(model), label=model, ms=4)
        ax.axhline(0, color="black", ls=":", lw=1, label="floor")
        ax.set_xticks(range(len(ticks)), labels=list(map(str, ticks)))
        ax.set(title=_SHORT.get(metric, metric), xlabel=label if ax in axes[4:] else "")
    for ax in axes[::4]:
        ax.set_ylabel("score − floor")
    keys = axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside upper center", ncols=5, frameon=False)
    return figure


@styled
def epochs_figure(scores: pd.DataFrame, metrics: Sequence[str]) -> Figure:
    """A panel for each metric: each model by `epoch`, with the role counts' level drawn in."""
    figure, axes = panels(len(metrics), size=(10.5, 3.2))
    for ax, metric in zip(axes, metrics, strict=True):
        rows = scores[scores["metric"] == metric]
        widths = sorted(rows["hidden_size"].dropna().unique())
        for (model, width), own in rows.groupby(["model", "hidden_size"], sort=False):
            ink, means = colour(str(model)), own.groupby("epoch")["value"].mean()
            ax.plot(own["epoch"], own["value"], ".", color=ink, alpha=0.45, ms=4)
            line = "-" if width == widths[0] else "-."
            ax.plot(means, line, color=ink, label=f"{model}, {width:.0f} wide")
        counts = rows.loc[rows["control"] == "role_counts", "value"].mean()
        ax.axhline(counts, color=GREY, ls="--", lw=1, label="role counts")
        ax.axhline(rows["floor"].mean(), color="black", ls=":", lw=1, label="floor")
        ax.set(title=metric, xlabel="epoch")
    axes[0].set_ylabel("score")
    keys = axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside upper center", ncols=5, frameon=False)
    return figure


def by_epoch(results: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Of `scores`, the role counts and the cells with earlier epochs. Epoch 0 is `untrained`."""
    earlier = scores["control"] == "earlier_epoch"
    rows = scores[scores["cell"].isin(scores.loc[earlier, "cell"])]
    last = results[results["metric"] == "epochs"].set_index("cell")["value"]
    parts = [
        rows[rows["control"] == "untrained"].assign(epoch=0),
        scores[earlier],
        rows[rows["control"] == "none"].assign(epoch=lambda own: own["cell"].map(last)),
    ]
    return pd.concat([*parts, scores[scores["control"] == "role_counts"]])
