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
# # 8. Can one matrix keep the syntax and drop the words?
#
# Ask a model such as BERT for the word nearest to *sold* in some sentence, and it usually answers *sold* in
# another. Ravfogel et al. (2020) claim that one matrix, learnt from the parallel sentences of notebook 7,
# makes the answer a different word with the same grammatical job.

# %% tags=["redrawn"]
from unbraid.report.answers import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd
import torch

import unbraid
from unbraid.pipeline.findings import published
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.neighbours import Pool, ablations, carried_over, controls
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.treebanks import describe_treebank
from unbraid.report import plots, syntax
from unbraid.report.display import quoted, say, show_marked, show_source, show_table
from unbraid.syntax import triplets

run = Run("08_triplet_distillation", profile, settings, out)
pool, seeds = Pool(run), seed_set(run)

# %% tags=["redrawn"]
from unbraid.report import diagrams

run.figure(
    "triplet",
    diagrams.triplet(),
    "From a sentence to a triplet. The same two positions in a sentence and in its sibling give the "
    "anchor and the positive; any other sentence gives a negative.",
)

# %% [markdown]
# ## Triplets of differences
#
# Let $v_i$ be the encoder's vector for word $i$, and $f(v) = vW$ the map, to 75 dimensions. The paper
# encodes with ELMo, whose files `params/08_triplet_distillation/elmo.yaml` reads. By default we use a
# transformer, and join some of its middle layers end to end.
#
# Syntax is about how words relate, so the map is trained on *pairs* of words. Take two positions $i$
# and $j$ in one sentence, and the same two in a sibling from its group, whose vectors are $v'$:
#
# $$A = f(v_i) - f(v_j), \qquad P = f(v'_i) - f(v'_j).$$
#
# The anchor $A$ and the positive $P$ stand for the same relation between different words. The negative
# $N$ is such a difference from another group. With $d$ the cosine distance, the loss is
#
# $$\mathcal{L} = \frac{e^{d(A,P)}}{e^{d(A,P)} + e^{d(A,N)}} = \sigma\big(d(A,P) - d(A,N)\big).$$
#
# A negative taken at random is nearly always far away already, and teaches little. So $N$ is the
# **hardest** in the batch: the one that the present map puts closest to the anchor.

# %%
show_source(triplets.triplet_loss, triplets.hardest_negatives)

# %% [markdown]
# A toy case in two dimensions. The first candidate is the closest, but belongs to the anchor's own
# group. Of the others, the one at 45° is chosen, and it costs more than the easy one would.

# %%
anchor, positive = torch.tensor([[1.0, 0.0]]), torch.tensor([[1.0, 0.2]])
candidates = torch.tensor([[1.0, 0.2], [1.0, 1.0], [-1.0, 0.0]])
hardest = triplets.hardest_negatives(anchor, candidates, torch.tensor([[True, False, False]]))
for negative in (hardest, candidates[2:]):
    loss = triplets.triplet_loss(anchor, positive, negative)
    say(f"With the negative {negative[0].tolist()}, the loss is {loss:.2f}.")

# %% [markdown]
# ## Training
#
# The paper has 150,000 groups. With a few thousand, a matrix this size soon learns its training set, so
# the smaller profiles add three things of our own. Training can **start** from the closed-form answer
# to a simpler problem, linear discriminant analysis (LDA), which finds the directions in which slots
# differ most relative to how much the words within a slot do. Variants can be encoded at **shifted**
# positions, so that siblings no longer share an index for the map to learn. And the vectors get
# dropout. The weights kept are those with the lowest loss on held-out groups. That loss also
# rewards telling one group from all others, which is more than syntax, so those profiles keep the
# learning rate low and the run short.

# %%
maps = Maps(run, seeds)
distilled, used = maps.distilled(), run.settings.syntax
say(
    f"The encoder is {quoted(used.encoding.model)} at layers {list(used.encoding.layers)}. The map "
    f"takes {distilled.matrix.shape[0]:,} dimensions to {distilled.matrix.shape[1]}. It is trained "
    f"on {len(maps.train):,} groups from the `{used.triplets.start}` start, with shifts of up to "
    f"{used.shift} positions."
)
run.figure(
    "training",
    plots.curves({"distilled": distilled.history}, "epoch", "epoch", {"loss": "triplet loss"}),
    f"Measured on {len(maps.valid):,} held-out groups during training, from one seed.",
)

# %% [markdown]
# ## Closest words (as published)
#
# Though trained on differences, $f$ is used on single words. Each content word of a treebank's test
# part is a query, and its answer is the nearest content word of any *other* sentence, by exact cosine
# search. The map has seen no tree. Some queries, drawn by seed:

# %%
say(
    f"The pool has {len(pool.words):,} content words, with {describe_treebank(run)}. "
    f"Of its sentences, {pool.overlap(seeds)} are also seeds."
)
spaces = {"raw": pool.vectors(), "distilled": pool.vectors(distilled)}
header = ["query", "closest in the raw encoder", "closest after the map"]
show_marked(pool.drawn_queries(spaces, 5), header)

# %% [markdown]
# Try a sentence of your own. `unbraid.load("syntax_map")` gives the map that ships with the package;
# here we load the one that this run has just trained.

