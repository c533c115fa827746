"""The book of the committed notebooks, in a real browser and in LaTeX."""

import os
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from unbraid.report.book import write_book
from unbraid.settings.project import CHECKOUT, notebook_names

pytestmark = pytest.mark.slow
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
STYLED = (
    "return document.readyState == 'complete' && getComputedStyle(document.body).margin == '0px'"
)
SEARCH = """
const [box, hit] = ["nav input", ".hits a"].map((query) => document.querySelector(query));
return [box.value, !!hit?.offsetHeight];
"""
TARGET_TOP = "return document.querySelector(':target').getBoundingClientRect().top"
MEASURE = """
const done = arguments[0], all = (query) => [...document.querySelectorAll(query)];
const unnamed = (each) => ["none", '""'].includes(getComputedStyle(each, "::before").content);
requestAnimationFrame(() => done({
  page: document.documentElement.scrollWidth,
  heading: document.querySelector("h1").getBoundingClientRect().top,
  faults: [
    ...all(".table, div.math, figure > div").filter((each) => each.scrollWidth > each.clientWidth),
    ...all("div.math").filter((each) => parseFloat(getComputedStyle(each).fontSize) < 11),
    ...all("img").filter((each) => !each.naturalWidth),
    ...all("[data-form=cards] .dataframe :is(td:not(:empty), tbody tr:has(th))").filter(unnamed),
  ].map((each) => each.innerText.slice(-60)),
}));
"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laptop")
    for name in ("notebooks", "figures", "results"):
        shutil.copytree(CHECKOUT / "outputs" / "laptop" / name, folder / name)
    return write_book(folder).parent


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = [
        "headless",
        "disable-component-update",
        *QUIET.split(),
        *["no-sandbox"] * (os.geteuid() == 0),
    ]
    for flag in [*flags, f"user-data-dir={tmp_path_factory.mktemp('browser')}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def resize(browser, width):
    screen = {"width": width, "height": 850, "deviceScaleFactor": 1, "mobile": width < 600}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def visit(browser, path):
    browser.get(path.as_uri())
    # On a busy machine a page can come up without its styles.
    WebDriverWait(browser, 20).until(lambda each: each.execute_script(STYLED) or each.refresh())


def test_no_table_formula_or_figure_is_cut_at_any_width(book, browser):
    for path in sorted(book.glob("*.html")):
        visit(browser, path)
        for width in (390, 768, 1024, 1280):
            resize(browser, width)
            found, place = browser.execute_async_script(MEASURE), (path.stem, width)
            assert found["page"] <= width and found["faults"] == [], place
            assert found["heading"] < 90, place


def test_on_a_phone_a_tap_gives_a_figure_its_full_size(book, browser):
    resize(browser, 390)
    visit(browser, book / "08_triplet_distillation.html")
    image = browser.find_element(By.CSS_SELECTOR, ".reduced img")
    assert image.size["width"] < 390
    image.click()
    assert image.size["width"] == image.get_property("naturalWidth")


def test_every_published_table_and_figure_is_one_click_away(book, browser):
    resize(browser, 1280)
    visit(browser, book / "index.html")
    names = {link.text for link in browser.find_elements(By.CSS_SELECTOR, ".published a")}
    assert names >= {f"Table {n}" for n in range(1, 8)} | {f"Figure {n}" for n in range(1, 7)}
    browser.find_element(By.LINK_TEXT, "Table 4").click()
    assert browser.current_url.endswith("05_metrics.html#table-4")
    assert abs(browser.execute_script(TARGET_TOP)) < 50


@pytest.mark.parametrize("start", ["index", "09_parsing_probe"])
def test_the_search_works_from_disk_and_after_back(book, browser, start):
    def shows(query, hits):
        WebDriverWait(browser, 20, 0.1).until(
            lambda each: each.execute_script(SEARCH) == [query, hits]
        )

    resize(browser, 1280)
    visit(browser, book / f"{start}.html")
    browser.find_element(By.NAME, "search").send_keys("Biaffine")
    for _ in range(2):
        browser.find_element(By.CSS_SELECTOR, ".hits a[href*='09_parsing_probe.html#']").click()
        shows("", False)
        assert abs(browser.execute_script(TARGET_TOP)) < 50
        browser.back()
        shows("Biaffine", True)
    browser.find_element(By.NAME, "search").send_keys(" <img src=x>")
    assert browser.find_element(By.CLASS_NAME, "hits").text == "Nothing found."


def test_every_table_and_figure_links_to_its_files(book):
    for name in notebook_names():
        page = BeautifulSoup((book / f"{name}.html").read_text("utf-8"), "html.parser")
        links = [link["href"] for link in page.select("main a[href]:not([href^='https://'])")]
        assert all((book / link.partition("#")[0]).exists() for link in links), name
        counts = [sum(link.endswith(kind) for link in links) for kind in (".tex", ".pdf")]
        assert counts == [len(page.select("table")), len(page.select("[src^='data:image/png']"))], (
            name
        )
        assert not page.select("munder"), "an underbrace needs a font that readers may lack"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(book, tmp_path):
    tables = sorted((book.parent / "tables").glob("*.tex"))
    packages = r"\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
    body = "\n\n".join(rf"\input{{{path}}}" for path in tables)
    text = rf"\documentclass{{article}}{packages}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode(errors="replace")
    assert len(tables) > 50 and [line for line in log.splitlines() if line.startswith("!")] == []
    assert (tmp_path / "all.pdf").exists()
