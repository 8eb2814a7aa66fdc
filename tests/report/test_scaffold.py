import re

import numpy as np
import pandas as pd

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.plan import make_plan
from genepen_lib.report.params.schema import find_notebooks
from genepen_lib.report.params.yaml_text import parse_yaml, read_parameter_file


def test_the_draft_runs_as_it_is_and_with_every_step(workspace):
    def plan(text):
        return make_plan("", parse_yaml(text, ""), Checker(None), find_notebooks(folder))

    folder = workspace.folder / "new"
    assert workspace.command("init", folder).exit_code == 0
    text = (folder / "params.yaml").read_text()
    assert list(plan(text).sections) == ["signature", "cross_validation"]
    assert [path.name for path in folder.iterdir()] == ["params.yaml"]
    assert re.findall(r"(?m)^# (\d)\.", text) == [*"123456"]
    assert "simulation" not in text and "replication" not in text
    every_step = re.sub(r"(?m)^data: simulated.*|^# (?=[a-z ])|(?<=^  )# ", "", text)
    assert [*plan(every_step).sections][2:] == ["validation", "enrichment", "modules"]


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
