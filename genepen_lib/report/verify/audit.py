"""A stored folder, held against its own record."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import UndefinedError

from ...errors import InputError, examples
from ..params.inputs import checksum
from ..params.plan import Plan
from ..params.schema import SIGNATURE, title_of
from ..run.attachments import detach
from ..run.export import findings_of, report_page, with_bar
from ..run.folder import LOCK_FILE, SPARE_RECORD
from ..run.front_page import front_page
from ..run.record import (
    INDEX_FILE,
    NOTEBOOK_FILE,
    RECORD_FILE,
    REPORT_FILE,
    RunRecord,
    current_versions,
)
from .contents import STAMP, file_text, open_notebook, page_text, prose_of, shows_arguments
from .tolerance import Tolerance, table_difference, text_difference

EXACT = Tolerance(0, 0)


def refuse_links(folder: Path, paths: Collection[str]) -> None:
    """Refuse a run whose own files lead out of its folder, or are pipes or devices."""
    for name in paths:
        path = Path(os.path.realpath(folder / name))
        is_special = path.exists() and not (path.is_file() or path.is_dir())
        if is_special or not path.is_relative_to(folder):
            raise InputError(f"{folder / name} is not a plain file inside the run folder.")


@dataclass
class Audit:
    """What was checked in a folder, what differs (nothing if it is verified), and other notes."""

    folder: Path
    tolerance: Tolerance
    inputs: int = 0
    tables: int = 0
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    release: str | None = None  # The release that made the run, if it is another
    altered: bool = False  # Whether a file or an input lacks its checksum

    @property
    def conclusion(self) -> str:
        if not self.differences:
            return (
                f"Verified. Inputs unchanged: {self.inputs}. "
                f"Tables equal to the rerun's: {self.tables} ({self.tolerance}). "
                "The pages, notebooks, other files and record agree."
            )
        if self.release and not self.altered:
            return (
                f"has its checksums, but comes from genepen {self.release}. Another release "
                "may give other tables and wording, so only that one can confirm the results."
            )
        return f"is not verified ({self.tolerance})." if self.tables else "is not verified."

    def differ(self, path: str, difference: str | None) -> None:
        if difference:
            self.differences.append(f"{path}: {difference}")

    def versions(self, recorded: dict[str, str]) -> None:
        now, then = current_versions(), current_versions() | recorded
        if changed := [f"{it} {then[it]} (now {now[it]})" for it in now if then[it] != now[it]]:
            self.notes.append(f"The run used {', '.join(changed)}.")
        if then["genepen"] != now["genepen"]:
            self.release = then["genepen"]

    def checksums(self, digests: Mapping[str, str | None]) -> None:
        """Tables and notebooks may have been saved again, so their content decides."""
        refuse_links(self.folder, digests)
        for path, digest in digests.items():
            if not (self.folder / path).is_file():
                self.differ(path, "it was removed after the run.")
            elif digest in (None, checksum(self.folder / path)):
                continue
            elif path.endswith((".csv", NOTEBOOK_FILE)):
                self.notes.append(f"{path} was edited after the run, or saved again.")
            else:
                self.differ(path, "it was edited after the run.")
            self.altered = True

    def name_added_files(self, listed: Collection[str]) -> None:
        """A folder that holds nothing ``listed`` is named as a whole."""
        known = {*map(Path, (*listed, RECORD_FILE, INDEX_FILE, LOCK_FILE, SPARE_RECORD))}
        homes = {parent for path in known for parent in path.parents}
        found = {home / path.name for home in homes for path in (self.folder / home).glob("*")}
        if added := sorted(path.as_posix() for path in found - known - homes):
            names = examples(added, len(added))
            self.notes.append(f"Added to {self.folder.name}, and not verified: {names}.")

    def table(self, path: str, rerun: Path) -> None:
        if (self.folder / path).is_file():
            self.tables += 1
            self.differ(path, table_difference(self.folder / path, rerun / path, self.tolerance))

    def index(self, expected: str, origin: str) -> None:
        if (path := self.folder / INDEX_FILE).is_file():
            self.differ(INDEX_FILE, text_difference(file_text(path), expected, EXACT, origin))

    def pages(self, record: RunRecord, plan: Plan) -> None:
        """The index, the notebooks and their reports must say what the record says."""
        homes = {name: name for name in record.complete}
        try:
            self.index(front_page(record, self.folder / SIGNATURE, homes), RECORD_FILE)
        except UndefinedError as error:
            self.differ(RECORD_FILE, f"a field is missing ({error}).")
        stamped_otherwise = 0
        for name, entry in record.notebooks.items():
            path, report = f"{name}/{NOTEBOOK_FILE}", f"{name}/{REPORT_FILE}"
            if (notebook := open_notebook(self.folder / path)) is None:
                self.differ(path, "it cannot be read as a notebook.")
                continue
            if not shows_arguments(notebook, plan.arguments(name)):
                self.differ(path, "its parameters are not those of the rerun.")
            if (entry.findings, entry.answers) != findings_of(notebook):
                self.differ(path, f"its findings are not those in {RECORD_FILE}.")
            if entry.title != title_of(prose_of(notebook), name):
                self.differ(path, f"its title is not that in {RECORD_FILE}.")
            if (self.folder / report).is_file():
                stored, attached = detach(page_text(file_text(self.folder / report)))
                for file, content in attached:
                    self._attachment(report, f"{name}/{file}", content, record)
                expected = page_text(with_bar(report_page(notebook, name, record), name, homes))
                found = text_difference(STAMP.sub("", stored), STAMP.sub("", expected), EXACT, path)
                self.differ(report, found)
                stamped_otherwise += stored != expected and not found
        if stamped_otherwise == len(record.notebooks):
            self.differ(RECORD_FILE, "no report has its study, date and versions.")

    def _attachment(self, report: str, path: str, content: bytes, record: RunRecord) -> None:
        """A file in a page must be that of the folder, where a table may have been saved again."""
        file = self.folder / path
        if path in record.files and (not file.is_file() or file.read_bytes() == content):
            return
        if path in record.files and file.suffix == ".csv":
            with TemporaryDirectory() as scratch:
                (copy := Path(scratch, file.name)).write_bytes(content)
                if not table_difference(copy, file, self.tolerance):
                    return
        self.differ(report, f"its copy of {path} is not the folder's.")
