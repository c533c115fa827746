"""What a user may state about a file. Each reader takes the options that concern it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from pydantic import field_validator

from unbraid.runtime.config import Config, setting
from unbraid.runtime.errors import InputError

Format = Literal[
    "auto",
    "table",
    "lines",
    "json",
    "yaml",
    "markdown",
    "obo",
    "wiktionary",
    "wikipedia",
    "semicolon",
    "pipe",
    "iob",
    "brat",
    "conllu",
]


class ReadOptions(Config):
    format: Format = setting(
        "auto",
        "What the file holds, if not what its suffix says. wiktionary and wikipedia are cleaned "
        "and filtered, even from a plain table; semicolon, pipe, iob and brat have roles.",
    )
    text_column: str | None = setting(
        None, "The column or key of the definitions: a name, or a number from 1."
    )
    term_column: str | None = setting(
        None, "The column or key of the terms: a name, a number from 1, or none."
    )
    pos_column: str | None = setting(
        None, "The column or key of the parts of speech: a name, a number, or none."
    )
    id_column: str | None = setting(
        None, "The column or key of the ids: a name, a number from 1, or none."
    )
    header: bool | None = setting(None, "Whether the first row names the columns.")
    delimiter: str | None = setting(None, "One character, or tab, semicolon, pipe, comma or none.")
    encoding: str | None = setting(None, "The text encoding, such as cp1251.")
    sheet: str | None = setting(None, "The sheet of an xlsx workbook.")
    member: str | None = setting(None, "The file to read in a zip of several.")
    skip_lines: int | None = setting(None, "Lines above the table to pass over.", ge=0)
    term_separator: str | None = setting(
        None, "What parts several terms in one cell, such as a comma.", min_length=1
    )
    join_extra_cells: bool = setting(
        False, "Take surplus cells as part of a definition with unquoted delimiters."
    )
    iob: str | None = setting(
        None,
        "The IOB file with the roles of an id|POS|terms|definition file, or none. "
        "By default NAME.iob beside it, if there is one.",
    )
    language: str = setting(
        "en", "The language to keep from a wiktextract file: a code, a name, or all."
    )

    @field_validator(
        "text_column", "term_column", "pos_column", "id_column", "sheet", mode="before"
    )
    @classmethod
    def _number_as_text(cls, value: object) -> object:
        return str(value) if type(value) is int else value

    @field_validator("iob", mode="before")
    @classmethod
    def _path_as_text(cls, value: object) -> object:
        return value.__fspath__() if hasattr(value, "__fspath__") else value


class ScoreOptions(ReadOptions):
    decimal: Literal[".", ","] | None = setting(None, "The decimal mark.")
    index: bool | None = setting(None, "Whether the first column names the rows.")


@contextmanager
def no_options(columns: str | None = "the columns `term` and `definition`") -> Iterator[None]:
    """Around a file that is read with none. A refusal that asks for one says what to do instead."""
    try:
        yield
    except InputError as error:
        if not re.search(r" --[a-z]", str(error)):
            raise
        table = f"; a table as CSV, with {columns}" if columns else ""
        raise InputError(
            f"{error} Here the file takes no options, so save it alone and in UTF-8{table}."
        ) from None
