"""Pretrained models, from a local folder, the Hugging Face cache or the hub."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache, utils

from unbraid.runtime.errors import InputError
from unbraid.runtime.files import remembered_checksum
from unbraid.runtime.progress import progress


@contextmanager
def _quiet_hub() -> Iterator[None]:
    """Keep the hub's own bars and advice out of executed notebooks."""
    level, silent = utils.logging.get_verbosity(), utils.are_progress_bars_disabled()
    utils.logging.set_verbosity_error()
    utils.disable_progress_bars()
    try:
        yield
    finally:
        utils.logging.set_verbosity(level)
        if not silent:
            utils.enable_progress_bars()


def model_file(model: str, name: str) -> Path:
    """The path of one file of a model. A cached copy is used without asking the network."""
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise InputError(f"The model folder {model} has no {name}.")
        return Path(model) / name
    try:
        cached = try_to_load_from_cache(model, name)
        if isinstance(cached, str):
            return Path(cached)
        with progress(f"downloading {model}", 1), _quiet_hub():
            return Path(hf_hub_download(model, name))
    except Exception as error:  # the hub's client raises many unrelated types
        raise InputError(
            f"{name} of the model '{model}' is not in the Hugging Face cache and could not be "
            f"downloaded ({type(error).__name__}). Check the name and the network, or give the "
            "path of a folder that holds the model."
        ) from error


def model_identity(model: str) -> list[str]:
    """What changes when a model does: its revision on the hub, or its files' checksums."""
    if Path(model).is_dir():
        return [remembered_checksum(f) for f in sorted(Path(model).iterdir()) if f.is_file()]
    return [model_file(model, "config.json").parent.name]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keep transformers quiet, and report whatever goes wrong as the model's fault."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    logging.set_verbosity_error()
    try:
        with _quiet_hub():
            yield
    except InputError:
        raise
    except Exception as error:  # each architecture and file format has its own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"The model '{name}' could not be loaded: {cause}") from error
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def check_weights(name: str, missing: Iterable[str]) -> None:
    """transformers fills in what a file lacks at random. Only a pooler is never used here."""
    if needed := sorted(key for key in missing if "pooler" not in key.split(".")):
        raise InputError(
            f"The files of '{name}' lack {len(needed)} of the network's weights, such as "
            f"{needed[0]}. It is another kind of model, or was saved inside a wrapper: save the "
            "network itself with `save_pretrained`."
        )


def check_tokenizer(name: str, tokenizer: Any) -> None:
    """Without its files, a tokenizer is built with special tokens only."""
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 5:
        raise InputError(f"'{name}' has no tokenizer. Save one beside the model.")


def pretrained(kind: str, name: str, **options: object) -> Any:
    """`transformers.KIND.from_pretrained`: from the cache if it is there, whole, and no pickle."""
    import transformers

    def load(**more: object) -> Any:
        found = getattr(transformers, kind).from_pretrained(name, **options, **more)
        if kind == "AutoTokenizer":
            check_tokenizer(name, found)
        return found

    model_file(name, "config.json")
    options["trust_remote_code"], found = False, None
    if is_network := kind.startswith("AutoModel"):
        options |= {"use_safetensors": True, "dtype": torch.float32, "output_loading_info": True}
    with loading(name):
        with suppress(OSError, ValueError, TypeError, AttributeError):
            found = load(local_files_only=True)
        found = found or load()
    if is_network:
        found, report = found
        check_weights(name, report["missing_keys"])
    return found


def first_position(network: torch.nn.Module) -> int:
    """RoBERTa's kind numbers its positions from one past the padding index, so it has fewer."""
    tables = (
        part for name, part in network.named_modules() if name.endswith("position_embeddings")
    )
    padding = getattr(next(tables, None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def token_batches(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in batches of like length. A processor gains little by size, and pays for padding."""
    budget, most_padding = (16_384, 16_384) if device.type == "cuda" else (1024, 32)
    batch, tokens = list[int](), 0
    for index in np.argsort(lengths, kind="stable").tolist():
        padding = len(batch) * lengths[index] - tokens
        if batch and ((len(batch) + 1) * (lengths[index] + 2) > budget or padding > most_padding):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += lengths[index]
    if batch:
        yield batch
