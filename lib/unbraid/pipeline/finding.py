"""A notebook's answer, as `run.finding` saves it beside the results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json
from unbraid.settings.project import notebook_names


class Claim(BaseModel):
    """What a paper says, beside what a run finds."""

    source: str
    claim: str
    published: str
    found: str
    verdict: str
    value: float | None  # the figure behind the verdict


def by_size(gain: float, published: float) -> str:
    """The verdict on a gain that was measured on other models or data than the published one."""
    share = gain / published
    return "replicated" if share >= 0.5 else "in part" if share > 0 else "not replicated"


class Bar(BaseModel):
    model: str  # which gives its colour
    label: str
    value: float
    low: float | None = None
    high: float | None = None


class Panel(BaseModel):
    title: str
    form: str
    bars: list[Bar]

    @classmethod
    def of(
        cls, title: str, form: str, values: pd.Series | pd.DataFrame, labels: Mapping[str, str]
    ) -> "Panel":
        table = values.to_frame("value") if isinstance(values, pd.Series) else values
        bars = []
        for name, row in table.filter(list(Bar.model_fields)).dropna(subset="value").iterrows():
            named = {"model": str(name), "label": labels.get(str(name), str(name))}
            bars.append(Bar.model_validate(named | dict(row.dropna())))
        return cls(title=title, form=form, bars=bars)


class Finding(BaseModel):
    headline: str
    sentences: Sequence[str]
    panels: Sequence[Panel]
    caption: str
    claims: Sequence[Claim]

    @property
    def text(self) -> str:
        return " ".join([f"**{self.headline}**", *filter(None, self.sentences)])


def finding_file(notebook: str) -> str:
    """Its path in a run's folder."""
    return f"results/{notebook}.json"


def read_findings(folder: Path, names: Sequence[str] = ()) -> dict[str, Finding]:
    """Those that the notebooks have saved, by the notebooks' names."""
    found = {}
    for name in names or notebook_names():
        if (path := folder / finding_file(name)).exists():
            try:
                found[name] = Finding.model_validate(read_json(path))
            except (OSError, ValueError):
                raise InputError(f"{path} is damaged. Run {name} again.") from None
    return found
