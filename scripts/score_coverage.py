"""How often the intervals of disentanglement and completeness cover the mean over fresh samples."""

import numpy as np

from unbraid.metrics import Protocol, score

SAMPLES = 200
# Rows, dimensions, factors of three values, and the step between values in standard deviations.
CASES = [(500, 8, 3, 0.3), (1000, 10, 3, 0.6), (500, 8, 3, 1.0), (2000, 6, 2, 1.0)]
# The forests and intervals are the default ones; the other scores are made cheap.
PROTOCOL = Protocol(points=20, pairs=1, votes=20, batch=4, shuffles=1)

for rows, dimensions, count, step in CASES:
    tables = []
    for seed in range(SAMPLES):
        rng = np.random.default_rng(seed)
        factors, codes = rng.integers(3, size=(rows, count)), rng.normal(size=(rows, dimensions))
        codes[:, :count] += step * factors
        table = score(codes, factors, seed, protocol=PROTOCOL)
        tables.append(table.loc[["disentanglement", "completeness"]])
    value, low, high, _ = np.transpose(tables, (2, 0, 1))
    mean = value.mean(axis=0)
    covered = ((low <= mean) & (mean <= high)).mean(axis=0)
    width = (high - low).mean(axis=0) / (2 * 1.96 * value.std(axis=0))
    print(f"{rows} x {dimensions}, step {step}: covered {covered}, width {width.round(2)} of ideal")
