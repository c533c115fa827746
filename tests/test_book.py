import base64

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import unbraid
from unbraid.pipeline.export import pdf_bytes, png_bytes
from unbraid.pipeline.finding import Finding
from unbraid.report.book import write_book
from unbraid.report.book.latex import tabulars
from unbraid.report.display import marked_table, plain, quoted, say, show_marked, show_table

HOSTILE = "<script>alert(1)</script> $x$ & 50% \\input{a} ![i](a.png)"
DRAWING = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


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
        shown(**{"image_svg+xml": DRAWING}),
        shown(text_markdown="*A `drawing` of notebook 2.*"),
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
    assert main.select("p math msub") and main.select("div.math mfrac")
    assert not main.find("script")
    assert main.text.count(HOSTILE) == 3
    picture, drawing = main.select("figure")
    assert picture.img["src"].startswith("data:image/png;") and not picture.figcaption
    assert (
        drawing.img["src"]
        == "data:image/svg+xml;base64," + base64.b64encode(DRAWING.encode()).decode()
    )
    assert drawing.img["alt"] == drawing.figcaption.text == "A drawing of notebook 2."
    assert main.text.count("A drawing") == 1


def test_the_contents_have_the_parts_in_number_order_and_each_saved_answer(tmp_path):
    names = ["20_mine", "10_role_editing", "07_parallel_sentences", "02_vaes", "01_data"]
    for name in names:
        save(tmp_path, name, new_markdown_cell(f"# {name}"))
    finding = Finding(
        headline="`A` wins <b>, as in notebook 7.",
        sentences=["More."],
        panels=[],
        caption="",
        claims=[],
    )
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "02_vaes.json").write_text(finding.model_dump_json())
    write_book(tmp_path)
    contents = page(tmp_path, "index.html").select_one(".contents")
    assert [each.text for each in contents.select("h2, .chapter")] == [
        *("Definitions, as published", "01_data", "02_vaes"),
        *("Syntax, as published", "07_parallel_sentences"),
        *("Beyond the papers", "10_role_editing", "Other notebooks", "20_mine"),
    ]
    answered = contents.select("li")[1]
    assert answered.text == "02_vaesA wins <b>, as in notebook 7." and answered.code
    assert answered.select("a")[1]["href"] == "07_parallel_sentences.html"


def test_no_two_parts_of_a_page_have_one_id(tmp_path):
    titles = ["Search", "Hits", "Search", "Table 4", "Again (Table 4)", "Own"]
    own = new_code_cell("x", outputs=[shown(text_html='<p id="own">a</p>')])
    save(tmp_path, "05_fifth", *(new_markdown_cell(f"## {title}") for title in titles), own)
    write_book(tmp_path)
    written = page(tmp_path, "05_fifth.html")
    ids = [each["id"] for each in written.select("[id]")]
    assert len(ids) == len(set(ids))
    assert [written.find(id=a["href"][1:]).text for a in written.select("nav ul ul a")] == titles


@pytest.fixture
def links(tmp_path, monkeypatch):
    """The text and target of each link, in a chapter of the outputs of `show(*arguments)`."""
    outputs = []
    monkeypatch.setattr("unbraid.pipeline.export.display", lambda data, **_: outputs.append(data))
    save(tmp_path, "05_a", new_markdown_cell("## Scores (the paper's Table 4, Figure 5)"))
    save(tmp_path, "08_b")
    save(tmp_path, "09_c", new_markdown_cell("By Ravfogel et al.\n## Curves (their Figure 5)"))

    def found(show, *arguments):
        show(*arguments)
        code = new_code_cell(
            "# notebook 5", outputs=[new_output("display_data", o) for o in outputs]
        )
        save(tmp_path, "01_first", code)
        write_book(tmp_path)
        links = page(tmp_path, "01_first.html").select("main > * a:not(footer a, .files a)")
        return {link.text: link["href"].replace(".html", "") for link in links}

    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As notebook 5 and 8 seeds show", {"notebook 5": "05_a"}),
        ("*Notebook\n08's* map", {"Notebook\n08": "08_b"}),
        ("notebooks 5, 8 and 9", {"notebooks 5": "05_a", "8": "08_b", "9": "09_c"}),
        ("Table 4 and Figure 5a", {"Table 4": "05_a#table-4", "Figure 5a": "05_a#figure-5"}),
        ("Ravfogel et al. have it in Figure 5", {"Figure 5": "09_c#figure-5"}),
        ("Table 4 of Zhang et al., Chen et al.'s Figure 5, Table 4.1, Table 3, notebook 7", {}),
        (f"It wrote {quoted('see notebook 5')} and\n```\nTable 4\n```", {}),
        ("[notebook 5](08_b.ipynb)", {"notebook 5": "08_b"}),
    ],
)
def test_mentions_are_links(links, text, expected):
    assert links(say, text) == expected


def test_mentions_in_tables_are_links_but_not_in_users_text(links):
    assert links(show_marked, [[plain("see notebook 5")]]) == {}
    table = {"notebook": [8], "claim": ["<b> as in Table 4"], "definition": ["a notebook 5 wide"]}
    assert links(show_table, pd.DataFrame(table)) == {"8": "08_b", "Table 4": "05_a#table-4"}


def test_every_card_names_its_row_and_its_values(tmp_path):
    rows = pd.MultiIndex.from_tuples([("vae", 0), ("vae", 1)], names=["model", "seed"])
    table = pd.DataFrame({"z_diff": [1, 2]}, rows).rename_axis(columns="metric")
    save(tmp_path, "05_a", new_code_cell("x", outputs=[shown(text_html=table.to_html())]))
    write_book(tmp_path)
    assert [each["data-label"] for each in page(tmp_path, "05_a.html").select("tbody tr, td")] == [
        *("model: vae · seed: 0", "z_diff", "model: vae · seed: 1", "z_diff")
    ]


def test_the_page_of_a_notebook_that_is_gone_goes_too(run):
    write_book(run)
    (run / "notebooks" / "01_first.ipynb").unlink()
    write_book(run)
    assert not [*run.rglob("01_first*")]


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
