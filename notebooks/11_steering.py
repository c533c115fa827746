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
# # 11. Can a small code be disentangled from words alone, and be obeyed?
#
# The supervised VAEs of notebook 5 are handed the roles that they are scored on. Our **extent VAE** reads only words.
# One dimension of its small code stands for each factor, such as a location, and turning it should make that part of
# the definition come or go.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data`, `steering`, `vae`, `training`, `scoring.min_count` and
# `scoring.protocol`. To change one, type it in the parameters cell and run all cells again, as in
# `settings = {"steering.grouping": 2}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import re
from hashlib import sha256

import numpy as np
import pandas as pd
from sacrebleu import corpus_bleu

import unbraid
from unbraid.definitions.extent_vae.model import EXTENTS, ExtentVAE
from unbraid.definitions.factors import factor_values, resolve_grouping, role_counts
from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.metrics import mutual_information
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.steering import stored_extent_vae, stored_tagger
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.scoring import code_scores, held_out_factors
from unbraid.pipeline.stored import stored
from unbraid.pipeline.vaes import trained_vae
from unbraid.report import plots, scores
from unbraid.report.display import changed, plain, quoted, say, show_marked, show_source, show_table
from unbraid.report.style import GREY, colour, panels, styled
from unbraid.runtime import english

# %% tags=["setup"]
run = Run("11_steering", profile, settings, out)
own, seed, device = run.settings.steering, run.settings.seed, run.settings.device
run = run.but({"scoring.grouping": own.grouping, "scoring.reading": "extent"})
corpus, grouping = load_corpus(run), resolve_grouping(own.grouping)

# %% [markdown]
# ## The extent VAE
#
# This is supervision, and no discovery. A **tagger** learns from labelled definitions which factor each word belongs
# to. From then on it stands in for the labels, so all the rest can learn from unlabelled text. The code has two parts,
#
# $$z = (e_1, \dots, e_K,\; b_1, \dots, b_{K+1}), \qquad e_k = [n_k > 0] + [n_k > s_k].$$
#
# The tagger gives $n_k$ words to factor $k$, and $s_k$ is the most that counts as short. So the **extent** $e_k$ is 0, 1
# or 2, for absent, short or long. The **block** $b_k$ sums up that factor's words, and the last block holds those of no
# factor. Only the blocks have noise and pay KL.

# %%
show_source(ExtentVAE.content)
labelled = corpus.train.iloc[: own.labels]
trained = stored_extent_vae(run, corpus, stored_tagger(run, labelled))
model = unbraid.load(trained.folder, device)
folder = run.folder / "models" / f"steering-{corpus.name}-labels{len(labelled)}-seed{seed}"
model.save(folder, overwrite=True)

# %% [markdown]
# Here are the extents of one definition, worked out from the tagger's answer, beside the start of its code.

# %%
toy = "a small bird that lives in the forests of Africa"
(tags,), (code,) = model.tag([toy]), model.encode(pd.DataFrame({"text": [toy]}))
n, s = np.array([tags.count(factor) for factor in grouping]), model.short.cpu().numpy()
steps = {"n": n, "s": s, "e": (n > 0) * 1 + (n > s), "z": code[: len(grouping)]}
show_table(pd.DataFrame([tags], ["factor"], toy.split()).fillna(""))
show_table(pd.DataFrame(steps, [*grouping]).T, digits=0)

# %% [markdown]
# The decoder writes whole words, span by span. It sees the block of the open span, and which factors are still due.
# Some blocks are emptied in training, so it learns to invent a span when $e_k$ asks for one that $b_k$ does not
# describe. To **steer** is to set one $e_k$ and decode. Below, each takes its three values in turn, and the words that
# are not in the model's own reconstruction are marked. A text that runs on is cut short.


