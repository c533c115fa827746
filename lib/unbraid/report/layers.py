"""`probe`'s tables of several encoders, as a figure and as files for a paper."""

from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unbraid.pipeline.export import csv_bytes, pdf_bytes, png_bytes
from unbraid.report.book.latex import tabulars
from unbraid.report.folders import replace, replaceable
from unbraid.report.style import GREY, colour, panels, styled

FILES = [f"layers.{suffix}" for suffix in ("csv", "tex", "pdf", "png")]
_WRITTEN = ".layers.json"  # the checksums of those files
_LINES: dict[str, dict[str, Any]] = {
    "syntax": {"label": "Distilled", "color": colour("distilled"), "marker": "o"},
    "syntax_raw": {"label": "Raw", "color": colour("raw"), "marker": "s"},
    "syntax_untrained": {"label": "Untrained, distilled", "color": GREY, "linestyle": "--"},
}
_HEADINGS = {"encoder": "Encoder", "layer": "Layer", "syntax": "Distilled", "interval": "95% CI"}
_HEADINGS |= {"syntax_raw": "Raw", "syntax_untrained": "Untrained", "same_word": "Same word"}
_HEADINGS |= {"meaning": "Meaning"}


def _short_names(results: pd.DataFrame) -> pd.Series:
    """Without their owners or folders, unless that makes two alike."""
    short = results["encoder"].map(lambda name: Path(name).name or name)
    return short if short.nunique() == results["encoder"].nunique() else results["encoder"]


@styled
def layers_figure(results: pd.DataFrame, words: int | None = None) -> Figure:
    """A panel for each encoder; below them, meaning if it was measured."""
    tables = dict(list(results.groupby(_short_names(results), sort=False)))
    across, kinds = ceil(len(tables) / ceil(len(tables) / 4)), 1 + ("meaning" in results)
    down = ceil(len(tables) / across) * kinds
    figure, axes = panels(across, down, (max(3.4, 0.6 + 1.9 * across), 0.7 + 2 * down))
    for number, (name, table) in enumerate(tables.items()):
        at = number // across * across * kinds + number % across
        own, layer = axes[at : at + across * kinds : across], table["layer"]
        for column, style in _LINES.items():
            if results[column].notna().any():  # the twins may have been spared
                own[0].plot(layer, table[column], markersize=3, **style)
        bounds = table["syntax_low"], table["syntax_high"]
        own[0].fill_between(layer, *bounds, color=colour("distilled"), alpha=0.2, linewidth=0)
        own[0].set(
            title=fill(name, 30 if across == 1 else 22),
            ylim=(0, min(1.02, results[[*_LINES]].max(axis=None) + 0.05)),
        )
        for axis in own[1:]:
            axis.plot(layer, table["meaning"], color=colour("meaning"), marker="o", markersize=3)
            axis.set_ylim(min(0, results["meaning"].min()), 1)
        labels = ["Closest word has\nthe same label", "Meaning\n(Spearman)"]
        for axis, label in zip(own, labels, strict=False):
            axis.set(xlabel="Layer", ylabel=label * (number % across == 0))
            axis.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    for axis in axes:
        axis.set_visible(axis.has_data())
    figure.legend(
        *axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2 if across == 1 else 3,
        frameon=False,
        title=f"{f'{words:,} words; the' if words else 'The'} band is a 95% interval",
    )
    return figure


def layers_latex(results: pd.DataFrame) -> str:
    """A tabular for booktabs. Each encoder is named once."""
    names, bounds = _short_names(results), results[["syntax_low", "syntax_high"]].to_numpy()
    shown = results.dropna(axis=1, how="all").assign(
        encoder=names.mask(names.duplicated(), ""),
        interval=[f"{low:.3f}–{high:.3f}" for low, high in bounds],
    )
    shown = shown[[column for column in _HEADINGS if column in shown]].rename(columns=_HEADINGS)
    return tabulars(shown.to_html(index=False, float_format="{:.3f}".format))[0]


def check_folder(folder: Path) -> None:
    """Only files that are as `write_layers` left them are replaced."""
    replaceable(folder, _WRITTEN, FILES)


def write_layers(folder: Path, results: pd.DataFrame, words: int) -> None:
    """`results` has `probe`'s columns after `encoder`, and was judged on so many `words`."""
    figure = layers_figure(results, words)
    contents = [csv_bytes(results), layers_latex(results).encode(), pdf_bytes(figure)]
    replace(folder, _WRITTEN, dict(zip(FILES, [*contents, png_bytes(figure, 300)], strict=True)))
