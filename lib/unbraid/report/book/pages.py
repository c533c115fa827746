"""The pages of the book: one for each notebook, and the contents."""

import json
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from bs4 import Tag
from jinja2 import Environment
from mdit_py_plugins.anchors.index import slugify, unique_slug
from nbformat import NotebookNode

from unbraid.report.book.links import PAPERS, Name, link_mentions, mentions, paper_of
from unbraid.report.book.markup import CODE_STYLE, MARKDOWN, cells_html, soup
from unbraid.report.book.tables import label_cells
from unbraid.settings import project

_HERE = Path(__file__).parent


class Chapter:
    """`answer` is the notebook's headline, and `figures` the file of each PNG of the run."""

    def __init__(
        self, name: str, notebook: NotebookNode, answer: str, figures: Mapping[bytes, Path]
    ) -> None:
        self.name, self.file, self.number = name, f"{quote(name)}.html", int(name[:2])
        self.page = page = soup("\n".join(cells_html(notebook.cells)))
        self.answer = soup(MARKDOWN.renderInline(answer))
        self.title = page.h1.text if page.h1 else name
        prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        self.paper = paper_of(prose, next(iter(PAPERS)))
        self.sections: dict[str, str] = {}  # each heading by its id
        self.published: dict[Name, tuple[str, str]] = {}  # the id and topic of each
        self._name_sections()
        self.passages = [*self._passages()]
        for count, table in enumerate(page.find_all("table"), start=1):
            label_cells(table)
            stem = f"../tables/{quote(name)}_{count}"
            block = table.wrap(page.new_tag("div", attrs={"class": "table"}))
            files = {"LaTeX": f"{stem}.tex", "CSV": f"{stem}.csv"}
            block.append(_files(f"Table {self.number}.{count}", files))
        for count, figure in enumerate(page.select(".output > figure"), start=1):
            _finish_figure(figure, f"Figure {self.number}.{count}", figures)

    def _name_sections(self) -> None:
        """A heading says in brackets which published table or figure its section repeats."""
        taken = {str(each["id"]) for each in self.page.select("[id]")}
        for heading in self.page.find_all("h2", recursive=False):
            heading["id"] = anchor = unique_slug(slugify(heading.text), taken)
            self.sections[anchor] = heading.text
            for *_, name in mentions(heading.text, self.paper):
                own = unique_slug(f"{name[1]}-{name[2]}", taken)
                heading.insert(0, self.page.new_tag("span", id=own))
                self.published.setdefault(name, (own, heading.text.partition(" (")[0]))

    def _passages(self) -> Iterator[list[str]]:
        """The link, title and text of each section, for the search."""
        passage = [self.file, self.title, ""]
        for each in self.page.find_all(recursive=False):
            if each.name == "h2":
                yield passage
                passage = [f"{self.file}#{each['id']}", f"{self.title} › {each.text}", ""]
            elif each.name not in ("details", "h1"):
                passage[2] += " ".join(each.get_text(" ").split()) + " "
        yield passage


def _files(label: str, files: Mapping[str, str]) -> Tag:
    links = (f'<a href="{address}">{kind}</a>' for kind, address in files.items())
    return soup(f'<p class="files">{" · ".join([label, *links])}</p>')


def _finish_figure(figure: Tag, label: str, saved: Mapping[bytes, Path]) -> None:
    """Its caption is the output that follows it, if that is all in italics."""
    (image,), output = figure.select("img"), figure.parent or figure
    after = output.find_next_sibling()
    caption = after.select_one(":scope.output > p:only-child > em") if after else None
    image["alt"] = label
    if after and caption and caption.text == after.text.strip():
        image["alt"], caption.name = caption.text, "figcaption"
        figure.append(caption)
        after.decompose()
    image.wrap(Tag(name="div"))
    path = saved.get(b64decode(str(image["src"]).partition(",")[2]))
    paths = [path.with_suffix(".pdf"), path] if path else []
    files = {p.suffix[1:].upper(): f"../figures/{quote(p.name)}" for p in paths if p.exists()}
    figure.append(_files(label, files))


def _link(chapters: Sequence[Chapter]) -> None:
    # An earlier run may have left a notebook whose number is now another's. Those come last.
    targets = {("", "notebook", each.number): each.file for each in reversed(chapters)}
    for chapter in chapters:
        for name, (anchor, _) in chapter.published.items():
            targets.setdefault(name, f"{chapter.file}#{anchor}")
    files = {f"{each.name}.ipynb": each.file for each in chapters}
    for chapter in chapters:
        for link in chapter.page.select("a[href$='.ipynb']:not([href*='://'])"):
            link["href"] = files.get(str(link["href"]), "index.html")
        # Of two sections that repeat one table, a chapter means its own.
        own = {name: f"#{anchor}" for name, (anchor, _) in chapter.published.items()}
        link_mentions(chapter.page, targets | own, chapter.paper)
        link_mentions(chapter.answer, targets, chapter.paper)


def pages(chapters: Sequence[Chapter]) -> dict[str, str]:
    """The text of every file of the book, by its name."""
    parts = {
        part: [each for each in chapters if each.name in names]
        for part, names in project.parts().items()
    }
    known = [each for own in parts.values() for each in own]
    parts["Other notebooks"] = [each for each in chapters if each not in known]
    chapters = known + parts["Other notebooks"]
    _link(chapters)
    published = [
        (name, f"{each.file}#{anchor}", topic, each)
        for each in chapters
        for name, (anchor, topic) in each.published.items()
    ]
    published.sort(key=lambda entry: entry[0])
    files = {
        name: (_HERE / name).read_text("utf-8") for name in ("book.css", "fit.js", "search.js")
    }
    passages = json.dumps([passage for each in chapters for passage in each.passages])
    files["search.js"] = f"const PASSAGES = {passages};\n{files['search.js']}"
    files["book.css"] += f"{CODE_STYLE}\n"
    template = Environment(autoescape=True).from_string((_HERE / "page.html").read_text("utf-8"))
    index = {"papers": PAPERS, "published": published, "chapters": chapters}
    files["index.html"] = template.render(parts=parts, following=chapters[0], **index)
    around = zip([None, *chapters], chapters, [*chapters[1:], None], strict=False)
    for previous, chapter, following in around:
        files[f"{chapter.name}.html"] = template.render(
            parts=parts, chapter=chapter, previous=previous, following=following
        )
    return files
