"""The logistic, squared and Cox losses: all that the solver knows of what is predicted.

Each one's Hessian in the margins is BᵀB, where B takes one pass over the samples. B is diagonal
but for Cox's, which first takes from each sample the mean of those who outlast it.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from ..compiled import Indices, Vector, entry_point, kernel

LOGISTIC, SQUARED, COX = range(3)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


class Loss(NamedTuple):
    """The outcome as the solver reads it. Cox's samples run by stratum, the longest time first."""

    kind: int
    labels: Vector  # ±1; the values; or 1 for an event.
    weights: Vector  # Sum to 1.
    deaths: Vector  # Cox: at the last of the samples that share a time, the weight of their events.
    starts: Vector  # Cox: 1 at the first sample of a stratum.


LossField = Annotated[Loss, typeof(Loss(0, *np.zeros((4, 1))))]


def make_loss(
    kind: int, y: NDArray, weights: NDArray, strata: NDArray | None = None
) -> tuple[Loss, Indices]:
    """The loss of the samples that have a weight, and their rows.

    ``y`` is 1 for a case, the values, or columns of times and events.
    """
    rows, unused = np.flatnonzero(weights), np.empty(0)
    if kind != COX:
        labels = np.where(y[rows] == 1, 1.0, -1.0) if kind == LOGISTIC else y[rows].astype(float)
        return Loss(kind, labels, weights[rows] / weights.sum(), unused, unused), rows
    strata = np.zeros(len(y)) if strata is None else strata
    rows = rows[np.lexsort((-y[rows, 0], strata[rows]))]
    events, shares = y[rows, 1].astype(float), weights[rows] / weights.sum()
    starts = np.append(True, np.diff(strata[rows]) != 0)
    ties = np.flatnonzero(starts | np.append(True, np.diff(y[rows, 0]) != 0))
    deaths = np.zeros(len(rows))
    deaths[np.append(ties[1:], len(rows)) - 1] = np.add.reduceat(shares * events, ties)
    return Loss(kind, events, shares, deaths, starts.astype(float)), rows


def null_intercept(loss: Loss) -> float:
    """The margin that is best for all samples alike. To Cox's loss, all are equal."""
    mean = float(loss.weights @ loss.labels)
    return math.log((1 + mean) / (1 - mean)) if loss.kind == LOGISTIC else mean


@entry_point
def residuals_at(loss: Loss, margins: Vector) -> Vector:
    """``differentiate`` for Python: the residuals alone."""
    residuals = np.empty(len(margins))
    differentiate(loss, margins, residuals, np.empty(len(margins)), np.empty(len(margins)))
    return residuals


@entry_point
def losses_at(loss: Loss, margins: NDArray[np.float64]) -> Vector:
    """The loss of each row of margins, for Python."""
    totals = np.empty(len(margins))
    for row in range(len(margins)):
        totals[row] = loss_along(loss, margins[row], margins[row], 0.0)
    return totals


@kernel
def loss_along(loss: Loss, margins: Vector, shift: Vector, step: float) -> float:
    """The loss at ``margins + step * shift``. It is never negative."""
    labels, weights = loss.labels, loss.weights
    total = top = at_risk = 0.0
    for i in range(len(margins)):
        margin = margins[i] + step * shift[i]
        if loss.kind == LOGISTIC:
            error = -labels[i] * margin
            total += weights[i] * (max(error, 0.0) + math.log1p(math.exp(-abs(error))))
        elif loss.kind == SQUARED:
            total += weights[i] * (labels[i] - margin) ** 2 / 2
        else:
            top, earlier, own = _join_risk_set(loss, i, margin, top, at_risk)
            at_risk = earlier + own
            if labels[i]:
                total -= weights[i] * (margin + math.log(weights[i]))
            if loss.deaths[i]:
                total += loss.deaths[i] * (top + math.log(at_risk))
    return total


@kernel
def differentiate(
    loss: Loss, margins: Vector, residuals: Vector, curvatures: Vector, carries: Vector
) -> float:
    """Fill in the derivative in each margin, and B: its squared diagonal, and Cox's ``carries``.

    Returns χ², where the dual loses at most χ² (1 − s)² when the residuals are multiplied by s.
    """
    labels, weights, chi_square = loss.labels, loss.weights, 0.0
    if loss.kind == COX:
        return _differentiate_cox(loss, margins, residuals, curvatures, carries)
    if loss.kind == SQUARED:
        for i in range(len(margins)):
            residuals[i], curvatures[i] = weights[i] * (margins[i] - labels[i]), weights[i]
            chi_square += residuals[i] * (margins[i] - labels[i])
        return chi_square
    for i in range(len(margins)):
        curvatures[i] = _decay(abs(margins[i]))
    for i in range(len(margins)):
        likelier = 1 / (1 + curvatures[i])
        rarer, is_right = curvatures[i] * likelier, labels[i] * margins[i] > 0
        chi_square += weights[i] * (curvatures[i] if is_right else 1 / max(curvatures[i], 1e-300))
        residuals[i] = -labels[i] * weights[i] * (rarer if is_right else likelier)
        curvatures[i] = weights[i] * rarer * likelier
    return chi_square


