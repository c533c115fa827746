"""Known answers, chance on noise, and intervals that match the spread over fresh samples."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from unbraid import metrics
from unbraid.cli.scoring import _print_scores
from unbraid.metrics import Protocol, score
from unbraid.metrics.forest import sentence_gains
from unbraid.metrics.inputs import as_arrays
from unbraid.metrics.sample import prepare

CHEAP = Protocol(points=200, votes=200, trees=4, resamples=8, shuffles=1)


def ideal(copies):
    """Zhang et al.'s codes: each value of a factor is one uniform draw on its own dimensions."""
    rng = np.random.default_rng(0)
    factors = rng.integers(20, size=(32_000, 4))
    draws = rng.uniform(-1, 1, size=(4, 20, copies))
    return np.hstack([draws[k, factors[:, k]] for k in range(4)]), factors


def sampled(shares, n, rng):
    return np.column_stack([rng.choice(len(p), size=n, p=p) for p in shares])


def noisy(n, seed):
    rng = np.random.default_rng(seed)
    factors = sampled([[0.4, 0.3, 0.3], [0.7, 0.2, 0.1], [0.5, 0.5]], n, rng)
    codes = rng.normal(size=(n, 6))
    codes[:, :3] += 0.8 * factors
    return codes, factors


@pytest.mark.parametrize(("copies", "mig", "disentanglement"), [(1, 0.81, 0.66), (2, 0.06, 0.63)])
def test_published_answers_for_ideal_codes(copies, mig, disentanglement):
    value = score(*ideal(copies), protocol=Protocol(resamples=2, shuffles=1))["value"]
    assert value["z_diff"] == 1
    assert value["z_min_var_accuracy"] == 1
    assert value["z_min_var_error"] == 0
    assert value["modularity"] == pytest.approx(1, abs=0.001)
    assert value["mig"] == pytest.approx(mig, abs=0.05)
    # Ten trees are noisy, and with two dimensions a factor ours run about 0.06 under the paper's.
    assert value["disentanglement"] == pytest.approx(disentanglement, abs=0.05 * copies)
    assert value["informativeness_accuracy"] > 0.98


def test_diagonal_and_uniform_importance():
    assert metrics.disentanglement(np.eye(5)) == metrics.completeness(np.eye(5)) == 1
    assert metrics.disentanglement(np.ones((7, 3))) == pytest.approx(0)
    assert metrics.completeness(np.ones((7, 3))) == pytest.approx(0)


def test_duplicated_codes_are_disentangled_but_incomplete_and_have_no_gap():
    importance = np.vstack([np.eye(5), np.eye(5)])
    assert metrics.disentanglement(importance) == 1
    assert metrics.completeness(importance) == pytest.approx(1 - np.log(2) / np.log(10))
    factors = np.random.default_rng(0).integers(4, size=(1000, 5))
    value = score(np.hstack([factors, factors]), factors, protocol=CHEAP)["value"]
    assert value["mig"] == pytest.approx(0, abs=1e-9)


def test_gap_and_modularity_by_hand():
    information = np.array([[0.6, 0.0], [0.2, 0.4], [0.0, 0.0]])
    assert metrics.mutual_information_gap(information, [0.8, 0.4]) == pytest.approx((0.5 + 1) / 2)
    assert metrics.modularity(information) == pytest.approx((1 + 0.75) / 2)


def test_information_agrees_with_scikit_learn_on_the_rows_that_have_the_factor():
    codes, labels = noisy(500, 0)
    factors = pd.DataFrame(labels, columns=list("abc")).astype(float)
    factors.loc[:99, "b"] = np.nan
    bins = np.digitize(codes[:, 1], np.histogram_bin_edges(codes[:, 1], 20)[:-1])
    information = metrics.mutual_information(codes, factors)
    assert information.shape == (6, 3)
    assert information.loc[1, "b"] == pytest.approx(mutual_info_score(bins[100:], labels[100:, 1]))
    association = metrics.factor_association(factors)
    assert association.loc["a", "b"] == pytest.approx(
        normalized_mutual_info_score(labels[100:, 0], labels[100:, 1])
    )
    assert np.diag(association) == pytest.approx(1)


def test_the_small_functions_give_the_values_in_the_table():
    codes, factors = noisy(500, 0)
    value = score(codes, factors, protocol=CHEAP)["value"]
    information = metrics.mutual_information(codes, factors)
    gap = metrics.mutual_information_gap(information, metrics.factor_entropy(factors))
    assert value["mig"] == pytest.approx(gap)
    assert value["modularity"] == pytest.approx(metrics.modularity(information))


