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
# # 6. Do the VAEs write better definitions than an LSTM?
#
# Give a model a word that it has never seen defined, and ask for the definition. Carvalho et al. (2023) report that
# their VAEs beat a plain LSTM at this, with a lower perplexity and a higher BLEU. We test each claim on one set of
# models, beside two floors that learn nothing.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data` and `modelling`. To change one, type it in the parameters cell and
# run all cells again, as in `settings = {"modelling.model.kl_weight": 0.5}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd

from unbraid.corpora.splits import RESERVED_HEADWORDS
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.pairs import references
from unbraid.definitions.modelling.training import each_example
from unbraid.definitions.modelling.vectors import Glossary, WordVectors
from unbraid.definitions.modelling.vocabulary import PairExamples
from unbraid.definitions.modelling.word_models import LanguageModel, SeededVAE
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions import definers
from unbraid.pipeline.finding import Claim
from unbraid.pipeline.run import Run
from unbraid.pipeline.stored import stored
from unbraid.report.display import listed, plain, say, show_marked, show_source, show_table

run = Run("06_definition_modelling", profile, settings, out)
modelling, seed = run.settings.modelling, run.settings.seed

# %% [markdown]
# ## Unseen words
#
# Synonyms share a gloss, and one word has many. So a split by either alone leaks: the test word's definition, or its
# other senses, would be in training. Here each gloss has its split, as in notebook 1. Each headword joins the split of
# one of its glosses, and its **pairs** of headword and definition in other splits are dropped.

# %%
corpus = load_corpus(run)
if not definers.has_headwords(corpus):
    corpus = load_corpus(run, run.settings.data.corpus)
    say(f"**Your file has no headwords, so this notebook uses `{corpus.name}` instead.**")
main, pairs = corpus.name, {corpus.name: definers.load_pairs(run, corpus)}
for name in [name for name in modelling.corpora if name != main]:
    pairs[name] = definers.load_pairs(run, load_corpus(run, name), modelling.other_train_size)
wanted = {name: references(each.test) for name, each in pairs.items()}
sizes = {name: [len(each.train), len(wanted[name])] for name, each in pairs.items()}
show_table(pd.DataFrame(sizes, ["training pairs", "test headwords"]).T)

# %% [markdown]
# ## The models
#
# The baseline is an LSTM over words. The vector of the headword $w$ is its first input, and it predicts the
# definition $x$. The plain VAE adds an encoder $q(z \mid w, x)$, and feeds a code $z$ to every step of the same decoder.
# It pays $R = -\mathbb{E}_q \log p(x \mid w, z)$ for the words and a KL for what the code gives away, and is trained on
# $R + \lambda\,\mathrm{KL}$. The label-fed VAE, `dsr_vae`, also reads and reconstructs the roles.

# %%
show_source(LanguageModel.forward, SeededVAE.terms)

# %% [markdown]
# On each corpus the three share a vocabulary, a pretrained language model to start from, and the number of steps. On
# the first corpus we add a plain VAE of **weight 1**, which has $\lambda = 1$ and learns its prior $p(z \mid w)$. It is not in
# the paper, but it is trained for the very perplexity that will judge it.

# %%
vaes, models = ["vae", "dsr_vae"], {}
for name, each in pairs.items():
    trainer = definers.WordDefiners(run, each)
    models[name] = {kind: trainer.trained(kind) for kind in ["lstm", *vaes]}
    if name == main:
        tight = trainer.trained("vae", "weight 1", kl_weight=1, prior="word")
        models[name]["vae (weight 1)"] = tight
if modelling.other_vectors:
    other = run.but({"modelling.vectors": modelling.other_vectors})
    trainer = definers.WordDefiners(other, pairs[main])
    models[main]["lstm (other vectors)"] = trainer.trained("lstm", "other vectors")
say(
    f"The LSTMs are {modelling.model.hidden_size} wide, and see each pair {modelling.training.epochs} times. "
    f"λ is {modelling.model.kl_weight:g}. As published, those are 300, 10 and 0.1."
)

