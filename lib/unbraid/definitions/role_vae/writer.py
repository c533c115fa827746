"""The role VAE's decoder, a step at a time, as `decoding.search` wants it."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from unbraid.definitions.decoding import State
from unbraid.definitions.pieces import END, START
from unbraid.definitions.role_vae.decoder import IMPOSSIBLE, Code, Decoder
from unbraid.definitions.role_vae.encoder import Codebook


class SlotWriter:
    """A state is (row, block, cursors, last symbol, h, c). Unless it `sees`, slots are not read."""

    def __init__(
        self, decoder: Decoder, book: Codebook, code: Code, unwritable: Tensor, sees: bool = True
    ) -> None:
        self.decoder, self.book, self.code, self.sees = decoder, book, code, sees
        self.vocabulary = len(unwritable)
        keys = decoder.keys(book, torch.arange(self.vocabulary, device=unwritable.device))
        # The expectation and the evidence in one product.
        self.vectors = torch.cat([keys.vectors, keys.codewords * sees], dim=-1)
        bias = keys.bias - keys.toll * sees
        self.bias = bias.masked_fill(unwritable, -torch.inf)

    def start(self, part: slice) -> State:
        rows = torch.arange(len(self.code.slots), device=self.bias.device)[part]
        count, size = self.decoder.count, self.decoder.lstm.hidden_size
        blocks, symbols = torch.full_like(rows, count), torch.full_like(rows, START)
        zeros = self.bias.new_zeros(len(rows), size)
        return self._step(rows, blocks, rows.new_zeros(len(rows), count), symbols, zeros, zeros)

    def advance(self, state: State, symbols: Tensor) -> State:
        rows, blocks, cursors, _, h, c = state
        opened, count = symbols >= self.vocabulary, self.decoder.count
        cursors = cursors + one_hot(blocks, count + 1)[:, :count]
        blocks = torch.where(opened, symbols - self.vocabulary, blocks)
        cursors = cursors + one_hot(blocks, count + 1)[:, :count] * opened[:, None]
        return self._step(rows, blocks, cursors, symbols, h, c)

    def _step(self, *state: Tensor) -> State:
        rows, blocks, cursors, symbols, h, c = state
        inputs = self.decoder.inputs(self.book, symbols, blocks, self.code.extents[rows])
        _, (h, c) = self.decoder.lstm(inputs[None], (h[None], c[None]))
        return rows, blocks, cursors, symbols, h[0], c[0]

    def _scores(self, state: State) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the pieces and of closing the span, and log probabilities of the routes."""
        rows, blocks, cursors, symbols, h, _ = state
        decoder = self.decoder
        query = torch.cat([decoder.query(h), decoder.slot(self.code, rows, blocks, cursors)], -1)
        close = decoder.close_logit(h, blocks) + IMPOSSIBLE * (symbols >= self.vocabulary)
        routes, _ = decoder.routes(self.code, self.sees, h, rows, blocks, cursors)
        return torch.addmm(self.bias, query, self.vectors.T), close, routes

    def log_probs(self, state: State) -> Tensor:
        logits, close, routes = self._scores(state)
        total = torch.logaddexp(logits.logsumexp(-1), close)[:, None]
        routes = routes + (close[:, None] - total)
        found = torch.cat([logits.sub_(total), routes[:, :-1]], dim=-1)
        found[:, END] = routes[:, -1]
        return found

    def likeliest(self, state: State) -> Tensor:
        """First whether to close the span, then whether to go on, and only then where."""
        logits, close, routes = self._scores(state)
        going = routes[:, -1].exp() < 0.5
        route = torch.where(going, self.vocabulary + routes[:, :-1].argmax(-1), END)
        return torch.where(close > logits.logsumexp(-1), route, logits.argmax(-1))
