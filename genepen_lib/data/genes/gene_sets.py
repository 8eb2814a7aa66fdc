"""Named gene sets, and the GMT files that hold them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ...errors import InputError
from ...parameter_types import InputFile
from ..io.tables import open_text, unique_names
from ..io.writing import write_text
from .annotation_names import as_text

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True, eq=False, repr=False)
class GeneSets(Mapping[str, tuple[str, ...]]):
    """A read-only mapping from each set's name to its genes, indexed for fast overlaps.

    Attributes
    ----------
    descriptions : each set's description, indexed by its name.
    genes : every gene that is in some set.
    membership : sets × ``genes``, true for a member.
    """

    descriptions: pd.Series
    genes: pd.Index
    membership: sparse.csr_array

    @classmethod
    def from_mapping(cls, sets: Mapping[str, Iterable[object]]) -> "GeneSets":
        """From each set's name to its genes."""
        if any(isinstance(genes, str) for genes in sets.values()):
            raise InputError("Each gene set must be a list of genes, not one text.")
        members = [list(genes) for genes in sets.values()]
        listed = pd.Index(list(chain.from_iterable(members)), dtype=object)
        columns, genes = as_text(listed).factorize(use_na_sentinel=False)
        starts = np.cumsum([0, *map(len, members)])
        return cls(pd.Series("", list(sets)), genes, _incidence(columns, starts, len(genes)))

    @property
    def names(self) -> pd.Index:
        """The sets' names."""
        return self.descriptions.index

    def renumbered(self, columns: NDArray[np.intp], n_columns: int) -> sparse.csr_array:
        """``membership`` with each gene moved to its place in ``columns``, or dropped for -1."""
        return _incidence(columns[self.membership.indices], self.membership.indptr, n_columns)

    def __getitem__(self, name: str) -> tuple[str, ...]:
        row = self.names.get_loc(name)
        start, end = self.membership.indptr[row : row + 2]
        return tuple(sorted(self.genes.to_numpy()[self.membership.indices[start:end]]))

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"GeneSets({len(self):,} sets, {len(self.genes):,} genes)"


def read_gmt(source: InputFile) -> GeneSets:
    """Read the GMT file ``source``, or download ``"reactome"``.

    A line holds a name, a description and the genes, separated by tabs. If the descriptions are
    genes of other sets, they are read as genes. Different sets of one name are kept apart as ``A``
    and ``A (2)``. Sets without genes are left out.
    """
    lines = pc.split_pattern(pa.array([open_text(source).read()], pa.large_string()), "\n").values
    cells = pc.split_pattern(lines, "\t")
    starts, encoded = cells.offsets.to_numpy(), cells.values.dictionary_encode()
    texts, codes = _cleaned(encoded.dictionary), encoded.indices.to_numpy()
    widths = np.diff(starts)
    names = texts.take(codes[starts[:-1]]).to_numpy(zero_copy_only=False)
    seconds = texts.take(codes[starts[:-1] + (widths > 1)]).to_numpy(zero_copy_only=False)

    is_gene = np.ones(len(codes), dtype=bool)
    is_gene[starts[:-1]] = is_gene[starts[:-1] + (widths > 1)] = False
    used = np.zeros(len(texts), dtype=bool)
    used[codes[is_gene]] = True
    if _are_genes(seconds[widths > 1], names[widths > 1], widths[widths > 1], texts.filter(used)):
        is_gene[starts[:-1][widths > 1] + 1], seconds = True, np.full(len(seconds), "")
        used[codes[is_gene]] = True
    genes = texts.filter(used & (pc.binary_length(texts).to_numpy() > 0)).unique()
    if len(genes) == 0:
        raise InputError(
            f"{source} holds no gene sets. Each line of a GMT file has a name, a description and "
            "the genes, separated by tabs."
        )
    columns = pc.index_in(texts, genes).fill_null(-1).to_numpy()
    membership = _incidence(np.where(is_gene, columns[codes], -1), starts, len(genes))

    rows = _rows_of_sets(membership, names, widths, source)
    unique = pd.Index(names[rows])
    unique = unique if unique.is_unique else pd.Index(unique_names(unique))
    return GeneSets(
        pd.Series(seconds[rows], unique),
        pd.Index(genes.to_pandas(deduplicate_objects=False)),
        membership[rows],
    )


