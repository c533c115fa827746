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
# # 13. Does it work in other languages, and can it find sentences built alike?
#
# Notebooks 7 to 9 needed an English tagger and thousands of sentences. A researcher with a few hundred
# sentences of Finnish has neither. We make a syntax map from raw text alone, and then use one to search a
# corpus by structure, whatever the sentences are about.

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
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax import searching
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.languages import (
    judge,
    languages,
    maps_by_language,
    own_map,
    with_masked_words,
)
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.report import plots
from unbraid.report.display import listed, quoted, say, show_source, show_table, show_text
from unbraid.syntax import search, words

run = Run("13_syntax_in_use", profile, settings, out)
found = languages(run)
english, maps = found[0], maps_by_language(run, found)
gains = pd.concat(judge(run, maps, language) for language in found)
own = gains.query("model == language").pivot_table("value", "language", "metric", sort=False)

# %%
say(
    f"With a map made from {len(english.text)} sentences of raw text, the closest word has the query's "
    f"dependency label more often by {listed(f'{g:+.3f} in {name}' for name, g in own.gain.items())}."
)
carried = gains.query("model == 'English' and metric == 'distilled'")["value"].to_numpy()
bars = {"raw vectors": own["raw"], "the English map": carried, "its own map": own["distilled"]}
run.figure(
    "languages",
    plots.bars(pd.DataFrame(bars), "closest word has the same dependency label"),
    f"{quoted(run.settings.in_use.encoder)}, on at least {gains['words'].min():,} content words a "
    "language, in sentences that no map was made from. One seed.",
)

# %% [markdown]
# ## From raw text to a map
#
# ```python
# model = unbraid.distil("finnish.txt", encoder="google-bert/bert-base-multilingual-cased")
# ```
#
# That call does notebooks 7 and 8, with three changes.
#
# - **New words are borrowed from the text.** A masked language model proposes only words that are one piece of its
#   vocabulary, and a multilingual one has few of those for Finnish or Chinese. So each content word is replaced by one
#   of the 25 other words of the text that the encoder finds most like it. No tagger or masked-word head is needed.
# - **The map is LDA's**, which has no schedule to tune. Each vector is taken less its sentence's mean, for the reason
#   that the triplets use differences: a few hundred sentences would otherwise be told apart by their topics.
# - **The function words**, which a variant must keep, are simply the text's commonest:

# %%
show_source(words.frequent_words)
for language in found:
    kept = sorted(filter(words.is_lettered, words.frequent_words(language.text)))
    say(f"{quoted(language.name)} keeps {len(kept)}, such as {quoted(' '.join(kept[::3]))}.")

# %% [markdown]
# A user has no treebank to tell whether it worked. So `distil` holds some groups out, and asks how often a word is
# closest to the word that replaced it. That needs no trees, and is the map's `report`:

# %%
reports = {each.name: maps[each.name].report["value"] for each in found}
show_table(pd.DataFrame(reports).T, digits=2)

# %% [markdown]
# ## Does it keep syntax?
#
# The report shows that a map ignores the words. Trees show whether what is left is syntax. As in notebook 8, each
# noun, verb, adjective and adverb is answered by its closest in another sentence. English comes from the run's
# treebank. Each other treebank is cut in two by lot: the words of one part make the map, and the trees of the other
# judge it. `low` and `high` bound the gain's 95% interval over words. The last column is the gain when a masked language
# model writes the variants, in the fast mode of notebook 7 with two passes and no tag filter.

# %%
margins = gains.query("model == language and metric == 'gain'").set_index("language")
masked = with_masked_words(run, found)
rival = masked.query("metric == 'gain'").set_index("language")["value"].rename("with masked words")
show_table(own.join(margins[["low", "high", "words"]]).join(rival))

# %% [markdown]
# A multilingual encoder shares its space between languages, so one language's map can be applied to another's
# vectors. The last row is the control: an English map whose variants were filled by lot.

# %%
table = gains.query("metric == 'gain'").pivot_table("value", "model", "language", sort=False)
run.figure(
    "transfer",
    plots.heat_maps({"": table}, "judged on", "map made from", "gain in same label"),
    "Each map's gain over the raw vectors, in each language. Its own language is on the diagonal.",
)
say(
    f"On average a language gains {own['gain'].mean():+.3f} from its own map, "
    f"{table.loc['English'].mean():+.3f} from the English one, and "
    f"{table.loc['random fillers'].mean():+.3f} from random fillers."
)

