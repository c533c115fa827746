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
# Give a model a word that it has never seen defined, and ask for the definition. Carvalho et al. (2023)
# report that their VAEs do this better than a plain LSTM, and credit disentanglement. We repeat the contest,
# and add a pretrained model and two systems that learn nothing.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# Notebook 16 asks how the paper could have got its perplexities. For definitions to use, go to notebook 12.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from itertools import product
from pathlib import Path

import pandas as pd

from unbraid.corpora.splits import RESERVED_HEADWORDS
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.pairs import references
from unbraid.definitions.modelling.word_models import LanguageModel, SeededVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.definers import (
    WordDefiners,
    flan_definer,
    has_headwords,
    load_pairs,
)
from unbraid.pipeline.definitions.defining import decodings, difference, evaluate, floors
from unbraid.pipeline.findings.verdicts import defining_verdict
from unbraid.pipeline.run import Run
from unbraid.report import defining as views
from unbraid.report.display import listed, quoted, say, show_source, show_table

run = Run("06_definition_modelling", profile, settings, out)
modelling = run.settings.modelling
corpus = load_corpus(run)
if not has_headwords(corpus):
    corpus = load_corpus(run, run.settings.data.corpus)
    say(f"**Your file has no headwords, so this notebook uses `{corpus.name}` instead.**")
pairs = load_pairs(run, corpus)

# %% [markdown]
# ## Unseen words
#
# Synonyms share a gloss, and one word has many. So a split by either alone leaks: the test word's
# definition, or its other senses, would be in training. Here each gloss has its split, as in notebook 1.
# Each headword joins the split of one of its glosses, and its pairs in other splits are dropped.

# %%
wanted = references(pairs.test)
say(
    f"There are {len(pairs.train):,} training pairs. Choices are made on "
    f"{pairs.valid['key'].nunique():,} headwords, and results are on {len(wanted):,} others, with "
    f"{len(pairs.test):,} definitions between them."
)

# %% [markdown]
# ## The published three
#
# The baseline is an LSTM over words, **seeded** with the headword $w$: its vector is the first input, and
# is never itself predicted.

# %%
show_source(LanguageModel.forward)

# %% [markdown]
# The VAEs add an encoder $q(z \mid w, x)$, and feed $z$ to every step of the same decoder; `dsr_vae` also
# reads and reconstructs the roles. All three share one vocabulary, one pretrained language model to start
# from, and one training budget. At test time there is no $x$ to encode. The paper gives the encoder the headword
# alone, and so do we; we also try a $z$ from the prior.
#
# Perplexity needs $\log p(x \mid w)$, an integral over $z$. Scoring $x$ with a $z$ that was encoded from
# it would be cheating. With $K$ draws from $q$, this is a fair lower bound, and tightens as $K$ grows:
#
# $$\log p(x \mid w) \;\ge\; \mathbb{E} \log \frac1K \sum_k \frac{p(x \mid w, z_k)\, p(z_k)}{q(z_k \mid w, x)}.$$

# %%
show_source(SeededVAE.log_likelihood)

# %% [markdown]
# So a VAE's perplexity is an **upper bound**, marked ≤. It counts words and the end mark, with rare words as
# one unknown word. The bound can be loose: with $\lambda$ below 1 a VAE is not trained to make it tight, and
# `dsr_vae` pays in it for what its code says of the roles. Notebook 16 trains both to make it tight, and gives the
# verdict that the overview reports.
#
# ## What BLEU means here
#
# The paper's baseline scores each sentence with one added to every count. That is generous to short texts,
# as a toy with no word in common shows:

# %%
toy = scores.overlap(["one two three four five six seven eight nine"], [["a b c d e f g h i"]])
show_table(pd.DataFrame({name: [measure.value()] for name, measure in toy.items()}), 1, index=False)

# %% [markdown]
# The paper's scores on WordNet, 9.1 to 10.3, are below that, and cannot be compared with a corpus BLEU. So beside this `bleu_sentence` we give
# sacreBLEU's corpus BLEU and chrF, all on lower-cased words, with a headword's test definitions as references.
#
# ## Beside the published scores (the paper's Table 6)
#
# Here the models decode by sampling, as in the paper.

# %%
names = [name for name in modelling.corpora if name != pairs.corpus]
others = [load_pairs(run, load_corpus(run, name), modelling.other_train_size) for name in names]
models, sampled, claims, fairer = {}, [], [], []
for each in [pairs, *others]:
    definers = WordDefiners(run, each)
    models[each.corpus] = [definers.trained(kind) for kind in ("lstm", "vae", "dsr_vae")]
    lstm, *vaes = [evaluate(run, each, trained, "sample") for trained in models[each.corpus]]
    sampled += [system.tidy() for system in (lstm, *vaes)]
    claims += [difference(vae, lstm, m) for vae in vaes for m in ("perplexity", "bleu_sentence")]
    vaes = [evaluate(run, each, trained, "sample, prior") for trained in models[each.corpus][1:]]
    fairer += [difference(vae, lstm, m) for vae in vaes for m in ("perplexity", "bleu_sentence")]
