"""A finished run, done again from its own folder and compared."""

import glob
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from ..data.downloads import resolve
from ..errors import InputError, examples
from .checking import Checker
from .comparison import Tolerance, table_difference
from .execution import NOTEBOOK_FILE
from .folder import PARAMS_FILE, UNFINISHED, due_record
from .inputs import CACHED, checksum
from .plan import make_plan
from .record import InputRecord, RunRecord, SweepRecord, current_versions, read_record
from .runner import run_plan, say
from .schema import find_notebooks
from .yaml_text import read_parameter_file


@dataclass
class Verdict:
    """What was checked, what differs (nothing if the run is verified), and possible reasons."""

    inputs: int = 0
    tables: int = 0
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Verifier:
    """Verifies run folders, which it only reads.

    Attributes
    ----------
    inputs : a folder to search, at any depth, for inputs that have moved.
    trust_notebooks : whether to run edited notebooks, whose code comes from the run folder.
    workers, scheduler : where the rerun's tasks go; the folder's own settings are not used.
    """

    tolerance: Tolerance = field(default_factory=Tolerance)
    inputs: Path | None = None
    trust_notebooks: bool = False
    workers: int = -1
    scheduler: str | None = None

    def verify(self, folder: Path) -> Verdict:
        folder = folder.resolve()
        record = read_record(folder) or read_record(folder / UNFINISHED)
        if record is None:
            raise InputError(f"{folder} is not a run folder: it has no run.json of genepen's.")
        if record.status != "complete" or due_record(folder):
            raise InputError(f"The run in {folder} did not finish, so it cannot be verified.")
        if isinstance(record, SweepRecord):
            return self._verify_sweep(folder, record)
        verdict = Verdict(notes=_version_notes(record))
        moved = self._check_inputs(folder, record, verdict)
        if not verdict.differences:
            self._rerun_and_compare(folder, record, moved, verdict)
        return verdict

    def _verify_sweep(self, folder: Path, record: SweepRecord) -> Verdict:
        from .sweep import summary_tables

        whole = Verdict()
        for position, name in enumerate(record.parts, start=1):
            say(f"Part {position} of {len(record.parts)}: {name}")
            part = self.verify(folder / name)
            whole.inputs += part.inputs
            whole.tables += part.tables
            whole.differences += [f"{name}: {difference}" for difference in part.differences]
            whole.notes += [note for note in part.notes if note not in whole.notes]
        if not whole.differences:
            scratch = Path(mkdtemp(prefix="genepen-verify-"))
            summary_tables(record, folder, scratch)
            self._compare(folder, scratch, {path.name for path in scratch.iterdir()}, whole)
            shutil.rmtree(scratch)
        return whole

    def _check_inputs(self, folder: Path, record: RunRecord, verdict: Verdict) -> dict[str, Path]:
        found = {}
        for item in {item.path: item for item in reversed(record.inputs)}.values():
            path = self._locate(item, folder)
            verdict.inputs += 1
            if path is None:
                verdict.differences.append(
                    f"The input {item.path} ({item.parameter}) was not found. "
                    "If it has moved, name its folder with --inputs."
                )
            elif checksum(path) != item.sha256:
                verdict.differences.append(
                    f"The input {path} ({item.parameter}) has changed: its SHA-256 checksum begins "
                    f"{checksum(path)[:12]}, and was {item.sha256[:12]}."
                )
            elif item.original_path or (self.inputs and path.is_relative_to(self.inputs.resolve())):
                found[item.path] = path  # A download that was fetched again keeps its name.
        return found

    def _locate(self, item: InputRecord, folder: Path) -> Path | None:
        """The first of the input's possible places that holds a file, changed or not."""
        namesakes = []
        if self.inputs:
            namesakes = sorted(self.inputs.resolve().rglob(glob.escape(item.name)))
        for path in namesakes:
            if path.is_file() and checksum(path) == item.sha256:
                return path
        if item.original_path is None:
            return resolve(item.path)
        original = Path(item.original_path).expanduser()
        places = [*namesakes, folder / item.path, original, folder / item.name]
        found = next((path for path in places if path.is_file()), None)
        return found and found.parent.resolve() / found.name

    def _rerun_and_compare(
        self, folder: Path, record: RunRecord, moved: dict[str, Path], verdict: Verdict
    ) -> None:
        if checksum(folder / PARAMS_FILE) != record.params_sha256:
            verdict.notes.append(f"{PARAMS_FILE} was edited after the run.")
        where: dict[str, Any] = {"workers": self.workers, "scheduler": self.scheduler}
        plan = make_plan(
            record.study,
            read_parameter_file(folder / PARAMS_FILE) | where,
            Checker(folder, moved=moved),
            self._notebooks(folder, record),
        )
        scratch = Path(mkdtemp(prefix="genepen-verify-"))
        rerun = run_plan(plan, scratch)
        verdict.differences += _changed_companions(record, rerun)
        paths = {path for path in [*record.files, *rerun.files] if path.endswith(".csv")}
        for path in self._compare(folder, scratch, paths, verdict):
            if (folder / path).is_file() and checksum(folder / path) != record.files.get(path):
                verdict.notes.append(f"{path} was edited after the run.")
        verdict.differences += _changed_results(folder, record)
        if verdict.differences:
            verdict.notes.append(f"The rerun is kept in {scratch}")
        else:
            shutil.rmtree(scratch)

    def _compare(self, folder: Path, rerun: Path, paths: set[str], verdict: Verdict) -> list[str]:
        """Add the tables' differences to the verdict, and return the paths of those that differ."""
        differing = []
        for path in sorted(paths):
            verdict.tables += 1
            if not (folder / path).is_file():
                difference: str | None = "it is missing from the folder."
            elif not (rerun / path).is_file():
                difference = "the rerun does not write it."
            else:
                difference = table_difference(folder / path, rerun / path, self.tolerance)
            if difference:
                verdict.differences.append(f"{path}: {difference}")
                differing.append(path)
        return differing

    def _notebooks(self, folder: Path, record: RunRecord) -> dict[str, Path]:
        edited = [name for name, notebook in record.notebooks.items() if notebook.edited]
        if edited and not self.trust_notebooks:
            raise InputError(
                f"This run used notebooks with code of its author's own: {examples(edited)}. "
                f"Read each {NOTEBOOK_FILE}, then add --trust-notebooks to let that code run."
            )
        return find_notebooks() | {name: folder / name / NOTEBOOK_FILE for name in edited}


def _changed_results(folder: Path, record: RunRecord) -> list[str]:
    """Models, figures and pages that are not as the run wrote them. Jupyter resaves notebooks."""
    return [
        f"{path}: it was {'edited' if (folder / path).is_file() else 'removed'} after the run."
        for path, digest in record.files.items()
        if not path.endswith((".csv", NOTEBOOK_FILE))
        and not ((folder / path).is_file() and checksum(folder / path) == digest)
    ]


def _changed_companions(record: RunRecord, rerun: RunRecord) -> list[str]:
    """Inputs that no parameter names, such as a GEO platform's annotation, that have changed."""
    changed = {
        Path(path.removeprefix(CACHED)).name
        for name, notebook in record.notebooks.items()
        for path, digest in notebook.also_read.items()
        if name in rerun.notebooks and digest not in rerun.notebooks[name].also_read.values()
    }
    return [f"The input {name} has changed: its checksum differs." for name in sorted(changed)]


def _version_notes(record: RunRecord) -> list[str]:
    changed = [
        f"{name} {record.versions[name]} (now {version})"
        for name, version in current_versions().items()
        if record.versions.get(name, version) != version
    ]
    return [f"The run used {', '.join(changed)}."] if changed else []
