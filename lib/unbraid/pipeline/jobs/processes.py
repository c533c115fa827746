"""Commands run side by side, each on its own share of the machine."""

import os
import subprocess
import sys
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

import joblib
import psutil

from unbraid.settings.cluster import Cluster

_THREADS = ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")
_LONGEST_MESSAGE = 4000


class Job(NamedTuple):
    name: str
    command: list[str]


class Outcome(NamedTuple):
    name: str
    status: int  # the exit status; minus the signal's number if one ended it
    message: str  # its standard error


Outcomes = Generator[Outcome, None, None]


def thread_limits(threads: int) -> dict[str, str]:
    return {f"{library}_NUM_THREADS": str(threads) for library in _THREADS}


def usable_gpus(device: str) -> list[str]:
    """What to put in CUDA_VISIBLE_DEVICES, for each GPU that jobs may be given."""
    if device not in ("auto", "cuda"):
        return []
    import torch

    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return named.split(",")[:count] if named else list(map(str, range(count)))


def shares(cluster: Cluster, device: str, gpus: Sequence[str]) -> list[dict[str, str]]:
    """The environment of each job that may run at once: one a GPU, within cores and memory."""
    limits = [
        joblib.cpu_count() // cluster.threads,  # it knows of affinity and of containers' quotas
        int(psutil.virtual_memory().available / 1e9 / cluster.memory_gb),
        cluster.jobs or sys.maxsize,
        1 if device.startswith("cuda:") else len(gpus) or sys.maxsize,
    ]
    threads = thread_limits(cluster.threads)
    return [
        threads | ({"CUDA_VISIBLE_DEVICES": gpus[i]} if gpus else {})
        for i in range(max(1, min(limits)))
    ]


class Lifeline:
    """A pipe that jobs get as standard input. It closes when this process ends, however it does."""

    def __enter__(self) -> "Lifeline":
        self._read, self._write = os.pipe()
        return self

    def cut(self) -> None:
        os.close(self._write)

    def __exit__(self, *_: object) -> None:
        os.close(self._read)

    def run(self, job: Job, environment: Mapping[str, str]) -> Outcome:
        ended = subprocess.run(
            job.command,
            stdin=self._read,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            start_new_session=True,  # Ctrl-C is for the process that started it
        )
        message = ended.stderr.decode(errors="replace").strip()[-_LONGEST_MESSAGE:]
        return Outcome(job.name, ended.returncode, message)


def follow_lifeline() -> None:
    """In a job: end it, and whatever it started, when its standard input closes."""

    def watch() -> None:
        while os.read(0, 1024):
            pass
        children = psutil.Process().children(recursive=True)
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        psutil.wait_procs(children, timeout=5)
        os._exit(130)

    threading.Thread(target=watch, daemon=True).start()


def run_here(jobs: Sequence[Job], environments: Sequence[Mapping[str, str]]) -> Outcomes:
    """Each job's outcome as it ends. Closing the iterator stops those that are running."""
    free: SimpleQueue[Mapping[str, str]] = SimpleQueue()
    for environment in environments:
        free.put(environment)

    def run(job: Job) -> Outcome:
        environment = free.get()
        try:
            return lifeline.run(job, environment)
        finally:
            free.put(environment)

    with Lifeline() as lifeline, ThreadPoolExecutor(len(environments)) as pool:
        try:
            for future in as_completed([pool.submit(run, job) for job in jobs]):
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            lifeline.cut()
