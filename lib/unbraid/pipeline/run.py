"""A notebook's handle on its settings, the store and the run's folder."""

import copy
import json
import time
import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import reduce
from operator import getitem
from typing import ClassVar

import pandas as pd
from matplotlib.figure import Figure

from unbraid.pipeline.export import cell, csv_bytes, pdf_bytes, png_bytes, show_figure
from unbraid.pipeline.finding import Claim, Finding, Panel, finding_file
from unbraid.pipeline.memory import peak_gigabytes
from unbraid.pipeline.record import check_folder, record
from unbraid.runtime.config import merge
from unbraid.runtime.files import write_bytes, write_json
from unbraid.runtime.store import Store
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import plan

_FIRST_COLUMNS = ["model", "metric", "value", "seed"]
# Settings that a stage may give a column itself, under the last part of their name.
_OWN_COLUMNS = ("seed", "data.corpus", "vae.latent_size", "vae.posterior")
Columns = dict[str, object]  # what tells some rows of a results table from the others


class Run:
    """Checks a notebook's parameters at once, and keeps what the notebook produces."""

    latest: ClassVar["Run | None"] = None  # whose record lists what `@stored` computes

    def __init__(
        self, notebook: str, profile: str = "quick", settings: object = None, out: object = None
    ) -> None:
        self.plan = plan(profile, settings, out)
        self.settings = self.plan.settings
        self.notebook, self.folder = notebook, self.plan.folder
        check_folder(self.plan, f"results/{notebook}.csv", finding_file(notebook))
        # A stage scores whole corpora, the definitions that a model cannot hold among them.
        warnings.filterwarnings("ignore", r"\d+ of \d+ definitions", module=r"unbraid\.")
        self.store = Store()
        self.checksums: dict[str, str] = {}  # of the data files read
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        Run.latest = self

    def but(self, changes: Mapping[str, object]) -> "Run":
        """The same run, with some settings changed for the stages that it is passed to."""
        changed = copy.copy(self)
        changed.settings = Settings.checked(merge(self.settings.model_dump(), changes))
        return changed

    def with_settings(self, table: pd.DataFrame) -> pd.DataFrame:
        """A column for each setting that the user chose, filled in where a row has none."""
        values, table = self.settings.model_dump(mode="json"), table.copy()
        for name in self.plan.chosen(self.notebook):
            if name in _OWN_COLUMNS and name.rpartition(".")[2] in table:
                continue
            value = reduce(getitem, name.split("."), values)
            shown = "null" if value is None else cell(value)
            table[name] = table[name].fillna(shown) if name in table else shown
        return table

    def save_figure(self, name: str, figure: Figure) -> bytes:
        """Write it under figures/, as PDF and as the PNG that is returned."""
        image = png_bytes(figure)
        for suffix, content in (("png", image), ("pdf", pdf_bytes(figure))):
            write_bytes(self.folder / "figures" / f"{self.notebook}_{name}.{suffix}", content)
        return image

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Show a figure with its caption, and save it."""
        show_figure(self.save_figure(name, figure), caption)

    def finding(
        self,
        headline: str,
        *sentences: str,
        bars: Mapping[str, pd.Series | pd.DataFrame] | None = None,
        labels: Mapping[str, str] | None = None,
        form: str | Sequence[str] = ".0%",
        caption: str = "",
        claims: Sequence[Claim] = (),
    ) -> None:
        """Save the notebook's answer, in Markdown, for its opening, notebook 00 and the book.

        `bars` has each panel's title, and its values by model: a Series, or a table with `value`
        and any of `low`, `high` and the `model` whose colour to take. `labels` says what to call
        each row, and `form` how to write a value, in all panels or in each. `claims` are rows for
        notebook 00's table.
        """
        shown = (bars or {}).items()
        forms = [form] * len(shown) if isinstance(form, str) else form
        panels = [Panel.of(t, f, v, labels or {}) for (t, v), f in zip(shown, forms, strict=True)]
        found = Finding(
            headline=headline,
            sentences=sentences,
            panels=[panel for panel in panels if panel.bars],
            caption=caption,
            claims=claims,
        )
        write_json(self.folder / finding_file(self.notebook), json.loads(found.model_dump_json()))

    def finish(self, *results: pd.DataFrame, file: str | None = None) -> None:
        """Write the notebook's tidy results, and its entry in run.json."""
        table = pd.concat([part for part in results if len(part)], ignore_index=True)
        seeds = table["seed"] if "seed" in table else pd.Series(index=table.index, dtype=float)
        table["seed"] = seeds.fillna(self.settings.seed).astype(int)
        table = table if file else self.with_settings(table)
        table = table[_FIRST_COLUMNS + [name for name in table if name not in _FIRST_COLUMNS]]
        write_bytes(self.folder / (file or f"results/{self.notebook}.csv"), csv_bytes(table))
        entry = {
            "started": self._started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self._clock, 1),
            "peak_memory_gb": round(peak_gigabytes(), 2),
            "seeds": sorted(map(int, table["seed"].unique())),
            "computed": self.store.computed,
            "reused": self.store.reused,
        }
        record(self.plan, self.notebook, entry, self.checksums)


def means(rows: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """Tidy rows: each column's mean where it is defined, with a normal 95% interval."""
    rows = rows.dropna(axis=1, how="all")
    table, margin = tidy(dict(rows.mean())), 1.96 * rows.sem().to_numpy()
    low, high = table["value"] - margin, table["value"] + margin
    shares = ((rows.min() >= 0) & (rows.max() <= 1)).to_numpy()
    return table.assign(
        low=low.mask(shares, low.clip(lower=0)),
        high=high.mask(shares, high.clip(upper=1)),
        **columns,
    )


def tidy(measures: dict[str, float], **columns: object) -> pd.DataFrame:
    """One row for each measure, as results files hold them."""
    table = pd.DataFrame({"metric": list(measures), "value": list(map(float, measures.values()))})
    return table.assign(**columns)