# %% [markdown]
# ## Three conventions of perplexity
#
# A perplexity is $e$ to the nats that a word costs. An LSTM has only one. A VAE's code is made from the very definition
# to be predicted, and the paper does not say what it charges for that.
#
# | Convention | The nats that it counts | Comparable with an LSTM's? |
# |---|---|---|
# | Reconstruction only | $R$ | No: the decoder is told part of the answer, free |
# | Weighted objective | $R + \lambda\,\mathrm{KL}$, as in training | Only if $\lambda = 1$ |
# | True bound | The right side below | Yes, as an upper bound |
#
# The true cost is an integral over $z$. With $K$ draws from the encoder, importance weights bound it from above:
#
# $$-\log p(x \mid w) \;\le\; -\mathbb{E} \log \frac1K \sum_k \frac{p(x \mid w, z_k)\, p(z_k)}{q(z_k \mid w, x)}.$$
#
# With one draw that is $R + \mathrm{KL}$, the ELBO, and it tightens as $K$ grows. Try it on a fair die with ten faces,
# for which no honest perplexity is under 10. The code is one of ten too, and the decoder writes the face that its code
# names half of the time. The encoder is the best one for its $\lambda$, which is $q \propto p(x \mid z)^{1/\lambda}$.


# %%
def die(weight, draws=50):
    prior, decoder = 0.1, np.array([0.5] + [0.5 / 9] * 9)  # p(z), and p(face 0 | z) for each z
    q = decoder ** (1 / weight) / np.sum(decoder ** (1 / weight))
    words, kl = -q @ np.log(decoder), q @ np.log(q / prior)
    z = np.random.default_rng(0).choice(10, (2000, draws), p=q)
    bound = -np.log((decoder[z] * prior / q[z]).mean(1)).mean()
    nats = {"reconstruction": words, "objective": words + weight * kl, "elbo": words + kl}
    return np.exp(pd.Series(nats | {"perplexity": bound}))


titles = {"reconstruction": "reconstruction only", "objective": "weighted objective"}
titles |= {"elbo": "bound, one draw", "perplexity": "true bound", "kl": "KL a definition"}
show_table(pd.DataFrame({f"λ = {w}": die(w) for w in (0.1, 0.5, 1)}).rename(titles).T, digits=1)

# %% [markdown]
# It is the same die in every row. The first two conventions can beat the truth, so they show nothing about a model. The
# bound never does, but at a small $\lambda$ it is loose: the encoder is so sure that no draw meets the other codes.
# That is why we need the VAE of weight 1. Now the real models, counting words and the end mark, with rare words as one
# unknown word.


# %%
@stored
def costs(model, test, draws):
    """Each headword's words and nats, summed over its definitions."""
    examples = PairExamples.of(test, model.vocabulary, model.vectors)
    bound = -each_example(model, lambda batch: model.log_likelihood(batch, draws), examples)
    found = {"definitions": 1, "words": examples.lengths, "bound": bound, "R": bound, "kl": 0.0}
    if isinstance(model, SeededVAE):
        found["R"] = each_example(model, lambda batch: model.terms(batch)[1], examples)
        found["kl"] = each_example(model, lambda batch: model.terms(batch)[2], examples)
    return pd.DataFrame(found).groupby(test["key"].to_numpy(), sort=False).sum()


def perplexities(model, test):
    cost, weight = costs(model, test, modelling.samples), model.settings.kl_weight
    nats = {"reconstruction": cost.R, "objective": cost.R + weight * cost.kl}
    nats |= {"elbo": cost.R + cost.kl, "perplexity": cost.bound}
    kl = scores.Measure(cost[["kl", "definitions"]].to_numpy(), lambda sums: sums[0] / sums[1])
    return {name: scores.perplexity(each, cost.words) for name, each in nats.items()} | {"kl": kl}


# %%
def tabulated(measured, baseline="lstm"):
    """Each model's measures, and its gaps to the baseline."""
    found = [scores.rows(own, model=name, part="scores") for name, own in measured.items()]
    for name in [name for name in measured if name != baseline]:
        gap = {"model": f"{name} − {baseline}", "part": "differences"}
        found.append(scores.gaps(measured[name], measured[baseline], **gap))
    return pd.concat(found, ignore_index=True)


