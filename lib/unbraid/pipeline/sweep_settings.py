"""Settings of the sweep behind notebook 05."""

from typing import Annotated, Any, Literal

from pydantic import Field

from unbraid.pipeline.editing_settings import AnyGrouping, CorpusName
from unbraid.runtime.config import Config

_Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]


class Sweep(Config):
    corpora: tuple[CorpusName, ...] = Field(
        default=(), description="Corpora to train on; if empty, the run's own."
    )
    models: tuple[Literal["vae", "dsr_vae", "cvae", "role_vae"], ...] = Field(
        default=("vae", "dsr_vae", "cvae", "role_vae"),
        min_length=1,
        description="Models to train. The role VAE has one size, which counts as the largest.",
    )
    latent_sizes: tuple[Annotated[int, Field(ge=1, le=4096, strict=True)], ...] = Field(
        default=(), description="Sizes of z; if empty, `vae.latent_size`."
    )
    seeds: tuple[_Seed, ...] = Field(
        default=(), description="Seeds of the whole grid; if empty, `seed`."
    )
    more_seeds: tuple[_Seed, ...] = Field(
        default=(), description="Further seeds, for the first corpus at the largest size."
    )
    controls_from: int | None = Field(
        default=None,
        ge=1,
        description="Sizes from this one get every reading and control; null: the largest.",
    )
    groupings: tuple[AnyGrouping, ...] = Field(
        default=(1, 2, 3, 4), description="Scored from each model, besides `scoring.grouping`."
    )
    changes: dict[str, Any] = Field(
        default={}, description="Settings that hold in the cells only, over all the others."
    )
    changes_by_corpus: dict[CorpusName, dict[str, Any]] = Field(
        default={}, description="Further changes for the cells of one corpus."
    )
