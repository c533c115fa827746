"""Views of role editing: the swap test, and the tables beside it."""

import pandas as pd
from matplotlib.figure import Figure

from unbraid.report.display import Marked, changed, plain, show_marked
from unbraid.report.style import GREY, colour, panels, styled
from unbraid.report.widget import SWAP_HEADER


def compared(results: pd.DataFrame, by: str, factors: list[str]) -> pd.DataFrame:
    """The two main measures of some factors, with a row for each value of `by` and each edit."""
    rows = results[results["factor"].isin(factors)]
    rows = rows[rows["metric"].isin(["donor_words", "rest_kept"])]
    table = rows.pivot_table("value", [by, "edit"], ["factor", "metric"], sort=False)
    table = table[sorted(table.columns, key=lambda pair: (factors.index(pair[0]), pair[1]))]
    return table.rename(index={"none": "no edit"}).rename_axis(columns=[None, None])


def fluency_table(generated: pd.DataFrame) -> pd.DataFrame:
    keys = ["source", "model", "decoding"]
    table = generated.pivot_table("value", keys, "metric", sort=False)
    judged = generated[generated["metric"] == "judge_perplexity"].set_index(keys)
    text = "{0[value]:.0f} ({0[low]:.0f}–{0[high]:.0f})".format
    table["judge_perplexity"] = judged.apply(text, axis=1)
    table = table.assign(first_text=judged["example"]).loc[judged.index]
    return table.rename(columns={"judge_perplexity": "perplexity (95%)"}).rename_axis(columns=None)


def extent_table(scores: pd.DataFrame) -> pd.DataFrame:
    metrics = ["mig", "disentanglement", "completeness", "explicitness", "z_diff"]
    table = scores.pivot_table("value", "control", "metric", sort=False)
    table.loc["floor"] = scores[scores["control"] == "none"].set_index("metric")["floor"]
    return table[metrics].rename(index={"none": "whole code"}).rename_axis(index=None, columns=None)


def ablation_table(ablations: pd.DataFrame, factor: str) -> pd.DataFrame:
    """With the swaps of one factor."""
    rows = ablations[ablations["factor"].isna() | (ablations["factor"] == factor)]
    names = {"bleu": "bleu", "kl": "kl", "judge_perplexity": "midpoints"}
    names |= {name: f"{factor}: {name}" for name in ("donor_words", "rest_kept")}
    table = rows.pivot_table("value", "ablation", "metric", sort=False).reindex(columns=list(names))
    return table.rename(columns=names).rename_axis(index=None, columns=None)


def _row(factor: str, source: str, donor: str, written: str) -> list[Marked]:
    return [plain(factor), plain(source), plain(donor), changed(written, source)]


def show_swaps(swaps: pd.DataFrame) -> None:
    rows = swaps[["factor", "source", "donor", "written"]].itertuples(index=False)
    show_marked([_row(*row) for row in rows], SWAP_HEADER)


@styled
def trade_figure(ablations: pd.DataFrame, full: pd.DataFrame, plain_vae: pd.DataFrame) -> Figure:
    """BLEU against KL, for each λ of the small models and for two full-sized ones."""
    rows = ablations[ablations["ablation"].str.match("reference|λ")]
    points = rows.pivot_table("value", "kl_weight", "metric")
    figure, (ax,) = panels(size=(6.5, 3.4))
    ax.plot(points["kl"], points["bleu"], "o-", color=colour("role_vae"), label="role_vae, small")
    for weight, point in points.iterrows():
        place = (point["kl"], point["bleu"])
        ax.annotate(
            f"λ = {weight:g}",
            place,
            (6, -11 if point["bleu"] > 20 else 0),
            textcoords="offset points",
            color=GREY,
        )
    for name, table in (("role_vae", full), ("vae", plain_vae)):
        value = table.set_index("metric")["value"]
        ax.plot(value["kl"], value["bleu"], "*", ms=11, color=colour(name), label=name)
    ax.set(xlabel="KL, nats a definition", ylabel="reconstruction BLEU", ylim=(0, 102))
    ax.margins(x=0.12)
    ax.legend(frameon=False, loc="lower right")
    return figure


def contest_table(contest: pd.DataFrame) -> pd.DataFrame:
    table = contest.pivot_table("value", "method", "metric", sort=False)
    return table.rename(columns={"judge_perplexity": "perplexity"}).rename_axis(None, axis=1)