# %%
def show_steering(text):
    text = text if isinstance(text, str) else " ".join(text)
    code = model.encode(pd.DataFrame({"text": [text]}))
    how = {"retries": 0, "max_pieces": len(text.split()) + 20}
    (written,), rows = model.decode(code, **how), []
    for k, factor in enumerate(grouping):
        turned = np.tile(code, (3, 1))
        turned[:, k] = 0, 1, 2
        rows.append([plain(factor), *(changed(t, written) for t in model.decode(turned, **how))])
    say(f"{quoted(text)} is reconstructed as {quoted(written)}.")
    show_marked(rows, ["factor", *EXTENTS])


show_steering(toy)

# %% [markdown]
# ## Is it disentangled?
#
# The metrics are those of notebook 5, under the `extent` reading, and the plain VAE is that of notebook 2. But our
# $e_k$ are **supervised to equal the factors, so a high MIG shows little**: only that the tagger is good, and that the
# blocks do not repeat what it found. Three more codes say what a score is worth.
#
# - `tagger_counts` is the simplest method that could work: the tagger's $n_k$, used directly as the code, with no VAE.
# - `role_counts`, the true count of each role, is notebook 5's **ceiling**, since the factors are computed from it. No
#   code can know more of them. One can still score higher, as the ceiling spreads a factor over several roles' dimensions.
# - `factor_counts` is that ceiling with each factor's roles added up. It is what a perfect tagger would give.


# %%
@stored
def encoded(model, definitions):
    return model.encode(definitions)


@stored
def tagger_counts(tagger, definitions):
    return np.array([[*map(tags.count, tagger.factors)] for tags in tagger.tag(definitions)])


def scored(name, codes, labels=None):
    found = code_scores(
        run, corpus, sha256(codes.tobytes()).hexdigest(), lambda: codes.astype(float)
    )
    return found.assign(model=name, labels=labels)


def tagger_scores(labels):
    tagger = unbraid.load(stored_tagger(run, corpus.train.iloc[:labels]).folder, device)
    return scored("tagger_counts", tagger_counts(tagger, corpus.test[["text"]]), labels)


# %%
rival = trained_vae(run, corpus, "vae", keep=False)
models = {"vae": rival.model, "extent_vae": model}
codes = {name: encoded(each, corpus.test[["text"]]) for name, each in models.items()}
fresh = encoded(model.untrained(seed), corpus.test[["text"]])
true_counts = [
    [sum(map(r.count, f)) for f in grouping.values()] for r in corpus.test["roles"].map(list)
]
main = [
    scored("vae", codes["vae"], 0),
    scored("extent_vae, untrained", fresh / fresh.std(axis=0).mean(), 0),
    scored("extent_vae", codes["extent_vae"], len(labelled)),
    tagger_scores(len(labelled)),
    scored("role_counts", role_counts(corpus.test)),
    scored("factor_counts", np.array(true_counts)),
]
main = pd.concat(main, ignore_index=True)
say(f"On {len(corpus.test):,} test definitions, with 95% intervals:")
show_table(scores.with_intervals(main, ["mig", "disentanglement", "z_diff", "explicitness"]))

# %% [markdown]
# In a disentangled code, each row below has one dark cell. The extent VAE's should be at the far left. A block shows as
# a paler band, since its words also tell whether the factor is there, and MIG counts that against it.

# %%
factors = held_out_factors(run, corpus)
information = {name: mutual_information(each, factors).T for name, each in codes.items()}
run.figure(
    "information",
    plots.heat_maps(information, "dimension", "factor", "mutual information, nats", digits=None),
    f"What each dimension says about each factor, in {len(factors):,} test definitions. One seed.",
)

# %% [markdown]
# ## How many labels does it take?
#
# Labels reach the model through the tagger alone, so the curve needs no decoder: a tagger is trained on the first so many
# definitions, and its counts are scored. `params/11_steering/few_labels.yaml` steers with such a tagger.


