"""Stage: the cost of writing definitions and parallel sentences, and of fitting the map."""

from functools import partial

import numpy as np
import pandas as pd

from unbraid.definitions.modelling.definer import Definer
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import Vocabulary
from unbraid.definitions.modelling.word_models import SeededLSTM
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.prompting.defining import define
from unbraid.definitions.prompting.writer import load_writer
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.definitions.definers import DEFINERS_VERSION
from unbraid.pipeline.definitions.prompted import PROMPTED_VERSION
from unbraid.pipeline.performance.benchmarks import cost, measured
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.distillation import MAPS_VERSION, Maps
from unbraid.pipeline.syntax.parallel import GENERATION_VERSION, SHARD_GROUPS, Group, seed_set
from unbraid.runtime.device import choose_device, seeded
from unbraid.runtime.hub import model_identity
from unbraid.runtime.store import fingerprint
from unbraid.syntax.parallel import load_rewriter
from unbraid.syntax.projections import Moments
from unbraid.syntax.triplets import train_map
from unbraid.syntax.variants import change, survival
from unbraid.syntax.vectors import Groups, Vectors

STEPS = 12  # about a definition's length


def defining_speed(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Words defined a second, in batches and one at a time. The weights do not matter to that."""
    settings, known = run.settings.modelling, corpus.train.head(5000)
    words = list(
        corpus.table["terms"].sample(run.settings.performance.define_words, random_state=0).str[0]
    )

    def in_batches(model: Definer, size: int) -> None:
        for first in range(0, len(words), size):
            model.define(words[first : first + size], max_pieces=STEPS)

    def build() -> pd.DataFrame:
        own, rows = settings.model, []
        vectors = WordVectors.of_pieces(load_pieces(own.pretrained), own.embedding_size)
        with seeded(run.settings.seed):
            lstm = SeededLSTM(
                own, Vocabulary.of(corpus.train["tokens"], own.vocabulary_size), vectors
            )
        flan = FlanDefiner(settings.flan.model, list(known["terms"].str[0]), list(known["text"]))
        for model in (lstm, flan):
            model.to(choose_device(run.settings.device)).define(words[:1], max_pieces=2)
            alone, batched = (
                len(words) / cost(partial(in_batches, model, n))[1]["seconds"]
                for n in (1, len(words))
            )
            rows.append([model.kind, alone, batched, batched / alone])
        return pd.DataFrame(
            rows, columns=["model", "words_per_second_alone", "words_per_second", "speedup"]
        )

    inputs = [words, digest(known), settings.model, settings.flan.model, DEFINERS_VERSION]
    return measured(run, "defining", inputs, build)


def prompting_speed(run: Run, corpus: Corpus) -> pd.DataFrame:
    """`unbraid.define` on half of `performance.define_words`, and a first call on one word."""
    settings, count = run.settings.defining.model, run.settings.performance.define_words // 2
    words = list(corpus.table["terms"].sample(count + 1, random_state=0).str[0])
    write = partial(define, device=run.settings.device, **settings.model_dump())

    def build() -> pd.DataFrame:
        first, costs = cost(partial(write, words[:1]))[1], cost(partial(write, words[1:]))[1]
        row = {"model": "define", "words_per_second": count / costs["seconds"]}
        row |= {"first_call_seconds": first["seconds"], "peak_memory_gb": costs["peak_memory_gb"]}
        load_writer.cache_clear()  # or its memory would count against the later stages
        return pd.DataFrame([row])

    return measured(run, "prompting", [words, settings, PROMPTED_VERSION], build)


def rewriting_speed(run: Run) -> pd.DataFrame:
    """A row for each way of writing the same seeds' variants with the same model."""
    syntax, seeds = run.settings.syntax, seed_set(run).head(run.settings.performance.rewrite_seeds)
    count, tags = len(seeds.sentences), seeds.tags

    def build() -> pd.DataFrame:
        rewriter = load_rewriter(syntax.generation.model, run.settings.device)
        allowed = rewriter.allowed(seeds.lexicon)

        def write(mode: str, at_once: int) -> list[Group]:
            settings, groups = syntax.generation.but(mode=mode), []
            for first in range(0, count, at_once):
                rows = slice(first, first + at_once)
                sentences = seeds.sentences[rows]
                drafts = rewriter.rewrite(
                    sentences, settings, 0, tags and tags[rows], allowed, first
                )
                groups += [
                    [s, *(d.words for d in g)] for s, g in zip(sentences, drafts, strict=True)
                ]
            return groups

        rewriter.rewrite(seeds.sentences[:1], syntax.generation, 0)  # pages the weights in
        rows = {}
        for name, mode, at_once in (("baseline", "published", 1), ("fast", "fast", count)):
            groups, costs = cost(partial(write, mode, at_once))
            rows[name] = {"seeds_per_second": count / costs["seconds"], **costs}
            rows[name]["content_words_changed"] = change(groups)["content_words_changed"]
            rows[name] |= survival(groups) if syntax.reparse else {}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    inputs = [
        fingerprint([seeds.sentences, tags, seeds.lexicon]),
        [syntax.generation, model_identity(syntax.generation.model), GENERATION_VERSION],
        syntax.reparse > 0,
    ]
    return measured(run, "rewriting", inputs, build)


def _repeated(groups: Groups, count: int) -> Groups:
    """`count` groups, stored as if each were new: the shards are listed again and again."""
    times, rows = -(-count // len(groups)), len(groups.vectors)
    starts = (np.arange(times)[:, None] * rows + groups.starts).ravel()
    vectors, lengths = Vectors(groups.vectors.shards * times), np.tile(groups.lengths, times)
    return Groups(vectors, starts, lengths, groups.content * times, groups.siblings)[:count]


def distillation_memory(run: Run) -> pd.DataFrame:
    """The cost of fitting the map from stored vectors, on some groups and on ten times as many."""
    maps, settings = Maps(run, seed_set(run).head(SHARD_GROUPS)), run.settings.syntax.triplets
    settings = settings.but(training=settings.training.but(epochs=1))
    counts = [times * run.settings.performance.fit_groups for times in (1, 10)]

    def fit(count: int) -> None:
        train = _repeated(maps.train, count)
        train_map(train, maps.valid, Moments.of(train), settings, device=run.settings.device)

    def build() -> pd.DataFrame:
        rows = [{"model": "distilled", "seeds": n, **cost(partial(fit, n))[1]} for n in counts]
        return pd.DataFrame(rows)

    return measured(run, "distillation", [maps.inputs, settings, counts, MAPS_VERSION], build)
