"""Settings of the definition models. The defaults are the published ones where there are any."""

from typing import Literal

from pydantic import Field

from unbraid.runtime.config import Config


class WordModelSettings(Config):
    hidden_size: int = Field(default=300, ge=8, le=4096, description="Width of the LSTMs.")
    embedding_size: int = Field(default=300, ge=4, le=512, description="Width of a word's vector.")
    latent_size: int = Field(default=128, ge=1, le=4096, description="The VAEs' dimensions of z.")
    role_size: int = Field(default=64, ge=4, le=4096, description="Width of the role LSTM.")
    dropout: float = Field(default=0.5, ge=0, lt=1, description="Dropout around the decoder.")
    kl_weight: float = Field(default=0.1, ge=0, le=1000, description="λ, the weight of the KL.")
    prior: Literal["normal", "word"] = Field(
        default="normal", description="N(0, I) as published, or a learned p(z given the word)."
    )
    vocabulary_size: int = Field(
        default=30_000, ge=10, description="The most words. Those seen once are always left out."
    )
    pretrained: str = Field(
        default="google-t5/t5-small",
        min_length=1,
        description="Hub name or folder of the T5 model whose pieces give any word a vector.",
    )


class FlanSettings(Config):
    pretrained: str = Field(
        default="google/flan-t5-small", min_length=1, description="Hub name or folder of a T5."
    )
    roles: bool = Field(default=True, description="Whether it writes a role before each span.")
    hints: int = Field(
        default=2, ge=0, le=8, description="Nearest training words shown to it, with definitions."
    )
    train_encoder: bool = Field(
        default=True, description="Whether the encoder is tuned too. Embeddings never are."
    )
    dropout: float = Field(default=0.1, ge=0, lt=1, description="Dropout throughout the T5.")
