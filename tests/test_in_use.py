"""The stages of notebook 13, and the timing of search, on the smoke profile's tiny encoder."""

import numpy as np
import pytest

from unbraid.corpora.treebanks import Tree, read_trees, to_conllu
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax import searching
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.languages import Language, judge, languages, own_map
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.runtime.errors import InputError
from unbraid.settings.profiles import plan
from unbraid.syntax import parses


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    file = tmp_path_factory.mktemp("treebank") / "mine.conllu"
    file.write_text(to_conllu(parses.examples()[2000:2060]), encoding="utf-8")
    made = Run("in_use", "smoke", {"in_use.languages": [str(file)] * 2}, file.parent / "out")
    yield made
    made.finish(tidy({"done": 1}, model="none"))


def test_a_map_is_judged_on_sentences_that_it_was_not_made_from(run):
    found = languages(run)
    assert [each.name for each in found] == ["English", "mine", "mine'"]
    assert (len(found[1].text), len(found[1].trees)) == (30, 30)
    assert not any(tree.words in each.text for each in found for tree in each.trees)


def test_queries_are_open_class_words_in_any_script(tmp_path):
    rows = [("他", "PRON", "NN"), ("買", "VERB", "X"), ("了", "AUX", "VB"), ("書", "NOUN", "X")]
    lines = [f"{i}\t{w}\t_\t{u}\t{x}\t_\t0\tdep\t_\t_\n" for i, (w, u, x) in enumerate(rows, 1)]
    (tmp_path / "zh.conllu").write_text("".join([*lines, "\n", *lines[:2]]), encoding="utf-8")
    words = Language("zh", [], read_trees(tmp_path / "zh.conllu")).words
    assert words["word"].to_dict() == {1: "買", 3: "書", 5: "買"}


def test_a_query_finds_itself_across_languages_and_never_within_one(run):
    english, mine, same = languages(run)
    maps = {"English": own_map(run, english, run.settings.in_use.encoder)}
    assert list(maps["English"].report.index) == ["raw", "distilled", "gain"]
    assert list(judge(run, maps, mine, among=same)["value"]) == [1, 1, 0]
    raw, distilled, gain = judge(run, maps, mine)["value"]
    assert max(raw, distilled) < 0.9 and gain == pytest.approx(distilled - raw)


def test_no_search_beats_the_best_possible_and_none_answers_with_the_query(run):
    scores = searching.search_scores(run, Maps(run, seed_set(run)).distilled())
    value = scores.set_index("model")["value"]
    assert value.idxmax() == "best possible" and value.max() < 1
    assert searching.likeness([[*"abcd"]], [[*"abd"], [*"axcy"]]).tolist() == [[0.75, 0.5]]
    vectors = [np.eye(4)[rows] for rows in ([0, 1, 2], [2, 1, 0], [0, 1, 3, 2], [2, 1])]
    assert list(searching.aligned([[*"abc"], [*"cba"], [*"abdc"], [*"cb"]], vectors, 2)) == [2, 3]


def test_random_fillers_ask_no_language_model(run):
    without = run.but({"syntax.generation.model": "no/such-model"})
    seeds = seed_set(run)
    by_lot, written = Maps(without, seeds, by_lot=True), Maps(run, seeds)
    assert by_lot.train.siblings == written.train.siblings and by_lot.inputs != written.inputs


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"in_use.languages": ["german"]}, "in_use.languages.*German"),
        ({"parsing.variations": {"wide": {"syntax.triplets.sise": 9}}}, "wide.*triplets.size"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_run(changes, cause):
    with pytest.raises(InputError, match=cause):
        plan("smoke", changes)


def test_a_tree_is_built_as_before_and_its_classes_are_not_compared():
    assert Tree(["a"], ["DT"], [0], ["root"]) == Tree(["a"], ["DT"], [0], ["root"], ["DET"])
