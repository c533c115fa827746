"""A causal language model that goes on from a prompt in several ways at once."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from unbraid.definitions.measures.fluency import Judge
from unbraid.runtime.errors import InputError

_TOP = 40  # the likeliest tokens, among which one is drawn
TOGETHER = 24  # prompts
_TOKENS = 10_000  # that the drafts of one batch hold in memory
_SHRUNK = 0.75  # once only this share of a batch is still writing, the rest leave it


class Request(NamedTuple):
    prompt: str
    openings: Sequence[str]  # one for each draft: what it must begin with
    tokens: int | None = None  # of the prompt's end, that are read; by default all


class Draft(NamedTuple):
    text: str  # with its opening
    log_prob: float  # a token, on average
    ended: bool  # by itself, within the limit


@dataclass
class _Row:
    """A draft that is being written. It has dice of its own, so its batch does not matter."""

    prompt: list[int]
    forced: list[int]  # the tokens of its opening
    opening: slice  # its characters, counted from the start of the prompt
    heat: float
    dice: np.random.Generator
    written: list[int] = field(default_factory=list)
    log_prob: float = 0
    draft: Draft | None = None

    def write(self, log_probs: Tensor) -> int:
        if len(self.written) < len(self.forced):
            token = self.forced[len(self.written)]
        else:
            values, tokens = log_probs.topk(min(_TOP, len(log_probs)))
            noise = self.heat * self.dice.gumbel(size=len(values))
            token = int(tokens[np.argmax(values.numpy() + noise)])
        self.written.append(token)
        self.log_prob += float(log_probs[token])
        return token


class Writer(Judge):
    def __init__(self, name: str, device: str = "auto") -> None:
        from transformers import GenerationConfig

        super().__init__(name, device)
        ends = np.ravel([self.model.generation_config.eos_token_id]).tolist()
        self.ends = {*ends, self.tokenizer.eos_token_id}
        self.model.generation_config = GenerationConfig()  # without its maker's beams or penalties
        # Other models, such as recurrent ones, may read padding as text, so get a prompt at a time.
        takes = inspect.signature(self.model.forward).parameters
        self.shares = {"attention_mask", "position_ids", "past_key_values"} <= set(takes)

    def _text(self, ids: list[int]) -> str:
        return self.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )

    def draw(
        self,
        requests: Sequence[Request],
        limit: int,
        temperature: float,
        seed: int,
        stops: str = "\n",
    ) -> list[list[Draft]]:
        """Drafts of up to `limit` drawn tokens, each cut at the first of the characters `stops`.

        With seed 0 a prompt's first draft is greedy. No draft depends on the other prompts.
        """
        groups = [self._rows(request, temperature, seed) for request in requests]
        room = getattr(self.model.config, "max_position_embeddings", 2048)
        if any(len(r.prompt + r.forced) + limit > room > 0 for rows in groups for r in rows):
            raise InputError(f"A prompt and its answer exceed the model's {room:,} tokens.")
        for batch in self._batches(groups, limit):
            self._write(batch, limit, stops)
        return [[row.draft for row in rows if row.draft] for rows in groups]

    def _rows(self, request: Request, temperature: float, seed: int) -> list[_Row]:
        """Openings are split and read with their prompt: alone, a first space may be lost."""
        read = [self.ids(request.prompt + opening) for opening in ("", *request.openings)]
        marks = len(self.ids(""))
        first = max(marks, len(read[0]) - (request.tokens or len(read[0])))
        prompt, *whole = (ids[:marks] + ids[first:] for ids in read)
        shared, start = commonprefix([prompt, *whole]), len(self._text(prompt))
        return [
            _Row(
                list(shared),
                ids[len(shared) :],
                slice(start, len(self._text(ids))),
                temperature if seed or number else 0,
                np.random.default_rng([seed, crc32(request.prompt.encode()), number]),
            )
            for number, ids in enumerate(whole)
        ]

    def _batches(self, groups: list[list[_Row]], limit: int) -> list[list[list[_Row]]]:
        """Prompts of like length, so that little is padding."""
        groups = sorted(groups, key=lambda rows: len(rows[0].prompt))
        tokens = np.cumsum([0, *(len(rows) * (len(rows[0].prompt) + limit) for rows in groups)])
        count = math.ceil(tokens[-1] / _TOKENS)
        numbers = tokens[:-1] * count // tokens[-1] if self.shares else range(len(groups))
        batches = groupby(zip(numbers, groups, strict=True), itemgetter(0))
        return [[rows for _, rows in batch] for _, batch in batches]

    def _finished(self, row: _Row, limit: int, stops: str) -> Draft | None:
        text = self._text(row.prompt + row.written)
        cuts = [at for stop in stops if (at := text.find(stop, row.opening.stop)) >= 0]
        ended = bool(cuts) or row.written[-1] in self.ends
        if not ended and len(row.written) < len(row.forced) + limit:
            return None
        text = text[row.opening.start : min(cuts, default=None)].strip()
        return Draft(text, row.log_prob / len(row.written), ended)

    @torch.inference_mode()
    def _write(self, groups: list[list[_Row]], limit: int, stops: str) -> None:
        """Each prompt is read once for all its drafts, and finished drafts leave the batch."""
        prompts = [torch.tensor(rows[0].prompt, device=self.device) for rows in groups]
        ids = pad_sequence(prompts, True, padding_side="left")
        mask = pad_sequence([*map(torch.ones_like, prompts)], True, padding_side="left")
        generate = partial(self.model.generate, return_dict_in_generate=True)
        rows, memory = [row for group in groups for row in group], {}
        kept = [number for number, group in enumerate(groups) for _ in group]
        if self.shares and ids.shape[1] > 1:
            read = generate(ids[:, :-1], attention_mask=mask[:, :-1], max_new_tokens=1)
            memory = {"past_key_values": read.past_key_values}

        def choose(_ids: Tensor, logits: Tensor) -> Tensor:
            chosen = torch.full_like(logits, -torch.inf)
            for i, (row, log_probs) in enumerate(
                zip(rows, logits.log_softmax(-1).cpu(), strict=True)
            ):
                chosen[i, 0 if row.draft else row.write(log_probs)] = 0
                row.draft = row.draft or self._finished(row, limit, stops)
            return chosen

        def has_shrunk(*_: object) -> bool:
            return sum(row.draft is None for row in rows) <= _SHRUNK * len(rows) * self.shares

        while rows:
            for cache in memory.values():
                cache.reorder_cache(torch.tensor(kept))
            written = generate(
                ids[kept],
                attention_mask=mask[kept],
                logits_processor=[choose],
                stopping_criteria=[has_shrunk],
                max_new_tokens=max(limit + len(r.forced) - len(r.written) for r in rows),
                **memory,
            )
            ids = written.sequences
            mask = pad(mask[kept], (0, ids.shape[1] - mask.shape[1]), value=1)
            kept = [number for number, row in enumerate(rows) if row.draft is None]
            rows = [rows[number] for number in kept]


@lru_cache(maxsize=1)
def load_writer(name: str, device: str = "auto") -> Writer:
    """The last one is kept, so that a second call does not wait."""
    return Writer(name, device)
