"""`@stored` and `run.finding`, from the cells of a notebook."""

import itertools
import json
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell

from unbraid import InputError
from unbraid.pipeline.finding import Claim, read_findings
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.stored import stored
from unbraid.syntax.settings import Encoding

CELL = '''
import numpy as np
from numpy import sqrt
from unbraid.pipeline.stored import stored

def twice(x, times=2):
    """Twice."""
    return times * x

def helper(x):
    return twice(sqrt(x))

@stored
def total(values, start=0):
    """The total."""
    return start + np.sum([helper(x) for x in values])  # of all
'''


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_STORE", str(tmp_path / "store"))
    return Run("08_triplet_distillation", "smoke", out=tmp_path / "run")


@pytest.fixture
def cell(run, monkeypatch):
    """Run a cell in IPython, and give the value of its last line."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell.instance()

    def execute(source):
        outcome = shell.run_cell(source)
        outcome.raise_error()
        return outcome.result

    yield execute
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    ("old", "new", "value", "computed"),
    [
        ("start + np.sum", "start - np.sum", -10, 2),
        ("twice(sqrt(x))", "twice(x)", 26, 2),
        ("times * x", "times + x", 9, 2),
        ("times=2", "times=3", 15, 2),
        ("start=0", "start=1", 11, 2),
        ("import sqrt", "import square as sqrt", 194, 2),
        ("The total.", "The sum.", 10, 1),
        ('"""Twice."""', "# Doubled.\n", 10, 1),
        ("# of all", "", 10, 1),
        ("times * x", "(times\n * x)", 10, 1),
    ],
)
def test_an_edit_of_code_computes_again_and_one_of_prose_does_not(
    run, cell, old, new, value, computed
):
    assert cell(CELL + "total([4, 9])") == 10 and old in CELL
    assert cell(CELL.replace(old, new) + "total(values=[4, 9])") == value
    assert len(run.store.computed) == computed


def test_a_helper_that_is_redefined_in_a_later_cell_counts(cell):
    cell(CELL + "total([4, 9])")
    assert cell("def twice(x):\n    return 0\ntotal([4, 9])") == 0


def test_a_helper_in_a_file_of_the_users_counts(cell, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    source = "import own_helpers\n@stored\ndef f():\n    return own_helpers.g()\nf()"
    for value in (1, 22):
        (tmp_path / "own_helpers.py").write_text(f"N = {value}\ndef g():\n    return N\n")
        assert cell(CELL + source) == 1  # Python imports a file once
    del sys.modules["own_helpers"]
    assert cell(source) == 22
    del sys.modules["own_helpers"]


def test_a_function_with_no_source_counts_by_its_code(run):
    for value in (1, 2, 1):
        exec(f"@stored\ndef f():\n    return {value}", names := {"stored": stored})
        assert names["f"]() == value
    assert len(run.store.computed) == 2


def test_the_stores_version_counts(run, cell, monkeypatch):
    cell(CELL + "total([4])")
    monkeypatch.setattr("unbraid.runtime.store.STORE_VERSION", 0)
    cell("total([4])")
    run.finish(tidy({"a": 1}, model="m"))
    record = json.loads((run.folder / "run.json").read_text())["notebooks"][run.notebook]
    assert [name.partition("/")[0] for name in record["computed"]] == ["total", "total"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("n = 1\n@stored\ndef f():\n    return n", "f reads the global `n`"),
        ("n = [1]\n@stored\ndef f():\n    return [n for _ in 'ab']", "the global `n`"),
        ("n = 1\ndef g():\n    return n\n@stored\ndef f():\n    return g()", "g reads the global"),
        ("get = {}.get\n@stored\ndef f():\n    return get(1)", "the global `get`"),
        ("def h(n):\n    def g():\n        return n\n    return g\nf = stored(h(1))", "reads `n`"),
        ("f = stored(lambda: 1)", "with `def`"),
        ("@stored\ndef f(x=object()):\n    return 1", "whether a object has changed"),
        ("@stored\ndef f():\n    return {1: 2}", "cannot keep this dict"),
    ],
)
def test_what_a_key_could_not_follow_is_refused(cell, source, cause):
    with pytest.raises(InputError, match=cause):
        cell(f"{CELL}{source}\nf()")


@stored
def nothing(value):
    return None


@stored
def same(value):
    return value


def linear(seed):
    torch.manual_seed(seed)
    return torch.nn.Linear(2, 2)


def unlike_values():
    table = pd.DataFrame({"a": [1, 2], "words": [["x"], ["y", "z"]], "text": ["p", None]})
    tables = [table, table[::-1], table.rename(columns={"a": "b"}), table.set_axis([5, 6])]
    tables += [table.assign(words=[["x", "y"], ["z"]]), table.assign(text=["p", "None"])]
    large = np.zeros(5000)
    arrays = [large, large.reshape(50, 100), large.astype(int), np.eye(1, 5000, 2500)[0]]
    simple = [1, 1.0, True, "1", None, "", [1, 2], [2, 1], {1: 2}, {"1": 2}, {1, 2}, table["a"]]
    others = [linear(0), linear(1), torch.ones(2).bfloat16(), np.sqrt, np.square, same, linear]
    return [*tables, *arrays, *simple, *others, Encoding(), Encoding(layers=(1,))]


def test_arguments_count_by_their_content(run):
    for value in itertools.chain(unlike_values(), unlike_values()):
        nothing(value)
    assert len(run.store.computed) == len(unlike_values())


def test_a_file_and_a_models_folder_count_by_what_is_in_them(run, tmp_path):
    (folder := tmp_path / "model").mkdir()
    (folder / "config.json").write_text("{}")
    for weights in ("a", "bb", "bb"):
        (folder / "model.safetensors").write_text(weights)
        for value in (str(folder), Encoding(model=str(folder)), folder / "model.safetensors"):
            nothing(value)
    assert len(run.store.computed) == 6


def test_a_result_comes_back_as_it_was(run):
    table = pd.DataFrame({"a": [0.5, np.nan], "b": ["x", "y"]}, index=[3, 1])
    for _ in range(2):
        pd.testing.assert_frame_equal(same(table), table)
        assert same(np.ones((2, 3), np.float32)).dtype == np.float32
        assert same({"share": np.float32(0.5), "words": ["é"]}) == {"share": 0.5, "words": ["é"]}


def test_a_finding_is_saved_with_its_bars_and_claims(run):
    claim = Claim(source="A", claim="B", published="1", found="2", verdict="replicated", value=2)
    ranged = pd.DataFrame({"value": 3, "low": 2, "high": [4, np.nan], "model": "vae"}, ["a", "b"])
    bars = {"Right": pd.Series({"raw": 0.25, "lda": 0.5, "pca": np.nan}), "Ranged": ranged}
    options = {"labels": {"raw": "before"}, "form": [".0%", ".1f"], "claims": [claim]}
    run.finding("Yes.", "", "It gets 50%.", bars=bars, **options)
    found = read_findings(run.folder)[run.notebook]
    assert found.text == "**Yes.** It gets 50%." and found.claims == [claim]
    first, second = found.panels
    assert [(b.label, b.value) for b in first.bars] == [("before", 0.25), ("lda", 0.5)]
    assert [(b.model, b.high) for b in second.bars] == [("vae", 4), ("vae", None)]
    assert (first.form, second.form) == (".0%", ".1f")

    (run.folder / "results" / f"{run.notebook}.json").write_text("{}")
    with pytest.raises(InputError, match=r"distillation\.json is damaged"):
        read_findings(run.folder)
