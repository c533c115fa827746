"""The options that several commands share."""

from typing import Annotated

from typer import Option

Column = Annotated[str | None, Option(help="A name, a number from 1, or none.")]
Delimiter = Annotated[str | None, Option(help="A character, or tab, space or none.")]
Encoding = Annotated[str | None, Option(help="Such as cp1251; detected if left out.")]
Header = Annotated[bool | None, Option("--header/--no-header", help="Is the first row names?")]
Sheet = Annotated[str | None, Option(help="The sheet of an xlsx workbook.")]
Member = Annotated[str | None, Option(help="The file to read in an archive.")]
SkipLines = Annotated[int | None, Option(min=0, help="Lines above the table.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
