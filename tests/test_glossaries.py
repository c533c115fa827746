import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.corpora.files.limits import Limits
from unbraid.corpora.glossaries import ReadOptions, Summary, read_definitions, stream_definitions
from unbraid.corpora.role_names import ROLES
from unbraid.runtime.errors import InputError

ROWS = [
    ["kettle", "noun", "a metal pot for boiling water, usually with a lid"],
    ["null", "noun", "a quantity of no importance"],
    ["1984", "noun", "a year; also the name of a novel"],
    ["sauté", "verb", "fry briefly over high heat"],
    ["NA", "noun", '(statistics) the mark of a "missing" <b>value</b>'],
    ["geese", "noun", "plural of goose"],
]
HEADER = ["term", "pos", "definition"]
EXPECTED = [([term], pos, text) for term, pos, text in ROWS]
seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)


def delimited(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("glossary.csv", data)
    return packed.getvalue()


def workbook(rows):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(packed)
    return packed.getvalue()


def read(folder, data, **options):
    path = folder / "file"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    summary = Summary()
    return list(stream_definitions(path, summary, **options)), summary


CLEAN = delimited([HEADER, *ROWS])
FRAME = pd.DataFrame(ROWS, columns=HEADER)
SAVED = {
    "clean": CLEAN,
    "semicolons, CRLF": delimited([HEADER, *ROWS], ";", "\r\n"),
    "UTF-16 tabs": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Kitchen words, second draft\n\n" + CLEAN,
    "padded title": "Kitchen words,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nnull", "\n,,\n\nnull"),
    "other names": delimited([["MEANING", "Part of Speech", "Word"], *(r[::-1] for r in ROWS)]),
    "no header": delimited(ROWS),
    "no header, semicolons": delimited(ROWS, ";"),
    "line break": CLEAN.replace("water, usually", "water,\nusually"),
    "pandas index": FRAME.to_csv(),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "xlsx": workbook([["Kitchen words"], [], HEADER, *ROWS]),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "commented JSON": "// exported today\n" + FRAME.to_json(orient="records"),
    "Parquet": FRAME.to_parquet(),
    "packed Parquet": gzip.compress(FRAME.to_parquet()),
    "JSON of lists": json.dumps(FRAME.to_dict("list")),
    **{
        f"JSON {shape}": FRAME.to_json(orient=shape, indent=2)
        for shape in ("records", "columns", "split", "index", "values", "table")
    },
}


@pytest.mark.parametrize("name", SAVED)
def test_a_glossary_reads_the_same_however_it_was_saved(tmp_path, name):
    found, _ = read(tmp_path, SAVED[name])
    assert [definition[1:4] for definition in found] == EXPECTED


def test_prose_is_not_split_at_its_commas(tmp_path):
    lines = ["a pot, usually with a lid", "fry briefly, then toss", "a cup for tea, or for coffee"]
    for start in ("", "Definition\n"):
        found, _ = read(tmp_path, start + "\n".join(lines))
        assert [definition.text for definition in found] == lines


@pytest.mark.parametrize(
    "text",
    [
        "pot: a deep pan, with a lid\nmeaning: what a word stands for\n",
        "pot - a deep pan, with a lid\nmeaning - what a word stands for\n",
        '{"pot": "a deep pan, with a lid", "meaning": "what a word stands for"}',
        "pot\ta deep pan, with a lid\nmeaning\twhat a word stands for\n",
    ],
)
def test_terms_beside_definitions(tmp_path, text):
    found, _ = read(tmp_path, text)
    assert [(d.terms, d.text) for d in found] == [
        (["pot"], "a deep pan, with a lid"),
        (["meaning"], "what a word stands for"),
    ]


