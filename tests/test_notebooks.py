import json
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import jupytext
import nbformat
import pandas as pd
import papermill
import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

import unbraid
from unbraid.settings.project import CHECKOUT, NOTEBOOKS, PARAMS, notebook_names

every_notebook = pytest.mark.parametrize("name", notebook_names())


@pytest.fixture(scope="module")
def smoke(command, shared):
    """The folder of one `unbraid run smoke`, made where another "python3" kernel is installed.

    All workers share it, so that one which steals a test does not run it again.
    """
    folder, decoy = shared / "outputs" / "smoke", shared / "kernels" / "python3" / "kernel.json"
    decoy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(shared / "lock"):
        if not (folder / "book").exists():
            spec = {"argv": ["false"], "display_name": "x", "language": "python"}
            decoy.write_text(json.dumps(spec))
            result = command("run", "smoke", cwd=shared, JUPYTER_PATH=str(shared))
            assert result.returncode == 0, result.stderr
    return folder


def record(folder):
    return json.loads((folder / "run.json").read_text())


@every_notebook
def test_the_pair_is_in_sync_and_has_no_outputs(name):
    source = jupytext.read(NOTEBOOKS / f"{name}.py")
    twin = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)

    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in notebook.cells]

    assert content(twin) == content(source), "run `make notebooks`"
    assert twin.metadata.kernelspec.name == "python3"
    assert not any(cell.get("outputs") for cell in twin.cells)
    parameters = [
        cell.source for cell in twin.cells if "parameters" in cell.metadata.get("tags", [])
    ]
    assert parameters == ['profile = "quick"\nsettings = {}\nout = None']


@every_notebook
def test_runs_cleanly_on_smoke(name, smoke):
    path = smoke / "notebooks" / f"{name}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)
    outputs = [output for cell in code for output in cell.outputs]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert "jupytext" not in notebook.metadata
    assert [cell.source for cell in code if "profile = " in cell.source] == [
        'profile = "smoke"\nsettings = {}\nout = None'  # once, so that what is typed there holds
    ]
    answer, picture, _ = code[0].outputs
    assert answer.data["text/markdown"].startswith("**")
    assert "image/png" in picture.data
    assert not any(str(local) in path.read_text() for local in (CHECKOUT, smoke.parent.parent))
    results = pd.read_csv(smoke / "results" / f"{name}.csv")
    assert list(results.columns[:4]) == ["model", "metric", "value", "seed"]
    assert results[["model", "metric", "value"]].notna().all().all()
    assert record(smoke)["notebooks"][name]["seconds"] > 0


def test_the_runs_models_load(smoke):
    folders = sorted((smoke / "models").glob("autoencoding-*"))
    assert {unbraid.load(folder).kind for folder in folders} >= {"vae", "dsr_vae", "cvae"}
    named = [
        "autoencoding-vae-wordnet-z8-seed0",
        "defining-flan_t5-wordnet-seed0",
    ]  # as in the docs
    assert all((smoke / "models" / name).is_dir() for name in named)


def test_the_run_leaves_a_book_with_every_formula_set_and_every_claim_judged(smoke):
    for name in notebook_names():
        page = BeautifulSoup((smoke / "book" / f"{name}.html").read_text("utf-8"), "html.parser")
        assert not any("\\" in formula.text for formula in page.find_all("math"))
        assert not any("$" in text for each in page.select("main > p") for text in each.strings)
        assert (smoke / "tables" / f"{name}_1.tex").exists()
    figures = smoke / "figures"
    assert {path.stem for path in figures.glob("*.png")} == {p.stem for p in figures.glob("*.pdf")}
    overview = pd.read_csv(smoke / "results" / "00_overview.csv").set_index("metric")
    assert overview.loc["notebooks_read", "value"] == len(notebook_names()) - 1
    assert set(overview["model"]) == {"unbraid", "Carvalho et al.", "Ravfogel et al."}


