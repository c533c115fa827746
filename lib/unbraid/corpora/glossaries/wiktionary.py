"""Wiktionary senses, from wiktextract's JSON Lines or from a table, without labels and markup."""

import html
import re
from collections.abc import Sequence
from typing import Any

from unbraid.corpora.files.source import Records, Source
from unbraid.corpora.glossaries.entries import NO_TEXT, Definition, Found, known_pos, normal_pos
from unbraid.corpora.text import tidy

POINTER = "form or variant of another word"

_LABELS = re.compile(r"(?:\((?:[^()]|\([^()]*\))*\)[:,;.]?(?:\s+|$|(?=[A-Z(]|[a-z]{3})))+")
_TAG = re.compile(r"</?(?:su[bp]|math|chem|ce|[ibus]|em|strong|span|small|code|nowiki)\b[^<>]*>")
_DROPPED = re.compile(r"<ref\b[^<>]*(?:/>|>[^<]*</ref>)|<!--[^<>]*-->|\{\{[^{}]*\}\}|'{2,}")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_ENTITY = re.compile(r"&#?\w{1,32};")
_DATED = re.compile(r"\s*\[(?:from |since |first |c\. ?)?[^\[\]]{0,12}\d+(?:th|st) ?c[^\[\]]*\]")
_GRAMMAR = (
    r"(?:first|second|third)[- ]person|singular|plural|simple|past|present|tense|participle|"
    r"gerund|indicative|subjunctive|imperative|comparative|superlative|inflection"
)
_VARIETY = (
    r"alternative|alternate|obsolete|archaic|dated|rare|uncommon|non-?standard|standard|informal|"
    r"formal|common|eye|dialect(?:al)?|pronunciation|letter-case|attributive|censored|deliberate|"
    r"superseded|former|early|modern|elongated|euphemistic|feminine|masculine|variant|aphetic|"
    r"apocopic|contracted|syllabic|honorific|non-oxford|oxford|british|american|english|us|uk|"
    r"canada|canadian|australia|australian|commonwealth|ireland|new zealand|scotland|and|or|"
    r"north america|aave|shortened|apheretic|(?:in)?definite|nominative|genitive"
)
_POINTER = re.compile(
    r"(?:\w+ form standard spelling|\w+ spelling form) of\b|"
    rf"(?:(?:{_VARIETY}|{_GRAMMAR}),? ){{0,10}}(?:{_GRAMMAR}|spelling|misspelling|synonym|"
    r"abbreviation|initialism|acronym|clipping|ellipsis|misconstruction|diminutive|typography) of\b"
    r"(?! (?:an?|the) \w)"
    rf"|(?:(?:{_VARIETY}|{_GRAMMAR}),? ){{1,10}}forms? of\b(?! (?:an?|the) \w)"
    r"|(?:contraction|variant|female equivalent|agent noun|romanization) of \S+(?: not)?$"
    r"|short for\b|only used in\b|alternative (?:name|term) (?:of|for)\b|see \S+\.?$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"This (?:term|entry) needs a (?:definition|translation)|Used other than")
_POINTER_TAGS = ("form-of", "alt-of")


def clean_sense(text: str) -> str:
    """A sense without its leading usage labels, HTML and wiki markup."""
    text = _DROPPED.sub("", _TAG.sub("", _LINK.sub(r"\1", text)))
    text = tidy(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _DATED.sub("", text)))
    labels = _LABELS.match(text)
    return text[labels.end() :] if labels else text


def senses_only(source: Source, found: Found) -> Found:
    """The senses that define something, cleaned."""
    for line, definition in found:
        text = clean_sense(definition.text)
        if _POINTER.match(text):
            source.summary.skip(POINTER, line)
        elif _PLACEHOLDER.match(text) or not re.search(r"\w", text):
            source.summary.skip(NO_TEXT, line)
        else:
            yield line, definition._replace(text=text, tokens=None, roles=None)


def is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Whether many rows of word, heading and sense have both Wiktionary's labels and its forms."""
    headings = sum(pos[:1].isupper() and known_pos(pos) is not None for _, pos, _ in rows)
    labelled = sum(text.startswith("(") for _, _, text in rows)
    pointers = sum(_POINTER.match(clean_sense(text)) is not None for _, _, text in rows)
    return (
        len(rows) >= 100 and headings > 0.9 * len(rows) and min(labelled, pointers) > len(rows) / 20
    )


def is_entry(record: dict[str, Any]) -> bool:
    senses = record.get("senses")
    return (
        "word" in record
        and isinstance(senses, list)
        and any(isinstance(sense, dict) and "glosses" in sense for sense in senses)
    )


def from_entries(source: Source, entries: Records) -> Found:
    """The senses of wiktextract entries. The summary counts senses, not entries."""
    return senses_only(source, _senses(source, entries))


def _senses(source: Source, entries: Records) -> Found:
    wanted = source.options.language.lower()
    for count, (line, entry) in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise source.error(line, "this is not an entry as wiktextract writes them.")
        word, senses = tidy(source.text(line, entry.get("word"))), entry.get("senses")
        if not (word and senses):
            source.summary.skip("redirect or entry without senses", line)
            continue
        if not (isinstance(senses, list) and all(isinstance(sense, dict) for sense in senses)):
            raise source.error(line, "'senses' is not a list of objects, as wiktextract writes.")
        languages = [
            str(entry[key]).strip().lower() for key in ("lang_code", "lang") if entry.get(key)
        ]
        label = source.text(line, entry.get("pos"))
        pos = "proper noun" if label == "name" else normal_pos(label)
        for number, sense in enumerate(senses, 1):
            # A sub-sense repeats the glosses of its parents before its own.
            glosses = _as_list(sense.get("glosses") or sense.get("raw_glosses"))
            tags = _as_list(sense.get("tags"))
            if languages and wanted not in (*languages, "all"):
                source.summary.skip("in another language (--language)", line)
            elif (
                sense.get("form_of") or sense.get("alt_of") or any(t in tags for t in _POINTER_TAGS)
            ):
                source.summary.skip(POINTER, line)
            else:
                text = source.text(line, glosses[-1])
                yield line, Definition(f"{count}.{number}", [word], pos, text)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) and value else [value or None]
