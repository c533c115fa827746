"""Definitions as the VAEs read them: pieces, and one role for each word.

A word here is what stands between spaces, so it keeps its punctuation. That is the unit that
T5's pieces mark, which lets a decoder count the words it has written.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from unbraid.corpora.text import visible
from unbraid.definitions.pieces import END, Pieces
from unbraid.definitions.roles import OUTSIDE, ROLES
from unbraid.runtime.device import send
from unbraid.runtime.errors import InputError, checked_text, suggest

MAX_PIECES = 2048
NO_ROLE = 0  # pads, starts and ends a sequence of roles, and stands for a withheld role
ROLE_IDS = {role: index for index, role in enumerate(ROLES, start=1)}
_CLITICS = frozenset({"'s", "’s", "n't", "n’t", "'re", "'ve", "'ll", "'d", "'m"})


class Labelled(NamedTuple):
    """The least that `read_items` takes for a definition with roles."""

    text: str
    tokens: list[str]
    roles: list[str] | None


# Strings, lists of tokens, anything with `tokens` and `roles`, or a table of definitions.
Texts: TypeAlias = Sequence[str | Sequence[str] | Labelled] | pd.DataFrame


def _is_word(token: str) -> bool:
    return any(character.isalnum() for character in token)


def rejoin(tokens: Sequence[str]) -> str:
    """Tokens as they would be written."""
    text = ""
    for token in tokens:
        attached = token in _CLITICS or not token.strip(",;:.!?)]%") or text.endswith(("(", "["))
        text += token if attached else f" {token}"
    return text


def words_and_roles(
    tokens: Sequence[str], roles: Sequence[str], text: str | None = None
) -> tuple[list[str], list[str]]:
    """The words of a labelled definition, each with the role of its first letter or digit."""
    if len(tokens) != len(roles):
        raise InputError(f"'{' '.join(tokens)}' has {len(tokens)} tokens but {len(roles)} roles.")
    solid = ["".join(token.split()) for token in tokens]
    if text is None or "".join(text.split()) != "".join(solid):
        text = rejoin(tokens)
    role_at = [role for token, role in zip(solid, roles, strict=True) for _ in token]
    words, found, start = text.split(), [], 0
    for word in words:
        first = next((i for i, character in enumerate(word) if character.isalnum()), 0)
        found.append(role_at[start + first] if _is_word(word) else OUTSIDE)
        start += len(word)
    return words, found


def role_ids(roles: Iterable[str]) -> list[int]:
    try:
        return [ROLE_IDS[role] for role in roles]
    except KeyError as error:
        role = str(error.args[0])
        raise InputError(f"Unknown role '{role}'. {suggest(role.upper(), ROLES)}") from None


def read_items(items: Texts) -> list[tuple[list[str], list[str] | None]]:
    """Words and roles of strings, token lists, results of `label_roles` or a table's rows."""
    if isinstance(items, str):
        raise InputError("Expected a list of definitions, not one string: write [text].")
    if isinstance(items, Mapping):
        raise InputError(
            "Expected a list of definitions, not a dict: pass list(glossary.values())."
        )
    if (
        isinstance(items, pd.DataFrame)
        and "text" not in items
        and not {"tokens", "roles"} <= {*items}
    ):
        raise InputError(
            f"The table has no column 'text', only {list(items.columns)}. Pass the column that "
            "holds the definitions."
        )
    rows = items.itertuples() if isinstance(items, pd.DataFrame) else items
    found: list[tuple[list[str], list[str] | None]] = []
    for number, item in enumerate(rows):
        text = item if isinstance(item, str) else getattr(item, "text", None)
        if getattr(item, "roles", None) is not None:
            found.append(words_and_roles(item.tokens, item.roles, text))
        elif isinstance(text, str):
            found.append((text.split(), None))
        elif isinstance(item, list | tuple) and all(isinstance(token, str) for token in item):
            found.append((rejoin(item).split(), None))
        else:
            raise InputError(f"Definition {number} is {item!r}, not text or a labelled definition.")
    return [_as_seen(*each) for each in found]


def _as_seen(words: list[str], roles: list[str] | None) -> tuple[list[str], list[str] | None]:
    if all(map(str.isascii, words)):
        return words, roles
    shown = [visible(checked_text(word)) for word in words]
    return list(filter(None, shown)), roles and list(compress(roles, shown))


def shuffled_roles(definitions: Texts, seed: int) -> pd.DataFrame:
    """A control: each definition with the roles of another that has as many words."""
    table = pd.DataFrame(read_items(definitions), columns=["tokens", "roles"])
    order, rng = np.arange(len(table)), np.random.default_rng(seed)
    for rows in table.groupby(table["tokens"].map(len)).indices.values():
        order[rows] = rng.permutation(rows)
    return table.assign(text=table["tokens"].map(" ".join), roles=table["roles"].to_numpy()[order])


def check_length(words: Sequence[str], pieces: int) -> None:
    if pieces > MAX_PIECES:
        raise InputError(
            f"The definition that starts '{' '.join(words)[:60]}' has {pieces:,} "
            f"sub-word pieces; the limit is {MAX_PIECES:,}."
        )


def pad(sequences: Sequence[Sequence[int] | np.ndarray], extra: int = 0) -> np.ndarray:
    """(time, batch): the sequences side by side, filled up with zeros."""
    padded = np.zeros((max(map(len, sequences)) + extra, len(sequences)), dtype=np.int64)
    for column, sequence in enumerate(sequences):
        padded[: len(sequence), column] = sequence
    return padded


@dataclass(frozen=True)
class Batch:
    """Time comes first on every tensor. Each sequence includes its end mark."""

    pieces: Tensor  # (pieces, batch)
    lengths: Tensor  # (batch,)
    real: Tensor  # (tokens,) where `pieces.flatten()` is not padding
    piece_roles: Tensor  # (pieces, batch)
    roles: Tensor  # (words, batch)
    role_lengths: Tensor  # (batch,)


class Examples:
    """A set of definitions, tokenised once and served in batches."""

    def __init__(self, items: Texts, pieces: Pieces) -> None:
        read = read_items(items)
        self.labelled = np.array([roles is not None for _, roles in read], dtype=bool)
        self.pieces, self.piece_roles, self.roles = [], [], []
        for (words, roles), (ids, sources) in zip(
            read, pieces.split([words for words, _ in read]), strict=True
        ):
            check_length(words, len(ids))
            by_word = [NO_ROLE] * len(words) if roles is None else role_ids(roles)
            self.pieces.append(np.array([*ids, END], dtype=np.int32))
            self.piece_roles.append(np.array([*(by_word[i] for i in sources), NO_ROLE], np.int8))
            self.roles.append(np.array([*by_word, NO_ROLE], dtype=np.int8))
        self.lengths = np.array([len(ids) for ids in self.pieces], dtype=np.int64)

    def __len__(self) -> int:
        return len(self.pieces)

    def batch(self, rows: np.ndarray, device: torch.device, padding: int = 0) -> Batch:
        """The given rows, with `padding` more empty steps than they need."""
        pieces = pad([self.pieces[row] for row in rows], padding)
        roles = [self.roles[row] for row in rows]
        lengths = self.lengths[rows]
        return Batch(
            pieces=send(pieces, device),
            lengths=send(lengths, device),
            real=send(np.flatnonzero(np.arange(len(pieces))[:, None] < lengths), device),
            piece_roles=send(pad([self.piece_roles[row] for row in rows], padding), device),
            roles=send(pad(roles, padding), device),
            role_lengths=send(np.array([len(sequence) for sequence in roles]), device),
        )