def test_a_second_run_computes_nothing(smoke, command, tmp_path):
    shutil.copytree(smoke / "cells", tmp_path / "cells")
    result = command("run", "smoke", "--only", "05", "--out", tmp_path)
    assert result.returncode == 0 and "cells to run" not in result.stdout
    assert record(tmp_path)["notebooks"]["05_metrics"]["computed"] == []
    results = Path("results") / "05_metrics.csv"
    assert (tmp_path / results).read_text() == (smoke / results).read_text()


def test_an_experiment_runs_by_the_command_and_by_papermill_and_is_compared(
    smoke, command, tmp_path
):
    file, ours, plain = (
        PARAMS / "02_vaes" / "true_bound.yaml",
        tmp_path / "ours",
        tmp_path / "plain",
    )
    result = command("run", file, "--profile", "smoke", "--out", ours)
    assert result.returncode == 0, result.stderr
    assert list(record(ours)["notebooks"]) == ["02_vaes"]

    arguments = [NOTEBOOKS / "02_vaes.ipynb", "out.ipynb", "-f", file, "-p", "profile", "smoke"]
    arguments += ["-p", "out", "plain"]
    subprocess.run([sys.executable, "-m", "papermill", *arguments], cwd=tmp_path, check=True)
    first, second = (pd.read_csv(each / "results" / "02_vaes.csv") for each in (ours, plain))
    assert first.equals(second) and set(first["vae.kl_weight"]) == {1}
    model = unbraid.load(next((plain / "models").iterdir()))
    expected = record(smoke)["settings"]["vae"] | {"kl_weight": 1}
    assert model.settings.but(posterior="joint").model_dump() == expected

    result = command("compare", ours, smoke, "--metric", "kl", "--out", tmp_path / "both")
    assert result.returncode == 0 and (tmp_path / "both" / "02_vaes.png").exists(), result.stderr
    settings = pd.read_csv(tmp_path / "both" / "settings.csv", index_col=0).T.to_dict("list")
    assert settings == {"vae.kl_weight": [1, 0.1]}
    kl = pd.read_csv(tmp_path / "both" / "results.csv")
    assert list(kl["ours"]) == pytest.approx(list(first.loc[first["metric"] == "kl", "value"]))
    assert len(kl) == 3 and kl["ours"].sum() < kl[smoke.name].sum()  # a few steps: each is noisy


def test_notebooks_side_by_side_give_the_same_results(smoke, command, tmp_path):
    names = ["01_data", "02_vaes", "03_cvae"]
    both = ("--set", "cluster.side_by_side=true", "cluster.memory_gb=0.1")
    result = command("run", "smoke", "--only", *names, "--out", tmp_path, *both)
    assert result.returncode == 0, result.stderr
    assert "at a time" in result.stdout or joblib.cpu_count() == 1
    for results in (Path("results") / f"{name}.csv" for name in names):
        assert (tmp_path / results).read_text() == (smoke / results).read_text()


def test_in_jupyter_a_wrong_setting_is_one_message(tmp_path):
    settings = {"profile": "smoke", "settings": {"vae.latent_sise": 3}}
    with pytest.raises(papermill.PapermillExecutionError) as raised:
        papermill.execute_notebook(NOTEBOOKS / "cell.ipynb", tmp_path / "out.ipynb", settings)
    assert raised.value.traceback == [
        "InputError: Unknown setting 'vae.latent_sise'. Did you mean 'vae.latent_size'?"
    ]


def test_an_error_inside_a_notebook_is_one_message(command, tmp_path):
    (tmp_path / "empty").mkdir()
    result = command(
        *("run", "smoke", "--only", "02", "--set", "vae.pretrained=empty", "--out", "run"),
        cwd=tmp_path,
    )
    assert result.returncode == 2
    assert (
        result.stderr.strip() == "unbraid: 02_vaes: The model folder empty has no tokenizer.json."
    )
