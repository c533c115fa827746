"""`unbraid.audit`."""

import numpy as np
import pandas as pd
import pytest

import unbraid
from unbraid import InputError
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import untrained_vae
from unbraid.metrics.protocol import Protocol
from unbraid.runtime import english

BERT = "google/bert_uncased_L-2_H-128_A-2"
BRIEF = Protocol(points=40, pairs=8, votes=40, batch=8, trees=2, resamples=2, shuffles=1)


@pytest.fixture(scope="module")
def table(wordnet):
    return wordnet.sample(400, random_state=0)


def lengths(texts):
    return [[len(text.split()), len(text)] for text in texts]


def test_a_function_is_called_once_and_stands_beside_the_controls(table):
    calls = []
    found = unbraid.audit(
        lambda texts: calls.append(texts) or lengths(texts), table, protocol=BRIEF
    )
    assert list(found) == ["value", "low", "high", "floor", "length", "role_counts"]
    assert [sorted(texts) for texts in calls] == [sorted(set(table["text"]))]
    assert found.loc["mig", "role_counts"] > 0.3 > found.loc["mig", "value"]


def test_the_scale_of_small_codes_does_not_matter(table):
    first, second = (
        unbraid.audit(lambda texts, by=by: np.array(lengths(texts)) / by, table, protocol=BRIEF)
        for by in (2**10, 2**20)
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (lambda texts: np.ones(len(texts)), r"\(400, d\).*\(400,\)"),
        (lambda texts: np.ones((3, 4)), r"\(400, d\).*\(3, 4\)"),
        (lambda texts: np.ones((len(texts), 2, 2)), r"\(400, 2, 2\)"),
        (lambda texts: None, r"\(400, d\)"),
        (lambda texts: texts, r"\(400, d\).*real numbers"),
        (lambda texts: [[np.nan if i == 7 else i] for i in range(400)], "NaN.* 1 of 400"),
        (3, "a folder or a function"),
        ("syntax_map", "does not encode definitions"),
    ],
)
def test_a_wrong_encoder_is_refused(encoder, message, table):
    with pytest.raises(InputError, match=message):
        unbraid.audit(encoder, table)


@pytest.mark.parametrize(
    "data", [3, [], [1, 2], [" "], pd.DataFrame({"gloss": ["a hawk"]}), {"a hawk": 1}]
)
def test_wrong_data_is_refused(data):
    with pytest.raises(InputError, match="data"):
        unbraid.audit(lengths, data)


def test_a_hub_model_and_a_saved_vae_get_an_untrained_twin(table, tmp_path):
    untrained_vae("cvae", VAESettings(latent_size=8, hidden_size=8, embedding_size=8), 5).save(
        tmp_path
    )
    for encoder, note in ((BERT, "mean pooling"), (tmp_path, "words alone")):
        found = unbraid.audit(encoder, table, protocol=BRIEF)
        assert note in found.attrs["notes"][0]
        assert found["untrained"].notna().all() and not found["untrained"].equals(found["value"])


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        unbraid.audit(lengths, tmp_path / "absent.csv")


@pytest.mark.skipif(not english.available(), reason="needs spaCy's model")
def test_the_command_labels_a_glossary(command, table, tmp_path):
    rows = table[["pos", "text"]]
    rows = pd.concat([rows, rows.head(3), rows.head(2).assign(text="")])
    rows.to_csv(tmp_path / "glossary.csv", index=False)
    result = command("audit", BERT, "--data", tmp_path / "glossary.csv", "--format", "csv")
    assert result.stdout.startswith("metric,value,low,high,floor,length,role_counts,untrained\n")
    assert "400 definitions, as codes of 128 dimensions" in result.stderr
    assert "skipped 2" in result.stderr and "3 of 403 definitions that repeat" in result.stderr
