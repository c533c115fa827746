"""Stage: on the same sentences, how well each space finds structure, and how well meaning."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from unbraid.corpora.segments import any_words
from unbraid.pipeline.meaning.spaces import MeaningMaps
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.syntax.distillation import RAW, Map, Maps
from unbraid.pipeline.syntax.searching import aligned, best_other, likeness, lookup_index
from unbraid.pipeline.syntax.treebanks import stored_vectors
from unbraid.runtime import english
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.syntax import parses
from unbraid.syntax.meaning_map import pool
from unbraid.syntax.search import unit
from unbraid.syntax.words import WordPieces


class Space(NamedTuple):
    run: Run  # says which encoder and layers
    f: Map
    rarity: np.ndarray | None = None  # by which words are weighted in an average

    def words(self, sentences: list[list[str]]) -> list[np.ndarray]:
        return stored_vectors(self.run, sentences).by_sentence(sentences, self.f.matrix)

    def sentences(self, sentences: list[list[str]]) -> np.ndarray:
        split = WordPieces(self.run.settings.syntax.encoding.model).split(sentences)
        pairs = zip(self.words(sentences), split, strict=True)
        return unit(np.stack([pool(words, pieces, self.rarity) for words, pieces in pairs]))


def spaces(syntax: Maps, meaning: MeaningMaps) -> dict[str, Space]:
    """Each map, after the raw vectors that it reads."""
    return {
        "raw, syntax's layers": Space(syntax.run, RAW),
        "syntax": Space(syntax.run, syntax.distilled()),
        "raw, meaning's layers": Space(meaning.run, RAW),
        "meaning": Space(meaning.run, meaning.distilled(), meaning.rarity),
    }


def _sentences(pairs: pd.DataFrame) -> tuple[list[list[str]], list[list[str]]]:
    return [*map(any_words, pairs["text"])], [*map(any_words, pairs["other"])]


def abilities(run: Run, found: dict[str, Space], pairs: pd.DataFrame) -> pd.DataFrame:
    """The queries are WordNet's definitions of held-out words.

    `structure` is the likeness of the labels of a query and of its nearest among the other queries.
    `meaning` is how often its nearest in the other dictionary defines the same word.
    """
    encodings = [space.run.settings.syntax.encoding for space in found.values()]
    inputs = {
        "pairs": fingerprint([*_sentences(pairs), [*map(list, pairs["roles"])]]),
        "maps": [[name, space.f.key] for name, space in found.items()],
        "encoders": [[each, model_identity(each.model)] for each in encodings],
        "parser": run.settings.meaning.parse and english.identity(),
        "seed": run.settings.seed,
    }
    with progress("comparing the spaces", 1):
        build = partial(_abilities, run, found, pairs)
        return run.store.table("abilities", inputs, build)


def _abilities(run: Run, found: dict[str, Space], pairs: pd.DataFrame) -> pd.DataFrame:
    (queries, others), own = _sentences(pairs), np.arange(len(pairs))
    labels = [*map(list, pairs["roles"])]
    if run.settings.meaning.parse:
        labels = [tree.labels for tree in parses.parse(queries)]
    truth, lot = likeness(labels, labels), np.random.default_rng(run.settings.seed).random
    hits = {("random", "averaged"): (best_other(lot(truth.shape)), lot(truth.shape).argmax(1))}
    for name, space in found.items():
        a, b = space.sentences(queries), space.sentences(others)
        hits[name, "averaged"] = best_other(a @ a.T), (a @ b.T).argmax(1)
        words, index = space.words(queries), lookup_index(others, space.words(others))
        paraphrases = np.array([index.best(unit(each), 1)[0][0] for each in words])
        hits[name, "aligned"] = aligned(queries, words, len(queries)), paraphrases
    tables = []
    for (name, compared), (alike, same) in hits.items():
        rows = pd.DataFrame({"structure": truth[own, alike], "meaning": same == own})
        tables.append(means(rows, model=name, compared=compared))
    return pd.concat(tables, ignore_index=True)


def nearest(found: dict[str, Space], pairs: pd.DataFrame, query: int, k: int = 2) -> pd.DataFrame:
    """The definitions of either dictionary that are closest to one of WordNet's, in each space.

    The syntax map's vectors and its raw ones are aligned, and the others averaged, as in `search`.
    """
    texts, parts, rows = [*pairs["text"], *pairs["other"]], _sentences(pairs), {}
    for name, space in found.items():
        if "syntax" in name:
            words = [each for part in parts for each in space.words(part)]
            order = lookup_index([*parts[0], *parts[1]], words).best(unit(words[query]), k + 1)[0]
        else:
            vectors = np.concatenate([space.sentences(part) for part in parts])
            order = np.argsort(-vectors @ vectors[query])
        rows[name] = [texts[at] for at in order if at != query][:k]
    return pd.DataFrame(rows, index=range(1, k + 1)).T
