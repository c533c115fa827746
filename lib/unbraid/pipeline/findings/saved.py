"""A notebook's answer, as `run.finding` saves it beside the results."""

from collections.abc import Sequence
from pathlib import Path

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
    value: float  # the figure behind the verdict


class SavedFinding(BaseModel):
    headline: str
    sentences: Sequence[str]
    panels: dict[str, list[tuple[str, str, float]]]  # by title, each bar's model, label and value
    form: str
    caption: str
    claims: Sequence[Claim]


def finding_file(notebook: str) -> str:
    """Its path in a run's folder."""
    return f"results/{notebook}.json"


def read_findings(folder: Path, names: list[str] | None = None) -> dict[str, SavedFinding]:
    """Those that the notebooks have saved, by their two-digit numbers."""
    found = {}
    for name in names or notebook_names():
        if (path := folder / finding_file(name)).exists():
            try:
                found[name[:2]] = SavedFinding.model_validate(read_json(path))
            except (OSError, ValueError):
                raise InputError(f"{path} is damaged. Run {name} again.") from None
    return found
