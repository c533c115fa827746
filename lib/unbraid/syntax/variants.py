"""How far variants are from their originals in words, and how near in structure."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from unbraid.syntax.parses import parse
from unbraid.syntax.words import Content, is_content

Groups = Sequence[Sequence[list[str]]]  # each an original, then its variants


def survival(groups: Groups) -> dict[str, float]:
    """The share of a variant's tags, heads, labelled arcs and whole trees that are kept."""
    trees = iter(parse(list(chain.from_iterable(groups))))
    tags, heads, arcs = [], [], []
    for group in groups:
        original, *variants = islice(trees, len(group))
        for variant in variants:
            tags.append(np.equal(original.tags, variant.tags))
            heads.append(np.equal(original.heads, variant.heads))
            arcs.append(heads[-1] & np.equal(original.labels, variant.labels))
    # Variants of one original succeed or fail together, so the error is taken over groups.
    by_group = np.reshape([same.all() for same in heads], (len(groups), -1)).mean(1)
    return {
        "tags_kept": float(np.concatenate(tags).mean()),
        "heads_kept": float(np.concatenate(heads).mean()),
        "labelled_arcs_kept": float(np.concatenate(arcs).mean()),
        "whole_trees_kept": float(by_group.mean()),
        "whole_trees_standard_error": float(by_group.std() / np.sqrt(len(groups))),
    }


def random_fillers(
    groups: Groups, seed: int, is_content: Content = is_content, variants: int = 1
) -> list[list[list[str]]]:
    """A floor: each original with variants whose content words are drawn from all the originals."""
    originals, rng = [group[0] for group in groups], np.random.default_rng(seed)
    pool = [word for word in chain.from_iterable(originals) if is_content(word)]

    def variant(words: list[str]) -> list[str]:
        return [pool[rng.integers(len(pool))] if is_content(word) else word for word in words]

    return [[words, *(variant(words) for _ in range(variants))] for words in originals]
