"""The commands that run the notebooks and read a run's folder."""

import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unbraid

RunFolder = Annotated[Path, Argument(help="The folder of a run, such as outputs/laptop.")]
Only = Annotated[list[str] | None, Option(help="Notebooks, by number or name.", metavar="NAME...")]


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
        bool, Option("--list", "--dry-run", help="List the cells and their state, and stop.")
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
        planned = runs.plan_runs(targets, budget, only or [], assignments, out)
        print(*(runs.listing(*each) for each in planned), sep="\n\n")
        return
    # A scheduler's polite signal takes the path of Ctrl-C, which shuts the kernel down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runs.run(*targets, profile=budget, only=only or [], assignments=assignments, out=out)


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


def render(folder: RunFolder, only: Only = None) -> None:
    """Carry new prose and shown source into a run's executed notebooks, without running them."""
    print(f"Notebooks that are up to date: {len(unbraid.render(folder, only or []))}.")


def book(folder: RunFolder) -> None:
    """Write a run's notebooks as an HTML book, and their tables as LaTeX and CSV, as `run` does."""
    from unbraid.report.book import write_book

    print(f"The book is {write_book(folder.absolute())}")


def rebuild_data(
    wordnet: Annotated[Path, Argument(help="The folder of WordNet 3.0's data.noun and the rest.")],
) -> None:
    """Label and parse WordNet again, and replace the data that ships in the package."""
    from unbraid.definitions import shipped
    from unbraid.syntax import parses

    shipped.rebuild(wordnet)
    parses.rebuild_examples(wordnet)
    print(f"Wrote the files in {shipped.WORDNET_FILE.parent}")
