"""outputs/laptop is what readers see: it must be current, and agree with the README."""

import re
import shutil

import jupytext
import nbformat
import pandas as pd
import pytest

import unbraid
from unbraid.corpora.contacts import has_contact_details
from unbraid.corpora.scores import read_codes_and_factors
from unbraid.pipeline.finding import by_size, read_findings
from unbraid.pipeline.sweep.cells import cells as sweep_cells
from unbraid.pipeline.sweep.codes import holds_codes, training_key
from unbraid.runner.sweep import is_finished
from unbraid.settings.profiles import plan
from unbraid.settings.project import CHECKOUT, NOTEBOOKS, notebook_names, parts

LAPTOP = CHECKOUT / "outputs" / "laptop"
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?%?")


@pytest.mark.parametrize("name", notebook_names())
def test_a_committed_notebook_is_current_clean_and_small(name):
    path = LAPTOP / "notebooks" / f"{name}.ipynb"
    cells = nbformat.read(path, as_version=4).cells
    own, source = (
        [c.source for c in each if "parameters" not in c.metadata.get("tags", [])]
        for each in (cells, jupytext.read(NOTEBOOKS / f"{name}.py").cells)
    )
    assert own == source
    kinds = {output.output_type for cell in cells for output in cell.get("outputs", [])}
    assert kinds <= {"display_data", "execute_result"} and path.stat().st_size < 2e6
    assert not re.search(r'[ "`](/tmp|/home|/root|/work|/Users)/', path.read_text("utf-8"))
    shown = [each.data.get("text/html", "") for cell in cells for each in cell.get("outputs", [])]
    pieces = re.split(r"<t[dh]|\n", re.sub("</?mark>", "", "".join(shown)))
    assert [*filter(has_contact_details, pieces)] == []


def texts(path):
    cells = nbformat.read(path, as_version=4).cells
    return [each.data.get("text/markdown") for cell in cells for each in cell.get("outputs", [])]


def test_the_committed_notebooks_show_the_present_source_and_open_with_their_answers(tmp_path):
    shutil.copytree(LAPTOP / "notebooks", tmp_path / "notebooks")
    for path in unbraid.render(tmp_path):
        assert texts(path) == texts(LAPTOP / "notebooks" / path.name), "make notebooks"
        answer, picture, _ = nbformat.read(path, as_version=4).cells[1].outputs
        assert answer.data["text/markdown"].startswith("**") and "image/png" in picture.data


def is_among(number, shown):
    """Whether it is one of them, rounded or as a percentage."""
    digits = len(number.rstrip("%").partition(".")[2])
    value = float(number.rstrip("%").replace(",", ""))
    return any(
        abs(each * scale - value) <= 0.551 / 10**digits for each in shown for scale in (1, 100)
    )


@pytest.mark.parametrize("name", notebook_names()[:-1])
def test_every_result_in_an_opening_stands_in_one_of_its_tables(name):
    cells = nbformat.read(LAPTOP / "notebooks" / f"{name}.ipynb", as_version=4).cells
    outputs = [each.data for cell in cells for each in cell.get("outputs", [])]
    tables = " ".join(o["text/plain"] for o in outputs if "<table" in o.get("text/html", ""))
    shown = [float(n.replace(",", "")) for n in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", tables)]
    results = [n for n in NUMBER.findall(read_findings(LAPTOP)[name].text) if set(n) & set(".%")]
    assert [n for n in results if not is_among(n, shown) and n != "95%"] == []


def test_the_readmes_findings_have_the_numbers_of_the_notebooks_that_they_link_to():
    readme, found = (CHECKOUT / "README.md").read_text("utf-8"), read_findings(LAPTOP)
    assert list(found) == notebook_names()
    items = re.split(r"\n\d\. ", readme.partition("## What we found")[2].partition("\n## ")[0])[1:]
    assert len(items) > 5
    for item in items:
        answers = " ".join(found[name].text for name in re.findall(r"notebooks/(\w+)", item))
        numbers = NUMBER.findall(re.sub(r"\[.*?\]\(.*?\)", "", item))
        assert numbers and set(numbers) <= set(NUMBER.findall(answers)), item


def test_a_committed_cell_with_codes_is_still_current_and_scores_as_it_did():
    laptop = plan("laptop", out=LAPTOP)
    kept = [
        cell
        for cell in sweep_cells(laptop.settings)
        if (LAPTOP / "cells" / cell.name / "codes").exists()
    ]
    assert sum(path.stat().st_size for path in LAPTOP.glob("cells/*/codes/*")) < 20e6
    for cell in kept:
        folder, own = LAPTOP / "cells" / cell.name, cell.settings(laptop.settings)
        assert is_finished(laptop, cell) and holds_codes(folder, training_key(own, cell)), cell.name
    read = read_codes_and_factors(
        folder / "codes/none.npy", folder / "codes/factors-pattern.parquet"
    )
    rows = pd.read_csv(folder / "scores.csv").query("control == 'none' and reading == 'pattern'")
    found = unbraid.score(*read, cell.seed, protocol=own.scoring.protocol)
    assert list(found["value"]) == pytest.approx(list(rows["value"]), abs=0.02)


def test_the_parts_hold_every_notebook_in_order_and_the_readme_links_to_each():
    assert [name for part in parts().values() for name in part] == sorted(notebook_names())
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    assert all(f"(outputs/laptop/notebooks/{name}.ipynb)" in readme for name in notebook_names())


def test_a_gain_on_other_data_is_judged_by_its_share_of_the_published_one():
    found = [by_size(gain, -0.4) for gain in (-0.3, -0.1, 0.1)]
    assert found == ["replicated", "in part", "not replicated"]
