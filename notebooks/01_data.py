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
# # 1. What are dictionary definitions made of?
#
# To ask whether a model pulls things apart, one must know what the things are. A picture of a shape has a
# size, a colour and a position. Most sentences have no such list, but Carvalho et al. (2023) saw that
# definitions come close.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# "A large hawk that feeds on rodents" names a broader class, *hawk*, and then says what sets this kind apart.
# Such parts are **roles**. The later notebooks group them into **factors**, the things that a disentangled
# code should keep in dimensions of their own.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.definitions import factors
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run, tidy
from unbraid.report import plots
from unbraid.report.display import listed, quoted, say, show_roles, show_source, show_table

run = Run("01_data", profile, settings, out)
corpus = load_corpus(run)

# %% [markdown]
# ## Roles (the paper's Figure 1, Table 7)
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
    f"definitions of up to {run.settings.data.max_words} words, and a repeated one only once."
)

# %% [markdown]
# ## Three kinds of definition (the paper's Table 1)
#
# The paper uses three corpora. WordNet's glosses were written to one plan. Wiktionary's senses are
# looser; we strip their usage labels and markup, and leave out those that only point elsewhere, such
# as "plural of". From Wikipedia we take the defining clause of each article's first sentence, which is
# what follows "X is". No row vanishes without a reason, and the second table gives them all. The text
# is by Wiktionary's and Wikipedia's contributors, under CC BY-SA.

# %%
from unbraid.definitions.measures.statistics import common_patterns, role_frequencies, size
from unbraid.pipeline.findings import published

others = [name for name in run.settings.survey.corpora if name != corpus.name]
corpora = {corpus.name: corpus} | {name: load_corpus(run, name) for name in others}
ours = pd.DataFrame({name: size(each.table) for name, each in corpora.items()}).T
show_table(
    pd.concat({"this run": ours, "published (Table 1)": published.CORPORA}, axis=1), digits=1
)
rows = [(name, *row) for name, each in corpora.items() for row in each.rows.items()]
show_table(pd.DataFrame(rows, columns=["corpus", "read, or left out as", "rows"]), index=False)
if not others:
    say("The other corpora are off in this run: `survey.corpora` names those to describe.")

# %%
for name in others:
    say(f"From {name}, drawn by seed:")
    show_roles(corpora[name].test.sample(4, random_state=run.settings.seed))

# %% [markdown]
# Roles are far from equally common. That matters later: a classifier that always answers "absent"
# is nearly perfect on a rare role, and has learnt nothing.

# %%
frequencies = pd.DataFrame({name: role_frequencies(each.table) for name, each in corpora.items()})
run.figure(
    "roles",
    plots.bars(frequencies, "share of definitions that have the role"),
    f"How often each role occurs, over all {ours['definitions'].sum():,.0f} definitions.",
)

# %% [markdown]
# Read in order, a definition's spans give its **pattern**. A few patterns cover much of a dictionary,
# and that regularity is what the supervised models of the next notebooks hope to use.

# %%
patterns = {name: common_patterns(each.table, 5) for name, each in corpora.items()}
show_table(pd.concat(patterns), digits=2)
covered = (f"{top['share'].sum():.0%} of {name}" for name, top in patterns.items())
say(f"Five patterns account for {listed(covered)}.")

# %% [markdown]
# ## How good are the labels?
#
# No set of definitions labelled by people is available, so we check the labeller in three imperfect
# ways. The first is a test set of WordNet definitions, chosen to cover every role and labelled by a
# language model before any rule was written. It is **model-labelled**, and to the same guidelines as
# the rules, so it shows whether the rules do what was meant, not whether people would agree.

# %%
from unbraid.definitions.measures import agreement
from unbraid.pipeline.definitions import labels

compared = labels.against_model_labels()
by_role, overall = agreement.role_scores(compared), agreement.summary(compared).loc["all"]
show_table(by_role, digits=2)
say(
    f"On these {overall['definitions']:.0f} definitions the labeller agrees on "
    f"{overall['agreement']:.1%} of tokens. Its weakest role is {by_role['f1'].idxmin().lower()}, "
    f"with an F1 of {by_role['f1'].min():.2f}."
)

# %%
counts = agreement.confusion(compared)
shares = {"": counts.div(counts.sum(axis=1), axis=0)}
run.figure(
    "confusion",
    plots.heat_maps(shares, "the labeller's role", "the test set's role", "share of the row"),
    f"Confusions over the {len(compared):,} tokens of the model-labelled test set.",
)

# %% [markdown]
# Its typical mistakes follow, commonest first, each with an example of middling length.

# %%
show_table(agreement.disagreements(compared, kinds=5).drop(columns="id"), index=False)

# %% [markdown]
# The second check is independent of us: the output of Silva et al.'s own automatic labeller, which
# they put at about 80% accurate. It folds event time, event location and quality modifier into their
# parent roles, so we do the same, and it almost never uses purpose. Perfect agreement would mean
# sharing its mistakes. The rules were tuned on its rows with an even synset offset; these are the odd
# ones. `majority` is the agreement of always answering the commonest role.

# %%
agreed = {"model_labelled": agreement.summary(compared)}
if run.settings.survey.reference:
    referred = labels.against_reference(run)
    agreed["reference"] = agreement.summary(referred)
    show_table(agreed["reference"])
    show_table(agreement.disagreements(referred, kinds=4).drop(columns="id"), index=False)
else:
    say("This check is off. It needs the reference file, spaCy's model and `survey.reference`.")

# %% [markdown]
# The third asks whether the rules carry over to other text. For a sample of Wikipedia clauses, a
# language model named the head noun without seeing the labeller's answer.

# %%
heads = labels.wikipedia_heads(corpora.get("wikipedia"))
if len(heads):
    say(f"The supertype holds the head noun in {heads['correct'].sum()} of {len(heads)} clauses.")
    show_table(heads.loc[~heads["correct"], ["text", "head", "supertype"]].head(4), index=False)
else:
    say("This check is off. It needs `wikipedia` in `survey.corpora`, with the sampled pages.")

# %% [markdown]
# ## From roles to factors (the paper's Figure 3)
#
# A **factor** $y_k$ is a group of roles that are taken to vary together. The paper tries four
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
# how many values survive the merging. `--set data.file=glossary.csv` runs it all on your own glossary.

# %%
run.finish(
    tidy({"glosses_in_two_splits": leaks}, model="data", corpus=corpus.name),
    *(tidy(dict(row), model="data", corpus=name) for name, row in ours.iterrows()),
    labels.results(frequencies, by_role, agreed, heads),
)

# %% tags=["setup"]
opening.show(run)
