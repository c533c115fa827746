"""The timings of docs/performance.md. Each ratio is of two things measured in the same run.

python scripts/benchmark.py [PART ...] [--device cuda] [--profile smoke --share 0.02]
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from torch.profiler import ProfilerActivity, profile

import unbraid
from unbraid.corpora.glossaries import ReadOptions, read_definitions
from unbraid.definitions import shipped
from unbraid.definitions.batches import Examples
from unbraid.definitions.factors import factor_values
from unbraid.definitions.labeller import parsing
from unbraid.definitions.labelling import label_file
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.jobs import workers
from unbraid.pipeline.memory import peak_gigabytes
from unbraid.pipeline.record import hardware
from unbraid.pipeline.run import Run
from unbraid.pipeline.sweep.cells import cells
from unbraid.pipeline.syntax.parallel import load_originals
from unbraid.pipeline.syntax.treebanks import trees
from unbraid.pipeline.vaes import Recipe
from unbraid.runner.plans import plan_command
from unbraid.runner.sweep import is_finished
from unbraid.runtime import english
from unbraid.runtime.device import choose_device, trains_in_bfloat16
from unbraid.runtime.kernels import LSTM
from unbraid.runtime.schedule import Training
from unbraid.runtime.store import Store
from unbraid.runtime.training import fit, length_sorted_batches
from unbraid.syntax import finding
from unbraid.syntax.encoder import vector_size
from unbraid.syntax.parallel import load_rewriter
from unbraid.syntax.search import Index
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.variants import survival

Row = dict[str, object]
Scale = Callable[[int], int]  # from the usual amount of work to that which was asked for
# Definitions in each public corpus (Carvalho et al., Table 1), and their length against WordNet's.
PUBLIC = {"wordnet": (93_699, 1.0), "wiktionary": (464_243, 1.0), "wikipedia": (1_500_323, 1.5)}


@contextmanager
def measured() -> Iterator[dict[str, float]]:
    """Seconds, and the peak memory of the whole process so far, once the block has ended."""
    costs, started = dict[str, float](), time.perf_counter()
    yield costs
    costs |= {"seconds": time.perf_counter() - started, "peak_gb": peak_gigabytes()}


def typical_rows(run: Run, pretrained: str, size: int, steps: int) -> pd.DataFrame:
    """`steps` batches of WordNet, spread evenly over an epoch's, from shortest to longest.

    Sorting a small sample instead would give batches with far more padding than an epoch has.
    """
    table = load_corpus(run.but({"data.file": None}), "wordnet").train
    pool = table.sample(max(8 * steps, 64) * size, replace=True, random_state=0)
    lengths = Examples(list(pool["text"]), load_pieces(pretrained)).lengths
    batches = length_sorted_batches(lengths, size)
    places = ((np.arange(steps) + 0.5) * len(batches) / steps).astype(int)
    return pool.iloc[np.concatenate([batches[place] for place in places])]


def training(run: Run, scale: Scale) -> Iterator[Row]:
    """Our VAE at the published width, beside a textbook one in the same loop and batches."""
    corpus, device, ours = load_corpus(run, "wordnet"), run.settings.device, VAESettings()
    textbook = ours.but(softmax="full", train_embeddings=True)
    on_cpu = choose_device(device).type == "cpu"
    contenders = [("textbook", textbook, "float32" if on_cpu else "auto", scale(30))]
    contenders.append(("ours", ours, "float32", scale(120)))
    if trains_in_bfloat16(untrained_vae("vae", ours, device=device)):
        contenders.append(("ours", ours, "bfloat16", scale(120)))
    for name, settings, precision, steps in contenders:
        schedule = Training(epochs=1, precision=precision, validate_every=-(-steps // 4))
        rows = typical_rows(run, settings.pretrained, schedule.batch_size, steps)
        model = untrained_vae("vae", settings, device=device)
        for module in model.modules():
            if isinstance(module, LSTM) and name == "textbook":
                module.tuned = False
        task = Autoencoding(model, rows, corpus.valid.head(scale(128)))
        history = fit(model, task, schedule, label=name)
        rate = task.train.lengths.sum() / history["seconds"].iloc[-1]
        curve = "; ".join(f"{row.loss:.1f} at {row.seconds:.0f} s" for row in history.itertuples())
        yield {"model": name, "precision": precision, "tokens_a_second": rate, "loss": curve}


def step(run: Run, scale: Scale) -> Iterator[Row]:
    """Where a processor spends our training step at the published width."""
    settings, schedule = VAESettings(), Training(epochs=1)
    rows = typical_rows(run, settings.pretrained, schedule.batch_size, scale(12))
    model = untrained_vae("vae", settings, device="cpu")
    with profile(activities=[ProfilerActivity.CPU]) as profiled:
        fit(model, Autoencoding(model, rows, rows.head(1)), schedule)
    times = pd.Series({each.key: each.self_cpu_time_total for each in profiled.key_averages()})
    times = times.rename(
        lambda name: re.sub(r"aten::(add|b|badd)?b?mm_?$", "matrix products", name)
    )
    for name, share in (times.groupby(level=0).sum().nlargest(6) / times.sum()).items():
        yield {"operation": name, "share": share}


def sweep(run: Run, scale: Scale) -> Iterator[Row]:
    """How long the unfinished cells will train, from a few timed steps of each model.

    A public corpus is taken to be of its published size, so that nothing is downloaded.
    """

    @cache
    def seconds_a_definition(kind: str, settings_json: str) -> float:
        recipe = Recipe.of(run.settings.model_validate_json(settings_json), kind)
        size, pretrained = recipe.training.batch_size, recipe.settings.pretrained
        rows = typical_rows(run, pretrained, size, scale(4))
        twice = recipe._replace(training=Training(epochs=2, batch_size=size))  # once to warm up
        seconds = twice.train(rows, rows.head(2), device=run.settings.device)[1]["seconds"]
        return (seconds[1] - seconds[0]) / len(rows)

    threads, hours = torch.get_num_threads(), [0.0]
    torch.set_num_threads(run.settings.cluster.threads)
    for cell in (cell for cell in cells(run.settings) if not is_finished(run.plan, cell)):
        own = cell.settings(run.settings)
        data, (whole, length) = own.data, PUBLIC[cell.corpus]
        if cell.own:
            options = data.read.model_dump(exclude_defaults=True)
            whole, length = len(read_definitions(str(data.file), **options)), 1
        count = min(
            round(whole * (1 - data.valid_share - data.test_share)), data.train_size or whole
        )
        # Seed, corpus and the size of the code hardly matter, so one timing serves them all.
        alike = own.but(seed=0, data=run.settings.data, vae=own.vae.but(latent_size=128))
        each = seconds_a_definition(cell.model, alike.model_dump_json()) * length
        hours.append(count * Recipe.of(own, cell.model).training.epochs * each / 3600)
        yield {"cell": cell.name, "definitions": count, "hours": hours[-1]}
    torch.set_num_threads(threads)
    cluster = run.settings.cluster
    at_once = (
        cluster.jobs or len(hours) if cluster.executor == "slurm" else len(workers(run.settings))
    )
    yield {"cell": f"all, {at_once} at once", "hours": max(sum(hours) / at_once, *hours)}


def score(run: Run, scale: Scale) -> Iterator[Row]:
    """Noisy codes of 128 dimensions, against seven of WordNet's factors."""
    rng, rows = np.random.default_rng(0), max(300, scale(10_000))
    factors = factor_values(shipped.wordnet().sample(rows, random_state=0), 1)
    signal = pd.get_dummies(factors).to_numpy(float)
    codes = signal @ rng.normal(scale=0.2, size=(signal.shape[1], 128))
    codes += rng.normal(size=codes.shape)
    with measured() as costs:
        unbraid.score(codes, factors, protocol=run.settings.scoring.protocol)
    yield {"rows": rows, **costs}


