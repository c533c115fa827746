import subprocess
import sys
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.definitions import shipped
from unbraid.definitions.labeller import label_roles, parsing, stream_roles, tokenise, vocabulary
from unbraid.definitions.measures import agreement
from unbraid.definitions.roles import ROLES, spans
from unbraid.runtime import english
from unbraid.runtime.errors import InputError

needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's English model")
seeded = settings(derandomize=True, deadline=None, max_examples=60)

WORDS = [
    *vocabulary.PREPOSITIONS,
    *vocabulary.RELATIVES,
    *["a", "the", "any", "one", "kind", "of", "to", "or", "and", "used", "very", "especially"] * 3,
    *["cut", "up", "tree", "growing", "Spain", "1900", "(", ")", ";", ",", ":", ".", "", " "] * 3,
]


def spans_of(text, role, pos=None):
    (result,) = label_roles([text], pos)
    return [" ".join(words) for name, words in spans(result.tokens, result.roles) if name == role]


def test_tokens_keep_hyphens_possessives_and_numbers():
    tokens = ["a", "ship's", "sea-green", "flag", "(", "e.g.", ",", "1,000.5", "m", ")", "."]
    assert tokenise("a ship's sea-green flag (e.g., 1,000.5 m).") == tokens


@seeded
@given(st.text())
def test_tokenising_loses_only_white_space(text):
    assert "".join(tokenise(text)) == "".join(text.split())


@needs_spacy
@pytest.mark.parametrize(
    ("text", "role", "expected"),
    [
        ("To provoke; to exasperate.", "SUPERTYPE", ["provoke", "exasperate"]),
        ("a seven-movement orchestral suite by the composer Gustav Holst", "SUPERTYPE", ["suite"]),
        ("a suspension bridge across a bay", "SUPERTYPE", ["suspension bridge"]),
        ("small tree or shrub with red bark", "SUPERTYPE", ["tree", "shrub"]),
        ("a box small enough to carry", "SUPERTYPE", ["box"]),
        ("a plank 3 meters long", "SUPERTYPE", ["plank"]),
        ("a valley subject to floods", "SUPERTYPE", ["valley"]),
        ("a silver coin worth ten cents", "SUPERTYPE", ["coin"]),
        ("a ghostly being of legend", "SUPERTYPE", ["being"]),
        ("bending the knees", "SUPERTYPE", ["bending"]),
        ("drop sharply", "DIFFERENTIA-QUALITY", ["sharply"]),
        ("a recording of a song that was a hit", "DIFFERENTIA-EVENT", []),
        ("a device that shreds documents", "DIFFERENTIA-EVENT", ["that shreds documents"]),
        ("the branch of art that uses clay", "DIFFERENTIA-EVENT", ["that uses clay"]),
        ("a room in a hotel where guests eat", "DIFFERENTIA-EVENT", ["where guests eat"]),
        ("a knife with a blade that folds", "DIFFERENTIA-EVENT", []),
        ("the act of one who sings", "DIFFERENTIA-EVENT", []),
        ("a lamp mounted on a wall", "EVENT-LOCATION", ["on a wall"]),
        ("an insect that feeds on wood", "EVENT-LOCATION", []),
        ("a fern found in the genus Pteris", "EVENT-LOCATION", []),
        ("a king who captured Rome in 410", "EVENT-TIME", ["in 410"]),
        ("a powder that is used to clean teeth", "PURPOSE", ["that is used to clean teeth"]),
        ("a vein that unites with another vein to form a trunk", "PURPOSE", []),
        ("an Anglo-Irish soldier", "ORIGIN-LOCATION", ["Anglo-Irish"]),
        ("To look for a lost key.", "SUPERTYPE", ["look for"]),
        ("a crab that lives in shallow water", "EVENT-LOCATION", ["in shallow water"]),
        ("a moth that flies at night", "EVENT-TIME", ["at night"]),
        ("a town in southwestern Montana", "ORIGIN-LOCATION", ["in southwestern Montana"]),
        ("European herb with blue flowers", "ORIGIN-LOCATION", ["European"]),
        ("a very thin wire", "QUALITY-MODIFIER", ["very"]),
        ("a machine for making cloth", "PURPOSE", ["for making cloth"]),
        ("a tall grass; grown for hay", "ASSOCIATED-FACT", ["grown for hay"]),
        ("any of several ferns", "ACCESSORY-DETERMINER", ["any of several"]),
        ("a cut (especially in wood)", "ACCESSORY-QUALITY", ["especially in wood"]),
        ("take the lid off", "ROLE-PARTICLE", ["off"]),
        ("(geology) A sinkhole.", "O", ["( geology ) A", "."]),
    ],
)
def test_guidelines(text, role, expected):
    assert spans_of(text, role) == expected


