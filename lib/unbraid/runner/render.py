"""`unbraid.render`: new Markdown and shown source for executed notebooks, with no run.

An output is kept only while the code that made it is the same, but for comments and layout.
A cell that a user has added or edited stays as it is.
"""

import ast
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any
from uuid import uuid4

import jupytext
from nbformat import NotebookNode

from unbraid.pipeline.export import markdown
from unbraid.report.book import read_notebook
from unbraid.report.display import source_block
from unbraid.runner.executed import is_users, tagged, write_notebook
from unbraid.runtime.errors import InputError
from unbraid.settings.project import NOTEBOOKS, select_notebooks


class _Stale(Exception):
    """The outputs cannot be had without a run."""


def _show_present_source(cell: NotebookNode, imported: dict[str, Any]) -> None:
    """`imported` gathers the names that the cells so far have imported."""
    outputs = [o for o in cell.outputs if o.get("data", {}).get("text/markdown", "")[:3] == "```"]
    for node in ast.parse(cell.source).body:
        code = ast.unparse(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            exec(code, imported)
        elif code.startswith("show_source(") and outputs:
            output = outputs.pop(0)
            with suppress(NameError):  # it shows something of the notebook's own
                output.data = markdown(eval(code, imported | {"show_source": source_block}))


def _rendered(executed: list[NotebookNode], name: str) -> list[NotebookNode]:
    cells, imported = jupytext.read(NOTEBOOKS / f"{name}.py").cells, dict[str, Any]()
    for ran in tagged(executed, "parameters"):
        tagged(cells, "parameters")[0].source = ran.source
    before, after = ([c for c in each if c.cell_type == "code"] for each in (executed, cells))
    if len(before) != len(after):
        raise _Stale("a cell of code was added or taken out")
    for old, new in zip(before, after, strict=True):
        try:
            if ast.dump(ast.parse(old.source)) != ast.dump(ast.parse(new.source)):
                end = new.source.splitlines()[-1].strip()
                raise _Stale(f"the code of the cell that ends {end!r} has changed")
            new.outputs, new.execution_count = old.outputs, old.execution_count
            _show_present_source(new, imported)
        except (AttributeError, ImportError, SyntaxError) as error:
            raise _Stale(f"its code cannot be read ({error})") from None
    return cells


def _render_file(path: Path) -> None:
    """The user's cells keep their places among those that surround them."""
    notebook = read_notebook(path)
    before = notebook.cells
    after = _rendered([cell for cell in before if not is_users(cell)], path.stem)
    old, new = ([cell.source for cell in each] for each in (before, after))
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    notebook.cells, users = [], set()
    for _, start, end, first, last in blocks:
        ours = after[first:last]
        for cell in before[start:end]:
            if is_users(cell):
                if cell.id.startswith("cell-"):
                    cell.id = uuid4().hex  # it was edited, and its original takes the old id
                users.add(cell.id)
                notebook.cells.append(cell)
            elif ours:
                notebook.cells.append(ours.pop(0))
        notebook.cells += ours
    write_notebook(notebook, path, users)


def render(folder: Path | str, only: Sequence[str] = ()) -> list[Path]:
    """Bring a run's executed notebooks up to date with their sources, and give their paths.

    Those whose code has changed are left as they are, and named in an `InputError` at the end.
    """
    paths = [Path(folder) / "notebooks" / f"{name}.ipynb" for name in select_notebooks([*only])]
    paths, stale = [path for path in paths if path.exists()], []
    if not paths:
        raise InputError(f"{folder} has no such executed notebooks. Give the folder of a run.")
    for path in paths:
        try:
            _render_file(path)
        except _Stale as cause:
            stale.append(f"\n  {path.stem}: {cause}.")
    if stale:
        raise InputError(f"These notebooks in {folder} have to be run again:{''.join(stale)}")
    return paths
