"""A finding: sentences, and bars, whose numbers are picked from a table of results."""

import re
from collections.abc import Mapping, Sequence
from math import isnan, nan
from types import MappingProxyType
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from unbraid.report.style import colour, panels, styled


class Bar(float):
    """A result, with its label and its interval. NaN if the run has no such result."""

    label = model = ""
    low = high = nan


class Results:
    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def where(self, **wanted: object) -> "Results":
        """None matches an empty cell."""
        rows = self.table.reindex(columns=list(wanted))
        chosen = pd.Series(True, rows.index)
        for name, value in wanted.items():
            chosen &= rows[name].isna() if value is None else rows[name] == value
        return Results(self.table[chosen])

    def values(self, column: str) -> list:
        """In the order of the file, which has the run's own corpus or grouping first."""
        return list(self.table[column].dropna().unique()) if column in self.table else []

    def first(self, *columns: str) -> "Results":
        return self.where(**{name: next(iter(self.values(name)), None) for name in columns})

    def __call__(self, label: str = "", column: str = "value", **wanted: object) -> Bar:
        """The mean of the matching rows. Several have their range in place of an interval."""
        rows = self.where(**wanted).table.reindex(columns=["model", column, "low", "high"])
        bar = Bar(rows[column].mean())
        bar.label, bar.model = label, str(next(iter(rows["model"]), ""))
        if len(rows) > 1:
            bar.low, bar.high = rows[column].min(), rows[column].max()
        elif column == "value":
            bar.low, bar.high = rows["low"].mean(), rows["high"].mean()
        return bar

    def bars(self, labels: Mapping[str, str], by: str = "model", **wanted: object) -> list[Bar]:
        return [self(label, **wanted, **{by: name}) for name, label in labels.items()]  # type: ignore[arg-type]


def control(bar: Bar, like: str = "") -> Bar:
    """The bar in grey, or in the colour of another model."""
    bar.model = like
    return bar


Panels = Mapping[tuple[str, str], Sequence[Bar]]  # by title and by the format of the numbers


class Finding(NamedTuple):
    headline: str
    sentences: Sequence[str] = ()
    panels: Panels = MappingProxyType({})
    caption: str = ""

    @property
    def text(self) -> str:
        """Without the sentences whose numbers this run lacks."""
        known = [each for each in self.sentences if not re.search(r"\bnan\b", each)]
        return " ".join([f"**{self.headline}**", *known] if self.headline else known).strip()

    @property
    def drawn(self) -> bool:
        return any(not isnan(bar) for bars in self.panels.values() for bar in bars)


@styled
def bars_figure(shown: Panels) -> Figure:
    """Panels one above the other, so that they can be read on a narrow screen."""
    known = {key: [bar for bar in bars if not isnan(bar)] for key, bars in shown.items()}
    known = {key: bars for key, bars in known.items() if bars}
    counts = [*map(len, known.values())]
    figure, axes = panels(1, len(known), (5.6, 0.27 * sum(counts) + 0.6 * len(counts)))
    axes[0].get_gridspec().set_height_ratios(counts)  # type: ignore[union-attr]
    for ax, ((title, form), bars) in zip(axes, known.items(), strict=True):
        for place, bar in enumerate(bars):
            ax.barh(place, bar, 0.72, color=colour(bar.model), alpha=0.7)
            ax.plot([bar.low, bar.high], [place, place], color="black", lw=1)
            end = (max(0, bar, bar.high), place)
            ax.annotate(format(bar, form), end, (4, 0), textcoords="offset points", va="center")
        ax.set_yticks(range(len(bars)), [bar.label for bar in bars], size=10.5)
        ax.set(xticks=[], ylim=(len(bars) - 0.5, -0.5), xmargin=0.16)
        if form == ".0%" and 0 <= min(bars) <= max(bars) <= 1:
            ax.set_xlim(0, 1.16)
        ax.spines["bottom"].set_visible(False)
        ax.tick_params(length=0)
        above = {"xycoords": ("figure fraction", "axes fraction"), "textcoords": "offset points"}
        ax.annotate(title, (0.01, 1), (0, 6), size=11, weight="bold", **above)  # type: ignore[arg-type]
    return figure
