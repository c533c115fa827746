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
# # 0. Unbraid: pulling structure and meaning apart
#
# A sentence braids together how it is built and what it is about, and so does any vector that stands for it.
# Two papers try to pull the strands apart. Carvalho et al. (2023) **supply** the structure: they label the
# parts of dictionary definitions, and train autoencoders (VAEs) to keep those parts apart. Ravfogel et al.
# (2020) **find** it, with one matrix that makes sentences of the same build look alike. We repeat both, with
# controls.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
from unbraid.pipeline.findings.claims import claims, read_results
from unbraid.pipeline.findings.saved import read_findings
from unbraid.pipeline.record import provenance
from unbraid.pipeline.run import Run, tidy
from unbraid.report import answers, overview
from unbraid.report.display import say, show_table
from unbraid.settings.project import notebook_names

run = Run("00_overview", profile, settings, out)
results = read_results(run.folder)
table = claims(results, read_findings(run.folder))

# %% [markdown]
# ## The map
#
# Each notebook asks one question, opens with its answer, and can be read or run by itself. With ten minutes,
# read the openings of 5, 8, 10 and 17.

# %%
say(answers.contents(run.folder))
if len(results) < len(notebook_names()) - 1:
    say("This notebook only reads the others' results. `unbraid run` makes the missing ones.")

# %%
run.figure(
    "pipeline",
    overview.pipeline(),
    "The notebooks by number. Blue follows the first paper, orange the second, and pink is ours. An arrow "
    "points from a stage to one that builds on it.",
)

# %% [markdown]
# ## Five VAEs
#
# | Name | In code | Its encoder reads | Where the roles go |
# |---|---|---|---|
# | plain VAE | `vae` | words | Nowhere in particular |
# | label-fed VAE | `dsr_vae` | words and role labels | Anywhere in the code |
# | conditional VAE | `cvae` | words and role labels | Anywhere, and to the decoder too |
# | role VAE (ours) | `role_vae` | words | A block of a large code for each |
# | extent VAE (ours) | `extent_vae` | words | A dimension of a small code for each |
#
# All but the first learn from role labels. The label-fed VAE need only be able to give them back, so they
# spread over its whole code, and it scores low on metrics such as MIG that want one dimension a role. Our two
# score higher because they are built with such dimensions.
#
# Throughout, a word is $w$, a definition $x$, its roles $r$ and its factors $y$. An encoder $q$ gives it a
# code $z$, a decoder $p$ writes it back, and $\lambda$ weighs the KL term, which is the price of what the
# code holds. A word's vector is $v$, and the syntax map is $f$.
#
# ## The papers' claims, one by one
#
# An arrow runs from the baseline to the proposed model. A claim is *replicated* if every interval lies on the
# side that it predicts, *not replicated* if any lies wholly on the other, and otherwise *inconclusive*. The
# second paper used another encoder and other data, so there we ask for half of the published gain, and call
# less *in part*. Our own methods stand beside their baselines, in the openings of their notebooks.

# %%
show_table(table[["claim", "notebook", "published", "this run", "verdict"]], index=False)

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
#   information from contextualized word representations. *Proceedings of the Third BlackboxNLP Workshop on
#   Analyzing and Interpreting Neural Networks for NLP*. [arXiv:2010.05265](https://arxiv.org/abs/2010.05265).
#
# Roles and data:
#
# - Cer, D. et al. (2017). SemEval-2017 task 1: semantic textual similarity. *SemEval*.
# - Cooper, L. et al. (2013). The Plant Ontology as a tool for comparative plant anatomy and genomic analyses.
#   *Plant and Cell Physiology*.
# - Miller, G. A. (1995). WordNet: a lexical database for English. *Communications of the ACM*.
# - Silva, V., Handschuh, S. and Freitas, A. (2016). Categorization of semantic roles for dictionary definitions.
#   *CogALex*.
# - Silveira, N. et al. (2014). A gold standard dependency corpus for English. *LREC*.
#
# Models:
#
# - Ben Allal, L. et al. (2025). SmolLM2: when smol goes big. *arXiv:2502.02737*.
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

# %% tags=["setup"]
opening.show(run)
