"""scripts/benchmark.py keeps up with the library. Its times are not judged."""

import runpy
import sys

import pytest

from unbraid.runtime import english
from unbraid.settings.project import CHECKOUT

SHOWN = {
    "score": "300",
    "search": "a query 1000",
    "distil": "sentences",
    "probe": "encoder",
    "define": "seconds_a_word",
    "labelling": "labeller",
    "variants": "published",
    "training": "textbook",
    "step": "matrix products",
    "sweep": "wordnet-vae-z8-seed0",
}


@pytest.mark.slow
@pytest.mark.parametrize("part", SHOWN)
def test_every_part_gives_its_table(part, monkeypatch, capsys, tmp_path):
    if part == "labelling" and not english.available():
        pytest.skip("needs spaCy's model")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["benchmark", part, "--profile=smoke", "--share=0.01"])
    names = runpy.run_path(str(CHECKOUT / "scripts" / "benchmark.py"), run_name="__main__")
    assert SHOWN[part] in " ".join(capsys.readouterr().out.split())
    assert list(names["PARTS"]) == list(SHOWN) and not [*tmp_path.iterdir()]
