"""Every example in the README and the manual, today's and the released, run on small files."""

import gzip
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import typer
import yaml

import unbraid
from unbraid import cli
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.settings import FlanSettings, VAESettings
from unbraid.definitions.vae import VAE, VAE_MODELS
from unbraid.runner.plans import without_effect
from unbraid.runner.runs import plan_runs
from unbraid.runtime import english
from unbraid.runtime.config import leaves
from unbraid.settings.profiles import plan
from unbraid.settings.project import CHECKOUT, PARAMS
from unbraid.syntax import parses

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
TODAY = {page.stem: page.read_text("utf-8") for page in PAGES}
RELEASED = json.loads((CHECKOUT / "tests/fixtures/released/examples.json").read_text())


def blocks(text, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text, re.S | re.M)
    return [code for kind, code in found if kind == language]


def pages_with(language):
    """Today's pages, and the released ones whose examples have changed since."""
    chosen = [
        pytest.param(*page, id=page[0]) for page in TODAY.items() if blocks(page[1], language)
    ]
    for name, text in RELEASED.items():
        if blocks(text, language) not in ([], blocks(TODAY.get(name, ""), language)):
            chosen.append(pytest.param(name, text, id=f"{name}, as released"))
    return pytest.mark.parametrize(("name", "page"), chosen)


@pytest.fixture(scope="module")
def files(tmp_path_factory, few):
    folder = tmp_path_factory.mktemp("examples")
    glossary = pd.DataFrame({"term": few["terms"].str[0], "definition": few["text"]})
    glossary.to_csv(folder / "glossary.csv", index=False)
    glossary.set_axis(["term", "Explanation"], axis=1).to_excel(
        folder / "glossary.xlsx", index=False
    )
    (folder / "mine.py").write_text("")  # the page's class is tried with its other examples
    (folder / "mine.yaml").write_text("settings: {plugins: [mine.py]}\n")
    (folder / "terms.csv").write_text("term\nchisel\n")
    values = np.random.default_rng(0).integers(2, size=(200, 2))
    np.save(folder / "codes.npy", values + np.random.default_rng(1).normal(size=values.shape))
    pd.DataFrame(values, columns=["a", "b"]).to_csv(folder / "factors.csv", sep=";", index=False)
    rows = few[["id", "pos", "tokens", "roles"]].to_dict("records")
    lines = [json.dumps(row, default=list) for row in rows]
    (folder / "wordnet_reference.jsonl").write_text("\n".join(lines))
    lead = "649\tSkimming\tSkimming is a way of reading that passes over most of the words.\n"
    (folder / "lead_paragraphs.tsv.gz").write_bytes(gzip.compress(lead.encode() * 3))
    (folder / "text.txt").write_text("\n".join(" ".join(t.words) for t in parses.examples()[:60]))
    models = folder / "outputs" / "quick" / "models"
    VAE(VAESettings(hidden_size=8, embedding_size=8)).save(
        models / "autoencoding-vae-wordnet-z32-seed0"
    )
    flan = FlanDefiner(FlanSettings(train_encoder=False), *glossary.to_dict("list").values())
    flan.save(models / "defining-flan_t5-wordnet-seed0")
    return folder


# What each page says of its examples, as a test of the names that they leave behind.
PROMISED = {
    "README": "hawk.endswith('rodents')",
    "audit": "'length' in audited",
    "data": "len(labelled) == 8 and all('SUPERTYPE' in each.roles for each in labelled)",
    "defining": "'hand tool' in text and 'tool' in model.define(['trowel'], supertype='tool')[0]",
    "factors": "len(factors.columns) == 7 and set(table['split']) == {'train', 'valid', 'test'}",
    "files": "len(table) == 8 and codes.shape == factors.shape == (200, 2)",
    "library": "trained.model.kind == 'free_bits'",
    "meaning": "len(codes) == 2 and list(hits['rank']) == [1, 2, 3]",
    "metrics": "table.loc['mig', 'low'] > 0.5 > table.loc['mig', 'floor']",
    "probe": "list(table['layer']) == [0, 1, 2]",
    "roles": "noun.roles[1::3] == ['SUPERTYPE', 'EVENT-TIME'] and verb.roles[1] == 'SUPERTYPE'",
    "syntax": "vectors.shape == (5, 75) and len(groups[0]) == 5 and len(hits) == 6",
    "vaes": "len(history) == 2 and 'tree of the northern' in model.swap(texts, ['a tree'])[0]",
}


@pages_with("python")
def test_python_examples_do_what_their_page_says(name, page, files, monkeypatch, capsys):
    examples = blocks(page, "python")
    if any("label_roles(" in text for text in examples) and not english.available():
        pytest.skip("needs spaCy's model")
    monkeypatch.chdir(files)
    names = {"unbraid": unbraid}
    for text in examples:
        exec(text, names)
    assert eval(PROMISED[name], names)
    if name == "README":
        assert capsys.readouterr().out == blocks(page, "text")[0]
    for text in blocks(page, "yaml"):
        parameters = yaml.safe_load(text)
        for plugin in parameters["settings"].get("plugins", ()):
            (files / plugin).write_text(next(code for code in examples if f"# {plugin}" in code))
        assert leaves(parameters["settings"]).keys() - {"plugins"} == set(
            plan(**parameters).chosen()
        )
    VAE_MODELS.pop("free_bits", None)


@pages_with("yaml")
def test_profiles_shown_are_valid(name, page):
    for text in blocks(page, "yaml") if name in ("running", "sweeps") else ():
        parameters = yaml.safe_load(text)
        assert plan(**parameters).settings != plan(parameters["profile"]).settings


def commands():
    for page in [*TODAY.values(), *RELEASED.values()]:
        lines = "".join(blocks(page, "")).splitlines()
        lines += re.findall(r"`(unbraid run \w[^`]*)`", page)
        for line in lines:
            if line.startswith("unbraid ") and not re.search(r"[A-Z]{4}", line):
                yield tuple(shlex.split(line.partition(" > ")[0], comments=True)[1:])


@pytest.mark.parametrize("words", dict.fromkeys(commands()), ids=" ".join)
def test_commands_work(words, files, command, monkeypatch):
    """A run takes minutes or days, so it goes only as far as its checked plan."""
    monkeypatch.chdir(files)
    if words[0] == "run":
        run = typer.main.get_command(cli.app).commands["run"]
        given = run.make_context("run", cli._one_value_a_flag(words[1:])).params
        named = [given["profile"], *(given["more"] or [])]
        targets = [t for name in named for t in sorted(CHECKOUT.glob(name)) or [name]]
        runs = plan_runs(targets, given["budget"], given["only"] or [], given["assignments"] or [])
        assert len(runs) == len(targets) and all(without_effect(*each) == [] for each in runs)
    elif words[0] == "compare":
        planned = [plan.folder for plan, _ in plan_runs(sorted(PARAMS.glob("02*/*.yaml")))]
        assert all(any(folder.match(word) for folder in planned) for word in words[1:])
    elif words[0] == "label" and not english.available():
        pytest.skip("needs spaCy's model")
    else:
        result = command(*words)
        assert result.returncode == 0 and result.stdout, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
