"""Settings of the role VAE."""

from pydantic import Field

from unbraid.runtime.config import Config


class RoleVAESettings(Config):
    slot_size: int = Field(default=32, ge=2, le=256, description="Dimensions of one slot.")
    coverage: float = Field(
        default=0.99,
        gt=0,
        le=1,
        description="A block has slots enough for this share of its factor's uses in training.",
    )
    kl_weight: float = Field(default=0.02, ge=0, le=1000, description="λ, the weight of the KL.")
    embedding_size: int = Field(
        default=128, ge=4, le=512, description="Components of T5's frozen embeddings to keep."
    )
    learned_size: int = Field(
        default=48, ge=1, le=512, description="Trained dimensions that each piece has besides."
    )
    tagger_size: int = Field(
        default=96, ge=4, le=2048, description="Width of the encoder's LSTMs, each way."
    )
    tagger_layers: int = Field(default=2, ge=1, le=8, description="Layers of the encoder.")
    hidden_size: int = Field(default=256, ge=8, le=4096, description="Width of the decoder.")
    dropout: float = Field(default=0.15, ge=0, lt=1, description="Dropout on every LSTM's input.")
    places: bool = Field(default=True, description="Whether the code says where each span stands.")
    blended: float = Field(
        default=0.35,
        ge=0,
        le=1,
        description="Share of training codes that are moved up to halfway to another's.",
    )
    restyled: float = Field(
        default=0.15,
        ge=0,
        le=1,
        description="Share of training glosses given a capital and a stop, as in Wiktionary.",
    )
    pretrained: str = Field(
        default="google-t5/t5-small",
        min_length=1,
        description="Hub name or folder of the T5 model that lends its tokenizer and embeddings.",
    )
