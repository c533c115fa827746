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
# # 9. Does the syntax map help a parser that has few trees?
#
# If the map of notebook 8 has thrown away all but syntax, a parser that reads its vectors has less to learn.
# Ravfogel et al. (2020) report a clear lead with 50 or 100 training trees, which has all but gone by 200. We draw
# that curve again, and tune the rivals as carefully as the map.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `syntax` and `parsing`. To change one, type it in the parameters cell and
# run all cells again, as in `settings = {"parsing.train_sizes": [20, 50]}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from unbraid import InputError
from unbraid.pipeline.finding import Claim, by_size
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.syntax import treebanks
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.parallel import load_originals
from unbraid.report import style
from unbraid.report.display import listed, say, show_marked, show_source, show_table
from unbraid.syntax.parser import (
    Parser,
    Treebank,
    Tuning,
    attachment_scores,
    best_tree,
    train_parser,
)

# %% tags=["setup"]
run = Run("09_parsing_probe", profile, settings, out)
used, seed = run.settings.parsing, run.settings.seed
sizes, draws = sorted(set(used.train_sizes)), range(used.subsets)

# %% [markdown]
# ## A parser in two steps
#
# The parser is Dozat and Manning's (2017), and it sees nothing but frozen vectors: no words and no tags. A BiLSTM
# reads them, and gives each word one vector $c_i$ as a dependent and another, $h_j$, as a head. The first step scores
# every arc, from head $j$ to dependent $i$, by a **biaffine** form:
#
# $$s_{ij} = c_i^\top U h_j + u^\top h_j.$$
#
# The first term says how well the two words fit, and the second how likely $j$ is to be a head at all. In a toy, let
# $c_i = h_i$ be the word's class, so that $U$ is a table of which class hangs from which.

# %%
classes = ["root", "determiner", "noun", "verb"]
U = pd.DataFrame(0.0, index=classes, columns=classes)  # dependent by head
U.loc["determiner", "noun"] = U.loc["noun", "verb"] = 3
U.loc["verb", ["root", "noun"]] = 2, 3  # a verb hangs from a noun in "the dog barking"
u = np.array([0, -1, 0, 0.5])

toy = {"(root)": "root", "the": "determiner", "dog": "noun", "barks": "verb"}
h = np.eye(4)[[classes.index(each) for each in toy.values()]]
c = h[1:]
s = pd.DataFrame(c @ U.to_numpy() @ h.T + h @ u, index=list(toy)[1:], columns=list(toy))
show_table(s.rename_axis(index="dependent", columns="head"), digits=1)

# %% [markdown]
# Each word's best head need not make a tree. Here *dog* and *barks* prefer each other, and nothing hangs from the root.
# So the second step finds the tree with the highest total score that has exactly one root, by Chu, Liu and Edmonds's
# algorithm. It breaks the cycle where that costs least.

# %%
heads = {"best head of each": s.idxmax(axis=1), "best tree": s.columns[best_tree(s.to_numpy())]}
show_table(pd.DataFrame(heads))

# %% [markdown]
# The real parser learns $c$, $h$, $U$ and $u$, and a second biaffine form for each arc's label. It minimises the
# cross-entropy of each word's true head, and of its label given that head. Two things are ours, and help it to learn in
# few steps from any input: a bias $b_{j-i}$ for the arc's length and direction, and residual connections round the
# upper BiLSTM layers, where the authors' code has highway connections.

# %%
show_source(Parser.loss)

# %% [markdown]
# ## The inputs
#
# | Input | What the parser reads |
# |---|---|
# | `full` | the encoder's vectors, whole |
# | `pca` | their leading principal components, as many as the map has |
# | `learned` | the whole vectors, through a matrix of the map's shape that is trained with the parser |
# | `as_published` | the triplet map by the paper's method: a random start, and none of our shifts or dropout |
# | `lda` | ours: the closed-form map from the same parallel sentences |
# | `distilled` | ours: the triplet map with the start, shifts and dropout that the profile gives it |
#
# The first four are the paper's, and `parsing.our_maps` says which of ours get a curve too. We call the first three the
# **rivals**. `pca` and `learned` ask whether having fewer dimensions is all that helps.

