import os
import shutil

import pandas as pd
import pytest

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.schema import find_notebooks
from genepen_lib.report.params.sweep_plan import plan_sweep
from genepen_lib.report.params.yaml_text import parse_yaml

SWEEP = """
first: {factor: 2}
sweep:
  first:
    <small>: {values: numbers.txt}
    large: {values: more.txt, ending: wait}
"""


def test_every_combination_is_planned_and_an_override_holds_for_all(workspace):
    text = "sweep: {first.factor: [0.5, 1e-3], first.values: [numbers.txt, null], seed: [1, 2]}"
    checker, notebooks = Checker(workspace.folder), find_notebooks(workspace.folder)
    parts = plan_sweep(parse_yaml(text, ""), {"seed": 7}, checker, notebooks)
    assert {name: part.plan.sections["first"]["factor"] for name, part in parts.items()} == {
        "factor-0.5_values-numbers": 0.5,
        "factor-0.5_values-none": 0.5,
        "factor-1e-3_values-numbers": 0.001,
        "factor-1e-3_values-none": 0.001,
    }
    assert {part.plan.shared["seed"] for part in parts.values()} == {7}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_killed_sweep_resumes_and_redoes_only_what_changed(workspace, monkeypatch):
    def resume():
        result = workspace.run(SWEEP, "-p", "workers=1")
        totals = pd.read_csv(workspace.out / "first_summary.csv").set_index("first")["total"]
        return result.exit_code, result.stderr.count("Up to date"), totals.to_dict()

    (workspace.folder / "more.txt").write_text("10 20")
    process, _ = workspace.start(SWEEP)
    process.kill()
    process.communicate(timeout=30)
    monkeypatch.setenv("GO_ON", "1")
    assert resume() == (0, 1, {"<small>": 12, "large": 60})
    page = (workspace.out / "index.html").read_text()
    assert "&lt;small&gt;" in page and "first-large/first/report.html" in page

    (workspace.folder / "numbers.txt").write_text("1 2 4")
    assert resume() == (0, 1, {"<small>": 14, "large": 60})
    shutil.rmtree(workspace.out / "first-large/first/tables")
    assert resume() == (0, 1, {"<small>": 14, "large": 60})
    verified = workspace.command("verify", workspace.out, "--trust-notebooks")
    assert "Tables equal to the rerun's: 3" in verified.stdout

    (workspace.folder / "numbers.txt").write_text("not numbers")
    assert resume() == (1, 1, {"large": 60})
    assert workspace.record()["status"] == "failed"
    assert "holds a genepen sweep" in workspace.run("first:").stderr
