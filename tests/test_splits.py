import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.corpora.splits import RESERVED_GLOSSES, assign_splits, gloss_key
from unbraid.runtime.errors import InputError


def table(texts, terms=None):
    return pd.DataFrame({"text": texts, "terms": terms or [["word"]] * len(texts)})


MANY = table([f"gloss number {k}" for k in range(10_000)])


@pytest.mark.parametrize(
    "text", ["A small dog.", "the  small-dog", "(an) SMALL dog", "to small dog", "small\u00a0dog…"]
)
def test_spelling_does_not_count(text):
    assert gloss_key(text) == "smalldog"


def test_words_that_only_begin_like_an_article_are_kept():
    texts = ["another", "tomb", "a", "the.", "Ω 3"]
    assert list(map(gloss_key, texts)) == ["another", "tomb", "a", "the", "ω3"]


def test_shares_and_seeds():
    splits = assign_splits(MANY)
    shares = splits.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.85, "valid": 0.05, "test": 0.1}, abs=0.01)
    assert not splits.equals(assign_splits(MANY, seed=1))
    assert (splits == "test").equals(assign_splits(MANY, valid=0.3) == "test")


def test_a_row_keeps_its_split_in_any_sample_or_order():
    sample = MANY.sample(500, random_state=0)
    assert assign_splits(sample).equals(assign_splits(MANY).loc[sample.index])


def test_reserved_headwords_take_their_glosses_to_test():
    rows = table(
        ["warmth", "The warmth.", "cold", RESERVED_GLOSSES[0]],
        [["fire", "Heat"], ["glow"], ["heater"], ["rebuff"]],
    )
    assert assign_splits(rows, valid=0, test=0).tolist() == ["test", "test", "train", "test"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("abto É-.", max_size=8), max_size=30), st.integers(0, 9))
def test_no_gloss_is_in_two_splits(texts, seed):
    rows = table(texts + [f"The {text.upper()}!" for text in texts])
    rows["terms"] = [["heat" if k % 7 == 0 else "word"] for k in range(len(rows))]
    splits = assign_splits(rows, valid=0.3, test=0.3, seed=seed)
    pairs = set(zip(map(gloss_key, rows["text"]), splits, strict=True))
    assert len(pairs) == len(dict(pairs))


@pytest.mark.parametrize("shares", [{"valid": -0.1}, {"test": 0.95}, {"test": float("nan")}])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(InputError, match="shares"):
        assign_splits(MANY, **shares)
