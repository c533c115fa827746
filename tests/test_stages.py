"""The stages that make experiments fair, on the smoke profile's real, tiny models."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch

from unbraid.corpora.treebanks import to_conllu
from unbraid.definitions.factors import factor_values
from unbraid.definitions.measures.swaps import CANDIDATES, Steering, factor_words
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.definitions.definers import WordDefiners, load_pairs
from unbraid.pipeline.definitions.editing import block_swaps, steered_swaps, swap_test
from unbraid.pipeline.run import Run, tidy
from unbraid.pipeline.syntax.distillation import Maps
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.parsing import INPUTS, FewShot
from unbraid.pipeline.syntax.treebanks import reported_trees, trees
from unbraid.pipeline.vaes import trained_vae
from unbraid.runtime.errors import InputError
from unbraid.runtime.store import Store
from unbraid.syntax import parses

KINDS = ("lstm", "vae", "dsr_vae")
SETTINGS = {
    "editing": {
        "pairs": 8,
        "grouping": {"supertype": ["SUPERTYPE"], "quality": ["DIFFERENTIA-QUALITY"]},
        "training": {"epochs": 1},
    },
    "vae": {
        "latent_size": 16,
        "hidden_size": 64,
        "embedding_size": 32,
        "train_embeddings": True,
        "summary": "pooled",
        "kl_weight": 0,
        "dropout": 0,
    },
    "training": {"epochs": 60, "learning_rate": 0.02, "validate_every": 60},
    "data": {"max_words": 6, "train_size": 32},
    "modelling": {"train_size": 60, "training": {"epochs": 1}, "pretraining": {"sentences": 20}},
    "parsing": {
        "train_sizes": [4],
        "learning_rates": [1e-6, 0.05],
        "input_dropouts": [0],
        "dev_share": 2,
        "parser": {"steps": 12},
    },
    "syntax": {"seeds": {"count": 20}},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    treebank, sentences = tmp_path_factory.mktemp("treebank"), parses.examples()
    for split, start in {"train": 0, "dev": 40, "test": 80}.items():
        conllu = to_conllu(sentences[start : start + 40])
        (treebank / f"tiny-{split}.conllu").write_text(conllu, encoding="utf-8")
    made = Run("stages", "smoke", SETTINGS, tmp_path_factory.mktemp("out"))
    made.store = Store(tmp_path_factory.mktemp("store"))  # tests count what is computed
    yield made.but({"syntax": {"treebank": {"source": str(treebank)}}})
    made.finish(tidy({"done": 1}, model="none"))  # or its memory would be sampled for ever


@pytest.fixture(scope="module")
def corpus(run):
    """A tiny VAE writes only what it has by heart: on other text, all steering ties at zero."""
    whole = load_corpus(run)
    known = whole.train
    return replace(
        whole,
        table=whole.table.sample(3000, random_state=0),
        valid=known[:16],
        test=known[16:].reset_index(drop=True),
    )


def computed_by(run, work):
    """The stages that `work` had to compute."""
    before = len(run.store.computed)
    work()
    return [name.partition("/")[0] for name in run.store.computed[before:]]


@pytest.fixture(scope="module")
def swaps(run, corpus):
    return swap_test(run, corpus)


@pytest.fixture(scope="module")
def vae(run, corpus):
    return trained_vae(run, corpus, "vae")


def test_a_perfect_splice_scores_one_and_no_edit_gives_nothing_whole(swaps):
    assert len(swaps.pairs) > 1
    for factor, pairs in swaps.pairs.items():
        roles, rows = swaps.grouping[factor], swaps.definitions

        def words(row, inside, roles=roles, rows=rows):
            labelled = zip(rows["tokens"][row], rows["roles"][row], strict=True)
            return [word for word, role in labelled if (role in roles) == inside]

        spliced = [" ".join(words(a, False) + words(b, True)) for a, b in pairs]
        judged = swaps.judged(factor, spliced)
        assert (judged[["donor_words", "donor_whole", "old_gone"]] == 1).all(axis=None)
        assert (judged["rest_kept"].dropna() == 1).all()
        assert list(judged["donor"]) == list(rows["text"][pairs[:, 1]])
    same = pd.concat(swaps.unedited(lambda rows: list(swaps.definitions["text"][rows])))
    assert (same["written"] == same["source"]).all()
    assert (same[["donor_whole", "old_gone"]] == 0).all(axis=None)


def test_every_model_meets_the_same_test_pairs(run, corpus, swaps, vae):
    ours = block_swaps(run, swap_test(run, corpus), trained_vae(run, corpus, "role_vae"))
    theirs = steered_swaps(run, corpus, swaps, vae)
    columns = ["factor", "edit", "source", "donor"]
    pd.testing.assert_frame_equal(ours[columns], theirs[columns])
    assert {*ours["source"], *ours["donor"]} <= set(corpus.test["text"])
    assert ours.groupby(["factor", "edit"]).size().max() == run.settings.editing.pairs
    other = swap_test(run.but({"seed": 1}), corpus)
    assert other.key != swaps.key
    assert not np.array_equal(other.pairs["supertype"], swaps.pairs["supertype"])


def test_steering_is_chosen_on_validation_and_not_on_test(run, corpus, swaps, vae):
    model, train, grouping = vae.model, corpus.train, swaps.grouping
    contents = factor_values(train, grouping, "content", run.settings.scoring.min_count)
    steering = Steering(model.encode(train), factor_words(train, grouping), contents)

    def best(on, factor):
        codes = model.encode(on.definitions)

        def merit(candidate):
            edited = steering.swap(codes, on.parts, on.pairs[factor], factor, candidate)
            judged = on.judged(factor, model.decode(edited))
            return judged[["donor_words", "rest_kept"]].mean().prod()

        return "{} {:g}".format(*max(CANDIDATES, key=merit))

    # The splits may agree by chance, which would show nothing: draw pairs until they do not.
    for seed in range(10):
        drawn = run.but({"seed": seed})
        test, tuning = swap_test(drawn, corpus), swap_test(drawn, corpus, "valid", share=0.2)
        table = steered_swaps(drawn, corpus, test, vae).query("edit == 'swap'")
        used = set(zip(table["factor"], table["method"], strict=True))
        assert used == {(factor, best(tuning, factor)) for factor in grouping}
        if used != {(factor, best(test, factor)) for factor in grouping}:
            return
    pytest.fail("Validation and test always chose alike.")


def test_stored_swaps_are_reused_until_the_validation_pairs_change(run, corpus, swaps, vae):
    steered_swaps(run, corpus, swaps, vae)
    assert computed_by(run, lambda: steered_swaps(run, corpus, swaps, vae)) == []
    other = replace(corpus, valid=corpus.valid.head(8))
    assert computed_by(run, lambda: steered_swaps(run, other, swaps, vae)) == ["steered_swaps"]


@pytest.fixture(scope="module")
def maps(run):
    return Maps(run, seed_set(run))


@pytest.fixture(scope="module")
def few_shot(run, maps):
    return FewShot(run, maps)


@pytest.fixture(scope="module")
def parsing(few_shot):
    return few_shot.results()


def test_a_larger_subset_holds_a_smaller_and_subsets_differ(run, maps, few_shot):
    larger = FewShot(run.but({"parsing": {"train_sizes": [4, 12]}}), maps)
    splits = {split: trees(run, split) for split in ("train", "dev")}
    for (small, _), (train, dev) in zip(few_shot.subsets, larger.subsets, strict=True):
        assert len(train.treebank.trees) == 12
        assert train.treebank.trees[:4] == small.treebank.trees
        assert all(tree in splits["train"] for tree in train.treebank.trees)
        assert all(tree in splits["dev"] for tree in dev.treebank.trees)
        assert list(map(len, train.treebank.vectors)) == list(train.treebank.lengths)
    first, second = (train.treebank.trees for train, _ in larger.subsets)
    assert first != second
    with pytest.raises(InputError, match=r"parsing\.train_sizes"):
        FewShot(run.but({"parsing": {"train_sizes": [41]}}), maps)


def test_later_subsets_take_the_first_ones_pick(run, parsing):
    picks = parsing.groupby("model")[["learning_rate", "input_dropout", "standardise"]].nunique()
    assert (picks == 1).all(axis=None)
    cells = set(zip(parsing["model"], parsing["seed"], strict=True))
    assert cells == set(product(INPUTS, range(run.settings.parsing.subsets)))
    # The first rate is too small to learn at, so a pick that ignores dev would show.
    assert parsing["learning_rate"].median() == 0.05


def test_the_stored_las_is_that_of_the_stored_parses(run, few_shot, parsing):
    def arcs(sentences):
        return [arc for t in sentences for arc in zip(t.words, t.heads, t.labels, strict=True)]

    gold = arcs(reported_trees(run))
    stored = parsing.query("metric == 'las' and seed == 0").set_index("model")["value"]
    assert stored.nunique() > 1
    for name in INPUTS:
        right = [a == b for a, b in zip(gold, arcs(few_shot.parsed(name, 4)), strict=True)]
        assert stored[name] == pytest.approx(100 * np.mean(right))


def test_a_new_map_retrains_only_the_parsers_that_read_it(run, parsing):
    changed = run.but({"syntax": {"triplets": {"training": {"epochs": 1}}}})
    done = computed_by(run, lambda: FewShot(changed, Maps(changed, seed_set(run))).results())
    assert done == ["map"] * 2 + ["parser"] * 2 * run.settings.parsing.subsets  # either start


@pytest.fixture(scope="module")
def pairs(run, corpus):
    return load_pairs(run, corpus)


def test_definers_share_a_vocabulary_and_one_pretrained_start(run, pairs):
    def still(**changes):
        """Training that moves no weight, so that a trained model shows where it began."""
        modelling = {"training": {"learning_rate": 1e-12}, **changes}
        return WordDefiners(run.but({"seed": 1, "modelling": modelling}), pairs)

    def same(a, b):
        weights = zip(a.language.parameters(), b.language.parameters(), strict=True)
        return all(torch.allclose(x, y, atol=1e-7) for x, y in weights)

    models = []
    done = computed_by(run, lambda: models.extend(still().trained(kind).model for kind in KINDS))
    assert len(done) == 1 + len(KINDS)  # pretraining happens once
    assert tuple(model.kind for model in models) == KINDS
    first, *others = models
    assert all(same(first, other) for other in others)
    assert all(other.vocabulary.words == first.vocabulary.words for other in others)
    assert not same(first, still(pretraining={"source": None}).trained("lstm").model)
    seen = {word.lower() for words in pairs.train["tokens"] for word in words}
    unseen = {word.lower() for words in pairs.test["tokens"] for word in words} - seen
    assert unseen and not unseen & set(first.vocabulary.words)


@pytest.mark.parametrize(
    ("change", "retrained"),
    [
        ({"samples": 3}, 0),
        ({"model": {"kl_weight": 0.5}}, 1),
        ({"training": {"batch_size": 50}}, 1),
        ({"model": {"hidden_size": 8}}, 2),
        ({"pretraining": {"sentences": 12}}, 2),
    ],
)
def test_a_changed_setting_retrains_only_what_depends_on_it(run, pairs, change, retrained):
    """Nothing, the definer alone, or its pretrained start too."""
    WordDefiners(run, pairs).trained("vae")
    changed = WordDefiners(run.but({"modelling": change}), pairs)
    assert len(computed_by(run, lambda: changed.trained("vae"))) == retrained
