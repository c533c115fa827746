"""Work that a run hands to other processes, here or on Slurm, as its settings say."""

import json
import sys
from collections.abc import Sequence
from contextlib import closing

from unbraid.pipeline.jobs.processes import Job, Outcome, Outcomes, run_here, shares, usable_gpus
from unbraid.pipeline.jobs.slurm import run_arrays
from unbraid.runtime.config import Values
from unbraid.runtime.errors import InputError, UnbraidError
from unbraid.runtime.progress import notice
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import Plan


def job(name: str, kind: str, parameters: Values, *arguments: object) -> Job:
    described = json.dumps([kind, parameters, *arguments], default=str)
    return Job(name, [sys.executable, "-m", "unbraid.runner.worker", described])


def workers(settings: Settings) -> list[dict[str, str]]:
    return shares(settings.cluster, settings.device, usable_gpus(settings.device))


def run_jobs(planned: Plan, jobs: Sequence[Job]) -> Outcomes:
    """Each job's outcome as it ends. What a job that ended well had to say is passed on."""
    if not jobs:
        return
    cluster = planned.settings.cluster
    if cluster.executor == "processes":
        outcomes = run_here(jobs, workers(planned.settings))
    else:
        outcomes = run_arrays(jobs, cluster, planned.folder / "jobs")
    with closing(outcomes):
        for outcome in outcomes:
            if outcome.message and not outcome.status:
                notice(f"{outcome.name}: {outcome.message}")
            yield outcome


def cause(outcome: Outcome) -> str:
    if outcome.status < 0:
        return f"It was ended by signal {-outcome.status}. {outcome.message}".strip()
    return outcome.message or f"It ended with status {outcome.status}."


def failure(failed: Sequence[Outcome], total: int, what: str) -> UnbraidError:
    """One error for all the failed jobs; an InputError if the input was to blame for each."""
    causes: dict[str, list[str]] = {}
    for outcome in failed:
        causes.setdefault(cause(outcome), []).append(outcome.name)
    lines = [f"\n  {', '.join(sorted(names))}: {text}" for text, names in causes.items()]
    kind = InputError if all(outcome.status == 2 for outcome in failed) else UnbraidError
    return kind(
        f"{len(failed)} of {total} {what} failed; the same command tries them again."
        + "".join(lines)
    )
