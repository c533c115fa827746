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
# repeat their test, and add controls that get the same labels and learn nothing from them.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd

import unbraid
from unbraid import metrics
from unbraid.pipeline.findings import controls, verdicts
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import held_out_factors
from unbraid.pipeline.sweep.baselines import audited, baseline_scores, first_corpus
from unbraid.report import plots, scores, study
from unbraid.report.display import quoted, say, show_source, show_table
from unbraid.runner.sweep import sweep_results

run = Run("05_metrics", profile, settings, out)
sweep, baselines = sweep_results(run), baseline_scores(run)
everything = pd.concat([sweep, baselines], ignore_index=True)
narrow, plain = everything[everything["variant"] != "wide"], sweep[sweep["variant"].isna()]
cell_run, corpus = first_corpus(run)
scoring = cell_run.settings.scoring
grouping, reading = sweep["grouping"].dropna().iloc[0], scoring.reading

# %% [markdown]
# ## All eight metrics
#
# The plain VAE is `vae`, the label-fed one `dsr_vae` and the conditional one `cvae`; notebook 2 draws them.
# Hollow marks are their controls.

# %%
top = verdicts.largest(narrow[(narrow["corpus"] == corpus.name) & (narrow["grouping"] == grouping)])
shown = top[(top["reading"] == reading) & (top["control"] != "earlier_epoch")]
shown = shown.assign(model=shown["model"].mask(shown["control"] == "length", "length"))
shown = shown.drop_duplicates(["model", "control", "metric", "seed"])
run.figure(
    "scores",
    scores.scores_figure(verdicts.pooled(shown, ["model", "control"])),
    f"The eight metrics on {len(corpus.test):,} test definitions; higher is better in every panel. "
    f"Lines are 95% intervals over training seeds ({shown['seed'].nunique()} at most), or over "
    "definitions where there is one seed.",
)

# %% [markdown]
# ## What each metric asks
#
# Each takes the posterior means $z$ of held-out definitions and their factors $y_1 \dots y_K$.
#
# | Metric | Its question | Source |
# |---|---|---|
# | z-diff | From differences between codes that share a factor's value, can a linear classifier tell which factor it is? | Higgins et al. 2017 |
# | z-min-var | When a factor is held fixed, does the dimension that varies least give it away? | Kim and Mnih 2018 |
# | MIG | Does one dimension know much more about a factor than any other does? | Chen et al. 2018 |
# | modularity | Does each dimension know about one factor only? | Ridgeway and Mozer 2018 |
# | explicitness | Can a linear classifier read a factor's value from the code? | the same |
# | disentanglement | Does a random forest use each dimension for one factor only? | Eastwood and Williams 2018 |
# | completeness | Does it need only one dimension for each factor? | the same |
# | informativeness | How often does it predict the factor's value? | the same |
#
# The paper marks z-min-var and informativeness as errors, while the code that it follows returns
# accuracies, so `unbraid.score` gives both under separate names. The mutual information gap shows the
# spirit of them all. With $j_1$ and $j_2$ the two dimensions that say most about $y_k$,
#
# $$\mathrm{MIG} = \frac{1}{K} \sum_k \frac{I(z_{j_1}; y_k) - I(z_{j_2}; y_k)}{H(y_k)}.$$

# %%
show_source(metrics.mutual_information_gap)

# %% [markdown]
# ## A toy case, where the answer is known
#
# Take three independent factors and three codes for them. The first gives each factor a dimension.
# The second is the first, rotated: all the information is there, but every dimension mixes the
# factors. The third is noise.

# %%
rng = np.random.default_rng(run.settings.seed)
toy = rng.integers(4, size=(1500, 3))
aligned = toy + rng.normal(scale=0.1, size=toy.shape)
rotation = np.eye(3) - 2 / 3
codes = {"aligned": aligned, "rotated": aligned @ rotation, "noise": rng.normal(size=toy.shape)}
protocol = run.settings.scoring.protocol
toy_scores = {name: unbraid.score(z, toy, protocol=protocol) for name, z in codes.items()}
columns = {name: table["value"] for name, table in toy_scores.items()}
show_table(pd.DataFrame(columns | {"floor of noise": toy_scores["noise"]["floor"]}), digits=2)

