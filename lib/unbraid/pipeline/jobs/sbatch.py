"""What sbatch is given: its options, and the environment that it is called in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from unbraid.settings.cluster import EXCLUSIVE, OURS_ALONE, Cluster

_GPUS = {"gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"}
# sbatch's input variables that are not named after their options.
_OPTION_OF = {"timelimit": "time", "mem-per-node": "mem", "array-inx": "array"}
# These say how Slurm is reached or whom it charges. Its other variables describe an allocation.
_KEPT = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT", "SBATCH_")


def _rivals(option: str) -> set[str]:
    """The options that cannot stand beside this one, and itself."""
    return {option}.union(*(group for group in (*EXCLUSIVE, _GPUS) if option in group))


def options(cluster: Cluster) -> dict[str, str | int]:
    """Ours give way to the user's, and one that is false is left out."""
    ours: dict[str, str | int] = {
        "job-name": "unbraid",
        "cpus-per-task": cluster.threads,
        "mem": f"{round(cluster.memory_gb * 1024)}M",
        "gpus-per-node": cluster.gpus or False,
        "requeue": True,
    }
    taken = set().union(*(_rivals(k) for k, value in cluster.options.items() if value is not False))
    if "gpu" in str(cluster.options.get("gres")):
        taken |= _GPUS
    merged = {name: value for name, value in ours.items() if name not in taken} | cluster.options
    return {name: value for name, value in merged.items() if value is not False}


@contextmanager
def environment(cluster: Cluster) -> Iterator[None]:
    """Without this process's own allocation, or any variable that would overrule a setting."""
    from submitit.helpers import clean_env

    given = {*options(cluster), *cluster.options, *OURS_ALONE, "time", "mem-bind"}
    given = given.union(*map(_rivals, given))

    def overrules(variable: str) -> bool:
        name = variable.removeprefix("SBATCH_").lower().replace("_", "-")
        return _OPTION_OF.get(name, name) in given or name.startswith("mem-bind-")

    kept = {k: v for k, v in os.environ.items() if k.startswith(_KEPT) and not overrules(k)}
    with clean_env():
        os.environ.update(kept)
        yield
