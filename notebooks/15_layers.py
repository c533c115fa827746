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
# # 15. In which layers does an encoder keep syntax, and in which meaning?
#
# The usual way to ask is to train a probe on trees, which needs a treebank and may learn the task itself. The map of
# notebook 8 is fitted to raw text. So we fit one to every layer of an encoder, use trees only to judge, and ask how much
# the map adds to what the raw vectors already show.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `syntax.treebank.source`, `syntax.treebank.split` and `layers`. To change one,
# type it in the parameters cell and run all cells again, as in `settings = {"layers.sentences": 100}`.
# `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict

import unbraid
from unbraid.corpora.similarity import read_similarities
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.syntax.languages import treebanks_of
from unbraid.pipeline.syntax.treebanks import describe_treebank, stored_vectors, trees
from unbraid.report import style
from unbraid.report.display import listed, plain, quoted, say, show_marked, show_table
from unbraid.report.layers import layers_figure
from unbraid.syntax import borrowing, encoder, neighbours, probing, search, words
from unbraid.syntax.probe_data import probe_data
from unbraid.syntax.settings import Encoding

# %% tags=["setup"]
run = Run("15_layers", profile, settings, out)
used, seed, device = run.settings.layers, run.settings.seed, run.settings.device
split = run.settings.syntax.treebank.split
treebanks = {"English": trees(run, split)[: used.sentences]}
for language, found in treebanks_of(run, used.languages).items():
    treebanks[language] = found[: used.other_sentences]
data = {language: probe_data(None, found, None) for language, found in treebanks.items()}

# %% [markdown]
# ## A probe that is fitted to no trees
#
# Hewitt and Manning's (2019) **structural probe** is also one matrix $B$ for a layer. It is trained on a treebank, so that
# $\lVert B(v_i - v_j) \rVert^2$ matches the number of arcs between words $i$ and $j$, and it is judged by the trees that
# those distances give. Ours differs on both sides. Its matrix never sees a tree, so it cannot learn a treebank's scheme. And
# it is judged on something smaller than a tree: whether words with the same dependency label lie together.
#
# We cut a treebank in two. One part gives only its words. Each of its sentences is an original, and gets two variants whose
# content words are borrowed from the text, as in notebook 13.

