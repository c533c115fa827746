"""One look for every figure: a colour-blind-safe palette, and one colour for each model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unbraid.pipeline.loading import KINDS

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY, GREY = "#D55E00", "#56B4E9", "#7F7F7F"

PALETTE = {"blue": BLUE, "orange": ORANGE, "green": GREEN, "pink": PINK, "red": RED, "sky": SKY}
PALETTE |= {"grey": GREY, "black": "#000000"}


def _declared() -> dict[str, str]:
    """Each kind of model says which colour is its own."""
    models = (model for family in KINDS.values() for model in family.values())
    return {model.kind: PALETTE.get(model.colour, model.colour) for model in models}


# With those of the rivals and variants that are no class of their own.
MODEL_COLOURS = _declared() | {
    "dsr_vae (separate)": RED,
    "define": GREEN,
    "variants": RED,
    "distilled": RED,
    "syntax": RED,
    "meaning": GREEN,
    "random_start": "#000000",
    "as_published": "#000000",
    "lda": ORANGE,
    "pca": GREEN,
    "learned": PINK,
    "raw": BLUE,
    "full": BLUE,
    "random_projection": SKY,
}

P = ParamSpec("P")


def colour(model: str) -> str:
    """Baselines and controls are grey."""
    return MODEL_COLOURS.get(model) or _declared().get(model, GREY)


def named(results: pd.DataFrame) -> pd.DataFrame:
    """Results with a `name` column, which tells the two posteriors of `dsr_vae` apart."""
    separate = results.reindex(columns=["posterior"])["posterior"].isin(["separate"])
    return results.assign(name=results["model"].mask(separate, results["model"] + " (separate)"))


@contextmanager
def _look() -> Iterator[None]:
    ours = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with sns.axes_style("ticks"), sns.plotting_context("paper", 1.1), mpl.rc_context(ours):  # type: ignore[arg-type]
        yield


def styled(plot: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw in the project's look, with labels as plain text, leaving the user's settings alone."""

    @wraps(plot)
    def draw(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with _look():
            figure = plot(*args, **kwargs)
            figure.draw_without_rendering()  # tick labels are made on drawing
        return figure

    return draw


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (9, 3.2), sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=size, layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, sharey=sharey).flat)
