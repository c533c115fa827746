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
# # 12. Can a small language model define a word well enough to use?
#
# The models of notebook 6 learn how a dictionary sounds, and few of its facts. `unbraid.define` takes the facts from
# a pretrained language model, and the style from a few similar entries of WordNet or of your own glossary.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This notebook reads the settings `seed`, `data`, `defining` and `modelling.test_words`. To change one, type it in
# the parameters cell and run all cells again, as in `settings = {"data.glossary": "glossary.csv"}`.
# `unbraid settings` describes them all.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

import unbraid
from unbraid.definitions import shipped
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.pairs import first_words, references, split_pairs
from unbraid.definitions.prompting import choosing
from unbraid.definitions.prompting.asking import prompt, queries
from unbraid.definitions.prompting.defining import Lexicographer
from unbraid.definitions.prompting.entries import Entries, wording
from unbraid.definitions.prompting.links import unlinked
from unbraid.definitions.prompting.writer import Draft, Request, load_writer
from unbraid.pipeline.corpus import load_corpus, specialist_glossary
from unbraid.pipeline.definitions.definers import has_headwords, load_pairs
from unbraid.pipeline.run import Run
from unbraid.pipeline.stored import stored
from unbraid.report.display import plain, quoted, say, show_marked, show_source, show_table
from unbraid.report.scores import with_intervals

# %% tags=["setup"]
run = Run("12_defining", profile, settings, out)
own, device, seed = run.settings.defining, run.settings.device, run.settings.seed
if not has_headwords(corpus := load_corpus(run)):
    corpus = load_corpus(run, run.settings.data.corpus)
    say(f"**Your file has no headwords, so this notebook uses `{corpus.name}` instead.**")


def show_texts(table):
    show_marked([[plain(str(cell)) for cell in row] for row in table.to_numpy()], list(table))


# %% [markdown]
# ## Show it a page of the dictionary
#
# Nothing is trained. The model is shown the entries nearest to the word, the nearest last, and then the word and a
# colon. Near means a headword that is spelt or ends alike, or a definition that has the word in it (TF-IDF on each).
# The entries are the training split of notebook 6, and a word's own and its synonyms' are never shown. Prompts are cut
# to one length, so the model may miss the start of the first line.

# %%
pairs = load_pairs(run, corpus, run.settings.data.train_size or 100 * len(corpus.table))
writer = Lexicographer(Entries(pairs.train), own.model, device, seed)

(work,) = writer.drafted(queries(["mitochondrion"]))
show_marked([[plain(line)] for line in prompt(work.query, work.shown).split("\n")], ["the prompt"])

# %% [markdown]
# ## Choose among drafts
#
# The likeliest continuation often uses the word itself, or repeats an entry. So the model writes several **drafts**:
# the greedy one (with seed 0), and samples. A draft is **unsound** if it holds its headword, copies another term's
# entry, breaks off or loops. A word with no sound draft gets more, and after four rounds `define` refuses it.
#
# A model that knows a word says much the same each time, and one that is guessing does not. So the main term in the
# merit of draft $d_i$ is its agreement with the other $n - 1$, under a sentence encoder $e$:
#
# $$\text{meaning}(d_i) = \frac{1}{n-1} \sum_{j \ne i} \cos\big(e(d_i), e(d_j)\big).$$
#
# The sound draft of highest merit is kept. Here is the whole of the merit, and the choice for the prompt above.

# %%
show_source(choosing.merit)


def ranked(work):
    texts, entries = [draft.text for draft in work.drafts], [text for _, text in work.shown]
    e = normalize(choosing.load_encoder(own.model.encoder, device)(texts))
    meaning = ((e @ e.T).sum(1) - 1) / max(len(texts) - 1, 1)
    merit = [
        choosing.merit(draft, meaning[i], texts[:i] + texts[i + 1 :], entries, writer.entries.usual)
        for i, draft in enumerate(work.drafts)
    ]
    table = pd.DataFrame({"draft": texts, "fault": work.faults, "meaning": meaning, "merit": merit})
    return table.sort_values(["fault", "merit"], ascending=[True, False])


def show_choice(work):
    show_texts(ranked(work).map(lambda cell: cell if isinstance(cell, str) else f"{cell:.2f}"))


show_choice(work)

# %% [markdown]
# ## How we score it
#
# BLEU and chrF count the words and letters shared with the real definition, and so miss a right answer in other
# words. **Closest** asks a sentence encoder instead: among the real definitions of all the test words, is the nearest
# one this word's own? That judge is another encoder than the one that chooses the drafts. **Recited** is the share
# that match a real definition word for word. A refusal is an empty text, and fails every measure.


# %%
@stored
def embedded(texts, judge, device):
    return normalize(choosing.load_encoder(judge, device)(texts))


