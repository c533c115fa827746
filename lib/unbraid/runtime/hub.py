"""Files of pretrained models, from a local folder, the Hugging Face cache or the hub."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from unbraid.runtime.errors import InputError


def model_file(model: str, name: str) -> Path:
    """The path of one file of a model. A cached copy is used without asking the network."""
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise InputError(f"The model folder {model} has no {name}.")
        return Path(model) / name
    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except Exception as error:  # the hub's client raises many unrelated types
        raise InputError(
            f"{name} of the model '{model}' is not in the Hugging Face cache and could not be "
            f"downloaded ({type(error).__name__}). Check the name and the network, or give the "
            "path of a folder that holds the model."
        ) from error
