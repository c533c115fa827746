import numpy as np
import pandas as pd
import pytest
from notebook_runs import Executed

from unbraid.runtime import english

NAME = "11_steering"
needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's model")


def test_smokes_scores_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    mig = notebook["mig"]
    assert list(mig[["role_counts", "factor_counts"]]) == pytest.approx([0.58, 0.84], abs=0.02)
    assert list(mig[["extent_vae", "tagger_counts"]]) == pytest.approx([0.06, 0.17], abs=0.06)
    curve = notebook.results.query("model == 'tagger_counts' and metric == 'mig'")
    assert sorted(curve["labels"]) == [20, 256]


def test_the_pages_extents_are_the_models(notebook):
    assert list(notebook["steps"]["e"]) == list(notebook["steps"]["z"])
    model, test = notebook["model"], notebook["corpus"].test[["text"]]
    counts = notebook["tagger_counts"](model, test)
    assert np.mean((counts > 0) == (notebook["codes"]["extent_vae"][:, :7] > 0)) > 0.99


def test_a_definition_is_steered_as_a_string_or_a_list(notebook):
    typed, listed = (notebook.shows(f"show_steering({s!r})") for s in ("a dog", ["a", "dog"]))
    assert typed == listed and typed[0].startswith("`a dog` is reconstructed")


def test_a_dial_is_the_dimension_that_knows_the_factor_turned_its_way(notebook):
    rng = np.random.default_rng(0)
    has, codes = rng.random(300) < 0.4, rng.normal(size=(300, 3))
    codes[:, 2] -= 4 * has
    factors = pd.DataFrame({"event": np.where(has, "long", "absent"), "never": "absent"})
    ((name, (dimension, absent, present)),) = notebook["found_dials"](codes, factors).items()
    assert (name, dimension) == ("event", 2) and present < -4 and absent > 0


def test_a_minimal_edit_only_adds_words_or_only_removes_some(notebook):
    minimal = notebook["minimal"]
    assert minimal("an edge", "A thin edge.", True) and minimal("a thin edge", "an edge", False)
    assert not minimal("an edge", "a thin edge", False) and not minimal("an edge", "the edge", True)
    assert not minimal("a thin edge", "an edge that is thin", True)


@needs_spacy
@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("a large hawk that feeds on rodents", [1, 1, 1, 1]),
        ("a hawk that feeds on rodents", [1, 0, 0, 0]),
        ("a small owl that feeds on rodents", [1, 1, 0, 0]),
        ("a large hawk", [0, 1, 0, 0]),
    ],
)
def test_an_edit_is_judged_by_its_roles_and_by_its_words(notebook, after, expected):
    class Parrot:
        def decode(self, codes):
            return codes

    written = notebook["written"].__wrapped__
    rows = written(Parrot(), ["a large hawk", after], ["noun"] * 2, notebook["grouping"], {}, None)
    assert list(notebook["judged"](rows.iloc[0], rows.iloc[1], "event", True).values()) == expected


def test_every_factor_and_direction_counts_alike(notebook):
    rows = pd.DataFrame({"factor": [*"aaab"], "adding": True, "obeyed": [1.0, 1, 1, 0]})
    assert notebook["obeying"](rows.set_index(["factor", "adding"]))["value"].item() == 0.5


@needs_spacy
def test_the_answer_has_the_edits_made_without_retries(tmp_path):
    ran = Executed(NAME, tmp_path, 'settings = {"steering.edits": 1}')
    obeyed = ran.results.query("metric == 'obeyed'").set_index("model")["value"]
    assert len(obeyed) == 4 and f"factor in {obeyed['extent_vae']:.0%} of" in ran.finding.text


def test_the_verdict_on_steering_follows_the_numbers(notebook):
    def rows(ours):
        value = pd.Series({"vae": 0.1, "extent_vae": ours})
        return pd.DataFrame({"value": value, "low": value - 0.05, "high": value + 0.05})

    verdict = notebook["verdict"]
    assert verdict(rows(0.15)).startswith("The code is not clearly disentangled; this run does not")
    said = [verdict(rows(0.4), rows(both)) for both in (0.15, 0.4, 0.6)]
    for each, words in zip(said, ["no better", "in part", "mostly"], strict=True):
        assert each.startswith("Labels disentangle") and words in each
