"""A causal language model that goes on from a prompt in several ways at once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from unbraid.definitions.measures.fluency import Judge
from unbraid.runtime.errors import InputError

_TOP = 40  # the likeliest tokens, among which one is drawn
TOGETHER = 24  # prompts
_READ_AT_ONCE = 6


class Request(NamedTuple):
    prompt: str
    openings: Sequence[str]  # one for each draft: what it must begin with


class Draft(NamedTuple):
    text: str  # with its opening
    log_prob: float  # a token, on average
    ended: bool  # by itself, within the limit


class _Packed:
    """Many prompts and their drafts as one sequence, with no padding and one copy of each prompt.

    On a CPU a step costs little more for sixty rows than for one, so all are fed together. A token
    attends to what came before it in its own prompt (draft -1) and its own draft.
    """

    def __init__(self, writer: "Writer", sizes: Sequence[int]) -> None:
        self.model, self.device, self.sizes = writer.model, writer.device, sizes
        self.drafts = [torch.zeros(0, dtype=torch.long, device=self.device) for _ in sizes]
        self.memory: dict[tuple[int, int], Tensor] = {}  # keys and values, by layer and prompt
        self.parts: list[tuple[int, slice, Tensor]] = []  # prompt, its rows, and what each sees

    def feed(self, rows: Sequence[tuple[int, int, int, int]]) -> Tensor:
        """Log probabilities after each draft or prompt. A row: token, position, prompt, draft."""
        tokens, positions, _, drafts = torch.tensor(rows, device=self.device).T
        self.parts, first = [], 0
        for prompt, run in groupby(row[2] for row in rows):
            part = slice(first, first := first + len(list(run)))
            seen = self.drafts[prompt] = torch.cat([self.drafts[prompt], drafts[part]])
            sees = (seen < 0) | (seen == drafts[part, None])
            self.parts.append((prompt, part, sees.tril(len(seen) - len(sees))))
        ends = [part.stop - 1 for _, part, _ in self.parts]
        keep = torch.tensor(ends, device=self.device) if rows[0][3] < 0 else 0
        options = {"position_ids": positions[None], "use_cache": False, "logits_to_keep": keep}
        return self.model(tokens[None], packed=self, **options).logits[0].log_softmax(-1)

    def attend(self, layer: int, query: Tensor, pairs: Tensor, scale: float | None) -> Tensor:
        """`query` is (heads, rows, width), and `pairs` (key or value, their heads, rows, width)."""
        heads, width, found = pairs.shape[1], pairs.shape[3], torch.empty_like(query)
        for prompt, part, sees in self.parts:
            if (layer, prompt) not in self.memory:
                self.memory[layer, prompt] = pairs.new_empty(2, heads, self.sizes[prompt], width)
            known = self.memory[layer, prompt][:, :, : sees.shape[1]]
            known[:, :, -len(sees) :] = pairs[:, :, part]
            asked = query[:, part].reshape(1, heads, -1, width)  # heads that share keys, stacked
            mask = sees.repeat(len(query) // heads, 1)
            answer = scaled_dot_product_attention(asked, known[:1], known[1:], mask, scale=scale)
            found[:, part] = answer.reshape(len(query), -1, width)
        return found


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, *rest: Any, **more: Any
) -> Any:
    from transformers import AttentionInterface

    if (packed := more.pop("packed", None)) is None:
        return AttentionInterface()["sdpa"](module, query, key, value, *rest, **more)
    found = packed.attend(module.layer_idx, query[0], torch.cat([key, value]), more.get("scaling"))
    return found.transpose(0, 1)[None], None


class Writer(Judge):
    def __init__(self, name: str, device: str = "auto") -> None:
        from transformers import AttentionInterface

        super().__init__(name, device)
        if not self.model.is_backend_compatible():
            raise InputError(f"The model '{name}' has a kind of attention that is not supported.")
        AttentionInterface.register("packed", _attention)
        self.model.set_attn_implementation("packed")

    def ids(self, text: str) -> list[int]:
        found = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)
        return found["input_ids"]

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
        first = self.tokenizer("")["input_ids"]  # some models expect a start mark
        prompts = [first + self.ids(request.prompt) for request in requests]
        room = getattr(self.model.config, "max_position_embeddings", 2048) - 2 * limit
        if any(len(prompt) > room for prompt in prompts):
            raise InputError(f"A prompt is longer than the model's limit of {room:,} tokens.")
        options = limit, temperature, seed, stops
        return [
            drafts
            for i in range(0, len(prompts), TOGETHER)
            for drafts in self._draw(
                prompts[i : i + TOGETHER], requests[i : i + TOGETHER], *options
            )
        ]

    @torch.inference_mode()
    def _draw(
        self,
        prompts: list[list[int]],
        requests: Sequence[Request],
        limit: int,
        temperature: float,
        seed: int,
        stops: str,
    ) -> list[list[Draft]]:
        sizes = [
            len(prompt) + sum(limit + len(self.ids(opening)) for opening in request.openings)
            for prompt, request in zip(prompts, requests, strict=True)
        ]
        packed = _Packed(self, sizes)
        after: list[Tensor] = []
        for first in range(0, len(prompts), _READ_AT_ONCE):
            part = list(enumerate(prompts))[first : first + _READ_AT_ONCE]
            after += packed.feed([(t, i, p, -1) for p, ids in part for i, t in enumerate(ids)])
        owners = [(p, d) for p, each in enumerate(requests) for d in range(len(each.openings))]
        forced = [self.ids(requests[p].openings[d]) for p, d in owners]
        keys = [crc32(request.prompt.encode()) for request in requests]
        dice = [np.random.default_rng([seed, keys[p], d]) for p, d in owners]
        written, totals = [list[int]() for _ in owners], np.zeros(len(owners))
        drafts: dict[int, Draft] = {}
        live, log_probs = list(range(len(owners))), torch.stack([after[p] for p, _ in owners])
        while live:
            best = log_probs.topk(_TOP)
            for i, (row, values, tokens) in enumerate(
                zip(live, best.values.tolist(), best.indices.tolist(), strict=True)
            ):
                heat = temperature if seed or owners[row][1] else 0
                token = tokens[np.argmax(values + heat * dice[row].gumbel(size=_TOP))]
                drawn = len(written[row]) + 1 - len(forced[row])
                written[row].append(token if drawn > 0 else forced[row][len(written[row])])
                totals[row] += float(log_probs[i, written[row][-1]])
                opening = requests[owners[row][0]].openings[owners[row][1]]
                text = self.tokenizer.decode(written[row], skip_special_tokens=True)
                cuts = [at for stop in stops if (at := text.find(stop, len(opening))) >= 0]
                ended = bool(cuts) or written[row][-1] == self.tokenizer.eos_token_id
                if ended or drawn >= limit:
                    text = text[: min(cuts, default=None)].strip()
                    drafts[row] = Draft(text, totals[row] / len(written[row]), ended)
            if live := [row for row in live if row not in drafts]:
                ends = {row: len(prompts[owners[row][0]]) + len(written[row]) for row in live}
                log_probs = packed.feed([(written[r][-1], ends[r] - 1, *owners[r]) for r in live])
        return [
            [drafts[row] for row, (owner, _) in enumerate(owners) if owner == p]
            for p in range(len(prompts))
        ]


def check_seed(seed: object) -> None:
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed is {seed!r}: give a whole number from 0.")


@lru_cache(maxsize=1)
def load_writer(name: str, device: str = "auto") -> Writer:
    """The last one is kept, so that a second call does not wait."""
    return Writer(name, device)
