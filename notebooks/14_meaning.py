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
# # 14. Can the same method distil meaning?
#
# The syntax map of Ravfogel et al. (2020) learns from sentences that share a structure and differ in meaning. Two
# dictionaries that define one word give the mirror image: the same meaning in another structure. We fit the same kind
# of map to such pairs, and ask what it adds to methods that need no pairs.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed` and `meaning`. To change one, type it in the parameters cell and run all
# cells again, as in `settings = {"meaning.count": 500}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.stats import rankdata
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

from unbraid import InputError
from unbraid.corpora.glossaries import READERS_VERSION, Summary, files_read, stream_definitions
from unbraid.corpora.segments import any_words
from unbraid.corpora.similarity import read_similarities
from unbraid.corpora.splits import gloss_key, uniform
from unbraid.definitions import shipped
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run, means, tidy
from unbraid.pipeline.stored import stored

# %% tags=["setup"]
from unbraid.report.display import listed, plain, quoted, say, show_marked, show_source, show_table
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.runtime.sentence_encoder import SentenceEncoder
from unbraid.settings.meaning import DICTIONARIES, STS, SYNONYMS
from unbraid.syntax.encoder import load_encoder, vector_size
from unbraid.syntax.meaning_map import MeaningMap, piece_rarity, pool
from unbraid.syntax.projections import Moments
from unbraid.syntax.triplets import train_map
from unbraid.syntax.vectors import Groups, HeldVectors
from unbraid.syntax.words import WordPieces

run = Run("14_meaning", profile, settings, out)
own, seed, device = run.settings.meaning, run.settings.seed, run.settings.device
if (width := vector_size(own.encoding)) < max(own.triplets.size, *own.sizes):
    raise InputError(f"A size under 'meaning' is more than the encoder's {width}.")

# %% [markdown]
# ## One word, two definitions
#
# Only a word with one sense in WordNet and one in the other dictionary is sure to be defined twice in the same sense.
# A definition that was copied from one into the other would teach nothing, so those go, as do very long ones. The
# dictionary called `synonyms` needs no download: it "defines" a word by WordNet's own list of its synonyms.


# %%
def single_senses(definitions):
    rows = definitions[["terms", "text"]].explode("terms").dropna()
    return rows.drop_duplicates().drop_duplicates("terms", keep=False)


def paired(wordnet, other):
    rows = single_senses(wordnet).merge(single_senses(other), on="terms")
    rows = rows.set_axis(["term", "first", "second"], axis="columns")
    keys = rows[["first", "second"]].map(gloss_key)
    short = rows[["first", "second"]].map(lambda text: 0 < len(any_words(text)) <= 60)
    repeated = keys["first"].duplicated() | keys["second"].duplicated()
    return rows[short.all(axis=1) & ~repeated & (keys["first"] != keys["second"])]


@stored
def dictionary_pairs(path, checksums, readers_version):
    wordnet = shipped.wordnet()
    if path is None:
        several = wordnet[wordnet["terms"].map(len) > 1]
        return paired(wordnet, several.assign(text=several["terms"].map(", ".join)))
    rows = [(each.terms, each.text) for each in stream_definitions(Path(path), Summary())]
    return paired(wordnet, pd.DataFrame(rows, columns=["terms", "text"]))


# %% [markdown]
# Some words of the first dictionary are held out, for dev and for test. They stay out whatever dictionary is added.


# %%
def pairs_with(name):
    path = None
    if name != SYNONYMS:
        path = source_path(run, name) if name in DICTIONARIES else Path(name).expanduser()
    sums = [*map(run.store.checksum, [shipped.WORDNET_FILE, *(files_read(path) if path else [])])]
    run.checksums[f"pairs_{Path(name).name}"] = fingerprint(sums)
    return dictionary_pairs(path and str(path), sums, READERS_VERSION).assign(source=name)


def split_pairs(dictionaries, held_out):
    rows = pd.concat(map(pairs_with, dictionaries), ignore_index=True)
    rows = rows.iloc[uniform(list(rows["first"]), seed=0).argsort(kind="stable")]
    shared = rows[rows["source"] == dictionaries[0]]
    held = shared.head(2 * held_out)
    train = rows[~rows["first"].isin(held["first"])]
    if len(train) < 20 or len(held) < 2 * held_out:
        raise InputError(
            f"{dictionaries[0]} shares {len(shared):,} one-sense words with WordNet. "
            f"That must be twice 'meaning.held_out' ({held_out}), and leave 20."
        )
    return {"dev": held.iloc[held_out:], "test": held.iloc[:held_out], "train": train}


