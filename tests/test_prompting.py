"""`define` and `rewrite`, with the default model, and the reader of term lists."""

import pandas as pd
import pytest

import unbraid
from unbraid.corpora.terms import read_terms
from unbraid.definitions.modelling.definer import is_circular
from unbraid.definitions.modelling.prompts import own_wish
from unbraid.definitions.prompting.entries import load_entries
from unbraid.definitions.prompting.rewriting import cut, is_rewritten
from unbraid.runtime import english

needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
HAWK = "a large hawk of the northern hemisphere that feeds on rodents"
TOOLS = {
    "hammer": "A hand tool that drives nails.",
    "mallet": "A hand tool that drives nails.",
    "saw": "A hand tool that cuts wood.",
    "wrench": "A hand tool that turns nuts.",
}


def test_a_words_own_entries_and_its_synonyms_are_never_shown():
    entries = load_entries(TOOLS)
    assert {entries.words[row] for row in entries.nearest("Hammer", 9)} == {"saw", "wrench"}
    assert entries.words[entries.nearest("hacksaw", 9)[0]] == "saw"
    assert len(entries.nearest("hacksaw", 9)) == 3


def test_a_definition_follows_the_context_and_the_glossary_and_is_not_circular():
    contexts = ["The dog gave a loud bark.", "Moss grew on the bark of the oak."]
    loud, woody = unbraid.define(["bark", "bark"], contexts, drafts=4)
    assert ("sound" in loud or "dog" in loud) and "tree" in woody
    chisel, drill = unbraid.define(["chisel", "drill"], glossary=TOOLS, supertype="hand tool")
    assert all(text.startswith("A hand tool") and text.endswith(".") for text in (chisel, drill))
    assert not any(map(is_circular, ["bark", "bark", "drill"], [loud, woody, drill]))


def test_neither_a_similar_terms_entry_nor_a_stump_is_given_out():
    similar = {
        "customer_id": "The unique identifier of a customer.",
        "order_id": "The unique identifier of an order.",
        "minimum order": "The smallest quantity that a customer may buy.",
    }
    (text,) = unbraid.define("order_ref", glossary=similar, drafts=3)
    assert text not in similar.values()
    names = [f"Nimbus {name}" for name in ("One", "Two", "Pro", "Max", "Lite", "Duo")]
    circular = {name: f"Harlow Labs {name}." for name in names}
    (text,) = unbraid.define("Nimbus Air", glossary=circular, drafts=1)
    assert text == "" and "used the term itself" in text.reason


@needs_spacy
def test_a_shape_is_what_the_labeller_finds():
    (text,) = unbraid.define("trowel", pos="noun", shape="supertype, then purpose", drafts=4)
    (found,) = unbraid.label_roles([text], "noun")
    assert own_wish(found.tokens, found.roles).shape == ("SUPERTYPE", "PURPOSE")


@needs_spacy
def test_rewrite_changes_or_adds_one_role_and_keeps_the_rest():
    texts = [HAWK, "A tool that cuts wood."]
    changed, added = found = unbraid.rewrite(texts, "location", 2)
    assert all(
        t.startswith("a large hawk ") and t.endswith(" that feeds on rodents") for t in changed
    )
    assert all("tool" in text and "that cuts wood" in text for text in added)
    for source, written in zip(cut(texts), found, strict=True):
        assert len(set(written)) == 2 and is_rewritten(source, cut(written)[0], "location")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: unbraid.define(["oak", " "]), "Word 1"),
        (lambda: unbraid.define(["oak"], ["one", "two"]), "1 words and 2 values of contexts"),
        (lambda: unbraid.define(["oak"], "x" * 2000), "limit is 1,000"),
        (lambda: unbraid.define(["oak"], pos="tree"), "no part of speech"),
        (lambda: unbraid.define(["oak"], shape="purpos"), "Did you mean 'PURPOSE'"),
        (lambda: unbraid.define(["oak"], supertype="oak tree"), "circular"),
        (lambda: unbraid.define(pd.DataFrame({"term": ["oak"]})), "not a table"),
        (lambda: unbraid.define({"term": ["oak"]}), "or a dict"),
        (lambda: unbraid.define("terms.json"), "define_file"),
        (lambda: unbraid.define(["oak"], draft=2), "drafts"),
        (lambda: unbraid.define(["oak"], glossary={}), "no definition with a term"),
        (lambda: unbraid.define(["oak"], glossary=[1]), "a file, a dict or a table"),
        (lambda: unbraid.rewrite([HAWK], "locaton"), "Did you mean 'location'"),
        (lambda: unbraid.rewrite([HAWK], "event", 0), "count is 0"),
        (lambda: unbraid.rewrite([HAWK, "?"], "event"), "Definition 1"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(unbraid.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("content", "terms"),
    [
        ("oak\nNA\nred pine\n", ["oak", "NA", "red pine"]),
        ("Term\r\noak\r\n007\r\n", ["oak", "007"]),
        ("id;Business Term\n1;oak\n2;élan\n", ["oak", "élan"]),
        ("My list\n\nname,term\nAnn,oak\nBo,elm\n", ["oak", "elm"]),
        ("oak\nWashington, D.C.\nelm\nash\n", ["oak", "Washington, D.C.", "elm", "ash"]),
    ],
)
def test_terms_are_read_as_written(content, terms, tmp_path):
    (tmp_path / "terms.csv").write_text(content, "utf-8-sig")
    table = read_terms(tmp_path / "terms.csv")
    assert list(table.iloc[:, table.attrs["term"]]) == terms


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "from 1 to"),
        ("term\n", "no terms"),
        ("a,b\n1,2\n3,4\n", "--term-column"),
        ("term,pos\nelm,n\noak,tree\n", "line 3"),
    ],
)
def test_a_wrong_list_of_terms_is_named(content, message, tmp_path):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(unbraid.InputError, match=f"terms.csv.*{message}"):
        unbraid.define_file(tmp_path / "terms.csv")
