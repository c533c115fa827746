"""A refusal asks only for what the command that gave it can do."""

import zipfile

import pytest

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture
def two_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", "term,pos\noak,tree\n")
        archive.writestr("b.csv", "term,pos\nelm,noun\n")
    return tmp_path / "two.zip"


@pytest.mark.parametrize(
    "words",
    [
        ["define", "oak", "--glossary"],
        ["audit", TINY, "--data"],
        ["probe", TINY, "--text"],
        ["probe", TINY, "--similarity"],
        ["probe", TINY, "--treebank"],
        ["find", "It was *sold*.", "text.txt", "--unlike"],
    ],
    ids=lambda words: words[-1],
)
def test_a_second_file_is_said_to_take_no_options(words, two_files, command):
    result = command(*words, two_files, cwd=two_files.parent)
    assert result.returncode == 2 and "takes no options, so save it alone" in result.stderr


def test_define_takes_the_option_that_it_asks_for(two_files, command):
    assert "--member" in command("define", two_files).stderr
    assert "'tree' is no part of speech" in command("define", two_files, "--member", "a.csv").stderr


def test_score_does_not_ask_for_its_output_format(tmp_path, command):
    (tmp_path / "codes.csv").write_text("0.1\n0.2\n0.4\n0.3\n")
    (tmp_path / "factors.csv").write_text('a,b\nx,"y\nx,y\nx,y"\nx,y\n')
    said = command("score", "codes.csv", "factors.csv", cwd=tmp_path).stderr
    assert "save the table as xlsx" in said and "--format" not in said
