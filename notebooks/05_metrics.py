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
# # 5. How disentangled are the codes?
#
# A code is disentangled if each of its dimensions follows one generative factor, and each factor is
# found in few dimensions. Carvalho et al. (2023) measure that with eight metrics, and report that role
# supervision improves several. A score means little by itself, though. Some of these metrics give
# noise a high mark, and the supervised encoders read the very labels that they are scored against.
# So this notebook asks a narrower question: how far are the codes above chance, and above what an
# encoder gets without any training?

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %%
import numpy as np
import pandas as pd

import unbraid
from unbraid import metrics
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import held_out_factors, scores_with_controls
from unbraid.pipeline.vaes import trained_vae
from unbraid.report import plots, scores
from unbraid.report.display import listed, quoted, say, show_source, show_table

run = Run("05_metrics", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## The eight metrics
#
# Each takes the posterior means $z$ of held-out definitions and their factors $v_1 \dots v_K$.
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
# spirit of them all. With $j_1$ and $j_2$ the two dimensions that say most about $v_k$,
#
# $$\mathrm{MIG} = \frac{1}{K} \sum_k \frac{I(z_{j_1}; v_k) - I(z_{j_2}; v_k)}{H(v_k)}.$$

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
factors = held_out_factors(run, corpus)
association = metrics.factor_association(factors)
run.figure(
    "factors",
    plots.heat_maps({"": association}, "factor", "factor", "normalised mutual information"),
    f"Association between the factors in {len(factors):,} test definitions, under the "
    f"{run.settings.scoring.reading} reading: 0 is independence and 1 identity.",
)
say("\n".join(f"- {quoted(note)}" for note in factors.attrs["notes"]) or "No values were merged.")

# %% [markdown]
# ## The models, and three controls
#
# Besides its floor, each model is set against:
#
# - its **untrained encoder**: the same network with its initial weights. A random LSTM that is fed
#   role labels already leaves traces of them in its output;
# - its codes with the **roles withheld**, where the encoder reads roles. It never met that case in
#   training, so this is what a user without labels would get, not the most that words could give;
# - **length** alone, as a code of one dimension. Long definitions have more of every role. Having no
#   second dimension, it has perfect completeness by construction, which is not drawn.

# %%
models = [
    trained_vae(run, corpus, "vae"),
    trained_vae(run, corpus, "dsr_vae", posterior="joint"),
    trained_vae(run, corpus, "dsr_vae", posterior="separate"),
    trained_vae(run, corpus, "cvae"),
]
results = scores_with_controls(run, corpus, models)
run.figure(
    "scores",
    scores.scores_figure(results),
    f"The eight metrics on {len(factors):,} test definitions; higher is better in every panel. "
    "Lines are 95% intervals over the sampling of definitions, for one training seed.",
)

# %% [markdown]
# The same values follow in a table, beside the paper's. The two are not strictly comparable: the
# published ones come from another labeller and larger models, and the paper does not say which
# reading of a factor's value lies behind them.

# %%
show_table(scores.beside_published(results))

# %% [markdown]
# ## What the run shows
#
# A difference is named below only where the two intervals do not overlap.

# %%
lines = []
for each in models:
    trained = (each.name, "none")
    lines.append(f"- {scores.above_floor(results, each.name)}")
    rivals = {"its untrained encoder": (each.name, "untrained")}
    if each.name != "vae":
        rivals["the plain VAE"] = ("vae", "none")
    lines += [
        f"  - Against {k}: {scores.contrast(results, trained, v)}." for k, v in rivals.items()
    ]
say("\n".join(lines))

# %% [markdown]
# How much of a supervised model's lead was there before any training? The table takes explicitness,
# the metric that most directly asks whether the roles are in the code at all.

# %%
explicit = scores.by_control(results, "explicitness")
show_table(explicit)
free = [
    name for name, row in explicit.iterrows() if row["untrained"] > explicit.loc["vae", "trained"]
]
say(f"Untrained encoders that already beat the trained plain VAE: {listed(map(quoted, free))}.")

# %% [markdown]
# Finally, the matrix from which MIG and modularity are computed. In a disentangled code each row would
# have one dark cell, and each column at most one.

# %%
information = {
    each.name: metrics.mutual_information(each.model.encode(corpus.test), factors).T
    for each in models
}
run.figure(
    "information",
    plots.heat_maps(information, "dimension", "factor", "mutual information, nats", digits=None),
    f"What each dimension says about each factor, in {len(factors):,} test definitions.",
)

# %% [markdown]
# ## What this does not show
#
# The intervals cover the choice of test definitions, not of the training seed. The scores hold for
# one grouping, one reading and one latent size. A supervised model that beats the plain VAE while
# reading the labels has shown that it can carry them, which is less than finding structure in words;
# the separate model and the withheld roles speak to that.
#
# **Things to try.** `--set scoring.reading=content` scores what the spans say instead of how long they
# are, and retrains nothing. `unbraid score codes.npy factors.csv` puts your own model through the
# same metrics.

# %%
run.finish(results)
