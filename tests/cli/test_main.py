import subprocess
import sys

from click.testing import CliRunner

from genepen_lib.cli.main import main


def test_help_lists_the_commands_without_importing_the_scientific_stack():
    command = [sys.executable, "-X", "importtime", "-m", "genepen_lib.cli.main", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name} " in done.stdout for name in ("init", "predict", "run", "verify"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {"numpy", "papermill", "pydantic"}


def test_a_folder_that_is_no_run_is_refused_in_one_line(tmp_path):
    result = CliRunner().invoke(main, ["verify", str(tmp_path)])
    assert result.exit_code == 1
    assert "is not a run folder" in result.stderr and result.stderr.count("\n") == 1
