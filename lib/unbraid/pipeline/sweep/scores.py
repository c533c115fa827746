"""Stage: all that one cell of a sweep measures, and the key that says when it is stale."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from unbraid.definitions.batches import shuffled_roles
from unbraid.definitions.factors import READINGS
from unbraid.metrics import METRICS_VERSION
from unbraid.pipeline.corpus import Corpus, corpus_identity, load_corpus
from unbraid.pipeline.record import CELL_SCORES, record_cell
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.scoring import (
    code_scores,
    epoch_scores,
    model_scores,
    untrained_scores,
)
from unbraid.pipeline.sweep.cells import Cell, cells
from unbraid.pipeline.sweep.codes import (
    CELL_VERSIONS,
    CODES,
    RECORD,
    holds_codes,
    save_codes,
    save_factors,
    training_key,
)
from unbraid.pipeline.vaes import (
    Recipe,
    Trained,
    held_out_measures,
)
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json
from unbraid.runtime.progress import notice
from unbraid.runtime.store import Store, fingerprint
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import Plan
from unbraid.settings.vaes import AnyGrouping

# Tidy scores of one model under a run's scoring settings, for a control or "none".
Scorer = Callable[[Run, str], pd.DataFrame]


def cell_key(settings: Settings, cell: Cell, metrics: int = METRICS_VERSION) -> str:
    """Changes when the scores would. It needs no labelling or training."""
    settings = cell.settings(settings)
    data, recipe = corpus_identity(Store(), settings.data), Recipe.of(settings, cell.model)
    more = filter(None, [cell.variant, "by epoch" if cell.by_epoch else ""])
    return fingerprint(
        [
            [*CELL_VERSIONS, metrics],
            [data, recipe, settings.seed],
            [settings.scoring, settings.sweep.groupings, cell.controlled, *more],
        ]
    )


def if_scorable(what: str, compute: Callable[[], list[pd.DataFrame]]) -> list[pd.DataFrame]:
    """A small corpus may support its main scores and yet not those of some other view."""
    try:
        return compute()
    except InputError as error:
        notice(f"Left out {what}. {error}")
        return []


def grouping_scores(run: Run, scorer: Scorer) -> pd.DataFrame:
    """Tidy scores of one model under each grouping."""

    def under(grouping: AnyGrouping) -> list[pd.DataFrame]:
        return [scorer(run.but({"scoring.grouping": grouping}), "none")]

    tables, seen = under(run.settings.scoring.grouping), [run.settings.scoring.grouping]
    for number, grouping in enumerate(run.settings.sweep.groupings, start=1):
        if grouping not in seen:
            seen.append(grouping)
            name = f"own {number}" if isinstance(grouping, dict) else grouping
            found = if_scorable(f"grouping {name}", partial(under, grouping))
            tables += [table.assign(grouping=name) for table in found]
    return pd.concat(tables, ignore_index=True)


def control_scores(run: Run, scorer: Scorer, controls: list[str]) -> pd.DataFrame:
    """Tidy scores of each control under every reading, less the one that is scored already."""

    def under(reading: str) -> list[pd.DataFrame]:
        done = "none" if reading == run.settings.scoring.reading else None
        return [scorer(run.but({"scoring.reading": reading}), c) for c in controls if c != done]

    found = [if_scorable(f"the {name} reading", partial(under, name)) for name in READINGS]
    return pd.concat(chain.from_iterable(found), ignore_index=True)


def _scores(run: Run, cell: Cell, scorer: Scorer) -> list[pd.DataFrame]:
    reads_roles = Recipe.of(run.settings, cell.model).model.reads_roles
    if cell.variant == "shuffled":
        controls = ["shuffled_roles", *["shuffled_in_training"] * reads_roles]
        return [control_scores(run, scorer, controls)]
    tables = [grouping_scores(run, scorer)]
    if cell.controlled:
        controls = ["none", "untrained", *["roles_withheld"] * reads_roles]
        tables.append(control_scores(run, scorer, controls))
    return tables


def cell_scores(run: Run, corpus: Corpus, trained: Trained, cell: Cell) -> pd.DataFrame:
    if cell.variant == "wide":
        save_codes(run, corpus, trained, cell, training_measures(run, corpus, trained))
        return saved_scores(run, corpus, cell)

    def scorer(run: Run, control: str) -> pd.DataFrame:
        return model_scores(run, corpus, trained, control)

    tables = _scores(run, cell, scorer)
    if cell.by_epoch:
        tables.append(epoch_scores(run, corpus, trained))
    return pd.concat(tables)


def saved_scores(run: Run, corpus: Corpus, cell: Cell) -> pd.DataFrame:
    """The same from the codes in the run's folder, beside which their factors are written."""
    folder = run.folder / CODES
    record = read_json(folder / RECORD)
    save_factors(run, corpus)

    def scorer(run: Run, control: str) -> pd.DataFrame:
        if control == "untrained":
            return untrained_scores(run, corpus, cell.model).assign(**record["columns"])
        file = folder / f"{control}.npy"
        table = code_scores(run, corpus, record["files"][file.name], partial(np.load, file))
        return table.assign(**record["columns"], control=control)

    return pd.concat(_scores(run, cell, scorer))


def rescored(plan: Plan, key: str) -> bool:
    """Finish the one cell of `plan` from its saved codes, if it has any that are current."""
    cell = cells(plan.settings)[0]
    if not holds_codes(plan.folder, training_key(cell.settings(plan.settings), cell)):
        return False
    run = Run("cell", **plan.parameters).but(cell.changes(plan.settings))
    measures = pd.read_parquet(run.folder / CODES / "measures.parquet")
    run.finish(measures, saved_scores(run, load_corpus(run), cell), file=CELL_SCORES)
    record_cell(plan.folder, key)
    return True


def training_measures(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy rows: the held-out measures, and how far from finished the training was."""
    history = trained.history
    epochs, best = history["epoch"].to_numpy(), history["loss"].cummin().to_numpy()
    earlier = best[epochs <= 0.8 * epochs[-1] + 1e-9]
    measures = {
        "train_definitions": len(corpus.train),
        "test_definitions": len(corpus.test),
        "epochs": epochs[-1],
        "best_epoch": epochs[best.argmin()],  # whose weights are kept
        # The fall of the validation loss in the last fifth; 1 if there was no validation before.
        "late_gain": 1 - best[-1] / earlier[-1] if len(earlier) else 1.0,
    }
    if trained.shuffled:  # it is measured on what it was trained on
        corpus = replace(corpus, test=shuffled_roles(corpus.test, run.settings.seed))
    tables = [held_out_measures(run, corpus, trained), tidy(measures, **trained.columns)]
    return pd.concat(tables, ignore_index=True)
