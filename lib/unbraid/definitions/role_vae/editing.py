"""The role VAE's edits: one block of the code changes, or the words that its tagger puts there."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from unbraid.corpora.text import visible
from unbraid.definitions.batches import Texts
from unbraid.definitions.labeller.tokens import tokenise
from unbraid.definitions.latent import line, warn_of_losses
from unbraid.definitions.role_vae.edits import Edit, edited
from unbraid.definitions.role_vae.layout import HEAD_PLACE
from unbraid.definitions.role_vae.model import LOSSES, BlockVAE
from unbraid.definitions.role_vae.phrasing import Cut, Phrased
from unbraid.definitions.splicing import Tagged, as_written
from unbraid.runtime.errors import InputError, suggest

ACTIONS = ("swap", "drop", "add")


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

    def phrased(self, texts: Texts) -> list[Phrased]:
        """Each definition as the edits see it: the tagger's spans, made whole phrases."""
        cuts = [*map(Cut.of, as_written(texts))]
        factor_of = {role: name for name, roles in self.grouping.items() for role in roles}
        tags = self.tag([cut.plain for cut in cuts])
        return [Phrased(*pair, factor_of) for pair in zip(cuts, tags, strict=True)]

    def swap(
        self, texts: Texts, donors: Texts, factor: str = "supertype", **decoding: object
    ) -> list[Edit]:
        """Each definition with its donor's factor for its own. One donor may serve all.

        As in `drop` and `add`, the other words are copied; with any option of `decode`, the
        decoder writes the whole text instead. An edit that cannot be made whole and in agreement
        leaves its text as it was, with `made` false and a `reason`.
        """
        return _announced(self.edit("swap", texts, donors, factor, **decoding))

    def drop(self, texts: Texts, factor: str, **decoding: object) -> list[Edit]:
        """Each definition without the factor."""
        return _announced(self.edit("drop", texts, None, factor, **decoding))

    def add(self, texts: Texts, donors: Texts, factor: str, **decoding: object) -> list[Edit]:
        """Each definition that lacks the factor, with its donor's. The others keep their own."""
        return _announced(self.edit("add", texts, donors, factor, **decoding))

    def edit(
        self, action: str, texts: Texts, donors: Texts | None, factor: str, **decoding: object
    ) -> list[Edit]:
        """`swap`, `drop` or `add` by name, with no warning of the edits that were not made."""
        self.block(factor)
        own = self.phrased(texts)
        given: Sequence[Phrased | None] = [None] * len(own)
        if action not in ACTIONS:
            raise InputError(f"There is no edit {action!r}. {suggest(str(action), ACTIONS)}")
        if action != "drop":
            if donors is None:
                raise InputError(f"`{action}` needs donors: a list of definitions.")
            pool = self.phrased(donors)
            given = [pool[row] for row in self._alike(np.arange(len(own)), np.arange(len(pool)))[1]]
        edits = [edited(action, *pair, factor) for pair in zip(own, given, strict=True)]
        if not decoding:
            return edits
        # The block comes from the splice, in which the donor's words are whole and agree.
        codes = self.swap_codes(self._bodies(own), self._bodies(self.phrased(edits)), factor)
        return [*map(_checked, own, edits, self.decode(codes, **decoding))]

    def _bodies(self, texts: list[Phrased]) -> np.ndarray:
        """Codes of definitions written as WordNet's are: with no lead, capital or final stop."""
        return self._encode(self.examples([each.text.removesuffix(".") for each in texts]))[0]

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


def _checked(source: Phrased, spliced: Edit, decoded: str) -> Edit:
    """What the decoder wrote, if it has the words of the splice in their order."""
    if not spliced.made:
        return spliced
    written = source.whole(decoded + "." * source.text.endswith("."))
    wanted, found = (tokenise(visible(text)) for text in (spliced, written))
    if wanted == found:
        return Edit(written)
    lost = " ".join(Counter(wanted) - Counter(found))
    fault = f"lose '{lost:.60}'" if lost else "add or misplace words"
    return Edit("".join(source.cut), f"the decoder would {fault}")


def _announced(edits: list[Edit]) -> list[Edit]:
    if missed := [number for number, edit in enumerate(edits) if not edit.made]:
        warnings.warn(
            f"{len(missed)} of {len(edits)} edits were not made, and their texts are unchanged: "
            f"see each result's `made` and `reason`. In number {missed[0]}, "
            f"{edits[missed[0]].reason}.",
            stacklevel=3,
        )
    return edits
