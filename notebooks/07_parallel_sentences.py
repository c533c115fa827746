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
# # 7. Can a language model change the words and keep the structure?
#
# "The farmer sold his horses" and "The widow lost his keys" are built alike. Ravfogel et al. (2020) make
# thousands of such **parallel sentences** with a masked language model, so that syntax can be learnt without
# labels, as whatever stays when the words change.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `syntax.seeds`, `syntax.generation` and `syntax.reparse`. To change one,
# type it in the parameters cell and run all cells again, as in `settings = {"syntax.generation.candidates": 200}`.
# `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd
import torch

import unbraid
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.syntax.parallel import load_originals, parallel_groups
from unbraid.report.display import plain, quoted, say, show_marked, show_source, show_table
from unbraid.runtime import english
from unbraid.syntax import parallel, variants
from unbraid.syntax.words import checked_sentences, is_content

run = Run("07_parallel_sentences", profile, settings, out)
generation, originals = run.settings.syntax.generation, load_originals(run)

# %% [markdown]
# ## Mask and fill (as published)
#
# Start from an **original** sentence $w_1 \dots w_n$. Its function words, digits and punctuation are the
# scaffolding, and are neither replaced nor proposed. Visit each content word $w_i$ in turn, hide it
# behind one mask however many sub-word pieces it had, and draw its replacement uniformly from the
# model's $k$ best words among those allowed, $A_i$:
#
# $$w_i' \sim \mathrm{Uniform}\Big(\text{the } k \text{ best } w \in A_i \text{ by } p\big(w \mid w_1' \dots w_{i-1}', \text{mask}, w_{i+1} \dots w_n\big)\Big).$$
#
# One pass of the model gives the $k$ best. For now, $A_i$ is every content word that is a single piece of the
# model's vocabulary.

# %%
rewriter = parallel.load_rewriter(generation.model, run.settings.device)
tokenizer, model, allowed = rewriter.pieces.tokenizer, rewriter.model, list(rewriter.words)


@torch.inference_mode()
def best_words(masked, k):
    inputs = tokenizer(" ".join(masked), return_tensors="pt").to(model.device)
    (scores,) = model(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id]
    return [rewriter.words[allowed[i]] for i in scores[allowed].topk(k).indices.tolist()]


# %% [markdown]
# Each pick is written back before the next is made, so the later words adapt to the earlier ones. The
# uniform draw matters: sampling by probability would often give back the word that was hidden. Here is one
# **variant** being written, a row for each pass.


# %%
def show_filling(sentence, k=generation.candidates):
    (words,) = checked_sentences([sentence])
    rng, passes = np.random.default_rng(run.settings.seed), []
    for i in [i for i, word in enumerate(words) if is_content(word)]:
        masked = [*words[:i], tokenizer.mask_token, *words[i + 1 :]]
        best = best_words(masked, k)
        words[i] = best[rng.integers(k)]
        passes.append([(masked, [i]), plain(", ".join(best[:6])), ([words[i]], [0])])
    show_marked(passes, ["the model sees", f"the first of its {k} best", "the pick"])


show_filling("The old farmer sold his horses at the market.")

# %% [markdown]
# In the published procedure $A_i$ is narrower: it holds only the words that the corpus has with the same
# part-of-speech tag as $w_i$. That **tag filter** needs a tagger, which was trained on labelled data, so with it the
# method is not strictly unsupervised. Notebook 8 measures what the filter is worth.
#
# ## A faster way
#
# That costs one pass of the model for every content word of every variant. But words that are far
# apart hardly constrain each other, so they can be masked and filled together. Our **fast** mode deals
# the content words out over a few passes, like cards. A word's neighbours are always in view when it
# is chosen, and the number of passes no longer grows with the sentence.

# %%
show_source(parallel.schedule)
(toy,) = checked_sentences(["The old farmer sold his horses at the market."])
passes = parallel.schedule(toy, generation.but(mode="fast"))
show_marked([[(toy, positions)] for positions in passes], ["the words filled in each fast pass"])

# %% [markdown]
# `unbraid.parallel_sentences` does either for many sentences at once. It batches them, runs identical inputs once,
# and scores the vocabulary only at the masks. `scripts/benchmark.py` measures what the fast mode gains in time and
# what it loses in structure. A **group** is an original with its variants, and here is one, with the changed words
# marked.


# %%
def show_group(sentences):
    group = checked_sentences(sentences)
    changed = [[i for i, word in enumerate(words) if word != group[0][i]] for words in group]
    show_marked([[sentence] for sentence in zip(group, changed, strict=True)])


def show_variants(sentence, **changes):
    options = {**dict(generation), "seed": run.settings.seed, "device": run.settings.device}
    (written,) = unbraid.parallel_sentences([sentence], **options | changes)
    show_group([sentence, *written])


show_variants("When a ticket is purchased, a contract is established.")

# %% [markdown]
# ## The corpus of groups
#
# Notebooks 8 and 9 learn from the groups below. They are written in shards, each stored as it is finished, so an
# interrupted run goes on from its last shard. The settings that choose the originals are under `syntax.seeds`.

# %%
groups = parallel_groups(run, originals)
source = {"examples": "WordNet's example sentences", "wikipedia": "Wikipedia (CC BY-SA)"}
say(
    f"This run has {len(groups):,} originals from "
    f"{source.get(run.settings.syntax.seeds.source, 'your own file')}, with {generation.variants} "
    f"variants each, written by {quoted(generation.model)} in the {generation.mode} mode, "
    f"{'with' if originals.tags else 'without'} the tag filter. The paper has 150,000 with 5 "
    "variants each. Some groups, drawn at random:"
)
for group in pd.Series(groups).sample(4, random_state=run.settings.seed):
    show_group(group)

