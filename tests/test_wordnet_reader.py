import shutil
from pathlib import Path

import pytest

from unbraid.corpora import lexicon
from unbraid.corpora.wordnet import read_synsets, read_wordnet, split_gloss
from unbraid.runtime.errors import InputError

FOLDER = Path(__file__).parent / "fixtures" / "wordnet"


def test_reads_definitions_without_their_examples():
    table = read_wordnet(FOLDER)
    assert list(table.columns) == ["id", "terms", "pos", "text", "tokens", "roles"]
    assert set(table["pos"]) == {"noun", "verb"}
    row = table.set_index("id").loc["00004227-v"]
    assert (row["text"], row["terms"]) == ("expel air", ["exhale", "expire", "breathe out"])
    assert row["tokens"] is None and row["roles"] is None


def test_synsets_keep_examples_hypernyms_and_class():
    synsets = {synset.id: synset for synset in read_synsets(FOLDER)}
    assert synsets["00004227-v"].examples == ("Exhale when you lift the weight",)
    goose = next(synset for synset in synsets.values() if synset.terms == ("goose",))
    assert goose.lexicographer_class == "noun.animal"
    assert synsets[goose.hypernyms[0]].terms == ("anseriform bird",)


@pytest.mark.parametrize(
    ("gloss", "text", "examples"),
    [
        ('a cut; a gash; "one"; "two"- Poe', "a cut; a gash", ("one", "two")),
        ('a cut: "one"', "a cut", ("one",)),
        ('a cut (as in, "one")', 'a cut (as in, "one")', ()),
        ('a cut "one"', "a cut", ("one",)),
        ('a cut; "never closed', "a cut", ("never closed",)),
        ('a cut; it bled badly"', "a cut", ("it bled badly",)),
        ('a cut"', "a cut", ()),
        ('a cut; as in the phrase "paper cut"', 'a cut; as in the phrase "paper cut"', ()),
    ],
)
def test_split_gloss(gloss, text, examples):
    assert split_gloss(gloss) == (text, examples)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-20], "line 3.*ends in the middle"),
        (lambda data: data.replace(b"|", b""), "line 2.*no '|'"),
        (lambda data: data.replace(b" v 03 ", b" v ff "), "line 2.*missing or malformed"),
        (lambda data: data + b"\xff\xfe\n", "line 4.*UTF-8"),
        (lambda data: b"", "no synsets"),
    ],
)
def test_damaged_files_are_refused(tmp_path, damage, cause):
    folder = shutil.copytree(FOLDER, tmp_path / "dict")
    (folder / "data.verb").write_bytes(damage((FOLDER / "data.verb").read_bytes()))
    with pytest.raises(InputError, match=f"data.verb.*{cause}"):
        read_wordnet(tmp_path)


def test_missing_database_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file data\.noun"):
        read_wordnet(tmp_path)


def test_lexicon_is_built_deterministically(tmp_path):
    first, second = tmp_path / "first.gz", tmp_path / "second.gz"
    lexicon.build(FOLDER, first)
    lexicon.build(FOLDER, second)
    assert first.read_bytes() == second.read_bytes()
    built = lexicon.load(first)
    assert built.entry("geese", "noun").word_class == "noun.animal"
    assert built.entry("european", "adj").place
    assert built.entry("anseriform birds", "noun").hyponyms == 1


@pytest.mark.parametrize(
    ("word", "pos", "expected"),
    [
        ("Dogs", None, "noun.animal"),
        ("geese", None, "noun.animal"),
        ("ran", None, "verb.motion"),
        ("dog", "verb", "verb.motion"),
        ("suspension_bridges", None, "noun.artifact"),
        ("xyzzy", None, None),
        ("", None, None),
    ],
)
def test_word_class(word, pos, expected):
    assert lexicon.word_class(word, pos) == expected


def test_word_class_refuses_an_unknown_part_of_speech():
    with pytest.raises(InputError, match="Did you mean 'noun'"):
        lexicon.word_class("dog", "nouns")
