"""Stage: what a linear probe can read from each space, beside a control task."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from unbraid.corpora.lexicon import word_class
from unbraid.corpora.splits import uniform
from unbraid.pipeline.meaning.abilities import Space
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.distillation import identity
from unbraid.pipeline.syntax.neighbours import Pool
from unbraid.pipeline.syntax.treebanks import stored_vectors
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress

_COMMONEST = 100  # words whose identity is asked for
_NUMBER = {"NN": "singular", "NNS": "plural"}
_TENSE = {"VBD": "past", "VBZ": "present", "VBP": "present"}


def properties(words: pd.DataFrame) -> pd.DataFrame:
    """A column a property of `content_words`, missing where it does not apply. Tags are Penn's."""
    lower, tags = words["word"].str.lower(), words["tag"]
    nouns = lower[tags.isin(list(_NUMBER))]
    found = {
        "part of speech": tags.str[:2],
        "dependency label": words["label"],
        "depth": words["depth"].clip(upper=5),
        "number": tags.map(_NUMBER),
        "tense": tags.map(_TENSE),
        "position": words["position"].clip(upper=20) // 4,
        "word identity": lower[lower.isin(lower.value_counts().index[:_COMMONEST])],
        "semantic class": nouns.map(lambda noun: word_class(noun, "noun")),
    }
    return pd.DataFrame(found, index=words.index)


def control_task(words: pd.Series, labels: pd.Series, seed: int) -> pd.Series:
    """One label for each different word, drawn by lot as often as the true ones occur."""
    different = words.unique()
    drawn = np.random.default_rng(seed).choice(labels.to_numpy(), len(different))
    return words.map(dict(zip(different, drawn, strict=True)))


def accuracy(vectors: np.ndarray, labels: pd.Series, fitted: np.ndarray) -> float:
    """Of a logistic regression on the rows that it was not `fitted` to."""
    truth = labels.factorize()[0]
    if len(set(truth[fitted])) < 2:
        return float(np.mean(truth[~fitted] == truth[fitted][0]))
    # Vectors are of about unit length, so that one penalty suits spaces of any width.
    vectors = (scale(vectors.astype(float)) / np.sqrt(vectors.shape[1])).astype(np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        probe = LogisticRegression(C=10).fit(vectors[fitted], truth[fitted])
    return probe.score(vectors[~fitted], truth[~fitted])


def _probed(pool: Pool, space: Space) -> pd.DataFrame:
    words, seed, tables = pool.words, pool.run.settings.seed, []
    vectors = pd.DataFrame(pool.vectors(space.f), index=words.index)
    first_half = pd.Series(uniform([*map(str, words["sentence"])], seed) < 0.5, index=words.index)
    for name, column in properties(words).items():
        labels = column.dropna()
        rows, fitted = vectors.loc[labels.index].to_numpy(), first_half[labels.index].to_numpy()
        if 0 < fitted.sum() < len(fitted):
            control = control_task(words["word"][labels.index].str.lower(), labels, seed)
            scores = {
                "accuracy": accuracy(rows, labels, fitted),
                "control": accuracy(rows, control, fitted),
                "majority": (labels[~fitted] == labels[fitted].mode()[0]).mean(),
            }
            tables.append(tidy(scores, property=name, words=int((~fitted).sum())))
    return pd.concat(tables, ignore_index=True)


def probes(run: Run, found: dict[str, Space]) -> pd.DataFrame:
    """Probes fitted on half of the treebank's reported sentences, and scored on the other half."""
    tables = []
    with progress("probing", len(found)) as advance:
        for name, space in found.items():
            pool = Pool(space.run)
            vectors = identity(stored_vectors(space.run, [tree.words for tree in pool.trees]))
            words = fingerprint(pool.words.to_dict("list"))
            inputs = {"data": [vectors, words], "map": space.f.key, "seed": run.settings.seed}
            build = partial(_probed, pool, space)
            tables.append(run.store.table("probes", inputs, build).assign(model=name))
            advance(1)
    return pd.concat(tables, ignore_index=True)
