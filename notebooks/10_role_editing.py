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
# hawk *of Africa*" by changing one part of it. We build a VAE for that, and set it beside the published VAEs and
# beside cutting and pasting the words.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data`, `editing`, `role_vae`, `vae`, `training`, `scoring.min_count` and
# `defining.model.model`. To change one, type it in the parameters cell and run all cells again, as in
# `settings = {"editing.pairs": 100}`. `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import re
from collections import Counter

import numpy as np
import pandas as pd
import torch
from rapidfuzz.distance import LCSseq
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

import unbraid
from unbraid.definitions.batches import read_items
from unbraid.definitions.factors import factor_values
from unbraid.definitions.measures.fluency import Judge
from unbraid.definitions.prompting import rewriting, writer
from unbraid.definitions.splicing import HEAD, labelled, mend_articles, replaced, splice
from unbraid.metrics import mutual_information

# %% tags=["setup"]
from unbraid.pipeline.corpus import load_corpus, specialist_glossary
from unbraid.pipeline.definitions.editing import saved_role_vae
from unbraid.pipeline.run import Run, means, tidy
from unbraid.pipeline.stored import stored
from unbraid.pipeline.vaes import trained_vae
from unbraid.report import display
from unbraid.report.display import changed, plain, quoted, say, show_marked, show_table

run = Run("10_role_editing", profile, settings, out)
own, seed, device = run.settings.editing, run.settings.seed, run.settings.device
corpus = load_corpus(run)

# %% [markdown]
# ## The role VAE
#
# The label-fed VAE of notebook 2 is handed the roles, and may put them anywhere in its code. The role VAE,
# which is ours, reads **only words**, and its code has a **block** for each factor, or group of roles. Labels serve
# only in training, to teach a **tagger** which block each word goes to.

# %% tags=["setup"]
display.show_diagram("role_vae", "The role VAE swaps a location. Four more blocks are not drawn.")

# %% [markdown]
# A block is a queue of slots. A span fills one slot with its place in the definition, and one with a learned
# codeword $c(w)$ for each of its sub-word pieces. One more dimension a factor holds its extent $e$: absent,
# short or long. Those values make the mean of the posterior $q(z \mid x) = \mathcal{N}(\mu(x), I)$, whose KL from
# $\mathcal{N}(0, I)$ is $\tfrac12 \lVert \mu(x) \rVert^2$. So an empty slot is free, and a codeword costs the more the
# further it stands out of the noise. The objective adds two terms to the usual two: the tagger's likelihood of the
# factors $r$, and the decoder's when it is shown only the extents, which serves as a prior to sample from.
#
# $$\mathcal{L} = \mathbb{E}_q \log p(x \mid z) - \lambda\, \mathrm{KL} + \log q(r \mid x) + \log p(x \mid e).$$
#
# The decoder is a language model. Between spans it chooses the next block, and within one it adds to each piece's
# logit the evidence of that block's next slot $u$. That starts as Bayes' rule, and training adjusts its terms:
#
# $$\log \frac{\mathcal{N}(u; c(w), I)}{\mathcal{N}(u; 0, I)} = u \cdot c(w) - \tfrac12 \lVert c(w) \rVert^2.$$
#
# Here is that evidence alone, reading the first slots of a location block. The model is the one that ships with Unbraid.

# %%
shipped = unbraid.load("role_vae", "cpu")
hawk = "a large hawk of the northern hemisphere that feeds on rodents"
tree = "a small tree of tropical Africa"
z, donated = shipped.encode([hawk, tree])
block = shipped.block("location")

u = z[block[1:]].reshape(-1, shipped.settings.slot_size)[1:4]  # past the extent and the place
c = shipped.codebook.codewords(torch.arange(len(shipped.pieces))).detach().numpy()
evidence = u @ c.T - (c**2).sum(1) / 2
best = shipped.pieces.join(evidence.argmax(1)[:, None].tolist())
show_table(pd.DataFrame({"best piece": best, "nats": evidence.max(1)}), digits=1, index=False)

# %% [markdown]
# A **swap** gives a definition one factor of another, the **donor**. On the code, it is one assignment:

# %%
z[block] = donated[block]
show_marked([[changed(text, hawk)] for text in shipped.decode([z])])

