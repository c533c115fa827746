"""Stage: a trained definition VAE, and its measures on the test split."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from sacrebleu import corpus_bleu

from unbraid.definitions.batches import read_items, shuffled_roles
from unbraid.definitions.factors import Grouping, resolve_grouping
from unbraid.definitions.latent import LatentModel
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.definitions.role_vae.training import train_role_vae
from unbraid.definitions.settings import RoleVAESettings, VAESettings
from unbraid.definitions.vae import CVAE, DSRVAE, reading, vae_class
from unbraid.definitions.vae_training import measure, train_vae
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Columns, Run, tidy
from unbraid.pipeline.training import stored_training
from unbraid.runtime.schedule import Training
from unbraid.settings.groups import Settings

DECODED = 1000  # test definitions that are decoded for BLEU


M = TypeVar("M", bound=LatentModel, covariant=True)


@dataclass(frozen=True)
class Trained(Generic[M]):
    model: M
    history: pd.DataFrame
    key: str
    folder: Path  # its copy in the run's folder
    columns: Columns  # what tells this model's rows apart in a results table
    stored: Path | None = None  # its folder in the store, with the weights of earlier epochs
    shuffled: bool = False  # whether it was trained on roles shuffled between definitions

    @property
    def name(self) -> str:
        """How the model is called in tables and figures."""
        separate = self.columns["posterior"] == "separate"
        return self.model.kind + (" (separate)" if separate else "")


class Recipe(NamedTuple):
    """How a kind of VAE is trained. With the data and a seed, that is all its weights rest on."""

    kind: str
    model: type[LatentModel]
    settings: VAESettings | RoleVAESettings
    training: Training
    pieces: str  # the checksum of the tokenizer and embeddings
    grouping: Grouping | None = None  # the role VAE's blocks
    longest: int | None = None  # the most words in a definition that it learns from

    @classmethod
    def of(cls, settings: Settings, kind: str, **changes: object) -> "Recipe":
        if kind == RoleVAE.kind:
            blocks, editing = settings.role_vae.but(**changes), settings.editing
            pieces, grouping = load_pieces(blocks.pretrained), resolve_grouping(editing.grouping)
            return cls(
                kind,
                RoleVAE,
                blocks,
                editing.training,
                pieces.checksum,
                grouping,
                editing.train_words,
            )
        own = settings.vae.but(**changes)
        own = own.but(posterior=reading(kind, own) or "joint")  # so that it is in no other's key
        pieces = load_pieces(own.pretrained)
        return cls(kind, vae_class(kind, own), own, settings.training, pieces.checksum)

    def train(
        self,
        train: pd.DataFrame,
        valid: pd.DataFrame,
        snapshots: Path | None = None,
        **options: Any,
    ) -> tuple[LatentModel, pd.DataFrame]:
        """`options` are the seed, the device and the checkpoint."""
        if isinstance(self.settings, VAESettings):
            options["snapshots"] = snapshots
            return train_vae(self.kind, train, valid, self.settings, self.training, **options)
        grouping = self.grouping or {}
        return train_role_vae(train, valid, grouping, self.settings, self.training, **options)


def trained_vae(
    run: Run,
    corpus: Corpus,
    kind: str,
    keep: bool = True,
    *,
    shuffled: bool = False,
    **changes: object,
) -> Trained:
    """The stored model, trained first if need be, and copied to the run's folder if `keep`.

    `changes` replace settings under `vae`, or under `role_vae` for that model. If `shuffled`, it
    is the control that learns from the roles of other definitions.
    """
    recipe = Recipe.of(run.settings, kind, **changes)
    seed, device = run.settings.seed, run.settings.device
    data = corpus.up_to(recipe.longest) if recipe.longest else corpus
    learnt = [shuffled_roles(part, seed) if shuffled else part for part in (data.train, data.valid)]

    def train(folder: Path, checkpoint: Path) -> pd.DataFrame:
        model, history = recipe.train(
            learnt[0], learnt[1], folder, seed=seed, device=device, checkpoint=checkpoint
        )
        model.save(folder, overwrite=True)
        return history

    inputs = recipe._asdict() | {"seed": seed, "data": [*map(digest, learnt)], "snapshots": True}
    stored, history, key = stored_training(run, "vae", inputs, train)
    model, folder = load(stored, device), stored
    posterior, size = reading(kind, model.settings), model.latent_size
    if keep and not shuffled:
        name = ["autoencoding", kind, posterior, corpus.name, f"z{size}", f"seed{seed}"]
        folder = run.folder / "models" / "-".join(filter(None, name))
        model.save(folder, overwrite=True)
    columns: Columns = {"model": kind, "posterior": posterior, "corpus": corpus.name}
    columns |= {"latent_size": size, "seed": seed}
    columns |= {"precision": "bfloat16"} if "bfloat16" in history else {}
    return Trained(model, history, key, folder, columns, stored, shuffled)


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
    table = run.store.table("vae_measures", inputs, compute)
    return table.assign(**trained.columns)
