"""The labelled definitions that ship in the package. Loading them needs no spaCy."""

import json
from pathlib import Path

import pandas as pd

from unbraid.corpora import lexicon
from unbraid.corpora.wordnet import read_wordnet
from unbraid.definitions.labeller import LABELLER_VERSION, label_roles, parsing
from unbraid.definitions.labelling import SCHEMA, read_labelled, write_labelled

WORDNET_FILE = Path(__file__).parents[1] / "data" / "wordnet.parquet"
MODEL_LABELLED_FILE = WORDNET_FILE.with_name("roles_model_labelled.jsonl")
WIKIPEDIA_HEADS_FILE = WORDNET_FILE.with_name("wikipedia_heads_model_labelled.tsv")
SENSES_FILE = WORDNET_FILE.with_name("senses_model_written.tsv")
VERDICTS_FILE = WORDNET_FILE.with_name("definitions_model_labelled.tsv")


def wordnet() -> pd.DataFrame:
    """WordNet 3.0's noun and verb definitions, labelled: id, terms, pos, text, tokens, roles."""
    return read_labelled(WORDNET_FILE)


def model_labelled() -> pd.DataFrame:
    """The labeller's test set, labelled by a language model; the same columns as `wordnet`.

    104 definitions were drawn at random, and 47 by wording that suggests a rare role.
    """
    lines = MODEL_LABELLED_FILE.read_text(encoding="utf-8").splitlines()
    return pd.DataFrame([json.loads(line) for line in lines], columns=SCHEMA.names)


def wikipedia_heads() -> pd.DataFrame:
    """Head nouns of Wikipedia definitions, named by a language model: id (the page's), head.

    They are of odd ids, and not for tuning. Of coordinated heads the first counts. A page's opening
    may differ in another dump.
    """
    lines = WIKIPEDIA_HEADS_FILE.read_text(encoding="utf-8").splitlines()
    return pd.DataFrame([line.split("\t") for line in lines], columns=["id", "head"])


def senses() -> pd.DataFrame:
    """Two senses of each of some words: word, id and text from WordNet, a model-written context."""
    table = pd.read_csv(SENSES_FILE, sep="\t", names=["word", "id", "context"])
    return table.merge(wordnet()[["id", "text"]], how="left")


def verdicts() -> pd.DataFrame:
    """A language model's reading of some of `define`'s outputs: word, written, verdict."""
    return pd.read_csv(VERDICTS_FILE, sep="\t", names=["word", "written", "verdict"], quoting=3)


def rebuild(wordnet_folder: Path) -> None:
    """Write the lexicon, the hierarchy and the labelled definitions again from WordNet's files."""
    # Either of these may refuse, and then no file must have changed.
    table = read_wordnet(wordnet_folder)
    parsing.pipeline()
    lexicon.build(wordnet_folder)
    labelled = label_roles(table["text"], table["pos"])
    columns = {name: list(table[name]) for name in table.columns}
    columns["tokens"] = [each.tokens for each in labelled]
    columns["roles"] = [each.roles for each in labelled]
    write_labelled(WORDNET_FILE, columns, {"labeller_version": str(LABELLER_VERSION)}, level=19)
