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
# # 0. Unbraid: what was asked, and what did this run find?
#
# A sentence braids two things together: how it is built, and what it is about. A vector that stands for the
# sentence, or for one of its words, holds both, in no order that we can read. This work asks how far they can be
# pulled apart, and what one can do afterwards.
#
# It repeats two papers that come at the question from opposite ends. Carvalho et al. (2023) **supply** the
# structure: they label each word of a dictionary definition with its semantic role, and train variational
# autoencoders whose codes should then keep the roles apart. Ravfogel et al. (2020) **find** it: they rewrite
# sentences so that the words change and the syntax stays, and learn the one matrix that makes such sentences look
# alike. We add floors and controls to both, build a VAE in which one role can be edited alone, try the second
# method as a source of the first one's labels, and turn it round to keep meaning in place of structure.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %%
from unbraid.pipeline.findings import verdicts
from unbraid.pipeline.findings.claims import NOT_RUN, claims, read_results
from unbraid.pipeline.record import provenance
from unbraid.pipeline.run import Run, tidy
from unbraid.report import overview
from unbraid.report.display import listed, quoted, say, show_source, show_table

run = Run("00_overview", profile, settings, out)
results = read_results(run.folder)
table = claims(results)

# %%
theirs, ours = table[table["source"] != "ours"], table[table["source"] == "ours"]
counts = [f"{count} **{verdict}**" for verdict, count in theirs["verdict"].value_counts().items()]
say(
    f"On the {quoted(run.plan.profile)} profile, the verdicts on the two papers' {len(theirs)} claims are: "
    f"{listed(counts)}. Of our own {len(ours)}, the number that hold is {(ours['verdict'] == 'holds').sum()}."
)
if (table["verdict"] == NOT_RUN).any():
    say("This notebook only reads the others' results. `unbraid run` makes the missing ones.")

# %% [markdown]
# ## The pipeline
#
# Each box is a notebook that can be read, and run, by itself. It asks the library for what it needs, and the
# library returns the stored result or computes it. Notebook 12 measures what the stages cost.

# %%
run.figure(
    "pipeline",
    overview.pipeline(),
    "The notebooks by number. Blue follows the first paper, orange the second, and pink is ours. An arrow "
    "means that one stage uses what another makes.",
)

# %% [markdown]
# The notation is the same throughout. A word is $w$, a definition $x$, its roles $r$ and its factors $y$.
# A VAE's encoder $q$ gives it a code $z$, its decoder $p$ writes it back, and $\lambda$ weighs the KL term between
# them. A contextual word vector is $v$, and the distilled map is $f$. In figures each model keeps its colour, and
# controls are grey.
#
# ## The published claims
#
# Every verdict is computed from this run's results files. Where a notebook gives intervals, a claim is
# **replicated** if all of them lie on the side that it predicts, **not replicated** if any lies wholly on the
# other, and otherwise **inconclusive**. A claim of notebook 4 or 5 that replicates gets a second answer: whether
# it survives the controls. Notebook 16 states its own rule.
# The second paper used ELMo and other data, so there we can compare only the size of a gain, from one training seed:

# %%
show_source(verdicts.by_size)
show_table(theirs.drop(columns="value").set_index(["source", "claim"]))

# %% [markdown]
# An arrow runs from the baseline to the proposed model: from the
# LSTM to `vae` and `dsr_vae`, or from the raw encoder to the distilled map. A signed figure is a mean difference. Published figures of the first paper are for
# WordNet. Its traversals and interpolations are given as examples and not as claims that can be scored; notebook 4
# shows ours, and measures them.
#
# The controls matter because the supervised encoders **read** the roles that they are then judged on: a plain count
# of the roles gets the same input, and learns nothing. Likewise notebook 8 sets the triplet loss against a
# closed-form map from the same sentences, to see how much the training adds.
#
# ## Beyond the papers
#
# These claims are our own, and their thresholds were set before the results. Flan-T5 must lead by more than the
# paired interval. An edit must, on average over the factors, bring 70% of the donor's words and keep 80% of the
# rest. Induced roles are judged by the mean over four metrics. The small code needs MIG 0.3 and disentanglement 0.5,
# and its decoder must obey 80% of edits, with every other factor unchanged in 80%. The second paper's claims are judged
# on its own method, triplets from a random start; our map, which starts from LDA, is judged here.

