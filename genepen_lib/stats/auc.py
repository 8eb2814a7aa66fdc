"""The area under the ROC curve, for many scores at once."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..solvers.compiled import entry_point


def auc_of_columns(
    y: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None
) -> NDArray[np.float64]:
    """The AUC of each column of ``scores`` (samples × models). ``y`` is 1 for a case."""
    is_case = np.asarray(y) == 1
    rows = np.array(np.transpose(scores), dtype=np.float64, order="C", ndmin=2)
    weights = np.ones(len(is_case)) if weights is None else np.array(weights, dtype=np.float64)
    if rows.shape[1] != len(is_case) or np.isnan(rows).any():
        raise ValueError("AUC needs one score for each sample, with none missing.")
    cases, controls = weights * is_case, weights * ~is_case
    if not (cases.any() and controls.any()):
        raise ValueError("AUC needs both classes.")
    return _ordered_pairs(rows, np.argsort(rows), cases, controls) / (cases.sum() * controls.sum())


def auc(y: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The chance that a case scores above a control, with a tie counted as half."""
    return float(auc_of_columns(y, scores, weights)[0])


@entry_point
def _ordered_pairs(scores: NDArray, orders: NDArray, cases: NDArray, controls: NDArray) -> NDArray:
    pairs = np.zeros(len(scores))
    for model in range(len(scores)):
        controls_below = tied_cases = tied_controls = 0.0
        order = orders[model]
        for rank, sample in enumerate(order):
            tied_cases += cases[sample]
            tied_controls += controls[sample]
            if rank + 1 == len(order) or scores[model, order[rank + 1]] != scores[model, sample]:
                pairs[model] += tied_cases * (controls_below + tied_controls / 2)
                controls_below += tied_controls
                tied_cases = tied_controls = 0.0
    return pairs
