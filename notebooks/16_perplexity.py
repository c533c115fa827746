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
# # 16. By which perplexity do the VAEs beat the LSTM?
#
# Perplexity says how surprised a model is by a real definition. In Carvalho et al. (2023) two VAEs score 80
# and an LSTM 89, but in notebook 6 the order is reversed. The paper does not say how it scores a model that
# has a code, so we try each way.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from itertools import product

import pandas as pd

from unbraid.definitions.modelling.pairs import references
from unbraid.definitions.modelling.word_models import SeededVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.definers import WordDefiners, has_headwords, load_pairs
from unbraid.pipeline.definitions.defining import difference, evaluate, floors
from unbraid.pipeline.definitions.perplexity import READINGS, with_readings
from unbraid.pipeline.findings import published, verdicts
from unbraid.pipeline.run import Run
from unbraid.report import defining as views
from unbraid.report.display import listed, quoted, say, show_source, show_table

run = Run("16_perplexity", profile, settings, out)
corpus = load_corpus(run)
if not has_headwords(corpus):
    corpus = load_corpus(run, run.settings.data.corpus)
    say(f"**Your file has no headwords, so this notebook uses `{corpus.name}` instead.**")
pairs = load_pairs(run, corpus)
definers = WordDefiners(run, pairs)

# %% [markdown]
# ## Four readings of perplexity (the paper's Table 6)
#
# A perplexity is $e$ to the nats that a word costs. For a VAE, a definition $x$ of the headword $w$ has two costs:
# $R = -\mathbb{E}_q \log p(x \mid w, z)$, that of its words given a $z$ that was encoded from it, and the KL,
# which is what that $z$ gives away.

# %%
show_source(SeededVAE.terms)

# %% [markdown]
# | Reading | The nats that it counts | Comparable with an LSTM's? |
# |---|---|---|
# | `reconstruction` | $R$ | No: the decoder is told part of the answer, free |
# | `objective` | $R + \lambda\,\mathrm{KL}$, as in training | Only if $\lambda = 1$ |
# | `elbo` | $R + \mathrm{KL}$ | Yes, as an upper bound |
# | `perplexity` | The importance-weighted bound of notebook 6 | Yes, and tighter |
#
# The first three models are those of notebook 6. The two marked *weight 1* are trained on the `elbo` itself, and learn a
# prior $p(z \mid w)$, so that the $z$ drawn for a new word is of the kind that the decoder knows. All five have the
# same vocabulary, pretrained start, pairs and steps, and keep the weights that validate best.

# %%
kinds = ("vae", "dsr_vae")
models = [definers.trained(kind) for kind in ("lstm", *kinds)]
models += [definers.trained(kind, "weight 1", kl_weight=1, prior="word") for kind in kinds]
systems = [with_readings(run, pairs, m, evaluate(run, pairs, m, "sample")) for m in models]
sampled = pd.concat([system.tidy() for system in systems])
table = sampled.pivot_table("value", "name", "metric", sort=False)
table = table.rename_axis(index=None, columns=None)
show_table(table[[*READINGS, "kl", "bleu_sentence", "length"]], digits=1)
say(
    f"There are {len(pairs.train):,} training pairs and {len(references(pairs.test)):,} unseen headwords of "
    f"{quoted(corpus.name)}. Unless marked, a VAE has λ = {run.settings.modelling.model.kl_weight}. `kl` is in nats a "
    "definition. The last two columns are of sampled definitions, as in the paper."
)

# %% [markdown]
# ## Which gives the published order?
#
# Each VAE less the LSTM, with paired bootstrap intervals over the headwords:

# %%
lstm, measures = systems[0], [*READINGS, "bleu_sentence"]
gaps = pd.DataFrame(difference(vae, lstm, m) for vae, m in product(systems[1:3], measures))
show_table(gaps.drop(columns="corpus"), digits=1, index=False)
found = verdicts.published_readings(gaps)
say(f"Both VAEs beat the LSTM by **{listed(map(quoted, found))}**, and by no other reading.")

# %% [markdown]
# ## The fair contest
#
# The claim replicates if both VAEs of weight 1 beat the LSTM on the bound and on the paper's BLEU. It does not if
# either one's interval for BLEU rules out half the published gain.

# %%
measures = ["perplexity", "bleu_sentence"]
fair = pd.DataFrame(difference(vae, lstm, m) for vae, m in product(systems[3:], measures))
show_table(fair.drop(columns="corpus"), digits=2, index=False)
verdict = verdicts.defining_verdict(fair, published.BLEU_GAIN / 2)
say(
    f"The paper's VAEs gain {published.BLEU_GAIN:.2f} BLEU. By the intervals above, their lead is **{verdict}** here."
)

# %% [markdown]
# A VAE whose KL is near zero has stopped using its code, and is the LSTM again. That is the usual end of a text VAE
# at weight 1 (Bowman et al., 2016), and the reason to train with less.
#
# Sampling is a poor way to write a definition. So here each model decodes in whichever way did best on validation,
# beside the two floors of notebook 6, and then defines five words drawn by seed.

# %%
best = [*floors(run, pairs), *(evaluate(run, pairs, each) for each in models)]
tuned = pd.concat([system.tidy() for system in best])
show_table(views.systems_table(tuned), digits=2)
wanted = references(pairs.test)
written = {"a real definition": [texts[0] for texts in wanted.values()]}
written = pd.DataFrame(written | {each.name: each.written for each in best[2:]}, index=list(wanted))
show_table(written.sample(min(5, len(written)), random_state=run.settings.seed))

# %% [markdown]
# ## What this does not show
#
# A reading that gives the published order need not be the one that the authors used. There is one training seed,
# and the intervals cover only the choice of headwords, so a small difference may be the seed's. Outside `paper` the
# models are narrower and more briefly trained than the published ones. The term by which `dsr_vae` reconstructs the
# roles is in no reading, but what its code says of them is in its KL.
#
# **Things to try.** `params/16_perplexity/half_weight.yaml` trains the first two VAEs at a weight between the two here.

# %%
run.finish(
    sampled.assign(part="sampled"),
    gaps.assign(part="differences"),
    fair.assign(part="differences, weight 1"),
    tuned.assign(part="best decoding"),
)

# %% tags=["setup"]
opening.show(run)