# %% [markdown]
# The same tagger allows two ways that need no decoder. A **splice** cuts its span out, and pastes the donor's in.
# **`swap`**, which is what users call, first widens the spans to whole phrases, and makes number agree by rules of
# grammar. Where it cannot, it leaves the edit unmade and says why.


# %%
def edits(model, texts, donors, factor):
    codes = [model.encode(model.examples(each)) for each in (texts, donors)]
    spans = zip(model.tagged(texts), model.tagged(donors), strict=True)
    swaps = model.edit("swap", texts, donors, factor)
    written = {"role_vae": model.decode(model.swap_codes(*codes, factor))}
    written["splice"] = [splice(*pair, factor) for pair in spans]
    written["swap"] = [str(each) if each.made else None for each in swaps]
    return pd.DataFrame(written | {"reason": [each.reason for each in swaps]})


def show_edits(rows):
    def cell(row, way):
        return changed(row[way], row.text) if pd.notna(row[way]) else plain(f"({row.reason})")

    given, ways = ["factor", "text", "donor"], ["role_vae", "splice", "swap"]
    cells = [[*map(plain, row[given]), *(cell(row, w) for w in ways)] for _, row in rows.iterrows()]
    show_marked(cells, [*given, "decoder", *ways[1:]])


# %%
def show_swap(text, donor, factor, model=shipped):
    text, donor = (" ".join(words) for words, _ in read_items([text, donor]))
    show_edits(edits(model, [text], [donor], factor).assign(text=text, donor=donor, factor=factor))


show_swap(hawk, "small trees that grow in swamps", "event")

# %% [markdown]
# The tagger gives *swamps* another role than the words before it, so the decoder and the splice bring only those, and
# stop at *in*. That is what `swap` widens its spans for.

# %% [markdown]
# ## The swap test
#
# For each factor we draw pairs of test definitions that both have it, in different words. The judge knows the
# labeller's spans. A swap is **clean** if each of the donor's spans stands unbroken, and what is left is the rest of the
# text, in order. Two softer measures are the shares of the donor's words that arrive, and of the rest that stay in
# order. Articles and conjunctions do not count, since they come and go with their spans.


# %%
def words(text):
    return tuple(re.findall(r"\b(?!(?:an?|the|and|or)\b)\w+", text.lower()))


def spans_of(cut, factor):
    return [words(cut.words(span)) for span in cut.of(factor)]


def judge(text, donor, factor, written):
    rest = words(replaced(text, [(span.start, span.end, " ") for span in text.of(factor)]))
    output, given = words(written), spans_of(donor, factor)
    left = {output}
    for span in given:
        ends = [(each, i, i + len(span)) for each in left for i in range(len(each) + 1)]
        left = {each[:i] + each[j:] for each, i, j in ends if each[i:j] == span}
    wanted, spare = Counter(sum(given, ())), Counter(output) - Counter(rest)
    return {
        "clean": float(rest in left),
        "donor_words": (wanted & spare).total() / wanted.total(),
        "rest_in_order": LCSseq.similarity(rest, output) / len(rest) if rest else 1.0,
    }


# %%
def draw_pairs(definitions, grouping, count, seed):
    """For each factor that has any, a table of texts and a table of their donors."""
    table, rng, pairs = definitions[["text", "tokens", "roles"]], np.random.default_rng(seed), {}
    cuts = labelled(table, grouping)
    for factor in grouping:
        bags = [set().union(*spans_of(cut, factor)) for cut in cuts]
        rows = rng.permutation([row for row, bag in enumerate(bags) if bag])
        drawn = zip(rows, np.roll(rows, 1), strict=True)
        if found := [(a, b) for a, b in drawn if bags[a] - bags[b] and bags[b] - bags[a]]:
            pairs[factor] = [table.iloc[side] for side in np.transpose(found[:count])]
    return pairs


def cut_pairs(pairs, grouping):
    cuts = {factor: [labelled(side, grouping) for side in pairs[factor]] for factor in pairs}
    return [(*pair, factor) for factor in pairs for pair in zip(*cuts[factor], strict=True)]


def judged(cuts, written):
    return pd.DataFrame(judge(*pair, text) for pair, text in zip(cuts, written, strict=True))


