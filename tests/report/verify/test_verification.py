import json
import shutil
from base64 import b64encode
from hashlib import sha256

import pytest

from genepen_lib.data.io.downloads import resolve
from genepen_lib.report.run.export import report_page, with_bar
from genepen_lib.report.run.front_page import front_page
from genepen_lib.report.run.record import read_record
from genepen_lib.report.verify.contents import open_notebook
from genepen_lib.report.verify.tolerance import Tolerance, table_difference, text_difference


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
    monkeypatch.setenv("GENEPEN_CACHE", str(workspace.folder))
    monkeypatch.setattr("genepen_lib.data.io.downloads._fetch", lambda url: None)
    beside, cached = workspace.folder / "notebooks/annotation.txt", resolve("reactome")
    cached.write_text("1 2 3")
    beside.write_text("one")
    code = f"from genepen_lib.data.io.files import find_file\nfind_file({str(beside)!r})"
    workspace.notebook("first", "sets: InputFile = 'reactome'", code)
    workspace.run("first:")
    beside.write_text("two")
    said = workspace.command("verify", workspace.out, "--trust-notebooks").stdout
    assert "The input annotation.txt has changed" in said
    cached.write_text("a new release")
    assert "(first.sets) has changed" in verify(workspace).stdout
    beside.write_text("one")
    (workspace.folder / "notebooks" / cached.name).write_text("1 2 3")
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


def test_texts_are_compared_by_value():
    assert text_difference("w 0.50000001 G1", "w 0.5 G1", Tolerance()) is None
    assert "has 'w 0.6' where the rerun gives 'w 0.5'" in text_difference(
        "w 0.6", "w 0.5", Tolerance()
    )
    assert text_difference("10000001", "10000002", Tolerance())
    assert text_difference("w 0.5", "w 0.5 and 0.6", Tolerance())


def verify(workspace):
    return workspace.command("verify", workspace.out, "--trust-notebooks")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def cover_tracks(folder, pages=False):
    """Make the checksums, and the ``pages``, fit the edited files."""

    def digest(path):
        return sha256((folder / path).read_bytes()).hexdigest()

    record = read_record(folder)
    for name, entry in record.notebooks.items():
        if pages:
            notebook = open_notebook(folder / name / "notebook.ipynb")
            page = with_bar(report_page(notebook, name, record), name, {name: name})
            (folder / name / "report.html").write_text(page)
        entry.files = {path: digest(f"{name}/{path}") for path in entry.files}
    if pages:
        (folder / "index.html").write_text(front_page(record, folder, {"first": "first"}))
    record.params_sha256, record.index_sha256 = digest("params.yaml"), None
    record.write(folder)


def test_every_file_is_covered_even_if_the_checksums_are_made_to_fit(workspace, tmp_path):
    code = (
        "from IPython.display import display\nopen('model.json', 'w').write('[1.5]')\n"
        "open('plot.svg', 'w').write('<text>' + 'low</text>')\nprint('error', 2 * 0.21)\n"
        "display({'text/plain': ''}, raw=True, metadata={'genepen': {'findings': ['no' + 'ne']}})"
    )
    workspace.notebook("first", "seed: int = 0\nfolds: int = 5", code)
    workspace.run("first: {folds: 7}")
    out, notebook = workspace.out, "first/notebook.ipynb"
    honest = shutil.copytree(out, tmp_path / "honest")
    for edits, pages, expected in [
        ([("index.html", "<li>none", "<li>a cure")], False, "index.html: it has"),
        ([("first/report.html", "0.42", "0.02")], False, "first/report.html: it has"),
        ([("first/model.json", "1.5", "2.5")], False, "first/model.json: it has"),
        ([("first/plot.svg", "low", "high")], False, "first/plot.svg: it has"),
        ([("run.json", '"numpy": "', '"numpy": "1')], False, "no report has its"),
        ([("run.json", "Title of", "A cure by")], True, "its title is not"),
        ([("run.json", '"none"', '"all"'), (notebook, '"none"', '"all"')], True, "first.findings"),
        ([("run.json", '"model.json"', '"./model.json"')], True, "does not list it"),
        ([(notebook, "0.42", "0.02")], True, f"{notebook}: it has"),
        ([(notebook, "folds = 7", "folds = 70")], True, "its parameters are not"),
        ([("run.json", 's": 7', 's": 9'), ("params.yaml", "s: 7", "s: 9")], True, "fingerprint"),
    ]:
        shutil.copytree(honest, out, dirs_exist_ok=True)
        for path, old, new in edits:
            edit(out / path, old, new)
        cover_tracks(out, pages)
        result = verify(workspace)
        assert result.exit_code == 1 and expected in result.stdout, edits


def test_honest_changes_pass_and_added_files_are_named(workspace):
    workspace.run("first:\nsecond:")
    edit(workspace.out / "first/report.html", workspace.record()["started"][:10], "2020-02-02")
    cover_tracks(workspace.out)  # As if it had run on an earlier day
    workspace.run("workers: 1\nsecond: {values: numbers.txt}", "--only", "second")
    cover_tracks(workspace.out)  # A record without the index's checksum
    saved = workspace.out / "first/notebook.ipynb"
    saved.write_text(json.dumps(json.loads(saved.read_text())))
    (workspace.out / "first/tables/better.csv").touch()
    result = verify(workspace)
    assert result.exit_code == 0 and "not verified: 'first/tables/better.csv'." in result.stdout


