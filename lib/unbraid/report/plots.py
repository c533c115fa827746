"""Plots of curves and matrices."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from unbraid.report.style import colour, panels, styled


@styled
def curves(
    histories: Mapping[str, pd.DataFrame], x: str, x_label: str, measures: Mapping[str, str]
) -> Figure:
    """A panel for each measure (column to axis label), with a line for each model."""
    figure, axes = panels(len(measures), size=(min(10, 5.5 * len(measures)), 3.2))
    for ax, (measure, label) in zip(axes, measures.items(), strict=True):
        for name, history in histories.items():
            ax.plot(history[x], history[measure], "o-", color=colour(name), label=name, ms=3)
        ax.set(xlabel=x_label, ylabel=label)
    axes[0].legend(frameon=False)
    return figure


@styled
def heat_maps(
    tables: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str,
    unit: str,
    digits: int | None = 2,
) -> Figure:
    """Matrices side by side on one colour scale; with `digits`, each cell shows its value."""
    rows, columns = next(iter(tables.values())).shape
    width = min(10.5, 3.5 + 0.45 * columns * len(tables))
    figure, axes = panels(len(tables), size=(width, 2.1 + 0.3 * rows), sharey=True)
    top = max(float(np.nan_to_num(table.to_numpy(float)).max()) for table in tables.values())
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        sns.heatmap(
            table.astype(float),
            ax=ax,
            vmin=0,
            vmax=top if top > 0 else 1,
            cmap="Blues",
            cbar=False,
            annot=digits is not None,
            fmt=f".{digits}f",
            annot_kws={"size": 7},
            yticklabels=True,
        )
        ax.set(title=title, xlabel=x_label, ylabel=y_label if ax is axes[0] else "")
        ax.tick_params(axis="y", rotation=0)
        if digits is not None:
            ax.set_xticklabels(
                ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor"
            )
    figure.colorbar(axes[-1].collections[0], ax=axes, label=unit, shrink=0.8)
    return figure
