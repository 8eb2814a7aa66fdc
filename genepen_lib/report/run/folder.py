"""The run folder, changed so that no failure can damage the results already in it.

A run works in the subfolder ``unfinished``, and its files move up when it has ended. Nothing is
removed but that subfolder and the files that the earlier run's record lists.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...data.io.writing import write_text
from ...errors import InputError, examples
from ..params.inputs import checksum
from .record import INDEX_FILE, PARAMS_FILE, RECORD_FILE, Record, RunRecord, read_record
from .stopping import RunFailed, deferring_stops

UNFINISHED = "unfinished"
LOCK_FILE, SPARE_RECORD = ".lock", ".failed.json"


@contextmanager
def claim(folder: Path, kind: type[Record]) -> Iterator[None]:
    """Hold a folder that is new, empty or one of our own ``kind``, against other runs."""
    found = read_record(folder) or read_record(folder / UNFINISHED)
    if found and not isinstance(found, kind):
        raise InputError(f"{folder} holds a {found.format}. Choose another folder with -o.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. Choose another with -o.")
    if not found:
        _require_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK_FILE).acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"Another run is writing to {folder}. Wait, or use -o.") from error
    with lock:
        publish_if_due(folder)  # The last run may have been killed while its files moved up.
        yield


def _require_empty(folder: Path) -> None:
    entries = [
        path.name
        for path in sorted(folder.glob("[!.]*"))
        if path.name != UNFINISHED or path.is_file() or any(path.glob("[!.]*"))
    ]
    if entries:
        raise InputError(
            f"{folder} is not a genepen run and holds {examples(entries)}, so it was left alone. "
            "Choose a new or empty folder with -o."
        )


@contextmanager
def never_left_running(record: Record, folder: Path, home: Path) -> Iterator[None]:
    """See that the record in ``home`` ends as failed if the block cannot write its end.

    A failed record is kept ready in ``folder``, because renaming a file needs no free space.
    """
    spare, cause = folder / SPARE_RECORD, "The run's files could not be written"
    failed = record.model_copy(update={"status": "failed", "error": f"{cause}. Is the disk full?"})
    try:
        failed.write(folder, SPARE_RECORD)
        yield
    except OSError as error:
        raise RunFailed(f"{cause}: {error}") from error
    finally:
        if spare.exists() and (left := read_record(home)) and left.status == "running":
            spare.replace(home / RECORD_FILE)
        spare.unlink(missing_ok=True)


def write_ending(record: Record, index_page: str, home: Path) -> None:
    """Write the index, and then the record that vouches for it."""
    write_text(index_page, home / INDEX_FILE)
    record.index_sha256 = checksum(home / INDEX_FILE)
    record.write(home)


def results_in(folder: Path) -> RunRecord | None:
    """The record of the run in ``folder``, if any of its notebooks ran to the end."""
    record = read_record(folder)
    if not isinstance(record, RunRecord):
        return None
    return record if record.complete else None


def begin(folder: Path, record: RunRecord) -> Path:
    """The subfolder to work in, cleared of any earlier attempt."""
    work = folder / UNFINISHED
    if not read_record(work):
        _require_empty(work)
    work.mkdir(exist_ok=True)
    record.write(work)
    for path in work.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != RECORD_FILE:
            path.unlink()
    return work


def due_record(folder: Path) -> RunRecord | None:
    """The attempt that is due to move up: one that succeeded, or failed with nothing to damage."""
    new = read_record(folder / UNFINISHED)
    if not isinstance(new, RunRecord) or new.status == "running":
        return None
    return None if new.status == "failed" and results_in(folder) else new


def publish_if_due(folder: Path) -> bool:
    """Move the attempt up if it is due, and tell whether it was.

    Every step can be repeated and the record moves last, so a later call finishes the job.
    """
    work, new, old = folder / UNFINISHED, due_record(folder), read_record(folder)
    if new is None:
        return False
    with deferring_stops():
        for path in new.files:  # First, because only this step needs free space.
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
        needed = {parent for path in new.files for parent in Path(path).parents}
        if isinstance(old, RunRecord):
            for path in old.files.keys() - new.files.keys():
                (folder / path).unlink(missing_ok=True)
                for parent in Path(path).parents[:-1]:
                    if parent not in needed:
                        with suppress(OSError):
                            (folder / parent).rmdir()
        for path in (*new.files, PARAMS_FILE, INDEX_FILE, RECORD_FILE):
            if (work / path).is_file():
                (work / path).replace(folder / path)
        shutil.rmtree(work)
    return True
