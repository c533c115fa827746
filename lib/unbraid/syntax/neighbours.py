"""Closest-word queries and clusters, judged against a treebank."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from unbraid.corpora.treebanks import Tree
from unbraid.runtime.errors import InputError
from unbraid.syntax.words import Content, is_content, is_lettered

CLUSTER_COUNTS = (10, 20, 40, 80)
HARD_TAGS = 5
K_MEANS_STARTS = 3
_OPEN_CLASS = re.compile(r"NOUN|PROPN|VERB|ADJ|ADV|(NN|VB|JJ|RB).*")


def content_words(trees: Sequence[Tree], is_content: Content = is_content) -> pd.DataFrame:
    """A row for each content word, indexed by its place among all the words.

    Sentences with the same words share a `sentence` number, lest one answer the other's query.
    """
    rows, numbers = [], dict[tuple[str, ...], int]()
    for index, tree in enumerate(trees):
        sentence = numbers.setdefault(tuple(word.lower() for word in tree.words), index)
        above = [tree.labels[head - 1] if head else "" for head in tree.heads]
        words = zip(tree.words, tree.tags, tree.labels, above, tree.depths(), strict=True)
        rows += [(sentence, position, *word) for position, word in enumerate(words)]
    columns = ["sentence", "position", "word", "tag", "label", "head_label", "depth"]
    table = pd.DataFrame(rows, columns=columns)
    table = table[table["word"].map(is_content)]
    if table["sentence"].nunique() < 2:
        raise InputError("Closest-word queries need two sentences or more with content words.")
    return table


def open_class_words(trees: Sequence[Tree]) -> pd.DataFrame:
    """The nouns, verbs, adjectives and adverbs, by universal class or else by Penn tag."""
    words = content_words(trees, is_lettered)
    pairs = (pair for tree in trees for pair in zip(tree.classes, tree.tags, strict=True))
    is_open = np.array([bool(_OPEN_CLASS.fullmatch(b if a == "_" else a)) for a, b in pairs])
    return words[is_open[words.index]] if is_open.any() else words


def closest(vectors: np.ndarray, words: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each word's nearest in another sentence, by exact cosine: anywhere, and at another index."""
    unit = normalize(vectors)
    sentence, position = words["sentence"].to_numpy(), words["position"].to_numpy()
    anywhere, elsewhere = [], []
    for start in range(0, len(unit), 512):
        rows = slice(start, start + 512)
        similarity = unit[rows] @ unit.T
        similarity[sentence[rows, None] == sentence] = -np.inf
        anywhere.append(similarity.argmax(1))
        similarity[position[rows, None] == position] = -np.inf
        elsewhere.append(similarity.argmax(1))
    return np.concatenate(anywhere), np.concatenate(elsewhere)


def hard_subset(words: pd.DataFrame) -> np.ndarray:
    """The words of the five tags whose dependency labels vary most, by entropy."""
    variety = words.groupby("tag")["label"].agg(lambda labels: entropy(labels.value_counts()))
    return words["tag"].isin(variety.nlargest(HARD_TAGS).index).to_numpy()


def agreement(queries: pd.DataFrame, answers: pd.DataFrame) -> dict[str, float]:
    """How often a word and its neighbour are alike, in each respect."""

    def same(column: str) -> float:
        return float(np.mean(queries[column].to_numpy() == answers[column].to_numpy()))

    lower = [table["word"].str.lower().to_numpy() for table in (queries, answers)]
    depths = [table["depth"].to_numpy() for table in (queries, answers)]
    return {
        "same_label": same("label"),
        "same_head_label": same("head_label"),
        "depth_correlation": float(np.corrcoef(*depths)[0, 1]) if min(map(np.ptp, depths)) else 0,
        "same_word": float(np.mean(lower[0] == lower[1])),
        "same_position": same("position"),
    }


def purity(clusters: np.ndarray, labels: np.ndarray) -> float:
    """The share of items that have their cluster's commonest label."""
    return float(pd.crosstab(clusters, labels).max(axis=1).sum() / len(labels))


def measures(
    vectors: np.ndarray,
    words: pd.DataFrame,
    seed: int = 0,
    cluster_counts: Sequence[int] = CLUSTER_COUNTS,
) -> pd.DataFrame:
    """Rows of metric, value and subset for the vectors, (words, size), of `content_words`."""
    anywhere, elsewhere = closest(vectors, words)
    hard = hard_subset(words)
    found = {
        "all": agreement(words, words.iloc[anywhere]),
        "hard": agreement(words[hard], words.iloc[anywhere[hard]]),
        "other_position": agreement(words, words.iloc[elsewhere]),
    }
    unit, labels = normalize(vectors), words["label"].to_numpy()
    distinct = len(np.unique(unit[:, 0]))
    for count in cluster_counts:
        # One start of k-means moves purity by about a point, so several are averaged.
        starts = np.random.SeedSequence(seed).generate_state(K_MEANS_STARTS)
        fits = (KMeans(min(count, distinct), random_state=start).fit(unit) for start in starts)
        found["all"][f"purity_{count}"] = float(np.mean([purity(f.labels_, labels) for f in fits]))
    rows = [(name, value, subset) for subset, part in found.items() for name, value in part.items()]
    return pd.DataFrame(rows, columns=["metric", "value", "subset"])
