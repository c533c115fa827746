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
# # 4. Do the codes cluster by their roles?
#
# Carvalho et al. (2023) plot their VAEs' codes, see definitions with the same roles gather together, and read
# that as disentanglement. But their supervised encoders are handed those roles. We measure the clusters, and
# ask what the labels would give with no model.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# A code is a point in a space, so one can also move it and read what comes out. The paper does that along one
# dimension, and from one definition to another. We do both for its plain (`vae`), label-fed (`dsr_vae`) and
# conditional (`cvae`) VAEs, and for our role VAE of notebook 10. A few examples can be made to show anything,
# so ours are drawn by seed, and each kind is then measured over many.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd

from unbraid.definitions.latent import line
from unbraid.definitions.measures import geometry
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions import latent
from unbraid.pipeline.findings import controls
from unbraid.pipeline.run import Run
from unbraid.pipeline.vaes import trained_vae
from unbraid.report.display import (
    changed,
    listed,
    plain,
    quoted,
    say,
    show_marked,
    show_paths,
    show_source,
    show_table,
)
from unbraid.report.plots import projections_figure
from unbraid.report.scores import with_intervals

run = Run("04_latent_space", profile, settings, out)
corpus = load_corpus(run)
models = [trained_vae(run, corpus, kind) for kind in ("vae", "dsr_vae", "cvae", "role_vae")]
results = pd.concat([latent.geometry_measures(run, corpus, each) for each in models])
drawn = latent.examples(run, corpus, models[-1], 4)

# %% [markdown]
# The supervised models of the paper are given each definition's roles along with its words. The CVAE's
# decoder also needs roles; between two definitions there are none to give it, so it takes those that it
# decodes from the code.
#
# ## Moving one dimension (the paper's Table 2)
#
# A traversal holds every dimension of a code but one, and decodes as that one moves. If the dimension
# stands for one factor, only that part of the text should change. Here it is the dimension that varies
# most across test definitions, moved in steps of its own standard deviation. Step 0 is the model's
# reconstruction. Each text highlights what is new since the one above it.

# %%
steps = np.arange(-3, 4)
say(f"The definition is {quoted(drawn['text'][0])}.")
paths = {each.name: latent.traversal(corpus, each, drawn[:1], steps) for each in models}
show_paths(paths, steps, "step")

# %% [markdown]
# To measure it, each of many definitions has one of the sixteen most varied dimensions moved by three
# standard deviations, up or down. `changes_text` is how often anything happens. Where something does,
# `share_changed` is the share of the words that differ, and `in_one_place` is how often they form a
# single stretch while the rest stays.

# %%
show_source(geometry.locality)
show_table(with_intervals(results, ["changes_text", "share_changed", "in_one_place"]))
value = results.pivot_table("value", "metric", "model", sort=False, dropna=False)

# %%
often = [f"`{name}` {share:.0%}" for name, share in value.loc["changes_text"].items()]
local = value.reindex(["in_one_place"]).iloc[0].dropna()
say(
    f"A move changes the text this often: {listed(often)}. "
    f"The change is in one place this often: {listed(f'`{k}` {v:.0%}' for k, v in local.items())}."
)

# %% [markdown]
# The two measures have to be read together, as a model that ignores its dimensions is never caught
# changing too much. The role VAE is close to that case by design. A word is spread over all the
# dimensions of a slot, with room for noise, so its unit of control is the block and not the dimension.
#
# ## From one definition to another (the paper's Table 3)
#
# Between the posterior means $z_1$ and $z_2$ of two definitions lies the line
#
# $$z_t = (1 - t)\, z_1 + t\, z_2, \qquad t = 0, 0.1, \dots, 1.$$

# %%
show_source(line)
say(f"From {quoted(drawn['text'][1])} to {quoted(drawn['text'][2])}.")
paths = {each.name: each.model.interpolate(drawn[1:2], drawn[2:3])[0] for each in models}
show_paths(paths, np.linspace(0, 1, 11), "t")

# %% [markdown]
# A smooth path takes small steps, and takes none that it must later undo. Let the distance between two
# texts be the number of words to take out or put in. `directness` is the distance between the ends over
# the sum of the steps: 1 if no word appears that belongs to neither end. `largest_step` is the longest
# step over the distance between the ends: 0.1 for ten even steps, and 1 for a single jump.
#
# A toy case shows why both are needed.

# %%
toys = {
    "gradual": ["a red bird", "a red fish", "a small fish"],
    "one jump": ["a red bird", "a red bird", "a small fish"],
    "detour": ["a red bird", "the old tree", "a small fish"],
}
show_table(pd.DataFrame({name: geometry.smoothness(path) for name, path in toys.items()}).T, 2)

# %%
show_table(with_intervals(results, ["directness", "largest_step", "texts_on_path"]))

