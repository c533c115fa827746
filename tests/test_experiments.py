"""The parameter sets under params/NN_notebook/, and what becomes of a user's settings."""

import re

import pandas as pd
import pytest
from papermill.iorw import read_yaml_file

from unbraid import InputError
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.sweep.cells import cells
from unbraid.pipeline.vaes import Recipe
from unbraid.runner.plans import plan_command, without_effect
from unbraid.runner.runs import plan_runs
from unbraid.runtime.config import leaves
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import plan, profile_settings
from unbraid.settings.project import (
    CHECKOUT,
    PARAMS,
    experiments,
    notebook_names,
    profile_names,
    readers,
)
from unbraid.syntax.encoder import vector_size

RANDOM_START = PARAMS / "08_triplet_distillation" / "random_start.yaml"
BUDGET = re.compile(r"epochs|batch_size|hidden_size|(train|valid|test)_size|steps|count")


@pytest.mark.parametrize("path", experiments(), ids=lambda p: f"{p.parent.name[:2]}_{p.stem}")
def test_an_experiment_says_what_it_asks_and_can_run_on_every_profile(path):
    assert re.match(r"# .*\?\n# Gives ", path.read_text("utf-8"))
    parameters = read_yaml_file(str(path))  # as papermill reads it
    assert list(parameters) == ["settings"]
    given = leaves(parameters["settings"])
    assert [name for name in given if path.parent.name[:2] not in readers(name)] == []
    sizes = [name for name in given if BUDGET.fullmatch(name.rpartition(".")[2])]
    assert [name for name in sizes if not name.startswith(("sweep.wide.", "parsing."))] == []

    for profile in profile_names():
        ((planned, notebooks),) = plan_runs([path], profile)
        settings = planned.settings
        assert notebooks == [path.parent.name] and settings == plan(profile, **parameters).settings
        found = leaves(settings.model_dump(mode="json"))
        assert {name: found[name] for name in given} == given
        assert all(cell.settings(settings) for cell in cells(settings))

    settings = plan("smoke", **parameters).settings
    assert all(Recipe.of(settings, kind) for kind in settings.sweep.models)
    if path.stem != "elmo":  # whose weights are the user's to fetch
        assert vector_size(settings.syntax.encoding) >= settings.syntax.triplets.size
    assert max(settings.parsing.train_sizes) <= 700  # the shipped treebank's


def test_every_experimental_notebook_and_every_published_table_and_figure_has_a_file():
    assert {path.parent.name for path in experiments()} == set(notebook_names()) - {"00_overview"}
    linked = re.findall(r"\(\.\./params/(.*?)\)", (CHECKOUT / "docs" / "sources.md").read_text())
    published = [p for p in experiments() if re.search("Carvalho|Ravfogel", p.read_text("utf-8"))]
    assert {PARAMS / name for name in linked} == set(published)


@pytest.mark.parametrize("name", profile_names())
def test_a_profile_holds_only_what_differs_from_the_defaults(name):
    defaults = leaves(Settings().model_dump(mode="json")).items()
    assert [each for each in leaves(profile_settings(name)).items() if each in defaults] == []


def test_each_experiment_gets_a_folder_of_its_own(tmp_path):
    def folders(*arguments, **options):
        return [planned.folder for planned, _ in plan_runs(*arguments, **options)]

    named = folders(experiments(), "laptop")
    assert len(set(named)) == len(named) and CHECKOUT / "outputs/laptop-08_random_start" in named
    (changed,) = folders([RANDOM_START], assignments=["seed=1"])
    assert re.fullmatch(r"quick-08_random_start-\w{8}", changed.name)
    assert folders([RANDOM_START], out=tmp_path) == [tmp_path]
    assert folders([RANDOM_START, "smoke"], out=tmp_path)[0] == tmp_path / "quick-08_random_start"
    with pytest.raises(InputError, match="Two profiles"):
        folders(["smoke"], "laptop")


def in_cells(assignments, name, target="laptop"):
    settings = plan_command(target, assignments, None).settings
    return {leaves(cell.settings(settings).model_dump())[name] for cell in cells(settings)}


@pytest.mark.parametrize("target", ["laptop", str(PARAMS / "laptop.yaml")])
@pytest.mark.parametrize(
    ("assignment", "name", "expected"),
    [
        ("training.epochs=1", "training.epochs", {1}),
        ("training.epochs=3", "training.epochs", {3}),  # the profile's own value, outside the sweep
        ("sweep.wide={} sweep.changes.training.epochs=1", "training.epochs", {1}),
        ("training.batch_size=8", "training.epochs", {3, 20}),
        ("vae.hidden_size=16", "vae.hidden_size", {16}),
        ("vae.latent_size=9", "vae.latent_size", {9}),
        ("data.corpus=wikipedia", "data.corpus", {"wikipedia"}),
        ("sweep.wide={} sweep.changes={}", "vae.hidden_size", {192}),
    ],
)
def test_what_the_user_sets_wins_inside_the_sweep(target, assignment, name, expected):
    assert in_cells(assignment.split(), name, target) == expected


def test_of_a_users_own_settings_the_narrower_holds_in_the_cells():
    both = ["sweep.changes.training.epochs=2", "training.epochs=1"]
    assert in_cells(["sweep.wide={}", *both], "training.epochs") == {2}


def test_wide_cells_follow_their_own_changes():
    assert in_cells(["sweep.wide.vae.hidden_size=256"], "vae.hidden_size") == {96, 256}


def test_one_setting_of_a_group_leaves_the_others():
    training = plan(
        "paper", {"syntax.triplets.training.epochs": 1}
    ).settings.syntax.triplets.training
    assert (training.epochs, training.batch_size, training.patience) == (1, 500, 3)


def test_a_setting_that_no_chosen_notebook_reads_is_pointed_out():
    planned = plan_command("smoke", ["training.epochs=3", "seed=1", "cluster.jobs=1"], None)
    (sentence,) = without_effect(planned, ["08_triplet_distillation"])
    assert "Did you mean 'syntax.triplets.training.epochs'?" in sentence
    assert without_effect(planned, ["10_role_editing"]) == []
    assert {name for name in Settings.model_fields if not readers(name)} == {
        "device",
        "cluster",
        "plugins",
        "own",
    }


def test_results_have_a_column_for_each_chosen_setting_that_bears_on_them(tmp_path):
    chosen = {"vae.kl_weight": 0.1, "training.clip_norm": None, "syntax.shift": 2, "seed": 4}
    run = Run("02_vaes", "smoke", profile_settings("smoke") | chosen, tmp_path)
    run.finish(tidy({"kl": 1}, model="vae"))
    written = pd.read_csv(tmp_path / "results" / "02_vaes.csv", keep_default_na=False)
    row = {"model": "vae", "metric": "kl", "value": 1, "seed": 4}
    assert written.to_dict("records") == [
        row | {"vae.kl_weight": 0.1, "training.clip_norm": "null"}
    ]
