"""Settings of the syntax strand. The defaults are the published ones where there are any."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training

BERT = "google-bert/bert-base-uncased"
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


class Generation(Config):
    model: str = setting(BERT, "A masked language model.", min_length=1)
    variants: int = setting(5, "New sentences for each original.", ge=1, le=100)
    candidates: int = setting(25, "Best words to pick among.", ge=1, le=1000)
    mode: Literal["published", "fast"] = setting(
        "published", "One word a pass, or several distant ones."
    )
    passes: int = setting(3, "`fast`: a pass fills every so-manieth content word.", ge=2, le=50)


class Encoding(Config):
    model: str = setting(BERT, "Any transformers encoder, or ELMo's folder.", min_length=1)
    layers: tuple[Annotated[int, Field(ge=0)], ...] = setting(
        (5, 8), "Joined end to end; 0 is the embeddings.", min_length=1
    )


class CutEncoding(Encoding):
    """Of a saved map without `whole_model`: its encoder ends, and normalises, at its top layer."""


class Triplets(Config):
    size: int = setting(75, "Dimensions after the map.", ge=1, le=4096)
    unit: Literal["pairs", "words"] = setting(
        "pairs", "Triplets of differences between two words, or of words."
    )
    negatives: Literal["hardest", "random"] = setting(
        "hardest", "Which vector of another group is the negative."
    )
    start: Literal["random", "lda"] = setting(
        "random", "The first matrix: random, or the closed-form solution."
    )
    dropout: float = setting(0, "Dropout on the encoder's vectors.", ge=0, lt=1)
    draws: int = setting(4, "Triplets from each group an epoch.", ge=1, le=100_000)
    training: Training = Training(epochs=30, batch_size=500, patience=3)

    @model_validator(mode="after")
    def _has_negatives(self) -> Self:
        if self.training.batch_size < 8:
            raise ValueError(
                "training.batch_size should be 8 or more: negatives come from the batch"
            )
        return self


class ParserSettings(Config):
    layers: int = setting(3, "BiLSTM layers.", ge=0, le=8)
    hidden_size: int = setting(400, "Their width, each way.", ge=4, le=2048)
    arc_size: int = setting(500, "Width of the arc scorer.", ge=4, le=2048)
    label_size: int = setting(100, "Width of the label scorer.", ge=4, le=1024)
    dropout: float = setting(0.33, "Dropout inside the parser.", ge=0, lt=1)
    batch_size: int = setting(10, "Sentences in a step.", ge=1, le=1000)
    steps: int = setting(3000, "Training steps.", ge=1)