# %%
parts = split_pairs(own.dictionaries, own.held_out)
spare, train = parts["train"], parts["train"].iloc[: own.count]
parts["train"], sources = train, listed(map(quoted, own.dictionaries))
say(f"WordNet and {sources} leave {len(spare):,} pairs. We fit on {len(train):,}.")
some = train[["term", "first", "second"]].head(3).map(plain)
show_marked(some.to_numpy(), ["word", "WordNet", "the other dictionary"])

# %% [markdown]
# The test on other text is the **STS benchmark** (Cer et al., 2017): captions, news and forum posts, in pairs whose
# similarity people have rated. Where a run has it, its dev part makes every choice, in place of the dev words. None of
# its sentences or ratings goes into any fit.


# %%
def benchmark(source, split):
    found = [source_path(run, f"sts_{split}")] if source == STS else []
    found = found or sorted(Path(source).expanduser().glob(f"*{split}.*"))
    if len(found) != 1:
        raise InputError(
            f"Setting 'meaning.benchmark': {source} should be a folder with one file named like "
            f"*{split}.csv, of which it holds {len(found)}."
        )
    run.checksums[f"benchmark_{split}"] = run.store.checksum(found[0])
    return read_similarities(found[0])


if own.benchmark:
    parts["dev"], parts["benchmark"] = (benchmark(own.benchmark, s) for s in ("dev", "test"))
texts = {name: list(rows[["first", "second"]].to_numpy().ravel()) for name, rows in parts.items()}

# %% [markdown]
# ## A vector for a sentence
#
# The encoder stays frozen, and a sentence is the mean of its word vectors $v_i$. In the **plain mean**, "of" counts for
# as much as "volcano". In the **weighted** one, a word counts by the rarity of its pieces $p$, whose shares $f_p$ are
# counted in all the pairs that are not held out:
#
# $$v = \frac{\sum_i a_i v_i}{\sum_i a_i}, \qquad a_i = \sqrt{\textstyle\sum_{p \in w_i} (\log f_p)^2}.$$
#
# That makes no use of the pairing, so the map must get no credit for it. Here is each word's part in one sentence.

# %%
show_source(pool)
pieces = WordPieces(own.encoding.model)
rarity = piece_rarity(pieces, [*map(any_words, [*spare["first"], *spare["second"]])])
words = any_words("The eruption of a volcano buried the village.")
weights = pool(np.eye(len(words)), pieces.split([words])[0], rarity)
show_table(pd.DataFrame([weights], ["weight"], words), digits=2)


# %%
@stored
def pooled_vectors(texts, encoding, rarity, device):
    """(texts, 2, size): the plain mean, and the weighted."""
    encoder, sentences = load_encoder(encoding, device), [*map(any_words, texts)]
    found = zip(encoder.embed(sentences), encoder.pieces.split(sentences), strict=True)
    return np.array([[pool(*each, None), pool(*each, rarity)] for each in found], np.float32)


def in_shards(part):
    with progress(f"encoding the {part} pairs", len(texts[part])) as advance:
        for start in range(0, len(texts[part]), 1000):
            some = texts[part][start : start + 1000]
            yield pooled_vectors(some, own.encoding, rarity, device)
            advance(len(some))


vectors = {part: np.concatenate([*in_shards(part)]) for part in texts}
say(f"The encoder is {quoted(own.encoding.model)} at layers {list(own.encoding.layers)}.")

# %% [markdown]
# ## What only pairs can teach
#
# A few loud directions dominate every cosine between raw vectors. **Whitening** evens them out, again with no pairs:
# it takes the leading directions of the covariance $T$, and scales each to vary alike. Pairs add a second covariance,
# $S$, of how two definitions of one word differ. LDA, as in notebook 8, then keeps the directions in which definitions
# vary most for how much those of one word do:
#
# $$\text{whitening: } \; T w = \lambda w, \;\; w^\top T w = 1; \qquad \text{LDA: } \; T w = \lambda S w.$$
#
# The toy has 300 pairs. Eight dimensions are the meaning, which a pair nearly shares. Sixteen are the wording, which it
# does not, and two of those are loud. We ask with each pair's second member, and see how often its partner comes first.


