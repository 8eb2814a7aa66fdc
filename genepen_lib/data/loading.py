"""Load a study: expression, samples and network, matched by name."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, Literal, TypeVar

import pandas as pd

from ..checks import check_choice
from ..errors import InputError, OneClassError
from ..parameter_types import CohortSection, Count, InputFile, Share
from .cohorts import combine
from .genes.identifiers import Change
from .genes.probes import Probes, assign_genes, drop_mostly_missing
from .io.expression_files import Expression, Format, drop_tallies
from .io.gsea import ClsLabels
from .io.network_files import NetworkFormat, rename_genes
from .io.sample_tables import Samples
from .networks.network import Network
from .networks.source import NetworkSource
from .outcome import Kind, Outcome
from .preprocessing import Collapse, Normalization, Preparation, Preprocessor
from .reading import Reading, Source
from .samples.quality import failed_samples, refuse_failures
from .samples.trait_columns import TraitColumns
from .samples.traits import Classes
from .scaling import (
    Scale,
    blank_zeros,
    check_levels,
    check_one_scale,
    detect_scale,
    zeros_are_missing,
)
from .study import Study

Group = TypeVar("Group", Source, TraitColumns, NetworkSource, Preparation)
NOT_PER_COHORT = {"cohorts", *(it.name for it in fields(NetworkSource))} - {"format", "decimal"}


def load_study(
    expression: Expression | None = None,
    samples: Samples | None = None,
    *,
    cohorts: dict[str, CohortSection] | None = None,
    label: str | None = None,
    case: Classes | None = None,
    control: Classes | None = None,
    outcome: Kind | Literal["auto"] = "auto",
    time: str | None = None,
    event: str | None = None,
    classes: Classes | None = None,
    label_pattern: str | None = None,
    groups: str | None = None,
    groups_pattern: str | None = None,
    covariates: str | list[str] | None = None,
    batch: str | None = None,
    exclude: str | list[str] | None = None,
    cdf: InputFile | None = None,
    probes: Probes | None = None,
    gene_column: str | None = None,
    hgnc: InputFile | None = None,
    network: InputFile | Network | pd.DataFrame | None = None,
    network_format: NetworkFormat = "auto",
    network_columns: list[str] | None = None,
    network_weight: str | bool = True,
    network_info: InputFile | None = None,
    min_score: float | None = None,
    organism: int = 9606,
    network_genes_only: bool = False,
    scale: Scale | Literal["auto"] = "auto",
    normalize: Normalization | Literal["auto"] = "auto",
    collapse: Collapse = "mean",
    min_expression: float | Literal["auto"] | None = "auto",
    min_samples: Count = 3,
    max_missing: Share = 0.5,
    standardize_samples: bool = False,
    format: Format = "auto",
    sample_column: str | None = None,
    sample_pattern: str | None = None,
    cls_labels: ClsLabels = "auto",
    drop_unmatched: bool = False,
    expression_sheet: str | None = None,
    samples_sheet: str | None = None,
    layer: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Study:
    """Read a study. ``Study.notes`` says what was done to it.

    Parameters
    ----------
    expression : delimited text, Excel, a GEO series matrix or GDS file, GCT, h5ad, R's data, an
        accession such as ``GSE7621``, a DataFrame or an AnnData object. Or raw Affymetrix
        arrays: a folder or archive of CEL files, which ``rma`` prepares.
    samples : a table with a row per sample, a CLS file or a Series of labels. It may be left out
        if ``expression`` holds the traits.
    cohorts : several cohorts by name, each with its own arguments, to ``combine``. The arguments
        given beside them hold for all, and only those may concern the network.
    label : the column of classes; by default the one called "label".
    case, control : the class, or classes, on each side. Naming ``control`` leaves others out.
    outcome : "continuous" predicts the number in ``label``, and "multiclass" all its classes. By
        default there are two classes, unless ``time`` or ``classes`` is given.
    time, event : the columns of a survival outcome. Where the event's codes are in doubt, ``case``
        names the one that marks an event.
    classes : three or more classes of ``label`` to tell apart. Others are left out.
    label_pattern, groups_pattern : a regular expression that takes the value out of longer text:
        that of the column ``label`` or ``groups`` or, without one, the sample's name.
    groups : the column of patients, whose samples share a fold. So do copies of a sample.
    covariates : columns that models adjust for.
    batch : the column of batches. Every gene test and model adjusts for it: each batch is centred
        on its training samples, and genes get no credit for what the batch predicts. See
        docs/cross-validation.md#batches.
    exclude : samples to leave out, before anything is estimated from them.
    cdf : for raw arrays, their chip's CDF file.
    probes : a table from probes to genes, a chip file, a GPL annotation or its accession.
    gene_column : the column of gene names in ``probes``, or else in ``expression``.
    hgnc : HGNC's complete set, or ``hgnc`` to download it, to bring the genes of matrix and
        network to approved symbols.
    network : a file or download for ``read_network``, or anything that ``as_network`` takes.
    network_format, network_columns, network_weight, network_info, min_score, organism : the
        options of ``read_network``.
    network_genes_only : drop the genes that have no edge, instead of keeping them isolated.
    scale : what the values are. Linear values and counts are logged.
    normalize : "auto" scales counts by the median of ratios, and leaves other values as they are.
    collapse : a gene with several rows is their mean before the log, or the row of highest mean.
    min_expression, min_samples : keep a gene if it reaches this value, before the log, in this
        many samples. "auto" is 1 per million for counts, and no filter otherwise.
    max_missing : drop a row that is missing in a larger share of the samples.
    standardize_samples : bring each sample to mean 0 and standard deviation 1 over its genes.
    format : which way round the matrix is, if the names do not tell; or "genepen" for the
        original program's bare matrix, labels and ``i j weight`` list.
    sample_column : the column of sample names; by default the one that matches the matrix.
    sample_pattern : a regular expression that takes the samples' names out of the matrix's longer
        ones. Columns that it does not fit are left out.
    cls_labels : how a CLS file's numbers take its names, where GSEA and GenePattern disagree.
    drop_unmatched : go on when both the matrix and the table have samples that the other lacks.
    expression_sheet, samples_sheet : the sheet or R object to read, if the file has several.
    layer : the AnnData layer to read, or "raw"; by default ``X``.
    decimal : the decimal mark, if the files leave it in doubt.
    """
    given = dict(locals())
    if cohorts is None:
        return _read_study(given, pick(NetworkSource, given))
    return combine(*read_cohorts(given, _read_study))


def _read_study(given: Mapping[str, Any], network_source: NetworkSource) -> Study:
    source, traits, preparation = grouped(given)
    return build_study(
        Reading(source, traits.names, label_pattern=traits.label_pattern),
        traits,
        network_source,
        preparation,
    )


def read_cohorts(
    given: Mapping[str, Any], read: Callable[[Mapping[str, Any], NetworkSource], Study]
) -> tuple[dict[str, Study], list[str]]:
    """Each cohort's study from all arguments of ``load_study``, and why any was left out."""
    cohorts, network_source = given["cohorts"], pick(NetworkSource, given)
    if not isinstance(cohorts, Mapping) or not all(
        isinstance(c, Mapping) for c in cohorts.values()
    ):
        raise InputError("`cohorts` must give each cohort's settings under its name.")
    studies, cautions = {}, []
    for name, own in cohorts.items():
        try:
            for setting in own:
                if setting in NOT_PER_COHORT:
                    raise InputError(f"`{setting}` holds for all cohorts: set it beside `cohorts`.")
                check_choice("A setting", setting, given)
            studies[str(name)] = read({**given, **own}, network_source)
        except OneClassError as error:
            cautions.append(
                f"The cohort {name!r} is left out, as its outcome hardly varies within it. {error}"
            )
        except InputError as error:
            raise InputError(f"In the cohort {name!r}: {error}") from error
    return studies, cautions


