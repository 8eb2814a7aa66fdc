import re

import numpy as np
import pandas as pd

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.plan import make_plan
from genepen_lib.report.params.schema import find_notebooks
from genepen_lib.report.params.yaml_text import parse_yaml, read_parameter_file


def test_the_commented_values_are_the_defaults(workspace):
    def plan(text, only=()):
        return make_plan("", parse_yaml(text, ""), Checker(folder), find_notebooks(folder), only)

    folder = workspace.folder / "new"
    assert workspace.command("init", folder).exit_code == 0
    text = (folder / "params.yaml").read_text()
    notebook = plan(text).notebooks["cross_validation"]
    assert notebook.path == find_notebooks()["cross_validation"]
    assert [path.name for path in folder.iterdir()] == ["params.yaml"]
    top, start, sections = text.partition("\ncross_")
    uncommented = plan(top + start + re.sub(r"(?m)^(# )?(  )?(# )?", r"\2", sections))
    assert {"modules", "enrichment"} < set(uncommented.sections)
    assert uncommented.sections == plan(text, list(uncommented.sections)).sections


def test_nothing_is_overwritten(workspace):
    mine = [workspace.folder / "params.yaml", workspace.folder / "notebooks/modules.ipynb"]
    for path in mine:
        path.write_text("mine")
    assert "Kept params.yaml" in workspace.command("init", ".", "--notebooks").stdout
    assert "left alone" in workspace.command("init", ".", "--from", "numbers.txt").stderr
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert (workspace.folder / "notebooks/enrichment.ipynb").is_file()


def test_the_data_section_is_drafted_for_a_file(workspace):
    values = np.random.default_rng(0).normal(8, 1, size=(20, 6))
    matrix = pd.DataFrame(values).add_prefix("sample").add_prefix("GENE", axis="index")
    matrix.to_csv("my matrix.csv", index_label="gene")
    assert workspace.command("init", "new", "--from", "my matrix.csv").exit_code == 0
    document = read_parameter_file(workspace.folder / "new/params.yaml")
    assert (workspace.folder / "new" / document["data"]["expression"]).samefile("my matrix.csv")
    refusal = workspace.command("run", "new/params.yaml")
    assert refusal.exit_code == 1 and "data.samples, data.label, data.case" in refusal.stderr
    assert not (workspace.folder / "outputs").exists()
