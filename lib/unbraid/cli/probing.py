"""`unbraid probe`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Device


def probe(
    encoders: Annotated[
        list[str], Argument(help="Names on the hub, or folders.", metavar="ENCODER...")
    ],
    treebank: Annotated[
        Path | None,
        Option(help="CoNLL-U trees to judge on; else English examples.", metavar="FILE"),
    ] = None,
    text: Annotated[
        Path | None,
        Option(help="Sentences to fit on; else the treebank's others.", metavar="FILE"),
    ] = None,
    similarity: Annotated[
        Path | None, Option(help="Rated pairs of sentences, to score meaning.", metavar="FILE")
    ] = None,
    out: Annotated[
        Path, Option(help="For the CSV, the LaTeX table and the figure.", metavar="FOLDER")
    ] = Path("probe"),
    seed: Annotated[int, Option(min=0, help="Seeds the new words.")] = 0,
    twin: Annotated[bool, Option(help="Score fresh weights too, in twice the time.")] = True,
    device: Device = "auto",
) -> None:
    """Show in which layers encoders keep syntax. If interrupted, it resumes."""
    import pandas as pd

    from unbraid.report import layers
    from unbraid.syntax.distilling import model_name
    from unbraid.syntax.encoder import dimensions
    from unbraid.syntax.probe_data import probe_data
    from unbraid.syntax.probing import best_layers, probe_on

    # Whatever can be refused is, before the long wait.
    layers.check_folder(out := out.expanduser())
    data, tables = probe_data(text, treebank, similarity), {}
    for name in encoders:
        dimensions(model_name(name))

    for name in dict.fromkeys(encoders):
        tables[name] = table = probe_on(name, data, seed, twin, device)
        best = best_layers(table)
        print(name, table.to_string(index=False, float_format="{:.3f}".format), sep="\n")
        print(
            f"Its best layers: layers={best}, or\n  unbraid distil TEXT --out FOLDER --encoder "
            f"{shlex.quote(name)} --layers {','.join(map(str, best))}\n",
            flush=True,
        )
    results = pd.concat(tables, names=["encoder"]).reset_index("encoder").reset_index(drop=True)
    layers.write_layers(out, results, len(data.words))
    print(f"Judged on {len(data.words):,} words. The tables and the figure are in {out}")
