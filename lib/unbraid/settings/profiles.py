"""From a profile's name or file and some changes to checked settings and an output folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from unbraid.corpora.files.lines import read_text
from unbraid.corpora.sources import PUD
from unbraid.runtime.config import Values, leaves, merge, setting_types
from unbraid.runtime.errors import InputError, suggest
from unbraid.runtime.keys import fingerprint
from unbraid.settings.groups import Settings
from unbraid.settings.meaning import DICTIONARIES, STS
from unbraid.settings.modelling import TEXTS, VECTORS
from unbraid.settings.plugins import anchored, load_plugin
from unbraid.settings.project import PARAMS, notebook_names, outputs_folder, profile_names, readers

DEFAULT_PROFILE = "quick"
_PARAMETERS = ("profile", "settings", "out")
# Settings that the sweep takes from a list of its own, unless that list is empty.
_GRID = {
    "seed": "sweep.seeds",
    "data.corpus": "sweep.corpora",
    "vae.latent_size": "sweep.latent_sizes",
}
_AXES = (*_GRID, "sweep", "cluster", "device", "plugins", "data.file")


@dataclass(frozen=True)
class Plan:
    """A run's three notebook parameters, and what they come to."""

    profile: str
    changes: Values
    out: str | None
    settings: Settings
    folder: Path

    @property
    def parameters(self) -> Values:
        return {"profile": self.profile, "settings": self.changes, "out": self.out}

    def chosen(self, notebook: str | None = None) -> list[str]:
        """The settings given, less copies of the profile's, that bear on a notebook or on any."""
        written = leaves(profile_settings(self.profile)).items()
        given = [
            name for name, value in leaves(self.changes).items() if (name, value) not in written
        ]
        given = [name for name in given if readers(name)]
        if notebook in notebook_names():
            return [name for name in given if notebook[:2] in readers(name)]
        return given


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        if node.tag.endswith(":int") and ":" in node.value:
            return node.value  # a time such as 12:00:00, which YAML would count in sixties
        return super().construct_object(node, deep)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, source: str) -> object:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{source}{line}: {error.problem}.{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source} is not YAML: {str(error).splitlines()[0]}.") from None


def read_parameters(path: Path) -> Values:
    """The `profile`, `settings` and `out` of a YAML file."""
    found = parse_yaml(read_text(path), str(path))
    if not isinstance(found, dict):
        raise InputError(f"{path} should hold the keys {', '.join(_PARAMETERS)}.")
    for key in found:
        if key not in _PARAMETERS:
            is_setting = key in setting_types(Settings)
            advice = "Put it under 'settings'." if is_setting else suggest(str(key), _PARAMETERS)
            raise InputError(f"{path}: unknown key '{key}'. {advice}")
    if isinstance(settings := found.get("settings"), dict) and "plugins" in settings:
        settings["plugins"] = anchored(settings["plugins"], path.parent)
    return found


def _as_mapping(settings: object) -> Values:
    if isinstance(settings, str):  # as `papermill -p settings '{seed: 1}'` passes it
        settings = parse_yaml(settings, "settings")
    if settings is not None and not isinstance(settings, Mapping):
        raise InputError(f"`settings` should map names to values, not be {settings!r}.")
    return dict(settings or {})


def profile_settings(profile: str) -> Values:
    return _as_mapping(read_parameters(PARAMS / f"{profile}.yaml").get("settings"))


def _resolved(values: Values) -> Settings:
    """Over the defaults: otherwise naming one setting of a group would reset its others."""
    return Settings.checked(merge(Settings().model_dump(), values))


def over(base: Values, changes: Values) -> Values:
    """`changes` over `base`, less whatever in `base` would overrule them inside the sweep."""
    kept = leaves(base)
    for name, value in leaves(changes).items():
        everywhere = re.escape(name.removeprefix("sweep.changes."))
        rivals = [rf"sweep\.changes(_by_corpus\.\w+)?\.{everywhere}"]
        if not name.startswith("sweep."):
            rivals.append(rf"sweep\.wide\.{everywhere}")
        if name in _GRID:
            rivals.append(_GRID[name])
        if name in ("data.corpus", "sweep.corpora") or (name == "data.file" and value):
            rivals += ["sweep.corpora", "sweep.more_corpora"]
        if value == {} and name.startswith(("sweep.changes", "sweep.wide")):
            rivals.append(rf"{re.escape(name)}\..*")
        kept = {other: v for other, v in kept.items() if not re.fullmatch("|".join(rivals), other)}
    merged = leaves(merge(merge({}, kept), changes))
    return merge({}, dict(sorted(merged.items())))  # in one order, for the folder's digest


