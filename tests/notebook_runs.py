"""A notebook run on `smoke` in this process, so that a test can call what it defines."""

import os
from contextlib import chdir, contextmanager
from pathlib import Path

import pandas as pd
import pytest

from unbraid.pipeline.finding import read_findings
from unbraid.settings.project import NOTEBOOKS


@contextmanager
def texts_shown():
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "unbraid.pipeline.export.display", lambda data, **_: shown.append(data["text/plain"])
        )
        yield shown


class Executed(dict):
    """The names that a notebook leaves, given a line for its parameters cell."""

    def __init__(self, name, folder, settings="settings = {}"):
        source = (NOTEBOOKS / f"{name}.py").read_text("utf-8")
        typed = f'profile = "smoke"\n{settings}\nout = {str(folder / "run")!r}'
        path = folder / "notebook.py"
        source = source.replace('profile = "quick"\nsettings = {}\nout = None', typed)
        path.write_text(source, "utf-8")
        with chdir(Path(os.environ["UNBRAID_STORE"]).parent):  # to borrow the cells of `smoke`
            self.texts = self.shows(compile(source, path, "exec"))
        self.results = pd.read_csv(folder / "run" / "results" / f"{name}.csv")
        self.finding = read_findings(folder / "run", [name])[name]

    def shows(self, code):
        """The text of each output of one more cell."""
        with texts_shown() as shown:
            exec(code, self)
        return shown
