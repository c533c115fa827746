"""`unbraid.render`: new prose and imports for executed notebooks, with nothing computed again.

An output is kept only while the code that made it is the same. Comments, layout, the paths that
names are imported by, and the wording of sentences and captions are no part of that code.
Cells tagged `redrawn` read nothing but the results files, and are simply run again.
A cell that a user has added or edited stays as it is.
"""

import ast
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from uuid import uuid4

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_output

from unbraid.pipeline.export import Output, gathered
from unbraid.pipeline.run import Page
from unbraid.report.book import read_notebook
from unbraid.report.display import source_block
from unbraid.runner.executed import REDRAWN, is_users, write_notebook
from unbraid.runtime.errors import InputError
from unbraid.settings.project import NOTEBOOKS, select_notebooks

_WORDING = {"say": 0, "run.figure": 2}  # the argument of each call that is prose
_IMPORTS = (ast.Import, ast.ImportFrom)
Template = list[str | ast.FormattedValue]


class _Stale(Exception):
    """The outputs cannot be had without a run."""


class _Code(ast.NodeTransformer):
    """A cell's code, with each imported name replaced by its object, and the prose set apart."""

    def __init__(self, cell: NotebookNode, imported: dict[str, object]) -> None:
        self.cell, self.imported = cell, imported
        self.templates: list[Template] = []
        self.shown: list[list[object]] = []  # the arguments of each `show_source`
        body = ast.parse(cell.source).body
        exec(ast.unparse(ast.Module([n for n in body if isinstance(n, _IMPORTS)], [])), imported)
        self.dump = [ast.dump(self.visit(n)) for n in body if not isinstance(n, _IMPORTS)]

    def _meaning(self, node: ast.AST, through: tuple[type, ...] = (ModuleType,)) -> object:
        if isinstance(node, ast.Attribute):
            owner = self._meaning(node.value, through)
            return getattr(owner, node.attr, None) if isinstance(owner, through) else None
        return self.imported.get(node.id) if isinstance(node, ast.Name) else None

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        meaning = self._meaning(node)
        return self.generic_visit(node) if meaning is None else ast.Name(f"_{id(meaning)}")

    visit_Attribute = visit_Name

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        if name == "show_source":
            self.shown.append([self._meaning(each, (ModuleType, type)) for each in node.args])
        self.generic_visit(node)
        place = _WORDING.get(name, len(node.args))
        for text in node.args[place : place + 1]:
            if isinstance(text, ast.JoinedStr | ast.Constant):
                parts: list = text.values if isinstance(text, ast.JoinedStr) else [text]
                self.templates.append(
                    [str(p.value) if isinstance(p, ast.Constant) else p for p in parts]
                )
                node.args[place] = ast.Constant("")
        return node


def _codes(cells: Sequence[NotebookNode]) -> list[_Code]:
    imported: dict[str, object] = {}
    try:
        found = [_Code(cell, imported) for cell in cells if cell.cell_type == "code"]
    except (ImportError, SyntaxError) as error:
        raise _Stale(f"its code cannot be read ({error})") from None
    return [code for code in found if code.dump]


def _spelt(template: Template, text: Callable[[str], str], value: Callable[[str], str]) -> str:
    return "".join(text(p) if isinstance(p, str) else value(ast.dump(p)) for p in template)


def _values(template: Template, written: str) -> dict[str, str] | None:
    """What stood in each field of a template, if `written` came from it."""
    greedy, lazy = (
        re.fullmatch(_spelt(template, re.escape, lambda _: field), written, re.DOTALL)  # noqa: B023
        for field in ("(.*)", "(.*?)")
    )
    if not (greedy and lazy and any(isinstance(part, str) for part in template)):
        return None
    fields = [ast.dump(part) for part in template if not isinstance(part, str)]
    readings = zip(fields, greedy.groups(), lazy.groups(), strict=True)
    return {field: one for field, one, other in readings if one == other}