# %% [markdown]
# The ends of a path are what the model decodes, not the definitions themselves. A model that
# reconstructs poorly therefore has a shorter way to go, between two vague texts. Notebook 10 asks the
# other question about a path: whether its middle is still English.
#
# ## Arithmetic, samples and neighbours
#
# The same interface adds and subtracts codes. If a space were linear in meaning, $z_a - z_b + z_c$ would
# do to $a$ what turns $b$ into $c$. The triple is made up, and differs in one word.

# %%
a, b, c = "a small bird of Africa", "a small tree of Asia", "a large tree of Asia"
rows = [[plain(m.name), changed(m.model.arithmetic([a], [b], [c])[0], a)] for m in models]
show_marked(rows, ["model", f"“{a}” − “{b}” + “{c}”"])

# %% [markdown]
# Draws from the prior show what a model takes a definition to be. Decoding is greedy, so all the variety
# comes from $z$; `method="sample"` and `method="beam"` are the other choices. The CVAE's prior is given
# the roles of the four drawn definitions, and the role VAE draws from its fitted prior.

# %%
given = {"cvae": {"roles": drawn}, "role_vae": {"spread": run.settings.editing.prior_spread}}
samples = {m.name: m.model.sample(4, run.settings.seed, **given.get(m.name, {})) for m in models}
show_table(pd.DataFrame(samples), index=False)

# %% [markdown]
# And a code's nearest neighbours show what a model takes to be alike: the wording, the subject, or the
# shape.

# %%
pool = latent.shown(run, corpus)
others = pool[pool["text"] != drawn["text"][3]].head(3000)
say(f"Nearest to {quoted(drawn['text'][3])}, among {len(others):,} test definitions:")
nearest = {m.name: m.model.nearest(drawn[3:4], others, 3)["text"] for m in models}
show_table(pd.DataFrame(nearest), index=False)

# %% [markdown]
# ## The whole space (the paper's Figure 4, Figure 6)
#
# The paper colours each definition by its differentia, from all quality to all event, and reads the
# clusters as evidence of disentanglement. Both projections below start from the first fifty principal
# components of the posterior means.

# %%
share = pool["roles"].map(geometry.event_share)
for method in run.settings.latent.projections:
    run.figure(
        method.lower(),
        projections_figure(latent.projections(run, corpus, models, method), share),
        f"{method} of {len(pool):,} test definitions, coloured by the share of the differentia's "
        "words that are an event. Grey ones have no differentia. One seed.",
    )

# %% [markdown]
# Such pictures keep neighbours together and little else: the sizes of the clusters and the gaps between
# them mean nothing. What they suggest can be measured in the code itself. A definition's **pattern** is
# its roles in order, and `purity` is the share of its ten nearest neighbours with the same pattern.

# %%
show_table(with_intervals(results, ["purity"]))
purity = results[results["metric"] == "purity"].set_index("model")
say(
    f"Neighbours picked at random would give {purity['floor'].iloc[0]:.2f}. The purest space is that "
    f"of `{purity['value'].idxmax()}`, at {purity['value'].max():.2f}, and the plain VAE has "
    f"{purity.loc['vae', 'value']:.2f}."
)

# %% [markdown]
# ## Learning or leakage?
#
# The pattern is computed from the roles, and the joint `dsr_vae` and the CVAE are handed the roles. So pure
# neighbourhoods may show only that a code kept what it was given. Four controls tell the two apart. `role_counts`
# is no model, just the number of words with each role. `untrained` is the same encoder with fresh weights.
# `shuffled_roles` is a twin that is always given the roles of another definition of the same length. And
# `roles_withheld` is the trained model reading words alone. Those that can write are put through the
# traversals and interpolations too.

# %%
results = pd.concat([results, latent.geometry_controls(run, corpus, models)], ignore_index=True)
every = results.sort_values("model", kind="stable")
told_apart = (", " + every["control"]).mask(every["control"].isin(["none", "role_counts"]), "")
every = every.assign(model=every["model"] + told_apart)
show_table(with_intervals(every, ["purity", "changes_text", "in_one_place", "directness"]))

# %% [markdown]
# The paper's claim needs the label-fed VAE to be purer than the plain one, which is the first row below. To
# be more than leakage, it should also lead each control, and keep its lead on words alone.

# %%
gaps = controls.purity_differences(results)
show_table(gaps.drop(columns="question"), digits=2, index=False)
answer = controls.answers(gaps, questions=["clusters"]).iloc[0]
say(
    f"Is the label-fed VAE purer than the plain one? **{answer['appears'].capitalize()}.** "
    f"Is it clearly ahead of every control too? **{answer['survives'].capitalize() or 'There is none to test'}.**"
)

# %% [markdown]
# ## What this does not show
#
# Intervals are over definitions, for one trained model of each kind; notebook 5 has several seeds. A
# supervised encoder never met a definition without roles in training, so words alone are a hard test for it.
# Distances count words and not meanings, so a paraphrase is as far away as any other change.
#
# **Things to try.** `--set seed=1` trains other models and draws other examples.
# `model.interpolate(texts, others, "location")` moves one block of the role VAE and leaves the rest.

# %%
run.finish(results)

# %% tags=["setup"]
opening.show(run)
