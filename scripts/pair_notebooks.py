"""Write each notebook's .ipynb from its .py source, without outputs and with stable cell ids."""

from pathlib import Path

import jupytext
import nbformat

for source in sorted((Path(__file__).parents[1] / "notebooks").glob("*.py")):
    notebook = jupytext.read(source)
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    nbformat.write(notebook, source.with_suffix(".ipynb"))
