"""Stage: a labelled corpus, split and cut to the sizes that the settings ask for."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from unbraid.corpora.files.options import no_options
from unbraid.corpora.glossaries import (
    READERS_VERSION,
    ReadOptions,
    Summary,
    files_read,
    stream_definitions,
)
from unbraid.corpora.sources import SOURCES, locate
from unbraid.corpora.splits import assign_splits
from unbraid.definitions import shipped
from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.labelling import label_file
from unbraid.pipeline.run import Run
from unbraid.runtime import english
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, remembered_checksum
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.store import Store
from unbraid.settings.groups import Data

OWN = "own"  # what results call the corpus of `data.file`
_FEWEST = {"train": 1, "valid": 2, "test": 5}


@dataclass(frozen=True)
class Corpus:
    name: str
    table: pd.DataFrame  # every definition, with its `split`
    rows: dict[str, int]  # how many rows were read, and how many left out for each reason
    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame

    def up_to(self, words: int) -> "Corpus":
        """The same splits, without their longer definitions."""
        parts = {}
        for split in _FEWEST:
            part = getattr(self, split)
            parts[split] = part[_words(part) <= words].reset_index(drop=True)
            if len(parts[split]) < _FEWEST[split]:
                raise InputError(
                    f"The {split} split of {self.name} has {len(parts[split])} definitions of up "
                    f"to {words} words. Raise editing.train_words and editing.test_words."
                )
        return replace(self, **parts)


def _words(definitions: pd.DataFrame) -> pd.Series:
    return definitions["text"].map(lambda text: len(text.split()))


def digest(definitions: pd.DataFrame) -> str:
    """Identifies definitions by their content, for the keys of what is computed from them."""
    found, columns = hashlib.sha256(), definitions.filter(["text", "tokens", "roles", "pos"])
    for row in columns.itertuples(index=False, name=None):
        found.update(repr(row).encode())
    return found.hexdigest()[:16]


def source_path(run: Run, name: str) -> Path:
    """Where one of `SOURCES` is, downloading it into the store if need be."""
    return locate(SOURCES[name], run.store.root / "downloads")


def files_checksum(run: Run, path: Path) -> str:
    """For run.json: that of a file, or one for all the files that reading it takes."""
    sums = [*map(run.store.checksum, files_read(path))]
    return sums[0] if len(sums) == 1 else fingerprint(sums)


def specialist_glossary(run: Run) -> pd.DataFrame | None:
    """The definitions of `data.glossary`, unlabelled, in an order that is random and fixed."""
    if (name := run.settings.data.glossary) is None:
        return None
    path = source_path(run, name) if name == "plant_ontology" else Path(name).expanduser()
    with no_options():
        table = pd.DataFrame(stream_definitions(path, Summary()))
    run.checksums["glossary"] = files_checksum(run, path)
    return table.drop_duplicates("text").sample(frac=1, random_state=0)


def corpus_identity(store: Store, data: Data) -> list[object]:
    """What `load_corpus` depends on, found without labelling anything."""
    own = data.but(
        file=None, glossary=Data().glossary, read=data.read if data.file else ReadOptions()
    )
    if not data.file and data.corpus == "wordnet":  # it ships read and labelled
        return [remembered_checksum(shipped.WORDNET_FILE), own]
    # Scores are committed under this, so they outlast a patch of spaCy, as they do one of torch.
    labeller = [version.split(".")[:2] for version in english.identity()]
    if data.file:
        options = data.read.model_dump(exclude_defaults=True)
        files = files_read(Path(data.file).expanduser(), **options)
    else:
        files = files_read(locate(SOURCES[data.corpus], store.root / "downloads"))
    return [[*map(remembered_checksum, files)], own, labeller, LABELLER_VERSION, READERS_VERSION]


def _labelled(run: Run, name: str) -> tuple[pd.DataFrame, dict[str, int]]:
    data = run.settings.data
    if name == "wordnet":
        table = shipped.wordnet()
        run.checksums[name] = checksum(shipped.WORDNET_FILE)
        return table, {"read": len(table)}
    if name == OWN:
        labelled = label_file(run.store, Path(str(data.file)).expanduser(), data.read)
    else:
        labelled = label_file(run.store, source_path(run, name), ReadOptions())
    run.checksums[name] = labelled.checksum
    table, summary = labelled.table(), labelled.summary
    rows = {"read": summary["read"], **summary["skipped"]}
    if name == "wiktionary":  # the roles are defined for nouns and verbs
        wanted = table["pos"].isin(["noun", "verb"])
        rows["neither noun nor verb"] = int((~wanted).sum())
        table = table[wanted].reset_index(drop=True)
    return table, rows


def load_corpus(run: Run, name: str | None = None) -> Corpus:
    """The named corpus, or else the run's own.

    Subsamples do not depend on the seed, and a larger one holds a smaller.
    """
    data = run.settings.data
    name = name or (OWN if data.file else data.corpus)
    table, rows = _labelled(run, name)
    table = table.assign(split=assign_splits(table, valid=data.valid_share, test=data.test_share))
    usable = table[_words(table) <= data.max_words]
    usable = usable.drop_duplicates("text").sample(frac=1, random_state=0)
    parts = {}
    for split, fewest in _FEWEST.items():
        rest = usable[usable["split"] == split]
        parts[split] = rest.iloc[: getattr(data, f"{split}_size")].reset_index(drop=True)
        if len(rest) < fewest:
            raise InputError(
                f"{data.file if name == OWN else name} has {len(usable):,} definitions of up to "
                f"{data.max_words} words, of which {len(rest)} fall in the {split} split; it needs "
                f"{fewest}. Give more definitions, or change data.max_words, data.valid_share or "
                "data.test_share."
            )
    return Corpus(name, table, rows, **parts)