def wide(results):
    rows = results[results["part"] == "scores"].set_index(["corpus", "model"])
    table = rows.pivot(columns="metric", values="value").rename_axis(columns=None)
    return table.loc[rows.index.unique(), rows["metric"].unique()]


likelihood = []
for name, own in models.items():
    measured = {m: perplexities(model, pairs[name].test) for m, model in own.items()}
    likelihood.append(tabulated(measured).assign(corpus=name))
likelihood = pd.concat(likelihood)
show_table(wide(likelihood).rename(columns=titles), digits=1)
say(f"The true bound takes {modelling.samples} draws. The KL is in nats.")

# %% [markdown]
# A VAE whose KL is near zero has stopped using its code, and is the LSTM again. That is the usual end of a text VAE at
# weight 1, and the reason to train with less.
#
# ## What the paper's BLEU rewards
#
# The paper does not say which BLEU it uses, but follows Gadetsky et al. (2018). Theirs scores each sentence alone, with
# one added to the matches and totals of each order of n-gram. We take that for **the paper's BLEU**, `bleu_sentence`.
# It is generous to short texts, even those with no right word.

# %%
show_source(scores.add_one_bleu)


def show_bleu(reference, *texts):
    real, *texts = (t if isinstance(t, str) else " ".join(t) for t in (reference, *texts))
    found = {text: scores.overlap([text], [[real]]) for text in texts}
    show_table(pd.DataFrame(found).map(scores.Measure.value).T.rename_axis(columns=real), digits=1)


show_bleu(
    "a hand tool for digging",
    "a small tool with a flat blade that is used to dig holes",
    "one two three four five six seven eight nine",
    "purple monkey dishwasher",
)

# %% [markdown]
# So we also give sacreBLEU's corpus BLEU and chrF, all on lower-cased words, with a headword's test definitions as
# references. And each score stands beside two **floors**. `constant` gives every word the same training definition: of
# 30 that are made of common words, the best on validation by corpus BLEU plus chrF. `nearest_neighbour` copies the
# definition of the training word whose T5 pieces are closest.


# %%
@stored
def floors(train, valid, words, t5):
    texts = train["text"].drop_duplicates()
    split = texts.str.lower().str.split()
    every, lengths = split.explode(), split.map(len)
    typical = np.log(every.map(every.value_counts())).groupby(level=0).mean()
    fitting = typical[(lengths - lengths.mean()).abs() <= 3]

    def merit(text):
        found = scores.overlap([text] * len(valid), valid)
        return found["bleu_corpus"].value() + found["chrf"].value()

    constant = max(texts[(fitting if len(fitting) else typical).nlargest(30).index], key=merit)
    known = Glossary(WordVectors.of_pieces(load_pieces(t5), 256), train["word"], train["text"])
    nearest = [known.texts[row] for (row,) in known.nearest(words, 1)]
    return {"constant": [constant] * len(words), "nearest_neighbour": nearest}


copies, t5 = {}, modelling.flan.model.pretrained
for name, each in pairs.items():
    valid = list(references(each.valid).values())
    copies[name] = floors(each.train[["word", "text"]], valid, list(wanted[name]), t5)

# %% [markdown]
# ## Beside the published scores (Table 6)
#
# At test time there is no $x$ to encode. The paper gives the encoder the headword alone and then samples the
# definition, and so do we. But an encoder that was trained on whole definitions may take a lone word for a very short
# one, and tell the decoder so. As a control, the rows marked *prior* draw $z$ from the prior instead. No model may
# write its own headword, or repeat three words in a row.


# %%
@stored
def defined(model, words, seed, **decoding):
    return model.define(words, seed=seed, **decoding)


@stored
def judged(written, wanted, baseline):
    measured = {name: scores.overlap(texts, wanted) for name, texts in written.items()}
    for name, texts in written.items():
        measured[name]["length"] = scores.mean([len(text.split()) for text in texts])
    return tabulated(measured, baseline)


