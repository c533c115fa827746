"""Settings of the definition VAEs. The defaults are the published ones where there are any."""

from typing import Literal

from pydantic import Field

from unbraid.runtime.config import Config

Kind = Literal["vae", "dsr_vae", "cvae"]


class VAESettings(Config):
    latent_size: int = Field(default=128, ge=1, le=4096, description="Dimensions of z.")
    hidden_size: int = Field(default=512, ge=8, le=4096, description="Width of the word LSTMs.")
    embedding_size: int = Field(
        512, ge=4, le=512, description="Leading principal components of the embeddings to keep."
    )
    role_size: int = Field(default=64, ge=4, le=4096, description="Width of the role LSTMs.")
    bidirectional: bool = Field(
        default=True, description="Whether the encoder also reads backwards."
    )
    kl_weight: float = Field(
        default=0.1, ge=0, le=1000, description="λ, the weight of each KL term."
    )
    kl_warmup: float = Field(
        default=0, ge=0, le=1, description="First share of training, over which λ rises from zero."
    )
    summary: Literal["last", "pooled"] = Field(
        default="last", description="What the encoder passes on: its last state, or all of them."
    )
    dropout: float = Field(
        default=0.2, ge=0, lt=1, description="Dropout on encoder and decoder inputs."
    )
    posterior: Literal["joint", "separate"] = Field(
        "joint", description="`dsr_vae`: one posterior over words and roles, or one for each."
    )
    softmax: Literal["adaptive", "full"] = Field(
        "adaptive", description="Output layer; both give a probability to every piece."
    )
    train_embeddings: bool = Field(
        default=False, description="Whether the input embeddings are trained."
    )
    pretrained: str = Field(
        "google-t5/t5-small",
        min_length=1,
        description="Hub name or folder of the T5 model that lends its tokenizer and embeddings.",
    )

    def warmth(self, done: float) -> float:
        """The share of λ that applies when the share `done` of training is over."""
        return min(1.0, done / self.kl_warmup) ** 2 if self.kl_warmup else 1.0
