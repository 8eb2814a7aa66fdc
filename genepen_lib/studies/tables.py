"""Several tables as one."""

from collections.abc import Mapping

import pandas as pd


def stacked(tables: Mapping, *levels: str) -> pd.DataFrame:
    """The tables one below the other, with their keys as the first columns."""
    filled = {key: table for key, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=levels).reset_index(list(levels)).reset_index(drop=True)
