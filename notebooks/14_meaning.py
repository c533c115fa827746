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
# # 14. What is left when structure is taken out?
#
# The syntax map learns from sentences that share a structure and differ in meaning. Two dictionaries that
# define one word give the mirror image: the same meaning in another structure. We fit the same kind of map to
# such pairs, and set the two side by side.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

import unbraid
from unbraid.pipeline.meaning import abilities, probes, similarity
from unbraid.pipeline.meaning.pairs import load_pairs
from unbraid.pipeline.meaning.spaces import MeaningMaps
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.clusters import describe_clusters
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.neighbours import Pool
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.treebanks import describe_treebank
from unbraid.report import meaning, plots
from unbraid.report.display import listed, quoted, say, show_source, show_table, show_text
from unbraid.syntax.meaning_map import pool
from unbraid.syntax.projections import Moments

run = Run("14_meaning", profile, settings, out)
pairs = load_pairs(run)
syntax_maps, meaning_maps = Maps(run, seed_set(run)), MeaningMaps(run, pairs)
spaces = abilities.spaces(syntax_maps, meaning_maps)
both = abilities.abilities(run, spaces, pairs.test)

# %% [markdown]
# ## The two maps in one picture
#
# Take the definitions of words that neither map has seen, and ask each space for a definition's nearest neighbour.
# Among definitions of *other* words, is it built alike? That is scored as in notebook 13, by the likeness of the two
# sequences of labels. Among the *other dictionary's* definitions, does it define the same word? A sentence's word
# vectors can be averaged or aligned, and aligning sees word order whatever the space, so each space is tried both ways.
# The meaning map's average gives rare words more weight, as told below. The raw vectors here have the maps'
# own layers and the query is WordNet's, so their scores are not those of the opening.

# %%
run.figure(
    "abilities",
    meaning.abilities_figure(both),
    f"{len(pairs.test):,} held-out definitions, with 95% intervals. An arrow runs from raw vectors to "
    f"the map that reads them. Labels are {'automatic dependency labels' if run.settings.meaning.parse else 'roles'}.",
)
point = both.pivot_table("value", ["compared", "model"], "metric")
for name, compared in {"syntax": "aligned", "meaning": "averaged"}.items():
    before, after = point.loc[compared, f"raw, {name}'s layers"], point.loc[compared, name]
    say(
        f"The **{name} map**, {compared}, takes structure from {before['structure']:.2f} to "
        f"{after['structure']:.2f}, and meaning from {before['meaning']:.0%} to {after['meaning']:.0%}."
    )
floor, low = point.loc["averaged", "random"], both.set_index(["compared", "model", "metric"])["low"]
given_up = {"syntax": ("aligned", "meaning"), "meaning": ("averaged", "structure")}
kept = [
    f"the {name} map still finds some {ability}"
    for name, (compared, ability) in given_up.items()
    if low[compared, name, ability] > floor[ability]
]
say(
    f"A definition drawn by lot scores {floor['structure']:.2f} on structure and {floor['meaning']:.1%} "
    "on meaning, and a clean separation would leave each map there on the ability that it gives up. "
    + (
        f"It is **not clean**: {listed(kept)}."
        if kept
        else "This run cannot tell either map from that."
    )
)

# %% [markdown]
# Here is one query, the first of middling length, with its two nearest definitions of either dictionary in each space.
# The first two spaces are aligned, and the others averaged.

# %%
query = (pairs.test["tokens"].map(len) - 10).abs().idxmin()
say(f"{quoted(pairs.test['term'][query])}: {quoted(pairs.test['text'][query])}")
show_table(abilities.nearest(spaces, pairs.test, query))

# %% [markdown]
# ## Groups that keep the meaning
#
# A word with one sense in WordNet and one in another dictionary is defined twice in the same sense. The pair is a
# group of two siblings, with a single position: the mean of the definition's word vectors, in which rare words count
# for more. A piece's rarity is minus the log of its share in the definitions. The fitting is the same code. LDA finds the
# directions in which groups differ most for how much their siblings do, and the triplet loss of notebook 8, on
# single vectors, refines them.

