import json
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from genepen_lib.cli.main import main

PARAMETERS = """\
seed: int = 0
output_dir: str = "."
values: InputFile | None = None  # A file of numbers
factor: float = 1.0
ending: Literal["well", "error", "exit", "crash", "wait"] = "well"
"""

# Only the standard library, so that a kernel takes a second.
WORK = """\
import os, pathlib, sys, time
from IPython.display import display
total = seed + factor * sum(map(float, open(values).read().split() if values else [1]))
pathlib.Path("tables").mkdir()
pathlib.Path("tables/summary.csv").write_text(f"method,total,seconds\\nsum,{total},{time.time()}\\n")
display({"text/plain": "<b>"}, raw=True, metadata={"genepen": {"findings": [f"<i>{total}"]}})
print("\\r bar 1/2", end="", file=sys.stderr, flush=True)
print("a warning", file=sys.stderr, flush=True)
if ending == "error":
    raise RuntimeError("out of luck")
if ending == "exit":
    sys.exit(0)
if ending == "crash":
    os._exit(1)
while ending == "wait" and "GO_ON" not in os.environ:
    print("waiting in", os.getpid(), file=sys.stderr, flush=True)
    time.sleep(60)
"""


class Workspace:
    """A study folder with tiny notebooks of its own, and the command."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "outputs" / "study"
        for name in ("first", "second"):
            self.notebook(name, PARAMETERS, WORK)
        (folder / "numbers.txt").write_text("1 2 3")

    def notebook(self, name, parameters, code):
        cells = [
            new_markdown_cell(f"# Title of {name}\n\n## Adding up"),
            new_code_cell("from typing import Literal\nInputFile = str"),
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            new_code_cell(code),
        ]
        (self.folder / "notebooks").mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=cells), self.folder / "notebooks" / f"{name}.ipynb")

    def command(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def run(self, text, *options):
        (self.folder / "study.yaml").write_text(text)
        return self.command("run", self.folder / "study.yaml", *options)

    def record(self, part=""):
        return json.loads((self.out / part / "run.json").read_text())

    def results(self):
        files = (path for path in self.out.rglob("[!.]*") if path.is_file())
        return {path: path.read_bytes() for path in files if "unfinished" not in path.parts}

    def start(self, text):
        """The command as a process of its own, and its kernel's id, once a notebook waits."""
        (self.folder / "study.yaml").write_text(text)
        command = [sys.executable, "-m", "genepen_lib.cli.main", "run", "study.yaml"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        waiting = next(line for line in process.stderr if "waiting in" in line)
        return process, int(waiting.split()[-1])


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    folder = tmp_path / "my {study} é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return Workspace(folder)
