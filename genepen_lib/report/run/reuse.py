"""Which of a folder's reports a new run would only make again."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path

from ..params.inputs import checksum, is_input, recorded_file
from ..params.plan import Plan
from ..params.schema import SIGNATURE
from ..params.signature import uses_signature
from .record import RunRecord, current_versions


def reuse_key(plan: Plan, name: str, folder: Path) -> str:
    """A digest of all that a report is made from, but for files that no parameter names."""
    facts = [plan.fingerprint(name), plan.notebooks[name].text, _library_digest()]
    if _needs_signature(plan, name):
        facts.append(reuse_key(plan, SIGNATURE, folder))
    shown = plan.arguments(name, folder / name)
    return sha256(json.dumps([facts, shown, current_versions()]).encode()).hexdigest()


def unchanged(plan: Plan, earlier: RunRecord | None, folder: Path) -> list[str]:
    """The notebooks whose files in ``folder`` are whole, and were made from the same things."""
    names = []
    for name in plan.notebooks:
        entry = earlier.notebooks.get(name) if earlier else None
        if not entry or entry.status != "complete":
            continue
        files = {folder / name / path: digest for path, digest in entry.files.items()}
        files |= {recorded_file(it, folder): digest for it, digest in entry.also_read.items()}
        if entry.reuse_key == reuse_key(plan, name, folder) and all(
            is_input(path) and checksum(path) == digest for path, digest in files.items()
        ):
            names.append(name)
    return names


def reusable(plan: Plan, earlier: RunRecord | None, folder: Path) -> list[str]:
    """Those ``unchanged`` that hold no code of the user's, which might read anything."""
    edited = {name for name, it in earlier.notebooks.items() if it.edited} if earlier else set()
    return [
        name
        for name in unchanged(plan, earlier, folder)
        if name not in edited and not (SIGNATURE in edited and _needs_signature(plan, name))
    ]


def _needs_signature(plan: Plan, name: str) -> bool:
    return uses_signature(plan.notebooks[name], plan.sections[name])


@cache
def _library_digest() -> str:
    files = sorted(Path(__file__).parents[2].rglob("[!.]*"))
    sources = [it for it in files if it.is_file() and "__pycache__" not in it.parts]
    return sha256(b"".join(it.read_bytes() for it in sources)).hexdigest()