# %%
def ranks(codes):
    """Rows 0 and 1 are a pair, and so on. A tie counts against the partner."""
    cosines = cosine_similarity(codes[1::2], codes[::2])
    return (cosines >= cosines.diagonal()[:, None]).sum(1)


rng = np.random.default_rng(seed)
meaning = rng.normal(size=(300, 8)).repeat(2, axis=0) + 0.3 * rng.normal(size=(600, 8))
toy = np.hstack([meaning, rng.normal(size=(600, 16)) * ([10] * 2 + [1] * 14)])
T, S = np.cov(toy.T), np.cov((toy[::2] - toy[1::2]).T) / 2
variances, directions = eigh(T)
toy_maps = {
    "raw": np.eye(24),
    "whitened": directions / variances**0.5,
    "lda": eigh(T, S)[1][:, -8:],
}
toy_found = {name: np.mean(ranks(toy @ W) == 1) for name, W in toy_maps.items()}
show_table(pd.DataFrame({"partner comes first": toy_found}), digits=2)

# %% [markdown]
# Whitening quiets the loud wording, and only the pairs can tell the rest of it from meaning. How much of a real
# encoder's trouble is of the second kind? That is the map's own gain, so **weighted and whitened vectors are the control**.
#
# ## The maps
#
# A pair is a group of two siblings with one position, so notebook 8's code fits it. The **meaning map**, `triplets`,
# starts from LDA and is refined by the triplet loss, on single vectors. One pair in twenty is kept back to stop it.


