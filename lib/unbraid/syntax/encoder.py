"""One contextual vector for each word, from any transformers encoder, ELMo or a function."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import torch

from unbraid.runtime.device import choose_device, mixed_precision, seeded, send
from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import first_position, loading, pretrained, token_batches
from unbraid.runtime.progress import notice
from unbraid.syntax.elmo import ElmoEncoder, is_elmo, read_options
from unbraid.syntax.settings import CutEncoding, Encoding
from unbraid.syntax.words import WordPieces

WordVectors = Callable[[list[list[str]]], Sequence[np.ndarray]]  # a (words, size) array each
_TRIAL = ["Green", "ideas", "sleep", "furiously", "."]


def windows(length: int, room: int) -> Iterator[tuple[slice, slice]]:
    """Stretches of at most `room` pieces to read, each with the part of the whole that it gives.

    They overlap by half, so that no piece takes its vector from the edge of a window.
    """
    start, done = 0, 0
    while done < length:
        until = length if start + room >= length else start + room - room // 4
        yield slice(start, start + room), slice(done, until)
        start, done = start + max(1, room // 2), until


def dimensions(model: str) -> tuple[int, int]:
    """The number of layers above the embeddings, and their width."""
    if is_elmo(model):
        options = read_options(model).lstm
        return options.n_layers, 2 * options.projection_dim
    config = pretrained("AutoConfig", model)
    if config.is_encoder_decoder:
        raise InputError(f"'{model}' is an encoder-decoder. Give an encoder.")
    if not (hasattr(config, "num_hidden_layers") and hasattr(config, "hidden_size")):
        raise InputError(f"'{model}' has no layers of hidden states. Give an encoder of text.")
    return config.num_hidden_layers, config.hidden_size


def vector_size(settings: Encoding) -> int:
    """The size of a word's vector. Refuses a model or layer that cannot give one."""
    depth, width = dimensions(settings.model)
    if max(settings.layers) > depth:
        raise InputError(
            f"'{settings.model}' has the layers 0 to {depth}, and no layer {max(settings.layers)}."
        )
    return width * len(settings.layers)


