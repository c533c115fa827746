"""A notebook's cells as HTML: Markdown, formulas, code and outputs."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise

from bs4 import BeautifulSoup, Tag
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_FORMATTER = HtmlFormatter(nowrap=True)
CODE_STYLE = "\n".join(_FORMATTER.get_token_style_defs("pre"))
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_SIGNS = frozenset("=≈∼≥≤↦→∈∣+−")  # before which a formula's line may break
_DEEPER = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def soup(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def _code(source: str, language: str = "python", _options: str = "") -> str:
    return highlight(source, PythonLexer(), _FORMATTER) if language == "python" else escape(source)


def _breakable(nodes: list[Tag]) -> str:
    """A browser keeps a formula on one line. So it is cut into nested boxes, which can wrap:
    at wide spaces first, then at signs, and last at those within brackets."""
    depths = accumulate(_DEEPER.get(node.text, 0) for node in nodes)
    ranks = {at: depth for at, depth in enumerate(depths) if at and nodes[at].text in _SIGNS}
    spaces = [at for at, node in enumerate(nodes[:-1]) if node.get("width") in ("1em", "2em")]
    cuts = [at + 1 for at in spaces] or [at for at in ranks if ranks[at] == min(ranks.values())]
    if not cuts:  # after an empty name, a sign keeps its spaces
        return f'<math displaystyle="true"><mi></mi>{"".join(map(str, nodes))}</math>'
    parts = (nodes[start:end] for start, end in pairwise([0, *cuts, len(nodes)]))
    return "".join(f"<span>{_breakable(part)}</span>" for part in parts)


def _mathml(formula: str, options: dict[str, bool]) -> str:
    formula = re.sub(r"\\log(?= )", r"\\,\\log\\,", formula)  # MathML sets no space around it
    try:
        found = convert(formula, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter's errors share no class, and a formula should not stop a run
        return f"<code>{escape(formula)}</code>"
    found = re.sub("<m[io]>(~|&#x0007E;)</m[io]>", "<mo>∼</mo>", found)  # \sim is given as a tilde
    return _breakable(soup(found).select("math > mrow > *")) if options["display_mode"] else found


MARKDOWN = MarkdownIt("commonmark", {"html": False, "highlight": _code}).enable("table")
MARKDOWN.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    for kind in ("image/png", "image/svg+xml"):  # as an image, a drawing can run no script
        if kind in data:
            image = data[kind] if kind == "image/png" else b64encode(data[kind].encode()).decode()
            return (
                f'<figure><img src="data:{kind};base64,{escape("".join(image.split()))}"></figure>'
            )
    if "text/html" in data:
        return f'<div class="shown">{data["text/html"]}</div>'
    if "text/markdown" in data:
        return MARKDOWN.render(data["text/markdown"])
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", []))
    return f"<pre>{escape(_COLOUR_CODES.sub('', text))}</pre>"


def cells_html(cells: Sequence[NotebookNode]) -> Iterator[str]:
    """The narrative is the point, so code is folded away: all that leads up to each output."""
    sources: list[str] = []
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        if cell.cell_type != "code":
            yield MARKDOWN.render(cell.source)
            continue
        sources.append(cell.source.strip("\n"))
        if cell.outputs or following is None or following.cell_type != "code":
            source, sources = _code("\n\n".join(sources)), []
            yield f"<details><summary>code</summary><pre>{source}</pre></details>"
        yield from (f'<div class="output">{_output(each)}</div>' for each in cell.outputs)
