# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   language_info:
#     name: python
# ---

# %% [markdown]
# # 5. Do role labels make the codes more disentangled?
#
# A code is **disentangled** if each dimension follows one factor, such as whether a definition names a place.
# Carvalho et al. (2023) measure that with eight metrics, and report that training with role labels helps. We
# repeat their test. Their supervised encoders are handed the labels from which the factors are computed, so we
# also ask what is left when they read the words alone.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data`, `sweep`, `scoring`, `vae`, `training`, `role_vae`,
# `editing.grouping`, `editing.training` and `editing.train_words`. To change one, type it in the parameters cell and
# run all cells again, as in `settings = {"sweep.more_seeds": [1, 2]}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression

import unbraid
from unbraid import metrics
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.finding import Claim
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import held_out_factors, length_scores, role_count_scores
from unbraid.pipeline.stored import stored
from unbraid.pipeline.sweep.cells import cells
from unbraid.report import plots, style
from unbraid.report.display import listed, quoted, say, show_source, show_table
from unbraid.runner.sweep import sweep_results

run = Run("05_metrics", profile, settings, out)

# %% [markdown]
# ## z-diff, on a toy
#
# Each metric takes the codes $z$ of held-out definitions and their factors $y_1 \dots y_K$. The paper's clearest gain is
# on **z-diff** (Higgins et al. 2017). Draw $L$ pairs that agree on one factor $k$, and average their differences:
#
# $$d = \frac{1}{L} \sum_{l=1}^{L} \big|\, z^{(l)} - z'^{(l)} \big|, \qquad y_k^{(l)} = y_k'^{(l)}.$$
#
# If some dimensions follow factor $k$, then $d$ is small there. The score is how often a linear classifier can tell $k$
# from $d$. It is tested on other rows than it learns from, or noise would score well.


# %%
def z_diff(z, y, rng, points=40, pairs=16):
    def difference(k, rows):
        some = rng.choice(rows, pairs)
        alike = [rng.choice(rows[(y[rows, k] == y[i, k]) & (rows != i)]) for i in some]
        return np.abs(z[some] - z[alike]).mean(axis=0)

    fixed = np.repeat(range(y.shape[1]), points)
    train, test = ([difference(k, rows) for k in fixed] for rows in np.split(np.arange(len(z)), 2))
    return LogisticRegression().fit(train, fixed).score(test, fixed)


# %% [markdown]
# Take three independent factors and three codes for them. The first gives each factor a dimension. The second is the
# first, rotated: all the information is there, but every dimension mixes the factors. The third is noise.

# %%
rng = np.random.default_rng(run.settings.seed)
y = rng.integers(4, size=(1000, 3))
aligned = y + rng.normal(scale=0.1, size=y.shape)
toys = {"aligned": aligned, "rotated": aligned @ (np.eye(3) - 2 / 3)}
toys["noise"] = rng.normal(size=y.shape)
scored = {
    name: unbraid.score(z, y, protocol=run.settings.scoring.protocol) for name, z in toys.items()
}
toy = pd.DataFrame({name: table["value"] for name, table in scored.items()})
toy.loc["z_diff, as above"] = [z_diff(z, y, rng) for z in toys.values()]
show_table(toy.assign(floor=scored["noise"]["floor"]), digits=2)

# %% [markdown]
# The last column is the **floor**: the same metric after the factors' rows have been shuffled. It is seldom zero, and a
# score is evidence only by its distance from it. Compare what the rotation does to z-diff and to MIG: z-diff mostly
# shows that a code holds the factors, and says less of whether it keeps them apart. The other metrics ask:
#
# | Metric | Its question | Source |
# |---|---|---|
# | z-min-var | When a factor is held fixed, does the dimension that varies least give it away? | Kim and Mnih 2018 |
# | MIG | Does one dimension know much more about a factor than any other does? | Chen et al. 2018 |
# | modularity | Does each dimension know about one factor only? | Ridgeway and Mozer 2018 |
# | explicitness | Can a linear classifier read a factor's value from the code? | the same |
# | disentanglement | Does a random forest use each dimension for one factor only? | Eastwood and Williams 2018 |
# | completeness | Does it need only one dimension for each factor? | the same |
# | informativeness | How often does it predict the factor's value? | the same |
#
# The mutual information gap (MIG) is the strictest. With $j_1$ and $j_2$ the two dimensions that say most about $y_k$,
#
# $$\mathrm{MIG} = \frac{1}{K} \sum_k \frac{I(z_{j_1}; y_k) - I(z_{j_2}; y_k)}{H(y_k)}.$$

