import json

import pandas as pd
import pytest

from unbraid.definitions.measures import agreement
from unbraid.runtime import english
from unbraid.runtime.errors import InputError

S, Q, E, T = "SUPERTYPE", "DIFFERENTIA-QUALITY", "DIFFERENTIA-EVENT", "EVENT-TIME"
NOUN = {"id": "00000002-n", "pos": "noun", "tokens": ["moth", "flying", "now"], "roles": [S, E, E]}
VERB = {"id": "00000003-v", "pos": "verb", "tokens": ["drop", "sharply"], "roles": [Q, S]}
PREDICTED = [[S, E, T], [S, Q]]


@pytest.fixture
def reference(tmp_path):
    path = tmp_path / "reference.jsonl"
    path.write_text(f"{json.dumps(NOUN)}\n\n{json.dumps(VERB)}\n")
    return agreement.read_reference(path)


def test_split_by_parity(reference):
    even, odd = agreement.split_by_parity(reference)
    assert (list(even["id"]), list(odd["id"])) == ([NOUN["id"]], [VERB["id"]])


def test_summary_and_folding(reference):
    plain = agreement.summary(agreement.compare(reference, PREDICTED))
    folded = agreement.summary(agreement.compare(reference, PREDICTED, folded=True))
    assert plain.loc["all", "agreement"] == pytest.approx(2 / 5)
    assert folded["agreement"].to_dict() == pytest.approx({"all": 3 / 5, "noun": 1, "verb": 0})
    assert folded["supertype_f1"].to_dict() == {"all": 0.5, "noun": 1, "verb": 0}


def test_scores_and_confusion(reference):
    compared = agreement.compare(reference, PREDICTED)
    assert list(agreement.role_scores(compared).loc[E]) == pytest.approx([1, 0.5, 2 / 3, 2])
    counts = agreement.confusion(compared)
    assert (counts.loc[E, T], counts.loc[T, E], counts.to_numpy().sum()) == (1, 0, 5)


def test_head_accuracy_has_a_row_for_each_id_present(reference):
    heads = pd.DataFrame({"id": [NOUN["id"], VERB["id"], "9"], "head": ["Moth", "drop", "cat"]})
    scored = agreement.head_accuracy(reference, heads)
    assert list(scored.columns) == ["text", "head", "supertype", "correct"]
    assert list(scored["supertype"]) == ["moth", "sharply"]
    assert scored["correct"].to_dict() == {NOUN["id"]: True, VERB["id"]: False}
    assert agreement.head_accuracy(reference, heads[2:]).empty
    with pytest.raises(InputError, match="lacks the column 'head'"):
        agreement.head_accuracy(reference, reference)


@pytest.mark.skipif(not english.available(), reason="needs spaCy's English model")
def test_head_accuracy_labels_a_table_without_roles():
    table = pd.DataFrame({"id": [7], "text": ["a tree or shrub"], "tokens": None, "roles": None})
    scored = agreement.head_accuracy(table, pd.DataFrame({"id": ["7"], "head": ["tree"]}))
    assert list(scored.loc["7"]) == ["a tree or shrub", "tree", "tree, shrub", True]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "expected an object"),
        (json.dumps(VERB | {"id": "x"}), "eight-digit"),
        (json.dumps(VERB | {"roles": [S]}), "2 tokens but 1 roles"),
        (json.dumps(VERB | {"roles": [S, "SUPERTYP"]}), "Did you mean 'SUPERTYPE'"),
    ],
)
def test_damaged_reference_is_refused(tmp_path, line, cause):
    path = tmp_path / "reference.jsonl"
    path.write_text(f"{json.dumps(NOUN)}\n{line}\n")
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        agreement.read_reference(path)
