"""The ``genepen`` command. Each subcommand imports what it needs, so that all start quickly."""

import shlex
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..report.run.stopping import Interrupted, RunFailed, handling_stops, stop_now
from ..report.verify.tolerance import Tolerance
from .predict import predict

Folder = click.Path(path_type=Path, file_okay=False)
ExistingFolder = click.Path(path_type=Path, file_okay=False, exists=True)
tolerance_option = partial(click.option, type=click.FloatRange(0), show_default=True)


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
@click.option("--fresh", is_flag=True, help="Make every report anew, even if nothing changed.")
def run(
    params: Path,
    output: Path | None,
    overrides: tuple[str, ...],
    only: tuple[str, ...],
    fresh: bool,
) -> None:
    """Run the notebooks of a parameter file, and write their reports."""
    from ..report.run.launch import run_parameter_file

    for page in run_parameter_file(params, output, overrides, only, fresh):
        click.echo(page)


@main.command()
@click.argument("folder", type=Folder)
@click.option(
    "--from",
    "sources",
    multiple=True,
    metavar="FILE|ACCESSION",
    help="Draft the data section for this expression file or GEO accession. Repeat it for cohorts.",
)
@click.option("--notebooks", is_flag=True, help="Also copy the notebooks, to edit their code.")
def init(folder: Path, sources: tuple[str, ...], notebooks: bool) -> None:
    """Start a study with a commented parameter file, to edit."""
    from ..data.io.writing import write_text
    from .scaffold import study_files

    for path, text in study_files(folder, sources, notebooks).items():
        if path.exists():
            click.echo(f"Kept {path} as it was")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(text, path)
            click.echo(f"Wrote {path}")
    params = shlex.quote(str(folder / "params.yaml"))
    click.echo(f"Edit the parameter file, then: genepen run {params}")


@main.command()
@click.argument("folder", type=ExistingFolder)
@click.option("--inputs", type=ExistingFolder, help="A folder to search for inputs that moved.")
@click.option("--trust-notebooks", is_flag=True, help="Run the folder's edited notebooks.")
@tolerance_option("--rtol", default=Tolerance.relative, help="Relative tolerance.")
@tolerance_option("--atol", default=Tolerance.absolute, help="Absolute tolerance.")
@click.option("--workers", type=int, default=-1, help="Tasks at once.  [default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run the tasks on.")
def verify(folder: Path, rtol: float, atol: float, **options: Any) -> None:
    """Check a run's inputs, run it again and compare every file."""
    from ..report.verify.verification import Verifier

    audit = Verifier(Tolerance(rtol, atol), **options).verify(folder)
    for line in [*audit.differences, *(f"Note: {note}" for note in audit.notes)]:
        click.echo(line)
    if audit.differences:
        raise click.ClickException(f"{folder} {audit.conclusion}")
    click.echo(audit.conclusion)


main.add_command(predict)

if __name__ == "__main__":
    main()
