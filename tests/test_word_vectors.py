import gzip
import pickle

import numpy as np
import pandas as pd
import pytest

from unbraid import InputError
from unbraid.corpora.wikitext import read_wikitext
from unbraid.corpora.word_vectors import read_word_vectors
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.pieces import load_pieces

WORDS = ["the", "café", "1984", "ice_cream"]
VECTORS = np.arange(12, dtype="f").reshape(4, 3) / 4 - 1
GLOVE = "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(WORDS, VECTORS, strict=True))
BINARY = b"4 3\n" + b"".join(
    w.encode() + b" " + v.tobytes() + b"\n" for w, v in zip(WORDS, VECTORS, strict=True)
)
FILES = {
    "glove": GLOVE.encode(),
    "word2vec": f"4 3\n{GLOVE}".replace("\n", " \n").encode(),
    "binary": BINARY,
    "packed": gzip.compress(BINARY),
    "windows": (GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": GLOVE.replace(" ", "\t").encode("utf-16"),
    "Windows-1252": GLOVE.encode("cp1252"),
    "spaces in a word": GLOVE.replace("_", " ").encode(),
    "a repeated word": (GLOVE + "the 9 9 9\n").encode(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_vectors(form, tmp_path):
    (tmp_path / "v").write_bytes(FILES[form])
    for limit in (2, 100):
        words, vectors = read_word_vectors(tmp_path / "v", limit)
        assert words == WORDS[:limit]
        np.testing.assert_array_equal(vectors, VECTORS[:limit])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BINARY[:-6], "cut short"),
        (f"9 3\n{GLOVE}".encode(), "announces 9"),
        (f"4 5\n{GLOVE}".encode(), "line 2: expected a word and 5 numbers"),
        (b"a deep pan\na tall pot\n", "line 1"),
        (b"\0\0\2\xff" * 9, "Give a word2vec"),
        (pickle.dumps([1]), "never loaded"),
        (b"", "no vectors"),
    ],
)
def test_a_wrong_file_is_explained(content, message, tmp_path):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_word_vectors(tmp_path / "v", 100)


def test_phrases_and_unknown_words_get_vectors_from_their_parts():
    vectors = WordVectors.of_file(load_pieces("google-t5/t5-small"), 4, WORDS, VECTORS)
    the, cafe, both, phrase, unknown, other = vectors(
        ["The", "café", "the café", "ice cream", "hawk", "oak"]
    )
    np.testing.assert_allclose(both, (the + cafe) / 2**0.5, atol=1e-6)
    np.testing.assert_array_equal([the, phrase], vectors.arrays["table"][[0, 3]])
    assert np.isfinite(unknown).all() and unknown.any() and other.any()


def test_wikitext_loses_its_headings_and_joiners(tmp_path):
    (tmp_path / "w").write_text(" = Hawk = \n \n A well @-@ known bird . It weighs 1 @.@ 5 kg . \n")
    found = [" ".join(words) for words in read_wikitext(tmp_path / "w")]
    assert found == ["A well-known bird", "It weighs 1.5 kg"]


def test_wikitext_is_read_from_parquet(tmp_path):
    pd.DataFrame({"text": [" = Hawk = ", None, " A bird . \n"]}).to_parquet(tmp_path / "w")
    assert list(read_wikitext(tmp_path / "w")) == [["A", "bird"]]
    pd.DataFrame({"other": ["A bird"]}).to_parquet(tmp_path / "w")
    with pytest.raises(InputError, match="no column 'text'"):
        list(read_wikitext(tmp_path / "w"))


@pytest.mark.parametrize("header", [b"", b"5 3\n"])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(
    "odd", [b"  4 5 6", b"\xe9\x9e\x8b\xe9\x9e 4 5 6", b"route 66 4 5 6", b"odd 1 2", b"x nan 1 2"]
)
def test_an_odd_row_is_skipped_and_counted(odd, place, header, tmp_path, capsys):
    rows = GLOVE.encode().splitlines()
    rows.insert(place, odd)
    (tmp_path / "v").write_bytes(header + b"\n".join(rows))
    words, vectors = read_word_vectors(tmp_path / "v", 100)
    assert words == WORDS
    np.testing.assert_array_equal(vectors, VECTORS)
    said = capsys.readouterr().err
    assert "skipped 1 row" in said and f"line {place + 1 + bool(header)})" in said


def test_an_odd_row_of_a_binary_file_is_skipped(tmp_path, capsys):
    odd = b"odd " + np.full(3, np.nan, "f").tobytes()
    (tmp_path / "v").write_bytes(b"5" + BINARY[1:] + odd)
    assert read_word_vectors(tmp_path / "v", 100)[0] == WORDS
    assert "skipped 1 row" in capsys.readouterr().err


def test_the_advice_on_a_fasttext_model_works(tmp_path):
    from gensim.models import fasttext

    model = fasttext.FastText([WORDS], vector_size=3, min_count=1, bucket=10, workers=1)
    fasttext.save_facebook_model(model, str(tmp_path / "m.bin"))
    with pytest.raises(InputError, match=r"fastText.*\.vec.*load_facebook_vectors"):
        read_word_vectors(tmp_path / "m.bin", 100)
    vectors = fasttext.load_facebook_vectors(str(tmp_path / "m.bin"))
    vectors.save_word2vec_format(str(tmp_path / "words.vec"))
    assert set(read_word_vectors(tmp_path / "words.vec", 100)[0]) == set(WORDS)
