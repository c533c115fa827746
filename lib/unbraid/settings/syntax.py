"""The settings of the parallel sentences, the maps and the treebank."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unbraid.runtime.config import Config, setting
from unbraid.syntax.settings import Encoding, Generation, Triplets

EXAMPLES = "examples"  # the source that ships in the package
Count = Annotated[int, Field(ge=1)]
SentenceCount = Annotated[int, Field(ge=20)]


class Seeds(Config):
    source: str = setting(
        "wikipedia",
        "wikipedia, examples (shipped), or a WikiExtractor, CoNLL-U or text file.",
        min_length=1,
    )
    count: SentenceCount = setting(150_000, "Original sentences, at most.")
    shortest: int = setting(6, "Fewest words in an original.", ge=2)
    longest: int = setting(30, "Most words in an original.", ge=2, le=400)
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
    fewer_seeds: tuple[SentenceCount, ...] = setting(
        (1500, 15_000),
        "Numbers of originals to compare. The last, if any, is also tried with no tag filter.",
    )
    seeds: Seeds = Seeds()
    generation: Generation = Generation()
    encoding: Encoding = Encoding()
    triplets: Triplets = Triplets()
    treebank: Trees = Trees()
