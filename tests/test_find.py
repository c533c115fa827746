"""`find`: a construction from examples of it."""

import io
import sys

import numpy as np
import pandas as pd
import pytest

import unbraid
from unbraid import InputError, cli
from unbraid.syntax import parses
from unbraid.syntax.concordance import concordance
from unbraid.syntax.examples import checked_examples, read_examples
from unbraid.syntax.search import columns_wide

PASSIVES = ["The barn was *sold* in May.", "Two letters were *written* by the clerk."]
TEXT = """The farmer has sold his horses.

The car was stolen and the door was broken.
- The money is kept in a box, "safe" from us.
She walked home.
"""


@pytest.fixture(scope="module")
def model():
    return unbraid.load("syntax_map")


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("find") / "text.txt").write_text(TEXT)
    return path


def test_words_are_ranked_and_a_sentence_is_hit_twice(model, file):
    hits = model.find(PASSIVES, file, k=3)
    assert list(hits) == ["rank", "index", "position", "word", "score", "text", "line"]
    places = set(hits[["word", "index", "position", "line"]].itertuples(index=False, name=None))
    assert places == {("stolen", 1, 3, 3), ("broken", 1, 8, 3), ("kept", 2, 4, 4)}
    assert list(hits["rank"]) == [1, 2, 3] and hits["score"].is_monotonic_decreasing


def test_strings_and_lists_of_words_give_the_same_hits(model):
    corpus = TEXT.splitlines()
    hits = model.find(PASSIVES[0], corpus, k=1000)
    again = model.find([["The", "barn", "was", "*sold*", "in", "May", "."]], corpus, k=1000)
    pd.testing.assert_frame_equal(hits, again)
    assert "line" not in hits and len(hits) == 36 and hits["index"][0] in (2, 3)
    assert model.find(PASSIVES[0], [PASSIVES[0].replace("*", "")])["score"][0] == pytest.approx(
        1, 0.01
    )


def test_passives_lead_in_real_text(model):
    trees = parses.examples()[:80]
    hits = model.find(PASSIVES, [tree.words for tree in trees], k=8)
    passives = {
        (number, head - 1)
        for number, tree in enumerate(trees)
        for head, label in zip(tree.heads, tree.labels, strict=True)
        if label == "auxpass"
    }
    assert len(passives & set(zip(hits["index"], hits["position"], strict=True))) >= 7


def test_a_counter_example_lowers_its_kind(model, file):
    before, after = (
        model.find(PASSIVES[0], file, unlike, k=100).set_index("word")["score"]
        for unlike in ((), ["She has *bought* a barn.", "They had *written* it."])
    )
    assert after["sold"] < before["sold"] and after["stolen"] > after["sold"]


def test_judged_hits_come_back_as_examples(model, file, command, tmp_path):
    result = command("find", PASSIVES[0], file, "-k", "3")
    hits = pd.read_csv(io.StringIO(result.stdout))
    assert "'- The money" in result.stdout and hits["correct"].isna().all()
    hits["correct"] = hits["word"].map({"kept": "Yes", "broken": "n"})
    expected = model.find(
        '- The money is *kept* in a box, "safe" from us.',
        file,
        "The car was stolen and the door was *broken*.",
    )
    assert "broken" not in set(expected["word"]) and expected["word"][0] == "kept"
    pd.testing.assert_frame_equal(model.find(hits, file), expected)
    for name, sep in (("hits.csv", ","), ("hits.txt", ","), ("excel.csv", ";")):
        hits.to_csv(tmp_path / name, index=False, sep=sep)
        again = pd.read_csv(io.StringIO(command("find", tmp_path / name, file).stdout))
        np.testing.assert_allclose(again["score"], expected["score"], atol=1e-3)


def test_a_terminal_gets_a_concordance(file, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples.txt").write_text("\n\n".join(PASSIVES))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    cli.app(["find", str(tmp_path / "examples.txt"), str(file), "-k3"], standalone_mode=False)
    _, *lines = capsys.readouterr().out.splitlines()
    assert sorted(line.split()[0] for line in lines) == ["3", "3", "4"]
    assert {line[33:39].strip() for line in lines} == {"stolen", "broken", "kept"}
    assert max(map(len, lines)) <= 60


def test_wide_characters_keep_the_centre_and_controls_are_not_shown(model):
    index = model.index([["他", "们", "的" * 40, "sold", "\x1b[2J"], ["was", "sold"]])
    hits = pd.DataFrame({"index": [0, 1], "position": [3, 1], "line": [1, 2], "score": 1.0})
    _, *lines = concordance(index, hits, 60).splitlines()
    assert len({columns_wide(line.partition("sold")[0]) for line in lines}) == 1
    assert "\x1b" not in lines[0]


def test_one_written_word_may_be_several_of_ours():
    found = checked_examples(["She *didn't* go.", "他*吃饭*了"], True)
    assert [each.words[each.position] for each in found] == ["did", "吃"]


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ("The barn was sold.", {}, "no marked words"),
        ("The *barn* was *sold*.", {}, "2 marked words"),
        ("The barn *was sold*.", {}, "2 marked words"),
        ([], {"unlike": PASSIVES}, "At least one example"),
        (PASSIVES, {"unlike": "She left."}, "no marked words"),
        (PASSIVES, {"k": 0}, "k is 0"),
        ({"text": PASSIVES}, {}, "not a dict"),
        (pd.DataFrame({"text": PASSIVES}), {}, "lacks a column"),
        (pd.DataFrame([{"position": 0, "word": "b", "text": "a b"}]), {}, "not at position 0"),
    ],
)
def test_wrong_examples_are_refused_before_the_corpus_is_read(examples, options, message, model):
    with pytest.raises(InputError, match=message):
        model.find(examples, "absent.txt", **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no examples"),
        ("It was *sold*.\nIt was sold.", "line 2.*no marked"),
        ("position,word,text,correct\n0,a,a b,\n", "no examples"),
        ("position,word,text,correct\n0,a,a b,yes\n1,b,a b,maybe", "line 3.*maybe"),
    ],
)
def test_a_wrong_file_of_examples_is_refused(text, message, tmp_path):
    (tmp_path / "examples.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path / "examples.txt", True)


def test_the_command_tells_an_unmarked_sentence_from_a_missing_file(command, file):
    assert "no marked words" in command("find", "The barn was sold.", file).stderr
    assert "marked" not in command("find", "absent.txt", file).stderr


def test_an_index_is_whitened_once_for_all_its_queries(model, file, monkeypatch):
    hits = model.find(PASSIVES, file)
    monkeypatch.setattr("unbraid.syntax.finding._Space", None)
    pd.testing.assert_frame_equal(model.find(PASSIVES, file), hits)


def test_an_empty_corpus_and_a_map_of_meaning_are_refused(command, file, tmp_path):
    (tmp_path / "empty.txt").touch()
    for arguments, message in (
        ([tmp_path / "empty.txt"], "no sentences"),
        ([file, "--model", "meaning_map"], "takes a syntax map"),
    ):
        result = command("find", PASSIVES[0], *arguments)
        assert result.returncode == 2 and message in result.stderr
