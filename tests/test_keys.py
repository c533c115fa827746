"""The store gives nothing stale, and forgets nothing that still holds."""

import shutil
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from safetensors.torch import load_file, save_file

import unbraid
from unbraid.corpora.glossaries import ReadOptions
from unbraid.definitions.labelling import label_file
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae import VAE, VAE_MODELS
from unbraid.pipeline.corpus import digest, load_corpus
from unbraid.pipeline.definitions.definers import flan_definer, load_pairs
from unbraid.pipeline.run import Run
from unbraid.pipeline.scoring import length_scores
from unbraid.pipeline.sweep.cells import cells
from unbraid.pipeline.sweep.scores import cell_key
from unbraid.pipeline.training import stored_training
from unbraid.pipeline.vaes import trained_vae
from unbraid.report.style import colour
from unbraid.runtime import english
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.store import Store
from unbraid.settings.profiles import plan

TINY_T5 = Path(__file__).parent / "fixtures" / "released" / "models" / "t5"


@pytest.fixture
def run(tmp_path):
    small = {"data.train_size": 16, "training.epochs": 1, "vae.pretrained": str(TINY_T5)}
    return Run("keys", "smoke", small, tmp_path / "run")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return load_corpus(Run("keys", "smoke", {"data.train_size": 16}, tmp_path_factory.mktemp("r")))


@pytest.fixture
def declare():
    """Run a class statement, as a notebook's cell does, and forget the kind afterwards."""
    source = """
FREE = {free}
class FreeBits(VAE):
    kind, colour = "free_bits", "{colour}"
    def loss(self, terms, warmth=1):  # {comment}
        return super().loss(terms._replace(kl=terms.kl.clamp({side}=FREE)), warmth)
"""
    usual = {"free": 8, "colour": "red", "side": "min", "comment": ""}
    yield lambda **changes: exec(source.format(**usual | changes), {"VAE": VAE})
    VAE_MODELS.pop("free_bits")


def test_a_new_kind_needs_only_its_class(declare, run, corpus):
    with pytest.raises(unbraid.InputError, match=r"sweep.models.*no VAE is of this kind"):
        plan("smoke", {"sweep.models": ["free_bits"]})
    declare()
    (cell,) = cells(plan("smoke", {"sweep.models": ["free_bits"]}).settings)
    loaded = unbraid.load(trained_vae(run, corpus, cell.model).folder)
    assert type(loaded).__name__ == "FreeBits" and colour("free_bits") == "#D55E00"


def test_an_edited_subclass_is_trained_again(declare, run, corpus):
    def keys(**changes):
        declare(**changes)
        planned = plan("smoke", {"sweep.models": ["free_bits"]})
        return trained_vae(run, corpus, "free_bits").key, cell_key(
            planned.settings, *cells(planned.settings)
        )

    first = keys()
    assert keys(comment="the first nats are free", colour="pink") == first
    assert len({*first, *keys(free=2), *keys(side="max")}) == 6


def test_a_subclass_in_place_of_a_published_model_is_not_served_its_weights(
    run, corpus, monkeypatch
):
    class Deaf(VAE):
        def loss(self, terms, warmth=1):
            return terms.words

    before = trained_vae(run, corpus, "vae")
    monkeypatch.setitem(VAE_MODELS, "vae", Deaf)
    assert not trained_vae(run, corpus, "vae").history["loss"].equals(before.history["loss"])


def test_a_new_setting_with_a_default_orphans_nothing():
    class Later(VAESettings):
        free_bits: float = 0

    before = fingerprint(VAESettings(latent_size=7))
    assert fingerprint(Later(latent_size=7)) == before
    assert before != fingerprint(Later(latent_size=7, free_bits=1))


def test_a_reordered_grouping_is_another(run, corpus):
    grouping = {
        "what": ["SUPERTYPE"],
        "how": ["DIFFERENTIA-QUALITY"],
        "does": ["DIFFERENTIA-EVENT"],
    }
    plans = []
    for each in (grouping, dict(reversed(grouping.items()))):
        length_scores(run.but({"scoring.grouping": each}), corpus)
        plans.append(plan("smoke", {"scoring.grouping": each}))
    assert len(run.store.computed) == 2 and plans[0].folder != plans[1].folder
    assert len({cell_key(each.settings, cells(each.settings)[0]) for each in plans}) == 2


def test_the_part_of_speech_is_part_of_a_definition(few):
    assert digest(few.assign(pos="noun")) != digest(few.assign(pos="verb"))


def test_what_is_computed_from_a_model_follows_its_weights(run):
    def trained(weights):
        def train(folder, checkpoint):
            (folder / "weights").write_text(weights)
            return pd.DataFrame({"seconds": [len(run.store.computed)]})

        stored = stored_training(run, "model", {}, train)
        shutil.rmtree(stored.folder)
        return stored.key

    assert trained("these") == trained("these") != trained("others")


def test_a_t5_with_other_weights_and_the_same_embeddings_is_another(run, corpus, tmp_path):
    weights = Path(shutil.copytree(TINY_T5, tmp_path / "t5")) / "model.safetensors"
    run = run.but({"modelling.flan.model.pretrained": str(weights.parent)})
    pairs = load_pairs(run, replace(corpus, table=corpus.table[:900]))

    def tunings():
        flan_definer(run, pairs)
        return len({*run.store.computed, *run.store.reused})

    assert [tunings(), tunings()] == [1, 1]
    save_file({n: w * (2 if "block" in n else 1) for n, w in load_file(weights).items()}, weights)
    assert tunings() == 2


def test_a_hub_model_is_known_by_its_revision(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    cached = tmp_path / "models--mine--t5"
    (cached / "refs").mkdir(parents=True)
    for revision in ("a" * 40, "b" * 40):
        shutil.copytree(TINY_T5, cached / "snapshots" / revision)
        (cached / "refs" / "main").write_text(revision)
        assert model_identity("mine/t5") == [revision]


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
@pytest.mark.parametrize("package", ["spacy", english.MODEL])
def test_labels_are_made_again_by_another_spacy(package, tmp_path, monkeypatch):
    file, store = tmp_path / "glossary.csv", Store(tmp_path / "store")
    file.write_text("term,definition\nhawk,a bird of prey\n")
    label_file(store, file, ReadOptions())
    (tmp_path / f"{package}-9.0.dist-info").mkdir()
    (tmp_path / f"{package}-9.0.dist-info" / "METADATA").write_text(
        f"Name: {package}\nVersion: 9.0"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert metadata.version(package) == "9.0"
    label_file(store, file, ReadOptions())
    assert len(store.computed) == 2


@pytest.mark.parametrize(
    "helper",
    [
        "def helper(x):\n    return x * {}",
        "class helper:\n    def __init__(self, x):\n        self.x = x * {}",
        "import torch\nW = torch.tensor([{}])\ndef helper(x):\n    return x * W",
    ],
)
def test_a_new_kind_is_known_by_helpers_from_other_modules_too(helper):
    def key(value):
        theirs = {"__name__": "helpers"}
        exec(helper.format(value), theirs)
        mine = {"__name__": "mine", "helper": theirs["helper"]}
        exec("class Mine:\n    def loss(self, x):\n        return helper(x)", mine)
        return fingerprint(mine["Mine"])

    assert key(1) == key(1) != key(2)
