"""Pretrained encoders give what their makers' code gives, or are refused."""

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from tests.tiny_encoders import network, rename_weights, stack, write
from transformers import AutoModel

from unbraid import InputError
from unbraid.runtime.hub import pretrained
from unbraid.runtime.sentence_encoder import SentenceEncoder
from unbraid.syntax.encoder import WordEncoder
from unbraid.syntax.search import checked_queries
from unbraid.syntax.settings import Encoding
from unbraid.syntax.words import checked_sentences

TEXTS = ["a hawk", "a small tree of tropical africa with white flowers", "long " * 150]
T5 = {"kind": "T5EncoderModel", "d_kv": 8, "d_ff": 16}
ROBERTA = {"kind": "RobertaModel", "max_position_embeddings": 514, "limit": 10**30}


def words(name, *layers):
    return WordEncoder(Encoding(model=str(name), layers=layers or (1, 2)), "cpu")


@pytest.mark.parametrize("load", [SentenceEncoder, words, lambda n: pretrained("AutoModel", n)])
@pytest.mark.parametrize(
    "rename", [lambda key: f"wrapper.net.{key}", lambda key: "" if "1.output" in key else key]
)
def test_missing_weights_are_refused(load, rename, tmp_path):
    name = network(tmp_path)
    rename_weights(tmp_path, rename)
    with pytest.raises(InputError, match=r"lack \d+ of the network's weights"):
        load(name)


def test_an_unused_pooler_or_head_is_no_fault(tmp_path):
    name = network(tmp_path, "BertForMaskedLM")
    assert SentenceEncoder(name)(TEXTS).shape == (3, 16)
    assert words(name).embed([["a", "hawk"]])[0].shape == (2, 32)


@pytest.mark.parametrize("load", [SentenceEncoder, words])
def test_a_folder_without_a_tokenizer_is_refused(load, tmp_path):
    name = network(tmp_path)
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="no tokenizer"):
        load(name)


@pytest.mark.parametrize(
    ("sizes", "modules", "options", "files"),
    [
        ({}, ["Pooling", "Dense", "Normalize"], {"use_residual": True}, {}),
        ({}, ["Dense", "Pooling"], {"module_input_name": "token_embeddings"}, {}),
        ({}, ["Pooling"], {}, {"config_sentence_transformers.json": {"truncate_dim": 4}}),
        ({"limit": 2048, "max_position_embeddings": 2048}, ["Pooling"], {}, {}),
        ({"limit": 8}, ["Pooling"], {}, {"sentence_bert_config.json": {"max_seq_length": 64}}),
        ({}, ["Pooling"], {"first": "0_Transformer"}, {}),
        (T5, ["Pooling"], {}, {}),
    ],
    ids=["residual", "token_dense", "truncated", "long_limit", "two_limits", "subfolder", "t5"],
)
def test_a_sentence_encoder_gives_its_librarys_vectors(sizes, modules, options, files, tmp_path):
    from sentence_transformers import SentenceTransformer

    network(tmp_path / options.get("first", ""), **sizes)
    name = stack(tmp_path, *modules, **options)
    for file, value in files.items():
        write(tmp_path / file, value)
    found = SentenceEncoder(name)(TEXTS)
    np.testing.assert_allclose(found, SentenceTransformer(name).encode(TEXTS), atol=1e-5)
    twin, again = (SentenceEncoder(name, trained=False, seed=1)(TEXTS) for _ in range(2))
    assert np.array_equal(twin, again) and not np.allclose(twin, found, atol=1e-2)


@pytest.mark.parametrize("part", ["", "Dense"])
def test_a_pickle_is_never_loaded(part, tmp_path):
    network(tmp_path)
    name, safe = stack(tmp_path, "Pooling", "Dense"), tmp_path / part / "model.safetensors"
    torch.save(load_file(safe), safe.with_name("pytorch_model.bin"))
    safe.unlink()
    with pytest.raises(InputError, match="safetensors"):
        SentenceEncoder(name)


def test_a_models_own_code_is_never_run(tmp_path):
    name = network(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(tmp_path / "modules.json", [{"name": "0", "path": "", "type": "own.Module"}])
    with pytest.raises(InputError, match=r"own.Module"):
        SentenceEncoder(name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "sizes",
    [
        ROBERTA,
        ROBERTA | {"kind": "LongformerModel", "attention_window": 8},
        {"kind": "XLNetModel", "d_head": 8, "d_inner": 16},
        {"kind": "GPT2Model", "pad": None},
    ],
    ids=lambda sizes: sizes["kind"],
)
def test_other_architectures_read_a_long_text(sizes, tmp_path):
    name = network(tmp_path, **sizes)
    found = words(name).embed([["word"] * 200, ["a", "hawk"]], shifts=[3, 9])
    assert [each.shape for each in found] == [(200, 32), (2, 32)]
    assert np.abs(found[0]).sum(1).all()
    assert SentenceEncoder(name)(TEXTS).shape == (3, 16)


@pytest.mark.parametrize(
    ("load", "sizes"),
    [
        (SentenceEncoder, {"kind": "DPRContextEncoder"}),
        (words, {"kind": "DPRContextEncoder"}),
        (words, T5),
    ],
)
def test_what_would_be_loaded_as_another_network_is_refused(load, sizes, tmp_path):
    with pytest.raises(InputError, match=r"weights|encoder-decoder"):
        load(network(tmp_path, **sizes))


@pytest.mark.parametrize(
    ("sizes", "built"),
    [
        ({"kind": "BertModel"}, 4),
        ({"kind": "GPT2Model"}, 5),  # its last layer is normalised
        ({"kind": "LlamaModel"}, 5),
        ({"kind": "AlbertModel", "embedding_size": 8, "num_hidden_groups": 2}, 6),
    ],
)
def test_layers_are_the_whole_models(sizes, built, tmp_path):
    name = network(tmp_path, num_hidden_layers=6, **sizes)
    encoder = words(name, 3, 4)
    inputs = encoder.pieces.inputs(encoder.pieces.split([["hawk"]])[0], encoder.device)
    with torch.no_grad():
        whole = AutoModel.from_pretrained(name)(**inputs, output_hidden_states=True).hidden_states
        assert len(encoder.model(**inputs, output_hidden_states=True).hidden_states) == built + 1
    expected = torch.cat(whole[3:5], -1)[0, 1:-1].mean(0)
    np.testing.assert_allclose(encoder.embed([["hawk"]])[0][0], expected, atol=1e-5)


@pytest.mark.parametrize(
    "given", [pd.DataFrame({"text": TEXTS}), {"text": TEXTS}, [{"text": "a hawk"}]]
)
def test_keys_are_never_taken_for_sentences(given):
    for check in (checked_sentences, lambda queries: checked_queries(queries, 1)):
        with pytest.raises(InputError, match="list of"):
            check(given)
    assert checked_sentences(pd.Series({"id": "a hawk"})) == [["a", "hawk"]]
