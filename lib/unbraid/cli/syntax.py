"""`unbraid distil` and `unbraid search`."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unbraid
from unbraid.cli.options import (
    Delimiter,
    Device,
    Encoding,
    Header,
    Member,
    Sheet,
    SkipLines,
    TextColumn,
    TextFormat,
    reading_options,
)
from unbraid.cli.saving import Overwrite, destination
from unbraid.runtime.errors import InputError

Text = Annotated[
    Path, Argument(help="Plain text, a table or JSON of texts, CoNLL-U; - for a pipe.")
]


def distil(
    file: Text,
    out: Annotated[Path, Option(help="Where to save the map.", metavar="FOLDER")],
    encoder: Annotated[
        str | None, Option(help="A hub name or folder; else multilingual BERT.", metavar="NAME")
    ] = None,
    filler: Annotated[
        str | None, Option(help="A masked language model; else the text's words.", metavar="NAME")
    ] = None,
    layers: Annotated[
        str | None, Option(help="Such as 7,8: see `unbraid probe`.", metavar="NUMBERS")
    ] = None,
    count: Annotated[int, Option(help="The most sentences to use.")] = 1000,
    seed: Annotated[int, Option(min=0, help="Seeds the new words.")] = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
    text_column: TextColumn = None,
    format: TextFormat = None,
    header: Header = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    member: Member = None,
    skip_lines: SkipLines = None,
) -> None:
    """Fit a syntax map to raw text in any language of the encoder."""
    options = reading_options(locals())

    from unbraid.syntax.distilling import MULTILINGUAL

    name = MULTILINGUAL if encoder is None else encoder
    if layers is not None:
        if not re.fullmatch(r"\d+(, *\d+)*", layers):
            raise InputError(f"--layers takes numbers parted by commas, as in 7,8, not {layers!r}.")
        options["layers"] = [*map(int, layers.split(","))]
    save = destination(out, overwrite, file, [name, filler, count, seed, options])
    save(unbraid.distil(file, name, seed, count=count, filler=filler, device=device, **options))
    print(f"The map is in {out}")


def search(
    query: Annotated[str, Argument(help="A sentence. Mark a *word* to search by its part.")],
    file: Text,
    model: Annotated[
        str,
        Option(help="A map from `distil`, or meaning_map to search by meaning.", metavar="FOLDER"),
    ] = "syntax_map",
    k: Annotated[int, Option("-k", min=1, help="The number of hits.")] = 5,
    device: Device = "auto",
    text_column: TextColumn = None,
    format: TextFormat = None,
    header: Header = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    member: Member = None,
    skip_lines: SkipLines = None,
) -> None:
    """Show the sentences of a file that are built most like the query. It is indexed once."""
    reading = reading_options(locals())

    from unbraid.syntax.search import checked_queries
    from unbraid.syntax.syntax_map import SyntaxMap

    asked, loaded = checked_queries(query, k), unbraid.load(model, device)
    if not isinstance(loaded, SyntaxMap):
        raise InputError(
            f"{model} is a {loaded.kind}. Searching takes a syntax map, or meaning_map."
        )
    sys.stdout.buffer.write(loaded.index(file, **reading).show(asked, k).encode() + b"\n")
