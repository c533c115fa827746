"""The committed notebook 02, rendered after edits to a copy of its source."""

import re
import shutil

import nbformat
import pandas as pd
import pytest

import unbraid
from unbraid.runner import render
from unbraid.settings.project import CHECKOUT, NOTEBOOKS

NAME = "02_vaes"
COMMITTED = CHECKOUT / "outputs" / "laptop" / "notebooks" / f"{NAME}.ipynb"


@pytest.fixture
def executed(tmp_path, monkeypatch):
    monkeypatch.setattr(render, "NOTEBOOKS", tmp_path)
    (tmp_path / "notebooks").mkdir()
    shutil.copy(COMMITTED, tmp_path / "notebooks")
    (tmp_path / "results").mkdir()
    shutil.copy(COMMITTED.parents[1] / "results" / f"{NAME}.csv", tmp_path / "results")
    return tmp_path / "notebooks" / COMMITTED.name


def after(executed, *edits):
    source, folder = (NOTEBOOKS / f"{NAME}.py").read_text("utf-8"), executed.parents[1]
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    (folder / f"{NAME}.py").write_text(source, "utf-8")
    assert unbraid.render(folder) == [executed]
    return nbformat.read(executed, as_version=4)


def outputs(notebook):
    """Without the pictures that are drawn again, whose pixels depend on the machine's fonts."""
    return [
        output.data
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "image/png" not in output.data or "redrawn" not in cell.metadata.get("tags", [])
    ]


def test_the_answer_follows_the_results_file(executed):
    file = executed.parents[1] / "results" / f"{NAME}.csv"
    table = pd.read_csv(file)
    table.loc[table["metric"] == "roles_exact", "value"] = 0.25
    table.to_csv(file, index=False)
    answer = outputs(after(executed))[0]["text/markdown"]
    assert answer.startswith("**It keeps little") and "25% of definitions" in answer
    assert (executed.parents[1] / "figures" / f"{NAME}_answer.pdf").exists()


def test_prose_comments_and_imports_change_and_every_output_stays(executed):
    notebook = after(
        executed,
        ("# ## Training\n", "# ## How they are trained\n\n# %% [markdown]\n"),
        ("from unbraid.report import plots", "from unbraid.report.plots import curves  # one"),
        ("plots.curves(", "curves("),
    )
    assert any(cell.source.endswith("## How they are trained") for cell in notebook.cells)
    assert outputs(notebook) == outputs(nbformat.read(COMMITTED, as_version=4))


def test_a_sentence_and_a_caption_are_reworded_around_their_values(executed):
    notebook = after(
        executed,
        (
            "Each model saw {len(corpus.train):,} definitions for {training.epochs} epochs",
            "For {training.epochs} epochs each read {len(corpus.train):,} glosses",
        ),
        ("Means over {len(corpus.valid):,} validation", "Of {len(corpus.valid):,} held-out"),
    )
    count = re.search(r"Each model saw ([\d,]+)", COMMITTED.read_text("utf-8"))[1]
    said = [data.get("text/markdown", "") for data in outputs(notebook)]
    assert any(
        text.startswith(f"For 3 epochs each read {count} glosses, with 128") for text in said
    )
    assert any(text.startswith("*Of 1,000 held-out definitions") for text in said)
    assert "Means over" not in executed.read_text("utf-8")


def test_cells_that_a_user_added_or_edited_stay_in_their_places(executed):
    notebook, new = after(executed), nbformat.v4
    place = next(i for i, c in enumerate(notebook.cells) if "## Training\n" in c.source)
    added = [new.new_markdown_cell("Mine"), new.new_code_cell("import os"), new.new_raw_cell("x")]
    added.append(new.new_code_cell("1 + 1", outputs=[new.new_output("stream", text="2")]))
    notebook.cells[place + 1 : place + 1] = added
    original = notebook.cells[0].source
    notebook.cells[0].source += "\n\nMy note."
    nbformat.write(notebook, executed)
    for _ in range(2):
        cells = after(executed, ("# ## Training\n", "# ## Learning\n")).cells
        assert [cell.source for cell in cells[:2]] == [f"{original}\n\nMy note.", original]
        assert "## Learning" in cells[place + 1].source
        assert cells[place + 2 : place + 6] == added and len(cells) == len(notebook.cells) + 1


def test_shown_source_is_the_librarys_of_today(executed):
    executed.write_text(COMMITTED.read_text("utf-8").replace("q.sample()", "q.draw()"), "utf-8")
    assert outputs(after(executed)) == outputs(nbformat.read(COMMITTED, as_version=4))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("corpus.test.sample(5", "corpus.test.sample(6"), "has changed"),
        ((" held_out_measures, tr", " conditioning as held_out_measures, tr"), "has changed"),
        (
            ("{size.hidden_size} wide", "{size.embedding_size} wide"),
            "a value that its output lacks",
        ),
        (("run.finish(results)", "run.finish(results)\n\n# %%\nsay('done')"), "added or taken out"),
        (("import Gaussian", "import Normal"), "cannot be read"),
    ],
)
def test_a_change_of_code_is_refused_and_nothing_is_lost(executed, edit, cause):
    with pytest.raises(unbraid.InputError, match=f"{NAME}: .*{cause}"):
        after(executed, edit)
    assert executed.read_bytes() == COMMITTED.read_bytes()
