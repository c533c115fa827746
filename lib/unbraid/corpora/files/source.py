"""A file being read: what its user has stated, and the account of its rows."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.text import HALF_CHARACTER, visible
from unbraid.runtime.errors import InputError

EMPTY = "empty row"
ABOVE_TABLE = "above the table"
_LINES_SHOWN = 5

Records = Iterator[tuple[int, Any]]  # JSON values, each with its line or its number


class Row(NamedTuple):
    """Cells are text without surrounding spaces; those of a record are its values, or None."""

    line: int
    cells: list[Any]


@dataclass
class Summary:
    """Every row is either kept, or skipped for a stated reason.

    `lines` has the first few places of each reason; `unit` says whether they count lines.
    """

    path: str = ""
    format: str = ""
    kept: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unit: str = "line"

    @property
    def read(self) -> int:
        return self.kept + sum(self.skipped.values())

    def skip(self, reason: str, line: int) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1
        if self.skipped[reason] <= _LINES_SHOWN:
            self.lines.setdefault(reason, []).append(line)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def as_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in asdict(self).items() if name != "path"}
        return {"format": self.format, "read": self.read} | own

    def __str__(self) -> str:
        parts = [
            f"{self.path} ({self.format}): read {self.read:,}, kept {self.kept:,}, "
            f"skipped {self.read - self.kept:,}."
        ]
        for reason, count in self.skipped.items():
            places = ", ".join(map(str, self.lines[reason])) + ", ..." * (count > _LINES_SHOWN)
            parts.append(f"  {count:,} {reason} ({self.unit}{'s' * (count > 1)} {places})")
        return "\n".join([*parts, *(f"  {note}" for note in self.notes)])


@dataclass(frozen=True)
class Source:
    path: FilePath
    options: ReadOptions = field(default_factory=ReadOptions)
    summary: Summary = field(default_factory=Summary)
    limits: Limits = LIMITS
    rows_before: int = 0  # in earlier files of a folder, so that numbered ids stay distinct

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.summary.unit} {line}: {cause}")

    def note(self, text: str) -> None:
        self.summary.note(f"{self.path}: {text}")

    def text(self, line: int, value: object) -> str:
        """A single value as text; nothing for a missing one."""
        if isinstance(value, str):
            if not value.isascii() and HALF_CHARACTER.search(value):
                raise self.error(line, "a \\u escape gives only half of a character.")
            return visible(value) or value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, list | dict | bytes):
            raise self.error(
                line,
                f"{ascii(value)[:60]} is where text should be. Flatten the records, or choose "
                "other keys with --text-column or --term-column.",
            )
        return json.dumps(value) if isinstance(value, bool) else str(value)
