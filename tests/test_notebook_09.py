import numpy as np
import pytest
from notebook_runs import Executed

from unbraid import InputError

NAME = "09_parsing_probe"


def test_smokes_parsers_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.query("train_size == 10").groupby("metric")["value"].mean()
    assert list(found[["uas", "las"]]) == pytest.approx([25.5, 4.8], abs=1.5)


def test_the_toys_cycle_is_broken_at_the_verb(notebook):
    heads = {name: list(each) for name, each in notebook["heads"].items()}
    assert heads["best head of each"] == ["dog", "barks", "dog"]
    assert heads["best tree"] == ["dog", "barks", "(root)"]


def test_draws_differ_and_keep_to_their_part_of_the_treebank(notebook):
    (first, second), pools = notebook["train"], notebook["pools"]
    assert first.trees != second.trees
    assert notebook["sample"]("train", 5).trees == first.trees[:5]
    assert all(tree in pools["train"] for tree in [*first.trees, *second.trees])
    assert all(tree in pools["dev"] for tree in notebook["dev"].trees)
    assert list(map(len, first.vectors)) == list(first.lengths)


def test_more_trees_than_the_treebank_has_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"parsing\.train_sizes.*701.*700"):
        Executed(NAME, tmp_path, 'settings = {"parsing.train_sizes": [701]}')


def test_each_input_keeps_what_did_best_on_dev(notebook):
    rows = notebook.results.query("metric == 'las'")
    assert any(len(set(scores)) > 1 for scores in notebook["tried"].values())
    for name, scores in notebook["tried"].items():
        (kept,) = set(rows.loc[rows["model"] == name, "input_dropout"])
        assert scores[[0.15, 0.5].index(kept)] == max(scores)


def test_las_is_that_of_the_parses_and_the_lead_is_over_the_best_rival(notebook):
    def arcs(trees):
        return [arc for t in trees for arc in zip(t.words, t.heads, t.labels, strict=True)]

    rows, gold = notebook.results.query("metric == 'las'"), arcs(notebook["test"].trees)
    assert rows["value"].nunique() > 1
    for row in rows.itertuples():
        found = arcs(notebook["parsed"](row.model, row.train_size, row.seed))
        right = [a == b for a, b in zip(gold, found, strict=True)]
        assert row.value == pytest.approx(100 * np.mean(right), abs=1e-4)

    las = rows.pivot_table("value", "train_size", "model")
    expected = las["as_published"] - las[["full", "pca", "learned"]].max(axis=1)
    leads = notebook.results.query("model == 'as_published' and metric in ['lead', 'mean_lead']")
    assert list(leads["value"]) == pytest.approx([*expected, expected.mean()], abs=1e-4)
    assert (leads["low"] < leads["value"]).all() and (leads["value"] < leads["high"]).all()


def test_what_is_made_up_is_against_the_leads_own_rival_at_each_of_its_sizes(notebook):
    rows = notebook.results
    las, late = (
        rows[rows["metric"] == metric].pivot_table("value", "train_size", "model")
        for metric in ("las", "late_gain")
    )
    rivals = las[["full", "pca", "learned"]].idxmax(axis=1)
    gaps = [late["as_published"][size] - late[rival][size] for size, rival in rivals.items()]
    assert any(gaps) and notebook["made_up"] == pytest.approx(np.mean(gaps), abs=1e-4)


@pytest.mark.parametrize(
    ("numbers", "word", "said"),
    [
        ((2, 1, 3, 3), "replicated", "helps a parser that has few trees."),
        ((1, 0.5, 1.5, 3), "in part", "less than reported"),
        ((2, -1, 5, 3), "inconclusive", "cannot tell"),
        ((-1, -2, -0.5, 3), "not replicated", "does not help"),
        ((-1, -2, -0.5, 3, 1.5), "inconclusive", "too short to tell"),
        ((2, 1, 3, None), "inconclusive", "helps a parser that has few trees."),
    ],
)
def test_the_verdict_on_parsing_follows_the_numbers(notebook, numbers, word, said):
    found, headline = notebook["verdict"](*numbers)
    assert found == word and said in headline
