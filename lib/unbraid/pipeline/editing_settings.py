"""Settings of notebooks 04 and 10."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from unbraid.definitions.factors import check_grouping, resolve_grouping
from unbraid.runtime.config import Config
from unbraid.runtime.schedule import Training

CorpusName = Literal["wordnet", "wiktionary", "wikipedia"]


def _known_grouping(value: Any) -> Any:
    if isinstance(value, dict):
        return check_grouping(value)
    resolve_grouping(value)
    return value


AnyGrouping = Annotated[int | dict[str, tuple[str, ...]], BeforeValidator(_known_grouping)]


class Latent(Config):
    pairs: int = Field(
        default=200, ge=2, description="Definitions that are traversed, and pairs interpolated."
    )
    projected: int = Field(default=9370, ge=20, description="The most definitions in a projection.")
    projections: tuple[Literal["t-SNE", "UMAP"], ...] = Field(
        default=("t-SNE", "UMAP"), min_length=1, description="The projections to draw."
    )


class Ablations(Config):
    train_size: int = Field(default=20_000, ge=1, description="Definitions that each trains on.")
    epochs: int = Field(default=5, ge=1, description="Passes over them.")
    kl_weights: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = Field(
        default=(0.1, 0.4, 1.0), description="Values of λ to try besides the model's own."
    )


class Editing(Config):
    grouping: AnyGrouping = Field(
        default=1, description="The role VAE's blocks: 1 to 4, or your own mapping."
    )
    training: Training = Training()
    train_words: int = Field(
        default=25, ge=3, le=256, description="The role VAE trains on definitions up to this long."
    )
    test_words: int = Field(
        default=20, ge=3, le=256, description="Edits are tested on definitions up to this long."
    )
    pairs: int = Field(default=500, ge=2, description="Swaps tested for each factor.")
    scored: int = Field(default=4000, ge=100, description="Definitions whose codes are scored.")
    corpora: tuple[CorpusName, ...] = Field(
        default=(), description="Other dictionaries to test the same model's swaps on."
    )
    samples: int = Field(default=250, ge=2, description="Texts behind each figure of fluency.")
    prior_spread: float = Field(
        default=0.75, gt=0, le=10, description="Temperature of the role VAE's fitted prior."
    )
    judge: str = Field(
        default="openai-community/gpt2",
        min_length=1,
        description="Hub name or folder of the causal language model that judges fluency.",
    )
    ablations: Ablations = Ablations()
