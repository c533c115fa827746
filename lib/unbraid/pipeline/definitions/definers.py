"""Stage: headword and definition pairs, and the definition models trained on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
from safetensors.torch import load_file
from torch import Tensor

from unbraid.corpora.glossaries import files_read
from unbraid.corpora.sentences import read_sentences
from unbraid.corpora.wikitext import read_wikitext
from unbraid.corpora.word_vectors import read_word_vectors
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.modelling.pairs import first_words, split_pairs
from unbraid.definitions.modelling.training import Defining, fresh_language_model
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import PairExamples, Vocabulary
from unbraid.definitions.modelling.word_models import WORD_MODELS, LanguageModel, SeededLSTM
from unbraid.definitions.pieces import load_pieces
from unbraid.pipeline.corpus import Corpus, digest, files_checksum, source_path
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Run
from unbraid.pipeline.training import stored_training
from unbraid.runtime.device import choose_device, seeded
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import remembered_checksum
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.models import WEIGHTS, Model, write_tensors
from unbraid.runtime.schedule import Training
from unbraid.runtime.store import Inputs
from unbraid.runtime.training import fit
from unbraid.settings.modelling import TEXTS, VECTORS
from unbraid.syntax import parses

_LONGEST_SENTENCE = 64  # words, in pretraining


@dataclass(frozen=True)
class Pairs:
    corpus: str
    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame

    @cached_property
    def keys(self) -> dict[str, str]:
        parts = {name: getattr(self, name) for name in ("train", "valid", "test")}
        return {name: fingerprint([digest(p), list(p["word"])]) for name, p in parts.items()}


def has_headwords(corpus: Corpus) -> bool:
    return any(terms is not None and len(terms) for terms in corpus.table["terms"])


def load_pairs(run: Run, corpus: Corpus, size: int | None = None) -> Pairs:
    """With `size` training pairs, or else `modelling.train_size`."""
    settings, table = run.settings.modelling, corpus.table
    pairs = split_pairs(table[table["text"].str.split().map(len) <= run.settings.data.max_words])
    train, valid, test = (pairs[pairs["split"] == name] for name in ("train", "valid", "test"))
    if min(part["key"].nunique() for part in (train, valid, test)) < 2:
        raise InputError(
            f"Definition modelling needs headwords in every split, and {corpus.name} has "
            f"{pairs['key'].nunique()} in all. Name their column with data.read.term_column, or "
            "leave notebook 06 out with --only."
        )
    train = train.iloc[: size or settings.train_size].reset_index(drop=True)
    held_out = first_words(valid, settings.valid_words), first_words(test, settings.test_words)
    return Pairs(corpus.name, train, *held_out)


def _trained(
    run: Run, inputs: Inputs, task: Callable[[], Defining], training: Training, label: str
) -> Path:
    """The model's folder in the store."""
    seed = run.settings.seed

    def train(folder: Path, checkpoint: Path) -> pd.DataFrame:
        with seeded(seed):
            work = task()
        model = work.model.to(choose_device(run.settings.device))
        history = fit(model, work, training, seed=seed, checkpoint=checkpoint, label=label)
        if isinstance(model, Model):
            model.save(folder, overwrite=True)
        else:  # a pretrained start, which is part of a model
            write_tensors(folder / WEIGHTS, model.state_dict())
        return history

    inputs = {**inputs, "training": training, "seed": seed}
    return stored_training(run, "definer", inputs, train).folder


def _kept(run: Run, folder: Path, corpus: str, variant: str | None = None) -> Any:
    """The stored model, with a copy in the run's folder."""
    model = load(folder, run.settings.device)
    parts = ["defining", model.kind, variant, corpus, f"seed{run.settings.seed}"]
    name = "-".join(filter(None, parts)).replace(" ", "_")
    model.save(run.folder / "models" / name, overwrite=True)
    return model


def _path(run: Run, name: str, known: tuple[str, ...]) -> Path:
    if name == "examples":
        return parses.EXAMPLES_FILE
    return source_path(run, name) if name in known else Path(name).expanduser()


