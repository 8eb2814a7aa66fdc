"""Several tables as one, and samples' scores as a table."""

from collections.abc import Mapping

import pandas as pd

from ..arrays import Floats
from ..data.outcome import Outcome


def score_table(samples: pd.Index, outcome: Outcome, scores: Floats) -> pd.DataFrame:
    """Each sample's name, outcome and score; or its score for each of several classes."""
    observed = pd.DataFrame(outcome.as_y())
    if outcome.kind != "survival":
        observed.columns = pd.Index(["is_case" if outcome.kind == "binary" else "label"])
    names = [f"score_{name}".removesuffix("_") for name in outcome.parts]
    columns = pd.DataFrame({"sample": samples}), observed, pd.DataFrame(scores, columns=names)
    return pd.concat(columns, axis="columns")


def stacked(tables: Mapping, *levels: str) -> pd.DataFrame:
    """The tables one below the other, with their keys as the first columns."""
    filled = {key: table for key, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=levels).reset_index(list(levels)).reset_index(drop=True)
