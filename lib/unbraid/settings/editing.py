"""The settings of notebook 10."""

from typing import Annotated, Literal

from pydantic import Field

from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.vaes import AnyGrouping, CorpusName


class Ablations(Config):
    train_size: int = setting(20_000, "Definitions that each trains on.", ge=1)
    epochs: int = setting(5, "Passes over them.", ge=1)
    kl_weights: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = setting(
        (0.1, 0.4, 1.0), "Values of λ to try besides the model's own."
    )


class Editing(Config):
    grouping: AnyGrouping = setting(1, "The role VAE's blocks: 1 to 4, or your own mapping.")
    training: Training = Training()
    train_words: int = setting(
        25, "The role VAE trains on definitions up to this long.", ge=3, le=256
    )
    test_words: int = setting(20, "Edits are tested on definitions up to this long.", ge=3, le=256)
    pairs: int = setting(500, "Swaps tested for each factor.", ge=2)
    scored: int = setting(4000, "Definitions whose codes are scored.", ge=100)
    corpora: tuple[CorpusName, ...] = setting(
        (), "Other dictionaries to test the same model's swaps on."
    )
    samples: int = setting(250, "Texts behind each figure of fluency.", ge=2)
    prior_spread: float = setting(0.75, "Temperature of the role VAE's fitted prior.", gt=0, le=10)
    judge: str = setting(
        "openai-community/gpt2",
        "Hub name or folder of the causal language model that judges fluency.",
        min_length=1,
    )
    rivals: tuple[Literal["dsr_vae", "cvae"], ...] = setting(
        (), "Published models to edit with, besides the plain VAE."
    )
    matched_kl_weight: float = setting(
        0.0015, "λ of one more plain VAE, so that its KL nears the role VAE's.", ge=0, le=1000
    )
    rewrites: int = setting(20, "Definitions rewritten for each factor; 0: none (no spaCy).", ge=0)
    ablations: Ablations = Ablations()
