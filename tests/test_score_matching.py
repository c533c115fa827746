"""A pair of files is scored with the right rows and columns, or refused with what to do."""

import csv
import subprocess
import sys
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from unbraid.corpora.scores import read_codes, read_codes_and_factors
from unbraid.runtime.errors import InputError

N = 40
RNG = np.random.default_rng(0)
CODES = pd.DataFrame(RNG.normal(size=(N, 2)).round(3), columns=["z1", "z2"])
CODES["length"] = RNG.integers(3, 60, size=N)
FACTORS = pd.DataFrame(
    {"colour": RNG.choice(["red", "blue"], N), "speaker_id": RNG.integers(4, size=N)}
)
ONE, OTHER = RNG.permutation(N), RNG.permutation(N)
IDS = {
    "count": list(range(N)),
    "gaps": [1000 + 7 * k for k in range(N)],
    "string": [f"s{k}" for k in range(N)],
    "padded": [f"{k:04}" for k in range(N)],
    "float": [float(k + 1) for k in range(N)],
    "long": [2**60 + k for k in range(N)],
    "sentence": [f"a pot, or {'very ' * k}old pan" for k in range(N)],
}


def write_table(table, path):
    body = table.set_axis(map(str, range(1, len(table) + 1))).to_csv(
        sep=" ", header=False, quoting=csv.QUOTE_NONNUMERIC
    )
    path.write_text(" ".join(f'"{name}"' for name in table) + "\n" + body)


WRITERS = {
    "plain": lambda table, path: table.to_csv(path, index=False),
    "pandas": lambda table, path: table.to_csv(path),
    "reset": lambda table, path: table.reset_index(drop=True).to_csv(path),
    "write.csv": lambda table, path: table.set_axis(map(str, range(1, len(table) + 1))).to_csv(
        path, quoting=csv.QUOTE_NONNUMERIC
    ),
    "write.table": write_table,
    "german": lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False),
    "xlsx": lambda table, path: table.to_excel(path, engine="openpyxl", index=False),
    "parquet": lambda table, path: table.to_parquet(path),
}


def with_id(table, ids, name="id", place=0):
    table = table.copy()
    table.insert(min(place, table.shape[1]), name, ids)
    return table


@pytest.fixture
def read(tmp_path):
    def read(codes, factors, form="plain", **options):
        paths = tmp_path / "codes.xlsx", tmp_path / "factors.xlsx"
        for table, path in zip((codes, factors), paths, strict=True):
            if isinstance(table, np.ndarray):
                with path.open("wb") as file:
                    np.save(file, table)
            else:
                WRITERS[form](table, path)
        return read_codes_and_factors(*paths, **options)

    return read


def check(result, note, order=slice(None)):
    codes, factors = result
    np.testing.assert_array_equal(codes, CODES.to_numpy()[order])
    assert factors.to_dict("list") == FACTORS.iloc[order].to_dict("list")
    assert note in " ".join(factors.attrs["notes"])


@pytest.mark.parametrize(("name", "place"), [("id", 0), ("uid", 1), ("item", 0), ("item", 9)])
@pytest.mark.parametrize(
    ("form", "kind"),
    [(form, kind) for form in WRITERS for kind in IDS if (form, kind) != ("xlsx", "long")],
)
def test_rows_are_matched_by_id(read, form, kind, name, place):
    codes, factors = (with_id(table, IDS[kind], name, place) for table in (CODES, FACTORS))
    check(read(codes, factors.iloc[ONE], form), "matched by id")
    check(read(codes.iloc[OTHER], factors.iloc[ONE], form), "different orders", OTHER)
    check(read(codes, factors, form), "the same order")


@pytest.mark.parametrize("name", ["sentence_id", "idx", "key", "SentenceID", "Item"])
@pytest.mark.parametrize("kind", ["count", "padded"])
def test_ids_may_differ_in_name_and_spelling(read, name, kind):
    codes = with_id(CODES, np.arange(N, dtype=float), name, 2)
    check(read(codes, with_id(FACTORS, IDS[kind]).iloc[ONE]), f"by id: '{name}'")


