"""A glossary, searched for the entries that say most about a new word."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from os import PathLike

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from unbraid.corpora.files.options import no_options
from unbraid.corpora.glossaries import read_definitions
from unbraid.definitions import shipped
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.labeller.leads import lead_length
from unbraid.definitions.labeller.tokens import tokenise
from unbraid.definitions.modelling.pairs import word_key
from unbraid.definitions.modelling.prompts import own_wish
from unbraid.definitions.prompting.links import Links, unlinked
from unbraid.runtime.errors import InputError, checked_text
from unbraid.runtime.store import fingerprint

_TEXT_WEIGHT, _CONTEXT_WEIGHT, _ENDING_WEIGHT = 0.7, 0.5, 0.3  # against 1 for a headword's spelling
_SHORTLIST = 200
_STUDIED = 12_000
_SHOWN_WORDS = 50  # of one entry
_SENTENCE_END = re.compile(r"[.;!?]\s")


def _endings(word: str) -> list[str]:
    """Terms that end alike tend to be of one kind, and so to be defined alike."""
    return [word[-2:], word[-3:], word[-4:], " " + word.rpartition(" ")[2]]


def _gloss(word: str, text: str) -> str:
    """Without a lead such as "A glacier is", which would teach the model to use the term."""
    tokens = tokenise(text) if word.lower() in text[: len(word) + 30].lower() else []
    if not (lead := "".join(tokens[: lead_length(tokens, [word])] if tokens else ())):
        return text
    rest = re.sub(rf"^(\s*\S){{{len(lead)}}}\s*", "", text)
    return rest[:1].upper() + rest[1:] if text[0].isupper() else rest


def wording(text: str) -> str:
    """What two texts share if they differ only in case, punctuation, articles or a final s."""
    words = re.findall(r"\w+|[<>=+*/%]", text.casefold())
    return " ".join(word.removesuffix("s") for word in words if word not in ("a", "an", "the"))


class Entries:
    """Of a table with `word` and `text`, and perhaps `pos`, `tokens` and `roles`."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table.reindex(columns=["word", "text", "pos", "tokens", "roles"])
        self.words, self.texts = (
            [" ".join(checked_text(each).split()) for each in table[name]]
            for name in ("word", "text")
        )
        self.links = Links(self.words, self.texts)
        self.plain = [*map(_gloss, self.words, map(unlinked, self.texts))]
        self.keys, self.glosses = (
            np.array([*map(word_key, self.words)], object),
            pd.factorize(np.array(self.texts, object))[0],
        )
        self.letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
        self.terms = TfidfVectorizer(token_pattern=r"\w+|\S", dtype=np.float32)
        self.by_letters = self.letters.fit_transform(self.words).T.tocsr()
        self.by_terms = self.terms.fit_transform(self.texts).T.tocsr()
        self.endings = TfidfVectorizer(analyzer=_endings, dtype=np.float32)
        self.by_endings = self.endings.fit_transform(self.keys).T.tocsr()
        lengths = [*map(len, self.plain)]
        self.usual, self.long = np.mean(lengths), np.quantile(lengths, 0.95)  # characters

    @cached_property
    def shapes(self) -> pd.Series:
        """Each entry's roles, in order."""
        rows = self.table
        if rows[["tokens", "roles"]].isna().any(axis=None):
            rows = pd.DataFrame(map(vars, label_roles(self.texts)))
        runs = rows["roles"].map(tuple)
        return runs.map({each: own_wish(each, each).shape for each in set(runs)}.get)

    @cached_property
    def key(self) -> str:
        return fingerprint([self.words, self.texts, [*map(str, self.table["pos"])]])

    def shown(self, row: int) -> tuple[str, str]:
        """An entry as the model sees it."""
        text = " ".join(self.plain[row].split()[:_SHOWN_WORDS])[:500]
        if len(text) < len(self.plain[row]):  # by whole sentences, if there are any
            text = text[: text.rfind(". ") + 1] or text
        return self.words[row][:200], text

    def own(self, word: str) -> np.ndarray:
        """True for the word's own rows and its synonyms'."""
        if not (own := self.keys == word_key(word)).any():
            return own
        synonyms = self.keys[np.isin(self.glosses, self.glosses[own])]
        return pd.Series(self.keys).isin(synonyms).to_numpy()

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        """By the wording of their text: whole, as it is shown, and its first sentence."""
        rows = defaultdict(list)
        for row, text in enumerate(self.plain):
            for each in {text, self.shown(row)[1], _SENTENCE_END.split(text)[0]}:
                rows[wording(each)].append(row)
        return rows

    def copied(self, word: str, text: str) -> str | None:
        """The other term whose entry this text is, or opens with as a sentence."""
        first = wording(_SENTENCE_END.split(text)[0])
        rows = self._rows.get(wording(text)) or [
            row for row in self._rows.get(first, ()) if wording(self.plain[row]) == first
        ]
        return self.words[rows[0]] if rows and word_key(word) not in self.keys[rows] else None

    def nearest(
        self, word: str, count: int, context: str = "", liked: np.ndarray | float = 0
    ) -> list[int]:
        """Rows of different definitions, closest first; never the word's own or its synonyms'.

        Close is a headword that is spelt or ends alike, or a definition that has the word's or
        the context's words. `liked` is added to each row's score.
        """
        by_text = self.terms.transform([word]) * _TEXT_WEIGHT
        by_text += self.terms.transform([context]) * _CONTEXT_WEIGHT
        scores = self.letters.transform([word]) @ self.by_letters + by_text @ self.by_terms
        scores += _ENDING_WEIGHT * self.endings.transform([word_key(word)]) @ self.by_endings
        scores = np.where(self.own(word), -np.inf, scores.toarray()[0] + liked)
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
        with no_options():
            name, glossary = str(glossary), read_definitions(glossary)
    elif isinstance(glossary, Mapping):
        glossary = pd.DataFrame(list(glossary.items()), columns=["word", "text"]).explode("text")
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
