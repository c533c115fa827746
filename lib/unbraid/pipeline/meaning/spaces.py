"""Stage: the meaning map, and the other ways to turn a sentence into a vector."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline

from unbraid.corpora.segments import any_words
from unbraid.pipeline.meaning.pairs import Pairs
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import RAW, Fits, Map, Maps
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.pipeline.syntax.treebanks import stored_vectors
from unbraid.runtime.errors import InputError
from unbraid.runtime.sentence_encoder import SentenceEncoder
from unbraid.syntax.encoder import vector_size
from unbraid.syntax.meaning_map import MeaningMap
from unbraid.syntax.vectors import Groups

Encode = Callable[[Sequence[str]], np.ndarray]  # (texts, size); or a sparse matrix


def meaning_layers(run: Run) -> Run:
    """The run, with stages reading the encoder and layers of `meaning.encoding`."""
    return run.but({"syntax.encoding": run.settings.meaning.encoding.model_dump()})


def sentence_vectors(run: Run, f: Map, texts: Sequence[str]) -> np.ndarray:
    return stored_vectors(run, [*map(any_words, texts)], pooled=True).read(f.matrix)


class MeaningMaps(Fits):
    """A group is two definitions, and has one position: the mean of a definition's vectors."""

    def __init__(self, run: Run, pairs: Pairs) -> None:
        run, settings = meaning_layers(run), run.settings.meaning
        if (width := vector_size(settings.encoding)) < max(settings.triplets.size, *settings.sizes):
            raise InputError(f"A size under 'meaning' is more than the encoder's {width}.")
        if settings.triplets.unit != "words":
            raise InputError("'meaning.triplets.unit' must be words: a sentence is one vector.")
        self.texts = list(chain.from_iterable(pairs.train[["text", "other"]].to_numpy()))
        vectors = stored_vectors(run, [*map(any_words, self.texts)], pooled=True)
        groups = Groups.of(vectors, [[term] for term in pairs.train["term"]], siblings=2)
        super().__init__(run, groups, settings.triplets)

    def encoder(self, f: Map) -> Encode:
        return partial(sentence_vectors, self.run, f)

    def candidates(self) -> dict[str, dict[str, Encode]]:
        """Each method's encoders, by what dev is to choose between. All read the same vectors."""
        run, settings = self.run, self.run.settings.meaning
        layers, width = len(settings.encoding.layers), len(self.moments.mean)
        averaged = Map("averaged", np.tile(np.eye(width // layers, dtype=np.float32), (layers, 1)))
        found = {"raw": {"layers joined": RAW, "layers averaged": averaged}}
        for name in ("pca", "whitened", "lda"):
            found[name] = {f"{n} dimensions": self.closed_form(name, n) for n in settings.sizes}
        found["triplets"] = {"from LDA": self.distilled(), "random start": self.random_start()}

        structure = Maps(run, seed_set(run).head(settings.seeds)).closed_form("lda").matrix
        assert structure is not None
        erased = {"structure projected out": False, "structure erased (LEACE)": True}
        for name, leace in erased.items():
            matrix = self.moments.centring(self.moments.erasing(structure, leace))
            found[name] = {"": Map(name, matrix)}
        found["structure alone"] = {"": Map("structure", structure)}

        encoders = {
            method: {choice: self.encoder(f) for choice, f in maps.items()}
            for method, maps in found.items()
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
        MeaningMap(self.run.settings.meaning.encoding, matrix).save(folder)
        return folder
