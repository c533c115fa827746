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
# # 12. What does it all cost?
#
# This appendix times training, scoring and the tools. Seconds depend on the machine, so each claim of speed
# is a ratio of two things measured in one run.

# %% tags=["redrawn"]
from unbraid.report.answers import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.performance import benchmarks, scaling, tools, writing
from unbraid.pipeline.record import hardware
from unbraid.pipeline.run import Run
from unbraid.report import plots
from unbraid.report.display import listed, quoted, say, show_source, show_table
from unbraid.runtime.device import choose_device

run = Run("12_performance", profile, settings, out)
corpus = load_corpus(run, "wordnet")
machine, timed = hardware(), run.settings.performance
say(
    f"This run is on {machine['cores']} cores of {machine['processor']}, and trains on the device "
    f"`{choose_device(run.settings.device)}`."
)

# %% [markdown]
# ## Searching, and a map of your own
#
# `search` encodes a corpus once, and then aligns each query with every sentence whose length leaves it a chance.
# What the vectors say hardly changes that cost, so the map here is a random one, which lets few lengths be
# skipped. The smallest index is really encoded. The larger ones repeat its sentences, and their time to index is
# extrapolated; their queries are timed. This comes first so that the memory is that of a search alone.

# %%
searching = tools.search_growth(run)
show_table(searching, digits=2, index=False)
*_, some, most = searching.itertuples()
say(
    f"A query over {most.sentences:,} sentences takes **{most.seconds_a_query:.2f} s**, "
    f"{most.seconds_a_query / some.seconds_a_query:.1f} times as long as over a tenth of them, in "
    f"{most.peak_memory_gb:.1f} GB with the encoder."
)

# %%
distilling = tools.distilling_speed(run)
(own,) = distilling.itertuples()
say(
    f"`distil` makes a map for {quoted(run.settings.in_use.encoder)} from {own.sentences:,} sentences "
    f"({own.words:,} words) in **{own.seconds:.0f} s**, and peaks at {own.peak_memory_gb:.1f} GB."
)

# %% [markdown]
# ## Ten times the corpus
#
# A cell of the sweep trains a model, encodes definitions and scores the codes. Here each stage runs on
# some definitions and on ten times as many, with this run's own `vae`, for one epoch. Scoring gets a
# tenth of them, as a test split would, but never under 200. Training and encoding should take ten times
# as long, and as they work a batch at a time their memory should hardly grow.

# %%
growth = scaling.corpus_scaling(run, corpus)
show_table(growth, digits=2, index=False)
small, large = (rows.set_index("model") for _, rows in growth.groupby("definitions"))
ratios = [f"{name} {ratio:.1f}" for name, ratio in (large.seconds / small.seconds).items()]
say(
    f"Ten times the corpus takes this many times as long: {listed(ratios)}. Peak memory goes from "
    f"{small['peak_memory_gb'].max():.1f} GB to {large['peak_memory_gb'].max():.1f} GB."
)

# %% [markdown]
# ## Where a training step goes
#
# Nearly all the arithmetic of an LSTM VAE is in matrix products. A weight costs two operations a token
# on the way forward, two for its own gradient and two for its input's. With embeddings of width $E$,
# hidden states of width $H$ and $V$ pieces, a token costs about
#
# $$6\,\big[\,3 \cdot 4H(E + H) + HV\,\big]$$
#
# operations: three LSTM passes, as the encoder reads both ways, and then the softmax. At the published size:

# %%
E, H, V = 512, 512, 32_128
parts = pd.Series({"LSTMs": 6 * 3 * 4 * H * (E + H), "softmax": 6 * H * V})
show_table(
    pd.DataFrame({"million operations a token": parts / 1e6, "share": parts / parts.sum()}), 2
)

# %% [markdown]
# So the output layer comes first, and Unbraid departs from the textbook model in four ways.
#
# 1. **An adaptive softmax.** The thousand commonest pieces are scored at full width. The rest sit in
#    narrower clusters, which are computed only for the tokens that fall in them. Every piece keeps a
#    probability, so the two models' losses can be compared. (A GPU computes all the clusters, as
#    picking out tokens would stall it. The share of peak below then understates its work.)
# 2. **Frozen embeddings.** The optimiser no longer updates sixteen million weights at each step, and
#    the encoder needs no gradient for its input.
# 3. **An LSTM arranged for the CPU.** All that does not depend on the previous step is done in one
#    large product for the whole sequence, and the rest with the weights as the left operand, which
#    BLAS does much faster for a small batch. Its results are those of PyTorch's LSTM, which narrow
#    layers and GPUs still use.
# 4. **bfloat16**, where the processor has it in hardware. Only the products are rounded to it. The
#    LSTM's gates and cells, and the softmax's sums, stay in float32.
#
# The first two change the model, and the settings `vae.softmax` and `vae.train_embeddings` undo them.
# The third changes only the time, and the fourth the rounding, which `training.precision` undoes.
#
# ## Side by side
#
# The baseline is the same VAE with a full softmax, trainable embeddings and PyTorch's LSTM. It is no
# straw man: it runs in the same loop, with the same batches sorted by length and the same fused
# optimiser, and it too skips the softmax on padding. Tokens are real pieces, without padding. Time is
# the whole training step, from building the batch to updating the weights.

