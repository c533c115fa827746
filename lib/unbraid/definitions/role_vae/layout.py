"""Where each piece of a definition goes in the code, once its words have their factors.

A block is a queue of slots. Each span takes one slot for its place in the definition, one for
each of its pieces, and then leaves one empty. The last block holds the words of no factor.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from unbraid.definitions.pieces import END

# A place counts spans from the first factor's, as far as these. Beyond them lie one more place
# for an opening article and one for a closing stop, which should stay outermost after an edit.
BEFORE, AFTER = 3, 6
PLACES = BEFORE + AFTER + 3
HEAD_PLACE = BEFORE + 1


class Word(NamedTuple):
    pieces: list[int]
    stops: list[int]  # the pieces of its closing punctuation


class Span(NamedTuple):
    block: int
    pieces: list[int]


class Layout(NamedTuple):
    """One definition. The symbols `vocabulary + k` open a span of block k."""

    symbols: np.ndarray  # (steps,) what the decoder writes, with the end mark
    blocks: np.ndarray  # (steps,) the block being read before each step; `count` at the start
    cursors: np.ndarray  # (steps, count) slots of each block read before each step
    filled: np.ndarray  # (filled, 3) block, slot, and a piece or `vocabulary + place`


def find_spans(words: Sequence[Word], blocks: Sequence[int], rest: int) -> list[Span]:
    """Runs of one block. Punctuation that ends a span belongs to the sentence, in block `rest`."""
    runs = []
    for word, block, following in zip(words, blocks, [*blocks[1:], rest], strict=False):
        runs += [(block, piece) for piece in word.pieces]
        runs += [(block if following == block else rest, piece) for piece in word.stops]
    return [Span(block, [p for _, p in run]) for block, run in groupby(runs, key=itemgetter(0))]


def written_spans(symbols: Sequence[int], vocabulary: int) -> list[Span]:
    """The spans of what the decoder wrote."""
    spans = []
    for symbol in symbols:
        if symbol >= vocabulary:
            spans.append(Span(symbol - vocabulary, []))
        else:
            spans[-1].pieces.append(symbol)
    return spans


def places(spans: Sequence[Span], rest: int) -> list[int]:
    blocks = [span.block for span in spans]
    head = blocks.index(min(blocks)) if blocks else 0
    found = [HEAD_PLACE + max(-BEFORE, min(AFTER, i - head)) for i in range(len(spans))]
    for end, place in ((-1, PLACES - 1), (0, 0)):
        if blocks and blocks[end] == rest:
            found[end] = place
    return found


def lay_out(spans: Sequence[Span], count: int, vocabulary: int, placed: bool = True) -> Layout:
    """The decoder's path through `count` blocks, and what it finds in them."""
    cursor, current = [0] * count, count
    steps, filled = [], []
    for (block, pieces), place in zip(spans, places(spans, count - 1), strict=True):
        steps.append((vocabulary + block, current, *cursor))
        if current < count:
            cursor[current] += 1  # the empty slot that ended the span before
        current = block
        filled.append((block, cursor[block], vocabulary + (place if placed else HEAD_PLACE)))
        cursor[block] += 1
        for piece in pieces:
            steps.append((piece, current, *cursor))
            filled.append((block, cursor[block], piece))
            cursor[block] += 1
    table = np.array([*steps, (END, current, *cursor)], dtype=np.int32)
    return Layout(table[:, 0], table[:, 1], table[:, 2:], np.array(filled, np.int32).reshape(-1, 3))