def vectors(texts):
    places, distinct = pd.factorize(texts)
    return embedded(list(distinct), own.judge, device)[places]


def measures(texts, real):
    """`texts` is indexed by word, and `real` has each test word's definitions."""
    pool, wanted = pd.Series(real).explode(), [real[word] for word in texts.index]
    nearest = pool.iloc[(vectors(texts) @ vectors(pool).T).argmax(1)]
    rows = list(zip(texts, nearest, wanted, strict=True))
    shares = {
        "closest": [text != "" and found in right for text, found, right in rows],
        "recited": [wording(text) in map(wording, right) for text, _, right in rows],
        "refused": list(texts == ""),
    }
    overlap = scores.overlap(list(texts), wanted)
    found = {name: scores.mean(share) for name, share in shares.items()}
    return found | {"bleu": overlap["bleu_corpus"], "chrf": overlap["chrf"]}


# %% [markdown]
# Beside `define` stand the simplest things that could work. `constant` gives every word one definition, the most
# typical of a hundred. `nearest_entry` copies the first entry that the search finds. `one_draft` is the model's first
# draft, with no check and no choice, and `one_sound_draft` is the same but refuses where that draft is unsound. What
# the model writes is stored 24 words at a time, so an interrupted run goes on from there.


# %%
def written(writer, asked):
    table = pd.concat(writer.tables(asked, run.store))
    table["nearest_entry"] = [writer.entries.texts[writer.rows(query, 1)[0]] for query in asked]
    return table.rename(columns={"definition": "define", "first": "one_draft"})


def contest(writer, real):
    asked, entries = queries(list(real)), writer.entries
    table, some = written(writer, asked).set_axis(list(real)), entries.texts[:100]
    table["constant"] = max(some, key=lambda text: sum(choosing.overlap(text, t) for t in some))
    faults = [
        choosing.fault(query, Draft(unlinked(text), 0, True), entries, writer.shown(query))
        for query, text in zip(asked, table["one_draft"], strict=True)
    ]
    table["one_sound_draft"] = table["one_draft"].mask(np.array(faults) != "", "")
    methods = ["define", "one_draft", "one_sound_draft", "nearest_entry", "constant"]
    return table, {name: measures(table[name], real) for name in methods}


# %% [markdown]
# Every table gives the mean and half the width of its 95% bootstrap interval over the words. A row such as
# "define − one_draft" is a difference, resampled in pairs.

# %%
results = []


def report(part, words, found, gaps=()):
    rows = [scores.rows(each, model=name) for name, each in found.items()]
    rows += [scores.gaps(found[a], found[b], model=f"{a} − {b}") for a, b in gaps]
    results.append(table := pd.concat(rows).assign(part=part, words=words))
    show_table(with_intervals(table, list(table["metric"].unique())))
    say(f"*{part.capitalize()}: {words:,} words.*")
    return table.set_index(["metric", "model"]).sort_index()


rivals = [("define", name) for name in ("one_draft", "one_sound_draft", "nearest_entry")]

# %% [markdown]
# ## Unseen words
#
# These are the first test headwords of notebook 6. They are unseen in the prompt only: WordNet is all over the web,
# and a pretrained model may well have read it.

# %%
real = references(first_words(pairs.test, own.test_words))
outputs, found = contest(writer, real)
say(
    f"{quoted(own.model.model)} is shown the nearest of {len(pairs.train):,} entries of "
    f"`{corpus.name}`. The judge is {quoted(own.judge)}."
)
trials = {"unseen words": report("unseen words", len(real), found, rivals)}

# %% [markdown]
# Each definition comes with a **confidence**, made of its agreement with the other drafts, its nearness to the word
# and the share of sound drafts. It is of use if the more confident half of the words is more often closest. Refusals
# count among the less confident.


# %%
def by_confidence(part, outputs, found):
    hits = found["define"]["closest"].counts[:, 0]
    upper = outputs["confidence"].fillna(0).rank(method="first", pct=True) > 0.5
    halves = {"more confident": upper, "less confident": ~upper}
    split = {
        name: {"closest": scores.mean(np.where(h, hits, np.nan))} for name, h in halves.items()
    }
    report(f"{part}, by confidence", len(hits), split, [tuple(halves)])


by_confidence("unseen words", outputs, found)

# %% [markdown]
# ## What do the entries give?
#
# We take one draft again, from as many entries drawn by lot, and then from no entry but one fixed line. If the facts
# come from the model and the style from the entries, BLEU should fall sooner than closest does.


# %%
@stored
def first_drafts(prompts, model, limit, seed, device):
    requests = [Request(each, [""]) for each in prompts]
    drawn = load_writer(model.model, device).draw(requests, limit, model.temperature, seed)
    return [draft.text for (draft,) in drawn]


