"""``run.json``: what was run, on which inputs, and how it ended."""

import json
import platform
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from ...data.io.writing import write_text
from ...errors import InputError

FORMAT_VERSION = 1
RECORD_FILE, INDEX_FILE, PARAMS_FILE = "run.json", "index.html", "params.yaml"
NOTEBOOK_FILE, REPORT_FILE = "notebook.ipynb", "report.html"
PACKAGES = (
    *("genepen", "numpy", "scipy", "pandas", "scikit-learn", "numba", "statsmodels"),
    *("networkx", "joblib", "matplotlib", "papermill"),
)

Status = Literal["pending", "running", "complete", "failed"]


def _inside_folder(path: str) -> str:
    if Path(path).anchor or ".." in Path(path).parts:
        raise ValueError(f"{path} is outside the run folder")
    return path


# Later runs remove the files that a record lists, so it may list none elsewhere.
InnerPath = Annotated[str, AfterValidator(_inside_folder)]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@cache
def current_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}


class InputRecord(BaseModel):
    parameter: str
    name: str
    path: str  # As in params.yaml: relative to the run folder, or the name of a download
    original_path: str | None  # None for a download
    sha256: str
    size: int


class NotebookRecord(BaseModel):
    status: Status = "pending"
    title: str
    seconds: float = 0
    findings: list[str] = []
    answers: dict[str, list[str]] = {}  # For the front page, by topic
    parameters: dict[str, Any]
    edited: bool  # Whether its code differs from that of the packaged notebook
    fingerprint: str
    reuse_key: str | None = None  # Of all that it was made from, the library included
    also_read: dict[str, str] = {}  # SHA-256 by path of files that no parameter names
    files: dict[InnerPath, str] = {}  # SHA-256 by path in the notebook's folder


class Record(BaseModel):
    format: str
    format_version: int = FORMAT_VERSION
    study: str
    status: Status = "running"
    error: str | None = None
    started: str = Field(default_factory=now)
    finished: str | None = None
    index_sha256: str | None = None  # None in the first records of this format

    def write(self, folder: Path, name: str = RECORD_FILE) -> None:
        write_text(self.model_dump_json(indent=2) + "\n", folder / name)


class RunRecord(Record):
    format: str = "genepen run"
    versions: dict[str, str] = Field(default_factory=current_versions)
    system: str = f"{platform.system()} {platform.machine()}"
    parameters: dict[str, Any]
    params_sha256: str = ""
    fingerprint: str
    inputs: list[InputRecord]
    notebooks: dict[InnerPath, NotebookRecord] = Field(min_length=1)

    @property
    def document(self) -> dict[str, Any]:
        """What ``params.yaml`` holds."""
        return self.parameters | {name: it.parameters for name, it in self.notebooks.items()}

    @property
    def complete(self) -> list[str]:
        """The notebooks that have a report."""
        return [name for name, it in self.notebooks.items() if it.status == "complete"]

    @property
    def pages(self) -> list[str]:
        return [f"{name}/{it}" for name in self.notebooks for it in (NOTEBOOK_FILE, REPORT_FILE)]

    @property
    def files(self) -> dict[str, str]:
        """The SHA-256 of each file that the notebooks wrote, by path in the run folder."""
        return {
            f"{name}/{path}": digest
            for name, notebook in self.notebooks.items()
            for path, digest in notebook.files.items()
        }


class PartRecord(BaseModel):
    settings: dict[str, str]
    status: Status = "pending"
    error: str | None = None


class SweepRecord(Record):
    format: str = "genepen sweep"
    parts: dict[InnerPath, PartRecord] = Field(min_length=1)


def read_record(folder: Path) -> RunRecord | SweepRecord | None:
    """The record in ``folder``, or None if it has none of ours."""
    path = folder / RECORD_FILE
    try:
        content = json.loads(path.read_bytes())
        kind = {"genepen run": RunRecord, "genepen sweep": SweepRecord}[content["format"]]
        is_newer = content["format_version"] > FORMAT_VERSION
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    if is_newer:
        raise InputError(f"{path} was written by a newer genepen. Upgrade to open it.")
    try:
        return kind(**content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged at {place}: {first['msg']}.") from error
