"""The published definition models: an LSTM seeded with the headword, and two VAEs built on it."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.corpora.segments import split_words
from unbraid.definitions.batches import NO_ROLE, rejoin
from unbraid.definitions.decoding import State, beam_search, search
from unbraid.definitions.layers import (
    AdaptiveSoftmax,
    Gaussian,
    Reader,
    RoleDecoder,
    role_table,
    summed_losses,
)
from unbraid.definitions.modelling.definer import (
    Definer,
    Wording,
    barred,
    checked_words,
    forms,
    phrase_table,
)
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import PairBatch, Vocabulary
from unbraid.definitions.pieces import END, START, UNKNOWN, check_pieces, load_pieces, saved_config
from unbraid.definitions.settings import WordModelSettings
from unbraid.runtime.device import device_of, send
from unbraid.runtime.errors import InputError, suggest
from unbraid.runtime.kernels import LSTM, Dropout
from unbraid.runtime.models import CONFIG, KINDS, Saved

FAMILY = "word_definer"
CODES = ("headword", "prior")


class LanguageModel(nn.Module):
    """The part that all three models have, and that pretraining fills."""

    def __init__(self, settings: WordModelSettings, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings.embedding_size)
        self.dropout = Dropout(settings.dropout)
        self.lstm = LSTM(settings.embedding_size, settings.hidden_size)
        self.softmax = AdaptiveSoftmax(settings.hidden_size, words)

    def forward(self, batch: PairBatch, context: Tensor | float = 0.0) -> Tensor:
        """-log p(definition | headword), (batch,). The headword is read first, and never scored."""
        inputs = torch.cat([batch.heads[None], self.embedding(batch.words[:-1])])
        hidden = self.lstm.states(self.dropout(inputs) + context)
        hidden = self.dropout(hidden.flatten(0, 1).index_select(0, batch.real))
        return summed_losses(self.softmax, hidden, batch.words, batch.real)


class SeededLSTM(Definer):
    family = FAMILY
    kind, colour, version = "lstm", "sky", 1

    def __init__(
        self, settings: WordModelSettings, vocabulary: Vocabulary, vectors: WordVectors
    ) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.vectors = settings, vocabulary, vectors
        self.language = LanguageModel(settings, len(vocabulary))

    def loss(self, batch: PairBatch) -> Tensor:
        return self.language(batch)

    def log_likelihood(self, batch: PairBatch, samples: int) -> Tensor:
        """log p(definition | headword), (batch,)."""
        return -self.language(batch)

    def context(self, heads: Tensor, options: Wording, **wishes: list) -> Tensor:
        """What is added to each of the decoder's inputs, when only the headword is known."""
        return torch.zeros_like(heads)

    def write(
        self, words: list[str], count: int, options: Wording, **wishes: list
    ) -> list[list[str]]:
        device, beam = device_of(self), options.method == "beam"
        phrases = [
            [
                self.vocabulary.ids(split(form))
                for form in forms(word)
                for split in (str.split, split_words)
            ]
            for word in words
        ]
        heads, table = (
            send(np.repeat(array, 1 if beam else count, axis=0), device)
            for array in (self.vectors(words), phrase_table(phrases))
        )
        writer = _Writer(self.language, options.min_words)
        state = writer.start(heads, self.context(heads, options, **wishes), table)
        if beam:
            found = [ids for best in beam_search(writer, state, options) for ids in best[:count]]
        else:
            found = search(writer, state, options)
        texts = [rejoin([self.vocabulary.words[i] for i in ids]).strip() for ids in found]
        return [texts[first : first + count] for first in range(0, len(texts), count)]

    def config(self) -> Saved:
        own = {"vocabulary": self.vocabulary.words}
        return saved_config(self.kind, self.settings, self.vectors.pieces) | own

    def files(self) -> dict[str, bytes]:
        return self.vectors.files() | super().files()

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "SeededLSTM":
        settings = WordModelSettings.checked(config.get("settings"))
        if not isinstance(config.get("vocabulary"), list):
            raise InputError(f"{folder / CONFIG} lacks its `vocabulary`.")
        pieces = load_pieces(settings.pretrained)
        check_pieces(pieces, folder, config)
        return cls(settings, Vocabulary(config["vocabulary"]), WordVectors.load(pieces, folder))


