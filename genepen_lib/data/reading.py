"""One cohort's files, read once: its matrix, its samples' traits and its rows' genes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import pandas as pd

from ..checks import check_choice
from ..errors import InputError, NotOnServer, examples
from ..parameter_types import SEVERAL_COHORTS, InputFile
from .affymetrix.collection import CelFiles, is_raw
from .affymetrix.rma import filled
from .genes.identifiers import GeneNames, read_hgnc
from .genes.probes import Probes, read_probes
from .genes.row_names import are_no_genes, own_entries, with_identifiers
from .io import sample_tables
from .io.downloads import NCBI_GENES, is_download_name
from .io.expression_files import Expression, Format, read_expression
from .io.files import NotRecorded, find_file
from .io.gsea import ClsLabels
from .io.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Source:
    """The arguments of ``load_study`` that say where a cohort is, and how it is stored."""

    expression: Expression
    samples: sample_tables.Samples | None
    exclude: str | list[str] | None
    cdf: InputFile | None
    probes: Probes | None
    gene_column: str | None
    hgnc: InputFile | None
    format: Format
    sample_column: str | None
    sample_pattern: str | None
    cls_labels: ClsLabels
    drop_unmatched: bool
    expression_sheet: str | None
    samples_sheet: str | None
    layer: str | None
    decimal: Literal[".", ","] | None

    def __post_init__(self) -> None:
        if self.expression is None or isinstance(self.expression, list | tuple):
            raise InputError(f"`expression` must be given, as one file. {SEVERAL_COHORTS}")
        check_choice("format", self.format, get_args(Format))
        check_choice("cls_labels", self.cls_labels, get_args(ClsLabels))
        check_choice("decimal", self.decimal or ".", (".", ","))


class Reading:
    """What a source holds, before any sample is chosen by its class.

    Parameters
    ----------
    source : the files and their options.
    traits : the columns that will be asked for, the label first.
    known_features : names of probes or genes. Without a sample table, they tell which way round
        the matrix is; without them, the label's place does.
    label_pattern : a pattern that the samples' names may have to fit, which tells the same.

    Attributes
    ----------
    matrix : samples × features, with the samples' traits as its ``rows``.
    where : the name of the traits' file, for messages.
    n_samples : how many the matrix had, before any were left out.
    notes : what was done, in sentences.
    """

    def __init__(
        self,
        source: Source,
        traits: list[str],
        known_features: Collection[str] | None = None,
        label_pattern: str | None = None,
    ) -> None:
        notes: list[str] = []
        table, listed = None, set()
        if source.samples is not None:
            table = sample_tables.read_samples(
                source.samples,
                traits[0],
                notes,
                source.samples_sheet,
                source.format == "genepen",
                source.cls_labels,
            )
            listed = set(table.table.to_numpy().ravel()) - {""}
        raw = CelFiles(source.expression) if source.cdf or is_raw(source.expression) else None
        if raw:
            matrix = raw.listing()
        else:
            matrix = read_expression(
                source.expression,
                source.format,
                sheet=source.expression_sheet,
                layer=source.layer,
                decimal=source.decimal,
                samples=listed,
            )
        notes += matrix.notes
        if source.sample_pattern is not None:
            matrix = sample_tables.by_pattern(matrix, source.sample_pattern, notes)
        if table is None:
            matrix = sample_tables.orient_alone(matrix, traits[0], known_features, label_pattern)
            if not matrix.rows.shape[1]:
                matrix = sample_tables.without_side_columns(matrix, notes)
            self.n_samples = len(matrix.rows)
        else:
            matrix, self.n_samples = sample_tables.attach_samples(
                matrix, table, source.sample_column, source.drop_unmatched, notes
            )
        if len(repeated := matrix.rows.index[matrix.rows.index.duplicated()].unique()):
            raise InputError(f"{matrix.name} has more than one sample called {examples(repeated)}.")
        if source.exclude is not None:
            matrix = sample_tables.without_samples(matrix, source.exclude, notes)
        if raw:
            matrix = filled(matrix, raw, source.cdf, notes)
        self.matrix = with_identifiers(sample_tables.separate_traits(matrix, traits, notes), notes)
        self.source, self.where, self.notes = source, (table or matrix).name, tuple(notes)
        self._listed_entries: list[str] = []

    @cached_property
    def hgnc(self) -> GeneNames | None:
        return read_hgnc(self.source.hgnc) if self.source.hgnc else None

    def gene_entries(self, matrix: Matrix, known: pd.Index | None, notes: list[str]) -> list[str]:
        """What is said of each feature's gene: in a table of probes, or else in the matrix."""
        probes, remarks = self._probes
        notes += remarks
        if probes is None:
            entries = own_entries(matrix, self.source.gene_column, known, self.hgnc, notes)
        else:
            column = self.source.gene_column
            entries = self._listed_entries or read_probes(probes, matrix.columns, column)
            self._listed_entries = entries
        if (others := are_no_genes(matrix, entries)).any():
            names = examples(matrix.columns.index[others])
            notes.append(f"Controls, decoys, contaminants or summaries, and so no genes: {names}.")
        return ["" if is_other else it for it, is_other in zip(entries, others, strict=True)]

    @cached_property
    def _probes(self) -> tuple[Probes | None, list[str]]:
        """The table of probes, and any note. A downloaded series brings its platform's."""
        platform, annotated = self.matrix.platform, self.matrix.columns.shape[1] > 0
        needs_table = self.source.probes is None and not annotated
        needs_table &= not (platform == NCBI_GENES and self.source.hgnc)
        if not (needs_table and platform and is_download_name(self.source.expression)):
            return self.source.probes, []
        try:
            path = find_file(platform)
        except (NotOnServer, NotRecorded):  # A run that found no annotation has recorded none.
            advice = "Set `hgnc`." if platform == NCBI_GENES else "Give its table as `probes`."
            return None, [f"The rows keep their ids: GEO has no table for {platform}. {advice}"]
        return path, [f"The rows' genes come from GEO's annotation ({platform})."]
