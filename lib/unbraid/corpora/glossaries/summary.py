"""The account of a read: every row is either kept, or skipped for a stated reason."""

from dataclasses import dataclass, field
from typing import Any

EMPTY = "empty row"
ABOVE_TABLE = "above the table"
NO_TEXT = "no definition"

_LINES_SHOWN = 5


@dataclass
class Summary:
    """`lines` has the first few places of each reason; `unit` says whether they count lines."""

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
        return {
            "format": self.format,
            "read": self.read,
            "kept": self.kept,
            "skipped": dict(self.skipped),
            "lines": {reason: list(lines) for reason, lines in self.lines.items()},
            "unit": self.unit,
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        parts = [
            f"{self.path} ({self.format}): read {self.read:,}, kept {self.kept:,}, "
            f"skipped {self.read - self.kept:,}."
        ]
        for reason, count in self.skipped.items():
            places = ", ".join(map(str, self.lines[reason])) + ", ..." * (count > _LINES_SHOWN)
            parts.append(f"  {count:,} {reason} ({self.unit}{'s' * (count > 1)} {places})")
        return "\n".join([*parts, *(f"  {note}" for note in self.notes)])
