"""Stage: the distilled map, the maps it is compared with, and their closest-word measures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from unbraid.pipeline.parallel import SeedSet, parallel_groups
from unbraid.pipeline.run import Run
from unbraid.pipeline.treebanks import stored_vectors, treebank_name, trees
from unbraid.runtime.files import write_bytes
from unbraid.runtime.progress import progress
from unbraid.runtime.schedule import Training
from unbraid.runtime.store import fingerprint
from unbraid.syntax.groups import Groups
from unbraid.syntax.neighbours import content_words, measures
from unbraid.syntax.projections import Moments
from unbraid.syntax.settings import Triplets
from unbraid.syntax.syntax_map import SyntaxMap
from unbraid.syntax.triplets import train_map
from unbraid.syntax.vectors import Vectors

MAPS_VERSION = 1
NEIGHBOURS_VERSION = 1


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
    """Every map that can be made from some seeds' groups. All see the same training groups."""

    def __init__(self, run: Run, seeds: SeedSet) -> None:
        self.run, self.settings = run, run.settings.syntax
        groups = parallel_groups(run, seeds)
        siblings = len(groups[0])
        shifts = np.random.default_rng(run.settings.seed).integers(
            self.settings.shift + 1, size=(len(groups), siblings)
        )
        shifts[:, 0] = 0  # the seed is read as any sentence will be later
        vectors = stored_vectors(run, list(chain.from_iterable(groups)), shifts.ravel().tolist())
        everything = Groups.of(vectors, seeds.sentences, siblings)
        held_out = max(2, round(self.settings.valid_share * len(groups)))
        self.train, self.valid = everything[held_out:], everything[:held_out]
        self.inputs: dict[str, Any] = {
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

    def _stored(self, name: str, settings: Any, make: Callable[[Path], np.ndarray]) -> Map:
        def build(folder: Path) -> None:
            matrix = np.ascontiguousarray(make(folder))
            write_bytes(folder / "matrix.safetensors", save({"matrix": matrix}))

        inputs = self.inputs | {"map": name, "settings": settings}
        inputs["function_weight"] = self.settings.function_weight
        folder = self.run.store.folder("map", MAPS_VERSION, inputs, build)
        history = folder / "history.csv"
        table = pd.read_csv(history) if history.exists() else pd.DataFrame()
        return Map(folder.name, load_file(folder / "matrix.safetensors")["matrix"], table)

    def distilled(self, **changes: Any) -> Map:
        """The triplet map. `changes` replace settings under `syntax.triplets`."""
        settings = self.settings.triplets.but(**changes)

        def train(folder: Path) -> np.ndarray:
            checkpoint = folder / "checkpoint.safetensors"
            matrix, history = train_map(
                *(self.train, self.valid, self.weighted_moments, settings),
                seed=self.run.settings.seed,
                device=self.run.settings.device,
                checkpoint=checkpoint,
            )
            write_bytes(folder / "history.csv", history.to_csv(index=False).encode())
            checkpoint.unlink(missing_ok=True)
            return matrix

        return self._stored("distilled", settings, train)

    def closed_form(self, name: str) -> Map:
        """The map "pca", "lda" or "random_projection", centred like the distilled one."""
        size, seed = self.settings.triplets.size, self.run.settings.seed

        def solve(_: Path) -> np.ndarray:
            if name == "lda":
                return self.weighted_moments.centring(self.weighted_moments.discriminants(size))
            if name == "pca":
                return self.moments.centring(self.moments.components(size))
            return self.moments.centring(self.moments.random_directions(size, seed))

        return self._stored(name, size, solve)

    def save(self) -> Path:
        """Write the distilled map to the run's folder, for `unbraid.load`."""
        matrix = self.distilled().matrix
        assert matrix is not None
        folder = self.run.folder / "models" / f"syntax_map-seed{self.run.settings.seed}"
        SyntaxMap(self.settings.encoding, matrix).save(folder)
        return folder


class Pool:
    """The content words of the test trees: each is a query, and a possible answer."""

    def __init__(self, run: Run) -> None:
        self.run, self.trees = run, trees(run, "test")
        self.words = content_words(self.trees)
        self._sentences = [tree.words for tree in self.trees]

    def vectors(self, f: Map = RAW, trained: bool = True) -> np.ndarray:
        """(content words, size)."""
        return stored_vectors(self.run, self._sentences, trained=trained).read(f.matrix)[
            self.words.index
        ]

    def _in_context(self, row: int) -> tuple[list[str], list[int]]:
        word = self.words.iloc[row]
        return self.trees[word["sentence"]].words, [word["position"]]

    def answer(
        self, query: np.ndarray, space: np.ndarray, excluded: int | None = None
    ) -> tuple[list[str], list[int]]:
        """The sentence and position of the word closest to `query`, outside sentence `excluded`."""
        similarity = space @ query / np.linalg.norm(space, axis=1)
        similarity[self.words["sentence"] == excluded] = -np.inf
        return self._in_context(int(similarity.argmax()))

    def _drawn(self, count: int) -> np.ndarray:
        return np.random.default_rng(self.run.settings.seed).permutation(len(self.words))[:count]

    def drawn_queries(self, spaces: dict[str, np.ndarray], count: int) -> list[list[Any]]:
        """Queries drawn by seed, each followed by its answer in every space."""
        rows = []
        for row in self._drawn(count):
            own = self.words["sentence"].iloc[row]
            answers = [self.answer(space[row], space, own) for space in spaces.values()]
            rows.append([self._in_context(row), *answers])
        return rows

    def projected(self, spaces: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], pd.Series]:
        """t-SNE of the same drawn words in every space, and their dependency labels."""
        rows, seed = self._drawn(self.run.settings.syntax.projected), self.run.settings.seed
        t_sne = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, random_state=seed)
        points = {
            name: t_sne.fit_transform(normalize(space[rows])) for name, space in spaces.items()
        }
        return points, self.words["label"].iloc[rows]

    def judge(self, f: Map, trained: bool = True, **columns: Any) -> pd.DataFrame:
        """Tidy closest-word and purity measures."""
        run = self.run
        inputs = {
            "vectors": identity(stored_vectors(run, self._sentences, trained=trained)),
            "words": fingerprint(self.words.to_dict("list")),
            "map": f.key,
            "seed": run.settings.seed,
        }

        def compute() -> pd.DataFrame:
            with progress(f"finding closest words for {columns['model']}", 1):
                return measures(self.vectors(f, trained), self.words, run.settings.seed)

        table = run.store.table("neighbours", NEIGHBOURS_VERSION, inputs, compute)
        return table.assign(**columns, treebank=treebank_name(run))


