"""A finished run, done again from its own folder and compared."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from ...data.io.downloads import resolve
from ...errors import InputError, examples
from ..params.checking import Checker
from ..params.plan import Plan, make_plan
from ..params.schema import find_notebooks
from ..params.sweep_plan import part_name
from ..params.yaml_text import format_yaml, parse_yaml, read_parameter_file
from ..run.execution import NOTEBOOK_FILE
from ..run.export import REPORT_FILE
from ..run.folder import INDEX_FILE, PARAMS_FILE, UNFINISHED, due_record
from ..run.record import RECORD_FILE, RunRecord, SweepRecord, current_versions, read_record
from ..run.runner import run_plan, say
from ..run.stopping import RunFailed
from ..run.sweep import summary_page
from .audit import Audit, Verdict, refuse_links
from .recorded_inputs import locate, readable_files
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

    tolerance: Tolerance = field(default_factory=Tolerance)
    inputs: Path | None = None
    trust_notebooks: bool = False
    workers: int = -1
    scheduler: str | None = None

    def verify(self, folder: Path) -> Verdict:
        folder = folder.resolve()
        refuse_links(folder, [RECORD_FILE, f"{UNFINISHED}/{RECORD_FILE}", INDEX_FILE, PARAMS_FILE])
        record = read_record(folder) or read_record(folder / UNFINISHED)
        if record is None:
            raise InputError(f"{folder} is not a run folder: it has no run.json of genepen's.")
        if record.status != "complete" or due_record(folder):
            raise InputError(f"The run in {folder} did not finish, so it cannot be verified.")
        audit = Audit(folder, self.tolerance, Verdict())
        audit.checksums({INDEX_FILE: record.index_sha256})
        if isinstance(record, SweepRecord):
            self._verify_sweep(record, audit)
        else:
            audit.verdict.notes += _version_notes(record)
            self._verify_run(record, audit)
        return audit.verdict

    def _verify_sweep(self, record: SweepRecord, audit: Audit) -> None:
        folder, whole = audit.folder, audit.verdict
        refuse_links(folder, record.parts)
        for position, (name, entry) in enumerate(record.parts.items(), start=1):
            say(f"Part {position} of {len(record.parts)}: {name}")
            refuse_links(folder, [f"{name}/{RECORD_FILE}"])
            run = read_record(folder / name)
            if not (isinstance(run, RunRecord) and run.study == name == part_name(entry.settings)):
                raise InputError(f"{folder / name} is not the part that {RECORD_FILE} describes.")
            if entry.status != "complete" or entry.error or record.error:
                audit.differ(RECORD_FILE, f"it calls the sweep complete, but not so {name}.")
            part = self.verify(folder / name)
            whole.inputs += part.inputs
            whole.tables += part.tables
            whole.differences += [f"{name}: {difference}" for difference in part.differences]
            whole.notes += [note for note in part.notes if note not in whole.notes]
        if whole.differences:
            return
        with TemporaryDirectory() as scratch:
            audit.page(INDEX_FILE, summary_page(record, folder, Path(scratch)), "the parts' record")
            tables = sorted(path.name for path in Path(scratch).iterdir())
            refuse_links(folder, tables)
            audit.checksums(dict.fromkeys(tables))
            for table in tables:
                if (folder / table).is_file():
                    audit.table(table, Path(scratch))
        audit.name_added_files([RECORD_FILE, INDEX_FILE, *tables, *record.parts])

    def _verify_run(self, record: RunRecord, audit: Audit) -> None:
        folder, verdict = audit.folder, audit.verdict
        pages = [f"{name}/{it}" for name in record.notebooks for it in (NOTEBOOK_FILE, REPORT_FILE)]
        refuse_links(folder, [*record.files, *pages])
        audit.checksums({PARAMS_FILE: record.params_sha256, **record.files})
        audit.name_added_files([RECORD_FILE, INDEX_FILE, PARAMS_FILE, *record.files])
        audit.pages(record)

        stored = self._plan(record, folder, {item.path: item.path for item in record.inputs})
        named = {(item.parameter, item.source) for item in stored.inputs}
        if named != {(item.parameter, item.path) for item in record.inputs}:
            raise InputError(f"The inputs in {folder / RECORD_FILE} are not its parameters' files.")
        inputs, places = {item.path: item for item in reversed(record.inputs)}, {}
        verdict.inputs = len(inputs)
        for path, item in inputs.items():
            try:
                places[path] = locate(item, folder, self.inputs)
            except InputError as problem:
                verdict.differences.append(str(problem))
        if len(places) < len(inputs):
            return

        scratch = Path(mkdtemp(prefix="genepen-verify-"))
        readable = readable_files(record, [*map(resolve, places.values())], scratch)
        try:
            rerun = run_plan(self._plan(record, folder, places), scratch, readable=readable)
        except RunFailed as failure:
            verdict.differences.append(f"The rerun failed: {failure}")
        else:
            audit.files(record, rerun, scratch)
            audit.notebooks(record, rerun, scratch, stored)
            audit.record(record, rerun)
        if verdict.differences:
            verdict.notes.append(f"The rerun is kept in {scratch}")
        else:
            shutil.rmtree(scratch)

    def _plan(self, record: RunRecord, folder: Path, places: dict[str, Any]) -> Plan:
        """The recorded run, with its inputs at ``places``. No input is opened."""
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
        return make_plan(
            record.study,
            recorded | {"workers": self.workers, "scheduler": self.scheduler},
            Checker(folder, recorded=places),
            find_notebooks() | {name: folder / name / NOTEBOOK_FILE for name in edited},
            only=list(record.notebooks),
        )


def _version_notes(record: RunRecord) -> list[str]:
    changed = {
        name: f"{name} {record.versions[name]} (now {version})"
        for name, version in current_versions().items()
        if record.versions.get(name, version) != version
    }
    notes = [f"The run used {', '.join(changed.values())}."] if changed else []
    if "genepen" in changed:
        notes.append(
            "Another release may give other tables and wording, so such a difference is no sign "
            f"of an edit. Only genepen {record.versions['genepen']} can confirm those results."
        )
    return notes