# %%
speed, curves = benchmarks.training_speed(run, corpus)
show_table(speed.T.rename_axis(columns=None), digits=2)
ours = speed.loc["unbraid"]
say(
    f"With LSTMs {timed.vae.hidden_size} wide and batches of {timed.batch_size}, Unbraid trains at "
    f"{ours['tokens_per_second']:,.0f} tokens a second, **{ours['speedup']:.1f} times** the "
    f"textbook model. It sustains **{ours['share_of_peak']:.0%}** of the best rate that large matrix "
    f"products reached on this machine, {ours['matmul_peak_gflops']:,.0f} GFLOP/s. "
    f"At that rate its lead would be {ours['speedup'] / ours['share_of_peak']:.1f} times."
)
last = curves.groupby("model")["loss"].last()
if ours["bits"] == 16:
    gap = last["unbraid"] / last["unbraid (float32)"] - 1
    say(f"It trains in bfloat16, and its validation loss differs from float32's by {gap:+.2%}.")
else:
    say("It trains in float32 here: bfloat16 needs hardware support and wide layers.")

# %% [markdown]
# That share counts only the products that the model needs. Work on padding, the gates, the softmax's
# exponentials and the optimiser all count as waste:

# %%
show_source(benchmarks.training_flops)

# %% [markdown]
# Tokens a second would be worth nothing if each token taught the model less. The fairer picture is
# the loss against the clock.

# %%
histories = dict(list(curves.groupby("model", sort=False)))
run.figure(
    "training",
    plots.curves(histories, "seconds", "seconds of training", {"loss": "validation loss, nats"}),
    f"Loss on {min(timed.valid_size, len(corpus.valid))} validation definitions against training "
    "time, from one seed. Time spent validating is left out.",
)
goal = histories["textbook"].iloc[-1]
reached = histories["unbraid"].query("loss <= @goal.loss")["seconds"]
say(
    f"The textbook model ends at {goal['loss']:.1f} nats after {goal['seconds']:.1f} s. Ours "
    + (
        f"is there by {reached.iloc[0]:.1f} s."
        if len(reached)
        else "does not get there in its steps."
    )
)

# %% [markdown]
# These are the first steps of training, where speed is all that matters. They say nothing on whether
# trainable embeddings or a full softmax would end lower after twenty epochs.
#
# ## Scoring
#
# `unbraid.score` fits classifiers and forests for every factor, and again for the floors. The timed
# codes are noise with a little signal, which is the slow case, since trees grow deep on it. The
# factors are real ones, of grouping 1.

# %%
scoring = benchmarks.scoring_speed(run, corpus)
cost = scoring.set_index("metric")["value"]
memory = max(cost["peak_memory_gb"], speed["peak_memory_gb"].max())
say(
    f"Scoring {timed.score_rows:,} codes of {timed.score_size} dimensions against "
    f"{cost['factors']:.0f} factors takes **{cost['seconds']:.1f} s**, with floors and intervals. "
    f"The most memory held during training or scoring was **{memory:.1f} GB**."
)

# %% [markdown]
# ## Labelling
#
# The role labeller parses each definition with spaCy and then applies its rules, so bare parsing is
# the limit to its speed. It streams a file into shards, so ten times the rows should take ten times
# as long, in the same memory.

# %%
labelling = pd.DataFrame(columns=["model", "rows"])
if timed.label_rows:
    labelling = benchmarks.labelling_speed(run, corpus)
    show_table(labelling, digits=2, index=False)
    small, large, bare = labelling.itertuples()
    say(
        f"The labeller does **{large.definitions_per_second:,.0f} definitions a second**, "
        f"{bare.seconds / large.seconds:.0%} of the speed of bare parsing. Ten times the rows take "
        f"{large.seconds / small.seconds:.1f} times as long."
    )
else:
    say("This section is off. It needs spaCy's model and `performance.label_rows` above zero.")

