"""Wikipedia articles, as WikiExtractor and the Hugging Face hub store them, and their leads."""

import html
import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from unbraid.corpora.files.folders import shards
from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.lines import Lines
from unbraid.corpora.files.opening import FilePath
from unbraid.corpora.files.records import KEYED, read_records
from unbraid.corpora.files.source import Records, Source
from unbraid.corpora.glossaries.entries import Definition, Found
from unbraid.corpora.glossaries.leads import defining_clause, term_of

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{1,32}));")
_DOC = re.compile(r'<doc id="([^"]*)".*? title="(.*)">')
_HATNOTE = re.compile(r"""["':]*(?:For (?:other|the) |This (?:article|page) |See also|__)""")


class Article(NamedTuple):
    """`text` has one paragraph a line, and does not repeat the title."""

    id: str
    title: str
    text: str


Articles = Iterator[tuple[int, Article]]


def articles(path: FilePath, *, limits: Limits = LIMITS) -> Iterator[Article]:
    """Stream a file or folder of WikiExtractor's text or JSON, or of the hub's Parquet."""
    for file in shards(path):
        source = Source(file, limits=limits)
        with opened(source) as content:
            if content.format in KEYED:
                found = in_records(source, read_records(source, content, "text"))
            else:
                found = in_documents(source, content.lines)
            yield from (article for _, article in found)


def is_article(record: dict[str, Any]) -> bool:
    """Whether a record has the keys of a dump. A glossary that only cites Wikipedia has not."""
    keys, url = set(record) - {"revid"}, str(record.get("url"))
    return keys == {"id", "url", "title", "text"} and ("wikipedia.org" in url or "curid=" in url)


def is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Whether many rows hold a page id, a title and a whole paragraph that opens with it."""
    if len(rows) < 100 or not all(re.fullmatch("[0-9]{1,12}", row[0]) for row in rows):
        return False
    gaps = sum(int(below[0]) != int(above[0]) + 1 for above, below in pairwise(rows))
    defined = sum(bool(defining_clause(title, lead).text) for _, title, lead in rows)
    is_long = median(len(row[2]) for row in rows) > 150
    return is_long and gaps > len(rows) / 10 and defined > len(rows) / 3


def in_documents(source: Source, lines: Lines) -> Articles:
    """The articles between WikiExtractor's <doc> tags."""
    opening, start, size = None, 0, 0
    body: list[str] = []
    for number, line in lines:
        line = line.strip()
        if opening is None and line:
            if not (opening := _DOC.fullmatch(line)):
                raise source.error(number, "this is not the <doc> tag of a WikiExtractor article.")
            start, size, body = number, 0, []
        elif opening and line == "</doc>":
            yield start, _article(opening[1], _unescaped(opening[2]), [*map(_unescaped, body)])
            opening = None
        elif line:
            size += len(line)
            if _DOC.fullmatch(line) or size > source.limits.line_characters:
                break
            body.append(line)
    if opening:
        raise source.error(
            start, "this <doc> is never closed, so the file is damaged or cut short."
        )


def in_records(source: Source, records: Records) -> Articles:
    for count, (line, record) in enumerate(records, 1):
        if not (isinstance(record, dict) and {"title", "text"} <= record.keys()):
            raise source.error(line, "this is not an article with a 'title' and a 'text'.")
        name, title, text = (source.text(line, record.get(key)) for key in Article._fields)
        if "Parquet" not in source.summary.format:
            title, text = _unescaped(title), _unescaped(text)
        paragraphs = [part.strip() for part in text.split("\n") if part.strip()]
        yield line, _article(name or str(count), title, paragraphs)


def from_articles(source: Source, found: Articles) -> Found:
    pages = ((line, Definition(page.id, [page.title], None, _lead(page))) for line, page in found)
    return clauses_only(source, pages)


def clauses_only(source: Source, found: Found) -> Found:
    """Leads, with their titles as terms, cut down to their defining clauses."""
    for line, lead in found:
        title = _unescaped(lead.terms[0]) if lead.terms else ""
        clause = defining_clause(title, lead.text)
        if clause.text:
            yield line, Definition(lead.id, [term_of(title)] if title else [], "noun", clause.text)
        else:
            source.summary.skip(clause.reason, line)


def _unescaped(text: str) -> str:
    """WikiExtractor writes "AT&amp;T". Only whole entities count, so "R&notes" stays."""
    return _ENTITY.sub(
        lambda found: (
            found[0] if found[1] and f"{found[1]};" not in html5 else html.unescape(found[0])
        ),
        text,
    )


def _article(name: str, title: str, paragraphs: list[str]) -> Article:
    repeats_title = bool(paragraphs) and html.unescape(paragraphs[0]) == title
    return Article(name, title, "\n".join(paragraphs[repeats_title:]))


def _lead(article: Article) -> str:
    """The first paragraph that is not a hatnote, a caption or the remains of a table."""
    opening = [part for part in article.text.split("\n", 5)[:5] if not _HATNOTE.match(part)]
    prose = (part for part in opening if re.search(r"[.:]\W{0,2}$| (?:is|was|are|were) ", part))
    return next(prose, opening[0] if opening else "")
