"""What `probe` reads: sentences to fit on, other sentences with trees to judge, and rated pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from unbraid.corpora.files.options import no_options
from unbraid.corpora.similarity import read_similarities
from unbraid.corpora.treebanks import Tree, read_trees
from unbraid.runtime.errors import InputError
from unbraid.syntax.distilling import FEWEST, original_sentences
from unbraid.syntax.indexing import Corpus, settled
from unbraid.syntax.neighbours import open_class_words
from unbraid.syntax.parses import EXAMPLES_FILE
from unbraid.syntax.words import checked_sentences

Treebank: TypeAlias = str | PathLike[str] | list[Tree] | None
Pairs: TypeAlias = str | PathLike[str] | pd.DataFrame | Iterable[Sequence[object]] | None
Pair = tuple[list[str], list[str], float]

# Of text to fit on, and again to judge: 12,000 English words. Time goes with the number of pieces,
# which in any script bytes foretell better than words do.
MOST_BYTES = 62_000


@dataclass(frozen=True)
class ProbeData:
    originals: list[list[str]]
    closed: list[str]  # the words that the originals' variants keep
    trees: list[Tree]
    pairs: list[Pair]

    @cached_property
    def words(self) -> pd.DataFrame:
        """Those that are asked about, and that answer."""
        return open_class_words(self.trees)


def _spelling(words: Sequence[str]) -> str:
    """The same for a sentence however it was cut into words."""
    return "".join(filter(str.isalnum, "".join(words).lower()))


def _fitting(sentences: Iterable[Sequence[str]]) -> int:
    """How many of the first sentences stay within `MOST_BYTES`."""
    return int(
        (np.cumsum([len(" ".join(words).encode()) for words in sentences]) <= MOST_BYTES).sum()
    )


def probe_data(text: Corpus | None, treebank: Treebank, similarity: Pairs) -> ProbeData:
    """Which sentences are drawn depends on neither the encoder nor the seed."""
    given, name = EXAMPLES_FILE if treebank is None else treebank, "The treebank"
    if isinstance(given, str | PathLike):
        given, name = read_trees(given), f"{name} {given}"
    if not (isinstance(given, list) and all(isinstance(tree, Tree) for tree in given)):
        raise InputError(f"treebank should be a CoNLL-U file, not {treebank!r:.60}.")
    different = list({_spelling(tree.words): tree for tree in given}.values())
    trees = [different[at] for at in np.random.default_rng(0).permutation(len(different))]
    least, most = (2 * FEWEST, len(trees) // 2) if text is None else (FEWEST, len(trees))
    if len(trees) < 2 * least:
        raise InputError(
            f"{name} is too small to judge on: it has {len(trees)} different "
            f"sentences. At least {2 * least} are needed, and a steady score takes several hundred."
        )
    judges = trees[: min(most, _fitting(tree.words for tree in trees))]
    if open_class_words(judges)["label"].nunique() < 2:
        raise InputError(f"{name} has no dependency labels to judge by.")

    text = [tree.words for tree in trees[len(judges) :]] if text is None else text
    with no_options("a column `sentence`"):
        originals, closed = original_sentences(settled(text), MOST_BYTES, None)
    judged = {_spelling(tree.words) for tree in judges}
    originals = [words for words in originals if _spelling(words) not in judged]
    if len(originals) < FEWEST:
        raise InputError(
            f"Only {len(originals)} sentences of the text are not among those that judge, and "
            f"{FEWEST} are needed. Give other text, or none to use half of the treebank."
        )
    originals = originals[: _fitting(originals)]
    return ProbeData(originals, sorted(closed), judges, _pairs(similarity))


def _pairs(given: Pairs) -> list[Pair]:
    if given is None:
        return []
    given = read_similarities(given) if isinstance(given, str | PathLike) else given
    wanted = "similarity should have rows of two sentences and a number, not all the same number."
    try:
        rows = given.itertuples(index=False) if isinstance(given, pd.DataFrame) else given
        first, second, scores = zip(*rows, strict=True)
        ratings = np.array(scores, dtype=float)
    except (TypeError, ValueError):
        raise InputError(wanted) from None
    sentences = checked_sentences(first), checked_sentences(second)
    if not (np.isfinite(ratings).all() and np.ptp(ratings) and all(map(all, sentences))):
        raise InputError(wanted)
    return list(zip(*sentences, ratings.tolist(), strict=True))
