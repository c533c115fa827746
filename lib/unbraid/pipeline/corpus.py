"""Stage: a labelled corpus, split and cut to the sizes that the settings ask for."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from unbraid.corpora.splits import assign_splits
from unbraid.definitions import shipped
from unbraid.pipeline.run import Run
from unbraid.runtime.files import checksum


@dataclass(frozen=True)
class Corpus:
    name: str
    table: pd.DataFrame  # every definition, with its `split`
    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame


def digest(definitions: pd.DataFrame) -> str:
    """Identifies definitions by their content, for the keys of what is computed from them."""
    found = hashlib.sha256()
    for row in zip(definitions["text"], definitions["tokens"], definitions["roles"], strict=True):
        found.update(repr(row).encode())
    return found.hexdigest()[:16]


def load_corpus(run: Run) -> Corpus:
    """The run's corpus. Subsamples do not depend on the seed, and a larger one holds a smaller."""
    data = run.settings.data
    table = shipped.wordnet()
    run.checksums["wordnet"] = checksum(shipped.WORDNET_FILE)
    table = table.assign(split=assign_splits(table))
    usable = table[table["text"].str.split().map(len) <= data.max_words]
    usable = usable.sample(frac=1, random_state=0)
    sizes = {"train": data.train_size, "valid": data.valid_size, "test": data.test_size}
    parts = {
        split: usable[usable["split"] == split].iloc[:size].reset_index(drop=True)
        for split, size in sizes.items()
    }
    return Corpus("wordnet", table, **parts)
