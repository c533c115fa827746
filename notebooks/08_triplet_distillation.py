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

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed` and `syntax`. To change one, type it in the parameters cell and run all
# cells again, as in `settings = {"syntax.triplets.size": 25}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd
import torch
from scipy.linalg import eigh
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

import unbraid
from unbraid.corpora.contacts import has_contact_details
from unbraid.pipeline.finding import Claim, by_size
from unbraid.pipeline.run import Run
from unbraid.pipeline.stored import stored
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.neighbours import Pool
from unbraid.pipeline.syntax.parallel import load_originals
from unbraid.pipeline.syntax.treebanks import describe_treebank
from unbraid.report import plots, style
from unbraid.report.display import listed, quoted, say, show_marked, show_source, show_table
from unbraid.syntax import neighbours, triplets
from unbraid.syntax.words import checked_sentences

# %% tags=["setup"]
run = Run("08_triplet_distillation", profile, settings, out)
used, seed = run.settings.syntax, run.settings.seed
pool, originals = Pool(run), load_originals(run)
everything = len(originals.sentences)

# %% tags=["setup"]
from unbraid.report.display import show_diagram

show_diagram(
    "triplet",
    "From a sentence to a triplet. The same two positions in a sentence and in its sibling give the "
    "anchor and the positive; any other sentence gives a negative.",
)

# %% [markdown]
# ## Triplets of differences
#
# Let $v_i$ be the encoder's vector for word $i$, and $f(v) = vW$ the map, to 75 dimensions. Syntax is about how
# words relate, so the map is trained on *pairs* of words. Take two positions $i$ and $j$ in one sentence, and the
# same two in a **sibling** from its group, whose vectors are $v'$:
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
# Try it where the answer is known. The toy has 100 groups, each of four siblings of two words. Of a word's 12
# dimensions, the first four are its structure, which siblings share. The other eight are the word itself: new in each
# sibling, and twice as loud. A good map to four dimensions reads the first four alone.

# %%
torch.manual_seed(seed)
structure = torch.randn(100, 1, 2, 4).expand(-1, 4, -1, -1)
toy = torch.cat([structure, 2 * torch.randn(100, 4, 2, 8)], -1)  # group, sibling, position, size

W = torch.randn(12, 4, requires_grad=True)
optimiser, same_group = torch.optim.Adam([W], lr=0.05), torch.eye(100, dtype=torch.bool)
for _ in range(200):
    f = toy[:, torch.randperm(4)[:2]] @ W
    anchor, positive = (f[:, :, 0] - f[:, :, 1]).unbind(1)
    negative = triplets.hardest_negatives(anchor, positive, same_group)
    optimiser.zero_grad()
    triplets.triplet_loss(anchor, positive, negative).backward()
    optimiser.step()

# %% [markdown]
# ## The same aim in closed form
#
# A **slot** is one position of a group, across its siblings. Let $T$ be the covariance of all vectors, and $S$ their
# covariance about their own slot's mean, which is what changing the words does to them. Linear discriminant analysis
# (LDA) takes as the columns of $W$ the directions $w$ that vary most overall for how much they vary within a slot:
#
# $$\max_w \frac{w^\top T w}{w^\top S w}, \qquad \text{solved by} \quad T w = \lambda S w.$$
#
# PCA solves $T w = \lambda w$: it knows nothing of the groups, and keeps whatever is loudest.

# %%
T = toy.reshape(-1, 12).T.cov().numpy()
S = (toy - toy.mean(1, keepdim=True)).reshape(-1, 12).T.cov().numpy()
S += 0.01 * np.eye(12)  # the toy's structure does not vary at all within a slot
toy_maps = {"pca": eigh(T)[1][:, -4:], "lda": eigh(T, S)[1][:, -4:], "triplets": W.detach().numpy()}

shares = {name: (w[:4] ** 2).sum() / (w**2).sum() for name, w in toy_maps.items()}
show_table(pd.DataFrame({"share of the map's weight on structure": shares}), digits=2)

