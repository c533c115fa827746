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
# The third model of Carvalho et al. (2023), the **conditional VAE** (`cvae`), hands a definition's roles to the
# decoder. Told "a quality, a broader class, then an event", it has only to find the words, and a caller can ask for
# another shape. Notebook 2 draws it beside the other two.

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

from unbraid.definitions.batches import read_items
from unbraid.definitions.layers import RoleGuide
from unbraid.definitions.vae import CVAE
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run, means, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.vaes import DECODED, bleu, held_out_measures, trained_vae
from unbraid.report import plots
from unbraid.report.display import quoted, say, show_roles, show_source, show_table
from unbraid.report.scores import wide, with_intervals

run = Run("03_cvae", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## The objective (the paper's Figure 2)
#
# The roles $r$ condition both the decoder and the prior:
#
# $$\mathcal{L}_\text{cvae} = \mathbb{E}_{q(z \mid x, r)} \big[\log p(x \mid z, r) + \log p(r \mid z)\big]
# - \lambda\, \mathrm{KL}\big(q(z \mid x, r) \,\|\, p(z \mid r)\big).$$
#
# The term $\log p(r \mid z)$ is not in the paper's equation, but its text says that this model
# reconstructs the roles as well. A decoder that is given the roles could copy them and learn nothing,
# so they are reconstructed from $z$ alone, by the role decoder of notebook 2.
#
# That makes the conditional VAE the label-fed VAE with two methods changed. The prior is no longer
# $\mathcal{N}(0, I)$ but a Gaussian that a small LSTM computes from the roles. And the decoder's input
# has one more term.

# %%
show_source(CVAE.prior_given, CVAE.decoder_inputs)

# %% [markdown]
# The learned prior has a consequence that is easy to miss. Whatever $z$ says about the roles, the
# prior can say too, so the KL term charges nothing for it. In the label-fed VAE every nat about the roles has
# a price; here the roles ride free.
#
# ## Training
#
# The data, the network and the training budget are those of notebook 2, whose models are shown again
# for comparison, with the same measures.

# %%
models = vae, _, cvae = [trained_vae(run, corpus, kind) for kind in ("vae", "dsr_vae", "cvae")]
measures = {"reconstruction": "−log p(words), nats", "kl": "KL to the model's prior, nats"}
run.figure(
    "training",
    plots.curves({each.name: each.history for each in models}, "epoch", "epoch", measures),
    f"Means over {len(corpus.valid):,} validation definitions during training, from one seed.",
)

# %%
learnt = pd.concat([held_out_measures(run, corpus, each) for each in models])
table = wide(learnt)
show_table(table, digits=2)
gain = table.loc["reconstruction", "vae"] - table.loc["reconstruction", "cvae"]
say(
    f"On {len(corpus.test):,} test definitions the conditional VAE spends {abs(gain):.1f} nats "
    f"{'less' if gain > 0 else 'more'} on a definition's words than the plain VAE, with a KL of "
    f"{table.loc['kl', 'cvae']:.1f} against {table.loc['kl', 'vae']:.1f}."
)

# %% [markdown]
# This is not a fair race. The conditional VAE's figure is $-\log p(x \mid z, r)$: it is told the definition's
# length and shape, which the others must pay to encode.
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
# the last word has no next role, and that is the decoder's cue to stop. It is only a cue: nothing forces the end.

# %%
quality, supertype, event = "DIFFERENTIA-QUALITY", "SUPERTYPE", "DIFFERENTIA-EVENT"
pieces, roles = cvae.model.pieces, [quality, supertype]
((ids, _),) = pieces.split([["nocturnal", "hawk"]])
begun = pieces.starts_word[ids].cumsum()
steps = {
    "piece just written": [pieces.tokenizer.id_to_token(piece) for piece in ids],
    "words begun": begun,
    "current role": [roles[count - 1] for count in begun],
    "next role": [[*roles, ""][count] for count in begun],
}
show_table(pd.DataFrame(steps), index=False)

# %% [markdown]
# ## One code in several shapes
#
# Keep a definition's code, and ask for other roles. Code and roles now disagree, and the text shows which of them is
# in charge. The definition is drawn at random. The colours are the roles that were asked for, so a word that does not
# suit its colour is a failure to obey.


# %%
def show_shapes(definition, shapes):
    ((words, _),) = read_items([definition])
    codes = cvae.model.encode([definition]).repeat(len(shapes), axis=0)
    texts = [text.split() for text in cvae.model.decode(codes, shapes)]
    asked = [(shape + ["O"] * len(t))[: len(t)] for t, shape in zip(texts, shapes, strict=True)]
    say(f"From the code of {quoted(' '.join(words))}:")
    show_roles(pd.DataFrame({"tokens": texts, "roles": asked}))


shapes = [
    ["O", quality, supertype],
    ["O", supertype, *[event] * 4],
    ["O", quality, supertype, *["ORIGIN-LOCATION"] * 3],
    ["O", supertype, *["PURPOSE"] * 4],
]
show_shapes(next(corpus.test.sample(1, random_state=run.settings.seed).itertuples()), shapes)

# %% [markdown]
# ## The same for many definitions
#
# Each test definition now gets the roles of another, its **donor**. The plain VAE writes from its own code too. It
# cannot see the request, so it shows how often one is met by chance.


# %%
@stored
def written_from(model, definitions, *asked):
    return model.decode(model.encode(definitions), *asked)


sample = corpus.test.head(DECODED)
donors = sample.iloc[np.roll(np.arange(len(sample)), 1)]
written = {
    "vae": written_from(vae.model, sample),
    "cvae": written_from(cvae.model, sample, donors),
    "donor": list(donors["text"]),
}

# %% [markdown]
# Two things can be checked without labelling what was written. There is one role to a word, so the request fixes the
# **length**. And most words have a **usual role**, the one that they have most often in training: "who" opens an
# event, and "for" a purpose. `usual_role` is the share of a text's words, up to the length asked for, whose usual role
# is the one requested. That judge ignores context, so even the donor's own words, which have exactly those roles, do
# not get full marks. Their row shows what real definitions get.

# %%
seen = pd.DataFrame(read_items(corpus.train.head(20_000)), columns=["word", "role"])
counts = seen.explode(["word", "role"]).value_counts().sort_index()
usual = dict(counts.groupby("word").idxmax().tolist())


def obedience(text, original, asked):
    words = text.split()
    suits = [usual.get(word) == role for word, role in zip(words, asked, strict=False)]
    return {
        "requested_length": len(words) == len(asked),
        "original_length": len(words) == len(original),
        "usual_role": np.mean(suits or [False]),
    }


# %%
originals = [words for words, _ in read_items(sample)]
requests = [roles for _, roles in read_items(donors)]
columns = {"vae": vae.columns, "cvae": cvae.columns, "donor": {"model": "donor"}}
obeyed = pd.concat(
    means(pd.DataFrame(map(obedience, texts, originals, requests), dtype=float), **columns[name])
    for name, texts in written.items()
)
show_table(with_intervals(obeyed, ["requested_length", "original_length", "usual_role"]))
say(f"These are means over {len(sample):,} test definitions, with 95% intervals.")

# %% [markdown]
# Obeying has a price, as the new shape cannot hold all of the old words. Here is BLEU against the original. The donor's
# text has nothing to do with the original, and so gives the floor.

# %%
likeness = {name: bleu(written[name], sample) for name in ("cvae", "donor")}
scores = {
    "conditional VAE, with the original's roles": table.loc["bleu", "cvae"],
    "conditional VAE, with the donor's roles": likeness["cvae"],
    "the donor's text": likeness["donor"],
}
show_table(pd.DataFrame({"BLEU": scores}), digits=1)

# %% [markdown]
# For the answer at the top, a measure beats chance if its whole interval is above the plain VAE's. To obey in length,
# the decoder must also be right more often than not.


# %%
def verdict(length, length_beats_chance, roles_beat_chance):
    if not length_beats_chance:
        return "The conditional VAE meets the length that its roles ask for only by chance."
    if length <= 0.5:
        return "The conditional VAE obeys its roles only in part."
    if not roles_beat_chance:
        return "The conditional VAE obeys its roles in length, but not in its choice of words."
    return "The conditional VAE writes to the length asked for, with words that suit the roles."


# %%
rows = obeyed.set_index("model").groupby("metric")
length, suited = rows.get_group("requested_length").drop("donor"), rows.get_group("usual_role")
beats = [each.loc["cvae", "low"] > each.loc["vae", "high"] for each in (length, suited)]
right, fits = length["value"], suited["value"]
run.finding(
    verdict(right["cvae"], *beats),
    f"Given another definition's roles, one for each word, it writes that many words {right['cvae']:.0%} "
    f"of the time; chance is {right['vae']:.0%}.",
    f"Of its words, {fits['cvae']:.0%} usually have the role requested, against {fits['vae']:.0%} by "
    f"chance and {fits['donor']:.0%} in real definitions.",
    f"Its likeness to the original (BLEU) goes from {table.loc['bleu', 'cvae']:.1f} to "
    f"{likeness['cvae']:.1f}.",
    bars={"Has the length asked for": length, "Words whose usual role was asked for": suited},
    labels={"vae": "plain VAE (chance)", "cvae": "conditional VAE", "donor": "real definitions"},
    caption=f"{len(sample):,} test definitions, with 95% intervals, for one seed. The plain VAE "
    "cannot see the request.",
)

# %% [markdown]
# ## What this does not show
#
# Control over shape is not control over content. The conditional VAE can be asked for *a* location, but the code has
# no part that says *which*, so one role's words cannot be changed while the others stay. Words that suit their roles
# need not make a sentence, and a decoder that keeps to the most typical ones can score above real text. And since this
# encoder reads the labels from which the factors are made, a good disentanglement score may only mean that it passes
# them on. Notebook 5 has the controls for that.
#
# **Things to try.** In a new cell, ask for a shape that no dictionary would use. A plain string is encoded from its
# words alone.
#
# ```python
# show_shapes("a small tree with white flowers", [[supertype] * 3, ["PURPOSE"] * 3 + [supertype]])
# ```
#
# In the parameters cell, make the code dear, and see whether the decoder leans more on the roles:
#
# ```python
# settings = {"vae.kl_weight": 1}
# ```
#
# ## Reference
#
# Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for natural
# language definitions. *Findings of EACL*.

# %%
others = [tidy({"bleu_with_other_roles": v}, **columns[name]) for name, v in likeness.items()]
run.finish(learnt, obeyed, *others)

# %% tags=["setup"]
opening.show(run)
