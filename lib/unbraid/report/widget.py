"""Notebook 10's widget: swap one role for a donor's, or have it written anew."""

import ipywidgets as widgets
from IPython.display import display

from unbraid.definitions.missing import Missing
from unbraid.definitions.prompting.rewriting import rewrite
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.report.display import changed, marked_table, plain, show_html
from unbraid.runtime.device import device_of
from unbraid.runtime.errors import UnbraidError

SWAP_HEADER = ["factor", "definition", "donor", "edited"]


def _note(text: str) -> tuple[str, str]:
    return marked_table([[plain(text)]])


def _swapped(model: RoleVAE, text: str, donor: str, factor: str) -> tuple[str, str]:
    for name, given in (("definition", text), ("donor", donor)):
        if not any(map(str.isalpha, given)):
            return _note(f"Type a {name}.")
    (written,) = model.edit("swap", [text], [donor], factor)
    if not written.made:
        return _note(f"The swap was not made: {written.reason}.")
    return marked_table(
        [[plain(factor), plain(text), plain(donor), changed(written, text)]], SWAP_HEADER
    )


def swap_widget(
    model: RoleVAE, text: str, donor: str, factor: str, writer: str | None = None
) -> widgets.VBox:
    """Two text boxes and a choice of factor. The last child shows the edit, at each keystroke."""
    wide = widgets.Layout(width="95%")
    own, given, chosen = inputs = [
        widgets.Text(text, description="definition", layout=wide),
        widgets.Text(donor, description="donor", layout=wide),
        widgets.Dropdown(options=model.factors, value=factor, description="role"),
    ]
    answer, device = widgets.HTML(), str(device_of(model))
    box = widgets.VBox([*inputs, answer])

    def show(table: tuple[str, str]) -> None:
        answer.value = f'<div class="mathjax_ignore">{table[0]}</div>'

    def swap(_change: object = None) -> None:
        try:
            show(_swapped(model, own.value, given.value, chosen.value))
        except UnbraidError as error:
            show(_note(str(error)))

    def write(_button: object) -> None:
        show(_note("Writing. The first time, the language model has to load."))
        try:
            (texts,) = rewrite([own.value], chosen.value, 3, model=str(writer), device=device)
            rows = [[changed(each, own.value)] for each in texts if each]
            rows += [[plain(each.reason)] for each in texts if isinstance(each, Missing)][:1]
            show(marked_table(rows, [f"with a new {chosen.value}"]))
        except UnbraidError as error:
            show(_note(str(error)))

    for each in inputs:
        each.observe(swap, "value")
    if writer:
        button = widgets.Button(description="rewrite, with no donor", layout={"width": "auto"})
        button.on_click(write)
        box.children = [own, given, widgets.HBox([chosen, button]), answer]
    swap()
    return box


def show_swap_widget(
    model: RoleVAE, text: str, donor: str, factor: str, writer: str | None = None
) -> None:
    """An example, which stays without a kernel, and the widget. `writer` is for `rewrite`."""
    show_html(*_swapped(model, text, donor, factor))
    display(swap_widget(model, text, donor, factor, writer))
