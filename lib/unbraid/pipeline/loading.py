"""`unbraid.load`: any saved model, whatever its family."""

from importlib import import_module
from pathlib import Path
from typing import Any

from unbraid.runtime.device import choose_device, seeded
from unbraid.runtime.errors import InputError
from unbraid.runtime.weights import read_config

_LOADERS = {
    "definition_vae": ("unbraid.definitions.vae", "load_vae"),
    "flan_definer": ("unbraid.definitions.modelling.flan", "load_flan"),
    "word_definer": ("unbraid.definitions.modelling.word_models", "load_word_model"),
    "role_vae": ("unbraid.definitions.role_vae.editing", "load_role_vae"),
    "syntax_map": ("unbraid.syntax.syntax_map", "load_syntax_map"),
}
SHIPPED = Path(__file__).parents[1] / "data" / "models"


def load(model: Path | str, device: str = "auto") -> Any:
    """A shipped model by its name, or the model saved in a folder, ready for use on `device`."""
    shipped = sorted(path.name for path in SHIPPED.glob("*"))
    folder = SHIPPED / model if model in shipped else Path(model).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"There is no model folder {model}. The shipped models are: {', '.join(shipped)}."
        )
    config = read_config(folder)
    if config.get("family") not in _LOADERS:
        raise InputError(f"{folder} holds a model of an unknown family, {config.get('family')!r}.")
    module, function = _LOADERS[config["family"]]
    with seeded(0):  # building a model draws weights, which should not disturb the caller's seed
        loaded = getattr(import_module(module), function)(folder, config)
    return loaded.to(choose_device(device)).eval()
