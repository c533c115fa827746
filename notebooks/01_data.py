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
# This notebook reads the settings `seed`, `data`, `survey`, `scoring.grouping`, `scoring.reading` and
# `scoring.min_count`. To change one, type it in the parameters cell and run all cells again, as in
# `settings = {"scoring.grouping": 2}`. `unbraid settings` describes them all; `data.file` names a glossary of your own.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import re
from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd

from unbraid.corpora.splits import gloss_key
from unbraid.definitions import factors, shipped
from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.measures import agreement
from unbraid.definitions.roles import ROLES
from unbraid.pipeline.corpus import load_corpus, source_path
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.report import plots
from unbraid.report.display import quoted, say, show_roles, show_source, show_table
from unbraid.runtime import english
from unbraid.runtime.files import checksum

run = Run("01_data", profile, settings, out)
corpus, seed = load_corpus(run), run.settings.seed

# %% [markdown]
# ## Roles (the paper's Figure 1, Table 7)
#
# "A large hawk that feeds on rodents" names a broader class, *hawk*, and then says what sets this kind apart.
# Such parts are **roles**. Write a definition as words $x = x_1 \dots x_T$, each with a role, $r = r_1 \dots r_T$.
# The roles are those of Silva, Handschuh and Freitas (2016):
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
# Words outside every span have the role `O`. Here are some definitions, drawn at random.

# %%
show_roles(corpus.train.sample(min(8, len(corpus.train)), random_state=seed))

# %% [markdown]
# The paper's authors list labelled corpora in `saf_datasets`, which we could not fetch. So these labels come from our
# own labeller, a set of rules over spaCy's dependency parse. They are automatic, as the authors' were, and some are
# wrong. The package ships every noun and verb definition of WordNet 3.0 (Princeton University) already labelled;
# `unbraid.label_roles` labels any other text.
#
# ## The corpus and its splits
#
# WordNet gives one gloss to a whole set of synonyms. A table with one row a word, split at random, therefore puts the
# same sentence in training and test, and an autoencoder is rewarded for remembering it. Here a definition's split is
# a hash of its gloss, with case, punctuation and any opening article removed.

# %%
table = corpus.table
leaks = (table.groupby(table["text"].map(gloss_key))["split"].nunique() > 1).sum()
sizes = pd.DataFrame({"in the corpus": table["split"].value_counts()})
show_table(sizes.assign(used=[len(getattr(corpus, split)) for split in sizes.index]))
say(
    f"Of {len(table):,} definitions, {leaks} have a gloss that is in two splits. This run uses "
    f"definitions of up to {run.settings.data.max_words} words, and a repeated one only once."
)

# %% [markdown]
# ## Three kinds of definition (the paper's Table 1)
#
# The paper uses three corpora, and ours come from other dumps of the same three. WordNet's glosses were written to
# one plan. Wiktionary's senses are looser; we strip their usage labels and markup, and leave out those that only point
# elsewhere, such as "plural of". From Wikipedia we take what follows "X is" in an article's first sentence. The
# second table says how many rows were read, and why any were left out. The text is by Wiktionary's and Wikipedia's
# contributors, under CC BY-SA.

# %%
others = [name for name in run.settings.survey.corpora if name != corpus.name]
corpora = {corpus.name: corpus} | {name: load_corpus(run, name) for name in others}
published = pd.DataFrame(
    {"definitions": [93_699, 464_243, 1_500_323], "mean_length": [9, 8, 12]},
    index=["wordnet", "wiktionary", "wikipedia"],
)
lengths = {name: [len(text.split()) for text in c.table["text"]] for name, c in corpora.items()}
ours = pd.DataFrame({name: [len(n), np.mean(n)] for name, n in lengths.items()}, list(published)).T
show_table(pd.concat({"this run": ours, "published": published.astype(float)}, axis=1), digits=1)

rows = [(name, *row) for name, each in corpora.items() for row in each.rows.items()]
show_table(pd.DataFrame(rows, columns=["corpus", "read, or left out as", "rows"]), index=False)
for name in others:
    say(f"From {name}, at random:")
    show_roles(corpora[name].test.sample(4, random_state=seed))
