"""The layouts of a batch as tensors, worked out on the host so that a GPU never waits for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unbraid.definitions.pieces import END
from unbraid.definitions.role_vae.examples import stack
from unbraid.definitions.role_vae.layout import Layout
from unbraid.runtime.device import send


class Steps(NamedTuple):
    """From `real` on, there is a row for each step that is not padding."""

    symbols: Tensor  # (time, batch)
    padded_blocks: Tensor  # (time, batch)
    real: Tensor  # its place in (time, batch), flattened
    rows: Tensor  # its definition
    blocks: Tensor
    cursors: Tensor  # (steps, blocks)
    targets: Tensor  # its piece's place in the softmax; one past the last for the end of a span
    between: Tensor  # the steps that end a span, or start the text
    routes: Tensor  # (between,) the block opened there; one past the last for the end of the text
    remaining: Tensor  # (between, blocks) whether each block has a span left


def steps_of(
    layouts: Sequence[Layout], pieces: np.ndarray, vocabulary: int, device: torch.device
) -> Steps:
    """`pieces` are those of the softmax, sorted."""
    padded, padded_blocks, cursors = (stack([each[i] for each in layouts]) for i in range(3))
    lengths, count = np.array([len(each.symbols) for each in layouts]), cursors.shape[-1]
    real = np.flatnonzero(np.arange(len(padded))[:, None] < lengths)
    rows, symbols, blocks = real % len(layouts), padded.ravel()[real], padded_blocks.ravel()[real]
    cursors = cursors.reshape(-1, count)[real]
    between = np.flatnonzero((symbols >= vocabulary) | (symbols == END))
    targets = np.searchsorted(pieces, symbols)
    targets[between] = len(pieces)
    routes = np.where(symbols == END, count, symbols - vocabulary)[between]
    # A block that is used up has at most its last empty slot still ahead of the cursor.
    remaining = (np.stack([each.cursors[-1] for each in layouts])[rows] - cursors > 1)[between]
    arrays = (padded, padded_blocks, real, rows, blocks, cursors, targets, between, routes)
    return Steps(*(send(array, device) for array in (*arrays, remaining)))
