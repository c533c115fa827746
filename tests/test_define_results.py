"""What `define` and `rewrite` give out, and what they refuse to, with models that recite."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from tiny_writers import reciter

import unbraid
from unbraid.definitions.missing import Missing
from unbraid.definitions.prompting.asking import prompt, queries
from unbraid.definitions.prompting.choosing import fault, load_encoder, support
from unbraid.definitions.prompting.defining import Lexicographer
from unbraid.definitions.prompting.entries import load_entries
from unbraid.definitions.prompting.writer import TOGETHER, Draft
from unbraid.definitions.settings import Prompting
from unbraid.pipeline.export import csv_bytes
from unbraid.runtime import english
from unbraid.runtime.store import Store

needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
TOOLS = {"saw": "a blade for cutting", "hoe": "a blade for weeding"}
SHOP = {
    "order_id": "The unique identifier of an order (ERP:0042). It is never used twice.",
    "order": "An order is a request to buy.",
    "back order": "An order (ERP:0042) for goods that are out of stock.",
    "stock": "Goods kept for sale.",
    "shortage": "A lack of stock [ISBN:0471244554].",
}


@pytest.fixture(scope="module")
def digger(tmp_path_factory):
    """It defines every word as "digs"."""
    return reciter(tmp_path_factory.mktemp("digger"), ": digs\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The unique identifier of an order.", "copied the entry of 'order_id'"),
        ("a unique identifier of the Orders", "copied the entry of 'order_id'"),
        ("A request to buy. It has a number.", "copied the entry of 'order'"),
        ("The order ref of a sale.", "used the term itself"),
        ("The number of an order and", "broke off"),
        ("The number (of an order.", "broke off"),
        ("The number of the number of the number of the number.", "went round in a loop"),
        ("The unique identifier of an invoice.", ""),
        ("The number that an order is known by.", ""),
    ],
)
def test_a_drafts_fault_is_named(text, expected):
    assert fault(queries("order_ref")[0], Draft(text, 0, True), load_entries(SHOP), []) == expected


@pytest.mark.parametrize(
    ("word", "old", "new", "copied"),
    [
        ("store count", "held", "kept", True),
        ("store count", "warehouse", "store", False),
        ("closing stock", "first", "last", False),
    ],
)
def test_a_reworded_entry_is_a_copy_unless_the_change_tells_the_terms_apart(word, old, new, copied):
    entry = "The number of units that are held in the warehouse on the first day of a month."
    draft, shown = Draft(entry.replace(old, new), 0, True), [("opening stock", entry)]
    found = fault(queries(word)[0], draft, load_entries(dict(shown)), shown)
    assert found == "copied the entry of 'opening stock'" * copied


def test_the_prompts_own_examples_are_not_given_out_for_other_words():
    entries, draft = load_entries(TOOLS), Draft("a narrow channel of the sea", 0, True)
    bank, sound = queries(["bank", "Sound"], "We rowed from the bank across the sound.")
    assert prompt(bank, []).endswith(f'sound: {draft.text}\nIn "{bank.context}", bank:')
    assert fault(bank, draft, entries, []) == "copied the entry of 'sound'"
    assert fault(sound, draft, entries, []) == fault(*queries("strait"), draft, entries, []) == ""


def test_a_term_of_a_dict_may_have_several_definitions():
    assert load_entries({"saw": ["a blade", "a proverb"]}).texts == ["a blade", "a proverb"]


def test_a_table_may_lack_some_parts_of_speech_and_a_seed_may_be_numpys(digger):
    table = pd.DataFrame({"term": [*TOOLS], "definition": [*TOOLS.values()], "pos": ["noun", None]})
    options = {"glossary": table.convert_dtypes(), "model": digger, "seed": np.int64(1)}
    assert unbraid.define("spade", pos="noun", **options) == ["digs"]


@needs_spacy
def test_a_glossarys_own_column_of_roles_is_not_taken_for_labels():
    table = pd.DataFrame({"term": ["saw"], "definition": ["a tool that cuts"], "roles": ["admin"]})
    assert list(load_entries(table).shapes) == [("SUPERTYPE", "DIFFERENTIA-EVENT")]


def test_a_terms_own_entry_is_no_copy():
    assert load_entries(SHOP).copied("Stock", "Goods kept for sale.") is None


def test_the_model_sees_no_lead_and_no_identifier_and_identifiers_are_looked_up():
    entries = load_entries(SHOP)
    assert entries.shown(1) == ("order", "A request to buy.")
    assert entries.shown(2)[1] == "An order for goods that are out of stock."
    linked = entries.links.linked("An Order that is no back order of stock.")
    assert linked == "An Order (ERP:0042) that is no back order of stock."
    assert entries.links.linked("An order form.") == "An order form."


def test_a_word_whose_drafts_all_fail_is_missing_and_the_others_come(digger):
    spade, dig = unbraid.define(["spade", "dig"], glossary=TOOLS, model=digger, drafts=2)
    assert spade == "digs" and isinstance(dig, Missing) and not dig
    assert pickle.loads(pickle.dumps(dig)).reason == "of 8 drafts, 8 used the term itself"
    table = unbraid.define_table("spade", glossary=TOOLS | {"mole": "Digs."}, model=digger)
    assert list(table["definition"]) == [""] and "entry of 'mole'" in table["reason"][0]


def test_the_draft_that_the_others_agree_with_has_the_most_support():
    texts = ["a tool for digging", "a tool used to dig soil", "a city in Iraq", "a digging tool"]
    found = support("spade", texts, load_encoder(Prompting().encoder, "cpu"))
    assert found.argmin(0).tolist() == [2, 2]


@needs_spacy
def test_a_shape_or_a_rewrite_that_no_draft_has_is_missing(digger):
    shape = "location, supertype"
    (text,) = unbraid.define("spade", glossary=TOOLS, shape=shape, model=digger, drafts=1)
    assert text == "" and "another shape" in text.reason
    (texts,) = unbraid.rewrite("a tool that cuts wood", "event", 2, model=digger)
    assert texts == ["a tool that digs", ""] and "no other draft had a new" in texts[1].reason


def test_a_long_list_streams_and_resumes(digger, tmp_path):
    writer = Lexicographer(load_entries(TOOLS), Prompting(model=digger, drafts=1), "cpu", 0)
    asked = queries([f"spade {number}" for number in range(TOGETHER + 2)])
    before, after = Store(tmp_path), Store(tmp_path)
    stopped = writer.tables(asked, before)
    assert len(next(stopped)) == TOGETHER and len(before.computed) == 1
    stopped.close()
    resumed = pd.concat(writer.tables(asked, after))
    assert after.reused == before.computed and len(after.computed) == 1
    pd.testing.assert_frame_equal(resumed, writer.define(asked))


def test_a_file_of_terms_comes_back_whole_with_more_columns(command, digger, tmp_path):
    rows = [["007", "=1+1", "-5"], ["8", "", "-0.25"], ["9", "dig", "@home"]] * 13 + [["1", "", ""]]
    pd.DataFrame(rows, columns=["id", "term", "Definition"]).to_csv(tmp_path / "todo", index=False)
    pd.Series(TOOLS, name="definition").rename_axis("term").to_csv(tmp_path / "tools.csv")
    options = ("--glossary", "tools.csv", "--model", digger, "--delimiter", ",")
    result = command("define", "todo", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    table = pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)
    assert list(table)[3:] == ["new definition", "confidence", "alternatives", "reason"]
    assert table.iloc[:, :4].to_numpy().tolist() == [
        ["007", "'=1+1", "-5", "digs"],
        ["8", "", "-0.25", ""],
        ["9", "dig", "'@home", ""],
    ] * 13 + [["1", "", "", ""]]
    assert 0 < float(table["confidence"][0]) <= 1 and list(table["confidence"][1:3]) == ["", ""]
    assert [*map(bool, table["reason"][:3])] == [False, False, True]


@pytest.mark.parametrize("name", ["terms.csv", "terms.json", "list.YML", "a.xls", "./terms"])
def test_the_name_of_a_missing_file_is_not_defined(command, name, tmp_path):
    result = command("define", name, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and name.lstrip("./") in result.stderr


def test_words_are_defined_a_line_each(command, digger, tmp_path):
    (tmp_path / "tools.csv").write_text("term,definition\nsaw,a blade for cutting\n")
    options = ("--glossary", "tools.csv", "--model", digger)
    assert command("define", "Node.js", "dig", *options, cwd=tmp_path).stdout.splitlines() == [
        "Node.js: digs",
        "dig: [missing: of 20 drafts, 20 used the term itself]",
    ]


def test_numbers_stay_numbers_and_formulas_stay_guarded():
    numbers = ["-5", "-0.25", "+3", "-1e-3", "-1,234.5", "-5%"]
    formulas = ["=1+1", "-1+1", "+44 20 7946", "-ism", "@home", " =A1", "-5+A1", "-"]
    lines = csv_bytes(pd.DataFrame({"a": numbers + formulas}), header=False).decode().splitlines()
    assert [line.strip('"') for line in lines] == numbers + [f"'{each}" for each in formulas]
