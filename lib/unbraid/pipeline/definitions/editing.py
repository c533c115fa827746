"""Stage: the swap test, on a splice, the role VAE and the published models."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from unbraid.definitions import splicing
from unbraid.definitions.batches import read_items
from unbraid.definitions.factors import Grouping, factor_values, resolve_grouping
from unbraid.definitions.measures.swaps import (
    CANDIDATES,
    Steering,
    draw_pairs,
    factor_words,
    judge_all,
    swapped_roles,
)
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.definitions.splicing import mend_articles, splice
from unbraid.definitions.vae import CVAE
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.vaes import Trained
from unbraid.runtime.progress import progress
from unbraid.runtime.store import fingerprint

SELF_WORDS = 60
_STEERING_ROWS = 20_000  # training definitions that a published model's edits are learnt from
_TUNING_SHARE = 0.2  # validation pairs for each test pair


class SwapTest:
    """Pairs of held-out definitions for each factor. Every model gets the same pairs."""

    def __init__(
        self, definitions: pd.DataFrame, grouping: Grouping, count: int, seed: int
    ) -> None:
        self.definitions, self.grouping = definitions, grouping
        self.parts = factor_words(definitions, grouping)
        drawn = {factor: draw_pairs(self.parts, factor, count, seed) for factor in grouping}
        self.pairs = {factor: pairs for factor, pairs in drawn.items() if len(pairs)}
        self.key = [digest(definitions), grouping, list(grouping), count, seed]

    def judged(self, factor: str, written: list[str], **columns: object) -> pd.DataFrame:
        """A row for each pair: its texts, and what the edit did. Every method gets "a" and "an"."""
        written = [*map(mend_articles, written)]
        pairs, texts = self.pairs[factor], self.definitions["text"].to_numpy()
        shown = {"source": texts[pairs[:, 0]], "donor": texts[pairs[:, 1]], "written": written}
        table = judge_all(self.parts, pairs, factor, written)
        return table.assign(factor=factor, **shown, **columns)

    def unedited(self, decode: Callable[[np.ndarray], list[str]]) -> list[pd.DataFrame]:
        """The baseline: each source decoded from its own code. `decode` takes row numbers."""
        rows = np.unique(np.concatenate([pairs[:, 0] for pairs in self.pairs.values()]))
        written = dict(zip(rows, decode(rows), strict=True))
        return [
            self.judged(factor, [written[row] for row in pairs[:, 0]], edit="none")
            for factor, pairs in self.pairs.items()
        ]


def swap_test(run: Run, corpus: Corpus, split: str = "test", share: float = 1) -> SwapTest:
    editing = run.settings.editing
    definitions = getattr(corpus.up_to(editing.test_words), split)
    count = max(2, round(share * editing.pairs))
    return SwapTest(definitions, resolve_grouping(editing.grouping), count, run.settings.seed)


def block_swaps(
    run: Run, test: SwapTest, trained: Trained[RoleVAE], labelled: bool = False
) -> pd.DataFrame:
    """The role VAE's swaps. If `labelled`, the labeller's roles stand in for its tagger's."""
    model = trained.model

    def codes(rows: np.ndarray) -> np.ndarray:
        return (model.encode_labelled if labelled else model.encode)(test.definitions.iloc[rows])

    def compute() -> pd.DataFrame:
        tables = test.unedited(lambda rows: model.decode(codes(rows)))
        for factor, pairs in test.pairs.items():
            edited = model.swap_codes(codes(pairs[:, 0]), codes(pairs[:, 1]), factor)
            tables.append(test.judged(factor, model.decode(edited), edit="swap"))
        return pd.concat(tables, ignore_index=True)

    inputs = {"model": trained.key, "test": test.key, "labelled": labelled}
    with progress("swapping roles", 1):
        return run.store.table("swaps", inputs, compute)


