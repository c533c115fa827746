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
# # 13. Can a map find a construction, and be made in any language?
#
# A linguist who wants the passives in a corpus usually needs a parser, and a parser needs a treebank. A syntax map needs
# neither. We use one to find constructions from examples and to search by structure, and then make one from a few
# hundred sentences of raw text in each of several languages.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `syntax` and `in_use`. To change one, type it in the parameters cell and run
# all cells again, as in `settings = {"in_use.sentences": 50}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from contextlib import redirect_stderr
from io import StringIO

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

import unbraid
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.stored import stored
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.languages import treebanks_of
from unbraid.pipeline.syntax.parallel import load_originals
from unbraid.pipeline.syntax.treebanks import describe_treebank, stored_vectors, trees
from unbraid.report import plots
from unbraid.report.display import listed, quoted, say, show_marked, show_table, show_text
from unbraid.syntax import distilling, finding, indexing, neighbours
from unbraid.syntax.encoder import dimensions
from unbraid.syntax.examples import Example
from unbraid.syntax.search import Query, unit

# %% tags=["setup"]
run = Run("13_syntax_in_use", profile, settings, out)
used, seed, split = run.settings.in_use, run.settings.seed, run.settings.syntax.treebank.split
corpus, model = (
    trees(run, split),
    unbraid.load(Maps(run, load_originals(run)).save(), run.settings.device),
)
sentences = [tree.words for tree in corpus]
raw = stored_vectors(run, sentences).by_sentence(sentences)
mapped = [each @ model.matrix.cpu().numpy() for each in raw]

# %% [markdown]
# ## Finding a construction from examples
#
# We use the map $f$ of notebook 8. Describe a word by $x = f(v) - \mu$, its distilled vector less the corpus's mean. Stack
# the marked words of some examples and counter-examples as the rows of $X$, with targets $y$ of 1 and 0. A ridge
# regression gives a direction $q$, and every word of the corpus is ranked by $x \cdot q$:
#
# $$q = (X^\top X + \lambda I)^{-1} X^\top y.$$
#
# With one example, $q$ is that example. A counter-example takes away what the two have in common.

# %%
mu = unit(np.concatenate(mapped)).mean(0)


def x(sentence):
    query = Query.of(sentence)
    return unit(model.transform([query.words])[0][query.marked[0]]) - mu


def direction(right, wrong, ridge=0.1):
    X, y = np.stack([*map(x, right + wrong)]), np.repeat([1, 0], [len(right), len(wrong)])
    return np.linalg.solve(X.T @ X + ridge * np.eye(len(mu)), X.T @ y)


passive, perfect = ["The barn was *sold* in May."], ["She has *sold* the barn."]
tried = ["A car was *stolen* here.", "They have *stolen* a car.", "The *car* is old."]
q = {"a passive": direction(passive, []), "and unlike a perfect": direction(passive, perfect)}
show_table(pd.DataFrame({name: [x(s) @ q[name] for s in tried] for name in q}, tried), digits=2)

# %% [markdown]
# `model.find` adds three things, whose constants were chosen on the dev part of UD English EWT. It whitens the vectors in
# part. It joins to a word, with less weight, the two words before it and the one after, since *was*, *to* or a comma often
# marks a construction. And with few examples their best hits join in, which evens out an example's quirks.


# %%
def index_of(sentences, vectors):
    """What `model.index(sentences)` builds, from vectors that we already have."""
    known = dict(zip(map(tuple, sentences), vectors, strict=True))
    return indexing.index_in_memory(sentences, lambda some: [known[tuple(s)] for s in some])


def show_found(examples, unlike=()):
    hits = finding.find(index, *finding.labelled(examples, unlike), k=6)
    show_marked([[(sentences[hit["index"]], [hit["position"]])] for _, hit in hits.iterrows()])


index = index_of(sentences, mapped)
index.transform = model.transform
show_found(passive, unlike=perfect)

# %% [markdown]
# To score it we need every instance of a construction, so we define ten as rules over the treebank's trees. `find` never
# sees the trees. The rules are written for Universal Dependencies, and take spaCy's names for the same labels too.