def _reworded(written: str, old: _Code, new: _Code) -> str:
    found = set()
    for before, after in zip(old.templates, new.templates, strict=True):
        if _spelt(before, str, str) != _spelt(after, str, str):
            if not any(isinstance(part, str) for part in before):
                raise KeyError(written)
            if (values := _values(before, written)) is not None:
                found.add(_spelt(after, str, values.__getitem__))
        elif _values(before, written) is not None:
            found.add(written)
    if len(found) > 1:
        raise KeyError(written)
    return found.pop() if found else written


def _carry(old: _Code, new: _Code) -> None:
    """Give the new cell the old one's outputs, in its own words and with today's shown source."""
    new.cell.outputs, new.cell.execution_count = old.cell.outputs, old.cell.execution_count
    sources, image = iter(new.shown), None
    for output in new.cell.outputs:
        text = output.get("data", {}).get("text/markdown")
        if text is not None:
            if image:
                text = _reworded(text[1:-1], old, new)
                image["alt"], text = escape(text), f"*{text}*"
            elif text.startswith("```python\n"):
                parts = next(sources, [None])
                text = text if None in parts else source_block(*parts)
            else:
                text = _reworded(text, old, new)
            output.data.update(dict.fromkeys(["text/markdown", "text/plain"], text))
        image = output.get("metadata", {}).get("image/png")


def _redraw(cells: Sequence[NotebookNode], page: Page) -> None:
    outputs, names, ends = dict[str, Output](), {"run": page}, [0]
    token = gathered.set(outputs)
    try:
        for cell in cells:
            exec(cell.source, names)
            ends.append(len(outputs))
    finally:
        gathered.reset(token)
    shown = [new_output("display_data", data, metadata=more) for data, more in outputs.values()]
    for cell, (start, end) in zip(cells, pairwise(ends), strict=True):
        cell.outputs = shown[start:end]


def _rendered(executed: NotebookNode, page: Page) -> NotebookNode:
    def tagged(cells: list[NotebookNode], tag: str) -> list[NotebookNode]:
        return [cell for cell in cells if tag in cell.metadata.get("tags", [])]

    cells = jupytext.read(NOTEBOOKS / f"{page.notebook}.py").cells
    injected = tagged(executed.cells, "injected-parameters")
    apart = injected + tagged(executed.cells, REDRAWN) + tagged(cells, REDRAWN)
    before, after = (
        _codes([c for c in each if c not in apart]) for each in (executed.cells, cells)
    )
    if len(before) != len(after):
        raise _Stale("a cell of code was added or taken out")
    for old, new in zip(before, after, strict=True):
        which = f"the cell that ends {new.cell.source.splitlines()[-1].strip()!r}"
        if old.dump != new.dump:
            raise _Stale(f"the code of {which} has changed")
        try:
            _carry(old, new)
        except KeyError:
            raise _Stale(f"a sentence in {which} needs a value that its output lacks") from None
    _redraw(tagged(cells, REDRAWN), page)
    place = cells.index(tagged(cells, "parameters")[0]) + 1
    executed.cells = [*cells[:place], *injected, *cells[place:]]
    for count, cell in enumerate((c for c in executed.cells if c.cell_type == "code"), start=1):
        for each in [cell, *cell.outputs]:
            if "execution_count" in each:
                each.execution_count = count
    return executed


def _render_file(path: Path, page: Page) -> None:
    """The user's cells keep their places among those that surround them."""
    notebook = read_notebook(path)
    before = notebook.cells
    notebook.cells = [cell for cell in before if not is_users(cell)]
    after = _rendered(notebook, page).cells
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
            _render_file(path, Page(path.stem, Path(folder)))
        except _Stale as cause:
            stale.append(f"\n  {path.stem}: {cause}.")
    if stale:
        raise InputError(f"These notebooks in {folder} have to be run again:{''.join(stale)}")
    return paths
