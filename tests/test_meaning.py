"""The meaning map: as it ships, and the reading of rated pairs."""

import numpy as np
import pytest

import unbraid
from unbraid.corpora.similarity import read_similarities
from unbraid.syntax import parses
from unbraid.syntax.meaning_map import pool
from unbraid.syntax.projections import Moments
from unbraid.syntax.search import unit

CORPUS = [
    "The old farmer sold his horses.",
    "Flooding followed days of heavy rain.",
    "",
    "The young teacher lost her keys.",
]


@pytest.fixture(scope="module")
def shipped():
    return unbraid.load("meaning_map")


def test_a_paraphrase_is_closer_than_a_sentence_that_is_built_alike(shipped):
    query = "Some ponies were auctioned by an elderly rancher."
    alike = "Some papers were rejected by an angry editor."
    codes = unit(shipped.encode([query, CORPUS[0], alike]))
    assert codes[0] @ codes[1] > codes[0] @ codes[2] + 0.2
    one, other = unit(shipped.encode(["The dog bit the man.", "The man bit the dog."]))
    assert one @ other > 0.95  # as the manual warns


def test_any_way_of_giving_sentences_gives_the_same_codes(shipped):
    codes = shipped.encode(CORPUS)
    assert codes.shape == (4, shipped.matrix.shape[1]) and not codes[2].any()
    for given in (CORPUS[0], [["The", "old", "farmer", "sold", "his", "horses", "."]]):
        np.testing.assert_allclose(shipped.encode(given), codes[:1], atol=1e-3)
    assert shipped.encode([]).shape == (0, codes.shape[1])
    with pytest.raises(unbraid.InputError, match="Sentence 1"):
        shipped.encode(["fine", None])


def test_a_long_text_is_read_whole_and_found_by_its_end(shipped):
    start = " ".join(word for tree in parses.examples()[:45] for word in tree.words)
    end, query = "the volcano erupted and buried the village in lava", "Magma engulfed a hamlet."
    assert len(start.split()) > 512
    corpus = [start, "The hamlet lies below a hill.", f"{start} {end}"]
    hits = shipped.search(end, corpus)
    assert hits["index"][0] == 2 and hits["score"][0] > 0.7
    asked, without, _, whole = unit(shipped.encode([query, *corpus]))
    assert asked @ whole > asked @ without + 0.01


def test_search_by_meaning_is_by_cosine(shipped, command, tmp_path):
    query = "A downpour made the *river* burst its banks."
    hits, codes = shipped.search(query, CORPUS), unit(shipped.encode(CORPUS))
    cosines = codes @ unit(shipped.encode(query.replace("*", "")))[0]
    assert list(hits.columns) == ["query", "rank", "index", "score", "text"]
    assert hits["index"][0] == 1 and set(hits["index"]) == {0, 1, 3}
    np.testing.assert_allclose(hits["score"], cosines[hits["index"]], atol=2e-3)
    (tmp_path / "text.txt").write_text("\n".join(CORPUS))
    result = command("search", query, tmp_path / "text.txt", "--model", "meaning_map", "-k", "1")
    assert result.stdout == f"1. index 1, line 2, score {hits['score'][0]:.2f}: {CORPUS[1]}\n"


def test_rare_words_and_words_of_many_pieces_weigh_more():
    words, pieces, rarity = np.eye(2), [[0], [1, 2]], np.array([1.0, 3, 4])
    np.testing.assert_allclose(pool(words, pieces, rarity), [1 / 6, 5 / 6])
    assert list(pool(words, pieces, None)) == [0.5, 0.5]


def test_whitened_vectors_vary_alike_in_every_direction():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(500, 6)) @ rng.normal(size=(6, 6))
    moments = Moments(vectors.mean(0), np.cov(vectors.T), np.eye(6))
    np.testing.assert_allclose(np.cov((vectors @ moments.whitening(3)).T), np.eye(3), atol=0.01)


@pytest.mark.parametrize(
    "content",
    ['"Yes, it is.",No.,1.5\nA.,B.,4\n', "s1;s2;gold\r\nYes, it is.;No.;1,5\r\nA.;B.;4\r\n"],
)
def test_a_benchmark_is_read_with_or_without_a_header(content, tmp_path):
    (tmp_path / "dev.csv").write_text(content)
    rows = read_similarities(tmp_path / "dev.csv").to_numpy().tolist()
    assert rows == [["Yes, it is.", "No.", 1.5], ["A.", "B.", 4]]


@pytest.mark.parametrize("line", [1, 3])
def test_a_wrong_row_of_a_benchmark_is_named_and_not_taken_for_a_header(line, tmp_path):
    rows = ["A.,B.,4,", "C.,D.,1,"]
    rows.insert(line - 1, "It rains.,It pours.,NaN,")
    (tmp_path / "dev.csv").write_text("\n".join(rows))
    with pytest.raises(unbraid.InputError, match=f"line {line}"):
        read_similarities(tmp_path / "dev.csv")
