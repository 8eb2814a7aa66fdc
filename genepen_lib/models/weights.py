"""A linear model's weights as a reader wants them: by gene, and as an equation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats


def weight_series(by_score: Floats, genes: pd.Index, classes: Sequence[object]) -> pd.Series:
    """From scores × genes: all but zeros, the largest first; by class if there are several."""
    parts = []
    for row in by_score:
        order = np.argsort(-np.abs(row), kind="stable")[: np.count_nonzero(row)]
        parts.append(pd.Series(row[order], genes[order].rename("gene"), name="weight"))
    return pd.concat(parts, keys=classes, names=["class"]) if len(parts) > 1 else parts[0]


def equation(score: str, intercept: float, weights: pd.Series) -> str:
    """Such as ``score = 1.2 + 0.5 × TP53 − 0.31 × MYC``. A line breaks only between terms."""
    terms = (
        f"{'−' if weight < 0 else '+'}\xa0{abs(weight):.5g}\xa0×\xa0{name}"
        for name, weight in weights[weights != 0].items()
    )
    return " ".join([f"{score} = {'−' if intercept < 0 else ''}{abs(intercept):.6g}", *terms])
