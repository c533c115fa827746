"""A glossary, searched for the entries that say most about a new word."""

from collections.abc import Mapping
from functools import cache, cached_property
from os import PathLike

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from unbraid.corpora.glossaries import read_definitions
from unbraid.definitions import shipped
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.modelling.pairs import word_key
from unbraid.definitions.modelling.prompts import own_wish
from unbraid.runtime.errors import InputError, checked_text

_TEXT_WEIGHT, _CONTEXT_WEIGHT = 0.7, 0.5  # against 1 for a headword's spelling
_SHORTLIST = 200
_STUDIED = 12_000


class Entries:
    """Of a table with `word` and `text`, and perhaps `pos`, `tokens` and `roles`."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table.reindex(columns=["word", "text", "pos", "tokens", "roles"])
        self.words, self.texts = (
            [" ".join(checked_text(each).split()) for each in table[name]]
            for name in ("word", "text")
        )
        self.keys, self.glosses = (
            np.array([*map(word_key, self.words)], object),
            pd.factorize(np.array(self.texts, object))[0],
        )
        self.letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
        self.terms = TfidfVectorizer(token_pattern=r"\w+|\S", dtype=np.float32)
        self.by_letters = self.letters.fit_transform(self.words).T.tocsr()
        self.by_terms = self.terms.fit_transform(self.texts).T.tocsr()
        lengths = [*map(len, self.texts)]
        self.usual, self.long = np.mean(lengths), np.quantile(lengths, 0.95)  # characters

    @cached_property
    def shapes(self) -> pd.Series:
        """Each entry's roles, in order."""
        rows = self.table
        if rows["roles"].isna().any():
            rows = pd.DataFrame(map(vars, label_roles(self.texts)))
        runs = rows["roles"].map(tuple)
        return runs.map({each: own_wish(each, each).shape for each in set(runs)}.get)

    def nearest(
        self, word: str, count: int, context: str = "", liked: np.ndarray | float = 0
    ) -> list[int]:
        """Rows of different definitions, closest first; never the word's own or its synonyms'.

        Close is a headword that is spelt alike, or a definition that has the word's or the
        context's words. `liked` is added to each row's score.
        """
        by_text = self.terms.transform([word]) * _TEXT_WEIGHT
        by_text += self.terms.transform([context]) * _CONTEXT_WEIGHT
        scores = self.letters.transform([word]) @ self.by_letters + by_text @ self.by_terms
        scores = scores.toarray()[0] + liked
        if (own := self.keys == word_key(word)).any():
            synonyms = self.keys[np.isin(self.glosses, self.glosses[own])]
            scores[pd.Series(self.keys).isin(synonyms)] = -np.inf
        best = pd.Series(scores).nlargest(_SHORTLIST)
        rows = best.index[best > -np.inf]
        return list(rows[~pd.Index(self.glosses[rows]).duplicated()][:count])


def _pairs(definitions: pd.DataFrame) -> pd.DataFrame:
    return definitions.explode("terms").rename(columns={"terms": "word"})


@cache
def studied() -> pd.DataFrame:
    """A fixed sample of WordNet's labelled definitions, which shows how each role is written."""
    return shipped.wordnet().sample(_STUDIED, random_state=0)


@cache
def _wordnet() -> Entries:
    return Entries(_pairs(shipped.wordnet()))


def load_entries(glossary: object = None) -> Entries:
    """WordNet's nouns and verbs; or a file, a {term: definition} dict, or a table of both."""
    if glossary is None or isinstance(glossary, Entries):
        return glossary or _wordnet()
    name = "The glossary"
    if isinstance(glossary, str | PathLike):
        name, glossary = str(glossary), read_definitions(glossary)
    elif isinstance(glossary, Mapping):
        glossary = pd.DataFrame(list(glossary.items()), columns=["word", "text"])
    if not isinstance(glossary, pd.DataFrame):
        raise InputError(f"A glossary is a file, a dict or a table, not {glossary!r:.60}.")
    names = {"term": "terms", "word": "terms", "definition": "text"}
    table = glossary.rename(columns=lambda each: names.get(str(each).lower(), str(each).lower()))
    if not {"terms", "text"} <= set(table) or table.columns.has_duplicates:
        raise InputError(f"{name} needs one column `term` and one `definition`.")
    table = _pairs(table).dropna(subset=["word", "text"]).astype({"word": str, "text": str})
    table = table[(table["word"].str.strip() != "") & (table["text"].str.strip() != "")]
    if table.empty:
        raise InputError(f"{name} has no definition with a term, and `define` is shown both.")
    return Entries(table)
