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
# # 11. Can syntax, learnt without labels, stand in for the role labels?
#
# The first paper needs a role for every word of every definition. The second finds structure with no labels
# at all, and roles are largely structure: the broader class heads the phrase, and an event is a clause that
# hangs from it. So might the second method replace the labeller?

# %% tags=["redrawn"]
from unbraid.report.answers import Answer

opening = Answer()

# %% [markdown]
# Neither paper tries this. We ask it three ways, with fewer labels each time. Can a few labelled definitions
# train a tagger? Do the vectors fall into roles by themselves? And are such clusters enough to train the role
# VAE of notebook 10?

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd

from unbraid.definitions import induction
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.induction import RoleSpaces, gap_closed, supervision_scores
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.report import induction as views
from unbraid.report.display import listed, say, show_source, show_table
from unbraid.report.plots import heat_maps

run = Run("11_roles_from_syntax", profile, settings, out)
plan = run.settings.induction

# %% [markdown]
# ## Three spaces
#
# The map is that of notebook 8, unchanged: it was fitted to ordinary sentences, and has never met a role. Each
# word of a definition gets the encoder's vector (`raw`), that vector after the map (`distilled`), and as many of
# its principal components as the map has dimensions (`pca`). The last asks whether being small is all that helps.

# %%
spaces = RoleSpaces(run, load_corpus(run), Maps(run, seed_set(run)))
train, test = spaces.corpus.train, spaces.corpus.test
say(
    f"There are {len(train):,} definitions to learn from and {len(test):,} to test on, of up to "
    f"{run.settings.editing.test_words} words. Raw vectors have {spaces.vectors['test'].size:,} "
    f"dimensions, and the others {run.settings.syntax.triplets.size}."
)

# %% [markdown]
# ## A few labels
#
# The tagger is as simple as can be, so that what it knows comes from the vectors: a softmax over the roles, from
# one word's centred and normalised vector $v$,
#
# $$p(r \mid v) = \frac{\exp(u_r^\top v + b_r)}{\sum_{s} \exp(u_s^\top v + b_s)}.$$
#
# Every space gets the same definitions and the same choice of three weight penalties. As in notebook 9 the dev
# set shrinks with the training set, to half its size, so a run with 20 definitions uses 30 labelled ones in all.

# %%
show_source(induction.fit_tagger)

# %% [markdown]
# The labels come from our labeller, which is itself built on a parser, and may therefore flatter syntactic
# vectors. So where `survey.reference` is on, the same taggers are also scored against the labels of Silva et al.'s
# program, with nested roles folded as in notebook 1, on definitions that no tagger has seen.

# %%
tagging = spaces.tagging()
run.figure(
    "tagging",
    views.tagging_curves(tagging),
    f"Accuracy on the words of {len(test):,} test definitions. Lines are means over {plan.subsets} random "
    "subsets of the training definitions, and bands their range.",
)
table = views.tagging_table(tagging)
show_table(table, digits=2)

# %%
judged = table.loc["labeller"]
rivals = judged.drop("distilled", level="model").groupby("metric").max()
leads = 100 * (judged.xs("distilled", level="model") - rivals)
points = {metric: listed(f"{lead:+.1f}" for lead in row) for metric, row in leads.iterrows()}
reference = len(spaces.parts.get("reference", ()))
say(
    f"With {listed(f'{size:,}' for size in spaces.sizes)} labelled definitions, the distilled vectors differ "
    f"from the better of their rivals by {points['accuracy']} points of accuracy, and by {points['supertype_f1']} "
    f"of supertype F1. The reference {f'has {reference:,} definitions' if reference else 'is off'}."
)

# %% [markdown]
# ## No labels
#
# Now k-means sorts the words into as many clusters as there are kinds of role. One thing is known without any
# label: a role is a run of words, while a vector describes one word. So each word is first mixed with its
# neighbours, by a weight $\gamma$ that falls with distance:
#
# $$\tilde{v}_i = \sum_j \gamma^{|i-j|} \, v_j.$$

# %%
show_source(induction.smoothed)
toy = induction.smoothed(np.array([[1.0, 0], [0, 1], [1, 0], [1, 0]]), plan.smoothing)
show_table(pd.DataFrame(toy.T, columns=["A", "B", "A", "A"]), digits=2, index=False)

