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
# # 1. Definitions, their roles and their generative factors
#
# To ask whether a representation is *disentangled*, one needs to know what it ought to pull apart.
# Images of shapes come with an answer: size, colour, position. Sentences do not. Carvalho, Mercatali,
# Zhang and Freitas (2023) observe that one kind of sentence comes close. A dictionary definition
# names a broader class and then says what sets its subject apart, and it does so from a small stock
# of parts. Those parts, the **definition semantic roles**, can stand in for generative factors.
#
# This notebook introduces the definitions, the roles and the factors that all the later ones use.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %%
import pandas as pd

from unbraid.definitions import factors
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run, tidy
from unbraid.report import plots
from unbraid.report.display import quoted, say, show_source, show_table
from unbraid.report.roles import show_roles

run = Run("01_data", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## Roles
#
# Write a definition as words $x = x_1 \dots x_T$, each with a role, $r = r_1 \dots r_T$. The roles are
# those of Silva, Handschuh and Freitas (2016):
#
# | Role | What the span does |
# |---|---|
# | supertype | names the broader class |
# | differentia quality | tells the subject from others of that class by a property |
# | differentia event | does so by something the subject does or undergoes |
# | event location, event time | say where and when that event happens |
# | origin location | says where the subject comes from |
# | quality modifier | grades or narrows a quality |
# | purpose | says what the subject is for |
# | associated fact | adds something true of the subject that does not define it |
# | accessory determiner | opens the definition without narrowing it, as "any of several" does |
# | accessory quality | gives a property that the subject need not have |
# | role particle | completes a phrasal verb from a distance |
#
# Words outside every span have the role `O`. Here are some definitions, drawn by the run's seed.

# %%
show_roles(corpus.train.sample(min(8, len(corpus.train)), random_state=run.settings.seed))

# %% [markdown]
# The authors' labelled corpora are not available to us, so these labels come from Unbraid's own
# labeller, a set of rules over spaCy's dependency parse. They are automatic, as the authors' were,
# and some are wrong. The package ships every noun and verb definition of WordNet 3.0 (Princeton
# University) already labelled; `unbraid.label_roles` labels any other text.
#
# ## The corpus and its splits
#
# WordNet gives one gloss to a whole set of synonyms. A table with one row a word, split at random,
# therefore puts the same sentence in training and test, and an autoencoder is rewarded for
# remembering it. Here a definition's split is a hash of its gloss, with case, punctuation and any
# opening article removed. A gloss falls in the same split whichever word it defines, and whatever
# else is in the table.

# %%
from unbraid.corpora.splits import gloss_key

table = corpus.table
leaks = (table.groupby(table["text"].map(gloss_key))["split"].nunique() > 1).sum()
sizes = pd.DataFrame({"in the corpus": table["split"].value_counts()})
sizes["used in this run"] = [len(getattr(corpus, split)) for split in sizes.index]
show_table(sizes)
say(
    f"Of {len(table):,} definitions, {leaks} have a gloss that is in two splits. This run uses "
    f"definitions of up to {run.settings.data.max_words} words."
)

# %% [markdown]
# Roles are far from equally common. That matters later: a classifier that always answers "absent"
# is nearly perfect on a rare role, and has learnt nothing.

# %%
from unbraid.definitions.statistics import common_patterns, role_frequencies

frequencies = role_frequencies(table).rename(corpus.name)
run.figure(
    "roles",
    plots.bars(frequencies.to_frame(), "share of definitions that have the role"),
    f"How often each role occurs, over all {len(table):,} definitions.",
)

# %% [markdown]
# Read in order, a definition's spans give its **pattern**. A few patterns cover much of a dictionary,
# and that regularity is what the supervised models of the next notebooks hope to use.

# %%
patterns = common_patterns(table, 8)
show_table(patterns, index=False)
say(f"These patterns account for {patterns['share'].sum():.0%} of the definitions.")

# %% [markdown]
# ## From roles to factors
#
# A **factor** $v_k$ is a group of roles that are taken to vary together. The paper tries four
# groupings: by meaning (1 and 3) and by syntactic function (2 and 4), with the supertype (1 and 2)
# and without it (3 and 4). Its figure and its text disagree on where grouping 4 puts the associated
# fact. We follow the text, which makes 4 the same as 2 without the supertype.

# %%
homes = {
    f"grouping {key}": {role: factor for factor, roles in grouping.items() for role in roles}
    for key, grouping in factors.GROUPINGS.items()
}
show_table(pd.DataFrame(homes))

# %% [markdown]
# A grouping only decides how a trained model is scored, and it is data: the setting
# `scoring.grouping` also takes a mapping of your own.
#
# ## What is a factor's value?
#
# Every metric compares sentences that share a factor's value with sentences that do not, yet the
# paper does not say what the value of "location" is in a given definition. We offer three readings.
# `pattern` is the one that the authors' later library uses. As it lists one label a word, it mostly
# measures how long the span is. `extent`, our default, says so openly, and keeps the definitions that
# lack the factor. `content` asks what the span says.

# %%
show_source(factors.pattern, factors.extent, factors.content)

# %% [markdown]
# On one definition, under grouping 1:

# %%
sample = corpus.test.head(200)
example = sample.loc[[sample["roles"].map(lambda roles: len(set(roles))).idxmax()]]
show_roles(example)
readings = {
    reading: factors.factor_values(example, 1, reading, min_count=1).iloc[0]
    for reading in factors.READINGS
}
show_table(pd.DataFrame(readings).fillna(""))

# %% [markdown]
# And over the test split, under the run's own grouping and reading. A value that is too rare to
# estimate anything from is merged with another, and every merge is reported.

# %%
scoring = run.settings.scoring
values = factors.factor_values(corpus.test, scoring.grouping, scoring.reading, scoring.min_count)
summary = values.describe().T.set_axis(["rows", "values", "commonest", "its rows"], axis=1)
show_table(summary)
say("\n".join(f"- {quoted(note)}" for note in values.attrs["notes"]) or "Nothing was merged.")

# %% [markdown]
# ## What this does not give us
#
# Factors in synthetic data are drawn independently. These are not: an event location needs an event,
# and a long definition has more of everything. A code cannot keep apart what the data ties together,
# so notebook 5 measures those ties, and scores sentence length alone as a control. The labels are
# also one labeller's opinion. Where it errs systematically, a model that agrees with it will look
# better than it is.
#
# **Things to try.** Run with `--set scoring.reading=content`, or `--set scoring.grouping=2`, and see
# how many values survive the merging.

# %%
counts = {"definitions": len(table), "glosses_in_two_splits": leaks}
shares = frequencies.rename_axis("role").reset_index(name="value")
run.finish(
    tidy(counts, model="data", corpus=corpus.name),
    shares.assign(model="labeller", metric="role_share", corpus=corpus.name),
)
