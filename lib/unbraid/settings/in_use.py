"""The settings of notebooks 13 and 15."""

from unbraid.runtime.config import Config, setting
from unbraid.settings.syntax import Count, SeedCount
from unbraid.syntax.settings import MULTILINGUAL


class InUse(Config):
    encoder: str = setting(MULTILINGUAL, "The encoder for every language.", min_length=1)
    filler: str = setting(
        MULTILINGUAL, "A masked language model, tried in place of borrowed words.", min_length=1
    )
    languages: tuple[str, ...] = setting(
        (), "Besides English: German, Spanish, Finnish, Chinese (UD PUD), or CoNLL-U files."
    )
    encoders: tuple[str, ...] = setting((), "Other encoders, tried on English.")
    sentences: SeedCount = setting(500, "Sentences that each map is made from, at most.")
    queries: Count = setting(500, "Sentences that are searched for.")


class Layers(Config):
    encoders: tuple[str, ...] = setting(("google-bert/bert-base-uncased",), "Encoders to probe.")
