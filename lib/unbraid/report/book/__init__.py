"""A run's executed notebooks as a static HTML book, and their tables as LaTeX and CSV."""

from glob import escape
from hashlib import sha256
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from unbraid.report.book.latex import tabulars
from unbraid.report.book.pages import Chapter, pages
from unbraid.report.book.tables import csv_text
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, read_json, write_bytes, write_json
from unbraid.runtime.progress import notice

_MARKS = (b'href="book.css"', b"Unbraid</title>")  # on every page that is written here
_WRITTEN = "book/.written.json"
Files = dict[str, bytes]  # by their paths in the run's folder
Written = dict[str, list[str]]  # the checksums that each has had from us


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), nbformat.NO_CONVERT)
        nbformat.validate(notebook, version=4)
    except Exception as error:  # nbformat raises a different kind for each fault
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise InputError(f"{path} cannot be read as a notebook: {cause}") from None
    return notebook


def _tables(name: str, html: str) -> Files:
    csvs = map(csv_text, BeautifulSoup(html, "html.parser").find_all("table"))
    return {
        f"tables/{name}_{number}.{suffix}": text.encode()
        for suffix, texts in (("tex", tabulars(html)), ("csv", csvs))
        for number, text in enumerate(texts, start=1)
    }


def _sum(content: bytes) -> str:
    return sha256(content).hexdigest()


def _adopted(folder: Path, files: Files) -> Written:
    """What is ours in a book that has no record of it. Its pages say what its tables were.

    Nothing says whether a page was edited, so a copy is kept of each that will change.
    """
    found = {name: (folder / name).read_bytes() for name in files if (folder / name).is_file()}
    ours: Files = {}
    for name in (name for name in found if name.startswith("book/")):
        page = found.get(name if name.endswith(".html") else "book/index.html", b"")
        if all(mark in page for mark in _MARKS):
            ours[name] = found[name]
            ours |= _tables(Path(name).stem, page.decode(errors="replace"))
    changed = [name for name in ours if name.startswith("book/") and ours[name] != files[name]]
    for name in changed:
        write_bytes(folder / "book" / "earlier" / Path(name).name, ours[name])
    if changed:
        notice(f"In case you edited them, the pages as they were are in {folder}/book/earlier")
    return {name: [_sum(content)] for name, content in ours.items()}


def _replace(folder: Path, files: Files, outdated: list[str]) -> None:
    """Write `files` and delete `outdated`, but for those that the user wrote or has edited."""
    try:
        written: Written = dict(read_json(folder / _WRITTEN))
    except (OSError, ValueError, TypeError):
        written = _adopted(folder, files)
    ours = []
    for name in dict.fromkeys([*files, *outdated]):
        path, new = folder / name, [_sum(files[name])] if name in files else []
        now = [checksum(path)] if path.is_file() else []
        if set(now) <= {*new, *written.get(name, [])}:
            ours.append(name)
            written[name] = [*dict.fromkeys(now + new)]  # both, in case of an interruption
        elif name.startswith("book/") and name not in written:
            raise InputError(f"{path} is not part of a run's book. Move it, and try again.")
        else:
            notice(f"{path} was edited or is not this book's, and is left as it is.")
    write_json(folder / _WRITTEN, written)
    for name in ours:
        if name in files:
            write_bytes(folder / name, files[name])
        else:
            (folder / name).unlink()


def write_book(folder: Path) -> Path:
    """Write `book/` and `tables/` in a run's folder, and give the book's first page."""
    paths = sorted((folder / "notebooks").glob("[0-9][0-9]_*.ipynb"))
    paths = [path for path in paths if not path.stem.endswith(".failed")]
    figures = {path.read_bytes(): path for path in (folder / "figures").glob("*.png")}
    chapters = [Chapter(path.stem, read_notebook(path), figures) for path in paths]
    if not chapters:
        raise InputError(f"{folder} has no executed notebooks. Give the folder of a run.")
    files = {f"book/{name}": text.encode() for name, text in pages(chapters).items()}
    tables: list[Path] = []
    for chapter in chapters:
        files |= _tables(chapter.name, chapter.body)
        tables += folder.glob(f"tables/{escape(chapter.name)}_[0-9]*.*")
    _replace(folder, files, [f"tables/{path.name}" for path in tables])
    return folder / "book" / "index.html"
