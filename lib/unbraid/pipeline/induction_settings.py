"""Settings of notebook 11."""

from typing import Annotated

from pydantic import Field

from unbraid.definitions.role_vae.settings import RoleVAESettings
from unbraid.runtime.config import Config
from unbraid.runtime.schedule import Training


class Induction(Config):
    train_size: int = Field(
        default=50_000, ge=20, description="Definitions to draw from, to cluster and to train on."
    )
    test_size: int = Field(default=4000, ge=100, description="Definitions to report on.")
    label_sizes: tuple[Annotated[int, Field(ge=1)], ...] = Field(
        default=(20, 50, 200, 1000), min_length=1, description="Definitions to train a tagger on."
    )
    subsets: int = Field(default=3, ge=1, le=100, description="Random draws of each size.")
    few: int = Field(
        default=50, ge=1, description="Labelled definitions behind the role VAE on tagged roles."
    )
    clusters: int = Field(default=12, ge=2, le=12, description="Induced roles.")
    smoothing: float = Field(
        default=0.3, ge=0, lt=1, description="A neighbour's weight in a word that is clustered."
    )
    role_vae: RoleVAESettings = RoleVAESettings()
    training: Training = Training()
