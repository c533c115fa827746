"""The settings of the sweep, and of scoring a code."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from unbraid.definitions.factors import check_grouping, resolve_grouping
from unbraid.metrics.protocol import Protocol
from unbraid.runtime.config import Config, Values, setting
from unbraid.runtime.errors import suggest

if TYPE_CHECKING:
    from unbraid.definitions.latent import LatentModel

CorpusName = Literal["wordnet", "wiktionary", "wikipedia"]


def _known_grouping(value: int | Mapping[str, Sequence[str]]) -> object:
    if isinstance(value, dict):
        return check_grouping(value)
    resolve_grouping(value)
    return value


AnyGrouping = Annotated[int | dict[str, tuple[str, ...]], BeforeValidator(_known_grouping)]


_Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]


_SWEPT = ("vae", "dsr_vae", "cvae", "role_vae")


def vae_kinds() -> dict[str, type["LatentModel"]]:
    """Imported late, so that the usual settings can be checked without waiting for torch."""
    from unbraid.definitions.role_vae.editing import RoleVAE
    from unbraid.definitions.vae import VAE_MODELS

    return {**VAE_MODELS, RoleVAE.kind: RoleVAE}


def _known_kind(kind: str) -> str:
    if kind not in _SWEPT and kind not in vae_kinds():
        raise ValueError(f"no VAE is of this kind. {suggest(kind, vae_kinds())}")
    return kind


class Sweep(Config):
    corpora: tuple[CorpusName, ...] = setting((), "Corpora to train on; if empty, the run's own.")
    models: tuple[Annotated[str, AfterValidator(_known_kind)], ...] = setting(
        _SWEPT,
        "Models to train. The role VAE has one size, which counts as the largest.",
        min_length=1,
    )
    latent_sizes: tuple[Annotated[int, Field(ge=1, le=4096, strict=True)], ...] = setting(
        (), "Sizes of z; if empty, `vae.latent_size`."
    )
    seeds: tuple[_Seed, ...] = setting((), "Seeds of the whole grid; if empty, `seed`.")
    more_seeds: tuple[_Seed, ...] = setting(
        (), "Further seeds, for the first corpus at the largest size."
    )
    more_corpora: tuple[CorpusName, ...] = setting(
        (), "Further corpora, for the first seed at the largest size."
    )
    shuffled_seeds: tuple[_Seed, ...] | None = setting(
        None, "Seeds at which supervised models get a twin on shuffled roles; null: all; []: none."
    )
    epoch_seeds: tuple[_Seed, ...] | None = setting(
        None, "Seeds whose largest main models are also scored at earlier epochs; null: all."
    )
    groupings: tuple[AnyGrouping, ...] = setting(
        (1, 2, 3, 4), "Scored from each model, besides `scoring.grouping`."
    )
    changes: Values = setting({}, "Settings for the cells only. A profile's give way to yours.")
    changes_by_corpus: dict[CorpusName, Values] = setting(
        {}, "Further changes for the cells of one corpus."
    )
    wide: Values = setting(
        {}, "If given, the published models get wide cells too, with these in place of `changes`."
    )
    wide_seeds: int = setting(1, "Wide cells for each model, with seeds from the first up.", ge=1)
    separate: bool = setting(
        False, "Whether `dsr_vae` has a twin with separate posteriors: one, and each wide one."
    )
    encoders: tuple[Annotated[str, Field(min_length=1)], ...] = setting(
        ("sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased"),
        "Hub names or folders of encoders to audit beside the models.",
    )
    audited: int = setting(3000, "Test definitions that each of those encodes.", ge=100)
    cells: tuple[str, ...] = setting((), "Names of the cells to keep; if empty, all.")
    train: bool = setting(True, "False: notebook 05 reports the finished cells, and trains none.")


class Scoring(Config):
    grouping: AnyGrouping = setting(
        1, "1 to 4, or your own mapping from factor names to lists of roles."
    )
    reading: Literal["pattern", "extent", "content"] = setting(
        "extent", "What counts as a factor's value."
    )
    min_count: int = setting(30, "Values in fewer definitions are merged.", ge=2)
    protocol: Protocol = Protocol()
