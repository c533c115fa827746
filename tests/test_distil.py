"""`unbraid.distil` and `search`, as functions and as commands."""

import zlib
from functools import cache

import numpy as np
import pandas as pd
import pytest

import unbraid
from unbraid.corpora.segments import any_words
from unbraid.corpora.treebanks import part_of
from unbraid.syntax import borrowing, neighbours, parses
from unbraid.syntax.indexing import index_in_memory
from unbraid.syntax.projections import Moments
from unbraid.syntax.search import Query, unit
from unbraid.syntax.vectors import Groups, Vectors, write_vectors
from unbraid.syntax.words import content_but, frequent_words

TINY = "google/bert_uncased_L-2_H-128_A-2"
TREES = parses.examples()
TEXT = [tree.words for tree in TREES[1500:1800]]
CORPUS = [
    "Nobody knows why it rains so much here in the spring.",
    "The young teacher lost her keys.",
    "Run!",
    "Did you see what they have done?",
]


def spelling(sentences):
    """An encoder with no model: a vector of each word's own, and of the word before."""

    def vector(word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=8)

    return [
        np.array([np.r_[vector(a), vector(b)] for a, b in zip(s, ["", *s], strict=False)])
        for s in sentences
    ]


@pytest.fixture(scope="module")
def model():
    return unbraid.distil(TEXT, TINY)


def test_the_map_helps_by_its_own_report_and_by_a_treebank(model):
    assert model.report.loc["gain", "low"] > 0
    words, sentences = neighbours.content_words(TREES[:400]), [t.words for t in TREES[:400]]

    def agreement(vectors):
        nearest, _ = neighbours.closest(np.concatenate(vectors)[words.index], words)
        return neighbours.agreement(words, words.iloc[nearest])

    raw, distilled = agreement(model.embed(sentences)), agreement(model.transform(sentences))
    assert distilled["same_label"] > raw["same_label"]
    assert distilled["same_word"] < raw["same_word"]


def test_a_word_is_replaced_by_another_of_the_text_that_is_used_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(borrowing, "CANDIDATES", 2)
    nouns, verbs = ["kissa", "koira", "lintu"], ["nukkuu", "juoksee", "laulaa"]
    seeds = [["se", noun, verb, "."] for noun, verb in zip(nouns, verbs, strict=True)]
    write_vectors(tmp_path / "shard.npy", [np.eye(4)] * 3)
    stored, content = Vectors([tmp_path / "shard.npy"]), content_but(["se"])
    groups = borrowing.borrowed_variants(seeds, stored, content, variants=30, seed=0)
    for seed, (first, *variants) in zip(seeds, groups, strict=True):
        slots = [set(slot) for slot in zip(*variants, strict=True)]
        assert first == seed and slots == [{"se"}, {*nouns} - {*seed}, {*verbs} - {*seed}, {"."}]


def test_what_a_whole_sentence_shares_is_left_out_of_relative_moments(tmp_path):
    rng = np.random.default_rng(0)
    topics = [np.c_[np.full(3, 9 * rng.normal()), [0, 1, 2]] for _ in range(150)]
    write_vectors(tmp_path / "shard.npy", [each for topic in topics for each in (topic, topic)])
    groups = Groups.of(Vectors([tmp_path / "shard.npy"]), [["one", "two", "six"]] * 150, 2)
    assert Moments.of(groups).total[0, 0] > 50
    relative = Moments.of(groups, relative=True).total
    np.testing.assert_allclose(relative, [[0, 0], [0, 2 / 3]], atol=1e-4)


def test_a_masked_language_model_can_write_the_variants():
    assert unbraid.distil(TEXT, TINY, filler=TINY).report.loc["gain", "low"] > 0


def test_no_sentence_is_encoded_twice():
    read = []
    unbraid.distil(TEXT, lambda some: read.extend(some) or spelling(some), count=250, variants=2)
    assert len(read) == 1 + 250 * 3  # the first is a trial, for the encoder's width


def test_a_function_is_an_encoder_and_is_asked_for_again_after_loading(tmp_path):
    model = unbraid.distil(TEXT, spelling)
    assert model.matrix.shape == (16, 8)
    assert model.matrix.equal(unbraid.distil(TEXT[::-1], spelling).matrix)
    model.save(tmp_path)
    again = unbraid.load(tmp_path)
    with pytest.raises(unbraid.InputError, match=r"model\.function"):
        again.transform("Dogs bark.")
    again.function = spelling
    assert again.search("Dogs bark.", CORPUS).equals(model.search("Dogs bark.", CORPUS))


