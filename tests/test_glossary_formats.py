"""Glossaries as people keep them, and the files that only resemble one."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from unbraid import InputError, read_definitions
from unbraid.definitions import shipped

CASES = Path(__file__).parent / "fixtures" / "glossaries"
PAIRS = [
    ("ladle", "a deep spoon for serving soup"),
    ("kettle", "a container for boiling water"),
    ("sieve", "a mesh bowl for sifting flour"),
]


@pytest.fixture
def read(tmp_path):
    def read(text, suffix="", **options):
        (tmp_path / f"file{suffix}").write_text(text, encoding="utf-8")
        return read_definitions(tmp_path / f"file{suffix}", **options)

    return read


def pairs(table):
    return [(", ".join(terms), text) for terms, text in zip(table.terms, table.text, strict=True)]


def laid_out(layout):
    """Text with whatever follows the "~" repeated for each term T and definition D."""
    above, _, each = layout.rpartition("~")
    return above + "".join(each.replace("<T>", t).replace("<D>", d) for t, d in PAIRS)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("terms.obo", 2, ("ladle", "A deep spoon for serving soup.")),
        ("list.yml", 3, PAIRS[0]),
        ("bullets.md", 5, PAIRS[0]),
        ("headings.md", 3, ("Ladle", "A deep spoon for serving soup.")),
        ("table.md", 3, PAIRS[0]),
        ("r_write_table.txt", 6, ("hawk", "a large bird of prey that feeds on rodents")),
        ("long_headers.csv", 6, ("hawk", "a large bird of prey that feeds on rodents")),
        ("nested.json", 3, PAIRS[0]),
        ("soft_hyphen.csv", 2, PAIRS[1]),
        ("lone.yaml", 1, ("trowel", "a small hand tool for digging")),
        ("hash.yaml", 3, ("trowel", "a small hand tool")),
        ("hash_wrapped.yaml", 5, ("trowel", "a small hand tool")),
        ("letters.txt", 4, ("adze", "a cutting tool")),
        ("longterm2.txt", 4, ("trowel", "a small hand tool")),
        ("one.txt", 1, ("trowel", "a small hand tool for digging")),
        ("twokeys3.json", 2, ("rake", "a tool with teeth")),
        ("cp1250.csv", 2, ("łopata", "narzędzie do kopania ziemi")),
        ("colour_codes.txt", 5, ("trowel", "a small hand tool for digging")),
    ],
)
def test_cases(name, count, first):
    found = pairs(read_definitions(CASES / name))
    assert (len(found), found[0]) == (count, first)
    assert all(re.fullmatch(r"[\w ]+", term) and "#" not in text for term, text in found)


LAYOUTS = {
    ".yaml": [
        '<T>: "<D>"\n',
        "---\n~<T>: <D>\n",
        "# My words\n~<T>: <D>\n",
        "<T>: >-\n  <D>\n",
        "<T>:\n  - <D>\n",
        "<T>:\n  definition: <D>\n  see: [pot]\n",
        "Kitchen words:\n~  <T>: <D>\n",
        "Kitchen words:\n~- <T>: <D>\n",
        "title: Mine\nterms:\n~  - name: <T>\n    description: <D>  # checked\n",
        "---\nterm: <T>\ndefinition: <D>\n",
        "- {term: <T>, definition: <D>}\n",
        "- slug: <T>_1\n  en:\n    term: <T>\n    def: >\n      <D>\n",
        "- word: <T>\n  meanings:\n  - pos: noun\n    definitions:\n    - definition: <D>\n",
    ],
    ".md": [
        "* **<T>**: <D>\n",
        "- **<T>:** <D>\n",
        "-\xa0<T>:\xa0<D>\n",
        "# Words\nNote: these are\nmine.\n\n~- <T>: <D>\n",
        "## <T>\n\n> <D>\n\n",
        "1. `<T>` — <D>\n",
        "- [<T>](#x) - <D>\n  - Source: a cook\n",
        "- <T>\n  - <D>\n",
        "- <T>\n  <D>\n",
        "**<T>** (n.): <D>\n\n",
        "**<T>**\n<D>\n\n",
        "**<T>**\n\n<D>\n\n",
        "<T>\n: <D>\n\n",
        "Words\n=====\n\n~<T>: <D>\n",
        "<T>\n-----\n\n<D>\n\n",
        "# <T>\n<D>\n",
        "---\ntitle: Mine\n---\n\n# Words\n\nSome words.\n\n~## <T>\n\n<D>\n\n",
        "---\ntitle: Mine\n---\n~- <T>: <D>\n",
        "# Words\n\n- [ladle](#ladle)\n\n~## A\n\n### <T> {#x}\n\n<D>\n\n- See: pot\n- By: me\n\n",
        "## <T>\n\n**Definition:** <D>\n\n**Source:** a cook\n\n",
        "## <T>\n\n<D>\n\n### Example\n\nUse it well.\n\n",
        "## About <T>\n\n| Term | Meaning |\n|:--|--:|\n| <a id='x'></a>*<T>* | <D> |\n\n",
        "Word | Gloss\n--- | ---\n~<T> | <D>\n",
    ],
    ".txt": [
        "<T>: <D>\n",
        "- <T>: <D>\n",
        "Words\n=====\n\n~<T> - <D>\n",
        "<T> = <D>\n",
        "My list of words\n\n~A\n<T>: <D>\n",
        "# exported\n# today\nterm,definition\n~<T>,<D>\n",
        "Owner Name,Glossary Term,Definition of the term\n~Ann <T>,<T>,<D>\n",
        "\u200bte\xadrm,defi\xadnition\n~<T>\u200e,\u2060<D>\n",
        '[Term]\nid: K:<T>\nname: <T> ! a comment\ndef: "<D>" [K:ed] {a="b"}\n\n',
    ],
}


@pytest.mark.parametrize(("suffix", "layout"), [(s, each) for s in LAYOUTS for each in LAYOUTS[s]])
def test_layouts(read, suffix, layout):
    for text in (laid_out(layout), laid_out(layout).replace("\n", "\r\n")):
        assert pairs(read(text, suffix)) == PAIRS


@pytest.mark.parametrize(
    ("suffix", "layout", "name"),
    [
        ("", "<!DOCTYPE html>\n~<dt><T></dt><dd><D></dd>\n", "HTML"),
        (".htm", "<dl>\n~<dt><T></dt>\n<dd><D></dd>\n", "HTML"),
        (".txt", '<?xml version="1.0"?>\n<martif>\n~<term><T></term>\n', "XML"),
        (".nt", '<http://x.org/<T>> <http://x.org/def> "<D>" .\n', "RDF"),
        (".toml", '<T> = "<D>"\n', "TOML"),
        (".txt", "\\begin{description}\n~\\item[<T>] <D>\n", "markup"),
        (".txt", "INSERT INTO words VALUES ('<T>', '<D>');\n", "markup"),
        (".txt", "## <T>\n\n<D>\n\n", "markup"),
        (".txt", "<T>\n    <D>\n", "lines of their own"),
        (".txt", "Term: <T>\nDefinition: <D>\n\n", "record's field"),
        (".txt", "function <T>() {\n  return 1;\n}\n", "code"),
        (".txt", "The cook took up the\n<T>, which is <D>, and\nput it down again.\n", "run on"),
        (".txt", "a: b c\nd: e f\n~<T>: <D>\n  or milk\n", "go on from the last"),
    ],
)
def test_other_formats_are_refused_by_name(read, suffix, layout, name):
    with pytest.raises(InputError, match=f"{name}.*CSV"):
        read(laid_out(layout), suffix)
    assert len(read(laid_out(layout), suffix, format="lines")) >= 3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("skos.ttl", "Turtle"),
        ("list.adoc", "AsciiDoc"),
        ("alternate_lines.txt", "of their own"),
        ("stray_quote.csv", "line 2: a quotation mark .* line 5"),
        ("quote.csv", "line 2: a quotation mark .* line 4"),
    ],
)
def test_refused_cases(name, cause):
    with pytest.raises(InputError, match=cause):
        read_definitions(CASES / name)


def test_a_text_that_was_edited_after_labelling_loses_its_labels():
    (row,) = read_definitions(CASES / "lab.jsonl").itertuples()
    assert (row.text, row.roles) == ("a tool with teeth for gathering leaves", None)


def test_documents_are_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "office", "w") as archive:
        archive.writestr("[Content_Types].xml", "<w/>")
    (tmp_path / "PDF").write_bytes(b"%PDF-1.7")
    (tmp_path / "SQLite").write_bytes(b"SQLite format 3\0")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"is an? {path.name}.*CSV"):
            read_definitions(path)


def test_yaml_terms_stay_text(read):
    terms = ["no", "null", "1.10", "on", "~", "010", "2020-01-01"]
    for each in ("- term: {}\n  definition: a word\n", "{}: >\n  a word\n"):
        assert pairs(read("".join(map(each.format, terms)), ".yaml")) == [
            (t, "a word") for t in terms
        ]


def test_yaml_aliases_and_missing_values(read):
    text = "- &a\n  term: pot\n  def: a pan\n- <<: *a\n  term: wok\n- term: cup\n  def: null\n"
    assert pairs(read(text, ".yaml")) == [("pot", "a pan"), ("wok", "a pan")]


BOMB = "a0: &a0\n  - pot\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "aliases"),
        ("a: &a\n  - *a\n", "alias"),
        ("a:\n  " + "[" * 100_000, "too deeply"),
        ("pot: >\n  a pan\npot: >\n  a jar\n", "line 3: the key 'pot' is there twice"),
        ('{"pot": "a pan", "pot": "a jar"}', "'pot' is there twice"),
        ("- term: pot\n  def: a pan: deep\n", "line 2: not valid YAML"),
        ("| Term | Meaning |\n|---|---|\n| or | the sign a|b |\n", "line 3: more cells"),
        ('format-version: 1.2\n[Term]\ndef: "a pan\n', "line 3: in OBO"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_rightly_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, {"|": ".md", "f": ".obo", "{": ".json"}.get(text[0], ".yaml"))


def test_obo_leaves_out_obsolete_terms_and_relations(read):
    text = '[Term]\nid: K:1\nname: a\\:b\ndef: "a 12\\" rule! Of [wood]" [K:ed]\n'
    table = read(f'{text}{text}is_obsolete: true\n[Typedef]\ndef: "part of" []\n')
    assert (list(table.id), pairs(table)) == (["K:1"], [("a:b", 'a 12" rule! Of [wood]')])
    assert table.attrs["summary"]["skipped"] == {"obsolete term": 1, "relation or instance": 1}


def test_senses_keep_their_own_part_of_speech_and_get_ids(read):
    assert list(read_definitions(CASES / "nested.json").pos) == ["noun", "verb", "noun"]
    entry = {"id": 7, "word": "pot", "senses": [{"gloss": "a pan"}, {"gloss": "a jar"}]}
    assert list(read(json.dumps([entry])).id) == ["7.1", "7.2"]


@pytest.mark.parametrize(
    "document",
    [
        {"pot": "a pan", "cup": {"definition": "a bowl"}},
        {"Kitchen": {"pot": "a pan"}, "Table": {"cup": "a bowl"}},
        {"version": "1.0", "title": "My words", "glossary": {"pot": "a pan", "cup": "a bowl"}},
        {
            "meta": {"by": "Ann Pell"},
            "terms": [{"word": "pot", "def": "a pan"}],
            "more": {"cup": "a bowl"},
        },
        {"glossary": [["pot", "a pan"], ["cup", "a bowl"]]},
    ],
)
def test_no_entry_of_a_document_is_lost(read, document):
    assert pairs(read(json.dumps(document))) == [("pot", "a pan"), ("cup", "a bowl")]


def test_a_cell_that_looks_like_rows_is_read_on_request():
    assert len(read_definitions(CASES / "quote.csv", format="table")) == 2


def test_plain_lines_are_not_taken_for_markup(read):
    lines = ["hash: the sign # on a phone", "hash: a dish of *chopped* meat", 'or: "a" or "b"']
    assert pairs(read("\n".join(lines))) == [tuple(line.split(": ")) for line in lines]
    lines = ["[cooking] a pan", "# of pots in a set", "- a dash", "a pot: deep", "<b>a</b> jar"]
    assert list(read("\n".join(lines)).text) == lines


def test_lists_of_real_definitions_stay_as_they_are(read):
    texts = list(shipped.wordnet().text)
    for start in range(0, len(texts), 997):
        lines = [" ".join(text.split()) for text in texts[start : start + 30]]
        assert list(read("\n".join(lines)).text) == lines
