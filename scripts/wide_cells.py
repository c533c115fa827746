"""Run the unfinished wide cells of a profile (by default `laptop`), and no notebook."""

import sys

from unbraid.pipeline.sweep.cells import cells
from unbraid.runner.sweep import run_sweep
from unbraid.settings.profiles import plan

whole = plan(sys.argv[1] if sys.argv[1:] else "laptop")
if not (names := [cell.name for cell in cells(whole.settings) if cell.variant == "wide"]):
    sys.exit(f"The profile {whole.profile} has no wide cells.")
run_sweep(
    plan(whole.profile, {"sweep.cells": names}, whole.folder),
    lambda outcome, ended, total: print(f"{ended} of {total} cells", outcome or "", flush=True),
)