words, rng = list(real)[: own.greedy_words], np.random.default_rng(seed)
drafts = {"nearest": outputs["one_draft"][words]}
for name, count in {"by lot": own.model.entries, "none": 0}.items():
    rows = rng.integers(len(pairs.train), size=(len(words), count))
    pages = [[*map(writer.entries.shown, each)] for each in rows]
    prompts = [*map(prompt, queries(words), pages)]
    drafts[name] = pd.Series(first_drafts(prompts, own.model, writer.limit, seed, device), words)
scored = {name: measures(texts, real) for name, texts in drafts.items()}
_ = report("entries shown", len(words), scored, [("nearest", "by lot"), ("nearest", "none")])

# %% [markdown]
# ## Are they right?
#
# A text can be closest and still false. Here are outputs of `define` drawn by lot, with **model-labelled** verdicts: a
# language model read each beside the real definition. *Right* gives a real sense of the word, shown here or not, says
# nothing false, and says more than its broad class; the rest are *wrong*. A verdict belongs to one exact text, so any
# other text has none, and the share is given only if all have one.

# %%
drawn = outputs["define"].sample(min(20, len(outputs)), random_state=seed)
drawn = drawn.rename_axis("word").reset_index(name="written")
drawn["real"] = [" / ".join(real[word][:2]) for word in drawn["word"]]
drawn = drawn.merge(shipped.verdicts(), how="left")
drawn.loc[drawn["written"] == "", "verdict"] = "refused"
show_texts(drawn.fillna(""))
right = None
if drawn["verdict"].notna().all():
    right = scores.mean(list(drawn["verdict"] == "right"))
    right = report("model-labelled", len(drawn), {"define": {"right": right}})["value"].item()

# %% [markdown]
# ## A specialist glossary
#
# The model is less likely to have read a specialist's glossary, by default the Plant Ontology (Planteome, CC BY 4.0).
# We hold out up to 100 of its terms and show it the rest. Such a glossary repeats its formulas from one term to the
# next, which lifts every method's BLEU and suits the copy. With fewer terms to tell apart, closest is easier too.

# %%
if (glossary := specialist_glossary(run)) is None:
    say("This section is off. `data.glossary` names a glossary.")