# %%
show_source(metrics.mutual_information_gap)

# %% [markdown]
# ## The models
#
# Each model is a **cell** of a sweep: one corpus, kind, latent size and seed, trained and scored by a run of
# `notebooks/cell.ipynb`. The *main* cells have the profile's width. The *wide* ones, if the profile has any, have the
# published width and batch, and up to the published twenty epochs. A model keeps the weights that validated best, so a
# profile may stop it once validation worsens. These are the means over the cells of the first corpus at the largest latent size.

# %%
sweep, planned = sweep_results(run), cells(run.settings)
own = run.but(planned[0].changes(run.settings))
corpus, scoring = load_corpus(own), own.settings.scoring
sets = sweep["variant"].eq("wide").map({False: "main", True: "wide"})
width = sweep.groupby(sets)["hidden_size"].transform("first").astype(str)
sweep["cells"] = sets + " (" + width + ")"
first = sweep[(sweep["corpus"] == corpus.name) & sweep["controlled"]]
measured = first[first["control"].isna() & (first["variant"] != "shuffled")]
training = measured.pivot_table("value", ["cells", "model"], "metric")
training["seeds"] = measured.groupby(["cells", "model"])["seed"].nunique()
shown = ["seeds", "train_definitions", "epochs", "best_epoch", "reconstruction", "kl", "bleu"]
show_table(training.reindex(columns=shown), 1)

# %%
missing, old = len(planned) - sweep["cell"].nunique(), sweep.query("outdated")["cell"].nunique()
if missing:
    say(f"Of the sweep's {len(planned)} cells, {missing} have not been trained.")
if old:
    say(
        f"{old} cells were scored before explicitness and z-min-var were corrected, and kept no "
        "codes and no best epoch. They are left out of those two metrics, and count in the other six."
    )

# %% [markdown]
# ## The real factors
#
# The paper does not say what a factor's value is. The authors' later code takes the sequence of its role labels, which we
# call the `pattern` **reading**, and lead with. It could also be how long its span is (`extent`), or the class of its
# head word (`content`). The metrics were designed for independent factors, and these are not: a dimension that follows
# one must say something about the others.

# %%
grouping = first["grouping"].dropna().iloc[0]
scores = first[first["grouping"] == grouping]
reading = "pattern" if "pattern" in set(scores["reading"]) else scoring.reading
factors = held_out_factors(own.but({"scoring.reading": reading}), corpus)
association = {"": metrics.factor_association(factors)}
run.figure(
    "factors",
    plots.heat_maps(association, "factor", "factor", "normalised mutual information"),
    f"Association between the factors in {len(factors):,} test definitions, under the "
    f"{reading} reading: 0 is independence and 1 identity.",
)

# %% [markdown]
# Two codes need no model. One is a definition's length. The other counts its words of each role, and is a **ceiling**:
# the factors are computed from the roles, so it has been told the answer, with a dimension for each role. It does not bound
# every metric, as a code with many dimensions for a factor can pass it on z-diff.

# %%
views = [own.but({"scoring.reading": name}) for name in scores["reading"].unique()]
baselines = pd.concat(f(view, corpus) for view in views for f in (role_count_scores, length_scores))
both = pd.concat(
    [scores, baselines.assign(cells="no model", control="none", seed=own.settings.seed)]
)
authors = both[both["reading"] == reading]

# %% [markdown]
# ## Beside the published scores (the paper's Table 4)
#
# The paper marks z-min-var and informativeness as errors, so lower is better there. Its figures come from another labeller,
# and have no floor: one that lies near our floor may be chance. Ours are means over the seeds above, and
# [the results file](../results/05_metrics.csv) has each with its interval.

