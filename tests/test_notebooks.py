import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_stored_without_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.parametrize(("name", "expected"), [("tutorial", "auc_low"), ("validation", "AUC")])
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
