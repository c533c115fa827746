import gc
import io
import os
import signal
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout

import pytest

gc.set_threshold(200_000)  # as in the notebooks' kernels


def pytest_collection_modifyitems(items):
    """The long run of every notebook starts first, while another worker takes what follows."""
    items.sort(key=lambda item: item.path.name != "test_notebooks.py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            asked = item.config.getoption("markexpr") == "gpu"
            (pytest.exit if asked else pytest.skip)("PyTorch finds no GPU")


@pytest.fixture(scope="session", autouse=True)
def private_store(tmp_path_factory):
    """No test reads or writes the user's store or data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNBRAID_STORE", str(tmp_path_factory.mktemp("store")))
        patch.delenv("UNBRAID_DATA", raising=False)
        yield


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