class WordDefiners:
    """The published models of one corpus. They share a vocabulary, vectors and pretraining."""

    def __init__(self, run: Run, pairs: Pairs) -> None:
        self.run, self.pairs, self.settings = run, pairs, run.settings.modelling
        self.pieces, settings = load_pieces(self.settings.model.pretrained), self.settings
        self.vocabulary = Vocabulary.of(pairs.train["tokens"], settings.model.vocabulary_size)
        source = settings.pretraining.source
        self.text = _path(run, source, TEXTS) if source else None
        self.file = _path(run, settings.vectors, VECTORS) if settings.vectors else None
        for name, path in {"pretraining": self.text, "vectors": self.file}.items():
            if path:
                run.checksums[f"{name}_{path.name}"] = files_checksum(run, path)
        shared = "hidden_size", "embedding_size", "dropout", "vocabulary_size"
        self.inputs: dict[str, object] = {
            "language": settings.model.only(*shared),
            "data": [pairs.keys["train"], pairs.keys["valid"]],
            "pieces": self.pieces.checksum,
            "vectors": self.file and [remembered_checksum(self.file), settings.vector_limit],
            "text": self.text and [*map(remembered_checksum, files_read(self.text))],
            "pretraining": self.text and settings.pretraining.but(source=None),
        }

    @cached_property
    def vectors(self) -> WordVectors:
        size = self.settings.model.embedding_size
        if self.file is None:
            return WordVectors.of_pieces(self.pieces, size)
        found = read_word_vectors(self.file, self.settings.vector_limit)
        return WordVectors.of_file(self.pieces, size, *found)

    @cached_property
    def examples(self) -> list[PairExamples]:
        parts = self.pairs.train, self.pairs.valid
        return [PairExamples.of(part, self.vocabulary, self.vectors) for part in parts]

    def _fresh(self) -> LanguageModel:
        with seeded(self.run.settings.seed):
            parts = self.vocabulary, self.vectors, self.examples[0]
            return fresh_language_model(self.settings.model, *parts)

    def _sentences(self, path: Path) -> Iterator[list[str]]:
        source = str(self.settings.pretraining.source)
        found = read_wikitext(path) if source in TEXTS[:2] else read_sentences(path)
        if source == "wikitext_103" and path.suffix == ".parquet":
            found = chain(found, read_wikitext(source_path(self.run, "wikitext_103_rest")))
        short = (words for words in found if len(words) <= _LONGEST_SENTENCE)
        return islice(short, self.settings.pretraining.sentences)

    def _start(self) -> dict[str, Tensor]:
        """The weights that every model's language model starts from."""
        if (text := self.text) is None:
            return self._fresh().state_dict()

        def task() -> Defining:
            size, model = self.settings.model.embedding_size, self._fresh()
            train = PairExamples.of_text(self._sentences(text), self.vocabulary, size)
            if len(train.lengths) < 10:
                raise InputError(f"{text} has {len(train.lengths)} sentences: too few to pretrain.")
            return Defining(model, model, train, self.examples[1])

        training = self.settings.pretraining.training
        return load_file(_trained(self.run, self.inputs, task, training, "pretraining") / WEIGHTS)

    def trained(self, kind: str, variant: str | None = None, **changes: object) -> SeededLSTM:
        """`changes` replace settings under `modelling.model`, and `variant` names them."""
        settings, training = self.settings.model.but(**changes), self.settings.training

        def task() -> Defining:
            model = WORD_MODELS[kind](settings, self.vocabulary, self.vectors)
            model.language.load_state_dict(self._start())
            return Defining(model, model.loss, *self.examples)

        inputs = self.inputs | {"model": [kind, WORD_MODELS[kind], settings]}
        folder = _trained(self.run, inputs, task, training, f"training {kind}")
        return _kept(self.run, folder, self.pairs.corpus, variant)


def flan_definer(run: Run, pairs: Pairs) -> FlanDefiner:
    """Flan-T5, tuned on a sample of the training pairs. All of them serve as hints."""
    flan = run.settings.modelling.flan

    def task() -> Defining:
        model = FlanDefiner(flan.model, list(pairs.train["word"]), list(pairs.train["text"]))
        rows = pairs.train.sample(frac=1, random_state=0).iloc[: flan.train_size]
        train, valid = model.examples(rows, run.settings.seed), model.examples(pairs.valid)
        return Defining(model, model.loss, train, valid)

    inputs = {
        "model": [FlanDefiner, flan.model, model_identity(flan.model.pretrained)],
        "data": [pairs.keys["train"], pairs.keys["valid"]],
        "train_size": flan.train_size,
    }
    return _kept(run, _trained(run, inputs, task, flan.training, "tuning flan_t5"), pairs.corpus)
