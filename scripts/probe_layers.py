"""`probe`'s time and memory, and whether it orders the layers as a supervised linear probe does.

    python scripts/probe_layers.py google-bert/bert-base-uncased en_ewt-ud-test.conllu

Use an empty UNBRAID_STORE for the time. The supervised probe is a logistic regression from a word's
standardised vector to its dependency label, judged in three folds on the words that `probe` judges.
"""

import resource
import sys
import time

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import unbraid
from unbraid.syntax.encoder import load_encoder
from unbraid.syntax.probe_data import probe_data
from unbraid.syntax.probing import layer_states, standardiser
from unbraid.syntax.settings import Encoding

encoder, treebank = sys.argv[1:]
started = time.perf_counter()
table = unbraid.probe(encoder, treebank=treebank, device="cpu").set_index("layer")
wall, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(f"{wall:.0f} s, {time.process_time():.0f} s of processor, {peak / 1e6:.1f} GB", flush=True)

data = probe_data(None, treebank, None)
reader = load_encoder(Encoding(model=encoder, layers=tuple(table.index)), "cpu")
states = layer_states(reader, len(table), [tree.words for tree in data.trees], lambda _: None)
labels, folds = data.words["label"], {"groups": data.words["sentence"], "cv": GroupKFold(3)}
for layer in table.index:
    vectors = states[data.words.index, layer]
    classifier = LogisticRegression(C=0.01, max_iter=500)
    guessed = cross_val_predict(classifier, standardiser(vectors)(vectors), labels, **folds)
    table.loc[layer, "supervised"] = np.mean(guessed == labels)
print(f"Judged on {len(labels):,} words.", table.round(3).to_string(), sep="\n")
print("Spearman with the supervised probe, over the layers:")
print(table[["syntax", "syntax_raw"]].corrwith(table["supervised"], method="spearman").round(3))
