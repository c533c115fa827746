import numpy as np
import pytest
import torch

import unbraid
from unbraid.syntax import parses
from unbraid.syntax.parallel import load_rewriter, schedule
from unbraid.syntax.settings import Generation
from unbraid.syntax.words import is_content

TINY = "google/bert_uncased_L-2_H-128_A-2"
every_tokenizer = pytest.mark.parametrize("model", [TINY, "FacebookAI/roberta-base"])


def write(sentences, **options):
    return unbraid.parallel_sentences(sentences, **{"model": TINY, "device": "cpu"} | options)


@pytest.fixture(scope="module")
def seeds():
    return [tree.words for tree in parses.examples()[:6]]


@every_tokenizer
@pytest.mark.parametrize("mode", ["published", "fast"])
def test_content_words_change_and_nothing_else_does(model, mode, seeds):
    groups = write(seeds[:2], variants=2, model=model, mode=mode)
    assert [len(group) for group in groups] == [2, 2]
    changed = []
    for seed, group in zip(seeds, groups, strict=False):
        for variant in group:
            for old, new in zip(seed, variant, strict=True):
                assert is_content(new) if is_content(old) else new == old
                changed += [new.lower() != old.lower()] * is_content(old)
    assert sum(changed) > 0.7 * len(changed)


@every_tokenizer
def test_one_candidate_is_greedy_filling_with_each_pick_written_back(model):
    """Against the plain model, given whole texts and scoring every position."""
    words = ["The", "hippopotamus", "ate", "the", "grass", "."]
    rewriter = load_rewriter(model, "cpu")
    tokenizer, expected = rewriter.pieces.tokenizer, list(words)
    for position in (1, 2, 4):
        expected[position] = tokenizer.mask_token
        inputs = tokenizer(" ".join(expected), return_tensors="pt")
        with torch.no_grad():
            scores = (
                rewriter.model(**inputs).logits[inputs["input_ids"] == rewriter.mask][0].tolist()
            )
        expected[position] = rewriter.words[max(rewriter.words, key=scores.__getitem__)]
    assert write([words], variants=1, candidates=1, model=model) == [[expected]]


def test_the_seed_decides_and_sharding_does_not(seeds):
    whole = write(seeds, seed=1)
    assert write(seeds[:2], seed=1) + write(seeds[2:], seed=1, first=2) == whole
    assert write(seeds, seed=2) != whole


def test_the_tag_filter_allows_only_words_seen_with_the_tag():
    lexicon = {"N": ["cat", "dog"], "V": ["xyzzyplugh"]}
    (group,) = write([["Birds", "sing"]], variants=12, tags=[["N", "V"]], lexicon=lexicon)
    assert {tuple(variant) for variant in group} == {("Cat", "sing"), ("Dog", "sing")}


def test_a_fast_pass_never_fills_neighbours():
    passes = schedule(["word"] * 10, Generation(mode="fast"))
    assert sorted(np.concatenate(passes)) == list(range(10))
    assert min(np.diff(positions).min() for positions in passes) == 3


def test_odd_sentences_keep_their_shape():
    long = ["old", "men", "walk", "."] * 200
    odd = [[], ["of", "the"], ["", "\u200b", "[MASK]", "New York", "cats"], long]
    groups = write(odd, variants=1, mode="fast")
    assert [variant for (variant,) in groups[:2]] == odd[:2]
    assert groups[2][0][:4] == odd[2][:4]
    assert len(groups[3][0]) == 800
    assert groups[3][0][-12:] != long[-12:]
    assert write([]) == []


@pytest.mark.parametrize(
    ("sentences", "options", "message"),
    [
        ([["cats", 3]], {}, "list of words"),
        ([["cats"]], {"variants": 0}, "variants"),
        ([["cats"]], {"mod": "fast"}, "Did you mean 'mode'"),
        ([["cats"]], {"tags": [["N", "V"]]}, "one tag for each word"),
        ([["cats"]], {"model": "google-t5/t5-small"}, "could not be loaded"),
    ],
)
def test_wrong_arguments_are_explained(sentences, options, message):
    with pytest.raises(unbraid.InputError, match=message):
        write(sentences, **options)
