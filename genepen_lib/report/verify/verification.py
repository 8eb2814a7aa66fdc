"""A finished run, done again from its own folder and compared."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ...data.io.downloads import resolve
from ...errors import InputError, examples
from ..params.checking import Checker
from ..params.inputs import replace_inputs
from ..params.plan import Plan, make_plan
from ..params.schema import find_notebooks
from ..params.sweep_plan import part_name
from ..params.yaml_text import format_yaml, parse_yaml, read_parameter_file
from ..run.folder import UNFINISHED, due_record
from ..run.record import (
    INDEX_FILE,
    NOTEBOOK_FILE,
    PARAMS_FILE,
    RECORD_FILE,
    RunRecord,
    SweepRecord,
    read_record,
)
from ..run.runner import run_plan, say
from ..run.stopping import RunFailed
from ..run.sweep import summary_page
from .audit import Audit, refuse_links
from .recorded_inputs import locate, readable_files
from .rerun import compare_with_rerun
from .tolerance import Tolerance


@dataclass(frozen=True)
class Verifier:
    """Verifies run folders, which it only reads.

    Attributes
    ----------
    inputs : a folder to search, at any depth, for inputs that have moved.
    trust_notebooks : whether to run edited notebooks, whose code comes from the run folder.
    workers, scheduler : where the rerun's tasks go; the folder's own settings are not used.
    """

    tolerance: Tolerance
    inputs: Path | None = None
    trust_notebooks: bool = False
    workers: int = -1
    scheduler: str | None = None

    def verify(self, folder: Path) -> Audit:
        folder = folder.resolve()
        refuse_links(folder, [RECORD_FILE, f"{UNFINISHED}/{RECORD_FILE}"])
        record = read_record(folder) or read_record(folder / UNFINISHED)
        if record is None:
            raise InputError(f"{folder} is not a run folder: it has no run.json of genepen's.")
        if record.status != "complete" or due_record(folder):
            raise InputError(f"The run in {folder} did not finish, so it cannot be verified.")
        audit = Audit(folder, self.tolerance)
        audit.checksums({INDEX_FILE: record.index_sha256})
        if isinstance(record, SweepRecord):
            self._verify_sweep(record, audit)
        else:
            self._verify_run(record, audit)
        return audit

    def _verify_sweep(self, record: SweepRecord, audit: Audit) -> None:
        folder = audit.folder
        for position, (name, entry) in enumerate(record.parts.items(), start=1):
            say(f"Part {position} of {len(record.parts)}: {name}")
            refuse_links(folder, [name, f"{name}/{RECORD_FILE}"])
            run = read_record(folder / name)
            if not (isinstance(run, RunRecord) and run.study == name == part_name(entry.settings)):
                raise InputError(f"{folder / name} is not the part that {RECORD_FILE} describes.")
            if entry.status != "complete" or entry.error or record.error:
                audit.differ(RECORD_FILE, f"it calls the sweep complete, but not so {name}.")
            part = self.verify(folder / name)
            audit.inputs += part.inputs
            audit.tables += part.tables
            audit.differences += [f"{name}: {difference}" for difference in part.differences]
            audit.notes += [note for note in part.notes if note not in audit.notes]
            audit.release = audit.release or part.release
            audit.altered |= part.altered
        with TemporaryDirectory() as scratch:
            try:
                audit.index(summary_page(record, folder, Path(scratch)), "the parts' record")
            except (OSError, ValueError):
                audit.differ(INDEX_FILE, "the parts' summary tables cannot be read.")
            tables = sorted(path.name for path in Path(scratch).iterdir())
            audit.checksums(dict.fromkeys(tables))
            for table in tables:
                audit.table(table, Path(scratch))
        audit.name_added_files([*tables, *record.parts])

    def _verify_run(self, record: RunRecord, audit: Audit) -> None:
        folder = audit.folder
        audit.versions(record.versions)
        files = {PARAMS_FILE: record.params_sha256, **dict.fromkeys(record.pages), **record.files}
        audit.checksums(files)
        audit.name_added_files(files)
        plan = self._recorded_plan(record, folder)
        audit.pages(record, plan)

        inputs, places = {item.path: item for item in reversed(record.inputs)}, {}
        audit.inputs = len(inputs)
        for path, item in inputs.items():
            try:
                places[path] = locate(item, folder, self.inputs)
            except InputError as problem:
                audit.differences.append(str(problem))
                audit.altered = True
        if len(places) < len(inputs):
            return

        for values in (plan.shared, plan.sections):
            values |= replace_inputs(values, lambda it: replace(it, source=places[str(it.source)]))
        scratch = Path(mkdtemp(prefix="genepen-verify-"))
        readable = readable_files(record, [*map(resolve, places.values())], scratch)
        try:
            rerun = run_plan(plan, scratch, readable=readable)
        except RunFailed as failure:
            audit.differences.append(f"The rerun failed: {failure}")
        else:
            compare_with_rerun(audit, record, rerun, scratch)
        if audit.differences:
            audit.notes.append(f"The rerun is kept in {scratch}")
        else:
            shutil.rmtree(scratch)

    def _recorded_plan(self, record: RunRecord, folder: Path) -> Plan:
        """The recorded run, with its paths as they are written. No input is opened."""
        document = read_parameter_file(folder / PARAMS_FILE)
        recorded = parse_yaml(format_yaml(record.document), RECORD_FILE)
        if differing := [it for it in document | recorded if document.get(it) != recorded.get(it)]:
            raise InputError(
                f"{PARAMS_FILE} and {RECORD_FILE} in {folder} disagree on {examples(differing)}: "
                "one was edited after the run. No input was read."
            )
        edited = [name for name, notebook in record.notebooks.items() if notebook.edited]
        if edited and not self.trust_notebooks:
            raise InputError(
                f"This run used notebooks with code of its author's own: {examples(edited)}. "
                f"Read each {NOTEBOOK_FILE}, then add --trust-notebooks to let that code run."
            )
        plan = make_plan(
            record.study,
            recorded | {"workers": self.workers, "scheduler": self.scheduler},
            Checker(None),
            find_notebooks() | {name: folder / name / NOTEBOOK_FILE for name in edited},
            only=list(record.notebooks),
        )
        if {item.source for item in plan.inputs} != {item.path for item in record.inputs}:
            raise InputError(f"The inputs in {folder / RECORD_FILE} are not its parameters' files.")
        return plan
