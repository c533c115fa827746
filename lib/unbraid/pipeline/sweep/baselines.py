"""Stage: what a sweep's models are set against, on the same definitions and with no training."""

from functools import partial

import pandas as pd

from unbraid.definitions.factors import READINGS
from unbraid.metrics import METRICS_VERSION
from unbraid.pipeline.auditing import audit
from unbraid.pipeline.corpus import Corpus, digest, load_corpus
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import length_scores, role_count_scores, untrained_scores
from unbraid.pipeline.sweep.cells import Cell, cells
from unbraid.pipeline.sweep.scores import described, if_scorable
from unbraid.runtime.hub import model_identity
from unbraid.runtime.progress import progress


def first_corpus(run: Run) -> tuple[Run, Corpus]:
    """The run as the sweep's first cell has it, and that cell's definitions."""
    own = run.but(cells(run.settings)[0].changes(run.settings))
    return own, load_corpus(own)


def _views(run: Run, corpus: Corpus) -> list[pd.DataFrame]:
    """Role counts under every grouping and reading, and length where the cells lack it."""

    def under(changes: dict[str, object]) -> list[pd.DataFrame]:
        changed = run.but({"scoring": changes})
        found = [role_count_scores(changed, corpus).assign(reads="words+roles")]
        if "grouping" in changes:
            found.append(length_scores(changed, corpus).assign(reads="words"))
        return found

    numbered = [each for each in run.settings.sweep.groupings if isinstance(each, int)]
    views: list[dict[str, object]] = [{"reading": reading} for reading in READINGS]
    views += [{"grouping": n} for n in numbered if n != run.settings.scoring.grouping]
    return [table for view in views for table in if_scorable(str(view), partial(under, view))]


def baseline_scores(run: Run) -> pd.DataFrame:
    """Tidy scores on the first corpus: role counts, length, and small untrained encoders."""
    every = cells(run.settings)
    first = [cell for cell in every if cell.corpus == every[0].corpus and cell.variant != "wide"]
    corpus, tables = first_corpus(run)[1], []
    seeds = {cell.seed: cell for cell in first}
    small = [cell for cell in first if not cell.controlled]

    def own(cell: Cell) -> Run:
        return run.but(cell.changes(run.settings))

    with progress("scoring the baselines", len(seeds) + len(small)) as advance:
        for seed, cell in seeds.items():
            tables += [table.assign(seed=seed) for table in _views(own(cell), corpus)]
            advance(1)
        for cell in small:
            table = untrained_scores(own(cell), corpus, cell.model).assign(seed=cell.seed)
            tables.append(described(table, own(cell).settings, cell))
            advance(1)
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, ignore_index=True).astype({"grouping": str})


def audited(run: Run) -> pd.DataFrame:
    """Tidy scores of `sweep.encoders`, and of each untrained."""
    own, corpus = first_corpus(run)
    scoring, seed, device = own.settings.scoring, run.settings.seed, run.settings.device
    test, tables = corpus.test.head(run.settings.sweep.audited), []
    for name in run.settings.sweep.encoders:
        how = name, test, scoring.grouping, scoring.reading
        compute = partial(
            audit, *how, size=len(test), seed=seed, device=device, protocol=scoring.protocol
        )
        inputs = {
            "model": model_identity(name),
            "scoring": [digest(test), scoring, seed, METRICS_VERSION],
        }
        table = run.store.table("audit", inputs, compute).reset_index()
        table.attrs, columns = {}, {"model": name.rstrip("/").rpartition("/")[2], "reads": "words"}
        tables.append(
            table[["metric", "value", "low", "high", "floor"]].assign(**columns, control="none")
        )
        tables.append(
            table[["metric"]].assign(value=table["untrained"], **columns, control="untrained")
        )
    return pd.concat(tables).assign(corpus=corpus.name) if tables else pd.DataFrame()
