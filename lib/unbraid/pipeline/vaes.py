"""Stage: a trained definition VAE, and its measures on the test split."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sacrebleu import corpus_bleu

from unbraid.definitions.batches import read_items
from unbraid.definitions.factors import resolve_grouping
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.role_vae.training import train_role_vae
from unbraid.definitions.vae import CVAE, DSRVAE
from unbraid.definitions.vae_training import measure, train_vae
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Run, tidy
from unbraid.runtime.files import write_bytes
from unbraid.runtime.store import fingerprint

# Raised when a change alters the stage's results, so that stored ones are not reused.
TRAINING_VERSION = 1
MEASURES_VERSION = 1
DECODED = 1000  # test definitions that are decoded for BLEU


@dataclass(frozen=True)
class Trained:
    model: Any  # a `LatentModel`
    history: pd.DataFrame
    key: str
    folder: Path  # its copy in the run's folder
    columns: dict[str, Any]  # what tells this model's rows apart in a results table

    @property
    def name(self) -> str:
        """How the model is called in tables and figures."""
        separate = self.columns["posterior"] == "separate"
        return self.model.kind + (" (separate)" if separate else "")


def _recipe(
    run: Run, corpus: Corpus, kind: str, changes: dict[str, Any]
) -> tuple[Callable[..., tuple[Any, pd.DataFrame]], dict[str, Any]]:
    """The function that trains a model, and all that the result depends on."""
    settings: Any
    train: Any
    if kind == "role_vae":
        editing, settings = run.settings.editing, run.settings.role_vae.but(**changes)
        corpus, training = corpus.up_to(editing.train_words), editing.training
        grouping = resolve_grouping(editing.grouping)
        train = partial(train_role_vae, corpus.train, corpus.valid, grouping, settings, training)
        own = {
            "grouping": list(grouping.items()),
            "pos": fingerprint(list(map(str, corpus.train["pos"]))),
        }
    else:
        settings, training, own = run.settings.vae.but(**changes), run.settings.training, {}
        if kind != "dsr_vae":
            settings = settings.but(posterior="joint")  # it has no effect on the others
        train = partial(train_vae, kind, corpus.train, corpus.valid, settings, training)
    return train, {
        "model": kind,
        "settings": settings,
        "training": training,
        "seed": run.settings.seed,
        "data": [digest(corpus.train), digest(corpus.valid)],
        "pieces": load_pieces(settings.pretrained).checksum,
        **own,
    }


def trained_vae(run: Run, corpus: Corpus, kind: str, keep: bool = True, **changes: Any) -> Trained:
    """The stored model, trained first if need be, and copied to the run's folder if `keep`.

    `changes` replace settings under `vae`, or under `role_vae` for that model.
    """
    (train, inputs), seed = _recipe(run, corpus, kind, changes), run.settings.seed

    def build(folder: Path) -> None:
        checkpoint = folder / "checkpoint.safetensors"
        model, history = train(seed=seed, device=run.settings.device, checkpoint=checkpoint)
        model.save(folder)
        write_bytes(folder / "history.csv", history.to_csv(index=False).encode())
        checkpoint.unlink(missing_ok=True)

    folder = copy = run.store.folder("vae", TRAINING_VERSION, inputs, build)
    model = load(folder, run.settings.device)
    posterior = model.settings.posterior if kind == "dsr_vae" else None
    if keep:
        name = [
            "autoencoding",
            kind,
            posterior,
            corpus.name,
            f"z{model.latent_size}",
            f"seed{seed}",
        ]
        copy = run.folder / "models" / "-".join(filter(None, name))
        model.save(copy)
    columns: dict[str, Any] = {"model": kind, "posterior": posterior, "corpus": corpus.name}
    columns |= {"latent_size": model.latent_size, "seed": seed}
    return Trained(model, pd.read_csv(folder / "history.csv"), folder.name, copy, columns)


def bleu(written: list[str], originals: pd.DataFrame) -> float:
    """sacreBLEU's corpus BLEU of texts against the definitions they should equal."""
    return corpus_bleu(written, [list(originals["text"])], force=True).score


def held_out_measures(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: the objective's terms, active units, and how well decoding restores the input."""

    def compute() -> pd.DataFrame:
        model, sample = trained.model, corpus.test.head(DECODED)
        measures = measure(model, model.examples(corpus.test))
        plans = [sample] if isinstance(model, CVAE) else []
        measures["bleu"] = bleu(model.decode(model.encode(sample), *plans), sample)
        if isinstance(model, DSRVAE):
            decoded = model.decode_roles(model.encode(sample))
            same = [a == b for a, (_, b) in zip(decoded, read_items(sample), strict=True)]
            measures["roles_exact"] = float(np.mean(same))
        else:
            del measures["role_reconstruction"]
        return tidy(measures)

    inputs = {"model": trained.key, "test": digest(corpus.test)}
    table = run.store.table("vae_measures", MEASURES_VERSION, inputs, compute)
    return table.assign(**trained.columns)


def conditioning(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: what is written from a code when the roles of another definition are asked for."""

    def compute() -> pd.DataFrame:
        model, sample = trained.model, corpus.test.head(DECODED)
        donors = sample.iloc[np.roll(np.arange(len(sample)), 1)]
        codes = model.encode(sample)
        written = model.decode(codes, donors) if isinstance(model, CVAE) else model.decode(codes)
        lengths, original, requested = (
            np.array([len(words) for words, _ in read_items(texts)])
            for texts in (written, sample, donors)
        )
        measures = {
            "requested_length": np.mean(lengths == requested),
            "original_length": np.mean(lengths == original),
            "bleu_with_other_roles": bleu(written, sample),
        }
        return tidy(measures)

    inputs = {"model": trained.key, "test": digest(corpus.test)}
    table = run.store.table("conditioning", MEASURES_VERSION, inputs, compute)
    return table.assign(**trained.columns)