# %% [markdown]
# In that toy, the word of kind B takes on some of the A around it. The value of $\gamma$ was chosen on validation
# definitions with their real roles, so labels have had that much say.
#
# **Purity** is the share of words that have their cluster's commonest role. It rewards splitting a role into many
# clusters. The **V-measure** does not: it is the harmonic mean of how much the clusters tell of the roles and the
# roles of the clusters, and is 0 at chance. Two controls use no vectors: `random` clusters, and a word's `position`
# in its definition, which is a strong clue in so regular a genre.

# %%
clustering = spaces.clustering()
found = clustering.pivot_table("value", "model", "metric", ["mean", "min", "max"], sort=False)
show_table(found.swaplevel(axis=1)[["purity", "v_measure"]])
v = found["mean", "v_measure"]
say(
    f"Over {plan.subsets} starts of k-means with {plan.clusters} clusters, the V-measure is "
    f"{v['distilled']:.2f} for distilled vectors, {v['raw']:.2f} for raw ones and {v['position']:.2f} for "
    "position alone."
)

# %%
clusters = spaces.clusters("distilled", run.settings.seed)["test"]
shares = {"": views.roles_by_cluster(clusters, test)}
run.figure(
    "clusters",
    heat_maps(shares, "cluster of distilled vectors", "real role", "share of the role's words"),
    f"Where the words of each role fall, in {len(test):,} test definitions, for one start of k-means. "
    "Perfect clusters would leave one dark cell in each row and each column.",
)
show_table(views.examples(clusters, test, 4), index=False)

# %% [markdown]
# ## A role VAE with no role labels
#
# The role VAE of notebook 10 sorts words into blocks, and learns how from labels. Here it is given the clusters
# instead, one block for each. It is then scored as in notebook 5, on the **real** factors' extents, which it has
# never seen. The metrics do not care which dimension is which, so no matching of clusters to roles is needed.
#
# | Roles in training | Model and code |
# |---|---|
# | `none` | The plain VAE, with one dimension for each cluster |
# | `induced` | The role VAE on clusters of raw or of distilled vectors; its extent dimensions |
# | `tagged` | The same on the output of a tagger that had a few labelled definitions |
# | `labeller` | The same on the real roles: full supervision |
#
# All have the same definitions and the same number of epochs, and at test time read nothing but the words.

# %%
scores = supervision_scores(run, spaces)
closed = gap_closed(scores)
shown = scores[scores["metric"].isin(closed.columns)]
shown = shown.assign(
    score=[f"{r.value:.2f} ({r.low:.2f} to {r.high:.2f})" for r in shown.itertuples()]
)
show_table(shown.pivot_table("score", "roles", "metric", "first", sort=False))

# %% [markdown]
# The brackets are 95% intervals over test definitions. For a metric $m$, the share of the gap that a source of
# roles closes is
#
# $$g = \frac{m_{\text{source}} - m_{\text{none}}}{m_{\text{labeller}} - m_{\text{none}}}.$$
#
# The four metrics are the two that the first paper finds improved throughout, and the two that notebook 10 is
# judged on. One on which the two ends' intervals overlap has no gap, and is left out of the mean. Any code that
# counts words knows something of extents, so a definition's length alone is scored as a control.

# %%
show_source(gap_closed)
show_table(closed, digits=2)
mean = closed["mean"]
say(
    f"With no role labels, distilled syntax closes **{mean['induced, distilled']:.0%}** of the gap on average, "
    f"and raw vectors {mean['induced, raw']:.0%}. A tagger trained on {plan.few} labelled definitions closes "
    f"{mean['tagged, distilled']:.0%}."
    if mean.notna().all()
    else "In this run full supervision is not clearly ahead of none, so there is no gap to close."
)

# %% [markdown]
# ## What this does not show
#
# The real roles are a program's, in both sets of labels. The seeds of the map were filtered by a supervised
# part-of-speech tagger where `syntax.seeds.tag_filter` is on, so "no labels" means no labels of roles. Each VAE is
# one small model with one training seed, and the intervals leave that out.
#
# Nor does a low score mean that the clusters are noise. The map was trained to tell an adjective from a noun, and
# a subject from an object. A role such as an event holds all of these, and is told from a purpose by meaning as
# much as by form. Clusters can be good syntax and still cut across roles.
#
# **Things to try.** `--set induction.smoothing=0` clusters single words. `--set induction.few=200` shows how fast
# the gap closes with more labels, and `--set data.file=glossary.csv` asks all this of your own definitions.

# %%
gaps = [
    tidy(dict(row.dropna()), model="role_vae", roles=name, part="gap closed")
    for name, row in closed.drop("length alone").iterrows()
]
run.finish(tagging, clustering, scores, *gaps)

# %% tags=["redrawn"]
opening.show(run)
