"""Tidy results as tables."""

import pandas as pd

from unbraid.report.style import named


def wide(results: pd.DataFrame) -> pd.DataFrame:
    """Tidy results as a table of measure by model."""
    return (
        named(results).pivot_table("value", "metric", "name", sort=False).rename_axis(columns=None)
    )


def with_intervals(results: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    """A table of model by measure, as "mean ± half of the 95% interval"."""
    rows = named(results)
    margins = ((rows["high"] - rows["low"]) / 2).map(" ± {:.2f}".format).str.removesuffix(" ± nan")
    rows["text"] = rows["value"].map("{:.2f}".format) + margins
    table = rows.pivot(index="name", columns="metric", values="text")
    table = table.reindex(index=rows["name"].unique(), columns=metrics).fillna("")
    return table.rename_axis(index=None, columns=None)