if not others:
    say("The other corpora are off in this run: `survey.corpora` names those to describe.")

# %% [markdown]
# Roles are far from equally common; here is the share of definitions that have each. That matters later: a classifier
# that always answers "absent" is nearly perfect on a rare role, and has learnt nothing.

# %%
shares = pd.DataFrame(index=list(ROLES[1:]))
for name, each in corpora.items():
    counts = Counter(role for roles in each.table["roles"] for role in set(roles))
    shares[name] = [counts[role] / len(each.table) for role in shares.index]
show_table(shares)

# %% [markdown]
# Read in order, a definition's spans give its **pattern** of roles. If a few patterns cover much of a dictionary, that
# is a regularity which the supervised models of the next notebooks can use.

# %%
commonest = {}
for name, each in corpora.items():
    texts = each.table["text"].groupby(each.table["roles"].map(factors.role_pattern))
    top = pd.DataFrame({"share": texts.size() / len(each.table), "example": texts.first()})
    top = commonest[name] = top.nlargest(5, "share")
    top.loc["these together"] = [top["share"].sum(), ""]
show_table(pd.concat(commonest, names=["corpus", "pattern"]), digits=2)
covered = {name: top.loc["these together", "share"] for name, top in commonest.items()}

# %% [markdown]
# ## How good are the labels?
#
# We have no definitions labelled by people, so we check the labeller in three imperfect ways. Each check stands beside
# a rule of one line, and its interval comes from drawing whole definitions again, since the words of one definition
# go wrong together.


# %%
def checked(right, **columns):
    """`right` has a row for each decision, under its definition, and a column for each model."""
    rows, rng = [], np.random.default_rng(seed)
    for model, hits in right.items():
        counts = hits.groupby(level=0).agg(["sum", "size"]).to_numpy()
        again = rng.choice(counts, (1000, len(counts))).sum(1)
        low, high = np.quantile(again[:, 0] / again[:, 1], [0.025, 0.975])
        found = tidy({"agreement": hits.mean()}, low=low, high=high)
        rows.append(found.assign(model=model, definitions=len(counts), **columns))
    return pd.concat(rows)


def token_check(compared, against):
    theirs, ours = (compared.set_index("row")[side] for side in ("reference", "predicted"))
    right = {"labeller": theirs == ours, "baseline": theirs == theirs.mode()[0]}
    return checked(pd.DataFrame(right), against=against, corpus="wordnet")


# %% [markdown]
# The first is a set of WordNet definitions, chosen to cover every role and labelled by a language model before any
# rule was written. It is **model-labelled**, and to the same guidelines as the rules, so it shows whether the rules do
# what was meant, not whether people would agree. The baseline gives every token the commonest role.

# %%
test_set = shipped.model_labelled()
labelled = shipped.wordnet().set_index("id").loc[test_set["id"], "roles"]
compared = agreement.compare(test_set, list(labelled))
checks, by_role = [token_check(compared, "model_labelled")], agreement.role_scores(compared)
show_table(by_role, digits=2)

counts = agreement.confusion(compared)
confused = {"": counts.div(counts.sum(axis=1), axis=0)}
run.figure(
    "confusion",
    plots.heat_maps(confused, "the labeller's role", "the test set's role", "share of the row"),
    f"Confusions over the {len(compared):,} tokens of {len(test_set)} model-labelled definitions.",
)

# %% [markdown]
# Here are its commonest confusions, each on a definition of middling length.


