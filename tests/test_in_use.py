"""What notebooks 13 and 15 take from the library to judge other languages."""

import pytest

from unbraid.corpora.treebanks import Tree, read_trees, to_conllu
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.languages import treebanks_of
from unbraid.pipeline.syntax.parallel import load_originals
from unbraid.runtime.errors import InputError
from unbraid.settings.profiles import plan
from unbraid.syntax import parses
from unbraid.syntax.neighbours import open_class_words


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    made = Run("in_use", "smoke", {}, tmp_path_factory.mktemp("in_use"))
    yield made
    made.finish(tidy({"done": 1}, model="none"))


def test_treebanks_of_one_name_are_kept_apart(run, tmp_path):
    (file := tmp_path / "English.conllu").write_text(to_conllu(parses.examples()[:3]), "utf-8")
    found = treebanks_of(run, [str(file)] * 2)
    assert found == dict.fromkeys(["English'", "English''"], parses.examples()[:3])


def test_queries_are_open_class_words_in_any_script(tmp_path):
    rows = [("他", "PRON", "NN"), ("買", "VERB", "X"), ("了", "AUX", "VB"), ("書", "NOUN", "X")]
    lines = [f"{i}\t{w}\t_\t{u}\t{x}\t_\t0\tdep\t_\t_\n" for i, (w, u, x) in enumerate(rows, 1)]
    (tmp_path / "zh.conllu").write_text("".join([*lines, "\n", *lines[:2]]), encoding="utf-8")
    words = open_class_words(read_trees(tmp_path / "zh.conllu"))
    assert words["word"].to_dict() == {1: "買", 3: "書", 5: "買"}


def test_random_fillers_ask_no_language_model(run):
    without = run.but({"syntax.generation.model": "no/such-model"})
    originals = load_originals(run)
    by_lot, written = Maps(without, originals, by_lot=True), Maps(run, originals)
    assert by_lot.train.siblings == written.train.siblings and by_lot.inputs != written.inputs


@pytest.mark.parametrize(
    ("name", "wrong", "meant"),
    [
        ("in_use.languages", ["german"], "German"),
        ("layers.languages", ["german"], "German"),
        ("layers.similarity", "stsb", "sts"),
    ],
)
def test_a_misspelt_name_is_refused_before_the_run(name, wrong, meant):
    with pytest.raises(InputError, match=f"{name}.*mean '{meant}'"):
        plan("smoke", {name: wrong})


def test_a_tree_is_built_as_before_and_its_classes_are_not_compared():
    assert Tree(["a"], ["DT"], [0], ["root"]) == Tree(["a"], ["DT"], [0], ["root"], ["DET"])
