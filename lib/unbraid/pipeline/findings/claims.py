"""Each claim of the two papers, and each of ours, beside what a run's results say of it."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from unbraid.pipeline.findings import controls, published, verdicts
from unbraid.pipeline.findings.verdicts import leads
from unbraid.runtime.errors import InputError
from unbraid.settings.project import notebook_names

COLUMNS = ["source", "claim", "notebook", "published", "this run", "verdict", "value"]
NOT_RUN = "not run"
LAS_AIM, LABEL_AIM, SEARCH_AIM, SPEARMAN_AIM = 6, 0.1, 0.46, 8
BLEU_AIM, CLOSEST_AIM, ROLES_AIM = 9, 0.65, 0.85
STEERING_AIMS = {"mig": 0.3, "disentanglement": 0.5, "obeyed": 0.8, "others_stay": 0.8}
STEERING_AIMS["all_others_stay"] = 0.8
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


def _definitions(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results[results["corpus"] == results["corpus"].iloc[0]]
    differences = rows[rows["part"] == "differences"].set_index("model")
    bleu = rows.query("part == 'best decoding' and metric == 'bleu_corpus'").set_index("name")
    flan, lstm, near = bleu.loc[["flan_t5", "lstm", "nearest_neighbour"], "value"]
    rivals = [f"flan_t5 − {name}" for name in ("lstm", "constant", "nearest_neighbour")]
    held = (differences.loc[rivals, "low"] > 0).all()
    text = f"corpus BLEU {flan:.1f}; LSTM {lstm:.1f}; nearest neighbour {near:.1f}"
    yield "", text, _aim(held), flan


def _closest_words(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results.query("subset == 'all' and ablation == 'none'")
    ours = rows[rows["treebank"] == rows["treebank"].iloc[0]].pivot_table(
        "value", "model", "metric"
    )
    for metric in published.CLOSEST_WORDS:
        a, b = published.CLOSEST_WORDS.loc[["raw", "distilled"], metric]
        c, d = ours.loc[["raw", "random_start"], metric]
        yield f"{a:.2f} → {b:.2f}", f"{c:.2f} → {d:.2f}", verdicts.by_size(d - c, b - a), d - c
    theirs, better = ours.loc[["random_start", "distilled"], "same_label"]
    yield "", f"same label {theirs:.2f} → {better:.2f}", _aim(better > theirs), better - theirs


def _parsing(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results[results["variation"].isna()] if "variation" in results else results
    rivals, table = ["full", "pca", "learned"], published.FEW_SHOT_LAS[50]
    paper = table["distilled"] - table[rivals].max()
    theirs = leads(rows, rivals, "random_start")["lead"]
    size, lead, ours = theirs.index[0], theirs.iloc[0], leads(rows, rivals)["lead"].iloc[0]
    texts = f"{paper:+.1f} LAS at 50 sentences", f"{lead:+.1f} LAS at {size}"
    yield *texts, verdicts.by_size(lead, paper), lead
    yield "", f"{ours:+.1f} LAS at {size}", _aim(ours >= LAS_AIM), ours


def _in_use(results: pd.DataFrame) -> Iterator[Finding]:
    gains = results.query("part == 'languages' and metric == 'gain' and model == language")["value"]
    text = f"same label {gains.min():+.3f} at least, and {gains.max():+.3f} at most"
    yield "", text, _aim(gains.min() >= LABEL_AIM), gains.min()
    found = results.query("part == 'search'").set_index("model")["value"]
    ours, raw, best = found[["distilled, aligned", "raw, aligned", "best possible"]]
    text = f"{ours:.2f}; raw vectors {raw:.2f}; best possible {best:.2f}"
    yield "", text, _aim(ours >= SEARCH_AIM), ours


def _meaning(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results.query("part == 'benchmark' and metric == 'spearman'").set_index("model")["value"]
    if rows.empty:
        yield "", "no benchmark was run", "inconclusive", float("nan")
    else:
        raw, ours, weighted = rows[["raw", "triplets", "weighted"]]
        text = f"Spearman {raw:.1f} → {ours:.1f}; weighting words alone {weighted:.1f}"
        yield "", text, _aim(ours - raw >= SPEARMAN_AIM), ours - raw


def _editing(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results.reindex(columns=["part", "method", "model", "metric", "value"])
    clean = rows.query("part == 'contest' and metric == 'clean'").set_index("method")["value"]
    ours, spliced = clean.reindex(["role VAE", "splice, tagger's spans"])
    yield _measured(f"clean swaps {ours:.0%}; a splice {spliced:.0%}", ours > spliced, ours)
    share = rows.query("model == 'rewrite' and metric == 'rewritten'")["value"].mean()
    yield _measured(f"{share:.0%} of outputs", share >= ROLES_AIM, share)


def _prompted(results: pd.DataFrame) -> Iterator[Finding]:
    ours = results.query("model == 'define'").groupby(["part", "metric"])["value"].mean()
    bleu, closest = ours["unseen words"][["bleu_corpus", "closest"]]
    met = bleu >= BLEU_AIM and closest >= CLOSEST_AIM
    yield _measured(f"BLEU {bleu:.1f}; closest {closest:.2f}", met, bleu)
    share = ours.get(("shapes", "has_shape"), float("nan"))
    yield _measured(f"{share:.0%} of outputs", share >= ROLES_AIM, share)


def _measured(text: str, met: bool, value: float) -> Finding:
    if pd.isna(value):
        return "", "not measured", "inconclusive", value
    return "", text, _aim(met), value


def _steering(results: pd.DataFrame) -> Iterator[Finding]:
    rows = results[results["labels"] == results["labels"].max()]
    rows = rows[rows["control"] != "untrained"].drop_duplicates("metric")
    ours = rows.set_index("metric")["value"].reindex(list(STEERING_AIMS))
    met = ours >= pd.Series(STEERING_AIMS)
    text = f"MIG {ours['mig']:.2f}; disentanglement {ours['disentanglement']:.2f}"
    yield "", text, _aim(met["mig"] and met["disentanglement"]), ours["mig"]
    if pd.isna(ours["obeyed"]):
        yield "", "no edit was judged", "inconclusive", ours["obeyed"]
    else:
        text = (
            f"{ours['obeyed']:.0%} obeyed; all other factors stay in {ours['all_others_stay']:.0%}"
        )
        yield "", text, _aim(met["obeyed"] and met["all_others_stay"]), ours["obeyed"]


def _aim(met: bool) -> str:
    return "holds" if met else "does not hold"


_FIRST, _SECOND, _OURS = "Carvalho et al.", "Ravfogel et al.", "ours"
# For each notebook, the function that reads its results, and the claims in the order it yields.
_CLAIMS: dict[str, tuple[Callable[[pd.DataFrame], Iterator[Finding]], list[tuple[str, str]]]] = {
    "04": (_clusters, [(_FIRST, "Supervised codes cluster by their roles")]),
    "05": (
        _questions,
        [(_FIRST, claim.capitalize()) for claim in controls.CLAIMS.values()],
    ),
    "06": (
        _definitions,
        [(_OURS, "Flan-T5 with roles beats the LSTM and both floors, on BLEU and chrF")],
    ),
    "08": (
        _closest_words,
        [
            (_SECOND, "The closest word more often has the same dependency label"),
            (_SECOND, "Its depth in the tree agrees better"),
            (_SECOND, "It is less often the same word"),
            (_SECOND, "Clusters are purer in dependency labels"),
            (_OURS, "Starting the triplets from LDA gives a better map"),
        ],
    ),
    "09": (
        _parsing,
        [
            (_SECOND, "Distilled vectors help a parser that has little data"),
            (_OURS, "With that start, the parser's lead reaches 6 LAS"),
        ],
    ),
    "10": (
        _editing,
        [
            (_OURS, "The role VAE swaps a role more cleanly than a splice"),
            (_OURS, "rewrite changes one role and keeps the rest, in 85% of outputs"),
        ],
    ),
    "13": (
        _in_use,
        [
            (_OURS, "A map made from raw text gains 0.10 on labels in every language"),
            (_OURS, "Search by structure scores 0.46, on sentences of 10 to 25 words"),
        ],
    ),
    "14": (_meaning, [(_OURS, "A map from two dictionaries gains 8 points on the STS benchmark")]),
    "15": (
        _steering,
        [
            (_OURS, "A code of 128 dimensions can be disentangled from words alone"),
            (_OURS, "Its decoder obeys a factor's dimension"),
        ],
    ),
    "16": (_table_six, [(_FIRST, "The VAEs define words better than an LSTM")]),
    "17": (
        _prompted,
        [
            (_OURS, "define reaches BLEU 9, and is closest to the real definition 65% of the time"),
            (_OURS, "It writes the roles asked for, in 85% of outputs"),
        ],
    ),
}


def claims(results: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each claim. That of a notebook with no results says so."""
    rows = []
    for number, (read, stated) in _CLAIMS.items():
        missing: list[Finding] = [("", "", NOT_RUN, float("nan"))] * len(stated)
        findings = read(results[number]) if number in results else missing
        rows += [(*claim, number, *found) for claim, found in zip(stated, findings, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values("source", kind="stable")