# %%
def show_confusions(compared, kinds=3):
    wrong = compared[compared["reference"] != compared["predicted"]]
    rows = wrong.groupby(["reference", "predicted"])["row"]
    for (theirs, ours), count in rows.size().nlargest(kinds).items():
        cases = [compared[compared["row"] == r] for r in rows.get_group((theirs, ours)).unique()]
        one = sorted(cases, key=len)[len(cases) // 2]
        say(f"{count:,} tokens are {theirs.lower()} for them (above) and {ours.lower()} for us:")
        both = [list(one["reference"]), list(one["predicted"])]
        show_roles(pd.DataFrame({"tokens": [list(one["token"])] * 2, "roles": both}))


show_confusions(compared)

# %% [markdown]
# The second check is independent of us: the output of Silva et al.'s own automatic labeller, which is put at about 80%
# accurate. It folds event time, event location and quality modifier into their parent roles, so we do the same, and it
# almost never uses purpose. Perfect agreement would mean sharing its mistakes. Our rules were tuned on its rows with an
# even synset offset; these are the odd ones.


# %%
@stored
def relabelled(reference, labeller_version):
    return agreement.compare(reference, folded=True)


if run.settings.survey.reference:
    path = source_path(run, "role_reference")
    run.checksums["role_reference"] = checksum(path)
    _, odd = agreement.split_by_parity(agreement.read_reference(path))
    referred = relabelled(odd, [LABELLER_VERSION, english.identity()])
    checks.append(token_check(referred, "reference"))
    show_table(agreement.summary(referred).rename(columns={"majority": "baseline"}))
    show_confusions(referred)
else:
    say("This check is off. It needs the reference file, spaCy's model and `survey.reference`.")

# %% [markdown]
# The third asks whether the rules carry over to other text. For a sample of Wikipedia's definitions, a language model
# named the head noun without seeing the labeller's answer, and we ask whether the supertype holds it. The baseline
# takes the last word of the first run of content words.


# %%
def guessed_head(text):
    runs = groupby(re.findall(r"[\w-]+", text.lower()), lambda word: word in factors.FUNCTION_WORDS)
    return next((list(words)[-1] for function, words in runs if not function), "")


pages = corpora["wikipedia"].table if "wikipedia" in corpora else table[:0]
heads = agreement.head_accuracy(pages, shipped.wikipedia_heads())
if len(heads):
    guessed = heads["text"].map(guessed_head) == heads["head"].str.lower()
    right = pd.DataFrame({"labeller": heads["correct"], "baseline": guessed})
    checks.append(checked(right, against="model_labelled_heads", corpus="wikipedia"))
    say("Where the labeller misses it:")
    show_table(heads.loc[~heads["correct"], ["text", "head", "supertype"]].head(4), index=False)
else:
    say("This check is off. It needs `wikipedia` in `survey.corpora`, with the sampled pages.")

# %% [markdown]
# The checks together, with 95% intervals:

# %%
agreed = pd.concat(checks).set_index(["against", "model"]).sort_index()
show_table(agreed[["definitions", "value", "low", "high"]].rename(columns={"value": "agreement"}))

# %% [markdown]
# ## From roles to factors (the paper's Figure 3)
#
# A **factor** $y_k$ is a group of roles that are taken to vary together, and that a disentangled code should keep in
# dimensions of their own. The paper tries four groupings: by meaning (1 and 3) and by syntactic function (2 and 4),
# with the supertype (1 and 2) and without it (3 and 4). Its figure and its text disagree on where grouping 4 puts the
# associated fact. We follow the text, which makes 4 the same as 2 without the supertype.

# %%
homes = {
    f"grouping {key}": {role: factor for factor, roles in grouping.items() for role in roles}
    for key, grouping in factors.GROUPINGS.items()
}
show_table(pd.DataFrame(homes))

# %% [markdown]
# Every metric compares sentences that share a factor's value with sentences that do not, yet the paper does not say
# what the value of "location" is in a given definition. We offer three **readings**. `pattern` is the one that the
# authors' later library uses. As it lists one label a token, it mostly measures how long the span is. `extent`, our
# default, says so openly, and keeps the definitions that lack the factor. `content` asks what the span says. Here they
# are, and on one definition under grouping 1.


# %%
def show_readings(row, grouping=1):
    one = corpus.test.iloc[[row]]
    show_roles(one)
    values = {r: factors.factor_values(one, grouping, r, 1).iloc[0] for r in factors.READINGS}
    show_table(pd.DataFrame(values).fillna(""))


show_source(factors.pattern, factors.extent, factors.content)
show_readings(np.argmax([len(set(roles)) for roles in corpus.test["roles"].head(200)]))

# %% [markdown]
# And over the test split, under the run's own grouping and reading. A value that is too rare to estimate anything from
# is merged with another, and every merge is reported.

# %%
scoring = run.settings.scoring
values = factors.factor_values(corpus.test, scoring.grouping, scoring.reading, scoring.min_count)
show_table(values.describe().T.set_axis(["rows", "values", "commonest", "its rows"], axis=1))
say("\n".join(f"- {quoted(note)}" for note in values.attrs["notes"]) or "Nothing was merged.")

# %% [markdown]
# For the answer at the top, we ask that five patterns cover a third of the corpus, and that the labeller's interval
# lies above the baseline's, on the independent labels if the run has them.


# %%
def verdict(covered, labeller_low, baseline_high):
    if labeller_low <= baseline_high:
        return "Our program labels the parts of a definition no better than a constant guess."
    if covered < 1 / 3:
        return "These definitions have parts that a program can label, in no common order."
    return "Definitions are made of a few parts, or roles, that a program can label."


# %%
against = "reference" if run.settings.survey.reference else "model_labelled"
other = "an independent program" if against == "reference" else "a language model's labels"
best, own = agreed.loc[against], shares[corpus.name]
usual = own.nlargest(5).rename(lambda role: role.lower().replace("-", " "))
run.finding(
    verdict(covered[corpus.name], best.loc["labeller", "low"], best.loc["baseline", "high"]),
    f"Of the definitions, {own['SUPERTYPE']:.0%} name a broader class (the supertype), "
    f"{own['DIFFERENTIA-QUALITY']:.0%} narrow it by a quality, and {own['DIFFERENTIA-EVENT']:.0%} "
    f"by an event. The commonest five patterns of roles cover {covered[corpus.name]:.0%}.",
    f"On WordNet, our labeller agrees with {other} on {best.loc['labeller', 'value']:.0%} of tokens; "
    f"always answering the commonest role gives {best.loc['baseline', 'value']:.0%}.",
    bars={
        "Definitions that have the role": usual.to_frame("value").assign(model="vae"),
        f"Tokens that agree with {other}": best.assign(model=best.index.map({"labeller": "vae"})),
    },
    labels={"labeller": "our labeller", "baseline": "the commonest role"},
    caption=f"Above, the commonest roles of {len(table):,} definitions. Below, "
    f"{best['definitions'].max():,} of WordNet's, with 95% intervals.",
)

# %% [markdown]
# ## What this does not give us
#
# Factors in synthetic data are drawn independently. These are not: an event location needs an event, and a long
# definition has more of everything. A code cannot keep apart what the data ties together, so notebook 5 measures those
# ties, and scores sentence length alone as a control. The labels are also one labeller's opinion. Where it errs
# systematically, a model that agrees with it will look better than it is.
#
# **Things to try.** In a new cell, read another test definition under a grouping of your own:
#
# ```python
# show_readings(3, {"genus": ["SUPERTYPE"], "use": ["PURPOSE", "DIFFERENTIA-EVENT"]})
# ```
#
# In the parameters cell, see how many values survive the merging when a factor's value is what it says:
#
# ```python
# settings = {"scoring.reading": "content"}
# ```
#
# ## References
#
# Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for natural
# language definitions. *Findings of EACL*.
#
# Silva, V. S., Handschuh, S. and Freitas, A. (2016). Categorization of semantic roles for dictionary definitions.
# *CogALex at COLING*.

# %%
described = ours.assign(five_patterns_cover=covered).rename_axis("corpus").reset_index()
role_shares = shares.reset_index(names="role").melt("role", var_name="corpus")
f1 = by_role["f1"].dropna().reset_index(name="value").assign(metric="f1", against="model_labelled")
kept = values.nunique().rename_axis("factor").reset_index(name="value")
run.finish(
    tidy({"glosses_in_two_splits": leaks}, model="data", corpus=corpus.name),
    described.melt("corpus", var_name="metric").assign(model="data"),
    kept.assign(model="data", metric="factor_values", corpus=corpus.name),
    role_shares.assign(model="labeller", metric="role_share"),
    f1.assign(model="labeller", corpus="wordnet"),
    agreed.reset_index().drop(columns="definitions"),
)

# %% tags=["setup"]
opening.show(run)
