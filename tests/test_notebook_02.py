import re
from xml.etree import ElementTree

import pytest
import torch
from notebook_runs import Executed

from unbraid.definitions.vae_training import Autoencoding
from unbraid.settings.project import NOTEBOOKS

NAME = "02_vaes"


def test_smokes_vaes_are_pinned(notebook):
    table = notebook["table"]
    assert list(table.loc["loss"].dropna()) == pytest.approx([88.06, 103.61, 103.87], rel=0.01)
    assert table.loc["roles_exact", "commonest_roles"] == 3 / 300


def test_the_pages_step_lowers_the_librarys_loss(notebook):
    few, toy = notebook["few"], notebook["untrained_vae"]("vae", notebook["used"], device="cpu")
    task, rows = Autoencoding(toy, few, few), [0, 1, 2, 3]
    batch = task.train.batch(rows, torch.device("cpu"))
    torch.manual_seed(0)
    expected = task.loss(rows, done=1).item()
    torch.manual_seed(0)
    losses = notebook["step"](toy, batch, torch.optim.SGD(toy.parameters(), 0.01), 0.1)
    torch.manual_seed(0)
    assert task.loss(rows, done=1).item() < losses["loss"] == pytest.approx(expected)


def test_the_toy_learns_its_definitions_as_strings_or_lists(notebook):
    (table,) = (text for text in notebook.texts if "different texts" in text)
    first, *_, last = (row.split(maxsplit=5) for row in table.splitlines()[1:])
    assert float(last[1]) < float(first[1]) / 20 and last[4:] == ["4", notebook["few"][0]]
    forms = ["a red bird", ["a", "red", "bird"]]
    typed, listed = (notebook.shows(f"show_training([{each!r}], steps=0)") for each in forms)
    assert typed == listed


def test_every_sentence_has_the_latent_size_that_was_typed(tmp_path):
    ran = Executed(NAME, tmp_path, 'settings = {"vae.latent_size": 7}')
    sizes = re.findall(r"(\d+) dimensions", " ".join(ran.texts))
    assert sizes == ["7"] * 4 and set(ran.results["latent_size"].dropna()) == {7}
    used = "The model in `autoencoding-vae-wordnet-z7-seed0` gives codes of 7 dimensions."
    assert used in ran.texts


def test_the_verdict_on_the_label_fed_vae_follows_the_numbers(notebook):
    verdict = notebook["verdict"]
    assert verdict(0, 0.02, 0) == notebook.finding.headline and "guess" in verdict(0, 0.02, 0)
    for gain, words in {2: "better than", 0.5: "much like", -2: "worse than"}.items():
        assert f"passes them on, and writes {words} a plain one" in verdict(0.5, 0.02, gain)


def test_the_diagram_names_the_three_models():
    texts = set(ElementTree.parse(NOTEBOOKS / "diagrams" / "three_vaes.svg").getroot().itertext())
    assert {"plain VAE", "label-fed VAE", "conditional VAE"} <= texts