# %%
eight = ["z_diff", "z_min_var_error", "mig", "modularity", "explicitness", "disentanglement"]
eight += ["completeness", "informativeness_error"]
published = {
    ("wordnet", "vae"): [0.700, 0.482, 0.067, 0.793, 0.519, 0.022, 0.013, 0.364],
    ("wordnet", "dsr_vae"): [0.691, 0.503, 0.057, 0.804, 0.532, 0.021, 0.013, 0.361],
    ("wordnet", "cvae"): [0.770, 0.532, 0.059, 0.765, 0.527, 0.031, 0.017, 0.399],
    ("wiktionary", "vae"): [0.597, 0.400, 0.112, 0.535, 0.584, 0.014, 0.013, 0.377],
    ("wiktionary", "dsr_vae"): [0.619, 0.385, 0.095, 0.424, 0.593, 0.011, 0.013, 0.373],
    ("wiktionary", "cvae"): [0.635, 0.430, 0.065, 0.629, 0.616, 0.013, 0.011, 0.385],
    ("wikipedia", "vae"): [0.575, 0.398, 0.046, 0.771, 0.545, 0.007, 0.007, 0.375],
    ("wikipedia", "dsr_vae"): [0.630, 0.386, 0.041, 0.745, 0.557, 0.007, 0.007, 0.373],
    ("wikipedia", "cvae"): [0.647, 0.420, 0.037, 0.757, 0.600, 0.005, 0.004, 0.374],
}
published = pd.DataFrame(published, eight).T


# %%
def show_table_four(rows, name):
    rows = rows[rows["control"] == "none"]
    table = rows.pivot_table("value", ["cells", "model"], "metric").reindex(columns=eight)
    table.loc[("no model", "floor"), :] = (
        rows.dropna(subset="cell").groupby("metric")["floor"].mean()
    )
    theirs = published[published.index.get_level_values(0) == name]
    show_table(pd.concat([table, theirs.rename({name: "published"})]), digits=2)
    say(f"On {quoted(name)}, with grouping {grouping} and the `{reading}` reading.")


show_table_four(authors, corpus.name)
others = sweep.query("controlled and grouping == @grouping and reading == @reading")
for name, rows in others[others["corpus"] != corpus.name].groupby("corpus"):
    show_table_four(rows, name)

# %% [markdown]
# ## Learning, or passing the labels on?
#
# Each control takes one thing away from a model.
#
# | Control | What it is |
# |---|---|
# | `roles_withheld` | The trained model reading words alone, which it never did in training |
# | `untrained` | The same encoder with fresh weights, given the roles |
# | `shuffled_roles` | A twin that is trained and scored with the roles of other definitions of the same length |
# | `shuffled_in_training` | That twin, given the right roles when it is scored |


# %%
def show_controls(metric):
    rows = both[(both["metric"] == metric) & (both["control"] != "earlier_epoch")]
    table = rows.pivot_table("value", ["cells", "model", "control"], "reading")
    show_table(table[sorted(table, key=reading.__ne__)], digits=2)


show_controls("z_diff")

# %% [markdown]
# A supervised model's **lead** is its z-diff less the plain VAE's, seed by seed. The share of it that **remains** on words
# alone cannot be the labels passed on. The model with separate posteriors, which is the paper's own equations, reads only
# words to begin with. Intervals are Student's, over three seeds or more: over two, one would reach six times their distance
# to either side. `least` and `most` are the leads of single seeds.


# %%
def interval(values):
    values = values.dropna()
    half = student.ppf(0.975, len(values) - 1) * values.sem() if len(values) > 2 else np.nan
    mean = values.mean()
    return {"value": mean, "low": mean - half, "high": mean + half, "count": len(values)}


def by_seed(rows, model, control="none", metric="z_diff", column="value"):
    chosen = rows.query("model == @model and control == @control and metric == @metric")
    return chosen.groupby("seed")[column].mean()


# %%
leads = []
for name, model in training.index:
    rows = authors[authors["cells"] == name]
    plain, given = by_seed(rows, "vae"), by_seed(rows, model)
    alone = by_seed(rows, model, "roles_withheld").combine_first(given)
    if model != "vae" and (lead := given - plain).count():
        each = {"least": lead.min(), "most": lead.max(), "on words alone": (alone - plain).mean()}
        leads.append({"cells": name, "model": model, **interval(lead), **each})
columns = ["cells", "model", "value", "low", "high", "least", "most", "count", "on words alone"]
leads = pd.DataFrame(leads, columns=columns).set_index(["cells", "model"])
leads["remains"] = (leads["on words alone"] / leads["value"][leads["value"] > 0]).clip(0, 1)
show_table(leads.rename(columns={"value": "lead", "count": "seeds"}), digits=2)

# %% [markdown]
# If the profile has other corpora, here is z-diff on each of them, with the roles and without.

