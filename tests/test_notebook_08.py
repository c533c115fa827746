import pytest

NAME = "08_triplet_distillation"


def test_smokes_closest_words_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    table = notebook["table"]
    assert list(table.loc["raw"].iloc[:5]) == pytest.approx(
        [0.323, 0.293, 0.438, 0.036, 0.311], abs=0.015
    )
    labels = table.loc[["pca", "lda", "distilled"], "same_label"]
    assert list(labels) == pytest.approx([0.329, 0.377, 0.383], abs=0.04)


def test_on_the_toy_triplets_and_lda_find_the_structure_and_pca_does_not(notebook):
    shares = notebook["shares"]
    assert min(shares["triplets"], shares["lda"]) > 0.9 and shares["pca"] < 0.1


def test_the_verdict_on_the_map_follows_the_numbers(notebook):
    names = notebook
    assert "cannot tell" in names.finding.headline
    assert names["claims"][0].verdict == "inconclusive"
    cases = {"does not": (-0.1, -0.3), "keeps the words": (0.1, 0), "does bring": (0.1, -0.3)}
    assert all(said in names["verdict"](*gains, margin=0.02) for said, gains in cases.items())
