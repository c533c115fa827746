"""`find`'s hits as a concordance: a line each, with the word in the centre."""

import pandas as pd

from unbraid.corpora.text import visible
from unbraid.syntax.search import Index, columns_wide


def _clipped(text: str, room: int) -> str:
    """The start of `text`, in exactly so many columns."""
    if columns_wide(text) > room:
        text = text[: 2 * room]
        while columns_wide(text) >= room:
            text = text[:-1]
        text += "…"
    return text + " " * (room - columns_wide(text))


def _shown(words: list[str]) -> str:
    return " ".join(visible(" ".join(words)).split())


def concordance(index: Index, hits: pd.DataFrame, width: int) -> str:
    """Each hit's line in the file, its score, and as much of its sentence as `width` allows."""
    rows: list[tuple[str, ...]] = [("line", "score", "", "", "")]
    for hit in hits.to_dict("records"):
        words, at = index.words(hit["index"]), hit["position"]
        parts = map(_shown, (words[:at], words[at : at + 1], words[at + 1 :]))
        rows.append((str(hit["line"]), f"{hit['score']:.2f}", *parts))
    number, middle = (max(columns_wide(row[column]) for row in rows) for column in (0, 3))
    middle = min(middle, width // 4)
    side = max(8, (width - number - middle - 12) // 2)
    return "\n".join(
        f"{line:>{number}} {score:>5}  {_clipped(left[::-1], side)[::-1]}  "
        f"{_clipped(word, max(middle, 1))}  {_clipped(right, side)}".rstrip()
        for line, score, left, word, right in rows
    )
