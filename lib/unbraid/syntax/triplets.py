"""Learning the map: the triplet loss over differences of word pairs, with hardest negatives."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from unbraid.runtime.device import choose_device, device_of, seeded, send
from unbraid.runtime.kernels import Dropout
from unbraid.runtime.training import fit
from unbraid.syntax.projections import Moments
from unbraid.syntax.settings import Triplets
from unbraid.syntax.vectors import Groups


def distance(a: Tensor, b: Tensor) -> Tensor:
    """Cosine distance, row by row."""
    return 1 - nn.functional.cosine_similarity(a, b, dim=-1)


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """exp d(A, P) / (exp d(A, P) + exp d(A, N)), averaged over the batch."""
    return torch.sigmoid(distance(anchor, positive) - distance(anchor, negative)).mean()


def hardest_negatives(anchors: Tensor, candidates: Tensor, same_group: Tensor) -> Tensor:
    """Each anchor's closest candidate of another group; `same_group` is (anchors, candidates)."""
    similarity = anchors.detach() @ nn.functional.normalize(candidates.detach(), dim=-1).T
    return candidates.index_select(0, similarity.masked_fill(same_group, -torch.inf).argmax(-1))


def random_negatives(anchors: Tensor, candidates: Tensor, same_group: Tensor) -> Tensor:
    chance = torch.rand(same_group.shape, device=anchors.device)
    return candidates.index_select(0, chance.masked_fill(same_group, -1).argmax(-1))


class LinearMap(nn.Module):
    """f while it trains: a matrix over standardised vectors, which `matrix` folds into one."""

    mean: Tensor
    scale: Tensor

    def __init__(self, moments: Moments, settings: Triplets) -> None:
        super().__init__()
        self.moments, scale = moments, np.sqrt(moments.total.diagonal()) + 1e-6
        self.register_buffer("mean", torch.tensor(moments.mean, dtype=torch.float32))
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32))
        self.dropout = Dropout(settings.dropout)
        self.linear = nn.Linear(len(scale), settings.size, bias=False)
        if settings.start == "lda":
            start = torch.tensor(moments.discriminants(settings.size).T * scale)
            self.linear.weight.data.copy_(start * self.linear.weight.std() / start.std())

    def forward(self, vectors: Tensor) -> Tensor:
        return self.linear(self.dropout((vectors - self.mean) / self.scale)).float()

    def matrix(self) -> np.ndarray:
        """(encoder size, size), for the encoder's vectors as they come."""
        return self.moments.centring((self.linear.weight / self.scale).T.detach().cpu().numpy())


class Distillation:
    """The map and its groups, as a task for the training loop."""

    def __init__(self, f: LinearMap, train: Groups, valid: Groups, settings: Triplets) -> None:
        self.f, self.train, self.settings = f, train, settings
        self.valid = valid
        self.held_out = self._draw(valid, settings.training.batch_size, np.random.default_rng(0))

    def _draw(self, groups: Groups, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of (group, sibling, other sibling, position, other position)."""
        group = np.concatenate([rng.permutation(len(groups)) for _ in range(self.settings.draws)])
        columns = [group]
        for count in (np.full(len(group), groups.siblings), groups.lengths[group]):
            one = rng.integers(count)
            columns += [one, (one + rng.integers(1, count.clip(2))) % count]
        return np.array_split(np.stack(columns, axis=1), max(1, round(len(group) / size)))

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        return self._draw(self.train, size, rng)

    def _triplets(self, groups: Groups, rows: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        group, siblings, i, j = rows[:, 0], rows[:, 1:3].T, rows[:, 3], rows[:, 4]
        device = device_of(self.f)

        def f(position: np.ndarray) -> Tensor:
            return self.f(send(groups.vectors.take(groups.rows(group, siblings, position)), device))

        anchor, positive = f(i) - f(j) if self.settings.unit == "pairs" else f(i)
        mine = send(group.copy(), device)
        choose = hardest_negatives if self.settings.negatives == "hardest" else random_negatives
        negative = choose(anchor, torch.cat([anchor, positive]), mine[:, None] == mine.repeat(2))
        return anchor, positive, negative

    def loss(self, rows: np.ndarray, done: float) -> Tensor:
        return triplet_loss(*self._triplets(self.train, rows))

    def validate(self) -> dict[str, float]:
        batches = [self._triplets(self.valid, rows) for rows in self.held_out]
        anchor, positive, negative = (torch.cat(part) for part in zip(*batches, strict=True))
        right = distance(anchor, positive) < distance(anchor, negative)
        loss = triplet_loss(anchor, positive, negative)
        return {"loss": loss.item(), "accuracy": right.float().mean().item()}


def train_map(
    train: Groups,
    valid: Groups,
    moments: Moments,
    settings: Triplets,
    *,
    seed: int = 0,
    device: str = "auto",
    checkpoint: Path | None = None,
) -> tuple[np.ndarray, pd.DataFrame]:
    """The matrix whose loss on the `valid` groups was lowest, and the history of training."""
    with seeded(seed):
        f = LinearMap(moments, settings).to(choose_device(device))
    task = Distillation(f, train, valid, settings)
    history = fit(f, task, settings.training, seed=seed, checkpoint=checkpoint, label="distilling")
    return f.matrix(), history
