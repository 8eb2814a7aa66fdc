"""From the rows of a matrix to genes. Nothing here looks at the labels."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ...parameter_types import InputFile
from ..io.blocks import on_threads
from ..io.files import find_file
from ..io.geo import is_geo_file, read_geo_platform
from ..io.matrix import SYMBOL_COLUMNS, Matrix, text_table
from ..io.tables import get_column, match_column, read_table, unique_names
from .identifiers import Change, GeneNames, damaged_names, summarize_changes, whole_ids
from .row_names import ROW_NUMBERS

Probes: TypeAlias = InputFile | pd.DataFrame | pd.Series

GENE_COLUMNS = (
    *SYMBOL_COLUMNS,
    "gene_assignment",
    "gene",
    "entrez_gene_id",
    "entrez_id",
    "gene_id",
    *("ensembl_id", "mrna_assignment", "SPOT_ID (2)", "SPOT_ID.1", "GB_ACC", "RefSeq", "ORF"),
)
SOURCE = "expression"
# R writes NA for every probe without a gene. On a few rows only, it is taken for a name.
MAX_ROWS_CALLED_NA = 3


def read_probes(source: Probes, about: pd.DataFrame, gene_column: str | None) -> list[str]:
    """The table's entry for each of a matrix's ``columns``; empty if it has none."""
    features = about.index
    if isinstance(source, pd.DataFrame | pd.Series):
        named = not isinstance(source.index, pd.RangeIndex)
        table = pd.DataFrame(source).reset_index(drop=not named, allow_duplicates=True)
        where, table = "The probe table", text_table(table)
    else:
        path = find_file(source)
        where = path.name
        if is_geo_file(path):
            table = read_geo_platform(path)
        else:
            table = read_table(path, expect=[gene_column] if gene_column else GENE_COLUMNS)
            if table.columns[0] in features and gene_column is None:
                table = read_table(path, header=False).rename(columns=str)
    if table.empty or table.shape[1] < 2:
        raise InputError(f"{where} needs a row for each probe, with the probe and its gene.")
    # Lists and sets are many times faster here than Arrow's text. GEO ignores the letter case.
    wanted, keys = _upper(features), [_upper(table[name]) for name in table]
    overlaps = [len(set(wanted).intersection(column)) for column in keys]
    if ROW_NUMBERS in about and 2 * max(overlaps) < min(len(wanted), len(table)):
        wanted = about[ROW_NUMBERS].tolist()
        overlaps = [len(set(wanted).intersection(keys[0]))]
    probes, names = table.iloc[:, np.argmax(overlaps)], keys[np.argmax(overlaps)]
    if len(set(names)) < probes.nunique():  # Here the case tells probes apart.
        wanted, names = features.tolist(), probes.tolist()
    if max(overlaps) < 0.1 * min(len(set(wanted)), len(table)):
        raise InputError(
            f"{where} does not describe this matrix: it has {examples(table.iloc[:, 0], 3)}, "
            f"and the matrix has {examples(features, 3)}. Is it for another platform?"
        )
    others = table.drop(columns=probes.name)
    if gene_column is None and others.shape[1] == 1:
        gene_column = others.columns[0]
    filled = [name for name in others if (others[name] != "").any()]
    if (gene_column := gene_column or match_column(filled, *GENE_COLUMNS)) is None:
        raise InputError(f"Set `gene_column` to one of {where}'s: {examples(others.columns, 30)}.")
    entries: dict[str, str] = {}
    genes = get_column(table, gene_column, where)
    for probe, entry in zip(names, genes.tolist(), strict=True):
        entries[probe] = f"{entries[probe]} /// {entry}" if probe in entries else entry
    return [entries.get(feature, "") for feature in wanted]


def _upper(names: pd.Index | pd.Series) -> list[str]:
    return "\0".join(names.tolist()).upper().split("\0")


def assign_genes(
    features: pd.Index, entries: list[str], hgnc: GeneNames | None, notes: list[str]
) -> tuple[list[str], list[Change]]:
    """The gene of each feature, empty unless its entry names exactly one, and what was lost."""
    counts = Counter(entries)
    blank = {"", "---", "-"}
    blank |= {name for name in ("NA", "nan", "null", "#N/A") if counts[name] > MAX_ROWS_CALLED_NA}
    genes, changes = [], []
    for feature, entry in zip(features.tolist(), whole_ids(entries), strict=True):
        if entry not in blank and "//" not in entry and ";" not in entry:
            genes.append(entry)
            continue
        named = [name for name in _split_entry(entry) if name not in blank]
        genes.append(named[0] if len(named) == 1 else "")
        if len(named) != 1:
            status = "several genes" if named else "no gene"
            changes.append(Change(SOURCE, feature, status, ", ".join(named)))
    for status, count in Counter(change.status for change in changes).items():
        notes.append(f"Left out {count:,} row(s) with {status}.")

    damaged = damaged_names(genes)
    if hgnc is not None:
        translation, renamed = hgnc.translate(filter(None, genes), SOURCE)
        genes = [translation.get(gene, "") for gene in genes]
        changes += [change for change in renamed if change.identifier not in damaged]
        notes.append(summarize_changes(renamed, "the matrix's genes"))
    if damaged:
        positions = [position for position, gene in enumerate(genes) if gene in damaged]
        apart = unique_names(genes[position] for position in positions)
        for position, name in zip(positions, apart, strict=True):
            genes[position] = name
            changes.append(Change(SOURCE, name, "damaged", "a spreadsheet's date or number"))
        notes.append(
            f"{len(apart):,} gene name(s) look damaged by a spreadsheet: {examples(apart)}. "
            "They may stand for different genes, so each row was kept apart."
        )
    return genes, changes


def drop_mostly_missing(
    matrix: Matrix, genes: list[str], max_missing: float, notes: list[str]
) -> tuple[list[str], list[Change]]:
    """``genes`` with the features that are too often missing left unassigned."""
    shares = np.isnan(matrix.values).mean(axis=0)
    dropped = [i for i in np.flatnonzero((shares > max_missing) | (shares == 1)) if genes[i]]
    if dropped:
        notes.append(
            f"Left out {len(dropped):,} row(s) missing in more than {max_missing:.0%} of the "
            "samples (`max_missing`)."
        )
    genes = list(genes)
    for position in dropped:
        genes[position] = ""
    return genes, [Change(SOURCE, name, "mostly missing") for name in matrix.columns.index[dropped]]


def _split_entry(entry: str) -> list[str]:
    """The distinct genes of ``A /// B``; or the leading one of a protein group, ``A;B``.

    Affymetrix lists every transcript near the probes, as ``NM_1 // A // title /// …``, with clones
    and predictions among them. Only those of the best-curated kind count.
    """
    if "//" not in entry:
        return [name for it in entry.split(";") if (name := it.strip())][:1]
    parts = [re.split(r"\s*//\s*", part.strip()) for part in entry.split("///")]
    genes = [(_standing(fields), gene) for fields in parts if (gene := _gene_of(fields)) != "---"]
    best = max((standing for standing, _ in genes), default=None)
    return list(dict.fromkeys(gene for standing, gene in genes if standing == best))


def _gene_of(fields: list[str]) -> str:
    if len(fields) < 7:
        return fields[min(1, len(fields) - 1)]
    # A transcript's line names its source, and RefSeq's title has the symbol in brackets.
    symbols = re.findall(r"\(([^()\s]+)\),", fields[2]) if fields[1] == "RefSeq" else []
    return symbols[-1] if symbols else "---"


def _standing(fields: list[str]) -> tuple[bool, ...]:
    """A curated mRNA comes first, then a curated RNA, then a gene that has an Entrez id."""
    if len(fields) == 1:
        return ()
    return (
        fields[0][:3] == "NM_",
        fields[0][:3] == "NR_",
        len(fields) == 5 and fields[4].isdecimal(),
    )


def highest_probes(values: NDArray[np.float64], genes: Sequence[str]) -> list[str]:
    """``genes`` with only each gene's feature of highest mean left assigned."""
    used = np.flatnonzero(np.asarray(genes, dtype=object) != "")
    means = pd.Series(np.nanmean(values[:, used], axis=0), index=used)
    best = set(means.groupby([genes[position] for position in used.tolist()]).idxmax())
    return [gene if position in best else "" for position, gene in enumerate(genes)]