class SeededVAE(SeededLSTM):
    kind, colour, version = "vae", "blue", 1

    def __init__(
        self, settings: WordModelSettings, vocabulary: Vocabulary, vectors: WordVectors
    ) -> None:
        super().__init__(settings, vocabulary, vectors)
        size, latent = settings.embedding_size, settings.latent_size
        self.encoder = Reader(size, settings.hidden_size, bidirectional=False, pooled=True)
        self.to_posterior = nn.Linear(settings.hidden_size, 2 * latent)
        self.to_prior = nn.Linear(size, 2 * latent) if settings.prior == "word" else None
        self.from_latent = nn.Linear(latent, size)
        # Small, so that training starts from the pretrained language model and not from noise.
        self.from_latent.weight.data *= 0.1
        if self.to_prior:
            nn.init.zeros_(self.to_prior.weight)

    def encoder_inputs(self, batch: PairBatch) -> Tensor:
        return self.language.embedding(batch.words[:-1])

    def posterior(self, batch: PairBatch) -> Gaussian:
        inputs = torch.cat([batch.heads[None], self.encoder_inputs(batch)])
        return Gaussian.of(self.to_posterior(self.encoder(inputs, batch.lengths)))

    def prior(self, heads: Tensor) -> Gaussian:
        if self.to_prior:
            return Gaussian.of(self.to_prior(heads))
        return Gaussian.of(heads.new_zeros(len(heads), 2 * self.settings.latent_size))

    def supervision(self, z: Tensor, batch: PairBatch) -> Tensor | float:
        return 0.0

    def terms(self, batch: PairBatch) -> tuple[Tensor, Tensor, Tensor]:
        """A z that has seen the definition, the nats of its words given that z, and the KL."""
        q = self.posterior(batch)
        z, kl = q.sample(), q.kl(self.prior(batch.heads))
        return z, self.language(batch, self.from_latent(z)), kl

    def loss(self, batch: PairBatch) -> Tensor:
        z, words, kl = self.terms(batch)
        return words + self.supervision(z, batch) + self.settings.kl_weight * kl

    def log_likelihood(self, batch: PairBatch, samples: int) -> Tensor:
        """A lower bound on log p(definition | headword), which tightens with more samples."""
        q, p, weights = self.posterior(batch), self.prior(batch.heads), []
        for _ in range(samples):
            z = q.sample()
            words = -self.language(batch, self.from_latent(z))
            weights.append(words + p.log_density(z) - q.log_density(z))
        return torch.stack(weights).logsumexp(0) - math.log(samples)

    def define(
        self,
        words: Iterable[str],
        *,
        code: str = "headword",
        candidates: int | None = None,
        **decoding: object,
    ) -> list[Any]:
        """As for every definition model. `code` says where z comes from: the encoder reading the
        "headword" alone, as published, or the "prior". A learned prior is always used."""
        if code not in CODES:
            raise InputError(f"There is no code {code!r}. {suggest(str(code), CODES)}")
        words = checked_words(words)
        return self._define(words, candidates, decoding, {"codes": [code] * len(words)})

    def context(self, heads: Tensor, options: Wording, **wishes: list) -> Tensor:
        if self.to_prior or "prior" in wishes["codes"]:
            known = self.prior(heads)
        else:
            ones = torch.ones_like(heads[:, 0], dtype=torch.long)
            known = Gaussian.of(self.to_posterior(self.encoder(heads[None], ones)))
        return self.from_latent(known.sample() if options.method == "sample" else known.mean)


class SeededDSRVAE(SeededVAE):
    kind, colour, version = "dsr_vae", "orange", 1

    def __init__(
        self, settings: WordModelSettings, vocabulary: Vocabulary, vectors: WordVectors
    ) -> None:
        super().__init__(settings, vocabulary, vectors)
        self.role_embedding = role_table(settings.embedding_size, NO_ROLE)
        self.role_decoder = RoleDecoder(settings.latent_size, settings.role_size)

    def encoder_inputs(self, batch: PairBatch) -> Tensor:
        return super().encoder_inputs(batch) + self.role_embedding(batch.roles[:-1])

    def supervision(self, z: Tensor, batch: PairBatch) -> Tensor:
        return self.role_decoder(z, batch.roles, batch.lengths)


class _Writer:
    """A state is (context, barred phrases, words so far, h, c)."""

    def __init__(self, language: LanguageModel, fewest: int) -> None:
        self.language, self.fewest = language, fewest

    def start(self, heads: Tensor, context: Tensor, phrases: Tensor) -> State:
        _, (h, c) = self.language.lstm((heads + context)[None])
        return context, phrases, torch.full_like(phrases[:, 0, :1], START), h[0], c[0]

    def advance(self, state: State, symbols: Tensor) -> State:
        context, phrases, written, h, c = state
        inputs = self.language.embedding(symbols) + context
        _, (h, c) = self.language.lstm(inputs[None], (h[None], c[None]))
        return context, phrases, torch.cat([written, symbols[:, None]], 1), h[0], c[0]

    def log_probs(self, state: State) -> Tensor:
        _, phrases, written, h, _ = state
        log_probs = self.language.softmax.log_probs(h)
        bars = barred(written, phrases, log_probs.shape[1])
        bars[:, START] = bars[:, UNKNOWN] = True
        bars[:, END] = written.shape[1] <= self.fewest
        return log_probs.masked_fill_(bars, -torch.inf)

    def likeliest(self, state: State) -> Tensor:
        return self.log_probs(state).argmax(-1)


WORD_MODELS: dict[str, type[SeededLSTM]] = KINDS[FAMILY]
