"""Runs side by side: the settings that differ, and each result."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unbraid.pipeline.export import csv_bytes, png_bytes
from unbraid.report.folders import replace
from unbraid.report.matching import (
    KEYS,
    differences,
    matched,
    over_seeds,
    read_object,
    read_rows,
    side_by_side,
)
from unbraid.report.style import BLUE, GREEN, ORANGE, PINK, RED, SKY, panels, styled
from unbraid.runtime.errors import InputError, suggest
from unbraid.settings.project import select_notebooks

Folder = str | os.PathLike[str]

_LINES, _PANELS, _PLOTTED = 40, 12, 120  # what a terminal and a plot can show
_WRITTEN = ".comparison.json"  # the files that `save` wrote, with their checksums


@dataclass(frozen=True, repr=False)
class Comparison:
    """`results` has a row for each result and a column for each run. `rows` has each notebook's
    rows as the runs wrote them, intervals included, indexed by run and condition."""

    folders: dict[str, Path]
    settings: pd.DataFrame
    results: pd.DataFrame
    rows: dict[str, pd.DataFrame]
    unmatched: list[str]  # notebooks that only one run has

    def _of(self, notebook: str) -> pd.DataFrame:
        return self.results[self.results["notebook"] == notebook]

    def _first(self, table: pd.DataFrame, count: int) -> pd.DataFrame:
        """Rows that most runs have, every model and metric in turn, the commonest metrics first."""
        lacking = table[list(self.folders)].isna().sum(axis=1)
        turn = table.groupby([lacking, "model", "metric"]).cumcount()
        common = table.groupby("metric")["metric"].transform("size")
        return table.iloc[np.sort(np.lexsort((-common, turn, lacking))[:count])]

    def __repr__(self) -> str:
        parts = ["The settings are the same."]
        if len(self.settings):
            shown = self.settings.head(_LINES).map(str).reset_index()
            parts = ["Settings that differ\n" + _text(shown, len(self.settings))]
        for notebook in self.rows:
            table = self._of(notebook)
            shown = self._first(table, _LINES)
            values = shown[list(self.folders)].map("{:.6g}".format).replace("nan", "–")
            notes = Counter(note for row in table["note"] for note in row.split("; ") if note)
            said = "; ".join(f"{note} ({n:,} of {len(table):,})" for note, n in notes.items())
            shown = shown[["model", "metric"]].join(values).join(shown["condition"])
            lines = [notebook, _text(shown, len(table))]
            parts.append("\n".join([*lines, fill(f"Rows: {said}.", 100)] if said else lines))
        if self.unmatched:
            parts.append(fill(f"Left out, as only one run has them: {', '.join(self.unmatched)}."))
        return "\n\n".join(parts)

    @styled
    def figure(self, notebook: str) -> Figure:
        """A panel for each metric, a line for each result and a mark for each run."""
        notebook = notebook if notebook in self.rows else select_notebooks([str(notebook)])[0]
        if notebook not in self.rows:
            raise InputError(f"{notebook} was not compared. Choose from: {', '.join(self.rows)}.")
        table, spans = self._of(notebook), over_seeds(self.rows[notebook])
        # What a notebook measures most often is what it is about.
        often = table.value_counts("metric", sort=False).nlargest(_PANELS).index
        metrics = table[table["metric"].isin(often)].groupby("metric", sort=False)
        shown = [self._first(rows, min(_LINES, _PLOTTED // len(often))) for _, rows in metrics]
        across, down = min(2, len(shown)), -(-len(shown) // 2)
        height = 0.8 + max(map(len, shown)) * max(0.36, 0.1 * len(self.folders))
        figure, axes = panels(across, down, (7 * across, 1 + down * height))
        offsets = np.linspace(-0.3, 0.3, 2 * len(self.folders) + 1)[1::2]
        for axis, rows in zip(axes, shown, strict=False):
            looks = cycle([BLUE, ORANGE, GREEN, PINK, SKY, RED]), cycle("osD^vPX")
            for run, offset, colour, marker in zip(self.folders, offsets, *looks, strict=False):
                own = spans.reindex([(*key, run) for key in rows[KEYS].to_numpy()])
                own, y = own.where(np.isfinite(own)), np.arange(len(rows)) + offset
                axis.hlines(y, own["low"], own["high"], color=colour)
                axis.plot(own["value"], y, marker, color=colour)
            labels = (rows["model"] + ", " + rows["condition"]).str.removesuffix(", ")
            wrapped = [fill(label, 56, max_lines=2, placeholder="…") for label in labels]
            axis.set_yticks(range(len(rows)), wrapped, fontsize=8)
            axis.set(xlabel=rows["metric"].iloc[0], ylim=(len(rows) - 0.5, -0.5))
            axis.grid(axis="y", color="0.92")
        for axis in axes[len(shown) :]:
            axis.remove()
        figure.legend(axes[0].lines, self.folders, loc="outside lower center", ncols=3)
        title = [notebook]
        if (count := sum(map(len, shown))) < len(table):
            title.append(f"{count} of {len(table):,} results; results.csv has them all")
        if spans["seeds"].max() > 1:
            title.append("over several seeds: the mean, with a line that spans them all")
        if self.rows[notebook].reindex(columns=["low"]).notna().any(axis=None):
            title.append("for one seed, a line is the interval that the run gives")
        figure.suptitle("\n".join(title), fontsize=10)
        return figure

    def save(self, folder: Folder) -> list[Path]:
        """Write the tables and plots, in place of those of an earlier comparison."""
        folder = Path(folder).expanduser()
        for run in self.folders.values():
            if folder.resolve().is_relative_to(run.resolve()):
                raise InputError(f"{folder} is within the run {run}. Choose another folder.")
        files = {"settings.csv": csv_bytes(self.settings.reset_index())}
        files["results.csv"] = csv_bytes(self.results)
        for notebook, rows in self.rows.items():
            files[f"{notebook}_rows.csv"] = csv_bytes(rows.reset_index(allow_duplicates=True))
            files[f"{notebook}.png"] = png_bytes(self.figure(notebook))
        replace(folder, _WRITTEN, files)
        return [folder / name for name in files]


def compare(
    *folders: Folder | Iterable[Folder],
    only: str | Sequence[str] = (),
    metrics: str | Sequence[str] = (),
) -> Comparison:
    """Lay runs side by side. `only` names the notebooks to compare, and `metrics` the results."""
    groups = [[each] if isinstance(each, str | os.PathLike) else each for each in folders]
    runs = _named([Path(folder).expanduser() for group in groups for folder in group])
    records = {run: read_object(folder / "run.json") for run, folder in runs.items()}
    files: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for run, folder in runs.items():
        for path in folder.glob("results/[!.]*.csv"):
            files[path.stem][run] = path
    wanted = select_notebooks([only] if isinstance(only, str) else list(only)) if only else []
    shared = [name for name in wanted or sorted(files) if len(files[name]) > 1]
    if not shared or len(shared) < len(wanted):
        lacking = ", ".join(name for name in wanted if name not in shared) or "any one notebook"
        places = ", ".join(str(folder / "results") for folder in runs.values())
        raise InputError(f"No two of {places} have results of {lacking}.")
    rows = {name: matched({r: read_rows(p) for r, p in files[name].items()}) for name in shared}
    if names := [metrics] if isinstance(metrics, str) else metrics:
        known = sorted({metric for table in rows.values() for metric in table["metric"]})
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"No result is called '{unknown[0]}'. {suggest(unknown[0], known)}")
        rows = {name: table[table["metric"].isin(names)] for name, table in rows.items()}
        rows = {name: table for name, table in rows.items() if len(table)}
    tables = [side_by_side(name, table, list(runs)) for name, table in rows.items()]
    unmatched = [] if only else sorted(set(files) - set(shared))
    settings = differences(runs, records, list(rows))
    return Comparison(runs, settings, pd.concat(tables, ignore_index=True), rows, unmatched)


def _named(folders: list[Path]) -> dict[str, Path]:
    """Each run under the shortest end of its path that nothing else is called."""
    if len(folders) < 2:
        raise InputError(f"A comparison takes two or more runs' folders, not {len(folders)}.")
    for at, folder in enumerate(folders):
        if not (folder / "run.json").is_file():
            cause = "is not a run's folder: it has no run.json"
            raise InputError(f"{folder} {cause if folder.exists() else 'does not exist'}.")
        if any(map(folder.samefile, folders[:at])):
            raise InputError(f"{folder} is given twice.")
    paths, taken = [folder.resolve() for folder in folders], [*KEYS, "notebook", "note", "setting"]

    def name(path: Path) -> str:
        ends = (Path(*path.parts[-depth:]) for depth in range(1, len(path.parts)))
        alone = (e for e in ends if sum(p.parts[-len(e.parts) :] == e.parts for p in paths) == 1)
        return next((end for end in map(str, alone) if end not in taken), str(path))

    return dict(zip(map(name, paths), (folder.absolute() for folder in folders), strict=True))


def _text(shown: pd.DataFrame, count: int) -> str:
    """Columns aligned on the left, and a last line if `shown` is not all `count` rows."""
    columns = [[name, *shown[name]] for name in shown if shown[name].any()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  " + "  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    if len(shown) < count:
        lines.append(f"  ... and {count - len(shown):,} more rows. The saved CSV has them all.")
    return "\n".join(lines)
