"""scripts/benchmark.py keeps up with the library. Its times are not judged."""

import runpy
import sys

from unbraid.runtime import english
from unbraid.settings.project import CHECKOUT


def test_every_part_gives_its_table(monkeypatch, capsys, tmp_path):
    parts = ["search", "distil", "variants", "training", *["labelling"] * english.available()]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["benchmark", *parts, "--profile=smoke", "--share=0.01"])
    runpy.run_path(str(CHECKOUT / "scripts" / "benchmark.py"), run_name="__main__")
    tables = capsys.readouterr().out.split("\n\n")[1:]
    assert [table.split()[0] for table in tables] == parts and not [*tmp_path.iterdir()]
    assert [line.split()[2] for line in tables[0].splitlines()[3:]] == ["10", "100", "1000"]
