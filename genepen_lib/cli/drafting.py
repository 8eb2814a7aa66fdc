"""Look into a file or accession, and draft the ``data`` section of a parameter file for it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..data.affymetrix.collection import CelFiles, is_raw
from ..data.io.downloads import NCBI_GENES, is_download_name
from ..data.io.expression_files import likeliest_way_round, read_expression
from ..data.io.files import file_type, find_file
from ..data.io.matrix import Matrix
from ..data.io.sample_tables import read_samples, without_side_columns
from ..data.io.tables import unique_names
from ..data.scaling import SCALE_WORDS, detect_scale
from ..errors import InputError
from ..parameter_types import InputFile
from .drafted_classes import UNDECIDED, class_lines, quoted

_TABLES = (".tsv", ".csv", ".txt", ".xlsx", ".xls", ".cls", ".chip", ".annot")


def draft_data_section(sources: Sequence[InputFile], folder: Path = Path()) -> str:
    """Commented YAML that lists the candidate labels, with paths relative to ``folder``.

    What is not sure is left as ``???``, which a run refuses. Several sources become ``cohorts``.
    """
    if len(sources) == 1:
        lines = _cohort_lines(sources[0], folder)
    else:
        lines = ["cohorts:  # Settings beside this one hold for all of them"]
        for name, source in zip(_cohort_names(sources), sources, strict=True):
            lines += [f"  {quoted(name)}:", *(f"    {it}" for it in _cohort_lines(source, folder))]
    lines += [
        "# covariates: [age, sex]  # Columns that the genes must add to",
        "# batch: batch  # A column, if the samples were processed in batches",
        '# network: "string:9606"  # To join the genes: a download, or a file of edges',
        "# hgnc: hgnc  # Reconciles human symbols, Entrez ids and Ensembl ids",
    ]
    return "data:\n" + "".join(f"  {_printable(line)}\n" for line in lines)


def _cohort_names(sources: Sequence[InputFile]) -> list[str]:
    """The files' names or, if those repeat, their folders'."""
    paths = [Path(source).absolute() for source in sources]
    if len(set(paths)) < len(paths):
        raise InputError("--from names the same cohort twice.")
    names = [path.name.partition(".")[0].removesuffix("_series_matrix") for path in paths]
    folders = [path.parent.name for path in paths]
    return unique_names(folders if len(set(folders)) > len(set(names)) else names)


def _cohort_lines(source: InputFile, folder: Path) -> list[str]:
    downloaded, raw = is_download_name(source), is_raw(source)
    path = find_file(source, or_folder=raw)

    def written(file: Path) -> str:
        return quoted(os.path.relpath(file.resolve(), folder.resolve()))

    lines = [f"expression: {quoted(str(source)) if downloaded else written(path)}"]
    if raw:
        matrix, cdf = CelFiles(source).listing(), _beside(path, "", [".cdf"])
        about = f"{len(matrix.rows):,} raw arrays, for RMA."
        lines.append(f"cdf: {written(cdf) if cdf else UNDECIDED}  # The chip's CDF file")
    else:
        matrix = without_side_columns(likeliest_way_round(read_expression(source)), [])
        about = (
            f"{len(matrix.rows):,} samples × {len(matrix.columns):,} rows; by their range, "
            f"the values are {SCALE_WORDS[detect_scale(matrix.values, matrix.columns.index)]}."
        )
    lines.insert(0, f"# {about}")
    traits = matrix.rows
    if traits.columns.empty:
        table = None if downloaded else _beside(path, r"sample|pheno|metadata|\.cls$")
        if table is None:
            lines.append(f"samples: {UNDECIDED}  # A table with a row per sample, and its class")
            lines.append('# label_pattern: "^(tumor|normal)"  # Or this, for `samples` and `label`')
        else:
            lines.append(f"samples: {written(table)}")
            traits = read_samples(table, "label", [], cls_labels="by_number").table
    lines += class_lines(traits)

    table = None if downloaded else _beside(path, rf"probe|\.chip$|^{matrix.platform}\b")
    if table:
        return [*lines, f"probes: {written(table)}"]
    if raw:
        return [*lines, "# probes: GPL570  # The chip's platform in GEO, or a file, to get genes"]
    return lines + _probe_lines(matrix, downloaded)


def _probe_lines(matrix: Matrix, downloaded: bool) -> list[str]:
    if matrix.platform == NCBI_GENES:
        return ["# The values are NCBI's counts, which are downloaded with the series."]
    if matrix.platform and matrix.columns.columns.empty:
        if downloaded:
            return [f"# The annotation of {matrix.platform} is downloaded with the series."]
        return [f"# probes: {matrix.platform}  # Downloads the platform's annotation; or a file"]
    rows = ", ".join(matrix.columns.index[:3])
    return [f"# probes: probes.tsv  # Needed if the rows ({rows}) are probes, not genes"]


def _beside(path: Path, pattern: str, types: Sequence[str] = _TABLES) -> Path | None:
    """The only file whose name fits, in the same folder or, if it is a folder, inside it."""
    found = [
        file
        for file in [*path.parent.iterdir(), *path.glob("*")]
        if file != path and re.search(pattern, file.name, re.I) and file_type(file) in types
    ]
    return found[0] if len(found) == 1 else None


def _printable(line: str) -> str:
    """A user's text must not end a comment's line."""
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in line)
