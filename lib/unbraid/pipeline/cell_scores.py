"""Stage: all that one cell of a sweep measures, and the key that says when it is stale."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from unbraid.definitions.factors import READINGS
from unbraid.metrics import METRICS_VERSION
from unbraid.pipeline.corpus import Corpus, corpus_identity
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.scoring import SCORING_VERSION, length_scores, model_scores
from unbraid.pipeline.settings import Settings
from unbraid.pipeline.vaes import MEASURES_VERSION, TRAINING_VERSION, Trained, held_out_measures
from unbraid.runtime.hub import model_identity
from unbraid.runtime.store import Store, fingerprint

CELL_VERSION = 1


def cell_key(store: Store, settings: Settings, kind: str, controlled: bool) -> str:
    """Changes when the scores would. It needs no labelling, training or network."""
    editing = settings.editing.model_dump(include={"grouping", "training", "train_words"})
    model: Any = settings.role_vae if kind == "role_vae" else settings.vae
    if kind in ("vae", "cvae"):
        model = model.but(posterior="joint")
    return fingerprint(
        [
            [CELL_VERSION, TRAINING_VERSION, MEASURES_VERSION, SCORING_VERSION, METRICS_VERSION],
            corpus_identity(store, settings.data),
            [kind, model, editing if kind == "role_vae" else settings.training, settings.seed],
            model_identity(model.pretrained) if Path(model.pretrained).is_dir() else None,
            [settings.scoring, settings.sweep.groupings, controlled],
        ]
    )


def grouping_scores(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy scores of one model under each grouping."""
    groupings = {str(g): g for g in (run.settings.scoring.grouping, *run.settings.sweep.groupings)}
    runs = [run.but({"scoring.grouping": grouping}) for grouping in groupings.values()]
    return pd.concat([model_scores(each, corpus, trained) for each in runs], ignore_index=True)


def control_scores(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy scores under every reading, of the model and of each control that applies to it."""
    controls = ["none", "untrained", *["roles_withheld"] * trained.model.reads_roles]
    runs = {reading: run.but({"scoring.reading": reading}) for reading in READINGS}
    tables = [
        model_scores(runs[reading], corpus, trained, control)
        for reading, control in product(READINGS, controls)
        if (reading, control) != (run.settings.scoring.reading, "none")
    ]
    tables += [length_scores(each, corpus).assign(**trained.columns) for each in runs.values()]
    return pd.concat(tables, ignore_index=True)


def training_measures(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: the held-out measures, and how far from finished the training was."""
    history = trained.history
    epochs, best = history["epoch"].to_numpy(), history["loss"].cummin().to_numpy()
    earlier = best[epochs <= epochs[-1] - 1 + 1e-9]
    measures = {
        "train_definitions": len(corpus.train),
        "test_definitions": len(corpus.test),
        "epochs": epochs[-1],
        # With no validation an epoch before the end, nothing says that the loss has levelled off.
        "last_epoch_gain": 1 - best[-1] / earlier[-1] if len(earlier) else np.float64(1),
    }
    tables = [held_out_measures(run, corpus, trained), tidy(measures, **trained.columns)]
    return pd.concat(tables, ignore_index=True)
