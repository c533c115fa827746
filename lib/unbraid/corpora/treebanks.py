"""Dependency trees in the CoNLL-U and CoNLL-U Plus formats."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from unbraid.corpora.files.lines import Lines, read_lines
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import no_options
from unbraid.corpora.splits import uniform
from unbraid.runtime.errors import InputError

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token's range, or an empty node
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_PARTS = {"test": (0, 0.3), "dev": (0.3, 0.45), "train": (0.45, 1)}
_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Tree:
    """A sentence's syntactic words. A head is a word's number from 1, or 0 for the root."""

    words: list[str]
    tags: list[str]  # the treebank's own (XPOS) where it has them, else the universal ones
    heads: list[int]
    labels: list[str]  # without subtypes, as the official scorer compares them
    classes: list[str] = field(default_factory=list, compare=False)  # UPOS, where read from a file

    def depths(self) -> list[int]:
        """The number of arcs between each word and the root word."""
        depths = []
        for head in self.heads:
            depth = 0
            while head:
                head, depth = self.heads[head - 1], depth + 1
                if depth > len(self.heads):
                    raise ValueError("its heads form a cycle")
            depths.append(depth)
        return depths


def is_conll(lines: Sequence[str]) -> bool:
    """Whether a file's first lines hold one numbered word each, however its columns are parted."""
    if any(map(_DECLARED.match, lines)):
        return True
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    if not lines or not re.match(r"(1(-\d+)?|0\.1)\s", lines[0]):
        return False
    rows = [line.split() for line in lines]
    # A numbered list of sentences has neither heads nor empty cells on every line.
    words = sum(len(row) > 3 and any(c == "_" or c.isdecimal() for c in row[2:]) for row in rows)
    is_even = len({len(row) for row in rows}) == 1 or all("_" in row for row in rows[:3])
    return lines[0].count("\t") >= 5 or (is_even and words == len(rows))


def sentence_rows(path: FilePath, lines: Lines) -> Iterator[list[_Row]]:
    """Each word's line, and its cells in the ten usual columns."""
    names: Sequence[str] = _COLUMNS
    rows: list[_Row] = []
    for number, line in chain(lines, [(0, "")]):
        if not line.strip():
            if rows:
                yield rows
            rows = []
        elif declared := _DECLARED.match(line):
            names = declared[1].upper().split()
            if not {"ID", "FORM"} <= set(names):
                raise InputError(f"{path}, line {number}: the columns must include ID and FORM.")
        elif not line.startswith("#"):
            cells = line.rstrip("\t ").split("\t")
            if len(cells) != len(names):
                raise InputError(
                    f"{path}, line {number}: CoNLL-U has {len(names)} columns parted by tabs, "
                    f"and this line has {len(cells)}."
                )
            if names is not _COLUMNS:
                cells = [cells[names.index(name)] if name in names else "_" for name in _COLUMNS]
            if _NOT_A_WORD.fullmatch(cells[0].strip()):
                continue
            if cells[0].strip() != str(len(rows) + 1):
                raise InputError(
                    f"{path}, line {number}: expected word {len(rows) + 1}, not '{cells[0]}'. "
                    "Is the empty line between two sentences missing?"
                )
            rows.append((number, cells))


def read_trees(path: FilePath) -> list[Tree]:
    """The trees of a CoNLL-U file, plain or packed."""
    with no_options(columns=None):
        trees = [_tree(rows, path) for rows in sentence_rows(path, enumerate(read_lines(path), 1))]
    if not trees:
        raise InputError(f"{path} holds no sentences.")
    return trees


def part_of(trees: list[Tree], split: str, path: FilePath) -> list[Tree]:
    """The "train", "dev" or "test" part of one file. A repeated sentence stays in one part."""
    low, high = _PARTS[split]
    draws = uniform([" ".join(tree.words).lower() for tree in trees], seed=0)
    found = [tree for tree, draw in zip(trees, draws, strict=True) if low <= draw < high]
    if len(found) < 2:
        raise InputError(f"{path} has {len(trees)} sentences: too few to split off a {split} part.")
    return found


def _tree(rows: list[_Row], path: FilePath) -> Tree:
    for number, cells in rows:
        if not cells[6].strip().isdecimal() or int(cells[6]) > len(rows):
            raise InputError(
                f"{path}, line {number}: the head is '{cells[6]}', "
                f"and should be a number from 0 to {len(rows)}."
            )
    tree = Tree(
        words=[cells[1] for _, cells in rows],
        tags=[(cells[3] if cells[4] == "_" else cells[4]).strip() for _, cells in rows],
        heads=[int(cells[6]) for _, cells in rows],
        labels=[cells[7].strip().partition(":")[0] for _, cells in rows],
        classes=[cells[3].strip() for _, cells in rows],
    )
    try:
        tree.depths()
    except ValueError as error:
        raise InputError(f"{path}, line {rows[0][0]}: this sentence is no tree: {error}.") from None
    return tree


def to_conllu(trees: Iterable[Tree]) -> str:
    lines = []
    for tree in trees:
        rows = zip(tree.words, tree.tags, tree.heads, tree.labels, strict=True)
        for number, (word, tag, head, label) in enumerate(rows, start=1):
            lines.append(f"{number}\t{word}\t_\t_\t{tag}\t_\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)
