"""The notebooks that hold their own experiment, run on `smoke` in this process."""

import ast
import re

import jupytext
import pandas as pd
import pytest

from unbraid.pipeline.export import gathered
from unbraid.report.answers import findings
from unbraid.runtime import english
from unbraid.settings.project import NOTEBOOKS

PARALLEL, TRIPLETS = "07_parallel_sentences", "08_triplet_distillation"
every_notebook = pytest.mark.parametrize("name", [PARALLEL, TRIPLETS])


def shown_by(code, names):
    """The text of a cell's outputs."""
    token = gathered.set(outputs := {})
    try:
        exec(code, names)
    finally:
        gathered.reset(token)
    return [data["text/plain"] for data, _ in outputs.values()]


def execute(name, folder, settings="settings = {}"):
    """The names that the notebook leaves, given the line of its parameters cell."""
    source = (NOTEBOOKS / f"{name}.py").read_text("utf-8")
    typed = f'profile = "smoke"\n{settings}\nout = {str(folder / "run")!r}'
    path = folder / "notebook.py"
    path.write_text(source.replace('profile = "quick"\nsettings = {}\nout = None', typed), "utf-8")
    shown_by(compile(path.read_text("utf-8"), path, "exec"), names := {})
    return names


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    done = {}

    def get(name):
        if name not in done:
            done[name] = execute(name, tmp_path_factory.mktemp(name))
        return done[name]

    return get


def results(names):
    return pd.read_csv(names["run"].folder / "results" / f"{names['run'].notebook}.csv")


def answer(names):
    return findings(names["run"].folder)[names["run"].notebook[:2]]


@every_notebook
def test_cells_are_short(name):
    cells = jupytext.read(NOTEBOOKS / f"{name}.py").cells
    assert max(len(c.source.splitlines()) for c in cells if c.cell_type == "code") < 25


@every_notebook
def test_everything_that_the_prose_suggests_runs(name, executed, tmp_path):
    cells = jupytext.read(NOTEBOOKS / f"{name}.py").cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    blocks = re.findall(r"```python\n(.*?)\n```", prose.partition("Things to try")[2], re.S)
    assert len(blocks) > 1 and "--set" not in prose
    for code in blocks:
        if code.startswith("settings = "):
            assert not results(execute(name, tmp_path, code)).equals(results(executed(name)))
        else:
            assert shown_by(code, executed(name))
    (typed,) = re.findall(r"`settings = (.*?)`", prose)
    assert (
        executed(name)["run"].but(ast.literal_eval(typed)).settings
        != executed(name)["run"].settings
    )


def test_smokes_parallel_sentences_are_pinned(executed):
    """If a change in the library moves these, raise the version of the stage that it changes."""
    found = results(executed(PARALLEL)).set_index("metric")["value"]
    assert found["vocabulary_of_originals"] == 182
    shares = found[["words_changed", "content_words_changed", "distinct_in_slot"]]
    assert list(shares) == pytest.approx([0.452, 0.992, 0.992], abs=0.02)


def test_a_sentence_is_shown_word_by_word_as_a_string_or_a_list(executed):
    forms = ["Dogs bark at the moon.", ["Dogs", "bark", "at", "the", "moon", "."]]
    for function, first in (
        ("show_variants", "Dogs bark at the"),
        ("show_filling", "[[MASK]] bark"),
    ):
        typed, listed = (shown_by(f"{function}({each!r})", executed(PARALLEL)) for each in forms)
        assert typed == listed and typed[0].startswith(first)


def test_the_pages_best_words_are_the_librarys(executed):
    names, words = executed(PARALLEL), ["It", "is", "a", "dog", "."]
    rewriter, settings = names["rewriter"], names["generation"].but(variants=1, candidates=5)
    ((draft,),) = rewriter.rewrite([words], settings, seed=0)
    offered = [rewriter.words[piece] for piece in draft.offered[3]]
    assert names["best_words"](["It", "is", "a", "[MASK]", "."], 5) == offered


def test_the_verdict_on_parallel_sentences_follows_the_numbers(executed):
    assert "does not check the structure" in answer(executed(PARALLEL)).headline
    cases = [(0.1, 1, 0.5), (0.9, 0.85, 0.9), (0.9, 0.7, 0.5), (0.9, 0.9, 0.5)]
    said = [executed(PARALLEL)["verdict"](*case).split(":")[0] for case in cases]
    assert said == ["No", "No", "In part.", "Mostly, yes."]


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_the_answer_has_the_heads_that_survive(tmp_path):
    names = execute(PARALLEL, tmp_path, 'settings = {"syntax.reparse": 20}')
    ours, floor = results(names).query("metric == 'heads_kept'")["value"]
    assert ours > floor and f"{ours:.0%} of the words" in answer(names).text


def test_smokes_closest_words_are_pinned(executed):
    """If a change in the library moves these, raise `STORE_VERSION`, or its stage's version."""
    table = executed(TRIPLETS)["table"]
    assert list(table.loc["raw"].iloc[:5]) == pytest.approx(
        [0.323, 0.293, 0.438, 0.036, 0.311], abs=0.015
    )
    labels = table.loc[["pca", "lda", "distilled"], "same_label"]
    assert list(labels) == pytest.approx([0.329, 0.377, 0.383], abs=0.04)


def test_on_the_toy_triplets_and_lda_find_the_structure_and_pca_does_not(executed):
    shares = executed(TRIPLETS)["shares"]
    assert min(shares["triplets"], shares["lda"]) > 0.9 and shares["pca"] < 0.1


def test_the_verdict_on_the_map_follows_the_numbers(executed):
    names = executed(TRIPLETS)
    assert "cannot tell" in answer(names).headline
    assert names["claims"][0].verdict == "inconclusive"
    cases = {"does not": (-0.1, -0.3), "keeps the words": (0.1, 0), "does bring": (0.1, -0.3)}
    assert all(said in names["verdict"](*gains, margin=0.02) for said, gains in cases.items())
