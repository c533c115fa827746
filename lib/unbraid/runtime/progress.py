"""Live progress that leaves no trace in an executed notebook.

Under `unbraid run` the kernel appends lines to a file that the runner shows in the terminal.
In Jupyter one line of output is updated and then removed. In a script it is a tqdm bar.
"""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from tqdm import tqdm

CHANNEL = "UNBRAID_PROGRESS"
_LINE = "{desc}: {percentage:.0f}%, {remaining} left"
_showing = ContextVar("showing", default=False)


def _tell_runner(**message: str) -> None:
    # A full disk must be reported by the write that matters, not by this one.
    with suppress(OSError), Path(os.environ[CHANNEL]).open("a", encoding="utf-8") as channel:
        channel.write(json.dumps(message) + "\n")


def notice(text: str) -> None:
    """Tell the user something that they should know even if all ends well."""
    if CHANNEL in os.environ:
        _tell_runner(notice=text)
    else:
        print(text, file=sys.stderr)


def _in_kernel() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class _Line(io.TextIOBase):
    """A file for tqdm, of which only the latest line is shown."""

    def __init__(self) -> None:
        self.handle = None
        if CHANNEL not in os.environ:
            from IPython.display import display

            self.handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> int:
        if self.handle:
            self.handle.update({"text/plain": text.strip()}, raw=True)
        elif CHANNEL in os.environ:
            _tell_runner(status=text.strip())
        return len(text)


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with the number of units just finished."""
    style: dict[str, object] = {"disable": None}
    if _showing.get():  # the outermost task has the time that matters
        style = {"disable": True}
    elif CHANNEL in os.environ or _in_kernel():
        style = {"file": _Line(), "bar_format": _LINE, "mininterval": 0.5, "position": 0}
    token = _showing.set(True)
    try:
        with tqdm(desc=label, total=total, initial=done, leave=False, smoothing=0, **style) as bar:
            yield bar.update
    finally:
        _showing.reset(token)