# %%
@styled
def labels_figure(curve, main):
    figure, axes = panels(2, size=(8, 3.2), sharey=True)
    for ax, metric in zip(axes, ["mig", "disentanglement"], strict=True):
        rows = pd.concat([curve, main]).query("metric == @metric").set_index("model")
        for name, ink in {"tagger_counts": GREY, "extent_vae": colour("extent_vae")}.items():
            at = rows.loc[[name]]
            bars = [at["value"] - at["low"], at["high"] - at["value"]]
            ax.errorbar(at["labels"], at["value"], bars, fmt="o-", color=ink, label=name)
        for name, style in {"vae": "-", "role_counts": "--", "factor_counts": ":"}.items():
            ax.axhline(rows.loc[name, "value"], color=colour(name), ls=style, lw=1, label=name)
        ax.set(xlabel="labelled definitions", ylabel=metric, xscale="log", ylim=(0, 1.03))
        ax.xaxis.set(major_formatter="{x:,.0f}", minor_formatter="")
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    return figure


# %%
curve = [tagger_scores(size) for size in sorted({*own.label_sizes}) if size < len(labelled)]
curve = pd.concat([main.head(0), *curve])
caption = (
    f"Scores on {len(corpus.test):,} test definitions, with 95% intervals over them. One seed."
)
run.figure("labels", labels_figure(curve, main), caption + " The broken lines are the ceilings.")
counted = pd.concat([curve, main]).query("model == 'tagger_counts'").astype({"labels": int})
show_table(counted.pivot_table("value", "labels", "metric")[["mig", "disentanglement"]], digits=2)

# %% [markdown]
# ## Does the decoder obey?
#
# This is the test that counts cannot take, as they write nothing. A factor's dimension is set to present in definitions
# whose reconstruction lacks that factor, and to absent in those that have it. None of the plain VAE's dimensions has a
# name, so it is steered by the one that says most about the factor on validation, three standard deviations from its mean.


# %%
def found_dials(codes, factors):
    """By factor: its dimension, and the values that stand for absent and for present."""
    dials = {}
    for name, has in factors.ne("absent").items():
        if has.nunique() == 2:
            best = int(np.argmax(mutual_information(codes, has.to_frame())))
            z = codes[:, best]
            reach = 3 * z.std() * np.sign(z[has].mean() - z[~has].mean())
            dials[name] = best, *np.round([z.mean() - reach, z.mean() + reach], 2).tolist()
    return dials


@stored
def written(model, codes, pos, grouping, decoding, labeller):
    """Each code's text, and the extent that our labeller finds for each factor in it."""
    texts, pos = (
        model.decode(codes, **decoding),
        [p if p in ("noun", "verb") else None for p in pos],
    )
    roles = pd.DataFrame(map(vars, unbraid.label_roles([text or "." for text in texts], pos)))
    extents = factor_values(roles.assign(pos=pos), grouping, min_count=0)
    return extents.set_axis(pd.Index(texts, name="written text"))


# %% [markdown]
# There are two judges. Our **labeller** reads the new text: it has `obeyed` if the factor has come or gone, and
# `all_others_stay` if every other extent is as before. But the labeller taught the tagger, and shares its habits with it.
# So the second judge knows no roles and only compares **words**. An edit is `minimal` if adding a factor only adds words,
# or removing it only removes some, articles aside. `both` is the share that is obeyed and minimal.


# %%
def minimal(before, after, adding):
    old, new = (
        [w for w in re.findall(r"\w+", t.lower()) if w not in ("a", "an", "the")]
        for t in (before, after)
    )
    fewer, more = (old, new) if adding else (new, old)
    rest = iter(more)
    return len(fewer) < len(more) and all(word in rest for word in fewer)


def judged(before, after, factor, adding):
    """Of one edit, from the rows that `written` gives."""
    obeyed, small = (after[factor] != "absent") == adding, minimal(before.name, after.name, adding)
    stay = (before == after).drop(factor).all()
    return {"obeyed": obeyed, "all_others_stay": stay, "minimal": small, "both": obeyed and small}


