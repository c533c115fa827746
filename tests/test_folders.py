import pytest

from unbraid import InputError, UnbraidError
from unbraid.report.folders import replace


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_write_that_was_cut_short_leaves_nothing_in_the_way_of_the_next(tmp_path):
    replace(tmp_path, ".record", {"a": b"1", "b": b"2"})
    too_long = "x" * 250  # for the scratch file that it is first written as
    with pytest.raises(UnbraidError, match="Could not write"):
        replace(tmp_path, ".record", {"a": b"3", too_long: b"4", "b": b"5"})
    replace(tmp_path, ".record", {"b": b"6"})
    assert contents(tmp_path) == {"b": b"6"}


@pytest.mark.parametrize("record", [b"", b"[1]", b"null", b'{"a": "another"}'])
def test_with_a_damaged_record_no_file_is_taken_for_ours(tmp_path, record):
    replace(tmp_path, ".record", {"a": b"1"})
    (tmp_path / ".record").write_bytes(record)
    with pytest.raises(InputError, match="was not written by this command"):
        replace(tmp_path, ".record", {"a": b"2"})
    assert contents(tmp_path) == {"a": b"1"}
