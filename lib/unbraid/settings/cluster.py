"""Settings that say where jobs run. They never change what a job computes."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from unbraid.runtime.config import Config, setting

_Name = Annotated[str, Field(pattern=r"^[a-z][a-z_-]*$")]
_Line = Annotated[str, Field(pattern=r"^[^\r\n]*$")]
# Of each group of its options, sbatch takes one.
EXCLUSIVE = (
    {"mem", "mem-per-cpu", "mem-per-gpu"},
    {"cpus-per-task", "cpus-per-gpu"},
    {"requeue", "no-requeue"},
)
# With other values of these, jobs could not be found, queued again or told from one another.
OURS_ALONE = {"array", "open-mode", "parsable", "quiet", "signal", "test-only", "wait", "wrap"}
_TASKS = {"nodes", "ntasks", "ntasks-per-node", "ntasks-per-gpu"}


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

    @field_validator("options")
    @classmethod
    def _sbatch_takes(cls, options: dict[str, str | int]) -> dict[str, str | int]:
        options = {name.replace("_", "-"): value for name, value in options.items()}
        given = {name for name, value in options.items() if value is not False}
        for group in EXCLUSIVE:
            if len(group & given) > 1:
                raise ValueError(f"sbatch takes only one of {', '.join(sorted(group & given))}")
        for name in sorted(given):
            if name in OURS_ALONE:
                raise ValueError(
                    f"'{name}' cannot be given, as Unbraid submits and follows the jobs"
                )
            if name in _TASKS and str(options[name]) != "1":
                raise ValueError(f"'{name}' can only be 1, as a job is one process")
        return options
