import io
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from udtools import udeval

from unbraid.corpora.treebanks import Tree, read_trees, to_conllu
from unbraid.syntax import parses
from unbraid.syntax.parser import (
    Parser,
    Treebank,
    Tuning,
    attachment_scores,
    best_tree,
    train_parser,
)
from unbraid.syntax.settings import ParserSettings

SMALL = ParserSettings(layers=2, hidden_size=24, arc_size=24, label_size=12, dropout=0, steps=120)


def is_tree(heads):
    try:
        Tree([], [], list(heads), []).depths()
    except ValueError:
        return False
    return list(heads).count(0) == 1


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_decoding_finds_the_best_tree_with_one_root(count):
    trees = np.array([h for h in product(range(count + 1), repeat=count) if is_tree(h)])
    rng, words = np.random.default_rng(count), np.arange(count)
    for trial in range(150):
        scores = rng.normal(size=(count, count + 1)).round(trial % 3)  # rounding makes ties
        scores[:, 0] += trial % 4
        heads = best_tree(scores)
        assert is_tree(heads)
        assert scores[words, heads].sum() == pytest.approx(scores[words, trees].sum(1).max())


@pytest.fixture(scope="module")
def treebank():
    trees, rng = parses.examples()[:6], np.random.default_rng(0)
    return Treebank(trees, [rng.normal(size=(len(t.words), 20)).astype("f") for t in trees])


@pytest.mark.parametrize("reduce_to", [None, 10])
def test_the_parser_overfits_a_few_trees(reduce_to, treebank):
    parser, history = train_parser(treebank, treebank, SMALL, Tuning(0.02, 0), reduce_to=reduce_to)
    assert history["las"].max() == 100
    assert parser.parse(treebank) == treebank.trees


def test_padding_changes_no_parse_and_gold_is_not_read(treebank):
    torch.manual_seed(0)
    parser = Parser(treebank, SMALL, Tuning(0.02, 0), None)
    for weight in parser.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    blank = [
        replace(t, heads=[0] * len(t.words), labels=[""] * len(t.words)) for t in treebank.trees
    ]
    alone = [parser.parse(Treebank(blank, treebank.vectors).subset([i]))[0] for i in range(6)]
    assert parser.parse(treebank) == alone
    assert all(is_tree(tree.heads) for tree in alone)


def test_a_map_is_applied_to_each_sentences_own_words(treebank):
    mapped = treebank.through(np.eye(20, dtype="f")[:, :3])
    assert all(map(np.array_equal, mapped.vectors, [each[:, :3] for each in treebank.vectors]))
    assert treebank.through(None) is treebank


def test_scores_equal_the_official_scorers(tmp_path):
    rng, gold = np.random.default_rng(0), parses.examples()[:40]
    gold = [replace(tree, labels=[f"{label}:sub" for label in tree.labels]) for tree in gold]
    extra = (
        "# a multiword token and an empty node\n1-2\tcannot\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tcan\t_\t_\t_\t_\t0\troot\t_\t_\n2\tnot\t_\t_\t_\t_\t1\tadvmod\t_\t_\n"
        "2.1\tgo\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    )
    (tmp_path / "gold").write_text(to_conllu(gold) + extra)
    gold, parsed = read_trees(tmp_path / "gold"), []
    for tree in gold:
        count = len(tree.words)
        heads = best_tree(rng.normal(size=(count, count + 1)) + 2 * np.eye(count + 1)[tree.heads])
        labels = [label if rng.random() < 0.7 else "dep" for label in tree.labels]
        parsed.append(replace(tree, heads=heads.tolist(), labels=labels))

    texts = ((tmp_path / "gold").read_text(), to_conllu(parsed))
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in texts))
    ours = attachment_scores(gold, parsed)
    assert ours == pytest.approx({name: 100 * official[name.upper()].f1 for name in ours})
    assert 0 < ours["las"] < ours["uas"] < 100
