"""Stage: closest-word measures of the distilled map, its controls and its ablations."""

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import RAW, Map, Maps, identity
from unbraid.pipeline.syntax.parallel import SeedSet
from unbraid.pipeline.syntax.treebanks import reported_trees, stored_vectors, treebank_name
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.settings.syntax import EXAMPLES
from unbraid.syntax.neighbours import content_words, measures

NEIGHBOURS_VERSION = 1


class Pool:
    """The content words of the test trees: each is a query, and a possible answer."""

    def __init__(self, run: Run, source: str | None = None) -> None:
        self.run, self.name = run, source or treebank_name(run)
        self.trees = reported_trees(run, source)
        self.words = content_words(self.trees)
        self._sentences = [tree.words for tree in self.trees]

    def vectors(self, f: Map = RAW, trained: bool = True) -> np.ndarray:
        """(content words, size)."""
        return stored_vectors(self.run, self._sentences, trained=trained).read(f.matrix)[
            self.words.index
        ]

    def overlap(self, seeds: SeedSet) -> int:
        """How many of the pool's sentences are also seeds."""
        known = set(map(tuple, seeds.sentences))
        return sum(tuple(words) in known for words in self._sentences)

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

    def drawn_queries(
        self, spaces: dict[str, np.ndarray], count: int
    ) -> list[list[tuple[list[str], list[int]]]]:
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

    def judge(self, f: Map, trained: bool = True, **columns: object) -> pd.DataFrame:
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
        return table.assign(**columns, treebank=self.name)


def controls(pool: Pool, maps: Maps) -> pd.DataFrame:
    """The distilled map beside everything that could explain its gain away."""
    tables = [pool.judge(RAW, trained=False, model="random_encoder"), pool.judge(RAW, model="raw")]
    for name in ("random_projection", "pca", "lda", "random_start", "distilled"):
        tables.append(pool.judge(maps.named(name), model=name))
    return pd.concat(tables).assign(seeds=len(maps.train) + len(maps.valid), ablation="none")


def ablations(pool: Pool, maps: Maps, seeds: SeedSet) -> pd.DataFrame:
    """The distilled map with one thing changed at a time."""
    run, everything = pool.run, len(seeds.sentences)
    variants = [
        ("single words", everything, maps.distilled(unit="words")),
        ("random negatives", everything, maps.distilled(negatives="random")),
    ]
    if maps.settings.triplets.start != "random":
        fresh = maps.random_start
        variants += [
            ("random start", everything, fresh()),
            ("random start, single words", everything, fresh(unit="words")),
            ("random start, random negatives", everything, fresh(negatives="random")),
        ]

    def as_long(fewer: SeedSet, by_lot: bool = False) -> Map:
        """With more draws from each group, to take as many steps as with all the seeds."""
        draws = round(maps.settings.triplets.draws * everything / len(fewer.sentences))
        return Maps(run, fewer, by_lot).distilled(draws=draws)

    counts = [min(count, everything) for count in run.settings.syntax.fewer_seeds]
    for count in sorted(set(counts) - {everything}):
        variants.append(("fewer seeds", count, as_long(seeds.head(count))))
    if counts and seeds.tags is not None:
        variants.append(("no tag filter", counts[-1], as_long(seeds.head(counts[-1]).untagged())))
    if counts:
        variants.append(("random fillers", counts[-1], as_long(seeds.head(counts[-1]), True)))
    return pd.concat(
        pool.judge(f, model="distilled", seeds=count, ablation=name) for name, count, f in variants
    )


def carried_over(run: Run, maps: Maps) -> pd.DataFrame:
    """The raw and the distilled space on a second treebank: the shipped automatic trees."""
    pool = Pool(run, EXAMPLES)
    tables = [pool.judge(RAW, model="raw"), pool.judge(maps.distilled(), model="distilled")]
    return pd.concat(tables).assign(seeds=len(maps.train) + len(maps.valid), ablation="none")
