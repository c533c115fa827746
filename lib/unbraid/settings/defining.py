"""The settings of notebook 12."""

from typing import Self

from pydantic import model_validator

from unbraid.definitions.settings import Prompting
from unbraid.runtime.config import Config, setting


class Defining(Config):
    model: Prompting = Prompting()
    test_words: int | None = setting(None, "Of notebook 06's test headwords; null: all.", ge=2)
    greedy_words: int = setting(200, "Of those, the ones drafted from fewer entries too.", ge=2)
    shaped_words: int = setting(16, "Nouns for each shape; 0: none (no spaCy).", ge=0)
    ambiguous_words: int = setting(22, "Words to define in two contexts.", ge=1, le=22)
    held_out: int = setting(100, "Terms of `data.glossary` to define.", ge=2, le=100)
    judge: str = setting(
        "sentence-transformers/all-mpnet-base-v2", "The encoder that scores meaning.", min_length=1
    )

    @model_validator(mode="after")
    def _impartial(self) -> Self:
        if self.judge == self.model.encoder:
            raise ValueError("`judge` must differ from `model.encoder`, which chooses the drafts")
        return self
