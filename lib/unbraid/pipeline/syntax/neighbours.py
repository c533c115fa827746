"""Stage: the words of a treebank that a map is judged on, and their vectors."""

import numpy as np

from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import RAW, Map
from unbraid.pipeline.syntax.treebanks import reported_trees, stored_vectors, treebank_name
from unbraid.syntax.neighbours import content_words


class Pool:
    """The content words of the test trees: each is a query, and a possible answer."""

    def __init__(self, run: Run, source: str | None = None) -> None:
        self.run, self.name = run, source or treebank_name(run)
        self.trees = reported_trees(run, source)
        self.words = content_words(self.trees)

    def vectors(self, f: Map = RAW, trained: bool = True) -> np.ndarray:
        """(content words, size)."""
        vectors = stored_vectors(self.run, [tree.words for tree in self.trees], trained=trained)
        return vectors.read(f.matrix)[self.words.index]