def _are_genes(seconds: NDArray, names: NDArray, widths: NDArray, genes: pa.Array) -> bool:
    """Whether the second fields are genes of the sets too, and so no descriptions."""
    own = pd.unique(seconds[(seconds != names) & (seconds != (widths - 2).astype(str))])
    own = own[~np.isin(own, ["", "NA", "na"])]
    return len(own) > 0 and pc.is_in(pa.array(own, genes.type), genes).true_count > 0.3 * len(own)


def _cleaned(cells: pa.Array) -> pa.Array:
    """Without spaces, a spreadsheet's quotation marks, or Enrichr's weights, as in TP53,1.0."""
    cells = pc.utf8_trim_whitespace(cells)
    if pc.any(pc.starts_with(cells, '"')).as_py():
        bare = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
        is_quoted = pc.match_substring_regex(cells, f"^{_QUOTED.pattern}$")
        cells = pc.if_else(is_quoted, pc.utf8_trim_whitespace(bare), cells)
    if pc.any(pc.ends_with(cells, ",1.0")).as_py():
        cells = pc.replace_substring_regex(cells, r",-?\d+\.\d+$", "")
    return cells


def _incidence(columns: NDArray, starts: NDArray, n_columns: int) -> sparse.csr_array:
    """A row for each stretch of ``columns``, without repeats and without the entries of -1."""
    shape = len(starts) - 1, n_columns
    entries = sparse.csr_array((columns >= 0, np.maximum(columns, 0), starts), shape)
    # A product merges repeats and drops false entries without sorting the rows.
    return entries @ sparse.eye_array(n_columns, dtype=bool, format="csr")


def _rows_of_sets(
    membership: sparse.csr_array, names: NDArray, widths: NDArray, source: InputFile
) -> NDArray[np.intp]:
    """The lines that hold a set, each once. A title may stand above them."""
    rows = np.flatnonzero(np.diff(membership.indptr))
    for line in np.flatnonzero(widths == 1):
        if line > rows[0] and re.match(r"\w", names[line]):
            raise InputError(f"{source}, line {line + 1}: a set's fields need tabs between them.")
    if len(unnamed := rows[names[rows] == ""]):
        raise InputError(f"{source}, line {unnamed[0] + 1}: the gene set has no name.")
    namesakes = rows[pd.Index(names[rows]).duplicated(keep=False)]
    contents = pd.Series([(names[row], frozenset(membership[[row]].indices)) for row in namesakes])
    return rows[~np.isin(rows, namesakes[contents.duplicated().to_numpy()])]


def write_gmt(
    gene_sets: Mapping[str, Iterable[object]],
    path: str | PathLike[str],
    descriptions: Mapping[str, str] | None = None,
) -> None:
    """Write gene sets as GMT.

    Parameters
    ----------
    gene_sets : ``GeneSets``, or any mapping from a set's name to its genes.
    path : the file to write.
    descriptions : by name; by default those of ``GeneSets``. A set without one gets GSEA's ``na``.
    """
    descriptions = dict(descriptions or getattr(gene_sets, "descriptions", {}))
    lines = [
        "\t".join(_as_cell(str(text)) for text in (name, descriptions.get(name) or "na", *genes))
        for name, genes in gene_sets.items()
    ]
    write_text("".join(f"{line}\n" for line in lines), path)


def _as_cell(text: str) -> str:
    if re.search(r"[\t\r\n]", text):
        raise InputError(f"{text!r} holds a tab or a line break, which GMT cannot store.")
    return '"' + text.replace('"', '""') + '"' if _QUOTED.fullmatch(text) else text
