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
# # 2. What does a VAE learn if it is also given the roles?
#
# A variational autoencoder (VAE) squeezes a definition $x$ into a vector $z$, its **code**, and writes it out
# again. Carvalho et al. (2023) give the code a second job: it must also give back each word's role $r$, such
# as "broader class" or "purpose".

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data`, `vae` and `training`. To change one, type it in the parameters cell
# and run all cells again, as in `settings = {"vae.latent_size": 7}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd
import torch

import unbraid
from unbraid.definitions.batches import read_items
from unbraid.definitions.layers import Gaussian
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae import DSRVAE, SeparateDSRVAE
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.vaes import DECODED, bleu, held_out_measures, trained_vae
from unbraid.report import plots
from unbraid.report.display import quoted, say, show_diagram, show_source, show_table
from unbraid.report.scores import wide

run = Run("02_vaes", profile, settings, out)
corpus, seed = load_corpus(run), run.settings.seed

# %% [markdown]
# ## Three VAEs (the paper's Figure 2)
#
# The paper has three models. The **plain VAE** (`vae`) sees only words. The **label-fed VAE** (`dsr_vae`, for
# definition semantic roles) is handed the roles as well, and must give them back. The **conditional VAE**
# (`cvae`) of notebook 3 also hands them to its decoder. None is the *role VAE* of notebook 10, which is ours
# and finds the roles in the words.

# %% tags=["setup"]
show_diagram(
    "three_vaes",
    "The paper's three VAEs. Grey boxes are role labels. Both supervised encoders are handed the labels "
    "that notebook 5 scores them on.",
)

# %% [markdown]
# ## The plain objective
#
# An encoder turns $x$ into a Gaussian $q(z \mid x)$, the **posterior**. A decoder $p(x \mid z)$ writes the definition
# from a sample of it, one sub-word piece at a time. Training maximises
#
# $$\mathcal{L}_\text{vae} = \mathbb{E}_{q(z \mid x)} \log p(x \mid z) - \lambda\, \mathrm{KL}\big(q(z \mid x) \,\|\, p(z)\big),
# \qquad p(z) = \mathcal{N}(0, I).$$
#
# The KL term has a closed form. It is the price, in nats, of what the code says: nothing for a posterior that equals
# the prior, and more the further or the narrower it is. With one dimension:

# %%
mean, sd = torch.tensor([[0.0], [1.0], [1.0]]), torch.tensor([[1.0], [1.0], [0.1]])
price = Gaussian(mean, 2 * sd.log()).kl(Gaussian(mean=torch.zeros(1), log_var=torch.zeros(1)))
show_table(pd.DataFrame({"mean": mean[:, 0], "sd": sd[:, 0], "KL": price}), digits=2, index=False)

# %% [markdown]
# With $\lambda = 1$ the objective is the evidence lower bound, and an LSTM decoder usually meets it by ignoring $z$.
# The paper sets $\lambda = 0.1$, which makes information in $z$ cheaper. The first term is summed over a definition's
# pieces, not averaged; averaging would silently multiply $\lambda$ by the length.
#
# ## One step of training
#
# A step encodes a batch, draws $z$, and lowers $-\mathcal{L}_\text{vae}$. The draw is written as
# $z = \mu + \sigma \epsilon$ with $\epsilon \sim \mathcal{N}(0, I)$, so that the gradient reaches the encoder's $\mu$
# and $\sigma$ through it.


# %%
def step(model, batch, optimiser, kl_weight):
    q = model.posterior(batch)
    z = q.mean + (q.log_var / 2).exp() * torch.randn_like(q.mean)
    words = model.word_loss(z, batch).mean()  # −log p(x | z)
    kl = q.kl(model.prior(batch)).mean()
    loss = words + kl_weight * kl
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return {"loss": loss.item(), "−log p(x | z)": words.item(), "KL": kl.item()}


# %% [markdown]
# Take that step again and again on a few short definitions, with a tiny model. Now and then we decode their codes, and
# show how many different texts come back, and the first of them. With nothing else to learn, the decoder can memorise
# the definitions, and the code then only has to say which one is meant.


# %%
def show_training(definitions, kl_weight=0.1, steps=200):
    sizes = {"latent_size": 8, "hidden_size": 48, "embedding_size": 16}
    tiny = VAESettings(**sizes, dropout=0, pretrained=run.settings.vae.pretrained)
    toy = untrained_vae("vae", tiny, seed, "cpu")
    examples = Autoencoding(toy, definitions, definitions).train  # cut into pieces
    batch = examples.batch(np.arange(len(examples)), torch.device("cpu"))
    optimiser, rows = torch.optim.Adam(toy.parameters(), lr=0.02), {}
    torch.manual_seed(seed)
    for done in range(steps + 1):
        losses = step(toy, batch, optimiser, kl_weight)
        if done % 25 == 0:
            texts = toy.reconstruct(examples, max_pieces=24)
            rows[done] = losses | {"different texts": len(set(texts)), "the first": texts[0]}
    show_table(pd.DataFrame.from_dict(rows, orient="index").rename_axis(columns="step"), digits=1)


