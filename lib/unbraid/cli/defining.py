"""`unbraid define`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import Delimiter, Device, Encoding, Header, Member, Sheet, SkipLines
from unbraid.runtime.errors import InputError


def _is_file(word: str) -> bool:
    with suppress(OSError):  # such as a name too long for a file
        return Path(word).exists() and not Path(word).is_dir()
    return False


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
    csv: Annotated[bool, Option("--csv", help="CSV for words too, with a confidence.")] = False,
    seed: Annotated[int, Option(min=0, help="Seeds the drafts.")] = 0,
    device: Device = "auto",
    term_column: Annotated[str | None, Option(help="A name, or a number from 1.")] = None,
    header: Header = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    format: Annotated[str | None, Option(help="table, lines or json.")] = None,
    sheet: Sheet = None,
    member: Member = None,
    skip_lines: SkipLines = None,
) -> None:
    """Write a definition of each word; it can be fluently wrong. A file comes back as CSV.

    After Ctrl-C, the same command goes on from where it was.
    """
    options = {name: value for name, value in locals().items() if value is not None}
    options["contexts"] = options.pop("context", None)
    del options["words"], options["csv"]

    from unbraid.definitions.prompting.asking import FILE_NAME
    from unbraid.definitions.prompting.defining import word_tables
    from unbraid.pipeline.export import csv_bytes
    from unbraid.pipeline.term_lists import file_tables

    files = [word for word in words if FILE_NAME.search(word) or word == "-" or _is_file(word)]
    if files and len(words) > 1:
        raise InputError(f"{files[0]} is a file. Give it alone, or after --glossary.")
    tables = file_tables(Path(files[0]), **options) if files else word_tables(words, **options)
    for number, table in enumerate(tables):
        if files or csv:
            sys.stdout.buffer.write(csv_bytes(table, header=not number))
        else:
            for row in table.itertuples():
                text = row.definition or f"[missing: {row.reason}]"
                sys.stdout.buffer.write(f"{words[row.Index]}: {text}\n".encode())
        sys.stdout.buffer.flush()
