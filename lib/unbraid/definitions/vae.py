"""The unsupervised, the role-supervised and the conditional VAE: one network, three objectives."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from unbraid.definitions.batches import NO_ROLE, Batch, Examples, Texts, pad, read_items, role_ids
from unbraid.definitions.decoding import Decoding, State
from unbraid.definitions.latent import INFERENCE_BATCH, LatentModel, Terms, warn_of_losses
from unbraid.definitions.layers import (
    ROLE_COUNT,
    AdaptiveSoftmax,
    FullSoftmax,
    Gaussian,
    Reader,
    RoleDecoder,
    RoleGuide,
    role_table,
    shifted,
    summed_losses,
)
from unbraid.definitions.pieces import (
    END,
    START,
    UNKNOWN,
    PieceEmbedding,
    check_pieces,
    load_pieces,
    saved_config,
)
from unbraid.definitions.roles import ROLES
from unbraid.definitions.settings import VAESettings
from unbraid.runtime.device import device_of, evaluating, seeded, send
from unbraid.runtime.errors import InputError
from unbraid.runtime.kernels import LSTM, Dropout
from unbraid.runtime.models import KINDS, Saved
from unbraid.runtime.training import length_sorted_batches

FAMILY = "definition_vae"
VAE_MODELS: dict[str, type["VAE"]] = KINDS[FAMILY]


class VAE(LatentModel):
    """The unsupervised VAE, and all that the other two share with it."""

    family = FAMILY
    kind, colour, version = "vae", "blue", 1
    learns_roles = False
    settings: VAESettings
    starts_word: Tensor
    unwritable: Tensor

    def __init__(self, settings: VAESettings) -> None:
        super().__init__()
        self.settings = settings
        self.pieces = load_pieces(settings.pretrained)
        size, hidden = settings.embedding_size, settings.hidden_size
        self.embedding = PieceEmbedding(self.pieces, size, settings.train_embeddings)
        self.dropout = Dropout(settings.dropout)
        self.encoder = Reader(size, hidden, settings.bidirectional, settings.summary == "pooled")
        self.to_posterior = nn.Linear(self.encoder.size, 2 * settings.latent_size)
        # A posterior that starts as wide as the prior drowns the code, and the decoder ignores it.
        self.to_posterior.bias.data[settings.latent_size :] = -4
        self.from_latent = nn.Linear(settings.latent_size, size)
        self.decoder = LSTM(size, hidden)
        self.wide = self.decoder.tuned
        softmax = AdaptiveSoftmax if settings.softmax == "adaptive" else FullSoftmax
        self.softmax: AdaptiveSoftmax | FullSoftmax = softmax(hidden, len(self.pieces))
        unwritable = ~self.pieces.is_text
        unwritable[END] = False
        self.register_buffer("unwritable", torch.tensor(unwritable), persistent=False)
        self.register_buffer("starts_word", torch.tensor(self.pieces.starts_word), persistent=False)

    @property
    def latent_size(self) -> int:
        return self.settings.latent_size

    def examples(self, items: Texts) -> Examples:
        return items if isinstance(items, Examples) else Examples(items, self.pieces)

    def adapt(self, counts: Tensor) -> None:
        """Suit the embeddings and the softmax to a corpus's counts of the pieces, (pieces,)."""
        self.embedding.adapt(counts)
        self.softmax.adapt(counts)

    def terms(self, batch: Batch) -> Terms:
        q = self.posterior(batch)
        words = self.word_loss(q.sample(), batch)
        return Terms(words, roles=torch.zeros_like(words), kl=q.kl(self.prior(batch)))

    def posterior(self, batch: Batch) -> Gaussian:
        """The distribution whose mean is a definition's code."""
        return self.read(self.embedding(batch.pieces), batch.lengths)

    def prior(self, batch: Batch) -> Gaussian:
        zeros = torch.zeros(len(batch.lengths), self.settings.latent_size, device=device_of(self))
        return Gaussian(zeros, zeros)

    def read(self, inputs: Tensor, lengths: Tensor) -> Gaussian:
        return Gaussian.of(self.to_posterior(self.encoder(self.dropout(inputs), lengths)))

    def decoder_inputs(self, previous: Tensor, z: Tensor, roles: Tensor, begun: Tensor) -> Tensor:
        """(time, batch, embedding), from the pieces so far and the count of words they begin."""
        return self.dropout(self.embedding(previous)) + self.from_latent(z)

    def word_loss(self, z: Tensor, batch: Batch) -> Tensor:
        """-log p(x | z), summed over each definition's pieces, (batch,)."""
        previous = shifted(batch.pieces)
        begun = self.starts_word[previous].cumsum(0)
        hidden = self.decoder.states(self.decoder_inputs(previous, z, batch.roles, begun))
        hidden = hidden.flatten(0, 1).index_select(0, batch.real)
        return summed_losses(self.softmax, hidden, batch.pieces, batch.real)

    def batches(self, examples: Examples) -> Iterator[tuple[np.ndarray, Batch]]:
        size = INFERENCE_BATCH if self.settings.softmax == "adaptive" else 64
        for rows in length_sorted_batches(examples.lengths, size):
            yield rows, examples.batch(rows, device_of(self))

    def encode(self, texts: Texts) -> np.ndarray:
        """Posterior means, (definitions, latent).

        Strings and token lists are encoded from their words alone. Given results of
        `label_roles` or a labelled table, the supervised models also read the roles.
        """
        examples = self.examples(texts)
        if not isinstance(texts, pd.DataFrame | Examples):  # any whole corpus has a few
            known = [UNKNOWN not in pieces for pieces in examples.pieces]
            warn_of_losses(known, "a character unknown to T5, which their codes do not hold.")
        codes = np.zeros((len(examples), self.settings.latent_size), dtype=np.float32)
        with evaluating(self):
            for rows, batch in self.batches(examples):
                codes[rows] = self.posterior(batch).mean.cpu().numpy()
        return codes

    def decode(self, codes: ArrayLike, **decoding: object) -> list[str]:
        z = self._as_codes(codes)
        return self._write(z, [[NO_ROLE]] * len(z), Decoding.checked(decoding))

    def untrained(self, seed: int) -> "VAE":
        with seeded(seed):
            twin = type(self)(self.settings)
        twin.adapt(torch.ones(len(self.pieces)))
        twin.embedding.copy_whitening(self.embedding)
        return twin.to(device_of(self)).eval()

    def config(self) -> Saved:
        return saved_config(self.kind, self.settings, self.pieces)

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "VAE":
        model = build_vae(config["model"], VAESettings.checked(config.get("settings")))
        check_pieces(model.pieces, folder, config)
        return model

    def _write(self, z: Tensor, roles: list[list[int]], options: Decoding) -> list[str]:
        writer = _Writer(self)

        def start(rows: slice) -> State:
            return writer.start(z[rows], send(pad(roles[rows]), z.device).T)

        return self.pieces.join(self._search(writer, start, len(z), options))


