"""`unbraid label`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import (
    Column,
    Delimiter,
    Encoding,
    Header,
    Member,
    Sheet,
    SkipLines,
    TextColumn,
    reading_options,
)


def label(
    file: Annotated[Path, Argument(help="Definitions: CSV, TSV, xlsx, JSON, text and more.")],
    format: Annotated[
        str | None,
        Option(
            help="table, lines, json, yaml, markdown, obo, wiktionary, wikipedia, semicolon, pipe, "
            "iob or brat."
        ),
    ] = None,
    text_column: TextColumn = None,
    term_column: Column = None,
    pos_column: Column = None,
    id_column: Column = None,
    header: Header = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    member: Member = None,
    skip_lines: SkipLines = None,
    term_separator: Annotated[str | None, Option(help="What parts the terms in a cell.")] = None,
    join_extra_cells: Annotated[
        bool | None, Option("--join-extra-cells", help="Surplus cells continue the definition.")
    ] = None,
    iob: Annotated[str | None, Option(help="The IOB file with the roles, or none.")] = None,
    language: Annotated[str | None, Option(help="To keep from wiktextract, or all.")] = None,
) -> None:
    """Print definitions with their roles, as JSON Lines. A summary goes to standard error."""
    given = reading_options(locals())

    from unbraid.corpora.glossaries import ReadOptions
    from unbraid.definitions.labelling import label_file
    from unbraid.runtime.store import Store

    labelled = label_file(Store(), file, ReadOptions.checked(given))
    for row in labelled.rows():  # bytes, so that the output is UTF-8 whatever the terminal's locale
        sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()
    print(labelled.summary["text"], file=sys.stderr)
