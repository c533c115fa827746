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
# Ravfogel et al. (2020) report a clear lead with 50 or 100 training sentences. We repeat that, and tune the
# rivals as carefully as the map.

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

from unbraid.pipeline.findings import published
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.parsing import FewShot, variations
from unbraid.pipeline.syntax.treebanks import describe_treebank
from unbraid.report import syntax
from unbraid.report.display import listed, quoted, say, show_source, show_table
from unbraid.syntax.parser import Parser, best_tree

run = Run("09_parsing_probe", profile, settings, out)

# %% [markdown]
# ## The parser
#
# It is the biaffine parser of Dozat and Manning (2017), and it sees nothing but frozen vectors: no
# words and no tags. A BiLSTM reads them, and gives each word one vector $c_i$ as a dependent and another,
# $h_j$, as a head. The score of an arc from $j$ to $i$ is
#
# $$s_{ij} = c_i^\top U h_j + u^\top h_j + b_{j-i}.$$
#
# The last term, a learned bias for the arc's length and direction, is our addition: it spares a parser
# with fifty sentences from discovering that most arcs are short. A second biaffine form scores each
# arc's label. Training minimises the cross-entropy of each word's true head, and of its label given
# that head.

# %%
show_source(Parser.loss)

# %% [markdown]
# Each word's best head need not make a tree: there may be a cycle, or several roots. So a sentence is
# decoded as the maximum spanning tree with exactly one root. In this toy case the first two words
# prefer each other, and the last prefers the root, which is head 0.

# %%
scores = np.array([[4.0, 0, 5, 0], [1, 5, 0, 1], [3, 0, 2, 0]])
heads = {"best head of each": scores.argmax(axis=1), "best tree": best_tree(scores)}
show_table(pd.DataFrame(heads, index=["word 1", "word 2", "word 3"]))

# %% [markdown]
# ## Six inputs, one budget
#
# | Input | What the parser reads |
# |---|---|
# | `full` | the encoder's vectors, whole |
# | `pca` | their leading principal components, as many as the map has |
# | `learned` | the whole vectors, through a matrix of the map's shape that is trained with the parser |
# | `lda` | the closed-form map from the parallel sentences |
# | `random_start` | triplets from a random start, as published but for our dropout and shifts |
# | `distilled` | our triplet map, which on the smaller profiles starts from LDA |
#
# `pca` and `learned` ask whether having fewer dimensions is all that helps. `lda` is not in the paper,
# and asks whether the triplets are needed once one has the parallel sentences.
#
# A lead over a badly tuned rival is worth nothing, and wide inputs want other settings than narrow
# ones. So at each size every input tries the same grid of learning rates and input dropouts on the
# first random subset, with each dimension standardised, and then the best of those with one scale for
# all dimensions. Its other subsets use the pick. A few-shot experiment that tunes on thousands
# of trees is not few-shot either, so the dev set shrinks with the training set. It also chooses the
# checkpoint. The test set chooses nothing.

# %%
experiment, parsing = FewShot(run, Maps(run, seed_set(run))), run.settings.parsing
results, test = experiment.results(), experiment.test.treebank.trees
smallest = min(parsing.train_sizes)
say(
    f"Parsers learn from the training part of a treebank, and are scored on {describe_treebank(run)}. Each size has {parsing.subsets} random subsets; "
    f"{smallest} training sentences come with {experiment.dev_size(smallest)} for dev. The parser has "
    f"a BiLSTM {parsing.parser.layers} deep and {parsing.parser.hidden_size} wide (published: 3 and 400). "
    f"From the smallest size up, it trains for {listed(experiment.parser(size).steps for size in parsing.train_sizes)} steps. "
    f"Scores are on {len(test):,} test sentences. Picks, as rate / dropout / standardised:"
)
picks = (
    results[["learning_rate", "input_dropout", "standardise"]].astype(str).agg(" / ".join, axis=1)
)
show_table(picks.groupby([results["model"], results["train_size"]], sort=False).first().unstack())

# %% [markdown]
# ## Few-shot parsing curves (as published)
#
# UAS is the percentage of words with the right head, and LAS of those with the right label as well. As
# in the official scorer of Universal Dependencies, punctuation counts and label subtypes do not.

# %%
run.figure(
    "curves",
    syntax.learning_curves(results),
    f"Scores on {len(test):,} test sentences. Lines are means over {parsing.subsets} random "
    "subsets of the training set, and bands their range.",
)
las = syntax.score_table(results, "las")
show_table(pd.concat({"this run": las, "published (ELMo)": published.FEW_SHOT_LAS}), digits=1)

