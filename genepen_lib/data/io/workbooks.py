"""A sheet of an Excel workbook as tab-separated text, for the table reader."""

import csv
import datetime
import io
import warnings
import zipfile
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from ...errors import InputError, examples, suggestion
from .files import check_size, check_values, import_extra

WORKBOOK_TYPES = (".xlsx", ".xlsm")


def sheet_as_text(path: Path, sheet: str | None) -> bytes:
    """The named sheet, or else the only one that holds a table."""
    openpyxl = import_extra("openpyxl", path)
    text, n_cells = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            # They concern styles and drawings, which are not read.
            warnings.filterwarnings("ignore", module="openpyxl")
            check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                for row in _choose_sheet(book, sheet, path.name).values:
                    n_cells += len(row)
                    check_values(path.name, n_cells)
                    writer.writerow(map(_cell_text, row))
    except (zipfile.BadZipFile, KeyError, ParseError, OSError) as error:
        raise InputError(f"{path.name} is not a whole Excel workbook: {error}.") from None
    return text.getvalue().encode()


def _choose_sheet(book: Any, wanted: str | None, name: str) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # Some programs record them wrongly, which would drop cells.
    if wanted is not None:
        if wanted not in sheets:
            raise InputError(f"{name} has no sheet {wanted!r}. {suggestion(wanted, sheets)}")
        return sheets[wanted]
    tables = [title for title, sheet in sheets.items() if _holds_table(sheet)]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on the sheets {examples(tables, 20)}. Name one with "
            "`expression_sheet` or `samples_sheet`, or save it as a file of its own."
        )
    return sheets[tables[0]] if tables else book.worksheets[0]


def _holds_table(sheet: Any) -> bool:
    return sum(len(row) - row.count(None) > 1 for row in islice(sheet.values, 50)) > 1


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else " ".join(str(value).splitlines())
