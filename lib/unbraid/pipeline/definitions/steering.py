"""Stage: the extent VAE, trained in two steps that are stored and resumed apart."""

import math
from pathlib import Path

import pandas as pd

from unbraid.definitions.extent_vae.model import ExtentVAE
from unbraid.definitions.extent_vae.training import train_decoder, train_tagger
from unbraid.definitions.factors import resolve_grouping
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Run
from unbraid.pipeline.training import Stored, stored_training


def stored_tagger(run: Run, labelled: pd.DataFrame) -> Stored:
    """An extent VAE of which only the tagger is trained, on the roles of these definitions."""
    settings, seed, device = run.settings.steering, run.settings.seed, run.settings.device
    grouping, tagging = resolve_grouping(settings.grouping), settings.tagging
    steps = math.ceil(len(labelled) / tagging.batch_size)
    tagging = tagging.but(epochs=max(tagging.epochs, math.ceil(settings.tagging_steps / steps)))
    tagging = tagging.but(validate_every=steps * tagging.epochs)
    recipe = labelled, grouping, settings.model, tagging

    def train(folder: Path, checkpoint: Path) -> pd.DataFrame:
        model, history = train_tagger(*recipe, seed=seed, device=device, checkpoint=checkpoint)
        model.save(folder, overwrite=True)
        return history

    inputs = {
        "model": [ExtentVAE, settings.model, grouping, seed],
        "pieces": load_pieces(settings.model.pretrained).checksum,
        "training": [tagging, digest(labelled)],
    }
    return stored_training(run, "extent_tagger", inputs, train)


def stored_extent_vae(run: Run, corpus: Corpus, tagger: Stored) -> Stored:
    """The same model with the rest trained, on definitions whose roles it does not read."""
    settings, seed = run.settings.steering, run.settings.seed
    data = corpus.train.iloc[: settings.train_size], corpus.valid

    def train(folder: Path, checkpoint: Path) -> pd.DataFrame:
        model = load(tagger.folder, run.settings.device)
        history = train_decoder(model, *data, settings.training, seed=seed, checkpoint=checkpoint)
        model.save(folder, overwrite=True)
        return history

    inputs = {"tagger": tagger.key, "training": [settings.training, *map(digest, data)]}
    return stored_training(run, "extent_vae", inputs, train)
