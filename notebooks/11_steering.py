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
# # 15. Can a small code be disentangled from words alone, and be obeyed?
#
# The supervised VAEs of notebook 5 are handed the roles that they are scored on. Our **extent VAE** reads
# only words. One dimension of its small code stands for each factor, such as a location, and turning it
# should make that part of the definition come or go.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This is supervision, and no discovery: labelled definitions teach the encoder what the factors are. The
# questions are how many it takes, whether the decoder obeys, and what that costs.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid import metrics
from unbraid.definitions.extent_vae.model import EXTENTS, ExtentVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions import steering
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import held_out_factors, model_scores, role_count_scores
from unbraid.report import plots
from unbraid.report import steering as views
from unbraid.report.display import changed, plain, quoted, say, show_marked, show_source, show_table

run = Run("11_steering", profile, settings, out)
own = run.settings.steering
run = run.but({"scoring.grouping": own.grouping, "scoring.reading": "extent"})
corpus = load_corpus(run)
few = sorted(size for size in set(own.label_sizes) if size < len(corpus.train))
models = [steering.unlabelled_vae(run, corpus)]
models += [steering.extent_vae(run, corpus, size) for size in [*few, None]]
best = models[-1]
results = pd.concat([steering.measures(run, corpus, each) for each in models])

# %% [markdown]
# ## How many labels does it take?
#
# MIG and disentanglement are those of notebook 5. For the decoder, a factor's dimension is set to present
# in definitions whose reconstruction lacks that factor, and to absent in those that have it. Our labeller
# then reads the new text. It is `obeyed` if the factor has come or gone. `others_stay` is the share of the
# other factors whose extent is as before, and `all_others_stay` how often that holds for every one.

# %%
say(views.answer(results))
counts = role_count_scores(run, corpus)
run.figure(
    "labels",
    views.labels_figure(results, counts),
    f"Scores on {len(corpus.test):,} test definitions, and edits of up to {own.edits} for each factor "
    "and direction, averaged over those. Bars are 95% intervals over definitions, for one seed. "
    "With no labels the model is the plain VAE.",
)

# %% [markdown]
# The plain VAE has as many dimensions, definitions and epochs. None of its dimensions has a name, so it is
# steered by the one that says most about the factor on validation, three standard deviations from its mean.
#
# ## The extent VAE
#
# A tagger learns, from the labelled definitions alone, which factor each word belongs to. From then on it
# stands in for the labels, so all the rest can learn from unlabelled text. The code has two parts,
#
# $$z = (e_1, \dots, e_K,\; b_1, \dots, b_{K+1}).$$
#
# The **extent** $e_k$ is 0, 1 or 2, as the tagger finds factor $k$ absent, short or long. The **block** $b_k$
# sums up that factor's words, and the last block holds those of no factor. Only the blocks have noise and
# pay KL.

# %%
show_source(ExtentVAE.content)

# %% [markdown]
# The decoder writes whole words, span by span. It sees the block of the open span, and which factors are
# still due. Some blocks are emptied in training, so it learns to invent a span when $e_k$ asks for one that
# $b_k$ does not describe.
#
# In a disentangled code each row below has one dark cell, at the far left. A block shows as a pale band, since its
# words also tell whether the factor is there. The plain VAE's panel is nearly blank: no dimension of it says much of any factor.

# %%
factors = held_out_factors(run, corpus)
information = {
    each.name: metrics.mutual_information(each.model.encode(corpus.test), factors).T
    for each in (models[0], best)
}
run.figure(
    "information",
    plots.heat_maps(information, "dimension", "factor", "mutual information, nats", digits=None),
    f"What each dimension says about each factor, in {len(factors):,} test definitions.",
)

# %% [markdown]
# ## A traversal
#
# Two test definitions, drawn by seed. Each factor's dimension takes its three values in turn. Words that are
# not in the model's own reconstruction are highlighted.

# %%
drawn = corpus.up_to(12).test.sample(2, random_state=run.settings.seed)
for row in range(len(drawn)):
    one = drawn.iloc[[row]]
    (written,) = best.model.reconstruct(one)
    say(f"{quoted(one['text'].iloc[0])} is reconstructed as {quoted(written)}.")
    rows = [
        [plain(name), *(changed(best.model.steer(one, name, e)[0], written) for e in EXTENTS)]
        for name in best.model.factors
    ]
    show_marked(rows, ["factor", *EXTENTS])

# %% [markdown]
# ## What makes it obey?
#
# Decoding has two aids. With **bars**, an absent factor's span cannot be opened, and the text cannot end while
# a factor is due. With **retries**, a text is sampled again if the model's own tagger finds other extents in
# it. The labeller, which judges, has no part in either.

# %%
aided = pd.DataFrame()
if own.edits:
    ways = {"neither": {"enforce": False}, "bars": {"retries": 0}, "bars and retries": {}}
    edits = {name: steering.edits(run, corpus, best, **way) for name, way in ways.items()}
    aided = pd.concat(
        steering.obeying(rows).assign(**best.columns, aids=name) for name, rows in edits.items()
    )
    show_table(aided.pivot_table("value", "aids", "metric", sort=False), digits=2)
    by_factor = edits["bars and retries"].groupby(["factor", "set_to"], sort=False)
    show_table(by_factor[steering.OBEYING].mean().assign(edits=by_factor.size()), digits=2)
else:
    say(
        "Edits are not judged in this run. That needs spaCy's model and `steering.edits` above zero."
    )

# %% [markdown]
# ## What it costs
#
# `bleu` compares each reconstruction with its definition. The untrained network and the role counts are the
# controls of notebook 5. Roles never reach this encoder, so there are none to withhold or shuffle.

# %%
untrained = model_scores(run, corpus, best, "untrained")
table = pd.concat([results, untrained.assign(model="extent_vae, untrained", labels=0), counts])
table = table.fillna({"labels": len(corpus.train)}).astype({"labels": int})
table = table.pivot_table("value", ["model", "labels"], "metric", sort=False)
show_table(table[["mig", "disentanglement", "z_diff", "bleu", "kl"]], digits=2)

# %% [markdown]
# ## What this does not show
#
# The extents are built to equal the factors, so MIG mostly measures the tagger. The labeller that taught the
# tagger also judges the edits, and it judges form alone: an invented span is a typical one, and seldom true,
# and a long one may repeat itself and still count as obeyed.
# So small a code keeps the gist of a short span and loses rare words. To edit a definition and keep its
# wording, use the role VAE of notebook 10, whose code is far larger. There is one training seed.
#
# **Things to try.** `unbraid.load` opens any `models/steering-…` folder of this run, and
# `model.steer(texts, "location", "short")` turns one dimension.

# %%
run.finish(results, untrained, counts, aided)

# %% tags=["setup"]
opening.show(run)