sampled = []
for name, own in models.items():
    words, real = list(wanted[name]), list(wanted[name].values())
    written = {m: defined(model, words, seed, method="sample") for m, model in own.items()}
    for m in vaes:
        written[f"{m} (prior)"] = defined(own[m], words, seed, method="sample", code="prior")
    sampled.append(judged(written | copies[name], real, "lstm").assign(corpus=name))
results = pd.concat([likelihood, pd.concat(sampled).assign(decoding="sample")])

# %%
published = pd.DataFrame(
    {
        "perplexity": [88.59, 80.36, 80.27, 42.51, 39.09, 38.64, 13.09, 12.39, 12.47],
        "bleu_sentence": [9.12, 10.27, 10.26, 6.70, 7.53, 7.59, 11.89, 12.32, 12.34],
    },
    pd.MultiIndex.from_product([["wordnet", "wiktionary", "wikipedia"], ["lstm", *vaes]]),
)
overlaps = ["bleu_sentence", "bleu_corpus", "chrf", "length"]
ours = wide(results).loc[list(pairs), ["perplexity", *overlaps]]
show_table(pd.concat({"this run": ours, "published": published.reindex(ours.index)}, axis=1), 1)

# %% [markdown]
# A VAE's perplexity there is its true bound. Perplexities depend on the vocabulary, so compare them within a corpus,
# and not with the paper's.
#
# ## The paper's two claims
#
# Here is each VAE less the LSTM, with a paired 95% bootstrap interval over the headwords.

# %%
gaps = results[results["model"].str.contains("vae.* − ")].query("metric in @published.columns")
gaps = gaps.assign(model=gaps["model"].str.removesuffix(" − lstm"))
gaps["text"] = [f"{g.value:+.2f} ({g.low:+.2f} to {g.high:+.2f})" for g in gaps.itertuples()]
spans = gaps.pivot(index=["corpus", "model"], columns="metric", values="text")
show_table(spans.reindex(ours.index, columns=published.columns).dropna(how="all"))

# %% [markdown]
# A VAE **wins** on a corpus if its whole interval is on the better side of zero. A claim is *replicated* if both of
# the paper's VAEs win on every corpus, and *in part* if one wins somewhere. It is *not replicated* if neither does, and
# the first corpus also rules out half of the paper's relative gain on WordNet. Since a loose bound can confirm a claim
# but never refute it, the VAE of weight 1 has to rule that out too. Anything else is *inconclusive*.


# %%
def verdict(wins, largest_gain, published_gain):
    if any(wins):
        return "replicated" if all(wins) else "in part"
    return "not replicated" if largest_gain < published_gain / 2 else "inconclusive"


def claim(metric, sign, statement):
    """`sign` is 1 if more is better."""
    rows, here = gaps[gaps["metric"] == metric], ours.loc[main, metric]
    ends, paper = sign * rows[["low", "high"]], published.loc["wordnet", metric]
    theirs, wins = rows["model"].isin(vaes), ends.min(axis=1) > 0
    deciding = (rows["corpus"] == main) & rows["model"].isin([*vaes, "vae (weight 1)"])
    largest = ends[deciding].max(axis=None) / here["lstm"]
    found = "{lstm:.1f} → {0}{vae:.1f}, {0}{dsr_vae:.1f}".format("≤ " * (sign < 0), **here)
    return Claim(
        source="Carvalho et al.",
        claim=statement,
        published="{lstm:.1f} → {vae:.1f}, {dsr_vae:.1f} on WordNet".format(**paper),
        found=f"{found} on {called[main]}; over all corpora, {sum(wins[theirs])} wins of {sum(theirs)}",
        verdict=verdict(wins[theirs], largest, min(sign * (paper[vaes] / paper["lstm"] - 1))),
        value=here[vaes].mean() - here["lstm"],
    )


# %%
called = {"wordnet": "WordNet", "wiktionary": "Wiktionary", "wikipedia": "Wikipedia"}
called |= {"own": "your glossary", "lstm": "LSTM", "vae": "plain VAE", "dsr_vae": "label-fed VAE"}
lower = claim("perplexity", -1, "The VAEs have a lower perplexity than the LSTM")
higher = claim("bleu_sentence", 1, "The VAEs have a higher BLEU than the LSTM")
show_table(pd.DataFrame(map(dict, [lower, higher])).drop(columns=["source", "value"]), index=False)

