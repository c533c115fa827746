"""The extent VAE. test_notebook_11.py has the judging of its edits."""

import numpy as np
import pytest
import torch

import unbraid
from unbraid import InputError
from unbraid.definitions.extent_vae.model import _Writer
from unbraid.definitions.extent_vae.training import train_decoder, train_tagger
from unbraid.definitions.factors import resolve_grouping
from unbraid.definitions.settings import ExtentVAESettings
from unbraid.runtime.schedule import Training

SETTINGS = ExtentVAESettings(
    latent_size=48, vocabulary_size=80, embedding_size=32, learned_size=4, tagger_size=24,
    tagger_layers=1, hidden_size=32, dropout=0, blanked=0,
)  # fmt: skip
TRAINING = Training(epochs=120, learning_rate=0.01, cooldown=0.5, validate_every=120)


@pytest.fixture(scope="module")
def model(few):
    model, _ = train_tagger(few, resolve_grouping(1), SETTINGS, TRAINING)
    tags = model.tag(few)
    train_decoder(model, few, few, TRAINING)
    assert model.tag(few) == tags
    return model


def test_it_learns_a_few_definitions_by_heart_from_their_words(model, few):
    texts = list(few["text"])
    codes = model.encode(texts)
    assert codes.shape == (8, 48) and set(codes[:, :7].ravel()) <= {0, 1, 2}
    np.testing.assert_array_equal(codes, model.encode(few))
    np.testing.assert_allclose(codes[:1], model.encode(texts[:1]), atol=1e-4)
    assert model.decode(codes, enforce=False) == model.decode(codes) == texts


def test_writing_takes_the_steps_that_training_does(model, few):
    ((_, batch),) = model.batches(model.examples(few[:1]))
    layout, code = batch.layouts[0], torch.tensor(model.encode(few[:1]))
    with torch.no_grad():
        writer = _Writer(model, enforce=True)
        state = writer.start(code[:, :7].long(), code[:, 7:])
        for symbol, block, cursors in zip(*layout[:3], strict=True):
            assert (state[3].item(), state[4][0].tolist()) == (block, list(cursors))
            state = writer.advance(state, torch.tensor([int(symbol)]))


def test_an_absent_factor_is_not_written_and_a_present_one_is(model, few):
    for text, tags in zip(few["text"], model.tag(few), strict=True):
        codes = model.encode([text])
        codes[:, :7] = 0
        codes[:, model.factors.index("supertype")] = 1
        (written,) = model.decode(codes, retries=0, max_pieces=8)
        assert written and (written != text or set(tags) <= {"supertype", None})


def test_it_is_saved_whole_and_says_what_it_cannot_do(model, few, tmp_path):
    model.save(tmp_path)
    loaded = unbraid.load(tmp_path)
    assert loaded.steer(few, "quality", "absent") == model.steer(few, "quality", "absent")
    assert loaded.decode([]) == [] and len(loaded.reconstruct([""])) == 1
    with pytest.warns(UserWarning, match="outside the lexicon"):
        loaded.encode(["a zymurgist"])
    with pytest.raises(InputError, match="location"):
        loaded.steer(few, "locaton", "short")
