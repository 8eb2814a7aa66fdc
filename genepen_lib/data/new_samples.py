"""Prepare new samples as a study's were prepared, even one at a time."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import InputError
from ..parameter_types import InputFile
from .affymetrix.collection import is_raw
from .genes.probes import Probes, assign_genes
from .io.expression_files import Expression, Format, drop_tallies
from .io.gsea import ClsLabels
from .io.matrix import Matrix
from .io.sample_tables import Samples
from .loading import build_study, grouped, load_study, pick, read_cohorts
from .networks.source import NetworkSource
from .preprocessing import Preprocessor
from .reading import Reading, Source
from .samples.quality import describe_failures, failed_samples
from .samples.traits import find_covariates
from .scaling import Scale, blank_zeros, detect_scale, zeros_are_missing
from .study import Study


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Unlabelled samples, ready for a model.

    Attributes
    ----------
    X : samples × the study's genes that the new file measures, in the study's order. A failed
        sample has only missing values, so that no model scores it.
    covariates : samples × the covariates that were asked for, or None.
    notes : what was done to the input, and why a sample failed, in sentences.
    """

    X: pd.DataFrame
    covariates: pd.DataFrame | None
    notes: tuple[str, ...]


def load_samples(
    expression: Expression,
    preprocessing: dict[str, Any],
    *,
    samples: Samples | None = None,
    covariates: list[str] | None = None,
    exclude: str | list[str] | None = None,
    probes: Probes | None = None,
    gene_column: str | None = None,
    hgnc: InputFile | None = None,
    scale: Scale | Literal["auto"] = "auto",
    format: Format = "auto",
    sample_column: str | None = None,
    sample_pattern: str | None = None,
    cls_labels: ClsLabels = "auto",
    drop_unmatched: bool = False,
    expression_sheet: str | None = None,
    samples_sheet: str | None = None,
    layer: str | None = None,
    decimal: Literal[".", ","] | None = None,
    genes: Iterable[str] = (),
) -> NewSamples:
    """Read unlabelled samples, and prepare them as a study's were.

    A gene is built from the study's own probes where the file has them all, and otherwise from
    the file's rows for it.

    Parameters
    ----------
    preprocessing : ``Study.preprocessing``, or a saved model's ``record.preprocessing``. An empty
        record, as a simulated study has, takes the values as given.
    covariates : the columns of the samples' traits that the model adjusts for.
    genes : those of the model, whose names show which way round the table is.
    scale : what the values are; by default the study's scale, unless they show another.
    expression, samples, exclude, probes, gene_column, hgnc, format, sample_column, sample_pattern,
        cls_labels, drop_unmatched, expression_sheet, samples_sheet, layer, decimal : as in
        ``load_study``.
    """
    if is_raw(expression):
        raise InputError(
            "Raw arrays cannot be scored as they are: RMA prepares each array together with the "
            "others of its study, and a model does not keep those. Prepare the whole new cohort "
            "with genepen_lib.rma and give its table, or, if it has labels, name it with its `cdf` "
            "under validation.cohort."
        )
    source = pick(Source, locals() | {"cdf": None})
    preprocessor = Preprocessor.from_record(preprocessing)
    known = {*genes, *preprocessor.features, *chain(*preprocessor.features.values())}
    reading = Reading(source, ["label", *(covariates or [])], known)
    reading.matrix.refuse_faults()
    X, notes = _prepared(reading, reading.matrix, preprocessor, scale)
    found = find_covariates(reading.matrix.rows, covariates or [], reading.where, decimal)
    return NewSamples(X, found, notes)


def load_like(
    preprocessing: dict[str, Any], **arguments: Any
) -> tuple[dict[str, Study], list[str]]:
    """``read_cohorts`` for arguments of ``load_study``, prepared as ``preprocessing`` records.

    Without ``cohorts`` there is one, whose name is empty.
    """
    call = inspect.signature(load_study).bind(**arguments)
    call.apply_defaults()
    given, read = call.arguments, partial(_read_like, preprocessing)
    if given["cohorts"] is None:
        return {"": read(given, pick(NetworkSource, given))}, []
    return read_cohorts(given, read)


def _read_like(
    preprocessing: dict[str, Any], given: Mapping[str, Any], network_source: NetworkSource
) -> Study:
    source, traits, preparation = grouped(given)
    reading = Reading(source, traits.names, label_pattern=traits.label_pattern)
    spare = replace(reading.matrix, values=np.copy(reading.matrix.values))
    # Failed samples and copies show best on all the cohort's genes, of which a model keeps few.
    study = build_study(reading, traits, network_source, preparation)
    X, notes = _prepared(reading, spare, Preprocessor.from_record(preprocessing), preparation.scale)
    # The record describes the training input's scale; the cohort's own is in its notes.
    return study.with_expression(X.loc[study.X.index], notes=notes, preprocessing={})


def _prepared(
    reading: Reading, matrix: Matrix, preprocessor: Preprocessor, scale: Scale | Literal["auto"]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Every sample's expression, missing for a failed one, and the notes."""
    notes = list(reading.notes)
    if preprocessor.zero_is_missing and zeros_are_missing(
        matrix.values, detect_scale(matrix.values, matrix.columns.index)
    ):
        blank_zeros(matrix.values, notes)
    sound = _without_failures(drop_tallies(matrix, notes), preprocessor.scale, scale, notes)
    known = pd.Index(list(preprocessor.features)) if preprocessor.features else None
    entries = reading.gene_entries(sound, known, notes)
    genes, _ = assign_genes(sound.columns.index, entries, reading.hgnc, [])
    X = preprocessor.transform(sound, genes, scale, notes)
    return X.reindex(matrix.rows.index), tuple(notes)


def _without_failures(
    matrix: Matrix, studied: Scale, scale: Scale | Literal["auto"], notes: list[str]
) -> Matrix:
    """The sound samples, so that a failed one bears on nobody's scale or score."""
    values, samples, features = matrix.values, matrix.rows.index, matrix.columns.index
    if scale == "auto":
        scale = detect_scale(values, features)
        # A few reads alone pass for logarithms.
        if scale == "log" and studied == "counts":
            scale = "counts" if np.array_equal(values, values.round(), equal_nan=True) else scale
    failed = failed_samples(values, samples, features, scale == "counts")
    if len(failed) == len(samples):
        raise InputError(f"No sample of {matrix.name} can be used: {describe_failures(failed)}.")
    if failed:
        notes.append(f"No measurement, and so not scored: {describe_failures(failed)}.")
    return matrix.take_rows(~samples.isin(list(failed)))
