"""A DataFrame as an HTML table."""

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from .markup import block


def table_html(frame: pd.DataFrame, link: str, caption: str | None, rows: int | None) -> str:
    """The first ``rows`` rows (None for all), with a link to the file that holds the rest."""
    shown = frame.iloc[:rows]
    return block(
        "table",
        columns=[str(column) for column in frame.columns],
        numeric=[is_numeric_dtype(kind) and not is_bool_dtype(kind) for kind in frame.dtypes],
        rows=shown.astype(object).where(shown.notna(), None).to_numpy().tolist(),
        total=len(frame),
        link=link,
        caption=caption,
    )
