import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from unbraid.report.compare import compare
from unbraid.runtime.errors import InputError

LAPTOP = Path(__file__).parents[1] / "outputs" / "laptop"
PLAIN = "model,metric,value,seed\nvae,loss,1,0\n"


@pytest.fixture
def run(tmp_path):
    """Write a run's folder: `text` is notebook 02's results, and `record` goes into run.json."""

    def write(name, text=PLAIN, more=(), **record):
        folder = tmp_path / name
        (folder / "results").mkdir(parents=True)
        for notebook in ("02_vaes", *more):
            (folder / "results" / f"{notebook}.csv").write_text(text, encoding="utf-8")
        record = {"profile": "smoke", "settings": {"seed": 0}, "notebooks": {}} | record
        (folder / "run.json").write_text(json.dumps(record))
        return folder

    return write


@pytest.fixture
def matched(run):
    """Compare two runs' rows of one model and metric, as {condition: (a, b)}."""

    def match(columns, *tables):
        texts = [
            "\n".join([f"model,metric,value,{columns}", *(f"m,x,{row}" for row in rows.split())])
            for rows in tables
        ]
        results = compare(run("a", texts[0]), run("b", texts[1])).results.replace({np.nan: None})
        return {row.condition: (row.a, row.b) for row in results.itertuples()}

    return match


def test_only_the_settings_that_differ_are_listed(run):
    a = run("a", settings={"seed": 0, "vae": {"latent_size": 7, "sizes": [1, 2]}, "file": None})
    b = run(
        "b",
        profile="quick",
        settings={"seed": 0, "vae": {"latent_size": 32, "sizes": [1, 2]}, "file": "x", "new": 1},
    )
    assert compare([a, b]).settings.T.to_dict("list") == {
        "profile": ["smoke", "quick"],
        "vae.latent_size": [7, 32],
        "file": [None, "x"],
        "new": ["(absent)", 1],
    }


def test_a_notebooks_own_settings_count_for_that_notebook(run):
    a = run("a", more=["03_cvae"], notebooks={"03_cvae": {"settings": {"seed": 5}}})
    b = run("b", more=["03_cvae"])
    assert compare(a, b).settings.T.to_dict("list") == {"seed (03)": [5, 0]}
    assert compare(a, b, only="3").settings.T.to_dict("list") == {"seed": [5, 0]}
    assert "The settings are the same." in str(compare(a, b, only=["vaes"]))


@pytest.mark.parametrize(
    ("columns", "a", "b", "expected"),
    [
        ("seed,latent_size,vae.kl_weight,low", "1,0,7,0.1,0", "2,3,32,1,1", {"": (1, 2)}),
        (
            "vae.dropout,part",
            "1,0,p 2,0.1,q",
            "3,0.5,p 4,0.6,q",
            {"part p": (1, 3), "part q": (2, 4)},
        ),
        ("unheard_of", "1,x", "2,y", {"": (1, 2)}),
        # Order is nothing, and a count that happens to tell rows apart does not name them.
        ("pairs,factor", "1,5,p 2,6,q", "3,5,q 4,6,p", {"factor p": (1, 4), "factor q": (2, 3)}),
        (
            "factor",
            "1,p 2,q",
            "3,p 4,r",
            {"factor p": (1, 3), "factor q": (2, None), "factor r": (None, 4)},
        ),
        (
            "latent_size",
            "1,4 2,7",
            "3,7.0",
            {"latent_size 4": (1, None), "latent_size 7": (2, 3)},
        ),
        (
            "treebank",
            "1,ewt 2,examples",
            "3,examples 4,own",
            {"treebank ewt / own": (1, 4), "treebank examples": (2, 3)},
        ),
        (
            "decoding,part",
            "1,sample,given 2,long,best",
            "3,sample,given 4,greedy,best",
            {"decoding sample, part given": (1, 3), "part best": (2, 4)},
        ),
        (
            "decoding",
            "1,beam 2,greedy",
            "3,greedy 4,beam",
            {"decoding beam": (1, 4), "decoding greedy": (2, 3)},
        ),
        ("seed,learning_rate", "1,0,0.1 2,1,0.2", "4,7,0.3", {"": (1.5, 4)}),
        ("seed", "1,0 ,1", "4,0", {"": (None, 4)}),
        ("seed", "1,0 2,0", "3,0", {"": (1, 3), "repeat 2": (2, None)}),
        ("role", "1,NA 2,", "3, 4,NA", {"role NA": (1, 4), "": (2, 3)}),
    ],
)
def test_rows_are_matched_by_what_identifies_them(matched, columns, a, b, expected):
    assert matched(columns, a, b) == expected


