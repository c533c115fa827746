"""Write each notebook's .ipynb from its .py source, without outputs and with stable cell ids."""

from pathlib import Path

import jupytext

from unbraid.runner.executed import write_notebook

for source in sorted((Path(__file__).parents[1] / "notebooks").glob("*.py")):
    write_notebook(jupytext.read(source), source.with_suffix(".ipynb"))
