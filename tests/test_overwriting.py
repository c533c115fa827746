"""Nothing of the user's is overwritten, and what is ours can be written again."""

import shutil
from pathlib import Path

import nbformat
import pytest
import torch
from safetensors.torch import save_file

import unbraid
from unbraid import InputError
from unbraid.cli.saving import destination
from unbraid.pipeline.sweep.cells import cells
from unbraid.report.book import write_book
from unbraid.runner import sweep
from unbraid.runner.executed import set_aside_if_edited, write_notebook
from unbraid.settings.profiles import plan
from unbraid.settings.project import CHECKOUT

MODELS = Path(__file__).parent / "fixtures" / "released" / "models"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def load(monkeypatch):
    monkeypatch.chdir(MODELS)
    return lambda name: unbraid.load(MODELS / name, "cpu")


def change(model):
    next(model.parameters()).data += 1
    return model


@pytest.mark.parametrize("name", ["vae", "role_vae", "defining_lstm", "syntax_map"])
@pytest.mark.parametrize("theirs", ["cvae", "bert", "model.safetensors", "adapter.safetensors"])
def test_save_refuses_another_model_and_the_users_tensors(name, theirs, load, tmp_path):
    if "." in theirs:
        save_file({"mine": torch.ones(1)}, tmp_path / theirs)
    else:
        shutil.copytree(MODELS / theirs, tmp_path, dirs_exist_ok=True)
    before = files(tmp_path)
    with pytest.raises(InputError, match=r"in the way|would overwrite"):
        load(name).save(tmp_path)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "file"), [("flan_t5", "glossary.json"), ("defining_lstm", "vector_words.json")]
)
def test_save_refuses_a_file_with_the_name_of_one_of_its_parts(name, file, load, tmp_path):
    (tmp_path / file).write_text("mine")
    with pytest.raises(InputError, match=file):
        load(name).save(tmp_path)
    assert files(tmp_path) == {tmp_path / file: b"mine"}


def test_a_model_replaces_itself_until_another_has_taken_its_place(load, tmp_path):
    first = load("vae")
    first.save(tmp_path)
    load("vae").save(tmp_path)  # as a script does that is run twice
    second = unbraid.load(tmp_path, "cpu")
    for _ in range(2):
        change(second).save(tmp_path)
    torch.testing.assert_close(unbraid.load(tmp_path, "cpu").state_dict(), second.state_dict())
    with pytest.raises(InputError, match="overwrite=True"):
        first.save(tmp_path)
    first.save(tmp_path, overwrite=True)
    torch.testing.assert_close(unbraid.load(tmp_path, "cpu").state_dict(), first.state_dict())


def test_a_command_replaces_only_what_the_same_command_made(load, tmp_path):
    text, out, model = tmp_path / "text.txt", tmp_path / "map", load("vae")
    text.write_text("one")
    for _ in range(2):  # another processor gives other weights
        destination(out, False, text, [0])(change(model))
    with pytest.raises(InputError, match="--overwrite"):
        destination(out, False, text, [1])
    text.write_text("two")
    with pytest.raises(InputError, match="--overwrite"):
        destination(out, False, text, [0])
    destination(out, True, text, [0])(model)
    change(model).save(out)
    with pytest.raises(InputError, match="--overwrite"):
        destination(out, False, text, [0])


def test_a_run_writes_where_it_is_started_and_borrows_the_committed_cells(tmp_path, monkeypatch):
    monkeypatch.chdir(CHECKOUT / "notebooks")
    assert plan("laptop").folder == CHECKOUT / "outputs" / "laptop"
    monkeypatch.chdir(tmp_path)
    planned = plan("laptop")
    assert planned.folder == tmp_path / "outputs" / "laptop"
    cell = cells(planned.settings)[0]
    assert CHECKOUT / "outputs" / "laptop" / "cells" / cell.name in sweep._places(planned, cell)


def write_chapter(folder, *values):
    html = "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>{}</td></tr></tbody></table>"
    shown = [nbformat.v4.new_output("display_data", {"text/html": html.format(v)}) for v in values]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("", outputs=shown)])
    write_notebook(notebook, folder / "notebooks/20_mine.ipynb")


def test_a_run_keeps_a_copy_of_a_notebook_with_a_cell_of_the_users(tmp_path):
    write_chapter(tmp_path, "one")
    path = tmp_path / "notebooks/20_mine.ipynb"
    set_aside_if_edited(path)
    assert list(files(tmp_path)) == [path]
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[0].source = "# mine"
    nbformat.write(notebook, path)
    set_aside_if_edited(path)
    assert list(files(path.parent / "edited").values()) == [path.read_bytes()]


def test_a_book_replaces_and_deletes_only_its_own_tables(tmp_path):
    write_chapter(tmp_path, "one", "two", "three")
    write_book(tmp_path)
    for number in (2, 4):
        (tmp_path / f"tables/20_mine_{number}.tex").write_text("mine")
    write_chapter(tmp_path, "new")
    for _ in range(2):
        write_book(tmp_path)
    found = {path.name[-5]: text for path, text in files(tmp_path / "tables").items()}
    assert b"new" in found.pop("1") and found == {"2": b"mine", "4": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "book.css", "20_mine.html"])
def test_a_book_does_not_replace_a_page_of_the_users(tmp_path, name):
    write_chapter(tmp_path, "one")
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / name).write_text("mine")
    before = files(tmp_path)
    with pytest.raises(InputError, match=name):
        write_book(tmp_path)
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", ["index.html", "book.css", "search.js", "20_mine.html"])
def test_a_book_leaves_an_edited_page_and_writes_the_rest(tmp_path, name, capsys):
    write_chapter(tmp_path, "one")
    page = write_book(tmp_path).with_name(name)
    page.write_bytes(edited := page.read_bytes() + b"mine")
    for word in ("two", "three"):
        write_chapter(tmp_path, word)
        write_book(tmp_path)
        assert page.read_bytes() == edited and name in capsys.readouterr().err
        assert word in (tmp_path / "tables/20_mine_1.csv").read_text()
    page.unlink()
    write_book(tmp_path)
    assert page.exists() and not capsys.readouterr().err


def test_a_book_with_no_record_is_rebuilt_and_its_pages_are_kept(tmp_path):
    write_chapter(tmp_path, "one", "two", "three")
    page = write_book(tmp_path).with_name("20_mine.html")
    page.with_name(".written.json").unlink()
    page.write_bytes(edited := page.read_bytes() + b"mine")
    (tmp_path / "tables/20_mine_2.tex").write_text("mine")
    write_chapter(tmp_path, "new")
    write_book(tmp_path)
    assert (
        ">new<" in page.read_text()
        and (tmp_path / "book/earlier" / page.name).read_bytes() == edited
    )
    found = {path.name[-5:]: text for path, text in files(tmp_path / "tables").items()}
    assert b"new" in found.pop("1.tex") and found == {"1.csv": b"a\nnew\n", "2.tex": b"mine"}
