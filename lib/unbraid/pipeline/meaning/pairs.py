"""Stage: pairs of definitions of one word, which say one thing in two structures."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from unbraid.corpora.files.source import Summary
from unbraid.corpora.glossaries import READERS_VERSION, files_read, stream_definitions
from unbraid.corpora.segments import any_words
from unbraid.corpora.splits import gloss_key, uniform
from unbraid.definitions import shipped
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.settings.meaning import DICTIONARIES, SYNONYMS

_LONGEST, _FEWEST = 60, 20  # words in a definition; pairs to fit on


def single_senses(definitions: pd.DataFrame) -> pd.DataFrame:
    """The words that have one definition, as a `term` column. Case tells words apart."""
    rows = definitions.explode("terms").rename(columns={"terms": "term"}).dropna(subset="term")
    return rows.drop_duplicates(["term", "text"]).drop_duplicates("term", keep=False)


def paired(wordnet: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """WordNet's rows, each once, with the `other` definition of one of its words.

    Only a word with one sense in both is sure to be defined twice in the same sense. A definition
    that was copied from the one dictionary into the other would teach nothing.
    """
    theirs = single_senses(other)[["term", "text"]].rename(columns={"text": "other"})
    rows = single_senses(wordnet).merge(theirs, on="term")
    keys = rows[["text", "other"]].map(gloss_key)
    short = rows[["text", "other"]].map(lambda text: 0 < len(any_words(text)) <= _LONGEST)
    repeated = keys["text"].duplicated() | keys["other"].duplicated()
    kept = short.all(axis=1) & ~repeated & (keys["text"] != keys["other"])
    return rows.loc[kept, ["term", "text", "other", "tokens", "roles"]]


def _with_wordnet(run: Run, name: str) -> pd.DataFrame:
    paths = [shipped.WORDNET_FILE]
    if name != SYNONYMS:
        path = source_path(run, name) if name in DICTIONARIES else Path(name).expanduser()
        paths += files_read(path)
    sums = [checksum(paths[0]), *map(run.store.checksum, paths[1:])]
    run.checksums[f"pairs_{Path(name).name}"] = fingerprint(sums)

    def build() -> pd.DataFrame:
        wordnet = shipped.wordnet()
        if name == SYNONYMS:
            several = wordnet[wordnet["terms"].map(len) > 1]
            return paired(wordnet, several.assign(text=several["terms"].map(", ".join)))
        with progress(f"pairing WordNet with {name}", 1):
            rows = [(each.terms, each.text) for each in stream_definitions(path, Summary())]
        return paired(wordnet, pd.DataFrame(rows, columns=["terms", "text"]))

    inputs = {"files": sums, "readers": READERS_VERSION}
    return run.store.table("dictionary_pairs", inputs, build)


@dataclass(frozen=True)
class Pairs:
    """Rows of term, text (WordNet's, with its tokens and roles) and other. No text is in two."""

    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame


def load_pairs(run: Run) -> Pairs:
    """Held-out words come from the first dictionary. A smaller `count` is the start of a larger."""
    settings = run.settings.meaning
    tables = [_with_wordnet(run, name).assign(source=name) for name in settings.dictionaries]
    rows = pd.concat(tables, ignore_index=True)
    rows = rows.iloc[uniform(list(rows["text"]), seed=0).argsort(kind="stable")]
    held = rows[rows["source"] == settings.dictionaries[0]].head(2 * settings.held_out)
    train = rows[~rows["text"].isin(held["text"])].head(settings.count)
    if len(train) < _FEWEST or len(held) < 2 * settings.held_out:
        raise InputError(
            f"{settings.dictionaries[0]} shares {len(tables[0]):,} one-sense words with WordNet. "
            f"That must be twice 'meaning.held_out' ({settings.held_out}), and leave {_FEWEST}."
        )
    parts = train, held.iloc[settings.held_out :], held.iloc[: settings.held_out]
    return Pairs(*(part.reset_index(drop=True) for part in parts))