def test_sentence_gains_sum_to_gini_importance():
    codes, factors = noisy(300, 0)
    x, y = codes.astype(np.float32), factors[:, 0]
    weights = np.random.default_rng(0).integers(1, 4, size=len(y))
    tree = DecisionTreeClassifier(random_state=0).fit(x, y, sample_weight=weights)
    gains = sentence_gains(tree, x, y).T @ weights
    assert gains / gains.sum() == pytest.approx(tree.feature_importances_)


@pytest.mark.parametrize("idle", [0, 122])
def test_the_forest_agrees_with_scikit_learns(idle):
    codes, factors = noisy(1000, 0)
    codes[:, :3] += 2 * factors
    codes = np.c_[codes, np.random.default_rng(1).normal(size=(1000, idle))]
    forests = [
        RandomForestClassifier(30, random_state=0).fit(codes[:800], v[:800]) for v in factors.T
    ]
    importance = np.column_stack([forest.feature_importances_ for forest in forests])
    value = score(codes, factors, protocol=CHEAP.model_copy(update={"trees": 30}))["value"]
    assert value["disentanglement"] == pytest.approx(metrics.disentanglement(importance), abs=0.03)
    assert value["completeness"] == pytest.approx(metrics.completeness(importance), abs=0.03)


@pytest.mark.parametrize(
    "shares",
    [
        pytest.param([[1 / 3] * 3] * 4, id="balanced"),
        pytest.param([[0.9, 0.07, 0.03], [0.97, 0.03], [0.8, 0.1, 0.1], [0.5, 0.5]], id="skewed"),
        pytest.param([[0.6, 0.2, 0.05] + [0.0015] * 100] * 4, id="rare"),
    ],
)
def test_noise_scores_at_chance(shares):
    protocol = Protocol(points=500, votes=500, trees=5, resamples=2, shuffles=1)
    rng = np.random.default_rng(0)
    draws = [(rng.normal(size=(3000, 6)), sampled(shares, 3000, rng)) for _ in range(3)]
    table = sum(score(*draw, protocol=protocol) for draw in draws) / len(draws)
    majority = np.mean([max(p) for p in shares])
    for column in (table["value"], table["floor"]):
        assert column["z_diff"] == pytest.approx(1 / 4, abs=0.06)
        assert column["z_min_var_accuracy"] == pytest.approx(1 / 4, abs=0.06)
        assert column["explicitness"] == pytest.approx(0.5, abs=0.05)
        assert column["mig"] < 0.01
        assert column["disentanglement"] < 0.02
        assert column["informativeness_accuracy"] < majority + 0.02


def test_noise_scores_at_chance_with_many_factors_that_few_sentences_have():
    rng = np.random.default_rng(0)
    factors = rng.geometric(0.45, size=(1000, 15)).astype(float)
    factors[rng.random(factors.shape) > np.linspace(0.06, 0.9, 15)] = np.nan
    table = score(rng.normal(size=(1000, 32)), factors, protocol=CHEAP)
    chance = 1 / len(table.attrs["factors"])
    assert chance < 0.08
    assert table.loc["z_diff", "value"] < chance + 0.08
    assert table.loc["z_min_var_accuracy", "value"] < chance + 0.08


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda r: r.normal(size=(500, 8)), id="continuous"),
        pytest.param(lambda r: r.normal(size=(500, 1)), id="one dimension"),
        pytest.param(lambda r: r.normal(size=(500, 8)).astype(np.float16), id="half precision"),
        pytest.param(lambda r: r.integers(-8, 8, size=(500, 16)), id="quantised"),
        pytest.param(lambda r: r.random((500, 64)) < 0.5, id="bits"),
        pytest.param(lambda r: r.poisson(0.1, (500, 150)), id="bag of words"),
        pytest.param(lambda r: np.c_[r.random(500), r.random((500, 5)) < 0.5], id="mixed"),
    ],
)
def test_repeated_sentences_do_not_leak_across_the_split(draw):
    rng = np.random.default_rng(0)
    codes, factors = draw(rng), rng.integers(3, size=(500, 3))
    once = score(codes, factors, protocol=CHEAP)
    often = score(np.tile(codes, (5, 1)), np.tile(factors, (5, 1)), protocol=CHEAP)
    pd.testing.assert_frame_equal(once, often)
    assert "2,000" in often.attrs["notes"][0]


def counts():
    z = np.random.default_rng(0).poisson(1, (5000, 3))
    z[:50, 0] = np.arange(50)
    return z


