"""From a parameter file to its reports."""

from collections.abc import Sequence
from pathlib import Path

from ..params.checking import Checker
from ..params.plan import make_plan, parse_overrides, study_name, with_values
from ..params.schema import find_notebooks
from ..params.sweep_plan import plan_sweep
from ..params.yaml_text import read_parameter_file


def run_parameter_file(
    path: Path, folder: Path | None, overrides: Sequence[str], only: Sequence[str], fresh: bool
) -> list[Path]:
    """Check the whole file, run it, and return the pages written, the index last."""
    study, document = study_name(path), read_parameter_file(path)
    values = parse_overrides(overrides)
    folder = folder or Path("outputs", study)
    home = path.parent.resolve()
    checker, available = Checker(home, typed=tuple(values)), find_notebooks(home)
    # The runners are imported late, so that a mistake is refused without waiting for Jupyter.
    if "sweep" in document:
        parts = plan_sweep(document, values, checker, available, only)
        from .sweep import run_sweep

        run_sweep(study, parts, folder, keep_others=bool(only), fresh=fresh)
        return [folder / "index.html"]
    plan = make_plan(study, with_values(document, values), checker, available, only)
    from .runner import run_plan

    run_plan(plan, folder, keep_others=bool(only), fresh=fresh)
    return [*(folder / name / "report.html" for name in plan.notebooks), folder / "index.html"]
