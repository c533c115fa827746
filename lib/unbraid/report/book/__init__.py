"""A run's executed notebooks as a static HTML book, and their tables as LaTeX and CSV."""

from hashlib import sha256
from pathlib import Path

import nbformat
from bs4 import Tag

from unbraid.pipeline.finding import read_findings
from unbraid.report.book.latex import tabular
from unbraid.report.book.markup import soup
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


def _tables(name: str, page: Tag) -> Files:
    return {
        f"tables/{name}_{number}.{suffix}": write(table).encode()
        for number, table in enumerate(page.find_all("table"), start=1)
        for suffix, write in (("tex", tabular), ("csv", csv_text))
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
            ours |= _tables(Path(name).stem, soup(page.decode(errors="replace")))
    changed = [name for name in ours if name.startswith("book/") and ours[name] != files[name]]
    for name in changed:
        write_bytes(folder / "book" / "earlier" / Path(name).name, ours[name])
    if changed:
        notice(f"In case you edited them, the pages as they were are in {folder}/book/earlier")
    return {name: [_sum(content)] for name, content in ours.items()}


def _replace(folder: Path, files: Files) -> None:
    """Write `files` and delete our others, but for those that the user wrote or has edited."""
    try:
        written: Written = dict(read_json(folder / _WRITTEN))
    except (OSError, ValueError, TypeError):
        written = _adopted(folder, files)
    there = [
        f"{part}/{path.name}" for part in ("book", "tables") for path in folder.glob(f"{part}/*")
    ]
    ours = []
    for name in dict.fromkeys([*files, *(name for name in there if name in written)]):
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
    if not paths:
        raise InputError(f"{folder} has no executed notebooks. Give the folder of a run.")
    figures = {path.read_bytes(): path for path in (folder / "figures").glob("*.png")}
    findings = read_findings(folder, [path.stem for path in paths])
    answers = {name: finding.headline for name, finding in findings.items()}
    chapters = [Chapter(p.stem, read_notebook(p), answers.get(p.stem, ""), figures) for p in paths]
    files = {f"book/{name}": text.encode() for name, text in pages(chapters).items()}
    for chapter in chapters:
        files |= _tables(chapter.name, chapter.page)
    _replace(folder, files)
    return folder / "book" / "index.html"
