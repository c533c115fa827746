"""The settings of notebook 10."""

from typing import Literal

from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.vaes import AnyGrouping, CorpusName


class Editing(Config):
    model: str | None = setting(
        None, "Name or folder of a saved role VAE to test; null: train one.", min_length=1
    )
    grouping: AnyGrouping = setting(1, "The role VAE's blocks: 1 to 4, or your own mapping.")
    training: Training = Training()
    train_words: int = setting(
        25, "The role VAE trains on definitions up to this long.", ge=3, le=256
    )
    test_words: int = setting(20, "Edits are tested on definitions up to this long.", ge=3, le=256)
    pairs: int = setting(500, "Swaps tested for each factor.", ge=2)
    corpora: tuple[CorpusName, ...] = setting(
        (), "Other dictionaries to test the same model's decoder on."
    )
    samples: int = setting(250, "Swaps of each method whose fluency is judged.", ge=2)
    judge: str = setting(
        "openai-community/gpt2",
        "Hub name or folder of the causal language model that judges fluency.",
        min_length=1,
    )
    rivals: tuple[Literal["dsr_vae", "cvae"], ...] = setting(
        (), "Published models to edit with, besides the plain VAE."
    )
    rewrites: int = setting(20, "Definitions rewritten for each factor; 0: none (no spaCy).", ge=0)
