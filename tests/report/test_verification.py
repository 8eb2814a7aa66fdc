import shutil

import pytest

from genepen_lib.report.comparison import Tolerance, table_difference


def test_verify_follows_a_move_and_names_what_changed(workspace, tmp_path, monkeypatch):
    def verify(*options):
        result = workspace.command("verify", folder, "--trust-notebooks", *options)
        return result.exit_code, result.stdout

    workspace.run("first: {values: numbers.txt}")
    assert "--trust-notebooks" in workspace.command("verify", workspace.out).stderr
    monkeypatch.chdir(tmp_path)
    moved = workspace.folder.rename(tmp_path / "moved")
    shutil.rmtree(moved / "notebooks")
    folder = moved / "outputs/study"
    code, said = verify()
    assert code == 0 and "Inputs unchanged: 1. Tables equal to the rerun's: 1" in said

    (moved / "numbers.txt").write_text("1 2 4")
    code, said = verify()
    assert code == 1 and "numbers.txt (first.values) has changed" in said
    (moved / "numbers.txt").unlink()
    assert "was not found" in verify()[1]

    for place, text in {"a": "a namesake", "b": "1 2 3"}.items():
        (tmp_path / "inputs" / place).mkdir(parents=True)
        (tmp_path / "inputs" / place / "numbers.txt").write_text(text)
    table = folder / "first/tables/summary.csv"
    table.write_text(table.read_text().replace("sum,6.0", "sum,6.001"))
    code, said = verify("--inputs", tmp_path / "inputs")
    assert code == 1 and "summary.csv was edited after the run" in said
    assert "first/tables/summary.csv: row 1 (sum), column 'total', has 6.001" in said


def test_downloads_and_files_that_no_parameter_names_are_checked(workspace, monkeypatch):
    beside, cached = workspace.folder / "annotation.txt", workspace.folder / "numbers.txt"
    beside.write_text("one")
    monkeypatch.setattr("genepen_lib.data.downloads._fetch", lambda service, path: cached)
    code = f"from genepen_lib.data.files import find_file\nfind_file({str(beside)!r})"
    workspace.notebook("first", "sets: InputFile = 'reactome'", code)
    workspace.run("first:")
    beside.write_text("two")
    said = workspace.command("verify", workspace.out, "--trust-notebooks").stdout
    assert "The input annotation.txt has changed" in said
    cached.write_text("a new release")
    assert "(first.sets) has changed" in workspace.command("verify", workspace.out).stdout
    beside.write_text("one")
    (workspace.folder / "notebooks/numbers.txt").write_text("1 2 3")
    options = ["--trust-notebooks", "--inputs", "notebooks"]
    assert workspace.command("verify", workspace.out, *options).exit_code == 0


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ('\ufeff"gene","auc","p_value","fit_seconds"\r\n"1000001",0.9000000001,1e-20,9\r\n', None),
        ("gene,auc,p_value,fit_seconds\n1000001,0.9001,1e-20,1", "column 'auc', has 0.9001"),
        ("gene,auc,p_value,fit_seconds\n1000001,,1e-20,1", "has no value"),
        ("gene,auc,p_value,fit_seconds\n1000001,0.9,1e-30,1", "column 'p_value'"),
        ("gene,auc,p_value,fit_seconds\n1000002,0.8,1e-20,1", "2 values differ, in 'gene', 'auc'"),
        ("gene,auc,p_value,fit_seconds\n1000001,0.9", "row 1 has 2 values"),
        ("gene,auc,p_value,fit_seconds\n", "it has 0 rows"),
        ("gene,AUC,p_value,fit_seconds\n1000001,0.9,1e-20,1", "columns differ in 'AUC', 'auc'"),
        ("", "columns differ"),
    ],
)
def test_tables_are_compared_by_value(tmp_path, stored, expected):
    (tmp_path / "stored.csv").write_bytes(stored.encode())
    (tmp_path / "rerun.csv").write_text("gene,auc,p_value,fit_seconds\n1000001,0.9,1e-20,1\n")
    difference = table_difference(tmp_path / "stored.csv", tmp_path / "rerun.csv", Tolerance())
    assert difference is None if expected is None else expected in difference


def test_a_changed_model_is_a_difference(workspace):
    workspace.notebook("first", "seed: int = 0", "open('model.json', 'w').write('[1]')")
    workspace.run("first:")
    (workspace.out / "first/model.json").write_text("[2]")
    result = workspace.command("verify", workspace.out, "--trust-notebooks")
    assert result.exit_code == 1 and "first/model.json: it was edited" in result.stdout