# %%
compared = others.query("metric == 'z_diff' and control in ['none', 'roles_withheld']")
compared = compared[compared["variant"].isna()]
if compared["corpus"].nunique() > 1:
    show_table(compared.pivot_table("value", ["model", "control"], "corpus"), digits=2)
    epochs = sweep.query("metric == 'epochs' and variant.isna()").groupby("corpus")["value"].max()
    spans = listed(f"{count:.0f} on {quoted(name)}" for name, count in epochs.items())
    say(f"The main cells, under the `{reading}` reading. Their epochs are {spans}.")

# %% [markdown]
# Would longer training change it? Some cells are also scored on the way.

# %%
early = scores[(scores["control"] == "earlier_epoch") & (scores["metric"] == "z_diff")]
if len(early):
    show_table(early.pivot_table("value", ["cells", "model"], "epoch").rename(columns=int), 2)
    say(f"z-diff after so many epochs, under the `{scoring.reading}` reading.")

# %% [markdown]
# ## Sizes and groupings (the paper's Figure 5)
#
# The paper finds that small codes do worse, and that groupings by syntax (2 and 4) do better than those by meaning (1 and 3),
# except in modularity. Chance differs with the number of factors and of dimensions, so we give each score's **margin** over its
# own floor. Sizes come from the main cells, and groupings from the widest cells that have three seeds.


# %%
@style.styled
def margins_figure(rows, x, shown=("z_diff", "mig", "modularity", "disentanglement")):
    figure, axes = style.panels(2, 2, size=(7, 5))
    for ax, metric in zip(axes, shown, strict=True):
        table = rows[rows["metric"] == metric].pivot_table("margin", x, "model")
        for model, line in table.rename(lambda tick: str(tick).removesuffix(".0")).items():
            ax.plot(line, "o-", color=style.colour(model), label=model, ms=4)
        ax.axhline(0, color="black", ls=":", lw=1, label="floor")
        ax.set(title=metric, xlabel=x.replace("_", " "), ylabel="score − floor")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


# %%
sweep["margin"] = sweep["value"] - sweep["floor"]
repeated = training.query("seeds > 2").index.get_level_values("cells")
deciding = max(repeated, default=training.index[-1][0])
seen = sweep.query("corpus == @corpus.name and control == 'none' and reading == @scoring.reading")
seen = seen[seen["model"].isin(run.settings.sweep.models)]
sized = seen.query("variant.isna() and grouping == @grouping and model != 'role_vae'")
grouped = seen.query("cells == @deciding and controlled")
about = f"{len(corpus.test):,} test definitions, under the {scoring.reading} reading"
for x, rows in {"latent_size": sized, "grouping": grouped}.items():
    if rows[x].nunique() > 1:
        width, seeds = rows["hidden_size"].iloc[0], rows["seed"].nunique()
        over = "one seed" if seeds == 1 else f"means over up to {seeds} seeds"
        run.figure(x, margins_figure(rows, x), f"Models {width:.0f} wide, on {about}; {over}.")

# %% [markdown]
# ## The paper's claims
#
# Each comes to some differences that should be positive. All but size are judged on those widest cells, and the first two
# on z-diff and explicitness, which the paper finds improved throughout. Groupings and size take the metrics of the figures as
# well, and for size the interval is over the small models. A claim
# is *replicated* if every interval lies above zero, as does any difference with too few seeds for one. It holds *in part* if
# some intervals do, and is *not replicated* if none does and some lie below.
# Models that saw under 10,000 definitions, or ignore their codes, decide nothing.

# %%
rows, gaps = authors[authors["cells"] == deciding], {}
for model in ("dsr_vae", "dsr_vae (separate)", "cvae"):
    for metric in ("z_diff", "explicitness"):
        ours, plain = (by_seed(rows, each, metric=metric) for each in (model, "vae"))
        floor = by_seed(rows, model, metric=metric, column="floor")
        length = by_seed(authors, "length", metric=metric).mean()
        gaps["supervision", f"{model} − vae", metric] = ours - plain
        gaps["factors", f"{model} − floor", metric] = ours - floor
        gaps["factors", f"{model} − length", metric] = ours - length

