"""Stage: the role labeller against other labels."""

import pandas as pd

from unbraid.definitions import shipped
from unbraid.definitions.labeller import LABELLER_VERSION
from unbraid.definitions.measures import agreement
from unbraid.pipeline.corpus import Corpus, source_path
from unbraid.pipeline.run import Run
from unbraid.runtime import english
from unbraid.runtime.files import checksum


def against_model_labels() -> pd.DataFrame:
    """The shipped labels beside the model-labelled test set, a row for each token."""
    test = shipped.model_labelled()
    ours = shipped.wordnet().set_index("id").loc[test["id"], "roles"]
    return agreement.compare(test, list(ours))


def against_reference(run: Run) -> pd.DataFrame:
    """The labeller beside the reference's test rows, with nested roles folded."""
    path = source_path(run, "role_reference")
    run.checksums["role_reference"] = checksum(path)

    def compare() -> pd.DataFrame:
        _, odd = agreement.split_by_parity(agreement.read_reference(path))
        return agreement.compare(odd, folded=True)

    inputs = {
        "reference": run.checksums["role_reference"],
        "labeller": [LABELLER_VERSION, english.identity()],
    }
    return run.store.table("agreement", inputs, compare)


def wikipedia_heads(corpus: Corpus | None) -> pd.DataFrame:
    """For each sampled page that the corpus has, whether the supertype holds the head noun."""
    if corpus is None:
        return pd.DataFrame({"correct": pd.Series(dtype=bool)})
    return agreement.head_accuracy(corpus.table, shipped.wikipedia_heads())


def results(
    frequencies: pd.DataFrame,
    by_role: pd.DataFrame,
    agreed: dict[str, pd.DataFrame],
    heads: pd.DataFrame,
) -> pd.DataFrame:
    """Notebook 01's tables on the labeller, as tidy rows."""
    shares = frequencies.reset_index(names="role").melt("role", var_name="corpus")
    f1 = pd.DataFrame({"role": by_role.index, "value": by_role["f1"].to_numpy()}).dropna()
    parts = [
        shares.assign(metric="role_share"),
        f1.assign(metric="f1", corpus="wordnet", against="model_labelled"),
    ]
    for name, table in agreed.items():
        rows = table.reset_index().melt("pos", var_name="metric")
        parts.append(rows.assign(corpus="wordnet", against=name))
    if len(heads):
        row = {"metric": "head_accuracy", "value": heads["correct"].mean(), "corpus": "wikipedia"}
        parts.append(pd.DataFrame([row]).assign(against="model_labelled"))
    return pd.concat(parts).assign(model="labeller")
