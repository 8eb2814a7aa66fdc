from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from genepen_lib.data.io.tables import read_table
from genepen_lib.plot.style import plain
from genepen_lib.report.page import report as page
from genepen_lib.report.page.headings import heading
from genepen_lib.report.page.markup import readable

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def shown(monkeypatch):
    pieces = []
    monkeypatch.setattr(page, "display", lambda bundle, raw: pieces.append(bundle["text/html"]))
    return pieces


@pytest.fixture
def report(tmp_path, monkeypatch, shown):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "use_workers", lambda workers, scheduler: None)
    with matplotlib.rc_context():
        yield page.Report(".")


def test_text_from_users_is_escaped_everywhere(report, shown):
    report.text(HOSTILE)
    report.notice(HOSTILE)
    report.methods(HOSTILE)
    report.table("genes", pd.DataFrame({HOSTILE: [HOSTILE]}), caption=HOSTILE)
    report.figure("empty", plt.figure(), caption=HOSTILE)
    assert all("&lt;script&gt;" in piece and "<script" not in piece for piece in shown[1:])


def test_a_table_shows_and_writes_every_row(report, shown):
    genes = pd.Index([f"G{number}" for number in range(400)], name="gene")
    report.table("genes", pd.DataFrame({"p_value": [np.nan, *[1e-5] * 399]}, genes), rows=3)
    assert shown[-1].count("<tr>") == 401 and "nan" not in shown[-1] and ">p-value<" in shown[-1]
    assert 'href="tables/genes.csv"' in shown[-1]
    assert list(read_table(report.path("tables/genes.csv"))["gene"]) == list(genes)


def test_figures_keep_dollars_as_text_and_dense_layers_small(report):
    ax = plt.subplots()[1]
    ax.scatter(*np.random.default_rng(0).normal(size=(2, 5000)), s=2)
    ax.set_title(plain(r"$\oops$"))
    report.figure("cloud", ax)
    svg = report.path("figures/cloud.svg").read_text()
    assert r"$\oops$" in svg and svg.count("<use") < 100


def test_a_graph_is_written_for_cytoscape(report):
    report.graph("module", nx.Graph([("A", "B")]))
    assert list(nx.read_graphml(report.path("networks/module.graphml")).edges) == [("A", "B")]


def test_a_control_character_leaves_the_files_well_formed(report):
    graph = nx.Graph([("A\x01", "A\x02")])
    report.graph("module", graph)
    assert [*nx.read_graphml(report.path("networks/module.graphml"))] == [r"A\x01", r"A\x02"]
    ax = gp.plot_subnetwork(graph)
    ax.figure.savefig("own.svg")
    report.figure("module", ax)
    for path in "own.svg", "figures/module.svg":
        assert r"A\x01" in "".join(ElementTree.parse(path).getroot().itertext())


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("lcc_share", "Share in the largest component"),
        ("n_genes", "Number of genes"),
        ("auc_low", "AUC (lower bound)"),
        ("TP53", "TP53"),
        ("data.case", "data.case"),
    ],
)
def test_headings_are_words(column, words):
    assert heading(column) == words


def test_a_second_report_takes_away_only_the_first_ones_files(report, tmp_path, monkeypatch):
    for name in ("old", "edited", "named", "read_later"):
        report.table(name, pd.DataFrame({"gene": ["A"]}))
    report.graph("module", nx.Graph([("A", "B")]))
    report.path("models/lasso.json").write_text("{}")
    for name in ("edited", "mine"):
        (tmp_path / f"tables/{name}.csv").write_text("my own")
    monkeypatch.setattr("__main__.data", {"genes": ["tables/named.csv"]}, raising=False)

    page.Report(".").table("new", pd.DataFrame({"gene": ["B"]}))
    assert list(read_table("tables/read_later.csv")["gene"]) == ["A"]
    left = {path.stem for path in tmp_path.glob("*/*")}
    assert left == {"new", "edited", "mine", "named", "read_later"}


def test_numbers_are_readable():
    values = [0.9, 12.0, 1234.56, 3.2e-7, -0.01234, True, None, float("inf")]
    assert " ".join(map(readable, values)) == "0.900 12.0 1235 3.2e-07 -0.0123 yes – inf"
