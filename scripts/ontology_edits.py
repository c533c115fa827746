"""Draw 100 edits of an ontology's definitions, to be read.

    python scripts/ontology_edits.py po.obo.gz [--dev] > edits.tsv

Each is drawn from the texts and donors in which the tagger finds what the edit needs. Beside it
stands a plain splice of the tagger's spans. Odd ids are for reporting; `--dev` takes the even ones.

A language model read the Plant Ontology's. It found a new fault in these rows:
- edit: 23, 38, 51 and 94. Rows 12, 21, 37, 69 and 93 keep a mistake of the ontology's own.
- plain: 10, 23, 26, 30, 31, 33, 39, 42, 44, 51, 56, 66, 70, 87, 91 and 92.
"""

import sys

import numpy as np
import pandas as pd

import unbraid
from unbraid.definitions.role_vae.phrasing import Cut
from unbraid.definitions.splicing import Tagged, splice

ACTIONS = ["swap", "swap", "add", "drop"]


def main(obo: str, dev: bool, count: int = 100, seed: int = 1) -> None:
    model, table = unbraid.load("role_vae"), unbraid.read_definitions(obo)
    texts = table[table["id"].str[-1].astype(int) % 2 != dev]["text"].tolist()
    tagged, rng = model.tagged(texts), np.random.default_rng(seed)
    found = [set(tags) for tags in model.tag([Cut.of(text).plain for text in texts])]
    rows: list[dict[str, object]] = []
    while len(rows) < count:
        action, (own, given) = ACTIONS[len(rows) % 4], rng.choice(len(texts), 2, replace=False)
        factor = str(rng.choice(model.factors))
        source, donor = tagged[own], Tagged("", []) if action == "drop" else tagged[given]
        if (factor in found[own]) == (action == "add") or (
            donor.text and factor not in found[given]
        ):
            continue
        if factor == "supertype" and action != "swap":
            continue
        (edit,) = model.edit(action, [source.text], [donor.text], factor)
        row = {"action": action, "factor": factor, "text": source.text, "donor": donor.text}
        row |= {"edit": edit if edit.made else "", "reason": edit.reason}
        rows.append(row | {"plain": splice(source, donor, factor)})
    pd.DataFrame(rows).to_csv(sys.stdout, sep="\t")


if __name__ == "__main__":
    main(sys.argv[1], "--dev" in sys.argv)
