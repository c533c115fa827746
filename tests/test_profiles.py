import re
import runpy

import pytest

from unbraid import InputError
from unbraid.runner.plans import plan_command
from unbraid.runtime.config import leaves
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import plan, read_parameters
from unbraid.settings.project import CHECKOUT, PARAMS, select_notebooks
from unbraid.settings.reference import describe


@pytest.mark.parametrize(
    ("name", "width", "seeds"),
    [("smoke", 32, 40), ("quick", 128, 300), ("laptop", 192, 4000), ("paper", 512, 150_000)],
)
def test_a_profile_gives_its_sizes_by_name_and_as_papermill_passes_its_file(name, width, seeds):
    for planned in (plan(name), plan(**read_parameters(PARAMS / f"{name}.yaml"))):
        assert (planned.settings.vae.hidden_size, planned.settings.syntax.seeds.count) == (
            width,
            seeds,
        )
        assert planned.folder == CHECKOUT / "outputs" / name and planned.chosen() == []


def test_settings_merge_deeply_and_get_their_own_folder():
    base, changed = plan("smoke"), plan("smoke", {"training": {"learning_rate": "1e-3"}})
    assert changed.settings == base.settings.but(
        training=base.settings.training.but(learning_rate=0.001)
    )
    assert changed.folder != base.folder
    assert plan_command("smoke", ["training.learning_rate=1e-3"], None).folder == changed.folder


def test_set_does_not_overwrite_the_folder_that_a_file_names(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(f"profile: smoke\nout: {tmp_path / 'run'}\n")
    assert plan_command(str(path), [], None).folder == tmp_path / "run"
    assert plan_command(str(path), ["seed=1"], None).folder.name.startswith("run-")


def test_a_setting_that_takes_text_takes_it_as_typed():
    assignments = ["data.read.delimiter=|", "data.read.text_column=no", "data.file=null"]
    data = plan_command("smoke", assignments, None).settings.data
    assert (data.read.delimiter, data.read.text_column, data.file) == ("|", "no", None)


def test_a_grouping_of_ones_own():
    scoring = plan("smoke", {"scoring": {"grouping": {"what": ["supertype"]}}}).settings.scoring
    assert scoring.grouping == {"what": ("SUPERTYPE",)}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("vae.latent_sise=7", "Did you mean 'vae.latent_size'"),
        ("latent_size=7", "Did you mean 'vae.latent_size'"),
        ("trainig.epochs=7", "Did you mean 'training.epochs'"),
        ("scoring.protocol.tres=7", "Did you mean 'scoring.protocol.trees'"),
        ("vae.latent_size=0", "'vae.latent_size' is 0: should be greater than or equal to 1"),
        ("vae.latent_size=yes", "should be a number"),
        ("vae.kl_weight=.nan", "finite"),
        ("vae=3", "group of settings"),
        ("scoring.reading=extant", "'extent'"),
        ("scoring.grouping=5", "no grouping 5"),
        ("syntax.seeds.source=wikipeda", "Did you mean 'wikipedia'"),
        ("syntax.triplets.training.batch_size=1", "8 or more"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_wrong_settings_are_refused(assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_command("smoke", [assignment], None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_profile_file_as_windows_saves_it(encoding, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_bytes("# café\r\nprofile: smoke\r\nsettings:\r\n  seed: 4\r\n".encode(encoding))
    assert plan_command(str(path), [], None).settings == plan("smoke", {"seed": 4}).settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settings:\n\tseed: 1", "line 2.*not tabs"),
        ("settings:\n  seed: 1\n  seed: 2", "line 3: 'seed' is given twice"),
        ("seed: 1", "under 'settings'"),
        ("setings: {}", "Did you mean 'settings'"),
        ("profile: quik", "Did you mean 'quick'"),
        ("", "should hold the keys"),
        ("- smoke", "should hold the keys"),
        ("settings: !!python/object/apply:os.getcwd []", "line 1"),
    ],
)
def test_a_wrong_profile_file_is_explained(text, message, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        plan_command(str(tmp_path / "mine.yaml"), [], None)


def test_notebooks_are_chosen_by_number_or_name():
    assert select_notebooks(["cvae", "1,notebooks/02_vaes.ipynb"]) == [
        "01_data",
        "02_vaes",
        "03_cvae",
    ]
    with pytest.raises(InputError, match="Did you mean '02_vaes'"):
        select_notebooks(["02_vae"])


def test_every_setting_is_described_and_the_manual_has_todays_values():
    manual = (CHECKOUT / "docs" / "settings.md").read_text("utf-8")
    written = runpy.run_path(CHECKOUT / "scripts" / "settings_page.py")["page"]()
    assert manual == written, "run `make notebooks`"
    assert "| `vae.hidden_size` | Width of the word LSTMs. |" in manual
    table = describe()
    assert list(table.index) == list(leaves(Settings().model_dump()))
    assert all(
        name.startswith("data.read.")
        for name in table.index[table["meaning"].str.contains("docs/")]
    )
    assert describe("vae.hidden").loc["vae.hidden_size", "laptop"] == "192"
    with pytest.raises(InputError, match="Did you mean 'cluster'"):
        describe("clustre")
