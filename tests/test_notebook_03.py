import pytest

NAME = "03_cvae"


def test_smokes_conditional_vae_is_pinned(notebook):
    found = notebook.results.set_index(["model", "metric"])["value"]
    assert found["cvae", "loss"] == pytest.approx(103.11, rel=0.01)
    assert found["cvae", "requested_length"] < 0.1
    donor = found["donor"][["requested_length", "original_length", "usual_role"]]
    assert list(donor) == pytest.approx([1, 0.057, 0.279], abs=0.001)


def test_obedience_counts_words_and_their_usual_roles(notebook):
    obedience, event = notebook["obedience"], notebook["event"]
    assert [notebook["usual"][word] for word in ("a", "who")] == ["O", event]
    found = obedience("a zzz who", ["one", "word"], ["O", "SUPERTYPE", event])
    assert found == {"requested_length": True, "original_length": False, "usual_role": 2 / 3}
    assert obedience("", ["word"], ["O"])["usual_role"] == 0


def test_a_definition_is_shaped_as_a_string_or_a_list(notebook):
    forms = ["a red bird", ["a", "red", "bird"]]
    typed, listed = (notebook.shows(f"show_shapes({each!r}, shapes)") for each in forms)
    assert typed == listed and typed[0] == "From the code of `a red bird`:"


def test_the_verdict_on_obedience_follows_the_numbers(notebook):
    cases = {
        "only by chance": (0.05, False, True),
        "only in part": (0.3, True, True),
        "not in its choice of words": (0.9, True, False),
        "with words that suit the roles": (0.9, True, True),
    }
    assert all(words in notebook["verdict"](*case) for words, case in cases.items())
    assert "only by chance" in notebook.finding.headline
