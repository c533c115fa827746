"""Tensors on disk, as safetensors, and the folder of a saved model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json, write_bytes, write_json

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    # Copies, because cuDNN keeps an LSTM's weights as views of one buffer.
    copies = {name: t.detach().to("cpu", copy=True).contiguous() for name, t in tensors.items()}
    write_bytes(path, save(copies, metadata))


def save_model(folder: Path | str, model: nn.Module, family: str, config: dict[str, Any]) -> None:
    """Write a model's weights, then the configuration that marks the folder as complete."""
    write_tensors(Path(folder) / WEIGHTS, model.state_dict())
    header = {"format_version": FORMAT_VERSION, "family": family}
    write_json(Path(folder) / CONFIG, header | config)


def read_config(folder: Path) -> dict[str, Any]:
    path = folder / CONFIG
    try:
        config = read_json(path)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"not valid JSON ({error})"
        raise InputError(f"{path}: {cause}. Is {folder} the folder of a saved model?") from None
    if not isinstance(config, dict) or not isinstance(config.get("format_version"), int):
        raise InputError(f"{path} has no format_version: it is not an Unbraid model.")
    if config["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {config['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade Unbraid."
        )
    return config


def load_weights(folder: Path, model: nn.Module) -> None:
    path = folder / WEIGHTS
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}).") from None
    except RuntimeError as error:
        detail = str(error).splitlines()[-1].strip()
        raise InputError(f"{path} does not fit {CONFIG} beside it: {detail}") from None
