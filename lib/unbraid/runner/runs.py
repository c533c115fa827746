"""`unbraid.run`: profiles and experiments, all checked before the first one starts."""

from collections.abc import Sequence
from pathlib import Path

from unbraid.runner.plans import check_needs, notebook_of, plan_command, without_effect
from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice
from unbraid.settings.profiles import DEFAULT_PROFILE, Plan
from unbraid.settings.project import PARAMS, READS_SWEEP, notebook_names, select_notebooks


def plan_runs(
    targets: Sequence[Path | str],
    profile: str | None = None,
    only: Sequence[str] = (),
    assignments: Sequence[str] = (),
    out: Path | str | None = None,
) -> list[tuple[Plan, list[str]]]:
    """The plan and the notebooks of each target. Several get a folder each under `out`."""
    runs: list[tuple[Plan, list[str]]] = []
    for target in dict.fromkeys(map(str, targets or [profile or DEFAULT_PROFILE])):
        own = notebook_of(target)
        names = select_notebooks([*only] or ([own] if own else []))
        planned = plan_command(target, [*assignments], None, profile)
        if out is not None:
            folder = Path(out, planned.folder.name) if len(targets) > 1 else Path(out)
            planned = plan_command(target, [*assignments], folder, profile)
        if any(planned.folder == p.folder and planned.settings != p.settings for p, _ in runs):
            raise InputError(
                f"{target} would overwrite another of these runs, in {planned.folder}."
            )
        for sentence in without_effect(planned, names):
            notice(sentence)
        runs.append((planned, names))
    return runs


def listing(plan: Plan, names: list[str]) -> str:
    """What a run would do: its notebooks, and the state of each cell of its sweep."""
    lines = [f"Notebooks: {', '.join(names)}", f"Folder: {plan.folder}"]
    if READS_SWEEP not in names:
        return "\n".join([*lines, f"Only {READS_SWEEP} needs the sweep, so no cell would run."])

    from unbraid.pipeline.sweep.cells import cells
    from unbraid.runner.sweep import is_finished

    done = {cell.name: is_finished(plan, cell) for cell in cells(plan.settings)}
    width = max(map(len, done))
    rows = [f"{name:{width}}  {'finished' if done[name] else 'to do'}" for name in done]
    total = f"{len(done)} cells, of which {len(done) - sum(done.values())} to do."
    return "\n".join([*lines, "", *rows, "", total])


def run(
    *targets: Path | str,
    profile: str | None = None,
    only: Sequence[str] = (),
    assignments: Sequence[str] = (),
    out: Path | str | None = None,
) -> list[Path]:
    """Execute the notebooks of each profile or parameter file, and give the runs' folders.

    `only` names notebooks, and `assignments` are texts such as "vae.latent_size=7".
    """
    only, assignments = ([each] if isinstance(each, str) else each for each in (only, assignments))
    runs = plan_runs(targets, profile, only, assignments, out)
    for planned, names in runs:
        check_needs(planned.settings, names)

    from unbraid.pipeline.record import check_folder  # slow to import, and a mistake is not
    from unbraid.report.book import write_book
    from unbraid.runner.notebooks import run_notebooks

    for planned, names in runs:
        own = (f for name in names for f in (f"notebooks/{name}.ipynb", f"results/{name}.csv"))
        check_folder(planned, *own, "book/*", "tables/*")
    for planned, names in runs:
        if names == notebook_names():  # a profile's first line says what that costs
            print((PARAMS / f"{planned.profile}.yaml").read_text("utf-8").partition("\n")[0][2:])
        run_notebooks(planned, names)
        print(f"Executed notebooks, results and figures are in {planned.folder}")
        print(f"The book is {write_book(planned.folder)}", flush=True)
    return [planned.folder for planned, _ in runs]
