"""Stage: what `distil` and `search` cost a user."""

from functools import partial

import numpy as np
import pandas as pd

from unbraid.pipeline.performance.benchmarks import cost, measured
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.languages import DISTIL_VERSION, quiet_distil
from unbraid.pipeline.syntax.parallel import seed_set
from unbraid.runtime.store import fingerprint
from unbraid.syntax.encoder import load_encoder, vector_size
from unbraid.syntax.indexing import INDEX_VERSION, index_in_memory
from unbraid.syntax.parallel import load_rewriter
from unbraid.syntax.search import Index
from unbraid.syntax.syntax_map import SyntaxMap

_QUERIES = 10


def distilling_speed(run: Run) -> pd.DataFrame:
    """One call of `distil` on seed sentences, the loading of its models included."""
    encoder, text = run.settings.in_use.encoder, seed_set(run).sentences
    text = text[: run.settings.in_use.sentences]

    def build() -> pd.DataFrame:
        load_encoder.cache_clear()
        load_rewriter.cache_clear()
        costs = cost(partial(quiet_distil, run, text, encoder))[1]
        sizes = {"sentences": len(text), "words": sum(map(len, text))}
        return pd.DataFrame([{"model": "distil", **sizes, **costs}])

    return measured(run, "distil", [fingerprint(text), encoder, DISTIL_VERSION], build)


def _repeated(index: Index, times: int) -> Index:
    """Each sentence so many times, stored as if each were new."""
    ends = np.unique(index.lengths, return_counts=True)
    blocks = np.split(index.vectors, np.multiply(*ends).cumsum()[:-1])
    vectors = np.concatenate([np.tile(block, (times, 1)) for block in blocks])
    return Index(pd.concat([index.sentences] * times), vectors, index.transform)


def search_growth(run: Run) -> pd.DataFrame:
    """Seconds a query, on an index of some sentences and of ten and a hundred times as many."""
    syntax, count = run.settings.syntax, run.settings.performance.searched
    sentences = seed_set(run).sentences[: count + _QUERIES]
    queries, corpus = sentences[:_QUERIES], sentences[_QUERIES:]

    def build() -> pd.DataFrame:
        shape = vector_size(syntax.encoding), syntax.triplets.size
        model = SyntaxMap(syntax.encoding, np.random.default_rng(0).normal(size=shape))
        model.transform(queries)  # pages the weights in
        small, indexing = cost(partial(index_in_memory, corpus, model.transform))
        rows = []
        for times in (1, 10, 100):
            index = _repeated(small, times)
            costs = cost(partial(index.search, queries))[1]
            row = {"model": "search", "sentences": len(index), "words": len(index.vectors)}
            row["seconds_to_index"] = times * indexing["seconds"]
            row["seconds_a_query"] = costs["seconds"] / len(queries)
            row["index_gb"] = index.vectors.nbytes / 1e9
            rows.append(row | {"peak_memory_gb": costs["peak_memory_gb"]})
        return pd.DataFrame(rows)

    inputs = [fingerprint(sentences), syntax.encoding, syntax.triplets.size, INDEX_VERSION]
    return measured(run, "search", inputs, build)
