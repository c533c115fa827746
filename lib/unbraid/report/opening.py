"""What each notebook opens with: its answer and one figure, as `run.finding` saved them."""

from collections.abc import Sequence
from uuid import uuid4

from matplotlib.figure import Figure

from unbraid.pipeline.export import Output, figure_outputs, markdown, publish
from unbraid.pipeline.finding import Panel, read_findings
from unbraid.pipeline.run import Run
from unbraid.report.style import colour, panels, styled


@styled
def bars_figure(shown: Sequence[Panel]) -> Figure:
    """Panels one above the other, so that they can be read on a narrow screen."""
    counts = [len(panel.bars) for panel in shown]
    figure, axes = panels(1, len(shown), (5.6, 0.27 * sum(counts) + 0.6 * len(counts)))
    axes[0].get_gridspec().set_height_ratios(counts)  # type: ignore[union-attr]
    for ax, panel in zip(axes, shown, strict=True):
        for place, bar in enumerate(panel.bars):
            ax.barh(place, bar.value, 0.72, color=colour(bar.model), alpha=0.7)
            if bar.low is not None and bar.high is not None:
                ax.plot([bar.low, bar.high], [place, place], color="black", lw=1)
            text, end = format(bar.value, panel.form), (max(0, bar.value, bar.high or 0), place)
            ax.annotate(text, end, (4, 0), textcoords="offset points", va="center")
        ax.set_yticks(range(len(panel.bars)), [bar.label for bar in panel.bars], size=10.5)
        ax.set(xticks=[], ylim=(len(panel.bars) - 0.5, -0.5), xmargin=0.16)
        values = [bar.value for bar in panel.bars]
        if min(values) >= 0 and (0 if panel.form == ".0%" else 0.3) <= max(values) <= 1:
            ax.set_xlim(0, 1.16)
        ax.spines[["bottom", "left"]].set_visible(False)
        ax.axvline(0, color="black", lw=1, clip_on=False)
        ax.tick_params(length=0)
        above = {"xycoords": ("figure fraction", "axes fraction"), "textcoords": "offset points"}
        ax.annotate(panel.title, (0.01, 1), (0, 6), size=11, weight="bold", **above)  # type: ignore[arg-type]
    return figure


class Answer:
    """Keeps a place at the top of a notebook, which `show` fills when the results are in."""

    def __init__(self) -> None:
        self.places = [uuid4().hex for _ in range(3)]
        waiting = ["*The answer appears here when the last cell has run.*", "", ""]
        for place, text in zip(self.places, waiting, strict=True):
            publish(markdown(text), place=place)

    def show(self, run: Run) -> None:
        finding = read_findings(run.folder, [run.notebook])[run.notebook]
        outputs: list[Output] = [(markdown(finding.text), {})]
        if finding.panels:
            figure = bars_figure(finding.panels)
            outputs += figure_outputs(run.save_figure("answer", figure), finding.caption)
        for place, output in zip(self.places, outputs, strict=False):
            publish(*output, place=place, update=True)
