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
# This notebook reads the settings `seed`, `data`, `vae`, `training` and `latent`. To change one, type it in the
# parameters cell and run all cells again, as in `settings = {"latent.pairs": 50}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import re
import warnings
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from unbraid.definitions.factors import role_counts, role_pattern
from unbraid.definitions.latent import closest, line
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.finding import Claim
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.stored import stored
from unbraid.pipeline.vaes import trained_vae
from unbraid.report import style
from unbraid.report.display import changed, plain, quoted, say, show_marked, show_roles, show_table
from unbraid.report.scores import with_intervals

# %% tags=["setup"]
run = Run("04_latent_space", profile, settings, out)
corpus, seed, used = load_corpus(run), run.settings.seed, run.settings.latent

# %% [markdown]
# The models are those of notebooks 2 and 3. The label-fed (`dsr_vae`) and conditional (`cvae`) encoders read each
# definition's roles along with its words. The plain VAE (`vae`) and the one with separate posteriors read words alone.
# A few examples can be made to show anything, so ours are drawn at random among those of about eight words, and each
# kind is then measured over many.


# %%
@stored
def encoded(model, definitions):
    return model.encode(definitions)


kinds = [("vae", "joint"), ("dsr_vae", "joint"), ("dsr_vae", "separate"), ("cvae", "joint")]
trained = {t.name: t for t in (trained_vae(run, corpus, k, posterior=p) for k, p in kinds)}
models, test = {name: each.model for name, each in trained.items()}, corpus.test.head(10_000)
codes = {name: encoded(model, test) for name, model in models.items()}

