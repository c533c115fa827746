"""The options that several commands share."""

from typing import Annotated, Any

from typer import Option

Column = Annotated[str | None, Option(help="A name, a number from 1, or none.")]
Delimiter = Annotated[str | None, Option(help="A character, or tab, space or none.")]
Encoding = Annotated[str | None, Option(help="Such as cp1251; detected if left out.")]
Header = Annotated[bool | None, Option("--header/--no-header", help="Is the first row names?")]
Sheet = Annotated[str | None, Option(help="The sheet of an xlsx workbook.")]
Member = Annotated[str | None, Option(help="The file to read in an archive.")]
SkipLines = Annotated[int | None, Option(min=0, help="Lines above the table.")]
TextColumn = Annotated[str | None, Option(help="A name, or a number from 1.")]
TextFormat = Annotated[
    str | None, Option(help="table, json, conllu, or lines for exactly one sentence a line.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]


def reading_options(given: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that say how to read its file."""
    from unbraid.corpora.files.options import ReadOptions

    return {k: v for k, v in given.items() if k in ReadOptions.model_fields and v is not None}
