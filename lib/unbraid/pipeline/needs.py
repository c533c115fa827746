"""What a run will need from this machine, checked before its first notebook starts."""

from unbraid.corpora.sources import SOURCES, locate
from unbraid.pipeline.settings import Settings
from unbraid.runtime import english
from unbraid.runtime.errors import InputError


def check_needs(settings: Settings, notebooks: list[str]) -> None:
    numbers = {name[:2] for name in notebooks}
    if settings.device.startswith("cuda"):
        from unbraid.runtime.device import choose_device

        choose_device(settings.device)
    if settings.cluster.executor != "processes":
        from unbraid.runtime.slurm import check_executor

        check_executor(settings.cluster)
    if settings.survey.reference and numbers & {"01", "11"}:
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
        "modelling.hypernyms": settings.modelling.hypernyms and "06" in numbers,
        "syntax.reparse": settings.syntax.reparse and numbers & {"07", "12"},
        "performance.label_rows": settings.performance.label_rows and "12" in numbers,
    }
    for name, needed in parsing.items():
        if needed and not english.available():
            raise InputError(f"Setting '{name}' is on. {english.ADVICE}")
