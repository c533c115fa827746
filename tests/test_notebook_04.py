from itertools import permutations

import numpy as np
import pytest

NAME = "04_latent_space"


def test_smokes_purities_are_pinned(notebook):
    rows = notebook.results.query("metric == 'purity' and posterior != 'separate'")
    found = rows.set_index(["model", "control"])["value"].to_dict()
    expected = {("role_counts", "role_counts"): 0.40, ("vae", "none"): 0.14}
    expected |= {("dsr_vae", "none"): 0.26, ("dsr_vae", "untrained"): 0.18}
    expected |= {("cvae", "none"): 0.25, ("cvae", "roles_withheld"): 0.15}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.03)
    chance = np.mean([a == b for a, b in permutations(notebook["patterns"], 2)])
    assert list(rows["floor"].unique()) == pytest.approx([chance])


def test_measures_of_paths(notebook):
    smoothness, locality = notebook["smoothness"], notebook["locality"]
    detour = smoothness(["a red bird", "the old tree", "a red fish"])
    assert (detour["directness"], detour["largest_step"]) == (2 / 12, 3)
    assert np.isnan(smoothness(["a bird", "a fish", "A bird."])["directness"])
    one = {"changes_text": 1, "share_changed": 0.25, "in_one_place": 1}
    assert locality("a red bird flies", "a big bird flies") == one
    assert locality("a red bird flies", "a big bird sings")["in_one_place"] == 0


def test_among_equal_codes_none_is_its_own_neighbour(notebook):
    found = notebook["neighbours"](np.repeat([[0.0], [9.0]], 11, axis=0))
    assert all({*row} == {*range(11)} - {own} for own, row in enumerate(found[:11]))
    commonest = notebook["patterns"] == "SUPERTYPE DIFFERENTIA-QUALITY"
    assert set(notebook["purity_of"](1.0 * commonest[:, None])[commonest]) == {1}


def test_paths_start_from_a_string_or_a_list(notebook):
    typed, listed = (
        notebook.shows(f"show_line({each!r}, 'a fish'); show_traversal({each!r})")
        for each in ("a red bird", ["a", "red", "bird"])
    )
    assert typed == listed and [len(table.splitlines()) for table in typed] == [11, 7]


def test_the_verdict_on_clusters_follows_the_numbers(notebook):
    verdict, leads = notebook["verdict"], [0.2, 0.3]
    signs = [(1, 1), (0, 1), (0, -1), (-1, -1)]
    judged = [verdict(each, leads, [0, 0], (0, 0))[0] for each in signs]
    assert judged == ["replicated", "in part", "inconclusive", "not replicated"]
    assert "even from words alone" in verdict((1, 1), leads, [0, 0.2], (0, 1))[1]
    assert "mostly when the encoder" in verdict((0, 1), leads, [0.2, 0.1], (1, 1))[1]
    assert "only when the encoder" in verdict((1, 1), leads, [0.004, -0.01], (0, -1))[1]
    (claim,) = notebook.finding.claims
    assert claim.verdict == "replicated" and "neither clearly passes" in notebook.finding.text