# %%
@stored
def role_edits(model, pairs):
    return pd.concat([edits(model, *pairs[factor], factor) for factor in pairs], ignore_index=True)


saved = saved_role_vae(run)
ours, short = saved or trained_vae(run, corpus, "role_vae").model, corpus.up_to(own.test_words)
pairs = draw_pairs(short.test, ours.grouping, own.pairs, seed)
if not (cuts := cut_pairs(pairs, ours.grouping)):
    raise unbraid.InputError("No two test definitions have a factor to swap. Give more of them.")
swaps = role_edits(ours, pairs)
swaps[["text", "donor", "factor"]] = [(text.text, donor.text, f) for text, donor, f in cuts]
swaps["ceiling"] = [splice(*pair) for pair in cuts]
say(
    f"This run tests {f'the saved model {quoted(own.model)}' if saved else 'a model that it trained'} "
    f"on {len(swaps):,} pairs of up to {own.test_words} words. One of each factor, drawn at random:"
)
show_edits(swaps.groupby("factor", sort=False).sample(1, random_state=seed))

# %% [markdown]
# The published VAEs have no blocks, so for each factor they get the best of six ways to swap, chosen on validation
# pairs. Three **copy** from the donor the dimensions that say most about the factor. Three **move** the code by a
# multiple of the difference that the two spans' words make to it, by a ridge regression on training definitions. The
# conditional VAE is also told the roles that the result should have.


# %%
def factor_words(definitions, grouping, factors):
    return [
        Counter(f"{f} {word}" for f in factors for span in spans_of(cut, f) for word in span)
        for cut in labelled(definitions, grouping)
    ]


def swapped_roles(texts, donors, moved):
    for (_, old), (_, new) in zip(read_items(texts), read_items(donors), strict=True):
        at = [role in moved for role in old].index(True)
        yield old[:at] + [r for r in new if r in moved] + [r for r in old[at:] if r not in moved]


# %%
def swapper(model, train, grouping, min_count):
    codes, bags = model.encode(train), DictVectorizer()
    information = mutual_information(codes, factor_values(train, grouping, "content", min_count))
    ridge = Ridge(solver="sparse_cg", tol=1e-3)
    ridge.fit(bags.fit_transform(factor_words(train, grouping, grouping)), codes)

    def swap(pair, factor, way, amount):
        z = model.encode(pair[0])
        if way == "copy":
            best = information[factor].nlargest(max(1, round(amount * z.shape[1]))).index
            z[:, best] = model.encode(pair[1])[:, best]
        else:
            old, new = (bags.transform(factor_words(side, grouping, [factor])) for side in pair)
            z += amount * (ridge.predict(new) - ridge.predict(old)).reshape(z.shape)
        roles = [[*swapped_roles(*pair, grouping[factor])]] if model.kind == "cvae" else []
        return model.decode(z, *roles)

    return swap


# %%
@stored
def rival_edits(model, train, tuning, pairs, grouping, min_count):
    swap, tables = swapper(model, train, grouping, min_count), []
    ways = [("move", 1), ("move", 2), ("move", 4), ("copy", 0.06), ("copy", 0.25), ("copy", 0.5)]
    for factor, pair in pairs.items():
        merits = [0]  # a factor with no validation pairs takes the first way
        if factor in tuning:
            cuts = cut_pairs({factor: tuning[factor]}, grouping)
            tried = [judged(cuts, swap(tuning[factor], factor, *way)).mean() for way in ways]
            merits = [each["donor_words"] * each["rest_in_order"] for each in tried]
        way = ways[np.argmax(merits)]
        tables.append(pd.DataFrame({"written": swap(pair, factor, *way), "way": str(way)}))
    return pd.concat(tables, ignore_index=True)


