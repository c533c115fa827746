"""The table of scores, with their intervals and floors."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import scipy
import sklearn
from numpy.typing import ArrayLike
from scipy.stats import t as student
from threadpoolctl import ThreadpoolController

import unbraid
from unbraid.corpora.files.limits import within_memory
from unbraid.metrics import METRICS_VERSION
from unbraid.metrics.explicitness import explicitness
from unbraid.metrics.fixed_factor import z_diff, z_min_var
from unbraid.metrics.forest import grow_forest, importance_scores
from unbraid.metrics.information import information_scores
from unbraid.metrics.inputs import as_arrays
from unbraid.metrics.pairing import paired
from unbraid.metrics.protocol import Protocol
from unbraid.metrics.sample import Sample, prepare
from unbraid.runtime.errors import checked_seed

METRICS = (
    "z_diff",
    "z_min_var_accuracy",
    "z_min_var_error",
    "mig",
    "modularity",
    "explicitness",
    "disentanglement",
    "completeness",
    "informativeness_accuracy",
    "informativeness_error",
)
_HELD_OUT = ("z_diff", "z_min_var_accuracy", "explicitness", "informativeness_accuracy")
_OF_IMPORTANCE = ["disentanglement", "completeness"]
_MAX_THREADS = 8
_MAX_FLOOR = 0.25

# By metric: its value and its standard error.
Estimates = dict[str, tuple[float, float]]


@within_memory("score these codes")
def score(
    codes: ArrayLike,
    factors: ArrayLike,
    seed: int = 0,
    *,
    protocol: Protocol | None = None,
    as_given: bool = False,
) -> pd.DataFrame:
    """Score how well `codes` (n, d) separate `factors` (n, k).

    Factors are labels of any kind, with None or NaN where one is missing. DataFrames are paired by
    id or index, and an id or a factor among the codes is no dimension, unless all is `as_given`.

    The result has a row per metric and the columns `value`, `low` and `high` (a 95% interval) and
    `floor` (the value with the factors shuffled). Scores that the sample cannot support get the
    interval from 0 to 1, and are in `attrs["unsupported"]`. `attrs["factors"]` names the factors
    that were scored, `attrs["notes"]` says what was merged or dropped, and `attrs["versions"]` what
    computed the scores.
    """
    protocol = protocol or Protocol()
    seed = checked_seed(seed)
    splitting, halving, shuffling, probing, growing = np.random.default_rng(seed).spawn(5)
    notes: list[str] = []
    matrix, labels, names = as_arrays(codes, factors) if as_given else paired(codes, factors, notes)
    sample, names = prepare(np.asarray(matrix), labels, names, protocol, splitting, notes)
    everything = np.ones((1, len(sample.codes)), dtype=bool)
    subsets = np.vstack([everything, *(sample.half(halving) for _ in range(protocol.resamples))])
    shuffles = max(protocol.shuffles, protocol.forest_shuffles)
    runs = [(sample, subsets), *((sample.shuffled(shuffling), everything) for _ in range(shuffles))]

    # Whole tasks share the cores, each with its own generator and one BLAS thread, so that the
    # result does not depend on how many cores there are.
    libraries = ThreadpoolController()
    threads = min([_MAX_THREADS, *(library["num_threads"] for library in libraries.info())])
    pool = ThreadPoolExecutor(threads)
    with warnings.catch_warnings(action="ignore"), libraries.limit(limits=1):
        try:
            forests = [
                _start_forests(pool, *run, protocol, growing)
                for run in runs[: 1 + protocol.forest_shuffles]
            ]
            probes = [
                _start_probes(pool, *run, protocol, probing)
                for run in runs[: 1 + protocol.shuffles]
            ]
            results = [[finish() for finish in family] for family in (forests, probes)]
        finally:
            pool.shutdown(cancel_futures=True)

    rows = {}
    for real, *shuffled in results:
        for metric, (value, error) in real.items():
            draws = protocol.resamples
            draws = min(draws, protocol.trees) if metric in _OF_IMPORTANCE else draws
            margin = student.ppf(0.975, draws - 1) * error
            if metric in _HELD_OUT:
                # The rule of three: no mistakes on m sentences leaves room for a rate of 3/m.
                margin = max(margin, 3 / sample.test.sum())
            floor = np.mean([estimates[metric][0] for estimates in shuffled])
            rows[metric] = np.clip([value, value - margin, value + margin, floor], 0, 1)
    for name in ("z_min_var", "informativeness"):
        rows[f"{name}_error"] = 1 - rows[f"{name}_accuracy"][[0, 2, 1, 3]]
    table = pd.DataFrame(
        [rows[metric] for metric in METRICS],
        index=pd.Index(METRICS, name="metric"),
        columns=["value", "low", "high", "floor"],
    )
    unsupported = _unsupported(table, sample, notes)
    table.loc[unsupported, ["low", "high"]] = 0.0, 1.0
    versions = {
        "unbraid": unbraid.__version__,
        "numpy": np.__version__,
        "scipy": scipy.__version__,
        "scikit-learn": sklearn.__version__,
        "metrics": METRICS_VERSION,
    }
    table.attrs.update(factors=names, notes=notes, unsupported=unsupported, versions=versions)
    return table


def _unsupported(table: pd.DataFrame, sample: Sample, notes: list[str]) -> list[str]:
    """The scores that are mostly a small sample's bias. Those, and any at its floor, are noted."""
    found = []
    for judged in (["mig"], _OF_IMPORTANCE):
        value, floor = table.loc[judged[0], ["value", "floor"]]
        if _MAX_FLOOR < floor < 1 and value - floor < 1 - value:
            found += judged
            rows, dimensions = sample.codes.shape
            notes.append(
                f"{rows:,} rows of {dimensions:,} dimensions cannot support {' or '.join(judged)}: "
                f"shuffled factors get {floor:.2f} for {judged[0]}, and the true ones are nearer "
                "to that than to 1. Score more rows, or fewer dimensions."
            )
    at_floor = table.index[(table["low"] <= table["floor"]) & ~table.index.str.endswith("_error")]
    if len(at_floor):
        notes.append(f"Not clearly above what shuffled factors get: {', '.join(at_floor)}.")
    return found