few = sorted(corpus.train["text"].head(50), key=lambda text: abs(len(text.split()) - 6))[:4]
say("The definitions are " + ", ".join(map(quoted, few)) + ".")
show_training(few)

# %% [markdown]
# ## Adding the roles, in two ways
#
# The paper describes its supervised model twice, and the descriptions differ. Its account of training
# feeds words and roles to one encoder. That is one **joint** posterior with two decoders:
#
# $$\mathcal{L}_\text{joint} = \mathbb{E}_{q(z \mid x, r)} \big[\log p(x \mid z) + \log p(r \mid z)\big]
# - \lambda\, \mathrm{KL}\big(q(z \mid x, r) \,\|\, p(z)\big).$$

# %%
show_source(DSRVAE.terms, DSRVAE.posterior)

# %% [markdown]
# Its equations instead add a second, complete objective for the roles. That is two **separate**
# posteriors in one latent space:
#
# $$\mathcal{L}_\text{separate} = \mathcal{L}_\text{vae} + \mathbb{E}_{q(z \mid r)} \log p(r \mid z)
# - \lambda\, \mathrm{KL}\big(q(z \mid r) \,\|\, p(z)\big).$$
#
# Here the roles can shape the words' codes only through weights that the two objectives share, so we
# let one encoder compute both posteriors. A definition's code is the mean of $q(z \mid x)$.

# %%
show_source(SeparateDSRVAE.terms)

# %% [markdown]
# We train both. `dsr_vae` has the joint posterior, and is the label-fed VAE of the other notebooks.
# `dsr_vae (separate)` has the roles only as a second task.
#
# ## Training
#
# All three share one network. Definitions are cut into the pieces of T5's tokenizer, and enter as T5's embeddings. An
# LSTM reads them, and a linear map gives the posterior's mean and variance. A second LSTM writes the text, with a
# projection of $z$ added to each of its inputs. Roles have a small LSTM decoder of their own, and come one to a word.
#
# The paper's twenty epochs give a decoder time to find a use for $z$; two or three do not. So the profiles for a
# CPU help it in two ways that the paper does not: $\lambda$ rises from zero over the first part of
# training (`vae.kl_warmup`), and the encoder pools all its states, not just the last (`vae.summary`).

# %%
vae = trained_vae(run, corpus, "vae")
joint = trained_vae(run, corpus, "dsr_vae", posterior="joint")
separate = trained_vae(run, corpus, "dsr_vae", posterior="separate")
models, used = [vae, joint, separate], vae.model.settings
say(
    f"Each model saw {len(corpus.train):,} definitions for {run.settings.training.epochs} epochs. "
    f"Its code has {used.latent_size} dimensions, its LSTMs are {used.hidden_size} wide "
    f"(the paper's are 512), and λ is {used.kl_weight:g}."
)
measures = {"reconstruction": "−log p(x | z), nats", "kl": "KL, nats"}
run.figure(
    "training",
    plots.curves({each.name: each.history for each in models}, "epoch", "epoch", measures),
    f"Means over {len(corpus.valid):,} validation definitions during training, from one seed. "
    "The separate model's KL is the sum of its two terms.",
)

# %% [markdown]
# ## What the models learnt
#
# A low loss can hide a decoder that has stopped listening to $z$, so reconstruction is never reported alone. The KL
# says how much the code carries, and the **active units** how many dimensions carry it: those whose posterior mean has
# a variance above 0.01 across definitions. `distinct_outputs` says whether that reaches the text: it is the share of
# different texts among those decoded, and a collapsed model writes the same one for all.
#
# BLEU compares each definition with the text decoded from its own code; its floor, `bleu_of_another`, takes the text
# from another definition's. `roles_exact` is the share of definitions whose whole sequence of roles comes back; its
# baseline always answers the sequence that is commonest in training.


# %%
@stored
def reconstructions(model, definitions):
    return model.reconstruct(definitions)


sample, parts = corpus.test.head(DECODED), []
written = {each.name: reconstructions(each.model, sample) for each in models}
for each, texts in zip(models, written.values(), strict=True):
    found = {"bleu_of_another": bleu([*texts[1:], texts[0]], sample)}
    found["distinct_outputs"] = len(set(texts)) / len(texts)
    parts += [held_out_measures(run, corpus, each), tidy(found, **each.columns)]

