"""Stage: speed and memory, measured side by side and stored for this machine."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import torch

from unbraid.corpora.glossaries import ReadOptions
from unbraid.definitions.batches import Examples
from unbraid.definitions.factors import factor_values
from unbraid.definitions.labeller import LABELLER_VERSION, label_roles, parse_only
from unbraid.definitions.labelling import label_file
from unbraid.definitions.layers import FullSoftmax
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.vae import VAE
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.metrics import METRICS_VERSION, score
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.memory import PeakMemory
from unbraid.pipeline.record import hardware, versions
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.vaes import TRAINING_VERSION
from unbraid.runtime.device import (
    bfloat16,
    choose_device,
    mixed_precision,
    trains_in_bfloat16,
    wait_for,
)
from unbraid.runtime.kernels import LSTM
from unbraid.runtime.schedule import Training
from unbraid.runtime.store import Store
from unbraid.runtime.training import fit, length_sorted_batches

BENCHMARK_VERSION = 2
_FLOAT32 = "unbraid (float32)"  # timed too wherever ours trains in bfloat16
_VALIDATIONS = 4
T = TypeVar("T")


def measured(
    run: Run, name: str, inputs: object, build: Callable[[], pd.DataFrame]
) -> pd.DataFrame:
    """A benchmark's table, measured again on other hardware, threads or package versions."""
    device = choose_device(run.settings.device)
    card = torch.cuda.get_device_name(device) if device.type == "cuda" else None
    machine = [hardware(), versions(), torch.get_num_threads(), card]
    key = {"inputs": inputs, "machine": machine, "seed": run.settings.seed}
    return run.store.table(f"benchmark_{name}", BENCHMARK_VERSION, key, build)


def cost(work: Callable[[], T]) -> tuple[T, dict[str, float]]:
    """What `work` returns, and its seconds and peak memory."""
    with PeakMemory() as memory:
        started = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - started
    return result, {"seconds": seconds, "peak_memory_gb": memory.gigabytes}


def matmul_peak(device: torch.device, seconds: float = 0.5, halved: bool | None = None) -> float:
    """The best GFLOP/s that large matrix products reach, in bfloat16 if `halved`.

    By default that is so on a GPU that has it.
    """
    size = 8192 if device.type == "cuda" else 1536
    a, b = (torch.ones(size, size, device=device) for _ in range(2))
    best, end = 0.0, time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        with mixed_precision(device) if halved is None else bfloat16(device, halved):
            a @ b
        wait_for(device)
        best = max(best, 2 * size**3 / (time.perf_counter() - started) / 1e9)
    return best


def training_flops(model: VAE, examples: Examples) -> float:
    """Operations in the matrix products that an epoch needs; padding and all else count nothing.

    A weight costs 2 operations a token forwards, 2 for its gradient, and 2 for its input's.
    """
    settings, tokens = model.settings, float(examples.lengths.sum())
    gates, directions = 4 * settings.hidden_size, 1 + settings.bidirectional
    encoder_passes = 6 if settings.train_embeddings else 4
    flops = tokens * gates * settings.embedding_size * (directions * encoder_passes + 6)
    flops += (tokens - len(examples)) * gates * settings.hidden_size * (directions + 1) * 6
    flops += (
        len(examples) * (model.to_posterior.weight.numel() + model.from_latent.weight.numel()) * 6
    )
    if isinstance(model.softmax, FullSoftmax):
        return flops + tokens * model.softmax.linear.weight.numel() * 6
    tree = model.softmax.tree
    ranks = model.softmax.rank.cpu().numpy()[np.concatenate(examples.pieces)]
    users = np.histogram(ranks, tree.cutoffs)[0]
    sizes = [sum(weight.numel() for weight in cluster.parameters()) for cluster in tree.tail]
    return flops + (tokens * tree.head.weight.numel() + float(users @ sizes)) * 6


def _contender(run: Run, name: str) -> VAE:
    settings = run.settings.performance.vae
    if name == "textbook":
        settings = settings.but(softmax="full", train_embeddings=True)
    model = untrained_vae("vae", settings, run.settings.seed, run.settings.device)
    for module in model.modules() if name == "textbook" else ():
        if isinstance(module, LSTM):
            module.tuned = False
    return model


def typical_rows(lengths: np.ndarray, size: int, steps: int) -> np.ndarray:
    """The rows of `steps` batches spread evenly over an epoch's, from shortest to longest.

    Sorting a small sample instead would give batches with far more padding than an epoch has.
    """
    batches = length_sorted_batches(lengths, size)
    places = ((np.arange(steps) + 0.5) * len(batches) / steps).astype(int)
    return np.concatenate([batches[place] for place in places])


