"""The sentences of users' files and tables, and their lists of terms."""

import json
import os
import textwrap
import threading
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid import InputError
from unbraid.corpora.segments import sentence_spans
from unbraid.corpora.sentences import read_sentences, read_written
from unbraid.corpora.terms import read_terms
from unbraid.syntax.indexing import settled, written

CASES = Path(__file__).parent / "fixtures" / "text"
TEXTS = ["The farmer sold his horses.", "It rained, and we left.", "Did the train leave on time?"]
FRAME = pd.DataFrame({"id": [1, 2, 3], "sentence": TEXTS, "label": ["pos", "neg", "pos"]})


@pytest.fixture
def read(tmp_path):
    def read(content, name="text.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [each.text for each in read_written(tmp_path / name, **options)]

    return read


@pytest.mark.parametrize(
    ("name", "count", "last"),
    [
        ("wiki.txt", 8, "It was late."),
        ("sent2.jsonl", 7, "20 men came."),
        ("single_quotes.txt", 6, "'Good.'"),
        ("german_quotes.txt", 4, "Sie blieb stehen."),
        ("citations.txt", 3, "She holds a Ph.D. in botany."),
        ("abbr.txt", 5, "Then he left."),
        ("ordinal.txt", 3, "Das Wetter war gut."),
        ("wrapped.txt", 3, "The horses drank for a long while, and then they went on."),
        ("wrap40.txt", 2, "a lively disposition."),
        ("wrap72.txt", 2, "a lively disposition."),
        ("lower.txt", 2, "a lively disposition."),
        ("few_paragraphs.txt", 16, "We slept."),
        ("sent.csv", 2, "It rained, and we left."),
        ("sent.json", 2, "Did it rain?"),
        ("pl2.txt", 2, "są z zębami."),
    ],
)
def test_cases(name, count, last):
    found = [each.text for each in read_written(CASES / name)]
    assert len(found) == count and found[-1].endswith(last)


SAVED = {
    "lines.txt": "\n".join(TEXTS),
    "paragraph.txt": " ".join(TEXTS),
    "wrapped.txt": textwrap.fill(" ".join(TEXTS), 36),
    "table.csv": FRAME.to_csv(),
    "table": FRAME.to_csv(index=False),
    "titled.csv": "Reviews\n\n" + FRAME.to_csv(index=False, sep=";"),
    "other_names.csv": FRAME.rename(columns={"sentence": "Review"}).to_csv(index=False),
    "bare.tsv": FRAME.to_csv(index=False, header=False, sep="\t"),
    "column.csv": FRAME[["sentence"]].to_csv(index=False),
    "unquoted.csv": "\n".join(["text", *TEXTS]),
    "list.json": json.dumps(TEXTS, indent=1),
    "under_a_key.json": json.dumps({"name": "mine", "sentences": TEXTS}),
    "by_id.json": json.dumps(dict(enumerate(TEXTS))),
    "columns.json": FRAME.to_json(),
    "records.jsonl": FRAME.to_json(orient="records", lines=True),
    "strings.jsonl": "\n".join(map(json.dumps, TEXTS)),
    "table.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_texts_read_the_same_however_they_were_saved(read, name):
    assert read(SAVED[name], name) == TEXTS


def test_a_wrapped_novel_with_single_quotation_marks(read, tmp_path):
    sentences = [
        "'Is it the miller's cart?' asked Mrs. Vane, who had been at the window since noon.",
        "'I can't see it.",
        "It's too dark!'",
        "The dogs' barking grew louder.",
        "‘Go down,’ she said, ‘and open the gate.’",
    ]
    for width in range(40, 80, 3):
        paragraph = textwrap.fill(" ".join(sentences), width)
        assert read(f"CHAPTER I\n\n{paragraph}\n\n{paragraph}\n") == ["CHAPTER I", *sentences * 2]
    lines = [each.line for each in read_written(tmp_path / "text.txt")]
    assert lines == [1, 3, 4, 4, 4, 4, 7, 8, 8, 8, 8]


def test_lines_are_neither_joined_nor_left_whole_by_habit(read):
    bare = [f"the farmer sold {n} horses at the market" for n in range(300)]
    assert read("\n".join(bare)) == bare
    assert read("\n".join([*bare, "It rained. We slept."]))[-2:] == ["It rained.", "We slept."]
    assert read("It rained. We slept.\n", format="lines") == ["It rained. We slept."]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("aA1 .?!'\"“”()。猫😀", max_size=40), st.sampled_from(["en", "de", "zh", "xx"]))
def test_splitting_loses_nothing(text, language):
    assert "".join(text[a:b] for a, b in sentence_spans(text, language)).strip() == text.strip()


def test_what_is_unclear_is_refused_with_the_option(read):
    table = FRAME.rename(columns={"sentence": "premise"}).assign(hypothesis=TEXTS[::-1]).to_csv()
    with pytest.raises(InputError, match=r"premise.*hypothesis.*--text-column"):
        read(table, "pairs.csv")
    assert read(table, "pairs.csv", text_column="premise") == TEXTS
    with pytest.raises(InputError, match="HTML"):
        list(read_written(CASES / "page.html"))


def test_seeds_leave_out_wikipedias_headings(tmp_path):
    (tmp_path / "wiki").write_text('<doc id="1" title="A">\nHistory\nNASA sent a probe.\n</doc>\n')
    assert list(read_sentences(tmp_path / "wiki")) == [["NASA", "sent", "a", "probe", "."]]


def test_a_table_a_dict_and_a_pipe_give_their_texts(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[SAVED["table"]], daemon=True).start()
    for corpus in map(settled, (FRAME, dict(enumerate(TEXTS)), FRAME["sentence"], pipe)):
        assert [each.text for each in (*written(corpus), *written(corpus))] == TEXTS * 2


@pytest.mark.parametrize(
    ("name", "content", "options", "terms"),
    [
        ("a.csv", "rake,1\nhoe,2\nspade,3\n", {"term_column": "1"}, ["rake", "hoe", "spade"]),
        ("a.csv", "Business Term\nchurn\nARR\n", {}, ["churn", "ARR"]),
        ("a.txt", "long term\nchurn\n", {}, ["long term", "churn"]),
        ("a.txt", "word\nsentence\n", {"header": False}, ["word", "sentence"]),
        ("a.json", '["word", "hoe"]', {}, ["word", "hoe"]),
        ("a.yaml", "terms:\n- rake\n- no\n", {}, ["rake", "no"]),
        ("a.jsonl", '{"word": "rake", "pos": "n"}\n{"word": "hoe"}\n', {}, ["rake", "hoe"]),
    ],
)
def test_lists_of_terms(tmp_path, name, content, options, terms):
    (tmp_path / name).write_text(content)
    table = read_terms(tmp_path / name, **options)
    assert list(table.iloc[:, table.attrs["term"]]) == terms


def test_a_first_term_that_may_be_a_header_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("word\nsentence\nparagraph\nchapter\n")
    with pytest.raises(InputError, match="--no-header"):
        read_terms(tmp_path / "a.txt")
