"""`unbraid settings`: what each setting means, who reads it, and its value in each profile."""

import json
from functools import reduce
from operator import getitem

import pandas as pd

from unbraid.runtime.config import leaves
from unbraid.runtime.errors import InputError, suggest
from unbraid.settings.groups import Settings
from unbraid.settings.profiles import plan
from unbraid.settings.project import readers

PROFILES = ("quick", "laptop", "paper")


def describe(*words: str) -> pd.DataFrame:
    """A row for each setting whose name holds one of the words; with no words, for every one."""
    values = [plan(profile).settings.model_dump(mode="json") for profile in PROFILES]
    names, rows = list(leaves(Settings().model_dump())), {}
    for word in words:
        if not any(word in name for name in names):
            raise InputError(f"No setting's name holds '{word}'. {suggest(word, values[0])}")
    for name in (name for name in names if not words or any(word in name for word in words)):
        *path, leaf = steps = name.split(".")
        meaning = type(reduce(getattr, path, Settings())).model_fields[leaf].description
        shown = (json.dumps(reduce(getitem, steps, each)).replace('"', "") for each in values)
        rows[name] = [meaning or "See docs/files.md.", " ".join(readers(name)), *shown]
    return pd.DataFrame.from_dict(rows, "index", columns=["meaning", "notebooks", *PROFILES])
