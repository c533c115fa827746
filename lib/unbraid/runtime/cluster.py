"""Settings that say where jobs run. They never change what a job computes."""

from typing import Annotated, Literal

from pydantic import Field

from unbraid.runtime.config import Config

_Name = Annotated[str, Field(pattern=r"^[a-z][a-z_-]*$")]
_Line = Annotated[str, Field(pattern=r"^[^\r\n]*$")]


class Cluster(Config):
    executor: Literal["processes", "slurm", "submitit_local"] = Field(
        default="processes",
        description="On this machine, as Slurm arrays, or as a rehearsal of those on this machine.",
    )
    jobs: int | None = Field(
        default=None, ge=1, description="The most jobs at once; null: as many as there is room for."
    )
    threads: int = Field(default=1, ge=1, le=1024, description="Cores for each job.")
    gpus: int = Field(default=0, ge=0, le=1, description="Slurm: GPUs to ask for, for each job.")
    memory_gb: float = Field(default=3, gt=0, description="Memory to allow for each job.")
    minutes: int = Field(
        default=240, ge=3, description="Slurm: time limit, after which a job is queued again."
    )
    requeues: int = Field(default=20, ge=0, description="Slurm: how often a job may time out.")
    options: dict[_Name, _Line | int | bool] = Field(
        default={}, description="Slurm: other options of sbatch, such as `{partition: gpu}`."
    )
    setup: tuple[str, ...] = Field(
        default=(), description="Slurm: shell lines to run before each job, such as `module load`."
    )