# %%
three = ["vae", "dsr_vae", "cvae"]
for metric in ("z_diff", "explicitness", "mig", "disentanglement", "modularity"):
    chosen = "metric == @metric and model in @three"
    by = grouped.query(chosen).pivot_table("margin", "seed", "grouping")
    if {*"1234"} <= set(by):
        syntactic = (by["2"] + by["4"] - by["1"] - by["3"]) / 2
        if metric == "modularity":
            gaps["exception", "semantic − syntactic", metric] = -syntactic
        else:
            gaps["groupings", "syntactic − semantic", metric] = syntactic
    by = sized.query(chosen).pivot_table("margin", "model", "latent_size")
    if by.shape[1] > 1:
        gaps["size", "largest − small", metric] = (
            by.iloc[:, :-1].rsub(by.iloc[:, -1], axis=0).stack()
        )
contrasts = pd.DataFrame({key: interval(values) for key, values in gaps.items()}).T.sort_index()
contrasts = contrasts.rename_axis(["claim", "model", "metric"]).query("count > 0").reset_index()
show_table(contrasts.astype({"count": int}), digits=2, index=False)


# %%
def replicates(rows):
    if (rows["low"] > 0).any():
        return "replicated" if (rows["low"].fillna(rows["value"]) > 0).all() else "in part"
    return "not replicated" if (rows["high"] < 0).any() else "inconclusive"


judged = training.loc[deciding].reindex(three).dropna(how="all")
sound = judged["train_definitions"].min() >= 10_000 and judged["kl"].min() >= 1
theirs = published["z_diff"].unstack()
theirs = theirs[["dsr_vae", "cvae"]].sub(theirs["vae"], axis=0).stack()
stated = {
    "supervision": (
        "Role labels improve disentanglement",
        f"z_diff {min(theirs):+.2f} to {max(theirs):+.2f}",
        "z_diff",
    ),
    "factors": ("Roles are meaningful generative factors", "scores with no floor", "z_diff"),
    "groupings": ("Groupings by syntax do better than those by meaning", "a bar chart", "z_diff"),
    "exception": ("In modularity, groupings by meaning do better", "a bar chart", "modularity"),
    "size": ("Small codes are less disentangled", "a bar chart", "z_diff"),
}

# %%
claims = []
for key, (claim, said, main_metric) in stated.items():
    rows = contrasts[contrasts["claim"] == key]
    found = [
        f"{metric} " + " to ".join(dict.fromkeys(f"{v:+z.2f}" for v in (min(gains), max(gains))))
        for metric, gains in rows.groupby("metric")["value"]
    ]
    described = {
        "published": said,
        "found": "; ".join(reversed(found)) or "no such cells",
        "verdict": replicates(rows) if sound else "inconclusive",
        "value": rows["value"][rows["metric"] == main_metric].mean(),
    }
    claims.append(Claim(source="Carvalho et al.", claim=claim, **described))
show_table(pd.DataFrame(map(dict, claims)).drop(columns=["source", "value"]), index=False)

# %% [markdown]
# ## Anyone's encoder
#
# `unbraid.audit` puts any text encoder through the same metrics. These read words alone, and were never told of roles.


# %%
@stored
def audited(encoder, test, scoring, seed, device):
    how = {"size": len(test), "seed": seed, "device": device, "protocol": scoring.protocol}
    table = unbraid.audit(encoder, test, scoring.grouping, scoring.reading, **how)
    return pd.DataFrame(
        table[["value", "low", "high", "floor", "untrained"]].reset_index().to_dict()
    )


test, audits = corpus.test.head(run.settings.sweep.audited), []
for encoder in run.settings.sweep.encoders:
    table = audited(
        encoder, test, scoring.but(reading=reading), run.settings.seed, run.settings.device
    )
    named = {"model": encoder.rstrip("/").rpartition("/")[2], "reading": reading, "part": "audit"}
    audits.append(table.drop(columns="untrained").assign(control="none", **named))
    audits.append(table[["metric"]].assign(value=table["untrained"], control="untrained", **named))
if audits:
    show_table(pd.concat(audits).pivot_table("value", ["model", "control"], "metric")[eight], 2)

# %% [markdown]
# For the answer at the top, a lead counts if it is over 0.05 and its interval, or else every seed's lead, is above zero.
# "Most" of it remains if more than half does.