def average_probes(
    values: NDArray[np.float64], genes: Sequence[str]
) -> tuple[NDArray[np.float64], pd.Index]:
    """The log2 of each gene's mean intensity, and the genes in order of appearance.

    In a mean of logs, the noise of a probe that detects nothing would drown one that works.
    A gene is missing where one of its probes is: probes differ in level, so the mean of the
    others would be a false jump.
    """
    codes, names = pd.factorize(np.array([gene or None for gene in genes], dtype=object))
    used = np.flatnonzero(codes >= 0)
    if len(names) == len(used):
        return (values if len(used) == len(codes) else values.take(used, axis=1)), pd.Index(names)
    used = used[np.argsort(codes[used], kind="stable")]
    counts = np.bincount(codes[used])
    starts = counts.cumsum() - counts
    means = np.empty((len(values), len(names)))

    def average(samples: slice) -> None:
        for mean, sample in zip(means[samples], values[samples], strict=True):
            logs = sample.take(used)
            brightest = np.maximum.reduceat(logs, starts)  # Taken out, so that nothing overflows.
            logs -= brightest.repeat(counts)
            mean[:] = brightest + np.log2(np.add.reduceat(np.exp2(logs), starts) / counts)

    size = 2**21 // values.shape[1] + 1
    list(on_threads(average, ([slice(at, at + size)] for at in range(0, len(values), size))))
    return means, pd.Index(names)
