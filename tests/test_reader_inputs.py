import io

import pytest

from unbraid import InputError
from unbraid.corpora.glossaries import files_read, read_definitions
from unbraid.corpora.glossaries.wikipedia import articles
from unbraid.corpora.sentences import read_sentences
from unbraid.corpora.treebanks import Tree, read_trees
from unbraid.corpora.wikitext import read_wikitext
from unbraid.corpora.word_vectors import read_word_vectors
from unbraid.corpora.wordnet import read_wordnet

READERS = [read_definitions, files_read, articles, read_sentences, read_trees]
READERS += [read_wikitext, read_wordnet, lambda path: read_word_vectors(path, 9)]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("path", [None, io.StringIO("a pot"), 3, "", "\ud800"], ids=range(5))
def test_what_is_no_path_is_refused(read, path):
    with pytest.raises(InputError, match="path"):
        list(read(path))


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        return str(tmp_path / "file")

    return write


def test_half_a_character_is_refused(written):
    with pytest.raises(InputError, match="half of a character"):
        list(read_sentences(written('{"title": "Pot", "text": "A \\ud800 pot."}')))
    with pytest.raises(InputError, match="half of a character"):
        read_definitions(written('{"pos": "x\\ud800", "text": "a deep pan"}'))


def test_seeds_lose_their_soft_hyphens(written):
    assert list(read_sentences(written("A north\xadern farm."))) == [["A", "northern", "farm", "."]]


def test_conllu_plus_is_read_as_trees(written):
    header = "# global.columns = ID FORM UPOS HEAD DEPREL\n"
    path = written(f"{header}1\tPots\tNOUN\t2\tnsubj\n2\tboil\tVERB\t0\troot\n")
    assert list(read_sentences(path)) == [["Pots", "boil"]]
    assert read_trees(path) == [Tree(["Pots", "boil"], ["NOUN", "VERB"], [2, 0], ["nsubj", "root"])]


@pytest.mark.parametrize(
    "text",
    [
        "1   Pots  _ _ _ _ 2 nsubj _ _\n2   boil  _ _ _ _ 0 root _ _\n",
        "1\tPots\tN\t2\n2\tboil\tV\t0",
    ],
)
def test_other_columns_of_words_are_not_taken_for_prose(written, text):
    with pytest.raises(InputError, match="10 columns parted by tabs"):
        list(read_sentences(written(text)))


def test_numbered_sentences_are_prose(written):
    assert len(list(read_sentences(written("1 Pots boil at 100 degrees.\n2 Pans do not.\n")))) == 2