# %%
show_source(pool)
show_table(pairs.train[["term", "text", "other"]].head(3), index=False)
used = run.settings.meaning
say(
    f"There are {len(pairs.train):,} pairs, from WordNet and {listed(map(quoted, used.dictionaries))}. "
    f"The encoder is {quoted(used.encoding.model)} at layers {list(used.encoding.layers)}, and stays frozen."
)

# %% [markdown]
# The other way to get meaning would be to **erase** structure, with no dictionary at all. Let $S$ be the syntax map
# for the same layers, and $\Sigma$ the vectors' covariance. A projection removes the directions of $S$. LEACE (Belrose
# et al., 2023) also removes whatever they predict, so that no linear probe can recover $vS$:
#
# $$v \mapsto v - vS\,(A^\top S)^{-1} A^\top, \qquad A = S \;\text{(projection)}, \qquad A = \Sigma S \;\text{(LEACE)}.$$

# %%
show_source(Moments.erasing)

# %% [markdown]
# A `raw` vector is the plain mean, and much of what ails it is cured without any pairs. So there are two controls for
# every claim here. **`weighted`** only weighs the words by rarity, and **`whitened`** also evens out the directions that
# dominate every cosine. `pca` only drops dimensions. All maps read weighted vectors but `lda, plain mean`, which shows what
# the pairs do by themselves. `tf-idf` uses no encoder, and a `supervised` sentence encoder is the ceiling. `structure alone`
# is $vS$, the part that erasing removes. Each method makes its choices on the dev part of the STS benchmark, described
# below, or on dev words where the run has no benchmark:

# %%
encoders, tried = similarity.tuned(run, meaning_maps.candidates(), pairs)
picks = tried[tried["chosen"]].set_index("model")
show_table(
    picks[["choice", "value"]].rename(columns={"value": f"dev {picks['metric'].iloc[0]}"}), 2
)

# %% [markdown]
# ## Does it measure meaning?
#
# Two tests. The **reverse dictionary** takes one dictionary's definition of a held-out word, and looks for WordNet's
# among all of them: `first` and `top_10` are the shares found. The **STS benchmark** (Cer et al., 2017) is text of
# another kind, captions, news and forum posts, in pairs whose similarity people have rated. Its score is Spearman's
# correlation with the cosine, times 100, and none of its sentences or ratings goes into any fit. The query
# here is the other dictionary's, and `raw` has the layers that dev chose, so its figure is not the picture's.

# %%
reverse, test = (
    similarity.reverse_dictionary(encoders, pairs.test),
    similarity.benchmark(run, "test"),
)
sts = reverse.head(0) if test is None else similarity.similarity_scores(encoders, test)
table = pd.concat([sts, reverse]).pivot_table("value", "model", "metric", sort=False)
show_table(table, digits=2)
say(
    f"Among {len(pairs.test):,} definitions, the triplet map puts the right one first "
    f"{table.loc['triplets', 'first']:.0%} of the time, against {table.loc['raw', 'first']:.0%} raw, "
    f"{table.loc['whitened', 'first']:.0%} whitened and {table.loc['tf-idf', 'first']:.0%} by TF-IDF."
)

# %%
if test is None:
    say("This run has no benchmark. `meaning.benchmark=sts` downloads it.")
else:
    over = similarity.leads(encoders, "triplets", ["raw", "weighted", "whitened", "tf-idf"], test)
    said = [
        f"**{r.value:+.1f}** over `{r.over}` ({r.low:+.1f} to {r.high:+.1f})"
        for r in over.itertuples()
    ]
    erased = (
        table["spearman"].filter(regex="projected|LEACE").max() - table.loc["whitened", "spearman"]
    )
    say(
        f"On the benchmark's {len(test):,} test pairs it scores {listed(said)}, with paired 95% "
        f"intervals. The better way of erasing structure is {erased:+.1f} against whitening."
    )

