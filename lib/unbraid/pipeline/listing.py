"""`unbraid run --list`: what a run would do, without doing it."""

from tqdm import tqdm

from unbraid.pipeline.cells import cells
from unbraid.pipeline.profiles import Plan
from unbraid.pipeline.project import READS_SWEEP


def listing(plan: Plan, names: list[str]) -> str:
    lines = [f"Notebooks: {', '.join(names)}", f"Folder: {plan.folder}"]
    if READS_SWEEP not in names:
        return "\n".join([*lines, f"Only {READS_SWEEP} needs the sweep, so no cell would run."])

    from unbraid.pipeline.estimates import training_times
    from unbraid.pipeline.jobs import workers
    from unbraid.pipeline.run import Run
    from unbraid.pipeline.sweep import is_finished

    table = training_times(Run("list", **plan.parameters), plan.settings)
    table["state"] = ["finished" if is_finished(plan, c) else "to do" for c in cells(plan.settings)]
    table["training"] = table["seconds"].map(tqdm.format_interval)
    left = table.loc[table["state"] == "to do", "seconds"]
    lines += [
        "",
        table[["state", "definitions", "epochs", "training"]].rename_axis(None).to_string(),
    ]
    lines += ["", f"{len(table)} cells, of which {len(left)} to do."]
    if len(left):
        cluster = plan.settings.cluster
        at_once = cluster.jobs or len(left)
        at_once = at_once if cluster.executor == "slurm" else len(workers(plan.settings))
        time = tqdm.format_interval(max(left.sum() / at_once, left.max()))
        lines += [
            f"Estimated time to train them, {at_once} at once at this machine's speed: {time}.",
            "Models in the store are not trained again. Labelling and scoring come on top.",
        ]
    return "\n".join(lines)
