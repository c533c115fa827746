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
# # 3. Does a decoder that is told the roles obey them?
#
# The paper's third model, the **conditional VAE** (`cvae`), hands a definition's roles to the decoder. Told
# "a quality, a broader class, then an event", it has only to find the words, and a caller can ask for another
# shape. Notebook 2 draws it beside the other two.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.definitions.layers import RoleGuide
from unbraid.definitions.vae import CVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run
from unbraid.pipeline.vaes import conditioning, held_out_measures, trained_vae
from unbraid.report import plots
from unbraid.report.display import quoted, say, show_roles, show_source, show_table
from unbraid.report.scores import wide

run = Run("03_cvae", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## The objective
#
# Following Zhao, Zhao and Eskenazi (2017), the roles $r$ condition both the decoder and the prior:
#
# $$\mathcal{L}_\text{cvae} = \mathbb{E}_{q(z \mid x, r)} \big[\log p(x \mid z, r) + \log p(r \mid z)\big]
# - \lambda\, \mathrm{KL}\big(q(z \mid x, r) \,\|\, p(z \mid r)\big).$$
#
# The term $\log p(r \mid z)$ is not in the paper's equation, but its text says that this model
# reconstructs the roles as well. A decoder that is given the roles could copy them and learn nothing,
# so they are reconstructed from $z$ alone, by the role decoder of notebook 2.
#
# That makes the CVAE the joint `dsr_vae` with two methods changed. The prior is no longer
# $\mathcal{N}(0, I)$ but a Gaussian that a small LSTM computes from the roles. And the decoder's input
# has one more term.

# %%
show_source(CVAE.prior_given, CVAE.decoder_inputs)

# %% [markdown]
# The learned prior has a consequence that is easy to miss. Whatever $z$ says about the roles, the
# prior can say too, so the KL term charges nothing for it. In `dsr_vae` every nat about the roles has
# a price; here the roles ride free.
#
# ## Telling a decoder of pieces about words
#
# Roles belong to words, and the decoder writes sub-word pieces. While it writes, nobody knows how many
# pieces the next word will have, so the roles cannot be laid out along the pieces in advance. Doing so
# in training would also leak each word's length to the decoder. Instead it counts the words that it
# has begun, and is shown the role of the current word and of the next.

# %%
show_source(RoleGuide.forward)

# %% [markdown]
# T5 marks the first piece of each word with `▁`, which is all that the count needs. In this toy case
# the last word has no next role, and that is the decoder's cue to stop.

# %%
from unbraid.definitions.pieces import load_pieces

words, roles = ["nocturnal", "hawk"], ["DIFFERENTIA-QUALITY", "SUPERTYPE"]
pieces = load_pieces(run.settings.vae.pretrained)
((ids, _),) = pieces.split([words])
begun = pieces.starts_word[ids].cumsum()
steps = {
    "piece just written": [pieces.tokenizer.id_to_token(piece) for piece in ids],
    "words begun": begun,
    "current role": [roles[count - 1] for count in begun],
    "next role": [[*roles, ""][count] for count in begun],
}
show_table(pd.DataFrame(steps), index=False)

# %% [markdown]
# ## Training
#
# The data, the network and the training budget are those of notebook 2, whose models are shown again
# for comparison.

# %%
cvae = trained_vae(run, corpus, "cvae")
models = [trained_vae(run, corpus, "vae"), trained_vae(run, corpus, "dsr_vae"), cvae]
measures = {"reconstruction": "−log p(words), nats", "kl": "KL to the model's prior, nats"}
run.figure(
    "training",
    plots.curves({each.name: each.history for each in models}, "epoch", "epoch", measures),
    f"Means over {len(corpus.valid):,} validation definitions during training, from one seed.",
)

# %%
results = pd.concat([held_out_measures(run, corpus, each) for each in models])
table = wide(results)
show_table(table, digits=2)
gain = table.loc["reconstruction", "vae"] - table.loc["reconstruction", "cvae"]
say(
    f"On the test split the CVAE spends {abs(gain):.1f} nats {'less' if gain > 0 else 'more'} on a "
    f"definition's words than the plain VAE, with a KL of {table.loc['kl', 'cvae']:.1f} against "
    f"{table.loc['kl', 'vae']:.1f}."
)

# %% [markdown]
# This is not a fair race. The CVAE's figure is $-\log p(x \mid z, r)$: it is told the definition's
# length and shape, which the others must pay to encode.
#
# ## Does the decoder obey the roles?
#
# Keep each definition's code, and give the decoder the roles of another definition. Code and roles now
# disagree, and the text shows which of them is in charge. Length is the one thing that can be checked
# without trusting a labeller, since there is one role to a word. The `vae` row, whose decoder cannot
# see the request, shows how often a length matches by chance.

# %%
obedience = pd.concat([conditioning(run, corpus, each) for each in (models[0], cvae)])
shares = wide(obedience).T
show_table(shares, digits=2)
say(
    f"Given another definition's roles, the CVAE writes the requested number of words "
    f"{shares.loc['cvae', 'requested_length']:.0%} of the time (chance: "
    f"{shares.loc['vae', 'requested_length']:.0%}), and the original number "
    f"{shares.loc['cvae', 'original_length']:.0%} of the time. Its BLEU against the original goes "
    f"from {table.loc['bleu', 'cvae']:.1f} to {shares.loc['cvae', 'bleu_with_other_roles']:.1f}."
)

# %% [markdown]
# The same experiment by eye: one code, drawn by seed, written in several shapes. The colours are the
# roles that were asked for, so a word that does not suit its colour is a failure to obey.

# %%
from types import SimpleNamespace

quality, supertype, event = "DIFFERENTIA-QUALITY", "SUPERTYPE", "DIFFERENTIA-EVENT"
shapes = [
    ["O", quality, supertype],
    ["O", supertype, *[event] * 4],
    ["O", quality, supertype, *["ORIGIN-LOCATION"] * 3],
    ["O", supertype, *["PURPOSE"] * 4],
]
source = corpus.test.sample(1, random_state=run.settings.seed)
codes = cvae.model.encode(source).repeat(len(shapes), axis=0)
written = [text.split() for text in cvae.model.decode(codes, shapes)]
say(f"From the code of {quoted(source['text'].iloc[0])}:")
show_roles(
    SimpleNamespace(tokens=words, roles=(shape + ["O"] * len(words))[: len(words)])
    for words, shape in zip(written, shapes, strict=True)
)

# %% [markdown]
# ## What this does not show
#
# Control over shape is not control over content. The CVAE can be asked for *a* location, but the code
# has no part that says *which*, so one role's words cannot be changed while the others stay. A right
# length is also weaker evidence than right roles. And since this encoder reads the labels from which
# the factors are made, a good disentanglement score may only mean that it passes them on. Notebook 5
# has the controls for that.
#
# **Things to try.** Call `cvae.model.decode(codes)` with no roles: it then decodes them from $z$ first.
# Or add a shape that no dictionary would use, such as three supertypes in a row.

# %%
run.finish(results, obedience)

# %% tags=["setup"]
opening.show(run)
