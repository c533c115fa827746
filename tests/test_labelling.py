import json

import pandas as pd
import pytest

import unbraid
from unbraid.corpora.glossaries import ReadOptions
from unbraid.definitions import labelling
from unbraid.pipeline.corpus import load_corpus
from unbraid.pipeline.run import Run
from unbraid.runtime import english
from unbraid.runtime.store import Store

needs_spacy = pytest.mark.skipif(not english.available(), reason="needs spaCy's model")


@pytest.fixture
def labelled_file(wordnet, tmp_path):
    path = tmp_path / "labelled.jsonl"
    wordnet.sample(400, random_state=0).to_json(path, orient="records", lines=True)
    return path


@needs_spacy
def test_label_prints_roles_and_accounts_for_every_row(command, tmp_path):
    text = "Word;Definition\r\nnull;a small café in Paris\r\nNA;\r\n1984;a novel by Orwell\r\n"
    (tmp_path / "glossary.csv").write_bytes(text.encode("cp1252"))
    result = command("label", "glossary.csv", cwd=tmp_path, PYTHONIOENCODING="ascii")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["terms"] for row in rows] == [["null"], ["1984"]]
    assert rows[0]["tokens"][rows[0]["roles"].index("SUPERTYPE")] == "café"
    assert "kept 2, skipped 1" in result.stderr


def test_label_refuses_a_missing_file_in_one_line(command, tmp_path):
    result = command("label", "absent.csv", cwd=tmp_path)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert "absent.csv" in result.stderr


def test_label_has_a_flag_for_every_option(command):
    shown = command("label", "--help").stdout
    assert [
        name for name in ReadOptions.model_fields if f"--{name.replace('_', '-')}" not in shown
    ] == []


def test_labelling_resumes_after_its_last_whole_shard(labelled_file, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD_ROWS", 150)
    store = Store(tmp_path / "store")
    whole = labelling.label_file(store, labelled_file, ReadOptions())
    expected = whole.table()
    pd.testing.assert_frame_equal(
        expected, unbraid.read_definitions(labelled_file), check_dtype=False
    )

    partial = whole.folder.rename(whole.folder.with_suffix(".partial"))
    for name in ("000002.parquet", "summary.json", "manifest.json"):
        (partial / name).unlink()
    written = (partial / "000001.parquet").stat().st_ino
    resumed = labelling.label_file(store, labelled_file, ReadOptions())
    pd.testing.assert_frame_equal(resumed.table(), expected)
    assert (resumed.folder / "000001.parquet").stat().st_ino == written


def test_a_changed_file_is_read_again(labelled_file, tmp_path):
    def rows():
        run = Run("01_data", "smoke", {"data": {"file": str(labelled_file)}}, tmp_path)
        return len(load_corpus(run).table)

    assert rows() == 400
    lines = labelled_file.read_text().splitlines(keepends=True)
    labelled_file.write_text("".join(lines[:300]))
    assert rows() == 300
    labelled_file.write_text("".join(lines[:3]))
    with pytest.raises(unbraid.InputError, match=r"3 definitions.*data.valid_share"):
        rows()


def test_a_glossary_goes_through_to_scores(labelled_file, command, tmp_path):
    result = command(
        *("run", "smoke", "--only", "01", "05", "--out", tmp_path / "run"),
        *("--set", f"data.file={labelled_file}", "data.test_share=0.4", "sweep.models=[cvae]"),
    )
    assert result.returncode == 0, result.stderr
    assert set(pd.read_csv(tmp_path / "run" / "results" / "05_metrics.csv")["corpus"]) == {"own"}
