"""Drafts are those of transformers' `generate`, for any causal model and any tokenizer."""

import pytest
from tiny_writers import KINDS, random_writer, reciter
from transformers import AutoModelForCausalLM

import unbraid
from unbraid.definitions.prompting.writer import Request, Writer

REQUESTS = [
    Request("oak: a tree that bears acorns\nash: a tree with winged seeds\nelm:", ["", " a tall"]),
    Request("cat:", ["", "", ""]),
    Request("hoe: a tool for weeding\nrake:", [""]),
]
TOOLS = {"saw": "a blade for cutting", "hoe": "a blade for weeding"}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "masked"])
def test_the_greedy_draft_is_that_of_generate_whatever_the_other_prompts(kind, tmp_path):
    writer = Writer(random_writer(tmp_path, kind), "cpu")
    plain = AutoModelForCausalLM.from_pretrained(tmp_path)
    together = writer.draw(REQUESTS, 24, 0.8, 0, stops="aeiou")
    for request, drafts in zip(REQUESTS, together, strict=True):
        given = writer.tokenizer(request.prompt, return_tensors="pt")
        new = plain.generate(**given, max_new_tokens=24)[0, given["input_ids"].shape[1] :]
        whole = writer.tokenizer.decode(new, skip_special_tokens=True).strip()
        assert writer.draw([*REQUESTS, request], 24, 0.8, 0, stops="")[-1][0].text == whole
        assert whole.startswith(drafts[0].text)
        (alone,) = writer.draw([request], 24, 0.8, 0, stops="aeiou")
        assert [each.text for each in alone] == [each.text for each in drafts]
        assert [each.log_prob for each in alone] == pytest.approx([d[1] for d in drafts], abs=1e-4)
    assert together[0][1].text.startswith("a tall")


def test_a_masked_model_is_refused(tmp_path):
    with pytest.raises(unbraid.InputError, match="not a causal"):
        unbraid.define("rake", glossary=TOOLS, model=random_writer(tmp_path, "masked"))


@pytest.mark.parametrize("metaspace", [False, True])
def test_a_line_ends_right_after_its_opening_under_either_tokenizer(metaspace, tmp_path):
    model = reciter(tmp_path, "l\nx\n", metaspace)
    found = unbraid.define("rake", glossary=TOOLS, supertype="tool", model=model)
    assert found == ["a tool"]