# %% [markdown]
# ## Without sampling, and with a pretrained model
#
# Sampling is a poor way to write a definition. So here each model takes its likeliest word at every step, and may not
# stop before the mean length of the training definitions. A VAE takes its prior's mean as the code.
#
# We add one model that is not in the paper. `flan_t5` is Flan-T5 small, tuned to write a mark for each role before its
# words. Its prompt holds the headword and, as a **hint**, the nearest training word with its definition.

# %%
flan, train = definers.flan_definer(run, pairs[main]), pairs[main].train
writers, usual = models[main] | {"flan_t5": flan}, round(train["text"].str.split().map(len).mean())
some = slice(modelling.flan.test_words)
words, real = list(wanted[main])[some], list(wanted[main].values())[some]
written = {name: texts[some] for name, texts in copies[main].items()}
for name, model in writers.items():
    code = {"code": "prior"} if isinstance(model, SeededVAE) else {}
    written[name] = defined(model, words, seed, min_words=usual, **code)
distinct = pd.DataFrame(written).nunique().div(len(words)).rename_axis("model")
distinct = distinct.reset_index(name="value").assign(metric="distinct", part="scores")
greedy = pd.concat([judged(written, real, "nearest_neighbour"), distinct])
greedy = greedy.assign(corpus=main, decoding="greedy")
show_table(wide(greedy).loc[main, [*overlaps, "distinct"]], digits=2)
lead = greedy.set_index(["model", "metric"]).loc["flan_t5 − nearest_neighbour", "bleu_corpus"]
say(
    f"These are {len(words):,} test headwords, and `distinct` is the share of different texts. Flan-T5 was tuned on "
    f"{min(len(train), modelling.flan.train_size or len(train)):,} of the {len(train):,} pairs. Its "
    f"corpus BLEU less the nearest word's is {lead.value:+.2f} ({lead.low:+.2f} to {lead.high:+.2f})."
)

# %% [markdown]
# ## What they write (Table 5)
#
# These are the paper's five words, which were kept out of training, and three drawn at random. The definitions are
# sampled, as in the paper, but for Flan-T5's.


# %%
def show_definitions(*words):
    known = corpus.table.explode("terms").groupby("terms")["text"].first()
    shown = {"word": words, "a real definition": [known.get(word, "") for word in words]}
    for name in ["lstm", *vaes]:
        shown[name] = writers[name].define(words, method="sample", seed=seed)
    shown["flan_t5"] = flan.define(words)
    show_marked([[*map(plain, row)] for row in zip(*shown.values(), strict=True)], list(shown))


drawn = pd.Series(words).sample(min(3, len(words)), random_state=seed)
show_definitions(*sorted(RESERVED_HEADWORDS), *drawn)

# %% [markdown]
# The answer at the top has the two verdicts, with the first corpus's numbers. Each stands beside its control. A VAE
# whose KL is under a tenth of a nat counts as having stopped using its code. And since this BLEU favours short texts, a
# win comes with the winner's length, and with its *prior* row, which draws the code at random.

