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
# # 10. Can one role of a definition be changed, and nothing else?
#
# If a code really keeps a definition's parts apart, we should be able to turn "a hawk *of the north*" into "a
# hawk *of Africa*" by changing one part of it. We build a VAE for that, and then set it against simply
# cutting and pasting the words.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

import unbraid
from unbraid.definitions.measures.swaps import judge_order
from unbraid.definitions.role_vae.decoder import Decoder
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.pipeline.corpus import load_corpus, specialist_glossary
from unbraid.pipeline.definitions import editing, rewrites, role_studies
from unbraid.pipeline.run import Run
from unbraid.pipeline.vaes import held_out_measures, trained_vae
from unbraid.report import editing as views
from unbraid.report.answers.definitions import NAMES
from unbraid.report.answers.writing import COPY, DECODER, SPLICE
from unbraid.report.display import changed, plain, quoted, say, show_marked, show_source, show_table
from unbraid.report.widget import show_swap_widget

run = Run("10_role_editing", profile, settings, out)
own, corpus = run.settings.editing, load_corpus(run)

# %% [markdown]
# ## Try it
#
# The table is an edit by the model that ships with Unbraid. In a live notebook there are boxes below it for
# your own definitions, and a button that writes the role anew with no donor.

# %%
shipped = unbraid.load("role_vae", run.settings.device)
hawk = "a large hawk of the northern hemisphere that feeds on rodents"
tree = "a small tree of tropical Africa"
show_swap_widget(shipped, hawk, tree, "location", run.settings.defining.model.model)

# %% [markdown]
# ## The role VAE
#
# The label-fed VAE of notebook 2 is handed the roles, and may put them anywhere in its code. The role VAE,
# which is ours, differs twice over. It reads **only words**, and its code has a **block** for each factor, or
# group of roles. Labels serve only in training, to teach a tagger which block each word goes to.

# %% tags=["setup"]
from unbraid.report import diagrams

run.figure(
    "model",
    diagrams.role_vae(),
    "The role VAE, swapping a location. Three more blocks, and one for words of no role, are not drawn.",
)

# %% [markdown]
# A block is a queue of slots. A span fills one slot with its place in the definition, and one with a learned
# codeword $c(w)$ for each of its sub-word pieces. One more dimension a factor holds its **extent**: absent,
# short or long. Those values make the mean $\mu(x)$, and
#
# $$q(z \mid x) = \mathcal{N}\big(\mu(x), I\big), \qquad \mathrm{KL}\big(q \,\|\, \mathcal{N}(0, I)\big) = \tfrac12 \lVert \mu(x) \rVert^2.$$
#
# So an empty slot is free, and a codeword costs the more the further it stands out of the noise. The decoder
# is a language model $\ell$ with state $h$. Between spans it chooses the next block, and within one it adds
# the evidence $s$ of that block's next slot $u$:
#
# $$\log p(w \mid h, u) = \ell(w \mid h) + s(w, u) + \text{const},$$
#
# $$s(w, u) = a\, u \cdot c(w) - \tfrac{b}{2} \lVert c(w) \rVert^2 - g \log \nu(w) - d.$$
#
# Here $\nu$ is a piece's frequency. With $a = b = 1$ and $g = d = 0$ this is Bayes' rule for a codeword under
# Gaussian noise; the four numbers start there and are learnt.

# %%
show_source(Decoder.keys, Decoder.evidence)

# %% [markdown]
# The objective has the usual two terms, the tagger's likelihood of the factors $r$, and the decoder's
# likelihood when it is shown only the extents $e$, which serves as a **fitted prior**:
#
# $$\mathcal{L} = \mathbb{E}_q \log p(x \mid z) - \lambda\, \mathrm{KL} + \log q(r \mid x) + \log p(x \mid e).$$
#
# A small further term teaches the decoder which blocks have spans left. In training some codes are
# **blended**, or moved up to halfway towards another definition's, so that the decoder learns the ground
# between them. An edit replaces one block:

# %%
show_source(RoleVAE.swap_codes)