@needs_spacy
def test_part_of_speech_may_be_given_once_or_per_item():
    noun, verb, guessed = label_roles(["plant seeds"] * 3, ["noun", "Verb", None])
    assert (noun.roles[1], verb.roles[0]) == ("SUPERTYPE", "SUPERTYPE")
    assert guessed in (noun, verb)
    assert label_roles(["plant seeds"], "verb") == [verb]


@needs_spacy
@seeded
@given(
    st.lists(st.lists(st.sampled_from(sorted(WORDS)) | st.text(max_size=3), max_size=9)),
    st.sampled_from([None, "noun", "verb"]),
)
def test_any_tokens_are_kept_and_get_one_role_each(items, pos):
    results = label_roles(items, pos)
    assert [result.tokens for result in results] == items
    assert [len(result.roles) for result in results] == [len(item) for item in items]
    assert {role for result in results for role in result.roles} <= set(ROLES)


@needs_spacy
@pytest.mark.parametrize("pos", ["noun", "verb"])
def test_odd_input(pos):
    items = ["", None, "?!", "(a cut)", "((", "to", "\ud800 x", "一只狗", "a dog and " * 200]
    results = label_roles(items, pos)
    assert [len(each.tokens) for each in results] == [len(each.roles) for each in results]
    assert results[0].tokens == results[1].tokens == []


@needs_spacy
def test_streaming_is_lazy_and_forgets_words():
    label_roles(["a dog"])
    before = len(parsing.pipeline().vocab.strings)
    endless = (f"a zq{number}" for number in count())
    assert len(list(islice(stream_roles(endless), 600))) == 600
    assert len(parsing.pipeline().vocab.strings) < before + 50


@needs_spacy
def test_every_role_is_found_in_the_model_labelled_set():
    scores = agreement.role_scores(agreement.compare(shipped.model_labelled()))
    assert (scores.loc[list(ROLES), "f1"] > 0).all()


@pytest.mark.parametrize(
    ("items", "pos", "cause"),
    [
        ("a dog", None, "list of definitions"),
        (["a dog"], ["noun", "verb"], "1 definitions but 2"),
        (iter(["a dog"]), iter([]), "no value of pos"),
        (["a dog"], "nuon", "part of speech 'nuon'"),
        ([3], None, "neither text nor"),
    ],
)
def test_wrong_arguments_are_refused(items, pos, cause):
    with pytest.raises(InputError, match=cause):
        label_roles(items, pos)


def test_without_spacy_the_message_says_how_to_install_it():
    code = (
        "import sys; sys.modules['spacy'] = None\n"
        "from unbraid.definitions.labeller import label_roles\n"
        "label_roles(['a dog'])"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "python -m spacy download en_core_web_sm" in result.stderr


@needs_spacy
@pytest.mark.parametrize(
    ("text", "supertypes"),
    [
        ("A container for boiling water. Examples: whistling kettles, urns.", ["container"]),
        ("A deep spoon for soup. Ladles are made of steel. Common uses: stews.", ["spoon"]),
        ("A bowl for sifting flour. Cooks shake it over a basin.", ["bowl"]),
        ('A bowl called a "sifter." (See flour.) A tool; a basin.', ["bowl"]),
        ("A bowl for flour, sugar, etc. Common tools; a basin.", ["bowl"]),
        ("A coin of the U.S. It is small; a token.", ["coin"]),
        ("To move fast. Run away.", ["move"]),
        ("A bowl for flour; a basin. A tool.", ["bowl", "basin"]),
        ("A native of St. Louis; a citizen.", ["native", "citizen"]),
        ("A soldier of the U.S. Army; a recruit.", ["soldier", "recruit"]),
        ("A follower of Gen. Lee; a rebel.", ["follower", "rebel"]),
        ("A person who holds a Ph.D. degree.", ["person"]),
    ],
)
def test_only_the_first_sentence_has_a_supertype(text, supertypes):
    assert spans_of(text, "SUPERTYPE") == supertypes


@needs_spacy
def test_invisible_characters_change_no_role():
    plain, marked = label_roles(["a container for water", "\ufeffa con\xadtain\u200ber for water"])
    assert marked == plain
    tokens = ["a", "\u200b", "con\xadtain\xader", "for", "water"]
    (given,) = label_roles([tokens])
    assert (given.tokens, given.roles) == (tokens, ["O", *plain.roles])


@pytest.mark.parametrize(
    ("items", "pos"),
    [({"pot": "a pan"}, None), ([{"text": "a pan"}], None), (["a pan"], {"noun": 1})],
)
def test_the_keys_of_a_dict_are_not_labelled(items, pos):
    with pytest.raises(InputError, match=r"not a dict|neither text"):
        label_roles(items, pos)
