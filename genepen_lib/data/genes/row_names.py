"""Which of a matrix's columns names its genes, and which of its rows are no genes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ..io.delimiters import name_key
from ..io.matrix import FLAG_COLUMNS, SYMBOL_COLUMNS, Matrix, names_genes
from ..io.tables import get_column, match_column
from .identifiers import GeneNames, is_accession, numbers_rows

ROW_NUMBERS = "(row number)"
_COUNTER = re.compile(r"|unnamed0|x1?|v1|id|index|rows?(id|number|names?)?|n[or]?|s?no|number|rank")
_ID = r"ENS[A-Z]*[GTP]\d+(?:\.\d+)?(?:_PAR_Y)?|[NX][MR]_\d+(?:\.\d+)?"
_BARE_ID = rf"{_ID}|(?:M?STRG|HGNC)[.:]\d+|\d+"
_JOINED = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<id>{_BARE_ID}) ?\| ?(?P<symbol>[^|]*)",
        rf"(?P<symbol>[^|]*?) ?\| ?(?P<id>{_BARE_ID})",
        rf"(?P<symbol>\S+) \((?P<id>{_BARE_ID})\)",
        rf"(?P<id>{_ID})[_:;, ]+\(?(?!PAR_Y)(?P<symbol>[A-Za-z][^\s()]*)\)?",
        rf"(?P<symbol>\S+?)[_:;, ]+(?P<id>{_ID})",
    )
]
_DECOY = re.compile(r"(REV|CON)__|(?i:rev|contam|cont|decoy|reverse)_\w*[|\d]|cRAP|##")
_NO_GENE = re.compile(
    rf"({_DECOY.pattern}|AFFX[-_]|ERCC-\d{{5}}|SIRV\d).*|(NEG|POS)_[A-H](\(.*\))?"
    r"|(GE_)?(Dark|Bright)Corner\d*|\([-+]\).+"
    r"|(?i:-*controls?|(neg|pos)(ative|itive)?[ _.-]?(control|ctrl)s?([ _]?\d+)?|blank|empty"
    r"|((column|sample|overall) )?(average|avg|mean|median|st\.? ?dev|standard deviation|variance"
    r"|minimum|maximum|library size|total)([ :(].*)?)"
)


def with_identifiers(matrix: Matrix, notes: list[str]) -> Matrix:
    """The matrix with its rows named by another column, if its first only counts or describes."""
    names, about = matrix.columns.index.tolist(), matrix.columns
    counts = _COUNTER.fullmatch(name_key(matrix.corner)) and numbers_rows(names, gaps=True)
    if matrix.platform or not about.shape[1] or (_identifies(names) and not counts):
        return matrix
    for column in about:
        if _identifies(own := about[column].tolist()) and not numbers_rows(own):
            notes.append(f"The rows of {matrix.name} are named by its column {column!r}.")
            kept = about.assign(**{ROW_NUMBERS if counts else matrix.corner: names})
            return replace(matrix, columns=kept.set_axis(pd.Index(own, dtype=str)), corner=column)
    return matrix


def own_entries(
    matrix: Matrix,
    gene_column: str | None,
    known: pd.Index | None,
    hgnc: GeneNames | None,
    notes: list[str],
) -> list[str]:
    """What the matrix itself says of each row's gene.

    That is its column of symbols or else its row names, unless another column, or a part of joined
    names, has clearly more of the ``known`` genes.
    """
    about = matrix.columns
    if gene_column is not None:
        columns = {gene_column: get_column(about, gene_column, matrix.name).tolist()}
    else:
        first = _symbol_column(matrix)
        columns = {} if first is None else {first: about[first].tolist()}
        columns[""] = about.index.tolist()
        others = about.columns.drop([*columns, ROW_NUMBERS], errors="ignore")
        columns |= {
            it: own for it in others if _identifies(own := about[it].tolist(), digits=False)
        }
    readings = [(name, it) for name, cells in columns.items() for it in _readings(cells, hgnc)]
    column, entries = readings[0]
    if known is not None and len(readings) > 1:
        genes = set(known.tolist())
        shared = [len(genes.intersection(_approved(cells, hgnc))) for _, cells in readings]
        margins = [1 if name == "" else 2 for name, _ in readings]
        best = int(np.argmax(np.divide(shared, margins)))
        column, entries = readings[best if shared[best] > margins[best] * shared[0] else 0]
    if column:
        notes.append(f"Genes were named by the column {column!r} of {matrix.name}.")
    if entries != columns[column]:
        example = next(
            f"{a} is {b}" for a, b in zip(columns[column], entries, strict=True) if a != b
        )
        notes.append(f"Joined identifiers were split: {example}.")
    if gene_column is None and numbers_rows(entries) and _are_entrez_ids(known, hgnc, len(entries)):
        raise InputError(
            f"The rows of {matrix.name} are only numbered ({examples(entries, 3)}), and would pass "
            "for Entrez ids. Give the table that names them as `probes`, or add a column of genes."
        )
    return entries


def are_no_genes(matrix: Matrix, entries: Sequence[str]) -> NDArray[np.bool_]:
    """Controls, decoys, contaminants and summaries, by their names or by a column of flags."""
    others = set(filter(_NO_GENE.fullmatch, set(entries)))
    decoys = matrix.columns.index.str.match(f"(?:{_DECOY.pattern})")
    found = np.array([entry in others for entry in entries]) | decoys
    for column in matrix.columns:
        if flags := FLAG_COLUMNS.get(name_key(column)):
            found |= matrix.columns[column].str.casefold().isin(flags).to_numpy()
    return found & ~found.all()


def _symbol_column(matrix: Matrix) -> str | None:
    """The one that is headed so; or one that looks so, beside mere numbers or headed as genes."""
    about, names = matrix.columns, matrix.columns.index.tolist()
    if name_key(matrix.corner).endswith("symbol"):
        return None
    if headed := match_column(about.columns, *SYMBOL_COLUMNS):
        return headed
    is_numbered = _COUNTER.fullmatch(name_key(matrix.corner)) and all(map(str.isdecimal, names))
    for column in about:
        if is_numbered or ROW_NUMBERS in about or names_genes(column):
            cells = about[column].tolist()
            is_symbol = [bool(it) and " " not in it and not is_accession(it) for it in cells[:500]]
            if np.mean(is_symbol) > 0.5 and (names_genes(column) or _identifies(cells)):
                return column
    return None


def _identifies(cells: list[str], digits: bool = True) -> bool:
    """Whether most cells are single words, each its own. Without ``digits``, numbers are none."""
    some = cells[:: len(cells) // 2000 + 1]
    word = r"(?![-+]?\d*[.,]\d+$)[^\s]{1,200}" if digits else r"(?![-+\d.,;]+$)[^\s]{1,200}"
    words = {it for it in some if re.fullmatch(word, it) or _split(it)}
    return len(words) > len(some) / 2


def _split(name: str) -> tuple[str, str] | None:
    """The id and the symbol of a name that joins them."""
    for pattern in _JOINED:
        if (found := pattern.fullmatch(name)) and not is_accession(found["symbol"]):
            return found["id"], "" if found["symbol"] in ("?", "NA", "-") else found["symbol"]
    return None


def _readings(cells: list[str], hgnc: GeneNames | None) -> list[list[str]]:
    """Joined names by their symbols, by their ids and whole. An id that HGNC knows is the surer."""
    if not any(map(_split, cells[:: len(cells) // 200 + 1])):
        return [cells]
    parts = [_split(cell) or (cell, cell) for cell in cells]
    ids = [id_ for id_, _ in parts]
    symbols = [
        id_ if not symbol or (hgnc and len(hgnc.lookup(id_)[1]) == 1) else symbol
        for id_, symbol in parts
    ]
    return [symbols, ids, cells]


def _approved(cells: list[str], hgnc: GeneNames | None) -> list[str]:
    return cells if hgnc is None else [[*hgnc.lookup(it)[1], it][0] for it in cells]


def _are_entrez_ids(known: pd.Index | None, hgnc: GeneNames | None, n_rows: int) -> bool:
    """Whether numbers would be taken for such, and not for the nodes of a numbered network."""
    numbers = [] if known is None else [int(it) for it in known.tolist() if str(it).isdecimal()]
    return hgnc is not None or max(numbers, default=0) > 10 * n_rows + 1000
