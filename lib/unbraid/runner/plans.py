"""From a command line to a plan, and what is checked before its first notebook starts."""

from dataclasses import replace
from pathlib import Path

from unbraid.corpora.sources import SOURCES, locate
from unbraid.runtime import english
from unbraid.runtime.config import Values, merge, setting_types
from unbraid.runtime.errors import InputError, suggest
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import (
    Plan,
    over,
    own_name,
    parse_yaml,
    plan,
    read_parameters,
)
from unbraid.settings.project import PARAMS, notebook_names, outputs_folder, profile_names, readers


def check_needs(settings: Settings, notebooks: list[str]) -> None:
    numbers = {name[:2] for name in notebooks}
    if settings.device.startswith("cuda"):
        from unbraid.runtime.device import choose_device

        choose_device(settings.device)
    if settings.cluster.executor != "processes":
        from unbraid.pipeline.jobs.slurm import check_executor, check_gpu

        check_executor(settings.cluster)
        check_gpu(settings.cluster, settings.device)
    if settings.survey.reference and "01" in numbers:
        try:
            locate(SOURCES["role_reference"])
        except InputError as error:
            raise InputError(f"{error} Or leave them out: --set survey.reference=false") from None
    for name in ("vectors", "other_vectors") if "06" in numbers else ():
        if getattr(settings.modelling, name) == "google_news":
            try:
                locate(SOURCES["google_news"])
            except InputError as error:
                raise InputError(f"{error} Or do without: --set modelling.{name}=null") from None
    # These sections come late in their notebooks, after long work.
    parsing = {
        "survey.reference": settings.survey.reference and "01" in numbers,
        "defining.shaped_words": settings.defining.shaped_words and "12" in numbers,
        "editing.rewrites": settings.editing.rewrites and "10" in numbers,
        "syntax.reparse": settings.syntax.reparse and "07" in numbers,
    }
    for name, needed in parsing.items():
        if needed and not english.available():
            raise InputError(f"Setting '{name}' is on. {english.ADVICE}")


def notebook_of(target: str) -> str | None:
    """The notebook of an experiment's file, which is what its folder is named after."""
    folder = Path(target).absolute().parent.name
    return folder if Path(target).is_file() and folder in notebook_names() else None


def _assigned(assignments: list[str]) -> Values:
    changes: Values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in vae.latent_size=7.")
        key = key.strip().removeprefix("settings.")
        changes = merge(changes, {key: _value(key, value)})
    return changes


def plan_command(
    target: str, assignments: list[str], out: Path | None, profile: str | None = None
) -> Plan:
    """The plan of `unbraid run TARGET --set KEY=VALUE --out OUT --profile PROFILE`."""
    path = Path(target)
    if target in profile_names() or not (path.suffix or path.is_file()):
        if profile not in (None, target):
            raise InputError(f"Two profiles were named, '{target}' and '{profile}'. Give one.")
        written = plan(target)
    else:
        parameters = read_parameters(path)
        try:
            written = plan(**parameters)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    profile, changes = profile or written.profile, over(written.changes, _assigned(assignments))
    planned = plan(profile, changes, out)
    if out is None and written.out:  # a run with other settings goes beside it, not over it
        stem = Path(written.out) if Path(written.out).name else written.folder
        return plan(profile, changes, own_name(str(stem), planned.settings, written.settings))
    if out is None and (notebook := notebook_of(target)):
        # A file of the user's own may share a name with another, so it always gets a digest.
        ours = path.resolve().is_relative_to(PARAMS)
        usual = plan(profile, written.changes).settings if ours else None
        name = own_name(f"{profile}-{notebook[:2]}_{path.stem}", planned.settings, usual)
        return replace(planned, out=str(outputs_folder() / name), folder=outputs_folder() / name)
    return planned


def without_effect(planned: Plan, notebooks: list[str]) -> list[str]:
    """A sentence for each chosen setting that none of these notebooks reads."""
    numbers, sentences = {name[:2] for name in notebooks}, []
    read = [name for name in setting_types(Settings) if numbers.intersection(readers(name))]
    for name in planned.chosen():
        if numbers.isdisjoint(readers(name)):
            alike = [other for other in read if other.endswith(f".{name}")]
            sentences.append(
                f"Setting '{name}' has no effect here: only notebooks {', '.join(readers(name))} "
                f"read it. {suggest(name, alike) if alike else ''}".strip()
            )
    return sentences


def _value(key: str, text: str) -> object:
    """YAML, except that a setting which takes text takes it as typed, be it "|", "no" or "007"."""
    if not text.strip() or (
        text != "null" and setting_types(Settings).get(key) in (str, str | None)
    ):
        return text
    return parse_yaml(text, f"--set {key}")