def labelling(run: Run, scale: Scale) -> Iterator[Row]:
    """From a file to stored shards, at two sizes, and beside bare parsing."""
    sample = load_corpus(run, "wordnet").table.sample(scale(10_000), random_state=0)
    unbraid.label_roles(list(sample["text"].head(100)))  # loads spaCy and the lexicon
    for count in (len(sample) // 10, len(sample)):
        with tempfile.TemporaryDirectory() as scratch, measured() as costs:
            sample[["pos", "text"]].head(count).to_csv(Path(scratch, "rows.csv"), index=False)
            label_file(Store(scratch), Path(scratch, "rows.csv"), ReadOptions())
        yield {"work": "labeller", "rows": count, "a_second": count / costs["seconds"], **costs}
    with measured() as costs:
        count = sum(1 for _ in parsing.pipeline().pipe(sample["text"], batch_size=parsing.BATCH))
    yield {"work": "spaCy alone", "rows": count, "a_second": count / costs["seconds"], **costs}


def variants(run: Run, scale: Scale) -> Iterator[Row]:
    """Parallel sentences by the published procedure, one at a time, and by the fast mode."""
    generation, originals = run.settings.syntax.generation, load_originals(run).head(scale(150))
    rewriter, count = load_rewriter(generation.model, run.settings.device), len(originals.sentences)
    allowed = rewriter.allowed(originals.lexicon)
    rewriter.rewrite(originals.sentences[:1], generation, 0)  # pages the weights in
    for mode, at_once in (("published", 1), ("fast", count)):
        drafts = []
        with measured() as costs:
            for first in range(0, count, at_once):
                rows = slice(first, first + at_once)
                some, tags = originals.sentences[rows], originals.tags and originals.tags[rows]
                drafts += rewriter.rewrite(some, generation.but(mode=mode), 0, tags, allowed, first)
        groups = [
            [s, *(d.words for d in g)] for s, g in zip(originals.sentences, drafts, strict=True)
        ]
        kept = survival(groups) if english.available() else {}
        yield {"mode": mode, "originals_a_second": count / costs["seconds"], **kept}


def distil(run: Run, scale: Scale) -> Iterator[Row]:
    """One call, the loading of its models included."""
    text = load_originals(run).sentences[: run.settings.in_use.sentences]
    with measured() as costs:
        unbraid.distil(text, run.settings.in_use.encoder, device=run.settings.device)
    yield {"sentences": len(text), "words": sum(map(len, text)), **costs}


def search(run: Run, scale: Scale) -> Iterator[Row]:
    """With a random map, which lets few lengths be skipped. Larger indexes repeat the smallest."""
    syntax, sentences = run.settings.syntax, load_originals(run).sentences[: scale(1000) + 10]
    matrix = np.random.default_rng(0).normal(
        size=(vector_size(syntax.encoding), syntax.triplets.size)
    )
    model = SyntaxMap(syntax.encoding, matrix).to(choose_device(run.settings.device))
    model.transform(queries := sentences[:10])  # pages the weights in
    with measured() as costs:
        small = model.index(sentences[10:])
    yield {"work": "indexing", "sentences": len(small), **costs}
    ends = np.multiply(*np.unique(small.lengths, return_counts=True)).cumsum()
    for times in (1, 10, 100):
        blocks = [np.tile(block, (times, 1)) for block in np.split(small.vectors, ends[:-1])]
        index = Index(pd.concat([small.sentences] * times), np.concatenate(blocks), small.transform)
        with measured() as costs:
            index.search(queries)
        costs["seconds"] /= len(queries)
        yield {"work": "a query", "sentences": len(index), **costs}
        asked = finding.labelled(["The barn was *sold* in May."] * 5, ["She has *sold* the barn."])
        with measured() as costs:
            finding.find(index, *asked, 20)
        yield {"work": "find", "sentences": len(index), "words": len(index.vectors), **costs}


def probe(run: Run, scale: Scale) -> Iterator[Row]:
    """The first encoder and its twin, with an empty store."""
    found, name = trees(run, "test"), run.settings.layers.encoders[0]
    found = found[: max(100, scale(len(found)))]
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, UNBRAID_STORE=scratch),
        measured() as costs,
    ):
        unbraid.probe(name, treebank=found, device=run.settings.device)
    yield {"encoder": name, "sentences": len(found), **costs}


