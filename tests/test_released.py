"""What commit 4698264 released keeps working. scripts/record_release.py wrote the record."""

import json
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import typer

import unbraid
from unbraid import cli

RELEASED = Path(__file__).parent / "fixtures" / "released"
FLAGS, DEFAULTS, OUTPUTS = (
    json.loads((RELEASED / f"{name}.json").read_text()) for name in ("flags", "defaults", "outputs")
)
TEXT = "a small tree with white flowers"


@pytest.mark.parametrize("name", FLAGS)
def test_every_flag_is_there(name):
    options = typer.main.get_command(cli.app).commands[name].params
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert {flag for flag in FLAGS[name] if flag.startswith("-")} <= flags


def leaves(group, path=()):
    for name, value in group.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, name))
        else:
            yield (*path, name), value


def test_every_profile_key_is_accepted_and_has_its_default():
    """The store's keys leave defaults out, so a changed one would be served stale results."""
    from unbraid.settings.groups import Settings

    now = Settings().model_dump(mode="json")
    assert Settings.checked(DEFAULTS) == Settings()
    assert [path for path, value in leaves(DEFAULTS) if reduce(dict.get, path, now) != value] == []


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_saved_model_opens_and_gives_what_it_gave(name, monkeypatch, tmp_path):
    monkeypatch.chdir(RELEASED / "models")
    model, found = unbraid.load(Path.cwd() / name, "cpu"), {}
    if hasattr(model, "define"):
        found["text"] = model.define(["oak"], max_pieces=6)
    elif hasattr(model, "transform"):
        found["numbers"] = model.transform([TEXT.split()])[0].ravel()
    else:
        codes = model.encode([TEXT])
        found["numbers"] = codes[0, :16]
        found["text"] = model.decode(codes, method="sample", max_pieces=6)
    assert found.get("text") == OUTPUTS[name].get("text")
    np.testing.assert_allclose(found.get("numbers", 0), OUTPUTS[name].get("numbers", 0), atol=1e-4)

    model.save(tmp_path)
    for file in Path(name).glob("*.json"):
        assert json.loads((tmp_path / file.name).read_text()) == json.loads(file.read_text())
