"""The most memory that this process holds during a stretch of work."""

import threading
from contextlib import suppress
from typing import Self

import psutil


class PeakMemory:
    """Samples the resident memory of the process and its children; `gigabytes` is the peak."""

    def __init__(self, interval: float = 0.05) -> None:
        self.gigabytes = 0.0
        self._interval = interval
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        self._sample(children=True)

    def _watch(self) -> None:
        count = 0
        while not self._done.wait(self._interval):
            self._sample(children=count % 20 == 0)  # listing children reads every process
            count += 1

    def _sample(self, children: bool) -> None:
        process = psutil.Process()
        held = process.memory_info().rss
        for child in process.children(recursive=True) if children else ():
            with suppress(psutil.Error):
                held += child.memory_info().rss
        self.gigabytes = max(self.gigabytes, held / 1e9)
