"""What stands in a list of texts where none could be written."""

from typing import Self


class Missing(str):
    """An empty text, and so false, with the `reason` for it."""

    reason: str

    def __new__(cls, reason: str) -> Self:
        self = super().__new__(cls)
        self.reason = reason
        return self

    def __repr__(self) -> str:
        return f"Missing({self.reason!r})"
