"""Gene identifiers: HGNC's approved symbols, and names that a spreadsheet has damaged."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...errors import InputError
from ...parameter_types import InputFile
from ..io.files import find_file
from ..io.tables import match_column, read_table

# Kinds of name, most trusted first, with their headings in HGNC's complete and custom downloads.
KINDS = {
    "approved symbol": ("symbol", "Approved symbol"),
    "HGNC id": ("hgnc_id",),
    "Entrez id": ("entrez_id", "NCBI Gene ID"),
    "Ensembl id": ("ensembl_gene_id",),
    "UniProt id": ("uniprot_ids",),
    "RefSeq accession": ("refseq_accession", "RefSeq IDs"),
    "MANE transcript": ("mane_select",),
    "previous symbol": ("prev_symbol", "Previous symbols"),
    "alias": ("alias_symbol", "Alias symbols"),
}
_VERSIONED = re.compile(r"(ENS[GT]|[NX][MR]_)\d+\.\d+")
_ACCESSION = re.compile(
    r"[\d.]+|(ENS[A-Z]*|[NX][MRP]_|ILMN_|HGNC:|M?STRG\.)\d[\d.]*|.+_[as]t|A_\d\d_P\d+"
)
_MONTH = "jan|feb|mar|mrz|mär|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez"
_DAMAGED = re.compile(
    rf"\d\d?[-./ ]+({_MONTH})\.?(-\d{{2,4}})?|(mar|sep)-\d\d|(dec|oct|nov|feb|apr)-0\d"
    r"|\d{4}[-/]\d\d[-/]\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{2,4}|\d[.,]\d+e\+\d+",
    re.IGNORECASE,
)


class Change(NamedTuple):
    """An identifier that was renamed, lost or ambiguous: a row of ``Study.identifiers``."""

    source: str
    identifier: str
    status: str
    detail: str = ""


class GeneNames:
    """HGNC's names for human genes. ``read_hgnc`` makes one from a file.

    Parameters
    ----------
    table : HGNC's complete set, as text.
    where : its name, for messages.

    Attributes
    ----------
    symbols : ``symbols[kind][name]`` lists the approved symbols that a name may mean.
    full_names : by approved symbol.
    """

    def __init__(self, table: pd.DataFrame, where: str = "The HGNC table") -> None:
        approved = match_column(table.columns, *KINDS["approved symbol"])
        if approved is None:
            raise InputError(f"{where} has no column 'symbol': it is not HGNC's complete set.")
        if status := match_column(table.columns, "status"):
            table = table[~table[status].str.contains("withdrawn", case=False)]
        title = match_column(table.columns, "name", "Approved name")
        titles = table[title] if title else [""] * len(table)
        self.full_names: dict[str, str] = dict(zip(table[approved], titles, strict=True))
        self.symbols: dict[str, dict[str, list[str]]] = {}
        for kind, headings in KINDS.items():
            found = defaultdict(list)
            if column := match_column(table.columns, *headings):
                for symbol, cell in zip(table[approved], table[column], strict=True):
                    for name in dict.fromkeys(cell.replace(", ", "|").split("|")) if cell else ():
                        found[_unversioned(name)].append(symbol)
            self.symbols[kind] = dict(found)
        # Some collections write C1ORF112 for C1orf112.
        for kind in ("approved symbol", "previous symbol"):
            by_name = self.symbols[kind]
            by_name |= {name.upper(): genes for name, genes in by_name.items() if "orf" in name}

    def lookup(self, name: str) -> tuple[str, list[str]]:
        """The most trusted kind of name that this is, and the approved symbols that it may mean."""
        bare = _unversioned(name)
        for kind, by_name in self.symbols.items():
            if bare in by_name:
                return kind, by_name[bare]
        return "unknown", []

    def translate(
        self, names: Iterable[str], source: str = ""
    ) -> tuple[dict[str, str], list[Change]]:
        """The name to use for each name, and what was renamed, unknown or ambiguous.

        Names are never merged: if several mean one gene, only the most trusted takes its symbol.
        A name that is not translated stays as it is.
        """
        translation = {name: name for name in names}
        changes, claims, trust = [], defaultdict(list), list(KINDS)
        damaged = damaged_names(translation)
        for name in translation:
            kind, symbols = ("unknown", []) if name in damaged else self.lookup(name)
            if len(symbols) == 1:
                rank = -1 if name == symbols[0] else trust.index(kind)
                claims[symbols[0]].append((rank, name, kind))
            elif symbols:
                changes.append(Change(source, name, "ambiguous", f"{kind} of {', '.join(symbols)}"))
            else:
                changes.append(Change(source, name, "unknown", "not in HGNC"))
        for symbol, rivals in claims.items():
            rivals.sort()
            for place, (rank, name, kind) in enumerate(rivals):
                if place > 0 or (len(rivals) > 1 and rivals[1][0] == rank):
                    detail = f"{kind} of {symbol}, as is {rivals[place == 0][1]}"
                    changes.append(Change(source, name, "ambiguous", detail))
                elif name != symbol:
                    translation[name] = symbol
                    changes.append(Change(source, name, "renamed", f"{kind} of {symbol}"))
        return translation, changes


def read_hgnc(source: InputFile = "hgnc") -> GeneNames:
    """Read HGNC's complete set from ``source``: a file, or the download ``hgnc``."""
    path = find_file(source).resolve()
    return _read_hgnc(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _read_hgnc(path: Path, _modified: int) -> GeneNames:
    return GeneNames(read_table(path), path.name)


def _unversioned(name: str) -> str:
    return name.partition(".")[0] if "." in name and _VERSIONED.fullmatch(name) else name


def is_accession(name: str) -> bool:
    """Whether it is a database's or an array's id, and no symbol."""
    return _ACCESSION.fullmatch(name) is not None


def numbers_rows(names: Sequence[str], gaps: bool = False) -> bool:
    """Whether these are the numbers from 0 or 1 in any order; with ``gaps``, after a filter too."""
    if len(names) < 2 or not all(map(str.isdecimal, names)):
        return False
    numbers = set(map(int, names))
    low, high, count = min(numbers), max(numbers), len(names)
    is_dense = 2 * low <= count and high <= 5 * count if gaps else low <= 1 and high - low < count
    return is_dense and len(numbers) == count


def whole_ids(names: Iterable[str]) -> list[str]:
    """``7157`` for ``7157.0``, as pandas writes a column of ids in which one was missing."""
    return [name[:-2] if name[-2:] == ".0" and name[:-2].isdecimal() else name for name in names]


def damaged_names(names: Iterable[str]) -> set[str]:
    """The names that a spreadsheet has turned into dates or numbers, such as ``1-Mar``."""
    distinct = set(names)
    numbers = {name for name in distinct if name.isdecimal()}
    # Among symbols, a date saved as its serial number; among numbers, an Entrez id.
    among_symbols = len(numbers) < len(distinct) / 2
    serials = {name for name in numbers if len(name) == 5 and "35000" < name < "50000"}
    return set(filter(_DAMAGED.fullmatch, distinct)) | (serials if among_symbols else set())


def summarize_changes(changes: list[Change], what: str) -> str:
    """A sentence on what ``GeneNames.translate`` did."""
    statuses = [change.status for change in changes]
    return (
        f"HGNC gave {statuses.count('renamed'):,} of {what} their approved symbols; "
        f"{statuses.count('ambiguous'):,} ambiguous and {statuses.count('unknown'):,} unknown "
        "names were kept as they are."
    )