def _start_probes(
    pool: Executor,
    sample: Sample,
    subsets: np.ndarray,
    protocol: Protocol,
    rng: np.random.Generator,
) -> Callable[[], Estimates]:
    """Queue the scores that need no forest. The function returned waits for them."""
    differences = pool.submit(z_diff, sample, subsets, protocol, *rng.spawn(1))
    variances = pool.submit(z_min_var, sample, subsets, protocol, *rng.spawn(1))
    information = pool.submit(information_scores, sample, subsets, protocol.bins)
    aucs = [pool.submit(explicitness, sample, factor, subsets) for factor in sample.labels.T]
    return lambda: {
        "z_diff": _estimate(differences.result()),
        "z_min_var_accuracy": _estimate(variances.result()),
        "mig": _estimate(information.result()[0]),
        "modularity": _estimate(information.result()[1]),
        "explicitness": _estimate(np.nanmean([auc.result() for auc in aucs], axis=0)),
    }


def _start_forests(
    pool: Executor,
    sample: Sample,
    subsets: np.ndarray,
    protocol: Protocol,
    rng: np.random.Generator,
) -> Callable[[], Estimates]:
    """Queue a forest for each factor. The function returned waits for their scores."""
    jobs = [
        pool.submit(grow_forest, sample, factor, subsets, protocol, *rng.spawn(1))
        for factor in sample.labels.T
    ]

    def finish() -> Estimates:
        forests = [job.result() for job in jobs]
        scores, tree_variance = importance_scores(forests)
        accuracy = np.nanmean([forest.accuracy for forest in forests], axis=0)
        return {
            "disentanglement": _estimate(scores[0], tree_variance[0]),
            "completeness": _estimate(scores[1], tree_variance[1]),
            "informativeness_accuracy": _estimate(accuracy),
        }

    return finish


def _estimate(scores: np.ndarray, extra_variance: float = 0.0) -> tuple[float, float]:
    """The value and standard error, from a score on all the sentences and then on random halves.

    Halves drawn without replacement vary about as much as fresh samples of the full size would.
    Only their spread is used: their mean has the larger bias of a smaller sample.
    """
    halves = scores[1:][~np.isnan(scores[1:])]
    variance = halves.var(ddof=1) if len(halves) > 1 else 1.0
    return float(scores[0]), float(np.sqrt(variance + extra_variance))
