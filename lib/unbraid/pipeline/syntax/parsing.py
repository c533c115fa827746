"""Stage: few-shot parsers over each kind of vector, all tuned alike on dev and scored on test."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.corpora.treebanks import Tree, read_trees, to_conllu
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.distillation import RAW, Map, Maps, identity
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.treebanks import reported_trees, stored_vectors, treebank_name, trees
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json, write_bytes, write_json
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.syntax.parser import Treebank, Tuning, attachment_scores, train_parser
from unbraid.syntax.settings import ParserSettings

INPUTS = ("full", "pca", "learned", "lda", "random_start", "distilled")


@dataclass(frozen=True)
class Encoded:
    treebank: Treebank
    key: str

    def through(self, f: Map) -> Treebank:
        if f.matrix is None:
            return self.treebank
        vectors = np.concatenate(self.treebank.vectors) @ f.matrix
        return Treebank(self.treebank.trees, np.split(vectors, self.treebank.lengths.cumsum()[:-1]))


def _encoded(run: Run, chosen: Sequence[Tree]) -> Encoded:
    sentences = [tree.words for tree in chosen]
    vectors = stored_vectors(run, sentences)
    key = fingerprint([identity(vectors), [asdict(tree) for tree in chosen]])
    return Encoded(Treebank(chosen, vectors.by_sentence(sentences)), key)


class FewShot:
    """The experiment. Every input meets the same subsets, and a larger subset holds a smaller."""

    def __init__(self, run: Run, maps: Maps, inputs: Sequence[str] = INPUTS) -> None:
        self.run, self.settings = run, run.settings.parsing
        self.maps = {n: RAW if n in ("full", "learned") else maps.named(n) for n in inputs}
        train, dev, largest = trees(run, "train"), trees(run, "dev"), max(self.settings.train_sizes)
        if largest > len(train):
            raise InputError(
                f"Setting 'parsing.train_sizes' asks for {largest:,} sentences, and the treebank "
                f"has {len(train):,} to train on."
            )
        self.subsets = []
        for subset in range(self.settings.subsets):
            rng = np.random.default_rng([run.settings.seed, subset])
            draws = ((train, largest), (dev, self.dev_size(largest)))
            chosen = [[part[i] for i in rng.permutation(len(part))[:n]] for part, n in draws]
            self.subsets.append([_encoded(run, part) for part in chosen])
        self.test = _encoded(run, reported_trees(run))

    def dev_size(self, size: int) -> int:
        return max(1, round(self.settings.dev_share * size))

    def parser(self, size: int) -> ParserSettings:
        given = self.settings.parser
        enough = self.settings.min_epochs * -(-size // given.batch_size)
        return given.but(steps=max(given.steps, enough))

    def _grid(self) -> list[Tuning]:
        pairs = product(self.settings.learning_rates, self.settings.input_dropouts)
        return [Tuning(rate, dropout) for rate, dropout in pairs]

    def _folder(self, name: str, size: int, subset: int) -> Path:
        """One cell. The first subset tunes on its dev set; the others take its pick."""
        f, (train, dev) = self.maps[name], self.subsets[subset]
        grid, seed = self._grid(), self.run.settings.seed + subset
        if subset:
            grid = [Tuning(**read_json(self._folder(name, size, 0) / "scores.json")["chosen"])]
        reduce_to = self.run.settings.syntax.triplets.size if name == "learned" else None

        def build(folder: Path) -> None:
            few = train.through(f).subset(range(size))
            held = dev.through(f).subset(range(min(self.dev_size(size), len(dev.treebank.trees))))
            fit = partial(train_parser, few, held, self.parser(size), reduce_to=reduce_to)
            fit = partial(fit, seed=seed, device=self.run.settings.device)
            tried = {tuning: fit(tuning) for tuning in grid}
            if not subset:
                rescaled = max(tried, key=lambda each: tried[each][1])._replace(standardise=False)
                tried[rescaled] = fit(rescaled)
            chosen, (parser, dev_las) = max(tried.items(), key=lambda each: each[1][1])
            parsed = parser.parse(self.test.through(f))
            scores = attachment_scores(self.test.treebank.trees, parsed) | {"dev_las": dev_las}
            write_bytes(folder / "parsed.conllu", to_conllu(parsed).encode())
            write_json(folder / "scores.json", {"scores": scores, "chosen": chosen._asdict()})

        inputs: dict[str, object] = {
            "map": f.key,
            "reduce_to": reduce_to,
            "grid": grid,
            "seed": seed,
        }
        inputs |= {"data": [train.key, dev.key, self.test.key], "parser": self.parser(size)}
        inputs |= {"sizes": [size, self.dev_size(size)]}
        return self.run.store.folder("parser", inputs, build)

    def results(self) -> pd.DataFrame:
        """Tidy rows of uas, las and dev_las, for every input, size and subset."""
        cells = list(product(self.settings.train_sizes, self.maps, range(self.settings.subsets)))
        costs, tables = [1 if subset else 1 + len(self._grid()) for *_, subset in cells], []
        with progress("training parsers", sum(costs)) as advance:
            for (size, name, subset), cost in zip(cells, costs, strict=True):
                found = read_json(self._folder(name, size, subset) / "scores.json")
                columns = {
                    "model": name,
                    "seed": self.run.settings.seed + subset,
                    "train_size": size,
                }
                tables.append(tidy(found["scores"], **columns, **found["chosen"]))
                advance(cost)
        return pd.concat(tables, ignore_index=True).assign(treebank=treebank_name(self.run))

    def parsed(self, name: str, size: int) -> list[Tree]:
        """The test sentences as the first subset's parser reads them."""
        return read_trees(self._folder(name, size, 0) / "parsed.conllu")


def variations(run: Run) -> pd.DataFrame:
    """The smallest size again on dev, as it is and with each of `parsing.variations`.

    LDA stands for our maps, since it has no schedule that a change of data could put out of tune.
    """
    parsing, tables = run.settings.parsing, []
    on_dev = {"syntax.treebank.split": "dev", "parsing.train_sizes": [min(parsing.train_sizes)]}
    for name, changes in [("as it is", on_dev), *parsing.variations.items()]:
        changed = run.but(on_dev).but(changes)
        experiment = FewShot(changed, Maps(changed, seed_set(changed)), ("pca", "learned", "lda"))
        tables.append(experiment.results().assign(variation=name))
    return pd.concat(tables, ignore_index=True)