# %%
def described(tree, at):
    children = [i for i, head in enumerate(tree.heads) if head == at + 1]
    below = {i: tree.labels[i].removesuffix("pass") for i in children}
    markers = {tree.words[i].lower() for i, label in below.items() if label in ("aux", "mark")}
    before, tag, after = ["", *tree.tags, ""][at : at + 3]
    upos = tree.classes[at] if tree.classes[at] != "_" else "VERB" * tag.startswith("VB")
    be = "be am is are was were been being 'm 're get gets got"
    return {
        **{"position": at, "label": tree.labels[at], "upos": upos},
        **{"before": before, "tag": tag, "after": after},
        **{"has_subject": "nsubj" in below.values(), "has_copula": "cop" in below.values()},
        **{"after_be": bool(markers & {*be.split()}), "after_to": "to" in markers},
    }


rows = [(n, tree, at) for n, tree in enumerate(corpus) for at in range(len(tree.words))]
words = pd.DataFrame(described(tree, at) | {"sentence": n} for n, tree, at in rows)

# %%
rules = {
    "passive": "tag == 'VBN' and after_be",
    "predicative adjective": "upos == 'ADJ' and has_copula or label == 'acomp'",
    "relative clause": "label in ['acl', 'relcl'] and upos == 'VERB' and has_subject",
    "reduced relative": "label == 'acl' and tag in ['VBG', 'VBN'] and not has_subject",
    "infinitive complement": "label == 'xcomp' and upos == 'VERB' and after_to",
    "coordinated verb": "label == 'conj' and upos == 'VERB'",
    "indirect object": "label in ['iobj', 'dative']",
    "adverbial clause": "label == 'advcl' and upos == 'VERB'",
    "apposition": "label == 'appos'",
    "clausal complement": "label == 'ccomp' and upos == 'VERB'",
}
truth = pd.DataFrame({name: words.eval(rule) for name, rule in rules.items()})
if not (enough := truth.groupby(words["sentence"]).any().sum() > 5).any():
    say("The rules do not fit this treebank, so its commonest label stands in for them.")
    truth, enough = words["label"].eq(words["label"].mode()[0]).to_frame("commonest label"), [True]
truth = truth.loc[:, enough]
say(
    f"The corpus is {len(words):,} words, with {describe_treebank(run)}. We use the "
    f"{truth.shape[1]} constructions that occur in more than five of its sentences."
)

# %% [markdown]
# We draw one or five instances as examples, and rank the words of all other sentences. **Average precision** is the share
# of right hits at or above a right hit, averaged over all instances: 1 if they all come first. Three simpler rankings
# stand beside `find`. `raw` and `distilled` are cosines to the examples' mean, before and after the map. `tags` is a
# part-of-speech pattern, with the treebank's own tags: how often the examples share a word's tag, which counts three
# times, and its two neighbours'. Ties are broken by lot.


# %%
def average_precision(is_right, scores):
    lots = np.random.default_rng(0).random(len(scores))
    ranks = 1 + np.flatnonzero(is_right[np.lexsort((lots, -scores))])
    return pd.Series(np.arange(1, len(ranks) + 1) / ranks).mean()


def find_scores(index, words, right, wrong=()):
    def examples(rows, is_right):
        places = words.loc[list(rows), ["sentence", "position"]].to_numpy()
        return [Example(index.words(n), at, is_right) for n, at in places]

    hits = finding.find(index, examples(right, True), examples(wrong, False), len(words))
    scores = np.full(len(words), -np.inf)
    scores[words["sentence"].searchsorted(hits["index"]) + hits["position"]] = hits["score"]
    return scores


rng = np.random.default_rng(seed)
cases = [(name, draw, count) for name in truth for draw in range(used.draws) for count in (1, 5)]
drawn = {case: rng.choice(np.flatnonzero(truth[case[0]]), case[2], False) for case in cases}


# %%
@stored
def precisions(sentences, raw, mapped, words, truth, drawn):
    index, sentence, rows = index_of(sentences, mapped), words["sentence"].to_numpy(), []
    spaces = {"raw": unit(np.concatenate(raw)), "distilled": unit(np.concatenate(mapped))}
    tags = np.transpose([pd.factorize(words[name])[0] for name in ("before", "tag", "after")])
    for (name, draw, count), at in drawn.items():
        is_right, rest = truth[name].to_numpy(), ~np.isin(sentence, sentence[at])
        scores = {space: vectors @ vectors[at].mean(0) for space, vectors in spaces.items()}
        scores["tags"] = ((tags[at, None] == tags) @ [1, 3, 1]).mean(0)
        scores["find"] = find_scores(index, words, at)
        row = {key: average_precision(is_right[rest], each[rest]) for key, each in scores.items()}
        if count == 5:  # a user judges the first 20 hits, and asks again
            top = np.flatnonzero(rest)[np.argsort(-scores["find"][rest])[:20]]
            again = find_scores(index, words, np.r_[at, top[is_right[top]]], top[~is_right[top]])
            rest &= ~np.isin(sentence, sentence[top])
            for key, each in {"before judging": scores["find"], "after judging": again}.items():
                row[key] = average_precision(is_right[rest], each[rest])
        rows.append({"construction": name, "draw": draw, "examples": count} | row)
    return pd.DataFrame(rows).set_index(["construction", "examples", "draw"])


