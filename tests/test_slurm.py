"""What reaches sbatch. A script stands in for it, which notes its input and refuses the jobs."""

import os
import re
from collections import Counter

import pytest

from unbraid import InputError, UnbraidError
from unbraid.pipeline.jobs.processes import Job
from unbraid.pipeline.jobs.slurm import largest_array, run_arrays
from unbraid.runner.plans import plan_command
from unbraid.settings.cluster import Cluster


@pytest.fixture
def submit(tmp_path, monkeypatch):
    """Gives the script's options, its text, and the environment."""
    noting = f'cp "$1" {tmp_path}/script; env > {tmp_path}/variables; echo full >&2; exit 1'
    for name, body in (("sbatch", noting), ("srun", ""), ("scontrol", "")):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def run(**options):
        cluster = Cluster(executor="slurm", gpus=1, threads=2, options=options)
        with pytest.raises(UnbraidError, match="Slurm refused the jobs: full"):
            list(run_arrays([Job(name, ["true"]) for name in "ab"], cluster, tmp_path / "logs"))
        script = (tmp_path / "script").read_text()
        found = re.findall(r"^#SBATCH --([^=\n]+)=?(.*)", script, re.M)
        assert max(Counter(name for name, _ in found).values()) == 1
        names = re.findall(
            r"^((?:SLURM|SBATCH|SRUN)\w+)=", (tmp_path / "variables").read_text(), re.M
        )
        return dict(found), script, set(names)

    return run


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"mem": "3072M", "cpus-per-task": "2", "gpus-per-node": "1", "requeue": ""}),
        ({"mem-per-cpu": "2G"}, {"mem-per-cpu": "2G", "mem": None}),
        ({"mem_per_gpu": "8G"}, {"mem-per-gpu": "8G", "mem": None}),
        ({"mem": 0, "job_name": "mine"}, {"mem": "0", "job-name": "mine"}),
        ({"cpus-per-task": 8, "nodes": 1}, {"cpus-per-task": "8", "nodes": "1"}),
        ({"cpus-per-gpu": 8}, {"cpus-per-gpu": "8", "cpus-per-task": None}),
        ({"gres": "gpu:a100:1"}, {"gres": "gpu:a100:1", "gpus-per-node": None}),
        ({"gres": "tmp:9G"}, {"gres": "tmp:9G", "gpus-per-node": "1"}),
        ({"gpus": 1}, {"gpus": "1", "gpus-per-node": None}),
        ({"exclusive": False, "mem": False}, {"exclusive": None, "mem": None}),
        ({"exclusive": True, "mem-per-cpu": False}, {"exclusive": "", "mem": "3072M"}),
        ({"no-requeue": True}, {"no-requeue": "", "requeue": None}),
    ],
)
def test_each_option_is_sent_once_and_never_beside_a_rival(submit, options, expected):
    sent, script, _ = submit(**options)
    assert {name: sent.get(name) for name in expected} == expected
    assert re.findall(r"srun .*--cpus-per-task=(\d+)", script) == [
        value for name, value in sent.items() if name == "cpus-per-task"
    ]


def test_jobs_inherit_no_allocation_and_no_variable_overrules_a_setting(submit, monkeypatch):
    kept = {"SLURM_CONF", "SBATCH_ACCOUNT"}
    allocation = {"SLURM_JOB_ID", "SLURM_MEM_PER_CPU", "SLURM_CPU_BIND", "SRUN_CPUS_PER_TASK"}
    rivals = {"SBATCH_PARTITION", "SBATCH_MEM_PER_CPU", "SBATCH_TIMELIMIT", "SBATCH_MEM_BIND"}
    for name in kept | allocation | rivals:
        monkeypatch.setenv(name, "1")
    before = dict(os.environ)
    assert submit(partition="gpu")[2] & (kept | allocation | rivals) == kept
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("{mem: 1G, mem_per_cpu: 1G}", "only one of mem, mem-per-cpu"),
        ("{array: 0-3}", "'array' cannot be given"),
        ("{ntasks: 4}", "'ntasks' can only be 1"),
    ],
)
def test_options_that_cannot_work_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        plan_command("smoke", [f"cluster.options={given}"], None)


def test_a_time_with_colons_stays_a_time():
    planned = plan_command("smoke", ["cluster.options.time=12:00:00"], None)
    assert planned.settings.cluster.options == {"time": "12:00:00"}


@pytest.mark.parametrize(
    ("configuration", "size"),
    [
        ("MaxArraySize            = 101\nMaxJobCount = 5", 101),
        ("MaxArraySize = 4000001\nSchedulerParameters = bf_continue,max_array_tasks=50", 50),
        ("MaxArraySize = 0", 1),
        ("scontrol: not found", 1000),
    ],
)
def test_an_array_keeps_to_the_sites_limit(configuration, size):
    assert largest_array(configuration) == size
