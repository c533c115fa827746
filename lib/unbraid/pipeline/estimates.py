"""How long a sweep's training will take, from a few timed steps on this machine."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from unbraid.corpora.glossaries import read_definitions
from unbraid.definitions.batches import Examples
from unbraid.definitions.factors import resolve_grouping
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.role_vae.training import train_role_vae
from unbraid.definitions.vae_training import train_vae
from unbraid.pipeline.benchmarks import measured, typical_rows
from unbraid.pipeline.cells import Cell, cells
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run
from unbraid.pipeline.settings import Settings
from unbraid.report.published import CORPORA
from unbraid.runtime.schedule import Training

_STEPS = 4  # to warm up, and as many again that are timed
# Sub-word pieces in a definition, against WordNet's, in the files of docs/data.md.
LENGTHS = {"wiktionary": 1.0, "wikipedia": 1.5}


def _schedule(settings: Settings, kind: str) -> Training:
    return settings.editing.training if kind == "role_vae" else settings.training


def _seconds_a_definition(run: Run, settings: Settings, kind: str, rows: pd.DataFrame) -> float:
    batch = _schedule(settings, kind).batch_size
    model: Any = settings.role_vae if kind == "role_vae" else settings.vae.but(latent_size=128)

    def build() -> pd.DataFrame:
        lengths = Examples(list(rows["text"]), load_pieces(model.pretrained)).lengths
        train = rows.iloc[typical_rows(lengths, batch, _STEPS)]
        schedule, valid = Training(epochs=2, batch_size=batch), rows.head(2)
        start: Any
        if kind == "role_vae":
            grouping = resolve_grouping(settings.editing.grouping)
            start = partial(train_role_vae, train, valid, grouping)
        else:
            start = partial(train_vae, kind, train, valid)
        seconds = start(model, schedule, device=settings.device)[1]["seconds"]
        return pd.DataFrame({"seconds": [(seconds[1] - seconds[0]) / len(train)]})

    threads = torch.get_num_threads()
    torch.set_num_threads(settings.cluster.threads)
    try:
        return float(measured(run, "steps", [kind, model, batch], build)["seconds"][0])
    finally:
        torch.set_num_threads(threads)


def training_definitions(cell: Cell, settings: Settings) -> int:
    """A public corpus is taken to be of its published size, so that nothing is downloaded."""
    data = settings.data
    if cell.own:
        options = data.read.model_dump(exclude_defaults=True)
        whole = len(read_definitions(Path(str(data.file)).expanduser(), **options))
    else:
        whole = CORPORA.loc[cell.corpus, "definitions"]
    return min(round(whole * (1 - data.valid_share - data.test_share)), data.train_size or whole)


def training_times(run: Run, settings: Settings) -> pd.DataFrame:
    """For each cell of `settings`: its definitions, epochs, and seconds of training on one job."""
    table = load_corpus(run.but({"data.file": None}), "wordnet").table
    sample, rows = table.sample(4096, random_state=0), {}
    for cell in cells(settings):
        own = cell.settings(settings)
        count, epochs = training_definitions(cell, own), _schedule(own, cell.model).epochs
        each = _seconds_a_definition(run, own, cell.model, sample) * LENGTHS.get(cell.corpus, 1)
        rows[cell.name] = {
            "corpus": cell.corpus,
            "model": cell.model,
            "definitions": count,
            "epochs": epochs,
            "seconds": count * epochs * each,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cell")
