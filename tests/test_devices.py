"""Every model on a device, beside the CPU. `pytest -m gpu` checks a GPU.

The same checks run on the CPU with small models. PyTorch's "meta" device has shapes and no values,
so a step that runs on it neither reads a value on the host nor leaves a tensor behind there.
"""

from functools import cache

import numpy as np
import pytest
import torch
from specimens import DEFINERS, TRAINED, VAES, Specimens
from torch.overrides import TorchFunctionMode

import unbraid
from unbraid.definitions.modelling.word_models import WORD_MODELS
from unbraid.definitions.vae import VAE_MODELS
from unbraid.runtime.device import device_of, mixed_precision, seeded
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit
from unbraid.syntax.encoder import WordEncoder
from unbraid.syntax.parallel import Rewriter
from unbraid.syntax.settings import Encoding, Generation

# Of `relative_error`. That of a GPU is five times the rounding of one bfloat16 number.
TOLERANCE = {"cpu": 1e-5, "cuda": 0.02}
every_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)
every_model = pytest.mark.parametrize("kind", TRAINED)
# transformers reads an attention mask on the host.
our_networks = pytest.mark.parametrize("kind", [k for k in TRAINED if k != "flan_definer"])


@pytest.fixture(scope="module")
def specimens(tmp_path_factory):
    """For a device: small models on the CPU, and those of the default widths on a GPU."""
    return cache(lambda device: Specimens(tmp_path_factory.mktemp(device), small=device == "cpu"))


@pytest.fixture
def build(specimens):
    return specimens("cpu").build


def relative_error(found, expected):
    return float((found.cpu().double() - expected).norm() / expected.double().norm())


class HostNoise(TorchFunctionMode):
    """Draw a VAE's noise on the CPU: a GPU makes other numbers of the same seed."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func is torch.randn_like:
            return torch.randn(args[0].shape).to(args[0])
        return func(*args, **(kwargs or {}))


def loss_and_gradient(model, task, rows):
    """With no dropout: the loss at the precision of training, and its gradient in float32."""
    model.eval()
    for module in model.modules():
        if isinstance(module, torch.nn.LSTM):
            module.train()  # cuDNN has no backward pass otherwise
    with seeded(0), HostNoise(), mixed_precision(device_of(model)):
        loss = task.loss(rows, 1.0).detach()
    with seeded(0), HostNoise():
        exact = task.loss(rows, 1.0)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    parts = torch.autograd.grad(exact, weights, materialize_grads=True)
    model.eval()
    return loss.cpu(), torch.cat([part.cpu().flatten() for part in parts])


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
    expected, again = (loss_and_gradient(model.train(), task, first_batch(task)) for _ in "12")
    assert max(map(relative_error, again, expected)) < 1e-6
    model.decoder.weight_hh_l0.data.neg_()
    _, gradient = loss_and_gradient(model, task, first_batch(task))
    assert relative_error(gradient, expected[1]) > TOLERANCE["cuda"]


def test_no_kind_of_vae_or_definer_is_left_out():
    def ours(kinds):
        return [kind for kind, model in kinds.items() if model.__module__.startswith("unbraid.")]

    assert {*ours(VAE_MODELS), *(f"{kind}_definer" for kind in ours(WORD_MODELS))} < set(TRAINED)


@every_device
@every_model
def test_a_model_learns_agrees_with_the_cpu_and_writes(kind, device, specimens):
    own = specimens(device)
    (reference, cpu_task), (model, task) = own.build(kind), own.build(kind)
    batch = task.batches(own.batch_size, np.random.default_rng(0))[0]
    training = Training(epochs=4, batch_size=own.batch_size, clip_norm=5)
    before, _ = loss_and_gradient(model.to(device), task, batch)
    fit(model, task, training)
    assert 0 < loss_and_gradient(model, task, batch)[0] < before

    # Trained weights, because a fresh model's loss hardly depends on its inner layers.
    fit(reference, cpu_task, training.but(epochs=2))
    model.load_state_dict(reference.state_dict())
    found = loss_and_gradient(model, task, batch)
    expected = loss_and_gradient(reference, cpu_task, batch)
    for error in map(relative_error, found, expected):
        assert error <= TOLERANCE[device]

    few = own.rows.head(4)
    for method in ("greedy", "sample", "beam") if kind in VAES + DEFINERS else ():
        if kind in VAES:
            texts = model.decode(model.encode(few), method=method, max_pieces=8)
        else:
            texts = model.define(few["word"], method=method, max_pieces=8)
        assert len(texts) == len(few) and (texts[0] or method != "sample")


@every_device
def test_the_word_encoder_agrees_with_the_cpu(device, specimens):
    own = specimens(device)
    encoding, sentences = Encoding(model=own.bert, layers=(1, 2)), [t.words for t in own.trees]
    found, expected = (
        torch.from_numpy(np.concatenate(WordEncoder(encoding, each).embed(sentences)))
        for each in (device, "cpu")
    )
    assert relative_error(found, expected) <= TOLERANCE[device]


@every_device
def test_the_masked_lm_agrees_with_the_cpu_and_replaces_words(device, specimens):
    """The scores at a mask are compared, as rounding may change which words they pick."""
    own = specimens(device)
    sentences = [tree.words for tree in own.trees[:16]]
    rewriter, reference = Rewriter(own.bert, device), Rewriter(own.bert, "cpu")
    masked = [
        [rewriter.mask, *(piece for word in words[1:] for piece in word)]
        for words in rewriter.pieces.split(sentences)
    ]
    places = [(row, 1) for row in range(len(masked))]
    found, expected = (each.predict(masked, places) for each in (rewriter, reference))
    assert relative_error(found, expected) <= TOLERANCE[device]
    for variant in rewriter.rewrite(sentences, Generation(mode="fast"), seed=0)[0]:
        assert len(variant.words) == len(sentences[0]) and variant.words != sentences[0]


@pytest.mark.gpu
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


@pytest.mark.gpu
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


@pytest.mark.gpu
@pytest.mark.parametrize("kind", VAES)
def test_a_model_encodes_alike_and_decodes_on_a_gpu(kind, build, few, tmp_path):
    model, _ = build(kind)
    model.save(tmp_path)
    moved = unbraid.load(tmp_path, "cuda")
    np.testing.assert_allclose(moved.encode(few), model.encode(few), atol=1e-2)
    for method in ("greedy", "sample", "beam"):
        assert len(moved.decode(moved.encode(few), method=method, max_pieces=12)) == len(few)


@pytest.mark.gpu
def test_the_pretrained_models_run_on_a_gpu():
    bert = "google/bert_uncased_L-2_H-128_A-2"
    words = ["The", "old", "farmer", "sold", "his", "horses", "."]
    (variants,) = unbraid.parallel_sentences([words], model=bert, device="cuda")
    assert all(len(variant) == len(words) and variant != words for variant in variants)
    encoding = Encoding(model=bert, layers=(1,))
    found = [WordEncoder(encoding, device).embed([words])[0] for device in ("cuda", "cpu")]
    np.testing.assert_allclose(*found, atol=0.2)
