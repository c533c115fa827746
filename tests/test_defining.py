import json
import math

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch

import unbraid
from unbraid.corpora.segments import split_words
from unbraid.corpora.splits import RESERVED_HEADWORDS, assign_splits, gloss_key
from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.definer import barred, is_circular, phrase_table
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.modelling.pairs import split_pairs
from unbraid.definitions.modelling.prompts import read_shape
from unbraid.definitions.modelling.training import Defining
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import PairExamples, Vocabulary
from unbraid.definitions.modelling.word_models import WORD_MODELS
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.settings import FlanSettings, WordModelSettings
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit

CPU = torch.device("cpu")
TINY = WordModelSettings(hidden_size=32, embedding_size=16, latent_size=1, role_size=8, dropout=0)


@pytest.fixture(scope="module")
def pairs(few):
    return few.assign(word=few["terms"].str[0])


def build(kind, pairs, **changes):
    torch.manual_seed(0)
    vocabulary = Vocabulary.of([*pairs["tokens"]] * 2, 1000)
    vectors = WordVectors.of_pieces(load_pieces(TINY.pretrained), TINY.embedding_size)
    model = WORD_MODELS[kind](TINY.but(**changes), vocabulary, vectors)
    return model, PairExamples.of(pairs, vocabulary, vectors)


def trained(kind, pairs, **changes):
    model, examples = build(kind, pairs, **changes)
    training = Training(epochs=80, learning_rate=0.02, validate_every=80)
    fit(model, Defining(model, model.loss, examples, examples), training)
    return model


def test_no_held_out_headword_or_gloss_is_in_training(wordnet):
    found = split_pairs(wordnet.assign(split=assign_splits(wordnet)))
    for values in (found["word"].str.lower(), found["text"].map(gloss_key)):
        assert found.groupby(values)["split"].nunique().max() == 1
    assert set(found.loc[found["split"] == "test", "key"]) >= RESERVED_HEADWORDS
    assert len(found) > 0.85 * wordnet["terms"].map(len).sum()


@pytest.mark.parametrize(("kind", "prior"), [("vae", "normal"), ("dsr_vae", "word")])
@torch.no_grad()
def test_the_bound_tightens_to_the_exact_likelihood(kind, prior, pairs):
    """With one latent dimension, the integral over z can be taken on a grid."""
    model, examples = build(kind, pairs, prior=prior)
    model.from_latent.weight *= 30
    model.to_posterior.bias += torch.tensor([0.7, 0.5])
    grid = torch.linspace(-9, 9, 601)[:, None]
    many = examples.batch(np.zeros(len(grid), dtype=int), CPU)
    p = model.eval().prior(many.heads)
    log_prior = torch.distributions.Normal(p.mean, (p.log_var / 2).exp()).log_prob(grid)[:, 0]
    joint = log_prior - model.language(many, model.from_latent(grid))
    exact = joint.logsumexp(0).item() + math.log(18 / 600)
    gaps = [exact - model.log_likelihood(many, samples).mean().item() for samples in (1, 4, 64)]
    assert gaps[0] > gaps[1] > gaps[2] and gaps[0] > 0.1
    assert abs(gaps[2]) < 0.03
    _, words, kl = model.terms(many)
    assert exact + (words + kl).mean().item() == pytest.approx(gaps[0], rel=0.25)


@pytest.mark.parametrize(("kind", "prior"), [("lstm", "normal"), ("dsr_vae", "word")])
def test_a_word_model_learns_a_few_definitions_and_loads_again(kind, prior, pairs, tmp_path):
    trained(kind, pairs, prior=prior, kl_weight=1).save(tmp_path)
    model, words = unbraid.load(tmp_path, "cpu"), list(pairs["word"])
    plain = [not is_circular(word, text) for word, text in zip(words, pairs["text"], strict=True)]
    assert list(pd.Series(model.define(words))[plain]) == list(pairs["text"][plain])
    assert model.define(words[:1]) == model.define(words)[:1]
    assert min(len(split_words(text)) for text in model.define(words, min_words=9)) >= 9
    several = model.define(words, candidates=3)
    assert [len(set(texts)) for texts in several] == [3] * len(words)
    hot = {"method": "sample", "temperature": 3, "candidates": 2, "max_pieces": 6}
    assert (
        model.define(words, **hot)
        == model.define(words, **hot)
        != model.define(words, seed=1, **hot)
    )
    assert model.define([]) == [] and all(model.define(["日本語", "null", "ice_cream van"]))
    for wrong, message in [("heat", "list of words"), ([""], "Word 0"), (["a" * 999], "limit")]:
        with pytest.raises(unbraid.InputError, match=message):
            model.define(wrong)


def test_a_vae_takes_its_code_from_the_headword_or_from_the_prior(pairs):
    model, words = build("vae", pairs)[0], list(pairs["word"])
    before = {code: model.define(words, code=code) for code in ("headword", "prior")}
    model.to_posterior.bias.data[0] += 300
    assert model.define(words) != before["headword"]
    assert model.define(words, code="prior") == before["prior"]
    with pytest.raises(unbraid.InputError, match="prior"):
        model.define(words, code="piror")


@pytest.mark.parametrize("method", ["greedy", "sample", "beam"])
def test_a_model_taught_to_be_circular_and_to_loop_does_neither(method):
    tokens = ["a", "kind", "of", "heat", "of", "a", "kind", "of", "a", "kind"]
    taught = pd.DataFrame({"word": ["Heat"], "tokens": [tokens], "roles": [["O"] * len(tokens)]})
    words = trained("lstm", taught).define(["Heat"], method=method)[0].split()
    triples = list(zip(words, words[1:], words[2:], strict=False))
    assert words[:2] == ["a", "kind"] and "heat" not in words and len(triples) == len(set(triples))


