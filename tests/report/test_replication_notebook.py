import pandas as pd
import pytest

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.plan import make_plan
from genepen_lib.report.params.schema import find_notebooks, packaged
from genepen_lib.report.params.yaml_text import read_parameter_file


def test_the_simulated_stand_in_tests_only_the_solver(workspace):
    result = workspace.run("workers: 1\nreplication: {}\n")
    assert result.exit_code == 0, result.output
    claims = pd.read_csv(workspace.out / "replication" / "tables" / "claims.csv")
    tested = claims[claims["verdict"] != "not testable"]
    assert tested["published"].tolist() == ["a convex program", "a few seconds"]
    assert claims["reason"].notna().all()
    assert "simulated study stands in" in (workspace.out / "index.html").read_text(encoding="utf-8")


def plan(name, folder):
    document = read_parameter_file(packaged("params") / f"{name}.yaml")
    return make_plan(name, document, Checker(folder), find_notebooks())


@pytest.mark.parametrize("name", ["replicate_genepen", "replicate_mlda"])
def test_the_papers_parameter_files_need_only_downloads(name, tmp_path):
    sources = [item.source for item in plan(name, tmp_path).inputs]
    assert {type(source) for source in sources} == {str}


@pytest.mark.parametrize("name", ["replicate_local", "validate_prostate", "validate_parkinson"])
def test_the_local_parameter_files_find_the_public_data(name, public_data, tmp_path):
    (tmp_path / "params").mkdir()
    (tmp_path / "data").symlink_to(public_data)
    assert {item.source.is_file() for item in plan(name, tmp_path / "params").inputs} == {True}
