"""A researcher's own code, which the `plugins` of a parameter set name."""

import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum
from unbraid.runtime.keys import EDITED, fingerprint

_loaded: dict[Path, str] = {}  # the checksum of each file, as it was when it was run


def anchored(plugins: object, folder: Path) -> object:
    """With each file's whole path, which holds wherever a job runs. One name stands for a list."""
    if not isinstance(plugins, str | list | tuple):
        return plugins  # for the settings' own check to refuse
    return [
        str((folder / Path(each).expanduser()).resolve()) if str(each).endswith(".py") else each
        for each in ([plugins] if isinstance(plugins, str) else plugins)
    ]


def _run_file(path: Path) -> ModuleType:
    """Under a name that no other module has, and again after an edit, as in a live notebook."""
    from unbraid.runtime.models import KINDS

    name = f"plugin_{fingerprint(str(path))}"
    if _loaded.get(path) != checksum(path):
        for kinds in KINDS.values():
            for kind in [kind for kind, model in kinds.items() if model.__module__ == name]:
                del kinds[kind]
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # it may import the files beside it
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        _loaded[path] = checksum(path)
    return sys.modules[name]


def _check_kinds(plugin: str, module: ModuleType) -> None:
    from unbraid.runtime.models import KINDS, Model

    for model in vars(module).values():
        if isinstance(model, type) and issubclass(model, Model) and "kind" in vars(model):
            holder = KINDS[model.family].get(model.kind, model)
            if holder.__module__ != model.__module__:
                raise InputError(
                    f"{plugin}: the kind '{model.kind}' is taken. Give {model.__name__} another."
                )


def load_plugin(plugin: str) -> None:
    """Run a `.py` file or import a module, so that the kinds of model in it are known."""
    is_file = plugin.endswith(".py")
    if is_file and not Path(plugin).is_file():
        raise InputError(f"Setting 'plugins': there is no file {plugin}.")
    try:
        module = _run_file(Path(plugin)) if is_file else import_module(plugin)
    except Exception as error:  # the user's code may raise anything
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == plugin
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"The plugin {plugin}{place}: {type(error).__name__}: {error}") from None
    EDITED.add(module.__name__.partition(".")[0])
    _check_kinds(plugin, module)