# %%
originals, judges = data["English"].originals[:100], data["English"].trees[:100]
first, middle = used.encoders[0], -(-2 * encoder.dimensions(used.encoders[0])[0] // 3)


def read(sentences, layer, shift=0):
    reader = run.but({"syntax.encoding": {"model": first, "layers": [layer]}})
    return stored_vectors(reader, sentences, [shift] * len(sentences))


content = words.content_but(data["English"].closed)
groups = borrowing.borrowed_variants(originals, read(originals, middle), content, 2, seed)
shown = sorted(groups, key=lambda group: abs(len(group[0]) - 10))[:2]
show_marked(
    [[plain(" ".join(each)) for each in group] for group in shown], ["original", "variants", ""]
)

# %% [markdown]
# Three steps then score a layer. **Standardise** it, $z = (v - \mu) / \sigma$, since in some encoders a few huge dimensions
# would rule every cosine. **Fit LDA** as in notebook 8: with $T$ the covariance of all vectors, and $S$ that within a slot,
# which is one position of a group, keep the leading solutions of
#
# $$T w = \lambda S w.$$
#
# Then give each noun, verb, adjective and adverb of the other part its **closest word** in another sentence, and count how
# often the two have the same label. Variants are read at later positions, or the map would learn to keep position.


# %%
def by_hand(layer):
    siblings = [read([group[k] for group in groups], layer, shift=12 * k).read() for k in range(3)]
    mu, sigma = siblings[0].mean(0), siblings[0].std(0)
    z = (np.stack(siblings, 1) - mu) / sigma  # slot, sibling, dimension
    T, S = (np.cov(np.concatenate(each).T) for each in (z, z - z.mean(1, keepdims=True)))
    W = eigh(T, 0.5 * S + 0.5 * np.diag(S.diagonal() + 1e-6))[1][:, -40:]

    asked = neighbours.open_class_words(judges)
    sentence, label = asked["sentence"].to_numpy(), asked["label"].to_numpy()
    raw, shares = (
        (read([tree.words for tree in judges], layer).read()[asked.index] - mu) / sigma,
        {},
    )
    for name, vectors in {"raw": search.unit(raw), "after LDA": search.unit(raw @ W)}.items():
        closest = np.where(sentence[:, None] == sentence, -1, vectors @ vectors.T).argmax(1)
        shares[name] = np.mean(label[closest] == label)
    show_table(pd.DataFrame(shares, [f"layer {layer}, {len(asked)} words"]), digits=2)


by_hand(middle)

# %% [markdown]
# ## Every layer
#
# A hundred sentences are few for so many dimensions, so that map may gain nothing yet.
# `unbraid.probe` does the same for all layers from one pass of the encoder, on more sentences. It keeps up to 75 dimensions,
# counts function words less, and takes each sentence's mean away while it fits. Layer 0 is the embeddings. As a control it
# does everything again with an **untrained twin**, the same network with fresh weights. The twin knows which pieces a word
# has and where it stands, so its score is what the method gets from those alone.
#
# Given rated pairs of sentences, it also scores **meaning**, with no map: Spearman's correlation of the ratings with the
# cosines of the sentences' mean vectors, standardised.

# %%
pairs = None
if used.similarity:
    is_sts = used.similarity == "sts"
    path = source_path(run, f"sts_{split}") if is_sts else Path(used.similarity).expanduser()
    run.checksums["similarity"] = run.store.checksum(path)
    pairs = read_similarities(path).sample(frac=1, random_state=0)[: used.pairs]

# %%
subjects = {name: (name, "English") for name in used.encoders}
others = zip(used.languages, list(treebanks)[1:], strict=True)
subjects |= {given: (used.multilingual, language) for given, language in others}
tables = {}
for given, (name, language) in subjects.items():
    own, twin = pairs if language == "English" else None, given not in used.without_twin
    table = unbraid.probe(name, None, treebanks[language], own, seed, twin=twin, device=device)
    tables[name, language] = table.set_index("layer")


def called(name, language):
    """Without its owner or folder, unless that makes two alike."""
    is_clear = sum(Path(other).name == Path(name).name for other in {*used.encoders, name}) == 1
    return language if language != "English" else Path(name).name if is_clear else name


# %%
every = pd.concat({called(*key): table for key, table in tables.items()}, names=["encoder"])
is_english = every.index.isin([called(name, "English") for name in used.encoders], "encoder")
on_pairs = "" if pairs is None else f" Meaning is scored on {len(pairs):,} rated pairs."
run.figure(
    "english",
    layers_figure(every[is_english].reset_index(), len(data["English"].words)),
    f"Judged on {describe_treebank(run)}, with maps fitted once to {len(data['English'].originals)} "
    f"other sentences. Intervals are over sentences.{on_pairs}",
)
if used.languages:
    counts = listed(f"{len(data[name].words):,} words of {quoted(name)}" for name in [*data][1:])
    figure = layers_figure(
        every[~is_english].reset_index().drop(columns="meaning", errors="ignore")
    )
    run.figure("languages", figure, f"{quoted(used.multilingual)}, judged on {counts}.")
if spared := [given for given in subjects if given in used.without_twin]:
    say(f"To save time, no twin was run for {listed(map(quoted, spared))}.")

# %% [markdown]
# Here is each encoder at its best layer. `tied` has the layers that score within the best one's interval. The raw vectors
# get two columns, since their own best layer may be another, and `gain` is over that better one.


# %%
def at_best(table):
    best, raw = table["syntax"].idxmax(), table["syntax_raw"]
    there = table.loc[best]
    tied = table.index[table["syntax"] >= there["syntax_low"]]
    found = {"best_layer": best, "tied": " ".join(map(str, tied)), "syntax": there["syntax"]}
    found |= {"low": there["syntax_low"], "high": there["syntax_high"]}
    found |= {"untrained": there["syntax_untrained"], "raw_there": raw[best]}
    found |= {"raw_best_layer": raw.idxmax(), "raw_best": raw.max()}
    return found | {"gain": there["syntax"] - raw.max(), "same_word": there["same_word"]}


peaks = pd.DataFrame([*map(at_best, tables.values())], [called(*key) for key in tables])
show_table(peaks)

# %% [markdown]
# ## Level, or order?
#
# A map can add in two ways. It can raise the **level** of the score, which matters to whoever uses the vectors. And it can
# change the **order** of the layers, which matters to whoever asks where syntax is. To judge an order we need a reference,
# and take a supervised linear probe: a ridge classifier from a word's standardised vector to its label, on the same
# judging words, in three folds by sentence.


# %%
@stored
def supervised(name, sentences, asked, device):
    layers = encoder.dimensions(name)[0] + 1
    reader = encoder.load_encoder(Encoding(model=name, layers=tuple(range(layers))), device)
    states = probing.layer_states(reader, layers, sentences)[asked.index]
    label, accuracy = asked["label"].to_numpy(str), []
    folds = {"groups": asked["sentence"], "cv": GroupKFold(3)}
    for vectors in states.swapaxes(0, 1):
        z = probing.standardiser(vectors)(vectors)
        guessed = cross_val_predict(RidgeClassifier(alpha=1000), z, label, **folds)
        accuracy.append(np.mean(guessed == label))
    return accuracy


for (name, language), table in tables.items():
    judged = [tree.words for tree in data[language].trees]
    table["supervised"] = supervised(name, judged, data[language].words, device)


# %%
def agreement(table):
    ranks = table[["syntax", "syntax_raw", "supervised"]].corr("spearman")["supervised"].fillna(0)
    found = {"supervised_best_layer": table["supervised"].idxmax()}
    found |= {"supervised_best": table["supervised"].max()}
    return found | {"order_of_map": ranks["syntax"], "order_of_raw": ranks["syntax_raw"]}


@style.styled
def order_figure(tables):
    size = (max(3.6, min(10.5, 2.1 * len(tables))), 2.9)
    figure, axes = style.panels(len(tables), size=size, sharey=True)
    for ax, (key, table) in zip(axes, tables.items(), strict=True):
        for column, name in {"syntax": "distilled", "syntax_raw": "raw"}.items():
            ink = style.colour(name)
            ax.plot(table["supervised"], table[column], "o-", color=ink, label=name, ms=3, lw=0.6)
        ax.set(title=called(*key), xlabel="supervised accuracy")
    axes[0].set_ylabel("closest word has the same label")
    axes[0].legend(frameon=False)
    return figure


# %%
orders = pd.DataFrame([*map(agreement, tables.values())], peaks.index)
run.figure(
    "order",
    order_figure(tables),
    "A point for each layer, joined in turn, on the judging words of the figures above. Where the two "
    "probes agree in order, the points lie on one rising line; a loop is a disagreement.",
)
show_table(orders, digits=2)

# %% [markdown]
# `order_of_map` and `order_of_raw` are Spearman's correlations with the supervised probe's accuracy, over the layers. With
# so few layers, some nearly tied, we count a difference between them only if it is more than 0.1.
#
# ## Meaning
#
# The table has each encoder's best layer for meaning, with a 95% interval by Fisher's transformation. Beside it are the
# scores of the embeddings, which know no context, and of the layer that was best for syntax.


# %%
def for_meaning(table):
    meaning, margin = table["meaning"], 1.96 * np.sqrt(1.06 / max(1, len(pairs) - 3))
    low, high = np.tanh(np.arctanh(min(meaning.max(), 0.999)) + np.array([-margin, margin]))
    tied = " ".join(map(str, table.index[meaning >= low]))
    found = {"meaning_best_layer": meaning.idxmax(), "tied": tied, "meaning": meaning.max()}
    found |= {"low": low, "high": high, "meaning_of_embeddings": meaning[0]}
    return found | {"meaning_at_syntax_best": meaning[table["syntax"].idxmax()]}


rated = {called(*key): for_meaning(table) for key, table in tables.items() if "meaning" in table}
if rated:
    show_table(pd.DataFrame([*rated.values()], [*rated]))
else:
    say("This run has no rated pairs. `layers.similarity` names a file of them, or `sts`.")


# %%
def verdict(depths, meaning_is_lower, raised, reordered):
    """Each argument has an entry for each encoder. A depth is the best layer over the top one."""
    parts = {"lower" if d < 1 / 3 else "middle" if d <= 3 / 4 else "upper" for d in depths}
    where = f"in the {parts.pop()} layers" if len(parts) == 1 else "at different depths"
    if any(meaning_is_lower):
        where += f", and meaning {'' if all(meaning_is_lower) else 'sometimes '}lower down"
    if not any(raised):
        return f"Syntax peaks {where}; a map adds no clear gain."
    level = "raises the scores" if all(raised) else "raises some encoders' scores"
    few = "" if all(reordered) else f" in {sum(reordered)} of {len(reordered)} runs"
    order = f"and improves the layers' order{few}"
    order = order if any(reordered) else "but does not improve the layers' order"
    return f"Syntax peaks {where}; a map {level}, {order}."


# %%
def span(values, form):
    return " to ".join(dict.fromkeys(format(each, form) for each in (min(values), max(values))))


depths = peaks["best_layer"] / [table.index.max() for table in tables.values()]
lower = [
    row["meaning_at_syntax_best"] < row["low"]
    and row["meaning_best_layer"] < peaks["best_layer"][name]
    for name, row in rated.items()
]
reordered = orders["order_of_map"] > orders["order_of_raw"] + 0.1

# %%
twins, bars = peaks["untrained"].dropna(), peaks.rename(columns={"syntax": "value"})
bars["model"] = "distilled"
twin_names = "" if len(twins) == len(peaks) else f" (in {len(twins)} of the {len(peaks)} runs)"
untrained = f" and {span(twins, '.0%')} untrained{twin_names}" if len(twins) else ""
ties = {name: len(row["tied"].split()) for name, row in rated.items()}
best = {name: f"layer {row['meaning_best_layer']}" for name, row in rated.items()}
meant = listed(f"{best[n] if ties[n] <= 6 else 'no clear layer'} in {quoted(n)}" for n in rated)
raw_bars = peaks["raw_best"].to_frame("value").assign(model="raw")

# %%
run.finding(
    verdict(depths, lower, peaks["low"] > peaks["raw_best"], reordered),
    f"At the best layer ({span(peaks['best_layer'], 'd')}), a word's closest has the same function "
    f"{span(peaks['syntax'], '.0%')} of the time, against {span(peaks['raw_best'], '.0%')} at best "
    f"without a map{untrained}.",
    f"The layers' order agrees with a supervised probe's at {span(orders['order_of_map'], '.2f')}; "
    f"without the map, at {span(orders['order_of_raw'], '.2f')}.",
    f"Meaning is best at {meant}." if rated else "",
    bars={
        "Closest word has the same function: best layer, with its map": bars,
        "The same with no map, at the raw vectors' best layer": raw_bars,
    },
    caption=f"Judged on {span([len(each.words) for each in data.values()], ',')} words, with 95% "
    "intervals over sentences."
    + (f" The other languages are read by {quoted(used.multilingual)}." if used.languages else ""),
)

# %% [markdown]
# ## What this does not show
#
# A label is a small part of syntax: nothing here recovers a tree, as the structural probe does, or shows that the encoder
# *uses* what a layer holds. A causal model such as GPT-2 has seen only the words before the one that is scored. The level
# rises with the number of judging words and differs between treebanks, so compare levels within one language only.
#
# The best layer is chosen on the words that score it, with and without the map, which flatters both a little. Each map is
# fitted once, and the intervals leave out the draw of its variants. The supervised probe learns from few words, and is a
# second opinion, not the truth. Meaning is one benchmark's, in English, from mean vectors. The method's constants were
# chosen with BERT on the dev part of UD English EWT. EWT, PUD and the STS benchmark are the work of their annotators.
#
# **Things to try.** `params/15_layers/` has a file for each encoder, and `unbraid probe` does the same from a terminal. In
# a new cell, see what a map can do with the embeddings alone:
#
# ```python
# by_hand(0)
# ```
#
# In the parameters cell, draw other variants:
#
# ```python
# settings = {"seed": 1}
# ```
#
# ## Reference
#
# Hewitt, J. and Manning, C. D. (2019). A structural probe for finding syntax in word representations. *Proceedings of
# NAACL-HLT*. [N19-1419](https://aclanthology.org/N19-1419/).

# %%
rows = []
for (name, language), table in tables.items():
    intervals = table[["syntax_low", "syntax_high"]].set_axis(["low", "high"], axis=1)
    long = table.drop(columns=["syntax_low", "syntax_high"]).melt(
        var_name="metric", ignore_index=False
    )
    long = long.reset_index().merge(intervals.reset_index().assign(metric="syntax"), "left")
    own = called(name, language)
    best = pd.Series({**peaks.loc[own], **orders.loc[own], **rated.get(own, {})})
    best = tidy(dict(best.filter(regex="best|gain|order")))
    both = pd.concat([long, best]).dropna(subset="value").astype({"layer": "Int64"})
    rows.append(both.assign(model=name, language=language, words=len(data[language].words)))
run.finish(*rows)

# %% tags=["setup"]
opening.show(run)
