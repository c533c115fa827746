"""Write docs/settings.md from the settings' own descriptions and the profiles."""

from pathlib import Path

from unbraid.settings.reference import describe

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
MAIN = """
data.train_size vae.latent_size vae.hidden_size training.epochs scoring.reading
syntax.seeds.source syntax.seeds.count syntax.encoding.model syntax.treebank.source
""".split()  # noqa: SIM905
TEXT = """# Settings

Change one with `--set vae.latent_size=7`, or under `settings` in a
[parameter set](running.md#parameter-sets). An unknown name or a value out of range is refused
before any work starts. `unbraid settings` describes them all, or those whose names hold a word,
as in `unbraid settings cluster kl_weight`.
`data.read` takes the [reading options](files.md), as in `data.read.text_column=meaning`.
These tell the profiles apart; `make notebooks` writes the table.

"""


def page() -> str:
    table = describe().loc[MAIN].drop(columns="notebooks")
    rows = [["setting", *table], ["---"] * (1 + table.shape[1])]
    rows += [[f"`{name}`", *row] for name, *row in table.itertuples()]
    return TEXT + "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
