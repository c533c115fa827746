"""Real runs that are killed, interrupted, starved of disk, cut off or run twice at once."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.parallel import parallel_groups, seed_set
from unbraid.runtime.store import Store

CELLS = ["wordnet-vae-z3-seed0", "wordnet-vae-z5-seed0"]
SWEEP = {"models": ["vae"], "latent_sizes": [3, 5], "groupings": [], "controls_from": 99}
DRIVER = """
import json, sys
from unbraid.settings.profiles import plan
from unbraid.runner.sweep import run_sweep
run_sweep(plan("smoke", json.loads(sys.argv[1]), sys.argv[2]))
"""


def start(folder, store, **settings):
    arguments = ["-c", DRIVER, json.dumps({"sweep": SWEEP} | settings), folder]
    environment = os.environ | {"UNBRAID_STORE": str(store)}
    return subprocess.Popen([sys.executable, *arguments], env=environment, stderr=subprocess.PIPE)


def finish(process):
    message = process.communicate(timeout=600)[1].decode()
    assert process.returncode == 0, message
    return message


def scores(folder):
    return [(folder / "cells" / cell / "scores.csv").read_text() for cell in CELLS]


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
    executors = ("processes", "submitit_local")
    for process in [start(home / e, home / "store", cluster={"executor": e}) for e in executors]:
        finish(process)
    return [home / name for name in executors]


def test_two_runs_on_one_store_agree_and_train_each_model_once(twice):
    assert scores(twice[0]) == scores(twice[1])
    records = [json.loads(path.read_text()) for run in twice for path in run.rglob("run.json")]
    computed = [name for record in records for name in record["notebooks"]["cell"]["computed"]]
    assert len(computed) == len(set(computed))
    assert sum(name.startswith("vae/") for name in computed) == len(CELLS)
    assert all((run / "cells" / cell / "cell.ipynb").exists() for run in twice for cell in CELLS)


def test_a_sweep_killed_midway_ends_as_an_unbroken_one(twice, tmp_path):
    run, store = tmp_path / "run", tmp_path / "store"
    first = run / "cells" / CELLS[0] / "cell.json"
    process = start(run, store, cluster={"jobs": 1})
    wait_until(lambda: first.exists() and list(store.glob("vae/*.partial")))
    left, finished = psutil.Process(process.pid).children(recursive=True), first.stat().st_mtime_ns
    process.kill()
    process.communicate()
    assert left and wait_until(lambda: all(map(gone, left)), 20)
    assert not (run / "cells" / CELLS[1] / "cell.json").exists()
    finish(start(run, store, cluster={"jobs": 1}))
    assert scores(run) == scores(twice[0])
    assert first.stat().st_mtime_ns == finished


def test_truncated_scores_and_weights_are_named_and_made_again(twice):
    run, store = twice[1], twice[1].parent / "store"
    record = json.loads((run / "cells" / CELLS[0] / "run.json").read_text())["notebooks"]["cell"]
    (model,) = [name for name in record["computed"] + record["reused"] if name.startswith("vae/")]
    for path in (store / model / "model.safetensors", run / "cells" / CELLS[0] / "scores.csv"):
        os.truncate(path, path.stat().st_size // 2)
    message = finish(start(run, store))
    assert "model.safetensors is damaged" in message and f"{CELLS[0]} are damaged" in message
    assert scores(run) == scores(twice[0])


def test_a_failed_cell_is_reported_and_the_others_finish(command, tmp_path):
    (tmp_path / "wiktionary").mkdir()
    (tmp_path / "wiktionary" / "senses.tsv").write_bytes(b"")
    sweep = SWEEP | {"latent_sizes": [3], "corpora": ["wiktionary", "wordnet"]}
    arguments = ["run", "smoke", "--only", "05", "--set", f"sweep={json.dumps(sweep)}"]
    arguments += ["--out", tmp_path / "run"]
    result = command(*arguments, UNBRAID_DATA=str(tmp_path))
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "1 of 2 cells failed" in result.stderr and "senses.tsv" in result.stderr
    listed = command(*arguments, "--list", UNBRAID_DATA=str(tmp_path)).stdout
    states = {line.split()[0]: line.split()[1] for line in listed.splitlines() if "-seed0" in line}
    assert states == {"wiktionary-vae-z3-seed0": "to", CELLS[0]: "finished"}
    assert "Estimated time" in listed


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
from unbraid.runtime.store import Store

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


def test_with_no_network_a_cached_model_works_and_a_missing_one_is_named(twice, tmp_path):
    code = "import sys, unbraid; print(unbraid.load(sys.argv[1]).encode(['a tree']).shape)"
    arguments = [sys.executable, "-c", code, next(twice[0].rglob("*z3*/models/*"))]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert subprocess.check_output(arguments, env=offline).strip() == b"(1, 3)"
    offline["HF_HUB_CACHE"] = str(tmp_path)
    message = subprocess.run(arguments, env=offline, capture_output=True).stderr.decode()
    assert "'google-t5/t5-small' is not in the Hugging Face cache" in message


def test_shards_written_by_jobs_are_those_written_in_place(tmp_path, monkeypatch):
    groups = []
    for executor in ("processes", "submitit_local"):
        monkeypatch.setenv("UNBRAID_STORE", str(tmp_path / executor))
        settings = {"cluster.executor": executor, "syntax.seeds.count": 270}
        run = Run("shards", "smoke", settings, tmp_path / "run")
        groups.append(parallel_groups(run, seed_set(run).head(260).untagged()))
        assert len(run.store.computed) == (2 if executor == "processes" else 0)
    assert groups[0] == groups[1]
