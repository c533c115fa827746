"""`unbraid.audit`: anyone's encoder through the eight metrics, beside the controls."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from unbraid.corpora.files.options import no_options
from unbraid.corpora.glossaries import ReadOptions
from unbraid.corpora.splits import assign_splits
from unbraid.definitions import shipped
from unbraid.definitions.factors import factor_values, role_counts
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.labelling import label_file
from unbraid.definitions.latent import LatentModel
from unbraid.metrics import score
from unbraid.metrics.inputs import as_numbers
from unbraid.metrics.protocol import Protocol
from unbraid.pipeline.loading import SHIPPED, load
from unbraid.runtime.errors import InputError
from unbraid.runtime.models import read_config
from unbraid.runtime.progress import progress
from unbraid.runtime.sentence_encoder import SentenceEncoder
from unbraid.runtime.store import Store

Encode = Callable[[list[str]], ArrayLike]
Encoder = str | PathLike[str] | Encode | LatentModel
Glossary: TypeAlias = str | PathLike[str] | pd.DataFrame | Sequence[str] | None


def audit(
    encoder: Encoder,
    data: Glossary = None,
    grouping: int | Mapping[str, Sequence[str]] = 1,
    reading: str = "extent",
    *,
    size: int = 3000,
    seed: int = 0,
    device: str = "auto",
    protocol: Protocol | None = None,
) -> pd.DataFrame:
    """The table of `score` for an encoder's codes of definitions, with a column for each control.

    `encoder` is a hub name, a folder, or a function from a list of texts to an (n, d) array, which
    is called once. `data` is a glossary's file, its table or a list of definitions; by default
    WordNet's test split. At most `size` of them are drawn.

    The controls are `length` alone, the `role_counts` that the factors are computed from, and,
    unless the encoder is a function, the same network `untrained`.
    """
    if not isinstance(size, int) or size < 1:
        raise InputError(f"size should be a whole number above zero, not {size!r}.")
    (table, skipped), protocol = _definitions(data, size), protocol or Protocol()
    factors, texts = factor_values(table, grouping, reading), list(table["text"])
    encode, untrained, note = _encoders(encoder, seed, device)
    sources: dict[str, Callable[[], np.ndarray]] = {
        "length": lambda: table["tokens"].map(len).to_numpy(float)[:, None],
        "role_counts": lambda: role_counts(table),
    }
    if untrained:
        sources["untrained"] = lambda: _codes(untrained(), texts)
    with progress("auditing", 2 + len(sources)) as advance:
        codes = _codes(encode, texts)
        advance(1)
        result = score(codes, factors, seed, protocol=protocol)
        advance(1)
        brief = protocol.model_copy(update={"resamples": 2, "shuffles": 1})  # only values are kept
        for name, source in sources.items():
            result[name] = score(source(), factors, seed, protocol=brief)["value"]
            advance(1)
    said = f"{len(texts):,} definitions, as codes of {codes.shape[1]:,} dimensions{note}."
    result.attrs["notes"] = [said, *skipped, *factors.attrs["notes"], *result.attrs["notes"]]
    return result


def _definitions(data: Glossary, size: int) -> tuple[pd.DataFrame, list[str]]:
    """The rows to score, and notes on those that are left out."""
    notes = []
    if data is None:
        table = shipped.wordnet()
        table = table[assign_splits(table, valid=0.05, test=0.1) == "test"]
    elif isinstance(data, str | PathLike):
        with no_options():
            labelled = label_file(Store(), Path(data).expanduser(), ReadOptions())
        table, notes = labelled.table(), [labelled.summary["text"]]
    elif isinstance(data, pd.DataFrame):
        table = data
    elif pd.api.types.is_list_like(data) and not isinstance(data, Mapping):
        table = pd.DataFrame({"text": list(data)})
    else:
        raise InputError(f"data should be a file, a table or a list of texts, not {data!r:.60}.")
    texts = table["text"].tolist() if list(table.columns).count("text") == 1 else []
    if not all(isinstance(text, str) for text in texts) or not any(map(str.strip, texts)):
        raise InputError(
            "data needs definitions: a list of texts, or a table with a `text` column."
        )
    blank = table["text"].str.strip() == ""
    repeated = table.duplicated("text") & ~blank
    for reason, rows in {"are blank": blank, "repeat an earlier one": repeated}.items():
        if data is not None and rows.any():
            notes.append(f"Skipped {rows.sum():,} of {len(table):,} definitions that {reason}.")
    table = table[~blank & ~repeated].sample(frac=1, random_state=0).head(size)
    table = table.reindex(columns=["text", "pos", "tokens", "roles"]).astype(object)
    table["pos"] = table["pos"].where(table["pos"].isin(["noun", "verb"]), None)
    if table[["tokens", "roles"]].isna().any(axis=None):
        found = label_roles(table["text"], table["pos"])
        table = table.assign(tokens=[f.tokens for f in found], roles=[f.roles for f in found])
    return table.reset_index(drop=True), notes


def _encoders(
    encoder: Encoder, seed: int, device: str
) -> tuple[Encode, Callable[[], Encode] | None, str]:
    """The encoder, a maker of its untrained twin, and a note on how it pools."""
    if isinstance(encoder, str | PathLike):
        name = str(Path(encoder).expanduser())
        if not _is_ours(name):
            model = SentenceEncoder(name, device)
            note = f" ({'; '.join(model.steps)})"
            return model, lambda: SentenceEncoder(name, device, trained=False, seed=seed), note
        encoder = load(name, device)
        if not hasattr(encoder, "encode"):
            raise InputError(f"{name} does not encode definitions. Give a function that does.")
    if isinstance(vae := encoder, LatentModel):
        return vae.encode, lambda: vae.untrained(seed).encode, ", from the words alone"
    if not callable(encode := getattr(encoder, "encode", encoder)) or isinstance(encoder, bytes):
        raise InputError(f"Expected a model's name, a folder or a function, not {encoder!r:.60}.")
    return encode, None, ""


def _is_ours(name: str) -> bool:
    with suppress(InputError):
        return name in (path.name for path in SHIPPED.glob("*")) or bool(read_config(Path(name)))
    return False


def _codes(encode: Encode, texts: list[str]) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\d+ of \d+ definitions")  # any corpus has a few
        found = encode(list(texts))
    wanted = f"The encoder should return an array of the shape ({len(texts)}, d), a row a text"
    try:
        codes = as_numbers(found.toarray() if issparse(found) else found, "codes")  # type: ignore[union-attr]
    except InputError as error:
        raise InputError(f"{wanted}. {error}") from None
    if codes.ndim != 2 or len(codes) != len(texts) or not codes.size:
        raise InputError(f"{wanted}, but returned the shape {codes.shape}.")
    if len(bad := np.flatnonzero(~np.isfinite(codes).all(axis=1))):
        raise InputError(
            f"The encoder returned NaN or infinite values for {len(bad):,} of {len(texts):,} "
            f"texts. The first is {texts[bad[0]]!r:.80}."
        )
    # At unit length, z-min-var would take most dimensions for collapsed.
    return codes / min(1.0, codes.std(axis=0, dtype=float).max() or 1.0)