rivals = {kind: trained_vae(run, corpus, kind, keep=False).model for kind in ("vae", *own.rivals)}
tuning = draw_pairs(short.valid, ours.grouping, max(2, own.pairs // 5), seed)
train = corpus.train[["text", "tokens", "roles", "pos"]].head(20_000)
least = run.settings.scoring.min_count
for kind, model in rivals.items():
    swaps[kind] = rival_edits(model, train, tuning, pairs, ours.grouping, least)["written"]

# %% [markdown]
# **A splice passes this test by construction** wherever its spans are the judge's. So the splice of the *labelled*
# spans is a ceiling, and no rival. The splice of the tagger's spans says how well the tagger agrees with the labeller,
# and the gap from there to the role VAE is what its decoder loses. The test is hard on `swap`, whose every repair, such
# as *grow* to *grows*, counts as a fault, as does an edit that it leaves unmade.
#
# Fluency is a measure that copying does not win by itself. It is judged by a language model that picks none of the
# texts: perplexity is the geometric mean over texts, and lower is better. Every method has its "a" and "an" mended.


# %%
@stored
def surprise(texts, judge_name, device):
    """Each text's nats a token."""
    return np.divide(*Judge(judge_name, device).costs(texts))


def nats_of(table):
    texts = sorted(table.stack().dropna().unique())
    return table.map(dict(zip(texts, surprise(texts, own.judge, device), strict=True)).get)


def perplexities(logs, **columns):
    rows = means(logs.astype(float), **columns)
    return rows.assign(**np.exp(rows[["value", "low", "high"]]))


def show_intervals(rows):
    form = "{0[value]:.{1}f} ({0[low]:.{1}f} to {0[high]:.{1}f})".format
    cells = rows.apply(lambda row: form(row, 0 if row.metric == "perplexity" else 2), axis=1)
    cells = cells.str.removesuffix(" (nan to nan)").set_axis([rows["model"], rows["metric"]])
    show_table(cells.unstack().loc[rows["model"].unique(), rows["metric"].unique()].rename(NAMES))


# %%
NAMES = {"ceiling": "splice, labelled spans", "splice": "splice, tagger's spans", "swap": "swap"}
NAMES |= {"role_vae": "role VAE", "vae": "plain VAE", "dsr_vae": "label-fed VAE"}
NAMES |= {"cvae": "conditional VAE", "text": "no edit"}
written = swaps.filter(list(NAMES)).astype(object).map(mend_articles, na_action="ignore")
scores = {way: judged(cuts, texts.fillna(swaps["text"])) for way, texts in written.items()}
some, tables = written.sample(min(own.samples, len(swaps)), random_state=seed), []
nats = nats_of(some.drop(columns=list(rivals))).join([nats_of(some[[kind]]) for kind in rivals])
for way, rows in scores.items():
    logs = pd.DataFrame({"perplexity": nats[way], "times_splice": nats[way] - nats["splice"]})
    tables += [means(rows, model=way), perplexities(logs, model=way)]
tested = pd.concat(tables, ignore_index=True).assign(part="swaps")
tested["low"] = tested["low"].clip(lower=0)
show_intervals(tested)
say(
    f"Brackets hold 95% intervals over the {len(swaps):,} pairs. Perplexity is that of "
    f"{quoted(own.judge)} on {len(nats)} of them, or for `swap` on the {nats['swap'].count()} of those "
    "that it made. `times_splice` is its ratio to that of the tagger's splice, pair by pair."
)

# %% [markdown]
# A low perplexity is worth something only beside a swap that happened: a decoder can always write a bland definition
# of something else. Here, by factor, are what the decoder loses against its own tagger, and the edits that `swap` makes.

# %%
shares = scores["role_vae"][["clean"]].assign(made=swaps["swap"].notna().astype(float))
shares["lost_to_splice"] = scores["splice"]["clean"] - shares["clean"]
groups = [("all", shares), *shares.groupby(swaps["factor"], sort=False)]
by_factor = pd.concat(means(rows, factor=factor, part="factors") for factor, rows in groups)
by_factor["model"] = np.where(by_factor["metric"] == "made", "swap", "role_vae")
show_table(by_factor.pivot_table("value", ["model", "metric"], "factor", sort=False), digits=2)
reasons = swaps["reason"].dropna().map(lambda reason: re.sub(r"\B'.*?'\B", "…", reason))
show_table((reasons.value_counts().head(4) / len(swaps)).to_frame("share of the pairs"), digits=2)

# %% [markdown]
# ## What a decoder gives back
#
# A model can hardly swap cleanly in a definition that it cannot write back unedited. Here is the share that comes back word
# for word, with the size of each code. The role VAE also meets text of other kinds, of up to 60 words.


# %%
@stored
def decoded(model, definitions):
    return model.decode(model.encode(model.examples(definitions)), max_pieces=240)


tried = {(kind, corpus.name): short.test[list(train)] for kind in ("role_vae", *rivals)}
others = {name: load_corpus(run, name).test for name in own.corpora}
for name, table in (others | {"glossary": specialist_glossary(run)}).items():
    if table is not None and (fit := table["text"].str.split().map(len) <= 60).any():
        tried["role_vae", name] = table.loc[fit, ["text"]]
back = []
for (kind, name), table in tried.items():
    model, table = rivals.get(kind, ours), table.head(own.pairs)
    same = table["text"].str.split() == pd.Series(decoded(model, table), table.index).str.split()
    sizes = {"definitions": len(table), "dimensions": model.latent_size}
    back.append(tidy(sizes | {"given_back": same.mean()}, model=kind, corpus=name))
back = pd.concat(back).assign(part="unedited")
shown = back.pivot_table("value", ["model", "corpus"], "metric", sort=False).rename(NAMES)
show_table(shown.astype({"definitions": int, "dimensions": int}), digits=2)

# %% [markdown]
# ## An edit with no donor
#
# `unbraid.rewrite` leaves a gap where a factor is, or where it would go, and has the language model of notebook 12 fill
# it with both sides in view. The labeller keeps a draft in which that factor, and no other, has changed. The baseline
# **pastes** spans of WordNet's nouns and verbs, drawn by lot, into the same gap until one passes the same check. Supertypes
# aside, a third of the definitions lack the factor, so that it has to be added.


# %%
def pasted(source, factor, rng):
    for attempt in range(40):
        gap, real = rewriting.gap(source, factor, rng, attempt), rewriting.real_spans(factor)
        spans = [cut.words(span) for cut, span in real if cut.is_before(span) == gap.is_before]
        spans = [each for each in spans if each.startswith(gap.opener)] or spans or ["thing"]
        (found,) = rewriting.cut([gap.filled(spans[rng.integers(len(spans))])])
        if rewriting.is_rewritten(source, found, factor):
            return found.text
    return None


@stored
def rewritten(texts, factor, model_name, seed, device):
    sources, rng = rewriting.cut(texts), np.random.default_rng(seed)
    drafts = rewriting.drafted(writer.load_writer(model_name, device), sources, factor, 1, seed)
    rows = [
        (source.text, factor, next(iter(kept), None), first, pasted(source, factor, rng))
        for source, (kept, first) in zip(sources, drafts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["text", "factor", "rewrite", "first draft", "pasted"])


# %% [markdown]
# The labeller picks these outputs, so its agreement says only how often one was found. The shipped model's tagger picks
# nothing, and is the judge. A missing text fails, and has no perplexity. The first draft is the model's before any choice.


# %%
def to_rewrite(factor, count):
    pool = short.test[short.test["text"].str.split().map(len) > 3]
    pool = pool.sample(frac=1, random_state=seed + list(rewriting.FACTORS).index(factor))
    has = pool["roles"].map(lambda roles: not set(roles).isdisjoint(rewriting.FACTORS[factor]))
    added = 0 if factor == HEAD else count // 3
    return [*pool["text"][has].head(count - added), *pool["text"][~has].head(added)]


def agrees(cut, anew, way):
    texts, results = cut(list(anew["text"])), cut(list(anew[way].fillna(anew["text"])))
    return np.array([*map(rewriting.is_rewritten, texts, results, anew["factor"])], float)


# %%
filled, model_name = [], run.settings.defining.model.model
if own.rewrites:
    drawn = {factor: to_rewrite(factor, own.rewrites) for factor in rewriting.FACTORS}
    anew = [rewritten(texts, f, model_name, seed, device) for f, texts in drawn.items() if texts]
    anew, judges = pd.concat(anew, ignore_index=True), (rewriting.cut, shipped.tagged)
    logs = nats_of(anew.drop(columns="factor"))
    for way in ("rewrite", "first draft", "pasted"):
        rows = pd.DataFrame([agrees(cut, anew, way) for cut in judges], ["labeller", "tagger"]).T
        filled.append(means(rows, model=way))
    filled += [perplexities(logs[way].to_frame("perplexity"), model=way) for way in logs]
    filled = [pd.concat(filled, ignore_index=True).assign(part="rewrites")]
    show_intervals(*filled)
    say(f"These are {len(anew)} definitions, rewritten by {quoted(model_name)}. Drawn at random:")
    some = anew.groupby("factor", sort=False).sample(1, random_state=seed).fillna("").to_numpy()
    cells = [[plain(f), plain(t), changed(new, t), changed(real, t)] for t, f, new, _, real in some]
    show_marked(cells, ["factor", "text", "rewrite", "pasted"])
else:
    say("This section is off. It needs spaCy's model and `editing.rewrites` above zero.")

# %% [markdown]
# For the answer at the top, "mostly" means that more than half of the swaps are clean, and "seldom" at most a tenth.


# %%
def verdict(role_vae, published):
    def often(share):
        return "mostly" if share > 0.5 else "sometimes" if share > 0.1 else "seldom"

    ours, theirs = often(role_vae), often(published)
    joint = ", as" if ours == theirs else f", but {theirs}"
    return f"{ours.capitalize()} with our role VAE{joint} with a published one."


# %%
clean = tested.query("metric == 'clean'").set_index("model", drop=False)
share, best = clean["value"], clean["value"][list(rivals)].idxmax()
made = shares["made"].mean()
unedited = shown.xs(corpus.name, level="corpus")["given_back"]
sentences = [
    f"Swapping one block of the role VAE's code brings in another definition's role, and keeps the "
    f"rest, in {share['role_vae']:.0%} of pairs. Pasting the words that its own tagger marks does so in "
    f"{share['splice']:.0%}. `swap`, which mends the grammar or declines, makes {made:.0%} of the "
    f"edits, and passes this test in {share['swap']:.0%} of pairs.",
    f"The published VAEs reach {share[best]:.0%}, with {rivals[best].latent_size:,} dimensions to the role "
    f"VAE's {ours.latent_size:,}. They give back at most {unedited.drop(NAMES['role_vae']).max():.0%} of unedited "
    f"texts, and it gives back {unedited[NAMES['role_vae']]:.0%}.",
]
for rows in filled:
    found = rows.set_index(["metric", "model"])["value"]
    if {"rewrite", "pasted"} <= set(found["perplexity"].index):
        sentences.append(
            f"A language model writes one role anew, and keeps the rest, in "
            f"{found['tagger', 'rewrite']:.0%} of tries, against {found['tagger', 'pasted']:.0%} for "
            f"pasted spans. Its perplexity is {found['perplexity', 'rewrite']:.0f}, and theirs "
            f"{found['perplexity', 'pasted']:.0f}."
        )

# %%
run.finding(
    verdict(share["role_vae"], share[best]),
    *sentences,
    bars={"Clean swaps": clean.loc[["ceiling", "splice", "role_vae", *rivals]]},
    labels=NAMES | {"ceiling": "splice, labelled spans (the ceiling)"},
    caption=f"{len(swaps):,} pairs of test definitions, with 95% intervals. A splice cuts and pastes "
    "words, and one of the labelled spans is clean by construction.",
)

# %% [markdown]
# ## What this does not show
#
# No test here asks whether an edit is true, and a clean swap may be nonsense: a donor's words seldom suit their new
# home. The labeller is the standard, mistakes and all. The tagger that judges `rewrite` learnt from it, and reads form
# alone. Each VAE is one model from one seed, at this run's width.
#
# Nor does the comparison isolate the blocks. A VAE that seldom gives an unedited text back, as the table of
# `given_back` shows, can seldom make a clean swap, whatever its code keeps apart. The role VAE's code is far larger
# than the published VAEs', and is closer to a sorted copy of the text than to a summary of its meaning.
# `params/10_role_editing/cheap_code.yaml` makes it hold less, and notebook 11 asks what can be steered in a small code.
#
# **Things to try.** In a new cell, swap a role between definitions of your own, or move a block step by step:
#
# ```python
# show_swap("any of various shrubs of Asia", "a bird that sings at night", "supertype")
# show_marked([[changed(text, hawk)] for text in shipped.interpolate([hawk], [tree], "location")[0]])
# ```
#
# In the parameters cell, train a role VAE whose blocks follow syntax in place of meaning:
#
# ```python
# settings = {"editing.grouping": 2}
# ```

# %%
run.finish(tested, by_factor, back, *filled)

# %% tags=["setup"]
opening.show(run)