else:
    held = np.arange(len(glossary)) < min(100, len(glossary) // 2)
    split = split_pairs(glossary.assign(split=np.where(held, "test", "train")))
    rest, terms = (split[split["split"] == name] for name in ("train", "test"))
    if min(len(rest), len(terms)) < 2:
        raise unbraid.InputError(f"{run.settings.data.glossary} needs four or more defined terms.")
    terms = references(first_words(terms, own.held_out))
    abroad, scored = contest(Lexicographer(Entries(rest), own.model, device, seed), terms)
    trials["glossary"] = report("glossary", len(terms), scored, rivals)
    by_confidence("glossary", abroad, scored)
    abroad = abroad.assign(real=[texts[0] for texts in terms.values()])
    show_texts(abroad.head(3)[["term", "define", "real"]])

# %% [markdown]
# ## The right sense
#
# Given a sentence, the prompt ends `In "…", word:`. Each word here has two senses in WordNet, and an easy,
# model-written sentence for each. A text counts if the judge puts it nearer to its own sense than to the other, so a
# method that ignores the sentence scores one half.

# %%
senses = shipped.senses().head(2 * own.ambiguous_words)
senses = senses.join(written(writer, queries(senses["word"], senses["context"])))
sense = vectors(senses["text"])
towards = sense - sense[np.arange(len(senses)) ^ 1]  # the other sense is in the row beside
scored = {}
for name in ("define", "one_draft", "nearest_entry"):
    hits = (senses[name] != "") & ((vectors(senses[name]) * towards).sum(1) > 0)
    scored[name] = {"right_sense": scores.mean(list(hits.groupby(senses["word"]).mean()))}
report("senses", own.ambiguous_words, scored)
show_texts(senses.head(6)[["context", "define"]])

# %% [markdown]
# ## Asking for roles
#
# `shape="supertype, purpose"` asks for those roles of notebook 1, in that order and no others. The model is shown
# entries of that shape, and the labeller checks its drafts. If none fits, the best is cut where it goes astray, and
# led on with a usual first word of the next role, such as "used". Since the labeller picks, the tagger of notebook 10's
# role VAE judges. Shapes are dealt to nouns in turn, whether they suit or not; `unasked` is `define` with no shape.


# %%
def shaped(nouns):
    kinds = [f"supertype, {role}" for role in ("quality", "event", "purpose", "location")]
    shapes = np.resize([*kinds, "quality, supertype", "quality, supertype, event"], len(nouns))
    asked = [queries([w], pos="noun", shape=s)[0] for w, s in zip(nouns, shapes, strict=True)]
    table = written(writer, asked).set_axis(nouns).assign(shape=shapes, unasked=outputs["define"])
    wanted = table["shape"].str.replace("purpose", "statement")  # the tagger's factor for it
    tagger, found = unbraid.load("role_vae", device), {}
    for name in ("define", "one_draft", "nearest_entry", "unasked"):
        tags, usual = tagger.tag([text or "." for text in table[name]]), measures(table[name], real)
        fits = wanted == [", ".join(dict.fromkeys(filter(None, each))) for each in tags]
        found[name] = {"has_shape": scores.mean(list(fits & (table[name] != "")))}
        found[name] |= {metric: usual[metric] for metric in ("closest", "refused")}
    return table, found


# %%
heads = pairs.test.drop_duplicates("key").head(len(real))
if nouns := list(heads.loc[heads["pos"] != "verb", "word"])[: 6 * own.shaped_words]:
    shapes, scored = shaped(nouns)
    report("shapes", len(nouns), scored, [("define", "unasked")])
    show_texts(shapes.head(6)[["term", "shape", "define"]])
else:
    say("This section is off. It needs spaCy's model and `defining.shaped_words` above zero.")

# %% [markdown]
# For the answer at the top, `define` beats another method if the whole interval of their difference in closest lies
# above zero. We call it usable as it is if nine texts in ten are closest, and nine in ten of those labelled are right.


# %%
def verdict(lead, share):
    if lead <= 0:
        return "No: it does not clearly beat copying the nearest entry."
    return "Yes, for most words." if share >= 0.9 else "Only as a draft: it is often wrong."


def against_one_draft(gaps):
    if (gaps["low"] > 0).all():
        return "beats"
    return "can lose to" if (gaps["high"] < 0).any() else "does not clearly beat"


# %%
closest = {part: table.loc["closest"] for part, table in trials.items()}
names = {"define": "define", "one_draft": f"one {'sampled' if seed else 'greedy'} draft"}
names |= {"nearest_entry": "copying the nearest entry", "constant": "one fixed definition"}
ours, one, copy, _ = (home := closest["unseen words"])["value"][list(names)]
sentences = [
    f"For {len(real):,} unseen words, `define` is closest in meaning to the right entry {ours:.0%} "
    f"of the time, against {one:.0%} for {names['one_draft']} and {copy:.0%} for copying."
]
if "glossary" in closest:
    ours, one, copy, _ = closest["glossary"]["value"][list(names)]
    sentences.append(
        f"On a specialist glossary it gets {ours:.0%}, against {one:.0%} and {copy:.0%}."
    )
gaps = pd.DataFrame(table.loc["define − one_draft"] for table in closest.values())
unsound = [table.loc[("refused", "one_sound_draft"), "value"].item() for table in trials.values()]
unsound = " and ".join(f"{round(share, 2):.0%}" for share in unsound)  # as the tables round it
sentences.append(
    f"Choosing among drafts {against_one_draft(gaps)} taking the first, but {unsound} of first "
    "drafts are thrown out as circular, copied or broken."
)

# %%
if right is not None:
    sentences.append(f"Of {len(drawn)} outputs, {right:.0%} are right (model-labelled).")
share = min(home.loc["define", "value"], 1 if right is None else right)
run.finding(
    verdict(home.loc["define − nearest_entry", "low"], share),
    *sentences,
    bars={f"Closest in meaning: {part}": t.loc[list(names)] for part, t in closest.items()},
    labels=names,
    caption=" and ".join(f"{t['words'].iloc[0]:,}" for t in trials.values())
    + " held-out terms, with 95% intervals. A refusal fails. The model may have read them in pretraining.",
)

# %% [markdown]
# ## What this does not show
#
# Closest rewards a text that is on the right topic, true or not, and one that merely repeats its headword gains by it.
# That favours `one_draft`. But `one_sound_draft` is held to `define`'s own test of soundness, which favours `define`,
# and that test also throws out fair definitions that happen to use their word. Twenty verdicts give only a rough
# share. The tagger learnt from the labeller, and judges form alone: asked for a place, the model will name one for a
# thing that has none. The search and the weights of the merit were set on validation words.
#
# **Things to try.** In a new cell, watch the choice for a word in a sentence, or give a glossary of your own:
#
# ```python
# show_choice(*writer.drafted(queries(["crane"], "The crane lifted the steel beam.")))
# tools = {"saw": "A hand tool that cuts wood.", "wrench": "A hand tool that turns nuts."}
# say(quoted(*unbraid.define(["trowel"], glossary=tools, device=device, **dict(own.model))))
# ```
#
# In the parameters cell, write one draft at a time, so that the checks stay and the choice goes:
#
# ```python
# settings = {"defining.model.drafts": 1}
# ```
#
# `params/12_defining/larger_model.yaml` tries a model five times the size.

# %%
run.finish(*results)

# %% tags=["setup"]
opening.show(run)
