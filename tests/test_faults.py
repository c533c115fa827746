"""Real runs that are killed, interrupted, starved of disk, cut off or run twice at once."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import huggingface_hub
import psutil
import pytest

from unbraid import InputError
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.parallel import (
    SHARD_GROUPS,
    load_originals,
    parallel_groups,
    shard_folder,
)
from unbraid.runner.sweep import run_sweep
from unbraid.runtime.hub import model_file
from unbraid.runtime.store import Store
from unbraid.settings.profiles import plan

CELL = "wordnet-vae-z3-seed0"
SWEEP = {"models": ["vae"], "latent_sizes": [3], "groupings": [], "epoch_seeds": []}
DRIVER = """
import json, sys
from unbraid.settings.profiles import plan
from unbraid.runner.sweep import run_sweep
run_sweep(plan("smoke", json.loads(sys.argv[1]), sys.argv[2]))
"""


def start(settings, folder):
    return subprocess.Popen([sys.executable, "-c", DRIVER, json.dumps(settings), folder])


def scores(folder):
    return (folder / "cells" / CELL / "scores.csv").read_text()


def record(folder):
    return json.loads((folder / "cells" / CELL / "run.json").read_text())["notebooks"]["cell"]


def wait_until(condition, seconds=300):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.1)
    return found


def kernels(process):
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
        return [child for child in children if "ipykernel_launcher" in child.cmdline()]


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    """Two unbroken sweeps at once on one store: one in processes, and one through submitit."""
    home = tmp_path_factory.mktemp("twice")
    runs, settings = [home / "processes", home / "submitit"], {"sweep": SWEEP}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNBRAID_STORE", str(home / "store"))
        with start(settings, runs[0]) as other:
            run_sweep(plan("smoke", settings | {"cluster.executor": "submitit_local"}, runs[1]))
    assert other.returncode == 0
    return runs


def test_two_runs_on_one_store_agree_and_train_each_model_once(twice):
    assert scores(twice[0]) == scores(twice[1])
    computed = [name for run in twice for name in record(run)["computed"]]
    assert len(computed) == len(set(computed))
    assert sum(name.startswith("vae/") for name in computed) == 1
    assert all((run / "cells" / CELL / "cell.ipynb").exists() for run in twice)


def test_a_sweep_killed_midway_ends_as_an_unbroken_one(twice, tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_STORE", str(store := tmp_path / "store"))
    run, settings = tmp_path / "run", {"sweep": SWEEP | {"latent_sizes": [2, 3]}, "cluster.jobs": 1}
    first = run / "cells" / "wordnet-vae-z2-seed0" / "cell.json"
    process = start(settings, run)
    wait_until(lambda: first.exists() and list(store.glob("vae/*.partial")))
    left, finished = psutil.Process(process.pid).children(recursive=True), first.stat().st_mtime_ns
    process.kill()
    process.wait()
    assert left and wait_until(lambda: all(map(gone, left)), 20)
    assert not (run / "cells" / CELL / "cell.json").exists()
    run_sweep(plan("smoke", settings, run))
    assert scores(run) == scores(twice[0])
    assert first.stat().st_mtime_ns == finished


def test_a_failed_cell_is_reported_while_a_damaged_one_is_made_again(
    twice, command, tmp_path, monkeypatch
):
    run = shutil.copytree(twice[1], tmp_path / "run")
    store = shutil.copytree(twice[1].parent / "store", tmp_path / "store")
    (model,) = (path for path in store.glob("vae/*") if path.is_dir())
    for path in (model / "model.safetensors", run / "cells" / CELL / "scores.csv"):
        os.truncate(path, path.stat().st_size // 2)
    (tmp_path / "wiktionary").mkdir()
    (tmp_path / "wiktionary" / "senses.tsv").write_bytes(b"")
    monkeypatch.setenv("UNBRAID_STORE", str(store))
    monkeypatch.setenv("UNBRAID_DATA", str(tmp_path))
    sweep = json.dumps(SWEEP | {"corpora": ["wiktionary", "wordnet"]})
    arguments = ["run", "smoke", "--only", "05", "--set", f"sweep={sweep}", "--out", run]
    result = command(*arguments)
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "1 of 2 cells failed" in result.stderr and "senses.tsv" in result.stderr
    assert (
        "model.safetensors is damaged" in result.stderr and f"{CELL} are damaged" in result.stderr
    )
    assert scores(run) == scores(twice[0])
    listed = command(*arguments, "--list").stdout.splitlines()
    states = dict(line.split(maxsplit=1) for line in listed if "-seed0" in line)
    assert states == {"wiktionary-vae-z3-seed0": "to do", CELL: "finished"}


@pytest.mark.parametrize("notebook", ["02", "05"])
def test_ctrl_c_leaves_no_kernel_behind(notebook, tmp_path):
    arguments = ["-m", "unbraid", "run", "smoke", "--only", notebook, "--out", tmp_path / "run"]
    process = subprocess.Popen(
        [sys.executable, *arguments],
        env=os.environ | {"UNBRAID_STORE": str(tmp_path / "store")},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: list(tmp_path.glob("store/vae/*.partial")))
    running = wait_until(lambda: kernels(process))
    os.killpg(process.pid, signal.SIGINT)
    message = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 130 and "Traceback" not in message
    assert all(map(gone, running))


WRITER = """
import resource, signal, sys
from unbraid.runtime.errors import StorageError
from unbraid.runtime.files import atomic, write_bytes
from unbraid.runner.sweep import run_sweep
from unbraid.runtime.hub import model_file
from unbraid.runtime.store import Store
from unbraid.settings.profiles import plan

