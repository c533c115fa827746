import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import unbraid


def test_help_and_import_need_no_torch():
    code = (
        "import sys, unbraid, unbraid.cli, unbraid.settings.profiles; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["smoke", "--set", "seed=1", "vae.latent_sise=3"], "vae.latent_size"),
        (["--only", "01", "99", "smoke"], "no notebook '99'"),
        (["absent.yaml"], "absent.yaml"),
    ],
)
def test_a_wrong_run_is_refused_before_any_work(arguments, message, command, tmp_path):
    result = command("run", *arguments, "--out", tmp_path / "run")
    assert result.returncode == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "words",
    [
        "run absent.yaml",
        "run smoke --set data.glossary=absent.csv",
        "run smoke --out file/absent",
        "compare absent absent",
        "render absent",
        "book absent",
        "rebuild-data absent",
        pytest.param("book " + "absent" * 50, id="a name too long"),
    ],
)
def test_a_missing_file_or_folder_is_one_line(words, command, tmp_path):
    (tmp_path / "file").touch()
    result = command(*words.split(), cwd=tmp_path)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "absent" in line


def test_score_prints_what_the_function_returns(command, tmp_path):
    rng = np.random.default_rng(0)
    factors = pd.DataFrame(rng.integers(3, size=(200, 2)), columns=["colour", "shape"])
    codes = factors.to_numpy() + rng.normal(scale=0.3, size=(200, 2))
    pd.DataFrame(codes).to_csv(tmp_path / "codes.csv", sep=";", decimal=",")
    factors.to_csv(tmp_path / "factors.csv", index=False)
    result = command("score", "codes.csv", "factors.csv", "--format", "csv", cwd=tmp_path)
    printed = pd.read_csv(io.StringIO(result.stdout), index_col=0)
    pd.testing.assert_frame_equal(printed, unbraid.score(codes, factors), atol=1e-5)
    for said in ("by position", "factors (2) are 'colour', 'shape'", f"numpy {np.__version__}"):
        assert said in result.stderr

    np.save(tmp_path / "short.npy", codes[:150])
    result = command("score", "short.npy", "factors.csv", cwd=tmp_path)
    assert result.returncode == 2
    assert "150" in result.stderr and "Traceback" not in result.stderr
