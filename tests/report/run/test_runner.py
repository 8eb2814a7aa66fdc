import errno
import json
import os
import signal
from hashlib import sha256
from pathlib import Path

import psutil
import pytest
import yaml

from genepen_lib.report.run import folder as run_folder
from genepen_lib.report.run.record import RunRecord


def test_a_run_writes_its_folder_and_only_reruns_what_is_asked(workspace):
    out = workspace.out
    workspace.notebook("third", "", "print(1)")
    result = workspace.run("first: {values: numbers.txt}\nsecond:", "-p", "first.factor=1e-1")
    assert result.exit_code == 0
    assert "Adding up" in result.stderr and "bar 1/2" in result.stderr
    assert result.stdout.split()[-1] == str(Path("outputs/study/index.html"))
    record = workspace.record()
    assert (record["status"], record["format_version"]) == ("complete", 1)
    assert record["inputs"][0]["sha256"] == sha256(b"1 2 3").hexdigest()
    first = {"values": "../../numbers.txt", "factor": 0.1, "ending": "well"}
    assert yaml.safe_load((out / "params.yaml").read_text())["first"] == first
    assert "&lt;i&gt;0.6" in (out / "index.html").read_text()
    page = (out / "first/report.html").read_text()
    assert "<pre>&lt;b&gt;</pre>" in page and "<pre>a warning" in page
    assert page.count("bar 1/2") == 1  # In the code, and not in its output
    assert "://" not in page
    assert not (out / "unfinished").exists()

    (out / "second/notes.txt").write_text("mine")
    kept = (out / "first/notebook.ipynb").read_bytes()
    assert workspace.run("first:\nsecond: {factor: 2}", "--only", "second").exit_code == 0
    assert (out / "first/notebook.ipynb").read_bytes() == kept
    assert workspace.run("third:", "--only", "third").exit_code == 0
    assert 'href="../third/report.html"' in (out / "first/report.html").read_text()
    assert workspace.command("verify", out, "--trust-notebooks").exit_code == 0
    assert yaml.safe_load((out / "params.yaml").read_text())["first"] == first
    assert workspace.record()["inputs"] == record["inputs"]
    assert "sum,2.0" in (out / "second/tables/summary.csv").read_text()

    before = workspace.results()
    assert "another seed" in workspace.run("seed: 1\nsecond:", "--only", "second").stderr
    reads_own = "second: {values: outputs/study/first/tables/summary.csv}"
    assert "would replace" in workspace.run(reads_own).stderr
    assert workspace.results() == before

    assert workspace.run("first:").exit_code == 0
    assert [path.name for path in (out / "second").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("error", "RuntimeError: out of luck"), ("exit", "sys.exit(0)"), ("crash", "kernel died")],
)
def test_a_failure_is_told_once_marked_and_keeps_its_notebook(workspace, ending, cause):
    result = workspace.run(f"first: {{ending: {ending}}}\nsecond:")
    assert result.exit_code == 1 and result.stderr.count(cause) == 1
    assert "Traceback" not in result.stderr
    record = workspace.record()
    assert record["status"] == "failed" and cause in record["error"]
    assert [it["status"] for it in record["notebooks"].values()] == ["failed", "pending"]
    assert json.loads((workspace.out / "first/notebook.ipynb").read_text())["cells"][-1]["outputs"]
    assert "did not finish" in workspace.command("verify", workspace.out).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_no_failure_or_signal_damages_earlier_results(workspace):
    workspace.run("first:")
    before = workspace.results()
    assert "are unchanged" in workspace.run("first: {factor: 2, ending: error}").stderr
    assert workspace.results() == before

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        process, kernel_id = workspace.start("first: {factor: 3, ending: wait}")
        kernel = psutil.Process(kernel_id)
        assert "Another run" in workspace.run("first:").stderr
        process.send_signal(stop)
        # The kernel shares the pipe, so this returns only when both have ended.
        message = process.communicate(timeout=30)[1]
        assert workspace.results() == before
        assert (workspace.out / "unfinished/first/notebook.ipynb").is_file()
        if stop != signal.SIGKILL:
            assert process.returncode == 128 + stop and not kernel.is_running()
            assert message.count(stop.name) == 1 and "Traceback" not in message
            assert workspace.record("unfinished")["status"] == "failed"

    assert workspace.run("first: {factor: 4}").exit_code == 0
    assert "sum,4.0" in (workspace.out / "first/tables/summary.csv").read_text()


