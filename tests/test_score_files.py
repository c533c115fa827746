import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.corpora.files.limits import Limits
from unbraid.corpora.scores import read_codes, read_codes_and_factors, read_factors
from unbraid.runtime.errors import InputError

CODES = np.random.default_rng(0).normal(size=(30, 3)).round(3)
FACTORS = pd.DataFrame(
    {
        "shape": ["café", "none", "red, dark"] * 10,
        "size": [1, 2.5, None] * 10,
        "year": [1984, 7] * 15,
    },
    dtype=object,
)


def above(text):
    return lambda table, path: path.write_text(text + table.to_csv(index=False), encoding="utf-8")


def like_r(table, path):
    body = table.set_axis(range(1, len(table) + 1)).to_csv(
        sep=" ", header=False, quoting=csv.QUOTE_NONNUMERIC
    )
    path.write_text(" ".join(f'"V{name}"' for name in table) + "\n" + body, encoding="utf-8")


def to_csv(**options):
    return lambda table, path: table.to_csv(path, **options)


WRITERS = {
    "pandas": to_csv(),
    "no index": to_csv(index=False),
    "bare": to_csv(index=False, header=False),
    "index only": to_csv(header=False),
    "named index": to_csv(index_label="id"),
    "saved twice": lambda table, path: table.reset_index(names="Unnamed: 0").to_csv(path),
    "german": to_csv(sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"),
    "german, bare": to_csv(sep=";", decimal=",", index=False, header=False),
    "quoted decimals": to_csv(decimal=",", index=False),
    "unicode text": to_csv(sep="\t", encoding="utf-16", index=False),
    "old mac": to_csv(lineterminator="\r", encoding="utf-8-sig"),
    "trailing columns": to_csv(lineterminator=",,\n", index=False),
    "empty rows": to_csv(lineterminator="\n\n", index=False),
    "spaces": to_csv(sep=" ", index=False, na_rep="nan"),
    "gzip": to_csv(compression="gzip"),
    "zip": to_csv(compression="zip"),
    "title": above("Run 3, second try\n\n"),
    "comment": above("# made by a script\n"),
    "sep line": above("sep=,\n"),
    "r": like_r,
    "xlsx": lambda table, path: table.to_excel(path, engine="openpyxl", startrow=2),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("columns", [3, 2])
@pytest.mark.parametrize("form", WRITERS)
def test_every_form_reads_alike(tmp_path, form, columns):
    paths = tmp_path / "codes.xlsx", tmp_path / "factors.xlsx"  # the name must not matter
    expected = FACTORS.iloc[:, :columns]
    WRITERS[form](pd.DataFrame(CODES[:, :columns]), paths[0])
    WRITERS[form](expected.astype({"size": float}), paths[1])
    codes, factors = read_codes_and_factors(*paths)
    np.testing.assert_array_equal(codes, CODES[:, :columns])
    assert factors.to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    "options", [{}, {"delimiter": ","}, {"header": "a b c"}, {"fmt": "%8.3f", "header": "my run"}]
)
def test_savetxt(tmp_path, options, columns):
    np.savetxt(tmp_path / "codes", CODES[:, :columns], **options)
    np.testing.assert_array_equal(read_codes(tmp_path / "codes"), CODES[:, :columns])


def test_numpy_files(tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(CODES))
    np.savez_compressed(tmp_path / "b.npz", mu=CODES, labels=np.arange(30) % 2)
    (tmp_path / "c").write_bytes(gzip.compress((tmp_path / "a.npy").read_bytes()))
    np.testing.assert_array_equal(read_codes(tmp_path / "c"), CODES)
    both = tmp_path / "b.npz"
    codes, factors = read_codes_and_factors(both, both, codes_member="mu", factors_member="labels")
    np.testing.assert_array_equal(codes, CODES)
    assert factors["factor_1"].tolist() == [0, 1] * 15
    with pytest.raises(InputError, match="limit of 10 values"):
        read_codes(tmp_path / "a.npy", limits=Limits(code_values=10))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}, {}]), "pickled"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.array([[0, 1], [np.nan, 1]]), "row 1, column 0"),
        (np.array(["a"]), "real numbers"),
    ],
)
def test_wrong_arrays(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=message):
        read_codes(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("text", "flag", "options", "expected"),
    [
        ("0,5\n1,25", "--decimal", {"decimal": ","}, [[0.5], [1.25]]),
        ("5,5\n1,25", "--delimiter", {"delimiter": ","}, [[5, 5], [1, 25]]),
        ("a;b\n1,234;2\n1,234;3", "--decimal", {"decimal": "."}, [[1234, 2], [1234, 3]]),
        ("0,1,2\n5,5,5", "--no-header", {"header": True}, [[5, 5, 5]]),
        ("17,0.5\n4,1.5", "--no-index", {"index": True}, [[0.5], [1.5]]),
    ],
)
def test_an_option_settles_what_is_ambiguous(saved, text, flag, options, expected):
    with pytest.raises(InputError, match=flag):
        read_codes(saved(text))
    assert read_codes(saved(text), **options).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n0.5,1.5\n0.5,nan", "line 3, column 2.*finite"),
        ("0.5,oops\n0.5,1.5\n0.5,2.5", "line 1, column 2"),
        ("a,b\n0.5,1.5\n0.5", "line 3: 1 cells"),
        ("a;b\n0,5;1,5\n0.5;1", "line 3.*--decimal"),
        (",a\n0,0.5\n1,1.5\nTotal,2.0", "line 4.*totals"),
    ],
)
def test_faults_are_located(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_codes(saved(text))


def test_the_codes_settle_the_factors_header(saved):
    factors = saved("red car\nblue car\nred van", "factors.csv")
    with pytest.raises(InputError, match="--no-header"):
        read_factors(factors)
    _, table = read_codes_and_factors(saved("0.5\n1.5\n2.5"), factors)
    assert table["factor_1"].tolist() == ["red car", "blue car", "red van"]


@pytest.mark.parametrize("labels", [[None, 1, 2], [1, None, 2], [1, 2, None]])
@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_sentence_with_no_factor_values_keeps_its_row(saved, labels, names):
    text = pd.DataFrame(dict.fromkeys(names, labels)).to_csv(index=False)
    _, table = read_codes_and_factors(saved("0.5\n1.5\n2.5"), saved(text, "factors.csv"))
    assert table["a"].tolist() == labels


def test_rows_must_match(saved):
    codes = saved("id,z\na,0.5\nb,1.5\n", "codes.csv")
    with pytest.raises(InputError, match=r"2 rows of codes.*3 rows of factors"):
        read_codes_and_factors(codes, saved("f\n1\n2\n1"))
    swapped = saved("id,f\nb,1\na,2")
    assert read_codes_and_factors(codes, swapped)[1]["f"].tolist() == [2, 1]
    assert read_codes_and_factors(codes, swapped, check_index=False)[1]["f"].tolist() == [1, 2]
    _, factors = read_codes_and_factors(saved(",z\n0,.5\n1,.5", "z"), saved(",f\n1,7\n2,7"))
    assert factors["f"].tolist() == [7, 7]


def test_labels(saved):
    factors = read_factors(saved("n,code,word\n1,007,null\n1.0,7,Null\nNA,7,\n"))
    assert factors.to_dict("list") == {
        "n": [1, 1, None],
        "code": ["007", "7", "7"],
        "word": ["null", "null", None],
    }
    assert any("'NA' counts as missing" in note for note in factors.attrs["notes"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    text=st.text('01.,;\t "\n#a-', max_size=30), read=st.sampled_from([read_codes, read_factors])
)
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, text, read):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        assert read(path).size > 0
    except InputError as error:
        assert "any.csv" in str(error)


def test_sentences_beside_the_codes_are_left_out(saved):
    notes = []
    codes = read_codes(saved('a,b,text\n0.5,1.5,"a dog, a pet"\n2.5,3.5,a cat'), notes=notes)
    assert codes.tolist() == [[0.5, 1.5], [2.5, 3.5]]
    assert "'text'" in notes[-1]
