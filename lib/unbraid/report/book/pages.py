"""The pages of the book: one for each notebook, and the contents. Only search needs a script."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from unbraid.report.book.tables import label_cells
from unbraid.settings import project

_FORMATTER = HtmlFormatter(nowrap=True)
CODE_STYLE = "\n".join(_FORMATTER.get_token_style_defs("pre"))


def code(source: str, language: str = "python", _options: str = "") -> str:
    return highlight(source, PythonLexer(), _FORMATTER) if language == "python" else escape(source)


def _mathml(formula: str, options: dict[str, bool]) -> str:
    formula = re.sub(r"\\log(?= )", r"\\log\\,", formula)  # MathML sets no space after a function
    try:
        return convert(formula, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter's errors share no class, and a formula should not stop a run
        return f"<code>{escape(formula)}</code>"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "highlight": code}).enable("table")
    parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
    return parser.use(anchors_plugin, max_level=2)


def markdown(text: str) -> str:
    return _parser().render(text)


_HERE = Path(__file__).parent
_PUBLISHED = re.compile(r"(?:Table|Figure) \d+")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        alt = output.get("metadata", {}).get("image/png", {}).get("alt", "")  # stored escaped
        image = escape(data["image/png"].replace("\n", ""))
        alt = alt.replace('"', "&quot;")
        return f'<figure><img src="data:image/png;base64,{image}" alt="{alt}"></figure>'
    if "text/html" in data:
        return data["text/html"]
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", []))
    return f"<pre>{escape(_COLOUR_CODES.sub('', text))}</pre>"


def _cells(cells: Sequence[NotebookNode]) -> Iterator[str]:
    """The narrative is the point, so code is folded away: all that leads up to each output."""
    sources: list[str] = []
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        if cell.cell_type != "code":
            yield markdown(cell.source)
            continue
        if "redrawn" not in cell.metadata.get("tags", []):
            sources.append(cell.source.strip("\n"))
        if sources and (cell.outputs or following is None or following.cell_type != "code"):
            source, sources = code("\n\n".join(sources)), []
            yield f"<details><summary>code</summary><pre>{source}</pre></details>"
        yield from (f'<div class="output">{_output(each)}</div>' for each in cell.outputs)


def _soup(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


class Published(NamedTuple):
    """Where a source's table or figure is repeated. A heading says so in brackets."""

    name: str
    topic: str
    link: str


class Chapter:
    def __init__(
        self, name: str, notebook: NotebookNode, figures: Mapping[bytes, Path] | None = None
    ) -> None:
        """`figures` gives the file of each PNG that the run has saved."""
        self.name, self.cells, self.figures = name, notebook.cells, figures or {}
        self.file, self.number = f"{quote(name)}.html", name[:2].removeprefix("0")

    @cached_property
    def page(self) -> BeautifulSoup:
        page = _soup("\n".join(_cells(self.cells)))
        for count, table in enumerate(page.find_all("table"), start=1):
            label_cells(table)
            stem = f"../tables/{quote(self.name)}_{count}"
            links = f'<a href="{stem}.tex">LaTeX</a> · <a href="{stem}.csv">CSV</a>'
            block = table.wrap(page.new_tag("div", attrs={"class": "table"}))
            block.append(_soup(f'<p class="files">Table {self.number}.{count} · {links}</p>'))
        for count, figure in enumerate(page.select("figure:has(img)"), start=1):
            self._link_figure(figure, f"Figure {self.number}.{count}")
        for link in page.select('a[href$=".ipynb"]'):
            link["href"] = str(link["href"]).removesuffix(".ipynb") + ".html"
        for heading in page.find_all("h2"):
            for name in _PUBLISHED.findall(heading.text):
                heading.insert(0, page.new_tag("span", id=name.lower().replace(" ", "-")))
        return page

    def _link_figure(self, figure: Tag, label: str) -> None:
        image = b64decode(str(figure.select("img")[0]["src"]).partition(",")[2])
        width = int.from_bytes(image[16:20])  # in a PNG's header
        figure["class"], figure["style"] = "wide" * (width > 640), f"--width: {width}px"
        if path := self.figures.get(image):
            kinds = [kind for kind in ("pdf", "png") if path.with_suffix(f".{kind}").exists()]
            stem = f"../figures/{quote(path.stem)}"
            label += "".join(f' · <a href="{stem}.{kind}">{kind.upper()}</a>' for kind in kinds)
        hint = '<span class="hint"> · swipe to see it all</span>' * (width > 640)
        figure.insert_after(_soup(f'<p class="files">{label}{hint}</p>'))

    @property
    def body(self) -> str:
        return str(self.page)

    @property
    def title(self) -> str:
        return self.page.h1.text if self.page.h1 else self.name

    @property
    def answer(self) -> str:
        found = self.page.select_one("h1 + p + .output > p > strong:first-child")
        return found.text if found and self.number != "0" else ""

    @property
    def sections(self) -> list[tuple[str, str]]:
        return [(str(each["id"]), each.text) for each in self.page.select("h2[id]")]

    def published(self) -> Iterator[Published]:
        for anchor, heading in self.sections:
            topic = f"{heading.partition(' (')[0]}, in notebook {self.number}"
            for name in _PUBLISHED.findall(heading):
                yield Published(name, topic, f"{self.file}#{name.lower().replace(' ', '-')}")
            if heading.endswith("(as published)"):
                yield Published("", topic, f"{self.file}#{anchor}")

    def passages(self) -> Iterator[list[str]]:
        """The link, title and text of each section, for the search."""
        passage = [self.file, self.title, ""]
        for each in self.page.find_all(recursive=False):
            if each.name == "h2" and each.has_attr("id"):
                yield passage
                passage = [f"{self.file}#{each['id']}", f"{self.title} › {each.text}", ""]
            elif each.name not in ("details", "h1"):
                passage[2] += " ".join(each.get_text(" ").split()) + " "
        yield passage


def pages(chapters: Sequence[Chapter]) -> dict[str, str]:
    """The text of every file of the book, by its name."""
    parts = {
        part: [each for name in names for each in chapters if each.name == name]
        for part, names in project.parts().items()
    }
    known = [each for own in parts.values() for each in own]
    parts["Other notebooks"] = [each for each in chapters if each not in known]
    chapters = known + parts["Other notebooks"]
    published = [each for chapter in chapters for each in chapter.published()]
    template = Environment(autoescape=True).from_string((_HERE / "page.html").read_text("utf-8"))
    found = {"index.html": template.render(parts=parts, following=chapters[0], published=published)}
    around = zip([None, *chapters], chapters, [*chapters[1:], None], strict=False)
    for previous, chapter, following in around:
        found[f"{chapter.name}.html"] = template.render(
            parts=parts, chapter=chapter, previous=previous, following=following
        )
    passages = json.dumps([each for chapter in chapters for each in chapter.passages()])
    found["search.js"] = f"const PASSAGES = {passages};\n" + (_HERE / "search.js").read_text(
        "utf-8"
    )
    return found | {"book.css": (_HERE / "book.css").read_text("utf-8") + CODE_STYLE + "\n"}
