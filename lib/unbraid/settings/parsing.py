"""The settings of notebook 09."""

from typing import Annotated, Literal

from pydantic import Field

from unbraid.runtime.config import Config, setting
from unbraid.settings.syntax import Count
from unbraid.syntax.settings import ParserSettings


class Parsing(Config):
    train_sizes: tuple[Count, ...] = setting(
        (50, 100, 200, 500), "Sentences to train a parser on.", min_length=1
    )
    subsets: int = setting(3, "Random draws of the training trees.", ge=1, le=100)
    our_maps: tuple[Literal["lda", "distilled"], ...] = setting(
        ("lda", "distilled"), "Maps of notebook 08 to try beside the paper's four inputs."
    )
    test_sample: Count | None = setting(None, "Test sentences to parse; null: all.")
    min_epochs: Count = setting(
        1, "A large training set gets more than `parser.steps`, to reach this."
    )
    learning_rates: tuple[Annotated[float, Field(gt=0, le=1)], ...] = setting(
        (0.002, 0.006), "Tried for every input, at the smallest size.", min_length=1
    )
    input_dropouts: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = setting(
        (0.15, 0.5), "Tried with each learning rate.", min_length=1
    )
    parser: ParserSettings = ParserSettings()
