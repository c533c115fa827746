"""Greedy, sampled and beam search, in batches, for any decoder that writes a symbol a step."""

from itertools import takewhile
from typing import Literal, Protocol

import torch
from pydantic import Field
from torch import Tensor

from unbraid.definitions.pieces import END
from unbraid.runtime.config import Config

State = tuple[Tensor, ...]  # the first axis of each tensor is the row
_GPU_STRIDE = 8  # steps between looks at which rows have ended, as each look stalls a GPU


class Decoding(Config):
    """The options of `decode`."""

    method: Literal["greedy", "sample", "beam"] = "greedy"
    temperature: float = Field(default=1.0, gt=0, le=100)
    beams: int = Field(default=4, ge=1, le=64)
    seed: int = Field(default=0, ge=0, lt=2**32)
    max_pieces: int = Field(default=96, ge=1, le=2048)


class Writer(Protocol):
    def advance(self, state: State, symbols: Tensor) -> State:
        """The state after each row has written its symbol, (rows,)."""

    def log_probs(self, state: State) -> Tensor:
        """(rows, symbols), with -inf for those that may not come next."""

    def likeliest(self, state: State) -> Tensor:
        """The next symbol of greedy search, (rows,)."""


def search(writer: Writer, state: State, options: Decoding) -> list[list[int]]:
    """The symbols written for each row, without the end mark. The caller seeds any sampling."""
    if options.method == "beam":
        return [found[0] for found in beam_search(writer, state, options)]
    device = state[0].device
    written = torch.full((len(state[0]), options.max_pieces), END, device=device)
    live = torch.arange(len(written), device=device)
    ended = torch.zeros_like(live, dtype=torch.bool)
    for step in range(options.max_pieces):
        if options.method == "greedy":
            symbols = writer.likeliest(state)
        else:
            symbols = _draw(writer.log_probs(state) / options.temperature)
        written[live, step] = symbols
        ended |= symbols == END
        if _time_to_look(step, device):
            going = (~ended).nonzero()[:, 0]
            if not len(going):
                break
            live, ended, symbols = live[going], ended[going], symbols[going]
            state = _rows(state, going)
        state = writer.advance(state, symbols)
    return [_until_end(row) for row in written.tolist()]


def beam_search(writer: Writer, state: State, options: Decoding) -> list[list[list[int]]]:
    """For each row its `beams` sequences, the highest log probability a symbol first."""
    count, width, device = len(state[0]), options.beams, state[0].device
    first = torch.arange(count, device=device)[:, None] * width
    state = _rows(state, torch.arange(count, device=device).repeat_interleave(width))
    totals = torch.full((count, width), -torch.inf, device=device)
    totals[:, 0] = 0  # the beams start alike, so only one of them may grow
    written = torch.zeros(count * width, 0, dtype=torch.long, device=device)
    ended = torch.zeros(count * width, dtype=torch.bool, device=device)
    for step in range(options.max_pieces):
        scores, symbols = _continuations(writer, state, ended, width)
        totals, best = (totals.view(-1, 1) + scores).view(count, -1).topk(width)
        parents = (first + best // scores.shape[1]).flatten()
        chosen = symbols.view(count, -1).gather(1, best).flatten()
        written = torch.cat([written[parents], chosen[:, None]], dim=1)
        ended = (chosen == END) | totals.flatten().isinf()
        if _time_to_look(step, device) and ended.all():
            break
        state = writer.advance(_rows(state, parents), chosen)
    lengths = (written != END).sum(1).view(count, width) + 1
    order = first + (totals / lengths).argsort(dim=1, descending=True, stable=True)
    return [[_until_end(row) for row in rows] for rows in written[order].tolist()]


def _continuations(
    writer: Writer, state: State, ended: Tensor, width: int
) -> tuple[Tensor, Tensor]:
    """The best next symbols of each beam. One that has ended repeats its end mark for free."""
    rows = slice(None) if ended.is_cuda else (~ended).nonzero()[:, 0]
    log_probs = writer.log_probs(_rows(state, rows))
    found = log_probs.topk(min(width, log_probs.shape[1]))
    scores = found.values.new_zeros(len(ended), found.values.shape[1])
    symbols = torch.zeros_like(scores, dtype=torch.long)
    scores[rows], symbols[rows] = found.values, found.indices
    stay = torch.full_like(scores, -torch.inf)
    stay[:, 0] = 0
    return torch.where(ended[:, None], stay, scores), symbols.masked_fill(ended[:, None], END)


def _draw(logits: Tensor) -> Tensor:
    """One uniform number a row: `multinomial` takes one for every symbol."""
    cumulative = logits.softmax(-1).cumsum(-1)
    levels = (1 - torch.rand_like(cumulative[:, :1])) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, levels)[:, 0]


def _time_to_look(step: int, device: torch.device) -> bool:
    return device.type == "cpu" or (step + 1) % _GPU_STRIDE == 0


def _rows(state: State, rows: Tensor | slice) -> State:
    return tuple(part[rows] for part in state)


def _until_end(symbols: list[int]) -> list[int]:
    return list(takewhile(END.__ne__, symbols))