def grouped(given: Mapping[str, Any]) -> tuple[Source, TraitColumns, Preparation]:
    """The arguments of ``load_study`` that a cohort has to itself, in their groups."""
    return pick(Source, given), pick(TraitColumns, given), pick(Preparation, given)


def pick(group: type[Group], given: Mapping[str, Any]) -> Group:
    """The group, filled with the arguments that have its fields' names."""
    return group(**{field.name: given[field.name] for field in fields(group)})


def build_study(
    reading: Reading, traits: TraitColumns, network_source: NetworkSource, preparation: Preparation
) -> Study:
    """The study of the samples that have an outcome. The reading's values may be overwritten."""
    matrix, notes = reading.matrix, list(reading.notes)
    outcome = traits.read_outcome(matrix.rows, reading.where, reading.source.decimal, notes)
    matrix = drop_tallies(matrix.take_rows(matrix.rows.index.isin(outcome["y"].index)), notes)
    matrix.refuse_faults()
    values, features, scale = matrix.values, matrix.columns.index, preparation.scale
    scale = detect_scale(values, features) if scale == "auto" else scale
    if zero_is_missing := zeros_are_missing(values, scale):
        blank_zeros(values, notes)
    refuse_failures(
        failed_samples(values, matrix.rows.index, features, scale == "counts"), matrix.name
    )
    is_as_given = (preparation.scale, preparation.normalize) == ("auto", "auto")
    if scale == "linear" and is_as_given and not preparation.standardize_samples:
        check_one_scale(values, matrix.rows.index, matrix.name)
        check_levels(values, features, Outcome.of(outcome["y"]).sides, matrix.name)
    counts = {"samples_read": reading.n_samples, "rows_read": len(features)}

    network, renamed = network_source.whole, list[Change]()
    if network is not None and reading.hgnc is not None:
        network, renamed = rename_genes(network, reading.hgnc)
    entries = reading.gene_entries(matrix, None if network is None else network.genes, notes)
    genes, lost = assign_genes(features, entries, reading.hgnc, notes)
    genes, missing = drop_mostly_missing(matrix, genes, preparation.max_missing, notes)

    def match_network(expressed: pd.Index) -> pd.Index:
        nonlocal network
        if network is None:
            return expressed
        if reading.source.format == "genepen" and len(network.genes) > len(features):
            raise InputError(
                f"The network has gene {network.genes[-1]}, but {matrix.name} has "
                f"{len(features):,} columns. Its rows must be the samples."
            )
        network = network_source.match(network, expressed, counts, notes, reading.hgnc is not None)
        return network.genes

    preprocessor, X = Preprocessor.fit(matrix, genes, preparation, match_network, notes)
    preprocessor.zero_is_missing = zero_is_missing
    return Study(
        X=X,
        **outcome,
        **traits.design(matrix.rows, reading.where, reading.source.decimal),
        network=network,
        notes=tuple(notes),
        preprocessing=preprocessor.record,
        counts=counts,
        identifiers=pd.DataFrame([*lost, *missing, *renamed], columns=Change._fields),
    )
