import base64

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import unbraid
from unbraid.pipeline.export import pdf_bytes, png_bytes
from unbraid.report.book import write_book
from unbraid.report.book.latex import tabulars
from unbraid.report.display import marked_table, quoted

HOSTILE = "<script>alert(1)</script> $x$ & 50% \\input{a} ![i](a.png)"


def shown(**data):
    return new_output("display_data", {name.replace("_", "/"): v for name, v in data.items()})


def save(folder, name, *cells):
    (folder / "notebooks").mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), folder / "notebooks" / f"{name}.ipynb")


def page(folder, name):
    return BeautifulSoup((folder / "book" / name).read_text("utf-8"), "html.parser")


@pytest.fixture
def run(tmp_path):
    outputs = [
        shown(image_png=base64.b64encode(png_bytes(Figure())).decode()),
        shown(text_markdown=f"It wrote {quoted(HOSTILE)}."),
        shown(text_html=pd.DataFrame({"text": [HOSTILE]}).to_html(), text_plain="table"),
        new_output("stream", text=HOSTILE),
    ]
    prose = "# 1. First <b>\n\nWith $z_k$:\n\n$$\\frac1K \\log p(x)$$\n\n## A part"
    save(tmp_path, "01_first", new_markdown_cell(prose), new_code_cell("x", outputs=outputs))
    save(tmp_path, "02_second", new_markdown_cell("# 2. Second"))
    save(tmp_path, "02_second.failed", new_markdown_cell("# Broken"))
    return tmp_path


def test_every_link_of_the_book_leads_somewhere_on_disk(run):
    assert write_book(run) == run / "book" / "index.html"
    names = sorted(path.name for path in (run / "book").glob("*.html"))
    assert names == ["01_first.html", "02_second.html", "index.html"]
    titles = [link.text for link in page(run, "index.html").select(".contents a")]
    assert titles == ["1. First <b>", "2. Second"]
    for name in names:
        for link in page(run, name).select("[href]"):
            file, _, anchor = link["href"].partition("#")
            target = run / "book" / (file or name)
            assert page(run, target.name).find(id=anchor) if anchor else target.exists()


def test_a_page_has_its_formulas_and_figures_and_users_text_stays_text(run):
    write_book(run)
    main = page(run, "01_first.html").main
    assert [formula["display"] for formula in main.find_all("math")] == ["inline", "block"]
    assert main.find("mfrac") and not main.find("script")
    assert [image["src"][:14] for image in main.find_all("img")] == ["data:image/png"]
    assert main.text.count(HOSTILE) == 3


def test_tables_are_written_as_latex_beside_the_users_own(run):
    own = run / "tables" / "01_first_2.tex"
    own.parent.mkdir()
    own.touch()
    write_book(run)
    text = (run / "tables" / "01_first_1.tex").read_text()
    assert r"\$x\$ \& 50\% {\textbackslash}input\{a\}" in text
    assert own.exists()


def test_latex_keeps_spanning_cells_in_their_columns():
    rows = pd.MultiIndex.from_tuples([("[a]", "x"), ("[a]", "y")])
    columns = pd.MultiIndex.from_tuples([("ours", "p"), ("ours", "q")])
    (text,) = tabulars(pd.DataFrame([[1, 2], [3, -4]], rows, columns).to_html())
    assert text.splitlines()[:-2] == [
        r"\begin{tabular}{llrr}",
        r"\toprule",
        r" &  & \multicolumn{2}{c}{ours} \\",
        r" &  & p & q \\",
        r"\midrule",
        r"{}[a] & x & 1 & 2 \\",
        r" & y & 3 & -4 \\",
    ]
    (marked,) = tabulars(marked_table([[(["a", "red", "hen"], [1])]])[0])
    assert r"a \textbf{red} hen \\" in marked


def test_a_tables_files_have_its_number_on_the_page_whatever_wrote_it(tmp_path):
    table = pd.DataFrame({"text": ["=1+1"], "value": ["-1,200.5"]}).to_html(index=False)
    prose = new_markdown_cell("| a | b |\n|---|---|\n| x | y |")
    save(tmp_path, "05_fifth", prose, new_code_cell("x", outputs=[shown(text_html=table)]))
    write_book(tmp_path)
    notes = page(tmp_path, "05_fifth.html").select(".table .files")
    assert [note.text for note in notes] == [f"Table 5.{n} · LaTeX · CSV" for n in (1, 2)]
    files = [
        (tmp_path / "book" / a["href"]).read_text() for note in notes for a in note.select("a")
    ]
    assert "x & y" in files[0] and files[3] == "text,value\n'=1+1,-1200.5\n"


def test_a_figure_is_the_same_pdf_every_time_without_type_3_fonts():
    figure = Figure()
    figure.suptitle("λ")
    content = pdf_bytes(figure)
    assert content.startswith(b"%PDF") and b"/Type3" not in content
    assert b"CreationDate" not in content and content == pdf_bytes(figure)


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"nbformat": 4}', b"\xff\xfe{"])
def test_a_damaged_notebook_is_named_and_the_old_book_stays(run, content):
    before = write_book(run).read_bytes()
    (run / "notebooks" / "02_second.ipynb").write_bytes(content)
    with pytest.raises(unbraid.InputError, match="02_second"):
        write_book(run)
    assert (run / "book" / "index.html").read_bytes() == before


def test_the_command_prints_the_path_or_says_what_is_missing(run, command):
    assert str(run / "book" / "index.html") in command("book", run).stdout
    result = command("book", run / "book")
    assert result.returncode == 2 and "no executed notebooks" in result.stderr
