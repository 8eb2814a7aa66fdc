import pytest

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.plan import make_plan
from genepen_lib.report.params.schema import find_notebooks, packaged, read_notebook
from genepen_lib.report.params.yaml_text import read_parameter_file


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("frist:", [], "Did you mean 'first'?"),
        ("sead: 1\nfirst:", [], "Did you mean 'seed'?"),
        ("first: {factr: 2}", [], "Did you mean 'factor'?"),
        ("first:\nending: well", [], "Did you mean 'first.ending'?"),
        ("first: {seed: 2}", [], "top level"),
        ("first: yes", [], "{} for the defaults"),
        ("first:\nsecond: {values: number.txt}", [], "Did you mean 'numbers.txt'?"),
        ("first:", ["-p", "first.factor=much"], "first.factor must be a number"),
        ("first:", ["-p", "first.factor"], "NAME=VALUE"),
        ("first:", ["--only", "secnd"], "Did you mean 'second'?"),
        ("first:\nworkers: 0", [], "at least 1"),
        ("first:\ndata: simulate", [], "Did you mean 'simulated'?"),
        ("modules:", [], "'data' section is needed for 'modules'"),
        ("seed: 1", [], "Nothing to run"),
        ("", [], "not a parameter file"),
        ("first:\nsweep: {first.factor: [1, x]}", [], "part factor-x: first.factor must be"),
        ("first:\nsweep: {first.factor: 1}", [], "must be a list"),
        ("first:\nsweep: {seed: [1, 1]}", [], "distinct names"),
        ("first:\nsweep: {seed: {A: 1, a: 2}}", [], "share the folder"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(workspace, text, options, message):
    result = workspace.run(text, *options)
    assert result.exit_code == 1 and message in result.stderr
    assert not workspace.out.parent.exists()


def test_a_notebook_beside_the_file_hides_the_packaged_one(workspace):
    workspace.notebook("modules", "# Above\nsize: Count = 3\nname = 'é'  # After", "")
    parameters = read_notebook(find_notebooks(workspace.folder)["modules"]).parameters
    assert [it.default for it in parameters.values()] == [3, "é"]


def test_a_parameters_cell_with_logic_is_refused(workspace):
    workspace.notebook("first", "size: int = len('abc')", "")
    assert "literal defaults" in workspace.run("first:").stderr


@pytest.mark.parametrize("name", ["demo.yaml", "example.yaml"])
def test_the_packaged_parameter_files_are_valid(name):
    document = read_parameter_file(packaged("params") / name)
    plan = make_plan(name, document, Checker(packaged("params")), find_notebooks())
    assert "cross_validation" in plan.notebooks