@pytest.mark.parametrize(
    ("text", "flag", "options"),
    [
        ("word,definition\npot,a pan, deep\n", "--join-extra-cells", {"join_extra_cells": True}),
        ('Wort,Bedeutung\npot,"a pan, deep"\n', "--header", {"header": True}),
        (
            'word,definition (en),definition (fr)\npot,"a pan, deep",une casserole\n',
            "--text-column",
            {"text_column": 2},
        ),
        (
            "pot, a pan, deep\ncup, a small bowl\njug, a tall pot\n",
            "--delimiter",
            {"delimiter": ",", "join_extra_cells": True},
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, text, flag, options):
    with pytest.raises(InputError, match=flag):
        read(tmp_path, text)
    assert read(tmp_path, text, **options)[0][0][1:4] == (["pot"], None, "a pan, deep")


def test_skipped_rows_are_counted_and_logged(tmp_path, caplog):
    path = tmp_path / "glossary.csv"
    path.write_text("My words\nterm,definition\npot,a deep pan\n\ncup,\njug,a tall pot\n")
    table = read_definitions(path)
    assert list(table.columns) == ["id", "terms", "pos", "text", "tokens", "roles"]
    assert table.iloc[1].tolist() == ["3", ["jug"], None, "a tall pot", None, None]
    summary = table.attrs["summary"]
    assert (summary["read"], summary["kept"]) == (5, 2)
    assert summary["lines"] == {"above the table": [1], "empty row": [4], "no definition": [5]}
    assert "skipped 3" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "holds no definitions"),
        ('{"text": "a pot"}\n{"text": \n', {}, "line 2: not valid JSON"),
        ('{"text": "a \\ud800 pot"}', {}, "half of a character"),
        ("[\n" * 100_000, {}, "nested too deeply"),
        ('{"tokens": ["a", "pot"], "roles": ["O"]}', {}, "2 tokens but 1 roles"),
        ('{"tokens": ["pot"], "roles": ["SUPERTIPE"]}', {}, "Did you mean 'SUPERTYPE'"),
        (CLEAN, {"text_column": "defnition"}, "Did you mean 'definition'"),
        (CLEAN, {"text_colum": "1"}, "Did you mean 'text_column'"),
        ("a " * 20_000, {}, "limit of 20,000 characters"),
        (SAVED["JSON records"], {"limits": Limits(document_size=100)}, "Save it as JSON Lines"),
        (SAVED["Parquet"][:200], {}, "not a readable Parquet"),
    ],
    ids=range(11),
)
def test_refusals(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **options)


def test_rows_arrive_before_the_end_of_the_file_is_read(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text(CLEAN + "pot,noun,a deep pan\n" * 5000 + "\0")
    assert next(stream_definitions(path, Summary())).terms == ["kettle"]


def test_every_option_is_described():
    assert all(field.description for field in ReadOptions.model_fields.values())


words = st.text("abnulNA019é,;|\"'#=<&-", min_size=1, max_size=6)
phrases = st.lists(words, min_size=1, max_size=6).map(" ".join)


@seeded
@given(
    rows=st.lists(st.tuples(phrases, phrases), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_tables_round_trip(tmp_path_factory, rows, delimiter, encoding):
    data = delimited([["Term", "Definition"], *rows], delimiter).encode(encoding)
    found, summary = read(tmp_path_factory.getbasetemp(), data)
    assert [(*d.terms, d.text) for d in found] == rows
    assert summary.read == len(rows)


@st.composite
def labelled(draw):
    pairs = draw(st.lists(st.tuples(words, st.sampled_from(ROLES)), min_size=1, max_size=5))
    return {
        "id": draw(words),
        "terms": draw(st.lists(phrases, max_size=2)),
        "pos": draw(st.sampled_from(["noun", "verb", None])),
        "text": " ".join(token for token, _ in pairs),
        "tokens": [token for token, _ in pairs],
        "roles": [role for _, role in pairs],
    }


@seeded
@given(st.lists(labelled(), min_size=1, max_size=4))
def test_labelled_records_round_trip(tmp_path_factory, records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    for data in (lines, json.dumps(records), pd.DataFrame(records).to_parquet()):
        found, _ = read(tmp_path_factory.getbasetemp(), data)
        assert [definition._asdict() for definition in found] == records


PIECES = [
    *',;|\t\n"{}[]:/\\ ',
    *("term", "definition", '"text"', '"tokens"', '"roles"', "noun", "1", "a deep pan", "/O"),
    *(" B-supertype\n", '<doc id="1" title="a">\n', "</doc>\n", "&amp;", "null", "```", "sep=;\n"),
]
FORMATS = ReadOptions.model_fields["format"].annotation.__args__
KEYS = "id term text tokens roles word senses glosses tags title url data"
keys = st.sampled_from(KEYS.split())
values = st.recursive(
    st.none() | st.integers(0, 3) | st.sampled_from(["O", "a deep pan", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)


@settings(seeded, max_examples=500)
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
    | st.lists(values, max_size=3).map(lambda items: "\n".join(map(json.dumps, items))),
    kind=st.just("auto") | st.sampled_from(FORMATS),
)
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, text, kind):
    folder = tmp_path_factory.getbasetemp()
    try:
        found, summary = read(folder, text, format=kind)
    except InputError as error:
        assert str(folder) in str(error)
    else:
        assert summary.kept == len(found)
        assert all(d.text and len(d.tokens or ()) == len(d.roles or ()) for d in found)
