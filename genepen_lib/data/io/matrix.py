"""An expression matrix as it was stored, and its readers for tables and AnnData."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ...errors import InputError, examples, suggestion
from .blocks import map_blocks
from .delimiters import Layout, Row, name_key
from .files import check_lines, check_values, import_extra
from .numbers import MISSING, looks_numeric
from .tables import clean_cells, unique_names

# Columns that name a row's gene, best first, as ``name_key`` spells them.
SYMBOL_COLUMNS = (
    *("symbol", "genesymbol", "genesymbols", "hgncsymbol", "hugosymbol", "mgisymbol"),
    *("approvedsymbol", "externalgenename", "associatedgenename", "genenames", "pggenes"),
    *("genename", "featurename", "identifier"),
)
# Columns that flag a row as no gene, with the values that do.
FLAG_COLUMNS = {
    **dict.fromkeys(
        ("reverse", "decoy", "contaminant", "potentialcontaminant", "onlyidentifiedbysite"),
        ("+", "true", "1", "yes"),
    ),
    "controltype": ("1", "-1", "pos", "neg"),
    "codeclass": ("positive", "negative"),
}
# Columns that describe a gene even when they hold numbers.
ANNOTATION_COLUMNS = {
    *SYMBOL_COLUMNS,
    *FLAG_COLUMNS,
    *("description", "geneid", "entrez", "entrezid", "entrezgeneid", "chr", "chromosome"),
    *("start", "end", "strand", "length", "genelength", "effectivelength"),
}
# Headings of the column that names the lines, which outrank a column that only numbers them.
_NAMING = re.compile(
    r"(gene|probe(set)?|entrez(gene)?|ensembl(gene)?|feature|sample)s?(id)?"
    r"|(probe|sample)name|(patient|subject)?id|idref"
)


@runtime_checkable
class AnnDataLike(Protocol):
    """What is used of an AnnData object, whose package is optional."""

    X: Any
    obs: Any
    var: Any
    layers: Any


@dataclass(frozen=True, eq=False)
class Matrix:
    """Numbers, with tables of text about their rows and columns, indexed by name.

    Once ``oriented``, the rows are samples and the columns are features (probes or genes).
    ``corner`` is the heading of a file's column of names. ``faults`` has a message for each of its
    columns that holds a cell which is no number; that counts only if the column is used.
    """

    name: str
    values: NDArray[np.float64]
    rows: pd.DataFrame
    columns: pd.DataFrame
    oriented: bool = False
    platform: str | None = None
    notes: tuple[str, ...] = ()
    corner: str = ""
    faults: dict[str, str] = field(default_factory=dict)

    def refuse_faults(self) -> None:
        for name, message in self.faults.items():
            if name in self.rows.index or name in self.columns.index:
                raise InputError(message)

    def with_row_names(self, names: Iterable[str]) -> Matrix:
        rows = self.rows.set_axis(names_only(names).index)
        renamed = dict(zip(self.rows.index, rows.index, strict=True))
        faults = {
            renamed.get(name, name): message
            for name, message in self.faults.items()
            if name in renamed or name in self.columns.index
        }
        return replace(self, rows=rows, faults=faults)

    def transposed(self) -> Matrix:
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows)

    def take_rows(self, kept: NDArray[np.bool_]) -> Matrix:
        return self if kept.all() else replace(self, values=self.values[kept], rows=self.rows[kept])

    def take_columns(self, kept: NDArray[np.bool_]) -> Matrix:
        if kept.all():
            return self
        return replace(self, values=self.values.compress(kept, axis=1), columns=self.columns[kept])


def names_only(names: Iterable[object]) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index([as_text(name) for name in names], dtype=str))


def as_text(value: object) -> str:
    """A cell of an in-memory table as a file would hold it."""
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    if pd.isna(value) is True:
        return ""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(value).removesuffix(".0") if whole else str(value)


def text_table(table: pd.DataFrame) -> pd.DataFrame:
    """An in-memory table as ``read_table`` would give it, keeping the index."""
    text = table.astype(object).map(as_text).set_axis(names_only(table.index).index)
    return text.set_axis(unique_names(map(as_text, table.columns)), axis="columns")


def read_matrix(
    layout: Layout,
    decimal: str | None = None,
    samples: Collection[str] = (),
    text_columns: Sequence[int] | None = None,
    n_traits: int | None = None,
) -> Matrix:
    """The table's numbers, with one row of the result for each of its columns.

    The first text column names the lines, or else they are numbered. A column that is named in
    ``samples`` holds numbers. Further lines of the header, ``n_traits`` or else those without a
    number, become traits of the columns.
    """
    if n_traits is None:
        n_traits = len([*takewhile(_is_all_text, layout.head)]) % (len(layout.head) or 1)
    further, layout = layout.below(n_traits) if n_traits else ([], layout)
    names = clean_cells(layout.names)
    text = list(text_columns or _text_columns(layout, samples))
    numbers = sorted(set(range(len(names))) - set(text))
    if not layout.head:
        raise InputError(f"{layout.name} has a header but no rows.")
    if not numbers:
        raise InputError(
            f"{layout.name} has no column of numbers. Its first row is {examples(layout.head[0])}."
        )
    check_lines(layout.path, len(numbers))
    if further and len({names[column] for column in numbers}) < len(numbers):
        names = [
            f"{a} {b}".strip() if i in numbers else a
            for i, (a, b) in enumerate(zip(names, further[0], strict=True))
        ]
    blocks, n_values = [], 0
    for block in map_blocks(lambda block: block, layout, text, numbers, decimal, tolerant=True):
        blocks.append(block)
        n_values += block.numbers.size
        check_values(layout.name, n_values)
    cells = [
        clean_cells(cell for block in blocks for cell in block.text[k].to_pylist())
        for k in range(len(text))
    ]
    values = np.concatenate([block.numbers for block in blocks], axis=1)
    about = pd.DataFrame(
        dict(zip(unique_names(names[i] for i in text), cells, strict=True)),
        index=names_only(range(1, values.shape[1] + 1)).index if 0 not in text else None,
    )
    titles = unique_names(row[0] or "header" for row in further)
    traits = {title: [row[i] for i in numbers] for title, row in zip(titles, further, strict=True)}
    is_named = 0 in text or _first_has_names(about)
    matrix = Matrix(
        layout.name,
        values,
        rows=pd.DataFrame(traits, names_only(names[column] for column in numbers).index),
        columns=_named_by_first(about) if is_named else about,
        corner=about.columns[0] if is_named else "",
        faults={names[at]: text for it in blocks[::-1] for at, text in it.faults.items()},
    )
    return _without_blanks(_without_blanks(matrix).transposed()).transposed()


def _is_all_text(row: Row) -> bool:
    """Whether most cells hold text and none a number, as in a line of units or of classes."""
    words = [cell for cell in row[1:] if cell not in MISSING]
    return len(words) >= len(row[1:]) / 2 > 0 and not any(map(looks_numeric, words))


def _first_has_names(about: pd.DataFrame) -> bool:
    """Whether the first column of text names the lines, which a column of classes does not."""
    return about.shape[1] > 0 and (
        _is_naming(about.columns[0]) or about.iloc[:, 0].nunique() > len(about) / 2
    )


def names_genes(heading: object) -> bool:
    """Whether it is headed like a column of gene symbols."""
    return re.fullmatch(r".*symbols?|(pg)?genes?(names?)?", name_key(heading)) is not None


def _is_naming(heading: object) -> bool:
    return _NAMING.fullmatch(name_key(heading)) is not None


def _named_by_first(about: pd.DataFrame) -> pd.DataFrame:
    return about.set_index(about.columns[0]).rename_axis(None)


def _text_columns(layout: Layout, samples: Collection[str]) -> list[int]:
    """The columns of text, with the one that names the lines first."""
    columns, missing = list(zip(*layout.head[:50], strict=True)), set(MISSING)

    def is_text(column: int) -> bool:
        if name_key(layout.names[column]) in ANNOTATION_COLUMNS:
            return True
        if layout.names[column] in samples or looks_numeric(columns[column][0]):
            return False
        filled = [cell for cell in columns[column] if cell not in missing]
        return sum(map(looks_numeric, filled)) < len(filled) / 2

    text = [column for column in range(1, len(columns)) if is_text(column)]
    first = columns[0] if columns else ()
    if text and not layout.names[0] and not any(first):
        return text
    if all(map(looks_numeric, first)) and first:
        start = int(first[0] != "0")
        counts_lines = first == tuple(map(str, range(start, start + len(first))))
        unheaded = name_key(layout.names[0]) in ("", "unnamed0") and len(columns) > 1
        if unheaded and (_is_naming(layout.names[1]) or (counts_lines and text[:1] == [1])):
            return list(dict.fromkeys([1, 0, *text]))
        if layout.names[0] in samples or not all(map(str.isdigit, first)):
            if text:
                return text
            if layout.names[0] in samples or looks_numeric(layout.names[0]):
                raise InputError(
                    f"{layout.name} has no column of gene or sample names. For a bare matrix "
                    "of samples × genes, set `format` to 'genepen'."
                )
            if layout.names[0] and not _is_naming(layout.names[0]):
                return []
    return [0, *text]


def _without_blanks(matrix: Matrix) -> Matrix:
    """Drop the columns that have neither a name nor a value."""
    blank = np.asarray(matrix.columns.index == "")
    blank[blank] = np.isnan(matrix.values[:, blank]).all(axis=0)
    return matrix.take_columns(~blank)


def matrix_from_frame(table: pd.DataFrame, name: str = "The expression table") -> Matrix:
    """A DataFrame either way round. Its names are its index, or else its first column of text."""
    faults = {}
    numeric = np.array([pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes], bool)
    table = table.copy(deep=False)
    # Sorting or filtering leaves row numbers that are no longer a range.
    numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
    headed = numbered and table.shape[1] > 0 and _is_naming(table.columns[0])
    is_range = isinstance(table.index, pd.RangeIndex) and table.index.name is None
    numeric[:1] &= not headed
    describes = np.array([name_key(it) in ANNOTATION_COLUMNS for it in table.columns], bool)
    numeric &= ~describes
    for position in np.flatnonzero(~numeric & ~describes):
        column = table.iloc[:, position]
        parsed = pd.to_numeric(column.astype(object), errors="coerce")
        is_names = position == 0 and (headed or is_range)
        if parsed.count() > column.count() / 2 and not is_names:
            if len(bad := column[parsed.isna() & column.notna() & ~column.isin(MISSING)]):
                place = f"{name}, row {bad.index[0]!r}, column {column.name!r}"
                faults[as_text(column.name)] = f"{place}: {bad.iloc[0]!r} is not a number."
            table.isetitem(position, parsed)
            numeric[position] = True
    about = text_table(table.iloc[:, ~numeric])
    corner = str(table.index.name or "")
    if headed or (is_range and _first_has_names(about)):
        corner = about.columns[0]
        about = _named_by_first(about)
    values = table.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan, copy=True)
    return Matrix(
        name, values, about, names_only(table.columns[numeric]), corner=corner, faults=faults
    )


def matrix_from_anndata(data: AnnDataLike, layer: str | None, name: str = "The AnnData") -> Matrix:
    """``X``, one of the layers, or ``raw``."""
    sources = {key: (data.layers[key], data.var) for key in data.layers if key is not None}
    if (raw := getattr(data, "raw", None)) is not None:
        sources.setdefault("raw", (raw.X, raw.var))
    if data.X is not None:
        sources.setdefault("X", (data.X, data.var))
    if (layer := layer or "X") not in sources:
        raise InputError(f"{name} has no `layer` {layer!r}. {suggestion(layer, sources)}")
    values, genes = sources[layer]
    check_values(name, values.shape[0] * values.shape[1])
    values = values[:]  # Reads an array that is still on disk.
    dense = np.array(values.toarray() if sparse.issparse(values) else values, dtype=float)
    return Matrix(name, dense, text_table(data.obs), text_table(genes), oriented=True)


def read_h5ad(path: Path, layer: str | None) -> Matrix:
    anndata = import_extra("anndata", path)
    try:
        with warnings.catch_warnings():
            # They concern old layouts and repeated names; the latter are dealt with later.
            warnings.simplefilter("ignore")
            data = anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"{path.name} is not a whole h5ad file: {error}.") from None
    try:
        return matrix_from_anndata(data, layer, path.name)
    finally:
        data.file.close()