def define(run: Run, scale: Scale) -> Iterator[Row]:
    """Once the model and WordNet's entries are loaded."""
    first, *words = shipped.wordnet()["terms"].sample(scale(48) + 1, random_state=0).str[0]
    options = {"device": run.settings.device, "resume": False, **dict(run.settings.defining.model)}
    unbraid.define([first], **options)
    with measured() as costs:
        unbraid.define(words, **options)
    yield {"words": len(words), "seconds_a_word": costs["seconds"] / len(words), **costs}


_PARTS = (score, search, distil, probe, define, labelling, variants, training, step, sweep)
PARTS = {part.__name__: part for part in _PARTS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--profile", default="laptop", help="or a parameter file")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--share", type=float, default=1, help="of the usual amount of work")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    try:
        planned = plan_command(options.profile, [f"device={options.device}", *options.set], None)
        run = Run("benchmark", **planned.parameters)
        print(f"{hardware()}, {torch.get_num_threads()} threads, {choose_device(options.device)}")
        for name in options.parts or PARTS:
            table = pd.DataFrame(PARTS[name](run, lambda n: max(1, round(n * options.share))))
            print(f"\n{name}\n{table.round(3).to_string(index=False)}", flush=True)
    except unbraid.UnbraidError as error:
        parser.exit(2, f"{error}\n")
