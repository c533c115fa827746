"""The committed notebook 02, rendered after edits to a copy of its source."""

import shutil

import nbformat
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
    return [output.data for cell in notebook.cells for output in cell.get("outputs", [])]


def test_prose_and_comments_change_and_every_output_stays(executed):
    notebook = after(
        executed,
        ("# ## Training\n", "# ## How they are trained\n\n# %% [markdown]\n"),
        ("opening.show(run)", "opening.show( run )  # at last"),
    )
    assert any(cell.source.endswith("## How they are trained") for cell in notebook.cells)
    assert outputs(notebook) == outputs(nbformat.read(COMMITTED, as_version=4))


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
        (("opening.show(run)", "opening.show(run.but({}))"), "has changed"),
        (("opening.show(run)", "opening.show(run)\n\n# %%\nsay('done')"), "added or taken out"),
        (("opening.show(run)", "opening.show(run"), "cannot be read"),
    ],
)
def test_a_change_of_code_is_refused_and_nothing_is_lost(executed, edit, cause):
    with pytest.raises(unbraid.InputError, match=f"{NAME}: .*{cause}"):
        after(executed, edit)
    assert executed.read_bytes() == COMMITTED.read_bytes()
