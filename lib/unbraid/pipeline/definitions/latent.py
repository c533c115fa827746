"""Stage: the shape of a model's latent space, in figures and in two dimensions."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from unbraid.definitions.factors import role_counts, role_pattern
from unbraid.definitions.latent import line
from unbraid.definitions.measures import geometry
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.pipeline.corpus import Corpus, digest
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.scoring import held_out_codes
from unbraid.pipeline.vaes import Trained, trained_vae
from unbraid.runtime.progress import progress

LEADING = 16  # traversals move one of this many dimensions, those that vary most
REACH = 3  # in standard deviations of that dimension


def shown(run: Run, corpus: Corpus) -> pd.DataFrame:
    """The test definitions that are projected."""
    return corpus.test.head(run.settings.latent.projected)


def leading_dimensions(codes: np.ndarray) -> np.ndarray:
    return np.argsort(-codes.std(0), kind="stable")[:LEADING]


def examples(run: Run, corpus: Corpus, role_vae: Trained[RoleVAE], count: int) -> pd.DataFrame:
    """Test definitions drawn by seed, from those short enough to read and to fit every model."""
    pool = corpus.up_to(run.settings.editing.test_words).test.head(500)
    pool = pool[role_vae.model.fits(pool)]
    drawn = pool.sample(count, replace=len(pool) < count, random_state=run.settings.seed)
    return drawn.reset_index(drop=True)


def traversal(corpus: Corpus, trained: Trained, one: pd.DataFrame, steps: np.ndarray) -> list[str]:
    """One definition's texts as the dimension that varies most moves by `steps` deviations."""
    codes = trained.model.encode(corpus.test.head(1000))
    dimension = leading_dimensions(codes)[0]
    values = trained.model.encode(one)[0, dimension] + steps * codes[:, dimension].std()
    return trained.model.traverse(one, dimension, values)[0]


def _purity(codes: np.ndarray, pool: pd.DataFrame) -> pd.DataFrame:
    patterns = list(pool["roles"].map(role_pattern))
    purity = geometry.neighbour_purity(codes, patterns)
    return means(pd.DataFrame({"purity": purity}), floor=geometry.chance_purity(patterns))


def geometry_measures(
    run: Run, corpus: Corpus, trained: Trained, control: str = "none"
) -> pd.DataFrame:
    """Tidy rows with intervals: traversals, interpolations and the purity of neighbourhoods.

    The controls are those of `model_scores`. An untrained model writes nothing, so it has only
    the last measure.
    """
    short, pool = corpus.up_to(run.settings.editing.test_words).test, shown(run, corpus)
    count, model = min(run.settings.latent.pairs, len(short) // 2), trained.model

    def encode(test: pd.DataFrame) -> np.ndarray:
        return held_out_codes(run, replace(corpus, test=test), trained, control)

    def compute() -> pd.DataFrame:
        purity = _purity(encode(pool), pool)
        if control == "untrained":
            return purity
        rng = np.random.default_rng(run.settings.seed)
        codes = encode(short.head(2000) if count <= 1000 else short)
        paths = model.decode_paths(line(codes[:count], codes[count : 2 * count], 10))
        moved, dimensions = codes[:count].copy(), rng.choice(leading_dimensions(codes), count)
        moves = rng.choice([-REACH, REACH], count) * codes.std(0)[dimensions]
        moved[np.arange(count), dimensions] += moves
        changes = map(geometry.locality, [path[0] for path in paths], model.decode(moved))
        smooth = map(geometry.smoothness, paths)
        return pd.concat([means(pd.DataFrame(changes)), means(pd.DataFrame(smooth)), purity])

    inputs = {
        "model": [trained.key, control],
        "data": [digest(short), digest(pool)],
        "pairs": count,
        "seed": run.settings.seed,
    }
    with progress(f"exploring {trained.name}", 1):
        table = run.store.table("geometry", inputs, compute)
    return table.assign(**trained.columns, control=control)


def geometry_controls(run: Run, corpus: Corpus, models: list[Trained]) -> pd.DataFrame:
    """Those measures under each control that applies to a model, and the role counts' purity."""
    jobs = [(each, "untrained") for each in models]
    for each in models:
        if each.model.reads_roles:
            twin = trained_vae(run, corpus, each.model.kind, shuffled=True)
            jobs += [(each, "roles_withheld"), (twin, "shuffled_roles")]
    pool = shown(run, corpus)
    counts = _purity(role_counts(pool), pool)
    counts = counts.assign(model="role_counts", control="role_counts", corpus=corpus.name)
    return pd.concat([*(geometry_measures(run, corpus, *job) for job in jobs), counts])


def projections(
    run: Run, corpus: Corpus, models: list[Trained], method: str
) -> dict[str, np.ndarray]:
    """Each model's codes in two dimensions."""
    pool, found = shown(run, corpus), {}

    def compute(trained: Trained) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):  # UMAP's, on options that we do not use
            points = geometry.project(trained.model.encode(pool), method, run.settings.seed)
        return pd.DataFrame(points, columns=["x", "y"])

    with progress(method, len(models)) as advance:
        for trained in models:
            inputs = {
                "model": trained.key,
                "data": digest(pool),
                "method": [method, run.settings.seed],
            }
            table = run.store.table("projection", inputs, partial(compute, trained))
            found[trained.name] = table.to_numpy()
            advance(1)
    return found
