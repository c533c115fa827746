"""`unbraid run --list`: how long a sweep will train, from a few steps timed on this machine."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from unbraid.corpora.glossaries import read_definitions
from unbraid.definitions.batches import Examples
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.findings.published import CORPORA
from unbraid.pipeline.jobs import workers
from unbraid.pipeline.record import hardware, versions
from unbraid.pipeline.run import Run
from unbraid.pipeline.sweep.cells import Cell, cells
from unbraid.pipeline.vaes import Recipe
from unbraid.runner.sweep import is_finished
from unbraid.runtime.device import choose_device
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import length_sorted_batches
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import Plan
from unbraid.settings.project import READS_SWEEP

_STEPS = 4  # to warm up, and as many again that are timed
# Sub-word pieces in a definition, against WordNet's, in the files of docs/data.md.
_LENGTHS = {"wiktionary": 1.0, "wikipedia": 1.5}


def typical_rows(lengths: np.ndarray, size: int, steps: int) -> np.ndarray:
    """The rows of `steps` batches spread evenly over an epoch's, from shortest to longest.

    Sorting a small sample instead would give batches with far more padding than an epoch has.
    """
    batches = length_sorted_batches(lengths, size)
    places = ((np.arange(steps) + 0.5) * len(batches) / steps).astype(int)
    return np.concatenate([batches[place] for place in places])


def _definitions(cell: Cell, settings: Settings) -> int:
    """A public corpus is taken to be of its published size, so that nothing is downloaded."""
    data = settings.data
    if cell.own:
        options = data.read.model_dump(exclude_defaults=True)
        whole = len(read_definitions(Path(str(data.file)).expanduser(), **options))
    else:
        whole = CORPORA.loc[cell.corpus, "definitions"]
    return min(round(whole * (1 - data.valid_share - data.test_share)), data.train_size or whole)


def _seconds_a_definition(run: Run, settings: Settings, kind: str, rows: pd.DataFrame) -> float:
    # The size of the code hardly matters, so one timing serves them all.
    recipe = Recipe.of(settings.but(vae=settings.vae.but(latent_size=128)), kind)
    recipe = recipe._replace(training=Training(epochs=2, batch_size=recipe.training.batch_size))

    def build() -> pd.DataFrame:
        lengths = Examples(list(rows["text"]), load_pieces(recipe.settings.pretrained)).lengths
        train = rows.iloc[typical_rows(lengths, recipe.training.batch_size, _STEPS)]
        seconds = recipe.train(train, rows.head(2), device=settings.device)[1]["seconds"]
        return pd.DataFrame({"seconds": [(seconds[1] - seconds[0]) / len(train)]})

    device, threads = choose_device(settings.device), torch.get_num_threads()
    card = torch.cuda.get_device_name(device) if device.type == "cuda" else None
    inputs = {"recipe": recipe, "machine": [hardware(), versions(), settings.cluster.threads, card]}
    torch.set_num_threads(settings.cluster.threads)
    try:
        return float(run.store.table("timed_steps", inputs, build)["seconds"][0])
    finally:
        torch.set_num_threads(threads)


def training_times(run: Run, settings: Settings) -> pd.DataFrame:
    """For each cell of `settings`: its definitions, epochs, and seconds of training on one job."""
    table = load_corpus(run.but({"data.file": None}), "wordnet").table
    sample, rows = table.sample(4096, random_state=0), {}
    for cell in cells(settings):
        own = cell.settings(settings)
        count, epochs = _definitions(cell, own), Recipe.of(own, cell.model).training.epochs
        each = _seconds_a_definition(run, own, cell.model, sample) * _LENGTHS.get(cell.corpus, 1)
        rows[cell.name] = {
            "corpus": cell.corpus,
            "model": cell.model,
            "definitions": count,
            "epochs": epochs,
            "seconds": count * epochs * each,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cell")


def listing(plan: Plan, names: list[str]) -> str:
    lines = [f"Notebooks: {', '.join(names)}", f"Folder: {plan.folder}"]
    if READS_SWEEP not in names:
        return "\n".join([*lines, f"Only {READS_SWEEP} needs the sweep, so no cell would run."])

    table = training_times(Run("list", **plan.parameters), plan.settings)
    table["state"] = ["finished" if is_finished(plan, c) else "to do" for c in cells(plan.settings)]
    table["training"] = table["seconds"].map(tqdm.format_interval)
    left = table.loc[table["state"] == "to do", "seconds"]
    lines += [
        "",
        table[["state", "definitions", "epochs", "training"]].rename_axis(None).to_string(),
    ]
    lines += ["", f"{len(table)} cells, of which {len(left)} to do."]
    if len(left):
        cluster = plan.settings.cluster
        at_once = cluster.jobs or len(left)
        at_once = at_once if cluster.executor == "slurm" else len(workers(plan.settings))
        time = tqdm.format_interval(max(left.sum() / at_once, left.max()))
        lines += [
            f"Estimated time to train them, {at_once} at once at this machine's speed: {time}.",
            "Models in the store are not trained again. Labelling and scoring come on top.",
        ]
    return "\n".join(lines)
