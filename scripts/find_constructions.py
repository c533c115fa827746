"""How well `find` finds ten constructions of English, beside simpler ways. Mean average precision.

    python scripts/find_constructions.py en_ewt-ud-test.conllu

Examples are drawn from the treebank, and their sentences are left out of the ranking. The last
line times a query on a million words: the treebank's own, repeated.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import unbraid
from unbraid.corpora.treebanks import Tree, read_trees
from unbraid.runtime.files import checksum
from unbraid.runtime.store import Store
from unbraid.syntax import finding
from unbraid.syntax.examples import Example
from unbraid.syntax.search import Index, Transform, unit
from unbraid.syntax.vectors import Vectors, write_vectors

DRAWS, JUDGED = 20, 20
PASSIVE = "be am is are was were been being 'm 're get gets got".split()  # noqa: SIM905
CONSTRUCTIONS = {
    "passive": "tag == 'VBN' and after_be",
    "predicative adjective": "upos == 'ADJ' and has_copula",
    "relative clause": "label == 'acl' and upos == 'VERB' and has_subject",
    "reduced relative": "label == 'acl' and tag in ['VBG', 'VBN'] and not has_subject",
    "infinitive complement": "label == 'xcomp' and upos == 'VERB' and after_to",
    "coordinated verb": "label == 'conj' and upos == 'VERB'",
    "indirect object": "label == 'iobj'",
    "adverbial clause": "label == 'advcl' and upos == 'VERB'",
    "apposition": "label == 'appos'",
    "clausal complement": "label == 'ccomp' and upos == 'VERB'",
}


def described(tree: Tree, at: int) -> dict[str, object]:
    below = [i for i, head in enumerate(tree.heads) if head == at + 1]
    labels = {tree.labels[i] for i in below}
    markers = {tree.words[i].lower() for i in below if tree.labels[i] in ("aux", "mark")}
    tags = ["", *tree.tags, ""]
    return {
        **{"position": at, "label": tree.labels[at], "upos": tree.classes[at]},
        **{"before": tags[at], "tag": tags[at + 1], "after": tags[at + 2]},
        **{"has_subject": "nsubj" in labels, "has_copula": "cop" in labels},
        **{"after_be": bool(markers & {*PASSIVE}), "after_to": "to" in markers},
    }


def average_precision(is_right: np.ndarray, scores: np.ndarray) -> float:
    """Ties are broken by lot."""
    lots = np.random.default_rng(0).random(len(scores))
    ranks = 1 + np.flatnonzero(is_right[np.lexsort((lots, -scores))])
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def index_of(sentences: list[list[str]], vectors: list[np.ndarray], transform: Transform) -> Index:
    table = pd.DataFrame({"text": "", "words": sentences, "length": [*map(len, sentences)]})
    by_length = unit(np.concatenate(sorted(vectors, key=len))).astype(np.float16)
    return Index(table, by_length, transform)


path, model = Path(sys.argv[1]), unbraid.load("syntax_map")
trees = read_trees(path)
sentences = [tree.words for tree in trees]
words = pd.DataFrame(
    described(tree, at) | {"sentence": number}
    for number, tree in enumerate(trees)
    for at in range(len(tree.words))
)
inputs = {"treebank": checksum(path), "encoding": model.encoding}
kept = Store().folder(
    "treebank_vectors", 1, inputs, lambda to: write_vectors(to / "all.npy", model.embed(sentences))
)
stored = Vectors([kept / "all.npy"])
mapped = stored.by_sentence(sentences, model.matrix.cpu().numpy())
known = dict(zip(map(tuple, sentences), mapped, strict=True))
index = index_of(sentences, mapped, lambda asked: [known[tuple(each)] for each in asked])
raw, distilled = unit(stored.read()), unit(np.concatenate(mapped))
tags = np.transpose([pd.factorize(words[column])[0] for column in ("before", "tag", "after")])
sentence, position = words["sentence"].to_numpy(), words["position"].to_numpy()


def found(right: np.ndarray, wrong: np.ndarray | tuple[()] = ()) -> np.ndarray:
    examples = (
        [Example(sentences[sentence[at]], position[at], rows is right) for at in rows]
        for rows in (right, wrong)
    )
    hits, scores = finding.find(index, *examples, len(words)), np.full(len(words), -np.inf)
    scores[np.searchsorted(sentence, hits["index"]) + hits["position"]] = hits["score"]
    return scores


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "gold tags": lambda drawn: ((tags[drawn, None] == tags) @ [1, 3, 1]).mean(0),
    "raw": lambda drawn: raw @ raw[drawn].mean(0),
    "distilled": lambda drawn: distilled @ distilled[drawn].mean(0),
    "find": found,
}
rows, rng = [], np.random.default_rng(0)
for name, rule in CONSTRUCTIONS.items():
    is_right = words.eval(rule).to_numpy()
    for count in [1, 5] * DRAWS:
        drawn = rng.choice(np.flatnonzero(is_right), count, replace=False)
        rest = ~np.isin(sentence, sentence[drawn])
        scores = {method: rank(drawn) for method, rank in METHODS.items()}
        row = {key: average_precision(is_right[rest], each[rest]) for key, each in scores.items()}
        if count == 5:  # the first hits are judged, and the words of other sentences ranked again
            top = np.flatnonzero(rest)[np.argsort(-scores["find"][rest])[:JUDGED]]
            again = found(np.r_[drawn, top[is_right[top]]], top[~is_right[top]])
            rest &= ~np.isin(sentence, sentence[top])
            for key, each in {"before judging": scores["find"], "after": again}.items():
                row[key] = average_precision(is_right[rest], each[rest])
        rows.append({"examples": count, "construction": name, "words": is_right.sum()} | row)
results = pd.DataFrame(rows).groupby(["examples", "construction"], sort=False).mean()
print(results.sort_index(level=0, sort_remaining=False).round(2).to_string())
print(results.drop(columns="words").groupby("examples").mean().round(3).to_string())

copies = 1 + 1_000_000 // len(words)
large = index_of(sentences * copies, mapped * copies, model.transform)
asked = finding.labelled(["The barn was *sold* in May."] * 5, ["She has *sold* the barn."])
model.transform("The encoder is loaded.")
started, spent = time.perf_counter(), time.process_time()
finding.find(large, *asked, 20)
wall, processor = time.perf_counter() - started, time.process_time() - spent
print(f"A query on {len(large.vectors):,} words: {wall:.2f} s, and {processor:.2f} s of processor.")