# %% [markdown]
# The last column is the **floor**: the same metric after the factors' rows have been shuffled, which
# cuts every tie to the code. It is what a metric says about nothing, and it is seldom zero. For z-diff
# and z-min-var it is $1/K$, for explicitness one half, and for informativeness about the share of the
# commonest value. Modularity rewards a dimension whose tiny, accidental information about one factor
# happens to exceed its tinier information about the others. A score is evidence only by its distance
# from its floor.
#
# ## The real factors
#
# The metrics were designed for independent factors, and ours are not. Where two factors are tied, a
# dimension that follows one must also say something about the other.

# %%
factors = held_out_factors(cell_run, corpus)
association = metrics.factor_association(factors)
run.figure(
    "factors",
    plots.heat_maps({"": association}, "factor", "factor", "normalised mutual information"),
    f"Association between the factors in {len(factors):,} test definitions, under the "
    f"{run.settings.scoring.reading} reading: 0 is independence and 1 identity.",
)
for note in factors.attrs["notes"]:
    say(quoted(note))

# %% [markdown]
# ## The models
#
# The paper crosses three corpora, three models and four latent sizes, and scores each model under four
# groupings. Here each such **cell** is a run of `notebooks/cell.ipynb`, with its own folder under
# `cells/`. The table gives means at the largest size on the first corpus; the results file has every cell.
# `late_gain` is the share by which the validation loss fell in the last fifth of training.

# %%
first = sweep[(sweep["corpus"] == corpus.name) & (sweep["variant"] != "shuffled")]
tables = {
    f"{width:.0f} wide": study.training_table(verdicts.largest(rows), verdicts.undertrained(sweep))
    for width, rows in first.groupby("hidden_size")
}
show_table(pd.concat(tables).droplevel("corpus").drop(columns="undertrained"), digits=1)

# %% [markdown]
# ## Beside the published scores (the paper's Table 4)
#
# The paper does not say what a factor's value is. The authors' later code takes the sequence of its role
# labels, our `pattern` reading, so that is what stands beside their figures. The two are still not
# strictly comparable, as theirs come from another labeller. Arrows mark errors. A published figure
# that lies near our floor may be chance. The other corpora and widths, and the intervals, are in
# [the results file](../results/05_metrics.csv).

# %%
trained = verdicts.largest(sweep).query("control == 'none' and grouping == @grouping")
compared = "pattern" if "pattern" in set(trained["reading"]) else reading
rows = trained.query("reading == @compared and corpus == @corpus.name")
rows = rows[rows["hidden_size"] == rows["hidden_size"].max()]
four = study.table_four(rows).droplevel(0)
floor = four.xs("floor", level=1).mean()
four = four.drop(["±", "floor"], level=1)
four.loc[("our floor", ""), :] = floor
show_table(four, digits=2)
say(
    f"On {quoted(corpus.name)}, with LSTMs {rows['hidden_size'].max():.0f} wide (the paper's are 512), "
    f"grouping {grouping} and the `{compared}` reading."
)

# %% [markdown]
# ## Learning or leakage?
#
# The factors are computed from the roles, and the supervised encoders are handed the roles. A code could
# score well just by passing them on. Each control takes away one thing:
#
# | Control | What it is | What it lacks |
# |---|---|---|
# | `role_counts` | How many words have each role, as the code | A model |
# | `untrained` | The same encoder with fresh weights | Training |
# | `shuffled_roles` | Trained and scored with the roles of another definition of the same length | The right roles |
# | `shuffled_in_training` | That model, given the right roles when it is scored | Any lesson in how roles go with words |
# | words alone | The trained model with the `roles_withheld`, which it never met in training | The labels |
# | `length` | The number of words, as a code of one dimension | Everything else |
#
# Here is each supervised model's lead over the plain VAE and over each control, on the two metrics that the
# paper finds improved throughout, with 95% intervals over the seeds. A lead that is learnt should be positive
# in every row.

# %%
differences = controls.differences(narrow, grouping, reading)
rq1 = differences.query("question == 'RQ1'").rename(columns={"contrast": "model"})
if len(rq1):
    show_table(scores.with_intervals(rq1, list(verdicts.CONSISTENT)))

# %%
wide = sweep.query("variant == 'wide' and grouping == @grouping and reading == @reading")
wide = wide.query("metric == 'z_diff'").groupby(["model", "control"])["value"].mean()
if {"vae", "dsr_vae"} <= set(wide.index.get_level_values("model")):
    fed = wide["dsr_vae"]
    say(
        f"Those are the narrow models. At the greater width, with one seed, the label-fed VAE's z-diff is "
        f"{fed['none']:.2f}, against {fed['untrained']:.2f} untrained. On words alone it is "
        f"{fed['roles_withheld']:.2f}, and the plain VAE's {wide['vae', 'none']:.2f}."
    )

