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

# %% tags=["redrawn"]
from unbraid.report.answers import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.parallel import parallel_groups, reparsed, seed_set
from unbraid.report.display import quoted, say, show_marked, show_source, show_table
from unbraid.report.syntax import show_group
from unbraid.syntax import parallel, variants

run = Run("07_parallel_sentences", profile, settings, out)
generation, seeds = run.settings.syntax.generation, seed_set(run)

# %% [markdown]
# ## Making parallel sentences (as published)
#
# Start from a **seed** sentence $w_1 \dots w_n$. Its function words, digits and punctuation are the
# scaffolding, and are neither replaced nor proposed. Visit each content word $w_i$ in turn, hide it
# behind one mask however many sub-word pieces it had, and draw its replacement uniformly from the
# model's $k$ best whole words:
#
# $$w_i' \sim \mathrm{Uniform}\Big(\text{the } k \text{ best } w \in A_i \text{ by } p\big(w \mid w_1' \dots w_{i-1}', \text{mask}, w_{i+1} \dots w_n\big)\Big).$$
#
# Each pick is written back before the next is made, so the later words adapt to the earlier ones. A
# uniform draw matters: sampling by probability would give back the seed's own word much of the time.

# %%
show_source(parallel.Rewriter.candidates, parallel.Rewriter.fill)

# %% [markdown]
# $A_i$ is the set of allowed words. In the published procedure it holds only those that the corpus has
# with the same part-of-speech tag as $w_i$. That filter needs a tagger, which was trained on labelled
# data, so the method is not strictly unsupervised with it. It is a switch here,
# `syntax.seeds.tag_filter`, and notebook 8 measures what it is worth.
#
# Here is one variant being written, with no filter. Each row is a pass of the model: the sentence as
# it stands, and some of the candidates for the masked word.

# %%
toy = ["The", "old", "farmer", "sold", "his", "horses", "at", "the", "market", "."]
rewriter = parallel.load_rewriter(generation.model, run.settings.device)
one_at_a_time = generation.but(mode="published", variants=1)
((draft,),) = rewriter.rewrite([toy], one_at_a_time, run.settings.seed)
steps = [
    [
        ([*draft.words[:i], "[MASK]", *toy[i + 1 :]], [i]),
        ([f"{rewriter.words[piece]}," for piece in offered[:6]] + ["…"], []),
        ([draft.words[i]], [0]),
    ]
    for i, offered in draft.offered.items()
]
show_marked(steps, ["the model sees", "its best candidates", "the pick"])

# %% [markdown]
# ## A faster way
#
# That costs one pass of the model for every content word of every variant. But words that are far
# apart hardly constrain each other, so they can be masked and filled together. The **fast** mode deals
# the content words out over a few passes, like cards. A word's neighbours are always in view when it
# is chosen, and the number of passes no longer grows with the sentence.

# %%
show_source(parallel.schedule)
passes = parallel.schedule(toy, generation.but(mode="fast"))
show_marked([[(toy, positions)] for positions in passes], ["the words filled in each fast pass"])

# %% [markdown]
# In both modes the library batches many sentences together, runs identical inputs once, and scores the
# vocabulary only at the masks. `docs/performance.md` has what the fast mode gains in time and what it loses
# in structure.
#
# ## The corpus of groups
#
# A **group** is a seed with its variants. Groups are written in shards, each stored as it is finished,
# so an interrupted run goes on from its last shard.

# %%
groups = parallel_groups(run, seeds)
source = {"examples": "WordNet's example sentences", "wikipedia": "Wikipedia (CC BY-SA)"}
say(
    f"This run has {len(groups):,} seeds from "
    f"{source.get(run.settings.syntax.seeds.source, 'your own file')}, with {generation.variants} "
    f"variants each, written by {quoted(generation.model)} in the {generation.mode} mode, "
    f"{'with' if seeds.tags else 'without'} the tag filter. The paper has 150,000 seeds with 5 "
    "variants each. Some groups, drawn by seed, with the changed words marked:"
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
# Two things could go wrong. The model could hand back the seed's own words, or it could fill every
# slot with the same few bland ones. So we count the words that differ from the seed's, the share of
# different words among one slot's variants, and the content vocabulary of the seeds beside that of one
# variant each.

# %%
changed = variants.change(groups)
show_table(pd.Series(changed, name="value").to_frame(), digits=2)
ratio = changed["vocabulary_of_first_variants"] / changed["vocabulary_of_seeds"]
say(
    f"A variant changes {changed['content_words_changed']:.0%} of its seed's content words, which "
    f"is {changed['words_changed']:.0%} of all its words. The variants' vocabulary is "
    f"{ratio:.2f} times the size of the seeds'."
)

# %% [markdown]
# ## Did the structure stay?
#
# We parse seeds and variants with spaCy and compare them position by position. The floor keeps the
# same scaffolding, and fills each content slot with a content word drawn at random from the seeds. It
# shows how much the function words alone hold a parse in place.

# %%
kept = {}
if count := run.settings.syntax.reparse:
    sample = groups[:count]
    kept["variants"] = reparsed(run, sample)
    kept["random_words"] = reparsed(run, variants.random_fillers(sample, run.settings.seed))
    show_table(pd.DataFrame(kept).T, digits=2)
    ours, floor = kept["variants"], kept["random_words"]
    say(
        f"In {len(sample):,} groups, {ours['tags_kept']:.0%} of tags and {ours['heads_kept']:.0%} of "
        f"heads survive, against {floor['tags_kept']:.0%} and {floor['heads_kept']:.0%} with random "
        f"words. The whole tree survives in {ours['whole_trees_kept']:.0%} of variants."
    )
else:
    say("This section is off. It needs spaCy's model and `syntax.reparse` above zero.")

# %% [markdown]
# These figures mix the generator's faults with the parser's. Some trees differ because a preposition
# really has a new attachment, and some because the parser misreads one of the two sentences. And where
# the tag filter is on, the tagger that judges the tags also helped to choose the words.
#
# ## What this does not give us
#
# The members of a group share more than structure. They have the same length, the same function words
# and the same numbers, and corresponding words stand at the same position. A map trained to bring them
# together may learn any of those in place of syntax, and notebook 8 has to check for it. Nor can a
# word become a phrase, so "the farmer" and "the man who owns the farm" never meet.
#
# **Things to try.** Put your own sentence in the cell below. Raise `candidates` to 200 and see where
# grammar gives way.

# %%
import unbraid

mine = ["When", "a", "ticket", "is", "purchased", ",", "a", "contract", "is", "established", "."]
(written,) = unbraid.parallel_sentences(
    [mine], variants=4, model=generation.model, candidates=25, device=run.settings.device
)
show_group([mine, *written])

# %%
columns = {"mode": generation.mode, "seeds": len(groups)}
run.finish(
    tidy(changed, model="variants", **columns),
    *(tidy(measures, model=name, **columns) for name, measures in kept.items()),
)

# %% tags=["redrawn"]
opening.show(run)
