"""The settings of notebook 06."""

from unbraid.definitions.settings import FlanSettings, WordModelSettings
from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.vaes import CorpusName

TEXTS = ("wikitext_103", "wikitext_2", "wikipedia_articles", "examples")
VECTORS = ("google_news",)


class Pretraining(Config):
    source: str | None = setting(
        "wikitext_103",
        f"{', '.join(TEXTS)} (shipped), or a text file; null: no pretraining.",
        min_length=1,
    )
    sentences: int | None = setting(None, "The most to read; null: all.", ge=10)
    training: Training = Training()


class Flan(Config):
    train_size: int | None = setting(None, "Pairs to tune on; null: all.", ge=1)
    test_words: int | None = setting(
        None, "Test headwords on which it meets the other models; null: all.", ge=2
    )
    model: FlanSettings = FlanSettings()
    training: Training = Training()


class Modelling(Config):
    corpora: tuple[CorpusName, ...] = setting(
        (), "Corpora for the published three models, besides the run's own."
    )
    train_size: int | None = setting(None, "Pairs to train on; null: all.", ge=1)
    other_train_size: int | None = setting(
        None, "The same for `corpora`; null: as `train_size`.", ge=1
    )
    valid_words: int = setting(500, "Headwords to validate on.", ge=2)
    test_words: int | None = setting(None, "Headwords to test; null: all.", ge=2)
    samples: int = setting(100, "Draws of z in a VAE's bound.", ge=1)
    vectors: str | None = setting(
        None, "google_news, or a word2vec or GloVe file; null: T5's embeddings.", min_length=1
    )
    other_vectors: str | None = setting(
        None, "The same, for one more LSTM to compare; null: none.", min_length=1
    )
    vector_limit: int = setting(
        500_000, "Words read from the top of such a file.", ge=10, le=5_000_000
    )
    model: WordModelSettings = WordModelSettings()
    training: Training = Training()
    pretraining: Pretraining = Pretraining()
    flan: Flan = Flan()
