"""Time `unbraid.score` on 10,000 codes of 128 dimensions, against 7 of WordNet's factors."""

import time

import numpy as np
import pandas as pd

from unbraid import score
from unbraid.definitions import shipped
from unbraid.definitions.factors import factor_values

rng = np.random.default_rng(0)
factors = factor_values(shipped.wordnet().sample(10_000, random_state=0), 1)
signal = pd.get_dummies(factors).to_numpy(float)
codes = signal @ rng.normal(scale=0.2, size=(signal.shape[1], 128))
codes += rng.normal(size=codes.shape)

wall, processor = time.perf_counter(), time.process_time()
print(score(codes, factors).round(3))
print(f"{time.perf_counter() - wall:.1f} s, {time.process_time() - processor:.1f} s of CPU")
