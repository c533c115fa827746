"""Scores of written definitions against a headword's references, with paired bootstraps."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sacrebleu.metrics import BLEU, CHRF

from unbraid.corpora.segments import split_words

RESAMPLES = 1000
_BLEU, _CHRF = BLEU(tokenize="none", effective_order=True), CHRF()


class Measure(NamedTuple):
    """Counts for each headword, and the function that turns their sum into a score."""

    counts: np.ndarray  # (headwords, counts)
    finish: Callable[[np.ndarray], float]

    def value(self) -> float:
        return self.finish(self.counts.sum(0))

    def resampled(self) -> np.ndarray:
        """Measures of as many headwords get the same draws, so their differences are paired."""
        size = len(self.counts)
        weights = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        return np.array([self.finish(sums) for sums in weights @ self.counts])


def mean(values: Sequence[float]) -> Measure:
    """Of the values that are not NaN."""
    counts = np.column_stack([np.nan_to_num(values), ~np.isnan(values)])
    return Measure(counts, lambda sums: sums[0] / sums[1] if sums[1] else math.nan)


def perplexity(nats: np.ndarray, lengths: np.ndarray) -> Measure:
    return Measure(np.column_stack([nats, lengths]), lambda sums: math.exp(sums[0] / sums[1]))


def _row(metric: str, value: float, resampled: np.ndarray) -> dict[str, object]:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return {"metric": metric, "value": value, "low": low, "high": high}


def rows(measures: Mapping[str, Measure], **columns: object) -> pd.DataFrame:
    """Tidy rows for the measures that have a value, with 95% intervals over the headwords."""
    known = {name: each for name, each in measures.items() if not math.isnan(each.value())}
    found = [_row(name, each.value(), each.resampled()) for name, each in known.items()]
    return pd.DataFrame(found).assign(**columns)


def gaps(
    first: Mapping[str, Measure], second: Mapping[str, Measure], **columns: object
) -> pd.DataFrame:
    """The same for `first` less `second`, on the measures that both have. Intervals are paired."""
    both = {name: (each, second[name]) for name, each in first.items() if name in second}
    found = [
        _row(name, gap, a.resampled() - b.resampled())
        for name, (a, b) in both.items()
        if not math.isnan(gap := a.value() - b.value())
    ]
    return pd.DataFrame(found).assign(**columns)


def normalised(text: str) -> str:
    """Lower case, punctuation apart, and no final stop: the word-level models know no better."""
    return " ".join(split_words(text.lower())).removesuffix(" .")


def _bleu_counts(text: str, references: Sequence[str]) -> list[int]:
    found = _BLEU.sentence_score(text, references)
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]


def _corpus_bleu(sums: np.ndarray) -> float:
    length, wanted, *rest = map(round, sums)
    return BLEU.compute_bleu(rest[:4], rest[4:], length, wanted, smooth_method="exp").score


def add_one_bleu(counts: Sequence[int]) -> float:
    """Gadetsky et al.'s sentence BLEU: one is added to the matches and totals of each order."""
    length, wanted, matches, totals = counts[0], counts[1], counts[2:6], counts[6:]
    if not length:
        return 0.0
    precision = math.prod((a + 1) / (b + 1) for a, b in zip(matches, totals, strict=True)) ** 0.25
    return 100 * precision * math.exp(min(0, 1 - wanted / length))


def overlap(written: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, Measure]:
    pairs = [
        (normalised(a), [*map(normalised, b)]) for a, b in zip(written, references, strict=True)
    ]
    words = [_bleu_counts(*pair) for pair in pairs]
    # sacreBLEU's own significance tests use these two methods in the same way.
    letters = [_CHRF._extract_corpus_statistics([a], [[r] for r in b])[0] for a, b in pairs]
    return {
        "bleu_corpus": Measure(np.array(words), _corpus_bleu),
        "chrf": Measure(np.array(letters), lambda sums: _CHRF._compute_f_score(list(sums))),
        "bleu_sentence": mean([add_one_bleu(counts) for counts in words]),
    }