def plan(profile: str = DEFAULT_PROFILE, settings: object = None, out: object = None) -> Plan:
    """Merge `settings` over the named profile, and check them.

    Unless `out` is given, settings that differ from the profile's get a folder of their own.
    """
    if profile not in profile_names():
        raise InputError(
            f"There is no profile '{profile}'. {suggest(str(profile), profile_names())}"
        )
    changes = merge({}, _as_mapping(settings))
    if "plugins" in changes:  # first, as the other settings may name the kinds in them
        changes["plugins"] = anchored(changes["plugins"], Path.cwd())
        for plugin in Settings.checked({"plugins": changes["plugins"]}).plugins:
            load_plugin(plugin)
    resolved = _resolved(over(profile_settings(profile), changes))
    _check_paths(resolved)
    check_cells(resolved)
    if out is None or out == "":
        name = own_name(profile, resolved, _resolved(over(profile_settings(profile), {})))
        return Plan(profile, changes, None, resolved, outputs_folder() / name)
    folder = Path(str(out)).expanduser().absolute()
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"The output folder {out} is a file, or under one.")
    return Plan(profile, changes, str(out), resolved, folder)


def _check_paths(settings: Settings) -> None:
    paths = {
        "data.file": (settings.data.file, []),
        "data.glossary": (settings.data.glossary, ["plant_ontology"]),
        "syntax.seeds.source": (settings.syntax.seeds.source, ["wikipedia", "examples"]),
        "syntax.treebank.source": (settings.syntax.treebank.source, ["ewt", "examples"]),
        "modelling.pretraining.source": (settings.modelling.pretraining.source, [*TEXTS]),
        "modelling.vectors": (settings.modelling.vectors, [*VECTORS]),
        "modelling.other_vectors": (settings.modelling.other_vectors, [*VECTORS]),
        "layers.similarity": (settings.layers.similarity, [STS]),
        "meaning.benchmark": (settings.meaning.benchmark, [STS]),
    }
    lists = [("in_use.languages", (each, [*PUD])) for each in settings.in_use.languages]
    lists += [("layers.languages", (each, [*PUD])) for each in settings.layers.languages]
    lists += [("meaning.dictionaries", (d, [*DICTIONARIES])) for d in settings.meaning.dictionaries]
    for name, (value, names) in [*paths.items(), *lists]:
        if value and value not in names and not Path(value).expanduser().exists():
            advice = f" {suggest(value, names)}" if names else ""
            raise InputError(f"Setting '{name}': there is no file or folder {value}.{advice}")


def own_name(stem: str, settings: Settings, usual: Settings | None) -> str:
    """A folder's name: `stem` for the `usual` settings, and with a digest for any others.

    Where jobs run is left out, so that a run can move to a cluster and keep its folder.
    """
    digest, same = (each and fingerprint(each.but(cluster={})) for each in (settings, usual))
    return stem if digest == same else f"{stem}-{str(digest)[:8]}"


def check_cells(settings: Settings) -> None:
    """Refuse changes that are no settings, or that the grid would silently overrule."""
    sweep = settings.sweep
    groups = {"sweep.changes": sweep.changes, "sweep.wide": sweep.wide}
    groups |= {f"sweep.changes_by_corpus.{c}": each for c, each in sweep.changes_by_corpus.items()}
    for name, changes in groups.items():
        try:
            Settings.checked(merge(settings.model_dump(), changes))
        except InputError as error:
            raise InputError(f"Under '{name}': {error}") from None
        nested = merge({}, changes)
        for axis in _AXES:
            group, _, leaf = axis.partition(".")
            if group in nested and (not leaf or leaf in nested[group]):
                raise InputError(f"Under '{name}': '{axis}' cannot be changed for the cells alone.")