readable = (test["text"].str.split().str.len() - 8).abs().nsmallest(max(4, len(test) // 4))
drawn = list(test.loc[readable.index].sample(4, random_state=seed).itertuples())

# %% [markdown]
# ## Moving one dimension (the paper's Table 2)
#
# A **traversal** holds every dimension of a code but one, and decodes as that one moves. If the dimension stands for
# one factor, only that part of the text should change. Here it is the dimension that varies most, moved in steps of its
# own standard deviation, so step 0 is the model's reconstruction. Each text highlights what is new since the one above
# it. The conditional VAE's decoder takes the roles that it decodes from the code.


# %%
def show_paths(paths, steps, title):
    columns = [map(changed, path, [path[0], *path]) for path in paths.values()]
    labels = [plain(f"{step:g}") for step in steps]
    show_marked(list(zip(labels, *columns, strict=True)), [title, *paths])


def show_traversal(definition, rank=0):
    paths, steps = {}, np.arange(-3, 4)
    for name, model in models.items():
        spread, z = codes[name].std(0), model.encode([definition]).repeat(len(steps), axis=0)
        dimension = np.argsort(-spread)[rank]
        z[:, dimension] += steps * spread[dimension]
        paths[name] = model.decode(z)
    show_paths(paths, steps, "step")


say(f"The definition is {quoted(drawn[0].text)}.")
show_traversal(drawn[0])

# %% [markdown]
# From one example each, the paper finds that the texts change in few places, and the conditional VAE's most
# locally. To measure that, each of many definitions has one of the sixteen most varied dimensions moved by three standard
# deviations, up or down. `changes_text` is how often anything happens. Where something does, `share_changed` is the
# share of the words that differ, and `in_one_place` is how often they form a single stretch while the rest stays.


# %%
def locality(before, after):
    old, new = before.split(), after.split()
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    same = sum(end - start for tag, start, end, _, _ in edits if tag == "equal")
    places = sum(tag != "equal" for tag, *_ in edits)
    return {
        "changes_text": float(places > 0),
        "share_changed": 1 - same / max(len(old), len(new)) if places else np.nan,
        "in_one_place": float(places == 1 and same > 0) if places else np.nan,
    }


@stored
def written_along(model, paths):
    return model.decode_paths(paths)


# %%
count, parts = min(used.pairs, len(test) // 2), []
for name, z in codes.items():
    rng, spread, moved = np.random.default_rng(seed), z.std(0), z[:count].copy()
    dimensions = rng.choice(np.argsort(-spread)[:16], count)
    moved[np.arange(count), dimensions] += rng.choice([-3, 3], count) * spread[dimensions]
    texts = written_along(models[name], np.stack([z[:count], moved], axis=1))
    parts.append(means(pd.DataFrame(locality(*pair) for pair in texts), **trained[name].columns))
show_table(with_intervals(pd.concat(parts), ["changes_text", "share_changed", "in_one_place"]))
say(f"These are means over {count:,} test definitions, with 95% intervals.")

# %% [markdown]
# The measures must be read together: a model that ignores its dimensions is never caught changing too much.
#
# ## From one definition to another (the paper's Table 3)
#
# Between the posterior means $z_1$ and $z_2$ of two definitions lies the line
#
# $$z_t = (1 - t)\, z_1 + t\, z_2, \qquad t = 0, 0.1, \dots, 1.$$


# %%
def show_line(first, second):
    paths, t = {}, np.linspace(0, 1, 11)
    for name, model in models.items():
        z1, z2 = model.encode([first, second])
        paths[name] = model.decode(np.outer(1 - t, z1) + np.outer(t, z2))
    show_paths(paths, t, "t")


say(f"From {quoted(drawn[1].text)} to {quoted(drawn[2].text)}.")
show_line(drawn[1], drawn[2])

# %% [markdown]
# A smooth path takes small steps, and none that it must later undo. Let the distance between two texts be the number of
# words to take out or put in. `directness` is the distance between the ends over the sum of the steps: 1 if no word
# appears that belongs to neither end. `largest_step` is the longest step over the distance between the ends: 0.1 for ten
# even steps, and 1 for a single jump. A toy shows why both are needed.


# %%
def smoothness(path):
    bags = [Counter(re.findall(r"\w+", text.lower())) for text in path]
    direct, *steps = (((a - b) + (b - a)).total() for a, b in pairwise([bags[-1], *bags]))
    return {
        "directness": direct / sum(steps) if direct else np.nan,
        "largest_step": max(steps) / direct if direct else np.nan,
        "texts_on_path": len(set(path)),
    }


middles = {"gradual": "a red fish", "one jump": "a red bird", "detour": "the old tree"}
toys = {name: smoothness(["a red bird", text, "a small fish"]) for name, text in middles.items()}
show_table(pd.DataFrame(toys).T, digits=2)

# %%
for name, z in codes.items():
    paths = written_along(models[name], line(z[:count], z[count : 2 * count], 10))
    parts.append(means(pd.DataFrame(map(smoothness, paths)), **trained[name].columns))
moves = pd.concat(parts).assign(control="none")
show_table(with_intervals(moves, ["directness", "largest_step", "texts_on_path"]))
say(f"These are means over {count:,} pairs of test definitions, with 95% intervals.")

# %% [markdown]
# ## The whole space (the paper's Figure 4, Figure 6)
#
# The paper colours each definition by its differentia, from all quality to all event, and reads the clusters as evidence
# of disentanglement. Both projections start from the first fifty principal components of the codes.


# %%
@stored
def projected(codes, method, seed):
    reduced = PCA(min(50, *codes.shape), random_state=seed).fit_transform(codes)
    if method == "t-SNE":
        start = "pca" if reduced.shape[1] > 1 else "random"
        tsne = TSNE(perplexity=min(30, len(codes) / 4), max_iter=500, init=start, random_state=seed)
        return tsne.fit_transform(reduced)
    with warnings.catch_warnings(action="ignore"):  # UMAP's, on options that we do not use
        from umap import UMAP

        # Exact neighbours: UMAP's own search takes longer to compile than this takes to run.
        near = closest(reduced, reduced, min(15, len(codes) - 1))
        umap = UMAP(near[0].shape[1], precomputed_knn=near, random_state=seed, n_jobs=1)
        return umap.fit_transform(reduced)


# %%
@style.styled
def points_figure(points, event_share, method):
    figure, axes = style.panels(2, 2, size=(8.4, 6.6))
    inks = LinearSegmentedColormap.from_list("", [style.RED, "#8E6BB0", style.BLUE])
    dots = {"cmap": inks.with_extremes(bad="#CCCCCC"), "vmin": 0, "vmax": 1, "plotnonfinite": True}
    for ax, (name, xy) in zip(axes, points.items(), strict=True):
        shown = ax.scatter(*xy.T, min(14, 15_000 / len(xy)), event_share, linewidths=0, **dots)
        ax.set(title=name, xticks=[], yticks=[], xlabel=f"{method} 1", ylabel=f"{method} 2")
    bar = figure.colorbar(shown, ax=axes, ticks=[0, 0.5, 1], shrink=0.5)
    bar.set_ticklabels(["quality", "both", "event"])
    return figure


some = test["roles"].head(used.projected).map(Counter)
quality, event = (some.str[f"DIFFERENTIA-{kind}"].fillna(0) for kind in ("QUALITY", "EVENT"))
for method in used.projections:
    points = {name: projected(z[: len(some)], method, seed) for name, z in codes.items()}
    run.figure(
        method.lower(),
        points_figure(points, event / (quality + event), method),
        f"{method} of {len(some):,} test definitions (the paper has 9,370), coloured by the share of "
        "the differentia's words that are an event. Grey ones have no differentia. One seed.",
    )

# %% [markdown]
# ## Measuring the clusters
#
# Such pictures keep neighbours together and little else: the sizes of the clusters and the gaps between them mean
# nothing. What they suggest can be measured in the code itself. A definition's **pattern** is its roles in order, and
# its **purity** is the share of its ten nearest neighbours that have the same pattern. Here are some neighbours.


# %%
@stored
def neighbours(codes):
    search = NearestNeighbors(n_neighbors=min(10, len(codes) - 1)).fit(codes)
    return search.kneighbors(return_distance=False)  # none is its own neighbour


patterns = test["roles"].map(role_pattern).to_numpy()


def purity_of(codes):
    return (patterns[neighbours(codes)] == patterns[:, None]).mean(1)


show_roles(drawn[3:])
for name in ("vae", "cvae"):
    say(f"Its nearest three in `{name}`:")
    show_roles(test.iloc[neighbours(codes[name])[drawn[3].Index, :3]])

# %% [markdown]
# The pattern is computed from the roles, and two of the encoders are handed the roles. So pure neighbourhoods may show
# only that a code kept what it was given. Three controls tell learning from that leakage. The **untrained** encoder has
# fresh weights. On **words alone**, a trained encoder has its roles withheld. And `role_counts` is no model, just the
# number of words with each role. We call it a **ceiling**, because it is made of the very labels that are scored. It
# is not a bound: a count has lost the order of the roles, and a code that keeps the order can pass it.

# %%
counted = {"model": "role_counts", "corpus": corpus.name}
spaces = [(counted, "role_counts", role_counts(test))]
for name, model in models.items():
    columns = trained[name].columns
    spaces.append((columns, "none", codes[name]))
    spaces.append((columns, "untrained", encoded(model.untrained(seed), test)))
    if model.reads_roles:
        spaces.append((columns, "roles_withheld", encoded(model, test[["text"]])))

sizes = pd.Series(patterns).value_counts()
chance = (sizes * (sizes - 1)).sum() / (len(test) * (len(test) - 1))
purity = pd.concat(
    means(pd.DataFrame({"purity": purity_of(z)}), floor=chance, **columns, control=control)
    for columns, control, z in spaces
)
heads = {"none": "as it is", "untrained": "untrained", "roles_withheld": "words alone"}
rows = purity.assign(metric=purity["control"].map(heads).fillna("as it is"))
show_table(with_intervals(rows, list(heads.values())).assign(chance=f"{chance:.2f}"))
say(f"This is the mean purity of {len(test):,} test definitions, with 95% intervals.")

# %% [markdown]
# ## The paper's claim
#
# It is *replicated* if both models that are handed the roles, as the paper's account of training has it, are purer than
# the plain VAE by more than their intervals, and *in part* if one is. The answer at the top also says whether either
# keeps half of its lead on words alone, or any clear lead at all.


# %%
def above(ours, theirs):
    """1 or −1 where the intervals are apart, and otherwise 0."""
    return int(ours["low"] > theirs["high"]) - int(ours["high"] < theirs["low"])


def verdict(signs, leads, leads_on_words, signs_on_words):
    if max(signs) < 0:
        return "not replicated", "Supervised codes cluster by their roles less than plain ones do."
    if max(signs) == 0:
        return "inconclusive", "This run cannot tell whether supervised codes cluster by role."
    which = "Supervised" if min(signs) > 0 else "Some supervised"
    each = zip(signs, leads, leads_on_words, strict=True)
    kept = any(sign > 0 and on_words >= lead / 2 for sign, lead, on_words in each)
    how = "mostly" if max(signs_on_words) > 0 else "only"
    how = "even from words alone" if kept else f"but {how} when the encoder is handed those roles"
    judged = "replicated" if min(signs) > 0 else "in part"
    return judged, f"{which} codes cluster by their roles, {how}."


# %%
by = {control: own.set_index("name") for control, own in style.named(purity).groupby("control")}
own, words, ceiling = by["none"], by["roles_withheld"], by["role_counts"].iloc[0]
pure, alone, fresh = own["value"], words["value"], by["untrained"]["value"]
fed = ["dsr_vae", "cvae"]
signs, on_words = ([above(rows.loc[name], own.loc["vae"]) for name in fed] for rows in (own, words))
judged, headline = verdict(signs, pure[fed] - pure["vae"], alone[fed] - pure["vae"], on_words)
claim = Claim(
    source="Carvalho et al.",
    claim="Supervised codes cluster by their roles",
    published="t-SNE and UMAP plots",
    found=f"purity {pure['vae']:.2f} → {pure['dsr_vae']:.2f} (label-fed), {pure['cvae']:.2f} "
    f"(conditional); on words alone {alone['dsr_vae']:.2f}, {alone['cvae']:.2f}; untrained "
    f"{fresh['dsr_vae']:.2f}, {fresh['cvae']:.2f}; separate posteriors "
    f"{pure['dsr_vae (separate)']:.2f}; role counts {ceiling['value']:.2f}",
    verdict=judged,
    value=pure["dsr_vae"] - pure["vae"],
)
show_table(pd.DataFrame([dict(claim)]).drop(columns=["source", "value"]), index=False)

# %%
names = {"vae": "plain VAE", "dsr_vae": "label-fed VAE", "cvae": "conditional VAE"}
passing = [f"the {names[name]} passes" for name in fed if above(own.loc[name], ceiling) > 0]
passed = "both pass" if len(passing) == 2 else "".join(passing) or "neither clearly passes"
no_roles = pd.concat([own.loc[["vae", "dsr_vae (separate)"]], words]).drop(columns="model")
run.finding(
    headline,
    f"Of a definition's nearest neighbours, {pure['vae']:.0%} have its pattern of roles in the plain "
    f"VAE, {pure['dsr_vae']:.0%} in the label-fed VAE and {pure['cvae']:.0%} in the conditional VAE; "
    f"chance is {chance:.0%}.",
    f"On words alone, those two get {alone['dsr_vae']:.0%} and {alone['cvae']:.0%}; with the roles "
    f"and no training, {fresh['dsr_vae']:.0%} and {fresh['cvae']:.0%}.",
    f"Counting the roles, with no model, gives {ceiling['value']:.0%}, a ceiling that {passed}.",
    bars={
        "Same pattern nearby, when given the roles": pd.concat([own.loc[fed], by["role_counts"]]),
        "Same pattern nearby, from words alone": no_roles,
    },
    labels=names | {"dsr_vae (separate)": "separate posteriors", "role_counts": "role counts"},
    caption=f"Purity of {len(test):,} test definitions, with 95% intervals, for one seed.",
    claims=[claim],
)

# %% [markdown]
# ## What this does not show
#
# Intervals are over definitions, for one trained model of each kind. Notebook 5 has several seeds, and twins trained on
# shuffled roles. An encoder that reads roles never met a definition without them in training, so words alone are a hard
# test for it; the model with separate posteriors is the one that was trained that way. The ends of a path are what the
# model decodes, so one that reconstructs poorly has a shorter way to go, between two vague texts. And distances count
# words, not meanings.
#
# **Things to try.** In a new cell, move the second most varied dimension, or walk between definitions of your own. Plain
# strings are encoded from their words alone. Each model can also add and subtract codes, and draw from its prior.
#
# ```python
# show_traversal("a small tree with white flowers", rank=1)
# show_line("a small bird of Africa", "a tool for cutting wood")
# (text,) = models["vae"].arithmetic(["a small bird"], minus=["a small tree"], plus=["a large tree"])
# show_table(pd.DataFrame({"text": [text, *models["cvae"].sample(3)]}))
# ```
#
# ## Reference
#
# Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for natural
# language definitions. *Findings of EACL*.

# %%
run.finish(moves, purity)

# %% tags=["setup"]
opening.show(run)
