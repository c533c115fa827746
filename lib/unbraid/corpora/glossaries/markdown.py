"""A glossary in Markdown: its tables, its `term: definition` items, or its headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from unbraid.corpora.files.columns import named_fields
from unbraid.corpora.files.formats import whole_text
from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.source import Row, Source
from unbraid.corpora.files.tables import table_of_rows
from unbraid.corpora.glossaries.entries import Found, known_pos
from unbraid.corpora.glossaries.fields import definitions_of
from unbraid.corpora.glossaries.rows import from_table, glossary

_PARSER = MarkdownIt().enable("table").use(deflist_plugin).use(front_matter_plugin)
_TAG = re.compile(r"(?i)<!--|</?(?:a|b|i|u|em|strong|su[bp]|span|code|dfn|abbr|kbd|img)\b")
_BOLD = "\0"  # stands on both sides of bold text; no file holds it
_MARK = r"(?::|=|--?|[–—])"
_BOLD_FIRST = re.compile(
    rf"\0([^\0]+?) ?{_MARK}?\0\s*(?:\(([^()]*)\)(?= ?{_MARK}))?\s*{_MARK}?\s*(.*)"
)
_TERM_FIRST = re.compile(r"((?:\S+ ){0,6}?\S+?)(?: ?: | (?:=|--?|–) | ?— ?)(\S.*)")
_LISTS = ("bullet_list", "ordered_list")
_BODIES = ("paragraph", "blockquote", *_LISTS)


class _Entry(NamedTuple):
    line: int
    term: str
    text: str
    pos: str = ""


def from_markdown(source: Source, lines: Lines) -> Found:
    """The layout that defines the most terms is the glossary. Other blocks count as skipped."""
    text = whole_text(source, lines, source.limits.small_file_size, "Save it as CSV.")
    blocks = Node(_PARSER.parse(text.replace("\xa0", " "))).children
    tables = [block for block in blocks if block.type == "table"]
    prose, listed = (
        [e for b in blocks if (b.type == "paragraph") == is_prose for e in _items(b, in_list=False)]
        for is_prose in (True, False)
    )
    # Beside a list, a paragraph such as "Note: ..." is no entry, and the other way round.
    items = max(listed, prose, key=lambda found: len({entry.term for entry in found if entry.term}))
    layouts = {"items": [item for item in items if item.term], "headings": _sections(blocks)}
    if items is listed and 2 * len(layouts["items"]) < len(listed):
        layouts["items"] = []  # a colon here and there is punctuation
    # A label such as "Source:" under every heading is one term many times over.
    sizes = {name: len({entry.term for entry in found}) for name, found in layouts.items()}
    sizes["tables"] = len({_text(row.children[0]) for t in tables for row in _table_rows(t)[1:]})
    best, second = sorted(sizes, key=sizes.__getitem__, reverse=True)[:2]
    if sizes[best] == sizes[second] > 0:
        raise source.error(
            1,
            f"in this Markdown the terms may be in the {best} or in the {second}. Keep one of "
            "the two, or save the glossary as CSV.",
        )
    if not sizes[best]:
        best = "lists"
        lists = (block for block in blocks if block.type in _LISTS)
        layouts[best] = [_Entry(_line(i), "", _text(i)) for b in lists for i in b.children]
    source.note(f"the definitions are taken from the Markdown's {best}.")
    entries = layouts.get(best, [])
    used = {_line(table) for table in tables} if best == "tables" else {e.line for e in entries}
    for block in blocks:
        is_list = block.type in _LISTS and best == "items"
        for part in [p for p in block.walk() if p.type == "paragraph"] if is_list else [block]:
            if part.type not in ("heading", "hr") and used.isdisjoint(_lines(part)):
                source.summary.skip("not an entry", _line(part))
    for number, (line, term, words, pos) in enumerate(entries, 1):
        yield from definitions_of(source, line, number, {"term": term, "text": words, "pos": pos})
    if best == "tables":
        yield from _from_tables(source, tables, text.split("\n"))


def _from_tables(source: Source, tables: list[Node], lines: list[str]) -> Found:
    for table in tables:
        rows = [Row(_line(row), [*map(_text, row.children)]) for row in _table_rows(table)]
        for line, cells in rows:
            # The parser drops the cells that the header has no name for.
            written = escapedSplit(lines[line - 1].strip().removeprefix("|"))
            if any(map(str.strip, written[len(cells) :])):
                raise source.error(line, "more cells than the table has. Write a | in text as \\|.")
        options = source.options
        if options.header is None:
            options = options.but(header=any(rows[0].cells))
        own = replace(source, options=options)
        yield from from_table(own, table_of_rows(own, iter(rows), glossary(own)))
        source = replace(source, rows_before=source.rows_before + len(rows) - 1)


def _table_rows(table: Node) -> list[Node]:
    return [row for part in table.children for row in part.children]


def _sections(blocks: list[Node]) -> list[_Entry]:
    """What stands first under each heading, at the level where most headings have text."""
    levels: dict[str, list[_Entry]] = {}
    weights: dict[str, set[str]] = {}
    has_title = sum(block.tag == "h1" for block in blocks) == 1
    for heading, body in pairwise(blocks):
        is_bold = heading.type == "paragraph" and re.fullmatch("\0[^\0]+\0:?", _marked(heading))
        if not (heading.type == "heading" or is_bold) or body.type not in _BODIES:
            continue
        if heading.tag == "h1" and has_title:
            continue
        term = re.sub(r"(?: \{#\S+\})?:?$", "", _text(heading))
        for part in body.children if body.type in _LISTS else [body]:
            entry = _parted(_line(part), _marked(part))
            is_label = named_fields([entry.term]) == {"text"}  # as in "Definition: a pot"
            if is_label or not entry.term:
                weights.setdefault(heading.tag, set()).add(term)
            elif body.type in _LISTS and len(body.children) > 1:
                continue
            text = entry.text if is_label else _text(part)
            levels.setdefault(heading.tag, []).append(_Entry(entry.line, term, text))
    return levels[max(sorted(weights), key=lambda tag: len(weights[tag]))] if weights else []


def _items(block: Node, *, in_list: bool) -> Iterator[_Entry]:
    """The entries of a paragraph or a list. Those that open with no term have none."""
    if block.type == "paragraph":
        lines = list(enumerate(_marked(block).split("\n"), _line(block)))
        entries = [_parted(*lines[0])]
        for line, text in lines[1:]:
            entry, last = _parted(line, text), entries[-1]
            is_alike = text.startswith(_BOLD) == lines[0][1].startswith(_BOLD)
            if entry.term and last.term and is_alike and not in_list:
                entries.append(entry)
            elif in_list and not last.term and _is_term(last.text):
                entries[-1] = _Entry(last.line, last.text.rstrip(":"), text.replace(_BOLD, ""))
            else:
                entries[-1] = last._replace(text=f"{last.text} {text.replace(_BOLD, '')}")
        yield from (entry for entry in entries if entry.text or in_list)
    elif block.type == "dl":
        term = ""
        for child in block.children:
            if child.type == "dt":
                term = _text(child)
            else:
                yield _Entry(_line(child), term, _text(child))
    elif block.type in _LISTS:
        for item in block.children:
            found = [entry for part in item.children for entry in _items(part, in_list=True)]
            if len(found) > 1 and not (found[0].term and found[0].text):
                # A term with its senses below it, or a topic with its terms.
                term = found[0].term or found[0].text.rstrip(":")
                if found[0].term or _is_term(term):
                    yield from (entry._replace(term=entry.term or term) for entry in found[1:])
                    continue
            yield from found[:1]


def _is_term(text: str) -> bool:
    return len(text.split()) <= 3 and not re.match(r"(?i)(?:an?|to) ", text)


def _parted(line: int, marked: str) -> _Entry:
    marked = marked.replace("\n", " ")
    if match := _BOLD_FIRST.fullmatch(marked):
        term, label, text = match[1], match[2] or "", match[3].replace(_BOLD, "")
        if label and not known_pos(label):
            return _Entry(line, f"{term} ({label})", text)
        return _Entry(line, term, text, label)
    text = marked.replace(_BOLD, "")
    match = _TERM_FIRST.fullmatch(text)
    return _Entry(line, match[1], match[2]) if match else _Entry(line, "", text)


def _marked(node: Node) -> str:
    """The words of a block as they are shown, with its line breaks and its bold text marked."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "html_inline":
        return "" if _TAG.match(node.content) else re.sub(r"(?i)<br ?/?>", " ", node.content)
    if node.type in ("text", "code_inline"):
        return node.content
    if node.type == "image":
        return ""
    is_inline = node.type in ("inline", "strong", "em", "link")
    inner = ("" if is_inline else " ").join(map(_marked, node.children))
    return f"{_BOLD}{inner}{_BOLD}" if node.type == "strong" else inner


def _text(node: Node) -> str:
    return " ".join(_marked(node).replace(_BOLD, "").split())


def _lines(node: Node) -> range:
    start, end = node.map or (0, 0)
    return range(start + 1, end + 1)


def _line(node: Node) -> int:
    return _lines(node).start
