import gzip
import json

import pytest

from unbraid import InputError
from unbraid.corpora.sentences import read_sentences, sample_sentences
from unbraid.corpora.treebanks import Tree, read_trees, to_conllu

CONLLU = """# sent_id = 1
# text = I don't # 10 000
1\tI\tI\tPRON\tPRP\t_\t4\tnsubj:pass\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\t_\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
3.1\tsee\tsee\tVERB\tVB\t_\t_\t_\t4:conj\t_
4\t#\t#\tSYM\tNN\t_\t0\troot\t_\t_
5\t10 000\t_\tNUM\tCD\t_\t4\tnummod\t_\t_


1\t_\t_\tX\tX\t_\t0\troot\t_\t_"""
TREES = [
    Tree(
        ["I", "do", "n't", "#", "10 000"],
        ["PRP", "AUX", "RB", "NN", "CD"],
        [4, 4, 4, 0, 4],
        ["nsubj", "aux", "advmod", "root", "nummod"],
    ),
    Tree(["_"], ["X"], [0], ["root"]),
]


@pytest.mark.parametrize(
    "content",
    [
        CONLLU.encode(),
        CONLLU.replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(CONLLU.encode("utf-16")),
        to_conllu(TREES).encode(),
    ],
    ids=["plain", "windows", "packed", "ours"],
)
def test_real_conllu_is_read(content, tmp_path):
    (tmp_path / "trees").write_bytes(content)
    assert read_trees(tmp_path / "trees") == TREES
    assert list(read_sentences(tmp_path / "trees")) == [tree.words for tree in TREES]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tPRON\t", " PRON ", "line 3.*10 columns"),
        ("\n\n\n", "\n", "line 10.*empty line"),
        ("4\taux", "9\taux", "line 5.*from 0 to 5"),
        ("4\taux", "_\taux", "line 5.*the head is '_'"),
        ("NN\t_\t0", "NN\t_\t5", "line 3.*cycle"),
        (CONLLU, "# nothing", "no sentences"),
    ],
)
def test_damaged_conllu_is_refused_with_its_line(old, new, message, tmp_path):
    (tmp_path / "trees").write_text(CONLLU.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_trees(tmp_path / "trees")


def test_depths():
    assert Tree(list("abc"), list("xxx"), [2, 3, 0], list("ddd")).depths() == [2, 1, 0]


def test_sentences_are_split_as_treebanks_split_them(tmp_path):
    text = "Dr. J. Lee's dog didn't eat 3.5 kg, e.g. of rye. "
    text += '"A well-fed dog!" he said. "Yes." Ole\u0301.'
    (tmp_path / "text").write_text(text, "utf-8")
    assert [" ".join(words) for words in read_sentences(tmp_path / "text")] == [
        "Dr. J. Lee 's dog did n't eat 3.5 kg , e.g. of rye .",
        '" A well - fed dog ! " he said .',
        '" Yes . "',
        "Olé .",
    ]


FIRST = "The tide rises twice a day along most of the coasts of the"
ARTICLE = f"{FIRST} world. It falls too."


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST} world.\nIt falls too.\n",
        f"{FIRST}\nworld. It falls too.\n",
        f'<doc id="1" url="u" title="Tide">\nTide\n\n{ARTICLE}\n</doc>\n',
        json.dumps({"id": "1", "url": "u", "title": "Tide", "text": ARTICLE}),
    ],
    ids=["lines", "wrapped", "wikiextractor", "json"],
)
def test_seeds_come_from_any_format(text, tmp_path):
    (tmp_path / "seeds").write_text(text)
    expected = [[*FIRST.split(), "world", "."], ["It", "falls", "too", "."]]
    assert list(read_sentences(tmp_path / "seeds")) == expected


def test_a_sample_ignores_order_and_repeats_and_starts_a_larger_one():
    sentences = [[str(i)] * (i % 5) for i in range(200)]
    large = sample_sentences(sentences * 2, 50, shortest=2, longest=3)
    assert sample_sentences(sentences[::-1], 10, shortest=2, longest=3) == large[:10]
    assert len(set(map(tuple, large))) == 50
    assert set(map(len, large)) == {2, 3}
