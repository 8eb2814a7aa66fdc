"""A DataFrame as an HTML table."""

import pandas as pd
from markupsafe import Markup, escape
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from ...wording import counted
from .headings import heading
from .markup import block, readable, with_interval

WHOLE_ROWS = 60  # A table up to this long needs no scrolling
FIRST_ROWS = 200  # Of a longer one, the browser lays out so many at first
MOST_ROWS = 60_000  # Enough for every gene
LONGEST_LINE = 28  # Characters; a column with longer text wraps


def table_html(frame: pd.DataFrame, link: str, caption: str | None, rows: int | None) -> str:
    """Every row, with a link to the file. A long table scrolls, with ``rows`` of it in view."""
    head, columns = [], []
    for name, column in frame.iloc[:MOST_ROWS].items():
        texts, look = [*map(readable, _cells(column))], ""
        if not _is_numeric(column):
            kind = "prose" if max(map(len, texts), default=0) > LONGEST_LINE else "words"
            look, texts = f' class="gp-{kind}"', [escape(with_interval(it)) for it in texts]
        head.append(f"<th{look}>{escape(heading(name))}</th>")
        columns.append([f"<td{look}>{text}</td>" for text in texts])
    lines = [f"<tr>{''.join(cells)}</tr>\n" for cells in zip(*columns, strict=True)]
    height = rows if len(frame) > max(WHOLE_ROWS, rows or MOST_ROWS) else None
    first, size = FIRST_ROWS if height else len(lines), counted(len(lines), "row").capitalize()
    return block(
        "table",
        head=Markup("".join(head)),
        rows=Markup("".join(lines[:first])),
        waiting=Markup("".join(lines[first:])),
        height=height and max(height, 8),
        size=size + f", the first of the file's {len(frame):,}" * (len(frame) > MOST_ROWS),
        link=link,
        caption=caption,
    )


def _cells(column: pd.Series) -> list[object]:
    """Python values, with None where missing. Counts that a gap made floats are whole again."""
    if is_float_dtype(column) and all(it.is_integer() and abs(it) < 1e9 for it in column.dropna()):
        column = column.astype("Int64")
    return column.astype(object).where(column.notna(), None).tolist()


def _is_numeric(column: pd.Series) -> bool:
    """Whether its cells are numbers or percentages, and so need no escaping."""
    if is_numeric_dtype(column):
        return not is_bool_dtype(column)
    return bool(column.dropna().astype(str).str.fullmatch(r"[\d.]+%").all())
