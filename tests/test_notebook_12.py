import pandas as pd
import pytest
from notebook_runs import Executed

from unbraid import InputError
from unbraid.definitions import shipped
from unbraid.runtime import english
from unbraid.runtime.files import checksum
from unbraid.settings.profiles import plan

NAME = "12_defining"
REAL = {
    "oak": ["a tree that bears acorns"],
    "hen": ["a female chicken", "a fussy woman"],
    "biddy": ["a female chicken"],
    "saw": ["a tool for cutting wood"],
}


def test_smokes_definitions_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.query("part == 'unseen words'").set_index(["metric", "model"])["value"]
    chrf = found["chrf"][["define", "one_draft", "nearest_entry", "constant"]]
    assert list(chrf) == pytest.approx([9.41, 10.0, 10.47, 9.12], abs=0.5)
    assert found["closest", "constant"] == pytest.approx(1 / 3)


def test_the_pages_choice_is_the_librarys(notebook):
    writer, work = notebook["writer"], notebook["work"]
    (row,) = writer.define([work.query]).itertuples()
    assert [*notebook["ranked"](work)["draft"]] == [row.definition, row.alternatives]


def test_a_synonym_can_be_closest_and_a_refusal_cannot(notebook):
    texts = pd.Series(["a tool that cuts wood", "a female chicken", "A female chicken.", ""], REAL)
    found = {name: [*each.counts[:, 0]] for name, each in notebook["measures"](texts, REAL).items()}
    assert found["closest"] == found["recited"] == [0, 1, 1, 0]
    assert found["refused"] == [0, 0, 0, 1]


def test_a_verdict_is_used_only_for_the_text_that_was_read(notebook):
    labelled = shipped.verdicts()
    assert set(labelled["verdict"]) == {"right", "wrong"} and labelled["word"].is_unique
    assert notebook["drawn"]["verdict"].isna().all()
    assert "model-labelled" not in notebook.finding.text


def test_the_verdict_on_define_follows_the_numbers(notebook):
    assert notebook.finding.headline.startswith("No")
    said = [notebook["verdict"](*case)[:3] for case in [(0, 1), (0.1, 0.6), (0.1, 0.9)]]
    assert said == ["No:", "Onl", "Yes"]
    cases = [[(1, 2), (1, 2)], [(1, 2), (-1, 2)], [(1, 2), (-2, -1)]]
    said = [notebook["against_one_draft"](pd.DataFrame(c, columns=["low", "high"])) for c in cases]
    assert said == ["beats", "does not clearly beat", "can lose to"]


def test_the_encoder_that_chooses_may_not_judge():
    with pytest.raises(InputError, match="must differ"):
        plan("quick", {"defining.judge": "sentence-transformers/all-MiniLM-L6-v2"})


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_a_users_glossary_is_held_out_and_shapes_are_judged(tmp_path, few):
    glossary = pd.DataFrame({"term": few["terms"].str[0], "definition": few["text"]}).head(4)
    glossary.to_csv(path := tmp_path / "glossary.csv", index=False)
    settings = {"data.glossary": str(path), "defining.shaped_words": 1}
    names = Executed(NAME, tmp_path, f"settings = {settings}")
    assert set(names["abroad"]["nearest_entry"]).isdisjoint(names["abroad"]["real"])
    assert "On a specialist glossary" in names.finding.text
    assert names["run"].checksums["glossary"] == checksum(path)
    shapes = names.results.query("part == 'shapes' and metric == 'has_shape'").set_index("model")
    assert shapes.loc["nearest_entry", "value"] > shapes.loc["unasked", "value"]
