"""The diagram of notebook 00."""

from matplotlib.figure import Figure

from unbraid.report.diagrams import Box, draw
from unbraid.report.style import BLUE, GREY, PINK, RED, panels, styled

_STAGES: dict[str, Box] = {
    "definitions": (1, 0, "dictionary\ndefinitions", GREY),
    "roles": (1, 1, "1\nroles and factors", BLUE),
    "vaes": (1, 2, "2, 3\nthree VAEs", BLUE),
    "scores": (1, 3, "4, 5\ndisentanglement", BLUE),
    "modelling": (0, 3, "6, 16\nwriting definitions", BLUE),
    "ours": (0, 2, "10, 15, 17\nedit, steer, define", PINK),
    "sentences": (3, 0, "plain\nsentences", GREY),
    "parallel": (3, 1, "7\nparallel sentences", RED),
    "map": (3, 2, "8\nthe syntax map", RED),
    "uses": (3, 3, "9, 13\nparsing, search", RED),
    "meaning": (2, 1, "14\nthe meaning map", PINK),
}
_PATHS = (
    "definitions>roles>vaes>scores vaes>modelling roles>ours sentences>parallel>map>uses "
    "definitions>meaning map>meaning"
)


@styled
def pipeline() -> Figure:
    figure, (ax,) = panels(size=(7.2, 4))
    draw(ax, _STAGES, _PATHS, (0.76, 0.5))
    return figure