# %%
pools = {part: treebanks.trees(run, part) for part in ("train", "dev")}
if sizes[-1] > len(pools["train"]):
    raise InputError(
        f"Setting 'parsing.train_sizes' asks for {sizes[-1]:,} sentences, and the treebank has "
        f"{len(pools['train']):,} to train on."
    )
originals, rivals = load_originals(run), ["full", "pca", "learned"]
bare = run.but({"syntax": {"shift": 0, "function_weight": 1, "triplets.dropout": 0}})
maps = Maps(run, originals)
matrices = {"full": None, "pca": maps.named("pca").matrix, "learned": None}
matrices["as_published"] = Maps(bare, originals).random_start().matrix
matrices |= {name: maps.named(name).matrix for name in ("lda", "distilled")}
inputs = [*rivals, "as_published", *dict.fromkeys(used.our_maps)]

# %% [markdown]
# Every input meets the same trees. A **draw** is a random order of the training set. Each size takes its trees from the
# front, so a larger set holds a smaller. Dev has at most 200 trees, since few-shot work that tunes on thousands is
# not few-shot.


# %%
def encoded(trees):
    sentences = [tree.words for tree in trees]
    return Treebank(trees, treebanks.stored_vectors(run, sentences).by_sentence(sentences))


def drawn(trees, count, draw=0):
    return np.random.default_rng([seed, draw]).permutation(len(trees))[:count]


def sample(part, count, draw=0):
    return encoded([pools[part][row] for row in drawn(pools[part], count, draw)])


train = [sample("train", sizes[-1], draw) for draw in draws]
dev = sample("dev", min(200, 4 * sizes[0]))
test = encoded(treebanks.reported_trees(run))
test = test.subset(drawn(test.trees, used.test_sample))

# %% [markdown]
# ## Training, with the same care for each
#
# One call trains one parser. The learning rate warms up and then falls to zero, and the weights kept are those that
# did best on dev, which is parsed after each third of the steps. The score is **LAS**, the percentage of words with the right head and the right label. As in the
# official scorer of Universal Dependencies, punctuation counts and label subtypes do not.


# %%
@stored
def trained(train, dev, test, matrix, reduce_to, parser, tuning, seed, device):
    """LAS on dev as training goes on, and the heads and labels given to the test sentences."""
    train, dev, test = (part.through(matrix) for part in (train, dev, test))
    options = {"reduce_to": reduce_to, "seed": seed, "device": device}
    model, history = train_parser(train, dev, parser, tuning, **options)
    return {"dev": list(history["las"]), "arcs": [[t.heads, t.labels] for t in model.parse(test)]}


