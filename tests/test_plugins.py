"""A researcher's own VAE, in a file or module that a parameter set names."""

import sys

import pytest

from unbraid import InputError
from unbraid.definitions.vae import VAE_MODELS
from unbraid.pipeline.sweep.cells import cells
from unbraid.runner.plans import plan_command
from unbraid.runtime.keys import fingerprint
from unbraid.settings.profiles import plan

MINE = """
from unbraid.definitions.vae import VAE

class Mine(VAE):
    kind = "mine"

    def loss(self, terms, warmth=1):
        return super().loss(terms._replace(kl=terms.kl.clamp(min=8)), warmth)
"""
SET = "profile: smoke\nsettings:\n  plugins: [mine.py]\n  sweep: {models: [vae, mine]}\n"


@pytest.fixture(autouse=True)
def forgotten(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    VAE_MODELS.pop("mine", None)


def key(plugin):
    plan("smoke", {"plugins": [str(plugin)], "sweep.models": ["mine"]})
    return fingerprint(VAE_MODELS["mine"])


def test_a_file_is_found_beside_its_parameter_set_and_jobs_get_its_whole_path(tmp_path):
    (tmp_path / "mine.py").write_text(f"from helper_of_mine import FLOOR\n{MINE}")
    (tmp_path / "helper_of_mine.py").write_text("FLOOR = 8")
    (tmp_path / "mine.yaml").write_text(SET)
    planned = plan_command(str(tmp_path / "mine.yaml"), [], None)
    assert {cell.model for cell in cells(planned.settings)} == {"vae", "mine"}
    assert planned.parameters["settings"]["plugins"] == [str(tmp_path / "mine.py")]


def test_an_edit_changes_the_key_and_a_comment_or_a_move_does_not(tmp_path):
    first, second = tmp_path / "torch.py", tmp_path / "my-vae.py"
    first.write_text(MINE)
    second.write_text(f"# the same\n{MINE}")
    before = key(first)
    assert key(second) == before
    second.write_text(MINE.replace("min=8", "min=9"))
    assert key(second) != before


def test_a_new_release_of_an_installed_module_changes_the_key(tmp_path):
    (site := tmp_path / "site-packages").mkdir()
    sys.path.append(str(site))
    keys = set()
    for floor in ("8", "10"):
        (site / "my_vaes.py").write_text(MINE.replace("8", floor))
        keys.add(key("my_vaes"))
        del sys.modules["my_vaes"]
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("source", "plugins", "cause"),
    [
        (MINE, ["absent.py"], "no file .*absent.py"),
        (MINE, ["absent"], "No module named 'absent'"),
        (MINE, [3], "Setting 'plugins.0' is 3"),
        ("x = 1\nundefined", "mine.py", "mine.py, line 2: NameError"),
        ("x = 1\nclass", ["mine.py"], r"SyntaxError.*line 2"),
        (MINE.replace('"mine"', '"cvae"'), ["mine.py"], "the kind 'cvae' is taken"),
    ],
)
def test_a_fault_is_one_message(source, plugins, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        plan("smoke", {"plugins": plugins})