# %% [markdown]
# ## The swap test
#
# For each factor we draw pairs of test definitions that both have it, and give the first the second's. The
# judge reads the words in order, against the labeller's spans. A swap is **clean** if the donor's words stand
# unbroken and what is left is exactly the rest of the original. A language model judges fluency, where lower
# perplexity is better. Every method has its "a" and "an" mended by the same rule.

# %%
show_source(judge_order)

# %% [markdown]
# The rival to beat is a **splice**: cut the span out, and paste the donor's in. With the labelled spans it is
# clean almost by definition, since the judge uses the same ones. With the spans of the role VAE's own tagger
# it has just what the role VAE has, and lacks only the decoder.
#
# The paper's VAEs have no blocks, so each gets the best of six ways to swap, chosen on validation: copy the
# 6%, 25% or 50% of dimensions that say most about the factor, or move the code along the mean difference
# between the spans' words, one, two or four times. The role VAE's code is allowed far more information (KL)
# than theirs, so one more plain VAE is trained with a λ that allows it about as much.

# %%
ours = trained_vae(run, corpus, "role_vae")
rivals = {NAMES[kind]: trained_vae(run, corpus, kind) for kind in ("vae", *own.rivals)}
matched = trained_vae(run, corpus, "vae", keep=False, kl_weight=own.matched_kl_weight)
models = {DECODER: ours, "plain VAE, matched KL": matched, **rivals}
tested = role_studies.tested(run, corpus)
measures = {n: held_out_measures(run, tested, m).assign(method=n) for n, m in models.items()}

# %%
test = editing.swap_test(run, corpus)
swaps = {SPLICE: editing.spliced_swaps(test), COPY: editing.spliced_swaps(test, ours.model)}
swaps[DECODER] = editing.block_swaps(run, test, ours)
swaps |= {n: editing.steered_swaps(run, corpus, test, models[n]) for n in list(models)[1:]}
contest = role_studies.contest(run, swaps)
held = pd.concat(measures.values()).pivot_table("value", "method", "metric")[["kl", "bleu"]]
show_table(views.contest_table(contest).join(held), digits=2)
say(
    f"Up to {own.pairs} pairs a factor, of up to {own.test_words} words. Perplexity is that of "
    f"{quoted(own.judge)} on {own.samples} of them, and `bleu` says how well a model gives a definition "
    f"back unedited. The role VAE's code has {ours.model.latent_size:,} dimensions, and the others' "
    f"{matched.model.latent_size}."
)

# %% [markdown]
# Clean swaps by factor, and then one swap of each kind by the role VAE, drawn by seed:

# %%
edits = pd.concat(editing.summary(rows, model="editor", method=n) for n, rows in swaps.items())
clean = edits.query("metric == 'clean' and edit == 'swap'")
show_table(clean.pivot_table("value", "method", "factor", sort=False).head(4), digits=2)
edited = swaps[DECODER].query("edit == 'swap'")
views.show_swaps(edited.groupby("factor", sort=False).sample(1, random_state=run.settings.seed))

# %% [markdown]
# ## Keeping the rest exactly
#
# Whatever comes out of the decoder, the decoder wrote, and on unfamiliar text it respells words that nobody
# asked it to touch. So `model.swap` gives users the splice of the tagger's spans, widened to whole phrases. Here definitions of up to
# 60 words are swapped with themselves, and should come back letter for letter.

# %%
texts = {name: load_corpus(run, name).test["text"] for name in own.corpora}
texts = {corpus.name: corpus.test["text"], **texts}
if (glossary := specialist_glossary(run)) is not None:
    texts["glossary"] = glossary["text"]
kept = pd.concat(editing.self_swaps(run, ours, t).assign(corpus=n) for n, t in texts.items())
show_table(kept.pivot_table("value", "corpus", "metric", sort=False), digits=2)

# %% [markdown]
# ## An edit with no donor
#
# A splice needs something to paste. `unbraid.rewrite` leaves a gap where the role is, or where it would go,
# and has the language model of notebook 12 fill it with both sides in view. The labeller keeps the drafts in
# which that role, and no other, has changed. The baseline, `pasted`, tries real spans from WordNet in the
# same gap, with the same check. Each gives three texts a definition; `distinct` is the share of those that
# differ.

