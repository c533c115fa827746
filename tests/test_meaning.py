"""The meaning map: as it ships, and the stages that fit and judge it."""

import numpy as np
import pandas as pd
import pytest

import unbraid
from unbraid.corpora.similarity import read_similarities
from unbraid.pipeline.meaning import probes, similarity
from unbraid.pipeline.meaning.pairs import load_pairs, paired
from unbraid.pipeline.meaning.spaces import MeaningMaps
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.clusters import _telling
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


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    made = Run("meaning", "smoke", out=tmp_path_factory.mktemp("out"))
    yield made
    made.finish(tidy({"done": 1}, model="none"))


@pytest.fixture(scope="module")
def maps(run):
    return MeaningMaps(run, load_pairs(run))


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


def test_only_words_of_one_sense_are_paired_and_copies_are_not():
    def dictionary(**senses):
        rows = [([term], text) for term, texts in senses.items() for text in texts]
        return pd.DataFrame(rows, columns=["terms", "text"]).assign(tokens=None, roles=None)

    ours = dictionary(
        auk=["a diving bird"], bank=["a slope", "a firm"], elm=["a tree"], ox=["a bull"]
    )
    theirs = dictionary(auk=["A seabird."], bank=["A shore."], elm=["Tree."], ox=["Kine.", "Oaf."])
    assert paired(ours, theirs)[["term", "other"]].to_numpy().tolist() == [["auk", "A seabird."]]


def test_held_out_words_stay_out_whatever_dictionary_is_added(run, tmp_path):
    alone = load_pairs(run)
    rows = pd.concat([alone.test, alone.train])
    mine = pd.DataFrame({"term": rows["term"], "definition": "one who says " + rows["other"]})
    mine.to_csv(tmp_path / "mine.csv", index=False)
    both = load_pairs(run.but({"meaning.dictionaries": ["synonyms", str(tmp_path / "mine.csv")]}))
    assert both.test.equals(alone.test) and both.train["source"].nunique() == 2
    assert not {*both.train["text"]} & {*both.test["text"], *both.dev["text"]}
    with pytest.raises(unbraid.InputError, match=r"meaning\.held_out"):
        load_pairs(run.but({"meaning.held_out": 100_000}))


def test_the_saved_map_gives_the_vectors_that_were_judged(maps):
    texts = maps.texts[:20]
    judged, saved = maps.encoder(maps.distilled())(texts), unbraid.load(maps.save()).encode(texts)
    assert (unit(judged) * unit(saved)).sum(1).min() > 0.999


def test_choices_are_made_on_dev_and_test_is_not_read(run, maps, tmp_path):
    pairs = load_pairs(run)
    same, other = (
        pairs.dev[["text", "other"]],
        pairs.dev[["text"]].assign(other=pairs.test["other"]),
    )
    pd.concat([same.assign(score=5), other.assign(score=0)]).to_csv(
        tmp_path / "dev.csv", index=False
    )
    own = run.but({"meaning.benchmark": str(tmp_path)})
    encoders, tried = similarity.tuned(own, maps.candidates(), pairs)
    assert (
        tried[tried["chosen"]]
        .set_index("model")["value"]
        .equals(tried.groupby("model", sort=False)["value"].max())
    )
    scores = similarity.similarity_scores(encoders, similarity.benchmark(own, "dev"))
    value = scores.pivot_table("value", "model", "metric")
    assert value.loc["triplets", "spearman"] > 20 and value.loc["raw", "gain"] == 0
    over = similarity.leads(encoders, "triplets", ["raw"], similarity.benchmark(own, "dev"))
    assert over["value"].item() == pytest.approx(value.loc["triplets", "gain"])
    with pytest.raises(unbraid.InputError, match=r"test\.csv"):
        similarity.benchmark(own, "test")


def test_a_tie_does_not_find_a_definition():
    pairs = pd.DataFrame({"text": ["a", "b"], "other": ["c", "d"]})
    assert list(similarity.ranks(lambda texts: np.ones((2, 3)), pairs)) == [2, 2]


def test_erasing_removes_the_subspace_and_leace_all_that_is_correlated_with_it():
    rng = np.random.default_rng(0)
    vectors, subspace = rng.normal(size=(500, 6)) @ rng.normal(size=(6, 6)), rng.normal(size=(6, 2))
    vectors -= vectors.mean(0)
    moments = Moments(np.zeros(6), vectors.T @ vectors / 500, np.eye(6))
    for leace in (False, True):
        left = vectors @ moments.erasing(subspace, leace)
        assert np.abs(left @ subspace).max() < 1e-9 and np.linalg.matrix_rank(left, 1e-6) == 4
        assert (np.abs(left.T @ vectors @ subspace).max() < 1e-6) == leace
    np.testing.assert_allclose(np.cov((vectors @ moments.whitening(3)).T), np.eye(3), atol=0.01)


def test_only_a_space_that_keeps_the_word_learns_the_control_task():
    rng = np.random.default_rng(0)
    words, labels = pd.Series(rng.integers(30, size=600)), pd.Series(rng.integers(3, size=600))
    control, fitted = probes.control_task(words, labels, seed=0), np.arange(600) < 300
    assert (control.groupby(words).nunique() == 1).all()
    assert probes.accuracy(np.eye(30)[words], control, fitted) > 0.95
    assert probes.accuracy(np.eye(3)[labels], control, fitted) < 0.6


def test_a_clusters_clues_are_what_other_words_lack():
    inside = pd.DataFrame({"tag": ["NN"] * 4, "before": [*"aaab"], "after": [*"xxyz"]})
    outside = pd.DataFrame({"tag": ["NN"] * 2, "before": [*"bb"], "after": [*"yz"]})
    assert _telling(inside, outside) == "a (75%); x (50%)"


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
