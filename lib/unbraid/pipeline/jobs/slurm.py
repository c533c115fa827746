"""Jobs as Slurm arrays, through submitit."""

import getpass
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from unbraid.pipeline.jobs import sbatch
from unbraid.pipeline.jobs.processes import Job, Lifeline, Outcome, Outcomes, shares, thread_limits
from unbraid.runtime.errors import InputError, UnbraidError
from unbraid.runtime.files import read_json, write_json
from unbraid.runtime.progress import notice
from unbraid.settings.cluster import Cluster

_LARGEST_ARRAY = 1000  # Slurm's default MaxArraySize is 1001
_GRACE = 180  # seconds; longer than Slurm takes from its first signal to its last
_SECONDS_BETWEEN_LOOKS = {"slurm": 10, "submitit_local": 0.5}


class Task:
    """One job on a node. Its outcome goes to a JSON file, so no pickled result is ever read."""

    def __call__(self, job: Job, threads: int, outcome_file: Path) -> None:
        with Lifeline() as lifeline:
            try:
                outcome = lifeline.run(job, thread_limits(threads))
            finally:
                lifeline.cut()
        if outcome.status in (130, -signal.SIGTERM, -signal.SIGUSR2):
            time.sleep(_GRACE)  # Slurm signals every process: this is a requeue, not a failure
        write_json(outcome_file, list(outcome))

    def checkpoint(self, *arguments: object) -> object:
        """Asks submitit to queue the same call again. The work resumes from the store."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, *arguments)


def check_executor(cluster: Cluster) -> None:
    if cluster.executor == "processes":
        return
    try:
        import submitit
    except ImportError:
        raise InputError(
            f"cluster.executor is {cluster.executor}, which needs submitit: pip install submitit."
        ) from None
    if cluster.executor == "slurm" and submitit.SlurmExecutor.affinity() < 0:
        raise InputError("cluster.executor is slurm, but this machine has no `srun` command.")


def check_gpu(cluster: Cluster, device: str, on_node: bool = False) -> None:
    """A job that holds a GPU must use it. A login node can tell only which build torch is."""
    if cluster.executor == "slurm" and cluster.gpus and device != "cpu":
        import torch

        from unbraid.runtime.device import CUDA_ADVICE

        if not (torch.cuda.is_available() if on_node else torch.version.cuda):
            cause = "PyTorch finds none on the node." if torch.version.cuda else CUDA_ADVICE
            raise InputError(f"cluster.gpus asks Slurm for a GPU. {cause} Or set cluster.gpus=0.")


def _executor(cluster: Cluster, folder: Path) -> Any:
    import submitit

    executor: Any
    if cluster.executor == "slurm":
        executor = submitit.SlurmExecutor(folder, max_num_timeout=cluster.requeues)
        options = sbatch.options(cluster)
        cores = options.get("cpus-per-task")  # which srun does not inherit, in some releases
        executor.update_parameters(
            job_name=None,
            wckey=None,
            time=cluster.minutes,
            array_parallelism=cluster.jobs or _LARGEST_ARRAY,
            additional_parameters=options,
            srun_args=[f"--cpus-per-task={cores}"] if cores else [],
            setup=list(cluster.setup),
        )
    else:
        executor = submitit.LocalExecutor(folder, max_num_timeout=cluster.requeues)
        executor.update_parameters(timeout_min=cluster.minutes, setup=list(cluster.setup))
    return executor


def _alive(cluster: Cluster, submitted: Sequence[Any]) -> set[str]:
    """The ids that are queued or running. submitit would ask `sacct`, which a site may lack."""
    if cluster.executor != "slurm":
        return {each.job_id for each in submitted if not each.done()}
    command = ["squeue", "--noheader", "--array", "--all", "--format=%i", "-u", getpass.getuser()]
    answer = subprocess.run(command, capture_output=True, text=True)
    return {each.job_id for each in submitted} if answer.returncode else set(answer.stdout.split())


def largest_array(configuration: str | None = None) -> int:
    """How many jobs an array may have, by what `scontrol show config` says."""
    if configuration is None:
        configuration = subprocess.getoutput("scontrol show config")
    limits = re.findall(r"(?:MaxArraySize|max_array_tasks)\s*=\s*(\d+)", configuration)
    return max(1, min([_LARGEST_ARRAY, *map(int, limits)]))


def run_arrays(jobs: Sequence[Job], cluster: Cluster, logs: Path) -> Outcomes:
    """Each job's outcome as it ends. Closing the iterator cancels the rest."""
    check_executor(cluster)
    logs.mkdir(parents=True, exist_ok=True)
    # Only its owner can write to this folder, where submitit keeps the calls that it will make.
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=logs))
    size = largest_array() if cluster.executor == "slurm" else len(shares(cluster, "cpu", []))
    for first in range(0, len(jobs), size):
        yield from _run_array(jobs[first : first + size], cluster, folder)


def _run_array(jobs: Sequence[Job], cluster: Cluster, folder: Path) -> Outcomes:
    from submitit.core.utils import FailedJobError

    files = [folder / f"{job.name}.json" for job in jobs]
    try:
        threads = [cluster.threads] * len(jobs)
        with sbatch.environment(cluster):
            submitted = _executor(cluster, folder).map_array(Task(), jobs, threads, files)
    except FailedJobError as error:
        cause = getattr(error.__cause__, "stderr", None) or error
        raise UnbraidError(f"Slurm refused the jobs: {str(cause).strip()}") from None
    if cluster.executor == "slurm":
        number = submitted[0].job_id.partition("_")[0]
        notice(f"Submitted {len(jobs)} to Slurm as job {number}. The logs are in {folder}")
    waiting, missed = dict(zip(submitted, zip(jobs, files, strict=True), strict=True)), set()
    try:
        while waiting:
            time.sleep(_SECONDS_BETWEEN_LOOKS[cluster.executor])
            alive = _alive(cluster, list(waiting))
            for each, (job, file) in list(waiting.items()):
                if file.exists():
                    del waiting[each]
                    yield Outcome(*read_json(file))
                elif each.job_id not in alive and each in missed:
                    del waiting[each]
                    yield Outcome(
                        job.name, 1, f"It ended without a result: see {each.paths.stderr}"
                    )
            # A file may be slow to show on a shared disk, so a job has to be missed twice.
            missed = {each for each in waiting if each.job_id not in alive}
    finally:
        for each in waiting:
            with suppress(OSError):
                each.cancel(check=False)
