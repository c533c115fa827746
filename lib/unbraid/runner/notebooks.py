"""Running notebooks through papermill, in this interpreter, with progress in the terminal."""

import json
import logging
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import jupytext
import nbformat
import papermill
from tqdm import tqdm

from unbraid.pipeline.jobs import cause, job, workers
from unbraid.pipeline.jobs.processes import Outcome, run_here
from unbraid.pipeline.record import record_cell
from unbraid.runner.executed import set_aside_if_edited, write_notebook
from unbraid.runtime.errors import InputError, StorageError, UnbraidError
from unbraid.runtime.files import write_bytes
from unbraid.runtime.progress import CHANNEL, notice
from unbraid.settings.profiles import Plan
from unbraid.settings.project import NOTEBOOKS, READS_SWEEP

# Side by side, those whose models the others use start first, and the overview waits for all.
_EARLY, _LAST = ("08", "06", "10", "02", "11", "09"), "00"
_SECONDS_BETWEEN_LOG_LINES = 15
_KERNEL_OPTIONS = (
    "--IPKernelApp.log_level=CRITICAL",
    "--HistoryManager.enabled=False",
    # At its usual pace the collector spends seconds walking over torch's modules and the corpus.
    "--IPKernelApp.exec_lines=import gc; gc.set_threshold(200_000)",
)
_OUR_ERRORS = {"InputError": InputError, "StorageError": UnbraidError, "UnbraidError": UnbraidError}


def run_notebooks(plan: Plan, names: list[str]) -> None:
    """Execute the notebooks in order, stopping at the first that fails.

    A failed cell of the sweep holds back only the notebook that reads it, and is raised last.
    """
    probe = plan.folder / "notebooks" / f".writable-{os.getpid()}"
    write_bytes(probe, b"")
    probe.unlink()
    held_back, done = None, _side_by_side(plan, names)
    for number, name in enumerate((n for n in names if n not in done), start=len(done) + 1):
        title, started = f"[{number}/{len(names)}] {name}", time.monotonic()
        try:
            if name == READS_SWEEP:
                _sweep(plan, title)
        except UnbraidError as error:
            held_back = error
            print(f"{title}: left out, as its sweep is not complete", flush=True)
            continue
        run_notebook(plan, name, title)
        print(f"{title}: done in {tqdm.format_interval(time.monotonic() - started)}", flush=True)
    if held_back:
        raise held_back


def _side_by_side(plan: Plan, names: list[str]) -> list[str]:
    """Run those that may share the machine, if the settings ask for that, and give their names."""
    chosen = [name for name in names if name[:2] != _LAST]
    if not plan.settings.cluster.side_by_side or len(chosen) < 3:
        return []
    if len(shares := workers(plan.settings)) < 2:
        return []
    if READS_SWEEP in chosen:
        try:
            _sweep(plan, READS_SWEEP)
        except UnbraidError:  # tried again, and reported, in its turn
            chosen.remove(READS_SWEEP)
    chosen.sort(key=lambda name: (*_EARLY, name[:2]).index(name[:2]))
    print(f"Running {len(chosen)} notebooks, {len(shares)} at a time", flush=True)
    started, jobs = time.monotonic(), [job(n, "notebook", plan.parameters, n) for n in chosen]
    with closing(run_here(jobs, shares)) as outcomes:
        for number, outcome in enumerate(outcomes, start=1):
            if outcome.status:
                raise (InputError if outcome.status == 2 else UnbraidError)(cause(outcome))
            if outcome.message:
                notice(outcome.message)
            since = tqdm.format_interval(time.monotonic() - started)
            print(f"[{number}/{len(names)}] {outcome.name}: done, {since} in", flush=True)
    return chosen


def _sweep(plan: Plan, title: str) -> None:
    from unbraid.runner.sweep import run_sweep

    started = time.monotonic()

    def report(outcome: Outcome | None, done: int, total: int) -> None:
        if outcome is None:
            print(f"{title}  cells to run first: {total}", flush=True)
            return
        left = tqdm.format_interval((time.monotonic() - started) / done * (total - done))
        ending = "FAILED" if outcome.status else "done"
        print(f"{title}  cell {done}/{total} {outcome.name}: {ending}, {left} left", flush=True)

    run_sweep(plan, report)