# %%
def grouped(vectors):
    groups = Groups.of(HeldVectors(vectors), [["definition"]] * (len(vectors) // 2), siblings=2)
    back = max(2, round(len(groups) / 20))
    return groups[back:], groups[:back], Moments.of(groups[back:])


@stored
def closed_forms(vectors, size):
    *_, moments = grouped(vectors)
    return np.stack(
        [*map(moments.centring, [moments.whitening(size), moments.discriminants(size)])]
    )


@stored
def triplet_map(vectors, triplets, seed, device):
    return train_map(*grouped(vectors), triplets, seed=seed, device=device)[0]


# %% [markdown]
# Each map is fitted to weighted means and again to plain ones, so that the two gains can be told apart. A closed form
# can be cut to several sizes, and vectors with no map can have their layers joined or averaged: dev will choose.


# %%
def mapped(pooling, matrix, part):
    return vectors[part][:, pooling] @ matrix


candidates, count = {}, len(own.encoding.layers)
bare = {"layers joined": np.eye(width, dtype=np.float32)}
bare["layers averaged"] = np.tile(np.eye(width // count, dtype=np.float32), (count, 1))
for pooling, (unmapped, suffix) in enumerate([("raw", ", plain mean"), ("weighted", "")]):
    fitted_on, maps = vectors["train"][:, pooling], {unmapped: bare}
    for name, W in zip(["whitened", "lda"], closed_forms(fitted_on, max(own.sizes)), strict=True):
        maps[name + suffix] = {f"{size} dimensions": W[:, :size] for size in own.sizes}
    matrix = triplet_map(fitted_on, own.triplets, seed, device)
    maps["triplets" + suffix] = {f"{own.triplets.size} dimensions": matrix}
    for name, choices in maps.items():
        candidates[name] = {choice: partial(mapped, pooling, W) for choice, W in choices.items()}

model = MeaningMap(own.encoding, matrix, rarity)  # the last fitted: triplets, on weighted means
model.save(run.folder / "models" / f"meaning_map-seed{seed}", overwrite=True)

# %% [markdown]
# Two rivals stand at either end. **TF-IDF** uses no encoder; it is hashed, so that a word which the dictionaries lack
# still counts, as a rare one. A **supervised** sentence encoder was trained on pairs of many kinds, far more than ours.


# %%
def tf_idf(**options):
    counts = HashingVectorizer(alternate_sign=False, norm=None, **options)
    weigh = make_pipeline(counts, TfidfTransformer(sublinear_tf=True)).fit(texts["train"])
    return lambda part: weigh.transform(texts[part])


@stored
def sentence_vectors(texts, name, device):
    return SentenceEncoder(name, device)(texts)


letters = tf_idf(analyzer="char_wb", ngram_range=(3, 4))
candidates["tf-idf"] = {"words": tf_idf(), "characters": letters}
if own.ceiling:
    candidates["supervised"] = {
        "as it is": lambda p: sentence_vectors(texts[p], own.ceiling, device)
    }

# %% [markdown]
# ## Does it measure meaning?
#
# On the benchmark, a method's score is `spearman`: the rank correlation of its cosines with people's ratings. The
# **reverse dictionary** is the toy's test. It takes the other dictionary's definition of a held-out word, and looks for
# WordNet's among them all; `first` and `top_10` are the shares found. First the choices, on dev:


# %%
def cosines(codes):
    some = (codes[at : at + 1000] for at in range(0, codes.shape[0], 1000))
    return np.concatenate([cosine_similarity(c[::2], c[1::2]).diagonal() for c in some])


def spearman(ratings, columns):
    return np.corrcoef(rankdata(np.column_stack([ratings, columns]), axis=0).T)[0, 1:]


def on_dev(codes):
    if own.benchmark:
        return {"spearman": spearman(parts["dev"]["score"], cosines(codes))[0]}
    return {"first": np.mean(ranks(codes) == 1)}


tried = pd.concat(
    tidy(on_dev(encode("dev")), model=name, choice=choice, part="dev")
    for name, choices in candidates.items()
    for choice, encode in choices.items()
).reset_index(drop=True)
picks = tried.loc[tried.groupby("model", sort=False)["value"].idxmax()]
encoders = {pick.model: candidates[pick.model][pick.choice] for pick in picks.itertuples()}
show_table(picks[["model", "choice", "metric", "value"]], digits=2, index=False)

# %% [markdown]
# Then the tests, once. All methods face the same pairs, so the meaning map's **lead** over each has a paired interval,
# which is narrower than those of the scores themselves. For `spearman` it comes from resampling the pairs.

# %%
places = pd.DataFrame({name: ranks(encode("test")) for name, encode in encoders.items()})
tests = []
for metric, found in {"first": (places == 1) * 1, "top_10": (places <= 10) * 1}.items():
    leads = found.rsub(found["triplets"], axis="index").drop(columns="triplets")
    for name, rows in {metric: found, f"{metric}_lead": leads}.items():
        tests.append(means(rows, model=rows.columns, metric=name, part="reverse dictionary"))

if own.benchmark:
    ratings = parts["benchmark"]["score"].to_numpy()
    columns = np.column_stack([cosines(encode("benchmark")) for encode in encoders.values()])
    draws = [slice(None), *rng.integers(len(ratings), size=(1000, len(ratings)))]
    found = pd.DataFrame([spearman(ratings[d], columns[d]) for d in draws], columns=[*encoders])
    leads = found.rsub(found["triplets"], axis="index").drop(columns="triplets")
    for name, rows in {"spearman": found, "spearman_lead": leads}.items():
        low, high = np.nanquantile(rows[1:], [0.025, 0.975], axis=0)
        about = {"low": low, "high": high, "model": rows.columns, "part": "benchmark"}
        tests.append(tidy(dict(rows.iloc[0]), metric=name, **about))

# %%
results = pd.concat(tests, ignore_index=True)
scores = dict(iter(results.set_index("model").groupby("metric")))
shown = [metric for metric in ("spearman", "first", "top_10") if metric in scores]
sample = f"{len(parts['test']):,} held-out words"
sample += f" and {len(parts['benchmark']):,} rated pairs" if own.benchmark else ""
say(f"The scores, on {sample}:")
forms = {metric: ".2f" if metric == "spearman" else ".1%" for metric in shown}
show_table(pd.DataFrame({m: scores[m]["value"].apply(format, args=[forms[m]]) for m in shown}))
say("The meaning map's lead over each of the others, with its 95% interval:")
interval = "{0.value:+.2f} ({0.low:+.2f} to {0.high:+.2f})".format
show_table(pd.DataFrame({m: scores[f"{m}_lead"].apply(interval, axis=1) for m in shown}))

# %% [markdown]
# The gains overlap: pairs can teach a map to ignore common words, which weighting does without them. So the rows with
# `plain mean` say what the pairs can do alone, and the lead over `whitened` says what they add. The answer rests on that
# lead: on the benchmark, or in the reverse dictionary if the run has no benchmark.


# %%
def verdict(lead, score):
    if lead.low > 0:
        return (
            f"Like for like, a map fitted to pairs of definitions adds {lead.value:.2f} to {score}."
        )
    if lead.high < 0:
        return (
            "No: a map fitted to pairs of definitions does worse than whitening, which needs none."
        )
    return "This run cannot tell a map fitted to pairs of definitions from whitening, which needs none."


# %%
metric = shown[0]
value, lead = scores[metric]["value"], scores[f"{metric}_lead"].loc["whitened"]
first, supervised = scores["first"]["value"], value.get("supervised")
what = (
    "the correlation with people's ratings" if own.benchmark else "the share of definitions found"
)
sentences = [
    f"Raw vectors score {value['raw']:.2f}. With no pairs, weighting rare words gives "
    f"{value['weighted']:.2f}, and whitening as well {value['whitened']:.2f}. The map scores "
    f"{value['triplets']:.2f}, a paired lead of {interval(lead)}, and without weighting "
    f"{value['triplets, plain mean']:.2f}.",
    f"TF-IDF scores {value['tf-idf']:.2f}"
    + (f", and a supervised encoder {supervised:.2f}." if own.ceiling else "."),
]
if own.benchmark:
    sentences.append(
        f"As a reverse dictionary, the map puts the right definition first {first['triplets']:.1%} "
        f"of the time, against {first['whitened']:.1%} for whitening."
    )

# %%
names = {"raw": "raw vectors", "weighted": "rare words weighted", "whitened": "weighted, whitened"}
names |= {
    "triplets": "weighted, meaning map",
    "tf-idf": "TF-IDF",
    "supervised": "supervised encoder",
}
titles = {
    "spearman": "Agreement with people (Spearman)",
    "first": "The right definition comes first",
}
colours = {"model": lambda rows: rows.index.str.replace("triplets", "meaning")}
run.finding(
    verdict(lead, what),
    *sentences,
    bars={titles[m]: scores[m].reindex([*names]).assign(**colours) for m in shown if m in titles},
    labels=names,
    form=[forms[m] for m in shown if m in titles],
    caption=f"Scores on {sample}, with 95% intervals for each method alone. One seed.",
)

# %% [markdown]
# ## A search
#
# `unbraid.load("meaning_map")` gives the map that ships with the package. Here is this run's, looking through
# WordNet's held-out definitions for a sentence of ours.


# %%
def show_nearest(sentence, k=3):
    (near,) = cosine_similarity(model.encode([sentence]), encoders["triplets"]("test")[::2])
    rows = parts["test"].assign(cosine=near).nlargest(k, "cosine")
    rows = rows[["term", "first"]].assign(cosine=rows["cosine"].map("{:.2f}".format))
    show_marked(rows.map(plain).to_numpy(), ["word", "definition", "cosine"])


show_nearest("My knee hurts and is badly swollen.")

# %% [markdown]
# ## What this does not show
#
# The reverse dictionary is the task that the map was fitted to, on other words, so it favours the map over every rival.
# The benchmark is the fairer test. The meaning map's layers, size and training were settled on the benchmark's dev part,
# and the controls read the same layers, which need not be their best. A mean of word vectors is nearly blind to word order:
# the map says what a text is about, and not who did what to whom. Nothing here shows that it is free of structure.
# All is from one seed, in English.
#
# **Things to try.** In a new cell, search with a sentence of your own:
#
# ```python
# show_nearest("Someone who watches and takes no part.", k=5)
# ```
#
# In the parameters cell, read the embeddings alone, to see what context is worth:
#
# ```python
# settings = {"meaning.encoding.layers": [0]}
# ```
#
# A path in `meaning.dictionaries` pairs WordNet with a glossary of your own.
#
# ## References
#
# Cer, D., Diab, M., Agirre, E., Lopez-Gazpio, I. and Specia, L. (2017). SemEval-2017 Task 1: Semantic textual similarity
# multilingual and crosslingual focused evaluation. *Proceedings of SemEval-2017*.
#
# Ravfogel, S., Elazar, Y., Goldberger, J. and Goldberg, Y. (2020). Unsupervised distillation of syntactic information
# from contextualized word representations. *Proceedings of the Third BlackboxNLP Workshop on Analyzing and Interpreting
# Neural Networks for NLP*. [arXiv:2010.05265](https://arxiv.org/abs/2010.05265).

# %%
tried["chosen"] = tried.index.isin(picks.index)
run.finish(pd.concat([results, tried]).assign(pairs=len(train)))

# %% tags=["setup"]
opening.show(run)
