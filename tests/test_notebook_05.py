import numpy as np
import pandas as pd
import pytest
from notebook_runs import Executed

NAME = "05_metrics"


def test_smokes_scores_are_pinned(notebook):
    """If a change in the library moves these, raise `STORE_VERSION` and the cells' versions."""
    rows = notebook.results.query("metric == 'mig' and reading == 'extent' and grouping == 1")
    found = rows.groupby("control")["value"].mean()
    assert found.idxmax() == "role_counts"
    assert list(found[["role_counts", "length"]]) == pytest.approx([0.579, 0.188], abs=0.005)


def test_every_control_is_there_and_says_what_was_read(notebook):
    results = notebook.results.query("part == 'sweep'")
    reads = results.query("model == 'dsr_vae'").groupby("control")["reads"].agg(set)
    assert reads["roles_withheld"] == {"words"}
    for control in ("none", "untrained", "shuffled_roles", "earlier_epoch"):
        assert reads[control] == {"words+roles"}
    assert set(results.query("model == 'vae'")["hidden_size"]) == {32}


def test_the_pages_z_diff_tells_an_aligned_code_from_noise(notebook):
    aligned, _, noise = notebook["toy"].loc["z_diff, as above"]
    assert aligned > 0.95 and noise < 0.5


def test_a_lead_is_the_difference_of_the_cells_scores(notebook):
    results, reading = notebook.results, notebook["reading"]
    z = results.query(f"metric == 'z_diff' and grouping == 1 and reading == '{reading}'")
    z = z.groupby(["model", "control"])["value"].mean()
    found = results.query("part == 'leads' and model == 'cvae'").set_index("metric")["value"]
    expected = [z["cvae", control] - z["vae", "none"] for control in ("none", "roles_withheld")]
    assert list(found[["lead", "lead_on_words_alone"]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("leads", "low", "remains", "said"),
    [
        ([0.02, -0.1], np.nan, [1, 1], "no clear lead"),
        ([0.2, 0.3], -0.1, [1, 1], "no clear lead"),
        ([0.2, 0.3], 0.1, [0.6, 0.9], "z-diff, and most of the lead remains"),
        ([0.2, 0.3], np.nan, [0, 0.7], "depends on the model"),
        ([0.0, 0.3], np.nan, [1, 0.2], "in some models, but most of the lead goes"),
    ],
)
def test_the_answer_follows_the_leads(notebook, leads, low, remains, said):
    assert said in notebook["verdict"](
        pd.DataFrame({"value": leads, "low": low, "least": leads, "remains": remains})
    )


def test_two_seeds_that_disagree_give_no_lead(notebook):
    leads = pd.DataFrame({"value": [0.2], "low": np.nan, "least": -0.01, "remains": 1})
    assert "no clear lead" in notebook["verdict"](leads)


def test_a_claim_needs_an_effect_three_seeds_and_enough_data(notebook):
    up, down, flat, one = [0.2, 0.21, 0.19], [-0.2, -0.21, -0.19], [0.1, -0.1, 0], [0.5]
    cases = [[up, up], [up, down], [flat, down], [flat], [one], [up[:2]], [up, [-0.1]]]
    tables = [pd.DataFrame(notebook["interval"](pd.Series(v)) for v in case) for case in cases]
    expected = ["replicated", "in part", "not replicated", *["inconclusive"] * 3, "in part"]
    assert [*map(notebook["replicates"], tables)] == expected
    assert {claim.verdict for claim in notebook.finding.claims} == {"inconclusive"}


def test_a_sweep_of_one_model_has_an_answer(tmp_path):
    executed = Executed(NAME, tmp_path, 'settings = {"sweep.models": ["vae"]}')
    assert "no clear lead" in executed.finding.headline
