"""Diagrams of the models: boxes, and arrows that follow the data."""

from collections.abc import Mapping
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from unbraid.report.style import GREEN, GREY, colour, panels, styled

Box = tuple[float, float, str, str]  # column, row from the top, text and colour


def draw(ax: Axes, boxes: Mapping[str, Box], paths: str, size: tuple[float, float]) -> None:
    """`paths` is such as "a>b>c d>b", and `size` a box's width and height."""
    patches, (width, height) = {}, size
    for name, (x, y, text, ink) in boxes.items():
        corner = (x - width / 2, y - height / 2)
        box = FancyBboxPatch(
            corner, width, height, "round,pad=0.02", ec=ink, fc=(ink, 0.13), lw=1.4
        )
        patches[name] = ax.add_patch(box)
        ax.text(x, y, text, ha="center", va="center", size=10)
    for names in (path.split(">") for path in paths.split()):
        for start, end in pairwise(names):
            ends = {"patchA": patches[start], "patchB": patches[end]}
            arrow = {"arrowstyle": "-|>", "color": "black", **ends}
            ax.annotate("", boxes[end][:2], boxes[start][:2], arrowprops=arrow)
    columns, rows = zip(*(box[:2] for box in boxes.values()), strict=True)
    ax.set_xlim(min(columns) - width / 2 - 0.05, max(columns) + width / 2 + 0.05)
    ax.set_ylim(max(rows) + height / 2 + 0.05, min(rows) - height / 2 - 0.05)
    ax.set_axis_off()


@styled
def three_vaes() -> Figure:
    figure, axes = panels(3, size=(8.4, 3.8))
    titles = {"vae": "plain VAE", "dsr_vae": "label-fed VAE", "cvae": "conditional VAE"}
    for ax, (kind, title) in zip(axes, titles.items(), strict=True):
        ink, paths = colour(kind), "x>q>z>p>out"
        steps = {"x": "words", "q": "encoder", "z": "code z", "p": "decoder", "out": "words"}
        boxes = {n: (0.0, float(i), text, ink) for i, (n, text) in enumerate(steps.items())}
        if kind != "vae":
            boxes |= {"r": (1, 0, "roles", GREY), "back": (1, 4, "roles", GREY)}
            boxes |= {"s": (1, 3, "role decoder", ink)}
            paths += " r>q z>s>back"
        if kind == "cvae":
            boxes |= {"prior": (1, 1, "prior of z", ink), "given": (1, 2, "roles, again", GREY)}
            paths += " r>prior>z given>p"
        draw(ax, boxes, paths, (0.78, 0.46))
        ax.set(title=f"{title} ({kind})", xlim=(-0.55, 1.55) if kind != "vae" else (-1.05, 1.05))
    return figure


@styled
def role_vae() -> Figure:
    figure, (ax,) = panels(size=(7, 3.9))
    ink = colour("role_vae")
    blocks = ["quality\nlarge", "supertype\nhawk", "location\nof the north", "event\nthat hunts"]
    boxes: dict[str, Box] = {f"b{i}": (i, 2, text, ink) for i, text in enumerate(blocks)}
    boxes |= {
        "x": (1.5, 0, "a large hawk of the\nnorth that hunts", GREY),
        "tagger": (1.5, 1, "tagger: a block\nfor each word", ink),
        "donor": (3, 1, "a donor's block:\nof Africa", GREEN),
        "decoder": (1.5, 3, "decoder: reads one\nblock at a time", ink),
        "out": (1.5, 4, "a large hawk of\nAfrica that hunts", GREY),
    }
    paths = " ".join(f"tagger>b{i}>decoder" for i in range(3))
    draw(ax, boxes, f"x>tagger>b3>decoder>out donor>b2 {paths}", (0.86, 0.56))
    return figure
