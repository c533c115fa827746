import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from unbraid.runtime.errors import StorageError
from unbraid.runtime.files import atomic
from unbraid.runtime.store import Store


def write_answer(folder):
    (folder / "answer").write_text("42")


def test_only_a_new_stage_or_input_is_computed(tmp_path):
    store = Store(tmp_path)
    first = store.folder("a", {"x": 1, "y": 2}, write_answer)
    assert store.folder("a", {"y": 2, "x": 1}, lambda _: pytest.fail("built twice")) == first
    others = [("b", {"x": 1, "y": 2}), ("a", {"x": 1}), ("a", {"x": 1, "y": 3})]
    assert len({first, *(store.folder(*key, write_answer) for key in others)}) == 4
    assert len(store.computed) == 4


def test_an_interrupted_build_finds_its_files_again(tmp_path):
    def interrupted(folder):
        (folder / "shard").write_text("kept")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Store(tmp_path).folder("a", {}, interrupted)
    folder = Store(tmp_path).folder("a", {}, write_answer)
    assert [(folder / name).read_text() for name in ("shard", "answer")] == ["kept", "42"]


@pytest.mark.parametrize("name", ["answer", "manifest.json"])
def test_a_truncated_artefact_is_named_and_built_again(name, tmp_path, capsys):
    folder = Store(tmp_path).folder("a", {}, write_answer)
    (folder / name).write_text("{")
    assert (Store(tmp_path).folder("a", {}, write_answer) / "answer").read_text() == "42"
    assert f"{name} is damaged" in capsys.readouterr().err


def test_two_users_of_one_store_build_once(tmp_path):
    builds = []

    def build():
        builds.append(time.sleep(0.2))
        return pd.DataFrame({"x": [1]})

    with ThreadPoolExecutor(2) as pool:
        tables = list(pool.map(lambda _: Store(tmp_path).table("a", {}, build), range(2)))
    assert len(builds) == 1
    pd.testing.assert_frame_equal(*tables)


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with pytest.raises(StorageError, match="No space left"), atomic(path) as scratch:
        scratch.write_text("ne")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result", "old")]
