"""One job of a run, as `python -m unbraid.runner.worker` starts it: a cell, notebook or shard."""

import json
import sys
from typing import Any

from unbraid.pipeline.jobs.processes import follow_lifeline
from unbraid.pipeline.jobs.slurm import check_gpu
from unbraid.runtime.config import Values
from unbraid.runtime.errors import InputError, UnbraidError
from unbraid.settings.profiles import plan


def _main(kind: str, parameters: Values, *arguments: Any) -> None:
    follow_lifeline()
    planned = plan(**parameters)
    check_gpu(planned.settings.cluster, planned.settings.device, on_node=True)
    if kind == "cell":  # each imports only what it needs, as a sweep starts many
        if (planned.folder / "codes").exists():
            from unbraid.pipeline.sweep.scores import rescored

            if rescored(planned, *arguments):
                return
        from unbraid.runner.notebooks import run_cell

        run_cell(planned, *arguments)
    elif kind == "notebook":
        from unbraid.runner.notebooks import run_notebook

        run_notebook(planned, *arguments)
    else:
        from unbraid.pipeline.run import Run
        from unbraid.pipeline.syntax.parallel import load_originals, shard_folder

        run, (start, count, tagged) = Run("shard", **parameters), arguments
        originals = load_originals(run).head(count)
        shard_folder(run, originals if tagged else originals.untagged(), start)


if __name__ == "__main__":
    try:
        _main(*json.loads(sys.argv[1]))
    except UnbraidError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
