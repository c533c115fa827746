from types import SimpleNamespace

import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from unbraid.pipeline.export import csv_bytes, png_bytes
from unbraid.pipeline.finding import Panel
from unbraid.report import plots
from unbraid.report.display import quoted, show_roles, show_table
from unbraid.report.opening import bars_figure

HOSTILE = r"<script>alert(1)</script> $\nosuchcommand{$"


def test_text_stays_text_in_html():
    InteractiveShell.instance()
    with capture_output() as shown:
        show_roles([SimpleNamespace(terms=[HOSTILE], tokens=[HOSTILE] * 2, roles=["O", "PURPOSE"])])
        show_table(pd.DataFrame({HOSTILE: [HOSTILE]}, index=[HOSTILE]))
    InteractiveShell.clear_instance()
    pages = [output.data["text/html"] for output in shown.outputs]
    assert [page.count("&lt;script&gt;") for page in pages] == [3, 3]
    assert not any("<script" in page for page in pages)


def test_text_stays_text_in_markdown():
    assert quoted("a `b`\n\n# c") == "`` a `b` # c ``"


def test_text_stays_text_in_plots():
    table = pd.DataFrame({"$\\b{$": [1.0], "b": [2.0]}, index=["$\\a{$"])
    for figure in (
        bars_figure([Panel.of(HOSTILE, ".1f", table.iloc[:, 0], {})]),
        plots.heat_maps({HOSTILE: table}, "x", "y", "z"),
    ):
        assert png_bytes(figure).startswith(b"\x89PNG")


def test_text_stays_text_in_spreadsheets():
    table = pd.DataFrame({"text": ["=1+1", "-ish", "plain"], "value": [-1.5, 2, 3]})
    assert csv_bytes(table) == b"text,value\n'=1+1,-1.5\n'-ish,2\nplain,3\n"
