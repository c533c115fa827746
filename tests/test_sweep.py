"""Which cells there are, when one is stale, and what follows from their scores."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from unbraid import InputError, score
from unbraid.corpora.scores import read_codes_and_factors
from unbraid.definitions.settings import VAESettings
from unbraid.pipeline.run import Run
from unbraid.pipeline.sweep.cells import cells
from unbraid.pipeline.sweep.codes import holds_codes, training_key
from unbraid.pipeline.sweep.scores import cell_key
from unbraid.runner.sweep import is_finished, run_sweep, sweep_results
from unbraid.runtime.config import merge
from unbraid.runtime.schedule import Training
from unbraid.settings.profiles import plan, read_parameters
from unbraid.settings.project import PARAMS


def keys(changes):
    planned = plan("smoke", changes)
    return {cell.name: cell_key(planned.settings, cell) for cell in cells(planned.settings)}


def test_the_laptop_grid_has_every_size_and_control_at_one_seed():
    grid = pd.DataFrame(cells(plan("laptop").settings)).query("corpus == 'wordnet'")
    assert len(grid.query("seed == 0 and variant == ''")) == 3 * 4 + 1
    assert set(grid.query("variant != 'wide'")["seed"]) == {0}
    assert set(grid.query("by_epoch")["model"]) == {"vae", "dsr_vae", "cvae"}
    assert set(grid.query("variant == 'shuffled'")["model"]) == {"dsr_vae", "cvae"}


def test_wide_cells_have_the_published_size_and_leave_the_others_as_they_are():
    file = read_parameters(PARAMS / "05_metrics" / "published_size.yaml")["settings"]
    for settings in (plan("paper", file).settings, plan("laptop").settings):
        wide = [cell for cell in cells(settings) if cell.variant == "wide"]
        assert [cell.name for cell in wide if cell.seed == 0 and not cell.separate] == [
            f"wordnet-{model}-z128-wide-seed0" for model in ("vae", "dsr_vae", "cvae")
        ]
        for own in (cell.settings(settings) for cell in wide):
            assert own.vae.but(role_size=64, softmax="adaptive", posterior="joint") == VAESettings()
            assert own.training.but(patience=None) == Training()
    kinds = [("vae", "joint"), ("cvae", "joint"), ("dsr_vae", "joint"), ("dsr_vae", "separate")]
    found = [(cell.model, cell.settings(settings).vae.posterior, cell.seed) for cell in wide]
    assert sorted(found) == sorted((*kind, seed) for kind in kinds for seed in range(3))
    assert len({cell.name for cell in wide}) == 12 and not any(cell.by_epoch for cell in wide)
    narrow = plan("laptop", {"sweep.wide": {}}).settings
    assert [cell for cell in cells(settings) if cell not in wide] == cells(narrow)
    whole = plan("laptop", {"sweep.wide.data.train_size": None}).settings
    assert wide[0].settings(whole).data.train_size is None


def test_a_wide_cell_is_scored_again_from_its_codes_with_no_model(tmp_path, monkeypatch):
    name, first = "wordnet-dsr_vae-z8-wide-seed0", tmp_path / "outputs" / "smoke"
    sweep = {"wide": {"vae": {"hidden_size": 24}}, "cells": [name], "groupings": []}
    monkeypatch.setattr("unbraid.runner.sweep.outputs_folder", lambda: first.parent)
    run_sweep(plan("smoke", {"sweep": sweep}, first))
    before = pd.read_csv(first / "cells" / name / "scores.csv")
    assert {"none", "roles_withheld", "untrained"} < set(before["control"])

    folder, scoring = first / "cells" / name / "codes", plan("smoke").settings.scoring
    assert np.load(folder / "none.npy").dtype == np.float16
    read = read_codes_and_factors(folder / "roles_withheld.npy", folder / "factors-pattern.parquet")
    rows = before.query("control == 'roles_withheld' and reading == 'pattern'")
    np.testing.assert_allclose(score(*read, protocol=scoring.protocol)["value"], rows["value"])

    monkeypatch.setenv("UNBRAID_STORE", str(tmp_path / "store"))
    changed = plan("smoke", {"sweep": sweep, "scoring.protocol.bins": 5}, tmp_path / "second")
    run_sweep(changed)
    (cell,) = cells(changed.settings)
    assert is_finished(changed, cell) and not (tmp_path / "store" / "vae").exists()
    after = pd.read_csv(changed.folder / "cells" / name / "scores.csv")
    binned = before["metric"].isin(["mig", "modularity"])
    pd.testing.assert_frame_equal(after[~binned], before[~binned])
    assert not after[binned].equals(before[binned])

    own = cell.settings(changed.settings)
    longer = own.but(training=own.training.but(epochs=3))
    assert not holds_codes(folder.parent, training_key(longer, cell))
    (folder / "none.npy").write_bytes(b"")
    assert not holds_codes(folder.parent, training_key(own, cell))


def test_cells_of_the_first_release_open_less_the_metrics_since_corrected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from the checkout, whose current cell would be borrowed
    monkeypatch.setattr("unbraid.runner.sweep.CHECKOUT", None)
    name, changes = "wordnet-cvae-z128-wide-seed0", {"sweep.train": False, "sweep.more_corpora": []}
    shutil.copytree(Path(__file__).parent / "fixtures/released/cells", tmp_path / "cells")
    run = Run("05_metrics", "laptop", changes | {"sweep.cells": [name]}, tmp_path)
    found = sweep_results(run)
    saved = pd.read_csv(tmp_path / "cells" / name / "scores.csv").query("control != 'length'")
    kept = saved[~saved["metric"].str.match("explicitness|z_min_var")]
    assert list(found["value"]) == list(kept["value"]) and found["outdated"].all()
    assert not is_finished(run.plan, cells(run.settings)[0])  # so a run that trains replaces it
    with pytest.raises(InputError, match="No cell"):
        sweep_results(Run("05_metrics", "laptop", changes | {"training.epochs": 1}, tmp_path))


def test_a_glossary_takes_the_place_of_all_the_profiles_corpora(tmp_path):
    (glossary := tmp_path / "glossary.txt").write_text("oak: a tree")
    for profile in ("laptop", "paper"):
        assert all(cell.own for cell in cells(plan(profile, {"data.file": str(glossary)}).settings))
    both = plan("laptop", {"data.file": str(glossary), "sweep.more_corpora": ["wikipedia"]})
    assert both.settings.sweep.more_corpora == ("wikipedia",)


def test_a_cell_that_is_not_there_is_named():
    with pytest.raises(InputError, match="wordnet-vae-z8-seed0"):
        cells(plan("smoke", {"sweep.cells": ["wordnet-vae-z8-seed9"]}).settings)


def test_the_paper_profile_has_the_published_settings():
    settings = plan("paper").settings
    for cell in (cell for cell in cells(settings) if cell.model != "role_vae"):
        own = cell.settings(settings)
        vae, batch = own.vae, 32 if cell.corpus == "wikipedia" else 64
        assert (vae.hidden_size, vae.embedding_size, vae.kl_weight) == (512, 512, 0.1)
        assert (vae.dropout, own.training.epochs, own.training.batch_size) == (0.2, 20, batch)
        assert vae.latent_size == cell.latent_size in (4, 5, 7, 128)


def test_a_cells_parameters_give_that_cell_alone():
    whole = plan("laptop").settings
    for cell in cells(whole)[::4]:
        narrow = plan("laptop", cell.narrowing()).settings
        assert cells(narrow) == [cell]
        assert cell.settings(narrow).but(sweep=whole.sweep) == cell.settings(whole)


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"role_vae.slot_size": 5}, {"role_vae"}),
        ({"vae.posterior": "separate"}, {"dsr_vae"}),
        ({"training.epochs": 3}, {"vae", "dsr_vae", "cvae"}),
        ({"scoring.min_count": 21}, {"vae", "dsr_vae", "cvae", "role_vae"}),
        (
            {"sweep.more_seeds": [4], "cluster.jobs": 1, "syntax.shift": 1, "editing.pairs": 9},
            set(),
        ),
    ],
)
def test_a_changed_setting_makes_only_its_own_cells_stale(change, stale):
    before, after = keys({}), keys(change)
    assert {name.split("-")[1] for name in before if before[name] != after[name]} == stale


def test_a_changed_file_makes_only_its_own_cells_stale(tmp_path, monkeypatch):
    file = tmp_path / "wiktionary" / "senses.tsv"
    file.parent.mkdir()
    monkeypatch.setenv("UNBRAID_DATA", str(tmp_path))
    found = []
    for gloss in ("A bird of prey.", "A large bird of prey."):
        file.write_text(f"hawk\tnoun\t{gloss}\n")
        found.append(keys({"sweep.corpora": ["wordnet", "wiktionary"]}))
    changed = {name for name in found[0] if found[0][name] != found[1][name]}
    assert changed == {name for name in found[0] if name.startswith("wiktionary")} != set()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sweep.changes": {"vae.hiden_size": 8}}, "sweep.changes.*vae.hidden_size"),
        ({"sweep.changes": {"vae.latent_size": 8}}, "cannot be changed"),
        ({"sweep.changes_by_corpus.wordnet.training.epochs": 0}, "wordnet.*epochs"),
        ({"sweep.latent_sizes": [0]}, "latent_sizes"),
        ({"cluster.options": {"partition": "a\nrm x"}}, "partition"),
    ],
)
def test_a_wrong_sweep_is_refused_at_once(changes, message):
    with pytest.raises(InputError, match=message):
        plan("smoke", merge({}, changes))
