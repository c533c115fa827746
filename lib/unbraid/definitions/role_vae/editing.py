"""The role VAE's edits: one block of the code changes, or the words that its tagger puts there."""

import numpy as np

from unbraid.definitions.batches import Texts
from unbraid.definitions.latent import line, warn_of_losses
from unbraid.definitions.role_vae.layout import HEAD_PLACE
from unbraid.definitions.role_vae.model import EXTENT_STEP, LOSSES, BlockVAE
from unbraid.definitions.splicing import Tagged, as_written, splice
from unbraid.runtime.errors import InputError, suggest


class RoleVAE(BlockVAE):
    kind, colour, version = "role_vae", "pink", 1

    def block(self, factor: str) -> np.ndarray:
        """The dimensions of a factor: its extent, then its slots."""
        if factor not in self.factors:
            raise InputError(f"There is no factor {factor!r}. {suggest(str(factor), self.factors)}")
        k, size = self.factors.index(factor), self.settings.slot_size
        first = len(self.factors) + sum(self.slots[:k]) * size
        return np.r_[k, first : first + self.slots[k] * size]

    def swap_codes(self, codes: np.ndarray, donors: np.ndarray, factor: str) -> np.ndarray:
        """The codes with one block taken from the donors'."""
        block, edited = self.block(factor), codes.copy()
        edited[:, block] = donors[:, block]
        # The new span takes the old one's place, unless it stands on the other side of the head.
        place = block[1 : 1 + self.settings.slot_size]
        old, new = self._sides(codes[:, place]), self._sides(donors[:, place])
        stays = np.ix_(old == new, place)
        edited[stays] = codes[stays]
        return edited

    def _sides(self, slots: np.ndarray) -> np.ndarray:
        """-1, 0 or 1 for a place before, at or after the head; NaN for an empty slot."""
        places = self.codebook.place_words().detach().cpu().numpy()
        nearest = np.square(slots[:, None] - places).sum(-1).argmin(1)
        return np.where(slots.any(1), np.sign(nearest - HEAD_PLACE), np.nan)

    def tagged(self, texts: Texts) -> list[Tagged]:
        return [*map(Tagged, as_written(texts), self.tag(texts))]

    def _pairs(self, texts: Texts, donors: Texts) -> list[tuple[Tagged, Tagged]]:
        own, given = self.tagged(texts), self.tagged(donors)
        rows = self._alike(np.arange(len(own)), np.arange(len(given)))
        return [(own[a], given[b]) for a, b in zip(*rows, strict=True)]

    def swap(
        self, texts: Texts, donors: Texts, factor: str = "supertype", **decoding: object
    ) -> list[str]:
        """Each definition with its donor's factor for its own. One donor may serve all.

        Where the donor lacks the factor, the definition loses it. As in `drop` and `add`, the other
        words are copied; with any option of `decode`, the decoder writes the whole text instead.
        """
        self.block(factor)
        if not decoding:
            return [splice(*pair, factor) for pair in self._pairs(texts, donors)]
        codes, given = self._whole(texts, donors)
        return self.decode(self.swap_codes(codes, given, factor), **decoding)

    def drop(self, texts: Texts, factor: str, **decoding: object) -> list[str]:
        """Each definition without the factor."""
        block = self.block(factor)
        if not decoding:
            return [splice(each, Tagged("", []), factor) for each in self.tagged(texts)]
        (codes,) = self._whole(texts)
        codes[:, block] = 0
        codes[:, block[0]] = -EXTENT_STEP * float(self.usual[block[0]])
        return self.decode(codes, **decoding)

    def add(self, texts: Texts, donors: Texts, factor: str, **decoding: object) -> list[str]:
        """Each definition that lacks the factor, with its donor's. The others keep their own."""
        block = self.block(factor)
        if not decoding:
            pairs = self._pairs(texts, donors)
            return [a.text if a.of(factor) else splice(a, b, factor) for a, b in pairs]
        codes, given = self._whole(texts, donors)
        lacks = ~codes[:, block[1:]].any(1, keepdims=True)
        return self.decode(
            np.where(lacks, self.swap_codes(codes, given, factor), codes), **decoding
        )

    def interpolate(
        self,
        texts: Texts,
        others: Texts,
        factor: str | None = None,
        *,
        steps: int = 10,
        **decoding: object,
    ) -> list[list[str]]:
        """As for every VAE; with a `factor`, only that block moves."""
        start, end = self._whole(texts, others)
        end = end if factor is None else self.swap_codes(start, end, factor)
        return self.decode_paths(line(start, end, steps), **decoding)

    def reconstruct(self, texts: Texts, **decoding: object) -> list[str]:
        return self.decode(self._whole(texts)[0], **decoding)

    def fits(self, texts: Texts) -> np.ndarray:
        """Whether each definition's spans fit their blocks, and T5 knows all its characters."""
        return self._encode(self.examples(texts))[1]

    def _whole(self, *lists: Texts) -> list[np.ndarray]:
        """Codes of definitions that a user expects back, with a warning if some lose words."""
        encoded = [self._encode(self.examples(items)) for items in lists]
        for _, whole in encoded:
            warn_of_losses(whole, LOSSES, stacklevel=4)
        return self._alike(*(codes for codes, _ in encoded))