@pytest.mark.parametrize(
    ("text", "encoder", "options", "message"),
    [
        (TEXT[:5] * 20, TINY, {}, "Too little text. The text has 5 different"),
        ("missing.txt", TINY, {}, "missing.txt"),
        (TEXT, TINY, {"layers": [7]}, "no layer 7"),
        (TEXT, TINY, {"size": 999}, "256 dimensions"),
        (TEXT, TINY, {"seed": -1}, "seed"),
        (TEXT, TINY, {"filler": 3}, "name or folder"),
        (TEXT, 3, {}, "name or folder"),
        (TEXT, lambda s: [np.ones((2, 4)) for _ in s], {}, "a vector for each word"),
        (TEXT, lambda s: [np.full((len(w), 4), np.nan) for w in s], {}, "NaN"),
        (TEXT, lambda s: [np.ones((len(w), 4)) for w in s], {}, "same vectors"),
    ],
)
def test_wrong_arguments_are_explained(text, encoder, options, message):
    with pytest.raises(unbraid.InputError, match=message):
        unbraid.distil(text, encoder, **options)


def test_function_words_are_found_by_frequency_and_kept():
    german = [["Der", noun, "schläft", "."] for noun in ["Hund", "Mann", "Bär", "Wolf"]]
    assert frequent_words(german) == {"der", "schläft", "."}
    (variants,) = unbraid.parallel_sentences(
        "Der Hund schläft.", model=TINY, function_words=["der"]
    )
    assert {v[0] for v in variants} == {"Der"} and {v[1] for v in variants} != {"Hund"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("They don't mind.", ["They", "do", "n't", "mind", "."]),
        ("猫在2020年睡觉。", ["猫", "在", "2020", "年", "睡", "觉", "。"]),
        ("बिल्ली सोती है।", ["बिल्ली", "सोती", "है", "।"]),
    ],
)
def test_raw_text_is_cut_into_words_in_any_script(text, words):
    assert any_words(text) == words


def test_search_finds_the_sentence_or_the_word_that_is_built_alike(model):
    hits = model.search(["The old farmer sold his horses.", CORPUS[3]], CORPUS, k=9)
    assert list(hits.columns) == ["query", "rank", "index", "score", "text"] and len(hits) == 8
    best = hits.query("rank == 1")
    assert list(best["text"]) == CORPUS[1::2] and best["score"].iloc[1] == pytest.approx(
        1, abs=0.01
    )
    assert model.search("The old *farmer* sold his horses.", CORPUS)["word"][0] == "teacher"
    assert Query.of("2*3*4 is *so*").marked == [6]


def test_search_is_exact():
    corpus, query = TEXT[:80], TEXT[99]
    asked = unit(spelling([query])[0])

    def score(words):
        cosines = asked @ unit(spelling([words])[0]).T

        @cache
        def distance(i, j):
            if not i or not j:
                return i + j
            paired = distance(i - 1, j - 1) + 1 - cosines[i - 1, j - 1]
            return min(paired, 1 + distance(i - 1, j), 1 + distance(i, j - 1))

        return 1 - distance(*cosines.shape) / max(cosines.shape)

    hits = index_in_memory(corpus, spelling).search([query], k=3)
    np.testing.assert_allclose(hits["score"], sorted(map(score, corpus))[:-4:-1], atol=2e-3)


def test_a_files_index_is_stored_and_follows_the_file(model, tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_STORE", str(tmp_path / "store"))
    file = tmp_path / "corpus.txt"
    file.write_text("\n".join(CORPUS))
    model.save(tmp_path / "map")
    hits = model.search(CORPUS, file)
    assert list(hits.pop("line")) == list(hits["index"] + 1)
    pd.testing.assert_frame_equal(hits, model.search(CORPUS, CORPUS))
    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npy")}
    assert len(unbraid.load(tmp_path / "map").index(file)) == 4
    assert written == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npy")} != {}
    file.write_text("\n".join(CORPUS[:2]))
    assert len(model.index(file)) == 2


def test_the_commands(command, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join([*map(" ".join, TEXT), *CORPUS]))
    result = command("distil", "text.txt", "--encoder", TINY, "--out", "map", cwd=tmp_path)
    assert result.returncode == 0 and "not whether it keeps syntax" in result.stderr, result.stderr
    query = "The young teacher lost all her keys."
    result = command("search", query, "text.txt", "--model", "map", "-k", "1", cwd=tmp_path)
    assert result.stdout.splitlines()[1:] == [
        "   The young teacher lost all her keys .",
        "   The young teacher lost     her keys .",
    ], result.stderr
    result = command("distil", "text.txt", "--out", "text.txt", cwd=tmp_path)
    assert result.returncode == 2 and "a file stands in its way" in result.stderr


def test_one_treebank_is_split_into_parts_that_share_no_sentence():
    trees = TREES[:200] * 2
    parts = [part_of(trees, name, "file") for name in ("train", "dev", "test")]
    assert sum(map(len, parts)) == 400
    assert sum(len({tuple(tree.words) for tree in part}) for part in parts) == 200
