"""Running notebooks through papermill, in this interpreter, with progress in the terminal."""

import json
import logging
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from tqdm import tqdm

from unbraid.pipeline.profiles import Plan
from unbraid.pipeline.project import NOTEBOOKS
from unbraid.runtime.errors import InputError, UnbraidError
from unbraid.runtime.files import atomic, write_bytes
from unbraid.runtime.progress import CHANNEL

_SECONDS_BETWEEN_LOG_LINES = 15
_OUR_ERRORS = {"InputError": InputError, "StorageError": UnbraidError, "UnbraidError": UnbraidError}


def run_notebooks(plan: Plan, names: list[str]) -> None:
    """Execute the notebooks in order, stopping at the first that fails."""
    with atomic(plan.folder / "notebooks" / ".writable") as probe:
        probe.touch()
    (plan.folder / "notebooks" / ".writable").unlink(missing_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    for number, name in enumerate(names, start=1):
        title, started = f"[{number}/{len(names)}] {name}", time.monotonic()
        with tempfile.TemporaryDirectory(prefix="unbraid-") as scratch:
            channel = Path(scratch) / "progress"
            with _kernel_environment(Path(scratch), channel), _showing(channel, title):
                _execute(name, plan, Path(scratch) / "executed.ipynb")
        print(f"{title}: done in {tqdm.format_interval(time.monotonic() - started)}", flush=True)


def _execute(name: str, plan: Plan, executed: Path) -> None:
    folder = plan.folder / "notebooks"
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
            extra_arguments=["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in _OUR_ERRORS:
            raise _OUR_ERRORS[error.ename](f"{name}: {error.evalue}") from None
        _publish(executed, failed)
        raise UnbraidError(f"{name}: {error.ename}: {error.evalue}\nSee {failed}") from None
    except RuntimeError as error:  # the kernel died or did not start
        raise UnbraidError(f"{name}: {error}. Run the command again to resume.") from None
    # Papermill takes an interrupt as the end of the notebook, and returns as if all were well.
    if any(cell.metadata.papermill.status != "completed" for cell in _read(executed).cells):
        raise KeyboardInterrupt
    _publish(executed, folder / f"{name}.ipynb")
    failed.unlink(missing_ok=True)


def _read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def _publish(executed: Path, target: Path) -> None:
    """Copy a notebook without its pairing, its scratch paths and its cells' time stamps."""
    notebook = _read(executed)
    notebook.metadata.pop("jupytext", None)
    for key in ("input_path", "output_path"):
        notebook.metadata.papermill[key] = target.name
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    write_bytes(target, (nbformat.writes(notebook) + "\n").encode())


@contextmanager
def _kernel_environment(scratch: Path, channel: Path) -> Iterator[None]:
    """Make "python3" mean this interpreter, whichever kernels the user has installed."""
    spec = scratch / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": command, "display_name": "Python 3", "language": "python"}))
    before = dict(os.environ)
    search = filter(None, [str(scratch), before.get("JUPYTER_PATH")])
    os.environ.update({"JUPYTER_PATH": os.pathsep.join(search), CHANNEL: str(channel)})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def _showing(channel: Path, title: str) -> Iterator[None]:
    """Relay the kernel's progress: as one live line on a terminal, else as a line now and then."""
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
                    status = message.get("status", status)
                    if "notice" in message:
                        tqdm.write(message["notice"], file=sys.stderr)
                if not bar.disable:
                    bar.set_description_str(f"{title}  {status}")
                elif "left" in status and time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                    print(f"{title}  {status}", file=sys.stderr, flush=True)
                    logged = time.monotonic()

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
