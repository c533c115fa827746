"""Language models of a few thousand random weights, over an alphabet, of many architectures."""

import string
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

LETTERS = ["<s>", "</s>", "<unk>", *string.ascii_lowercase, *".,:"]
SIZES = {
    "vocab_size": len(LETTERS) + 2,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "bos_token_id": 0,
    "eos_token_id": 1,
}
KINDS = {  # the model's class, and what is particular to it
    "control": ("LlamaForCausalLM", {}),
    "convolution": ("Lfm2ForCausalLM", {"layer_types": ["conv", "full_attention"]}),
    "window": ("MistralForCausalLM", {"sliding_window": 16}),
    "sinks": ("GptOssForCausalLM", {"num_local_experts": 2, "num_experts_per_tok": 1}),
    "learnt_positions": ("GPT2LMHeadModel", {}),
    "alibi": ("BloomForCausalLM", {}),
    "recurrent": ("MambaForCausalLM", {}),
    "masked": ("BertForMaskedLM", {"initializer_range": 0.02}),
}


def _tokenizer(metaspace: bool) -> transformers.PreTrainedTokenizerFast:
    symbols = [*LETTERS, *("▁\n" if metaspace else "ĠĊ")]
    core = Tokenizer(models.BPE({s: i for i, s in enumerate(symbols)}, [], unk_token="<unk>"))
    if metaspace:
        core.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
        core.decoder = decoders.Metaspace(prepend_scheme="first")
    else:
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        core.decoder = decoders.ByteLevel()
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    marks = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **marks)


def _saved(model: transformers.PreTrainedModel, folder: Path, metaspace: bool = False) -> str:
    model.save_pretrained(folder)
    _tokenizer(metaspace).save_pretrained(folder)
    return str(folder)


def random_writer(folder: Path, kind: str) -> str:
    name, own = KINDS[kind]
    model = getattr(transformers, name)
    torch.manual_seed(0)
    return _saved(model(model.config_class(**SIZES | own)), folder)


def reciter(folder: Path, recited: str, metaspace: bool = False) -> str:
    """After each character of `recited` it writes the next, whatever came before."""
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**SIZES | {"hidden_size": 48}))
    ids = [[*LETTERS, " ", "\n"].index(character) for character in recited]
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights.fill_("norm" in name)
        model.model.embed_tokens.weight.copy_(torch.eye(SIZES["vocab_size"], 48))
        model.lm_head.weight[ids[1:], ids[:-1]] = 9
    return _saved(model, folder, metaspace)
