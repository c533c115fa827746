"""`unbraid find`."""

import os
import shutil
import sys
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
from unbraid.cli.syntax import Text
from unbraid.runtime.errors import InputError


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
    from unbraid.syntax.syntax_map import SyntaxMap

    def given(argument: str, is_right: bool) -> list[Example]:
        # Unlike a Path's, this test takes a sentence that is too long to be a file's name.
        is_sentence = "*" in argument and not os.path.exists(argument)  # noqa: PTH110
        return (checked_examples if is_sentence else read_examples)(argument, is_right)

    liked, others = given(examples, True), given(unlike, False) if unlike else []
    if not isinstance(loaded := unbraid.load(model, device), SyntaxMap):
        raise InputError(f"{model} is a {loaded.kind}. `find` takes a syntax map.")
    corpus = settled(file, **reading)  # a pipe can be read only once
    hits = loaded.find(liked, corpus, others, k)
    if sys.stdout.isatty():
        shown = concordance(loaded.index(corpus), hits, shutil.get_terminal_size().columns)
        sys.stdout.buffer.write(shown.encode() + b"\n")
    else:
        from unbraid.pipeline.export import csv_bytes

        sys.stdout.buffer.write(csv_bytes(hits.round(3).assign(**{MARKS: ""})))
