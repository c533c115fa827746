"""A wide cell's test codes and factors, from which it is scored, and by anyone again."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.definitions.factors import READINGS
from unbraid.pipeline.corpus import Corpus, corpus_identity
from unbraid.pipeline.record import commit
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import held_out_codes, held_out_factors
from unbraid.pipeline.sweep.cells import Cell
from unbraid.pipeline.vaes import Recipe, Trained
from unbraid.runtime.files import atomic, checksum, read_json, write_json
from unbraid.runtime.store import Store, fingerprint
from unbraid.settings.groups import Settings

CODES, RECORD = "codes", "codes.json"
# Cells cost hours and are committed, so `STORE_VERSION` is not in their keys. Raise one of these
# when a change alters how a cell is made, trained, measured or scored.
CELL_VERSIONS = (1, 1, 1, 1)


def training_key(settings: Settings, cell: Cell) -> str:
    """Changes when the codes would, and not with the way that they are scored."""
    data, recipe = corpus_identity(Store(), settings.data), Recipe.of(settings, cell.model)
    return fingerprint([CELL_VERSIONS, data, recipe, settings.seed, cell.by_epoch])


def holds_codes(cell_folder: Path, key: str) -> bool:
    """Whether it has whole codes from the training that `key` stands for."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = read_json(cell_folder / CODES / RECORD)
        sums = {name: checksum(cell_folder / CODES / name) for name in record["files"]}
        return record["key"] == key and record["files"] == sums
    return False


def save_codes(
    run: Run, corpus: Corpus, trained: Trained, cell: Cell, measures: pd.DataFrame
) -> None:
    """Keep all that takes training to get. The record is written last."""
    controls = ["none", "roles_withheld"] if trained.model.reads_roles else ["none"]
    codes = {control: held_out_codes(run, corpus, trained, control) for control in controls}
    folder = run.folder / CODES
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, values in codes.items():
        np.save(folder / f"{name}.npy", values.astype(np.float16))
    measures.to_parquet(folder / "measures.parquet")
    files = {path.name: checksum(path) for path in sorted(folder.iterdir())}
    record = {"key": training_key(run.settings, cell), "columns": trained.columns, "files": files}
    write_json(folder / RECORD, {"format_version": 1, "commit": commit()} | record)


def save_factors(run: Run, corpus: Corpus) -> None:
    for reading in READINGS:
        factors = held_out_factors(run.but({"scoring.reading": reading}), corpus)
        with atomic(run.folder / CODES / f"factors-{reading}.parquet") as scratch:
            factors.to_parquet(scratch, index=False)
