import os
import re
import subprocess
import sys
import zipfile

import pytest
import yaml

import unbraid
from unbraid.settings.project import CHECKOUT, notebook_names

USE = f"""
import sys, unbraid
from unbraid.settings.project import CHECKOUT, notebook_names
assert CHECKOUT is None and notebook_names() == {notebook_names()!r} and "torch" not in sys.modules
print(*unbraid.load("role_vae").reconstruct(["a small tree"]))
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(unpacked, command, tmp_path):
    path = {"PYTHONPATH": str(unpacked)}
    used = subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, env=os.environ | path)
    assert used.strip() == b"a small tree"
    result = command("run", "smoke", "--only", "00", cwd=tmp_path, **path)
    assert result.returncode == 0, result.stderr
    assert "<em>Not run.</em>" in (tmp_path / "outputs/smoke/book/00_overview.html").read_text(
        "utf-8"
    )


@pytest.mark.slow
def test_a_researchers_own_vae_reaches_table_4_with_no_checkout(unpacked, command, tmp_path):
    page = (CHECKOUT / "docs" / "library.md").read_text("utf-8")
    (own := tmp_path / "own").mkdir()
    (own / "mine.py").write_text(re.findall(r"```python\n(# mine.py.*?)```", page, re.S)[0])
    (own / "mine.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    words = "run own/mine.yaml --profile smoke --only 05 --out run"
    result = command(*words.split(), cwd=tmp_path, PYTHONPATH=str(unpacked))
    assert result.returncode == 0, result.stderr
    tables = [path.read_text("utf-8") for path in (tmp_path / "run/tables").glob("05_*.csv")]
    assert any("published" in table and ",free_bits,0." in table for table in tables)


def test_the_citation_has_this_version_and_both_papers():
    citation = yaml.safe_load((CHECKOUT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == unbraid.__version__
    first_authors = [paper["authors"][0]["family-names"] for paper in citation["references"]]
    assert first_authors == ["Carvalho", "Ravfogel"]
