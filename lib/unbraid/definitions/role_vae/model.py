"""The role VAE as a VAE: its code, objective and prior. `editing` adds the edits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from unbraid.definitions.batches import Texts
from unbraid.definitions.decoding import Decoding
from unbraid.definitions.factors import Grouping, check_grouping
from unbraid.definitions.latent import Terms, warn_of_losses
from unbraid.definitions.pieces import UNKNOWN, check_pieces, saved_config
from unbraid.definitions.role_vae.decoder import Code, Decoder, SlotWriter, steps_of
from unbraid.definitions.role_vae.encoder import Codebook, Tagger
from unbraid.definitions.role_vae.examples import RoleBatch, RoleExamples, Words
from unbraid.definitions.role_vae.layout import Layout, lay_out, written_spans
from unbraid.definitions.role_vae.tagged import TaggedVAE
from unbraid.definitions.settings import RoleVAESettings
from unbraid.runtime.device import device_of, seeded, send
from unbraid.runtime.errors import InputError
from unbraid.runtime.models import CONFIG, Saved

FAMILY = "role_vae"
EXTENT_STEP = 3.0  # from absent to short to long, in standard deviations of the posterior
_PATTERNS = 2048  # rows of training extents that the fitted prior keeps

LOSSES = (
    "a span too long for its block or a character unknown to T5, and will lose "
    "words. `model.fits(texts)` says which."
)


class BlockVAE(TaggedVAE):
    """z holds an extent for each factor, then each factor's slots, then those of other words."""

    family = kind = FAMILY
    settings: RoleVAESettings
    patterns: Tensor
    usual: Tensor
    starts: Tensor
    unwritable: Tensor

    def __init__(self, settings: RoleVAESettings, grouping: Grouping, slots: Sequence[int]) -> None:
        super().__init__(settings, grouping)
        self.slots = tuple(slots)
        self.codebook = Codebook(self.pieces, settings)
        self.tagger = Tagger(self.codebook.size, len(slots), settings)
        self.decoder = Decoder(self.codebook.size, len(slots), settings)
        self.register_buffer("patterns", torch.zeros(_PATTERNS, len(grouping), dtype=torch.uint8))
        self.register_buffer("usual", torch.zeros(len(grouping)))
        self.register_buffer("starts", torch.tensor(np.cumsum([0, *slots])), persistent=False)
        self.register_buffer("unwritable", torch.tensor(~self.pieces.is_text), persistent=False)

    @property
    def latent_size(self) -> int:
        return len(self.factors) + sum(self.slots) * self.settings.slot_size

    def examples(self, items: Texts) -> RoleExamples:
        if isinstance(items, RoleExamples):
            return items
        return RoleExamples(items, self.pieces, self.grouping, self.settings.places)

    def adapt(self, examples: RoleExamples) -> None:
        """Suit the codebook and the prior to the training definitions."""
        self.codebook.adapt(self._count(examples))
        rows = np.random.default_rng(0).integers(len(examples), size=_PATTERNS)
        self.patterns.copy_(self._labelled_extents(examples.batch(rows, device_of(self))))
        self.usual.copy_(self.patterns.float().mean(0))

    def _centred(self, extents: Tensor) -> Tensor:
        return EXTENT_STEP * (extents - self.usual)

    def mean(self, extents: Tensor, layouts: Sequence[Layout]) -> Tensor:
        """The posterior mean, (batch, latent). What overflows a block is left out."""
        blocks, cursors, contents = np.concatenate([each.filled for each in layouts]).T
        rows = np.repeat(np.arange(len(layouts)), [len(each.filled) for each in layouts])
        places = rows * sum(self.slots) + np.cumsum([0, *self.slots])[blocks] + cursors
        fits = cursors < np.array(self.slots)[blocks]
        filled = self.codebook(send(contents[fits].astype(np.int64), extents.device))
        slots = filled.new_zeros(len(layouts) * sum(self.slots), filled.shape[1])
        slots = slots.index_copy(0, send(places[fits], extents.device), filled)
        return torch.cat([self._centred(extents), slots.view(len(layouts), -1)], 1)

    def terms(self, batch: RoleBatch) -> Terms:
        device = device_of(self)
        mean = self.mean(self._labelled_extents(batch), batch.layouts)
        z = self._cut(self._blend(mean) + torch.randn_like(mean))
        pieces, log_weights = self._candidates(batch, len(self.pieces))
        steps = steps_of(batch.layouts, pieces, len(self.pieces), device)
        words, prior, left = self.decoder(
            self.codebook, z, steps, send(pieces, device), send(log_weights, device)
        )
        return Terms(words, left + self.tagging_loss(batch), mean.square().sum(-1) / 2, prior)

    def _blend(self, mean: Tensor) -> Tensor:
        """In training, move some codes towards a neighbour in the batch, at most halfway.

        The decoder then knows the space between definitions, where interpolations pass.
        """
        if not self.training:
            return mean
        chosen, way = torch.rand(2, len(mean), 1, device=mean.device)
        return mean.lerp(mean.roll(1, 0), (chosen < self.settings.blended) * way**0.25 / 2)

    def _tags(self, words: Words) -> Tensor:
        return self.tagger(self.codebook.features(words.cues), words)

    def _cut(self, z: Tensor) -> Code:
        count, size = len(self.factors), self.settings.slot_size
        slots = nn.functional.pad(z[:, count:], (0, size)).view(len(z), sum(self.slots) + 1, size)
        return Code(z[:, :count], slots, self.starts)

    def _encode(self, examples: RoleExamples) -> tuple[np.ndarray, np.ndarray]:
        """Posterior means, and whether each holds all of its definition."""
        codes = np.zeros((len(examples), self.latent_size), dtype=np.float32)
        whole = np.ones(len(examples), dtype=bool)
        for rows, extents, blocks in self._sort(examples):
            layouts = [*map(examples.layout, rows, blocks)]
            with torch.no_grad():
                codes[rows] = self.mean(extents, layouts).cpu().numpy()
            whole[rows] = [self.holds(each) and UNKNOWN not in each.symbols for each in layouts]
        return codes, whole

    def holds(self, layout: Layout) -> bool:
        return bool((layout.filled[:, 1] < np.array(self.slots)[layout.filled[:, 0]]).all())

    def encode(self, texts: Texts) -> np.ndarray:
        """Posterior means, (definitions, latent), from the words alone: roles are ignored."""
        codes, whole = self._encode(self.examples(texts))
        if not isinstance(texts, RoleExamples):  # as in training, which leaves such ones out
            warn_of_losses(whole, LOSSES)
        return codes

    def decode(self, codes: ArrayLike, **decoding: object) -> list[str]:
        found = self._write(self._cut(self._as_codes(codes)), Decoding.checked(decoding))
        return self._spelt(found)

    def _write(self, code: Code, options: Decoding, sees: bool = True) -> list[list[int]]:
        with torch.no_grad():
            writer = SlotWriter(self.decoder, self.codebook, code, self.unwritable, sees)
        return self._search(writer, writer.start, len(code.slots), options)

    def prior_codes(self, count: int, seed: int = 0, spread: float = 1.0) -> np.ndarray:
        """Draws from the fitted prior, which picks each slot's codeword given those before it.

        The extents are a training definition's, and `spread` is the temperature of the picks.
        """
        codes = super().prior_codes(count, seed, spread)  # only its checks and shape are used
        rows = np.random.default_rng(seed).integers(_PATTERNS, size=count)
        extents = self.patterns[send(rows, device_of(self))].float()
        blank = self._cut(self._as_codes(codes))._replace(extents=self._centred(extents))
        options = Decoding.checked(
            {"method": "sample", "temperature": max(spread, 1e-3), "seed": seed}
        )
        blocks, size = len(self.slots), len(self.pieces)
        layouts = [
            lay_out(written_spans(row, size), blocks, size, self.settings.places)
            for row in self._write(blank, options, sees=False)
        ]
        with torch.no_grad():
            return self.mean(extents, layouts).cpu().numpy() if count else codes

    def untrained(self, seed: int) -> "BlockVAE":
        with seeded(seed):
            twin = type(self)(self.settings, self.grouping, self.slots).to(device_of(self))
        twin.codebook.frozen.copy_whitening(self.codebook.frozen)
        return twin

    def config(self) -> Saved:
        own = {"grouping": self.grouping, "slots": self.slots}
        return saved_config(self.kind, self.settings, self.pieces) | own

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "BlockVAE":
        grouping, slots = check_grouping(config.get("grouping", {})), config.get("slots", [])
        valid = isinstance(slots, list) and all(
            isinstance(n, int) and 0 < n < 10_000 for n in slots
        )
        if not valid or len(slots) != len(grouping) + 1:
            raise InputError(f"{folder / CONFIG}: `slots` should give a count for each block.")
        model = cls(RoleVAESettings.checked(config.get("settings")), grouping, slots)
        check_pieces(model.pieces, folder, config)
        return model
