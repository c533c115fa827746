"""How far the labeller agrees with other labels, as tables for a notebook to show.

`compare` makes a table of tokens, and the functions after it summarise such a table.
"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from unbraid.definitions.labeller import label_roles
from unbraid.definitions.roles import ROLES, spans
from unbraid.runtime.errors import InputError, suggest

# The roles that Silva et al.'s published graph nests inside another.
PARENTS: Mapping[str, str] = {
    "EVENT-LOCATION": "DIFFERENTIA-EVENT",
    "EVENT-TIME": "DIFFERENTIA-EVENT",
    "QUALITY-MODIFIER": "DIFFERENTIA-QUALITY",
}

_COLUMNS = ["id", "terms", "pos", "text", "tokens", "roles"]


def read_reference(path: Path | str) -> pd.DataFrame:
    """Labelled WordNet definitions from JSON Lines with `id`, `pos`, `tokens` and `roles`."""
    try:
        lines = Path(path).read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror or error}.") from error
    rows = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                rows.append(_reference_row(json.loads(line)))
        except ValueError as error:
            cause = "it is not JSON." if type(error) is not ValueError else error
            raise InputError(f"{path}, line {number}: {cause}") from error
    if not rows:
        raise InputError(f"{path} holds no definitions.")
    return pd.DataFrame(rows, columns=_COLUMNS)


def split_by_parity(reference: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with an even synset offset, for tuning, and with an odd one, for reporting."""
    odd = reference["id"].map(lambda name: int(name[:8]) % 2 == 1).astype(bool)
    return reference[~odd].reset_index(drop=True), reference[odd].reset_index(drop=True)


def fold(roles: Sequence[str]) -> list[str]:
    """The roles, with each nested one replaced by its parent."""
    return [PARENTS.get(role, role) for role in roles]


def head_accuracy(labelled_table: pd.DataFrame, heads: pd.DataFrame) -> pd.DataFrame:
    """Whether the supertype holds the true head noun: text, head, supertype and correct, by id.

    `heads` has the columns id and head. Ids that `labelled_table` lacks are left out, and a
    definition without roles is labelled here. Coordinated supertypes are joined by commas.
    """
    for table, needed in ((labelled_table, ["id", "text"]), (heads, ["id", "head"])):
        if missing := [name for name in needed if name not in table.columns]:
            raise InputError(f"A table lacks the column {missing[0]!r}. It needs {needed}.")
    true = dict(zip(heads["id"].astype(str), heads["head"], strict=True))
    ids = labelled_table["id"].astype(str)
    present = labelled_table[ids.isin(true) & ~ids.duplicated()]
    given = present.reindex(columns=["id", "text", "tokens", "roles"])
    rows = []
    for name, text, tokens, roles in given.itertuples(index=False):
        if not pd.api.types.is_list_like(roles):
            (labelled,) = label_roles([text], "noun")
            tokens, roles = labelled.tokens, labelled.roles
        found = [words for role, words in spans(list(tokens), list(roles)) if role == "SUPERTYPE"]
        head = true[str(name)]
        correct = any(word.lower() == head.lower() for words in found for word in words)
        rows.append((str(name), text, head, ", ".join(map(" ".join, found)), correct))
    columns = ["id", "text", "head", "supertype", "correct"]
    return pd.DataFrame(rows, columns=columns).astype({"correct": bool}).set_index("id")


def compare(
    reference: pd.DataFrame,
    predicted: Sequence[Sequence[str]] | None = None,
    *,
    folded: bool = False,
) -> pd.DataFrame:
    """One row per token: row, id, pos, token, reference, predicted.

    Without `predicted` (a list of roles per row), the labeller labels the reference's own tokens.
    """
    if predicted is None:
        predicted = [each.roles for each in label_roles(reference["tokens"], reference["pos"])]
    if len(predicted) != len(reference):
        raise InputError(f"There are {len(reference)} definitions but {len(predicted)} labellings.")
    rows = []
    given = reference[["id", "pos", "tokens", "roles"]].itertuples(index=False)
    for row, ((name, pos, tokens, theirs), ours) in enumerate(zip(given, predicted, strict=True)):
        if not len(tokens) == len(theirs) == len(ours):
            raise InputError(f"Definition {name} does not have one role for each token.")
        pair = (fold(theirs), fold(ours)) if folded else (theirs, ours)
        rows += [(row, name, pos, *token) for token in zip(tokens, *pair, strict=True)]
    return pd.DataFrame(rows, columns=["row", "id", "pos", "token", "reference", "predicted"])


def summary(compared: pd.DataFrame) -> pd.DataFrame:
    """Token agreement and supertype F1, for all definitions and for each part of speech.

    `majority` is the agreement reached by always answering the reference's commonest role.
    """
    parts = {"all": compared, **{str(pos): part for pos, part in compared.groupby("pos")}}
    rows = {
        name: {
            "definitions": part["row"].nunique(),
            "tokens": len(part),
            "agreement": (part["reference"] == part["predicted"]).mean(),
            "majority": part["reference"].value_counts(normalize=True).max(),
            "supertype_f1": role_scores(part)["f1"].get("SUPERTYPE", float("nan")),
        }
        for name, part in parts.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("pos")


def confusion(compared: pd.DataFrame) -> pd.DataFrame:
    """Token counts, with the reference's roles as rows and the predicted ones as columns."""
    seen = {*compared["reference"], *compared["predicted"]}
    order = [role for role in ROLES if role in seen]
    counts = pd.crosstab(compared["reference"], compared["predicted"])
    return counts.reindex(index=order, columns=order, fill_value=0)


def role_scores(compared: pd.DataFrame) -> pd.DataFrame:
    """Precision, recall and F1 over tokens for each role; NaN where there is nothing to divide."""
    counts = confusion(compared)
    hits = pd.Series(counts.to_numpy().diagonal(), index=counts.index)
    support, predicted = counts.sum(axis=1), counts.sum(axis=0)
    return pd.DataFrame(
        {
            "precision": hits / predicted,
            "recall": hits / support,
            "f1": 2 * hits / (support + predicted),
            "support": support,
        }
    ).rename_axis("role")


def _reference_row(record: object) -> tuple:
    if not isinstance(record, dict) or not {"id", "pos", "tokens", "roles"} <= record.keys():
        raise ValueError("expected an object with id, pos, tokens and roles.")
    name, tokens, roles = str(record["id"]), record["tokens"], record["roles"]
    if not re.match(r"\d{8}", name):
        raise ValueError(f"the id {name!r} does not begin with an eight-digit synset offset.")
    for values in (tokens, roles):
        if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
            raise ValueError("tokens and roles must be lists of strings.")
    if len(tokens) != len(roles):
        raise ValueError(f"there are {len(tokens)} tokens but {len(roles)} roles.")
    for role in roles:
        if role not in ROLES:
            raise ValueError(f"unknown role {role!r}. {suggest(role, ROLES)}")
    text = record.get("text", " ".join(tokens))
    return name, record.get("terms", []), record["pos"], text, tokens, roles