# %% [markdown]
# ## Training on real sentences
#
# The paper encodes with ELMo, whose files `params/08_triplet_distillation/elmo.yaml` reads. By default we use a
# transformer, and join some of its middle layers end to end. For LDA, its $S$ is shrunk a little towards the diagonal.
#
# The paper has 150,000 groups. With a few thousand, a matrix this size soon learns its training set, so
# the smaller profiles add three things of our own. Training can **start** from LDA's answer. Variants can be encoded
# at **shifted** positions, so that siblings no longer share an index for the map to learn. And the vectors get
# **dropout**. The weights kept are those with the lowest loss on held-out groups. That loss also
# rewards telling one group from all others, which is more than syntax, so those profiles keep the
# learning rate low and the run short.
#
# So there are two triplet maps. **`distilled`** has this run's settings. **`random_start`** begins from a random matrix,
# as the paper does, but keeps the run's shifts and dropout: it is the published loss, and the published method only
# where both are zero. The paper's claims are judged on it, and a last ablation takes both away.

# %%
maps = Maps(run, originals)
trained = {"random_start": maps.random_start(), "distilled": maps.distilled()}
width, size = trained["distilled"].matrix.shape
say(
    f"The encoder is {quoted(used.encoding.model)} at layers {list(used.encoding.layers)}. A map "
    f"takes {width:,} dimensions to {size}. It is trained on {len(maps.train):,} groups, with shifts "
    f"of up to {used.shift} positions and dropout {used.triplets.dropout:g}. `distilled` has the "
    f"`{used.triplets.start}` start."
)
histories = {name: f.history for name, f in trained.items()}
run.figure(
    "training",
    plots.curves(histories, "epoch", "epoch", {"loss": "triplet loss"}),
    f"Measured on {len(maps.valid):,} held-out groups during one run of training.",
)

# %% [markdown]
# ## Closest words (as published)
#
# Though trained on differences, $f$ is used on single words. The content words of a treebank are the **pool**. Each is
# a query, and its answer is the nearest word of any *other* sentence, by exact cosine search. The map has seen no
# tree. The examples below are drawn at random, among sentences of 6 to 25 words that hold no contact details.

# %%
texts = [tree.words for tree in pool.trees]
shared = len(set(map(tuple, texts)) & set(map(tuple, originals.sentences)))
say(
    f"The pool has {len(pool.words):,} content words, with {describe_treebank(run)}. "
    f"Of its sentences, {shared} are among the originals of the groups."
)
spaces = {"raw": pool.vectors(), "distilled": pool.vectors(trained["distilled"])}
header = ["query", "closest in the raw encoder", "closest after the map"]
marked = [(texts[word.sentence], [word.position]) for word in pool.words.itertuples()]
drawn = np.random.default_rng(seed).permutation(len(marked))

# %%
answers = [neighbours.closest(space, pool.words)[0] for space in spaces.values()]
fit = [6 <= len(words) <= 25 and not has_contact_details(" ".join(words)) for words, _ in marked]
rows = [[row, *(found[row] for found in answers)] for row in drawn]
chosen = [row for row in rows if all(fit[each] for each in row)][:5]
show_marked([[marked[each] for each in row] for row in chosen], header)

# %% [markdown]
# The query can be any word of any sentence. `unbraid.load("syntax_map")` gives the map that ships with the package;
# here we load the one that this run has just trained.

# %%
model = unbraid.load(maps.save(), run.settings.device)


def show_closest(sentence, word):
    (words,) = checked_sentences([sentence])
    at = words.index(word)
    query = {"raw": model.embed([words])[0][at], "distilled": model.transform([words])[0][at]}
    found = [marked[(normalize(space) @ query[name]).argmax()] for name, space in spaces.items()]
    show_marked([[(words, [at]), *found]], header)


show_closest("The committee quietly rejected the proposal.", "rejected")

# %% [markdown]
# ## Agreement, purity and t-SNE (as published)
#
# If the map keeps structure, a query and its answer should more often have the same dependency label,
# hang from a head with the same label, and lie at a like depth in their trees. If it drops the words,
# they should less often be the same word. `same_position` watches for the shortcut. `purity_80` comes
# from cutting the space into 80 clusters by k-means: it is the share of words that have their cluster's
# commonest label.


