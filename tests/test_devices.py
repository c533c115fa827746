"""Every model's training step away from the CPU.

PyTorch's "meta" device has shapes and no values, so a step that runs on it neither reads a value
on the host nor leaves a tensor behind there. The tests marked `needs_gpu` run where there is one.
"""

import numpy as np
import pytest
import torch

import unbraid
from unbraid.pipeline.performance import devices
from unbraid.pipeline.performance.specimens import TRAINED, VAES, Specimens
from unbraid.runtime.device import mixed_precision
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit
from unbraid.syntax.encoder import WordEncoder
from unbraid.syntax.settings import Encoding

BERT = "google/bert_uncased_L-2_H-128_A-2"
every_model = pytest.mark.parametrize("kind", TRAINED)
# transformers reads an attention mask on the host.
our_networks = pytest.mark.parametrize("kind", [k for k in TRAINED if k != "flan_definer"])
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def specimens(tmp_path_factory):
    return Specimens(tmp_path_factory.mktemp("specimens"), small=True)


@pytest.fixture
def build(specimens):
    return specimens.build


def first_batch(task):
    return task.batches(8, np.random.default_rng(0))[0]


@our_networks
def test_a_training_step_never_needs_a_value_on_the_host(kind, build):
    model, task = build(kind)
    model.to("meta").train()
    loss = task.loss(first_batch(task), 0.5)
    loss.backward()
    assert loss.is_meta and loss.shape == ()
    assert any(weight.grad is not None for weight in model.parameters())


@every_model
def test_every_model_trains_in_bfloat16_on_any_processor(kind, build):
    history = fit(*build(kind), Training(epochs=1, precision="bfloat16"))
    assert history["bfloat16"].all() and np.isfinite(history["train_loss"]).all()


def test_the_comparison_ignores_dropout_and_noise_and_sees_one_wrong_layer(build):
    model, task = build("dsr_vae")
    expected, again = (
        devices.loss_and_gradient(model.train(), task, first_batch(task)) for _ in "12"
    )
    assert max(map(devices.relative_error, again, expected)) < 1e-6
    model.decoder.weight_hh_l0.data.neg_()
    _, gradient = devices.loss_and_gradient(model, task, first_batch(task))
    assert devices.relative_error(gradient, expected[1]) > devices.TOLERANCE


@needs_gpu
@pytest.mark.parametrize("kind", devices.MODELS)
def test_a_gpu_agrees_with_the_cpu(kind, specimens):
    row = devices.check(kind, specimens, torch.device("cuda"))
    assert row["failure"] is None and row["peak_gpu_mib"] > 0


@needs_gpu
@our_networks
def test_a_step_on_a_gpu_does_not_synchronise(kind, build):
    model, task = build(kind)
    model.to("cuda").train()
    task.loss(first_batch(task), 0.5).backward()  # cuDNN sets itself up once
    torch.cuda.set_sync_debug_mode("error")
    try:
        with mixed_precision(torch.device("cuda")):
            loss = task.loss(first_batch(task), 0.5)
        loss.backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


@needs_gpu
@every_model
@pytest.mark.parametrize("route", [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_moves_between_devices(kind, route, build, tmp_path):
    histories = []
    for device, epochs in zip(route, (10, 30), strict=True):
        model, task = build(kind)
        training = Training(epochs=epochs, learning_rate=0.01)
        saving = {"checkpoint": tmp_path / "state", "checkpoint_seconds": 0}
        histories.append(fit(model.to(device), task, training, **saving))
    assert histories[1].head(10).equals(histories[0])
    assert histories[1]["train_loss"].iloc[-1] < histories[0]["train_loss"].iloc[0]


@needs_gpu
@pytest.mark.parametrize("kind", VAES)
def test_a_model_encodes_alike_and_decodes_on_a_gpu(kind, build, few, tmp_path):
    model, _ = build(kind)
    model.save(tmp_path)
    moved = unbraid.load(tmp_path, "cuda")
    np.testing.assert_allclose(moved.encode(few), model.encode(few), atol=1e-2)
    for method in ("greedy", "sample", "beam"):
        assert len(moved.decode(moved.encode(few), method=method, max_pieces=12)) == len(few)


@needs_gpu
def test_the_pretrained_models_run_on_a_gpu():
    words = ["The", "old", "farmer", "sold", "his", "horses", "."]
    (variants,) = unbraid.parallel_sentences([words], model=BERT, device="cuda")
    assert all(len(variant) == len(words) and variant != words for variant in variants)
    encoding = Encoding(model=BERT, layers=(1,))
    found = [WordEncoder(encoding, device).embed([words])[0] for device in ("cuda", "cpu")]
    np.testing.assert_allclose(*found, atol=0.2)
