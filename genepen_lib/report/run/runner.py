"""A checked plan, carried out into a run folder."""

import os
import re
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...data.io.downloads import content_size
from ...data.io.writing import write_text
from ...errors import InputError, examples
from ..params.inputs import checksum, is_input, recorded_path, replace_inputs, without_home
from ..params.plan import Plan
from ..params.schema import SIGNATURE, find_notebooks, read_notebook
from ..params.signature import uses_signature
from ..params.yaml_text import format_yaml
from .attachments import attach
from .export import findings_of, report_page, with_bar
from .folder import (
    UNFINISHED,
    begin,
    claim,
    never_left_running,
    publish_if_due,
    results_in,
    write_ending,
)
from .front_page import front_page
from .kernel import Kernel
from .record import (
    NOTEBOOK_FILE,
    PARAMS_FILE,
    REPORT_FILE,
    InputRecord,
    NotebookRecord,
    RunRecord,
    now,
)
from .reuse import reusable, reuse_key
from .stopping import RunFailed, deferring_stops


def say(text: str) -> None:
    """Show progress."""
    print(text, file=sys.stderr, flush=True)


def shown(path: Path) -> Path:
    """A path from the working folder, if it lies below it."""
    return Path(os.path.relpath(path)) if path.is_relative_to(Path.cwd()) else path


def run_plan(
    plan: Plan,
    folder: Path,
    keep_others: bool = False,
    readable: dict[str, Any] | None = None,
    fresh: bool = False,
) -> RunRecord:
    """Run the notebooks into ``folder``, in place of an earlier run once all have succeeded.

    With ``keep_others``, the earlier run's other notebooks stay part of the folder.
    A report that would come out the same is reused, unless ``fresh``.
    ``readable`` confines the package's readers to the files that it lists.
    """
    folder = folder.resolve()
    with claim(folder, RunRecord):
        record, earlier = _new_record(plan, folder), results_in(folder)
        if earlier and keep_others:
            _keep_other_notebooks(record, earlier, folder)
        _refuse_replacing_inputs(plan, record, earlier, folder)
        with never_left_running(record, folder, folder / UNFINISHED):
            names = [] if fresh else reusable(plan, earlier, folder)
            reused = {name: earlier.notebooks[name] for name in names} if earlier else {}
            _attempt(plan, record, folder, reused, readable)
    return record


def _attempt(
    plan: Plan,
    record: RunRecord,
    folder: Path,
    reused: dict[str, NotebookRecord],
    readable: dict[str, Any] | None,
) -> None:
    work = begin(folder, record)
    heading = "# Every value of this run. Paths start at the run folder.\n"
    write_text(heading + format_yaml(record.document), work / PARAMS_FILE)
    record.params_sha256 = checksum(work / PARAMS_FILE)
    try:
        _make_reports(plan, record, work, reused, readable)
        for item, recorded in zip(plan.inputs, record.inputs, strict=False):  # Kept ones follow.
            if checksum(item.file()) != recorded.sha256:
                raise InputError(f"{item.source} changed during the run.")
    except (Exception, KeyboardInterrupt) as error:
        message = _end_in_failure(record, folder, error)
        if isinstance(error, KeyboardInterrupt):
            error.args = (message,)
        elif isinstance(error, RunFailed | InputError | OSError):
            raise RunFailed(message) from error
        raise
    record.status = "complete"
    _end(record, folder)


def _make_reports(
    plan: Plan,
    record: RunRecord,
    work: Path,
    reused: dict[str, NotebookRecord],
    readable: dict[str, Any] | None,
) -> None:
    """Each kernel starts one turn early, so that it is ready when its notebook is due."""
    due = [name for name in plan.notebooks if name not in reused]
    with ExitStack() as stack:
        kernels = (
            stack.enter_context(Kernel(work / name, readable, not record.notebooks[name].edited))
            for name in due
        )
        ready = next(kernels, None)
        for position, name in enumerate(plan.notebooks, start=1):
            say(f"[{position}/{len(plan.notebooks)}] {name}")
            if name in reused:
                _reuse_report(name, reused[name], record, work)
            elif ready:
                kernel, ready = ready, next(kernels, None)
                _run_notebook(plan, name, record, kernel)


