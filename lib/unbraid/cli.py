"""The `unbraid` command. Each command imports what it needs, so that `--help` answers at once."""

import json
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import unbraid
from unbraid import __version__
from unbraid.runtime.errors import InputError, UnbraidError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Column = Annotated[str | None, Option(help="A name, a number from 1, or none.")]
Delimiter = Annotated[str | None, Option(help="A character, or tab, space or none.")]
Encoding = Annotated[str | None, Option(help="Such as cp1251; detected if left out.")]
Header = Annotated[bool | None, Option("--header/--no-header", help="Is the first row names?")]
Sheet = Annotated[str | None, Option(help="The sheet of an xlsx workbook.")]
Member = Annotated[str | None, Option(help="The file to read in an archive.")]
RunFolder = Annotated[Path, Argument(help="The folder of a run, such as outputs/laptop.")]
Only = Annotated[list[str] | None, Option(help="Notebooks, by number or name.", metavar="NAME...")]
Seed = Annotated[int, Option(min=0, help="Seeds the splits, votes and shuffles.")]
Format = Annotated[Literal["table", "csv"], Option(help="How to print the scores.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Text = Annotated[Path, Argument(help="Plain text, CoNLL-U or Wikipedia articles.")]
SkipLines = Annotated[int | None, Option(min=0, help="Lines above the table.")]
_TERM_FILE = re.compile(r"\.(csv|tsv|txt|xlsx)(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"unbraid {__version__}")
        raise typer.Exit


@app.callback()
def _unbraid(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Pull structure and meaning apart in text representations."""


def _one_value_a_flag(words: list[str]) -> list[str]:
    """`--only 02 03` as `--only 02 --only 03`: the parser knows no options of variable length."""
    spread: list[str] = []
    flag = None
    for word in words:
        if word.startswith("-"):
            flag = word if word in ("--only", "--set", "--metric") else None
        elif flag and spread[-1] != flag:
            # A profile or a run may follow: it is no assignment, nor a notebook's name.
            if "=" in word if flag == "--set" else not _names_run(word):
                spread.append(flag)
            else:
                flag = None
        spread.append(word)
    return spread


def _names_run(word: str) -> bool:
    from unbraid.settings.project import profile_names

    is_run = Path(word, "run.json").exists()
    return word in profile_names() or word.endswith((".yaml", ".yml")) or is_run


@app.command()
def run(
    profile: Annotated[
        str | None,
        Argument(
            help="smoke, quick (the default), laptop, paper, or a YAML file.",
            metavar="[PROFILE|FILE]",
        ),
    ] = None,
    only: Only = None,
    assignments: Annotated[
        list[str] | None, Option("--set", help="Such as vae.latent_size=7.", metavar="KEY=VALUE...")
    ] = None,
    out: Annotated[Path | None, Option(help="The run's folder.", metavar="DIR")] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="The most cells of the sweep to run at once.", metavar="N")
    ] = None,
    list_only: Annotated[
        bool, Option("--list", "--dry-run", help="List the cells with a time estimate, and stop.")
    ] = False,
    more: Annotated[list[str] | None, Argument(help="More files.", metavar="[FILE]...")] = None,
    budget: Annotated[
        str | None, Option("--profile", help="The profile to run the files on.", metavar="PROFILE")
    ] = None,
) -> None:
    """Execute the notebooks. Work that is already in the store is not done again."""
    from unbraid.runner import runs

    targets = [profile, *(more or [])] if profile else []
    assignments = [*(assignments or []), *([f"cluster.jobs={jobs}"] if jobs else [])]
    if list_only:
        from unbraid.runner.estimates import listing

        planned = runs.plan_runs(targets, budget, only or [], assignments, out)
        print(*(listing(*each) for each in planned), sep="\n\n")
        return
    # A scheduler's polite signal takes the path of Ctrl-C, which shuts the kernel down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runs.run(*targets, profile=budget, only=only or [], assignments=assignments, out=out)


@app.command()
def compare(
    folders: Annotated[list[Path], Argument(help="The folders of two or more runs.")],
    only: Only = None,
    metric: Annotated[list[str] | None, Option(help="Metrics to keep.", metavar="NAME...")] = None,
    out: Annotated[Path, Option(help="For the tables and plots.")] = Path("outputs/comparison"),
) -> None:
    """Lay runs side by side: the settings that differ, and each result."""
    comparison = unbraid.compare(*folders, only=only or [], metrics=metric or [])
    print(comparison)
    comparison.save(out)
    print(f"The whole tables, and the plots, are in {out}")


@app.command()
def settings(
    words: Annotated[
        list[str] | None, Argument(help="Parts of names.", metavar="[WORD]...")
    ] = None,
) -> None:
    """Describe the settings, with their values in each profile."""
    from unbraid.settings.reference import PROFILES, describe

    for name, row in describe(*words or []).iterrows():
        values = "; ".join(f"{profile} {row[profile]}" for profile in PROFILES)
        lines = [name, row["meaning"], f"{values}. Notebooks: {row['notebooks'] or 'none'}.\n"]
        sys.stdout.buffer.write("\n    ".join(lines).encode())


@app.command()
def render(folder: RunFolder, only: Only = None) -> None:
    """Carry new prose and imports into a run's executed notebooks, without running them."""
    print(f"Notebooks that are up to date: {len(unbraid.render(folder, only or []))}.")


@app.command()
def book(folder: RunFolder) -> None:
    """Write a run's notebooks as an HTML book, and their tables as LaTeX and CSV, as `run` does."""
    from unbraid.report.book import write_book

    print(f"The book is {write_book(folder.absolute())}")


@app.command()
def label(
    file: Annotated[Path, Argument(help="Definitions: CSV, TSV, xlsx, JSON, text and more.")],
    format: Annotated[
        str | None,
        Option(
            help="table, lines, json, yaml, markdown, obo, wiktionary, wikipedia, semicolon, pipe, "
            "iob or brat."
        ),
    ] = None,
    text_column: Annotated[str | None, Option(help="A name, or a number from 1.")] = None,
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
    given = {name: value for name, value in locals().items() if value is not None}
    del given["file"]

    from unbraid.corpora.glossaries import ReadOptions
    from unbraid.definitions.labelling import label_file
    from unbraid.runtime.store import Store

    labelled = label_file(Store(), file, ReadOptions.checked(given))
    for row in labelled.rows():  # bytes, so that the output is UTF-8 whatever the terminal's locale
        sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()
    print(labelled.summary["text"], file=sys.stderr)


@app.command()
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
        table = unbraid.score(values, labels, seed)
    except InputError as error:
        raise InputError(f"{codes} and {factors}: {error}") from None
    _print_scores(table, format)


@app.command()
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
        print(table.rename_axis(None).to_string(float_format="{:.3f}".format))


@app.command()
def distil(
    file: Text,
    out: Annotated[Path, Option(help="Where to save the map.", metavar="FOLDER")],
    encoder: Annotated[
        str | None, Option(help="A hub name or folder; else multilingual BERT.", metavar="NAME")
    ] = None,
    filler: Annotated[
        str | None, Option(help="A masked language model; else the text's words.", metavar="NAME")
    ] = None,
    count: Annotated[int, Option(help="The most sentences to use.")] = 1000,
    seed: Annotated[int, Option(min=0, help="Seeds the new words.")] = 0,
    device: Device = "auto",
) -> None:
    """Fit a syntax map to raw text in any language of the encoder, and say whether it helps."""
    from unbraid.runtime.models import check_replaceable
    from unbraid.syntax.distilling import MULTILINGUAL

    check_replaceable(out)  # before the long wait
    name = MULTILINGUAL if encoder is None else encoder
    unbraid.distil(file, name, seed, count=count, filler=filler, device=device).save(out)
    print(f"The map is in {out}")


@app.command()
def search(
    query: Annotated[str, Argument(help="A sentence. Mark a *word* to search by its part.")],
    file: Text,
    model: Annotated[
        str,
        Option(help="A map from `distil`, or meaning_map to search by meaning.", metavar="FOLDER"),
    ] = "syntax_map",
    k: Annotated[int, Option("-k", min=1, help="The number of hits.")] = 5,
    device: Device = "auto",
) -> None:
    """Show the sentences of a file that are built most like the query. It is indexed once."""
    from unbraid.syntax.search import checked_queries
    from unbraid.syntax.syntax_map import SyntaxMap

    asked, loaded = checked_queries(query, k), unbraid.load(model, device)
    if not isinstance(loaded, SyntaxMap):
        raise InputError(
            f"{model} is a {loaded.kind}. Searching takes a syntax map, or meaning_map."
        )
    sys.stdout.buffer.write(loaded.index(file).show(asked, k).encode() + b"\n")


@app.command()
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


@app.command()
def rebuild_data(
    wordnet: Annotated[Path, Argument(help="The folder of WordNet 3.0's data.noun and the rest.")],
) -> None:
    """Label and parse WordNet again, and replace the data that ships in the package."""
    from unbraid.definitions import shipped
    from unbraid.syntax import parses

    shipped.rebuild(wordnet)
    parses.rebuild_examples(wordnet)
    print(f"Wrote the files in {shipped.WORDNET_FILE.parent}")


def main() -> None:
    """Exit with status 2 on a wrong input and 1 on any other failure that has an explanation."""
    try:
        app(_one_value_a_flag(sys.argv[1:]), prog_name="unbraid")
    except UnbraidError as error:
        print(f"unbraid: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
