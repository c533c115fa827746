import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.splicing import Tagged, labelled, mend_articles, splice

FACTORS = {name[0]: name for name in ("supertype", "quality", "event", "location", "accessory")}


def tagged(text, letters):
    return Tagged(text, [FACTORS.get(letter) for letter in letters])


NOTHING = tagged("", "")


@pytest.mark.parametrize(
    ("source", "donor", "factor", "expected"),
    [
        (("a red hen", "-qs"), ("an old fox", "-qs"), "q", "an old hen"),
        (("an old hen", "-qs"), ("a fox", "-s"), "q", "a hen"),
        (("a shrub or tree of Asia", "-s-sll"), ("an elk", "-s"), "s", "an elk of Asia"),
        (("a hen that lays.", "-see"), ("elk of Asia", "sll"), "l", "a hen of Asia that lays."),
        (("a hen; lays eggs", "-see"), ("elk in Asia", "sll"), "l", "a hen in Asia; lays eggs"),
        (("a hen (PO:1).", "-s-"), ("elk that eats", "see"), "e", "a hen that eats (PO:1)."),
        (("a hen of the U.S. that lays", "-slllee"), ("elk", "s"), "l", "a hen that lays"),
        (("Red hen.", "qs"), ("an old elk", "-qs"), "q", "Old hen."),
        (("a red hen", "-qs"), ("Old elk.", "qs"), "q", "an old hen"),
        (("the hens", "-s"), ("any of various elks", "aaas"), "a", "any of various hens"),
        (
            ("a  hour of 日本,  once", "-sll-"),
            ("elk of Asia", "sll"),
            "l",
            "a  hour of Asia,  once",
        ),
    ],
)
def test_a_splice_changes_one_factor_and_its_article(source, donor, factor, expected):
    assert splice(tagged(*source), tagged(*donor), FACTORS[factor]) == expected


WORDS = st.sampled_from(["a", "An", "the", "or", "egg,", "(big", "elk)", "U.S.", ";", "Hen."])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(WORDS, st.sampled_from([*FACTORS, "-"])), max_size=9))
def test_any_text_is_its_own_splice_with_itself(pairs):
    own = tagged("  ".join(word for word, _ in pairs), [tag for _, tag in pairs])
    assert {splice(own, own, factor) for factor in FACTORS.values()} == {own.text}


def test_real_definitions_lose_no_other_word_when_a_factor_is_dropped(wordnet):
    for each in labelled(wordnet.sample(300, random_state=0), GROUPINGS["1"]):
        for factor in GROUPINGS["1"]:
            written = mend_articles(splice(each, NOTHING, factor)).lower()
            others = [each.words(span) for span in each.spans if span.factor != factor]
            assert all(mend_articles(words).lower() in written + " " for words in others), written
