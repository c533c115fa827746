"""The controls that need a change to training: shuffled roles, earlier epochs, and precision."""

import numpy as np
import pytest
import torch

from unbraid.definitions.batches import read_items, shuffled_roles
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import earlier_models, train_vae, untrained_vae
from unbraid.runtime.device import native_bfloat16, trains_in_bfloat16
from unbraid.runtime.schedule import Training

SMALL = VAESettings(latent_size=4, hidden_size=16, embedding_size=8, role_size=8)


def test_shuffling_keeps_the_words_and_the_set_of_role_sequences(wordnet):
    table = wordnet.sample(500, random_state=0)
    before, after = read_items(table), read_items(shuffled := shuffled_roles(table, 0))
    assert [words for words, _ in before] == [words for words, _ in after]
    assert sorted(roles for _, roles in before) == sorted(shuffled["roles"])
    assert np.mean([a == b for a, b in zip(before, after, strict=True)]) < 0.3


def test_a_snapshot_is_the_model_that_stopping_there_would_give(few, tmp_path):
    model, _ = train_vae("dsr_vae", few, few, SMALL, Training(epochs=5), snapshots=tmp_path)
    earlier = dict(earlier_models(model, tmp_path))
    stopped, _ = train_vae("dsr_vae", few, few, SMALL, Training(epochs=2))
    assert list(earlier) == [1, 2, 4]
    np.testing.assert_allclose(earlier[2].encode(few), stopped.encode(few), atol=1e-6)


@pytest.mark.parametrize("kind", ["vae", "dsr_vae", "cvae"])
def test_bfloat16_trains_to_nearly_the_same_loss_and_is_recorded(kind, few):
    training = Training(epochs=6, learning_rate=0.01)
    (_, full), (model, halved) = (
        train_vae(kind, few, few, SMALL, training.but(precision=precision), device="cpu")
        for precision in ("float32", "bfloat16")
    )
    assert "bfloat16" in halved and "bfloat16" not in full
    assert halved["loss"].iloc[-1] == pytest.approx(full["loss"].iloc[-1], rel=0.01)
    assert halved["loss"].iloc[-1] != full["loss"].iloc[-1] < 0.97 * full["loss"].iloc[0]
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}


def test_a_processor_takes_bfloat16_only_in_hardware_and_for_a_wide_model():
    narrow, wide = (untrained_vae("vae", SMALL.but(hidden_size=n), device="cpu") for n in (16, 512))
    assert trains_in_bfloat16(wide) == native_bfloat16()
    assert not trains_in_bfloat16(narrow) and not trains_in_bfloat16(wide, "float32")
