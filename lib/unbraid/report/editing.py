"""Views of role editing: the swap test, and the tables beside it."""

import pandas as pd
from matplotlib.figure import Figure

from unbraid.report.display import Marked, changed, plain, show_marked
from unbraid.report.style import GREY, colour, panels, styled
from unbraid.report.widget import SWAP_HEADER
from unbraid.report.widget import show_swap_widget as show_swap_widget
from unbraid.report.widget import swap_widget as swap_widget

MEASURES = ["donor_words", "donor_whole", "old_gone", "rest_kept"]


def swap_table(results: pd.DataFrame) -> pd.DataFrame:
    """One model's measures by factor, each beside its value with no edit."""
    table = results.pivot_table("value", "factor", ["metric", "edit"], sort=False)
    table = table[[(measure, edit) for measure in MEASURES for edit in ("swap", "none")]]
    table.insert(0, ("pairs", ""), results.groupby("factor")["pairs"].first())
    return table.rename(columns={"none": "no edit"}).rename_axis(index=None, columns=[None, None])


def compared(results: pd.DataFrame, by: str, factors: list[str]) -> pd.DataFrame:
    """The two main measures of some factors, with a row for each value of `by` and each edit."""
    rows = results[results["factor"].isin(factors)]
    rows = rows[rows["metric"].isin(["donor_words", "rest_kept"])]
    table = rows.pivot_table("value", [by, "edit"], ["factor", "metric"], sort=False)
    table = table[sorted(table.columns, key=lambda pair: (factors.index(pair[0]), pair[1]))]
    return table.rename(index={"none": "no edit"}).rename_axis(columns=[None, None])


def change_matrix(results: pd.DataFrame) -> pd.DataFrame:
    """Edited factor by changed factor: the share of its words lost, beyond what no edit loses."""
    rows = results[results["metric"].str.startswith("changed_")]
    tables = {
        edit: part.pivot_table("value", "factor", "metric", sort=False)
        for edit, part in rows.groupby("edit")
    }
    table = (tables["swap"] - tables["none"]).rename(columns=lambda name: name[len("changed_") :])
    factors = list(dict.fromkeys(rows["factor"]))
    return table.reindex(index=factors, columns=factors).clip(lower=0)


def fluency_table(generated: pd.DataFrame) -> pd.DataFrame:
    keys = ["source", "model", "decoding"]
    table = generated.pivot_table("value", keys, "metric", sort=False)
    judged = generated[generated["metric"] == "judge_perplexity"].set_index(keys)
    text = "{0[value]:.0f} ({0[low]:.0f}–{0[high]:.0f})".format
    table["judge_perplexity"] = judged.apply(text, axis=1)
    table = table.assign(first_text=judged["example"]).loc[judged.index]
    return table.rename(columns={"judge_perplexity": "perplexity (95%)"}).rename_axis(columns=None)


def fluency_verdict(generated: pd.DataFrame) -> str:
    """The role VAE against the plain one, both decoded greedily."""
    rows = generated[generated["decoding"] == "greedy"]
    values, sentences = rows.pivot_table("value", ["model", "source"], "metric"), []
    for what, own, other in (("samples", "fitted prior", "normal prior"), ("midpoints",) * 3):
        a, b = values.loc["role_vae", own], values.loc["vae", other]
        fluent = "at least as" if a["judge_perplexity"] <= b["judge_perplexity"] else "less"
        varied = "at least as" if a["distinct_bigrams"] >= b["distinct_bigrams"] else "less"
        sentences.append(f"its {what} are {fluent} fluent and {varied} varied")
    return f"Beside the plain VAE, and decoded greedily, {'; '.join(sentences)}."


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