def test_counts_are_not_thinned_as_repeats():
    value = score(counts(), counts() > 0, protocol=CHEAP)["value"]
    assert value["disentanglement"] > 0.95


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda z, r: (np.log1p(z), z > 0), id="logarithms"),
        pytest.param(lambda z, r: (z / (1 + z.sum(1))[:, None], z > 0), id="shares"),
        pytest.param(lambda z, r: (np.tile(z, 4), z > 0), id="dimensions repeated"),
        pytest.param(lambda z, r: (np.c_[z, r.random((5000, 9)) < 0.002], z > 0), id="rare flags"),
        pytest.param(lambda z, r: (z[:, 0] / 7, z[:, 0] > 0), id="one dimension"),
        pytest.param(lambda z, r: (np.eye(50)[z].reshape(5000, -1), z > 0), id="one-hot"),
        pytest.param(lambda z, r: (z % 5 @ r.normal(size=(3, 8)), z % 5), id="rotated factors"),
    ],
)
def test_other_codes_that_tie_by_chance_keep_their_rows(draw):
    rng = np.random.default_rng(0)
    sample, _ = prepare(*as_arrays(*draw(counts(), rng)), Protocol(), rng, [])
    assert len(sample.codes) == 5000


@pytest.mark.parametrize(("values", "least"), [(2, 1), (3, 1), (5, 1), (20, 0.98)])
def test_a_perfect_code_is_explicit_in_its_middle_values_too(values, least):
    rng = np.random.default_rng(0)
    factors = rng.integers(values, size=(4000, 4))
    value = score(factors + rng.normal(scale=0.05, size=factors.shape), factors, protocol=CHEAP)
    assert value.loc["explicitness", "value"] >= least - 1e-4


def test_ties_for_the_least_variance_are_broken_by_lot():
    rng = np.random.default_rng(0)
    factors = rng.integers(2, size=(5000, 2))
    codes = np.c_[factors, rng.random(5000) < 0.005]
    one, other = (score(z, factors).loc["z_min_var_accuracy"] for z in (codes, codes[:, ::-1]))
    pd.testing.assert_series_equal(one, other)
    # The third dimension is constant in 73% of batches, wins half of those, and is half right.
    assert one["value"] == pytest.approx(1 - 0.995**64 / 4, abs=0.06)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, -0.7), (3, 10**9)])
def test_whole_numbers_stay_in_their_bins(scale, offset):
    x = np.tile(np.arange(21), 100)
    codes = np.c_[x * scale + offset, np.arange(2100) // 21 % 2]
    assert score(codes, x > 0, protocol=CHEAP).loc["mig", "value"] == pytest.approx(1)


def test_scores_that_a_sample_cannot_support_are_marked(capsys):
    rng = np.random.default_rng(0)
    table = score(rng.normal(size=(500, 768)), rng.integers(3, size=(500, 4)), protocol=CHEAP)
    anything = table.query("low == 0 and high == 1")
    assert list(anything.index) == table.attrs["unsupported"] == ["disentanglement", "completeness"]
    assert score(*noisy(300, 0), protocol=CHEAP).attrs["unsupported"] == []
    _print_scores(table, "table")
    printed = capsys.readouterr()
    assert printed.out.count("unsupported") == 2
    assert "500 rows of 768 dimensions cannot support" in printed.err


@pytest.mark.parametrize("seed", range(2))
def test_order_and_names_change_no_score_beyond_its_sampling_noise(seed):
    rng = np.random.default_rng(seed)
    codes, factors = noisy(800, seed)
    codes = np.c_[codes, rng.poisson(factors[:, 0] + 1), rng.random(800) < 0.01]
    protocol = Protocol(points=200, votes=200, shuffles=1)
    table, rows = score(codes, factors, protocol=protocol), rng.permutation(800)
    renamed = score(codes, np.array(["z", "a", "m"])[factors], protocol=protocol)
    pd.testing.assert_frame_equal(renamed, table)
    for changed in (
        (rng.permutation(codes, axis=1), factors),
        (codes, factors[:, ::-1]),
        (codes[rows], factors[rows]),
    ):
        other = score(*changed, protocol=protocol)
        assert ((other["low"] <= table["high"]) & (table["low"] <= other["high"])).all()
        exact = ["mig", "modularity"]
        np.testing.assert_allclose(other.loc[exact, "value"], table.loc[exact, "value"])


def test_intervals_cover_the_mean_over_fresh_samples():
    protocol = Protocol(points=100, votes=100, pairs=16, batch=16, resamples=10, shuffles=1)
    tables = [score(*noisy(400, seed), seed, protocol=protocol) for seed in range(25)]
    value, low, high = (np.array([t[name] for t in tables]) for name in ("value", "low", "high"))
    covered = (low <= value.mean(axis=0)) & (value.mean(axis=0) <= high)
    assert covered.mean(axis=0).min() >= 0.8
    assert ((high - low).mean(axis=0) < 2.5 * (2 * 1.96 * value.std(axis=0))).all()


def test_the_seed_alone_decides_the_table():
    codes, factors = noisy(300, 0)
    table = score(codes, factors, 3, protocol=CHEAP)
    with threadpool_limits(1):
        assert table.equals(score(codes, factors, 3, protocol=CHEAP))
    assert not table.equals(score(codes, factors, 4, protocol=CHEAP))