def test_means_loose_matches_and_lone_rows_are_said(run):
    head = "model,metric,value,seed,latent_size\n"
    a = run("a", head + "vae,loss,1,0,7\nvae,loss,2,1,7\nvae,kl,5,0,7\n", more=["03_cvae"])
    found = compare(a, run("b", head + "vae,loss,3,0,32\n"))
    notes = ["mean over seeds; matched across latent_size", "only in a"]
    assert list(found.results["note"]) == notes
    lines = [line.split() for line in str(found).splitlines()]
    assert ["vae", "loss", "1.5", "3"] in lines and ["vae", "kl", "5", "–"] in lines
    assert "mean over seeds (1 of 2)" in str(found)
    assert "only one run has them: 03_cvae" in str(found)


def test_the_committed_results_line_up_with_a_copy_under_other_settings(tmp_path):
    copy, count = tmp_path / "copy", 0
    (copy / "results").mkdir(parents=True)
    shutil.copy(LAPTOP / "run.json", copy)
    for path in LAPTOP.glob("results/*.csv"):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table["seed"], table["vae.kl_weight"] = table["seed"].astype(int) + 5, 1
        table["value"] = 2 * pd.to_numeric(table["value"])
        for name in {"example", "seconds", "pairs", "words", "cell", "learning_rate"} & set(table):
            table[name] += "9"
        if "latent_size" in table:
            table.loc[table["model"] == "role_vae", "latent_size"] += "1"
        table[::-1].to_csv(copy / "results" / path.name, index=False)
        count += len(table)
    found = compare(LAPTOP, copy)
    assert np.allclose(found.results["copy"], 2 * found.results["laptop"], equal_nan=True)
    assert not found.results["note"].str.contains("only in").any()
    assert sum(map(len, found.rows.values())) == 2 * count
    assert str(found).count("\n") < 50 * len(found.rows)
    assert "more rows. The saved CSV has them all." in str(found)


def test_metrics_are_chosen_by_name(run):
    a, b = (run(name, PLAIN + "vae,kl,2,0\n") for name in "ab")
    assert list(compare(a, b, metrics="kl").results["a"]) == [2]
    with pytest.raises(InputError, match=r"'los'.*Did you mean 'loss'"):
        compare(a, b, metrics=["los"])


def test_the_plot_has_each_runs_values_and_intervals(run):
    head = "model,metric,value,seed,low,high\n"
    a = run("_a", head + "$\\frac$,loss,2,0,1,4\n")
    b = run("b", head + "$\\frac$,loss,5,0,,\n$\\frac$,loss,7,1,,\n")
    figure = compare(a, b).figure("02")
    (axis,) = figure.axes
    assert [list(line.get_xdata()) for line in axis.lines] == [[2], [6]]
    assert [list(each.get_segments()[0][:, 0]) for each in axis.collections] == [[1, 4], [5, 7]]
    assert [label.get_text() for label in axis.get_yticklabels()] == ["$\\frac$"]
    assert [text.get_text() for text in figure.legends[0].texts] == ["_a", "b"]


def test_a_crowded_plot_shows_every_model_and_says_what_it_leaves_out(run):
    rows = [f"{model},loss,inf,{step}" for model in "pq" for step in range(50)]
    a, b = (run(name, "\n".join(["model,metric,value,step", *rows])) for name in "ab")
    figure = compare(a, b).figure("02_vaes")
    assert {label.get_text()[0] for label in figure.axes[0].get_yticklabels()} == {"p", "q"}
    assert "40 of 100 results" in figure.get_suptitle()


