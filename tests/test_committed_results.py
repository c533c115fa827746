"""outputs/laptop is what readers see: it must be current, and agree with the README."""

import re
import shutil
from itertools import product

import jupytext
import nbformat
import pandas as pd
import pytest

import unbraid
from unbraid.pipeline.findings.claims import NOT_RUN, claims, read_results
from unbraid.pipeline.findings.verdicts import by_size
from unbraid.settings.project import CHECKOUT, NOTEBOOKS, notebook_names

LAPTOP = CHECKOUT / "outputs" / "laptop"
DEFINERS = ["constant", "nearest_neighbour", "lstm", "vae", "dsr_vae"]
DEFINERS += ["flan_t5 (untuned)", "flan_t5 (no roles)", "flan_t5"]
FACTORS = ["supertype", "quality", "event", "location"]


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


def test_the_committed_notebooks_show_the_librarys_present_source(tmp_path):
    shutil.copytree(LAPTOP / "notebooks", tmp_path / "notebooks")
    for path in unbraid.render(tmp_path):
        assert path.read_bytes() == (LAPTOP / "notebooks" / path.name).read_bytes(), (
            "make notebooks"
        )


def table_rows(results):
    """The rows of each of the README's tables of results, by the table's first heading."""
    found = claims(results).to_dict("records")
    theirs = "| {claim} | {published} | {this run} | {verdict} |"
    ours = "| {claim} | {this run} | {verdict} |"
    defined = results["06"].query("part == 'best decoding' and corpus == 'wordnet'")
    defined = defined.pivot_table("value", "name", "metric").loc[DEFINERS]
    swaps = results["10"].query("edit == 'swap' and corpus == 'wordnet' and ablation.isna()")
    swaps = swaps.pivot_table("value", "factor", ["model", "metric"]).loc[FACTORS]
    swaps = swaps[list(product(["role_vae", "vae"], ["donor_words", "rest_kept"]))]
    return {
        "Published claim": [theirs.format(**row) for row in found if row["source"] != "ours"],
        "Our claim": [ours.format(**row) for row in found if row["source"] == "ours"],
        "Model": [
            f"| `{row.Index}` | {row.bleu_corpus:.2f} | {row.chrf:.1f} | {row.true_hypernym:.0%} |"
            for row in defined.itertuples()
        ],
        "Swapped": [
            f"| {factor} | {' | '.join(f'{share:.0%}' for share in row)} |"
            for factor, row in swaps.iterrows()
        ],
    }


def test_the_tables_of_the_readme_are_the_results(results):
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    assert NOT_RUN not in set(claims(results)["verdict"])
    for heading, rows in table_rows(results).items():
        table = readme[readme.index(f"\n| {heading} |") + 1 :].partition("\n\n")[0]
        assert table.splitlines()[2:] == rows


def test_a_verdict_follows_the_results(results):
    swapped = results["08"].replace({"model": {"raw": "random_start", "random_start": "raw"}})
    table = claims({"08": swapped})
    theirs = table.query("notebook == '08' and source != 'ours'")
    assert set(theirs["verdict"]) == {"not replicated"}
    assert set(table.loc[table["notebook"] != "08", "verdict"]) == {NOT_RUN}
    found = [by_size(gain, -0.4) for gain in (-0.3, -0.1, 0.1)]
    assert found == ["replicated", "in part", "not replicated"]


def test_a_damaged_results_file_is_named(tmp_path):
    shutil.copytree(LAPTOP / "results", tmp_path / "results")
    pd.DataFrame({"a": [1]}).to_csv(tmp_path / "results" / "09_parsing_probe.csv")
    with pytest.raises(unbraid.InputError, match="09_parsing_probe"):
        read_results(tmp_path)
