"""Views of a latent space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from unbraid.report.style import BLUE, RED, panels, styled

_QUALITY_TO_EVENT = LinearSegmentedColormap.from_list("differentia", [RED, "#8E6BB0", BLUE])


@styled
def projections_figure(points: Mapping[str, np.ndarray], event_share: pd.Series) -> Figure:
    """Each model's points, (definitions, 2). Those with no differentia are grey."""
    figure, axes = panels(len(points), size=(min(11, 1 + 3.2 * len(points)), 3.1))
    known = event_share.notna().to_numpy()
    style: Any = {"s": float(np.clip(12_000 / len(known), 1.5, 12)), "linewidths": 0}
    for ax, (name, xy) in zip(axes, points.items(), strict=True):
        ax.scatter(xy[~known, 0], xy[~known, 1], color="#CCCCCC", **style)
        drawn = ax.scatter(
            xy[known, 0],
            xy[known, 1],
            c=event_share[known],
            cmap=_QUALITY_TO_EVENT,
            vmin=0,
            vmax=1,
            **style,
        )
        ax.set(title=name, xticks=[], yticks=[], xlabel="first component")
    axes[0].set_ylabel("second component")
    figure.colorbar(drawn, ax=axes, ticks=[0, 0.5, 1]).set_ticklabels(["quality", "both", "event"])
    return figure
