import numpy as np
import pytest
from notebook_runs import Executed

from unbraid.corpora.treebanks import Tree, to_conllu
from unbraid.syntax import parses

NAME = "13_syntax_in_use"


def test_smokes_uses_of_a_map_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.query("construction == 'all' and examples == 5")
    precision = found.set_index("model")["value"][["raw", "tags", "find"]]
    assert list(precision) == pytest.approx([0.09, 0.29, 0.23], abs=0.03)
    assert list(notebook["levels"].loc["English"]) == pytest.approx([0.47, 0.50, 0.03], abs=0.02)


def test_the_pages_hits_are_the_librarys(notebook):
    asked, sentences = "The barn was *sold* in May.", notebook["sentences"]
    hits = notebook["model"].find(asked, sentences, k=6)
    (shown,) = notebook.shows(f"show_found({asked!r})")
    assert all(f"[{word}]" in shown for word in hits["word"][:3])


def test_average_precision_and_likeness_by_hand(notebook):
    is_right, scores = np.array([True, False, True, False]), np.array([4, 3, 2, 1])
    assert notebook["average_precision"](is_right, scores) == pytest.approx((1 + 2 / 3) / 2)
    assert notebook["likeness"]([[*"abcd"]], [[*"abd"], [*"axcy"]]).tolist() == [[0.75, 0.5]]


def test_a_passive_is_told_from_a_perfect_in_either_scheme(notebook):
    for verb, label, is_passive in [("was", "aux", 1), ("was", "auxpass", 1), ("has", "aux", 0)]:
        parts = ["It", verb, "sold"], ["PRP", "VBD", "VBN"], [3, 3, 0], ["nsubj", label, "root"]
        word = notebook["described"](Tree(*parts, ["_"] * 3), 2)
        assert eval(notebook["rules"]["passive"], word) == is_passive


def test_no_search_beats_the_best_possible_and_none_answers_with_the_query(notebook):
    value = notebook["shapes"].set_index("model")["value"]
    assert value.idxmax() == "best possible" and value.max() < 1
    vectors = [np.eye(4)[rows] for rows in ([0, 1, 2], [2, 1, 0], [0, 1, 3, 2], [2, 1])]
    sentences = [[*"abc"], [*"cba"], [*"abdc"], [*"cb"]]
    assert list(notebook["closest_sentences"](sentences, vectors, 2)) == [2, 3]


def test_the_verdict_on_a_maps_uses_follows_the_numbers(notebook):
    assert "no better than tags" in notebook.finding.headline
    for case, said in [
        ((0.1, 0.1, [0.1, -0.1]), "raw vectors or tags; one made from raw text helps in 1 of 2"),
        ((0.1, -0.1, [0.1]), "but no better than tags; one made from raw text helps."),
        ((0, 0.1, [0, 0]), "no better than raw vectors; one made from raw text shows no clear"),
    ]:
        assert said in notebook["verdict"](*case)


def test_a_users_treebanks_with_labels_of_their_own(tmp_path):
    found = [
        Tree(t.words, ["X"] * len(t.words), t.heads, [label.upper() for label in t.labels])
        for t in parses.examples()[2000:2120]
    ]
    (file := tmp_path / "mine.conllu").write_text(to_conllu(found), "utf-8")
    settings = {"in_use.languages": [str(file)], "syntax.treebank.source": str(file)}
    names = Executed(NAME, tmp_path, f"settings = {settings}")
    assert list(names["truth"]) == ["commonest label"]
    assert [*map(len, names["parts"]["mine"])] == [40, 80]
    assert not any(tree in judges for text, judges in names["parts"].values() for tree in text)