def spliced_swaps(test: SwapTest, model: RoleVAE | None = None) -> pd.DataFrame:
    """Cut and paste, of the labelled spans or else of those that the model's tagger finds."""
    texts = test.definitions
    spans = model.tagged(texts) if model else splicing.labelled(texts, test.grouping)
    tables = [
        test.judged(factor, [splice(spans[a], spans[b], factor) for a, b in pairs], edit="swap")
        for factor, pairs in test.pairs.items()
    ]
    return pd.concat(tables, ignore_index=True)


def self_swaps(run: Run, trained: Trained[RoleVAE], texts: pd.Series) -> pd.DataFrame:
    """Tidy rows: how many texts come back as they were, by copying and from the decoder."""
    model, own = trained.model, [text for text in texts if len(text.split()) <= SELF_WORDS]
    own = own[: run.settings.editing.pairs]

    def compute() -> pd.DataFrame:
        swaps = [model.edit("swap", own, own, factor) for factor in model.factors]
        made = np.any([[edit.made for edit in edits] for edits in swaps], axis=0)
        # An edit that was not made gives its text back too, which is no success.
        copied = [np.equal(edits, own) & made for edits in swaps]
        decoded = np.equal(model.reconstruct(own, max_pieces=4 * SELF_WORDS), own)
        shares = {"copied": np.all(copied, axis=0), "decoded": decoded}
        return means(pd.DataFrame(shares, dtype=float), definitions=len(own))

    inputs = {"model": trained.key, "texts": fingerprint(own)}
    return run.store.table("self_swaps", inputs, compute)


def steered_swaps(run: Run, corpus: Corpus, test: SwapTest, trained: Trained) -> pd.DataFrame:
    """A published model's swaps, each factor's by the method that did best on validation pairs."""
    model, grouping = trained.model, test.grouping
    train, tuning = (
        corpus.train.head(_STEERING_ROWS),
        swap_test(run, corpus, "valid", _TUNING_SHARE),
    )

    def compute() -> pd.DataFrame:
        contents = factor_values(train, grouping, "content", run.settings.scoring.min_count)
        steering = Steering(model.encode(train), factor_words(train, grouping), contents)
        codes = {each: model.encode(each.definitions) for each in (test, tuning)}
        roles = {each: [r or [] for _, r in read_items(each.definitions)] for each in codes}

        def attempt(on: SwapTest, factor: str, candidate: tuple[str, float]) -> pd.DataFrame:
            pairs, own = on.pairs[factor], roles[on]
            edited = steering.swap(codes[on], on.parts, pairs, factor, candidate)
            plans = [swapped_roles(own[a], own[b], grouping[factor]) for a, b in pairs]
            written = model.decode(edited, *([plans] if isinstance(model, CVAE) else []))
            return on.judged(factor, written, edit="swap", method="{} {:g}".format(*candidate))

        def merit(factor: str, candidate: tuple[str, float]) -> float:
            if factor not in tuning.pairs:
                return candidate == ("direction", 1.0)
            return attempt(tuning, factor, candidate)[["donor_words", "rest_kept"]].mean().prod()

        tables = test.unedited(lambda rows: model.reconstruct(test.definitions.iloc[rows]))
        for factor in test.pairs:
            merits = [merit(factor, candidate) for candidate in CANDIDATES]
            tables.append(attempt(test, factor, CANDIDATES[int(np.argmax(merits))]))
        return pd.concat(tables, ignore_index=True)

    inputs = {
        "model": trained.key,
        "test": test.key,
        "tuning": tuning.key,
        "train": [digest(train), run.settings.scoring.min_count],
    }
    with progress(f"steering {trained.name}", 1):
        return run.store.table("steered_swaps", inputs, compute)


def summary(swaps: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """Tidy rows: the mean of each measure, with its interval, by factor and edit."""
    groups = swaps.groupby(["factor", "edit"], sort=False)
    tables = [
        means(rows.select_dtypes("number"), factor=factor, edit=edit, pairs=len(rows))
        for (factor, edit), rows in groups
    ]
    return pd.concat(tables, ignore_index=True).assign(**columns)
