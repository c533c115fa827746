import pandas as pd
import pytest
from notebook_runs import Executed

from unbraid.runtime import english

NAME = "01_data"


def test_smokes_corpus_and_agreement_are_pinned(notebook):
    found = notebook.results.set_index(["model", "metric"]).sort_index()
    data = found.loc["data", "value"]
    assert (data["definitions"], data["glosses_in_two_splits"]) == (95_882, 0)
    assert data["five_patterns_cover"] == pytest.approx(0.505, abs=0.001)
    ends = found.xs("agreement", level="metric")[["low", "value", "high"]]
    assert list(ends.loc["labeller"]) == pytest.approx([0.914, 0.944, 0.972], abs=0.005)
    assert list(ends.loc["baseline"]) == pytest.approx([0.231, 0.277, 0.328], abs=0.005)


def test_an_interval_draws_whole_definitions(notebook):
    """Of 400 tokens, half are right. In two definitions that says far less than in 400."""
    right = [True] * 200 + [False] * 200
    two, many = (
        notebook["checked"](pd.DataFrame({"labeller": right}, index)).iloc[0]
        for index in (right, range(400))
    )
    assert list(two[["low", "value", "high"]]) == [0, 0.5, 1]
    assert list(many[["low", "high"]]) == pytest.approx([0.451, 0.549], abs=0.01)


def test_the_baseline_head_ends_the_first_run_of_content_words(notebook):
    texts = ["a sea-green Bird of prey", "of the"]
    assert [*map(notebook["guessed_head"], texts)] == ["bird", ""]


def test_a_confusion_is_shown_as_both_sides_label_it(notebook):
    tokens = {"row": 0, "token": ["drop", "sharply"], "reference": ["PURPOSE", "SUPERTYPE"]}
    notebook["wrong"] = pd.DataFrame(tokens | {"predicted": "SUPERTYPE"})
    _, shown = notebook.shows("show_confusions(wrong)")
    assert shown == "[drop]PURPOSE [sharply]SUPERTYPE\n[drop sharply]SUPERTYPE"
    assert notebook.shows("show_confusions(wrong[1:])") == []


def test_the_verdict_on_the_roles_follows_the_numbers(notebook):
    verdict = notebook["verdict"]
    assert verdict(0.5, 0.8, 0.5) == notebook.finding.headline
    assert "no common order" in verdict(0.2, 0.8, 0.5) and "no better" in verdict(0.5, 0.5, 0.6)


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_the_answer_takes_the_independent_labels_if_there_are_any(tmp_path, wordnet, monkeypatch):
    (folder := tmp_path / "data" / "roles").mkdir(parents=True)
    rows = wordnet.sample(40, random_state=0)[["id", "pos", "tokens", "roles"]]
    rows.to_json(folder / "wordnet_reference.jsonl", orient="records", lines=True)
    monkeypatch.setenv("UNBRAID_DATA", str(folder.parent))
    ran = Executed(NAME, tmp_path, 'settings = {"survey.reference": True}')
    assert "with an independent program on 100% of tokens" in ran.finding.text