# %% [markdown]
# The published figures are read off a chart, and come from another encoder and treebank, so again it is
# the lead that can be compared. Every input meets the same subsets, which lets us take the lead subset
# by subset, against the best of the paper's three rivals.

# %%
rivals = ["full", "pca", "learned"]
leads = {name: syntax.leads(results, rivals, name) for name in ("random_start", "distilled", "lda")}
show_table(pd.concat(leads), digits=1)
first, theirs = leads["distilled"].loc[smallest], leads["random_start"]
say(
    f"With {smallest} sentences, the published method scores {theirs.loc[smallest, 'lead']:+.1f} LAS "
    f"against the best rival, `{first['best rival']}`. Our map scores {first['lead']:+.1f}, and LDA "
    f"alone {leads['lda'].loc[smallest, 'lead']:+.1f}. The published method wins on every subset "
    f"with {listed(theirs.index[theirs['least'] > 0])} sentences."
)

# %% [markdown]
# ## Why is the lead not the published one?
#
# A lead is a difference, so it can shrink from either side. Here is each side beside its published value, at
# the fewest sentences that both have. The treebanks differ, so the levels are only a guide.

# %%
paper = published.FEW_SHOT_LAS
for size in sorted(set(las.columns) & set(paper.columns))[:1]:
    ours, printed = las[size], paper[size]
    say(
        f"At {size} sentences the best rival is {ours[rivals].max() - printed[rivals].max():+.1f} LAS against "
        f"its published score, and our map {ours['distilled'] - printed['distilled']:+.1f}."
    )

# %% [markdown]
# The other suspects are ours: fewer seeds than the paper's 150,000, the choice of layers, the map's width, and
# how much each input was tuned. `parsing.variations` changes them one at a time, for the rivals too (read a row that
# changes two against the row that changes one of them). This is a
# search, so it runs on **dev**, at the smallest size, with LDA standing for our maps. `least` and `most` give
# the lead's range over the subsets. They leave out the luck of the pick, which a few dev sentences make for all the
# subsets at once, so a row must differ by more than that range to mean anything.

# %%
varied = variations(run)
by_change = syntax.variations_table(varied)
show_table(by_change, digits=1)
lead, rival = by_change["lead"], by_change[["pca", "learned"]].max(axis=1)
widest = lead.idxmax()
say(
    f"As it is, the lead on dev is {lead.iloc[0]:+.1f}. It is widest, at {lead.max():+.1f}, in the row "
    f"{quoted(widest)}, where the better rival scores {rival[widest]:.1f} against its best of "
    f"{rival.max():.1f}. Best against best over all the rows, the lead is "
    f"{by_change['lda'].max() - rival.max():+.1f}."
)

# %% [markdown]
# ## One sentence
#
# Scores hide what the mistakes look like. Here is a test sentence of middling length, drawn by seed, as
# the treebank has it and as two of the parsers with the least data read it.

# %%
rng = np.random.default_rng(run.settings.seed)
index = min(rng.permutation(len(test)), key=lambda i: abs(len(test[i].words) - 12))
trees = {"treebank": test[index]}
trees |= {
    name: experiment.parsed(name, smallest)[index] for name in (first["best rival"], "distilled")
}
run.figure(
    "tree",
    syntax.trees_figure(trees, test[index]),
    f"Parsers trained on {smallest} sentences. Arrowheads point at dependents; a red, dashed arc has "
    "the wrong head or label.",
)

# %% [markdown]
# ## What this does not show
#
# Every input gets the same number of steps, and a wide one may want more than a small profile gives
# it, so the larger sizes say less than the smallest.
#
# The encoder is frozen throughout. Someone who only wants a good parser from few trees should also try
# fine-tuning it. The range over a few subsets is a rough guide to chance, not a confidence interval,
# and a small dev set picks noisily, for every input alike. Where the tag filter is on, the map has had
# indirect help from a supervised tagger, which the rivals have not. And where the trees are automatic,
# the scores measure agreement with another parser.
#
# **Things to try.** `--set parsing.parser.layers=0` takes the BiLSTM away, which leaves a probe that is
# nearly linear. `--set syntax.triplets.size=25` asks how few dimensions will do.

# %%
run.finish(results, varied)

# %% tags=["setup"]
opening.show(run)
