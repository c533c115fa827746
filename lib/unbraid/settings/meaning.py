"""The settings of notebook 14."""

from typing import Self

from pydantic import model_validator

from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.syntax import Count
from unbraid.syntax.settings import Encoding, Triplets

SYNONYMS, STS = "synonyms", "sts"
DICTIONARIES = ("wiktionary", "wikipedia", SYNONYMS)


class Meaning(Config):
    dictionaries: tuple[str, ...] = setting(
        ("wiktionary",),
        "Paired with WordNet: wiktionary, wikipedia, synonyms (WordNet's own) or a glossary.",
        min_length=1,
    )
    count: int | None = setting(None, "Pairs to fit on; null: all.", ge=20)
    held_out: int = setting(1000, "Words kept out for dev, and as many for test.", ge=10)
    benchmark: str | None = setting(
        STS, "sts, a folder with *dev.csv and *test.csv like it, or null.", min_length=1
    )
    sizes: tuple[Count, ...] = setting(
        (75, 150, 300, 600), "Dimensions tried on dev for each closed-form map.", min_length=1
    )
    ceiling: str | None = setting(
        "sentence-transformers/all-MiniLM-L6-v2", "A supervised sentence encoder.", min_length=1
    )
    encoding: Encoding = Encoding(layers=(0, 1, 12))
    triplets: Triplets = Triplets(
        size=300,
        unit="words",
        start="lda",
        dropout=0.4,
        draws=2,
        training=Training(epochs=4, batch_size=500, cooldown=0.5),
    )

    @model_validator(mode="after")
    def _has_one_vector_a_sentence(self) -> Self:
        if self.triplets.unit != "words":
            raise ValueError("triplets.unit must be words: a sentence is one vector")
        return self
