"""Stage: the distilled map, and the maps that it is compared with."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save

from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.parallel import Originals, parallel_groups
from unbraid.pipeline.syntax.treebanks import stored_vectors
from unbraid.pipeline.training import stored_training
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import write_bytes
from unbraid.runtime.keys import fingerprint
from unbraid.syntax.encoder import vector_size
from unbraid.syntax.projections import Moments
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.triplets import train_map
from unbraid.syntax.variants import random_fillers
from unbraid.syntax.vectors import Groups, Vectors

_MATRIX = "matrix.safetensors"


def _write_matrix(folder: Path, matrix: np.ndarray) -> None:
    write_bytes(folder / _MATRIX, save({"matrix": np.ascontiguousarray(matrix)}))


def identity(vectors: Vectors) -> str:
    return fingerprint([shard.parent.name for shard in vectors.shards])


@dataclass(frozen=True)
class Map:
    """A matrix to apply to the encoder's vectors; None leaves them as they are."""

    key: str
    matrix: np.ndarray | None = None
    history: pd.DataFrame = field(default_factory=pd.DataFrame)


RAW = Map("raw")


class Maps:
    """The maps of some originals' parallel sentences. All see the same training groups.

    With `by_lot`, the variants' words are drawn from the originals, not by a language model.
    """

    def __init__(self, run: Run, originals: Originals, by_lot: bool = False) -> None:
        self.run, self.settings = run, run.settings.syntax
        # Known from the encoder's configuration, so said before any sentence is generated.
        if (width := vector_size(self.settings.encoding)) < self.settings.triplets.size:
            raise InputError(f"Setting 'syntax.triplets.size' is more than the encoder's {width}.")
        if by_lot:
            alone = [[each] for each in originals.sentences]
            count = self.settings.generation.variants
            groups = random_fillers(alone, run.settings.seed, variants=count)
        else:
            groups = parallel_groups(run, originals)
        siblings = len(groups[0])
        shifts = np.random.default_rng(run.settings.seed).integers(
            self.settings.shift + 1, size=(len(groups), siblings)
        )
        shifts[:, 0] = 0  # the original is read as any sentence will be later
        vectors = stored_vectors(run, list(chain.from_iterable(groups)), shifts.ravel().tolist())
        everything = Groups.of(vectors, originals.sentences, siblings)
        held_out = max(2, round(self.settings.valid_share * len(everything)))
        self.train, self.valid = everything[held_out:], everything[:held_out]
        self.inputs: dict[str, object] = {
            "vectors": identity(vectors),
            "held_out": held_out,
            "seed": run.settings.seed,
        }

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.train)

    @cached_property
    def weighted_moments(self) -> Moments:
        """For LDA. Function words never change, so unweighted it would spend itself on them."""
        weight = self.settings.function_weight
        return self.moments if weight == 1 else Moments.of(self.train, weight)

    def _inputs(self, name: str, settings: object) -> dict[str, object]:
        weight = self.settings.function_weight
        return self.inputs | {"map": name, "settings": settings, "function_weight": weight}

    def distilled(self, **changes: object) -> Map:
        """The triplet map. `changes` replace settings under `syntax.triplets`."""
        settings = self.settings.triplets.but(**changes)

        def train(folder: Path, checkpoint: Path) -> pd.DataFrame:
            matrix, history = train_map(
                *(self.train, self.valid, self.weighted_moments, settings),
                seed=self.run.settings.seed,
                device=self.run.settings.device,
                checkpoint=checkpoint,
            )
            _write_matrix(folder, matrix)
            return history

        inputs = self._inputs("distilled", settings)
        folder, history, key = stored_training(self.run, "map", inputs, train)
        return Map(key, load_file(folder / _MATRIX)["matrix"], history)

    def random_start(self, **changes: object) -> Map:
        """From a random matrix, as published, but with the run's dropout and shifts.

        A rate that suits refining a good start would handicap it.
        """
        training = self.settings.triplets.training
        if self.settings.triplets.start != "random":
            training = training.but(learning_rate=max(training.learning_rate, 1e-3))
        return self.distilled(start="random", training=training, **changes)

    def named(self, name: str) -> Map:
        """The map that results call `name`."""
        trained = {"distilled": self.distilled, "random_start": self.random_start}
        return trained[name]() if name in trained else self.closed_form(name)

    def closed_form(self, name: str) -> Map:
        """The map "pca", "lda" or "random_projection", centred like the distilled."""
        size, seed = self.settings.triplets.size, self.run.settings.seed

        def solve() -> np.ndarray:
            if name == "lda":
                return self.weighted_moments.centring(self.weighted_moments.discriminants(size))
            if name == "pca":
                return self.moments.centring(self.moments.components(size))
            return self.moments.centring(self.moments.random_directions(size, seed))

        inputs = self._inputs(name, size)
        folder = self.run.store.folder("map", inputs, lambda f: _write_matrix(f, solve()))
        return Map(folder.name, load_file(folder / _MATRIX)["matrix"])

    def save(self) -> Path:
        """Write the distilled map to the run's folder, for `unbraid.load`."""
        matrix = self.distilled().matrix
        assert matrix is not None
        folder = self.run.folder / "models" / f"syntax_map-seed{self.run.settings.seed}"
        SyntaxMap(self.settings.encoding, matrix).save(folder, overwrite=True)
        return folder
