"""Running a sweep's unfinished cells, and collecting the scores of all."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.pipeline.jobs import failure, job, run_jobs
from unbraid.pipeline.jobs.processes import Outcome
from unbraid.pipeline.record import CELL_RECORD, CELL_SCORES, check_folder
from unbraid.pipeline.run import Run
from unbraid.pipeline.sweep.cells import Cell, cells
from unbraid.pipeline.sweep.codes import CODES, holds_codes, training_key
from unbraid.pipeline.sweep.scores import cell_key
from unbraid.pipeline.vaes import Recipe
from unbraid.runtime.config import merge
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, read_json, write_bytes
from unbraid.runtime.progress import notice, progress
from unbraid.settings.profiles import Plan
from unbraid.settings.project import CHECKOUT, outputs_folder

_CORRECTED = ("explicitness", "z_min_var_accuracy", "z_min_var_error")


def cell_folder(plan: Plan, cell: Cell) -> Path:
    return plan.folder / "cells" / cell.name


def is_finished(plan: Plan, cell: Cell) -> bool:
    """Whether there are whole scores for the cell, made from today's settings and data."""
    begun = any((folder / CELL_RECORD).exists() for folder in _places(plan, cell))
    return begun and _finished(plan, cell, cell_key(plan.settings, cell)) is not None


def _places(plan: Plan, cell: Cell) -> list[Path]:
    """A run may borrow a cell from its profile's own run, here or as committed in the checkout."""
    homes = [outputs_folder(), *([CHECKOUT / "outputs"] if CHECKOUT else [])]
    shared = [home / plan.profile / "cells" / cell.name for home in homes]
    return list(dict.fromkeys([cell_folder(plan, cell), *shared]))


def _finished(plan: Plan, cell: Cell, key: str) -> Path | None:
    return next((folder for folder in _places(plan, cell) if _holds(folder, key)), None)


def _holds(folder: Path, wanted: str) -> bool:
    if not (folder / CELL_RECORD).exists():
        return False
    try:
        record = read_json(folder / CELL_RECORD)
        key, whole = record["key"], record["scores"] == checksum(folder / CELL_SCORES)
    except (OSError, ValueError, KeyError, TypeError):
        key, whole = None, False
    if not whole:
        notice(f"The scores in {folder} are damaged or missing: computing them again.")
    return whole and key == wanted


def _borrow_codes(plan: Plan, cell: Cell) -> None:
    key, own = training_key(cell.settings(plan.settings), cell), cell_folder(plan, cell)
    found = next((folder for folder in _places(plan, cell) if holds_codes(folder, key)), own)
    if found != own:
        shutil.rmtree(own / CODES, ignore_errors=True)
        shutil.copytree(found / CODES, own / CODES, copy_function=shutil.copyfile)


def run_sweep(
    plan: Plan, report: Callable[[Outcome | None, int, int], object] | None = None
) -> None:
    """Run every unfinished cell, whatever happens to the others, and then raise if any failed.

    `report` is given each outcome, how many have ended, and how many there are to run. At the start
    it is called with no outcome.
    """
    check_folder(plan)
    if not plan.settings.sweep.train:
        return
    every, jobs, failed = cells(plan.settings), [], []
    for cell in every:
        try:
            key = cell_key(plan.settings, cell)
        except InputError as error:  # such as a corpus that is not there
            failed.append(Outcome(cell.name, 2, str(error)))
            continue
        folder, found = cell_folder(plan, cell), _finished(plan, cell, key)
        if cell.variant == "wide":
            _borrow_codes(plan, cell)
        if found is None:
            narrowed = {"settings": merge(plan.changes, cell.narrowing()), "out": str(folder)}
            jobs.append(job(cell.name, "cell", plan.parameters | narrowed, key))
        elif found != folder:
            for name in (CELL_SCORES, CELL_RECORD):
                write_bytes(folder / name, (found / name).read_bytes())
    if report and jobs:
        report(None, 0, len(jobs))
    with closing(run_jobs(plan, jobs)) as outcomes:
        for number, outcome in enumerate(outcomes, start=1):
            if outcome.status:
                failed.append(outcome)
            if report:
                report(outcome, number, len(jobs))
    if failed:
        raise failure(failed, len(every), "cells")


def _scores(plan: Plan, cell: Cell) -> pd.DataFrame | None:
    """Its scores. If they are of the first release, those that its metrics had right."""
    if folder := _finished(plan, cell, cell_key(plan.settings, cell)):
        return _read_scores(folder).assign(outdated=False)
    sweep = plan.settings.sweep  # its wide cells ran on past the weights that they kept
    wide = sweep.wide and merge(sweep.wide, {"training.patience": None})
    released = plan.settings.but(sweep=sweep.but(wide=wide))
    for by_epoch in (False, True):
        key = cell_key(released, cell._replace(by_epoch=by_epoch), metrics=1)
        if folder := _finished(plan, cell, key):
            table = _read_scores(folder)
            wrong = table["metric"].isin(_CORRECTED) | (table["control"] == "length")
            return table[~wrong].assign(outdated=True)
    return None


def _read_scores(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / CELL_SCORES, dtype={"grouping": str})


def sweep_results(run: Run) -> pd.DataFrame:
    """The tidy results of every cell, which are run first if need be and if `sweep.train`."""
    with progress("running the sweep", len(cells(run.settings))) as advance:
        run_sweep(run.plan, lambda outcome, *_: advance(int(outcome is not None)))
    tables = []
    for cell in cells(run.settings):
        if (table := _scores(run.plan, cell)) is None:
            continue
        own = run.but(cell.changes(run.settings))
        recipe = Recipe.of(own.settings, cell.model)
        given_roles = recipe.model.reads_roles & (table["control"] != "roles_withheld")
        described = {
            "model": cell.model + " (separate)" * cell.separate,
            "hidden_size": recipe.settings.hidden_size,
            "reads": np.where(given_roles, "words+roles", "words"),
            "precision": table.get("precision", "float32"),
            "variant": cell.variant or None,
            "cell": cell.name,
            "controlled": cell.controlled,
        }
        tables.append(own.with_settings(table).assign(**described))
    if not tables:
        raise InputError("No cell of this sweep is finished, and 'sweep.train' is false.")
    return pd.concat(tables, ignore_index=True)
