"""Stage: training that resumes from its checkpoint, and leaves its result in the store."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from unbraid.pipeline.run import Run
from unbraid.runtime.files import read_json, write_bytes
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.store import MANIFEST, Inputs

_HISTORY = "history.csv"
Trainer = Callable[[Path, Path], pd.DataFrame]


class Stored(NamedTuple):
    folder: Path
    history: pd.DataFrame
    key: str  # for whatever is computed from the model


def stored_training(run: Run, stage: str, inputs: Inputs, train: Trainer) -> Stored:
    """`train(folder, checkpoint)` saves a model in the folder, and returns its history."""

    def build(folder: Path) -> None:
        checkpoint = folder / "checkpoint.safetensors"
        write_bytes(folder / _HISTORY, train(folder, checkpoint).to_csv(index=False).encode())
        checkpoint.unlink(missing_ok=True)

    folder = run.store.folder(stage, inputs, build)
    # The same recipe gives other weights on another processor, so the key names the weights too.
    files = read_json(folder / MANIFEST)["files"]
    key = fingerprint([folder.name, sorted(item for item in files.items() if item[0] != _HISTORY)])
    return Stored(folder, pd.read_csv(folder / _HISTORY), key)
