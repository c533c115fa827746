"""Mentions of notebooks, and of the papers' tables and figures, as links."""

import re
from collections.abc import Iterator, Mapping
from html import escape

from bs4 import Tag

from unbraid.corpora.files.columns import rank
from unbraid.report.book.markup import soup

PAPERS = {"Carvalho": "Carvalho et al. (2023)", "Ravfogel": "Ravfogel et al. (2020)"}
Name = tuple[str, str, int]  # a paper's first author, "table" or "figure", and its number
Targets = Mapping[Name, str]  # the address of each; a notebook's name is ("", "notebook", 5)

_N = r"\d{1,2}[a-d]?\b(?![.,]?\d|%)"  # "Table 5.1" is the book's own
_MENTION = re.compile(
    r"(?:(?P<before>\w+)\s+et\s+al\.['’]s?\s+)?\b(?P<kind>[Nn]otebook|Table|Figure)"
    rf"(?:s\s+{_N}(?:,\s+{_N})*(?:(?:,?\s+(?:and|or|to)\s+|[–-]){_N})?|\s+{_N})"
    r"(?=\s+(?:of|in)\s+(?P<after>\w+)\s+et\s+al|)"
)
_NEVER = "a, code, pre, math, style, script, h1, h2, summary, .files"


def paper_of(text: str, otherwise: str) -> str:
    """The one that a text names most often."""
    return max([otherwise, *PAPERS], key=text.count)


def mentions(text: str, paper: str) -> Iterator[tuple[int, int, Name]]:
    """Where each starts and ends. Of "notebooks 8 and 9", they are "notebooks 8" and "9"."""
    for found in _MENTION.finditer(text):
        kind, first = found["kind"].lower(), found.start("kind")
        author = "" if kind == "notebook" else found["before"] or found["after"] or paper
        for count, number in enumerate(re.finditer(r"(\d+)[a-d]?", text[first : found.end()])):
            start = first + number.start() * (count > 0)
            yield start, first + number.end(), (author, kind, int(number[1]))


def _is_quoted(element: Tag) -> bool:
    """Of the HTML that a cell shows, our own words are in data frames, outside columns of texts."""
    if not element.css.closest(".shown"):
        return False
    cell = element.css.closest(".dataframe td")
    column = str(cell.get("data-label")) if cell else ""
    is_text = any(rank(column, field) is not None for field in ("text", "term", "context"))
    return is_text or not element.css.closest(".dataframe")


def link_mentions(page: Tag, targets: Targets, paper: str) -> None:
    """`paper` is the one that "Table 4" means, unless its paragraph or row names the other."""
    for node in page.find_all(string=re.compile(r"\d")):
        text, parent = str(node), node.parent or page
        if str(parent.get("data-label")).lower() in ("notebook", "notebooks"):
            numbers = re.finditer(r"\b(\d\d?)(_\w+|\b)", text)
            found = [(*each.span(), ("", "notebook", int(each[1]))) for each in numbers]
        elif _MENTION.search(text):
            block = node.find_parent(["p", "li", "tr"]) or parent
            found = [*mentions(text, paper_of(block.text, paper))]
        else:
            continue
        if not (parent.css.closest(_NEVER) or _is_quoted(parent)):
            html, done = "", 0
            for start, end, name in (each for each in found if each[2] in targets):
                link = f'<a href="{escape(targets[name])}">{escape(text[start:end])}</a>'
                html, done = html + escape(text[done:start]) + link, end
            node.replace_with(soup(html + escape(text[done:])))