def _typical_batches(run: Run, corpus: Corpus, steps: int) -> pd.DataFrame:
    settings, pool = run.settings.performance, corpus.table[corpus.table["split"] == "train"]
    count = 8 * steps * settings.batch_size
    pool = pool.sample(count, replace=count > len(pool), random_state=0)
    lengths = Examples(list(pool["text"]), load_pieces(settings.vae.pretrained)).lengths
    return pool.iloc[typical_rows(lengths, settings.batch_size, steps)]


def _timed_training(run: Run, corpus: Corpus, name: str, steps: int) -> pd.DataFrame:
    settings, device = run.settings.performance, choose_device(run.settings.device)
    train = _typical_batches(run, corpus, steps)
    schedule = Training(
        epochs=1, batch_size=settings.batch_size, validate_every=-(-steps // _VALIDATIONS)
    )
    # A textbook model is in mixed precision on a GPU, but not on a CPU.
    if name == _FLOAT32 or (name == "textbook" and device.type == "cpu"):
        schedule = schedule.but(precision="float32")
    model = _contender(run, name)
    halved = trains_in_bfloat16(model, schedule.precision)
    peak = matmul_peak(device, halved=halved)
    with PeakMemory() as memory:
        task = Autoencoding(model, train, corpus.valid.head(settings.valid_size))
        history = fit(model, task, schedule, seed=run.settings.seed, label=f"timing {name}")
    seconds = history["seconds"].iloc[-1]
    return history[["step", "seconds", "loss"]].assign(
        model=name,
        tokens_per_second=task.train.lengths.sum() / seconds,
        gflops=training_flops(model, task.train) / seconds / 1e9,
        matmul_peak_gflops=max(peak, matmul_peak(device, halved=halved)),
        bits=16 if halved else 32,
        trained_weights=sum(weight.numel() for weight in model.parameters()),
        peak_memory_gb=memory.gigabytes,
    )


def training_speed(run: Run, corpus: Corpus) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Our VAE beside the textbook one: a row of measures for each, and their learning curves."""
    settings = run.settings.performance

    def build() -> pd.DataFrame:
        steps = settings.steps * settings.more_steps
        ours = [_timed_training(run, corpus, "unbraid", steps)]
        if ours[0]["bits"].iloc[0] == 16:
            ours.append(_timed_training(run, corpus, _FLOAT32, steps))
        return pd.concat([_timed_training(run, corpus, "textbook", settings.steps), *ours])

    own = settings.only("vae", "batch_size", "steps", "more_steps", "valid_size")
    inputs = [own, digest(corpus.table)]
    table = measured(run, "training", [*inputs, digest(corpus.valid), TRAINING_VERSION], build)
    speed = table.drop(columns=["step", "seconds", "loss"]).groupby("model", sort=False).first()
    speed["matmul_peak_gflops"] = speed.groupby("bits")["matmul_peak_gflops"].transform("max")
    speed["share_of_peak"] = speed["gflops"] / speed["matmul_peak_gflops"]
    speed["speedup"] = speed["tokens_per_second"] / speed.loc["textbook", "tokens_per_second"]
    return speed, table[["model", "step", "seconds", "loss"]].reset_index(drop=True)


def scoring_speed(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Tidy rows: the cost of `score`, on noise with some signal, against real factors."""
    settings, protocol = run.settings.performance, run.settings.scoring.protocol
    count = settings.score_rows
    sample = corpus.table.sample(count, replace=count > len(corpus.table), random_state=0)

    def build() -> pd.DataFrame:
        factors, rng = factor_values(sample, 1), np.random.default_rng(run.settings.seed)
        signal = pd.get_dummies(factors).to_numpy(float)
        codes = signal @ rng.normal(scale=0.2, size=(signal.shape[1], settings.score_size))
        codes += rng.normal(size=codes.shape)
        scores, costs = cost(lambda: score(codes, factors, protocol=protocol))
        return tidy(costs | {"factors": len(scores.attrs["factors"])}, model="score")

    return measured(
        run, "scoring", [digest(sample), settings.score_size, protocol, METRICS_VERSION], build
    )


def labelling_speed(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Labelling a file, from reading to stored shards, at two sizes and beside bare parsing."""
    count = run.settings.performance.label_rows
    sample = corpus.table.sample(10 * count, random_state=0)[["pos", "text"]]

    def whole_file(rows: int) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "definitions.csv"
            sample.head(rows).to_csv(path, index=False)
            label_file(Store(scratch), path, ReadOptions())

    def build() -> pd.DataFrame:
        label_roles(sample["text"].head(100))  # loads spaCy and the lexicon
        jobs = {
            ("labeller", count): lambda: whole_file(count),
            ("labeller", 10 * count): lambda: whole_file(10 * count),
            ("spacy", 10 * count): lambda: parse_only(sample["text"]),
        }
        table = pd.DataFrame(
            {"model": model, "rows": rows, **cost(job)[1]} for (model, rows), job in jobs.items()
        )
        return table.assign(definitions_per_second=table["rows"] / table["seconds"])

    return measured(run, "labelling", [count, LABELLER_VERSION], build)