def steps(size):
    return max(used.parser.steps, used.min_epochs * -(-size // used.parser.batch_size))


def outcome(name, size, tuning, draw=0, **changes):
    data = train[draw].subset(range(size)), dev, test, matrices[name]
    reduce_to = run.settings.syntax.triplets.size if name == "learned" else None
    parser = used.parser.but(**{"steps": steps(size)} | changes)
    return trained(*data, reduce_to, parser, tuning, seed + draw, run.settings.device)


# %% [markdown]
# A lead over a badly tuned rival is worth nothing, and wide inputs may want other settings than narrow ones. So every input
# tries the same grid on the smallest training set, and keeps what does best on dev. The test set chooses nothing.

# %%
grid = [Tuning(*each) for each in product(used.learning_rates, used.input_dropouts)]
tried = {name: [max(outcome(name, sizes[0], each)["dev"]) for each in grid] for name in inputs}
picks = {name: grid[np.argmax(scores)] for name, scores in tried.items()}
say(f"LAS on {len(dev.trees)} dev sentences, after training on {sizes[0]}:")
show_table(pd.DataFrame(tried, pd.MultiIndex.from_tuples(grid, names=Tuning._fields)).T, digits=1)

# %%
cells = product(draws, sizes, inputs)
found = {(name, size, draw): outcome(name, size, picks[name], draw) for draw, size, name in cells}
shape, groups = used.parser, len(originals.sentences)
scale = {"layers": shape.layers, "hidden_size": shape.hidden_size, "groups": groups}
show_table(
    pd.DataFrame([[*scale.values()], [3, 400, 150_000]], ["this run", "published"], [*scale])
)
say(
    f"Those are the BiLSTM's size, and the groups of parallel sentences behind the maps. With "
    f"{listed(sizes)} trees a parser trains for about {listed(map(steps, sizes))} steps of "
    f"{shape.batch_size} sentences. Scores are on {len(test.trees):,} sentences, with "
    f"{treebanks.describe_treebank(run)}."
)

# %% [markdown]
# ## Few-shot parsing curves (as published)
#
# UAS counts the head alone. The published figures are read off a chart, and come from another encoder, so it is the
# gaps between rows that can be compared.


# %%
def parsed(name, size, draw=0):
    arcs = zip(test.trees, found[name, size, draw]["arcs"], strict=True)
    return [replace(tree, heads=heads, labels=labels) for tree, (heads, labels) in arcs]


def scored(name, size, draw):
    scores = attachment_scores(test.trees, parsed(name, size, draw))
    return tidy(scores, model=name, seed=seed + draw, train_size=size, **picks[name]._asdict())


results = pd.concat(scored(*cell) for cell in found)
means = results.pivot_table("value", ["metric", "model"], "train_size", sort=False)
published = pd.DataFrame(
    [[52, 64.5, 76, 83], [55.5, 65.5, 73.5, 80], [56, 65, 76, 83], [61.5, 71, 77, 83.5]],
    index=[*rivals, "as_published"],
    columns=[50, 100, 200, 500],
)
tables = {"UAS": means.loc["uas"], "LAS": means.loc["las"], "published LAS (ELMo)": published}
show_table(pd.concat(tables).sort_index(axis=1), digits=1)


# %%
@style.styled
def curves_figure(tables):
    figure, axes = style.panels(len(tables), size=(9, 3.4), sharey=True)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        for name, las in table.iterrows():
            ax.plot(las, "o-", color=style.colour(name), label=name, ms=4)
        ax.set(title=title, xscale="log", xlabel="training trees", ylabel="LAS")
        ax.minorticks_off()
        ax.set_xticks(table.columns, labels=table.columns)
    axes[0].legend(frameon=False)
    return figure


# %%
spread = f"the mean of {len(draws)} draws" if len(draws) > 1 else "one draw"
run.figure(
    "curves",
    curves_figure({"this run": means.loc["las"], "published (ELMo)": published}),
    f"Each of our points is {spread} of training trees, scored on {len(test.trees):,} sentences. "
    "The next table has intervals for the gaps.",
)

# %% [markdown]
# ## The lead, along the whole curve
#
# A map's **lead** is its LAS less that of the best rival at the same size. For a 95% interval we resample the test
# sentences 2,000 times, the same for every parser, and take the lead each time: a paired bootstrap. It covers the luck
# of the test set, and **not that of the training trees or of training**.

# %%
count = len(test.trees)
weights = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), 2000)
weights = np.vstack([np.ones(count), weights]) * test.lengths  # the first row is the test set


def resampled(name, size):
    """LAS under each row of `weights`, as a mean over the draws."""
    pairs = (zip(test.trees, parsed(name, size, draw), strict=True) for draw in draws)
    each = [[attachment_scores([gold], [ours])["las"] for gold, ours in own] for own in pairs]
    return weights @ np.mean(each, axis=0) / weights.sum(axis=1)


las = {name: pd.DataFrame({size: resampled(name, size) for size in sizes}) for name in inputs}
best_rival = np.max([las[name] for name in rivals], axis=0)

# %% [markdown]
# The claim is about a curve, so no one size judges it. The row `mean` is the mean lead over the sizes that the paper
# has too, or over ours if it has none of them.

# %%
shared = [size for size in sizes if size in published]
theirs = published.loc["as_published", shared] - published.loc[rivals, shared].max()
theirs["mean"] = theirs.mean()


def lead(name):
    gaps = las[name] - best_rival
    gaps["mean"] = gaps[shared or sizes].mean(axis=1)
    low, high = gaps[1:].quantile([0.025, 0.975]).to_numpy()
    return pd.DataFrame({"value": gaps.iloc[0], "low": low, "high": high})


leads = {name: lead(name) for name in inputs if name not in rivals}
ours, strongest = leads["as_published"], means.loc["las"].loc[rivals].idxmax()
leads = pd.concat(leads | {"as_published": ours.assign(published=theirs, rival=strongest)})
show_table(leads.rename(columns={"value": "lead"}), digits=1)

