"""Each claim of the two papers, beside what a run's results say of it."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from unbraid.pipeline.findings import controls, published, verdicts
from unbraid.pipeline.findings.saved import SavedFinding
from unbraid.pipeline.findings.verdicts import leads
from unbraid.runtime.errors import InputError
from unbraid.settings.project import notebook_names

COLUMNS = ["source", "claim", "notebook", "published", "this run", "verdict", "value"]
NOT_RUN = "not run"
_APPEARS = {"yes": "replicated", "no": "not replicated", "unclear": "inconclusive"}
_SURVIVES = {"yes": ", and survives the controls", "no": ", but fails the controls"}
_SURVIVES["unclear"] = ", but may not survive the controls"

Finding = tuple[str, str, str, float]  # published, this run, verdict, and the figure behind it


def read_results(folder: Path, names: list[str] | None = None) -> dict[str, pd.DataFrame]:
    """The results of the notebooks that have been run, by their two-digit numbers."""
    found = {}
    for name in names or notebook_names():
        path = folder / "results" / f"{name}.csv"
        if path.exists() and not name.startswith("00"):
            try:
                table = pd.read_csv(path, dtype={"grouping": str}, low_memory=False)
                found[name[:2]] = table.dropna(subset=["model", "metric", "value"])
            except (OSError, ValueError, KeyError) as error:
                raise InputError(f"{path} is damaged ({error}). Run {name} again.") from None
    return found


def _two_answers(answer: pd.Series) -> str:
    survives = _SURVIVES[answer["survives"]] if answer["appears"] == "yes" else ""
    return _APPEARS[answer["appears"]] + survives


def _clusters(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results[results["metric"] == "purity"].drop_duplicates("model").set_index("model")
    names = {"dsr_vae": "purity", "vae": "plain VAE", "role_counts": "role counts"}
    text = "; ".join(f"{names[m]} {rows.loc[m, 'value']:.2f}" for m in names if m in rows.index)
    gaps = controls.purity_differences(results)
    answer = controls.answers(gaps, questions=["clusters"]).iloc[0]
    yield "t-SNE and UMAP plots", text, _two_answers(answer), gaps["value"].iloc[0]


def _questions(results: pd.DataFrame) -> Iterator[Finding]:
    cells = results[results["part"] == "sweep"]
    enough = not verdicts.unfinished_cells(cells[cells["variant"].isna()])
    rows = results[results["part"] == "contrasts"]
    table = published.DISENTANGLEMENT.loc["wordnet", "z_diff"]
    gains = table[list(verdicts.SUPERVISED)] - table["vae"]
    said = {"RQ1": f"z-diff {gains.mean():+.2f}", "RQ2": "scores with no floor"}
    for question, answer in controls.answers(rows, enough).iterrows():
        own = rows[(rows["question"] == question) & (rows["metric"] == "z_diff")]
        gain = own.loc[own["control"] == controls.EFFECT, "value"].mean()
        text = "no such models" if pd.isna(gain) else f"z-diff {gain:+.2f}"
        yield said.get(str(question), "a bar chart"), text, _two_answers(answer), gain


def _table_six(results: pd.DataFrame) -> Iterator[Finding]:
    ours = results[results["part"] == "sampled"].pivot_table("value", "name", "metric")
    paper = published.DEFINITION_MODELLING.loc["wordnet"]
    three = ["lstm", "vae (weight 1)", "dsr_vae (weight 1)"]
    form = "perplexity {1:.0f} → {0}{2:.0f}, {0}{3:.0f}; sentence BLEU {4:.1f} → {5:.1f}, {6:.1f}"
    said = form.format("", *paper["perplexity"], *paper["bleu"])
    found = form.format("≤ ", *ours.loc[three, "perplexity"], *ours.loc[three, "bleu_sentence"])
    fair = results[results["part"] == "differences, weight 1"]
    verdict = verdicts.defining_verdict(fair, published.BLEU_GAIN / 2)
    yield said, found, verdict, fair.query("metric == 'bleu_sentence'")["value"].mean()


def _parsing(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results[results["variation"].isna()] if "variation" in results else results
    rivals, table = ["full", "pca", "learned"], published.FEW_SHOT_LAS[50]
    paper = table["distilled"] - table[rivals].max()
    theirs = leads(rows, rivals, "random_start")["lead"]
    size, lead = theirs.index[0], theirs.iloc[0]
    texts = f"{paper:+.1f} LAS at 50 sentences", f"{lead:+.1f} LAS at {size}"
    yield *texts, verdicts.by_size(lead, paper), lead


_FIRST, _SECOND = "Carvalho et al.", "Ravfogel et al."
# For each notebook, the function that reads its results, and the claims in the order it yields.
_CLAIMS: dict[str, tuple[Callable[[pd.DataFrame], Iterator[Finding]], list[tuple[str, str]]]] = {
    "04": (_clusters, [(_FIRST, "Supervised codes cluster by their roles")]),
    "05": (
        _questions,
        [(_FIRST, claim.capitalize()) for claim in controls.CLAIMS.values()],
    ),
    "09": (_parsing, [(_SECOND, "Distilled vectors help a parser that has little data")]),
    "16": (_table_six, [(_FIRST, "The VAEs define words better than an LSTM")]),
}


def claims(
    results: dict[str, pd.DataFrame], saved: Mapping[str, SavedFinding] | None = None
) -> pd.DataFrame:
    """A row for each claim that is judged here, and for each that a notebook has `saved`."""
    rows = []
    for number, (read, stated) in _CLAIMS.items():
        missing: list[Finding] = [("", "", NOT_RUN, float("nan"))] * len(stated)
        findings = read(results[number]) if number in results else missing
        rows += [(*claim, number, *found) for claim, found in zip(stated, findings, strict=True)]
    for number, finding in (saved or {}).items():
        for c in finding.claims:
            rows.append((c.source, c.claim, number, c.published, c.found, c.verdict, c.value))
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(["source", "notebook"], kind="stable")
