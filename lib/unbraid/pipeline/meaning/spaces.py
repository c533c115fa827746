"""Stage: the meaning map, and the other ways to turn a sentence into a vector."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline

from unbraid.corpora.segments import any_words
from unbraid.pipeline.meaning.pairs import Pairs
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import RAW, Fits, Map, Maps, identity
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.treebanks import stored_vectors
from unbraid.runtime.errors import InputError
from unbraid.runtime.sentence_encoder import SentenceEncoder
from unbraid.syntax.encoder import vector_size
from unbraid.syntax.meaning_map import MeaningMap, piece_rarity, pool
from unbraid.syntax.vectors import Groups, Vectors, write_vectors
from unbraid.syntax.words import WordPieces

Encode = Callable[[Sequence[str]], np.ndarray]  # (texts, size); or a sparse matrix


def meaning_layers(run: Run) -> Run:
    """The run, with stages reading the encoder and layers of `meaning.encoding`."""
    return run.but({"syntax.encoding": run.settings.meaning.encoding.model_dump()})


class MeaningMaps(Fits):
    """A group is two definitions, and has one position: a definition's pooled vector."""

    def __init__(self, run: Run, pairs: Pairs) -> None:
        run, settings = meaning_layers(run), run.settings.meaning
        if (width := vector_size(settings.encoding)) < max(settings.triplets.size, *settings.sizes):
            raise InputError(f"A size under 'meaning' is more than the encoder's {width}.")
        if settings.triplets.unit != "words":
            raise InputError("'meaning.triplets.unit' must be words: a sentence is one vector.")
        self.run, self.pieces = run, WordPieces(settings.encoding.model)
        self.texts = list(chain.from_iterable(pairs.train[["text", "other"]].to_numpy()))
        self.rarity = piece_rarity(self.pieces, [*map(any_words, self.texts)])
        self._terms = [[term] for term in pairs.train["term"]]
        super().__init__(run, self._groups(self.rarity), settings.triplets)

    def _groups(self, rarity: np.ndarray | None) -> Groups:
        return Groups.of(self._pooled(self.texts, rarity), self._terms, siblings=2)

    def _pooled(self, texts: Sequence[str], rarity: np.ndarray | None) -> Vectors:
        sentences = [*map(any_words, texts)]
        stored = stored_vectors(self.run, sentences)

        def build(folder: Path) -> None:
            starts, rows = np.cumsum([0, *map(len, sentences)]), []
            for start, pieces in zip(starts, self.pieces.split(sentences), strict=False):
                rows.append(pool(stored.take(start + np.arange(len(pieces))), pieces, rarity))
            write_vectors(folder / "vectors.npy", [np.stack(rows)])

        weights = None if rarity is None else sha256(rarity.tobytes()).hexdigest()
        inputs = {"vectors": identity(stored), "rarity": weights}
        folder = self.run.store.folder("pooled", inputs, build)
        return Vectors([folder / "vectors.npy"])

    def encoder(self, f: Map, weighted: bool = True) -> Encode:
        return lambda texts: self._pooled(texts, self.rarity if weighted else None).read(f.matrix)

    def candidates(self) -> dict[str, dict[str, Encode]]:
        """Each method's encoders, by what dev is to choose between. All read the same layers."""
        run, settings = self.run, self.run.settings.meaning
        layers, width = settings.encoding.layers, len(self.moments.mean)
        one = np.eye(width // len(layers), dtype=np.float32)
        bare = {"layers joined": RAW, "layers averaged": Map("", np.tile(one, (len(layers), 1)))}
        unweighted = Fits(run, self._groups(None), settings.triplets)

        def sized(fits: Fits, name: str) -> dict[str, Map]:
            return {f"{size} dimensions": fits.closed_form(name, size) for size in settings.sizes}

        plain = {"raw": bare, "lda, plain mean": sized(unweighted, "lda")}
        found = {"weighted": bare} | {
            name: sized(self, name) for name in ("pca", "whitened", "lda")
        }
        found["triplets"] = {"from LDA": self.distilled(), "random start": self.random_start()}

        structure = Maps(run, seed_set(run).head(settings.seeds)).closed_form("lda").matrix
        assert structure is not None
        erased = {"structure projected out": False, "structure erased (LEACE)": True}
        for name, leace in erased.items():
            matrix = self.moments.centring(self.moments.erasing(structure, leace))
            found[name] = {"": Map(name, matrix)}
        found["structure alone"] = {"": Map("structure", structure)}

        encoders = {
            method: {choice: self.encoder(f, method in found) for choice, f in maps.items()}
            for method, maps in (plain | found).items()
        }
        encoders["tf-idf"] = {
            "words": self._tf_idf(),
            "characters": self._tf_idf(analyzer="char_wb", ngram_range=(3, 4)),
        }
        if settings.ceiling:
            encoders["supervised"] = {"": SentenceEncoder(settings.ceiling, run.settings.device)}
        return encoders

    def _tf_idf(self, **options: object) -> Encode:
        """Hashed, so that a word which the dictionaries lack still counts, as a rare one."""
        counts = HashingVectorizer(alternate_sign=False, norm=None, **options)
        return make_pipeline(counts, TfidfTransformer(sublinear_tf=True)).fit(self.texts).transform

    def save(self) -> Path:
        """Write the triplet map to the run's folder, for `unbraid.load`."""
        matrix = self.distilled().matrix
        assert matrix is not None
        folder = self.run.folder / "models" / f"meaning_map-seed{self.run.settings.seed}"
        MeaningMap(self.run.settings.meaning.encoding, matrix, self.rarity).save(
            folder, overwrite=True
        )
        return folder
