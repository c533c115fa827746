"""What the released manual shows keeps working, and saved models open.

scripts/record_release.py wrote the record. test_docs.py runs its examples.
"""

import inspect
import json
import pkgutil
from pathlib import Path

import numpy as np
import pytest
import typer

import unbraid
from unbraid import cli

RELEASED = Path(__file__).parent / "fixtures" / "released"
NAMES, FLAGS, DEFAULTS, OUTPUTS, SETTINGS = (
    json.loads((RELEASED / f"{name}.json").read_text())
    for name in ("names", "flags", "defaults", "outputs", "settings")
)
TEXT = "a small tree with white flowers"
# `STORE_VERSION` was raised for these.
NEW_DEFAULTS = {f"defining.model.{name}" for name in ("drafts", "entries", "temperature")}
NEW_DEFAULTS |= {"defining.judge"}
PASSED_ON = {  # keywords that are taken through **options, and are tried below
    "define": ["seed", "device", "settings"],
    "define_file": ["term_column", "header", "delimiter", "encoding", "sheet"],
}


def lacking(owner, members):
    """The members that are gone, and the parameters that are gone or out of order."""
    for name, parameters in members.items():
        if not hasattr(owner, name):
            yield name
        elif parameters:
            taken = iter(inspect.signature(getattr(owner, name)).parameters)
            wanted = [each for each in parameters.split() if each not in PASSED_ON.get(name, ())]
            yield from (f"{name}({each})" for each in wanted if each not in taken)


@pytest.mark.parametrize("path", NAMES)
def test_every_import_path_and_name_is_there(path):
    assert [*lacking(pkgutil.resolve_name(path), NAMES[path])] == []


def test_the_keywords_of_define_are_taken(tmp_path):
    assert unbraid.define([], seed=1, device="cpu", drafts=2) == []
    (tmp_path / "terms").write_bytes("a:pos\ncafé:tree\n".encode("cp850"))
    reading = {"term_column": "a", "header": True, "delimiter": ":", "encoding": "cp850"}
    with pytest.raises(unbraid.InputError, match="line 2: 'tree' is no part of speech"):
        unbraid.define_file(tmp_path / "terms", sheet=None, seed=1, **reading)


@pytest.mark.parametrize("name", FLAGS)
def test_every_flag_is_there(name):
    options = typer.main.get_command(cli.app).commands[name].params
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert set(FLAGS[name]) <= flags


def leaves(group, path=()):
    for name, value in group.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, name))
        else:
            yield (*path, name), value


def test_every_setting_that_the_manual_named_is_there_and_none_has_a_new_default():
    """Keys leave defaults out, so a changed one would be served stale results."""
    from unbraid.settings.groups import Settings

    then, now = dict(leaves(DEFAULTS)), dict(leaves(Settings().model_dump(mode="json")))
    assert set(SETTINGS) <= {".".join(path) for path in now}
    assert {".".join(p) for p in then.keys() & now.keys() if then[p] != now[p]} <= NEW_DEFAULTS


@pytest.mark.filterwarnings("ignore:.*outside the lexicon")
@pytest.mark.parametrize("name", OUTPUTS)
def test_a_saved_model_opens_and_gives_what_it_gave(name, monkeypatch, tmp_path):
    monkeypatch.chdir(RELEASED / "models")
    model, found = unbraid.load(Path.cwd() / name, "cpu"), {}
    if hasattr(model, "define"):
        found["text"] = model.define(["oak"], max_pieces=6)
    elif model.kind == "meaning_map":
        found["numbers"] = model.encode([TEXT])[0]
    elif model.kind == "syntax_map":
        found["numbers"] = model.transform([TEXT.split()])[0].ravel()
    else:
        codes = model.encode([TEXT])
        found["numbers"] = codes[0, :16]
        found["text"] = model.decode(codes, method="sample", max_pieces=6)
    assert found.get("text") == OUTPUTS[name].get("text")
    np.testing.assert_allclose(found.get("numbers", 0), OUTPUTS[name].get("numbers", 0), atol=1e-4)
    assert [*lacking(type(model), OUTPUTS[name].get("methods", {}))] == []

    model.save(tmp_path)
    for file in Path(name).glob("*.json"):
        assert json.loads((tmp_path / file.name).read_text()) == json.loads(file.read_text())


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_saved_model_that_lacks_a_setting_is_refused_and_given_no_default(name, tmp_path):
    config = json.loads((RELEASED / "models" / name / "config.json").read_text())
    key, _ = config.get("settings", config.get("encoding")).popitem()
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(unbraid.InputError, match=f"lacks `{key}`"):
        unbraid.load(tmp_path, "cpu")


def test_a_map_that_was_fitted_to_a_cut_off_encoder_still_reads_that(tmp_path):
    """GPT-2 normalises its last layer, so cutting it off after layer 1 changes that layer."""
    import torch
    from transformers import AutoModel, AutoTokenizer, GPT2Config

    from unbraid.syntax.settings import Encoding
    from unbraid.syntax.syntax_map import SyntaxMap

    tokenizer = AutoTokenizer.from_pretrained(RELEASED / "models" / "bert")
    network = AutoModel.from_config(GPT2Config(vocab_size=20, n_embd=8, n_layer=3, n_head=1)).eval()
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path / "gpt")
    SyntaxMap(Encoding(model=str(tmp_path / "gpt"), layers=(1,)), np.eye(8)).save(tmp_path / "map")
    with torch.no_grad():
        ids = tokenizer(TEXT, return_tensors="pt")["input_ids"]
        layer = network(ids, output_hidden_states=True).hidden_states[1][0, 1:-1]
        expected = [layer, network.ln_f(layer)]
    for vectors in expected:
        found = unbraid.load(tmp_path / "map", "cpu").transform(TEXT)[0]
        np.testing.assert_allclose(found, vectors, atol=1e-5)
        config = json.loads((tmp_path / "map" / "config.json").read_text())
        config.pop("whole_model", None)
        (tmp_path / "map" / "config.json").write_text(json.dumps(config))
