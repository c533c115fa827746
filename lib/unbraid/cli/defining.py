"""`unbraid define`."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unbraid
from unbraid.cli.options import Delimiter, Device, Encoding, Header, Sheet
from unbraid.runtime.errors import InputError

_TERM_FILE = re.compile(r"\.(csv|tsv|txt|xlsx)(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def define(
    words: Annotated[list[str], Argument(help="Words, or one file of terms.", metavar="WORD...")],
    context: Annotated[str | None, Option(help="With the word in it.", metavar="SENTENCE")] = None,
    pos: Annotated[str | None, Option(help="Such as noun or verb.")] = None,
    glossary: Annotated[
        Path | None, Option(help="To follow; else WordNet.", metavar="FILE")
    ] = None,
    shape: Annotated[str | None, Option(help='Roles, such as "supertype, purpose".')] = None,
    supertype: Annotated[str | None, Option(help="The broader class to name.")] = None,
    model: Annotated[str | None, Option(help="A language model.", metavar="NAME")] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the drafts.")] = 0,
    device: Device = "auto",
    term_column: Annotated[str | None, Option(help="A name, or a number from 1.")] = None,
    header: Header = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Write a definition of each word; it can be fluently wrong. A file comes back as CSV."""
    options = {name: value for name, value in locals().items() if value is not None}
    options["contexts"] = options.pop("context", None)
    del options["words"]

    from unbraid.pipeline.export import csv_bytes

    files = [word for word in words if _TERM_FILE.search(word)]
    if files and len(words) > 1:
        raise InputError(f"{files[0]} is a file. Give it alone, or after --glossary.")
    if files:
        sys.stdout.buffer.write(csv_bytes(unbraid.define_file(Path(files[0]), **options)))
        return
    for word, text in zip(words, unbraid.define(words, **options), strict=True):
        sys.stdout.buffer.write(f"{word}: {text}\n".encode())
