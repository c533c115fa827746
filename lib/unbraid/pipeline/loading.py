"""`unbraid.load`: any saved model, whatever its family."""

from os import PathLike
from pathlib import Path
from typing import Any

from unbraid.definitions.extent_vae.model import ExtentVAE
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.modelling.word_models import SeededLSTM
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.definitions.vae import VAE
from unbraid.runtime.device import choose_device, seeded
from unbraid.runtime.errors import InputError
from unbraid.runtime.models import KINDS as KINDS  # whole, now that every family is imported
from unbraid.runtime.models import read_config
from unbraid.syntax.meaning_map import MeaningMap
from unbraid.syntax.syntax_map import SyntaxMap

_FAMILIES = {
    each.family: each
    for each in (VAE, RoleVAE, ExtentVAE, SeededLSTM, FlanDefiner, SyntaxMap, MeaningMap)
}
SHIPPED = Path(__file__).parents[1] / "data" / "models"


def load(model: Path | str, device: str = "auto") -> Any:
    """A shipped model by its name, or the model saved in a folder, ready for use on `device`."""
    if not isinstance(model, str | PathLike):
        raise InputError(f"Expected a model's name or folder, not {model!r:.60}.")
    shipped = sorted(path.name for path in SHIPPED.glob("*"))
    folder = SHIPPED / model if model in shipped else Path(model).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"There is no model folder {model}. The shipped models are: {', '.join(shipped)}."
        )
    config = read_config(folder)
    if str(config.get("family")) not in _FAMILIES:
        raise InputError(f"{folder} holds a model of an unknown family, {config.get('family')!r}.")
    with seeded(0):  # building a model draws weights, which should not disturb the caller's seed
        loaded = _FAMILIES[config["family"]].load(folder, config)
    return loaded.to(choose_device(device)).eval()