def test_a_kill_while_the_files_move_up_is_made_good_by_the_next_command(workspace, monkeypatch):
    workspace.run("first:")
    replace = Path.replace

    def cut_short(path, target):
        if target == workspace.out / "params.yaml":
            raise OSError("killed")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", cut_short)
        assert workspace.run("second: {factor: 2}").exit_code == 1
    assert "did not finish" in workspace.command("verify", workspace.out).stderr
    with run_folder.claim(workspace.out, RunRecord):
        assert list(workspace.record()["notebooks"]) == ["second"]
    names = sorted(path.name for path in workspace.out.glob("[!.]*"))
    assert names == ["index.html", "params.yaml", "run.json", "second"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("thesis.tex", "", "not a genepen run"),
        ("unfinished/thesis.tex", "", "not a genepen run"),
        ("run.json", '{"status": "complete"}', "not a genepen run"),
        ("run.json", '{"format": "genepen run", "format_version": 2}', "newer genepen"),
        ("run.json", '{"format": "genepen run", "format_version": 1}', "damaged at study"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(workspace, name, content, cause):
    (workspace.out / name).parent.mkdir(parents=True)
    (workspace.out / name).write_text(content)
    assert cause in workspace.run("first:").stderr
    assert [path for path in workspace.out.rglob("*") if path.is_file()] == [workspace.out / name]


def test_an_input_that_changes_during_the_run_fails_it(workspace):
    workspace.notebook("first", "values: InputFile = 'numbers.txt'", "open(values, 'w').close()")
    assert "numbers.txt changed during the run" in workspace.run("first:").stderr


@pytest.mark.parametrize("text", ["first: {factor: 2}", "sweep: {first.factor: [2]}"])
def test_a_run_on_a_disk_that_fills_up_ends_as_failed(workspace, monkeypatch, text):
    def sync_while_there_is_room(descriptor):
        if list(workspace.out.glob("**/unfinished/first/tables")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync_while_there_is_room)
    result = workspace.run(text)
    assert result.exit_code == 1 and "could not be written" in result.stderr
    assert {json.loads(it.read_text())["status"] for it in workspace.out.rglob("run.json")} == {
        "failed"
    }
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    assert workspace.run(text).exit_code == 0


def test_a_run_folder_does_not_name_the_home_folder(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GENEPEN_CACHE", str(tmp_path))
    (tmp_path / "GPL5.annot").touch()
    code = (
        "import os, warnings\nfrom genepen_lib.data.io.files import find_file\n"
        "find_file('~/GPL5.annot')\nassert open(values).read()\n"
        "warnings.warn_explicit('mind', UserWarning, os.path.abspath('code.py'), 1)"
    )
    workspace.notebook("first", "values: InputFile = 'numbers.txt'", code)
    assert workspace.run("first:").exit_code == 0
    results = workspace.results()
    assert not [path for path, content in results.items() if tmp_path.name.encode() in content]
    notebook = results[workspace.out / "first/notebook.ipynb"]
    assert b"../../../numbers.txt" in notebook and b"code.py:1: UserWarning" in notebook
    assert list(workspace.record()["notebooks"]["first"]["also_read"]) == ["cache:GPL5.annot"]


def test_packaged_reports_are_reused_until_something_that_they_rest_on_changes(workspace):
    def reused(*options):
        result = workspace.run("data: simulated\nenrichment: {null_draws: 99}", *options)
        assert result.exit_code == 0, result.stderr
        return result.stderr.count("Reused")

    assert reused() == 0
    before = workspace.record()["notebooks"]["signature"]["files"]["notebook.ipynb"]
    assert reused("-p", "enrichment.fdr=0.2") == 1
    assert workspace.record()["notebooks"]["signature"]["files"]["notebook.ipynb"] == before
    assert reused("-p", "enrichment.fdr=0.2") == 2
    verified = workspace.command("verify", workspace.out)
    assert verified.exit_code == 0 and "Reused" not in verified.stderr
    (workspace.out / "enrichment/tables/genes.csv").write_text("edited")
    assert reused("-p", "enrichment.fdr=0.2") == 1
    assert reused("-p", "enrichment.fdr=0.2", "-p", "signature.n_genes=7") == 0


def test_a_changed_library_or_fresh_prevents_reuse(workspace, monkeypatch):
    study = "data: simulated\nsignature:"
    assert workspace.run(study).exit_code == 0
    assert "Reused" in workspace.run(study).stderr
    assert "Done in" in workspace.run(study, "--fresh").stderr
    monkeypatch.setattr("genepen_lib.report.run.reuse._library_digest", lambda: "another")
    assert "Done in" in workspace.run(study).stderr


def test_a_users_own_notebook_always_runs_and_no_waiting_kernel_outlives_a_failure(workspace):
    assert workspace.run("first:").exit_code == 0
    assert "Done in" in workspace.run("first:").stderr
    before = set(psutil.Process().children(recursive=True))
    assert workspace.run("first: {ending: error}\nsecond:").exit_code == 1
    assert set(psutil.Process().children(recursive=True)) <= before
