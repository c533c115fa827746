"""The distilled map, together with the encoder whose vectors it takes."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import model_identity
from unbraid.runtime.models import Model, Saved
from unbraid.syntax.encoder import FunctionEncoder, WordVectors, load_encoder
from unbraid.syntax.settings import CutEncoding, Encoding
from unbraid.syntax.words import Sentences, checked_sentences

if TYPE_CHECKING:
    from unbraid.syntax.finding import Examples
    from unbraid.syntax.indexing import Corpus
    from unbraid.syntax.search import Index, Transform

OF_A_FUNCTION = Encoding(model="<function>", layers=(0,))
FAMILY = "syntax_map"
_SENTENCES_AT_ONCE = 500


def saved_encoding(config: Saved) -> Encoding:
    found = Encoding.checked(config.get("encoding"))
    is_whole = config.get("whole_model") or found == OF_A_FUNCTION
    return found if is_whole else CutEncoding(**dict(found))


class SyntaxMap(Model):
    """f(v) = v @ matrix. The encoder is loaded on first use, on the matrix's device."""

    family = kind = FAMILY
    version = 1
    matrix: Tensor
    pooled = False  # whether `search` compares one vector a sentence

    def __init__(self, encoding: Encoding, matrix: np.ndarray) -> None:
        super().__init__()
        self.encoding = encoding
        self.register_buffer("matrix", torch.tensor(matrix, dtype=torch.float32))
        self.function: WordVectors | None = None  # the encoder, if that is a caller's function
        self.report = pd.DataFrame()  # from `distil`: how it does on held-out groups
        self._last: tuple[object, Index] | None = None

    def embed(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence, the encoder's vectors before the map, (words, encoder size)."""
        sentences = checked_sentences(sentences)
        if self.function:
            found = FunctionEncoder(self.function, len(self.matrix)).embed(sentences)
        elif self.encoding == OF_A_FUNCTION:
            raise InputError(
                "This map's encoder was a Python function, which a saved model does not hold. "
                "Give it again: `model.function = encode`."
            )
        else:
            found = load_encoder(self.encoding, str(self.matrix.device)).embed(sentences)
        if found and found[0].shape[1] != len(self.matrix):
            raise InputError(
                f"The map takes {len(self.matrix)} dimensions, but '{self.encoding.model}' now "
                f"gives {found[0].shape[1]}."
            )
        return found

    def transform(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence, the distilled vectors, (words, size)."""
        sentences, matrix = checked_sentences(sentences), self.matrix.cpu().numpy()
        return [
            vectors @ matrix
            for start in range(0, len(sentences), _SENTENCES_AT_ONCE)
            for vectors in self.embed(sentences[start : start + _SENTENCES_AT_ONCE])
        ]

    def _indexed(self) -> "Transform":
        return self.transform

    def index(self, corpus: "Corpus", **reading: object) -> "Index":
        """A corpus, encoded once. A file's index is kept in the store, and the last in memory."""
        from unbraid.syntax import indexing  # the file readers, which encoding alone does not need

        text = indexing.settled(corpus, **reading)
        is_named = self.function is None and self.encoding != OF_A_FUNCTION
        encoder = (
            [self.encoding, model_identity(self.encoding.model)] if is_named else self.function
        )
        weights = b"".join(each.cpu().numpy().tobytes() for each in self.buffers())
        own = [sha256(weights).hexdigest(), encoder]
        key = [own, indexing.corpus_key(text)]
        if self._last is None or self._last[0] != key:
            if is_named and isinstance(text, indexing.TextFile):
                self._last = key, indexing.stored_index(text, self._indexed(), own, self.pooled)
            else:
                self._last = key, indexing.index_in_memory(text, self._indexed(), self.pooled)
        return self._last[1]

    def search(
        self, queries: Sentences, corpus: "Corpus", k: int = 5, **reading: object
    ) -> pd.DataFrame:
        """The `k` sentences of a file or list that are built most like each query.

        With "*word*" in a query, those with a word that plays the most similar part. `reading`
        has the options of a file, such as `text_column`.
        """
        from unbraid.syntax.search import checked_queries

        asked = checked_queries(queries, k)  # before the long wait for an index
        return self.index(corpus, **reading).search(asked, k)

    def find(
        self,
        examples: "Examples",
        corpus: "Corpus",
        unlike: "Examples" = (),
        k: int = 20,
        **reading: object,
    ) -> pd.DataFrame:
        """The `k` words of a file or list that play the part of each example's "*word*".

        `unlike` has counter-examples. Either may be a table of earlier hits, with yes or no in a
        column `correct`. The columns are rank, index, position, word, score, text and, of a
        file, line.
        """
        from unbraid.syntax import finding, search

        if self.pooled:
            raise InputError(f"`find` takes a syntax map, not a {self.kind}.")
        search.check_count(k)
        right, wrong = finding.labelled(examples, unlike)  # before the long wait for an index
        return finding.find(self.index(corpus, **reading), right, wrong, k)

    def config(self) -> Saved:
        saved = {"encoding": self.encoding.model_dump(mode="json"), "shape": [*self.matrix.shape]}
        is_plain = isinstance(self.encoding, CutEncoding) or self.encoding == OF_A_FUNCTION
        return saved if is_plain else saved | {"whole_model": True}

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "SyntaxMap":
        return cls(saved_encoding(config), np.zeros(config.get("shape", 0)))