def test_a_phrase_is_barred_only_at_its_end():
    phrases = torch.tensor(phrase_table([[[5], [6, 7]], [[6, 7]], []]))
    written = torch.tensor([[0, 3, 4, 6], [0, 6, 4, 3], [0, 3, 3, 3]])
    assert [row.nonzero()[:, 0].tolist() for row in barred(written, phrases, 9)] == [
        [5, 6, 7],
        [3],
        [3],
    ]
    assert is_circular("ice cream", "two Ice-creams") and not is_circular("heat", "wheat")


def test_add_one_bleu_of_nine_words_with_no_overlap():
    found = scores.overlap(["a b c d e f g h i"], [["j k l m n o p q r"]])
    assert round(found["bleu_sentence"].value(), 1) == 11.9
    assert scores.overlap(["A tree."], [["x", "a tree"]])["bleu_sentence"].value() == 100


def test_corpus_scores_are_sacrebleus_and_draws_are_paired():
    written = ["a small tree of asia", "to move very quickly", "a bird"]
    wanted = [
        ["a small tree of africa", "a shrub"],
        ["move quickly", "to go"],
        ["a red bird", "hen"],
    ]
    found, streams = scores.overlap(written, wanted), list(zip(*wanted, strict=True))
    assert found["bleu_corpus"].value() == pytest.approx(
        sacrebleu.corpus_bleu(written, streams).score
    )
    assert found["chrf"].value() == pytest.approx(sacrebleu.corpus_chrf(written, streams).score)
    shifts = scores.mean([1, 5, 9]).resampled() - scores.mean([0, 4, 8]).resampled()
    np.testing.assert_allclose(shifts, 1)


def test_rows_have_intervals_and_gaps_have_paired_ones():
    first = {"a": scores.mean([1, 5, 9]), "b": scores.mean([math.nan] * 3)}
    (row,) = scores.rows(first, model="mine").to_dict("records")
    assert row == {"metric": "a", "value": 5, "low": 1, "high": 9, "model": "mine"}
    (gap,) = scores.gaps(first, first | {"a": scores.mean([0, 4, 8])}).itertuples()
    assert (gap.value, gap.low, gap.high) == pytest.approx((1, 1, 1))


@pytest.fixture(scope="module")
def flan(pairs):
    settings = FlanSettings(hints=1, train_encoder=False)
    return FlanDefiner(settings, list(pairs["word"]), list(pairs["text"])).eval()


def test_flan_reads_back_its_targets_and_is_never_shown_the_answer(flan, pairs):
    examples, words = flan.examples(pairs), list(pairs["word"])
    for target, text in zip(examples.targets, pairs["text"], strict=True):
        assert " ".join(part for _, part in flan.prompts.spans(target)) == text
    for (hint,), word, text in zip(
        flan.hints(words, list(pairs["text"])), words, pairs["text"], strict=True
    ):
        assert hint[0] != word and hint[1] != text
    assert not set(flan.prompts.ids("<extra_id_1> </s>")) & {1, *flan.prompts.marks.values()}


def test_flan_keeps_to_a_shape_and_a_supertype_even_untuned(flan):
    found = flan.define_with_roles(
        ["heat", "oak"], shape="supertype, then purpose", supertype=["form", "tall tree"]
    )
    for spans, head in zip(found, ["form", "tall tree"], strict=True):
        roles = [span for span in spans if span[0] != "O"]
        assert [role for role, _ in roles] == ["SUPERTYPE", "PURPOSE"] and roles[0][1] == head
    (texts,) = flan.define(["heat"], candidates=2, max_pieces=8)
    assert len(set(texts)) == 2 and not any(is_circular("heat", text) for text in texts)
    assert read_shape(["Quality", "origin location"]) == ("DIFFERENTIA-QUALITY", "ORIGIN-LOCATION")
    for wish, message in [({"shape": "purpse"}, "PURPOSE"), ({"supertype": "heat"}, "circular")]:
        with pytest.raises(unbraid.InputError, match=message):
            flan.define(["heat"], **wish)


def test_flan_writes_something_when_all_it_wants_to_write_is_the_headword(flan):
    words = ["Trachurus trachurus", "state line", "DNA"]
    for word, text in zip(words, flan.define(words, max_pieces=12), strict=True):
        assert text and not is_circular(word, text)


def test_flan_does_not_stop_before_min_words(flan):
    (short,), (long,) = (flan.define(["oak"], min_words=n, max_pieces=30) for n in (1, 12))
    assert len(short.split()) < 12 <= len(long.split())


def test_flan_learns_and_saves_only_what_it_tuned(flan, pairs, tmp_path):
    examples = flan.examples(pairs.head(2))
    training = Training(epochs=2, learning_rate=3e-4)
    history = fit(flan, Defining(flan, flan.loss, examples, examples), training)
    assert history["loss"].is_monotonic_decreasing
    flan.save(tmp_path)
    assert (tmp_path / "model.safetensors").stat().st_size < 110e6
    batch = examples.batch(np.arange(2), CPU)
    torch.testing.assert_close(unbraid.load(tmp_path, "cpu").loss(batch), flan.loss(batch))
    assert json.loads((tmp_path / "glossary.json").read_text())["words"] == list(pairs["word"])
