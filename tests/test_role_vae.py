import numpy as np
import pytest
import torch

import unbraid
from unbraid.definitions.measures.fluency import Judge
from unbraid.definitions.role_vae.decoder import SlotWriter, steps_of
from unbraid.definitions.role_vae.layout import find_spans, written_spans
from unbraid.definitions.role_vae.training import train_role_vae
from unbraid.definitions.settings import RoleVAESettings
from unbraid.pipeline.loading import SHIPPED
from unbraid.runtime.schedule import Training

HAWK = "a large hawk of the northern hemisphere that feeds on rodents"
TREE = "a small tree of tropical Africa"
CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def model():
    return unbraid.load("role_vae", "cpu")


def test_the_shipped_model_is_small_and_edits_one_factor(model):
    assert sum(file.stat().st_size for file in (SHIPPED / "role_vae").iterdir()) < 30e6
    assert model.swap([HAWK], [TREE], "supertype") == [HAWK.replace("hawk", "tree")]
    moved = "a large hawk of tropical Africa that feeds on rodents"
    assert model.swap([HAWK], [TREE], "location") == [moved]
    assert model.drop([HAWK], "event") == ["a large hawk of the northern hemisphere"]
    assert model.add([TREE], [HAWK], "event") == [f"{TREE} that feeds on rodents"]
    (path,) = model.interpolate([HAWK], [TREE], "location")
    assert (path[0], path[-1]) == (HAWK, moved)
    assert all(text.startswith("a large hawk") and text.endswith("rodents") for text in path)


def test_an_edit_is_a_change_of_one_block_of_the_code(model):
    own, given = model.encode([HAWK]), model.encode([TREE])
    edited = model.swap_codes(own, given, "location")
    assert set(np.flatnonzero(edited != own)) <= set(model.block("location"))
    assert model.decode(edited) == model.swap([HAWK], [TREE], "location", method="greedy")
    blocks = np.concatenate([model.block(factor) for factor in model.factors])
    assert len(set(blocks)) == len(blocks) < model.latent_size


def test_codes_come_from_words_alone_and_ignore_the_batch(model, few):
    codes = model.encode(few)
    np.testing.assert_array_equal(codes, model.encode(list(few["text"])))
    np.testing.assert_allclose(codes[:1], model.encode(few[:1]), atol=1e-3)


def test_a_layout_gives_back_its_spans(model, wordnet):
    examples = model.examples(wordnet.sample(200, random_state=0))
    for row in range(len(examples)):
        spans = find_spans(examples.words[row], examples.factors[row], examples.count - 1)
        symbols = examples.labelled_layout(row).symbols[:-1]
        assert written_spans(symbols, len(model.pieces)) == spans


@torch.no_grad()
def test_writing_a_step_at_a_time_has_the_likelihood_of_training(model, few):
    layout, count = model.examples(few).labelled_layout(0), len(model.pieces)
    noise = np.random.default_rng(0).normal(size=model.latent_size)
    code = model._cut(model._as_codes(model.encode(few[:1]) / 4 + noise))
    pieces = np.flatnonzero(model.pieces.is_text)
    steps = steps_of([layout], pieces, count, CPU)
    cost, _, _ = model.decoder(model.codebook, code, steps, torch.tensor(pieces), torch.zeros(1))
    writer = SlotWriter(model.decoder, model.codebook, code, model.unwritable)
    state, total = writer.start(slice(None)), 0
    for symbol in layout.symbols[:-1].tolist():
        log_probs = writer.log_probs(state)[0]
        assert log_probs.exp().sum() == pytest.approx(1, abs=1e-3)
        total -= log_probs[symbol]
        state = writer.advance(state, torch.tensor([symbol]))
    total -= writer.log_probs(state)[0, layout.symbols[-1]]
    assert cost.item() > 5
    assert total.item() == pytest.approx(cost.item(), rel=0.02)


def test_any_grouping_trains_saves_and_loads(few, tmp_path):
    settings = RoleVAESettings(embedding_size=32, tagger_size=16, hidden_size=32, restyled=0)
    training = Training(epochs=50, learning_rate=0.02, cooldown=0.5, validate_every=50)
    grouping = {"head": ("SUPERTYPE",), "where": ("ORIGIN-LOCATION",)}
    trained, _ = train_role_vae(
        few, few, grouping, settings.but(coverage=1), training, device="cpu"
    )
    trained.save(tmp_path)
    loaded = unbraid.load(tmp_path, "cpu")
    assert loaded.factors == ("head", "where")
    assert loaded.reconstruct(few) == list(few["text"])
    assert loaded.sample(3, seed=1) == trained.sample(3, seed=1)


def test_odd_texts_are_edited_and_lost_words_are_announced(model):
    assert model.swap([], []) == model.sample(0) == []
    assert not any(each.made for each in model.edit("swap", ["", " ", "?"], [TREE], "supertype"))
    with pytest.warns(UserWarning, match="1 of 2 definitions"):
        model.reconstruct([TREE, "a tree that " + "grows and " * 60 + "dies"])
    assert list(model.fits([TREE, "a tree of 日本"])) == [True, False]
    for call, message in [
        (lambda: model.swap([HAWK], [TREE], "locaton"), "Did you mean 'location'"),
        (lambda: model.swap(HAWK, TREE), "not one string"),
        (lambda: model.swap([HAWK] * 3, [TREE] * 2), "one for each"),
    ]:
        with pytest.raises(unbraid.InputError, match=message):
            call()


def test_an_edit_copies_what_the_decoder_would_respell(model):
    odd = [
        "A sporangium-bearing  phyllome (PO:0006001) of 日本 that " + "grows, " * 50 + "and dies."
    ]
    assert model.swap(odd, ["a tree"]) == [odd[0].replace("phyllome (PO:0006001)", "tree")]
    with pytest.warns(UserWarning, match="the decoder would lose"):
        assert model.swap(odd, ["a tree"], method="greedy") == odd


def test_the_judges_costs_are_the_models_own_whatever_the_batch():
    judge = Judge("distilbert/distilgpt2", "cpu")
    nats, tokens = judge.costs(["a small tree", "tree a of small the the of"])
    ids = judge.tokenizer("Definition: a small tree.", return_tensors="pt")["input_ids"]
    labels = ids.masked_fill(torch.arange(ids.shape[1]) < ids.shape[1] - tokens[0], -100)
    with torch.no_grad():
        assert nats[0] / tokens[0] == pytest.approx(judge.model(ids, labels=labels).loss, rel=1e-3)
