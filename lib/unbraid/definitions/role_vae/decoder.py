"""The role VAE's decoder: a language model that reads one slot a step, and a router of blocks."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, logsigmoid, nll_loss

from unbraid.definitions.layers import shifted
from unbraid.definitions.role_vae.encoder import Codebook
from unbraid.definitions.role_vae.settings import RoleVAESettings
from unbraid.definitions.role_vae.steps import Steps
from unbraid.runtime.device import full_precision
from unbraid.runtime.kernels import LSTM, Dropout

_ROUTER = 48
IMPOSSIBLE = -1e4  # finite, so that no gradient becomes NaN


class Code(NamedTuple):
    """A batch of codes, cut into their parts."""

    extents: Tensor  # (batch, factors)
    slots: Tensor  # (batch, slots + 1, size); the last is empty, and is read past a block's end
    starts: Tensor  # (blocks + 1,) each block's first slot

    def read(self, rows: Tensor, blocks: Tensor, cursors: Tensor) -> Tensor:
        """The slot under a cursor, for arguments that broadcast together."""
        place = self.starts[blocks] + cursors
        place = torch.where(place < self.starts[blocks + 1], place, self.starts[-1])
        flat = self.slots.flatten(0, 1)
        return nn.functional.embedding(rows * self.slots.shape[1] + place, flat)


class Keys(NamedTuple):
    """What the pieces of a softmax are scored by."""

    vectors: Tensor  # (pieces, size)
    bias: Tensor  # (pieces,)
    codewords: Tensor  # (pieces, slot), times a
    toll: Tensor  # (pieces,) what a slot's agreement with the codeword has to exceed


class Decoder(nn.Module):
    def __init__(self, features: int, blocks: int, settings: RoleVAESettings) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.count = blocks
        self.dropout = Dropout(settings.dropout)
        self.from_piece = nn.Linear(features, size)
        self.from_block = nn.Embedding(2 * (blocks + 1), size)  # just opened, or under way
        self.from_block.weight.data *= 0.5
        self.from_extents = nn.Linear(blocks - 1, size)
        self.lstm = LSTM(size, hidden)
        self.query = nn.Linear(hidden, size)
        self.key = nn.Linear(features, size + 1)
        self.key.weight.data *= 0.1
        self.close = nn.Linear(hidden, 1)
        self.trust = nn.Parameter(torch.tensor([1.0, 1.0, 0.0, 0.0]))  # a, b, g and d
        self.route_state = nn.Linear(hidden, _ROUTER)
        self.route_slot = nn.Linear(settings.slot_size + 3, _ROUTER)
        self.route_block = nn.Parameter(torch.randn(blocks, _ROUTER) / 2)
        self.route = nn.Linear(_ROUTER, 2)

    def inputs(self, book: Codebook, previous: Tensor, blocks: Tensor, extents: Tensor) -> Tensor:
        """The LSTM's input after the symbols `previous`, while it reads `blocks`."""
        opened = previous >= len(book.learned)
        pieces = self.from_piece(book.features(previous.masked_fill(opened, 0)))
        context = self.from_block(2 * blocks + opened) + self.from_extents(extents / 3)
        return self.dropout(pieces) + context

    def keys(self, book: Codebook, pieces: Tensor) -> Keys:
        key = self.key(book.features(pieces)).float()
        codewords, frequency = book.codewords(pieces), book.log_frequency[pieces]
        a, b, g, d = self.trust
        toll = b * codewords.square().sum(-1) / 2 + g * frequency + d
        return Keys(key[:, :-1], key[:, -1] + frequency, a * codewords, toll)

    def expectation(self, hidden: Tensor, keys: Keys) -> Tensor:
        """The language model's logit of each piece, (steps, pieces)."""
        return torch.addmm(keys.bias, self.query(hidden), keys.vectors.T).float()

    def evidence(self, slot: Tensor, keys: Keys) -> Tensor:
        """What the slot says for each piece w, against its being empty, (steps, pieces).

        Training starts from log N(slot; c(w), I) - log N(slot; 0, I).
        """
        with full_precision():  # the two terms nearly cancel
            return torch.addmm(-keys.toll, slot, keys.codewords.T)

    def close_logit(self, hidden: Tensor, blocks: Tensor) -> Tensor:
        """The end of a span, whose codeword is zero. At the start there is nothing else to do."""
        return self.close(hidden)[:, 0].float() - IMPOSSIBLE * (blocks == self.count)

    def routes(
        self, code: Code, sees: bool, hidden: Tensor, rows: Tensor, blocks: Tensor, cursors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Between spans: log p(open block k) and then log p(end), (steps, blocks + 1).

        Also the logit that each block has a span left. The text ends only if none has, so an
        edit that makes an unheard-of combination still gets all of its blocks written.
        Unless it `sees` the slots, the router goes by the extents alone.
        """
        every = torch.arange(self.count, device=hidden.device)
        fronts = code.read(rows[:, None], every, cursors + (every == blocks[:, None]))
        unread = (cursors == 0).float()
        extents = nn.functional.pad(code.extents[rows], (0, 1)) * unread
        known = torch.stack([extents, unread, torch.full_like(unread, not sees)], dim=-1)
        cues = self.route_slot(torch.cat([fronts * sees, known], dim=-1))
        state = self.route_state(hidden)[:, None] + self.route_block
        left, order = self.route((cues + state).relu()).float().unbind(-1)
        end = logsigmoid(-left).sum(-1, keepdim=True).clamp(max=-1e-6)
        opens = (order + logsigmoid(left)).log_softmax(-1) + (-end.expm1()).log()
        return torch.cat([opens, end], dim=-1), left

    def forward(
        self, book: Codebook, code: Code, steps: Steps, pieces: Tensor, log_weights: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """-log p(x | z), -log p(x | extents), and the loss on spans left; each (batch,).

        The softmax runs over `pieces`, each standing for exp(`log_weights`) of its kind.
        """
        inputs = self.inputs(book, shifted(steps.symbols), steps.padded_blocks, code.extents)
        hidden = self.lstm.states(inputs).flatten(0, 1).index_select(0, steps.real)
        keys = self.keys(book, pieces)
        expected = self.expectation(hidden, keys._replace(bias=keys.bias + log_weights))
        evidence = self.evidence(self.slot(code, steps.rows, steps.blocks, steps.cursors), keys)
        close = self.close_logit(hidden, steps.blocks)[:, None]
        between = [
            part[steps.between] for part in (hidden, steps.rows, steps.blocks, steps.cursors)
        ]
        zeros = code.extents.new_zeros(len(code.extents))

        def cost(logits: Tensor, sees: bool) -> tuple[Tensor, Tensor]:
            words = cross_entropy(torch.cat([logits, close], -1), steps.targets, reduction="none")
            routes, left = self.routes(code, sees, *between)
            words = words.index_add(
                0, steps.between, nll_loss(routes, steps.routes, reduction="none")
            )
            return zeros.index_add(0, steps.rows, words), left

        (words, left), (prior, _) = cost(expected + evidence, True), cost(expected, False)
        told = -logsigmoid(torch.where(steps.remaining, left, -left)).sum(-1)
        return words, prior, zeros.index_add(0, between[1], told)

    def slot(self, code: Code, rows: Tensor, blocks: Tensor, cursors: Tensor) -> Tensor:
        """The slot that each step reads, (steps, size). The first step's is never used."""
        blocks = blocks.clamp(max=self.count - 1)
        return code.read(rows, blocks, cursors.gather(1, blocks[:, None])[:, 0])