# %% [markdown]
# ## Writing definitions
#
# A decoder that writes one definition spends its time fetching weights, not using them. The models of
# notebook 6 write many at once. Both are timed untrained and greedy, for up to twelve steps.

# %%
defining = writing.defining_speed(run, corpus)
show_table(defining, digits=1, index=False)
gains = [f"`{row.model}` **{row.speedup:.1f} times**" for row in defining.itertuples()]
say(f"On {timed.define_words} words, batching makes {listed(gains)} as fast.")

# %%
prompting = writing.prompting_speed(run, corpus)
(own,) = prompting.itertuples()
say(
    f"`unbraid.define`, with {quoted(run.settings.defining.model.model)}, takes "
    f"**{1 / own.words_per_second:.1f} s a word** on a list, in {own.peak_memory_gb:.1f} GB. Its first call "
    f"takes {own.first_call_seconds:.0f} s, to load the model and index WordNet."
)

# %% [markdown]
# ## Parallel sentences
#
# The baseline takes one seed at a time, and fills one mask a pass in each of its variants. It uses the
# same model, and it too scores the vocabulary only at the masks. The fast mode of notebook 7 fills
# several words a pass, for many seeds at once. Speed would be no gain if structure paid for it, so
# where spaCy is at hand both sets of variants are parsed again.

# %%
rewriting = writing.rewriting_speed(run)
show_table(rewriting.T.rename_axis(columns=None))
fast, slow = rewriting.loc["fast"], rewriting.loc["baseline"]
text = (
    f"The fast mode is **{fast['seeds_per_second'] / slow['seeds_per_second']:.1f} times** as fast."
)
if "heads_kept" in rewriting:
    points = 100 * (fast - slow)
    text += (
        f" On these {timed.rewrite_seeds} seeds it changes the survival of heads by "
        f"{points['heads_kept']:+.1f} points, and of whole trees by {points['whole_trees_kept']:+.1f}. "
        f"Each whole-tree figure has a standard error of about {100 * fast['whole_trees_standard_error']:.1f} points."
    )
say(text)

# %% [markdown]
# Variants and their vectors are made a shard at a time, and the vectors stay on disk in half
# precision. Fitting the map is the one step that visits them all, so that is where memory could grow.
# Its cost does not depend on what the vectors say, so one real shard stands in for all the others.

# %%
fitting = writing.distillation_memory(run)
show_table(fitting, digits=2, index=False)
some, more = fitting.itertuples()
say(
    f"With {more.seeds:,} groups, an epoch of fitting peaks at "
    f"{more.peak_memory_gb:.1f} GB, against {some.peak_memory_gb:.1f} GB with a tenth of them."
)

# %% [markdown]
# ## What `paper` would cost
#
# The rates above, times the published amounts of work. The sweep's definitions are the paper's counts,
# less what we hold out. `paper` uses a full softmax, so its rate is the textbook model's. Parallel
# sentences are priced at the baseline's rate, scaled to five variants. `unbraid run paper --list` times
# every cell's own model on the machine that it is run on.

# %%
projected = scaling.paper_cost(run, corpus, speed, rewriting)
show_table(projected, digits=1, index=False)
hours = projected["hours"].sum()
say(
    f"On this machine that is **{hours:,.0f} hours**, or {hours / 24:,.0f} days, at the rate of LSTMs "
    f"{timed.vae.hidden_size} wide (the paper's are 512) and of {quoted(run.settings.syntax.generation.model)}. "
    "Scoring, the role VAE and the other notebooks come on top."
)

# %% [markdown]
# Memory is that of the whole process, with PyTorch, the corpus and whatever earlier cells left behind,
# so it is an upper bound for each stage. A run's `run.json` gives the time and peak memory of every
# other notebook.
#
# **Things to try.** `--set performance.vae.hidden_size=128` shows how the lead changes when the LSTMs
# are cheap, and `--set performance.steps=200` gives longer curves.

# %%
run.finish(
    speed.reset_index().melt("model", var_name="metric"),
    curves.rename(columns={"loss": "value"}).assign(metric="validation_loss"),
    scoring,
    defining.melt("model", var_name="metric"),
    prompting.melt("model", var_name="metric"),
    growth.melt(["model", "definitions"], var_name="metric"),
    projected.assign(model="paper", metric="projected_hours").rename(columns={"hours": "value"}),
    rewriting.reset_index().melt("model", var_name="metric"),
    fitting.melt(["model", "seeds"], var_name="metric"),
    pd.concat([searching, distilling]).melt(["model", "sentences"], var_name="metric").dropna(),
    labelling.melt(["model", "rows"], var_name="metric"),
)

# %% tags=["redrawn"]
opening.show(run)
