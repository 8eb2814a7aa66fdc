"""The runs of a sweep, each in a run folder of its own, and the page that sums them up."""

from collections import defaultdict
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from ...data.io.tables import write_table
from ...errors import InputError, examples
from ..page.markup import render
from ..page.table_markup import table_html
from ..params.plan import Plan
from ..params.sweep_plan import Part
from .folder import UNFINISHED, claim, due_record, never_left_running, results_in, write_ending
from .record import INDEX_FILE, PartRecord, SweepRecord, now
from .reuse import unchanged
from .runner import run_plan, say, shown
from .stopping import RunFailed, deferring_stops

SUMMARY_TABLE = "tables/summary.csv"


def run_sweep(
    study: str, parts: dict[str, Part], folder: Path, keep_others: bool, fresh: bool
) -> None:
    """Run each part that is not up to date. One that fails does not stop the rest."""
    folder = folder.resolve()
    entries = {name: PartRecord(settings=part.settings) for name, part in parts.items()}
    record = SweepRecord(study=study, parts=entries)
    with claim(folder, SweepRecord), never_left_running(record, folder, folder):
        for notebook in {notebook for part in parts.values() for notebook in part.plan.notebooks}:
            (folder / f"{notebook}_summary.csv").unlink(missing_ok=True)
        try:
            for position, (name, part) in enumerate(parts.items(), start=1):
                entries[name].status = "running"
                record.write(folder)
                say(f"Part {position} of {len(parts)}: {name}")
                _run_part(part, entries[name], folder / name, keep_others, fresh)
        except KeyboardInterrupt as stop:
            entries[name].status, entries[name].error = "failed", "Interrupted."
            record.error = "The sweep was interrupted. The same command resumes it."
            stop.args = (record.error,)
            raise
        finally:
            _end(record, folder)
    if record.error:
        raise RunFailed(f"{record.error} See {shown(folder / INDEX_FILE)}")


def _run_part(part: Part, entry: PartRecord, folder: Path, keep_others: bool, fresh: bool) -> None:
    try:
        if not fresh and _is_up_to_date(part.plan, folder, keep_others):
            say("  Up to date")
        else:
            run_plan(part.plan, folder, keep_others, fresh=fresh)
        entry.status = "complete"
    except (RunFailed, InputError) as error:
        say(f"  {error}")
        entry.status, entry.error = "failed", str(error).splitlines()[0]


def _is_up_to_date(plan: Plan, folder: Path, keep_others: bool) -> bool:
    """Whether ``folder`` holds this plan's results, whole, from the same inputs and versions."""
    earlier = results_in(folder)
    if not earlier or earlier.status != "complete" or due_record(folder):
        return False
    wanted = {name for name in earlier.notebooks if name in plan.notebooks or not keep_others}
    return wanted == set(unchanged(plan, earlier, folder)) == set(plan.notebooks)


def _end(record: SweepRecord, folder: Path) -> None:
    unfinished = [name for name, part in record.parts.items() if part.status != "complete"]
    record.status, record.finished = "failed" if unfinished else "complete", now()
    if unfinished and not record.error:
        record.error = f"{len(unfinished)} of {len(record.parts)} parts failed: "
        record.error += f"{examples(unfinished)}."
    with deferring_stops():
        write_ending(record, summary_page(record, folder, folder), folder)


def summary_page(record: SweepRecord, folder: Path, target: Path) -> str:
    """The sweep's index. Each notebook's summary tables are stacked into one file in ``target``."""
    complete = [name for name, part in record.parts.items() if part.status == "complete"]
    runs = {name: run for name in complete if (run := results_in(folder / name))}
    titles, summaries, tables = {}, defaultdict(list), {}
    for name, run in runs.items():
        for notebook, entry in run.notebooks.items():
            titles[notebook] = entry.title
            if SUMMARY_TABLE in entry.files:
                path = folder / name / notebook / SUMMARY_TABLE
                summaries[notebook].append(_summary(path, record.parts[name].settings))
    for notebook, pieces in summaries.items():
        stacked, file_name = pd.concat(pieces), f"{notebook}_summary.csv"
        write_table(stacked, target / file_name)
        tables[notebook] = Markup(table_html(stacked, file_name, None, rows=200))
    homes = {
        name: f"{name}/{UNFINISHED}" if (folder / name / UNFINISHED / INDEX_FILE).exists() else name
        for name in record.parts
        if (folder / name).exists()
    }
    homes |= {name: name for name in runs}
    return render("sweep.html", record=record, runs=runs, titles=titles, tables=tables, homes=homes)


def _summary(path: Path, settings: dict[str, str]) -> pd.DataFrame:
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], float_precision="round_trip")
    labels = {name if name not in table else f"sweep.{name}": it for name, it in settings.items()}
    return table.assign(**labels)[[*labels, *table.columns]]
