"""Named gene sets, and the GMT files that hold them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError
from ..parameter_types import InputFile
from .tables import open_text, unique_names

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_WEIGHT = re.compile(r",\d\.\d+(?=\t|$)")  # Enrichr's older libraries write TP53,1.0


class GeneSets(Mapping[str, tuple[str, ...]]):
    """A read-only mapping from each set's name to its genes, indexed for fast overlaps.

    Attributes
    ----------
    names, genes : the rows and columns of ``membership``, a sparse matrix of zeros and ones.
    descriptions : the description of each set that has one.
    """

    def __init__(
        self, sets: Mapping[str, Iterable[object]], descriptions: Mapping[str, str] | None = None
    ) -> None:
        if any(isinstance(genes, str) for genes in sets.values()):
            raise InputError("Each gene set must be a list of genes, not one text.")
        members = [list(genes) for genes in sets.values()]
        columns, genes = pd.factorize(
            np.array(list(map(str, chain.from_iterable(members))), dtype=object)
        )
        rows = np.repeat(np.arange(len(members)), [len(genes) for genes in members])
        self.names, self.genes = pd.Index(list(sets), dtype=object), pd.Index(genes)
        self.membership = sparse.csr_array(
            (np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=(len(sets), len(genes))
        )
        self.membership.data[:] = 1  # A gene listed twice counts once.
        self.descriptions = dict(descriptions or {})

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
    """Read a GMT file, or download ``"reactome"``.

    A line holds a name, a description and the genes, separated by tabs. Different sets of one
    name are kept apart as ``A`` and ``A (2)``. Sets without genes are left out.
    """
    found: dict[tuple[str, frozenset[str]], tuple[str, list[str]]] = {}
    for number, line in enumerate(open_text(source), start=1):
        cells = _cells(line)
        if len(cells) < 2 and found and re.match(r"\w", cells[0]):
            raise InputError(
                f"{source}, line {number}: a gene set's fields need tabs between them."
            )
        if genes := [gene for gene in cells[2:] if gene]:
            if not cells[0]:
                raise InputError(f"{source}, line {number}: the gene set has no name.")
            found.setdefault((cells[0], frozenset(genes)), (cells[1], genes))
    if not found:
        raise InputError(
            f"{source} holds no gene sets. Each line of a GMT file has a name, a description and "
            "the genes, separated by tabs."
        )
    named = dict(zip(unique_names(name for name, _ in found), found.values(), strict=True))
    return GeneSets(
        {name: genes for name, (_, genes) in named.items()},
        {name: description for name, (description, _) in named.items() if description},
    )


def write_gmt(
    gene_sets: Mapping[str, Iterable[object]],
    path: str | PathLike[str],
    descriptions: Mapping[str, str] | None = None,
) -> None:
    """Write gene sets as GMT. A set without a description gets GSEA's ``na``."""
    descriptions = descriptions or getattr(gene_sets, "descriptions", {})
    lines = [
        "\t".join(_as_cell(str(text)) for text in (name, descriptions.get(name, "na"), *genes))
        for name, genes in gene_sets.items()
    ]
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def _cells(line: str) -> list[str]:
    cells = list(map(str.strip, _WEIGHT.sub("", line).split("\t")))
    if '"' not in line:
        return cells
    # Spreadsheets and R put quotation marks around some cells.
    return [
        quoted[1].replace('""', '"').strip() if (quoted := _QUOTED.fullmatch(cell)) else cell
        for cell in cells
    ]


def _as_cell(text: str) -> str:
    if re.search(r"[\t\r\n]", text):
        raise InputError(f"{text!r} holds a tab or a line break, which GMT cannot store.")
    return '"' + text.replace('"', '""') + '"' if _QUOTED.fullmatch(text) else text
