import pytest
from notebook_runs import Executed

from unbraid.runtime import english

NAME = "07_parallel_sentences"


def test_smokes_parallel_sentences_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.set_index("metric")["value"]
    assert found["vocabulary_of_originals"] == 182
    shares = found[["words_changed", "content_words_changed", "distinct_in_slot"]]
    assert list(shares) == pytest.approx([0.452, 0.992, 0.992], abs=0.02)


def test_a_sentence_is_shown_word_by_word_as_a_string_or_a_list(notebook):
    forms = ["Dogs bark at the moon.", ["Dogs", "bark", "at", "the", "moon", "."]]
    for function, first in (
        ("show_variants", "Dogs bark at the"),
        ("show_filling", "[[MASK]] bark"),
    ):
        typed, listed = (notebook.shows(f"{function}({each!r})") for each in forms)
        assert typed == listed and typed[0].startswith(first)


def test_the_pages_best_words_are_the_librarys(notebook):
    names, words = notebook, ["It", "is", "a", "dog", "."]
    rewriter, settings = names["rewriter"], names["generation"].but(variants=1, candidates=5)
    ((draft,),) = rewriter.rewrite([words], settings, seed=0)
    offered = [rewriter.words[piece] for piece in draft.offered[3]]
    assert names["best_words"](["It", "is", "a", "[MASK]", "."], 5) == offered


def test_the_verdict_on_parallel_sentences_follows_the_numbers(notebook):
    assert "does not check the structure" in notebook.finding.headline
    cases = [(0.1, 1, 0.5), (0.9, 0.85, 0.9), (0.9, 0.7, 0.5), (0.9, 0.9, 0.5)]
    said = [notebook["verdict"](*case).split(":")[0] for case in cases]
    assert said == ["No", "No", "In part.", "Mostly, yes."]


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_the_answer_has_the_heads_that_survive(tmp_path):
    names = Executed(NAME, tmp_path, 'settings = {"syntax.reparse": 20}')
    ours, floor = names.results.query("metric == 'heads_kept'")["value"]
    assert ours > floor and f"{ours:.0%} of the words" in names.finding.text
