"""Stage: disentanglement scores of a model's codes, and of the controls."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from unbraid.definitions.batches import shuffled_roles
from unbraid.definitions.factors import factor_values, role_counts
from unbraid.definitions.latent import LatentModel
from unbraid.definitions.vae_training import Autoencoding, earlier_models, untrained_vae
from unbraid.metrics import METRICS_VERSION, score
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.run import Run
from unbraid.pipeline.vaes import Recipe, Trained
from unbraid.runtime.errors import InputError
from unbraid.runtime.store import fingerprint


def held_out_factors(run: Run, corpus: Corpus) -> pd.DataFrame:
    """The factors' values in the test definitions."""
    scoring = run.settings.scoring
    return factor_values(corpus.test, scoring.grouping, scoring.reading, scoring.min_count)


def code_scores(
    run: Run, corpus: Corpus, source: object, codes: Callable[[], np.ndarray]
) -> pd.DataFrame:
    """Tidy scores of any codes of the test definitions, stored under `source`."""
    scoring, factors = run.settings.scoring, held_out_factors(run, corpus)
    inputs = {
        "codes": source,
        "test": digest(corpus.test),
        "factors": fingerprint(factors.to_dict("list")),
        "protocol": scoring.protocol,
        "seed": run.settings.seed,
        "metrics": METRICS_VERSION,
    }

    def compute() -> pd.DataFrame:
        try:
            found = score(codes(), factors, run.settings.seed, protocol=scoring.protocol)
        except InputError as error:
            raise InputError(
                f"The {len(factors):,} test definitions cannot be scored. {error} For a small "
                "corpus, raise data.test_share or lower scoring.min_count and "
                "scoring.protocol.min_support."
            ) from None
        return found.reset_index()

    table = run.store.table("scores", inputs, compute)
    table.attrs = {}
    grouping = "own" if isinstance(scoring.grouping, dict) else scoring.grouping
    return table.assign(corpus=corpus.name, grouping=grouping, reading=scoring.reading)


def _untrained_codes(run: Run, corpus: Corpus, model: LatentModel) -> np.ndarray:
    # Fresh weights give codes so small that z-min-var would take all of them for collapsed.
    codes = model.untrained(run.settings.seed).encode(corpus.test)
    return codes / codes.std(axis=0).mean()


def untrained_scores(run: Run, corpus: Corpus, kind: str) -> pd.DataFrame:
    """Tidy scores of the "untrained" control, for a model that need not have been trained."""
    recipe = Recipe.of(run.settings, kind)

    def codes() -> np.ndarray:
        model = untrained_vae(kind, run.settings.vae, device=run.settings.device)
        Autoencoding(model, corpus.train, corpus.valid)  # whitens the embeddings
        return _untrained_codes(run, corpus, model)

    table = code_scores(run, corpus, [recipe, digest(corpus.train), "untrained"], codes)
    return table.assign(model=kind, control="untrained", latent_size=run.settings.vae.latent_size)


def held_out_codes(run: Run, corpus: Corpus, trained: Trained, control: str = "none") -> np.ndarray:
    model = trained.model
    if control == "untrained":
        return _untrained_codes(run, corpus, model)
    if control == "shuffled_roles":
        return model.encode(shuffled_roles(corpus.test, run.settings.seed))
    return model.encode(list(corpus.test["text"]) if control == "roles_withheld" else corpus.test)


def model_scores(run: Run, corpus: Corpus, trained: Trained, control: str = "none") -> pd.DataFrame:
    """Tidy scores of a model ("none"), of its "untrained" encoder, or with "roles_withheld".

    A model that was trained on shuffled roles reads such roles again ("shuffled_roles"), or the
    true ones ("shuffled_in_training").
    """
    source = [trained.key, control]
    table = code_scores(run, corpus, source, lambda: held_out_codes(run, corpus, trained, control))
    return table.assign(**trained.columns, control=control)


def length_scores(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Tidy scores of a one-dimensional code: the definition's length in tokens."""
    lengths = corpus.test["tokens"].map(len).to_numpy(float)[:, None]
    return code_scores(run, corpus, "length", lambda: lengths).assign(
        model="length", control="length"
    )


def role_count_scores(run: Run, corpus: Corpus) -> pd.DataFrame:
    """Tidy scores of what the supervised encoders are handed: the count of each role."""
    table = code_scores(run, corpus, "role_counts", partial(role_counts, corpus.test))
    return table.assign(model="role_counts", control="role_counts")


def epoch_scores(run: Run, corpus: Corpus, trained: Trained) -> pd.DataFrame:
    """Tidy scores of the model as it was after some earlier epochs."""
    tables = [
        code_scores(run, corpus, [trained.key, epoch], partial(model.encode, corpus.test)).assign(
            **trained.columns, control="earlier_epoch", epoch=epoch
        )
        for epoch, model in earlier_models(trained.model, trained.stored or trained.folder)
    ]
    return pd.concat(tables) if tables else pd.DataFrame()
