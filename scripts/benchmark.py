"""The timings of docs/performance.md. Each ratio is of two things measured in the same run.

python scripts/benchmark.py [PART ...] [--device cuda] [--profile smoke --share 0.02]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import unbraid
from unbraid.corpora.glossaries import ReadOptions
from unbraid.definitions.batches import Examples
from unbraid.definitions.labeller import parsing
from unbraid.definitions.labelling import label_file
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.memory import PeakMemory
from unbraid.pipeline.record import hardware
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.runner.estimates import typical_rows
from unbraid.runtime import english
from unbraid.runtime.device import choose_device, trains_in_bfloat16
from unbraid.runtime.kernels import LSTM
from unbraid.runtime.schedule import Training
from unbraid.runtime.store import Store
from unbraid.runtime.training import fit
from unbraid.syntax.encoder import vector_size
from unbraid.syntax.parallel import load_rewriter
from unbraid.syntax.search import Index
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.variants import survival

Row = dict[str, object]
Scale = Callable[[int], int]  # from the usual amount of work to that which was asked for


@contextmanager
def measured() -> Iterator[dict[str, float]]:
    """Seconds, and the peak memory of the whole process, once the block has ended."""
    costs: dict[str, float] = {}
    with PeakMemory() as memory:
        started = time.perf_counter()
        yield costs
        costs["seconds"] = time.perf_counter() - started
    costs["peak_gb"] = memory.gigabytes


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
        pool = corpus.train.sample(8 * steps * schedule.batch_size, replace=True, random_state=0)
        lengths = Examples(list(pool["text"]), load_pieces(settings.pretrained)).lengths
        rows = pool.iloc[typical_rows(lengths, schedule.batch_size, steps)]
        model = untrained_vae("vae", settings, device=device)
        for module in model.modules():
            if isinstance(module, LSTM) and name == "textbook":
                module.tuned = False
        task = Autoencoding(model, rows, corpus.valid.head(scale(128)))
        history = fit(model, task, schedule, label=name)
        rate = task.train.lengths.sum() / history["seconds"].iloc[-1]
        curve = "; ".join(f"{row.loss:.1f} at {row.seconds:.0f} s" for row in history.itertuples())
        yield {"model": name, "precision": precision, "tokens_a_second": rate, "loss": curve}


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
    """Parallel sentences by the published procedure, a seed at a time, and by the fast mode."""
    generation, seeds = run.settings.syntax.generation, seed_set(run).head(scale(150))
    rewriter, count = load_rewriter(generation.model, run.settings.device), len(seeds.sentences)
    allowed = rewriter.allowed(seeds.lexicon)
    rewriter.rewrite(seeds.sentences[:1], generation, 0)  # pages the weights in
    for mode, at_once in (("published", 1), ("fast", count)):
        drafts = []
        with measured() as costs:
            for first in range(0, count, at_once):
                rows = slice(first, first + at_once)
                some, tags = seeds.sentences[rows], seeds.tags and seeds.tags[rows]
                drafts += rewriter.rewrite(some, generation.but(mode=mode), 0, tags, allowed, first)
        groups = [[s, *(d.words for d in g)] for s, g in zip(seeds.sentences, drafts, strict=True)]
        kept = survival(groups) if english.available() else {}
        yield {"mode": mode, "seeds_a_second": count / costs["seconds"], **kept}


def distil(run: Run, scale: Scale) -> Iterator[Row]:
    """One call, the loading of its models included."""
    text = seed_set(run).sentences[: run.settings.in_use.sentences]
    with measured() as costs:
        unbraid.distil(text, run.settings.in_use.encoder, device=run.settings.device)
    yield {"sentences": len(text), "words": sum(map(len, text)), **costs}


def search(run: Run, scale: Scale) -> Iterator[Row]:
    """With a random map, which lets few lengths be skipped. Larger indexes repeat the smallest."""
    syntax, sentences = run.settings.syntax, seed_set(run).sentences[: scale(1000) + 10]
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


PARTS = {part.__name__: part for part in (search, distil, labelling, variants, training)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--profile", default="laptop", help="whose corpora and models to use")
    parser.add_argument("--share", type=float, default=1, help="of the usual amount of work")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    try:
        run = Run("benchmark", options.profile, {"device": options.device})
        print(f"{hardware()}, {torch.get_num_threads()} threads, {choose_device(options.device)}")
        for name in options.parts or PARTS:
            table = pd.DataFrame(PARTS[name](run, lambda n: max(1, round(n * options.share))))
            print(f"\n{name}\n{table.round(3).to_string(index=False)}", flush=True)
    except unbraid.UnbraidError as error:
        parser.exit(2, f"{error}\n")
