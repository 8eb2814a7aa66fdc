"""The ``genepen`` command. Each subcommand imports what it needs, so that all start quickly."""

import shlex
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..report.run.stopping import Interrupted, RunFailed, handling_stops, stop_now
from ..report.verify.tolerance import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, Tolerance
from .predict import predict

Folder = click.Path(path_type=Path, file_okay=False)
ExistingFolder = click.Path(path_type=Path, file_okay=False, exists=True)


class _Commands(click.Group):
    """Ends a command that cannot go on with one message, and no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with handling_stops(stop_now):
                return super().invoke(ctx)
        except Interrupted as stop:
            click.echo(f"\n{stop}", err=True)
            ctx.exit(stop.exit_code)
        except BrokenPipeError:
            raise
        except (InputError, RunFailed, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="genepen", message="genepen %(version)s")
def main() -> None:
    """Find small, connected, predictive gene sets, in reports that can be run again."""


@main.command()
@click.argument("params", type=click.Path(path_type=Path, dir_okay=False, exists=True))
@click.option("-o", "--output", type=Folder, help="The run folder.  [default: outputs/<study>]")
@click.option(
    "-p",
    "--parameter",
    "overrides",
    multiple=True,
    metavar="NAME=VALUE",
    help="Set a parameter, as in cross_validation.folds=10. Repeatable.",
)
@click.option(
    "--only",
    multiple=True,
    metavar="NOTEBOOK",
    help="Run just this notebook, and keep the folder's other reports. Repeatable.",
)
def run(
    params: Path, output: Path | None, overrides: tuple[str, ...], only: tuple[str, ...]
) -> None:
    """Run the notebooks of a parameter file, and write their reports."""
    from ..report.run.launch import run_parameter_file

    for page in run_parameter_file(params, output, overrides, only):
        click.echo(page)


@main.command()
@click.argument("folder", type=Folder)
@click.option(
    "--from",
    "source",
    metavar="FILE|ACCESSION",
    help="Draft the data section for this expression file or GEO accession.",
)
def init(folder: Path, source: str | None) -> None:
    """Start a study: notebooks and a commented parameter file, to edit."""
    from .scaffold import start_study

    written, kept = start_study(folder, source)
    for path in written:
        click.echo(f"Wrote {path}")
    for path in kept:
        click.echo(f"Kept {path} as it was")
    params = shlex.quote(str(folder / "params.yaml"))
    click.echo(f"Edit the parameter file, then: genepen run {params}")


@main.command()
@click.argument("folder", type=ExistingFolder)
@click.option("--inputs", type=ExistingFolder, help="A folder to search for inputs that moved.")
@click.option("--trust-notebooks", is_flag=True, help="Run the folder's edited notebooks.")
@click.option(
    "--rtol",
    type=click.FloatRange(0),
    default=RELATIVE_TOLERANCE,
    show_default=True,
    help="Relative tolerance.",
)
@click.option(
    "--atol",
    type=click.FloatRange(0),
    default=ABSOLUTE_TOLERANCE,
    show_default=True,
    help="Absolute tolerance.",
)
@click.option("--workers", type=int, default=-1, help="Tasks at once.  [default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run the tasks on.")
def verify(folder: Path, rtol: float, atol: float, **options: Any) -> None:
    """Check a run's inputs, run it again and compare every file."""
    from ..report.verify.verification import Verifier

    tolerance = Tolerance(rtol, atol)
    verdict = Verifier(tolerance, **options).verify(folder)
    for line in [*verdict.differences, *(f"Note: {note}" for note in verdict.notes)]:
        click.echo(line)
    if verdict.differences:
        compared = f" ({tolerance})" if verdict.tables else ""
        raise click.ClickException(f"{folder} is not verified{compared}.")
    click.echo(
        f"Verified. Inputs unchanged: {verdict.inputs}. "
        f"Tables equal to the rerun's: {verdict.tables} ({tolerance}). "
        "The pages, notebooks, other files and record agree."
    )


main.add_command(predict)

if __name__ == "__main__":
    main()
