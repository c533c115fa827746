"""Stage: the STS benchmark and a reverse dictionary, for methods that were tuned on dev."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics.pairwise import cosine_similarity

from unbraid.corpora.similarity import read_similarities
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.meaning.pairs import Pairs
from unbraid.pipeline.meaning.spaces import Encode
from unbraid.pipeline.run import Run, means
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum
from unbraid.settings.meaning import STS

_RESAMPLES = 1000


def benchmark(run: Run, split: str) -> pd.DataFrame | None:
    """The "dev" or "test" part of `meaning.benchmark`, if there is one."""
    source = run.settings.meaning.benchmark
    if source is None:
        return None
    found = [source_path(run, f"sts_{split}")] if source == STS else []
    found = found or sorted(Path(source).expanduser().glob(f"*{split}.*"))
    if len(found) != 1:
        raise InputError(
            f"Setting 'meaning.benchmark': {source} should be a folder with one file named like "
            f"*{split}.csv, of which it holds {len(found)}."
        )
    run.checksums[f"benchmark_{split}"] = checksum(found[0])
    return read_similarities(found[0])


def _cosines(encode: Encode, first: pd.Series, second: pd.Series) -> np.ndarray:
    """Of each pair, without the matrix of all pairs."""
    a, b = encode(list(first)), encode(list(second))
    parts = (slice(at, at + 500) for at in range(0, len(first), 500))
    return np.concatenate([cosine_similarity(a[part], b[part]).diagonal() for part in parts])


def _spearman(columns: np.ndarray) -> np.ndarray:
    """Of the first column with each of the others, in points."""
    return 100 * np.corrcoef(rankdata(columns, axis=0).T)[0, 1:]


def similarity_scores(encoders: Mapping[str, Encode], pairs: pd.DataFrame) -> pd.DataFrame:
    """Spearman, and its gain over the first encoder's, with 95% intervals from resampled pairs."""
    cosines = [_cosines(encode, pairs["first"], pairs["second"]) for encode in encoders.values()]
    columns, rng = np.column_stack([pairs["score"], *cosines]), np.random.default_rng(0)
    draws = [np.arange(len(pairs)), *rng.integers(len(pairs), size=(_RESAMPLES, len(pairs)))]
    found, tables = np.array([_spearman(columns[rows]) for rows in draws]), []
    for metric, values in {"spearman": found, "gain": found - found[:, :1]}.items():
        low, high = np.nanquantile(values[1:], [0.025, 0.975], axis=0)
        row = {"model": [*encoders], "metric": metric, "value": values[0], "low": low, "high": high}
        tables.append(pd.DataFrame(row))
    return pd.concat(tables, ignore_index=True)


def leads(
    encoders: Mapping[str, Encode], ours: str, rivals: list[str], pairs: pd.DataFrame
) -> pd.DataFrame:
    """The gain of one encoder `over` each rival, with its interval."""
    both = ({name: encoders[name] for name in (rival, ours)} for rival in rivals)
    return pd.concat(similarity_scores(each, pairs).tail(1) for each in both).assign(over=rivals)


def ranks(encode: Encode, pairs: pd.DataFrame) -> np.ndarray:
    """Where WordNet's definition of a word comes, from 1, when asked for by the other one."""
    cosines = cosine_similarity(encode(list(pairs["other"])), encode(list(pairs["text"])))
    return (cosines >= cosines.diagonal()[:, None]).sum(1)  # a tie counts against it


def reverse_dictionary(encoders: Mapping[str, Encode], pairs: pd.DataFrame) -> pd.DataFrame:
    found = {name: ranks(encode, pairs) for name, encode in encoders.items()}
    shares = {n: pd.DataFrame({"first": at == 1, "top_10": at <= 10}) for n, at in found.items()}
    return pd.concat(means(rows, model=name) for name, rows in shares.items())


def tuned(
    run: Run, candidates: Mapping[str, Mapping[str, Encode]], pairs: Pairs
) -> tuple[dict[str, Encode], pd.DataFrame]:
    """Each method at its best on the benchmark's dev part, or else on the dev words; all scores."""
    dev, rows = benchmark(run, "dev"), []

    def score(encode: Encode) -> float:
        if dev is None:
            return float(np.mean(ranks(encode, pairs.dev) == 1))
        cosines = _cosines(encode, dev["first"], dev["second"])
        return _spearman(np.column_stack([dev["score"], cosines]))[0]

    for method, choices in candidates.items():
        rows += [(method, choice, score(encode)) for choice, encode in choices.items()]
    table = pd.DataFrame(rows, columns=["model", "choice", "value"])
    best = table.loc[table.groupby("model", sort=False)["value"].idxmax()]
    chosen = {row.model: candidates[row.model][row.choice] for row in best.itertuples()}
    metric = "first" if dev is None else "spearman"
    return chosen, table.assign(metric=metric, chosen=table.index.isin(best.index))
