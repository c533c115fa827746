"""`unbraid distil`, `unbraid search` and `unbraid find`."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from unbraid.syntax.syntax_map import SyntaxMap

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


def _map(model: str, device: str, takes: str) -> "SyntaxMap":
    from unbraid.syntax.syntax_map import SyntaxMap

    if not isinstance(loaded := unbraid.load(model, device), SyntaxMap):
        raise InputError(f"{model} is a {loaded.kind}. {takes}")
    return loaded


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

    asked = checked_queries(query, k)
    loaded = _map(model, device, "Searching takes a syntax map, or meaning_map.")
    sys.stdout.buffer.write(loaded.index(file, **reading).show(asked, k).encode() + b"\n")


def find(
    examples: Annotated[
        str,
        Argument(help="A sentence with a *marked* word, a file of those, or a CSV of judged hits."),
    ],
    file: Text,
    unlike: Annotated[
        str | None, Option(help="Counter-examples, given as EXAMPLES are.", metavar="FILE")
    ] = None,
    model: Annotated[str, Option(help="A map from `distil`.", metavar="FOLDER")] = "syntax_map",
    k: Annotated[int, Option("-k", min=1, help="The number of hits.")] = 20,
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
    """Find a construction in FILE from examples of it. Prints a concordance, or CSV when piped."""
    reading = reading_options(locals())

    from unbraid.syntax.concordance import concordance
    from unbraid.syntax.examples import MARKS, Example, checked_examples, read_examples
    from unbraid.syntax.indexing import settled

    def given(argument: str, is_right: bool) -> list[Example]:
        # Unlike a Path's, this test takes a sentence that is too long to be a file's name.
        is_sentence = {"*", " "} & {*argument} and not os.path.exists(argument)  # noqa: PTH110
        return (checked_examples if is_sentence else read_examples)(argument, is_right)

    liked, others = given(examples, True), given(unlike, False) if unlike else []
    loaded = _map(model, device, "`find` takes a syntax map.")
    corpus = settled(file, **reading)  # a pipe can be read only once
    hits = loaded.find(liked, corpus, others, k)
    if sys.stdout.isatty():
        shown = concordance(loaded.index(corpus), hits, shutil.get_terminal_size().columns)
        sys.stdout.buffer.write(shown.encode() + b"\n")
    else:
        from unbraid.pipeline.export import csv_bytes

        sys.stdout.buffer.write(csv_bytes(hits.round(3).assign(**{MARKS: ""})))
