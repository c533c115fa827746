import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from unbraid import UnbraidError
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit, length_sorted_batches

# Trains a real CVAE, with dropout and sampling, and kills itself before the step it is told.
SCRIPT = """
import os, signal, sys
from pathlib import Path
import pandas as pd
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit

data, folder, steps = pd.read_json(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])

class Mortal(Autoencoding):
    taken = 0
    def loss(self, rows, done):
        if self.taken == steps:
            os.kill(os.getpid(), signal.SIGKILL)
        self.taken += 1
        return super().loss(rows, done)

settings = VAESettings(latent_size=4, hidden_size=16, embedding_size=8, kl_warmup=0.8)
model = untrained_vae("cvae", settings, 1, "cpu")
task = Mortal(model, data, data)
training = Training(epochs=4, batch_size=3, cooldown=0.5, clip_norm=5, validate_every=4)
history = fit(model, task, training, seed=1, checkpoint=folder / "state", checkpoint_seconds=0)
model.save(folder)
history.drop(columns="seconds").to_csv(folder / "history.csv")
print(task.taken)
"""


def test_a_killed_and_resumed_run_ends_with_the_same_weights(few, tmp_path, monkeypatch, capsys):
    few.to_json(tmp_path / "data.json")

    def arguments(folder, steps=-1):
        return [str(tmp_path / "data.json"), str(tmp_path / folder), str(steps)]

    killed = subprocess.run([sys.executable, "-c", SCRIPT, *arguments("broken", 7)])
    assert killed.returncode == -signal.SIGKILL
    for folder, taken in (("unbroken", "12"), ("broken", "5")):
        monkeypatch.setattr(sys, "argv", ["-c", *arguments(folder)])
        exec(SCRIPT, {"__name__": "__main__"})
        assert capsys.readouterr().out.split() == [taken]
    unbroken, broken = (tmp_path / name for name in ("unbroken", "broken"))
    weights = [load_file(folder / "model.safetensors") for folder in (unbroken, broken)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert (unbroken / "history.csv").read_text() == (broken / "history.csv").read_text()


class Walk:
    """Training pulls one weight from 0 towards 10; validation likes it best at `best`."""

    def __init__(self, best):
        self.model, self.best = torch.nn.Linear(1, 1, bias=False), best
        torch.nn.init.zeros_(self.model.weight)

    def batches(self, size, rng):
        return [np.arange(1)]

    def loss(self, rows, done):
        return (self.model.weight - 10 + torch.rand(1)).abs().sum()

    def validate(self):
        return {"loss": abs(self.model.weight.item() - self.best)}


def test_stops_early_and_keeps_the_best_weights():
    task = Walk(best=3)
    history = fit(task.model, task, Training(epochs=50, learning_rate=1, patience=2))
    assert list(history["step"]) == [1, 2, 3, 4, 5]
    assert task.model.weight.item() == pytest.approx(3, abs=1e-4)


def test_the_seed_decides_the_run_and_the_callers_random_state_is_kept():
    tasks = [Walk(best=3) for _ in range(3)]
    before = torch.get_rng_state()
    runs = [
        fit(task.model, task, Training(epochs=3), seed=seed)["train_loss"]
        for task, seed in zip(tasks, (0, 0, 1), strict=True)
    ]
    pd.testing.assert_series_equal(runs[0], runs[1])
    assert not runs[0].equals(runs[2])
    assert torch.equal(before, torch.get_rng_state())


def test_a_damaged_checkpoint_is_reported_and_training_starts_again(tmp_path, capsys):
    (tmp_path / "state").write_bytes(b"half a file")
    task = Walk(best=3)
    history = fit(task.model, task, Training(epochs=2), checkpoint=tmp_path / "state")
    assert list(history["step"]) == [1, 2]
    assert "damaged" in capsys.readouterr().err


def test_divergence_is_an_error():
    task = Walk(best=float("nan"))
    with pytest.raises(UnbraidError, match="diverged"):
        fit(task.model, task, Training(epochs=2))


def test_batches_hold_every_row_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(1, 30, size=1000)
    batches = length_sorted_batches(lengths, 16, np.random.default_rng(1))
    assert sorted(np.concatenate(batches)) == list(range(1000))
    assert max(np.ptp(lengths[rows]) for rows in batches) <= 1