def test_saving_replaces_its_own_files_and_no_others(run, tmp_path):
    text, out = "model,metric,value,seed\n'=1+1,loss,1,0\n", tmp_path / "out"
    a, b = run("@a", text, more=["03_cvae"]), run("b", text, more=["03_cvae"])
    assert (out / "03_cvae.png") in compare(a, b).save(out)
    header, row, _ = csv.reader((out / "results.csv").read_text().splitlines())
    assert header == ["notebook", "model", "metric", "condition", "'@a", "b", "note"]
    assert row == ["02_vaes", "'=1+1", "loss", "", "1", "1", ""]
    (out / "notes.txt").write_text("mine")
    fewer = compare(a, b, only="02")
    written = fewer.save(out)
    assert set(out.glob("[!.]*")) == {*written, out / "notes.txt"}
    assert (out / "02_vaes.png").read_bytes().startswith(b"\x89PNG")
    (out / "results.csv").write_text("edited")
    with pytest.raises(InputError, match=r"results\.csv was not written by this command"):
        fewer.save(out)
    assert (out / "results.csv").read_text() == "edited" and all(map(Path.exists, written))


def test_nothing_is_saved_into_a_run_or_over_a_file(run, tmp_path):
    found = compare(a := run("a"), run("b"))
    (tmp_path / "link").symlink_to(a)
    for folder in (a, a / "results" / "new", tmp_path / "link"):
        with pytest.raises(InputError, match="is within the run"):
            found.save(folder)
    (tmp_path / "settings.csv").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        found.save(tmp_path / "settings.csv")
    with pytest.raises(InputError, match=r"settings\.csv was not written"):
        found.save(tmp_path)
    assert not (tmp_path / "results.csv").exists()


def test_runs_get_names_of_their_own(run, tmp_path):
    folders = [
        run(name, PLAIN.replace("1", str(n))) for n, name in enumerate(["x/r", "y/r", "note"])
    ]
    first = compare(*map(str, folders)).results.iloc[0]
    assert list(first[["x/r", "y/r", f"{tmp_path.name}/note"]]) == [0, 1, 2]


def test_wrong_folders_are_named(run, tmp_path):
    a, b = run("a"), run("b", more=["03_cvae"])
    for folders, message in [
        ([a], "two or more"),
        ([a, tmp_path / "gone"], "gone does not exist"),
        ([a, a / "results"], "results is not a run's folder"),
        ([a, b / ".." / "a"], "a is given twice"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(*folders)
    with pytest.raises(InputError, match="have results of 03_cvae"):
        compare(a, b, only=["02", "03"])
    (b / "results" / "02_vaes.csv").unlink()
    with pytest.raises(InputError, match=r"No two of .*a.results, .*b.results"):
        compare(a, b)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("run.json", b'{"settings": ', "line 1"),
        ("run.json", b"[]", "holds a list"),
        ("run.json", b"{}", "no settings"),
        ("run.json", b'{"settings": {}, "notebooks": []}', "no settings"),
        ("results/02_vaes.csv", b"", "line 1: it needs the columns"),
        ("results/02_vaes.csv", b"model,metric,value\n", "no rows"),
        ("results/02_vaes.csv", PLAIN.encode() + b"vae,kl", "line 3: 2 cells"),
        ("results/02_vaes.csv", PLAIN.encode() + b"vae,kl,high,0", "line 3: .*'high'"),
        ("results/02_vaes.csv", PLAIN.encode() + b'"vae,kl,1,0', "line 3: unexpected end"),
        ("results/02_vaes.csv", b"\xff\xfe", "cannot be read"),
    ],
)
def test_a_damaged_file_is_named_with_the_cause(run, file, content, cause):
    a, b = run("a"), run("b")
    (b / file).write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        compare(a, b)
    assert str(b / file) in str(raised.value)


def test_runs_of_different_widths_and_precisions_are_matched(matched):
    a, b = "1,96,float32,words,none 2,,,words,length", "3,512,bfloat16,words,none 4,,,words,length"
    found = matched("hidden_size,precision,reads,control", a, b)
    assert sorted(found.values()) == [(1, 3), (2, 4)]
