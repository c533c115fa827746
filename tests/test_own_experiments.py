"""What holds for every notebook as it runs on `smoke`. test_notebook_NN.py has the rest."""

import ast
import re

import jupytext
import pytest
from notebook_runs import Executed

from unbraid.settings.project import NOTEBOOKS, notebook_names

pytestmark = pytest.mark.parametrize("name", notebook_names()[:-1])


def sources(name, kind):
    return [c.source for c in jupytext.read(NOTEBOOKS / f"{name}.py").cells if c.cell_type == kind]


def test_cells_are_short(name):
    assert max(len(code.splitlines()) for code in sources(name, "code")) < 25


def test_no_sentence_has_a_missing_number(name, executed):
    said = [executed(name).finding.text, executed(name).finding.caption]
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(said))


def test_everything_that_the_prose_suggests_runs(name, executed, tmp_path):
    prose, notebook = "\n".join(sources(name, "markdown")), executed(name)
    blocks = re.findall(r"```python\n(.*?)\n```", prose.partition("Things to try")[2], re.S)
    assert blocks and "--set" not in prose
    for code in blocks:
        if code.startswith("settings = "):
            assert not Executed(name, tmp_path, code).results.equals(notebook.results)
        else:
            assert notebook.shows(code)
    (typed,) = re.findall(r"`settings = (.*?)`", prose)
    changes, run = ast.literal_eval(typed), notebook["run"]
    assert run.but(changes).settings != run.settings
    read = re.search(r"This notebook reads the settings (.*?)\.\s", prose, re.S)[1]
    assert all(any(each.startswith(g) for g in re.findall("`(.+?)`", read)) for each in changes)
