import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.corpora.files.delimited import split_rows
from unbraid.corpora.files.formats import opened
from unbraid.corpora.files.options import ReadOptions
from unbraid.corpora.files.source import Source
from unbraid.corpora.files.tables import Kind, read_table
from unbraid.runtime.errors import InputError


def table_rows(path, **options):
    source = Source(path, ReadOptions(**options))
    with opened(source) as content:
        kind = Kind("text", lambda cells: "text" in cells, lambda _: False)
        return list(read_table(source, content, kind).rows())


@pytest.fixture
def read(tmp_path):
    def rows(text, **options):
        (tmp_path / "table").write_bytes(text.encode())
        return table_rows(tmp_path / "table", **options)

    return rows


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_text_stays_text_with_its_line(read, delimiter):
    text = 'null@"one, two;\r\nthree"\r\n\r\nNA@"say ""no"""\r\n@\r\n1984@007\r\n'
    assert read(text.replace("@", delimiter)) == [
        (1, ["null", "one, two;\nthree"]),
        (4, ["NA", 'say "no"']),
        (6, ["1984", "007"]),
    ]


def test_stray_quotes_swallow_no_rows(read):
    lines = ['a\t"opens', "b\tplain", 'c\tcloses 5"', 'd\t"quoted" and more', 'e\t"never closed']
    assert [row.cells for row in read("\n".join(lines))] == [line.split("\t") for line in lines]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("dog,a pet; a hound\ncat,a pet; a lion", ["cat", "a pet; a lion"]),
        ("dog;a pet, a hound\ncat;a pet, a lion", ["cat", "a pet, a lion"]),
        ("a pet, of sorts\na hound\na lion", ["a lion"]),
        ("sep=:\na:b,c", ["a", "b,c"]),
        ("```csv\na,b\n```\n", ["a", "b"]),
    ],
)
def test_delimiters(read, text, last):
    assert read(text)[-1].cells == last


@pytest.mark.parametrize("title", ["", "Pets\n", "Pets,,\n,,\n", "Pets\nSaved,today\n\n"])
def test_titles(read, title):
    rows = read(f"{title}term,pos,text\ndog,n,a pet\ncat,n,a pet\n")
    assert [row.cells[0] for row in rows] == ["dog", "cat"]


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([])
    book.active.append(["null", 1984, 0.5, None, "NA"])
    book.create_sheet("Other").append(["x"])
    book.save(tmp_path / "book.xlsx")
    assert table_rows(tmp_path / "book.xlsx", sheet="sheet") == [
        (2, ["null", "1984", "0.5", "", "NA"])
    ]
    with pytest.raises(InputError, match="--sheet"):
        table_rows(tmp_path / "book.xlsx")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.text('a1é ,;"\n', max_size=6), min_size=2, max_size=4), max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_csv_writes_is_read_back(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    lines = enumerate(buffer.getvalue().splitlines(), 1)
    try:
        found = [row.cells for row in split_rows(Source("table"), lines, delimiter)]
    except InputError:  # it cannot be told from rows that a stray mark has joined
        assert any(delimiter in cell.partition("\n")[2] for row in rows for cell in row)
    else:
        assert found == [[cell.strip() for cell in row] for row in rows]
