"""Tiny encoders with random weights and a vocabulary of letters, each awkward in its own way."""

import json
import string

import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

PIECES = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "Ġ", *string.ascii_lowercase, *".,"]
SIZES = {"vocab_size": len(PIECES), "hidden_size": 16, "num_hidden_layers": 3, "pad_token_id": 1}
SIZES |= {"num_attention_heads": 2}


def network(folder, kind="BertModel", limit=512, pad="[PAD]", **sizes):
    """Save a model of a transformers class, with a tokenizer that allows `limit` pieces."""
    pieces = Tokenizer(models.BPE({p: i for i, p in enumerate(PIECES)}, [], unk_token="[UNK]"))
    pieces.normalizer = normalizers.Lowercase()
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    pieces.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    marks = {"pad_token": pad, "unk_token": "[UNK]", "eos_token": "[SEP]"}
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, model_max_length=limit, **marks
    ).save_pretrained(folder)
    torch.manual_seed(0)
    kind = getattr(transformers, kind)
    kind(kind.config_class(**SIZES | {"intermediate_size": 16} | sizes)).save_pretrained(folder)
    return str(folder)


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


def stack(folder, *kinds, first="", **dense):
    """Add sentence-transformers' files: the modules after the transformer."""
    paths = {"Transformer": first} | {kind: kind for kind in kinds}
    modules = [
        {"name": kind, "path": path, "type": f"sentence_transformers.models.{kind}"}
        for kind, path in paths.items()
    ]
    write(folder / "modules.json", modules)
    write(folder / "Pooling/config.json", {"embedding_dimension": 16, "pooling_mode": "mean"})
    if "Dense" in kinds:
        dense |= {"in_features": 16, "out_features": 16, "bias": False}
        write(folder / "Dense/config.json", dense)
        save_file({"linear.weight": torch.randn(16, 16)}, folder / "Dense/model.safetensors")
    return str(folder)


def rename_weights(folder, rename):
    """Give each weight the name `rename(key)`, or drop it if that is empty."""
    weights = load_file(path := folder / "model.safetensors")
    renamed = {rename(key): value.clone() for key, value in weights.items() if rename(key)}
    save_file(renamed, path, {"format": "pt"})
