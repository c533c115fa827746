"""Figures from the two papers, for the labelled columns beside ours."""

import pandas as pd

# Carvalho, Mercatali, Zhang and Freitas, review version, Table 1.
CORPORA = pd.DataFrame(
    {"definitions": [93_699, 464_243, 1_500_323], "mean_length": [9, 8, 12]},
    index=["wordnet", "wiktionary", "wikipedia"],
)

# The same, Table 4, with percentages as shares. Its arrows mark two of the rows as errors.
DISENTANGLEMENT = pd.DataFrame(
    {
        "z_diff": [0.700, 0.691, 0.770, 0.597, 0.619, 0.635, 0.575, 0.630, 0.647],
        "z_min_var_error": [0.482, 0.503, 0.532, 0.400, 0.385, 0.430, 0.398, 0.386, 0.420],
        "mig": [0.067, 0.057, 0.059, 0.112, 0.095, 0.065, 0.046, 0.041, 0.037],
        "modularity": [0.793, 0.804, 0.765, 0.535, 0.424, 0.629, 0.771, 0.745, 0.757],
        "explicitness": [0.519, 0.532, 0.527, 0.584, 0.593, 0.616, 0.545, 0.557, 0.600],
        "disentanglement": [0.022, 0.021, 0.031, 0.014, 0.011, 0.013, 0.007, 0.007, 0.005],
        "completeness": [0.013, 0.013, 0.017, 0.013, 0.013, 0.011, 0.007, 0.007, 0.004],
        "informativeness_error": [0.364, 0.361, 0.399, 0.377, 0.373, 0.385, 0.375, 0.373, 0.374],
    },
    index=pd.MultiIndex.from_product(
        [["wordnet", "wiktionary", "wikipedia"], ["vae", "dsr_vae", "cvae"]],
        names=["corpus", "model"],
    ),
)

# The same, Table 6.
DEFINITION_MODELLING = pd.DataFrame(
    {
        "perplexity": [88.59, 80.36, 80.27, 42.51, 39.09, 38.64, 13.09, 12.39, 12.47],
        "bleu": [9.12, 10.27, 10.26, 6.70, 7.53, 7.59, 11.89, 12.32, 12.34],
    },
    index=pd.MultiIndex.from_product(
        [["wordnet", "wiktionary", "wikipedia"], ["lstm", "vae", "dsr_vae"]],
        names=["corpus", "model"],
    ),
)
BLEU_GAIN = 10.26 - 9.12  # the smaller of the two on WordNet

# Ravfogel, Elazar, Goldberger and Goldberg (2020), on ELMo, read off a chart.
# The columns are numbers of training sentences.
FEW_SHOT_LAS = pd.DataFrame(
    [[52, 64.5, 76, 83], [55.5, 65.5, 73.5, 80], [56, 65, 76, 83], [61.5, 71, 77, 83.5]],
    index=["full", "pca", "learned", "distilled"],
    columns=[50, 100, 200, 500],
)
