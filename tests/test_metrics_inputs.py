"""Awkward input gets a table and a note; wrong input gets one clear message."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

import unbraid
from unbraid import InputError, metrics
from unbraid.metrics import METRICS, METRICS_VERSION, Protocol

pytestmark = pytest.mark.filterwarnings("error")

CHEAP = Protocol(points=100, votes=100, trees=3, resamples=4, shuffles=1)
RNG = np.random.default_rng(0)
FACTORS = RNG.integers(3, size=(400, 3))
CODES = np.hstack([FACTORS + 0.2 * RNG.normal(size=(400, 3)), RNG.normal(size=(400, 2))])


def score(codes=CODES, factors=FACTORS, protocol=CHEAP):
    table = unbraid.score(codes, factors, protocol=protocol)
    assert table.index.name == "metric"
    assert tuple(table.index) == METRICS
    assert list(table.columns) == ["value", "low", "high", "floor"]
    assert ((table >= 0) & (table <= 1)).all(axis=None)
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()
    return table


usual = cache(score)


def notes(table):
    return " ".join(table.attrs["notes"])


def cells(array, convert):
    return [[convert(value) for value in row] for row in array]


def objects(rows):
    table = np.empty((len(rows), len(rows[0])), dtype=object)
    for place in np.ndindex(table.shape):
        table[place] = rows[place[0]][place[1]]
    return table


def surrogate(value):
    return "a" + chr(0xD800 + value)


@pytest.mark.parametrize(
    "factors",
    [
        torch.tensor(FACTORS),
        torch.tensor(FACTORS, dtype=torch.bfloat16, requires_grad=True),
        list(torch.tensor(FACTORS)),
        cells(FACTORS, torch.tensor),
        cells(FACTORS, np.array),
        cells(FACTORS, np.float32),
        objects(cells(FACTORS, torch.tensor)),
        pd.DataFrame(objects(cells(FACTORS, torch.tensor))),
        dict(enumerate(torch.tensor(FACTORS.T))),
        dict(enumerate(cells(FACTORS.T, torch.tensor))),
        cells(FACTORS, surrogate),
        np.array(cells(FACTORS, surrogate)),
        pd.DataFrame(cells(FACTORS, surrogate), dtype=object),
    ],
)
def test_tensors_and_odd_text_are_labels_like_any_other(factors):
    pd.testing.assert_frame_equal(score(factors=factors), usual())
    pd.testing.assert_series_equal(metrics.factor_entropy(factors), metrics.factor_entropy(FACTORS))


def test_the_parts_take_tensors():
    matrix = metrics.mutual_information(CODES, FACTORS).to_numpy()
    entropy = metrics.factor_entropy(FACTORS).to_numpy()
    for form in (lambda tensor: tensor, list, lambda tensor: cells(tensor, lambda value: value)):
        given, codes = (form(torch.tensor(each, requires_grad=True)) for each in (matrix, CODES))
        np.testing.assert_array_equal(metrics.mutual_information(codes, FACTORS), matrix)
        for part in (metrics.modularity, metrics.disentanglement, metrics.completeness):
            assert part(given) == pytest.approx(part(matrix))
        gap = metrics.mutual_information_gap
        assert gap(given, list(torch.tensor(entropy))) == gap(matrix, entropy)


@pytest.mark.parametrize("wrong", [None, torch.tensor(1), np.int64(1), "\ud800", [["\ud800"]]])
def test_scalars_and_text_are_no_tables(wrong):
    for call in (
        lambda: unbraid.score(wrong, FACTORS),
        lambda: unbraid.score(CODES, wrong),
        lambda: metrics.modularity(wrong),
        lambda: metrics.completeness(wrong),
        lambda: metrics.mutual_information_gap(wrong, [1.0]),
    ):
        with pytest.raises(InputError):
            call()


TABLE, NAMED = pd.DataFrame(CODES).add_prefix("z"), pd.DataFrame(FACTORS, columns=list("abc"))
IDS = [f"s{row}" for row in range(400)]
PARTS = {"doc_id": np.arange(400) // 20, "sent_id": np.arange(400) % 20}


def shuffled(table):
    return table.sample(frac=1, random_state=0)


def renumbered(table):
    return shuffled(table).reset_index(drop=True)


@pytest.mark.parametrize(
    ("codes", "factors"),
    [
        (TABLE, shuffled(NAMED)),
        (TABLE.set_axis(IDS), shuffled(NAMED.set_axis(IDS))),
        (
            TABLE.assign(**PARTS).set_index([*PARTS]),
            shuffled(NAMED.assign(**PARTS).set_index([*PARTS])),
        ),
        (TABLE.assign(id=IDS).reset_index(), renumbered(NAMED.assign(id=IDS)).reset_index()),
        (TABLE.assign(id=range(400)), shuffled(NAMED.rename_axis("id"))),
        (TABLE.assign(text=IDS), renumbered(NAMED.assign(sentence=IDS))),
        (TABLE.reset_index(), renumbered(NAMED.reset_index())),
        (TABLE.assign(b=NAMED["b"].map("value {}".format), a=NAMED["a"]), shuffled(NAMED)),
        (TABLE.set_axis([*"abcde"], axis=1), NAMED),
        (TABLE, NAMED.set_axis(range(799, 0, -2))),
        (TABLE.set_axis([7] * 400), NAMED.set_axis([7] * 400)),
        (np.c_[np.arange(400) * 7 % 401, CODES], NAMED.set_axis(IDS)),
    ],
)
def test_rows_are_paired_by_label_and_ids_and_factors_are_no_dimensions(codes, factors):
    pd.testing.assert_frame_equal(score(codes, factors), usual())
    information = metrics.mutual_information(codes, factors)[[*"abc"]]
    np.testing.assert_allclose(information, metrics.mutual_information(CODES, FACTORS))


def test_a_series_and_ids_in_two_columns_are_paired_too():
    whole = metrics.mutual_information(CODES, FACTORS)
    alone = metrics.mutual_information(TABLE["z0"], shuffled(NAMED)["a"])
    assert alone.loc[0, "a"] == pytest.approx(whole.loc[0, 0])
    codes = pd.DataFrame(PARTS).join(TABLE)
    found = metrics.mutual_information(codes, renumbered(NAMED.assign(**PARTS)))
    assert list(found.index) == [2, 3, 4, 5, 6]
    np.testing.assert_allclose(found[[*"abc"]], whole)


@pytest.mark.parametrize(
    ("codes", "factors", "message"),
    [
        (TABLE.set_axis(IDS), NAMED.set_axis([*IDS[1:], "other"]), "paired by index"),
        (TABLE.set_axis([0, 1] * 200), NAMED.set_axis([1, 0] * 200), "paired by index"),
        (TABLE.assign(id=range(400)), NAMED.assign(id=range(1, 401)), "paired by id"),
        (TABLE.assign(a=NAMED["a"]), renumbered(NAMED), "'a' in different orders"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused_unless_taken_as_given(codes, factors, message):
    for call in (unbraid.score, metrics.mutual_information):
        with pytest.raises(InputError, match=message):
            call(codes, factors)
    assert len(unbraid.score(codes, factors, protocol=CHEAP, as_given=True))


def test_ranks_and_the_factors_themselves_are_codes():
    assert len(metrics.mutual_information(TABLE.rank(), NAMED)) == 5
    assert score(NAMED, NAMED).loc["mig", "value"] > 0.98


def test_codes_are_counted_before_they_are_copied_and_never_changed():
    with pytest.raises(InputError, match="10,000,000 rows"):
        unbraid.score(np.broadcast_to(np.float32(0), (10**7, 10**8)), FACTORS)
    with pytest.raises(InputError, match="not enough memory"):
        unbraid.score(np.broadcast_to(np.float32(0), (400, 10**13)), FACTORS)
    codes = CODES.copy()
    score(codes)
    np.testing.assert_array_equal(codes, CODES)


def test_versions_are_recorded():
    versions = json.loads(json.dumps(usual().attrs))["versions"]
    assert list(versions) == ["unbraid", "numpy", "scipy", "scikit-learn", "metrics"]
    assert (versions["numpy"], versions["metrics"]) == (np.__version__, METRICS_VERSION)


def test_errors_mirror_accuracies():
    table = usual()
    for name in ("z_min_var", "informativeness"):
        accuracy = table.loc[f"{name}_accuracy", ["value", "high", "low", "floor"]]
        assert table.loc[f"{name}_error"].tolist() == pytest.approx((1 - accuracy).tolist())


@pytest.mark.parametrize(
    "convert",
    [
        lambda v: v.tolist(),
        lambda v: v.astype(str),
        lambda v: v / 4 - 1,
        lambda v: pd.DataFrame(v, index=np.arange(400)[::-1], columns=["a", "a", "b"]),
        lambda v: pd.DataFrame(v).astype("Int64"),
        lambda v: pd.DataFrame(v).astype(pd.CategoricalDtype([9, 2, 1, 0])),
        lambda v: np.array(["NA", 7, ""], dtype=object)[v],
    ],
)
def test_the_type_of_the_labels_changes_nothing(convert):
    assert score(factors=convert(FACTORS)).equals(usual())


def test_the_input_is_left_as_it_was():
    codes, factors = CODES.copy(), pd.DataFrame(FACTORS).replace({0: None})
    before = factors.copy()
    score(codes, factors)
    assert (codes == CODES).all()
    assert factors.equals(before)


def test_a_missing_value_drops_the_row_for_that_factor_alone():
    factors = pd.DataFrame({"a": FACTORS[:, 0] > 0, "b": FACTORS[:, 1].astype(object)})
    factors.loc[:199, "b"] = None
    table = score(factors=factors)
    assert "'b' is missing in 200 of 400" in notes(table)
    assert "scored on 400 rows" in notes(table)
    assert table.loc["explicitness", "value"] > 0.85


def test_constant_empty_and_unique_factors_are_dropped():
    factors = pd.DataFrame(FACTORS).assign(same="x", empty=None, id=np.arange(400))
    table = score(factors=factors)
    assert table.attrs["factors"] == [0, 1, 2]
    assert all(f"'{name}' was dropped" in notes(table) for name in ("same", "empty", "id"))
    assert "1/3" in notes(table)


@pytest.mark.parametrize(("rows", "fate"), [(30, "merged into one"), (5, "count as missing")])
def test_rare_values(rows, fate):
    factors = FACTORS.copy()
    factors[:rows, 0] = 10 + np.arange(rows)
    assert fate in notes(score(factors=factors))


def test_a_single_factor():
    table = score(factors=pd.Series(FACTORS[:, 0], name="supertype"))
    assert table.attrs["factors"] == ["supertype"]
    assert "one factor" in notes(table)
    trivial = table.loc[["z_diff", "z_min_var_accuracy", "modularity", "disentanglement"]]
    assert trivial["value"].tolist() == pytest.approx(trivial["floor"].tolist())


def test_one_dimension_and_fewer_dimensions_than_factors():
    assert "one dimension" in notes(score(CODES[:, 0]))
    table = score(CODES[:, :2])
    assert "cannot exceed 2/3" in notes(table)
    assert table.loc["z_min_var_accuracy", "value"] <= 2 / 3


def test_discrete_codes_keep_their_tied_rows():
    table = score(FACTORS.sum(axis=1))
    assert "scored on 400 rows" in notes(table)


def test_constant_dimensions_change_nothing():
    table = score(np.hstack([np.full((400, 4), 0.1), CODES]))
    assert table.equals(usual())
    assert "4 of 9" in notes(table)


def test_collapsed_dimensions_do_not_vote():
    noise = np.random.default_rng(1).normal(size=(400, 1))
    table = score(np.hstack([0.01 * CODES[:, :3], noise]))
    assert table.loc["z_min_var_accuracy", "value"] == pytest.approx(1 / 3)
    assert "z-min-var: 3 of 4" in notes(table)


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 0.06, 1e200])
def test_the_scale_of_the_codes_changes_nothing(scale):
    table = score(CODES * scale)
    pd.testing.assert_frame_equal(table, usual(), atol=1e-6)
    assert ("their own scale" in notes(table)) == (scale < 0.05)


def test_codes_that_are_all_the_same_score_at_chance():
    table = score(np.ones((400, 6)))
    assert "no information" in notes(table)
    value = table["value"]
    assert value[["z_diff", "z_min_var_accuracy"]].tolist() == pytest.approx([1 / 3, 1 / 3])
    assert value["explicitness"] == 0.5
    assert (value[["mig", "modularity", "disentanglement", "completeness"]] == 0).all()


def spoilt(value):
    codes = CODES.copy()
    codes[7, 2] = value
    return codes


@pytest.mark.parametrize(
    ("codes", "factors", "message"),
    [
        (CODES[:30], FACTORS[:30], "Too few rows to score: 30, where at least 40"),
        (CODES[:399], FACTORS, "399 rows and the factors have 400"),
        (spoilt(np.nan), FACTORS, "row 7, dimension 2"),
        (spoilt(-np.inf), FACTORS, "row 7, dimension 2"),
        (pd.DataFrame(spoilt(np.nan)).astype("Float64"), FACTORS, "row 7, dimension 2"),
        (pd.DataFrame(CODES[:0]), pd.DataFrame(FACTORS[:0]), "empty"),
        (pd.DataFrame(CODES), pd.DataFrame({"roles": [["O"]] * 400}), "one label a row"),
        (pd.DataFrame(CODES).assign(word="cat"), FACTORS, "real numbers.*cat"),
        (CODES * 1j, FACTORS, "real numbers"),
        ([[1.0, 2.0], [3.0]], FACTORS, "real numbers"),
        (np.zeros((400, 2, 2)), FACTORS, "shape"),
        (np.zeros((400, 0)), FACTORS, "shape"),
        (CODES, np.zeros((400, 2, 2)), "table of labels"),
        (CODES, None, "empty"),
        (CODES, pd.DataFrame({"roles": [["O"]] * 400}), "'roles' must hold one label a row"),
        (CODES, pd.DataFrame({"weight": CODES[:, 0]}), "'weight' looks continuous"),
        (CODES, np.zeros((400, 2)), "No factor can be scored"),
    ],
)
def test_wrong_input_is_refused(codes, factors, message):
    with pytest.raises(InputError, match=message):
        unbraid.score(codes, factors)


def test_wrong_settings_are_refused():
    with pytest.raises(InputError, match="seed"):
        unbraid.score(CODES, FACTORS, seed=-1)
    for wrong in ({"tress": 5}, {"trees": 0}, {"test_share": 1}):
        with pytest.raises(ValidationError):
            Protocol(**wrong)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(
    rows=st.integers(20, 90),
    dimensions=st.integers(1, 30),
    factors=st.integers(1, 4),
    missing=st.sampled_from([0, 0.3, 0.85]),
    decimals=st.sampled_from([-1, 0, 6]),
    support=st.integers(2, 10),
    seed=st.integers(0, 1000),
)
def test_any_small_sample_gets_a_valid_table_or_a_clear_refusal(
    rows, dimensions, factors, missing, decimals, support, seed
):
    rng = np.random.default_rng(seed)
    labels = rng.geometric(0.6, size=(rows, factors)).astype(float)
    labels[rng.random(labels.shape) < missing] = np.nan
    codes = rng.normal(size=(rows, dimensions)).round(decimals)
    try:
        table = score(codes, labels, CHEAP.model_copy(update={"min_support": support}))
    except InputError as error:
        assert "No factor can be scored" in str(error)
    else:
        assert table.attrs["factors"]


def test_scoring_is_silent_and_needs_no_torch():
    script = (
        "import sys, numpy as np, unbraid\n"
        "rng = np.random.default_rng(0)\n"
        "unbraid.score(rng.normal(size=(100, 4)), rng.integers(2, size=(100, 2)))\n"
        "sys.exit('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