# %%
mine, word = ["The", "committee", "quietly", "rejected", "the", "proposal", "."], "rejected"
model, at = unbraid.load(maps.save(), run.settings.device), mine.index(word)
vectors = {"raw": model.embed([mine])[0][at], "distilled": model.transform([mine])[0][at]}
answers = [pool.answer(vectors[name], space) for name, space in spaces.items()]
show_marked([[(mine, [at]), *answers]], header)

# %% [markdown]
# ## Agreement, purity and t-SNE (as published)
#
# If the map keeps structure, a query and its answer should more often have the same dependency label,
# hang from a head with the same label, and lie at a like depth in their trees. If it drops the words,
# they should less often be the same word. `same_position` watches for the shortcut. `purity_80` comes
# from cutting the space into 80 clusters by k-means: it is the share of words that have their cluster's
# commonest label.
#
# Five controls could each explain a gain away. The **raw** encoder is the starting point, and the
# **random encoder** is the same network with untrained weights. A **random projection** and **PCA** show
# what comes of merely having fewer dimensions. **LDA** uses the same groups with no triplets at all.
#
# Two rows are triplet maps. **`random_start`** is the published method, and the paper is judged by it.
# **`distilled`** is the map of this run's settings, which on the smaller profiles starts from LDA.

# %%
results = controls(pool, maps)
table = syntax.measures_table(results, "model")
show_table(pd.concat({"this run": table, "published (ELMo)": published.CLOSEST_WORDS}))

# %% [markdown]
# The published rows use another encoder, automatic trees and a far larger pool, so it is the *gains*
# that can be compared. The next table gives the published method's, for all queries and for two
# harder tests. `hard`
# keeps the five part-of-speech tags whose labels vary most, where knowing the word class helps least.
# `other_position` forbids answers at the query's own position in the sentence.

# %%
gains = syntax.gains(results, "random_start")
show_table(gains)
theirs, labels = gains.loc["all"], table["same_label"]
as_claimed = min(theirs["same_label"], theirs["depth_correlation"], -theirs["same_word"]) > 0
say(
    f"The published method moves label agreement by {theirs['same_label']:+.3f}, depth correlation by "
    f"{theirs['depth_correlation']:+.3f} and same-word answers by {theirs['same_word']:+.3f}: "
    f"{'all three' if as_claimed else 'not all'} in the direction that the paper claims. Among answers "
    f"at another position the label gain is {gains.loc['other_position', 'same_label']:+.3f}. It reaches "
    f"{labels['random_start']:.3f} on labels, where LDA alone reaches {labels['lda']:.3f} and our "
    f"`distilled` map {labels['distilled']:.3f}; sampling alone moves such shares by about "
    f"{len(pool.words) ** -0.5:.3f}."
)

# %%
commonest = pool.words["label"].value_counts(normalize=True).max()
run.figure(
    "purity",
    syntax.purity_figure(results, commonest),
    f"Purity of k-means clusters of {len(pool.words):,} content words, each the mean of three starts.",
)

# %%
points, labels = pool.projected(spaces)
run.figure(
    "projections",
    syntax.projections_figure(points, labels),
    f"t-SNE of {len(labels):,} content words drawn by seed, before and after the map, coloured by "
    "dependency label. Distances between clusters mean little.",
)

# %% [markdown]
# Does the gain carry over to other text and another scheme of labels? The package ships a second
# treebank: WordNet's example sentences, with automatic trees from spaCy.

# %%
elsewhere = results.head(0)
if pool.name == "examples":
    say("This run's treebank is that one already. `syntax.treebank.source` names another.")
else:
    elsewhere = carried_over(run, maps)
    show_table(syntax.measures_table(elsewhere, "model"))

# %% [markdown]
# ## Which parts matter?
#
# Each row below retrains the map with one thing changed: triplets of single words in place of pairs,
# random negatives, a random start, fewer seeds, no tag filter, or random fillers. Without the tag filter the
# method is strictly unsupervised. **Random fillers** are the control for the language model: each content
# word is replaced by one drawn from the seeds by lot, whether it fits or not. Both are to be read against the
# row with as many seeds.
#
# A map that starts from LDA inherits much from it, which hides the effect of the loss, so the first two are
# also tried from a random start, with a learning rate of at least 0.001. With fewer seeds, the number of steps
# stays the same.

# %%
ablated = ablations(pool, maps, seeds)
everything = pd.concat([results[results["model"] == "distilled"], ablated])
changes = syntax.measures_table(everything, ["ablation", "seeds"])
show_table(changes)
over_raw = changes["same_label"] - table.loc["raw", "same_label"]
for count, gain in over_raw.get("random fillers", {}).items():
    say(
        f"With {count:,} seeds, random fillers gain {gain:+.3f} on labels over the raw encoder, and the "
        f"language model's words {over_raw.get(('fewer seeds', count), over_raw.iloc[0]):+.3f}."
    )

# %% [markdown]
# ## What this does not show
#
# Agreement with a treebank's labels is one view of structure, and a map could capture another that is
# just as real. All figures come from one seed and one language. A lower share of same-word answers
# does not mean that the words are gone: a classifier might still recover them from the 75 dimensions.
# Whether the space is *useful* is the question of notebook 9.
#
# **Things to try.** `--set syntax.shift=0` lets the map learn position. `--set
# syntax.treebank.source=FOLDER` judges the same map on a treebank of your own.

# %%
run.finish(results, elsewhere, ablated)

# %% tags=["redrawn"]
opening.show(run)
