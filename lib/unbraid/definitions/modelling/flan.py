"""Flan-T5 as a definition model that writes roles along with its words."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor, nn

from unbraid.corpora.splits import gloss_key
from unbraid.definitions.batches import pad, read_items
from unbraid.definitions.modelling.definer import Definer, Wording, checked_words
from unbraid.definitions.modelling.pairs import word_key
from unbraid.definitions.modelling.prompts import (
    PromptExamples,
    Prompts,
    Rules,
    Wish,
    own_wish,
    read_shape,
    read_wishes,
)
from unbraid.definitions.modelling.vectors import Glossary, WordVectors
from unbraid.definitions.pieces import check_pieces, load_pieces, saved_config
from unbraid.definitions.settings import FlanSettings
from unbraid.runtime.device import device_of, send
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import json_bytes, read_json
from unbraid.runtime.hub import pretrained
from unbraid.runtime.models import Saved

FAMILY = "flan_definer"
GLOSSARY = "glossary.json"
INDEX_SIZE = 256
_SHAPE_SHARE, _SUPERTYPE_SHARE = 0.3, 0.15  # of the training prompts, which ask for one


def _freeze(module: nn.Module) -> None:
    """Turn weights into buffers that are neither trained nor saved."""
    for part in module.modules():
        for name, weight in list(part.named_parameters(recurse=False)):
            delattr(part, name)
            part.register_buffer(name, weight.data, persistent=False)


class FlanDefiner(Definer):
    family = FAMILY
    kind, colour, version = "flan_t5", "black", 1
    wide = True
    rows_at_once = 96

    def __init__(self, settings: FlanSettings, words: Sequence[str], texts: Sequence[str]) -> None:
        """`words` and `texts` are the training pairs that hints are taken from."""
        super().__init__()
        self.settings, self.pieces = settings, load_pieces(settings.pretrained)
        self.prompts = Prompts(self.pieces, settings.roles)
        self.network = network = pretrained(
            "AutoModelForSeq2SeqLM", settings.pretrained, dropout_rate=settings.dropout
        )
        tables = [network.shared, network.lm_head, network.decoder.embed_tokens]
        for part in [
            *tables,
            network.encoder.embed_tokens if settings.train_encoder else network.encoder,
        ]:
            _freeze(part)
        kept = slice(None if settings.hints else 0)
        self.glossary = Glossary(
            WordVectors.of_pieces(self.pieces, INDEX_SIZE), words[kept], texts[kept]
        )

    def hints(
        self, words: list[str], own: Sequence[str] | None = None
    ) -> list[list[tuple[str, str]]]:
        """The nearest training pairs. In training, never the word itself or its `own` gloss."""
        glossary, found = self.glossary, []
        for i, rows in enumerate(glossary.nearest(words, 12 * self.settings.hints)):
            seen, shown = {word_key(words[i]), gloss_key(own[i] if own else "")}, []
            for row in rows:
                keys = {word_key(glossary.words[row]), gloss_key(glossary.texts[row])}
                if seen.isdisjoint(keys):
                    seen |= keys
                    shown.append((glossary.words[row], glossary.texts[row]))
            found.append(shown[: self.settings.hints][::-1])  # the closest stands by the question
        return found

    def examples(self, pairs: pd.DataFrame, seed: int | None = None) -> PromptExamples:
        """With a `seed`, some prompts ask for the shape or supertype that their target has."""
        words, sources, targets = list(pairs["word"]), [], []
        asks = np.random.default_rng(seed).random((len(words), 2)) < (
            _SHAPE_SHARE,
            _SUPERTYPE_SHARE,
        )
        asks &= seed is not None and self.settings.roles
        rows = zip(
            words, self.hints(words, list(pairs["text"])), read_items(pairs), asks, strict=True
        )
        for word, hints, (text, roles), (shape, supertype) in rows:
            met = own_wish(text, roles or [])
            wish = Wish(met.shape if shape else (), met.supertype if supertype else "")
            sources.append(self.prompts.source(word, hints, wish))
            targets.append(self.prompts.target(text, roles or []))
        return PromptExamples(sources, targets)

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        """-log p(target | source), (batch,)."""
        sources, targets = batch
        previous = nn.functional.pad(targets[:, :-1], (1, 0))
        logits = self.network(sources, sources != 0, previous, use_cache=False).logits
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), targets.flatten(), reduction="none"
        )
        return (losses.view_as(targets) * (targets != 0)).sum(1)

    def define(
        self,
        words: Iterable[str],
        *,
        shape: str | Sequence[str] | None = None,
        supertype: str | Sequence[str] | None = None,
        candidates: int | None = None,
        **decoding: object,
    ) -> list[Any]:
        """As for every definition model. `shape` names the roles to write, in order, such as
        "supertype, then purpose". `supertype` is one for all the words, or a list with one each."""
        words = checked_words(words)
        return self._define(
            words, candidates, decoding, {"wishes": self._wishes(words, shape, supertype)}
        )

    def define_with_roles(
        self,
        words: Iterable[str],
        *,
        shape: str | Sequence[str] | None = None,
        supertype: str | Sequence[str] | None = None,
    ) -> list[list[tuple[str, str]]]:
        """Each word's greedy definition as (role, text) spans."""
        words, size, found = checked_words(words), self.rows_at_once, []
        wishes, options = self._wishes(words, shape, supertype), Wording(max_pieces=64)
        self.eval()
        for first in range(0, len(words), size):
            part = slice(first, first + size)
            found += self._spans(words[part], 1, options, wishes[part])
        return found

    def _wishes(
        self,
        words: list[str],
        shape: str | Sequence[str] | None,
        supertype: str | Sequence[str] | None,
    ) -> list[Wish]:
        if (read_shape(shape) or supertype is not None) and not self.settings.roles:
            raise InputError(
                "This model was trained without roles: it takes no shape or supertype."
            )
        return read_wishes(words, shape, supertype)

    def _spans(
        self, words: list[str], count: int, options: Wording, wishes: list[Wish]
    ) -> list[list[tuple[str, str]]]:
        device = device_of(self)
        sources = send(pad([*map(self.prompts.source, words, self.hints(words), wishes)]).T, device)
        search: dict[str, Any] = {"num_beams": options.beams if options.method == "beam" else 1}
        if search["num_beams"] > 1:
            search["early_stopping"] = True  # once a word has as many finished texts as beams
        if options.method == "sample":
            search |= {"do_sample": True, "temperature": options.temperature, "top_k": 0}
        written = self.network.generate(
            sources,
            attention_mask=sources != 0,
            logits_processor=[Rules(self.prompts, words, wishes, options.min_words, device)],
            max_new_tokens=options.max_pieces,
            num_return_sequences=count,
            **search,
        )
        return [self.prompts.spans(ids) for ids in written.tolist()]

    def write(
        self, words: list[str], count: int, options: Wording, **wishes: list
    ) -> list[list[str]]:
        found = self._spans(words, count, options, wishes["wishes"])
        texts = [" ".join(text for _, text in spans) for spans in found]
        return [texts[first : first + count] for first in range(0, len(texts), count)]

    def config(self) -> Saved:
        return saved_config(self.kind, self.settings, self.pieces)

    def files(self) -> dict[str, bytes]:
        glossary = {"words": self.glossary.words, "texts": self.glossary.texts}
        return {GLOSSARY: json_bytes(glossary)} | super().files()

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "FlanDefiner":
        settings = FlanSettings.checked(config.get("settings"))
        check_pieces(load_pieces(settings.pretrained), folder, config)
        try:
            glossary = read_json(folder / GLOSSARY)
            words, texts = glossary["words"], glossary["texts"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / GLOSSARY} is missing or damaged ({error}).") from None
        return cls(settings, words, texts)