# %%
does = {"replicated": "beat", "in part": "sometimes beat", "not replicated": "do not beat"}
does["inconclusive"] = "are not shown to beat"
cost = wide(likelihood).loc[main]
bleu, length = ours.loc[main, "bleu_sentence"], ours.loc[main, "length"]
ahead = gaps.query("metric == 'bleu_sentence' and low > 0")
where = {m: f"on {listed(rows['corpus'].map(called))}" for m, rows in ahead.groupby("model")}
by_prior = [f"the {called[m]} wins {where[p]}" for m in vaes if (p := f"{m} (prior)") in where]
bound, free = cost.loc[vaes, ["perplexity", "reconstruction"]].map("{:.1f}".format).apply(listed)
sentences = [
    f"On {called[main]} the LSTM's perplexity is {cost.perplexity['lstm']:.1f}, and theirs at most {bound}, or {free} "
    f"if their codes come free. Trained for the bound, one gets {cost.perplexity['vae (weight 1)']:.1f}"
    + (", but has stopped using its code." if cost.kl["vae (weight 1)"] < 0.1 else "."),
    f"On BLEU the label-fed VAE wins {where.get('dsr_vae', 'nowhere')}, the plain VAE {where.get('vae', 'nowhere')}; "
    f"with codes drawn from the prior, {listed(by_prior) if by_prior else 'neither wins'}.",
    f"On {called[main]} they get {bleu['dsr_vae']:.1f} and {bleu['vae']:.1f} against {bleu['lstm']:.1f}, writing "
    f"{length['dsr_vae']:.1f} and {length['vae']:.1f} words to its {length['lstm']:.1f}. A constant definition "
    f"gets {bleu['constant']:.1f}, and the nearest word's {bleu['nearest_neighbour']:.1f}.",
]
others = ours["bleu_sentence"].unstack().loc[list(pairs)].drop(main)
if beaten := list(others.index[others["constant"] > others[vaes].max(axis=1)]):
    sentences.append(f"On {listed(map(called.get, beaten))} a constant scores above both.")

# %%
rows = results[results["corpus"] == main].set_index(["metric", "model"], drop=False).sort_index()
unfair = rows.loc["reconstruction"].loc[vaes].rename(lambda m: f"{called[m]}, code free")
bounds = rows.loc["perplexity"].loc[["lstm", *vaes, "vae (weight 1)"]]
bounds = bounds.replace("vae (weight 1)", "vae").rename({m: f"{called[m]}, bound" for m in vaes})
called |= {"constant": "a constant definition", "nearest_neighbour": "the nearest word's"}
run.finding(
    f"The VAEs {does[lower.verdict]} the LSTM on a fair perplexity, and {does[higher.verdict]} it on the paper's BLEU.",
    *sentences,
    bars={
        "Perplexity (lower is better)": pd.concat([bounds, unfair]),
        "The paper's BLEU": rows.loc["bleu_sentence"].loc[["lstm", *vaes, *copies[main]]],
    },
    labels=called | {"vae (weight 1)": "plain VAE of weight 1, bound"},
    form=".1f",
    caption=f"{len(wanted[main]):,} unseen headwords of {called[main]}, with 95% intervals over the headwords.",
    claims=[lower, higher],
)

# %% [markdown]
# ## What this does not show
#
# A convention that gives the published order need not be the one that the authors used. There is one seed, and the
# intervals cover only the choice of headwords and are not widened for the number of comparisons, so a narrow win may be
# luck. Outside `paper` the models are narrower and more briefly trained than the published ones, and have T5's word
# vectors. The label-fed VAE's cost for the roles is in no perplexity, but what its code says of them is in its KL.
#
# Overlap with one or two references is a poor judge: a right definition in other words scores nothing, and a wrong one
# in the dictionary's style scores well. Many test words are compounds or taxonomic names that give their kind away,
# which helps the hints and the nearest word most, and Flan-T5 may have met these glosses in pretraining. For
# definitions to use, go to notebook 12.
#
# **Things to try.** In a new cell, tighten the die's bound, game the BLEU, define your own words, and make Flan-T5
# write certain roles:
#
# ```python
# show_table(pd.DataFrame({draws: die(0.3, draws) for draws in (1, 10, 1000)}).rename(titles))
# show_bleu("a bird of prey", "a bird", "a kind of thing", "a large bird that hunts by day")
# show_definitions("trowel", "glacier")
# (spans,) = flan.define_with_roles(["trowel"], shape="supertype, then purpose")
# show_table(pd.DataFrame(spans, columns=["role", "words"]))
# ```
#
# `unbraid.load` opens any `models/defining-…` folder of this run. `params/06_definition_modelling` has files for other
# weights, other word vectors and no pretraining.
#
# ## References
#
# Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for natural
# language definitions. *Findings of EACL*.
#
# Gadetsky, A., Yakubovskiy, I. and Vetrov, D. (2018). Conditional generators of words definitions. *Proceedings of ACL*.

# %%
run.finish(results, greedy)

# %% tags=["setup"]
opening.show(run)
