"""Settings of the VAEs and the definers. A default is the published value, where there is one."""

from typing import Literal

from unbraid.runtime.config import Config, setting

Kind = Literal["vae", "dsr_vae", "cvae"]


class VAESettings(Config):
    latent_size: int = setting(128, "Dimensions of z.", ge=1, le=4096)
    hidden_size: int = setting(512, "Width of the word LSTMs.", ge=8, le=4096)
    embedding_size: int = setting(
        512, "Leading principal components of the embeddings to keep.", ge=4, le=512
    )
    role_size: int = setting(64, "Width of the role LSTMs.", ge=4, le=4096)
    bidirectional: bool = setting(True, "Whether the encoder also reads backwards.")
    kl_weight: float = setting(0.1, "λ, the weight of each KL term.", ge=0, le=1000)
    kl_warmup: float = setting(
        0, "First share of training, over which λ rises from zero.", ge=0, le=1
    )
    summary: Literal["last", "pooled"] = setting(
        "last", "What the encoder passes on: its last state, or all of them."
    )
    dropout: float = setting(0.2, "Dropout on encoder and decoder inputs.", ge=0, lt=1)
    posterior: Literal["joint", "separate"] = setting(
        "joint", "`dsr_vae`: one posterior over words and roles, or one for each."
    )
    softmax: Literal["adaptive", "full"] = setting(
        "adaptive", "Output layer; both give a probability to every piece."
    )
    train_embeddings: bool = setting(False, "Whether the input embeddings are trained.")
    pretrained: str = setting(
        "google-t5/t5-small",
        "Hub name or folder of the T5 model that lends its tokenizer and embeddings.",
        min_length=1,
    )

    def warmth(self, done: float) -> float:
        """The share of λ that applies when the share `done` of training is over."""
        return min(1.0, done / self.kl_warmup) ** 2 if self.kl_warmup else 1.0


class TaggedSettings(Config):
    kl_weight: float = setting(0.02, "λ, the weight of the KL.", ge=0, le=1000)
    embedding_size: int = setting(
        128, "Components of T5's frozen embeddings to keep.", ge=4, le=512
    )
    learned_size: int = setting(48, "Trained dimensions that each piece has besides.", ge=1, le=512)
    tagger_size: int = setting(96, "Width of the encoder's LSTMs, each way.", ge=4, le=2048)
    tagger_layers: int = setting(2, "Layers of the encoder.", ge=1, le=8)
    hidden_size: int = setting(256, "Width of the decoder.", ge=8, le=4096)
    dropout: float = setting(0.15, "Dropout on every LSTM's input.", ge=0, lt=1)
    pretrained: str = setting(
        "google-t5/t5-small",
        "Hub name or folder of the T5 model that lends its tokenizer and embeddings.",
        min_length=1,
    )


class RoleVAESettings(TaggedSettings):
    slot_size: int = setting(32, "Dimensions of one slot.", ge=2, le=256)
    coverage: float = setting(
        0.99,
        "A block has slots enough for this share of its factor's uses in training.",
        gt=0,
        le=1,
    )
    places: bool = setting(True, "Whether the code says where each span stands.")
    blended: float = setting(
        0.35, "Share of training codes that are moved up to halfway to another's.", ge=0, le=1
    )
    restyled: float = setting(
        0.15, "Share of training glosses given a capital and a stop, as in Wiktionary.", ge=0, le=1
    )


class ExtentVAESettings(TaggedSettings):
    latent_size: int = setting(128, "Dimensions of z, the extents included.", ge=32, le=4096)
    vocabulary_size: int = setting(12_000, "Words that it can write.", ge=10, le=1_000_000)
    blanked: float = setting(
        0.2, "Share of blocks emptied in training, so that it learns to invent a span.", ge=0, lt=1
    )


class WordModelSettings(Config):
    hidden_size: int = setting(300, "Width of the LSTMs.", ge=8, le=4096)
    embedding_size: int = setting(300, "Width of a word's vector.", ge=4, le=512)
    latent_size: int = setting(128, "The VAEs' dimensions of z.", ge=1, le=4096)
    role_size: int = setting(64, "Width of the role LSTM.", ge=4, le=4096)
    dropout: float = setting(0.5, "Dropout around the decoder.", ge=0, lt=1)
    kl_weight: float = setting(0.1, "λ, the weight of the KL.", ge=0, le=1000)
    prior: Literal["normal", "word"] = setting(
        "normal", "N(0, I) as published, or a learned p(z given the word)."
    )
    vocabulary_size: int = setting(
        30_000, "The most words. Those seen once are always left out.", ge=10
    )
    pretrained: str = setting(
        "google-t5/t5-small",
        "Hub name or folder of the T5 model whose pieces give any word a vector.",
        min_length=1,
    )


class FlanSettings(Config):
    pretrained: str = setting("google/flan-t5-small", "Hub name or folder of a T5.", min_length=1)
    roles: bool = setting(True, "Whether it writes a role before each span.")
    hints: int = setting(2, "Nearest training words shown to it, with definitions.", ge=0, le=8)
    train_encoder: bool = setting(True, "Whether the encoder is tuned too. Embeddings never are.")
    dropout: float = setting(0.1, "Dropout throughout the T5.", ge=0, lt=1)


class Prompting(Config):
    model: str = setting(
        "HuggingFaceTB/SmolLM2-360M", "Hub name or folder of a causal language model.", min_length=1
    )
    encoder: str = setting(
        "sentence-transformers/all-MiniLM-L6-v2", "Compares the drafts' meanings.", min_length=1
    )
    entries: int = setting(5, "Entries of the usual length that its prompt holds.", ge=0, le=24)
    drafts: int = setting(5, "Definitions that it writes, to choose one from.", ge=1, le=64)
    temperature: float = setting(0.7, "Of all drafts but the first.", gt=0, le=2)
