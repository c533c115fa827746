"""Parallel sentences: a masked language model changes the content words and keeps the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from unbraid.runtime.device import choose_device, mixed_precision, send
from unbraid.runtime.errors import InputError, checked_seed
from unbraid.runtime.hub import first_position, pretrained, token_batches
from unbraid.runtime.progress import progress
from unbraid.syntax.settings import Generation
from unbraid.syntax.words import (
    Content,
    Sentences,
    WordPieces,
    checked_sentences,
    content_but,
    is_content,
    is_lettered,
)

Lexicon = Mapping[str, Sequence[str]]  # for each tag, the lower-case words seen with it
_SENTENCES_AT_ONCE = 250


def tag_lexicon(sentences: Iterable[Sequence[str]], tags: Iterable[Sequence[str]]) -> Lexicon:
    seen = defaultdict(set)
    for word, tag in zip(chain.from_iterable(sentences), chain.from_iterable(tags), strict=True):
        seen[tag].add(word.lower())
    return {tag: sorted(words) for tag, words in sorted(seen.items())}


def schedule(
    words: Sequence[str], settings: Generation, is_content: Content = is_content
) -> list[list[int]]:
    """The positions to fill in each pass: one at a time, or every so-manieth content word."""
    content = [position for position, word in enumerate(words) if is_content(word)]
    passes = len(content) if settings.mode == "published" else min(settings.passes, len(content))
    return [content[first::passes] for first in range(passes)]


@dataclass
class Draft:
    """One variant, while it is being written."""

    words: list[str]
    pieces: list[list[int]]
    tags: Sequence[str] | None
    passes: list[list[int]]
    rng: np.random.Generator
    offered: dict[int, list[int]] = field(default_factory=dict)  # candidates, by position


class Rewriter:
    """A masked language model, with the whole content words that it may propose."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self.device = choose_device(device)
        try:
            self.model = pretrained("AutoModelForMaskedLM", name).to(self.device).eval()
        except InputError as error:
            raise InputError(f"A masked language model with its head is needed. {error}") from None
        self.pieces = WordPieces(name, first_position(self.model))
        self.mask = self.pieces.tokenizer.mask_token_id
        if self.mask is None:
            raise InputError(f"'{name}' is not a masked language model: it has no mask token.")
        # A piece is a whole word if its text, taken as a word, gives back that one piece.
        decoded = self.pieces.tokenizer.batch_decode(
            [[i] for i in range(len(self.pieces.tokenizer))]
        )
        texts = [text.strip() for text in decoded]
        (again,) = self.pieces.split([texts])
        self.whole = {i: t for i, t in enumerate(texts) if is_lettered(t) and again[i] == [i]}
        self.words = {i: t for i, t in enumerate(texts) if is_content(t) and again[i] == [i]}
        self.uncased = not any(word[0].isupper() for word in self.words.values())

    def rewrite(
        self,
        sentences: Sequence[list[str]],
        settings: Generation,
        seed: int,
        tags: Sequence[Sequence[str]] | None = None,
        allowed: Mapping[str | None, Tensor] | None = None,
        first: int = 0,
        content: Content = is_content,
    ) -> list[list[Draft]]:
        """Each sentence's variants. Picks depend on the seed and on its number from `first`."""
        allowed = allowed or self.allowed(None, content)
        groups = []
        for index, (words, pieces) in enumerate(
            zip(sentences, self.pieces.split(sentences), strict=True)
        ):
            passes, own_tags = schedule(words, settings, content), tags[index] if tags else None
            rngs = np.random.default_rng([seed, first + index]).spawn(settings.variants)
            groups.append([Draft(list(words), list(pieces), own_tags, passes, rng) for rng in rngs])
        drafts = list(chain.from_iterable(groups))
        for step in range(max((len(draft.passes) for draft in drafts), default=0)):
            busy = [draft for draft in drafts if step < len(draft.passes)]
            for masks, scores in self._scores_at_masks(busy, step):
                kinds = [draft.tags[position] if draft.tags else None for draft, position in masks]
                offers = self.candidates(scores, kinds, allowed, settings.candidates)
                for (draft, position), best in zip(masks, offers, strict=True):
                    self.fill(draft, position, best)
        return groups

    def candidates(
        self, scores: Tensor, tags: list[str | None], allowed: Mapping[str | None, Tensor], top: int
    ) -> list[list[int]]:
        """For each mask, the `top` best pieces allowed for its tag. Only they leave the device."""
        best = torch.full((len(tags), top), -1, device=self.device)
        for tag in set(tags) & set(allowed):
            rows = send(np.flatnonzero([each == tag for each in tags]), self.device)
            found = scores[rows[:, None], allowed[tag]].topk(min(top, len(allowed[tag]))).indices
            best[rows, : found.shape[1]] = allowed[tag][found]
        return [[piece for piece in row if piece >= 0] for row in best.tolist()]

    def fill(self, draft: Draft, position: int, best: list[int]) -> None:
        """Write in one of the `best` words, picked uniformly. If there is none, do nothing."""
        if not best:
            return
        # Sorted, so that rounding which reorders two near ties does not change the pick.
        pick = sorted(best)[draft.rng.integers(len(best))]
        draft.words[position] = self._cased(self.whole[pick], draft.words[position], position)
        draft.pieces[position], draft.offered[position] = [pick], best

    def allowed(
        self, lexicon: Lexicon | None = None, content: Content = is_content
    ) -> dict[str | None, Tensor]:
        """The pieces that may replace a word of each tag; under None, those for any word."""
        offered = {piece: word for piece, word in self.whole.items() if content(word)}
        found: dict[str | None, Tensor] = {None: torch.tensor(list(offered))}
        for tag, words in (lexicon or {}).items():
            seen = set(words)
            ids = [piece for piece, word in offered.items() if word.lower() in seen]
            found[tag] = torch.tensor(ids, dtype=torch.long)
        return {tag: send(ids, self.device) for tag, ids in found.items()}

    def _cased(self, word: str, original: str, position: int) -> str:
        if original[0].isupper() and (self.uncased or position == 0):
            return word[0].upper() + word[1:]
        return word

    def _masked(self, draft: Draft, step: int) -> Iterator[tuple[tuple[int, ...], dict[int, int]]]:
        """The pieces with one mask for each word of the pass, and where each word's mask is.

        A sentence too long for the model comes in consecutive parts.
        """
        ids: list[int] = []
        masks, hidden = {}, set(draft.passes[step])
        for position, pieces in enumerate(draft.pieces):
            if position in hidden:
                masks[position] = len(ids)
            ids += [self.mask] if position in hidden else pieces
        room = self.pieces.room
        for start in range(0, len(ids), room):
            if inside := {p: at - start for p, at in masks.items() if start <= at < start + room}:
                yield tuple(ids[start : start + room]), inside

    def _scores_at_masks(
        self, drafts: list[Draft], step: int
    ) -> Iterator[tuple[list[tuple[Draft, int]], Tensor]]:
        """Batches of masks, as (draft, position), with their scores: (masks, vocabulary)."""
        # Variants are alike until their first pick, so equal inputs are run once.
        askers = defaultdict(list)
        for draft in drafts:
            for ids, masks in self._masked(draft, step):
                askers[ids].append((draft, masks))
        sequences = list(askers)
        for batch in token_batches([len(ids) for ids in sequences], self.device):
            wanted = [
                (draft, position, (row, len(self.pieces.opening) + at))
                for row, index in enumerate(batch)
                for draft, masks in askers[sequences[index]]
                for position, at in masks.items()
            ]
            places = {place: i for i, place in enumerate(dict.fromkeys(p for *_, p in wanted))}
            scores = self.predict([list(sequences[index]) for index in batch], list(places))
            rows = send(np.array([places[place] for *_, place in wanted]), self.device)
            yield [(draft, position) for draft, position, _ in wanted], scores[rows]

    def predict(self, sequences: list[list[int]], places: list[tuple[int, int]]) -> Tensor:
        """The vocabulary's scores at each (row, column), and nowhere else: (places, vocabulary)."""
        rows, columns = send(np.array(places).T.copy(), self.device)

        def keep_places(_module: object, _inputs: object, output: dict[str, Tensor]) -> None:
            output["last_hidden_state"] = output["last_hidden_state"][rows, columns][None]

        hook = self.model.base_model.register_forward_hook(keep_places)
        with hook, torch.inference_mode(), mixed_precision(self.device):
            return self.model(**self.pieces.inputs(sequences, self.device)).logits[0].float()


