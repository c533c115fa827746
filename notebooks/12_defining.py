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
# # 17. Can a small language model define a word well enough to use?
#
# The models of notebook 6 learn how a dictionary sounds, and few of its facts. `unbraid.define` gets the
# facts from a pretrained language model, and the style from a few similar entries of WordNet or of your own
# glossary.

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
from unbraid.definitions.prompting import defining
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions import prompted
from unbraid.pipeline.definitions.definers import has_headwords
from unbraid.pipeline.definitions.defining import difference
from unbraid.pipeline.run import Run, tidy
from unbraid.report.defining import scores_table
from unbraid.report.display import quoted, say, show_source, show_table, show_text

run = Run("12_defining", profile, settings, out)
own, corpus = run.settings.defining, load_corpus(run)
if not has_headwords(corpus):
    corpus = load_corpus(run, run.settings.data.corpus)
    say(f"**Your file has no headwords, so this notebook uses `{corpus.name}` instead.**")
trial = prompted.unseen_words(run, corpus)

# %% [markdown]
# ## Show it a page of the dictionary
#
# Nothing is trained. The model is shown the entries nearest to the word, and then the word and a colon. Near
# means a headword that is spelt alike, or a definition that has the word in it (TF-IDF on both). The word's
# own entries and its synonyms' are never shown. The prompt for a word of the paper's Table 5:

# %%
(query,) = defining.queries("mitochondrion")
show_text(defining.prompt(query, trial.lexicographer.shown(query)))

# %% [markdown]
# The likeliest continuation tends to be terse, and any one sample may wander. So the model writes several
# **drafts**, and we keep the one that agrees best with the others, in meaning and in words. A draft that uses
# its own headword, or copies another term's entry, is thrown out.

# %%
show_source(defining.merit)

# %% [markdown]
# ## Unseen words
#
# The test headwords are those of notebook 6, and only its training split is shown. BLEU and chrF count the
# words and letters shared with the real definition. They miss a right answer in other words, so **closest**
# asks a sentence encoder instead: among the definitions of 200 test words, is the nearest one this word's
# own? The baseline, `nearest_neighbour`, copies the first entry that the same search finds.

# %%
nearest, ours = trial.systems()
results = pd.concat([nearest.tidy(), ours.tidy()])
show_table(scores_table(results))
say(
    f"{quoted(own.model.model)} is shown {own.model.entries} of {len(trial.pairs.train):,} entries, and "
    f"writes {own.model.drafts} drafts for each of {len(ours.written):,} words. It gives the real definition "
    f"word for word for {ours.measures['copied'].value():.1%} of them. For "
    f"{pd.Series(ours.written).isin(trial.pairs.train['text']).mean():.0%} it gives another word's, "
    "copied from the entries."
)

# %% [markdown]
# Are the drafts worth their time? The simplest use of the same model and prompt is one greedy draft.

# %%
alone, same = trial.greedy(ours)
gains = pd.DataFrame(difference(same, alone, m) for m in ("bleu_corpus", "chrf", "closest"))
bleu, _, closest = gains.itertuples()
say(
    f"On the first {len(same.written)} words, choosing among drafts changes BLEU by {bleu.value:+.1f} "
    f"({bleu.low:+.1f} to {bleu.high:+.1f}), and closest by {closest.value:+.2f} ({closest.low:+.2f} to "
    f"{closest.high:+.2f})."
)

# %% [markdown]
# ## Are they right?
#
# Here are twenty outputs drawn by lot. The verdicts are **model-labelled**: a language model read each beside
# the real definition. *Right* names a real sense and says nothing false, *vague* is true but would not pick
# the thing out, and *wrong* has a false claim. A text that was not among those read has no verdict.

# %%
sample = prompted.drawn(trial, [nearest, ours], 20)
show_table(sample[["word", "written", "real", "verdict"]], index=False)
read = sample["verdict"].value_counts(normalize=True) if sample["verdict"].notna().all() else {}

# %% [markdown]
# ## A specialist glossary
#
# A pretrained model has probably read WordNet. So we also hold terms out of a glossary that it is less likely
# to know, by default the Plant Ontology (Planteome, CC BY 4.0), and show it the rest.

# %%
abroad = []
if specialist := prompted.specialist(run):
    systems = specialist.systems()
    abroad = [each.tidy().assign(part="glossary") for each in systems]
    show_table(scores_table(pd.concat(abroad)))
    show_table(prompted.drawn(specialist, systems, 3)[["word", "written", "real"]], index=False)
    say(f"There are {len(specialist.wanted)} held-out terms, so closest is among that many.")
else:
    say("This section is off. `data.glossary` names a glossary.")

# %% [markdown]
# Such a glossary repeats its formulas, which lifts BLEU for both methods. The model copies the style down to
# the identifiers in brackets, and will invent one.
#
# ## The right sense
#
# With a sentence, the prompt ends `In "…", word:`. Each word here has two senses in WordNet, and a
# model-written sentence for each. An output counts if it is nearer to its own sense than to the other, so
# ignoring the sentence scores one half.

# %%
senses = trial.senses()
by_sense = prompted.shares(senses, "senses")
show_table(by_sense.set_index("model")[["value", "low", "high"]], digits=2)
shown = senses[senses["model"] == "define"].head(8)
show_table(shown[["context", "written", "right_sense"]], index=False)

# %% [markdown]
# ## Asking for roles
#
# `shape="supertype, purpose"` asks for those roles of notebook 1, in that order and no others. The model is
# shown entries of that shape, and the labeller checks its drafts. If none fits, the best is cut where it goes
# astray and led on with a usual first word of the next role, such as "used". Shapes are dealt out to nouns in
# turn, whether they suit or not. `unasked` is the output of the sections above.

# %%
by_shape = pd.DataFrame()
if own.shaped_words:
    shapes = trial.shapes(ours)
    by_shape = prompted.shares(shapes, "shapes")
    show_table(by_shape.pivot_table("value", "model", "metric", sort=False), digits=2)
    asked = shapes[shapes["model"] == "define"].groupby("shape", sort=False)
    examples = asked[["word", "written"]].first()
    show_table(examples.assign(has_shape=asked["has_shape"].mean()), digits=2)
else:
    say("This section is off. It needs spaCy's model and `defining.shaped_words` above zero.")

# %% [markdown]
# ## What this does not show
#
# The labeller that checks a shape also scores it, and it judges form alone: asked for a place, the model will
# name one for a thing that has none. The retriever, the number of drafts and the weights of the choice were
# picked on validation words. The sentences for the senses are easy ones. Twenty verdicts give only a rough
# share. `scripts/time_define.py` measures the time that a word takes.
#
# **Things to try.** Your own words, below. `params/12_defining/larger_model.yaml` uses a model five times the
# size, and `--set data.glossary=glossary.csv` your own glossary.

# %%
options = {"glossary": trial.lexicographer.entries, "device": run.settings.device}
(written,) = unbraid.define(["trowel"], supertype="tool", **options, **own.model.model_dump())
say(f"A trowel is {quoted(written)}.")

# %%
run.finish(
    results.assign(part="unseen words"),
    gains.assign(part="drafts"),
    tidy(dict(read), model="define", part="read"),
    *abroad,
    by_sense,
    by_shape,
)

# %% tags=["setup"]
opening.show(run)
