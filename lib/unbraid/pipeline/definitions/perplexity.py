"""Stage: a VAE's perplexity under each reading that the paper's Table 6 may have used."""

from dataclasses import replace

import pandas as pd

from unbraid.definitions.modelling import scores
from unbraid.definitions.modelling.training import each_example
from unbraid.definitions.modelling.vocabulary import PairExamples
from unbraid.definitions.modelling.word_models import SeededVAE
from unbraid.pipeline.definitions.definers import Pairs, TrainedDefiner
from unbraid.pipeline.definitions.defining import System
from unbraid.pipeline.run import Run

READINGS = ("reconstruction", "objective", "elbo", "perplexity")


def with_readings(run: Run, pairs: Pairs, trained: TrainedDefiner, system: System) -> System:
    """With a measure for each of `READINGS`. A model with no z has one perplexity under all."""
    model = trained.model
    if not isinstance(model, SeededVAE):
        same = dict.fromkeys(READINGS, system.measures["perplexity"])
        return replace(system, measures=system.measures | same)

    def compute() -> pd.DataFrame:
        examples = PairExamples.of(pairs.test, model.vocabulary, model.vectors)
        nats = each_example(model, lambda batch: model.terms(batch)[1], examples)
        kl = each_example(model, lambda batch: model.terms(batch)[2], examples)
        table = pd.DataFrame({"nats": nats, "kl": kl, "lengths": examples.lengths, "count": 1})
        return table.groupby(pairs.test["key"].to_numpy(), sort=False).sum()

    inputs = {"model": trained.key, "test": pairs.keys["test"]}
    table = run.store.table("likelihood_terms", inputs, compute)
    nats, kl, lengths = table[["nats", "kl", "lengths"]].to_numpy().T
    weights = {"reconstruction": 0, "objective": model.settings.kl_weight, "elbo": 1}
    found = {name: scores.perplexity(nats + share * kl, lengths) for name, share in weights.items()}
    found["kl"] = scores.Measure(table[["kl", "count"]].to_numpy(), lambda sums: sums[0] / sums[1])
    return replace(system, measures=system.measures | found)
