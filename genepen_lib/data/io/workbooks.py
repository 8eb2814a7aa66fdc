"""Files that hold several tables: Excel's workbooks, and R's saved objects."""

import datetime
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError, examples, suggestion
from .files import check_size, check_values, first_bytes, import_extra

R_TYPES = (".rds", ".rdata", ".rda")
# By their first bytes, because many programs call a text file .xls
_WORKBOOK_READERS = {b"PK\x03\x04": "openpyxl", b"\xd0\xcf\x11\xe0": "xlrd"}


def sheet_as_text(path: Path, sheet: str | None) -> bytes | None:
    """The named sheet, or else the only one with a table, tab-separated. None for other files."""
    if path.suffix.lower() not in (".xlsx", ".xlsm", ".xls"):
        return None
    if (engine := _WORKBOOK_READERS.get(first_bytes(path, 4))) is None:
        return None
    import_extra(engine, path)
    options = {"header": None, "dtype": object, "na_filter": False}
    try:
        if engine == "openpyxl":
            with zipfile.ZipFile(path) as archive:
                check_size(path, sum(part.file_size for part in archive.infolist()))
        # The warnings concern styles and drawings, which are not read.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = pd.ExcelFile(file, engine)
            tops = book.parse(None, nrows=50, **options)
            tables = [it for it, top in tops.items() if ((top != "").sum(axis=1) > 1).sum() > 1]
            cells = book.parse(_chosen(sheet, tops, tables or [*tops][:1], path.name), **options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each reader has errors of its own.
        raise InputError(f"{path.name} is not a whole Excel workbook: {error}.") from None
    check_values(path.name, cells.size)
    return cells.map(_cell_text).to_csv(sep="\t", header=False, index=False).encode()


def read_r_table(path: Path, name: str | None) -> pd.DataFrame:
    """The matrix or data frame of an ``.rds`` file, or the named or only one of an ``.RData``."""
    rdata = import_extra("rdata", path)
    try:
        # The warnings concern classes that are not read.
        with warnings.catch_warnings(action="ignore"):
            content = (rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda)(path)
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read as R's data ({error}). Save the table with write.csv."
        ) from None
    objects = content if isinstance(content, dict) else {name: content}
    tables = {key: it for key, it in objects.items() if getattr(it, "ndim", 0) == 2}
    if not tables:
        raise InputError(
            f"{path.name} holds no matrix or data frame. From another object, save exprs(x), "
            "assay(x) or as.data.frame(colData(x))."
        )
    table: Any = tables[_chosen(name, tables, [*tables], path.name)]
    check_values(path.name, table.size)
    table = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
    is_numbered = table.index.equals(pd.RangeIndex(1, len(table) + 1))
    return (table.reset_index(drop=True) if is_numbered else table).rename_axis(None)


def _chosen(wanted: str | None, names: Collection[Any], tables: list[Any], file: str) -> Any:
    if wanted is not None and wanted not in names:
        raise InputError(f"{file} has no sheet or table {wanted!r}. {suggestion(wanted, names)}")
    if wanted is None and len(tables) > 1:
        raise InputError(
            f"{file} has the tables {examples(map(str, tables), 20)}. Name one with "
            "`expression_sheet` or `samples_sheet`, or save it as a file of its own."
        )
    return wanted or tables[0]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "#N/A" if value != value else " ".join(str(value).splitlines())  # Any error is NaN.
