"""outputs/laptop is what readers see: it must be current, and agree with the README."""

import re
import shutil

import jupytext
import nbformat
import pandas as pd
import pytest

import unbraid
from unbraid.corpora.contacts import has_contact_details
from unbraid.pipeline.findings.claims import NOT_RUN, claims, read_results
from unbraid.pipeline.findings.verdicts import by_size
from unbraid.report.answers import findings
from unbraid.settings.project import CHECKOUT, NOTEBOOKS, PARTS, notebook_names

LAPTOP = CHECKOUT / "outputs" / "laptop"


@pytest.fixture(scope="module")
def results():
    return read_results(LAPTOP)


@pytest.mark.parametrize("name", notebook_names())
def test_a_committed_notebook_is_current_clean_and_small(name):
    path = LAPTOP / "notebooks" / f"{name}.ipynb"
    cells = nbformat.read(path, as_version=4).cells
    own = [c.source for c in cells if "injected-parameters" not in c.metadata.get("tags", [])]
    assert own == [cell.source for cell in jupytext.read(NOTEBOOKS / f"{name}.py").cells]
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
    for folder in ("notebooks", "results"):
        shutil.copytree(LAPTOP / folder, tmp_path / folder)
    for path in unbraid.render(tmp_path):
        assert texts(path) == texts(LAPTOP / "notebooks" / path.name), "make notebooks"
        answer, picture, _ = nbformat.read(path, as_version=4).cells[1].outputs
        assert answer.data["text/markdown"].startswith("**") and "image/png" in picture.data


def test_the_readmes_findings_have_the_numbers_of_the_notebooks_that_they_link_to(results):
    readme, found = (CHECKOUT / "README.md").read_text("utf-8"), findings(LAPTOP)
    assert NOT_RUN not in set(claims(results)["verdict"])
    items = re.split(r"\n\d\. ", readme.partition("## What we found")[2].partition("\n## ")[0])[1:]
    assert len(items) == 6
    for item in items:
        linked = re.findall(r"notebooks/(\d\d)_", item)
        answers = " ".join(found[number].text for number in linked)
        numbers = re.findall(r"\d[\d.,]*\d%?|\d%", re.sub(r"\[.*?\]\(.*?\)", "", item))
        assert numbers and set(numbers) <= set(re.findall(r"\d[\d.,]*\d%?|\d%", answers)), item


def test_the_parts_hold_every_notebook_once_and_the_readme_links_to_each():
    assert sorted(n for part in PARTS.values() for n in part) == sorted(
        n[:2] for n in notebook_names()
    )
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    assert all(f"(outputs/laptop/notebooks/{name}.ipynb)" in readme for name in notebook_names())


def test_a_verdict_follows_the_results(results):
    swapped = results["09"].replace({"model": {"full": "random_start", "random_start": "full"}})
    table = claims({"09": swapped}).set_index("notebook")["verdict"]
    assert table["09"] == "not replicated" and set(table.drop("09")) == {NOT_RUN}
    found = [by_size(gain, -0.4) for gain in (-0.3, -0.1, 0.1)]
    assert found == ["replicated", "in part", "not replicated"]


def test_a_damaged_results_file_is_named(tmp_path):
    shutil.copytree(LAPTOP / "results", tmp_path / "results")
    pd.DataFrame({"a": [1]}).to_csv(tmp_path / "results" / "09_parsing_probe.csv")
    with pytest.raises(unbraid.InputError, match="09_parsing_probe"):
        read_results(tmp_path)