sampled, claims, fairer = pd.concat(sampled), pd.DataFrame(claims), pd.DataFrame(fairer)
show_table(views.table_six(sampled), digits=1)
sizes = [f"{len(each.train):,} of {each.corpus}" for each in [pairs, *others]]
say(f"The training pairs are {listed(sizes)}, each seen {modelling.training.epochs} times.")

# %% [markdown]
# Perplexities depend on the vocabulary, so compare them within a corpus and not with the paper's. The claim
# is that both VAEs beat the LSTM on both of its measures. Intervals are paired bootstraps over headwords.

# %%
show_source(defining_verdict)
show_table(claims, digits=2, index=False)
found = [
    f"**{defining_verdict(rows)}** on {name}" for name, rows in claims.groupby("corpus", sort=False)
]
say(
    f"The paper's claim that the VAEs beat the LSTM is {listed(found)}. Each bound takes {modelling.samples} draws of z."
)

# %% [markdown]
# An encoder that was trained on whole definitions may take a lone word for a very short one, and tell the
# decoder so. Drawing $z$ from the prior avoids that, and is the model whose likelihood the bound is of.

# %%
show_table(fairer.query("metric == 'bleu_sentence'"), digits=2, index=False)
found = [f"**{defining_verdict(rows)}** on {n}" for n, rows in fairer.groupby("corpus", sort=False)]
lengths = sampled.query("metric == 'length' and corpus == @pairs.corpus")
say(
    f"With z from the prior, it is {listed(found)}. The paper's way gives definitions of these mean lengths: "
    f"{listed(f'{row.value:.1f} for `{row.model}`' for row in lengths.itertuples())}."
)

# %% [markdown]
# ## What the start is worth
#
# One more LSTM for each ingredient: without pretraining, and with another set of initial vectors. Words that
# a file of vectors lacks get one from their T5 pieces, through a linear map fitted on the words that it has.

# %%
changes = {"no pretraining": {"pretraining.source": None}} if modelling.pretraining.source else {}
if modelling.other_vectors:
    changes["other vectors"] = {"vectors": modelling.other_vectors}
starts = [
    WordDefiners(run.but({"modelling": change}), pairs).trained("lstm", name)
    for name, change in changes.items()
]
base = evaluate(run, pairs, models[pairs.corpus][0], "greedy")
variants = [evaluate(run, pairs, trained, "greedy") for trained in starts]
added = pd.DataFrame([difference(v, base, m) for v in variants for m in ("perplexity", "chrf")])
show_table(added, digits=2, index=False)
say(
    f"The reference LSTM has perplexity {base.measures['perplexity'].value():.1f}. Its vectors are "
    f"{quoted(Path(modelling.vectors or 'T5').name)}, and the others "
    f"{quoted(Path(modelling.other_vectors or 'off: see modelling.other_vectors').name)}."
)

# %% [markdown]
# ## A pretrained model, and two floors
#
# `flan_t5` is Flan-T5 small, tuned to write a mark for each role before its words. Its prompt holds the word
# and, as a **hint**, the nearest training word with its definition (or several: `modelling.flan.model.hints`). Some training prompts also ask
# for the shape or the supertype that their answer has, so a caller can do the same. It is compared with the
# same model tuned without roles, and untuned.
#
# The two floors need no training. `constant` gives every word the one training definition that does best on
# validation. `nearest_neighbour` copies the definition of the closest training word, by the same vectors
# that find the hints. And `vae (word prior)` is our variant with a learned $p(z \mid w)$, which gives the
# decoder at test time the kind of $z$ that it was trained on.
#
# From here on each model decodes in whichever of `modelling.methods` gave it the best sum of corpus BLEU and chrF
# on validation, and a VAE with whichever $z$. Likelihood favours short texts, so `long` is a beam search that may
# not stop before the mean length of the training definitions. No model may write its own headword or repeat
# three words in a row.

# %%
flan = flan_definer(run, pairs)
contenders = [
    *models[pairs.corpus],
    WordDefiners(run, pairs).trained("vae", "word prior", prior="word"),
]
contenders += [flan_definer(run, pairs, "untuned"), flan_definer(run, pairs, "no roles"), flan]
systems = {s.name: s for s in [*floors(run, pairs), *(evaluate(run, pairs, c) for c in contenders)]}
results = pd.concat([system.tidy() for system in systems.values()])
show_table(views.systems_table(results), digits=2)
run.figure(
    "systems",
    views.systems_figure(results),
    f"Scores on {len(wanted):,} unseen headwords, with 95% bootstrap intervals, for one training "
    "seed. The dotted line is the better floor.",
)

