"""Maps that need no training: the controls for the triplet map. Each is (encoder size, size)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import linalg

from unbraid.runtime.errors import InputError
from unbraid.syntax.vectors import Groups

SHRINKAGE = 0.2  # of the within-slot covariance towards its diagonal
_AT_ONCE = 100  # groups


@dataclass(frozen=True)
class Moments:
    """Of some groups' vectors. A slot is one position of a group, across its siblings."""

    mean: np.ndarray
    total: np.ndarray  # covariance over all words
    within: np.ndarray  # covariance about each slot's own mean: what changing the words does

    @classmethod
    def of(cls, groups: Groups, function_weight: float = 1, relative: bool = False) -> "Moments":
        """A function word's slot counts `function_weight` times as much as a content word's.

        If `relative`, `total` is about each sentence's own mean. Like the triplets' differences of
        pairs, that leaves out what a whole sentence shares, such as its topic.
        """
        size, count = groups.vectors.size, 0.0
        # Summing about a point near the mean keeps single precision accurate.
        origin = torch.from_numpy(next(groups.slots())[0]).mean((0, 1))
        first = torch.zeros(size, dtype=torch.float64)
        within, between = (torch.zeros(size, size, dtype=torch.float64) for _ in range(2))
        for start in range(0, len(groups), _AT_ONCE):
            some = groups[start : start + _AT_ONCE]
            ((vectors, content),) = some.slots(_AT_ONCE)
            slots = torch.from_numpy(vectors)
            weights = torch.where(torch.from_numpy(content), 1.0, function_weight)[:, None]
            centres = slots.mean(1)
            spread = (slots - centres[:, None]).mul_(weights.sqrt()[..., None]).flatten(0, 1)
            centres -= origin
            first += (weights * centres).sum(0)
            if relative:
                sentences = centres.split(some.lengths.tolist())
                centres = torch.cat([each - each.mean(0) for each in sentences])
            within += spread.T @ spread / groups.siblings
            between += (weights * centres).T @ centres
            count += float(weights.sum())
        offset = first / count
        total = (between + within) / count - (0 if relative else offset.outer(offset))
        return cls((offset + origin).numpy(), total.numpy(), (within / count).numpy())

    def centring(self, matrix: np.ndarray) -> np.ndarray:
        """The matrix that does to a vector what `matrix` does to that vector less the mean.

        Cosines need centred vectors, and the map is to be one matrix with no bias. A transformer's
        states lie on a plane v·x = 1, thanks to layer normalisation, so the mean is mean (v·x).
        """
        ridge = 1e-6 * np.trace(self.total) / len(self.mean) * np.eye(len(self.mean))
        v = linalg.solve(self.total + ridge, self.mean, assume_a="sym")
        return (matrix - np.outer(v / (v @ self.mean), self.mean @ matrix)).astype(np.float32)

    def _leading(self, a: np.ndarray, b: np.ndarray | None, size: int) -> np.ndarray:
        if size > len(a):
            raise InputError(f"The map's size is {size}, but the vectors have {len(a)} dimensions.")
        return linalg.eigh(a, b, subset_by_index=(len(a) - size, len(a) - 1))[1][:, ::-1]

    def components(self, size: int) -> np.ndarray:
        """PCA: the directions in which words vary most."""
        return self._leading(self.total, None, size)

    def whitening(self, size: int) -> np.ndarray:
        """The leading components, each scaled to vary alike."""
        components = self.components(size)
        variances = (components * (self.total @ components)).sum(0)
        return components / np.sqrt(variances.clip(1e-6 * variances[0]))

    def discriminants(self, size: int, shrinkage: float = SHRINKAGE) -> np.ndarray:
        """LDA: the directions in which slots differ most, for how much words differ within one."""
        diagonal = np.diag(self.within.diagonal() + 1e-6 * self.total.diagonal().mean())
        return self._leading(self.total, (1 - shrinkage) * self.within + shrinkage * diagonal, size)

    def random_directions(self, size: int, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).normal(size=(len(self.mean), size)) / np.sqrt(size)
