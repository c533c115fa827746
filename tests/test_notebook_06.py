import pandas as pd
import pytest
import torch
from notebook_runs import Executed

import unbraid
from unbraid.pipeline.definitions.definers import WordDefiners
from unbraid.pipeline.run import Run
from unbraid.runtime import english

NAME = "06_definition_modelling"
KINDS = ["lstm", "vae", "dsr_vae"]


def scores(notebook):
    rows = notebook.results.query("part == 'scores' and decoding != 'greedy'")
    return rows.pivot(index="model", columns="metric", values="value")  # refuses a second value


def test_smokes_perplexities_and_floors_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION`."""
    found = scores(notebook)
    assert list(found.loc[KINDS, "perplexity"]) == pytest.approx([24.5, 24.7, 25.9], abs=0.5)
    floors = found.loc[["constant", "nearest_neighbour"], "chrf"]
    assert list(floors) == pytest.approx([18.40, 9.39], abs=0.01)


def test_the_conventions_charge_for_none_some_and_all_of_the_code(notebook):
    found = scores(notebook)[["reconstruction", "objective", "elbo", "perplexity"]]
    assert found.loc["lstm"].nunique() == 1
    free, weighted, full, _ = found.loc["dsr_vae"]
    assert free < full and weighted == pytest.approx(free**0.9 * full**0.1, rel=1e-4)
    assert found.loc["vae (weight 1)", "objective"] == found.loc["vae (weight 1)", "elbo"]


def test_the_dies_bound_falls_to_ten_and_the_other_conventions_go_below(notebook):
    die = notebook["die"]
    assert list(die(0.1)[:3]) == pytest.approx([2, 2 * 10**0.1, 20])
    one, few, many = (die(0.5, draws)["perplexity"] for draws in (1, 5, 500))
    assert one > few > many == pytest.approx(10, abs=0.1)
    assert one == pytest.approx(die(0.5)["elbo"], rel=0.05)


def test_bleu_takes_a_string_or_a_list_of_words(notebook):
    typed = notebook.shows("show_bleu('a bird of prey', 'a bird')")
    assert typed == notebook.shows("show_bleu('a bird of prey'.split(), ['a', 'bird'])")
    assert typed[0].endswith("36.8")  # every n-gram matches, and the brevity penalty is 1/e


def test_a_table_keeps_each_value_in_its_row_when_the_corpora_are_interleaved(notebook):
    rows = [("b", "lstm", "x"), ("a", "lstm", "x"), ("b", "lstm", "y"), ("b", "floor", "y")]
    rows += [("a", "lstm", "y"), ("a", "floor", "y")]
    results = pd.DataFrame(rows, columns=["corpus", "model", "metric"])
    table = notebook["wide"](results.assign(part="scores", value=range(6))).loc[["b", "a"]]
    assert [table.loc[row[:2], row[2]] for row in rows] == list(range(6))


def test_the_verdict_follows_the_numbers(notebook):
    cases = [([True, True], 0.2), ([False, True], 0), ([False] * 2, 0.04), ([False] * 2, 0.06)]
    said = [notebook["verdict"](wins, largest, 0.1) for wins, largest in cases]
    assert said == ["replicated", "in part", "not replicated", "inconclusive"]


@pytest.mark.parametrize(
    ("metric", "sign", "published", "tight", "expected"),
    [
        ("perplexity", -1, (-3, -1), (0, 1), "replicated"),
        ("perplexity", -1, (50, 90), (-0.5, 1), "not replicated"),
        ("perplexity", -1, (50, 90), (-3, -1), "inconclusive"),  # loose bounds refute nothing
        ("bleu_sentence", 1, (1, 3), (0, 1), "replicated"),
        ("bleu_sentence", 1, (-3, -1), (-1, 0), "not replicated"),
    ],
)
def test_a_claim_reads_the_intervals_in_its_own_direction(
    notebook, monkeypatch, metric, sign, published, tight, expected
):
    gaps = pd.DataFrame([published, published, tight], columns=["low", "high"])
    gaps = gaps.assign(model=["vae", "dsr_vae", "vae (weight 1)"], corpus="wordnet", metric=metric)
    monkeypatch.setitem(notebook, "gaps", gaps)
    assert notebook["claim"](metric, sign, "").verdict == expected


def test_the_models_are_saved_where_the_docs_say(notebook):
    folder = notebook["run"].folder / "models"
    assert (folder / "defining-flan_t5-wordnet-seed0" / "config.json").exists()
    model = unbraid.load(folder / "defining-vae-weight_1-wordnet-seed0", "cpu")
    assert (model.settings.kl_weight, model.settings.prior) == (1, "word")


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_a_glossary_of_ones_own_stands_beside_another_corpus_and_other_vectors(wordnet, tmp_path):
    pytest.importorskip("gensim")
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("a 0 0 1\nthe 1 1 1\nof 2 2 1\nor 3 0 1\n")
    changes = {"data.file": str(tmp_path / "own.csv"), "modelling.corpora": ["wordnet"]}
    changes["modelling.other_vectors"] = str(vectors)
    own = wordnet.sample(200, random_state=0)
    own.assign(term=own["terms"].str[0])[["term", "text"]].to_csv(changes["data.file"], index=False)
    names = Executed(NAME, tmp_path, f"settings = {changes}")
    found = names.results.query("metric == 'perplexity'").set_index(["corpus", "model"])["value"]
    assert found["own", "lstm (other vectors)"] != found["own", "lstm"] != found["wordnet", "lstm"]
    shown = names["ours"]["perplexity"].dropna()
    assert dict(shown) == pytest.approx(dict(found[shown.index]), rel=1e-4)
    assert "your glossary" in names.finding.text
    assert all(claim.found.endswith("of 4") for claim in names.finding.claims)


@pytest.fixture
def run(tmp_path):
    return Run(NAME, "smoke", {}, tmp_path)


def test_definers_share_a_vocabulary_and_one_pretrained_start(run, notebook):
    def still(**changes):
        """Training that moves no weight, so that a trained model shows where it began."""
        modelling = {"training": {"learning_rate": 1e-12, "epochs": 1}, **changes}
        return WordDefiners(run.but({"seed": 1, "modelling": modelling}), pairs)

    def same(a, b):
        weights = zip(a.language.parameters(), b.language.parameters(), strict=True)
        return all(torch.allclose(x, y, atol=1e-7) for x, y in weights)

    pairs = notebook["pairs"]["wordnet"]
    first, *others = (still().trained(kind) for kind in KINDS)
    assert len(run.store.computed) == 1 + len(KINDS)  # pretraining happens once
    assert all(same(first, other) for other in others)
    assert all(other.vocabulary.words == first.vocabulary.words for other in others)
    assert not same(first, still(pretraining={"source": None}).trained("lstm"))
    seen = {word.lower() for words in pairs.train["tokens"] for word in words}
    unseen = {word.lower() for words in pairs.test["tokens"] for word in words} - seen
    assert unseen and not unseen & set(first.vocabulary.words)


@pytest.mark.parametrize(
    ("change", "retrained"),
    [
        ({"samples": 3}, 0),
        ({"model": {"kl_weight": 0.4}}, 1),
        ({"training": {"batch_size": 50}}, 1),
        ({"model": {"hidden_size": 8}}, 2),
        ({"pretraining": {"sentences": 12}}, 2),
    ],
)
def test_a_changed_setting_retrains_only_what_depends_on_it(run, notebook, change, retrained):
    """Nothing, the definer alone, or its pretrained start too."""
    WordDefiners(run.but({"modelling": change}), notebook["pairs"]["wordnet"]).trained("vae")
    assert len(run.store.computed) == retrained