# %% [markdown]
# The variants need not be true, or even sensible. Nonsense is welcome if it is grammatical in the same
# way, since whatever meaning a group keeps in common will be learnt as if it were structure. Nor are
# they filtered: the model can pair words in ways that are false or offensive about real people.
#
# ## Did the words change?
#
# Two things could go wrong. The model could hand back the original's own words, or it could fill every
# place with the same few bland ones. A **slot** is one position of a group: the original's word, and then each
# variant's. We count the words that differ from the original's, the share of different words among a slot's
# variants, and the content vocabulary of the originals beside that of one variant each.

# %%
slots = pd.DataFrame(
    [*map(str.lower, slot)] for group in groups for slot in zip(*group, strict=True)
)
old, new = slots[0], slots.drop(columns=0)
content, differs = old.map(is_content), new.ne(old, axis="index")
changed = {
    "words_changed": differs.mean(axis=None),
    "content_words_changed": differs[content].mean(axis=None),
    "distinct_in_slot": np.mean([len(set(row)) / len(row) for row in new[content].to_numpy()]),
    "vocabulary_of_originals": old[content].nunique(),
    "vocabulary_of_first_variants": new.loc[content, 1].nunique(),
}
show_table(pd.Series(changed, name="value").to_frame(), digits=2)
ratio = changed["vocabulary_of_first_variants"] / changed["vocabulary_of_originals"]
say(
    f"A variant changes {changed['content_words_changed']:.0%} of its original's content words, "
    f"which is {changed['words_changed']:.0%} of all its words. The variants' vocabulary is "
    f"{ratio:.2f} times the size of the originals'."
)

# %% [markdown]
# ## Did the structure stay?
#
# We parse originals and variants with spaCy and compare them position by position: each word's tag, its head, its
# head and label together, and whether all the heads of a sentence stay. The floor keeps the same scaffolding, and
# fills each content slot with a content word drawn at random from the originals. It shows how much the function
# words alone hold a parse in place.


# %%
@stored
def survival(groups, parser_version):
    return variants.survival(groups)


kept, sample = {}, groups[: run.settings.syntax.reparse]
if sample:
    floor = variants.random_fillers(sample, run.settings.seed)
    kept["variants"] = survival(sample, english.identity())
    kept["random_words"] = survival(floor, english.identity())
    show_table(pd.DataFrame(kept).T, digits=2)
    say(f"These are shares over the first {len(sample):,} groups.")
else:
    say("This section is off. It needs spaCy's model and `syntax.reparse` above zero.")

# %% [markdown]
# These figures mix the generator's faults with the parser's. Some trees differ because a preposition
# really has a new attachment, and some because the parser misreads one of the two sentences. And where
# the tag filter is on, the tagger that judges the tags also helped to choose the words.
#
# For the answer at the top, we ask that most content words change, and that more heads stay than with random words.
# "Mostly" means more than four heads in five.


# %%
def verdict(replaced, heads=None, floor=None):
    if replaced <= 0.5:
        return "No: it leaves most words as they were."
    if heads is None:
        return "It changes the words. This run does not check the structure."
    if heads <= floor:
        return "No: it keeps the structure no better than random words do."
    return "Mostly, yes." if heads > 0.8 else "In part."


# %%
replaced = changed["content_words_changed"]
sentences = [f"It replaces {replaced:.0%} of a sentence's content words."]
bars, heads = {"Content words replaced": pd.Series({"variants": replaced})}, []
if kept:
    heads, trees = (pd.DataFrame(kept).loc[name] for name in ("heads_kept", "whole_trees_kept"))
    bars |= {"Words that keep their head": heads, "Whole trees that survive": trees}
    sentences.append(
        f"Afterwards {heads['variants']:.0%} of the words hang from the same place in the tree, "
        f"against {heads['random_words']:.0%} with random words. The whole tree survives in "
        f"{trees['variants']:.0%} of variants, against {trees['random_words']:.0%}."
    )
run.finding(
    verdict(replaced, *heads),
    *sentences,
    bars=bars,
    labels={"variants": "a language model's words", "random_words": "random words"},
    caption=f"Variants of {len(groups):,} sentences beside their originals."
    + (f" Trees are spaCy's, for {len(sample):,} of them." if kept else ""),
)

# %% [markdown]
# ## What this does not give us
#
# The members of a group share more than structure. They have the same length, the same function words
# and the same numbers, and corresponding words stand at the same position. A map trained to bring them
# together may learn any of those in place of syntax, and notebook 8 has to check for it. Nor can a
# word become a phrase, so "the farmer" and "the man who owns the farm" never meet.
#
# **Things to try.** In a new cell, rewrite a sentence of your own, and see where grammar gives way as $k$ grows:
#
# ```python
# show_filling("Colourless green ideas sleep furiously.", k=5)
# show_variants("The committee quietly rejected the proposal.", candidates=200, variants=8)
# ```
#
# In the parameters cell, fill one word a pass, as published, and drop the tag filter:
#
# ```python
# settings = {"syntax.generation.mode": "published", "syntax.seeds.tag_filter": False}
# ```
#
# ## Reference
#
# Ravfogel, S., Elazar, Y., Goldberger, J. and Goldberg, Y. (2020). Unsupervised distillation of syntactic information
# from contextualized word representations. *Proceedings of the Third BlackboxNLP Workshop on Analyzing and Interpreting
# Neural Networks for NLP*. [arXiv:2010.05265](https://arxiv.org/abs/2010.05265).

# %%
columns = {"mode": generation.mode, "groups": len(groups)}
run.finish(
    tidy(changed, model="variants", **columns),
    *(tidy(measures, model=name, **columns) for name, measures in kept.items()),
)

# %% tags=["setup"]
opening.show(run)