# %%
def averaged(table, metric, *groups):
    """Tidy rows: the mean of each column, which is a method, in each group of rows."""
    parts = {key: means(rows) for key, rows in table.groupby([*groups], sort=False)}
    found = pd.concat(parts, names=[*groups, None]).reset_index([*groups])
    return found.rename(columns={"metric": "model"}).assign(metric=metric)


precision = precisions(sentences, raw, mapped, words, truth, drawn)
overall = precision.groupby(["examples", "draw"]).mean()
precision = pd.concat([precision, pd.concat({"all": overall}, names=["construction"])])
finds = averaged(precision, "average_precision", "construction", "examples")
table = finds.pivot_table("value", "construction", ["examples", "model"], sort=False)
show_table(table.join(pd.concat({"": truth.sum().to_frame("words")}, axis=1).astype(str)), digits=2)
ranked = table[5, "find"].drop("all").sort_values(ascending=False)
missed = ranked.index[ranked < 0.25]
say(
    f"From five examples, `find` passes 0.5 on: {listed(ranked.index[ranked > 0.5])}. It stays under "
    f"0.25 on: {listed(missed)}."
)

# %% [markdown]
# `find` reads a word and its next neighbours, so expect least of it where a construction is defined by a distant head.
# The two columns on judging are of the sentences left after the first 20 hits, before and after those hits are marked
# right or wrong and given back as examples.
#
# ## Searching for sentences
#
# `search` ranks sentences. Given a marked word, it scores a sentence by the cosine of its closest word. Given none, it
# aligns the two sentences as an edit distance does: leaving a word out costs 1, and pairing words $i$ and $j$ costs
# $1 - \cos(f(v_i), f(v_j))$. The score is one minus the least cost, over the longer length.

# %%
show_text(
    index.show(["The committee rejected the new proposal.", "She promised *him* a reward."], 2)
)

# %% [markdown]
# Can either find a construction? Each single example from above is now a query, and we count how many of its ten best
# sentences hold the construction. The baseline is the edit distance between the words themselves.


# %%
def likeness(queries, sequences):
    """One minus the edit distance over the longer length, (queries, sequences)."""
    lower = [[[item.lower() for item in each] for each in side] for side in (queries, sequences)]
    return cdist(*lower, scorer=Levenshtein.normalized_similarity)


@stored
def best_sentences(sentences, mapped, places):
    index, found = index_of(sentences, mapped), []
    for n, at in places:
        hits = {"edit distance": np.argsort(-likeness([sentences[n]], sentences)[0], kind="stable")}
        hits["unmarked"] = index.best(unit(mapped[n]), 11)[0]
        hits["marked"] = index.best(unit(mapped[n][[at]]), 11, whole=False)[0]
        found.append({name: best[best != n][:10].tolist() for name, best in hits.items()})
    return found


# %%
singles = {case[:2]: at[0] for case, at in drawn.items() if case[2] == 1}
places = words.loc[list(singles.values()), ["sentence", "position"]].to_numpy()
holds, shares = truth.groupby(words["sentence"]).any(), {}
for (name, draw), hits in zip(singles, best_sentences(sentences, mapped, places), strict=True):
    shares[name, draw] = {"random": holds[name].mean()}
    shares[name, draw] |= {method: holds[name][best].mean() for method, best in hits.items()}
holding = means(pd.DataFrame(shares).T.groupby(level=1).mean())
holding = holding.assign(model=holding["metric"], metric="holds_the_construction")
show_table(holding.set_index("model")[["value", "low", "high"]], digits=2)

