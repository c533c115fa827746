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
MEASURE = """
const over = (query) => [...document.querySelectorAll(query)]
  .filter((each) => each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.innerText.slice(-60));
return {
  page: document.documentElement.scrollWidth,
  clipped: over(".table"),
  smallest: Math.min(...[...document.images].map((each) => each.width / each.naturalWidth)),
  heading: document.querySelector("h1").getBoundingClientRect().top,
};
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


@pytest.mark.parametrize("width", [1440, 390])
def test_no_table_is_clipped_and_no_figure_is_tiny(book, browser, width):
    resize(browser, width)
    for name in notebook_names():
        browser.get((book / f"{name}.html").as_uri())
        # On a busy machine a page can come up without its styles.
        WebDriverWait(browser, 20).until(lambda each: each.execute_script(STYLED) or each.refresh())
        found = browser.execute_script(MEASURE)
        assert found["page"] <= width and found["clipped"] == [], name
        assert found["smallest"] > 0.55 and found["heading"] < 90, name


def test_a_published_table_is_one_click_away_and_the_search_works_from_disk(book, browser):
    resize(browser, 1440)
    browser.get((book / "index.html").as_uri())
    names = {link.text for link in browser.find_elements(By.CSS_SELECTOR, ".published a")}
    assert names >= {f"Table {n}" for n in range(1, 8)} | {f"Figure {n}" for n in range(1, 7)}
    browser.find_element(By.LINK_TEXT, "Table 4").click()
    assert browser.current_url.endswith("05_metrics.html#table-4")
    top = browser.execute_script(
        "return document.querySelector(':target').getBoundingClientRect().top"
    )
    assert abs(top) < 50
    browser.find_element(By.ID, "search").send_keys("biaffine parser")
    browser.find_element(By.CSS_SELECTOR, "#hits a").click()
    assert "09_parsing_probe.html#the-parser" in browser.current_url
    browser.find_element(By.ID, "search").send_keys("<img src=x> zzz")
    assert browser.find_element(By.ID, "hits").text == "Nothing found."


def test_every_table_and_figure_links_to_its_files(book):
    for name in notebook_names():
        page = BeautifulSoup((book / f"{name}.html").read_text("utf-8"), "html.parser")
        links = [link["href"] for link in page.select("main a[href]:not([href^='https://'])")]
        assert all((book / link.partition("#")[0]).exists() for link in links), name
        counts = [sum(link.endswith(kind) for link in links) for kind in (".tex", ".pdf")]
        assert counts == [len(page.select("table")), len(page.select("figure"))], name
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
