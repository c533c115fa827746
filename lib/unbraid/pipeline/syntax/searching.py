"""Stage: how alike in structure are the sentences that each way of searching finds?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from unbraid.corpora.treebanks import Tree
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.syntax.distillation import Map
from unbraid.pipeline.syntax.treebanks import reported_trees, stored_vectors
from unbraid.runtime.errors import InputError
from unbraid.syntax.indexing import index_in_memory
from unbraid.syntax.search import Index, unit

SHORTEST, LONGEST = 10, 25  # words


def searched_trees(run: Run, shortest: int = SHORTEST) -> list[Tree]:
    """The different sentences of fitting length, in a fixed random order."""
    fitting = (tree for tree in reported_trees(run) if shortest <= len(tree.words) <= LONGEST)
    found = list({" ".join(tree.words).lower(): tree for tree in fitting}.values())
    if len(found) < 2:
        raise InputError(f"Searching needs two sentences of {shortest} to {LONGEST} words.")
    return [found[at] for at in np.random.default_rng(0).permutation(len(found))]


def likeness(queries: Sequence[list[str]], sequences: Sequence[list[str]]) -> np.ndarray:
    """One minus the edit distance over the longer length, (queries, sequences)."""
    return cdist(queries, sequences, scorer=Levenshtein.normalized_similarity)


def best_other(scores: np.ndarray) -> np.ndarray:
    """Each row's best column but its own: query i is sentence i."""
    return np.where(np.eye(*scores.shape), -np.inf, scores).argmax(1)


def lookup_index(sentences: Sequence[list[str]], vectors: list[np.ndarray]) -> Index:
    """The index that `search` would build, from vectors that are already known."""
    known = dict(zip(map(tuple, sentences), vectors, strict=True))
    return index_in_memory([*sentences], lambda some: [known[tuple(words)] for words in some])


def aligned(sentences: Sequence[list[str]], vectors: list[np.ndarray], count: int) -> np.ndarray:
    """What `search` finds for each of the first `count` sentences, besides that one."""
    index = lookup_index(sentences, vectors)
    hits = (index.best(unit(each), 2)[0] for each in vectors[:count])
    return np.array([two[two != query][0] for query, two in enumerate(hits)])


def search_scores(run: Run, f: Map, shortest: int = SHORTEST) -> pd.DataFrame:
    """For each method, the likeness of the labels of a query and of its best hit."""
    found = searched_trees(run, shortest)
    sentences, labels = [tree.words for tree in found], [tree.labels for tree in found]
    count, lengths = min(run.settings.in_use.queries, len(found)), np.array([*map(len, sentences)])
    truth, lower = likeness(labels[:count], labels), [[w.lower() for w in s] for s in sentences]
    lot = np.random.default_rng(run.settings.seed).random(truth.shape)
    hits = {
        "random": best_other(lot),
        "same length": best_other(lot - abs(lengths[:count, None] - lengths)),
        "word edit distance": best_other(likeness(lower[:count], lower)),
    }
    for name, matrix in {"raw": None, "distilled": f.matrix}.items():
        vectors = stored_vectors(run, sentences).by_sentence(sentences, matrix)
        pooled = unit(np.stack([each.mean(0) for each in vectors]))
        hits[f"{name}, averaged"] = best_other(pooled[:count] @ pooled.T)
        hits[f"{name}, aligned"] = aligned(sentences, vectors, count)
    hits["best possible"] = best_other(truth)
    scores = means(pd.DataFrame({name: truth[range(count), at] for name, at in hits.items()}))
    scores = scores.assign(model=scores["metric"], metric="label_likeness")
    return scores.assign(queries=count, sentences=len(found), shortest=shortest)
