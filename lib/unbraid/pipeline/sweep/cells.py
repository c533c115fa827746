"""The cells of a sweep: which there are, and the settings of each."""

from collections.abc import Mapping
from itertools import product
from typing import Literal, NamedTuple

from unbraid.runtime.config import Values, merge
from unbraid.runtime.errors import InputError, suggest
from unbraid.settings.groups import Settings
from unbraid.settings.vaes import vae_kinds


class Cell(NamedTuple):
    corpus: str
    model: str
    latent_size: int | None  # None for the role VAE
    seed: int
    controlled: bool  # whether it gets every reading and control
    own: bool  # whether `data.file` stands in for the corpus
    variant: Literal["", "shuffled", "wide"] = ""
    by_epoch: bool = False  # whether earlier epochs are scored too
    separate: bool = False  # whether it is the twin of a `dsr_vae` cell with separate posteriors

    @property
    def name(self) -> str:
        size = self.latent_size and f"z{self.latent_size}"
        parts = ["own" if self.own else self.corpus, self.model, size, self.variant]
        parts += ["separate"] if self.separate else []
        return "-".join([*map(str, filter(None, parts)), f"seed{self.seed}"])

    def narrowing(self) -> Values:
        """The changes that leave a sweep with this cell alone."""
        return {"sweep": {"cells": [self.name]}}

    def changes(self, settings: Settings) -> Values:
        """What this cell's model is trained and scored with, over the run's settings."""
        axes: Values = {"seed": self.seed, "data.corpus": self.corpus}
        axes |= {} if self.own else {"data.file": None}
        axes |= {"vae.latent_size": self.latent_size} if self.latent_size else {}
        axes |= {"vae.posterior": "separate"} if self.separate else {}
        if self.variant == "wide":
            return merge(settings.sweep.wide, axes)
        by_corpus: Mapping = {} if self.own else settings.sweep.changes_by_corpus
        return merge(merge(settings.sweep.changes, by_corpus.get(self.corpus, {})), axes)

    def settings(self, settings: Settings) -> Settings:
        return Settings.checked(merge(settings.model_dump(), self.changes(settings)))


def cells(settings: Settings) -> list[Cell]:
    """Corpus × model × size × seed, and then the further seeds, corpora and variants."""
    sweep, data, kinds = settings.sweep, settings.data, vae_kinds()
    corpora = sweep.corpora or (data.corpus,)
    sizes = sorted(sweep.latent_sizes or (settings.vae.latent_size,))
    seeds = sweep.seeds or (settings.seed,)
    grid = [
        *product(corpora, sweep.models, sizes, seeds),
        *product(corpora[:1], sweep.models, sizes[-1:], sweep.more_seeds),
        *product(sweep.more_corpora, sweep.models, sizes[-1:], seeds[:1]),
    ]
    found = [
        Cell(
            corpus,
            model,
            size if kinds[model].sized else None,
            seed,
            controlled=not kinds[model].sized or size == sizes[-1],
            own=bool(data.file) and corpus == data.corpus,
        )
        for corpus, model, size, seed in grid
    ]
    found = list(dict.fromkeys(found))
    for place, cell in enumerate(found.copy()):
        if (cell.corpus, cell.latent_size) != (corpora[0], sizes[-1]):
            continue
        found[place] = cell._replace(by_epoch=_among(cell.seed, sweep.epoch_seeds))
        if kinds[cell.model].learns_roles and _among(cell.seed, sweep.shuffled_seeds):
            found.append(cell._replace(variant="shuffled"))
        if cell.seed == seeds[0]:
            found += _with_twin(found[place], settings)[1:]
            for seed in range(cell.seed, cell.seed + sweep.wide_seeds) if sweep.wide else ():
                found += _with_twin(cell._replace(variant="wide", seed=seed), settings)
    names = [cell.name for cell in found]
    for name in set(sweep.cells) - set(names):
        raise InputError(f"Setting 'sweep.cells': there is no cell {name}. {suggest(name, names)}")
    return [cell for cell in found if not sweep.cells or cell.name in sweep.cells]


def _with_twin(cell: Cell, settings: Settings) -> list[Cell]:
    wanted = settings.sweep.separate and cell.model == "dsr_vae"
    joint = wanted and cell.settings(settings).vae.posterior == "joint"
    return [cell, cell._replace(separate=True)] if joint else [cell]


def _among(seed: int, seeds: tuple[int, ...] | None) -> bool:
    return seeds is None or seed in seeds
