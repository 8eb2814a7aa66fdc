"""Load a study: expression, samples and network, matched by name."""

from dataclasses import asdict, replace
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..checks import check_choice
from ..errors import InputError, examples
from ..parameter_types import Count, InputFile, Share
from . import preprocessing, scaling
from .genes.identifiers import Change, read_hgnc
from .genes.probes import Probes, assign_genes, gene_entries
from .io.expression_files import Expression, Format, drop_tallies
from .io.network_files import NetworkFormat, read_network, rename_genes
from .io.sample_tables import Samples, read_with_samples
from .io.tables import match_column
from .networks.alignment import MIN_SHARED_GENES, as_network
from .networks.network import Network
from .preprocessing import Collapse, Normalization
from .samples import traits
from .samples.quality import failed_samples, refuse_failures
from .samples.traits import Classes
from .scaling import Scale
from .study import Study


def load_study(
    expression: Expression,
    samples: Samples | None = None,
    *,
    label: str | None = None,
    case: Classes | None = None,
    control: Classes | None = None,
    label_pattern: str | None = None,
    groups: str | None = None,
    groups_pattern: str | None = None,
    covariates: str | list[str] | None = None,
    batch: str | None = None,
    exclude: str | list[str] | None = None,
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
    drop_unmatched: bool = False,
    expression_sheet: str | None = None,
    samples_sheet: str | None = None,
    layer: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Study:
    """Read a case/control study. ``Study.notes`` says what was done to it.

    Parameters
    ----------
    expression : delimited text, xlsx, a GEO series matrix or GDS file, GCT, h5ad, an accession
        such as ``GSE7621``, a DataFrame or an AnnData object.
    samples : a table with a row per sample, a CLS file or a Series of labels. It may be left out
        if ``expression`` holds the traits.
    label : the column of classes; by default the one called "label".
    case, control : the class, or classes, on each side. Naming ``control`` leaves others out.
    label_pattern, groups_pattern : a regular expression that takes the value out of longer text.
    groups : the column of patients, whose samples share a fold. So do copies of a sample.
    covariates : columns that models adjust for.
    batch : the column of batches. Every gene test and model adjusts for it: each batch is centred
        on its training samples, and genes get no credit for what the batch predicts. See
        docs/cross-validation.md#batches.
    exclude : samples to leave out, before anything is estimated from them.
    probes : a table from probes to genes, a chip file, a GPL annotation or its accession.
    gene_column : the column of gene names in ``probes``, or else in ``expression``.
    hgnc : HGNC's complete set, or ``hgnc`` to download it, to bring the genes of matrix and
        network to approved symbols.
    network : a file or download for ``read_network``, or anything that ``as_network`` takes.
    network_format, network_columns, network_weight, network_info, min_score, organism : the
        options of ``read_network``.
    network_genes_only : drop the genes that have no edge, instead of keeping them isolated.
    scale : what the values are. Linear values and counts are logged.
    normalize : "auto" scales counts by library size and leaves other values as they are.
    collapse : a gene with several rows is their mean before the log, or the row of highest mean.
    min_expression, min_samples : keep a gene if it reaches this value, before the log, in this
        many samples. "auto" is 1 per million for counts, and no filter otherwise.
    max_missing : drop a row that is missing in a larger share of the samples.
    standardize_samples : bring each sample to mean 0 and standard deviation 1 over its genes.
    format : which way round the matrix is, if the names do not tell; or "genepen" for the
        original program's bare matrix, labels and ``i j weight`` list.
    sample_column : the column of sample names; by default the one that matches the matrix.
    drop_unmatched : go on when both the matrix and the table have samples that the other lacks.
    expression_sheet, samples_sheet : the sheet to read, if a workbook has several tables.
    layer : the AnnData layer to read, or "raw"; by default ``X``.
    decimal : the decimal mark, if the files leave it in doubt.
    """
    check_choice("scale", scale, ("auto", "log", "linear", "counts"))
    check_choice("normalize", normalize, ("auto", "none", "library_size", "quantile"))
    check_choice("collapse", collapse, ("mean", "highest"))
    check_choice("decimal", decimal or ".", (".", ","))
    covariates = [covariates] if isinstance(covariates, str) else list(covariates or [])
    notes: list[str] = []
    matrix, where, samples_read = read_with_samples(
        expression,
        samples,
        [label or "label", *filter(None, [groups, batch]), *covariates],
        notes,
        exclude=exclude,
        format=format,
        sample_column=sample_column,
        drop_unmatched=drop_unmatched,
        expression_sheet=expression_sheet,
        samples_sheet=samples_sheet,
        layer=layer,
        decimal=decimal,
    )
    column = traits.find_labels(matrix.rows, label, where)
    if match_column(covariates, str(column.name)):
        raise InputError(f"{column.name!r} holds the classes, so it cannot be a covariate.")
    labels = traits.extract(column, label_pattern, "label_pattern")
    y, case_name, control_name = traits.choose_classes(labels, case, control, matrix.rows, notes)
    matrix = drop_tallies(matrix.take_rows(matrix.rows.index.isin(y.index)), notes)
    detected = scaling.detect_scale(matrix.values, matrix.columns.index)
    are_counts = (detected if scale == "auto" else scale) == "counts"
    failed = failed_samples(matrix.values, matrix.rows.index, matrix.columns.index, are_counts)
    refuse_failures(failed, matrix.name)
    counts = {"samples_read": samples_read, "rows_read": len(matrix.columns)}

    names = None if hgnc is None else read_hgnc(hgnc)
    changes: list[Change] = []
    graph = None
    if isinstance(network, str | PathLike):
        graph = read_network(
            network,
            format="genepen" if format == "genepen" else network_format,
            min_score=min_score,
            weight=network_weight,
            columns=network_columns,
            info=network_info,
            organism=organism,
            decimal=decimal,
        )
    elif network is not None:
        if min_score is not None or network_columns is not None or network_weight is not True:
            raise InputError(
                "`min_score`, `network_columns` and `network_weight` apply to a network file. "
                "Choose the edges and weights of a network in memory before passing it."
            )
        graph = _named_network(network)
    if graph is not None and names is not None:
        graph, changes = rename_genes(graph, names)

    known_genes = None if graph is None else graph.genes
    entries = gene_entries(matrix, expression, probes, gene_column, known_genes, notes)
    genes, lost = assign_genes(matrix.columns.index, entries, names, notes)
    genes, missing = preprocessing.drop_mostly_missing(matrix, genes, max_missing, notes)

    if scale == "auto":
        scaling.check_one_scale(matrix.values, matrix.rows.index, matrix.name)
    transform = preprocessing.choose_transform(
        matrix, detected if scale == "auto" else scale, normalize, notes
    )
    values = transform.apply(matrix)
    if transform.normalize == "quantile":
        reference = scaling.quantile_reference(values)
        values = scaling.match_quantiles(values, reference)
        transform = replace(transform, reference=reference.tolist())
    basis = "By their range" if scale == "auto" else "As set"
    words = scaling.SCALE_WORDS[transform.scale]
    notes.append(f"{basis}, the values are {words} (`scale`). Expression is {transform}.")

    X, features = preprocessing.collapse_probes(values, matrix, genes, collapse, notes)
    X = preprocessing.drop_unexpressed(X, transform, min_expression, min_samples, notes)
    if graph is not None:
        if format == "genepen" and len(graph.genes) > counts["rows_read"]:
            raise InputError(
                f"The network has gene {graph.genes[-1]}, but {matrix.name} has "
                f"{counts['rows_read']:,} columns. Its rows must be the samples."
            )
        graph = _match_network(graph, X.columns, counts, notes)
        if network_genes_only:
            X = X.loc[:, graph.degrees > 0]
            graph = graph.restrict(X.columns)
            notes.append("The genes without an edge were left out (`network_genes_only`).")
    if standardize_samples:
        X = preprocessing.standardized(X)
        notes.append("Each sample was standardised over its genes (`standardize_samples`).")

    rows = matrix.rows
    return Study(
        X=X,
        y=y,
        network=graph,
        groups=traits.find_groups(rows, groups, groups_pattern, where) if groups else None,
        covariates=traits.find_covariates(rows, covariates, where, decimal) if covariates else None,
        batch=traits.find_batch(rows, batch, where) if batch else None,
        case=case_name,
        control=control_name,
        notes=tuple(notes),
        preprocessing={
            **asdict(transform),
            "detected_scale": detected,
            "transform": f"{transform}{', standardised per sample' * standardize_samples}",
            "collapse": collapse,
            "standardize_samples": standardize_samples,
            "n_rows": counts["rows_read"],
            "features": {gene: features[gene] for gene in X.columns},
        },
        counts=counts,
        identifiers=pd.DataFrame([*lost, *missing, *changes], columns=Change._fields),
    )


def _named_network(network: Any) -> Network:
    """A network from memory, with names as text like those of the matrix."""
    graph = as_network(network)
    if isinstance(graph.genes, pd.RangeIndex):
        raise InputError("The network's genes have no names to match the matrix's by.")
    return replace(graph, genes=graph.genes.map(str))


def _match_network(
    network: Network, genes: pd.Index, counts: dict[str, int], notes: list[str]
) -> Network:
    """The network on these genes, unless so little is left that their identifiers must differ."""
    shared = int(np.count_nonzero(network.genes.get_indexer(genes) >= 0))
    matched = network.restrict(genes)
    if shared < MIN_SHARED_GENES * min(len(genes), len(network.genes)) or matched.n_edges == 0:
        if str(network.genes[0]).partition(".")[2].startswith("ENSP"):
            advice = "Give STRING's protein.info file as `network_info`."
        elif genes.str.upper().isin(network.genes.str.upper()).sum() > 2 * shared:
            advice = "They differ in letter case: are they of the same organism?"
        else:
            advice = (
                "If the matrix has probes, give `probes`. To translate between symbols, Entrez "
                "and Ensembl ids of human genes, set `hgnc` to 'hgnc'."
            )
        raise InputError(
            f"The matrix and the network share {shared:,} gene(s) and {matched.n_edges:,} edge(s). "
            f"The matrix has {examples(genes, 3)}; the network has {examples(network.genes, 3)}. "
            + advice
        )
    counts |= {
        "network_genes": len(network.genes),
        "network_edges": network.n_edges,
        "shared_genes": shared,
    }
    notes += network.notes
    notes.append(
        f"{shared:,} of the {len(genes):,} genes are in the network, joined by "
        f"{matched.n_edges:,} of its {network.n_edges:,} edges."
    )
    return matched