class _Writer:
    """A VAE's decoder as `search` wants it. A state is (z, roles, words begun, h, c)."""

    def __init__(self, model: VAE) -> None:
        self.model = model

    def start(self, z: Tensor, roles: Tensor) -> State:
        zeros = z.new_zeros(len(z), self.model.settings.hidden_size)
        begun = torch.zeros_like(roles[:, 0])
        return self.advance((z, roles, begun, zeros, zeros), begun + START)

    def advance(self, state: State, symbols: Tensor) -> State:
        z, roles, begun, h, c = state
        begun = begun + self.model.starts_word[symbols]
        inputs = self.model.decoder_inputs(symbols[None], z, roles.T, begun[None])
        _, (h, c) = self.model.decoder(inputs, (h[None], c[None]))
        return z, roles, begun, h[0], c[0]

    def log_probs(self, state: State) -> Tensor:
        log_probs = self.model.softmax.log_probs(state[3])
        return log_probs.masked_fill_(self.model.unwritable, -torch.inf)

    def likeliest(self, state: State) -> Tensor:
        return self.model.softmax.likeliest(state[3], self.model.unwritable)


class DSRVAE(VAE):
    """The role-supervised VAE: z must also give back the definition semantic roles."""

    kind, colour, version = "dsr_vae", "orange", 1
    learns_roles = True
    reads_roles = True

    def __init__(self, settings: VAESettings) -> None:
        super().__init__(settings)
        self.role_embedding = role_table(settings.embedding_size, NO_ROLE)
        self.role_decoder = RoleDecoder(settings.latent_size, settings.role_size)

    def terms(self, batch: Batch) -> Terms:
        q = self.posterior(batch)
        z = q.sample()
        roles = self.role_decoder(z, batch.roles, batch.role_lengths)
        return Terms(self.word_loss(z, batch), roles, kl=q.kl(self.prior(batch)))

    def posterior(self, batch: Batch) -> Gaussian:
        inputs = self.embedding(batch.pieces) + self.role_embedding(batch.piece_roles)
        return self.read(inputs, batch.lengths)

    def decode_roles(self, codes: ArrayLike, *, max_words: int = 96) -> list[list[str]]:
        """The roles that each code stands for, one a word, by greedy search."""
        with evaluating(self):
            written = self.role_decoder.greedy(self._as_codes(codes), max_words).T.tolist()
        return [[ROLES[role - 1] for role in takewhile(NO_ROLE.__ne__, row)] for row in written]