# %% [markdown]
# ## Is the parser trained enough?
#
# A large parser that is stopped early might rank its inputs by how fast they are learnt, and not by what they hold. There
# are two checks, both on dev and for the first draw. The **late gain** is what the last third of training adds to LAS.
# The map has **made up** its own late gain less that of the best rival, at the same sizes as its lead is taken.

# %%
looks = pd.Series(
    {(name, size): found[name, size, 0]["dev"] for name, size in product(inputs, sizes)}
)
late_gain = looks.map(lambda las: max(las) - max(las[:2]))
late = late_gain.unstack().loc[inputs]
late.loc["made up"] = [late[size]["as_published"] - late[size][strongest[size]] for size in sizes]
late["mean"] = late[shared or sizes].mean(axis=1)
show_table(late, digits=1)

# %% [markdown]
# And at both ends of the curve a **narrow** parser, with one layer and a quarter of each width, gets twice the steps and
# the same picks. It is cheap, so it always reads our maps too, with the pick of `as_published` if they have none.

# %%
widths, ends = ("hidden_size", "arc_size", "label_size"), sorted({sizes[0], sizes[-1]})
narrow = {name: max(4, getattr(shape, name) // 4) for name in widths}
narrow["layers"], small = min(1, shape.layers), {}
for name, size in product(matrices, ends):
    pick = picks.get(name, picks["as_published"])
    small[name, size] = max(outcome(name, size, pick, steps=2 * steps(size), **narrow)["dev"])
columns = {"dev_las": looks.map(max), "late_gain": late_gain, "narrow_dev_las": pd.Series(small)}
checks = pd.DataFrame(columns).rename_axis(["model", "train_size"])
on_dev = checks.sub(checks.loc[rivals].groupby("train_size").max(), level="train_size")
checks = checks.assign(dev_lead=on_dev["dev_las"], narrow_dev_lead=on_dev["narrow_dev_las"])
at_ends = checks.loc[list(small)].drop(columns="late_gain")
show_table(at_ends, digits=1)

# %%
gap, narrow_lead = at_ends["dev_las"] - at_ends["narrow_dev_las"], at_ends["narrow_dev_lead"]
say(
    f"The main parser scores from {gap.min():+.1f} to {gap.max():+.1f} LAS against the narrow one. "
    f"A dev set of {len(dev.trees)} sentences is only a rough guide."
)

# %% [markdown]
# ## One sentence
#
# Scores hide what the mistakes look like. Here is a test sentence of middling length, as the parsers with the fewest
# trees read it. A marked word has the wrong head or label.


# %%
def show_mistakes(row, size=sizes[0]):
    gold, rows = test.trees[row], []
    for name in inputs:
        tree = parsed(name, size)[row]
        wrong = np.not_equal(tree.heads, gold.heads) | np.not_equal(tree.labels, gold.labels)
        rows.append([([name], []), (gold.words, list(np.flatnonzero(wrong)))])
    show_marked(rows, ["input", f"after {size} trees"])


show_mistakes(np.abs(test.lengths - 14).argmin())

# %% [markdown]
# ## The paper's claim
#
# It is *replicated* if the map as published has at least half of the published mean lead, *in part* if it has a smaller lead,
# and *not replicated* if it trails.
# It is *inconclusive* if the interval holds zero, or if the run has none of the paper's sizes. Nor does a deficit decide
# anything if it is smaller than what the map made up in the last third of training.


# %%
def verdict(value, low, high, published, made_up=0):
    """The word for the claim, and the headline. `published` is None if there is no such lead."""
    topic = "a parser that has few trees"
    if low <= 0 <= high:
        return "inconclusive", f"This run cannot tell whether the syntax map helps {topic}."
    word = "inconclusive" if published is None else by_size(value, published)
    if -made_up < value < 0:
        return (
            "inconclusive",
            f"The syntax map trails in {topic}, but training was too short to tell.",
        )
    if value < 0:
        return word, f"Trained as published, the syntax map does not help {topic}."
    less = ", but less than reported" if word == "in part" else ""
    return word, f"Trained as published, the syntax map helps {topic}{less}."


# %%
mean, low, high = ours.loc["mean"]
made_up = late.loc["made up", "mean"]
word, headline = verdict(mean, low, high, theirs["mean"] if shared else None, made_up)
claim = Claim(
    source="Ravfogel et al.",
    claim="Distilled vectors help a parser that has few trees",
    published=f"{theirs['mean']:+.1f} LAS, mean of {listed(shared)} trees" if shared else "",
    found=f"{mean:+.1f} LAS ({low:+.1f} to {high:+.1f}); {made_up:+.1f} made up late",
    verdict=word,
    value=mean,
)
show_table(pd.DataFrame([dict(claim)]).drop(columns=["source", "value"]), index=False)


# %%
def signed(values):
    return listed(f"{value:+.1f}" for value in values)


each = signed(ours["value"].drop("mean"))
run.finding(
    headline,
    f"With {listed(sizes)} trees, the map as published scores {each} LAS against the best of full vectors, PCA and a "
    f"learned reduction, in a parser {shape.layers} deep and {shape.hidden_size} wide.",
    f"The mean is {mean:+.1f} (95% interval {low:+.1f} to {high:+.1f})"
    + (f"; the paper's is {theirs['mean']:+.1f}." if shared else "."),
    f"On dev, the last third of training changed that lead by {made_up:+.1f}.",
    f"In a narrow parser, on dev, its lead is {signed(narrow_lead['as_published'])} with {listed(ends)} trees, "
    f"and our variant's {signed(narrow_lead['distilled'])}.",
    bars={"The map's lead over its best rival, in LAS": ours.assign(model="as_published")},
    labels={str(size): f"{size} trees" for size in sizes},
    form="+.1f",
    caption=f"LAS is the percentage of words with the right head and label. Each bar is {spread} of training trees. Lines are 95% intervals over "
    f"{count:,} test sentences, and do not cover the luck of the draw. Our maps have {groups:,} sentence groups, theirs 150,000.",
    claims=[claim],
)

# %% [markdown]
# ## What this does not show
#
# Another draw of training trees gives other scores, most of all at the smallest size. Where a profile affords only one
# draw, `params/09_parsing_probe/narrow_parser.yaml` has three, with a small parser and a wider grid. The grid is tried at
# one size only. Every input gets the same steps, and with more of them the larger sizes could rank otherwise.
#
# The smaller profiles fit the map to far fewer groups than the paper's 150,000, and the encoder is not ELMo. It stays
# frozen: someone who only wants a good parser from few trees should also try fine-tuning it. Where the tag filter is on,
# the map has had indirect help from a supervised tagger, which the rivals have not. Where the trees are automatic, the
# scores measure agreement with another parser.
#
# **Constituency is missing.** The authors also compare words by their paths in a constituency tree (see notebook 8). No
# constituency parser or treebank is part of this project, so everything here is about dependencies.
#
# **Things to try.** In a new cell, see which mistakes more trees mend:
#
# ```python
# show_mistakes(0, sizes[0])
# show_mistakes(0, sizes[-1])
# ```
#
# In the parameters cell, take the BiLSTM away, which leaves a probe that is nearly linear:
#
# ```python
# settings = {"parsing.parser.layers": 0, "parsing.subsets": 1, "parsing.our_maps": []}
# ```
#
# ## References
#
# Dozat, T. and Manning, C. D. (2017). Deep biaffine attention for neural dependency parsing. *ICLR*.
#
# Ravfogel, S., Elazar, Y., Goldberger, J. and Goldberg, Y. (2020). Unsupervised distillation of syntactic information
# from contextualized word representations. *Proceedings of the Third BlackboxNLP Workshop on Analyzing and Interpreting
# Neural Networks for NLP*. [arXiv:2010.05265](https://arxiv.org/abs/2010.05265).

# %%
gaps = leads.rename_axis(["model", "train_size"]).reset_index().assign(metric="lead")
gaps.loc[gaps["train_size"] == "mean", ["metric", "train_size"]] = "mean_lead", None
dev_rows = checks.melt(var_name="metric", ignore_index=False).dropna().reset_index()
rows = pd.concat([results, gaps, dev_rows])
run.finish(rows.assign(treebank=treebanks.treebank_name(run), **scale))

# %% tags=["setup"]
opening.show(run)
