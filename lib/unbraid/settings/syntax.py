"""The settings of notebooks 07 to 09 and 13: their data, and what they compare."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unbraid.runtime.config import Config, Values, setting
from unbraid.syntax.settings import MULTILINGUAL, Encoding, Generation, ParserSettings, Triplets

EXAMPLES = "examples"  # the source that ships in the package
Count = Annotated[int, Field(ge=1)]
SeedCount = Annotated[int, Field(ge=20)]


class Seeds(Config):
    source: str = setting(
        "wikipedia",
        "wikipedia, examples (shipped), or a WikiExtractor, CoNLL-U or text file.",
        min_length=1,
    )
    count: SeedCount = setting(150_000, "Seed sentences, at most.")
    shortest: int = setting(6, "Fewest words in a seed.", ge=2)
    longest: int = setting(30, "Most words in a seed.", ge=2, le=400)
    tag_filter: bool = setting(
        True, "Keep each word's part-of-speech tag. Needs spaCy, except on examples."
    )
    lexicon_size: Count = setting(150_000, "Sentences tagged to learn which words take which tags.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError("shortest is more than longest")
        return self


class Trees(Config):
    source: str = setting(
        "ewt",
        "ewt, examples (shipped), a CoNLL-U file, or a folder with *train, *dev and *test.conllu.",
        min_length=1,
    )
    split: Literal["test", "dev"] = setting(
        "test", "The part to report on. Use dev while you choose settings."
    )
    test_size: int | None = setting(None, "Sentences to report on; null: all.", ge=10)


class Syntax(Config):
    shift: int = setting(0, "Variants are encoded up to this many positions later.", ge=0, le=256)
    function_weight: float = setting(
        1, "A function word's weight in LDA; a content word's is 1.", ge=0, le=1
    )
    valid_share: float = setting(0.05, "Groups held out to stop the map's training.", gt=0, le=0.5)
    reparse: int = setting(1000, "Groups parsed again in notebook 07; 0: none (no spaCy).", ge=0)
    projected: int = setting(2500, "Words in notebook 08's t-SNE plots.", ge=20)
    fewer_seeds: tuple[SeedCount, ...] = setting(
        (1500, 15_000),
        "Seed counts to compare. The last, if any, is also tried with no tag filter.",
    )
    seeds: Seeds = Seeds()
    generation: Generation = Generation()
    encoding: Encoding = Encoding()
    triplets: Triplets = Triplets()
    treebank: Trees = Trees()


class Parsing(Config):
    train_sizes: tuple[Count, ...] = setting(
        (50, 100, 200, 500), "Sentences to train a parser on.", min_length=1
    )
    subsets: int = setting(3, "Random draws of each size.", ge=1, le=100)
    dev_share: float = setting(0.5, "Dev sentences for each training sentence.", gt=0, le=10)
    min_epochs: Count = setting(
        1, "A large training set gets more than `parser.steps`, to reach this."
    )
    learning_rates: tuple[Annotated[float, Field(gt=0, le=1)], ...] = setting(
        (0.002, 0.006), "Tried for every input and size.", min_length=1
    )
    input_dropouts: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = setting(
        (0.15, 0.5), "Tried with each learning rate.", min_length=1
    )
    variations: dict[str, Values] = setting(
        {}, "By name, changes of settings whose effect on the lead is measured on dev."
    )
    parser: ParserSettings = ParserSettings()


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
