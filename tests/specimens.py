"""An untrained model of every kind with data to train it on, made with no download."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import nn

from unbraid.definitions import shipped
from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.modelling.flan import INDEX_SIZE, FlanDefiner
from unbraid.definitions.modelling.training import Defining
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import PairExamples, Vocabulary
from unbraid.definitions.modelling.word_models import WORD_MODELS
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.definitions.role_vae.training import SortedAutoencoding
from unbraid.definitions.roles import ROLES
from unbraid.definitions.settings import (
    FlanSettings,
    RoleVAESettings,
    VAESettings,
    WordModelSettings,
)
from unbraid.definitions.vae_training import Autoencoding, untrained_vae
from unbraid.runtime.device import seeded
from unbraid.runtime.training import Task
from unbraid.syntax import parses
from unbraid.syntax.parser import Parser, Parsing, Treebank, Tuning
from unbraid.syntax.projections import Moments
from unbraid.syntax.settings import ParserSettings, Triplets
from unbraid.syntax.triplets import Distillation, LinearMap
from unbraid.syntax.vectors import Groups, Vectors, write_vectors

_VAES = {
    "vae": ("vae", {}),
    "vae_full_softmax": ("vae", {"softmax": "full"}),
    "dsr_vae": ("dsr_vae", {}),
    "dsr_vae_separate": ("dsr_vae", {"posterior": "separate"}),
    "cvae": ("cvae", {}),
}
_WORD_MODELS = {"lstm_definer": "lstm", "vae_definer": "vae", "dsr_vae_definer": "dsr_vae"}
VAES = [*_VAES, "role_vae"]
DEFINERS = [*_WORD_MODELS, "flan_definer"]
TRAINED = [*VAES, *DEFINERS, "map", "parser"]


class Specimens:
    """Models at their default widths, or `small` ones. Their files go in `folder`.

    A random T5 and a random BERT of two layers stand in for the pretrained ones.
    """

    def __init__(self, folder: Path, small: bool = False) -> None:
        self.folder, self.small = folder, small
        self.t5, self.bert = str(folder / "t5"), str(folder / "bert")
        self.batch_size, count = (8, 16) if small else (64, 256)
        self.corpus = shipped.wordnet().sample(3000 if small else 60_000, random_state=0)
        rows = self.corpus[self.corpus["tokens"].map(len) <= (8 if small else 24)].head(count)
        self.rows = rows.assign(word=[terms[0] for terms in rows["terms"]])
        self.parts = self.rows, self.rows.head(16)  # to train and to validate on
        self.trees = parses.examples()[:count]
        transformers.logging.disable_progress_bar()
        with seeded(0):
            self._write_t5()
            self._write_bert()

    def _write_t5(self) -> None:
        size, width = (7000, INDEX_SIZE) if self.small else (32_128, 512)
        marks = ["<pad>", "</s>", "<unk>", *(f"<extra_id_{i}>" for i in range(len(ROLES)))]
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.decoder = decoders.Metaspace()
        trainer = trainers.BpeTrainer(vocab_size=size, special_tokens=marks, show_progress=False)
        tokenizer.train_from_iterator(self.corpus["text"], trainer)
        shape = {"num_layers": 2} | self._narrow(d_kv=4, d_ff=16)
        config = transformers.T5Config(
            vocab_size=size, d_model=width, decoder_start_token_id=0, **shape
        )
        transformers.T5ForConditionalGeneration(config).save_pretrained(self.t5)
        tokenizer.save(f"{self.t5}/tokenizer.json")

    def _write_bert(self) -> None:
        seen = Vocabulary.of(self.corpus["tokens"], 30_000).numbers
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *seen]
        transformers.BertTokenizer({w: i for i, w in enumerate(words)}).save_pretrained(self.bert)
        shape = {"num_hidden_layers": 2} | self._narrow(hidden_size=24, intermediate_size=16)
        config = transformers.BertConfig(vocab_size=len(words), **shape)
        transformers.BertForMaskedLM(config).save_pretrained(self.bert)

    def _narrow(self, **sizes: int) -> dict[str, Any]:
        return sizes if self.small else {}

    def build(self, kind: str) -> tuple[nn.Module, Task]:
        """A model of `TRAINED` on the CPU, with the same weights every time, and its task."""
        with seeded(0):
            if kind in VAES:
                return self._vae(kind)
            if kind in DEFINERS:
                return self._definer(kind)
            return {"map": self._map, "parser": self._parser}[kind]()

    def _vae(self, kind: str) -> tuple[nn.Module, Task]:
        shared = {"pretrained": self.t5} | self._narrow(embedding_size=16, hidden_size=32)
        if kind == "role_vae":
            blocks = RoleVAESettings(**shared, **self._narrow(tagger_size=8))
            sorter = RoleVAE(blocks, GROUPINGS["1"], [40] * 8)
            return sorter, SortedAutoencoding(sorter, *map(sorter.examples, self.parts))
        name, changes = _VAES[kind]
        model = untrained_vae(name, VAESettings(**shared, **changes), device="cpu")
        task = Autoencoding(model, *self.parts)
        # Zipf's law in place of these few rows' counts, so that they reach every cluster.
        model.softmax.adapt(1e6 / torch.arange(1, len(model.pieces) + 1))
        return model, task

    def _definer(self, kind: str) -> tuple[nn.Module, Task]:
        if kind == "flan_definer":
            known = list(self.rows["word"]), list(self.rows["text"])
            flan = FlanDefiner(FlanSettings(pretrained=self.t5), *known)
            return flan, Defining(flan, flan.loss, *map(flan.examples, self.parts))
        sizes = self._narrow(embedding_size=16, hidden_size=32)
        settings = WordModelSettings(pretrained=self.t5, **sizes)
        vocabulary = Vocabulary.of(self.corpus["tokens"], settings.vocabulary_size)
        vectors = WordVectors.of_pieces(load_pieces(self.t5), settings.embedding_size)
        model = WORD_MODELS[_WORD_MODELS[kind]](settings, vocabulary, vectors)
        examples = (PairExamples.of(part, vocabulary, vectors) for part in self.parts)
        return model, Defining(model, model.loss, *examples)

    def _vectors(self) -> list[np.ndarray]:
        """Noise in place of the encoder's vectors: (words, size) for each tree."""
        rng, size = np.random.default_rng(0), 8 if self.small else 1536
        return [rng.standard_normal((len(tree.words), size), np.float32) for tree in self.trees]

    def _map(self) -> tuple[nn.Module, Task]:
        shard, settings = self.folder / "shard.npy", Triplets(**self._narrow(size=4))
        siblings = [each for seed in self._vectors() for each in (seed, seed + seed[:, ::-1])]
        write_vectors(shard, siblings)
        groups = Groups.of(Vectors([shard]), [tree.words for tree in self.trees], siblings=2)
        model = LinearMap(Moments.of(groups), settings)
        return model, Distillation(model, groups, groups, settings)

    def _parser(self) -> tuple[nn.Module, Task]:
        bank = Treebank(self.trees, self._vectors())
        settings = ParserSettings(**self._narrow(layers=1, hidden_size=8, label_size=8))
        model = Parser(bank, settings, Tuning(0.02, 0.1), None)
        return model, Parsing(model, bank, bank.subset(range(16)))
