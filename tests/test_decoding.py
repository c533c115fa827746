"""The searches, on a Markov chain that is small enough to enumerate; and latent operations."""

from itertools import product

import numpy as np
import pytest
import torch

import unbraid
from unbraid.definitions.decoding import Decoding, beam_search, search
from unbraid.definitions.pieces import END
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import train_vae
from unbraid.runtime.schedule import Training

# Row: the last symbol; column: the next. Symbol 1 ends. Greedy search takes 2 and regrets it.
CHAIN = torch.tensor(
    [
        [0, 0.0, 0.55, 0.45, 0],
        [0, 1.0, 0.0, 0.0, 0],
        [0, 0.4, 0.0, 0.3, 0.3],
        [0, 0.05, 0.0, 0.0, 0.95],
        [0, 1.0, 0.0, 0.0, 0],
    ]
)


class Chain:
    def advance(self, state, symbols):
        return (symbols,)

    def log_probs(self, state):
        return CHAIN[state[0]].log()

    def likeliest(self, state):
        return CHAIN[state[0]].argmax(-1)


def probability(symbols, start=0):
    path = [start, *symbols, END]
    return CHAIN[path[:-1], path[1:]].prod().item()


def test_greedy_takes_the_best_step_and_beam_the_best_path():
    starts = (torch.tensor([0, 3, 4]),)
    assert search(Chain(), starts, Decoding()) == [[2], [4], []]
    paths = [list(p) for n in range(4) for p in product([2, 3, 4], repeat=n) if probability(p)]
    paths.sort(key=lambda path: -np.log(probability(path)) / (len(path) + 1))
    found = beam_search(Chain(), starts, Decoding(beams=len(paths)))
    assert found[0] == paths
    assert search(Chain(), starts, Decoding(method="beam"))[0] == paths[0] == [3, 4]


def test_samples_follow_the_models_probabilities():
    torch.manual_seed(0)
    drawn = search(Chain(), (torch.zeros(4000, dtype=torch.long),), Decoding(method="sample"))
    for path in {tuple(path) for path in drawn}:
        assert drawn.count(list(path)) / 4000 == pytest.approx(probability(path), abs=0.025)


@pytest.fixture(scope="module", params=["vae", "cvae"])
def model(request, few):
    settings = VAESettings(latent_size=8, hidden_size=48, embedding_size=32, dropout=0)
    training = Training(epochs=120, learning_rate=0.02, cooldown=0.5, validate_every=120)
    return train_vae(request.param, few, few, settings, training, device="cpu")[0]


def test_operations_pass_through_the_definitions_they_start_from(model, few):
    texts, codes = list(few["text"]), model.encode(few)
    assert model.decode(codes) == model.decode(codes, method="beam") == texts
    (path,) = model.interpolate(few[:1], few[1:2])
    assert (len(path), path[0], path[-1]) == (11, texts[0], texts[1])
    assert path[3] == model.decode(0.7 * codes[0] + 0.3 * codes[1])[0]
    assert model.arithmetic(few[:2], few[:2], few[5:6]) == [texts[5]] * 2
    assert model.traverse(few[:1], 3, [codes[0, 3]]) == [texts[:1]]
    nearest = model.nearest(few[2:4], few, 3)
    assert list(nearest.loc[nearest["rank"] == 1, "text"]) == texts[2:4]
    expected = np.sort(np.linalg.norm(codes - codes[2], axis=1))[:3]
    np.testing.assert_allclose(nearest["distance"][:3], expected, atol=1e-2)


def test_sampling_is_seeded(model):
    options = {"method": "sample", "temperature": 2, "max_pieces": 6}
    assert model.sample(5, 1, **options) == model.sample(5, 1, **options)
    assert model.sample(5, 1, **options) != model.sample(5, 2, **options)


def test_samples_come_from_the_models_own_prior(model, few):
    if model.kind == "cvae":
        lengths = [len(text.split()) for text in model.sample(len(few), spread=0, roles=few)]
        assert np.mean(lengths == few["tokens"].map(len)) > 0.8
    else:
        assert model.sample(2, spread=0) == model.decode(np.zeros((2, 8)))


def test_wrong_arguments_are_named(model, few):
    for call, message in [
        (lambda: model.sample(1, methd="beam"), "method"),
        (lambda: model.sample(1, temperature=0), "temperature"),
        (lambda: model.traverse(few, 8), "0 to 7"),
        (lambda: model.interpolate(few, few[:2]), "one for each, or one for all"),
        (lambda: model.nearest(few, few, 9), "pool has 8"),
    ]:
        with pytest.raises(unbraid.InputError, match=message):
            call()
