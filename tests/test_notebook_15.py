import pytest
from notebook_runs import Executed

from unbraid.corpora.treebanks import to_conllu
from unbraid.syntax import parses

NAME = "15_layers"


def test_smokes_layers_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    top = notebook.results.query("layer == 2").set_index("metric")
    scores = top["value"][["syntax", "syntax_raw", "supervised"]]
    assert list(scores) == pytest.approx([0.49, 0.43, 0.50], abs=0.02)
    assert top["value"]["syntax_untrained"] < 0.3 < top["low"]["syntax"] < scores["syntax"]
    assert f"{scores['syntax']:.0%} of the time" in notebook.finding.text


def test_the_pages_raw_score_is_probes(notebook):
    (shown,) = notebook.shows("by_hand(2)")
    raw = notebook.results.query("layer == 2 and metric == 'syntax_raw'")["value"].item()
    assert float(shown.split()[-2]) == pytest.approx(raw, abs=0.006)


def test_the_verdict_on_layers_follows_the_numbers(notebook):
    yes, no, some = [True, True], [False, False], [True, False]
    for case, said in [
        (([0.5, 0.7], yes, yes, no), "middle layers, and meaning lower down; a map raises the"),
        (([0.5, 0.7], yes, yes, no), "but does not improve the layers' order."),
        (([0.1, 0.9], some, some, some), "different depths, and meaning sometimes lower down"),
        (([1, 1], no, some, some), "upper layers; a map raises some encoders' scores, and"),
        (([1, 1], no, some, some), "improves the layers' order in 1 of 2 runs."),
        (([0, 0], [], yes, yes), "lower layers; a map raises the scores, and improves"),
        (([0, 0], [], no, yes), "a map adds no clear gain."),
    ]:
        assert said in notebook["verdict"](*case)


def test_a_users_language_and_rated_pairs(tmp_path):
    found = parses.examples()[2000:2100]
    (file := tmp_path / "mine.conllu").write_text(to_conllu(found), "utf-8")
    texts = [" ".join(filter(str.isalpha, tree.words)) for tree in found[:20]]
    rows = [f"{text}\t{texts[at - at % 2]}\t{5 - 5 * (at % 2)}" for at, text in enumerate(texts)]
    (pairs := tmp_path / "pairs.tsv").write_text("\n".join(rows), "utf-8")
    own = {"languages": [str(file)], "without_twin": [str(file)], "similarity": str(pairs)}
    names = Executed(NAME, tmp_path, f"settings = { {'layers': own} }")
    metrics = names.results.groupby("language")["metric"].agg(set)
    assert {"meaning", "syntax_untrained"} <= metrics["English"] - metrics["mine"]
    assert names.results.query("metric == 'meaning'")["value"].min() > 0.8
    assert "Meaning is best at layer" in names.finding.text
