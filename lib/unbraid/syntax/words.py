"""A sentence's words: which carry content, and what pieces a model reads them as."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd
import regex
import torch
from torch import Tensor

from unbraid.corpora.segments import any_words
from unbraid.corpora.text import visible
from unbraid.runtime.device import send
from unbraid.runtime.errors import InputError, checked_text
from unbraid.runtime.hub import pretrained

_CLOSED_CLASSES = """
a an the this that these those some any no every each either neither both all another such
i me my mine myself you your yours yourself yourselves he him his himself she her hers herself
it its itself we us our ours ourselves they them their theirs themselves there
someone somebody something anyone anybody anything everyone everybody everything nobody nothing none
who whom whose which what when where why how whoever whatever whichever whenever wherever
be am is are was were been being have has had having do does did
can cannot could may might must shall should will would ca wo not
and or but nor yet so if unless because although though while whilst whereas whether than as
about above across after against along amid among amongst around at before behind below beneath
beside besides between beyond by despite down during except for from in inside into like near of off
on onto out outside over per since through throughout till to toward towards under unlike until up
upon versus via with within without more most less least
"""
FUNCTION_WORDS = frozenset(_CLOSED_CLASSES.split())
FUNCTION_SHARE = 1 / 600  # of a text's words, that one of them must make up
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]+|(?!\p{Cased})\p{L}")
_KEYED = (Mapping, pd.DataFrame)

T = TypeVar("T")
Sentences = Iterable[str | Sequence[str]]  # each a string or a list of words; or one string
Content = Callable[[str], bool]  # whether a word carries content


def is_content(word: str) -> bool:
    """A word of two or more letters from an open class: no numeral, mark or function word."""
    return len(word) > 1 and word.isalpha() and word.lower() not in FUNCTION_WORDS


def is_lettered(word: str) -> bool:
    """No numeral, mark or initial. In a script without case, one character can be a word."""
    return bool(_LETTERS.fullmatch(word))


def frequent_words(sentences: Iterable[Sequence[str]]) -> frozenset[str]:
    """The function words of any language, near enough: its commonest, in lower case."""
    counts = Counter(word.lower() for word in chain.from_iterable(sentences))
    least = max(4, FUNCTION_SHARE * counts.total())
    return frozenset(word for word, count in counts.items() if count >= least)


def content_but(function_words: Iterable[str]) -> Content:
    closed = {word.lower() for word in function_words}
    return lambda word: is_lettered(word) and word.lower() not in closed


def listed(sentences: Iterable[T]) -> Iterable[T | str]:
    """One string is one sentence. What would be iterated over for its keys is refused."""
    if isinstance(sentences, _KEYED):
        raise InputError(
            f"Expected a list of sentences, not a {type(sentences).__name__}. Give the column or "
            "the values that hold them."
        )
    if not isinstance(sentences, Iterable):
        raise InputError(f"Expected sentences, not {sentences!r:.60}.")
    return [sentences] if isinstance(sentences, str) else sentences


def checked_sentences(sentences: Sentences) -> list[list[str]]:
    """`sentences` as lists of words. One string is one sentence."""
    found = []
    for number, sentence in enumerate(listed(sentences)):
        is_words = isinstance(sentence, Iterable) and not isinstance(sentence, _KEYED)
        words = any_words(checked_text(sentence)) if isinstance(sentence, str) else []
        words = list(sentence) if is_words and not isinstance(sentence, str) else words
        if not is_words or not all(isinstance(word, str) for word in words):
            raise InputError(
                f"Sentence {number} is {sentence!r:.60}. Each sentence should be a string or a "
                'list of words, as in [["Green", "ideas", "sleep", "."]].'
            )
        found.append([checked_text(str(word)) for word in words])
    return found


class WordPieces:
    """A model's tokenizer, applied a word at a time so that alignment cannot go wrong."""

    def __init__(self, name: str, first_position: int = 0) -> None:
        self.tokenizer = pretrained("AutoTokenizer", name, add_prefix_space=True)
        framed = self.tokenizer("word", return_special_tokens_mask=True)
        ids, special = framed["input_ids"], framed["special_tokens_mask"]
        self.opening, self.closing = (
            ids[: special.index(0)],
            ids[len(ids) - special[::-1].index(0) :],
        )
        positions = getattr(pretrained("AutoConfig", name), "max_position_embeddings", None) or -1
        positions = positions - first_position if positions > 0 else 512  # it may have no limit
        self.positions = min(positions, self.tokenizer.model_max_length)
        self.room = self.positions - len(self.opening) - len(self.closing)

    def split(self, sentences: Sequence[Sequence[str]]) -> list[list[list[int]]]:
        """The pieces of each word. One that has none, such as a zero-width space, is unknown."""
        words = list(dict.fromkeys(chain.from_iterable(sentences)))
        if not words:
            return [[] for _ in sentences]
        # Each is read after another word, since byte-level BPE knows a word's start by its space.
        shown = [visible(checked_text(word)).strip() for word in words]
        before, *found = self.tokenizer(
            ["a", *(f"a {word}".strip() for word in shown)],
            add_special_tokens=False,
            split_special_tokens=True,  # "[MASK]" in a sentence is text
            verbose=False,
        )["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        pieces = {
            word: ids[len(before) :] or unknown for word, ids in zip(words, found, strict=True)
        }
        return [[pieces[word] for word in sentence] for sentence in sentences]

    def inputs(self, sequences: Sequence[list[int]], device: torch.device) -> dict[str, Tensor]:
        """A padded batch of the sequences, each between the model's opening and closing marks."""
        framed = [self.opening + sequence + self.closing for sequence in sequences]
        lengths = np.array([len(ids) for ids in framed])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
        ids[mask] = list(chain.from_iterable(framed))
        return {"input_ids": send(ids, device), "attention_mask": send(mask.astype(int), device)}