# %% [markdown]
# A harder test goes **across** languages: the query is in one, and its answer must be an English word. Both pass
# through the English map.

# %%
across = [judge(run, {"English": maps["English"]}, each, among=english) for each in found[1:]]
if across:
    show_table(pd.concat(across).pivot_table("value", "language", "metric", sort=False))
else:
    say("This run has English alone. `in_use.languages` adds others.")

# %% [markdown]
# ## Other encoders
#
# BERT cuts words by WordPiece, XLM-RoBERTa by SentencePiece, and RoBERTa into bytes. `distil` takes them alike.
# Each encoder of `in_use.encoders` gets a map from the same English sentences.

# %%
names = [run.settings.in_use.encoder, *run.settings.in_use.encoders]
encoders = pd.concat(judge(run, {name: own_map(run, english, name)}, english) for name in names)
show_table(encoders.pivot_table("value", "model", "metric", sort=False))

# %% [markdown]
# ## Search
#
# Averaging a sentence's vectors forgets their order, and order is much of structure. So `search` aligns two
# sentences as an edit distance does. Leaving a word out costs 1, and pairing words $i$ and $j$ costs
# $1 - \cos(f(v_i), f(v_j))$. The score is one minus the least cost, over the longer length.

# %%
show_source(search.alignments)

# %% [markdown]
# Here is notebook 8's map at work on the treebank's sentences, with each hit under the query. Stars ask for the
# words that play the part of the marked one.

# %%
trained = Maps(run, seed_set(run))
model = unbraid.load(trained.save(), run.settings.device)
index = model.index([tree.words for tree in searching.searched_trees(run)])
queries = ["The committee quietly rejected the new proposal.", "She promised *him* a reward."]
show_text(index.show(queries, k=3))

# %% [markdown]
# To score a search, compare the *dependency labels* of a query and its best hit, again by one minus their edit
# distance over the longer length. No method sees the labels but `best possible`, which takes the best that the
# corpus holds. `same length` draws a sentence as long as the query, which can do worse than any
# sentence, since a longer one has more labels to match. Very short sentences, such as greetings, have
# near twins that any method finds, so we judge on those of ten words or more. The last column lets the short ones in.

# %%
scores, easier = (searching.search_scores(run, trained.distilled(), least) for least in (10, 1))
value = scores.set_index("model")["value"]
show_table(
    scores.set_index("model")[["value", "low", "high"]].assign(any_length=[*easier["value"]])
)
reached = (value - value["random"]) / (value["best possible"] - value["random"])
say(
    f"For {scores['queries'][0]} queries among {scores['sentences'][0]:,} sentences of "
    f"10 to {searching.LONGEST} words, `search` scores "
    f"{value['distilled, aligned']:.3f}. That is {reached['distilled, aligned']:.0%} of the way from a "
    f"random sentence to the best possible. Raw vectors, aligned, go {reached['raw, aligned']:.0%} of it, "
    f"and the edit distance between the words themselves {reached['word edit distance']:.0%}."
)

# %% [markdown]
# ## What this does not show
#
# The PUD treebanks are translations of the same news and Wikipedia sentences, and here they come already cut into
# words. Given raw Chinese, `distil` cuts it into characters, which no treebank can judge. Its choices
# were made on the trees of the Finnish and Chinese sentences that the maps are made from, never on the judged ones. A search's score depends
# on the corpus, since a larger one holds closer matches: read it against the best possible. `docs/performance.md` has
# what `distil` and `search` cost. The PUD treebanks and EWT are the work of their annotators in Universal
# Dependencies.
#
# **Things to try.** `--set in_use.languages=[FILE.conllu]` judges a language of your own, and `--set
# in_use.sentences=100` asks how little text will do.

# %%
run.finish(
    gains.assign(part="languages"),
    *(each.assign(part="across") for each in across),
    masked.assign(part="fillers"),
    encoders.assign(part="encoders"),
    scores.assign(part="search"),
    easier.assign(part="search, any length"),
)

# %% tags=["setup"]
opening.show(run)
