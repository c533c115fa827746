"""Pairs of a headword and a definition, split so that neither is in two splits."""

from hashlib import blake2b

import pandas as pd

from unbraid.corpora.splits import RESERVED_HEADWORDS, gloss_key


def word_key(word: str) -> str:
    return " ".join(word.replace("_", " ").casefold().split())


def _draw(*parts: str) -> bytes:
    return blake2b("\n".join(parts).encode(), digest_size=8).digest()


def split_pairs(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each headword of each definition, from a table with a `split` for each gloss.

    A headword joins the split of one of its glosses, drawn by a hash, and its pairs in other splits
    are dropped. The rows come in an order that is random by headword and the same on every run.
    """
    pairs = table.explode("terms").rename(columns={"terms": "word"}).dropna(subset="word")
    pairs = pairs.assign(key=pairs["word"].map(word_key), gloss=pairs["text"].map(gloss_key))
    pairs = pairs[pairs["key"] != ""].drop_duplicates(["key", "gloss"])
    draws = [
        _draw(key) + _draw(key, gloss)
        for key, gloss in zip(pairs["key"], pairs["gloss"], strict=True)
    ]
    pairs = pairs.iloc[sorted(range(len(draws)), key=draws.__getitem__)]
    own = pairs.groupby("key")["split"].transform("first")
    own = own.mask(pairs["key"].isin(RESERVED_HEADWORDS), "test")
    return pairs[pairs["split"] == own].drop(columns="gloss").reset_index(drop=True)


def first_words(pairs: pd.DataFrame, count: int | None) -> pd.DataFrame:
    """All the pairs of the first `count` headwords."""
    return pairs[pairs["key"].isin(pairs["key"].unique()[:count])].reset_index(drop=True)


def references(pairs: pd.DataFrame) -> dict[str, list[str]]:
    """Each headword, as it is first spelt, with its definitions."""
    return {
        rows["word"].iloc[0]: list(rows["text"]) for _, rows in pairs.groupby("key", sort=False)
    }
