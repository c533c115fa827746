"""Stage: extent VAEs with few labels or many, and how well a model's dimensions steer it."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from unbraid.definitions.extent_vae.model import ExtentVAE
from unbraid.definitions.extent_vae.training import train_decoder, train_tagger
from unbraid.definitions.factors import factor_values, resolve_grouping
from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.measures.steering import found_dials, obedience
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Columns, Run, tidy
from unbraid.pipeline.scoring import model_scores
from unbraid.pipeline.training import stored_training
from unbraid.pipeline.vaes import Trained, held_out_measures, trained_vae
from unbraid.runtime import english
from unbraid.runtime.progress import progress

OBEYING = ["obeyed", "others_stay", "all_others_stay"]
_POOL = 20  # definitions looked through for each edit, since some factors are rare


def extent_vae(run: Run, corpus: Corpus, labels: int | None = None) -> Trained[ExtentVAE]:
    """The model whose tagger saw the roles of the first `labels` training definitions, or all."""
    settings, seed, device = run.settings.steering, run.settings.seed, run.settings.device
    labelled, train = corpus.train.iloc[:labels], corpus.train.iloc[: settings.train_size]
    grouping, tagging = resolve_grouping(settings.grouping), settings.tagging
    steps = math.ceil(len(labelled) / tagging.batch_size)
    tagging = tagging.but(epochs=max(tagging.epochs, math.ceil(settings.tagging_steps / steps)))
    tagging = tagging.but(validate_every=steps * tagging.epochs)

    def tag(folder: Path, checkpoint: Path) -> pd.DataFrame:
        model, history = train_tagger(
            labelled,
            grouping,
            settings.model,
            tagging,
            seed=seed,
            device=device,
            checkpoint=checkpoint,
        )
        model.save(folder, overwrite=True)
        return history

    inputs: dict[str, object] = {
        "model": [ExtentVAE, settings.model, grouping, seed],
        "pieces": load_pieces(settings.model.pretrained).checksum,
        "training": [tagging, digest(labelled)],
    }
    tagger = stored_training(run, "extent_tagger", inputs, tag)

    def write(folder: Path, checkpoint: Path) -> pd.DataFrame:
        model = load(tagger.folder, device)
        history = train_decoder(
            model, train, corpus.valid, settings.training, seed=seed, checkpoint=checkpoint
        )
        model.save(folder, overwrite=True)
        return history

    inputs = {
        "tagger": tagger.key,
        "training": [settings.training, *map(digest, [train, corpus.valid])],
    }
    stored, history, key = stored_training(run, "extent_vae", inputs, write)
    model = load(stored, device)
    folder = run.folder / "models" / f"steering-{corpus.name}-labels{len(labelled)}-seed{seed}"
    model.save(folder, overwrite=True)
    columns: Columns = {"model": model.kind, "posterior": None, "corpus": corpus.name, "seed": seed}
    columns |= {"latent_size": model.latent_size, "labels": len(labelled)}
    return Trained(model, history, key, folder, columns)


def unlabelled_vae(run: Run, corpus: Corpus) -> Trained:
    """The plain VAE with as many dimensions, the same definitions and the same training."""
    settings = run.settings.steering
    data = replace(corpus, train=corpus.train.iloc[: settings.train_size])
    alike = run.but({"training": settings.training.model_dump()})
    trained = trained_vae(alike, data, "vae", keep=False, latent_size=settings.model.latent_size)
    return replace(trained, columns=trained.columns | {"labels": 0})


def edits(run: Run, corpus: Corpus, trained: Trained, **decoding: object) -> pd.DataFrame:
    """A row for each edit of a test definition: the two texts, and the labeller's judgement."""
    settings, model = run.settings.steering, trained.model
    grouping, pool = resolve_grouping(settings.grouping), corpus.test.head(_POOL * settings.edits)

    def compute() -> pd.DataFrame:
        if isinstance(model, ExtentVAE):
            dials = {name: (place, 0.0, 1.0) for place, name in enumerate(model.factors)}
        else:
            factors = factor_values(corpus.valid, grouping, min_count=0)
            dials = found_dials(model.encode(corpus.valid), factors)
        decode, codes = partial(model.decode, **decoding), model.encode(pool)
        found = obedience(decode, codes, list(pool["pos"]), dials, grouping, settings.edits)
        return pd.concat(found, ignore_index=True)

    inputs = {
        "model": [trained.key, decoding],
        "data": [digest(pool), digest(corpus.valid), grouping, settings.edits],
        "labeller": [LABELLER_VERSION, english.identity()],
    }
    with progress(f"steering {trained.name}", 1):
        return run.store.table("edits", inputs, compute)


def obeying(judged: pd.DataFrame) -> pd.DataFrame:
    """Tidy rows from `edits`, in which every factor and direction counts alike."""
    groups = judged.groupby(["factor", "set_to"])[OBEYING]
    table = tidy(dict(groups.mean().mean()))
    margin = 1.96 * (groups.sem().pow(2).sum() ** 0.5).to_numpy() / groups.ngroups
    return table.assign(low=table["value"] - margin, high=table["value"] + margin)


def measures(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: the eight metrics, reconstruction, and obedience."""
    held_out = held_out_measures(run, corpus, trained).query("metric in ['bleu', 'kl']")
    tables = [model_scores(run, corpus, trained), held_out]
    if run.settings.steering.edits:
        tables.append(obeying(edits(run, corpus, trained)).assign(**trained.columns))
    return pd.concat(tables, ignore_index=True)