sequences = pd.Series([" ".join(roles) for _, roles in read_items(corpus.train.head(20_000))])
guess = sequences.mode()[0].split()
guessed = np.mean([roles == guess for _, roles in read_items(sample)])
parts.append(tidy({"roles_exact": guessed}, model="commonest_roles", corpus=corpus.name))

# %%
results = pd.concat(parts, ignore_index=True)
exact = results["value"].where(results["metric"] == "roles_exact")
margin = 1.96 * (exact * (1 - exact) / len(sample)) ** 0.5
results = results.assign(low=(exact - margin).clip(0), high=(exact + margin).clip(upper=1))
table = wide(results)
show_table(table)
say(
    f"The losses are means over {len(corpus.test):,} test definitions, of which {len(sample):,} are "
    f"decoded. The plain VAE's code carries {table.loc['kl', 'vae']:.1f} nats, and uses "
    f"{table.loc['active_units', 'vae']:.0f} of its {used.latent_size} dimensions."
)

# %% [markdown]
# The two models' `roles_exact` do not measure the same feat. The joint encoder was *given* the roles, and has only
# to pass them on. The separate model would have to infer them from the words, and then to place the
# result where $q(z \mid r)$ would have, which its objective never asks for.
#
# Numbers aside, here is what comes back from the codes of a few test definitions, drawn at random.

# %%
shown = pd.DataFrame({"definition": sample["text"], **written}).sample(5, random_state=seed)
show_table(shown, index=False)

# %% [markdown]
# ## Using a model
#
# Each model is saved under the run's `models` folder, as a JSON configuration and safetensors weights. Plain strings
# are encoded from their words alone; give the joint model the results of `unbraid.label_roles` to let it read the
# roles too.

# %%
model = unbraid.load(vae.folder, run.settings.device)
texts = ["a small tree with white flowers", "move quickly and suddenly"]
codes = model.encode(texts)
say(f"The model in {quoted(vae.folder.name)} gives codes of {codes.shape[1]} dimensions.")
show_table(pd.DataFrame({"encoded": texts, "decoded": model.decode(codes)}), index=False)

# %% [markdown]
# For the answer at the top, the label-fed VAE "passes the roles on" if the whole interval of its `roles_exact` is above
# the baseline's. With one seed, we take a difference of under one point of BLEU for none.


# %%
def verdict(roles_low, baseline_high, bleu_gain):
    roles = "passes them on" if roles_low > baseline_high else "does no better on them than a guess"
    words = "better than" if bleu_gain > 1 else "worse than" if bleu_gain < -1 else "much like"
    return f"A VAE that is fed the roles {roles}, and writes {words} a plain one."


# %%
names = {"vae": "plain VAE", "dsr_vae": "label-fed VAE"}
names |= {"dsr_vae (separate)": "separate posteriors", "commonest_roles": "the commonest roles"}
roles = results[exact.notna()].set_axis(list(names)[1:]).drop(columns="model")
share, score = roles["value"], table.loc["bleu"].dropna()
gain = score["dsr_vae"] - score["vae"]
run.finding(
    verdict(roles.loc["dsr_vae", "low"], roles.loc["commonest_roles", "high"], gain),
    f"The label-fed VAE gives back all the roles of {share['dsr_vae']:.0%} of definitions. With "
    "separate posteriors, as in the paper's equations, the code is made from words alone and gives "
    f"back {share['dsr_vae (separate)']:.0%}; a constant guess gets {share['commonest_roles']:.0%}.",
    f"The label-fed VAE's words come back with a BLEU of {score['dsr_vae']:.1f} out of 100, and the "
    f"plain VAE's with {score['vae']:.1f}.",
    bars={"All roles come back": roles, "Words come back (BLEU)": score},
    labels=names,
    form=[".0%", ".1f"],
    caption=f"{len(sample):,} test definitions, decoded from their own codes of {used.latent_size} "
    "dimensions. Lines are 95% intervals over definitions, for one seed.",
)

# %% [markdown]
# ## What this does not show
#
# That $z$ holds the roles does not mean that it holds them *tidily*, each in dimensions of its own.
# That is the question of notebook 5. The models here come from one seed, so small differences between
# them may be chance. And a model that is narrower or more briefly trained than the published one
# may reconstruct less well; its curves above show how far it was from levelling off.
#
# **Things to try.** In a new cell, train the toy on definitions of your own, with a code so dear that it is not used:
#
# ```python
# show_training(["a small red bird", "move very quickly", "a tool for cutting wood"], kl_weight=5)
# ```
#
# In the parameters cell, give the code one dimension a factor, as the paper also tries:
#
# ```python
# settings = {"vae.latent_size": 7}
# ```
#
# ## Reference
#
# Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for natural
# language definitions. *Findings of EACL*.

# %%
run.finish(results)

# %% tags=["setup"]
opening.show(run)
