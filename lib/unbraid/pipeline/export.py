"""Tables and figures, as files and as a notebook's outputs."""

import io
import json
import re
from base64 import b64encode
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBER = re.compile(r" *[+-][.,]?\d+([.,]\d+)*\.?([eE][+-]?\d+)?%? *", re.ASCII)


def _inert(value: object) -> object:
    runs = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if runs else value


def csv_bytes(table: pd.DataFrame, header: bool = True) -> bytes:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.map(_inert).rename(columns=_inert)
    return safe.to_csv(
        index=False, header=header, float_format="%.8g", lineterminator="\n"
    ).encode()


def png_bytes(figure: Figure, dpi: int = 100) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi, metadata={"Software": None})
    return buffer.getvalue()


def pdf_bytes(figure: Figure) -> bytes:
    """With TrueType fonts, as many venues refuse Type 3, and no date, so reruns are equal."""
    buffer = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()


Output = tuple[dict[str, Any], dict[str, Any]]  # data and metadata, each by MIME type


def publish(
    data: dict[str, Any],
    metadata: dict[str, Any] | None = None,
    place: str | None = None,
    update: bool = False,
) -> None:
    """Show an output. With `update`, it replaces the one that was shown in that `place`."""
    display(data, raw=True, metadata=metadata, display_id=place, update=update)


def markdown(text: str) -> dict[str, str]:
    return dict.fromkeys(["text/markdown", "text/plain"], text)


def figure_outputs(image: bytes, caption: str) -> list[Output]:
    picture = {"image/png": b64encode(image).decode(), "text/plain": "<figure>"}
    return [(picture, {"image/png": {"alt": escape(caption)}}), (markdown(f"*{caption}*"), {})]


def show_figure(image: bytes, caption: str) -> None:
    for output in figure_outputs(image, caption):
        publish(*output)


def cell(setting: object) -> object:
    """A setting's value as one cell of a table."""
    return json.dumps(setting, ensure_ascii=False) if isinstance(setting, list | dict) else setting
