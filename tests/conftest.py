import gc
import io
import os
import signal
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import lru_cache

import pytest

gc.set_threshold(200_000)  # as in the notebooks' kernels


def pytest_collection_modifyitems(items):
    """`unbraid run smoke` starts first and fills the store. Each notebook's own tests follow."""

    def place(item):
        if item.path.name == "test_own_experiments.py":
            return item.callspec.params["name"]
        return "0" if item.path.name == "test_notebooks.py" else getattr(item.module, "NAME", "9")

    items.sort(key=place)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            asked = item.config.getoption("markexpr") == "gpu"
            (pytest.exit if asked else pytest.skip)("PyTorch finds no GPU")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that is the same for every worker."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def private_store(shared):
    """No test reads or writes the user's store or data. Tests share what they compute."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNBRAID_STORE", str(shared / "store"))
        patch.delenv("UNBRAID_DATA", raising=False)
        yield


@pytest.fixture(scope="session")
def executed(tmp_path_factory):
    """Gives the named notebook, run on `smoke`."""
    from notebook_runs import Executed

    return lru_cache(2)(lambda name: Executed(name, tmp_path_factory.mktemp(name)))


@pytest.fixture
def notebook(executed, request):
    """That of the test module's `NAME`."""
    return executed(request.module.NAME)


@pytest.fixture(scope="session")
def process():
    """Run `unbraid` with some arguments, as a user would."""

    def run(*arguments, cwd=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "unbraid", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env=os.environ | environment,
            timeout=900,
        )

    return run


@pytest.fixture(scope="session")
def command(process):
    """The same in this process, which has its libraries loaded, unless the environment differs."""
    from unbraid import cli

    def run(*arguments, cwd=None, **environment):
        if environment:
            return process(*arguments, cwd=cwd, **environment)
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
        on_sigterm = signal.getsignal(signal.SIGTERM)
        with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
            patch.chdir(cwd or ".")
            patch.setattr(sys, "argv", ["unbraid", *map(str, arguments)])
            patch.setattr(
                warnings, "showwarning", lambda *w: err.write(warnings.formatwarning(*w[:4]))
            )
            with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
                cli.main()
        signal.signal(signal.SIGTERM, on_sigterm)
        texts = (each.buffer.getvalue().decode() for each in (out, err))
        return subprocess.CompletedProcess(arguments, ended.value.code, *texts)

    return run


@pytest.fixture(scope="session")
def wordnet():
    from unbraid.definitions import shipped

    return shipped.wordnet()


@pytest.fixture(scope="session")
def few(wordnet):
    """Eight short, labelled definitions of different lengths, in plain letters."""
    plain = wordnet[wordnet["text"].str.fullmatch(r"[a-z]+( [a-z]+){2,6}")]
    return plain.sample(8, random_state=0).reset_index(drop=True)