def test_sentences_outweigh_a_count_and_conflicts_are_refused(read):
    codes, factors = (with_id(table, IDS["sentence"], "text", 9) for table in (CODES, FACTORS))
    counted = with_id(codes, range(N)), with_id(factors.iloc[ONE], range(N))
    check(read(*counted), "by id: 'text'")
    check(read(counted[0], with_id(factors.assign(text=codes.text + " ."), range(N))), "id: 'id'")
    with pytest.raises(InputError, match="one way by 'id' and in another by 'text'"):
        read(with_id(codes, IDS["string"]), with_id(factors.iloc[ONE], IDS["string"]))


def test_two_columns_can_be_the_id_together(read):
    turn = FACTORS.groupby("speaker_id").cumcount()
    codes = CODES.assign(speaker_id=FACTORS.speaker_id, turn_id=turn)
    values, factors = read(codes, FACTORS.assign(turn_id=turn).iloc[ONE])
    check((values, factors.drop(columns="turn_id")), "'speaker_id', 'turn_id' of")


def test_a_speaker_in_both_files_is_a_factor_and_checks_the_order(read):
    codes = CODES.assign(speaker_id=FACTORS.speaker_id)
    check(read(codes, FACTORS), "by position")
    check(read(codes.iloc[OTHER], FACTORS.iloc[ONE], "pandas"), "by id", OTHER)
    with pytest.raises(InputError, match="'speaker_id' is also on line"):
        read(codes, FACTORS.iloc[ONE])


@pytest.mark.parametrize("form", ["pandas", "parquet"])
def test_a_shuffled_index(read, form):
    check(read(CODES.iloc[OTHER], FACTORS.iloc[ONE], form), "by id", OTHER)
    # Codes computed after the shuffle look just like codes computed before it.
    for codes in (CODES.to_numpy(), CODES):
        with pytest.raises(InputError, match=r"factors.xlsx, \w+ \d.*out of order.*--no-check"):
            read(codes, FACTORS.iloc[ONE], form)
    after = CODES.to_numpy()[ONE]
    check(read(after, FACTORS.iloc[ONE], form, check_index=False), "by position", ONE)
    with pytest.raises(InputError, match=r"codes.xlsx, \w+ \d.*out of order"):
        read(CODES.iloc[ONE], FACTORS.to_numpy(str), form)


@pytest.mark.parametrize("place", [0, 9])
def test_an_id_in_one_file_only(read, place):
    array = CODES.to_numpy()
    for kind in ("count", "gaps", "string", "float"):
        check(read(array, with_id(FACTORS, IDS[kind], place=place)), "by position")
        check(read(with_id(CODES, IDS[kind], place=place), FACTORS), "by position")
    with pytest.raises(InputError, match="out of order"):
        read(array, with_id(FACTORS, IDS["string"], place=place).iloc[ONE])
    for ids in (IDS["gaps"], [f"doc{k // 7}-s{k % 7}" for k in range(N)]):
        check(read(array, with_id(FACTORS, ids, place=place)), "by position")
        with pytest.raises(InputError, match="out of order"):
            read(array, with_id(FACTORS, ids, place=place).iloc[ONE])
    hashes = [sha256(bytes(k)).hexdigest() for k in range(N)]
    check(read(array, with_id(FACTORS, hashes, place=place)), "by position")
    check(read(with_id(CODES, IDS["count"], "item", place), FACTORS), "id or text: 'item'")
    with pytest.raises(InputError, match=r"may be an id or a code.*--no-index"):
        read(with_id(CODES, IDS["gaps"], "item", place), FACTORS)
    assert read(with_id(CODES, IDS["gaps"], "item", place), FACTORS, index=False)[0].shape[1] == 4


@pytest.mark.parametrize("form", ["plain", "write.csv"])
@pytest.mark.parametrize(("name", "place"), [("id", 0), ("id", 9), ("item", 1)])
@pytest.mark.parametrize("kind", ["count", "string"])
def test_repeated_missing_and_extra_ids_are_named(read, form, name, place, kind):
    codes, factors = (with_id(table, IDS[kind], name, place) for table in (CODES, FACTORS))
    twice = [*range(N - 1), 3]
    for ours, theirs, message in [
        (codes.iloc[twice], factors.iloc[twice].iloc[ONE], "line 41: 's?3'.*also on line 5"),
        (codes, factors.drop(5), "codes.xlsx, line 7: 's?5'.*is not in"),
        (codes.drop(5), factors, "factors.xlsx, line 7: 's?5'.*is not in"),
        (codes.drop(5), factors.drop(6), "is not in.*--no-check-index"),
    ]:
        with pytest.raises(InputError, match=message):
            read(ours, theirs, form)
    check(read(codes.iloc[twice], factors.iloc[twice], form), "by position", twice)