def test_another_release_is_named_as_a_cause(workspace):
    workspace.run("first:")
    record = read_record(workspace.out)
    record.versions["genepen"], record.notebooks["first"].findings = "0.0.1", ["Other words"]
    record.write(workspace.out)
    cover_tracks(workspace.out, pages=True)
    said = verify(workspace).output
    assert "genepen 0.0.1 (now" in said and "may give other tables and wording" in said
    edit(workspace.out / "first/tables/summary.csv", "sum", "all")
    assert "is not verified" in verify(workspace).stderr


def test_only_recorded_inputs_are_read(workspace, tmp_path, monkeypatch):
    def refusal():
        result = verify(workspace)
        assert result.exit_code == 1 and "my diary" not in result.output
        assert private not in opened
        shutil.rmtree(out)
        shutil.copytree(honest, out)
        return result.output

    out, private, opened = workspace.out, tmp_path / "numbers.txt", []
    private.write_text("my diary")
    workspace.run("first: {values: numbers.txt}")
    honest = shutil.copytree(out, tmp_path / "honest")
    open_path = type(out).open
    monkeypatch.setattr(
        type(out), "open", lambda it, *a, **k: opened.append(it.resolve()) or open_path(it, *a, **k)
    )
    monkeypatch.setattr(
        "genepen_lib.data.io.downloads._fetch", lambda *_: pytest.fail("downloaded")
    )

    edit(out / "params.yaml", "../../numbers.txt", str(private))
    assert "disagree on 'first'" in refusal()
    for elsewhere in (str(private), "reactome"):
        edit(out / "params.yaml", "../../numbers.txt", elsewhere)
        edit(out / "run.json", '"values": "../../numbers.txt', f'"values": "{elsewhere}')
        assert "not its parameters' files" in refusal()
    for path in ("params.yaml", "run.json"):
        edit(out / path, "../../numbers.txt", str(private))
    assert "has changed" in refusal()
    record = read_record(out)
    record.inputs.append(
        record.inputs[0].model_copy(update={"path": "reactome", "original_path": None})
    )
    record.write(out)
    assert "not its parameters' files" in refusal()
    for path in ("first/tables/summary.csv", "params.yaml", "run.json", "index.html"):
        (out / path).unlink()
        (out / path).symlink_to(private)
        assert "not a plain file inside" in refusal()


def test_a_rerun_reads_no_file_that_the_run_did_not(workspace):
    beside = workspace.folder / "annotation.txt"
    code = (
        f"import os\nfrom genepen_lib.data.io.files import find_file\npath = {str(beside)!r}\n"
        "if os.path.exists(path):\n    print(find_file(path).read_text())"
    )
    workspace.notebook("first", "seed: int = 0", code)
    workspace.run("first:")
    beside.write_text("my diary")
    said = verify(workspace).output
    assert "not among the run's recorded inputs" in said and "my diary" not in said


def test_a_sweeps_own_files_are_covered(workspace):
    workspace.run("sweep: {first.factor: [2]}")
    edit(workspace.out / "index.html", "&lt;i&gt;2.0", "a cure")
    edit(workspace.out / "run.json", '"index_sha256"', '"unknown"')
    edit(workspace.out / "first_summary.csv", "2.0", "3.0")
    (workspace.out / "factor-9").mkdir()
    said = verify(workspace).stdout
    assert "index.html: it has" in said and "first_summary.csv: row 1" in said
    assert "not verified: 'factor-9'" in said
    (workspace.out / "factor-2/first/tables/summary.csv").write_text("")
    assert "summary tables cannot be read" in verify(workspace).stdout
    edit(workspace.out / "run.json", '"first.factor": "2"', '"first.factor": "3"')
    assert "is not the part" in verify(workspace).stderr


def test_a_file_inside_a_page_must_be_the_folders(workspace):
    table = "pd.DataFrame({'auc': [0.625]})"
    code = f"import genepen_lib as gp, pandas as pd\ngp.report.Report('.').table('t', {table})"
    workspace.notebook("first", "", code)
    workspace.run("first:")
    file, page = workspace.out / "first/tables/t.csv", workspace.out / "first/report.html"
    written = file.read_bytes()
    file.write_text("auc\r\n0.625\r\n")  # As a spreadsheet saves it
    assert verify(workspace).exit_code == 0
    edit(page, b64encode(written).decode(), b64encode(b"auc\n0.99\n").decode())
    assert "its copy of first/tables/t.csv is not the folder's" in verify(workspace).stdout


def test_a_folder_of_arrays_is_an_input_like_a_file(workspace):
    parameters = 'seed: int = 0\noutput_dir: str = "."\narrays: InputFile | None = None'
    workspace.notebook("first", parameters, "import os\nprint(len(os.listdir(arrays)) > 0)")
    (workspace.folder / "raw").mkdir()
    (workspace.folder / "raw" / "a.CEL").write_text("1")
    assert workspace.run("first: {arrays: raw}").exit_code == 0
    (workspace.folder / "raw" / "notes.txt").write_text("Not read")
    assert workspace.command("verify", workspace.out, "--trust-notebooks").exit_code == 0
    (workspace.folder / "raw" / "b.CEL").write_text("2")
    result = workspace.command("verify", workspace.out, "--trust-notebooks")
    assert result.exit_code and "changed" in result.output
