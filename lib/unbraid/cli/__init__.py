"""The `unbraid` command. Each command imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from unbraid import __version__
from unbraid.cli import defining, labelling, probing, scoring, study, syntax
from unbraid.runtime.errors import InputError, UnbraidError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(study.run, study.compare, study.settings, study.render, study.book),
    *(labelling.label, scoring.score, scoring.audit, syntax.distil, syntax.search),
    *(syntax.find, probing.probe, defining.define, study.rebuild_data),
):
    app.command()(_command)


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


def main() -> None:
    """Exit with status 2 on a wrong input and 1 on any other failure that has an explanation."""
    try:
        app(_one_value_a_flag(sys.argv[1:]), prog_name="unbraid")
    except UnbraidError as error:
        print(f"unbraid: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if error.filename is None:
            raise
        print(f"unbraid: {error.filename}: {error.strerror}.", file=sys.stderr)
        sys.exit(2)
