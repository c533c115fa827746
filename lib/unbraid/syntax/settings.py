"""Settings of the syntax strand. The defaults are the published ones where there are any."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unbraid.runtime.config import Config
from unbraid.runtime.schedule import Training

BERT = "google-bert/bert-base-uncased"


class Generation(Config):
    model: str = Field(default=BERT, min_length=1, description="A masked language model.")
    variants: int = Field(default=5, ge=1, le=100, description="New sentences for each seed.")
    candidates: int = Field(default=25, ge=1, le=1000, description="Best words to pick among.")
    mode: Literal["published", "fast"] = Field(
        default="published", description="One word a pass, or several distant ones."
    )
    passes: int = Field(
        default=3, ge=2, le=50, description="`fast`: a pass fills every so-manieth content word."
    )


class Encoding(Config):
    model: str = Field(default=BERT, min_length=1, description="Any transformers encoder.")
    layers: tuple[Annotated[int, Field(ge=0)], ...] = Field(
        default=(5, 8), min_length=1, description="Joined end to end; 0 is the embeddings."
    )


class Triplets(Config):
    size: int = Field(default=75, ge=1, le=4096, description="Dimensions after the map.")
    unit: Literal["pairs", "words"] = Field(
        default="pairs", description="Triplets of differences between two words, or of words."
    )
    negatives: Literal["hardest", "random"] = Field(
        default="hardest", description="Which vector of another group is the negative."
    )
    start: Literal["random", "lda"] = Field(
        default="random", description="The first matrix: random, or the closed-form solution."
    )
    dropout: float = Field(default=0, ge=0, lt=1, description="Dropout on the encoder's vectors.")
    draws: int = Field(
        default=4, ge=1, le=100_000, description="Triplets from each group an epoch."
    )
    training: Training = Training(epochs=30, batch_size=500, patience=3)

    @model_validator(mode="after")
    def _has_negatives(self) -> Self:
        if self.training.batch_size < 8:
            raise ValueError(
                "training.batch_size should be 8 or more: negatives come from the batch"
            )
        return self


class ParserSettings(Config):
    layers: int = Field(default=3, ge=0, le=8, description="BiLSTM layers.")
    hidden_size: int = Field(default=400, ge=4, le=2048, description="Their width, each way.")
    arc_size: int = Field(default=500, ge=4, le=2048, description="Width of the arc scorer.")
    label_size: int = Field(default=100, ge=4, le=1024, description="Width of the label scorer.")
    dropout: float = Field(default=0.33, ge=0, lt=1, description="Dropout inside the parser.")
    batch_size: int = Field(default=10, ge=1, le=1000, description="Sentences in a step.")
    steps: int = Field(default=3000, ge=1, description="Training steps.")
