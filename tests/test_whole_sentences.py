from pathlib import Path

import pandas as pd
import pytest

from unbraid.corpora.glossaries import ReadOptions
from unbraid.definitions import shipped
from unbraid.definitions.batches import read_items
from unbraid.definitions.labeller import label_roles, tokenise
from unbraid.definitions.labeller.leads import lead_length
from unbraid.definitions.labelling import label_file
from unbraid.definitions.roles import spans
from unbraid.runtime import english
from unbraid.runtime.errors import InputError
from unbraid.runtime.store import Store

needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's English model")
GLOSSARIES = Path(__file__).parent / "fixtures" / "glossaries"


def supertypes(tokens, roles):
    return [" ".join(words) for role, words in spans(tokens, roles) if role == "SUPERTYPE"]


@needs_spacy
@pytest.mark.parametrize(
    ("name", "heads"),
    [
        ("whole_sentences.csv", "spoon stretch precipitation movement pores set delay device"),
        ("several_sentences.csv", "container spoon bowl"),
    ],
)
def test_the_supertype_is_the_genus_with_or_without_the_terms(name, heads, tmp_path):
    expected = [[head] for head in heads.split()]
    table = label_file(Store(tmp_path), GLOSSARIES / name, ReadOptions()).table()
    assert list(map(supertypes, table["tokens"], table["roles"])) == expected
    assert [supertypes(**vars(each)) for each in label_roles(table["text"])] == expected


@pytest.mark.parametrize(
    "text",
    [
        "A glacier is | a mass of ice",
        "a glacier is | a mass of ice",
        "stomata are | pores in a leaf",
        "In geology, a moraine, also called till, is typically | a ridge of debris.",
        "Random-access memory (RAM; it is volatile) is | storage that a program uses.",
        "RAM, which is volatile, is | a kind of storage.",
        'The term "latency" refers to | the delay before a reply.',
        '"Business Day" means | any day on which banks open.',
        "Erosion means | wearing away by water.",
        "Churn can be defined as | the share of customers who leave.",
        "Churn is commonly defined in marketing as | loss of customers.",
        "The mean is | the sum of the values over their number.",
        "A means test is | an inquiry into income.",
        "To amble means | to walk slowly.",
        "Sleet: | frozen rain.",
        "Bill of lading (B/L) - | A receipt for cargo.",
        "Glacier: a glacier is | a mass of ice.",
        "Wave–particle duality is | the concept that light is both.",
        "Plato (Greek: ]; 428 BC) was | a philosopher.",
        "A ladle is | used to serve soup.",
        "| a tool that is used to dig",
        "| A device which is a danger to mice.",
        "| a means of escape",
        "| A legal means to an end.",
        "| Any mechanical means used to lift water.",
        "| the quality of being a friend",
        "| the way a word is spoken",
        "| A mark left after a piece is cut off.",
        "| A cell that lacks a nucleus, is a part of the phloem, and conducts sap.",
        "| A portion of wax made of lipids and is a part of a cuticle.",
        "| A bowl for flour. It is a tool.",
        "| a small tree; the fruit is a berry",
        "| type genus of the Rosaceae: roses",
        "| a light stand for holding music",
        "| make sure that something is a success",
    ],
)
def test_a_lead_is_a_subject_and_a_verb_outside_any_clause(text):
    lead, rest = map(tokenise, text.split("|"))
    assert lead_length(lead + rest) == len(lead)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("person who knows", "A person who knows is | an insider."),
        ("rate of return", "rate of return: | profit over cost"),
        ("glacier", "A glacier | consists of ice."),
        ("glacier", "Glacier. | A mass of ice."),
        ("spore cell", "| A plant cell is formed by division."),
        ("leaf", "| A leaf that is small."),
    ],
)
def test_the_headword_settles_what_grammar_cannot(term, text):
    lead, rest = map(tokenise, text.split("|"))
    assert lead_length(lead + rest, [term]) == len(lead)


def test_hardly_any_wordnet_gloss_has_a_lead():
    sample = shipped.wordnet()["tokens"].sample(10_000, random_state=0)
    assert sum(lead_length(tokens) > 0 for tokens in sample) < 15


@needs_spacy
def test_the_lead_has_no_role_and_the_rest_is_read_as_a_gloss():
    glosses = ["a mass of ice that moves slowly.", "to walk slowly."]
    whole = label_roles(["A glacier (Fr.) is " + glosses[0], "To amble is " + glosses[1]])
    for each, bare, lead in zip(whole, label_roles(glosses), (7, 3), strict=True):
        assert each.roles == ["O"] * lead + bare.roles


@needs_spacy
def test_a_long_clause_gets_its_roles_to_the_end_or_is_refused():
    (long,) = label_roles(["a machine with " + "a wheel and " * 100 + "a belt used to make cloth"])
    assert spans(long.tokens, long.roles)[-1] == ("PURPOSE", ["used", "to", "make", "cloth"])
    with pytest.raises(InputError, match="the limit is 2,000"):
        label_roles(["a dog and " * 2000])


@pytest.mark.parametrize(
    "given",
    [{"pot": "a pan"}, pd.DataFrame({"definition": ["a pan"]}, index=["pot"])],
)
def test_a_vae_reads_no_keys_for_texts(given):
    with pytest.raises(InputError, match=r"not a dict|no column 'text'"):
        read_items(given)
