"""Settings that say where jobs run. They never change what a job computes."""

from typing import Annotated, Literal

from pydantic import Field

from unbraid.runtime.config import Config, setting

_Name = Annotated[str, Field(pattern=r"^[a-z][a-z_-]*$")]
_Line = Annotated[str, Field(pattern=r"^[^\r\n]*$")]


class Cluster(Config):
    executor: Literal["processes", "slurm", "submitit_local"] = setting(
        "processes", "On this machine, as Slurm arrays, or as a rehearsal of those on this machine."
    )
    jobs: int | None = setting(
        None, "The most jobs at once; null: as many as there is room for.", ge=1
    )
    side_by_side: bool = setting(False, "Run notebooks as jobs on this machine, several at once.")
    threads: int = setting(1, "Cores for each job.", ge=1, le=1024)
    gpus: int = setting(0, "Slurm: GPUs to ask for, for each job.", ge=0, le=1)
    memory_gb: float = setting(3, "Memory to allow for each job.", gt=0)
    minutes: int = setting(240, "Slurm: time limit, after which a job is queued again.", ge=3)
    requeues: int = setting(20, "Slurm: how often a job may time out.", ge=0)
    options: dict[_Name, _Line | int | bool] = setting(
        {}, "Slurm: other options of sbatch, such as `{partition: gpu}`."
    )
    setup: tuple[str, ...] = setting(
        (), "Slurm: shell lines to run before each job, such as `module load`."
    )
