"""A vector for any word or phrase, and the nearest words by those vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from unbraid.definitions.pieces import Pieces
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import json_bytes, read_json

_ARRAYS, _WORDS = "vectors.safetensors", "vector_words.json"
_BRIDGE_WORDS = 30_000


class WordVectors:
    """A file's vector where there is one, and else the mean of the word's pieces in T5.

    `axes` and `offset` take T5's space to that of the vectors, whose values have unit variance.
    """

    def __init__(self, pieces: Pieces, arrays: dict[str, np.ndarray], words: list[str]) -> None:
        self.pieces, self.arrays, self.words = pieces, arrays, words
        self.rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def of_pieces(cls, pieces: Pieces, size: int) -> Self:
        centre, axes = (t.numpy() for t in pieces.whitening(torch.ones(len(pieces)), size))
        table = np.zeros((0, size), np.float16)
        return cls(pieces, {"axes": axes.copy(), "offset": -centre @ axes, "table": table}, [])

    @classmethod
    def of_file(cls, pieces: Pieces, size: int, words: list[str], vectors: np.ndarray) -> Self:
        """Wider vectors keep their leading components, and narrower ones are filled with zeros."""
        vectors = vectors - vectors.mean(0)
        if vectors.shape[1] > size:
            vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -size:]
        vectors = np.pad(vectors / (vectors.std() or 1), ((0, 0), (0, size - vectors.shape[1])))
        # Ridge regression, so that a word known only by its pieces lands among the others.
        means = _piece_means(pieces, words[:_BRIDGE_WORDS]).astype(np.float64)
        centre, targets = means.mean(0), vectors[:_BRIDGE_WORDS]
        gram = (means - centre).T @ (means - centre)
        ridge = (0.1 * gram.diagonal().mean() + 1e-6) * np.eye(len(gram))
        axes = np.linalg.solve(gram + ridge, (means - centre).T @ targets).astype(np.float32)
        offset = (targets.mean(0) - centre @ axes).astype(np.float32)
        return cls(pieces, {"axes": axes, "offset": offset, "table": vectors.astype("f2")}, words)

    def _row(self, word: str) -> int | None:
        forms = (word, word.lower(), word.capitalize())
        return next((self.rows[form] for form in forms if form in self.rows), None)

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        """(phrases, size). A phrase that the file lacks is the sum of its words over √n."""
        split = [phrase.replace("_", " ").split() or [""] for phrase in phrases]
        split = [["_".join(w)] if self._row("_".join(w)) is not None else w for w in split]
        distinct = list(dict.fromkeys(word for words in split for word in words))
        found = _piece_means(self.pieces, distinct) @ self.arrays["axes"] + self.arrays["offset"]
        # Averaging shortens a vector, which would make long words faint.
        found /= np.sqrt(np.square(found).mean(1, keepdims=True)) + 1e-6
        for place, row in enumerate(map(self._row, distinct)):
            if row is not None:
                found[place] = self.arrays["table"][row]
        places = {word: place for place, word in enumerate(distinct)}
        sums = [found[[places[w] for w in words]].sum(0) / len(words) ** 0.5 for words in split]
        return np.array(sums, dtype=np.float32).reshape(len(phrases), found.shape[1])

    def files(self) -> dict[str, bytes]:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        return {_ARRAYS: save(arrays), _WORDS: json_bytes(self.words)}

    @classmethod
    def load(cls, pieces: Pieces, folder: Path) -> Self:
        try:
            return cls(pieces, load_file(folder / _ARRAYS), read_json(folder / _WORDS))
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(
                f"{folder}: its word vectors are missing or damaged ({error})."
            ) from None


def _piece_means(pieces: Pieces, words: Sequence[str]) -> np.ndarray:
    split = [ids for ids, _ in pieces.split([[word] for word in words])]
    flat = torch.tensor([piece for ids in split for piece in ids], dtype=torch.long)
    starts = torch.tensor(np.cumsum([0, *map(len, split)])[:-1])
    return torch.nn.functional.embedding_bag(flat, pieces.table, starts).numpy()


class Glossary:
    """Training pairs, searched by the cosine between headwords."""

    def __init__(self, vectors: WordVectors, words: Sequence[str], texts: Sequence[str]) -> None:
        self.vectors, self.words, self.texts = vectors, list(words), list(texts)
        self.index = torch.nn.functional.normalize(torch.from_numpy(vectors(self.words)))

    def nearest(self, words: Sequence[str], count: int) -> list[list[int]]:
        """For each word, the rows of the `count` closest headwords, closest first."""
        count = min(count, len(self.words))
        parts = torch.from_numpy(self.vectors(words)).split(256)
        return [
            rows for part in parts for rows in (part @ self.index.T).topk(count).indices.tolist()
        ]
