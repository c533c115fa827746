from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from notebook_runs import Executed

import unbraid
from unbraid import InputError
from unbraid.syntax.search import unit

NAME = "14_meaning"


def test_smokes_reverse_dictionary_is_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.query("part != 'dev'").pivot_table("value", "model", "metric")
    first = found.loc[["raw", "weighted", "whitened", "triplets", "tf-idf"], "first"]
    assert list(first) == pytest.approx([0.4, 0.45, 0.35, 0.5, 0.4], abs=0.06)
    assert found.loc["whitened", "first_lead"] == pytest.approx(first.diff()["triplets"])
    toy = notebook["toy_found"]
    assert toy["raw"] < toy["whitened"] < 0.3 and toy["lda"] > 0.7


def test_only_words_of_one_sense_are_paired_and_copies_are_not(notebook):
    def dictionary(**senses):
        rows = [([term], text) for term, texts in senses.items() for text in texts]
        return pd.DataFrame(rows, columns=["terms", "text"])

    ours = dictionary(
        auk=["a diving bird"], bank=["a slope", "a firm"], elm=["a tree"], ox=["a bull"]
    )
    theirs = dictionary(auk=["A seabird."], bank=["A shore."], elm=["Tree."], ox=["Kine.", "Oaf."])
    found = notebook["paired"](ours, theirs)
    assert found.to_numpy().tolist() == [["auk", "a diving bird", "A seabird."]]


def test_held_out_words_stay_out_whatever_dictionary_is_added(notebook, tmp_path):
    alone, split = notebook["parts"], notebook["split_pairs"]
    rows = pd.concat([alone["test"], alone["train"]])
    mine = pd.DataFrame({"term": rows["term"], "definition": "one who says " + rows["second"]})
    mine.to_csv(tmp_path / "mine.csv", index=False)
    both = split(["synonyms", str(tmp_path / "mine.csv")], 20)
    assert both["test"].equals(alone["test"]) and both["train"]["source"].nunique() == 2
    assert not {*both["train"]["first"]} & {*both["test"]["first"], *both["dev"]["first"]}
    with pytest.raises(InputError, match=r"meaning\.held_out"):
        split(["synonyms"], 100_000)


def test_the_saved_map_gives_the_vectors_that_were_judged(notebook):
    model = unbraid.load(notebook["run"].folder / "models" / "meaning_map-seed0")
    judged, saved = (
        notebook["encoders"]["triplets"]("test"),
        model.encode(notebook["texts"]["test"]),
    )
    assert (unit(judged) * unit(saved)).sum(1).min() > 0.999


def test_a_benchmarks_dev_part_chooses_and_its_test_part_judges(notebook, tmp_path):
    same = notebook["parts"]["dev"][["first", "second"]]
    rated = pd.concat(
        [same.assign(score=5), same.assign(second=np.roll(same["second"], 1), score=0)]
    )
    rated.to_csv(tmp_path / "dev.csv", index=False)
    with pytest.raises(InputError, match=r"test\.csv"):
        notebook["benchmark"](tmp_path, "test")
    rated.assign(score=5 - rated["score"]).to_csv(tmp_path / "test.csv", index=False)
    ran = Executed(NAME, tmp_path, f"settings = { {'meaning.benchmark': str(tmp_path)} }")
    best = ran.results.query("part == 'dev'").groupby("model")["value"].max()
    test = ran.results.query("part == 'benchmark'").pivot_table("value", "model", "metric")
    assert best["triplets"] > 0.2 and list(test["spearman"]) == pytest.approx(list(-best))
    lead = test.loc["whitened", "spearman_lead"]
    assert lead == pytest.approx(best["whitened"] - best["triplets"], abs=1e-6)
    assert f"a paired lead of {lead:+.2f}" in ran.finding.text


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("meaning.sizes", [999], "more than the encoder's"),
        ("meaning.triplets.unit", "pairs", "words"),
    ],
)
def test_a_map_that_cannot_be_fitted_is_refused(name, value, said, tmp_path):
    with pytest.raises(InputError, match=said):
        Executed(NAME, tmp_path, f"settings = { {name: value} }")


def test_a_tie_does_not_find_a_definition(notebook):
    assert list(notebook["ranks"](np.ones((4, 3)))) == [2, 2]


def test_a_search_takes_a_string_or_a_list(notebook):
    typed, listed = (notebook.shows(f"show_nearest({s!r})") for s in ("a fire", ["a", "fire"]))
    assert typed == listed and len(typed[0].splitlines()) == 3


def test_the_verdict_on_meaning_follows_the_numbers(notebook):
    def said(value):
        lead = SimpleNamespace(value=value, low=value - 0.01, high=value + 0.01)
        return notebook["verdict"](lead, "it")

    assert "adds 0.03" in said(0.03) and "worse" in said(-0.03) and "cannot tell" in said(0.005)
