"""Where the notebooks and parameter sets are: in the checkout, or inside the installed package."""

import re
from functools import cache
from pathlib import Path

from unbraid.runtime.errors import InputError, suggest

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED = _PACKAGE / "project"

CHECKOUT = None if _BUNDLED.is_dir() else _PACKAGE.parents[1]
NOTEBOOKS = (CHECKOUT or _BUNDLED) / "notebooks"
PARAMS = (CHECKOUT or _BUNDLED) / "params"
READS_SWEEP = "05_metrics"
# Each part of the paper, by the number of its first notebook.
_PARTS = {
    "00": "Overview",
    "01": "Definitions, as published",
    "07": "Syntax, as published",
    "10": "Beyond the papers",
}
_READS = re.compile(r"This notebook reads the settings (.*?)\.\s", re.DOTALL)


def outputs_folder() -> Path:
    """In the working directory. Within the checkout, as in its `notebooks`, that means its top."""
    here = Path.cwd()
    return (CHECKOUT if CHECKOUT and here.is_relative_to(CHECKOUT) else here) / "outputs"


def experiments() -> list[Path]:
    """The file of every experiment. Its folder is named after its notebook."""
    return sorted(PARAMS.glob("[0-9][0-9]_*/*.yaml"))


def profile_names() -> list[str]:
    return sorted(path.stem for path in PARAMS.glob("*.yaml"))


def notebook_names() -> list[str]:
    """In running order: by number, but the overview last, as it reads the others' results."""
    names = [path.stem for path in NOTEBOOKS.glob("[0-9][0-9]_*.py")]
    return sorted(names, key=lambda name: (name.startswith("00"), name))


def parts() -> dict[str, list[str]]:
    """The notebooks in the order of reading, under the titles of their parts."""
    found: dict[str, list[str]] = {}
    for name in sorted(notebook_names()):
        found.setdefault(_PARTS[max(n for n in _PARTS if n <= name)], []).append(name)
    return found


@cache
def _settings_read() -> dict[str, list[str]]:
    """By notebook, in the order of reading."""
    found = {}
    for name in sorted(notebook_names()):
        said = _READS.search((NOTEBOOKS / f"{name}.py").read_text("utf-8").replace("\n# ", " "))
        found[name] = re.findall("`(.+?)`", said[1]) if said else []
    return found


def readers(setting: str) -> list[str]:
    """The numbers of the notebooks that list it, or its group, among the settings they read."""
    return [
        name[:2]
        for name, groups in _settings_read().items()
        if any(f"{setting}.".startswith(f"{group}.") for group in groups)
    ]


def title(name: str) -> str:
    """A notebook's first heading."""
    lines = (NOTEBOOKS / f"{name}.py").read_text("utf-8").splitlines()
    return next(line for line in lines if line.startswith("# # ")).removeprefix("# # ")


def select_notebooks(wanted: list[str]) -> list[str]:
    """The notebooks named by number ("2"), title ("vaes"), full name or path; all if none is."""
    names = notebook_names()
    aliases = {
        alias: name for name in names for alias in (name, name[:2], str(int(name[:2])), name[3:])
    }
    chosen = set()
    for given in (part.strip() for item in wanted for part in item.split(",")):
        if (stem := Path(given).stem) not in aliases:
            raise InputError(f"There is no notebook '{given}'. {suggest(stem, names)}")
        chosen.add(aliases[stem])
    return [name for name in names if name in chosen or not wanted]