# %% [markdown]
# `unbraid.load("meaning_map")` gives the map that ships with the package. Here is this run's, searching the held-out
# definitions for a sentence of your own.

# %%
model = unbraid.load(meaning_maps.save(), run.settings.device)
index = model.index(pairs.test["text"])
show_text(index.show("My knee hurts and is badly swollen.", k=3))

# %% [markdown]
# ## What does each space keep?
#
# A linear probe is trained to read one property of a content word from its vector. A probe can also succeed by
# recognising the word and remembering its usual answer. The **control task** of Hewitt and Liang (2019) measures that:
# each different word gets a label by lot, which only memory can learn. *Selectivity* is the probe's accuracy less its
# accuracy on the control. Word identity and WordNet's semantic class follow from the word alone, so there low
# selectivity is no fault.

# %%
show_source(probes.control_task)
probed = probes.probes(run, spaces)
scores = probed.pivot_table("value", "property", ["metric", "model"], sort=False)
accuracy = scores["accuracy"].assign(majority=scores["majority"].iloc[:, 0])
selectivity = scores["accuracy"] - scores["control"]
run.figure(
    "probes",
    plots.heat_maps({"accuracy": accuracy, "selectivity": selectivity}, "", "", "share of words"),
    f"Logistic probes on {describe_treebank(run)}, fitted on half of its sentences and scored on "
    "the rest. `majority` always gives the commonest answer.",
)
gap = accuracy["syntax"] - accuracy["meaning"]
say(
    f"By five points or more, the syntax map is ahead on {listed(gap.index[gap >= 0.05])}; the meaning "
    f"map on {listed(gap.index[gap <= -0.05])}. A probe names a common word from the syntax map "
    f"{accuracy.loc['word identity', 'syntax']:.0%} of the time."
)

# %% [markdown]
# ## What the syntax map sees that dependency labels do not name
#
# Notebook 8 scored its clusters by purity, as if the treebank's labels were the only truth. Where they disagree, the
# map may be drawing another line. First the labels that it **splits**: several clusters are mostly of one label. For
# each we give the two clues that best tell it from that label's other words, with their shares in the cluster. A word
# is "marked by" the first function word that depends on it.

# %%
clusters = describe_clusters(Pool(run), syntax_maps.distilled())
split, joined = (clusters[clusters["kind"] == kind] for kind in ("split", "joined"))
most = split["label"].value_counts()
say(
    f"Of {len(clusters)} clusters, {len(split)} share a label between them: "
    f"{listed(f'{quoted(label)} has {count}' for label, count in most.items())}. Another {len(joined)} "
    "join two labels. The largest of the three labels that are split most:"
)
meaning.show_clusters(
    split[split["label"].isin(most.index[:3])]
    .groupby("label")
    .head(4)
    .sort_values("label", kind="stable")
)

# %% [markdown]
# And the largest clusters that **join** two labels, the second with a quarter of the words or more:

# %%
meaning.show_clusters(joined.head(6))

# %% [markdown]
# ## What this does not show
#
# The picture's sentences are definitions, which favours the meaning map; the benchmark is its test on other text.
# The maps differ in layers and width as well as in their groups, and a probe has more to work with in a wider space.
# The raw points allow for the layers, and nothing here allows for the width. The clusters' lines may be the
# encoder's own, which the map has only kept. A
# probe shows that a property can be read, not that cosines follow it. All is from one seed, in English.
#
# **Things to try.** `--set meaning.dictionaries=[wiktionary,wikipedia]` adds Wikipedia's first sentences, and a path
# in that list pairs WordNet with a glossary of your own.

# %%
run.finish(
    sts.assign(part="benchmark"),
    reverse.assign(part="reverse dictionary"),
    tried.assign(part="dev"),
    both.assign(part="abilities"),
    probed.assign(part="probes"),
)

# %% tags=["setup"]
opening.show(run)
