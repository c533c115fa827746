"""The settings of the metrics."""

from pydantic import BaseModel, ConfigDict, Field


class Protocol(BaseModel):
    """How codes are scored. The defaults down to `test_share` are the published protocol."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    points: int = Field(
        default=1000,
        ge=20,
        le=20_000,
        description="z-diff points a factor, train and test together.",
    )
    pairs: int = Field(default=64, ge=1, le=512, description="Sentence pairs in a z-diff point.")
    votes: int = Field(
        default=1000,
        ge=20,
        le=20_000,
        description="z-min-var votes a factor, train and test together.",
    )
    batch: int = Field(default=64, ge=4, le=512, description="Sentences in a z-min-var vote.")
    bins: int = Field(
        default=20,
        ge=2,
        le=200,
        description="Equal-width bins a dimension, for MIG and modularity.",
    )
    trees: int = Field(default=10, ge=2, le=500, description="Trees in each factor's forest.")
    forest_rows: int = Field(
        default=8000, ge=100, le=10_000_000, description="The most rows that a forest is grown on."
    )
    test_share: float = Field(
        default=0.2, ge=0.1, le=0.5, description="Share of the sentences that is held out."
    )
    collapsed_sd: float = Field(
        default=0.05,
        ge=0,
        le=0.5,
        description="z-min-var ignores dimensions whose standard deviation is below this.",
    )
    min_support: int = Field(
        default=20, ge=2, le=100_000, description="Values with fewer rows than this are merged."
    )
    resamples: int = Field(
        default=20, ge=2, le=500, description="Random halves of the sentences behind an interval."
    )
    shuffles: int = Field(
        default=4, ge=1, le=100, description="Shuffles of the factors that a floor averages."
    )
    forest_shuffles: int = Field(
        default=1,
        ge=1,
        le=100,
        description="The same for the forest's scores, whose floors cost most and vary least.",
    )
