"""A DataFrame as an HTML table."""

import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from .markup import block


def table_html(frame: pd.DataFrame, link: str, caption: str | None, rows: int | None) -> str:
    """The first ``rows`` rows (None for all), with a link to the file that holds the rest."""
    shown = frame.iloc[:rows]
    return block(
        "table",
        columns=[it if "." in it else it.replace("_", " ") for it in map(str, frame.columns)],
        numeric=[_is_numeric(column) for _, column in shown.items()],
        rows=list(zip(*(_cells(column) for _, column in shown.items()), strict=True)),
        total=len(frame),
        link=link,
        caption=caption,
    )


def _cells(column: pd.Series) -> list[object]:
    """Python values, with None where missing. Counts that a gap made floats are whole again."""
    if is_float_dtype(column) and all(it.is_integer() and abs(it) < 1e9 for it in column.dropna()):
        column = column.astype("Int64")
    return column.astype(object).where(column.notna(), None).tolist()


def _is_numeric(column: pd.Series) -> bool:
    if is_numeric_dtype(column):
        return not is_bool_dtype(column)
    return all(str(cell).endswith("%") for cell in column.dropna())
