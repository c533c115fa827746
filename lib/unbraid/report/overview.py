"""The diagram of notebook 00."""

from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from unbraid.report.style import BLUE, GREY, PINK, RED, panels, styled

# Each stage's column, row, text and colour.
_STAGES = {
    "definitions": (0, 2, "dictionary\ndefinitions", GREY),
    "roles": (1, 2, "1\nroles and factors", BLUE),
    "vaes": (2, 2, "2, 3\nthree VAEs", BLUE),
    "scores": (3, 2, "4, 5\nlatent space,\neight metrics", BLUE),
    "defining": (3, 3, "6, 16\ndefinition\nmodelling", BLUE),
    "steering": (3, 1, "15\nthe extent VAE", PINK),
    "induced": (1, 1, "11\nroles from syntax", PINK),
    "editing": (2, 1, "10\nthe role VAE", PINK),
    "sentences": (0, 0, "plain\nsentences", GREY),
    "parallel": (1, 0, "7\nparallel sentences", RED),
    "map": (2, 0, "8\nthe distilled map", RED),
    "meaning": (2, -1, "14\nthe meaning map", PINK),
    "dictionaries": (0, -1, "two dictionaries'\ndefinitions", GREY),
    "parser": (3, 0, "9, 13\nfew-shot parsing,\nlanguages, search", RED),
}
_ARROWS = [
    *[("definitions", "roles"), ("roles", "vaes"), ("vaes", "scores"), ("vaes", "defining")],
    *[("sentences", "parallel"), ("parallel", "map"), ("map", "parser")],
    *[("roles", "editing"), ("editing", "scores"), ("map", "induced"), ("induced", "editing")],
    *[("definitions", "induced"), ("editing", "steering")],
    *[("dictionaries", "meaning"), ("map", "meaning")],
]


@styled
def pipeline() -> Figure:
    figure, (ax,) = panels(size=(9, 5.4))
    boxes = {}
    for name, (x, y, text, ink) in _STAGES.items():
        box = FancyBboxPatch((x - 0.31, y - 0.27), 0.62, 0.54, "round,pad=0.03", ec=ink, lw=1.5)
        box.set_facecolor((ink, 0.12))
        boxes[name] = ax.add_patch(box)
        ax.text(x, y, text, ha="center", va="center")
    for start, end in _ARROWS:
        arrow = {"arrowstyle": "-|>", "color": "black"}
        arrow |= {"patchA": boxes[start], "patchB": boxes[end]}  # type: ignore[dict-item]
        ax.annotate("", _STAGES[end][:2], _STAGES[start][:2], arrowprops=arrow)
    ax.set(xlim=(-0.4, 3.4), ylim=(-1.4, 3.4))
    ax.set_axis_off()
    return figure
