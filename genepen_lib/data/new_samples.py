"""Prepare new samples as a study's were prepared, even one at a time."""

import inspect
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import InputError, examples
from ..parameter_types import InputFile
from .genes.identifiers import read_hgnc
from .genes.probes import Probes, assign_genes, gene_entries
from .io.expression_files import Expression, Format, drop_tallies
from .io.matrix import Matrix
from .io.sample_tables import Samples, read_with_samples
from .io.tables import unique_names
from .loading import load_study
from .preprocessing import Transform, choose_transform, collapse_probes, standardized
from .samples.quality import describe_failures, failed_samples
from .samples.traits import find_covariates
from .scaling import LARGEST_LOG, SCALE_WORDS, Scale, check_one_scale, detect_scale
from .study import Study

# From this many rows on, a file is taken to describe whole samples, whatever its platform.
WHOLE_PROFILE = 5000


@dataclass(frozen=True, eq=False)
class NewSamples:
    """``X`` has the study's genes that the new file measures, in the study's order.

    A failed sample has only missing values, so that no model scores it; ``notes`` gives the cause.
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
    drop_unmatched: bool = False,
    expression_sheet: str | None = None,
    samples_sheet: str | None = None,
    layer: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> NewSamples:
    """Read unlabelled samples, and repeat ``preprocessing``, a ``Study``'s record, on them.

    A gene is built from the study's own probes where the file has them all, and otherwise from
    the file's rows for it. An empty record, as a simulated study has, takes the values as given.
    The other arguments are those of ``load_study``.
    """
    recorded: dict[str, list[str]] = preprocessing.get("features", {})
    notes: list[str] = []
    matrix, where, _ = read_with_samples(
        expression,
        samples,
        ["label", *(covariates or [])],
        notes,
        known_features={name for gene, rows in recorded.items() for name in (gene, *rows)},
        exclude=exclude,
        format=format,
        sample_column=sample_column,
        drop_unmatched=drop_unmatched,
        expression_sheet=expression_sheet,
        samples_sheet=samples_sheet,
        layer=layer,
        decimal=decimal,
    )
    rows = matrix.rows
    matrix = _without_failures(drop_tallies(matrix, notes), preprocessing, scale, notes)
    known = pd.Index(list(recorded)) if recorded else None
    entries = gene_entries(matrix, expression, probes, gene_column, known, notes)
    genes, _ = assign_genes(matrix.columns.index, entries, read_hgnc(hgnc) if hgnc else None, [])
    genes = _with_recorded_features(matrix, genes, recorded, notes) if recorded else genes

    transform = _transform_like(matrix, preprocessing, scale, notes)
    notes.append(f"The values are {SCALE_WORDS[transform.scale]}. Expression is {transform}.")
    X, _ = collapse_probes(transform.apply(matrix), matrix, genes, "mean", [])
    if known is not None:
        X = X[known[known.isin(X.columns)]]
    if preprocessing.get("standardize_samples"):
        X = standardized(X)
    found = find_covariates(rows, covariates, where, decimal) if covariates else None
    return NewSamples(X.reindex(rows.index), found, tuple(notes))


def load_like(preprocessing: dict[str, Any], **arguments: Any) -> Study:
    """``load_study(**arguments)``, with the expression prepared as another study's was."""
    study = load_study(**arguments)
    shared = inspect.signature(load_samples).parameters.keys() - {"covariates"}
    options = {name: value for name, value in arguments.items() if name in shared}
    new = load_samples(preprocessing=preprocessing, **options)
    return replace(study, X=new.X.loc[study.y.index], notes=new.notes, preprocessing=preprocessing)


