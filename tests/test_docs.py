"""The manual's Python blocks run, and they and the notebooks use only the public interface."""

import ast
import re
import sys
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import joblib
import matplotlib.pyplot as plt
import nbformat
import networkx as nx
import pytest

import genepen_lib as gp
from genepen_lib import parameter_types
from genepen_lib.report.params.schema import read_notebook

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
small_study = partial(gp.simulate_study, n_samples=40, n_genes=120, n_true_genes=10, effect=1.5)


def code_of(path):
    if path.suffix == ".md":
        return re.findall(r"(?ms)^```python\n(.*?)^```", path.read_text("utf-8"))
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """The variables and files that the pages take for granted, with a small demo study."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gp, "demo_study", small_study)
    study = small_study()
    for part, prefix in (study, ""), (small_study(cohort=1), "second_"):
        (part.X.T + 8).rename_axis("gene").to_csv(f"{prefix}expression.tsv.gz", sep="\t")
        labels = part.y.map({1: "tumor", 0: "normal"}).rename("label").rename_axis("sample")
        labels.to_csv(f"{prefix}samples.tsv", sep="\t")
    edges = nx.to_pandas_edgelist(study.network.to_networkx(), "gene1", "gene2")
    edges[["gene1", "gene2"]].to_csv("ppi.tsv.gz", sep="\t", index=False)
    gp.write_gmt(gp.simulate.simulate_gene_sets(study, 20), "sets.gmt")

    # No cluster, and no pool of processes, is started.
    monkeypatch.setitem(sys.modules, "dask_jobqueue", MagicMock())
    serial = SimpleNamespace(parallel_config=MagicMock())
    with (
        patch("subprocess.run"),
        patch.dict(gp.METHODS),
        plt.rc_context(),
        joblib.parallel_config(),
    ):
        yield {**vars(parameter_types), "gp": gp, "study": study, "joblib": serial}
    plt.close("all")


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=lambda it: it.stem)
def test_the_code_blocks_run(page, reader):
    for block in code_of(page):
        exec(block, reader)


@pytest.mark.parametrize(
    "path", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=lambda it: it.name
)
def test_only_public_names_are_used(path):
    allowed = r"import genepen_lib as gp|from genepen_lib\.parameter_types import .*"
    for node in ast.walk(ast.parse("\n".join(code_of(path)))):
        if isinstance(node, ast.Import | ast.ImportFrom) and "genepen_lib" in ast.unparse(node):
            assert re.fullmatch(allowed, ast.unparse(node))
        elif isinstance(node, ast.Attribute) and re.fullmatch(r"gp[.\w]+", ast.unparse(node)):
            owner = reduce(getattr, ast.unparse(node).split(".")[1:-1], gp)
            assert node.attr in getattr(owner, "__all__", dir(owner))


def test_the_api_page_names_every_public_name():
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text("utf-8")))
    for space in gp, gp.plot, gp.report, gp.simulate, gp.literature:
        assert set(space.__all__) <= words


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda it: it.stem)
def test_the_manual_has_every_parameter(path):
    page = path.stem.replace("_", "-").replace("tutorial", "api")
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    assert not [name for name in read_notebook(path).own_parameters if f"`{name}`" not in text]


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("plot.nulls", "nulls_figure plot_nulls"),
        ("studies.nulls", "did_network_help"),
        ("studies.simulation_grid", "run_simulation_grid summarize_runs"),
        ("solvers.rewiring", "rewire"),
        ("report.page", "Report"),
    ],
)
def test_the_modules_that_release_0_1_0_documents_stay(module, names):
    assert all(hasattr(import_module(f"genepen_lib.{module}"), name) for name in names.split())