class WordEncoder:
    """A word's vector is the mean of its pieces' states, at each chosen layer, end to end."""

    def __init__(self, settings: Encoding, device: str = "auto", trained: bool = True) -> None:
        self.settings, self.device = settings, choose_device(device)
        self.size = vector_size(settings)
        config = pretrained("AutoConfig", settings.model)
        if isinstance(settings, CutEncoding):
            config.num_hidden_layers = max(1, *settings.layers)
        with seeded(0):
            if trained:
                model = pretrained("AutoModel", settings.model, config=config)
            else:
                from transformers import AutoModel

                model = AutoModel.from_config(config, dtype=torch.float32)
        self.model, self._first_position = model.to(self.device).eval(), first_position(model)
        self.pieces = WordPieces(settings.model, self._first_position)
        start = self.pieces.tokenizer.bos_token_id
        if not (self.pieces.opening or start is None or isinstance(settings, CutEncoding)):
            # A causal model parks its attention on the first piece, which makes that an outlier.
            self.pieces.opening, self.pieces.room = [start], self.pieces.room - 1
        with loading(settings.model):
            self._drop_upper_layers()

    def _drop_upper_layers(self) -> None:
        """Save the time of layers that are not read, if a trial shows that this changes nothing.

        It may: some models normalise their last layer, and some share weights between layers.
        """
        trial = [list(chain.from_iterable(self.pieces.split([_TRIAL])[0]))]
        whole, depth = self._states(trial, None), self.model.config.num_hidden_layers
        if whole.shape[1:] != (len(trial[0]) + len(self.pieces.closing), self.size):
            raise ValueError("its hidden states are not one vector for each piece.")
        stacks = (part for part in self.model.modules() if isinstance(part, torch.nn.ModuleList))
        stack = next((each for each in stacks if len(each) == depth), torch.nn.ModuleList())
        for kept in range(max(1, *self.settings.layers), len(stack))[:2]:
            upper = stack[kept:]
            del stack[kept:]
            with suppress(IndexError):
                if np.array_equal(self._states(trial, None), whole):
                    return
            stack.extend(upper)

    def embed(
        self, sentences: Sequence[Sequence[str]], shifts: Sequence[int] | None = None
    ) -> list[np.ndarray]:
        """A (words, size) array for each sentence.

        With `shifts`, a sentence is read as if that many pieces stood between the opening mark
        and its first word: a way to vary position at no cost. An encoder that knows only
        relative positions has none to vary, and says so.
        """
        split = self.pieces.split(sentences)
        flat = [list(chain.from_iterable(pieces)) for pieces in split]
        jobs = [(i, *w) for i, ids in enumerate(flat) for w in windows(len(ids), self.pieces.room)]
        states = [np.zeros((len(ids), self.size), dtype=np.float32) for ids in flat]
        for batch in token_batches([len(flat[i][read]) for i, read, _ in jobs], self.device):
            chosen = [jobs[index] for index in batch]
            moved = None if shifts is None else np.array([shifts[i] for i, *_ in chosen])
            found = self._states([flat[i][read] for i, read, _ in chosen], moved)
            for row, (i, read, given) in zip(found, chosen, strict=True):
                states[i][given] = row[given.start - read.start : given.stop - read.start]
        for i, pieces in enumerate(split):
            counts = np.array([len(word) for word in pieces], dtype=np.intp)
            if len(states[i]) > len(counts):
                states[i] = np.add.reduceat(states[i], counts.cumsum() - counts)
                states[i] /= counts[:, None]
        return states

    @cached_property
    def has_absolute_positions(self) -> bool:
        """Whether moving a whole sentence changes its vectors. With rotary positions it cannot."""
        inputs = self.pieces.inputs(self.pieces.split([["word"]])[0] * 2, self.device)
        steps = self._first_position + np.arange(inputs["input_ids"].shape[1])
        inputs["position_ids"] = send(steps + np.array([[0], [1]]), self.device)
        with torch.inference_mode(), loading(self.settings.model):
            first, second = self.model(**inputs, output_hidden_states=True).hidden_states[-1]
        if same := torch.allclose(first, second, atol=1e-3):
            notice(f"'{self.settings.model}' has no absolute positions, so none are shifted.")
        return not same

    def _states(self, sequences: list[list[int]], shifts: np.ndarray | None) -> np.ndarray:
        inputs, opening = self.pieces.inputs(sequences, self.device), len(self.pieces.opening)
        if shifts is not None and shifts.any() and self.has_absolute_positions:
            steps = np.arange(inputs["input_ids"].shape[1])
            shifts = np.minimum(shifts, self.pieces.positions - len(steps))
            positions = self._first_position + steps + shifts[:, None] * (steps >= opening)
            inputs["position_ids"] = send(positions, self.device)
        with torch.inference_mode(), mixed_precision(self.device):
            hidden = self.model(**inputs, output_hidden_states=True).hidden_states
            joined = torch.cat([hidden[layer][:, opening:] for layer in self.settings.layers], -1)
        return joined.float().cpu().numpy()


class FunctionEncoder:
    """A caller's own function, whose answers are checked."""

    def __init__(self, function: WordVectors, size: int = 0) -> None:
        self.function, self.size = function, size  # 0: as in its first answer

    def embed(
        self, sentences: Sequence[Sequence[str]], shifts: Sequence[int] | None = None
    ) -> list[np.ndarray]:
        asked = [list(words) for words in sentences if words]
        answer = self.function([list(words) for words in asked]) if asked else []
        try:
            arrays = [
                each.detach().cpu().float() if torch.is_tensor(each) else each for each in answer
            ]
            found = [np.asarray(each, dtype=np.float32) for each in arrays]
        except (TypeError, ValueError) as error:
            raise InputError(f"The encoder should return an array a sentence: {error}.") from None
        if len(found) != len(asked):
            raise InputError(f"The encoder gave {len(found)} arrays for {len(asked)} sentences.")
        for words, vectors in zip(asked, found, strict=True):
            self.size = self.size or (vectors.shape[1] if vectors.ndim == 2 else 0)
            if vectors.shape != (len(words), self.size) or not self.size:
                raise InputError(
                    f"The encoder gave the shape {vectors.shape} for {words!r:.60}. It should give "
                    f"a vector for each word: ({len(words)}, {self.size or 'size'})."
                )
            if not np.isfinite(vectors).all():
                raise InputError(f"The encoder gave NaN or infinity for {words!r:.60}.")
        given = iter(found)
        return [next(given) if s else np.zeros((0, self.size), np.float32) for s in sentences]


Encoder = WordEncoder | ElmoEncoder | FunctionEncoder


@lru_cache(maxsize=1)
def load_encoder(
    settings: Encoding, device: str, trained: bool = True
) -> WordEncoder | ElmoEncoder:
    if is_elmo(settings.model):
        return ElmoEncoder(settings, vector_size(settings), device, trained)
    return WordEncoder(settings, device, trained)