class SeparateDSRVAE(DSRVAE):
    """The role-supervised VAE with two posteriors, q(z | x) and q(z | r), from one encoder.

    The shared encoder is all that ties them. A definition's code is the mean of q(z | x).
    """

    version = 1
    reads_roles = False

    def terms(self, batch: Batch) -> Terms:
        q_words = self.posterior(batch)
        q_roles = self.read(self.role_embedding(batch.roles), batch.role_lengths)
        words = self.word_loss(q_words.sample(), batch)
        roles = self.role_decoder(q_roles.sample(), batch.roles, batch.role_lengths)
        prior = self.prior(batch)
        return Terms(words, roles, kl=q_words.kl(prior) + q_roles.kl(prior))

    def posterior(self, batch: Batch) -> Gaussian:
        return VAE.posterior(self, batch)


class CVAE(DSRVAE):
    """The conditional VAE: the roles are given to the prior and to the decoder of words."""

    kind, colour, version = "cvae", "green", 1

    def __init__(self, settings: VAESettings) -> None:
        super().__init__(settings)
        self.guide = RoleGuide(settings.embedding_size)
        self.prior_embedding = nn.Embedding(ROLE_COUNT, settings.role_size)
        self.prior_reader = Reader(settings.role_size, settings.role_size, settings.bidirectional)
        self.to_prior = nn.Linear(self.prior_reader.size, 2 * settings.latent_size)

    def prior(self, batch: Batch) -> Gaussian:
        return self.prior_given(batch.roles, batch.role_lengths)

    def prior_given(self, roles: Tensor, lengths: Tensor) -> Gaussian:
        return Gaussian.of(self.to_prior(self.prior_reader(self.prior_embedding(roles), lengths)))

    def decoder_inputs(self, previous: Tensor, z: Tensor, roles: Tensor, begun: Tensor) -> Tensor:
        return super().decoder_inputs(previous, z, roles, begun) + self.guide(roles, begun)

    def decode(self, codes: ArrayLike, roles: Texts | None = None, **decoding: object) -> list[str]:
        """The text of each code that follows the given roles.

        `roles` holds, for each code, a list with a role for each word to write, or a labelled
        definition whose roles to take. Without it, the roles are decoded from the code.
        """
        z = self._as_codes(codes)
        plans = _role_lists(self.decode_roles(z) if roles is None else roles)
        if len(plans) != len(z):
            raise InputError(f"There are {len(z)} codes but {len(plans)} sequences of roles.")
        return self._write(
            z, [[*role_ids(plan), NO_ROLE] for plan in plans], Decoding.checked(decoding)
        )

    def sample(
        self,
        count: int,
        seed: int = 0,
        spread: float = 1.0,
        *,
        roles: Texts | None = None,
        **decoding: object,
    ) -> list[str]:
        """Draws from p(z | r), for `roles` as in `decode`, or for roles decoded from noise."""
        noise = self.prior_codes(2 * count, seed, spread)
        plans = _role_lists(self.decode_roles(noise[count:]) if roles is None else roles)
        if len(plans) != count:
            raise InputError(f"count is {count}, but there are {len(plans)} sequences of roles.")
        if not count:
            return []
        ids, device = [[*role_ids(plan), NO_ROLE] for plan in plans], device_of(self)
        with evaluating(self):
            p = self.prior_given(send(pad(ids), device), send(np.array([*map(len, ids)]), device))
        z = p.mean + send(noise[:count], device) * (p.log_var / 2).exp()
        return self.decode(z, plans, seed=seed, **decoding)

    def reconstruct(self, texts: Texts, **decoding: object) -> list[str]:
        labelled = all(roles is not None for _, roles in read_items(texts))
        return self.decode(self.encode(texts), texts if labelled else None, **decoding)


def _role_lists(roles: Texts) -> Sequence[Sequence[str]]:
    if not hasattr(roles, "columns") and not any(hasattr(item, "roles") for item in roles):
        if any(isinstance(item, str) for item in roles):
            raise InputError("`roles` should hold one list of roles for each code.")
        return list(roles)
    found = [plan for _, plan in read_items(roles)]
    if None in found:
        raise InputError(f"Definition {found.index(None)} of `roles` is not labelled.")
    return [plan for plan in found if plan is not None]


def reading(kind: str, settings: VAESettings) -> str | None:
    """Which posterior a model has, for the one kind that the paper describes in two ways."""
    return settings.posterior if kind == DSRVAE.kind else None


def vae_class(kind: str, settings: VAESettings) -> type[VAE]:
    if kind not in VAE_MODELS:
        raise InputError(f"Unknown model '{kind}'. Choose from: {', '.join(VAE_MODELS)}.")
    return SeparateDSRVAE if reading(kind, settings) == "separate" else VAE_MODELS[kind]


def build_vae(kind: str, settings: VAESettings) -> VAE:
    """An untrained model, with weights from torch's current random state."""
    return vae_class(kind, settings)(settings)