# %%
def verdict(leads):
    clear = leads[(leads["value"] > 0.05) & (leads["low"].fillna(leads["least"]) > 0)]
    if clear.empty:
        return "In this run, role labels give no clear lead on z-diff."
    raised = "Role labels raise z-diff" + ("" if len(clear) == len(leads) else " in some models")
    if (clear["remains"] > 0.5).all():
        return f"{raised}, and most of the lead remains on words alone."
    if (clear["remains"] > 0.5).any():
        return f"{raised}; how much of the lead remains on words alone depends on the model."
    return f"{raised}, but most of the lead goes when the labels are withheld."


# %%
names = {"vae": "plain VAE", "dsr_vae": "label-fed VAE", "cvae": "conditional VAE"}
names |= {"dsr_vae (separate)": "VAE with separate posteriors", "role_vae": "role VAE"}
fed = leads[leads.index.isin(scores.query("reads != 'words'")["model"], level="model")]


def z_diff_bars(rows):
    rows = rows.query("metric == 'z_diff' and control in ['none', 'roles_withheld']")
    alone = np.where(rows["control"] == "none", "", ", words alone")
    groups = rows.groupby(rows["model"].replace(names) + alone, sort=False)
    spans = groups["value"].agg(value="mean", low="min", high="max")
    return spans.assign(model=groups["model"].first())


# %%
sentences, bars = [], {}
for name, rows in reversed([*scores[scores["reading"] == reading].groupby("cells")]):
    seeds = sorted(set(rows.groupby("model")["seed"].nunique()))
    count = f"{' or '.join(map(str, seeds))} seed{'s' * (seeds[-1] > 1)}"
    title = f"{rows['hidden_size'].iloc[0]:.0f} wide, with {count}"
    bars[f"z-diff, {title}"] = table = z_diff_bars(rows)
    given = table.drop_duplicates("model")["value"].items()
    given = listed(f"{value:.2f} for the {model}" for model, value in given)
    where = "At" if sentences else f"On {quoted(corpus.name)} at"
    sentences.append(f"{where} {title}, it is {given}.")
    remains = fed[fed.index.isin([name], level="cells")].droplevel("cells")["remains"].dropna()
    kept = listed(f"the {names.get(m, m)} keeps {share:.0%}" for m, share in remains.items())
    if len(remains):
        sentences.append(f"On words alone, {kept} of its lead.")

# %%
mig = (
    authors.query("metric == 'mig' and control == 'none'")
    .groupby(["cells", "model"])["value"]
    .mean()
)
floor = (
    authors.query("metric == 'z_diff' and control == 'none'").dropna(subset="cell")["floor"].mean()
)
run.finding(
    verdict(fed if len(fed) else leads),
    *sentences,
    f"On MIG, which wants a dimension for each factor, their means reach {mig.drop('no model').max():.2f} "
    f"at most under this reading; the ceiling, a count of the roles, is {mig['no model', 'role_counts']:.2f}.",
    bars=bars,
    form=".2f",
    caption=f"How often a classifier can tell which factor two codes share, on {len(corpus.test):,} test "
    f"definitions under the {reading} reading. The floor is {floor:.2f}. Lines span the seeds.",
    claims=claims,
)

# %% [markdown]
# ## What this does not show
#
# An answer holds for this run's labeller, sizes and reading. A figure from one seed may be chance, and no interval is corrected
# for the number of differences. Words alone are a hard test for an encoder that always had the roles in training, so the share
# that remains is a cautious one. And a high z-diff is not a tidy code: notebook 11 builds one on purpose.
#
# **Things to try.** In a new cell, see the controls on another metric, or blur the toy:
#
# ```python
# show_controls("mig")
# say(f"{z_diff(aligned + rng.normal(scale=3, size=y.shape), y, rng):.2f}")
# ```
#
# `unbraid run laptop --only 05 --list` shows which cells are finished. To put a VAE of your own in these tables, name its
# file under `plugins`, as the manual's page on the library shows.

# %%
shares = leads.rename(columns={"value": "lead", "on words alone": "lead_on_words_alone"})
shares = shares[["lead", "least", "most", "lead_on_words_alone", "remains"]].reset_index()
run.finish(
    sweep.drop(columns=["controlled", "margin", "cells"]).assign(part="sweep"),
    baselines.assign(part="baselines"),
    *(table.assign(corpus=corpus.name) for table in audits),
    contrasts.assign(part="contrasts", corpus=corpus.name),
    shares.melt(["cells", "model"], var_name="metric")
    .dropna()
    .assign(part="leads", corpus=corpus.name),
)

# %% tags=["setup"]
opening.show(run)