# %%
anew = pd.DataFrame()
if own.rewrites:
    outputs = rewrites.rewrites(run, corpus)
    anew = rewrites.summary(run, outputs)
    show_table(anew.pivot_table("value", "model", "metric", sort=False), digits=2)
    written = outputs[outputs["model"] == "rewrite"]
    show_table(written.pivot_table("rewritten", "edit", "factor", sort=False), digits=2)
    drawn = written.groupby("factor", sort=False).sample(1, random_state=run.settings.seed)
    rows = [
        [plain(r.factor), plain(r.source), changed(r.written, r.source)] for r in drawn.itertuples()
    ]
    show_marked(rows, ["factor", "definition", "rewritten"])
else:
    say("This section is off. It needs spaCy's model and `editing.rewrites` above zero.")

# %% [markdown]
# ## What is the code good for, then?
#
# For swapping a role, a decoder can add nothing to the splice but mistakes. What a splice cannot do is write
# from a point where no definition lies: a draw from the prior, or the midpoint of two codes. Here is how
# fluent those are. One safe phrase would please the judge, so the share of different word pairs stands beside
# it.

# %%
generated = role_studies.generation(run, corpus, rivals[NAMES["vae"]], ours, greedy_only=True)
table = views.fluency_table(generated).droplevel("decoding")
show_table(table.drop(columns=["distinct_texts", "words"]), digits=2)
judged = generated.query("metric == 'judge_perplexity'").set_index(["model", "source"])["value"]
times = judged["role_vae"] / judged["real", "definitions"]
say(
    f"The role VAE's samples have {times['fitted prior']:.1f} times the perplexity of real definitions, "
    f"and its midpoints {times['midpoints']:.1f} times."
)

# %% [markdown]
# ## Is the code disentangled?
#
# These are the metrics of notebook 5, from words alone. The extent dimensions are counted from the tagger's
# output, so their scores say how well it tags. The whole code scores less on MIG, because an empty slot also
# tells that a factor is absent, and MIG punishes such repeats. The label-fed VAE, though it too is supervised
# by roles, has no dimension that is tied to a factor at all, and that is why its MIG is lower still.

# %%
extents = role_studies.extent_scores(run, corpus, ours)
show_table(views.extent_table(extents), digits=2)

# %% [markdown]
# ## What each part adds
#
# Smaller models, each with one change. Without **places** the code does not say where a span stands.
# `midpoints` is their perplexity, and the last two columns count words in any order.

# %%
ablations = role_studies.ablations(run, corpus)
show_table(views.ablation_table(ablations, next(iter(test.pairs))), digits=2)
run.figure(
    "trade",
    views.trade_figure(ablations, measures[DECODER], measures[NAMES["vae"]]),
    "What reconstruction costs, on test definitions, from one seed. The small models saw up to "
    f"{own.ablations.train_size:,} definitions; epochs: {own.ablations.epochs}. Stars are the models above.",
)

# %% [markdown]
# ## What this does not show
#
# No test here asks whether an edit is true, and a clean swap may be nonsense: a donor's words seldom suit
# their new home. The labeller is the standard, mistakes and all, and for `rewrite` it both picks and scores.
# Matching the KL does not match the number of dimensions. The role VAE's code is close to a sorted copy of
# the text, not a summary of its meaning.
#
# **Things to try.** `model.drop(texts, "quality")` and `model.add(texts, donors, "location")` are the other
# edits, and `method="greedy"` has the decoder make any of them. `--set editing.grouping=2` gives blocks by
# syntax.

# %%
by_role_vae = editing.summary(swaps[DECODER], **ours.columns)
kept = kept.assign(model="role_vae", part="self-swaps")
run.finish(
    *measures.values(), by_role_vae, contest, clean, kept, anew, generated, extents, ablations
)

# %% tags=["setup"]
opening.show(run)
