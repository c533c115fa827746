"""Jobs on this machine and through submitit's local executor, with commands that cost nothing."""

import sys
import time

import joblib
import psutil
import pytest

from unbraid import InputError
from unbraid.pipeline.jobs.processes import Job, run_here, shares
from unbraid.pipeline.jobs.slurm import check_executor, run_arrays
from unbraid.settings.cluster import Cluster

REHEARSAL = Cluster(executor="submitit_local", memory_gb=0.1)


def python(name, code, *arguments):
    return Job(name, [sys.executable, "-c", code, *map(str, arguments)])


def test_shares_never_exceed_the_cores_or_put_two_jobs_on_a_gpu():
    small, cores = Cluster(memory_gb=0.001), joblib.cpu_count()
    assert [each["OMP_NUM_THREADS"] for each in shares(small, "cpu", [])] == ["1"] * cores
    assert len(shares(small.but(jobs=10 * cores), "cpu", [])) == cores
    assert len(shares(small.but(threads=cores), "cpu", [])) == 1
    assert len(shares(Cluster(memory_gb=1e6), "cpu", [])) == 1
    cards = [each["CUDA_VISIBLE_DEVICES"] for each in shares(small, "auto", ["3", "5"])]
    assert cards == ["3", "5"][:cores]
    assert len(shares(small, "auto", ["0"])) == len(shares(small, "cuda:1", [])) == 1


def test_no_two_jobs_hold_one_share_at_once(tmp_path):
    hold = "import os, time; s = os.environ['SHARE']; os.mkdir(s); time.sleep(0.1); os.rmdir(s)"
    environments = [{"SHARE": str(tmp_path / name)} for name in "ab"]
    outcomes = list(run_here([python(str(i), hold) for i in range(6)], environments))
    assert [outcome.status for outcome in outcomes] == [0] * 6


@pytest.mark.parametrize("executor", ["processes", "submitit_local"])
def test_a_failure_is_reported_and_the_other_jobs_run(executor, tmp_path):
    jobs = [python("bad", "raise SystemExit('no; $(good)')"), python("good", "pass")]
    here = executor == "processes"
    outcomes = run_here(jobs, [{}]) if here else run_arrays(jobs, REHEARSAL, tmp_path)
    assert sorted(outcomes) == [("bad", 1, "no; $(good)"), ("good", 0, "")]


def test_stopping_early_ends_the_running_jobs_and_their_children(tmp_path):
    waits = (
        "import pathlib, subprocess, sys\n"
        "from unbraid.pipeline.jobs.processes import follow_lifeline\n"
        "follow_lifeline(); child = subprocess.Popen(['sleep', '99'], start_new_session=True)\n"
        "pathlib.Path(sys.argv[1]).write_text(str(child.pid)); child.wait()"
    )
    file = tmp_path / "pid"
    ends = "import os, sys\nwhile not os.path.isfile(sys.argv[1]): pass"
    outcomes = run_here([python("slow", waits, file), python("quick", ends, file)], [{}, {}])
    assert next(outcomes).name == "quick"
    time.sleep(0.1)
    outcomes.close()
    assert not psutil.pid_exists(int(file.read_text()))


def test_a_pre_empted_job_is_queued_again(tmp_path):
    # The first time, it sends its task the signal that Slurm would, and is cut off.
    code = (
        "import os, signal, sys\n"
        "if not os.path.exists(sys.argv[1]):\n"
        "    os.mkdir(sys.argv[1]); os.kill(os.getppid(), signal.SIGUSR2); os.read(0, 1); exit(1)\n"
        "print('resumed', file=sys.stderr)"
    )
    outcomes = run_arrays([python("cell", code, tmp_path / "begun")], REHEARSAL, tmp_path)
    assert list(outcomes) == [("cell", 0, "resumed")]


def test_a_job_that_vanishes_is_not_waited_for(tmp_path):
    code = "import os, signal; os.kill(os.getppid(), signal.SIGKILL)"
    (outcome,) = run_arrays([python("cell", code)], REHEARSAL, tmp_path)
    assert outcome.status == 1 and "without a result" in outcome.message


def test_slurm_is_refused_where_there_is_none(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="srun"):
        check_executor(Cluster(executor="slurm"))
