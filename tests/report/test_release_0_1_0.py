"""What release 0.1.0 stored still opens. The archive is that release's work: never remake it."""

import re
import shutil
from pathlib import Path

import pytest

from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.plan import make_plan
from genepen_lib.report.params.schema import find_notebooks
from genepen_lib.report.params.yaml_text import read_parameter_file
from genepen_lib.report.run.record import current_versions, read_record

ARCHIVE = Path(__file__).parents[1] / "reference" / "release_0_1_0.tar.xz"


@pytest.fixture
def old(workspace):
    shutil.unpack_archive(ARCHIVE, workspace.folder, filter="data")
    return workspace


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_made_anew(folder):
    record = read_record(Path(folder))
    assert (record.status, record.versions) == ("complete", current_versions())
    pages = {"index.html", "params.yaml", "run.json"}
    files = {path.relative_to(folder).as_posix() for path in contents(folder)} - {".lock"}
    assert files == pages | record.files.keys()


def test_the_examples_name_no_machine(old):
    assert not re.search(rb"/(tmp|home|root|work|Users)/", b"".join(contents("outputs").values()))


@pytest.mark.parametrize("name", ["params.yaml", "all_defaults.yaml", "outputs/study/params.yaml"])
def test_every_value_of_a_parameter_file_is_planned(old, name):
    document = read_parameter_file(Path(name))
    plan = make_plan("", document, Checker(Path(name).parent), find_notebooks())
    planned = plan.shared | plan.sections
    for section, values in document.items():
        assert section in planned
        assert not isinstance(values, dict) or values.keys() <= planned[section].keys()


def test_the_drafted_file_runs(old):
    assert old.command("run", "all_defaults.yaml", "--only", "validation").exit_code == 0


@pytest.mark.parametrize("parameters", ["study.yaml", "outputs/study/params.yaml"])
def test_a_run_is_read_and_replaced(old, parameters):
    record = read_record(old.out)
    assert record.versions["genepen"] == "0.1.0" and len(record.inputs) == 4
    assert all((old.out / path).is_file() for path in record.files)
    assert old.command("run", parameters, "-o", old.out).exit_code == 0
    assert_made_anew(old.out)
    assert list(old.record()["notebooks"]) == ["simulation", "validation"]


def test_a_sweep_is_read_and_replaced(old):
    assert list(read_record(Path("outputs/sweep")).parts) == ["seed-1", "seed-2"]
    assert old.command("run", "outputs/sweep/seed-1/params.yaml", "-o", "part").exit_code == 0
    assert old.command("run", "sweep.yaml").exit_code == 0
    assert_made_anew("outputs/sweep/seed-1")
    assert_made_anew("outputs/sweep/seed-2")


@pytest.mark.parametrize("folder", ["outputs/study", "outputs/sweep"])
def test_verify_puts_differences_down_to_the_release(old, folder):
    shutil.copy("outputs/validation_copy.ipynb", "notebooks/validation.ipynb")  # Not to be used
    before = contents(folder)
    result = old.command("verify", folder)
    assert "has its checksums, but comes from genepen 0.1.0" in result.stderr
    assert "genepen 0.1.0 (now" in result.stdout
    assert not re.search("after the run|rerun failed|cannot be read|Added to", result.stdout)
    assert contents(folder) == before


def test_damage_is_not_put_down_to_the_release(old):
    Path("second.csv").unlink()
    (old.out / "validation/model.json").write_text("{}")
    result = old.command("verify", old.out)
    assert "model.json: it was edited" in result.stdout and "is not verified" in result.stderr


def test_a_copied_notebook_fails_with_what_to_do(old):
    copy = Path("outputs/validation_copy.ipynb").rename("notebooks/validation.ipynb")
    run = ("run", "study.yaml", "--only", "validation", "-o", "new")
    result = old.command(*run)
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert result.exit_code == 1
    assert f"{copy} is a copy" in line and "delete it" in line and "init --notebooks" in line
    copy.unlink()
    assert old.command("init", ".", "--notebooks").exit_code == 0
    assert old.command(*run).exit_code == 0
    assert not read_record(Path("new")).notebooks["validation"].edited