def _reuse_report(name: str, entry: NotebookRecord, record: RunRecord, work: Path) -> None:
    import nbformat

    for path in entry.files:
        (work / name / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(work.parent / name / path, work / name / path)
    record.notebooks[name] = entry.model_copy(deep=True)
    _write_page(nbformat.read(work / name / NOTEBOOK_FILE, as_version=4), name, record, work / name)
    record.notebooks[name].files[REPORT_FILE] = checksum(work / name / REPORT_FILE)
    say("  Reused: nothing that it depends on has changed")


def _write_page(notebook: Any, name: str, record: RunRecord, output: Path) -> None:
    write_text(attach(report_page(notebook, name, record), output), output / REPORT_FILE)


def _new_record(plan: Plan, folder: Path) -> RunRecord:
    portable = replace_inputs([plan.shared, plan.sections], lambda item: item.seen_from(folder))
    packaged = find_notebooks()
    return RunRecord(
        study=plan.study,
        parameters=portable[0],
        fingerprint=plan.fingerprint(),
        inputs=[
            InputRecord(
                parameter=item.parameter,
                name=item.file().name,
                path=item.seen_from(folder),
                original_path=without_home(item.source) if isinstance(item.source, Path) else None,
                sha256=checksum(item.file()),
                size=content_size(item.file()),
            )
            for item in plan.inputs
        ],
        notebooks={
            name: NotebookRecord(
                title=notebook.title,
                parameters=portable[1][name],
                edited=name not in packaged
                or read_notebook(packaged[name]).code_sha256 != notebook.code_sha256,
                fingerprint=plan.fingerprint(name),
                reuse_key=reuse_key(plan, name, folder),
            )
            for name, notebook in plan.notebooks.items()
        },
    )


def _keep_other_notebooks(record: RunRecord, earlier: RunRecord, folder: Path) -> None:
    kept = {
        name: notebook
        for name, notebook in earlier.notebooks.items()
        if name not in record.notebooks and notebook.status == "complete"
    }
    if kept and (
        earlier.fingerprint != record.fingerprint
        or earlier.versions["genepen"] != record.versions["genepen"]
    ):
        raise InputError(
            f"{shown(folder)} holds {examples(kept)} from another seed, other data or another "
            "version of genepen. Run all notebooks, or choose another folder with -o."
        )
    before, after = (it.notebooks.get(SIGNATURE) for it in (earlier, record))
    if before and after and before.fingerprint != after.fingerprint:
        packaged = find_notebooks()
        if stale := [
            name
            for name, it in kept.items()
            if name in packaged and uses_signature(read_notebook(packaged[name]), it.parameters)
        ]:
            raise InputError(
                f"{shown(folder)} holds {examples(stale)} about another signature. Run them too, "
                "or choose another folder with -o."
            )
    merged = kept | record.notebooks
    record.notebooks = {
        name: merged[name] for name in [SIGNATURE, *earlier.notebooks, *merged] if name in merged
    }
    record.inputs += [item for item in earlier.inputs if item.parameter.split(".")[0] in kept]


def _refuse_replacing_inputs(
    plan: Plan, record: RunRecord, earlier: RunRecord | None, folder: Path
) -> None:
    replaced = earlier.files.keys() - record.files.keys() if earlier else set()
    for item in plan.inputs:
        path = item.seen_from(folder)
        if path in replaced or path.startswith(f"{UNFINISHED}/"):
            raise InputError(
                f"{item.parameter} reads {path} in {shown(folder)}, which this run would replace. "
                "Run just the notebook that reads it with --only, or choose another folder with -o."
            )


def _run_notebook(plan: Plan, name: str, record: RunRecord, kernel: Kernel) -> None:
    entry, output, start = record.notebooks[name], kernel.folder, time.monotonic()
    work = output.parent
    from .execution import execute  # Slow to import, so not before the kernel is on its way

    entry.status = "running"
    record.write(work)
    try:
        notebook, opened = execute(
            plan.notebooks[name].text,
            plan.arguments(name),
            plan.arguments(name, work.parent / name),
            kernel,
            lambda step: say(f"  {step}"),
        )
        _write_page(notebook, name, record, output)
        named = {item.file().absolute() for item in plan.inputs}
        entry.also_read = {
            recorded_path(path, work.parent): checksum(path)
            for path in opened
            if path not in named and is_input(path) and not path.is_relative_to(work)
        }
        (entry.findings, entry.answers), entry.status = findings_of(notebook), "complete"
    except RunFailed as failure:
        _explain_stale_copy(plan.notebooks[name].path, failure)
        raise
    finally:
        entry.seconds = round(time.monotonic() - start, 1)
        files = sorted(path for path in output.rglob("*") if path.is_file())
        entry.files = {path.relative_to(output).as_posix(): checksum(path) for path in files}
    say(f"  Done in {entry.seconds:.0f} s")


def _explain_stale_copy(path: Path, failure: RunFailed) -> None:
    """Say what to do if a copy of a packaged notebook wants a name that the package lacks."""
    missing = re.match(
        r"(Import|ModuleNotFound|Attribute)Error: (.*?'genepen_lib.*?)( \(|$)", str(failure)
    )
    if missing and find_notebooks().get(path.stem, path) != path:
        raise RunFailed(
            f"{shown(path)} is a copy that does not fit this release ({missing[2]}): delete it to "
            "use the packaged notebook, or delete it and copy anew with 'genepen init --notebooks'."
        ) from failure


def _end_in_failure(record: RunRecord, folder: Path, error: BaseException) -> str:
    """Mark the run as failed, and return the message for the user."""
    stopped = next((name for name, it in record.notebooks.items() if it.status == "running"), None)
    record.status, record.error = "failed", str(error) or "Interrupted."
    if stopped:
        record.notebooks[stopped].status = "failed"
        record.error = f"{stopped} stopped. {record.error}"
    published = _end(record, folder)
    place = shown(folder if published else folder / UNFINISHED)
    lines = [record.error]
    if stopped:
        lines.append(f"The notebook, as far as it ran: {place / stopped / NOTEBOOK_FILE}")
    if not published:
        lines.append(f"The earlier results in {shown(folder)} are unchanged.")
    return "\n".join(lines)


def _end(record: RunRecord, folder: Path) -> bool:
    work = folder / UNFINISHED
    with deferring_stops():
        record.finished = now()
        # Reports kept from an earlier run stay in ``folder``, one above a failed attempt.
        places = {name: work if (work / name).exists() else folder for name in record.complete}
        above = [name for name in places if record.error and places[name] == folder]
        homes = {name: "../" * (name in above) + name for name in places}
        for name in places.keys() - above:
            _link_report(record, name, homes, places[name], work)
        write_ending(
            record, front_page(record, places.get(SIGNATURE, work) / SIGNATURE, homes), work
        )
        return publish_if_due(folder)


def _link_report(
    record: RunRecord, name: str, homes: dict[str, str], place: Path, work: Path
) -> None:
    """Give a report the bar of all reports. A page that was edited since its run is left alone."""
    files, page = record.notebooks[name].files, place / name / REPORT_FILE
    if page.is_file() and checksum(page) == files.get(REPORT_FILE):
        linked = work / name / REPORT_FILE
        linked.parent.mkdir(exist_ok=True)
        write_text(with_bar(page.read_bytes().decode(), name, homes), linked)
        files[REPORT_FILE] = checksum(linked)