def _without_failures(
    matrix: Matrix, preprocessing: dict[str, Any], scale: Scale | Literal["auto"], notes: list[str]
) -> Matrix:
    """The sound samples, so that a failed one bears on nobody's scale or score."""
    values, samples, features = matrix.values, matrix.rows.index, matrix.columns.index
    if scale == "auto":
        scale = detect_scale(values, features)
        # A few reads alone pass for logarithms.
        if scale == "log" and preprocessing.get("scale") == "counts":
            scale = "counts" if np.array_equal(values, values.round(), equal_nan=True) else scale
    failed = failed_samples(values, samples, features, scale == "counts")
    if len(failed) == len(samples):
        raise InputError(f"No sample of {matrix.name} can be used: {describe_failures(failed)}.")
    if failed:
        notes.append(f"No measurement, and so not scored: {describe_failures(failed)}.")
    return matrix.take_rows(~samples.isin(list(failed)))


def _with_recorded_features(
    matrix: Matrix, genes: list[str], recorded: dict[str, list[str]], notes: list[str]
) -> list[str]:
    """Each feature's gene among the study's, following the study wherever its rows are present."""
    features = unique_names(matrix.columns.index)
    gene_of = dict(zip(features, genes, strict=True))
    complete = {gene for gene, rows in recorded.items() if all(row in gene_of for row in rows)}
    as_recorded = {row: gene for gene in complete for row in recorded[gene]}
    # Another platform may use the same ids, such as numbers, for other genes.
    named = [
        gene_of[row] == gene for row, gene in as_recorded.items() if gene_of[row] not in ("", row)
    ]
    if named and np.mean(named) < 0.5:
        complete, as_recorded = set(), {}
    others = recorded.keys() - complete
    result = [as_recorded.get(row, gene if gene in others else "") for row, gene in gene_of.items()]
    if not any(result):
        raise InputError(
            f"{matrix.name} has none of the study's genes, such as {examples(recorded, 3)}: it has "
            f"{examples(features, 3)}. Give `probes` for another platform, or `hgnc` for other ids."
        )
    if rebuilt := others.intersection(result):
        notes.append(f"{len(rebuilt):,} gene(s) come from other rows or probes than the study's.")
    return result


def _transform_like(
    matrix: Matrix, preprocessing: dict[str, Any], scale: Scale | Literal["auto"], notes: list[str]
) -> Transform:
    """The study's transform, or the nearest to it for values on another scale."""
    if not preprocessing:
        return choose_transform(matrix, "log" if scale == "auto" else scale, "auto", notes)
    transform = Transform(**{name: preprocessing[name] for name in Transform.__annotations__})
    whole = len(matrix.columns) >= min(0.9 * preprocessing["n_rows"], WHOLE_PROFILE)
    if scale == "auto":
        scale = _scale_like(matrix, preprocessing, whole)
    if scale != transform.scale:
        normalize: Any = transform.normalize
        if normalize != "quantile" and not (normalize == "library_size" and scale == "linear"):
            normalize = "auto"
        transform = replace(
            choose_transform(matrix, scale, normalize, notes), reference=transform.reference
        )
    if not whole and (transform.normalize != "none" or preprocessing["standardize_samples"]):
        raise InputError(
            f"{matrix.name} has {len(matrix.columns):,} rows, and the study had "
            f"{preprocessing['n_rows']:,}. Each sample is normalised over all of its genes, "
            "so give the whole profile, not a selection."
        )
    return transform


def _scale_like(matrix: Matrix, preprocessing: dict[str, Any], whole: bool) -> Scale:
    """The study's scale, unless the values show another: they are logged once, never twice."""
    detected = detect_scale(matrix.values, matrix.columns.index)
    studied = preprocessing["detected_scale"]
    if detected == studied:
        if detected != "log":
            check_one_scale(matrix.values, matrix.rows.index, matrix.name)
        return preprocessing["scale"]
    if whole:
        # A few samples of rounded intensities pass for counts, which have zeros.
        rounded = detected == "counts" and studied == "linear" and (matrix.values != 0).all()
        return preprocessing["scale"] if rounded else detected
    if studied == "log":
        return "linear" if np.fmax.reduce(matrix.values, axis=None) > LARGEST_LOG else "log"
    if detected != "log":
        return preprocessing["scale"]
    raise InputError(
        f"The study's values were {SCALE_WORDS[studied]}, and those of {matrix.name} are small "
        "enough to be logarithms, but too few to tell. Set `scale`."
    )
