"""What each notebook opens with: its answer and one figure.

A notebook saves them with `run.finding`. For those in `FINDINGS` they are made from the results.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from uuid import uuid4

from unbraid.pipeline.export import Output, figure_outputs, markdown, publish
from unbraid.pipeline.findings.claims import read_results
from unbraid.pipeline.findings.saved import SavedFinding, read_findings
from unbraid.pipeline.run import Page
from unbraid.report.answers import definitions, syntax, writing
from unbraid.report.answers.finding import Bar, Finding, Results, bars_figure
from unbraid.settings.project import PARTS, notebook_names, title

FINDINGS: dict[str, Callable[[Results], Finding]] = {
    "01": definitions.data,
    "02": definitions.vaes,
    "03": definitions.conditional,
    "04": definitions.clusters,
    "05": definitions.disentanglement,
    "15": definitions.steering,
    "06": writing.table_six,
    "16": writing.perplexity,
    "17": writing.defining,
    "10": writing.editing,
    "09": syntax.parsing,
    "13": syntax.in_use,
    "14": syntax.meaning,
}


def _restored(saved: SavedFinding) -> Finding:
    def bar(model: str, label: str, value: float) -> Bar:
        made = Bar(value)
        made.model, made.label = model, label
        return made

    panels = {
        (title, saved.form): [bar(*each) for each in bars] for title, bars in saved.panels.items()
    }
    return Finding(saved.headline, saved.sentences, panels, saved.caption)


def findings(folder: Path, names: list[str] | None = None) -> dict[str, Finding]:
    """A run's answers, by the numbers of their notebooks."""
    results = read_results(folder, names).items()
    found = {n: FINDINGS[n](Results(table)) for n, table in results if n in FINDINGS}
    return found | {n: _restored(saved) for n, saved in read_findings(folder, names).items()}


def abstract(found: Mapping[str, Finding]) -> Finding:
    """The answers on the two papers' central claims."""
    main = [found[number] for number in ("05", "08") if number in found]
    return Finding(
        "" if main else "Notebooks 5 and 8, which this answer comes from, are not run yet.",
        [f"{each.text}\n\n" for each in main],
        dict(next(iter(each.panels.items())) for each in main),
        " ".join(each.caption for each in main),
    )


def contents(folder: Path) -> str:
    """Markdown: the notebooks in their parts, each with its question and this run's answer."""
    found, names, lines = findings(folder), {name[:2]: name for name in notebook_names()}, []
    for part, numbers in list(PARTS.items())[1:]:
        lines.append(f"\n**{part}**\n")
        for number in numbers:
            answer = found[number].headline if number in found else "*Not run.*"
            lines.append(f"- [{title(names[number])}]({names[number]}.ipynb) {answer}")
    return "\n".join(lines)


class Answer:
    """Keeps a place at the top of a notebook, which `show` fills when the results are in."""

    def __init__(self) -> None:
        self.places = [uuid4().hex for _ in range(3)]
        waiting = ["*The answer appears here when the last cell has run.*", "", ""]
        for place, text in zip(self.places, waiting, strict=True):
            publish(markdown(text), place=place)

    def show(self, run: Page) -> None:
        number = run.notebook[:2]
        found = findings(run.folder, None if number == "00" else [run.notebook])
        finding = abstract(found) if number == "00" else found.get(number, Finding("Not run."))
        outputs: list[Output] = [(markdown(finding.text), {})]
        if finding.drawn:
            figure = bars_figure(finding.panels)
            outputs += figure_outputs(run.save_figure("answer", figure), finding.caption)
        for place, output in zip(self.places, outputs, strict=False):
            publish(*output, place=place, update=True)
