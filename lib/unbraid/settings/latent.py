"""The settings of notebooks 01 and 04."""

from typing import Literal

from unbraid.runtime.config import Config, setting
from unbraid.settings.vaes import CorpusName


class Survey(Config):
    corpora: tuple[CorpusName, ...] = setting(
        (), "Corpora that notebook 01 describes besides the run's own."
    )
    reference: bool = setting(False, "Compare with the reference labels, in notebook 01.")


class Latent(Config):
    pairs: int = setting(200, "Definitions that are traversed, and pairs interpolated.", ge=2)
    projected: int = setting(9370, "The most definitions in a projection.", ge=20)
    projections: tuple[Literal["t-SNE", "UMAP"], ...] = setting(
        ("t-SNE", "UMAP"), "The projections to draw."
    )