def killed(folder):
    with atomic(folder / "answer") as scratch:
        scratch.write_text("4")
        signal.raise_signal(signal.SIGKILL)

def full(folder):
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    write_bytes(folder / "answer", b"4" * 5000)

try:
    Store(sys.argv[1]).folder("later", {}, globals()[sys.argv[2]])
except StorageError as error:
    sys.exit(str(error))
"""


@pytest.mark.parametrize(("fault", "said"), [("killed", ""), ("full", "Could not write")])
def test_a_broken_write_spoils_nothing(fault, said, tmp_path):
    def answer(folder):
        (folder / "answer").write_text("42")

    Store(tmp_path).folder("earlier", {}, answer)
    ended = subprocess.run([sys.executable, "-c", WRITER, tmp_path, fault], capture_output=True)
    assert ended.returncode != 0 and said in ended.stderr.decode()
    store = Store(tmp_path)
    for stage in ("earlier", "later"):
        folder = store.folder(stage, {}, answer)
        assert sorted(path.name for path in folder.iterdir()) == ["answer", "manifest.json"]
        assert (folder / "answer").read_text() == "42"
    assert [Path(name).parent.name for name in store.computed] == ["later"]


def test_with_no_network_a_cached_model_works_and_a_missing_one_is_named(
    twice, tmp_path, monkeypatch
):
    code = "import sys, unbraid; print(unbraid.load(sys.argv[1]).encode(['a tree']).shape)"
    arguments = [sys.executable, "-c", code, next(twice[0].rglob("*z3*/models/*"))]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert subprocess.check_output(arguments, env=offline).strip() == b"(1, 3)"
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="'google-t5/t5-small' is not in the Hugging Face cache"):
        model_file("google-t5/t5-small", "tokenizer.json")


def test_a_shard_written_by_a_job_is_the_one_written_in_place(tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_STORE", str(tmp_path / "store"))
    groups = []
    for executor in ("processes", "submitit_local"):
        settings = {"cluster.executor": executor, "syntax.seeds.count": 270}
        run = Run("shards", "smoke", settings, tmp_path / "run")
        originals = load_originals(run).head(260).untagged()
        groups.append(parallel_groups(run, originals))
        assert len(run.store.computed) == (2 if executor == "processes" else 0)
        shutil.rmtree(shard_folder(run, originals, SHARD_GROUPS))
    assert groups[0] == groups[1]
