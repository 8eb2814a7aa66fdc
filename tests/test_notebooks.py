import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from tests.report.cells import run_cells

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_stored_without_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.parametrize(
    ("name", "expected"), [("tutorial", "Nested cross-validation"), ("validation", "AUC")]
)
def test_a_notebook_runs_as_it_is_under_bare_papermill(name, expected, tmp_path):
    (tmp_path / "notebooks").mkdir()
    executed = tmp_path / "executed.ipynb"
    subprocess.run(
        [sys.executable, "-m", "papermill", NOTEBOOKS / f"{name}.ipynb", executed],
        cwd=tmp_path / "notebooks",
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    outputs = [out for cell in nbformat.read(executed, 4).cells for out in cell.get("outputs", [])]
    assert any(expected in out.get("data", {}).get("text/html", "") for out in outputs)


@pytest.mark.parametrize(
    ("outcome", "has_network"),
    [
        ("binary", True),
        ("binary", False),
        ("survival", True),
        ("continuous", False),
        ("multiclass", False),
    ],
)
def test_the_tutorial_runs_to_the_end_on_a_study_of_ones_own(outcome, has_network):
    made = gp.simulate_study(outcome=outcome, n_samples=45, n_genes=80, n_true_genes=9, effect=1.5)
    age = pd.DataFrame({"age": np.random.default_rng(0).normal(60, 8, 45)}, made.X.index)
    own = replace(
        made, X=made.X.add_prefix("my") + 8, true_genes=None, covariates=age, network=None
    )
    own = replace(own, network=made.network.adjacency) if has_network else own
    names = {"own": own}
    with plt.rc_context():
        for cell in nbformat.read(NOTEBOOKS / "tutorial.ipynb", 4).cells:
            if cell.cell_type == "code":
                exec(cell.source.replace("study = gp.demo_study()", "study = own"), names)
    plt.close("all")
    assert names["study"] is own and len(gp.load_model(names["file"]).genes) > 0


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("cross_validation", {"repeats": 0}, "repeats must be a whole number ≥ 1, not"),
        ("cross_validation", {"methods": ["laso"]}, "Did you mean 'lasso'"),
        ("modules", {"workers": 0}, "workers must be at least 1"),
        ("enrichment", {"fdr": 5}, "fdr must be a number ≥ 0 and ≤ 1"),
        ("signature", {"data": {"expression": "a.tsv", "lable": "x"}}, "Did you mean 'label'"),
        ("cohorts", {"seed": -1}, "seed must be"),
        ("validation", {"case_share": "half"}, "case_share must be"),
        ("simulation", {"effects": 0.5}, "effects must be a list"),
        ("replication", {"seed": 0.5}, "seed must be"),
    ],
)
def test_a_notebook_checks_its_parameters_as_the_command_does(name, given, message, tmp_path):
    with pytest.raises(gp.InputError, match=re.escape(message)):
        run_cells(name, tmp_path, **given)
