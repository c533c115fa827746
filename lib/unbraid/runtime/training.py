"""The one training loop, and the checkpoint that it resumes from."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from unbraid.runtime.device import (
    bfloat16,
    device_of,
    evaluating,
    native_bfloat16,
    seeded,
    trains_in_bfloat16,
    wait_for,
)
from unbraid.runtime.errors import UnbraidError
from unbraid.runtime.models import write_tensors
from unbraid.runtime.progress import notice, progress
from unbraid.runtime.schedule import Training


@dataclass
class TrainingState:
    """Random state is not part of it: each step's seed comes from the step's number."""

    model: nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    step: int = 0
    seconds: float = 0.0
    losses: list[Tensor] = field(default_factory=list)  # of the steps since the last validation
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        groups = {"model": self.model.state_dict(), "best": self.best}
        groups |= {str(i): moments for i, moments in self.optimiser.state_dict()["state"].items()}
        tensors = {f"{g}/{name}": t for g, group in groups.items() for name, t in group.items()}
        rest = {
            "step": self.step,
            "seconds": self.seconds,
            "losses": [loss.item() for loss in self.losses],
            "history": self.history,
            "scaler": self.scaler.state_dict(),
        }
        write_tensors(path, tensors, {"state": json.dumps(rest)})

    def restore(self, path: Path, device: torch.device) -> None:
        """Take up a checkpoint written on any device. A damaged one is reported and ignored."""
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                rest = json.loads(file.metadata()["state"])
                for key in list(file.keys()):
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, ValueError) as error:
            notice(f"The checkpoint {path} is damaged ({error}): training from the start.")
            return
        self.model.load_state_dict(groups.pop("model"))
        self.best = groups.pop("best", {})
        moments = {int(index): group for index, group in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        if rest["scaler"]:
            self.scaler.load_state_dict(rest["scaler"])
        self.step, self.seconds, self.history = rest["step"], rest["seconds"], rest["history"]
        self.losses = list(torch.tensor(rest["losses"], device=device))


_TRAIN, _VALIDATE = 1, 2  # separate streams of random numbers
_STEPS_BETWEEN_CHECKS = 200  # reading a loss makes the host wait for a GPU


class Task(Protocol):
    """What the loop needs to know about a model and its data."""

    def batches(self, size: int, rng: np.random.Generator) -> Sequence[np.ndarray]:
        """The row numbers of each batch of one epoch; as many batches in every epoch."""

    def loss(self, rows: np.ndarray, done: float) -> Tensor:
        """The scalar to minimise on one batch, when the share `done` of the steps is over."""

    def validate(self) -> dict[str, float]:
        """Measures on held-out data. The lowest "loss" marks the best weights."""


def fit(
    model: nn.Module,
    task: Task,
    settings: Training,
    *,
    seed: int = 0,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 60,
    label: str = "training",
    after_epoch: Callable[[int], object] | None = None,
) -> pd.DataFrame:
    """Train `model` on its device and leave it with the weights that validated best.

    If `checkpoint` exists, training resumes from it and ends as an unbroken run would.
    Returns a row per validation: step, epoch, seconds (in training steps), train_loss, and
    the task's measures; and `bfloat16`, if the steps were taken in it.
    """
    device, halved = device_of(model), trains_in_bfloat16(model, settings.precision)
    if halved and device.type == "cpu" and not native_bfloat16():
        notice(f"{label}: this processor emulates bfloat16, up to 100 times as slowly as float32.")
    weights = [p for p in model.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(weights, weight_decay=settings.weight_decay, fused=True)
    # Also with bfloat16, under which cuDNN may still run an LSTM in float16.
    scaler = torch.amp.GradScaler(device.type, enabled=halved and device.type == "cuda")
    state = TrainingState(model, optimiser, scaler)
    if checkpoint is not None and checkpoint.exists():
        state.restore(checkpoint, device)

    per_epoch = len(task.batches(settings.batch_size, np.random.default_rng(seed)))
    total = per_epoch * settings.epochs
    saved = time.monotonic()
    model.train()
    with progress(label, total, state.step) as advance:
        for rows in _remaining_batches(task, settings, seed, state.step, per_epoch):
            if _out_of_patience(state.history, settings.patience):
                break
            started = time.perf_counter()
            optimiser.param_groups[0]["lr"] = settings.rate(state.step, total)
            with seeded(seed, _TRAIN, state.step, device=device), bfloat16(device, halved):
                loss = task.loss(rows, state.step / total)
            _descend(loss, weights, state, settings.clip_norm)
            due = state.step % (settings.validate_every or per_epoch) == 0 or state.step == total
            if due or state.step % _STEPS_BETWEEN_CHECKS == 0:
                _check_losses(state, label)
            if due:
                wait_for(device)
            state.seconds += time.perf_counter() - started
            if due:
                _validate(task, state, seed, per_epoch, label)
                state.history[-1] |= {"bfloat16": 1} if halved else {}
            if after_epoch and state.step % per_epoch == 0:
                after_epoch(state.step // per_epoch)
            if checkpoint is not None and time.monotonic() - saved >= checkpoint_seconds:
                _check_losses(state, label)
                state.save(checkpoint)
                saved = time.monotonic()
            advance(1)
    model.load_state_dict(state.best)
    model.zero_grad()
    model.eval()
    return pd.DataFrame(state.history)


def _remaining_batches(
    task: Task, settings: Training, seed: int, step: int, per_epoch: int
) -> Iterator[np.ndarray]:
    first, skip = divmod(step, per_epoch)
    for epoch in range(first, settings.epochs):
        batches = task.batches(settings.batch_size, np.random.default_rng([seed, epoch]))
        yield from batches[skip if epoch == first else 0 :]


def _descend(
    loss: Tensor, weights: list[nn.Parameter], state: TrainingState, clip_norm: float | None
) -> None:
    state.optimiser.zero_grad()
    state.scaler.scale(loss).backward()
    if clip_norm is not None:
        state.scaler.unscale_(state.optimiser)
        nn.utils.clip_grad_norm_(weights, clip_norm)
    state.scaler.step(state.optimiser)
    state.scaler.update()
    state.losses.append(loss.detach().float())  # read later, so a GPU is not waited for
    state.step += 1


def _check_losses(state: TrainingState, label: str) -> None:
    """A GPU's scaler skips a step whose loss is not finite, so validation alone would not tell."""
    losses = torch.stack(state.losses).tolist() if state.losses else []
    for step, loss in enumerate(losses, start=state.step - len(losses) + 1):
        if not math.isfinite(loss):
            raise UnbraidError(
                f"{label}: the training loss is {loss} at step {step}. "
                "Training has diverged; lower the learning rate."
            )


def _validate(task: Task, state: TrainingState, seed: int, per_epoch: int, label: str) -> None:
    with evaluating(state.model), seeded(seed, _VALIDATE, device=device_of(state.model)):
        measures = task.validate()
    if not math.isfinite(measures["loss"]):
        raise UnbraidError(
            f"{label}: the validation loss is {measures['loss']} at step {state.step}. "
            "Training has diverged; lower the learning rate."
        )
    if all(measures["loss"] < row["loss"] for row in state.history):
        state.best = {name: t.detach().clone() for name, t in state.model.state_dict().items()}
    clock = {"step": state.step, "epoch": state.step / per_epoch, "seconds": state.seconds}
    state.history.append(clock | {"train_loss": torch.stack(state.losses).mean().item()} | measures)
    state.losses = []


def _out_of_patience(history: list[dict[str, float]], patience: int | None) -> bool:
    if patience is None or not history:
        return False
    return len(history) - 1 - int(np.argmin([row["loss"] for row in history])) >= patience


def length_sorted_batches(
    lengths: np.ndarray, size: int, rng: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Batches of rows of nearly equal length, so that little is padding; shuffled if `rng`."""
    rows = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]