# %% [markdown]
# The unmarked search is meant for another job: sentences of the query's overall shape, as for matched stimuli. To score
# that, compare the *dependency labels* of a query and of its best hit, by the same likeness. Only `best possible` sees the
# labels. Very short sentences have near twins that any method finds, so we keep those of 10 to 25 words, if there are any.


# %%
@stored
def closest_sentences(sentences, vectors, count):
    index = index_of(sentences, vectors)
    hits = (index.best(unit(each), 2)[0] for each in vectors[:count])
    return np.array([two[two != query][0] for query, two in enumerate(hits)])


def best_other(scores):
    return np.where(np.eye(*scores.shape), -np.inf, scores).argmax(1)


# %%
different = {" ".join(s).lower(): n for n, s in enumerate(sentences) if 10 <= len(s) <= 25}
kept = np.random.default_rng(0).permutation([*different.values()] if different else len(corpus))
texts, labels = [sentences[n] for n in kept], [corpus[n].labels for n in kept]
alike = likeness(labels[: used.queries], labels)
hits = {"random": best_other(np.random.default_rng(seed).random(alike.shape))}
hits["edit distance"] = best_other(likeness(texts[: used.queries], texts))
for name, vectors in {"raw": raw, "distilled": mapped}.items():
    hits[name] = closest_sentences(texts, [vectors[n] for n in kept], used.queries)
hits["best possible"] = best_other(alike)
shapes = means(pd.DataFrame({name: alike[range(len(at)), at] for name, at in hits.items()}))
shapes = shapes.assign(model=shapes["metric"], metric="label_likeness", queries=len(alike))
show_table(shapes.set_index("model")[["value", "low", "high", "queries"]], digits=2)

# %% [markdown]
# ## A map from raw text, in any language
#
# Notebooks 7 and 8 needed an English tagger and thousands of sentences. `unbraid.distil` needs neither, by three changes.
#
# - **New words are borrowed from the text.** A masked language model proposes only words that are one piece of its
#   vocabulary, and a multilingual one has few of those for Finnish or Chinese. So each content word gives way to one of
#   the 25 other words of the text that the encoder finds most like it.
# - **The function words**, which a variant must keep, are simply the text's commonest.
# - **The map is LDA's**, which has no schedule to tune. It is fitted to each vector less its sentence's mean, or a few
#   hundred sentences would be told apart by their topics.
#
# As in notebook 8, each noun, verb, adjective and adverb is then answered by its closest in another sentence. English is
# the run's treebank. Each other one is cut in two by lot: the words of one part make the map, and the trees of the other
# judge it.


# %%
@stored
def map_of_text(text, encoder, filler, seed, device):
    with redirect_stderr(StringIO()):  # its own summary
        return (
            unbraid.distil(text, encoder, seed, filler=filler, device=device).matrix.cpu().numpy()
        )


@stored
def same_label(vectors, matrix, words):
    answers, _ = neighbours.closest(vectors if matrix is None else vectors @ matrix, words)
    return 1.0 * (words["label"].to_numpy()[answers] == words["label"].to_numpy())


def shuffled(found):
    return [found[at] for at in np.random.default_rng(0).permutation(len(found))]


