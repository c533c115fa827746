"""`unbraid.probe`, on small encoders."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from tests.tiny_encoders import network

import unbraid
from unbraid import InputError
from unbraid.corpora.treebanks import read_trees, to_conllu
from unbraid.syntax import parses, probing
from unbraid.syntax.encoder import WordEncoder
from unbraid.syntax.probe_data import probe_data
from unbraid.syntax.settings import CutEncoding, Encoding

BERT = "google/bert_uncased_L-2_H-128_A-2"
SCORES = ["layer", "syntax", "syntax_raw", "syntax_untrained", "same_word"]
PAIRS = [
    ("A man plays a guitar.", "A man is playing the guitar.", 5),
    ("A man plays a guitar.", "A woman plays a flute.", 2),
    ("A man plays a guitar.", "Stocks fell sharply on Monday.", 0),
]


@pytest.fixture(scope="module")
def trees():
    return parses.examples()[:400]


def saved(trees, path):
    path.write_text(to_conllu(trees))
    return path


@pytest.fixture(scope="module")
def small(trees, tmp_path_factory):
    return saved(trees[:80], tmp_path_factory.mktemp("probe") / "small.conllu")


def test_a_trained_encoder_beats_its_twin_and_its_embeddings(trees, tmp_path):
    table = unbraid.probe(BERT, None, saved(trees, tmp_path / "trees.conllu"), PAIRS)
    assert list(table) == [*SCORES, "meaning", "syntax_low", "syntax_high"]
    assert list(table["layer"]) == [0, 1, 2] and np.allclose(table["meaning"][1:], 1)
    first, _, last = table.itertuples()
    assert last.syntax_high > last.syntax > last.syntax_low > last.syntax_untrained
    assert last.syntax > first.syntax and last.same_word < first.same_word


def test_a_twin_can_be_spared_and_pairs_added_without_fitting_again(small, monkeypatch):
    whole = unbraid.probe(BERT, treebank=small)
    monkeypatch.setattr(probing, "layer_scores", None)
    table = unbraid.probe(BERT, treebank=read_trees(small), similarity=PAIRS, twin=False)
    assert table["syntax"].equals(whole["syntax"]) and table["syntax_untrained"].isna().all()
    assert table["meaning"].iloc[-1] == pytest.approx(1)


def test_trees_only_judge_and_other_sentences_are_fitted_on(trees, small):
    for text in (None, [" ".join(tree.words).upper() for tree in trees[:120]]):
        data = probe_data(text, small, None)
        judged = {" ".join(tree.words).lower() for tree in data.trees}
        assert len(judged) == (80 if text else 40) and len(data.originals) == 40
        assert not judged & {" ".join(words).lower() for words in data.originals}


def test_the_scale_of_a_dimension_does_not_matter(small):
    def letters(sentences, scale=1):
        rows = [
            [[len(w), ord(w[0]) % 32, ord(w[-1]) % 32, at] for at, w in enumerate(s)]
            for s in sentences
        ]
        return [np.array(each) * [scale, 1, 1, 1] for each in rows]

    plain = unbraid.probe(letters, treebank=small)
    pd.testing.assert_frame_equal(unbraid.probe(lambda s: letters(s, 1024), treebank=small), plain)
    assert list(plain["layer"]) == [0] and plain["syntax_untrained"].isna().all()


def test_the_command_compares_resumes_and_leads_to_distil(small, command, tmp_path, monkeypatch):
    names = [network(tmp_path / "a_b"), network(tmp_path / "c", "GPT2Model", pad=None)]
    out = tmp_path / "out"
    alone = unbraid.probe(names[0], treebank=small)
    read, scores = [], probing.layer_scores
    monkeypatch.setattr(probing, "layer_scores", lambda *a: read.append(a[-1]) or scores(*a))
    for _ in range(2):
        result = command("probe", *names, "--treebank", small, "--out", out)
        assert result.returncode == 0, result.stderr
    assert read == [names[1], "its twin"]

    table = pd.read_csv(out / "layers.csv")
    assert list(table["encoder"]) == [names[0]] * 4 + [names[1]] * 4
    np.testing.assert_allclose(table[SCORES][:4], alone[SCORES], atol=1e-6)
    assert rf"a\_b & 0 & {alone['syntax'][0]:.3f}" in (out / "layers.tex").read_text()
    assert (out / "layers.pdf").read_bytes()[:4] == b"%PDF" and (out / "layers.png").exists()

    advice = next(line for line in result.stdout.splitlines() if "unbraid distil" in line)
    given = {"TEXT": small, "FOLDER": tmp_path / "map"}
    assert command(*(given.get(word, word) for word in shlex.split(advice)[1:])).returncode == 0
    layers = unbraid.load(tmp_path / "map").encoding.layers
    assert set(layers) == set(alone.nlargest(2, "syntax").index)

    assert command("probe", names[0], "--treebank", small, "--out", out, "--no-twin").stdout
    assert "Untrained" not in (out / "layers.tex").read_text()

    (out / "layers.tex").write_text("mine")
    assert "was edited" in command("probe", names[0], "--treebank", small, "--out", out).stderr
    assert (out / "layers.tex").read_text() == "mine"


def test_a_causal_model_is_read_after_its_start_token_unless_the_map_is_an_old_one():
    for kind, first in ((Encoding, 1), (CutEncoding, 0)):
        reader = WordEncoder(kind(model="distilbert/distilgpt2", layers=(1,)), "cpu")
        ids = reader.pieces.tokenizer("<|endoftext|>" * first + " Dogs bark")["input_ids"]
        states = reader.model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        (found,) = reader.embed([["Dogs", "bark"]])
        np.testing.assert_allclose(found, states[1][0, first:].detach(), atol=1e-3)
        assert reader.pieces.room == 1024 - first


def test_wrong_input_is_refused(trees, small, tmp_path):
    (tmp_path / "empty.txt").touch()
    bare = [replace(tree, labels=["_"] * len(tree.words)) for tree in trees]
    for options, message in (
        ({"treebank": saved(trees[:30] * 5, tmp_path / "few.conllu")}, "too small.* 30 different"),
        ({"treebank": saved(bare, tmp_path / "bare.conllu")}, "no dependency labels"),
        ({"treebank": tmp_path / "empty.txt"}, "no sentences"),
        ({"text": tmp_path / "empty.txt"}, "Too little text"),
        ({"text": small}, "not among those that judge"),
        ({"similarity": [("a", "b", 1), ("a", "c", 1)]}, "two sentences and a number"),
        ({"similarity": {"a": 1}}, "two sentences and a number"),
        ({"treebank": ["Dogs bark."]}, "should be a CoNLL-U file"),
        ({"seed": -1}, "seed"),
        ({"seed": True}, "seed"),
    ):
        with pytest.raises(InputError, match=message):
            unbraid.probe(BERT, **{"treebank": small} | options)


def test_an_encoder_without_hidden_states_is_refused(small, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "resnet"}')
    with pytest.raises(InputError, match="no layers of hidden states"):
        unbraid.probe(tmp_path, treebank=small)
