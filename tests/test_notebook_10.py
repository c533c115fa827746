import pandas as pd
import pytest
import torch
from notebook_runs import Executed

import unbraid
from unbraid.definitions.role_vae.training import restyle
from unbraid.definitions.splicing import Tagged
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.editing import saved_role_vae
from unbraid.pipeline.run import Run
from unbraid.runtime import english

NAME = "10_role_editing"
HAWK = "a large hawk of the northern hemisphere that feeds on rodents"


def test_smokes_swaps_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = notebook.results.query("part == 'swaps'").set_index(["model", "metric"])["value"]
    assert len(notebook["swaps"]) == 28
    assert list(found["ceiling"][:3]) == [1, 1, 1]
    assert list(found["text"][:3]) == pytest.approx([0, 0.0408, 1], abs=1e-3)
    assert found["ceiling", "perplexity"] == pytest.approx(284.9, rel=0.01)
    assert found["splice", "rest_in_order"] == pytest.approx(0.86, abs=0.08)
    assert found["role_vae", "rest_in_order"] == pytest.approx(0.25, abs=0.12)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("the hawk of the south", [1, 1, 1]),
        ("a Hawk, of south", [1, 1, 1]),
        ("the hawk of the north", [0, 1 / 2, 1]),
        ("south of the hawk", [0, 1, 1]),
        ("the hawk of the south north", [0, 1, 1]),
        ("of the south", [0, 1, 0]),
        ("", [0, 0, 0]),
    ],
)
def test_a_swap_is_clean_with_the_donors_span_whole_and_nothing_else(notebook, written, expected):
    text = Tagged("the hawk of the north", [None, "supertype", *["location"] * 3])
    donor = Tagged("tree of the south", ["supertype", *["location"] * 3])
    assert list(notebook["judge"](text, donor, "location", written).values()) == expected


def test_a_word_that_stayed_is_not_taken_for_the_donors(notebook):
    text = Tagged("bird of prey in Asia", ["supertype"] * 3 + ["location"] * 2)
    donor = Tagged("tree of Africa", ["supertype", "location", "location"])
    assert notebook["judge"](text, donor, "location", "bird of prey")["donor_words"] == 0


def test_pairs_are_held_out_differ_in_their_factor_and_follow_the_seed(notebook):
    swaps, test, grouping = notebook["swaps"], notebook["short"].test, notebook["ours"].grouping
    assert {*swaps["text"], *swaps["donor"]} <= set(notebook["corpus"].test["text"])
    assert not swaps.duplicated(["factor", "text"]).any()
    assert not notebook["judged"](notebook["cuts"], swaps["text"])["clean"].any()
    other = notebook["draw_pairs"](test, grouping, 4, seed=1)["supertype"][0]
    assert list(other["text"]) != list(notebook["pairs"]["supertype"][0]["text"])


def test_a_rivals_way_is_chosen_on_validation_pairs_and_not_on_test(notebook):
    names, grouping = notebook, notebook["ours"].grouping
    tuning = names["tuning"]
    assert {*tuning["supertype"][0]["text"]} <= set(names["corpus"].valid["text"])
    (texts, donors), choose = names["pairs"]["supertype"], names["rival_edits"].__wrapped__

    def swap(pair, factor, way, amount):
        """Only one way works, and it is another on the test pairs."""
        works = ("move", 4) if pair[0] is texts else ("copy", 0.25)
        cuts = names["cut_pairs"]({factor: pair}, grouping)
        return [names["splice"](*each) if (way, amount) == works else "" for each in cuts]

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(names, "swapper", lambda *_: swap)
        found = choose(None, None, tuning, {"supertype": (texts, donors)}, grouping, 2)
    assert set(found["way"]) == {"('copy', 0.25)"}


def test_a_rivals_code_is_copied_from_the_donor_or_moved_by_the_spans_words(notebook):
    names, model = notebook, notebook["shipped"]  # unlike smoke's rivals, it can write
    texts, _ = pair = names["pairs"]["supertype"]
    swap = names["swapper"](model, names["train"].head(12), model.grouping, 2)
    own, given = (model.decode(model.encode(side)) for side in pair)
    assert swap(pair, "supertype", "copy", 1) == given != own
    assert swap((texts, texts), "supertype", "move", 4) == own