@kernel
def _decay(x: float) -> float:
    """exp(−x) for x ≥ 0, to full precision down to 1e-304. Unlike ``exp``, it is vectorised."""
    x = 700.0 if x > 700 else x
    halvings = np.rint(x * (1 / math.log(2)))
    rest, series = halvings * math.log(2) - x, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * np.int64(1023 - np.int32(halvings) << 52).view(np.float64)


@kernel
def _join_risk_set(
    loss: Loss, i: int, margin: float, top: float, at_risk: float
) -> tuple[float, float, float]:
    """The largest margin so far and, over its exponential, the earlier hazards and this one."""
    if loss.starts[i]:
        return margin, 0.0, loss.weights[i]
    smaller = math.exp(-abs(margin - top))
    if margin > top:
        return margin, at_risk * smaller, loss.weights[i]
    return top, at_risk, loss.weights[i] * smaller


@kernel
def _differentiate_cox(
    loss: Loss, margins: Vector, residuals: Vector, curvatures: Vector, carries: Vector
) -> float:
    """In shares of the risk set, so that no margin overflows."""
    top = at_risk = 0.0
    for i in range(len(margins)):
        top, earlier, own = _join_risk_set(loss, i, margins[i], top, at_risk)
        at_risk = earlier + own
        carries[i], residuals[i] = earlier / at_risk, own / at_risk
    hazard = chi_square = tied = 0.0  # The cumulative hazard of the whole risk set
    for i in range(len(margins) - 1, -1, -1):
        share, died = residuals[i], loss.weights[i] * loss.labels[i]
        if loss.deaths[i]:
            hazard, tied = hazard + loss.deaths[i], loss.deaths[i]
        chi_square += died * (died / max(tied * share, 1e-300) - 1)
        residuals[i], curvatures[i] = hazard * share - died, hazard * share * carries[i]
        hazard, tied = hazard * carries[i], tied * carries[i]
    return max(chi_square, 0.0)


@kernel
def multiply_root(roots: Vector, carries: Vector, vector: Vector, out: Vector) -> None:
    """``out = B @ vector``, for B's diagonal ``roots``. If that is all, ``carries`` is empty."""
    mean = 0.0
    for i in range(len(carries)):
        out[i], mean = (
            roots[i] * (vector[i] - mean),
            carries[i] * mean + (1 - carries[i]) * vector[i],
        )
    if len(carries) == 0:
        for i in range(len(roots)):
            out[i] = roots[i] * vector[i]


@kernel
def multiply_transposed_root(roots: Vector, carries: Vector, vector: Vector) -> None:
    """``vector = Bᵀ @ vector``."""
    for i in range(len(roots)):
        vector[i] *= roots[i]
    _pass_back(carries, vector)


@kernel
def _pass_back(carries: Vector, vector: Vector) -> None:
    later = 0.0
    for i in range(len(carries) - 1, -1, -1):
        vector[i], later = vector[i] + (1 - carries[i]) * later, carries[i] * later - vector[i]


@kernel
def curvature_along(curvatures: Vector, carries: Vector, shift: Vector) -> float:
    """``‖B @ shift‖²``."""
    total = mean = 0.0
    for i in range(len(carries)):
        total += curvatures[i] * (shift[i] - mean) ** 2
        mean = carries[i] * mean + (1 - carries[i]) * shift[i]
    if len(carries) == 0:
        for i in range(len(shift)):
            total += curvatures[i] * shift[i] * shift[i]
    return total


@kernel
def multiply_hessian(curvatures: Vector, carries: Vector, vector: Vector, out: Vector) -> None:
    """``out = BᵀB @ vector``."""
    multiply_root(curvatures, carries, vector, out)
    _pass_back(carries, out)


@kernel
def largest_approach(kind: int, margins: Vector, shift: Vector) -> float:
    """Along the move, the curvature grows by no more than the exponential of this."""
    high = low = 0.0
    if kind == LOGISTIC:
        for i in range(len(margins)):
            high = max(high, abs(shift[i]) * (margins[i] * shift[i] < 0))
    elif kind == COX:
        for i in range(len(margins)):
            high, low = max(high, shift[i]), min(low, shift[i])
    return high - low
