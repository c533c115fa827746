"""A biaffine dependency parser (Dozat and Manning, 2017) over frozen word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from unbraid.corpora.treebanks import Tree
from unbraid.runtime.device import choose_device, device_of, evaluating, seeded, send
from unbraid.runtime.kernels import Dropout
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit, length_sorted_batches
from unbraid.syntax.settings import ParserSettings

_FARTHEST = 12  # words; longer arcs share one bias in each direction
_LENGTH = 10  # of what the BiLSTM reads, however wide: a long vector would saturate its gates
_WARM_UP = 0.1  # share of the steps


@dataclass(frozen=True)
class Treebank:
    """Trees, each with its words' vectors, (words, size)."""

    trees: Sequence[Tree]
    vectors: Sequence[np.ndarray]

    def subset(self, rows: Sequence[int] | np.ndarray) -> "Treebank":
        return Treebank([self.trees[row] for row in rows], [self.vectors[row] for row in rows])

    def through(self, matrix: np.ndarray | None) -> "Treebank":
        """With its vectors mapped by a (size, n) matrix; None leaves them as they are."""
        if matrix is None:
            return self
        mapped = np.concatenate(self.vectors) @ matrix
        return Treebank(self.trees, np.split(mapped, self.lengths.cumsum()[:-1]))

    @property
    def lengths(self) -> np.ndarray:
        return np.array([len(tree.words) for tree in self.trees])


class Tuning(NamedTuple):
    """What is chosen on dev for each kind of input."""

    learning_rate: float
    input_dropout: float


def attachment_scores(gold: Sequence[Tree], parsed: Sequence[Tree]) -> dict[str, float]:
    """The percentage of all words with the right head (UAS), and the right label too (LAS)."""
    pairs = list(zip(gold, parsed, strict=True))
    head = np.concatenate([np.equal(a.heads, b.heads) for a, b in pairs])
    label = np.concatenate([np.equal(a.labels, b.labels) for a, b in pairs])
    return {"uas": 100 * float(head.mean()), "las": 100 * float((head & label).mean())}


def _padded(arrays: Sequence[Sequence | np.ndarray], device: torch.device, fill: int = 0) -> Tensor:
    """(batch, words, ...)."""
    tensors = [torch.as_tensor(array) for array in arrays]
    return send(nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=fill), device)