# %%
@stored
def measures(vectors, words, seed):
    return neighbours.measures(vectors, words, seed)


def judged(pool, vectors, model, ablation="none", groups=everything):
    columns = {"model": model, "treebank": pool.name, "ablation": ablation, "groups": groups}
    return measures(vectors, pool.words, seed).assign(**columns)


def side_by_side(results, rows="model", subset="all"):
    table = results[results["subset"] == subset].pivot_table("value", rows, "metric", sort=False)
    return table.filter(regex="same|depth|purity_80").rename_axis(columns=None)


# %% [markdown]
# Five controls could each explain a gain away. The **raw** encoder is the starting point, and the
# **random encoder** is the same network with untrained weights. A **random projection** and **PCA** show
# what comes of merely having fewer dimensions. **LDA** uses the same groups with no triplets at all.

# %%
published = pd.DataFrame(
    [[0.46, 0.40, 0.68, None], [0.58, 0.44, 0.73, 0.364], [0.69, 0.56, 0.28, 0.480]],
    index=["random_encoder", "raw", "distilled"],
    columns=["same_label", "depth_correlation", "same_word", "purity_80"],
)
compared = {"random_encoder": pool.vectors(trained=False), "raw": spaces["raw"]}
for name in ("random_projection", "pca", "lda", "random_start", "distilled"):
    compared[name] = pool.vectors(maps.named(name))
results = pd.concat(judged(pool, vectors, name) for name, vectors in compared.items())
table = side_by_side(results)
show_table(pd.concat({"this run": table, "published (ELMo)": published}))

# %% [markdown]
# The published rows use another encoder, automatic trees and a far larger pool, so it is the *gains* over the raw
# encoder that can be compared. Here are those of `random_start`, for all queries and for two harder tests. `hard`
# keeps the five part-of-speech tags whose labels vary most, where knowing the word class helps least.
# `other_position` forbids answers at the query's own position in the sentence.

# %%
subsets = {name: side_by_side(results, subset=name) for name in ("all", "hard", "other_position")}
gains = {name: rows.loc["random_start"] - rows.loc["raw"] for name, rows in subsets.items()}
gains["published (ELMo)"] = published.loc["distilled"] - published.loc["raw"]
show_table(pd.DataFrame(gains).T[table.columns])
margin = 2 / len(pool.words) ** 0.5
say(
    f"With {len(pool.words):,} queries, we put a difference of less than {margin:.3f} down to chance. "
    f"That is $2/\\sqrt{{n}}$, a cautious 95% margin for the difference of two shares."
)


# %%
@style.styled
def purity_figure(purity, floor):
    figure, (ax,) = style.panels(size=(7, 3.4))
    for name, values in purity.iterrows():
        ax.plot(neighbours.CLUSTER_COUNTS, values, "o-", color=style.colour(name), label=name)
    ax.axhline(floor, color="black", ls=":", label="one cluster")
    ax.set_xscale("log", base=2)
    ax.set_xticks(neighbours.CLUSTER_COUNTS, labels=neighbours.CLUSTER_COUNTS)
    ax.set(xlabel="clusters", ylabel="purity by dependency label")
    figure.legend(loc="outside right center", frameon=False)
    return figure


purity = results.pivot_table("value", "model", "metric", sort=False).filter(like="purity")
run.figure(
    "purity",
    purity_figure(purity, floor=pool.words["label"].value_counts(normalize=True).max()),
    f"Purity of k-means clusters of {len(pool.words):,} content words, each the mean of three starts.",
)


# %%
@stored
def t_sne(vectors, seed):
    method = TSNE(perplexity=min(30, len(vectors) / 4), max_iter=500, random_state=seed)
    return method.fit_transform(normalize(vectors))