# %% [markdown]
# `true_hypernym` is how often the supertype, as our labeller finds it, lies above some sense of the word in
# WordNet; it is there if `modelling.hypernyms` is on. `distinct` is the share of different outputs. Flan-T5
# counts pieces and role marks, so its perplexity is kept apart, in the results file.

# %%
tuned, rivals = ["flan_t5", "flan_t5 (no roles)"], ["lstm", "constant", "nearest_neighbour"]
matches = [*product(tuned, rivals), tuple(tuned)]
leads = pd.DataFrame(
    difference(systems[first], systems[second], metric)
    for first, second in matches
    for metric in ("bleu_corpus", "chrf")
)
show_table(leads.drop(columns="corpus"), digits=2, index=False)

# %%
bleu = {name: system.measures["bleu_corpus"].value() for name, system in systems.items()}
least = leads.groupby("model")["low"].min()
for name in tuned:
    beaten = [quoted(rival) for rival in rivals if least[f"{name} − {rival}"] > 0]
    say(
        f"`{name}` has **{bleu[name] / max(bleu['lstm'], 1e-3):.1f} times** the LSTM's corpus BLEU. On "
        f"BLEU and chrF alike it clearly beats {listed(beaten)}."
    )
copies = {name: round(s.measures["copied"].value() * len(wanted)) for name, s in systems.items()}
say(
    f"Flan-T5 may have met these glosses in pretraining: of {len(wanted):,} it copies {copies['flan_t5']} "
    f"exactly, and untuned {copies['flan_t5 (untuned)']}. The LSTM, which cannot have, copies {copies['lstm']}."
)

# %% [markdown]
# The floors on the other corpora, where `modelling.corpora` names any, beside the published three at their best:

# %%
abroad = [
    system.tidy()
    for each in others
    for system in [*floors(run, each), *(evaluate(run, each, m) for m in models[each.corpus])]
]
if abroad:
    tables = {name: views.systems_table(rows) for name, rows in pd.concat(abroad).groupby("corpus")}
    show_table(pd.concat(tables), digits=2)

# %% [markdown]
# ## What they write (the paper's Table 5)
#
# The paper's five words, which were kept out of training, and five drawn by seed.

# %%
drawn = pd.Series(list(wanted)).sample(min(5, len(wanted)), random_state=run.settings.seed)
words = [*sorted(RESERVED_HEADWORDS), *drawn]
senses = corpus.table.explode("terms").groupby("terms")["text"].first()
shown = {"a real definition": [wanted.get(word, [senses.get(word, "")])[0] for word in words]}
for trained in [*models[pairs.corpus], flan]:
    name = trained.columns["model"]
    way = decodings(pairs, trained, modelling.methods)[systems[name].columns["decoding"]]
    shown[name] = trained.model.define(words, **way)
show_table(pd.DataFrame(shown, index=words))

# %% [markdown]
# Asking for a shape, or fixing the supertype, is enforced while the model writes. That guarantees the marks
# and the supertype. Whether the words under a mark play that role is up to the model.

# %%
wishes = [{}, {"shape": "supertype, then purpose"}, {"shape": "quality, supertype, location"}]
wishes += [{"supertype": "structure"}]
for wish in wishes:
    (spans,) = flan.model.define_with_roles(["mitochondrion"], **wish)
    say(f"{quoted(wish)}: " + " ".join(f"{quoted(text)} *{role}*" for role, text in spans))

# %% [markdown]
# ## What this does not show
#
# Overlap with one or two references is a poor judge of a definition: a right one in other words scores
# nothing, and a wrong one in the dictionary's style scores well. Many test words are compounds or taxonomic
# names that give their kind away, which helps the hints and the nearest neighbour most. There is one training
# seed, and outside `paper` the models are small and briefly trained, so a verdict holds at that scale. On `laptop`,
# the number of pairs for Flan-T5 was chosen with a smaller run's test score in view, which the intervals ignore. Read
# the examples: a model can lead on every score and still be wrong about most words.
#
# **Things to try.** `unbraid.load` opens any `models/defining-…` folder of this run, and
# `model.define(words, candidates=3)` gives alternatives. `--set modelling.flan.model.hints=0` takes the hints away.

# %%
run.finish(
    sampled.assign(part="as published"),
    pd.concat([results, *abroad]).assign(part="best decoding"),
    pd.concat([claims, added, leads]).assign(part="differences"),
    fairer.assign(part="differences, z from the prior"),
)

# %% tags=["setup"]
opening.show(run)
