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

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.definitions.vae import DSRVAE, VAE, SeparateDSRVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run
from unbraid.pipeline.vaes import distinct_outputs, held_out_measures, trained_vae
from unbraid.report import plots
from unbraid.report.display import say, show_source, show_table
from unbraid.report.scores import wide

run = Run("02_vaes", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## Three VAEs (the paper's Figure 2)
#
# The paper has three models. The **plain VAE** (`vae`) sees only words. The **label-fed VAE** (`dsr_vae`, for
# definition semantic roles) is handed the roles as well, and must give them back. The **conditional VAE**
# (`cvae`) of notebook 3 also hands them to its decoder. None is the *role VAE* of notebook 10, which is ours
# and finds the roles in the words.

# %% tags=["setup"]
from unbraid.report import diagrams

run.figure(
    "architectures",
    diagrams.three_vaes(),
    "The paper's three VAEs. Grey boxes are role labels. Both supervised encoders are handed the labels "
    "that notebook 5 scores them on.",
)

# %% [markdown]
# ## The plain objective
#
# An encoder turns $x$ into a Gaussian $q(z \mid x)$. A decoder $p(x \mid z)$ writes the definition from a
# sample of it, one sub-word piece at a time. Training maximises
#
# $$\mathcal{L}_\text{vae} = \mathbb{E}_{q(z \mid x)} \log p(x \mid z) - \lambda\, \mathrm{KL}\big(q(z \mid x) \,\|\, p(z)\big),
# \qquad p(z) = \mathcal{N}(0, I).$$
#
# With $\lambda = 1$ this is the evidence lower bound, and an LSTM decoder usually meets it by ignoring
# $z$. The paper sets $\lambda = 0.1$, which makes information in $z$ cheaper. The first term is summed
# over a definition's pieces, not averaged; averaging would silently multiply $\lambda$ by the length.
# The library minimises the negative:

# %%
show_source(VAE.terms, VAE.loss)

# %% [markdown]
# The KL term has a closed form. It is the price, in nats, of what the code says: nothing for a
# posterior that equals the prior, and more the further or the narrower it is. A toy case with one
# dimension:

# %%
import torch

from unbraid.definitions.layers import Gaussian

mean, sd = torch.tensor([[0.0], [1.0], [1.0]]), torch.tensor([[1.0], [1.0], [0.1]])
standard = Gaussian(mean=torch.zeros(1), log_var=torch.zeros(1))
kl = Gaussian(mean, 2 * sd.log()).kl(standard)
show_table(pd.DataFrame({"mean": mean[:, 0], "sd": sd[:, 0], "KL": kl}), digits=2, index=False)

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
# We train both. `dsr_vae` is the joint reading, the label-fed VAE of the other notebooks. `dsr_vae
# (separate)` has the roles only as a second task.
#
# ## Training
#
# All three share one network. Definitions are cut into the pieces of T5's tokenizer, and enter as
# T5's embeddings. An LSTM reads them, and two linear maps give the posterior's mean and variance. A
# second LSTM writes the text, with a projection of $z$ added to each of its inputs. Roles have a
# small LSTM decoder of their own, and come one to a word.
#
# Twenty epochs give a decoder time to find a use for $z$; two or three do not. So the profiles for a
# CPU help it in two ways that the paper does not: $\lambda$ rises from zero over the first part of
# training (`vae.kl_warmup`), and the encoder pools all its states, not just the last (`vae.summary`).

# %%
vae = trained_vae(run, corpus, "vae")
joint = trained_vae(run, corpus, "dsr_vae", posterior="joint")
separate = trained_vae(run, corpus, "dsr_vae", posterior="separate")
models = [vae, joint, separate]

size, training = run.settings.vae, run.settings.training
say(
    f"Each model saw {len(corpus.train):,} definitions for {training.epochs} epochs, with "
    f"{size.latent_size} latent dimensions, LSTMs {size.hidden_size} wide and λ = "
    f"{size.kl_weight}. The paper trains LSTMs 512 wide for 20 epochs."
)

# %%
measures = {
    "reconstruction": "−log p(x | z), nats",
    "kl": "KL, nats",
}
run.figure(
    "training",
    plots.curves({each.name: each.history for each in models}, "epoch", "epoch", measures),
    f"Means over {len(corpus.valid):,} validation definitions during training, from one seed. "
    "The separate model's KL is the sum of its two terms.",
)

# %% [markdown]
# ## What the models learnt
#
# A low loss can hide a decoder that has stopped listening to $z$, so reconstruction is never reported
# alone. The KL says how much the code carries. `distinct_outputs` says whether that reaches the text: it
# is the share of different texts among those decoded from different definitions, and a collapsed model
# writes the same one for all. The **active units** say how many dimensions carry the code:
# those whose posterior mean has a variance above 0.01 across definitions. BLEU compares each
# definition with the text decoded from its own code, and `roles_exact` is the share of definitions
# whose whole sequence of roles comes back. All are measured on the test split.

# %%
stages = (held_out_measures, distinct_outputs)
results = pd.concat([stage(run, corpus, each) for each in models for stage in stages])
table = wide(results)
first = ["reconstruction", "kl", "distinct_outputs", "active_units"]
show_table(pd.concat([table.loc[first], table.drop(first)]), digits=2)

# %%
cost = table.loc["reconstruction", "dsr_vae"] - table.loc["reconstruction", "vae"]
exact = table.loc["roles_exact"]
say(
    f"The unsupervised code carries {table.loc['kl', 'vae']:.1f} nats in "
    f"{table.loc['active_units', 'vae']:.0f} active dimensions, and "
    f"{table.loc['distinct_outputs', 'vae']:.0%} of its texts differ. With joint supervision the words "
    f"cost {abs(cost):.1f} nats {'more' if cost > 0 else 'less'} a definition, and the code gives "
    f"back the exact roles of {exact['dsr_vae']:.0%} of definitions. From the separate model's "
    f"code, which is made from words alone, that share is {exact['dsr_vae (separate)']:.0%}."
)

# %% [markdown]
# The two shares do not measure the same feat. The joint encoder was *given* the roles, and has only
# to pass them on. The separate model would have to infer them from the words, and then to place the
# result where $q(z \mid r)$ would have, which its objective never asks for.
#
# Numbers aside, here is what comes back from the code of a few test definitions, drawn by seed.

# %%
sample = corpus.test.sample(5, random_state=run.settings.seed)
decoded = {each.name: each.model.decode(each.model.encode(sample)) for each in models}
show_table(pd.DataFrame({"definition": list(sample["text"]), **decoded}), index=False)

# %% [markdown]
# ## Using a model
#
# Each model is saved under the run's `models` folder, as a JSON configuration and safetensors
# weights. Plain strings are encoded from their words alone; give the joint model the results of
# `unbraid.label_roles` to let it read the roles too.

# %%
import unbraid

model = unbraid.load(vae.folder)
codes = model.encode(["a small tree with white flowers", "move quickly and suddenly"])
model.decode(codes)

# %% [markdown]
# ## What this does not show
#
# That $z$ holds the roles does not mean that it holds them *tidily*, each in dimensions of its own.
# That is the question of notebook 5. The models here come from one seed, so small differences between
# them may be chance. And a model that is narrower or more briefly trained than the published one
# reconstructs less well; its curves above show how far it was from levelling off.
#
# **Things to try.** `--set vae.kl_weight=1` gives the true lower bound: watch the KL and the active
# units. `--set vae.latent_size=7` gives one dimension a factor, as the paper also tries.

# %%
run.finish(results)

# %% tags=["setup"]
opening.show(run)
