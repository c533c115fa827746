import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unbraid
from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.role_vae.edits import edited
from unbraid.definitions.role_vae.inflection import Unfit, noun_in_number, phrase_in_number
from unbraid.definitions.role_vae.phrasing import Cut, Phrased, bare

HAWK = "a large hawk of the northern hemisphere that feeds on rodents"
SHRUBS = "any of various evergreen shrubs of Asia"
TREES = "small trees that grow in swamps"
GLACIER = "A glacier is a mass of ice that moves slowly."


@pytest.fixture(scope="module")
def model():
    return unbraid.load("role_vae", "cpu")


@pytest.mark.parametrize(
    ("factor", "text", "donor", "expected"),
    [
        ("event", HAWK, TREES, "a large hawk of the northern hemisphere that grows in swamps"),
        ("event", SHRUBS, HAWK, f"{SHRUBS} that feed on rodents"),
        ("supertype", HAWK, SHRUBS, HAWK.replace("hawk", "shrub")),
        ("supertype", TREES, "a leaf of a fern", "small leaves that grow in swamps"),
        ("supertype", "a person who sings", "an animal that swims", "an animal that sings"),
        ("supertype", "someone who sings", "an animal that swims", "an animal that sings"),
        (
            "supertype",
            GLACIER,
            "A fjord is an inlet of the sea.",
            GLACIER.replace("a mass", "an inlet"),
        ),
        ("supertype", "Stomata are pores in a leaf.", "a cell", "Stomata are cells in a leaf."),
        ("supertype", "Sleet is precipitation.", "an inlet", "Sleet is an inlet."),
        (
            "supertype",
            "A root (PO:1) that is thin.",
            "An organ (PO:2).",
            "An organ (PO:2) that is thin.",
        ),
        ("supertype", "to walk slowly", "to move quickly", "to move slowly"),
        (
            "location",
            TREES,
            "a tree of tropical Africa",
            "small trees that grow in tropical Africa",
        ),
        ("location", HAWK, TREES, "a large hawk in swamps that feeds on rodents"),
        (
            "event",
            "Stage during which pods open. Seeds fall.",
            HAWK,
            "Stage that feeds on rodents. Seeds fall.",
        ),
        ("quality", "Small trees of Asia.", "an old hawk", "Old trees of Asia."),
    ],
)
def test_a_swap_is_whole_and_agrees(model, factor, text, donor, expected):
    (edit,) = model.swap([text], [donor], factor)
    assert (edit, edit.made, repr(edit)) == (expected, True, repr(expected))


@pytest.mark.parametrize("decoding", [{}, {"method": "greedy"}])
@pytest.mark.parametrize(
    ("action", "factor", "text", "donor", "reason"),
    [
        ("swap", "location", HAWK, "a tool for digging", "no location in the donor"),
        ("swap", "supertype", HAWK, "to move quickly", "a noun and the donor a verb"),
        ("swap", "supertype", HAWK, "someone who sings", "takes no article"),
        ("swap", "supertype", HAWK, "equipment for fishing", "not be countable"),
        ("swap", "supertype", "to cut a rope", "to sleep deeply", "complement"),
        ("add", "location", HAWK, SHRUBS, "has its own"),
        ("add", "accessory", HAWK, SHRUBS, "does not agree"),
        ("drop", "supertype", HAWK, "", "needs its supertype"),
        ("drop", "location", TREES, "", "cut short"),
        ("drop", "quality", "a very thin wire", "", "no adjective"),
        ("drop", "event", SHRUBS, "", "no event in the text"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(model, action, factor, text, donor, reason, decoding):
    (edit,) = model.edit(action, [text], [donor], factor, **decoding)
    assert edit == text and not edit.made and reason in edit.reason
    assert "not made" in repr(copy.deepcopy(edit))


def test_the_other_texts_are_edited_and_the_caller_is_told(model):
    with pytest.warns(UserWarning, match="1 of 2 edits were not made.*number 1"):
        edits = model.drop(pd.DataFrame({"text": [HAWK, SHRUBS]}), "event")
    assert edits == ["a large hawk of the northern hemisphere", SHRUBS]
    assert [edit.made for edit in edits] == [True, False]


def test_the_decoder_keeps_the_lead_and_never_breaks_agreement(model):
    edits = model.edit("swap", [GLACIER, HAWK], ["an inlet", SHRUBS], "supertype", method="greedy")
    assert edits == [GLACIER.replace("a mass", "an inlet"), HAWK.replace("hawk", "shrub")]
    (edit,) = model.edit("swap", [HAWK], [SHRUBS], "supertype", max_pieces=5)
    assert edit == HAWK and "the decoder would lose" in edit.reason


@pytest.mark.parametrize(
    "pair",
    [
        "leaf leaves",
        "box boxes",
        "body bodies",
        "analysis analyses",
        "fungus fungi",
        "child children",
        "genus genera",
        "woman women",
        "species species",
    ],
)
def test_a_noun_takes_either_number(pair):
    one, many = pair.split()
    assert noun_in_number(one, plural=True) == many
    assert noun_in_number(many, plural=False) == one


def test_a_clause_agrees_in_all_its_verbs_or_is_refused():
    one = "that usually has thorns, lacks a stem and is green"
    many = "that usually have thorns, lack a stem and are green"
    assert phrase_in_number(one, False, True) == many
    assert phrase_in_number(many, True, False) == one
    assert phrase_in_number("that a bird builds", False, True) == "that a bird builds"
    for doubtful in ("that sheds its leaves", "that is a part of a root"):
        with pytest.raises(Unfit):
            phrase_in_number(doubtful, False, True)


def test_no_word_of_another_factor_is_lost(model, wordnet):
    texts = model.phrased(wordnet.sample(200, random_state=0))
    for source, donor in zip(texts, np.roll(np.array(texts), 1), strict=True):
        for factor in model.factors[1:]:
            written = set(bare(edited("swap", source, donor, factor)))
            for span in source.spans:
                kept = set(bare(source.words(span))) - {"a", "an"}
                assert span.factor == factor or kept <= written


WORDS = 'a any of the or and that is to very trees, (big elk) (PO:1). ; Hen. in grow used \u200b "'
TAGS = [None, "supertype", "quality", "event", "location", "modifier", "statement", "accessory"]
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS.split()), st.sampled_from(TAGS)), max_size=9)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, TEXTS)
def test_any_words_and_tags_give_an_edit_or_a_reason(model, own, other):
    factor_of = {role: name for name, roles in model.grouping.items() for role in roles}
    source, donor = (
        Phrased(Cut.of(" ".join(word for word, _ in each)), [tag for _, tag in each], factor_of)
        for each in (own, other)
    )
    for factor in model.factors:
        for edit in (edited("swap", source, donor, factor), edited("drop", source, None, factor)):
            assert edit.made or edit == "".join(source.cut)
        assert edited("swap", source, source, factor) == "".join(source.cut)


def test_a_grouping_needs_no_block_for_the_supertype():
    factor_of = {role: name for name, roles in GROUPINGS["3"].items() for role in roles}
    source = Phrased(Cut.of("a hawk that hunts"), [None, None, "event", "event"], factor_of)
    donor = Phrased(Cut.of("trees that grow fast"), [None, *["event"] * 3], factor_of)
    assert edited("swap", source, donor, "event") == "a hawk that grows fast"