def run_cell(plan: Plan, key: str) -> None:
    """Execute the notebook of one cell, whose own folder `plan` names."""
    os.environ.pop(CHANNEL, None)
    run_notebook(plan, "cell", within="")
    record_cell(plan.folder, key)


def run_notebook(
    plan: Plan, name: str, title: str | None = None, within: str = "notebooks"
) -> None:
    """Execute one. A job has no terminal to show its progress in, and so no `title`."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        with tempfile.TemporaryDirectory(prefix="unbraid-") as scratch:
            channel = Path(scratch) / "progress"
            variables = {"JUPYTER_PATH": _with_own_kernel(scratch), CHANNEL: str(channel)}
            with patch.dict(os.environ, variables), _showing(channel, title):
                _execute(name, plan, Path(scratch) / "executed.ipynb", plan.folder / within)
    except OSError as error:
        raise StorageError(
            f"{name}: could not use the temporary folder {tempfile.tempdir or ''}: "
            f"{error.strerror or error}. Earlier results are untouched."
        ) from error


def _execute(name: str, plan: Plan, executed: Path, folder: Path, tries: int = 3) -> None:
    failed = folder / f"{name}.failed.ipynb"  # so that an earlier good copy is not lost
    source = executed.with_name("source.ipynb")
    nbformat.write(jupytext.read(NOTEBOOKS / f"{name}.py"), source)
    try:
        papermill.execute_notebook(
            source,
            executed,
            plan.parameters,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=180,
            shutdown_kernel="immediate",  # all is written, and unloading torch takes seconds
            extra_arguments=list(_KERNEL_OPTIONS),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in _OUR_ERRORS:
            raise _OUR_ERRORS[error.ename](f"{name}: {error.evalue}") from None
        write_notebook(nbformat.read(executed, as_version=4), failed)
        raise UnbraidError(f"{name}: {error.ename}: {error.evalue}\nSee {failed}") from None
    except RuntimeError as error:  # the kernel died or did not start
        if tries > 1 and "before replying" in str(error):
            # Kernels that start side by side can be handed the same free port.
            return _execute(name, plan, executed, folder, tries - 1)
        raise UnbraidError(f"{name}: {error}. Run the command again to resume.") from None
    # Papermill takes an interrupt as the end of the notebook, and returns as if all were well.
    notebook = nbformat.read(executed, as_version=4)
    if any(cell.metadata.papermill.status != "completed" for cell in notebook.cells):
        raise KeyboardInterrupt
    set_aside_if_edited(folder / f"{name}.ipynb")
    write_notebook(notebook, folder / f"{name}.ipynb")
    failed.unlink(missing_ok=True)


def _with_own_kernel(scratch: str) -> str:
    """A search path on which "python3" is this interpreter, whatever the user has installed."""
    spec = Path(scratch, "kernels", "python3", "kernel.json")
    spec.parent.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": command, "display_name": "Python 3", "language": "python"}))
    return os.pathsep.join(filter(None, [scratch, os.environ.get("JUPYTER_PATH")]))


@contextmanager
def _showing(channel: Path, title: str | None) -> Iterator[None]:
    """Relay the kernel's progress: as one live line on a terminal, else as a line now and then.

    With no title, only its notices are relayed.
    """
    channel.touch()
    done = threading.Event()

    def relay() -> None:
        status, logged, unread, ending = "", time.monotonic(), "", False
        bar = tqdm(desc=title, bar_format="{desc} [{elapsed}]", leave=False, disable=None)
        with channel.open(encoding="utf-8") as file, bar:
            while not ending:
                ending = done.wait(0.25)
                *lines, unread = (unread + file.read()).split("\n")
                for message in map(json.loads, lines):
                    status = message.get("status", status) if title else ""
                    if "notice" in message:
                        tqdm.write(message["notice"], file=sys.stderr)
                timed = re.search(r"\d left$", status)
                if not bar.disable:
                    bar.set_description_str(f"{title}  {status}")
                elif timed and time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                    print(f"{title}  {status}", file=sys.stderr, flush=True)
                    logged = time.monotonic()

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