def test_ids_under_two_names_are_checked_too(read):
    texts = [*IDS["sentence"][:-1], IDS["sentence"][0]]
    with pytest.raises(InputError, match="also on line"):
        read(with_id(CODES, texts, "text", 9), with_id(FACTORS, texts, "sentence", 9).iloc[ONE])
    with pytest.raises(InputError, match="'5' in 'id' is not in"):
        read(with_id(CODES, range(N)), with_id(FACTORS, np.delete(range(N + 1), 5), "uid"))
    check(read(with_id(CODES, range(N)), with_id(FACTORS, range(1, N + 1))), "by position")


def test_ids_that_have_nothing_in_common_are_refused(read):
    with pytest.raises(InputError, match="is not in"):
        read(with_id(CODES, IDS["string"], "key", 9), with_id(FACTORS, IDS["gaps"], place=9))


def test_dimensions_may_be_whole_and_named_after_the_factors(read):
    table = pd.DataFrame(RNG.integers(4, size=(N, 2)), columns=["colour", "size"])
    codes, factors = read(table, table.iloc[ONE])
    np.testing.assert_array_equal(codes, table)
    assert factors.shape == (N, 2)


def test_an_id_among_many_discrete_codes(read):
    table = pd.DataFrame(RNG.integers(100, size=(N, 30))).add_prefix("z")
    codes, factors = with_id(table, IDS["gaps"], "item", 20), with_id(FACTORS, IDS["gaps"], "item")
    values, labels = read(codes, factors.iloc[ONE])
    np.testing.assert_array_equal(values, table)
    assert labels.to_dict("list") == FACTORS.to_dict("list")


def sparse_array(path, shape):
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.truncate(file.tell() + 4 * shape[0] * shape[1])
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_large_array_is_counted_before_it_is_loaded(tmp_path):
    sparse_array(tmp_path / "codes.npy", (600_000, 768))
    sparse_array(tmp_path / "fits.npy", (600_000, 1))
    FACTORS.to_csv(tmp_path / "short.csv")
    script = """
import resource
from unbraid.corpora.scores import InputError, read_codes_and_factors
resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))
for factors in ("short.csv", "fits.npy"):
    try:
        read_codes_and_factors("codes.npy", factors)
    except InputError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "600,000 rows of codes" in printed
    assert "not enough memory to read codes.npy" in printed


@pytest.mark.parametrize("order", "CF")
def test_an_array_of_many_blocks(tmp_path, order):
    values = np.arange(5_000_000, dtype=">f4").reshape(-1, 50).copy(order)
    np.save(tmp_path / "a.npy", values)
    np.testing.assert_array_equal(read_codes(tmp_path / "a.npy"), values)
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-4])
    with pytest.raises(InputError, match="19,999,996 of 20,000,000"):
        read_codes(tmp_path / "a.npy")


def test_a_factors_column_among_the_codes_is_no_dimension(read):
    tense = RNG.integers(3, size=N)
    for values in (tense, np.array(["past", "present", "future"])[tense]):
        codes, factors = read(CODES.assign(tense=tense), FACTORS.assign(tense=values))
        np.testing.assert_array_equal(codes, CODES)
        assert list(factors["tense"]) == list(values)
    with pytest.raises(InputError, match="'tense' is also on line"):
        read(CODES.assign(tense=tense), FACTORS.assign(tense=tense).iloc[ONE])


def test_a_word_is_one_value_in_any_case_and_rs_na_is_none(read):
    given = ["past", "Past", "past", "NA", "none"] * (N // 5)
    found = read(CODES, FACTORS.assign(tense=given))[1]["tense"]
    assert list(found[:5]) == ["past", "past", "past", None, "none"]
