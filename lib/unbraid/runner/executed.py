"""Executed notebooks on disk, and the cells that a user has added to them or edited there."""

import re
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from unbraid.report.book import read_notebook
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, write_bytes
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import notice

WIDGET = "application/vnd.jupyter.widget-view+json"


def _digest(cell: NotebookNode) -> str:
    return fingerprint(cell.source)[:6]


def is_users(cell: NotebookNode) -> bool:
    """The id of a cell of ours is its number, and any digest in it is that of its source."""
    return not re.fullmatch(rf"cell-\d+(-{_digest(cell)})?", cell.get("id", ""))


def tagged(cells: list[NotebookNode], tag: str) -> list[NotebookNode]:
    return [cell for cell in cells if tag in cell.metadata.get("tags", [])]


def write_notebook(notebook: NotebookNode, target: Path, users: Container[str] = ()) -> None:
    """Without its pairing, scratch paths and time stamps, and with its set-up folded away.

    The cells whose ids are in `users` stay as they are.
    """
    # Papermill's own cell would undo whatever a reader types in the parameters cell above it.
    for injected in tagged(notebook.cells, "injected-parameters"):
        values = injected.source.removeprefix("# Parameters\n").strip()
        tagged(notebook.cells, "parameters")[0].source = values
        notebook.cells.remove(injected)
    notebook.metadata.pop("jupytext", None)
    notebook.metadata.pop("widgets", None)
    for key in ("input_path", "output_path") if "papermill" in notebook.metadata else ():
        notebook.metadata.papermill[key] = target.name
    for number, cell in enumerate(cell for cell in notebook.cells if cell.id not in users):
        cell.id = f"cell-{number}-{_digest(cell)}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if "setup" in cell.metadata.get("tags", []):
            cell.metadata.jupyter = {"source_hidden": True}
        if cell.get("outputs"):  # a widget is nothing without its kernel
            cell.outputs = [each for each in cell.outputs if WIDGET not in each.get("data", {})]
    write_bytes(target, (nbformat.writes(notebook) + "\n").encode())


def set_aside_if_edited(path: Path) -> None:
    """Keep a copy of a notebook that is about to be replaced, if a cell of it is the user's."""
    with suppress(InputError):  # there is none, or it is damaged
        if any(is_users(cell) and cell.source for cell in read_notebook(path).cells):
            copy = path.parent / "edited" / f"{path.stem}-{checksum(path)[:8]}.ipynb"
            write_bytes(copy, path.read_bytes())
            notice(f"{path} had cells of yours. It is kept as {copy}")
