"""The swap test, judged on words and roles; and the best chance at it for a VAE with no blocks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import LCSseq
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from unbraid.definitions.batches import read_items
from unbraid.definitions.factors import Grouping
from unbraid.metrics import mutual_information

Bag = Counter[str]
_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> list[str]:
    return ["a" if word == "an" else word for word in _WORD.findall(text.lower())]


def bag(text: str) -> Bag:
    """Lower-cased words without punctuation. "a" and "an" are one word."""
    return Counter(_words(text))


class Parts(NamedTuple):
    """A definition's words: all of them, those of each factor, and its runs of one factor."""

    whole: Bag
    of: dict[str, Bag]
    runs: Sequence[tuple[str | None, list[str]]] = ()


def factor_words(definitions: pd.DataFrame, grouping: Grouping) -> list[Parts]:
    factor_of = {role: name for name, roles in grouping.items() for role in roles}
    found = []
    for words, roles in read_items(definitions):
        pairs = zip(map(factor_of.get, roles or []), words, strict=True)
        runs = [
            (name, _words(" ".join(word for _, word in run)))
            for name, run in groupby(pairs, lambda pair: pair[0])
        ]
        of = {name: Counter(w for n, run in runs if n == name for w in run) for name in grouping}
        found.append(Parts(bag(" ".join(words)), of, runs))
    return found


def draw_pairs(parts: Sequence[Parts], factor: str, count: int, seed: int) -> np.ndarray:
    """Up to `count` rows of (source, donor): both have the factor, and each span has a word that
    the other lacks. No source is used twice."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation([row for row, each in enumerate(parts) if each.of[factor]])
    pairs = []
    for source in rows:
        own = parts[source].of[factor]
        for donor in rng.choice(rows, 10):
            given = parts[donor].of[factor]
            if set(given) - set(own) and set(own) - set(given):
                pairs.append((source, donor))
                break
        if len(pairs) == count:
            break
    return np.array(pairs, dtype=int).reshape(-1, 2)


def judge(source: Parts, donor: Parts, factor: str, written: str) -> dict[str, float]:
    """Shares of words in one edited definition; NaN where there are no words to count.

    A word is counted once: the rest of the source claims its words first, so that a "the" which
    stayed is not also taken for the donor's, or for a remnant of the old span.
    """
    old, given, output = source.of[factor], donor.of[factor], bag(written)
    rest = source.whole - old
    spare = output - rest
    return {
        "donor_words": _share(given, spare),
        "donor_whole": float(not given - spare),
        "old_gone": float(not (old - given) & spare),
        "rest_kept": _share(rest, output),
        **{
            f"changed_{name}": 1
            - _share(
                words - given if name == factor else words, spare if name == factor else output
            )
            for name, words in source.of.items()
        },
    }


def judge_order(source: Parts, donor: Parts, factor: str, written: str) -> dict[str, float]:
    """`clean`: each of the donor's spans stands unbroken, and what is left is the rest, in order.

    Articles and conjunctions are not counted, as they come and go with the spans that they tie.
    """

    def counted(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(word for word in words if word not in ("a", "the", "and", "or"))

    output = counted(_words(written))
    rest = counted(word for name, run in source.runs if name != factor for word in run)
    remainders = {output}
    for span in (counted(run) for name, run in donor.runs if name == factor):
        remainders = {
            words[:i] + words[i + len(span) :]
            for words in remainders
            for i in range(len(words) + 1)
            if words[i : i + len(span)] == span
        }
    return {
        "donor_unbroken": float(bool(remainders)),
        "rest_in_order": LCSseq.similarity(rest, output) / len(rest) if rest else np.nan,
        "clean": float(rest in remainders),
    }


def _share(wanted: Bag, found: Bag) -> float:
    return (wanted & found).total() / wanted.total() if wanted else np.nan


def judge_all(
    parts: Sequence[Parts], pairs: np.ndarray, factor: str, written: Sequence[str]
) -> pd.DataFrame:
    """A row for each pair."""
    return pd.DataFrame(
        [
            judge(parts[a], parts[b], factor, text) | judge_order(parts[a], parts[b], factor, text)
            for (a, b), text in zip(pairs, written, strict=True)
        ]
    )


# (method, amount): a share of the dimensions to copy, or a multiple of the direction to move by.
CANDIDATES = (
    *(("dimensions", share) for share in (0.06, 0.25, 0.5)),
    *(("direction", multiple) for multiple in (1.0, 2.0, 4.0)),
)


class Steering:
    """What labelled training definitions say about where each factor lies in a model's code."""

    def __init__(self, codes: np.ndarray, parts: Sequence[Parts], contents: pd.DataFrame) -> None:
        self.information = mutual_information(codes, contents)
        self.words = DictVectorizer()
        counts = self.words.fit_transform([self._counts(each, each.of) for each in parts])
        # The mean difference that a word in a factor makes to the code, all else being equal.
        self.directions = Ridge(solver="sparse_cg", tol=1e-3).fit(counts, codes).coef_
        self.directions = self.directions.reshape(codes.shape[1], -1)

    @staticmethod
    def _counts(parts: Parts, factors: Iterable[str]) -> dict[str, int]:
        return {f"{name} {word}": n for name in factors for word, n in parts.of[name].items()}

    def swap(
        self,
        codes: np.ndarray,
        parts: Sequence[Parts],
        pairs: np.ndarray,
        factor: str,
        candidate: tuple[str, float],
    ) -> np.ndarray:
        """The edited code of each (source, donor) pair of rows."""
        (sources, donors), (method, amount) = pairs.T, candidate
        edited = codes[sources]
        if method == "dimensions":
            best = self.information[factor].nlargest(max(1, round(amount * codes.shape[1]))).index
            edited[:, best] = codes[donors][:, best]
            return edited
        old, new = (
            self.words.transform([self._counts(parts[row], [factor]) for row in rows])
            for rows in (sources, donors)
        )
        return edited + amount * ((new - old) @ self.directions.T)


def swapped_roles(source: Sequence[str], donor: Sequence[str], factor: Sequence[str]) -> list[str]:
    """The roles that a swap should have, for a decoder that takes them."""
    given = [role for role in donor if role in factor]
    roles: list[str] = []
    for inside, run in groupby(source, key=lambda role: role in factor):
        roles += given if inside else run
        given = [] if inside else given
    return roles
