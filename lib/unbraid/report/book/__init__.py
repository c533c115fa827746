"""A run's executed notebooks as a static HTML book, and their tables as LaTeX and CSV."""

from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from unbraid.report.book.latex import tabulars
from unbraid.report.book.pages import Chapter, pages
from unbraid.report.book.tables import csv_text
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import write_bytes
from unbraid.runtime.progress import notice

_MARKS = ('href="book.css"', "Unbraid</title>")  # on every page that is written here


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), nbformat.NO_CONVERT)
        nbformat.validate(notebook, version=4)
    except Exception as error:  # nbformat raises a different kind for each fault
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise InputError(f"{path} cannot be read as a notebook: {cause}") from None
    return notebook


def _text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def _csvs(html: str) -> list[str]:
    return [*map(csv_text, BeautifulSoup(html, "html.parser").find_all("table"))]


def _write_tables(folder: Path, chapter: Chapter) -> None:
    """Replace or delete only the tables that came from the chapter's page as it last stood."""
    page = _text(folder / "book" / f"{chapter.name}.html")
    unwrapped = tabulars(page, wrap=False)  # as release 0.1 wrote them
    body = chapter.body
    for suffix, convert in (("tex", tabulars), ("csv", _csvs)):
        earlier, tables = convert(page), convert(body)
        for number, table in enumerate([*tables, *[""] * (len(earlier) - len(tables))], start=1):
            path = folder / "tables" / f"{chapter.name}_{number}.{suffix}"
            if path.exists() and _text(path) not in [*earlier, *unwrapped, table]:
                notice(f"{path} was edited or is not this book's, and is left as it is.")
            elif table:
                write_bytes(path, table.encode())
            else:
                path.unlink(missing_ok=True)


def write_book(folder: Path) -> Path:
    """Write `book/` and `tables/` in a run's folder, and give the book's first page."""
    paths = sorted((folder / "notebooks").glob("[0-9][0-9]_*.ipynb"))
    paths = [path for path in paths if not path.stem.endswith(".failed")]
    figures = {path.read_bytes(): path for path in (folder / "figures").glob("*.png")}
    chapters = [Chapter(path.stem, read_notebook(path), figures) for path in paths]
    if not chapters:
        raise InputError(f"{folder} has no executed notebooks. Give the folder of a run.")
    files = {folder / "book" / name: text for name, text in pages(chapters).items()}
    for path in files:
        page = path if path.suffix == ".html" else path.with_name("index.html")
        if path.exists() and not all(mark in _text(page) for mark in _MARKS):
            raise InputError(f"{path} is not part of a run's book. Move it, and try again.")
    for chapter in chapters:
        _write_tables(folder, chapter)
    for path, text in files.items():
        write_bytes(path, text.encode())
    return folder / "book" / "index.html"