parts = {"English": (shuffled(trees(run, "train"))[: used.sentences], corpus)}
for name, found in treebanks_of(run, used.languages).items():
    found, count = shuffled(found), min(used.sentences, len(found) // 2)
    parts[name] = found[:count], found[count:] if split == "test" else found[:count]


# %%
def map_of(language, filler=None):
    text = [tree.words for tree in parts[language][0]]
    return map_of_text(text, used.encoder, filler, seed, run.settings.device)


layers = distilling.usual_layers(dimensions(used.encoder)[0])
reader = run.but({"syntax.encoding": {"model": used.encoder, "layers": layers}})
maps, gains = {language: map_of(language) for language in parts}, []
for language, (_, judges) in parts.items():
    asked = neighbours.open_class_words(judges)
    vectors = stored_vectors(reader, [tree.words for tree in judges]).read()[asked.index]
    before = same_label(vectors, None, asked)
    others = {f"{filler} as filler": map_of(language, filler) for filler in used.fillers}
    for name, matrix in (maps | others).items():
        after = same_label(vectors, matrix, asked)
        shares = pd.DataFrame({"raw": before, "distilled": after, "gain": after - before})
        gains.append(means(shares, model=name, language=language, words=len(asked)))
gains = pd.concat(gains)
own = gains.query("model == language and metric == 'gain'").set_index("language")
levels = gains.query("model == language").pivot_table("value", "language", "metric", sort=False)
show_table(levels.join(own[["low", "high", "words"]]))

# %% [markdown]
# `low` and `high` bound the gain's 95% interval over words. A multilingual encoder shares its space between languages, so
# one language's map can be applied to another's vectors.

# %%
carried = gains.query("metric == 'gain'").pivot_table("value", "model", "language", sort=False)
run.figure(
    "transfer",
    plots.heat_maps({"": carried}, "judged on", "map made from", "gain in same label"),
    f"Each map's gain over the raw vectors of {quoted(used.encoder)}. A map is made once, from up to "
    f"{used.sentences} sentences, and judged on {own['words'].min():,} words or more.",
)


# %%
def verdict(over_raw, over_tags, gains):
    """Each number is the low end of a 95% interval, and `gains` has one for each language."""
    how = "better than raw vectors" + (" or tags" if over_tags > 0 else ", but no better than tags")
    how = how if over_raw > 0 else "no better than raw vectors"
    helped = sum(gain > 0 for gain in gains)
    helps = f"helps in {helped} of {len(gains)} languages" if len(gains) > 1 else "helps"
    helps = helps if helped else "shows no clear gain"
    return f"A map finds constructions {how}; one made from raw text {helps}."


five = overall.loc[5]
leads = means(five[["raw", "tags"]].rsub(five["find"], axis=0))["low"]
scores = finds.query("construction == 'all'").set_index(["examples", "model"])
value, held = scores["value"], holding.set_index("model")["value"]
points = " to ".join(
    dict.fromkeys(f"{100 * gain:+.0f}" for gain in own["value"].agg(["min", "max"]))
)

# %%
names = {"raw": "raw vectors", "tags": "a pattern of tags", "find": "find"}
compared = scores.loc[5].loc[list(names)].assign(model=["raw", "tags", "distilled"])
run.finding(
    verdict(*leads, own["low"]),
    f"From five examples, `find` has a mean average precision of {value[5, 'find']:.2f}, against "
    f"{value[5, 'raw']:.2f} for raw vectors and {value[5, 'tags']:.2f} for tags; from one, "
    f"{value[1, 'find']:.2f}.",
    f"It is weakest on {listed(f'{name}s' for name in missed[-3:])}." if len(missed) else "",
    f"Of a marked search's hits, {held['marked']:.0%} hold the construction; of an unmarked one's, "
    f"{held['unmarked']:.0%}; by edit distance, {held['edit distance']:.0%}.",
    f"Maps from raw text change the share of nearest words with the same function by {points} points.",
    bars={
        "Constructions from five examples: mean average precision": compared,
        "A map from raw text: gain in same function": own.assign(model="distilled"),
    },
    labels=names,
    form=[".2f", "+.0%"],
    caption=f"{truth.shape[1]} constructions in {len(words):,} words, with 95% intervals over "
    f"{used.draws} draws of examples; below, over {own['words'].min():,} words a language or more.",
)

# %% [markdown]
# ## What this does not show
#
# The constructions are ours and English, and `find` was tuned on these same ten, in other sentences. Its ranking is a
# place to start reading, and no count of a construction. The tag pattern has a treebank's tags, which raw text lacks. A
# sentence that the corpus repeats can answer its own copy, whatever the method. A search's score depends on the corpus,
# since a larger one holds closer matches.
#
# The PUD treebanks are translations of the same news and Wikipedia sentences, and here they come already cut into
# words. Given raw Chinese, `distil` cuts it into characters, which no treebank can judge. Its choices were made on the
# trees of the Finnish and Chinese sentences that the maps are made from, never on the judged ones. Part of a map's gain
# needs no likeness between the words at all: `params/13_syntax_in_use/fillers.yaml` draws them by lot, and has a masked
# language model write them. EWT and the PUD treebanks are the work of their annotators in Universal Dependencies.
#
# **Things to try.** In a new cell, look for a construction of your own:
#
# ```python
# show_found(["She left without *saying* a word.", "He won by *running* faster."])
# ```
#
# In the parameters cell, add the control whose new words are drawn by lot:
#
# ```python
# settings = {"in_use.fillers": ["random"]}
# ```

# %%
run.finish(finds, holding, shapes, gains)

# %% tags=["setup"]
opening.show(run)
