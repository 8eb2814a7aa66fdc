"""A stored folder, held against its own record and against a rerun."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import UndefinedError

from ...errors import InputError, examples
from ..page.markup import render
from ..params.inputs import checksum
from ..params.plan import Plan
from ..params.schema import title_of
from ..run.execution import NOTEBOOK_FILE
from ..run.export import REPORT_FILE, findings_of, report_page
from ..run.folder import INDEX_FILE, LOCK_FILE, SPARE_RECORD
from ..run.record import RECORD_FILE, RunRecord
from . import contents
from .tolerance import Tolerance, table_difference, text_difference


@dataclass
class Verdict:
    """What was checked, what differs (nothing if the run is verified), and what else to know."""

    inputs: int = 0
    tables: int = 0
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def refuse_links(folder: Path, paths: Collection[str]) -> None:
    """Refuse a run whose own files lead out of its folder, or are pipes or devices."""
    for name in paths:
        path = Path(os.path.realpath(folder / name))
        is_special = path.exists() and not (path.is_file() or path.is_dir())
        if is_special or not path.is_relative_to(folder):
            raise InputError(f"{folder / name} is not a plain file inside the run folder.")


@dataclass(frozen=True)
class Audit:
    """Adds what it finds in ``folder`` to ``verdict``."""

    folder: Path
    tolerance: Tolerance
    verdict: Verdict

    @property
    def worded(self) -> Tolerance:
        """For numbers among words: any may be a p-value, whose magnitude always counts."""
        return Tolerance(self.tolerance.relative, 0)

    def differ(self, path: str, difference: str | None) -> None:
        if difference:
            self.verdict.differences.append(f"{path}: {difference}")

    def name_added_files(self, known: Collection[str]) -> None:
        """A folder that holds nothing ``known`` is named as a whole."""
        homes = {parent for path in known for parent in Path(path).parents}
        added = [
            name
            for home in homes
            for path in (self.folder / home).glob("*")
            if (name := (home / path.name).as_posix()) not in (*known, LOCK_FILE, SPARE_RECORD)
            and Path(name) not in homes
        ]
        if added:
            listed = examples(sorted(added), len(added))
            self.verdict.notes.append(f"Added to {self.folder.name}, and not verified: {listed}.")

    def checksums(self, digests: Mapping[str, str | None]) -> None:
        """Tables and notebooks may have been saved again, so their content decides."""
        for path, digest in digests.items():
            if not (self.folder / path).is_file():
                self.differ(path, "it was removed after the run.")
            elif digest not in (None, checksum(self.folder / path)):
                if path.endswith((".csv", NOTEBOOK_FILE)):
                    self.verdict.notes.append(f"{path} was edited after the run, or saved again.")
                else:
                    self.differ(path, "it was edited after the run.")

    def page(self, path: str, expected: str, origin: str) -> None:
        if (self.folder / path).is_file():
            stored = contents.file_text(self.folder / path)
            self.differ(path, text_difference(stored, expected, Tolerance(0, 0), origin))

    def pages(self, record: RunRecord) -> None:
        """The index and the reports must be what the record and the notebooks give."""
        try:
            self.page(INDEX_FILE, render("index.html", record=record, above=[]), RECORD_FILE)
        except UndefinedError as error:
            self.differ(RECORD_FILE, f"a field is missing ({error}).")
        stamps = []
        for name in record.notebooks:
            report = self.folder / name / REPORT_FILE
            notebook = contents.open_notebook(self.folder / name / NOTEBOOK_FILE)
            if notebook is None:
                self.differ(f"{name}/{NOTEBOOK_FILE}", "it cannot be read as a notebook.")
            elif report.is_file():
                pages = contents.file_text(report), report_page(notebook, name, record)
                stored, expected = (contents.page_text(page, stamped=False) for page in pages)
                difference = text_difference(stored, expected, Tolerance(0, 0), "its notebook")
                self.differ(f"{name}/{REPORT_FILE}", difference)
                if not difference:
                    stamps.append(len({contents.page_text(it, stamped=True) for it in pages}) == 1)
        if len(stamps) == len(record.notebooks) and not any(stamps):
            self.differ(RECORD_FILE, "no report has its study, date and versions.")

    def table(self, path: str, rerun: Path) -> None:
        self.verdict.tables += 1
        self.differ(path, table_difference(self.folder / path, rerun / path, self.tolerance))

    def files(self, record: RunRecord, rerun: RunRecord, scratch: Path) -> None:
        """Compare all but the notebooks and reports with the rerun's."""
        pages = {f"{name}/{it}" for name in record.notebooks for it in (NOTEBOOK_FILE, REPORT_FILE)}
        unconfirmed = []
        for path in sorted(record.files | rerun.files):
            if path not in record.files:
                self.differ(path, f"the rerun writes it, and {RECORD_FILE} does not list it.")
            elif path not in rerun.files:
                self.differ(path, "the rerun does not write it.")
            elif path in pages or not (self.folder / path).is_file():
                continue
            elif path.endswith(".csv"):
                self.table(path, scratch)
            else:
                stored, new = (contents.file_text(it / path) for it in (self.folder, scratch))
                difference = text_difference(stored, new, self.tolerance)
                may_vary = not _drawn_alike(record, rerun) or re.search(r"seconds</text>", new)
                if difference and path.endswith(contents.FIGURE_ENDINGS) and may_vary:
                    unconfirmed.append(path)
                else:
                    self.differ(path, difference)
        if unconfirmed:
            self.verdict.notes.append(
                "These figures show timings or come from other versions or another system, so only "
                f"their checksums were checked: {examples(unconfirmed, len(unconfirmed))}."
            )

    def notebooks(self, record: RunRecord, rerun: RunRecord, scratch: Path, plan: Plan) -> None:
        """Compare each notebook, and what the record says of it. ``plan`` has the stored values."""
        for name, entry in record.notebooks.items():
            path = f"{name}/{NOTEBOOK_FILE}"
            stored, new = (contents.open_notebook(it / path) for it in (self.folder, scratch))
            if stored is None or new is None:
                continue
            alike = _drawn_alike(record, rerun)
            results = (
                contents.results_of(notebook, _figures(run, name, home), with_images=alike)
                for notebook, run, home in [(stored, record, self.folder), (new, rerun, scratch)]
            )
            self.differ(path, text_difference(next(results), next(results), self.worded))
            if not contents.shows_arguments(stored, plan.arguments(name)):
                self.differ(path, "its parameters are not those of the rerun.")
            if entry.findings != findings_of(stored):
                self.differ(path, f"its findings are not those in {RECORD_FILE}.")
            if entry.title != title_of(contents.prose_of(stored), name):
                self.differ(path, f"its title is not that in {RECORD_FILE}.")
            if contents.prose_of(stored) != contents.prose_of(new):
                self.verdict.notes.append(f"The prose of {path} is not the packaged notebook's.")
            if contents.warnings_of(stored) != contents.warnings_of(new):
                self.verdict.notes.append(f"The warnings in {path} are not the rerun's.")

    def record(self, record: RunRecord, rerun: RunRecord) -> None:
        """Compare the fields that two honest runs share."""
        same_release = record.versions.get("genepen") == rerun.versions["genepen"]
        for (place, stored), (_, new) in zip(_facts(record), _facts(rerun), strict=True):
            if same_release or not place.endswith(("fingerprint", "edited")):
                difference = text_difference(str(stored), str(new), self.worded)
                self.differ(f"{RECORD_FILE}, {place}", difference)


def _facts(record: RunRecord) -> Iterator[tuple[str, object]]:
    yield "error", record.error
    yield "parameters", sorted(record.parameters)
    yield "fingerprint", record.fingerprint
    yield "inputs", sorted((it.parameter, it.name, it.size, it.sha256) for it in record.inputs)
    for name, entry in record.notebooks.items():
        for fact in ("status", "findings", "edited", "fingerprint"):
            yield f"{name}.{fact}", getattr(entry, fact)
        named = {item.sha256 for item in record.inputs}  # An input may also be read through a link.
        yield f"{name}.also_read", sorted(set(entry.also_read.values()) - named)


def _drawn_alike(record: RunRecord, rerun: RunRecord) -> bool:
    return (record.versions, record.system) == (rerun.versions, rerun.system)


def _figures(record: RunRecord, name: str, folder: Path) -> list[Path]:
    paths = (folder / name / path for path in record.notebooks[name].files)
    return [path for path in paths if path.suffix == ".svg" and path.is_file()]