def test_the_conditional_vae_is_told_the_roles_of_the_swap(notebook):
    quality, head = "DIFFERENTIA-QUALITY", "SUPERTYPE"
    texts, donors = (
        pd.DataFrame({"text": [text], "tokens": [text.split()], "roles": [roles]})
        for text, roles in [
            ("a red hen with spots", ["O", quality, head, quality, quality]),
            ("big old elk", [quality, quality, head]),
        ]
    )
    assert [*notebook["swapped_roles"](texts, donors, [quality])] == [["O", quality, quality, head]]


def test_a_readers_own_swap_takes_a_string_or_a_list_and_says_why_it_is_unmade(notebook):
    donor = "a tree of tropical Africa"
    typed, listed = (
        notebook.shows(f"show_swap({each!r}, {donor!r}, 'location')")
        for each in (HAWK, HAWK.split())
    )
    assert typed == listed and typed[0].count("of [tropical] [Africa] that feeds") == 3
    (unmade,) = notebook.shows(f"show_swap({HAWK!r}, 'a tool for digging', 'location')")
    assert unmade.endswith("(the model finds no location in the donor)")
    with pytest.raises(unbraid.InputError, match="Did you mean 'location'"):
        notebook.shows(f"show_swap({HAWK!r}, {donor!r}, 'locaton')")


def test_the_verdict_on_editing_follows_the_numbers(notebook):
    assert notebook.finding.headline.startswith("Seldom")
    assert [notebook["verdict"](*case) for case in [(0.6, 0), (0.3, 0.2), (0.05, 0.7)]] == [
        "Mostly with our role VAE, but seldom with a published one.",
        "Sometimes with our role VAE, as with a published one.",
        "Seldom with our role VAE, but mostly with a published one.",
    ]


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_rewrites_are_judged_by_a_tagger_that_did_not_pick_them(tmp_path):
    typed = 'settings = {"editing": {"rewrites": 1, "model": "role_vae", "rivals": ["cvae"]}}'
    names = Executed(NAME, tmp_path, typed)
    found = names.results.query("part == 'rewrites'").set_index(["model", "metric"])["value"]
    assert found["pasted", "labeller"] == pytest.approx(names["anew"]["pasted"].notna().mean())
    assert f"against {found['pasted', 'tagger']:.0%} for pasted" in names.finding.text
    assert names.finding.headline.startswith("Mostly") and not (tmp_path / "run/models").exists()


def test_a_profiles_saved_model_gives_way_to_any_other_training(tmp_path):
    def saved(profile="laptop", **settings):
        return saved_role_vae(Run(NAME, profile, settings, tmp_path))

    glossary = tmp_path / "glossary.csv"
    glossary.touch()
    assert saved() and saved(editing={"pairs": 9}, data={"glossary": None}, vae={"dropout": 0})
    for changes in (
        {"data.file": str(glossary)},
        {"data.corpus": "wikipedia"},
        {"data.test_share": 0.3},
        {"role_vae.kl_weight": 0.4},
        {"editing.grouping": 2},
        {"editing.training.epochs": 1},
        {"editing.train_words": 12},
        {"editing.model": None},
        {"seed": 1},
    ):
        assert saved(**changes) is None, changes
    assert saved("quick", editing={"model": "role_vae"}, data={"file": str(glossary)})
    with pytest.raises(unbraid.InputError, match=r"'role_vae\.kl_weight' is for training"):
        saved("quick", editing={"model": "role_vae"}, role_vae={"kl_weight": 0.4})
    with pytest.raises(unbraid.InputError, match="syntax_map is not a role VAE"):
        saved(editing={"model": "syntax_map"})
    with pytest.raises(unbraid.InputError, match="no model folder"):
        saved(editing={"model": "nowhere"})


@pytest.mark.slow
def test_the_shipped_model_learnt_from_laptops_training_split(tmp_path):
    """Its codebook keeps the frequency of each piece in training."""
    run = Run(NAME, "laptop", {"device": "cpu"}, tmp_path)
    model, train = saved_role_vae(run), load_corpus(run).up_to(25).train
    counts = model._count(model.examples(restyle(train, model.settings.restyled, 0))) + 0.3
    torch.testing.assert_close((counts / counts.sum()).log(), model.codebook.log_frequency)
