"""A stored folder, held against its rerun."""

from pathlib import Path

from ...errors import examples
from ..run.record import NOTEBOOK_FILE, RECORD_FILE, RunRecord
from .audit import Audit
from .contents import FIGURE_ENDINGS, file_text, open_notebook, prose_of, results_of, warnings_of
from .tolerance import Tolerance, text_difference


def compare_with_rerun(audit: Audit, record: RunRecord, rerun: RunRecord, scratch: Path) -> None:
    """Compare the files, the notebooks, and the fields of the record that two honest runs share."""
    drawn_alike = (record.versions, record.system) == (rerun.versions, rerun.system)
    _compare_files(audit, record, rerun, scratch, drawn_alike)
    # Among words any number may be a p-value, whose magnitude always counts.
    worded = Tolerance(audit.tolerance.relative, 0)
    for name, entry in record.notebooks.items():
        path = f"{name}/{NOTEBOOK_FILE}"
        stored, new = open_notebook(audit.folder / path), open_notebook(scratch / path)
        if stored and new:
            has = results_of(stored, audit.folder / name, entry.files, drawn_alike)
            gives = results_of(new, scratch / name, rerun.notebooks[name].files, drawn_alike)
            audit.differ(path, text_difference(has, gives, worded))
            if prose_of(stored) != prose_of(new):
                audit.notes.append(f"The prose of {path} is not the packaged notebook's.")
            if warnings_of(stored) != warnings_of(new):
                audit.notes.append(f"The warnings in {path} are not the rerun's.")
    facts = _facts(rerun)
    for place, fact in _facts(record).items():
        if not (audit.release and place.endswith(("fingerprint", "edited"))):
            audit.differ(f"{RECORD_FILE}, {place}", text_difference(fact, facts[place], worded))


def _compare_files(
    audit: Audit, record: RunRecord, rerun: RunRecord, scratch: Path, drawn_alike: bool
) -> None:
    unconfirmed = []
    for path in sorted(record.files | rerun.files):
        if path not in record.files:
            audit.differ(path, f"the rerun writes it, and {RECORD_FILE} does not list it.")
        elif path not in rerun.files:
            audit.differ(path, "the rerun does not write it.")
        elif path.endswith(".csv"):
            audit.table(path, scratch)
        elif path not in record.pages and (audit.folder / path).is_file():
            new = file_text(scratch / path)
            difference = text_difference(file_text(audit.folder / path), new, audit.tolerance)
            may_vary = not drawn_alike or "seconds</text>" in new
            if difference and path.endswith(FIGURE_ENDINGS) and may_vary:
                unconfirmed.append(path)
            else:
                audit.differ(path, difference)
    if unconfirmed:
        audit.notes.append(
            "These figures show timings or come from other versions or another system, so only "
            f"their checksums were checked: {examples(unconfirmed, len(unconfirmed))}."
        )


def _facts(record: RunRecord) -> dict[str, str]:
    inputs = sorted((it.parameter, it.name, it.size, it.sha256) for it in record.inputs)
    facts = {"error": record.error, "parameters": sorted(record.parameters), "inputs": inputs}
    facts["fingerprint"] = record.fingerprint
    named = {item.sha256 for item in record.inputs}  # An input may also be read through a link.
    for name, entry in record.notebooks.items():
        for fact in ("status", "findings", "answers", "edited", "fingerprint"):
            facts[f"{name}.{fact}"] = getattr(entry, fact)
        facts[f"{name}.also_read"] = sorted(set(entry.also_read.values()) - named)
    return {place: str(fact) for place, fact in facts.items()}
