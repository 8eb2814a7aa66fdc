"""Real reports in real browsers. Each browser is skipped unless it and its driver are on PATH."""

import io
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from genepen_lib.cli.main import main

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), "chromedriver"),
    "firefox": (("firefox", "firefox-esr"), "geckodriver"),
}
NOTEBOOK = """\
import networkx as nx, numpy as np, pandas as pd
import genepen_lib as gp
report = gp.report.Report(".")
genes = pd.DataFrame({"gene": [f"G{n}" for n in range(900)], "fdr": 0.5 ** np.arange(900)})
genes.loc[5, ["gene", "fdr"]] = "<b>odd</b>", np.nan
report.table("many", genes.assign(**{f"column_{n}": 123456 for n in range(4)}))
graphs = {"First": nx.path_graph([f"A{n}" for n in range(150)]), "Second": nx.Graph([("A1", "B")])}
report.html(gp.network_view(graphs))
"""


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    names, driver = PROGRAMS[request.param]
    program = next(filter(None, map(shutil.which, names)), None)
    if not (program and shutil.which(driver)):
        pytest.skip(f"{request.param} or {driver} is not installed")
    downloads = tmp_path_factory.mktemp("downloads")
    if request.param == "chromium":
        options, kind, service = (
            webdriver.ChromeOptions(),
            webdriver.Chrome,
            webdriver.ChromeService,
        )
        for flag in "disable-background-networking", "disable-component-update", "disable-gpu":
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    else:
        options, kind = webdriver.FirefoxOptions(), webdriver.Firefox
        service = webdriver.FirefoxService
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.viewableInternally.enabledTypes", "")
    options.binary_location = program
    options.add_argument("--headless")
    with kind(options, service(shutil.which(driver))) as started:
        started.downloads = downloads
        started.set_window_size(1280, 900)
        yield started


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my study")
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(NOTEBOOK)])
    nbformat.write(own, folder / "own.ipynb")
    (folder / "params.yaml").write_text("data: simulated\nsignature: {n_genes: 12}\nown: {}")
    command = ["run", str(folder / "params.yaml"), "-o", str(folder / "run")]
    assert CliRunner().invoke(main, command).exit_code == 0
    return folder / "run"


def find(parent, selector):
    return parent.find_element(By.CSS_SELECTOR, selector)


def click(browser, element):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)"
    return browser.execute_script(script, selector)


def genes_shown(browser):
    return texts(browser, "tbody:not([hidden]) td:first-child")


def downloaded(browser, name):
    path = browser.downloads / name
    WebDriverWait(browser, 30).until(
        lambda _: path.exists() and path.stat().st_size and not any(path.parent.glob("*.part"))
    )
    return path.read_bytes()


def test_a_long_table_sorts_searches_and_scrolls_to_its_end(browser, run):
    browser.get((run / "own/report.html").as_uri())
    box = find(browser, ".gp-scroll")
    scroll = "arguments[0].scrollTop = 1e9"
    WebDriverWait(browser, 20, 0.05).until(
        lambda _: browser.execute_script(scroll, box) or len(genes_shown(browser)) == 900
    )
    by_fdr = find(browser, "th:nth-child(2) button")
    click(browser, by_fdr)
    assert genes_shown(browser)[:2] == ["G899", "G898"]
    click(browser, by_fdr)
    assert genes_shown(browser)[:6] == ["G0", "G1", "G2", "G3", "G4", "G6"]
    find(browser, ".gp-tools input").send_keys("g777, <B>")
    assert genes_shown(browser) == ["G777", "<b>odd</b>"]
    assert "2 of 900 rows" in find(browser, ".gp-table .gp-source").text


def test_a_table_that_is_cut_says_so(browser, run):
    browser.get((run / "own/report.html").as_uri())
    hint = find(browser, ".gp-hint")
    assert not hint.is_displayed()
    browser.execute_script("document.querySelector('main').style.width = '358px'")
    WebDriverWait(browser, 5).until(lambda _: hint.is_displayed())


def test_a_report_sent_alone_gives_its_files(browser, run, tmp_path):
    browser.get(Path(shutil.copy(run / "signature/report.html", tmp_path)).as_uri())
    links = browser.execute_script(
        "return [...document.links].map((it) => it.getAttribute('href'))"
    )
    assert all(link.startswith(("#", "data:")) for link in links)
    assert "stands alone" in find(browser, ".reports").text
    for name in "genes.csv", "model.json", "heat_map.svg":
        click(browser, find(browser, f"a[download='{name}']"))
        assert downloaded(browser, name) == next(run.rglob(name)).read_bytes()

    click(browser, find(browser, "[data-name=heat_map] button"))
    image = Image.open(io.BytesIO(downloaded(browser, "heat_map.png")))
    points = ElementTree.parse(next(run.rglob("heat_map.svg"))).getroot().get("width")
    assert round(image.info["dpi"][0]) == 600
    assert image.width / 600 == pytest.approx(float(points.removesuffix("pt")) / 72, rel=0.01)
    assert image.convert("L").getextrema()[0] < 60


def test_the_front_page_opens_with_the_signature_and_the_bar_stays_in_view(browser, run):
    browser.get((run / "index.html").as_uri())
    genes = pd.read_csv(run / "signature/genes.csv").query("not link")["gene"]
    assert texts(browser, "h2")[:2] == ["The signature", "How well does it predict?"]
    assert all(gene in find(browser, "main").text for gene in genes)
    assert find(browser, "main img").size["height"] > 100
    browser.find_element(By.LINK_TEXT, "Signature").click()
    browser.execute_script("scrollTo(0, 1500)")
    top = "return scrollY && document.querySelector('.reports').getBoundingClientRect().top + 1"
    assert browser.execute_script(top) == pytest.approx(1, abs=0.5)
    browser.find_element(By.LINK_TEXT, "Own").click()
    WebDriverWait(browser, 5).until(lambda _: browser.current_url.endswith("own/report.html"))


def test_the_network_search_goes_to_the_gene_or_says_where_it_is(browser, run):
    browser.get((run / "own/report.html").as_uri())
    frame = find(browser, "iframe")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", frame)
    browser.switch_to.frame(frame)
    is_in_view = """
        const gene = document.querySelector(`.shown [data-name=${arguments[0]}]`);
        const box = gene.getBoundingClientRect(), frame = gene.parentNode.getBoundingClientRect();
        return box.left > frame.left && box.right < frame.right && box.top > frame.top
            && box.bottom < frame.bottom"""

    def search(text):
        find(browser, "input").clear()
        find(browser, "input").send_keys(text)
        return find(browser, "#status").text

    for _ in range(6):
        find(browser, "#in").click()
    hidden = next(
        f"A{n}" for n in range(20, 150) if not browser.execute_script(is_in_view, f"A{n}")
    )
    assert search(hidden.lower()) == f"Found {hidden}."
    assert browser.execute_script(is_in_view, hidden)
    assert search("A1") == "Found A1. Also in: Second."
    assert search("B") == "Found B." and find(browser, "[aria-pressed=true]").text == "Second"
    assert "No gene" in search("TP53") and not texts(browser, ".shown.dimmed")
    assert "fold change" in find(browser, "#key").text