# %%
def edits(name, dials, **decoding):
    how = grouping, decoding, [LABELLER_VERSION, english.identity()]
    pool = codes[name][: 20 * own.edits]  # so many, since some factors are rare
    pos = corpus.test["pos"].to_numpy(object)[: len(pool)]
    before = written(models[name], pool, list(pos), *how)
    plan = pd.DataFrame(
        {"row": row, "factor": factor, "adding": adding, "dimension": dimension, "value": value}
        for factor, (dimension, *values) in dials.items()
        for adding, value in zip((False, True), values, strict=True)
        for row in np.flatnonzero(before[factor].eq("absent") == adding)[: own.edits]
    )
    turned = pool[plan["row"]]
    turned[plan.index, plan["dimension"]] = plan["value"]
    after = written(models[name], turned, list(pos[plan["row"]]), *how)
    rows = [
        judged(before.iloc[e.row], after.iloc[e.Index], e.factor, e.adding)
        for e in plan.itertuples()
    ]
    return pd.DataFrame(rows, pd.MultiIndex.from_frame(plan[["factor", "adding"]]), dtype=float)


# %%
def obeying(rows):
    """Every factor and direction counts alike."""
    groups = rows.groupby(["factor", "adding"])
    table = tidy(dict(groups.mean().mean()))
    margin = 1.96 * np.sqrt(groups.sem().pow(2).sum()).to_numpy() / groups.ngroups
    return table.assign(
        low=(table["value"] - margin).clip(0), high=(table["value"] + margin).clip(0, 1)
    )


# %% [markdown]
# Our decoding has two aids. With **bars**, an absent factor's span cannot be opened, and the text cannot end while a
# factor is due. With **retries**, a text is sampled again if the tagger finds other extents in it. That picks texts by
# the labeller's own pupil, so a gain from retries is to be believed only if it holds in `both`. The answer at the top,
# like the table of one definition above, has bars and no retries.

# %%
obedience, done = [], {}
if own.edits:
    valid = factor_values(corpus.valid, grouping, min_count=0)
    done["vae"] = edits("vae", found_dials(encoded(rival.model, corpus.valid[["text"]]), valid))
    named = {factor: (k, 0, 1) for k, factor in enumerate(grouping)}
    ways = {", no bars": {"enforce": False}, "": {"retries": 0}, ", retries": {}}
    done |= {f"extent_vae{way}": edits("extent_vae", named, **how) for way, how in ways.items()}
    obedience = [obeying(rows).assign(model=name) for name, rows in done.items()]
    say(f"Up to {own.edits} edits for each factor and direction, with 95% intervals:")
    show_table(scores.with_intervals(pd.concat(obedience, ignore_index=True), [*done["vae"]]))
    value = pd.concat(obedience).pivot_table("value", "metric", "model")
    gain = 100 * (value["extent_vae, retries"] - value["extent_vae"])
    say(
        f"Retries move `obeyed` by {gain['obeyed']:+.0f} points, and `both` by {gain['both']:+.0f}."
    )
    say("The extent VAE's, by factor and direction:")
    groups = done["extent_vae"].groupby(["factor", "adding"], sort=False)
    show_table(groups.mean().assign(edits=groups.size()), digits=2)
else:
    say("This section is off. It needs spaCy's model and `steering.edits` above zero.")

# %% [markdown]
# ## What it costs
#
# `bleu` compares reconstructions with their definitions, and `kl` is what a code holds, in nats, on validation. A code
# that holds more reconstructs better for that reason alone.


# %%
@stored
def reconstructed(model, definitions):
    return model.reconstruct(definitions)


sample, costs = corpus.test[["text"]].head(1000), {}
seen = {"vae": (rival, corpus.train), "extent_vae": (trained, corpus.train.iloc[: own.train_size])}
for name, (each, definitions) in seen.items():
    bleu = corpus_bleu(reconstructed(models[name], sample), [list(sample["text"])], force=True)
    costs[name] = {"bleu": bleu.score, "kl": each.history.nsmallest(1, "loss")["kl"].item()}
    costs[name] |= {"dimensions": models[name].latent_size, "trained_on": len(definitions)}
