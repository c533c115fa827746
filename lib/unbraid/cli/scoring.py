"""`unbraid score` and `unbraid audit`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import unbraid
from unbraid.cli.options import Delimiter, Device, Encoding, Header, Member, Sheet, SkipLines
from unbraid.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Seed = Annotated[int, Option(min=0, help="Seeds the splits, votes and shuffles.")]
Format = Annotated[Literal["table", "csv"], Option(help="How to print the scores.")]


def score(
    codes: Annotated[Path, Argument(help="A row of numbers a sentence: .npy or a table.")],
    factors: Annotated[Path, Argument(help="A row of labels a sentence: .npy or a table.")],
    seed: Seed = 0,
    format: Format = "table",
    delimiter: Delimiter = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, '.' or ','.")] = None,
    encoding: Encoding = None,
    header: Header = None,
    index: Annotated[
        bool | None, Option("--index/--no-index", help="Does the first column name the rows?")
    ] = None,
    codes_header: Annotated[bool | None, Option(help="--header, for CODES alone.")] = None,
    factors_header: Annotated[bool | None, Option(help="--header, for FACTORS alone.")] = None,
    codes_index: Annotated[bool | None, Option(help="--index, for CODES alone.")] = None,
    factors_index: Annotated[bool | None, Option(help="--index, for FACTORS alone.")] = None,
    codes_member: Annotated[str | None, Option(help="--member, for CODES alone.")] = None,
    factors_member: Annotated[str | None, Option(help="--member, for FACTORS alone.")] = None,
    check_index: Annotated[bool, Option(help="Match rows by id, not by position?")] = True,
    sheet: Sheet = None,
    member: Member = None,
    skip_lines: SkipLines = None,
) -> None:
    """Print the disentanglement metrics of anyone's codes. Notes go to standard error."""
    options = {k: v for k, v in locals().items() if k not in ("codes", "factors", "seed", "format")}

    from unbraid.corpora.scores import read_codes_and_factors

    values, labels = read_codes_and_factors(codes, factors, **options)
    print(*labels.attrs["notes"], sep="\n", file=sys.stderr)
    try:
        table = unbraid.score(values, labels, seed, as_given=True)  # The reader has paired them.
    except InputError as error:
        raise InputError(f"{codes} and {factors}: {error}") from None
    _print_scores(table, format)


def audit(
    encoder: Annotated[str, Argument(help="A model's name on the hub, or its folder.")],
    data: Annotated[Path | None, Option(help="A glossary; else WordNet.", metavar="FILE")] = None,
    grouping: Annotated[int, Option(help="The factors: 1 to 4.")] = 1,
    reading: Annotated[str, Option(help="extent, pattern or content.")] = "extent",
    size: Annotated[int, Option(min=1, help="The most definitions to encode.")] = 3000,
    seed: Seed = 0,
    device: Device = "auto",
    format: Format = "table",
) -> None:
    """Print the metrics of anyone's encoder, with floors and controls."""
    table = unbraid.audit(encoder, data, grouping, reading, size=size, seed=seed, device=device)
    _print_scores(table, format)


def _print_scores(table: "pd.DataFrame", format: str) -> None:
    for note in table.attrs["notes"]:
        print(note, file=sys.stderr)
    versions = ", ".join(f"{name} {number}" for name, number in table.attrs["versions"].items())
    print(f"Versions: {versions}.", file=sys.stderr)
    if format == "csv":
        print(table.to_csv(float_format="%.6f", lineterminator="\n"), end="")
    else:
        shown = table.map("{:.3f}".format).rename_axis(None)
        shown.loc[table.attrs["unsupported"], "value"] = "unsupported"
        print(shown.to_string())