@lru_cache(maxsize=1)
def load_rewriter(name: str, device: str) -> Rewriter:
    return Rewriter(name, device)


def parallel_sentences(
    sentences: Sentences,
    variants: int = 5,
    seed: int = 0,
    *,
    tags: Sequence[Sequence[str]] | None = None,
    lexicon: Lexicon | None = None,
    device: str = "auto",
    first: int = 0,
    function_words: Iterable[str] | None = None,
    **options: object,
) -> list[list[list[str]]]:
    """For each sentence, `variants` others of the same length and structure.

    With `tags`, one for each word, a word is replaced only by one that `lexicon` (by default,
    these sentences) has with the same tag. `options` are model, mode, passes and candidates.
    `first` numbers the first sentence, so that a shard gets the picks it would in the whole.
    `function_words` are kept, and never proposed; by default they are those of English.
    """
    settings = Generation.checked({"variants": variants, **options})
    sentences, seed = checked_sentences(sentences), checked_seed(seed)
    if tags is not None:
        tags = checked_sentences(tags)
        if list(map(len, tags)) != list(map(len, sentences)):
            raise InputError("`tags` should hold one tag for each word of each sentence.")
        lexicon = lexicon or tag_lexicon(sentences, tags)
    if isinstance(function_words, str):
        raise InputError("`function_words` should be a list of words, not one string.")
    content = is_content if function_words is None else content_but(function_words)
    rewriter = load_rewriter(settings.model, device)
    allowed, groups = rewriter.allowed(lexicon, content), []
    with progress("writing parallel sentences", len(sentences)) as advance:
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            rows = slice(start, start + _SENTENCES_AT_ONCE)
            own_tags = tags[rows] if tags else None
            drafts = rewriter.rewrite(
                sentences[rows], settings, seed, own_tags, allowed, first + start, content
            )
            groups += [[draft.words for draft in group] for group in drafts]
            advance(len(drafts))
    return groups
