"""The settings of notebooks 13 and 15."""

from unbraid.runtime.config import Config, setting
from unbraid.settings.syntax import Count, SentenceCount
from unbraid.syntax.settings import BERT, MULTILINGUAL


class InUse(Config):
    encoder: str = setting(MULTILINGUAL, "The encoder for every language.", min_length=1)
    fillers: tuple[str, ...] = setting(
        (), "Tried in place of borrowed words: random, or masked language models."
    )
    languages: tuple[str, ...] = setting(
        (), "Besides English: German, Spanish, Finnish, Chinese (UD PUD), or CoNLL-U files."
    )
    sentences: SentenceCount = setting(500, "Sentences that each map is made from, at most.")
    queries: Count = setting(500, "Sentences that are searched for.")
    draws: int = setting(20, "Draws of examples of each construction.", ge=2)


class Layers(Config):
    encoders: tuple[str, ...] = setting((BERT,), "Probed on `syntax.treebank`.", min_length=1)
    multilingual: str = setting(MULTILINGUAL, "The encoder for `languages`.", min_length=1)
    languages: tuple[str, ...] = setting(
        (), "German, Spanish, Finnish, Chinese (UD PUD), or CoNLL-U files."
    )
    without_twin: tuple[str, ...] = setting(
        (), "Those of `encoders` and `languages` whose untrained twin is spared, to save time."
    )
    sentences: int | None = setting(None, "The treebank's first so many; null: all.", ge=80)
    other_sentences: int | None = setting(None, "The same for each of `languages`.", ge=80)
    similarity: str | None = setting(
        "sts", "Rated pairs, for meaning: sts, a file, or null for none.", min_length=1
    )
    pairs: int | None = setting(None, "Rated pairs to use; null: all.", ge=10)