# %% [markdown]
# The paper makes four claims. We grant one if all its differences lie above zero, interval and all, and deny
# it if any lies wholly below. For the groupings the difference is in the lead over the floor, with modularity
# reversed as in the paper.

# %%
unfinished = verdicts.unfinished_cells(plain)
answers = controls.answers(differences, trained_enough=not unfinished)
say(study.answer_sentences(answers, differences))
if unfinished:
    say("These models saw too few definitions, or ignore their codes, so no claim is decided.")

# %% [markdown]
# So far a factor's value has been how long its span is (`extent`). It could also be its labels (`pattern`),
# or the class of its head word (`content`). The supervised encoders are handed the first two, and only the
# last is about what a definition says. Does supervision help under each?

# %%
by_reading = {
    name: controls.answers(controls.differences(narrow, grouping, name), not unfinished).loc["RQ1"]
    for name in top["reading"].unique()
}
asked = {"appears": "beats the plain VAE", "survives": "beats the controls too"}
show_table(pd.DataFrame(by_reading).loc[list(asked)].rename(index=asked))

# %% [markdown]
# ## Would longer training change it?
#
# If the scores were still climbing towards the role counts, more epochs might settle the matter
# differently. Epoch 0 is the untrained encoder. The last point is the model that is kept, whose weights are
# those that validated best: where `late_gain` is zero, they come from an earlier epoch.

# %%
view = everything.query("corpus == @corpus.name and grouping == @grouping and reading == @reading")
if "epoch" in view:
    curves = study.by_epoch(sweep, view)
    run.figure(
        "epochs",
        study.epochs_figure(curves, ["z_diff", "explicitness", "mig", "disentanglement"]),
        f"Scores on the test definitions along training. Dots are single seeds "
        f"({curves.dropna(subset='epoch')['seed'].nunique()}), and lines their means.",
    )

# %% [markdown]
# ## Sizes and groupings (the paper's Figure 5)
#
# Chance differs with the number of factors and of dimensions, so both figures give a score's lead over
# its own floor. They keep to the first corpus, whose models all have the same data and epochs. The paper
# finds that small codes do worse, and that groupings by syntax (2 and 4) do better than those by meaning
# (1 and 3), except in modularity.

# %%
main = plain.query("corpus == @corpus.name and control == 'none' and reading == @reading")
main = main[main["model"] != "role_vae"]
if len(main):
    spread = f"the {reading} reading, means over seeds."
    by_size = study.margins_figure(main[main["grouping"] == grouping], "latent_size", "latent size")
    run.figure("sizes", by_size, f"Grouping {grouping}, {spread}")
    by_grouping = study.margins_figure(verdicts.largest(main), "grouping", "grouping")
    run.figure("groupings", by_grouping, f"The largest size, {spread}")

# %% [markdown]
# ## Anyone's encoder
#
# `unbraid.audit("a/hub-name")` puts any text encoder through the same metrics, floors and controls. These
# read words alone, and were never told of roles.

# %%
others = audited(run)
if len(others):
    ours = shown[(shown["control"] != "roles_withheld") & (shown["reads"] == "words")]
    show_table(study.over_seeds(pd.concat([others, ours]), ["model", "control"]))

# %% [markdown]
# ## What this does not show
#
# An answer holds for this run's labeller, model sizes and reading. Intervals are not corrected for the
# number of differences. That for size is over the small models, of every kind and size, and not over
# seeds. A control that is not beaten does not show that roles are useless: notebook 11 builds a code that
# takes them from the words.
#
# **Things to try.** `unbraid run laptop --list` shows the cells, and `--set sweep.wide.data.train_size=null`
# gives its three wide ones all of WordNet. `unbraid audit YOUR_MODEL --data glossary.csv` scores your own encoder.

# %%
contrasts = differences.rename(columns={"contrast": "model"})
run.finish(
    sweep.drop(columns="controlled").assign(part="sweep"),
    baselines.assign(part="baselines"),
    others.assign(part="audit"),
    contrasts.assign(part="contrasts", corpus=corpus.name),
)

# %% tags=["setup"]
opening.show(run)