def controls(pool: Pool, maps: Maps) -> pd.DataFrame:
    """The distilled map beside everything that could explain its gain away."""
    tables = [pool.judge(RAW, trained=False, model="random_encoder"), pool.judge(RAW, model="raw")]
    for name in ("random_projection", "pca", "lda"):
        tables.append(pool.judge(maps.closed_form(name), model=name))
    tables.append(pool.judge(maps.distilled(), model="distilled"))
    return pd.concat(tables).assign(seeds=len(maps.train) + len(maps.valid), ablation="none")


def _from_scratch(settings: Triplets) -> Training:
    """A rate that suits refining a good start would handicap a random one."""
    return settings.training.but(learning_rate=max(settings.training.learning_rate, 1e-3))


def ablations(pool: Pool, maps: Maps, seeds: SeedSet) -> pd.DataFrame:
    """The distilled map with one thing changed at a time."""
    run, everything = pool.run, len(seeds.sentences)
    variants = [
        ("single words", everything, maps.distilled(unit="words")),
        ("random negatives", everything, maps.distilled(negatives="random")),
    ]
    if maps.settings.triplets.start != "random":
        fresh = partial(
            maps.distilled, start="random", training=_from_scratch(maps.settings.triplets)
        )
        variants += [
            ("random start", everything, fresh()),
            ("random start, single words", everything, fresh(unit="words")),
            ("random start, random negatives", everything, fresh(negatives="random")),
        ]
    counts = [min(count, everything) for count in run.settings.syntax.fewer_seeds]
    for count in sorted(set(counts) - {everything}):
        variants.append(("fewer seeds", count, Maps(run, seeds.head(count)).distilled()))
    if seeds.tags is not None:
        unfiltered = Maps(run, seeds.head(counts[-1]).untagged())
        variants.append(("no tag filter", counts[-1], unfiltered.distilled()))
    return pd.concat(
        pool.judge(f, model="distilled", seeds=count, ablation=name) for name, count, f in variants
    )