say(f"BLEU is on {len(sample):,} test definitions.")
show_table(pd.DataFrame.from_dict(costs, orient="index"), digits=1)

# %% [markdown]
# For the answer, one model leads another if their intervals do not overlap: on MIG, and on the edits that pass `both`
# judges. "Mostly" means that more than half of all edits do.


# %%
def verdict(mig, both=None):
    def leads(rows):
        return rows.loc["extent_vae", "low"] > rows.loc["vae", "high"]

    start = "Labels disentangle the code" if leads(mig) else "The code is not clearly disentangled"
    if both is None:
        return f"{start}; this run does not judge edits."
    if not leads(both):
        return f"{start}, and it steers no better than a plain VAE's."
    if both.loc["extent_vae", "value"] > 0.5:
        return f"{start}, and the decoder mostly obeys it."
    return f"{start}, and the decoder obeys it in part."


# %%
results = pd.concat([main, *obedience], ignore_index=True)
found = dict(iter(results.set_index("model").groupby("metric")))
mig = found["mig"]["value"]
sentences = [
    f"With {len(labelled):,} labelled definitions, our extent VAE scores {mig['extent_vae']:.2f} on MIG "
    f"from words alone, and the plain VAE {mig['vae']:.2f}. That shows little: its tagger's counts, "
    f"with no VAE, score {mig['tagger_counts']:.2f}. The ceiling, true counts, scores "
    f"{mig['role_counts']:.2f} by role and {mig['factor_counts']:.2f} by factor."
]
bars = {"Each factor has one dimension (MIG)": found["mig"].drop("extent_vae, untrained")}
if own.edits:
    obeyed, both = (found[metric]["value"] for metric in ("obeyed", "both"))
    sentences.append(
        f"Turning a dimension adds or removes its factor in {obeyed['extent_vae']:.0%} of edits, and "
        f"leaves the other words alone too in {both['extent_vae']:.0%}. The plain VAE manages "
        f"{obeyed['vae']:.0%} and {both['vae']:.0%}."
    )
    bars["An edit obeys, and leaves the other words"] = found["both"].loc[[*models]]

# %%
names = {"vae": "plain VAE", "extent_vae": "extent VAE", "tagger_counts": "its tagger's counts"}
names |= {"role_counts": "ceiling: counts by role", "factor_counts": "ceiling: counts by factor"}
run.finding(
    verdict(found["mig"], found.get("both")),
    *sentences,
    bars=bars,
    labels=names,
    form=[".2f", ".0%"][: len(bars)],
    caption=f"{len(corpus.test):,} test definitions"
    + (f", and up to {own.edits} edits for each factor and direction" if own.edits else "")
    + ", with 95% intervals. One seed.",
)

# %% [markdown]
# ## What this does not show
#
# Both judges see form alone. An invented span is a typical one, and seldom true, and a long one may repeat itself and
# still count. Edits are measured against the model's own reconstruction, and so small a code keeps the gist of a span and
# loses rare words. To edit a definition and keep its wording, see notebook 10; cutting and pasting spans is no rival here,
# since it has no code to turn. The labels are our labeller's, and all is from one seed.
#
# **Things to try.** In a new cell, steer a definition of your own. `unbraid.load` opens the run's `models/steering-…`
# folder, whose `steer` turns one dimension for any number of texts.
#
# ```python
# show_steering("a tool used for cutting wood")
# say(quoted(model.steer(["a large tree"], model.factors[-1], "short")[0]))
# ```

# %%
rest = [tidy(measures, model=name) for name, measures in costs.items()]
run.finish(pd.concat([results, curve, *rest]).assign(corpus=corpus.name))

# %% tags=["setup"]
opening.show(run)
