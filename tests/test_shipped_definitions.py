from collections import Counter

import pyarrow.parquet as pq
import pytest

from unbraid.definitions import shipped
from unbraid.definitions.labeller import LABELLER_VERSION, label_roles, tokenise
from unbraid.definitions.roles import ROLES
from unbraid.runtime import english
from unbraid.runtime.errors import InputError


@pytest.fixture(scope="module")
def table():
    return shipped.wordnet()


def test_every_noun_and_verb_is_labelled(table):
    assert list(table.columns) == ["id", "terms", "pos", "text", "tokens", "roles"]
    assert table["pos"].value_counts().to_dict() == {"noun": 82115, "verb": 13767}
    assert table["id"].is_unique
    assert all(type(table[name][0]) is list for name in ("terms", "tokens", "roles"))
    assert table["tokens"].map(len).equals(table["roles"].map(len))
    assert {role for roles in table["roles"] for role in roles} == set(ROLES)


def test_the_file_records_this_labeller_version():
    metadata = pq.read_schema(shipped.WORDNET_FILE).metadata
    kept = {4: 2}  # see "Shipped data" in docs/roles.md
    assert int(metadata[b"labeller_version"]) == kept.get(LABELLER_VERSION, LABELLER_VERSION)


@pytest.mark.skipif(not english.available(), reason="needs spaCy's English model")
def test_the_file_holds_what_the_labeller_gives(table):
    sample = table.sample(500, random_state=0)
    fresh = label_roles(sample["text"], sample["pos"])
    same = [each.roles == roles for each, roles in zip(fresh, sample["roles"], strict=True)]
    # Another processor's rounding may tip a close parse.
    assert sum(same) >= 498


def test_model_labelled_set_covers_every_role():
    labelled = shipped.model_labelled()
    counts = Counter(role for roles in labelled["roles"] for role in set(roles))
    assert min(counts[role] for role in ROLES) >= 5
    assert [tokenise(text) for text in labelled["text"]] == list(labelled["tokens"])


def test_wikipedia_heads_are_one_word_for_each_page():
    heads = shipped.wikipedia_heads()
    assert len(heads) == heads["id"].nunique() == 150
    assert heads["id"].str.isdigit().all()
    assert all(tokenise(head) == [head] for head in heads["head"])


def test_rebuilding_from_the_wrong_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"data\.noun"):
        shipped.rebuild(tmp_path)