@style.styled
def points_figure(points, labels):
    figure, axes = style.panels(len(points), size=(9.5, 4.2))
    inks = [style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.RED, style.SKY, "black"]
    inks = dict(zip(labels.value_counts().index, inks, strict=False))
    labels = labels.where(labels.isin(list(inks)), "other")
    for ax, (title, xy) in zip(axes, points.items(), strict=True):
        for label, ink in {"other": "#D0D0D0", **inks}.items():
            ax.scatter(*xy[labels == label].T, s=5, color=ink, label=label)
        ax.set(title=title, xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    handles = axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside right center", frameon=False, markerscale=3)
    return figure


# %%
some = drawn[: used.projected]
points = {name: t_sne(space[some], seed) for name, space in spaces.items()}
run.figure(
    "projections",
    points_figure(points, pool.words["label"].iloc[some]),
    f"t-SNE of {len(some):,} content words drawn at random, before and after the map, coloured by "
    "dependency label. Distances between clusters mean little.",
)

# %% [markdown]
# Does the gain carry over to other text and another scheme of labels? The package ships a second
# treebank: WordNet's example sentences, with automatic trees from spaCy.

# %%
elsewhere = []
if pool.name == "examples":
    say("This run's treebank is that one already. `syntax.treebank.source` names another.")
else:
    second = Pool(run, "examples")
    elsewhere.append(judged(second, second.vectors(), "raw"))
    elsewhere.append(judged(second, second.vectors(trained["distilled"]), "distilled"))
    show_table(side_by_side(pd.concat(elsewhere)))

# %% [markdown]
# ## Which parts matter?
#
# Each row below trains `distilled` again with something changed. First the loss: triplets of single words in place of
# pairs, and random negatives in place of the hardest. A map that starts from LDA inherits much from it, which hides
# the effect of the loss, so both are also tried from a random start, with a learning rate of at least 0.001.

# %%
losses = {"single words": {"unit": "words"}, "random negatives": {"negatives": "random"}}
ablations = {(name, everything): maps.distilled(**change) for name, change in losses.items()}
if used.triplets.start != "random":
    ablations["random start", everything] = trained["random_start"]
    for name, change in losses.items():
        ablations[f"random start, {name}", everything] = maps.random_start(**change)

# %% [markdown]
# Then the sentences, with as many steps of training however few they are. Without the tag filter the method is
# strictly unsupervised. **Random fillers** are the control for the language model: each content word is replaced by
# one drawn from the originals, whether it fits or not. Compare these two with the row that has as many groups.
# The last row, **as published**, has a random start and neither shifts nor dropout.


# %%
def as_long(fewer, by_lot=False):
    draws = round(used.triplets.draws * everything / len(fewer.sentences))
    return Maps(run, fewer, by_lot).distilled(draws=draws)


counts = [min(count, everything) for count in used.fewer_seeds]
for count in sorted(set(counts) - {everything}):
    ablations["fewer groups", count] = as_long(originals.head(count))
for count in counts[-1:]:
    if originals.tags:
        ablations["no tag filter", count] = as_long(originals.head(count).untagged())
    ablations["random fillers", count] = as_long(originals.head(count), by_lot=True)
    bare = run.but({"syntax": {"shift": 0, "function_weight": 1, "triplets.dropout": 0}})
    ablations["as published", everything] = Maps(bare, originals).random_start()

# %%
ablated = [judged(pool, pool.vectors(f), "distilled", *row) for row, f in ablations.items()]
unchanged = results[results["model"] == "distilled"]
changes = side_by_side(pd.concat([unchanged, *ablated]), ["ablation", "groups"])
show_table(changes)
over_raw = changes["same_label"] - table.loc["raw", "same_label"]
for count in counts[-1:]:
    say(
        f"With {count:,} groups, random fillers gain {over_raw['random fillers', count]:+.3f} on labels "
        "over the raw encoder, and the language model's words "
        f"{over_raw.get(('fewer groups', count), over_raw.iloc[0]):+.3f}."
    )

# %% [markdown]
# ## The paper's claims
#
# Each is *replicated* if `random_start` has at least half of the published gain, and *in part* if it has less. A gain
# within the margin of chance is *inconclusive*. The answer at the top asks for both a rise in labels and a fall in
# same words.

# %%
statements = {
    "same_label": "The closest word more often has the same dependency label",
    "depth_correlation": "Its depth in the tree agrees better",
    "same_word": "It is less often the same word",
    "purity_80": "Clusters are purer in dependency labels",
}
claims = []
for metric, statement in statements.items():
    gain, theirs = gains["all"][metric], gains["published (ELMo)"][metric]
    claim = Claim(
        source="Ravfogel et al.",
        claim=statement,
        published="{raw:.2f} → {distilled:.2f}".format(**published[metric]),
        found="{raw:.2f} → {random_start:.2f}".format(**table[metric]),
        verdict=by_size(gain, theirs) if abs(gain) > margin else "inconclusive",
        value=gain,
    )
    claims.append(claim)
show_table(pd.DataFrame(map(dict, claims)).drop(columns=["source", "value"]), index=False)


# %%
def verdict(label_gain, word_gain, margin):
    if abs(label_gain) <= margin:
        return "This run cannot tell whether one matrix brings out the syntax in word vectors."
    if label_gain < 0:
        return "One matrix does not bring out the syntax in word vectors."
    if word_gain > -margin:
        return "One matrix brings out the syntax in word vectors, but keeps the words too."
    return "One matrix does bring out the syntax in word vectors."


# %%
names = {"raw": "raw vectors", "pca": "PCA, as narrow as the map", "lda": "LDA, in closed form"}
names["random_start"] = "triplets, from a random start"
if used.triplets.start == "lda":
    names["distilled"] = "triplets, starting from LDA"
label, word = (table.loc[list(names), metric] for metric in ("same_label", "same_word"))
ours = [name for name, on in [("dropout", used.triplets.dropout), ("shifts", used.shift)] if on]
loss = "the published triplet loss" + (f", with our {listed(ours)}" if ours else "")
row, aside = ("as published", everything), ""
if ours and row in changes.index:
    aside = (
        "Without our additions, as published, the two are {same_label:.0%} and {same_word:.0%}."
    ).format(**changes.loc[row])

# %%
run.finding(
    verdict(gains["all"]["same_label"], gains["all"]["same_word"], margin),
    f"A word's nearest neighbour has the same grammatical function {label['random_start']:.0%} of the "
    f"time after a map trained by {loss}, against {label['raw']:.0%} before.",
    f"The neighbour is the same word {word['random_start']:.0%} of the time, against {word['raw']:.0%}.",
    aside,
    f"LDA on the same sentences, with no training loop, gets {label['lda']:.0%} on function.",
    bars={
        "Sentences: nearest word has the same function": label,
        "Nearest word is the same word (lower is better)": word,
    },
    labels=names,
    caption=f"Each map is trained once, and scored on {len(pool.words):,} words of a treebank.",
    claims=claims,
)

# %% [markdown]
# ## What this does not show
#
# Agreement with a treebank's labels is one view of structure, and a map could capture another that is
# just as real. **One of the paper's measures is missing:** it also compares the two words' paths to the root of
# a constituency tree, and we have dependency trees only. Each map is trained once, on one language. A lower share of
# same-word answers does not mean that the words are gone: a classifier might still recover them from the 75
# dimensions. Whether the space is *useful* is the question of notebook 9.
#
# **Things to try.** In a new cell, ask for one word in two jobs:
#
# ```python
# show_closest("They will permit the change.", "permit")
# show_closest("They lost the permit again.", "permit")
# ```
#
# In the parameters cell, take away our shifts and dropout from every map, and watch `same_position`:
#
# ```python
# settings = {"syntax.shift": 0, "syntax.triplets.dropout": 0, "syntax.fewer_seeds": []}
# ```
#
# ## Reference
#
# Ravfogel, S., Elazar, Y., Goldberger, J. and Goldberg, Y. (2020). Unsupervised distillation of syntactic information
# from contextualized word representations. *Proceedings of the Third BlackboxNLP Workshop on Analyzing and Interpreting
# Neural Networks for NLP*. [arXiv:2010.05265](https://arxiv.org/abs/2010.05265).

# %%
run.finish(results, *elsewhere, *ablated)

# %% tags=["setup"]
opening.show(run)
