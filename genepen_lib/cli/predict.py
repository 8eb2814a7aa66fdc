"""``genepen predict``: a saved model, applied to new samples."""

import sys
from pathlib import Path
from typing import Any

import click

from ..errors import InputError


@click.command()
@click.argument("model")
@click.argument("expression")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="The CSV file to write.  [default: standard output]",
)
@click.option("--force", is_flag=True, help="Replace the output file, unless it is an input.")
@click.option("--samples", metavar="FILE", help="The sample table, for a model with covariates.")
@click.option("--probes", metavar="FILE", help="The probe table, for another platform.")
@click.option("--gene-column", metavar="NAME", help="The column of gene names.")
@click.option("--hgnc", metavar="FILE", help="HGNC's table, or 'hgnc', for other identifiers.")
@click.option("--scale", type=click.Choice(["auto", "log", "linear", "counts"]), default="auto")
@click.option("--format", default="auto", help="As in load_study: which way round the matrix is.")
@click.option("--sample-pattern", metavar="REGEX", help="Takes the samples out of the header.")
@click.option("--sheet", "expression_sheet", metavar="NAME", help="The workbook's sheet.")
@click.option("--layer", metavar="NAME", help="The AnnData layer.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt.")
@click.option(
    "--case-share",
    type=click.FloatRange(0, 1),
    help="Restandardise the samples as a cohort with this share of cases.",
)
@click.option(
    "--controls",
    metavar="FILE",
    help="Restandardise on the known controls that this file names, one on each line.",
)
@click.option(
    "--like-training",
    is_flag=True,
    help="If the samples must be restandardised, assume the training set's mix of outcomes.",
)
def predict(
    model: str,
    expression: str,
    output: Path | None,
    force: bool,
    case_share: float | None,
    controls: str | None,
    like_training: bool,
    **reading: Any,
) -> None:
    """Score the samples in EXPRESSION with a saved MODEL.

    Samples from another platform or scale are restandardised as a cohort, or refused.
    """
    from ..data.io.name_lists import read_names
    from ..data.io.tables import write_table
    from ..data.new_samples import load_samples
    from ..models.saved.saving import load_model

    if output is not None and output.exists():
        inputs = [model, expression, controls, *map(reading.get, ("samples", "probes", "hgnc"))]
        _check_replaceable(output, [name for name in inputs if name], force)
    saved = load_model(model)
    reading |= {"covariates": list(saved.record.covariates.levels), "genes": saved.genes.index}
    new = load_samples(expression, saved.record.preprocessing, **reading)
    known = None if controls is None else read_names(controls, new.X.index)
    prediction = saved.predict(
        new.X, new.covariates, case_share=case_share, controls=known, like_training=like_training
    )
    digits = {"score": 6, "predicted": 6, "probability": 8, "coverage": 4}
    table = prediction.table.round({it: digits.get(it.split("_")[0], 0) for it in prediction.table})
    for note in (*new.notes, *prediction.notes):
        click.echo(note, err=True)
    if prediction.restandardized and not (like_training or case_share is not None or controls):
        ways = "--case-share, --controls or " * (saved.record.outcome == "binary")
        click.echo(f"Give that with {ways}--like-training.", err=True)
    write_table(table, output or sys.stdout)


def _check_replaceable(output: Path, inputs: list[str], force: bool) -> None:
    from ..data.io.files import find_file

    if any(output.samefile(find_file(name)) for name in inputs):
        raise InputError(f"{output} is one of the inputs. Choose another file for the output.")
    if output.is_file() and not force:
        raise InputError(f"{output} exists. Choose another file, or replace it with --force.")