# %%
show_table(ours[["claim", "notebook", "this run", "verdict"]], index=False)

# %% [markdown]
# ## Limits
#
# **Scale.** Only the `paper` profile has the published corpora and sizes. `laptop` uses narrower models, fewer
# epochs and subsamples; `quick` shows that each stage works, and `smoke` only that it runs. A verdict holds at the
# scale of the run that made it. A claim that fails here may hold at full size, and the other way round.
#
# **Labels.** The roles come from our own rule-based labeller, not from the first paper's, and are checked only
# against another program and a model-labelled sample. They are English only. The first paper does not say what
# the value of a factor is, so notebook 5 gives three readings.
#
# **Chance.** Most figures come from one training seed, and their intervals cover the choice of test items alone.
# The disentanglement study has several seeds where the profile asks for them. No interval is corrected for the
# number of comparisons.
#
# **Measures.** Overlap with a reference is a weak judge of a definition, and some disentanglement metrics give
# noise a high mark. That is why each score stands beside a floor. No person has rated any output.
#
# ## This run
#
# Each notebook's commit, and the time that it took. A notebook that found its models in the store took only the
# time to draw them; `run.json` lists what was reused, with every setting and the checksums of the data.

# %%
show_table(provenance(run.folder).drop(run.notebook, errors="ignore"), digits=1)

# %% [markdown]
# ## References
#
# - Carvalho, D. S., Mercatali, G., Zhang, Y. and Freitas, A. (2023). Learning disentangled representations for
#   natural language definitions. *Findings of EACL*.
# - Ravfogel, S., Elazar, Y., Goldberger, J. and Goldberg, Y. (2020). Unsupervised distillation of syntactic
#   information from contextualized word representations. *BlackboxNLP*.
#
# Roles and data:
#
# - Cer, D. et al. (2017). SemEval-2017 task 1: semantic textual similarity. *SemEval*.
# - Miller, G. A. (1995). WordNet: a lexical database for English. *Communications of the ACM*.
# - Silva, V., Handschuh, S. and Freitas, A. (2016). Categorization of semantic roles for dictionary definitions.
#   *CogALex*.
# - Silveira, N. et al. (2014). A gold standard dependency corpus for English. *LREC*.
#
# Models:
#
# - Bowman, S. R. et al. (2016). Generating sentences from a continuous space. *CoNLL*.
# - Chung, H. W. et al. (2024). Scaling instruction-finetuned language models. *JMLR*.
# - Devlin, J. et al. (2019). BERT: pre-training of deep bidirectional transformers for language understanding. *NAACL*.
# - Dozat, T. and Manning, C. D. (2017). Deep biaffine attention for neural dependency parsing. *ICLR*.
# - Gadetsky, A., Yakubovskiy, I. and Vetrov, D. (2018). Conditional generators of words definitions. *ACL*.
# - Noraset, T. et al. (2017). Definition modeling: learning to define word embeddings in natural language. *AAAI*.
# - Raffel, C. et al. (2020). Exploring the limits of transfer learning with a unified text-to-text transformer. *JMLR*.
#
# Measures:
#
# - Belrose, N. et al. (2023). LEACE: perfect linear concept erasure in closed form. *NeurIPS*.
# - Burda, Y., Grosse, R. and Salakhutdinov, R. (2016). Importance weighted autoencoders. *ICLR*.
# - Chen, R. T. Q. et al. (2018). Isolating sources of disentanglement in variational autoencoders. *NeurIPS*.
# - Eastwood, C. and Williams, C. K. I. (2018). A framework for the quantitative evaluation of disentangled
#   representations. *ICLR*.
# - Hewitt, J. and Liang, P. (2019). Designing and interpreting probes with control tasks. *EMNLP*.
# - Higgins, I. et al. (2017). β-VAE: learning basic visual concepts with a constrained variational framework. *ICLR*.
# - Kim, H. and Mnih, A. (2018). Disentangling by factorising. *ICML*.
# - Post, M. (2018). A call for clarity in reporting BLEU scores. *WMT*.
# - Ridgeway, K. and Mozer, M. C. (2018). Learning deep disentangled embeddings with the F-statistic loss. *NeurIPS*.

# %%
found = table.dropna(subset="value").rename(columns={"source": "model", "claim": "metric"})
run.finish(tidy({"notebooks_read": len(results)}, model="unbraid"), found)