class _BiLSTM(nn.Module):
    def __init__(self, size: int, hidden_size: int) -> None:
        super().__init__()
        self.ahead, self.back = nn.LSTM(size, hidden_size), nn.LSTM(size, hidden_size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """(words, batch, size) to (words, batch, 2 * hidden size). Padding is always read last."""
        steps = torch.arange(len(inputs), device=inputs.device)[:, None]
        mirror = torch.where(steps < lengths, lengths - 1 - steps, steps)[..., None]
        back = self.back(inputs.gather(0, mirror.expand_as(inputs)))[0]
        return torch.cat([self.ahead(inputs)[0], back.gather(0, mirror.expand_as(back))], -1)


class Parser(nn.Module):
    """With `reduce_to`, a learned matrix first cuts the vectors down to that size."""

    mean: Tensor
    scale: Tensor

    def __init__(
        self, train: Treebank, settings: ParserSettings, tuning: Tuning, reduce_to: int | None
    ) -> None:
        super().__init__()
        self.labels = sorted({label for tree in train.trees for label in tree.labels})
        words = torch.from_numpy(np.concatenate(train.vectors))
        self.register_buffer("mean", words.mean(0))
        size = reduce_to or words.shape[1]
        self.register_buffer("scale", (words.std(0, correction=0) + 1e-6) * size**0.5 / _LENGTH)
        self.reduce = nn.Linear(words.shape[1], size, bias=False) if reduce_to else nn.Identity()
        for weight in self.reduce.parameters():
            nn.init.orthogonal_(weight)
        self.input_dropout, self.dropout = Dropout(tuning.input_dropout), Dropout(settings.dropout)
        self.layers = nn.ModuleList()
        for _ in range(settings.layers):
            self.layers.append(_BiLSTM(size, settings.hidden_size))
            size = 2 * settings.hidden_size
        self.root = nn.Parameter(torch.randn(size) / 2)
        self.sizes = [settings.arc_size] * 2 + [settings.label_size] * 2
        self.views = nn.Linear(size, sum(self.sizes))
        self.arc = nn.Parameter(torch.zeros(settings.arc_size + 1, settings.arc_size))
        side = settings.label_size + 1
        self.label = nn.Parameter(torch.zeros(side, len(self.labels), side))
        self.reach = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))

    def forward(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores (batch, words, 1 + words), and each word's view as dependent and as head."""
        states = self.reduce(self.input_dropout((vectors - self.mean) / self.scale))
        states = states.transpose(0, 1)
        for depth, layer in enumerate(self.layers):
            # Upper layers add to the one below, so that the input reaches the scorers at once.
            found = self.dropout(layer(states, lengths))
            states = states + found if depth else found
        steps, states = torch.arange(len(states), device=states.device), states.transpose(0, 1)
        states = torch.cat([self.root.expand(len(states), 1, -1), states], 1)
        views = self.dropout(nn.functional.leaky_relu(self.views(states), 0.1))
        child, head, label_child, label_head = views.split(self.sizes, -1)
        arcs = _with_one(child[:, 1:]) @ self.arc @ head.mT
        offsets = (steps - steps[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        # Scaled up, so that these few weights learn as fast as the products do.
        arcs = arcs + nn.functional.pad(10 * self.reach[offsets], (1, 0))
        beyond = torch.arange(arcs.shape[2], device=arcs.device) > lengths[:, None]
        return arcs.float().masked_fill(beyond[:, None], -torch.inf), label_child[:, 1:], label_head

    def label_scores(self, children: Tensor, governors: Tensor, heads: Tensor) -> Tensor:
        """(batch, words, labels), for the arcs from the given heads, (batch, words)."""
        chosen = governors.gather(1, heads[..., None].expand_as(children))
        forms = (_with_one(children) @ self.label.flatten(1)).unflatten(-1, self.label.shape[1:])
        return (forms * _with_one(chosen)[..., None, :]).sum(-1)

    def loss(self, batch: Treebank) -> Tensor:
        device = device_of(self)
        arcs, children, governors = self(
            _padded(batch.vectors, device), send(batch.lengths, device)
        )
        heads = _padded([tree.heads for tree in batch.trees], device, fill=-100)
        ids = [[self.labels.index(label) for label in tree.labels] for tree in batch.trees]
        labels = self.label_scores(children, governors, heads.clamp(min=0))
        wrong_head = nn.functional.cross_entropy(arcs.flatten(0, 1), heads.flatten())
        targets = _padded(ids, device, fill=-100).flatten()
        return wrong_head + nn.functional.cross_entropy(labels.flatten(0, 1), targets)

    def parse(self, treebank: Treebank) -> list[Tree]:
        """The treebank's sentences, with the parser's heads and labels in place of theirs."""
        parsed, device = list(treebank.trees), device_of(self)
        with evaluating(self):
            for rows in length_sorted_batches(treebank.lengths, 32):
                batch = treebank.subset(rows)
                vectors, lengths = _padded(batch.vectors, device), send(batch.lengths, device)
                arcs, children, governors = self(vectors, lengths)
                scores = zip(arcs.cpu().numpy(), batch.lengths, strict=True)
                heads = [best_tree(arc[:n, : n + 1]).tolist() for arc, n in scores]
                ids = self.label_scores(children, governors, _padded(heads, device)).argmax(-1)
                for row, own, found in zip(rows, heads, ids.tolist(), strict=True):
                    labels = [self.labels[index] for index in found[: len(own)]]
                    parsed[row] = replace(parsed[row], heads=own, labels=labels)
        return parsed


def _with_one(vectors: Tensor) -> Tensor:
    """A constant last feature, which gives a bilinear form its linear terms."""
    return nn.functional.pad(vectors, (0, 1), value=1)


@dataclass
class Parsing:
    """A parser and its treebanks, as a task for the training loop."""

    parser: Parser
    train: Treebank
    dev: Treebank

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        # Lengths are blurred, or a small treebank would give the same few batches every epoch.
        lengths = self.train.lengths * rng.uniform(0.85, 1.15, len(self.train.trees))
        return length_sorted_batches(lengths, size, rng)

    def loss(self, rows: np.ndarray, done: float) -> Tensor:
        batch = self.train.subset(rows)  # weighted so that words count alike, in any batch
        return self.parser.loss(batch) * (batch.lengths.mean() / self.train.lengths.mean())

    def validate(self) -> dict[str, float]:
        scores = attachment_scores(self.dev.trees, self.parser.parse(self.dev))
        return {"loss": 100 - scores["las"], **scores}


class _WarmedUp(Training):
    def rate(self, step: int, total: int) -> float:
        return super().rate(step, total) * min(1.0, (step + 1) / (_WARM_UP * total))


def train_parser(
    train: Treebank,
    dev: Treebank,
    settings: ParserSettings,
    tuning: Tuning,
    *,
    reduce_to: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> tuple[Parser, pd.DataFrame]:
    """The parser as it was when it did best on `dev`, and `fit`'s history, with `las` on `dev`."""
    with seeded(seed):
        parser = Parser(train, settings, tuning, reduce_to).to(choose_device(device))
    per_epoch = -(-len(train.trees) // settings.batch_size)
    schedule = _WarmedUp(
        epochs=max(1, round(settings.steps / per_epoch)),
        batch_size=settings.batch_size,
        learning_rate=tuning.learning_rate,
        cooldown=0.5,
        clip_norm=5,
        validate_every=max(1, settings.steps // 3),
    )
    task = Parsing(parser, train, dev)
    return parser, fit(parser, task, schedule, seed=seed, label="training a parser")


def best_tree(scores: np.ndarray) -> np.ndarray:
    """The heads, (words,), of the best tree in which exactly one word hangs from the root.

    This is Chu, Liu and Edmonds's algorithm.
    `scores` is (words, 1 + words): each word's finite score for the root, then for every word.
    """
    count = len(scores)
    graph = np.full((count + 1, count + 1), -np.inf)
    graph[1:] = scores
    np.fill_diagonal(graph, -np.inf)
    heads = graph.argmax(1)
    if np.count_nonzero(heads[1:] == 0) == 1 and _cycle(heads) is None:
        return heads[1:]
    # Every tree needs one arc from the root. At this price no tree can afford a second.
    graph[1:, 0] -= 1 + count * np.ptp(graph[np.isfinite(graph)])
    return _arborescence(graph)[1:]


def _cycle(heads: np.ndarray) -> np.ndarray | None:
    above, visitor = heads.tolist(), [0] * len(heads)
    for start in range(1, len(above)):
        node = start
        while node and not visitor[node]:
            visitor[node], node = start, above[node]
        if node and visitor[node] == start:
            cycle = [node]
            while above[cycle[-1]] != node:
                cycle.append(above[cycle[-1]])
            return np.array(cycle)
    return None


def _arborescence(graph: np.ndarray) -> np.ndarray:
    """Contract cycles of best arcs until none is left, then open them again in reverse."""
    contractions = []
    while (cycle := _cycle(heads := graph.argmax(1))) is not None:
        rest = np.delete(np.arange(len(graph)), cycle)
        # Entering the cycle at a node replaces that node's arc within it.
        entering = graph[cycle][:, rest] - graph[cycle, heads[cycle], None]
        leaving = graph[rest][:, cycle]
        contractions.append((heads, rest, cycle[entering.argmax(0)], cycle[leaving.argmax(1)]))
        smaller = np.full((len(rest) + 1, len(rest) + 1), -np.inf)
        smaller[:-1, :-1] = graph[rest][:, rest]
        smaller[-1, :-1], smaller[:-1, -1] = entering.max(0), leaving.max(1)
        graph = smaller
    for outer, rest, entries, exits in reversed(contractions):
        inside = heads[:-1] == len(rest)
        outer[rest] = np.where(inside, exits, rest[np.where(inside, 0, heads[:-1])])
        outer[entries[heads[-1]]] = rest[heads[-1]]
        heads = outer
    return heads
