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
# controls. Here are the answers of notebooks 5 and 8, which test their central claims.

# %% tags=["setup"]
from unbraid.report.opening import Answer

opening = Answer()

# %% [markdown]
# This page computes nothing. It reads what the other notebooks saved in the run's folder.

# %% tags=["parameters"]
profile = "quick"
settings = {}
out = None

# %% tags=["setup"]
import pandas as pd

from unbraid.pipeline.finding import Claim, read_findings
from unbraid.pipeline.record import provenance
from unbraid.pipeline.run import Run, tidy
from unbraid.report.display import say, show_table
from unbraid.settings.project import parts, title

run = Run("00_overview", profile, settings, out)
found = {name: each for name, each in read_findings(run.folder).items() if name != run.notebook}

# %% [markdown]
# ## The questions, and this run's answers
#
# Each notebook asks one question, opens with its answer, and can be read or run by itself.

# %%
for part, names in [*parts().items()][1:]:
    answers = {name: found[name].headline if name in found else "*Not run.*" for name in names}
    lines = [f"- [{title(name)}]({name}.ipynb) {answer}" for name, answer in answers.items()]
    say("\n".join([f"**{part}**\n", *lines]))

# %% [markdown]
# ## Five VAEs, and some words
#
# | Name | In code | Its encoder reads | Where the roles go |
# |---|---|---|---|
# | plain VAE | `vae` | words | Nowhere in particular |
# | label-fed VAE | `dsr_vae` | words and role labels | Anywhere in the code |
# | conditional VAE | `cvae` | words and role labels | Anywhere, and to the decoder too |
# | role VAE (ours) | `role_vae` | words | A block of a large code for each |
# | extent VAE (ours) | `extent_vae` | words | A dimension of a small code for each |
#
# Throughout, a word is $w$, a definition $x$, its roles $r$ and its factors $y$. An encoder $q$ gives it a
# code $z$, a decoder $p$ writes it back, and $\lambda$ weighs the KL term, which is the price of what the
# code holds. A word's vector is $v$, and the syntax map is $f$. A **reading** says what counts as a factor's value,
# a **floor** is what a metric gives to nothing, and a **seed** is always a random one.
#
# ## The papers' claims, one by one
#
# An arrow runs from the baseline to the proposed model. Each notebook states the rule behind its verdicts. Our
# own methods are not in this table: they stand beside their baselines, in the openings of their notebooks.

# %%
rows = [dict(c, notebook=name[:2]) for name, each in found.items() for c in each.claims]
claims = pd.DataFrame(rows, columns=[*Claim.model_fields, "notebook"])
for source, own in claims.groupby("source"):
    say(f"**{source}**")
    shown = own[["claim", "notebook", "published", "found", "verdict"]]
    show_table(shown.rename(columns={"found": "this run"}), index=False)

# %% [markdown]
# ## Related work
#
# [LangVAE](https://github.com/neuro-symbolic-ai/LangVAE), from the first paper's group, builds VAEs from a
# pretrained encoder and a pretrained decoder, such as BERT and GPT-2. Ours are small LSTMs that learn from a
# dictionary alone. Its companion [LangSpace](https://github.com/neuro-symbolic-ai/LangSpace) traverses, interpolates,
# clusters and scores those models, and also measures the quality of an interpolation. The same group lists labelled
# corpora in `saf_datasets`. We could not fetch them, so our labels are our own.
#
# Giulianelli et al. (2023) tune Flan-T5, at up to three billion parameters, to define a word as it is used in a
# given sentence, and use the definitions to trace change of meaning. That is a larger model and another task than
# those of notebooks 6 and 12, so the scores cannot be compared.
#
# Hewitt and Manning's (2019) structural probe learns, from a treebank, a matrix under which distances between words are
# distances in the tree. It can rebuild a sentence's tree, which the map of notebooks 8 and 15 cannot. That map needs no
# trees to learn from.
#
# ## Limits
#
# **Scale.** Only the `paper` profile has the published corpora and sizes. `laptop` has subsamples, and mostly narrower
# models; `quick` shows that each stage works, and `smoke` only that it runs. A verdict holds at the
# scale of the run that made it.
#
# **Labels.** The roles come from our own rule-based labeller, and are checked only against another program and a
# model-labelled sample. They are English only.
#
# **Chance.** Most figures come from one training seed, and their intervals cover the choice of test items alone.
# Notebook 5 has several seeds where the profile asks for them. No interval is corrected for the number of comparisons.
#
# **Measures.** Overlap with a reference is a weak judge of a definition, and some disentanglement metrics give
# noise a high mark. That is why each score stands beside a floor. No person has rated any output.
#
# ## This run
#
# A notebook that found its results in the store took only the time to draw them. `run.json` lists what was reused, with
# every setting and the checksums of the data.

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
# - Giulianelli, M., Luden, I., Fernández, R. and Kutuzov, A. (2023). Interpretable word sense representations via
#   definition generation: the case of semantic change analysis. *ACL*.
# - Noraset, T. et al. (2017). Definition modeling: learning to define word embeddings in natural language. *AAAI*.
# - Raffel, C. et al. (2020). Exploring the limits of transfer learning with a unified text-to-text transformer. *JMLR*.
#
# Measures:
#
# - Burda, Y., Grosse, R. and Salakhutdinov, R. (2016). Importance weighted autoencoders. *ICLR*.
# - Chen, R. T. Q. et al. (2018). Isolating sources of disentanglement in variational autoencoders. *NeurIPS*.
# - Eastwood, C. and Williams, C. K. I. (2018). A framework for the quantitative evaluation of disentangled
#   representations. *ICLR*.
# - Hewitt, J. and Manning, C. D. (2019). A structural probe for finding syntax in word representations. *NAACL*.
# - Higgins, I. et al. (2017). β-VAE: learning basic visual concepts with a constrained variational framework. *ICLR*.
# - Kim, H. and Mnih, A. (2018). Disentangling by factorising. *ICML*.
# - Post, M. (2018). A call for clarity in reporting BLEU scores. *WMT*.
# - Ridgeway, K. and Mozer, M. C. (2018). Learning deep disentangled embeddings with the F-statistic loss. *NeurIPS*.

# %% tags=["setup"]
main = [found[name] for name in ("05_metrics", "08_triplet_distillation") if name in found]
texts = [each.text for each in main] or ["Notebooks 5 and 8 have not been run yet."]
headline, _, rest = "\n\n".join(texts).removeprefix("**").partition("**")
panels = [each.panels[0] for each in main]
run.finding(
    headline,
    rest.strip(),
    bars={panel.title: pd.DataFrame(map(dict, panel.bars)) for panel in panels},
    form=[panel.form for panel in panels],
    caption=" ".join(each.caption for each in main),
)
judged = claims.dropna(subset="value").rename(columns={"source": "model", "claim": "metric"})
run.finish(tidy({"notebooks_read": len(found)}, model="unbraid"), judged)

# %% tags=["setup"]
opening.show(run)
