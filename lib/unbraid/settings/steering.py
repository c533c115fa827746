"""The settings of notebook 11."""

from typing import Annotated

from pydantic import Field

from unbraid.definitions.settings import ExtentVAESettings
from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.vaes import AnyGrouping


class Steering(Config):
    grouping: AnyGrouping = setting(1, "The factors: 1 to 4, or your own mapping.")
    labels: int | None = setting(
        None, "Labelled definitions that the steered model learns from; null: all.", ge=1
    )
    label_sizes: tuple[Annotated[int, Field(ge=1)], ...] = setting(
        (100, 1000), "Smaller numbers of them, for each of which a tagger is scored."
    )
    train_size: int | None = setting(
        None, "Definitions that a decoder learns from; null: all.", ge=1
    )
    model: ExtentVAESettings = ExtentVAESettings()
    tagging: Training = Training()
    tagging_steps: int = setting(
        400, "With few labels, epochs are added up to this many steps.", ge=1
    )
    training: Training = Training()
    edits: int = setting(
        200, "Definitions steered for each factor and direction; 0: none (no spaCy).", ge=0
    )
