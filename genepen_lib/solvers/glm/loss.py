"""The logistic loss: all that the solver knows of it. Labels are ±1, and weights sum to 1."""

import math

import numpy as np
from numpy.typing import NDArray

from .compiled import Vector, entry_point, kernel


def encode_labels(y: NDArray) -> Vector:
    """From 1 for a case and 0 for a control."""
    return np.where(y == 1, 1.0, -1.0)


def null_intercept(labels: Vector, weights: Vector) -> float:
    """The margin that is best for all samples alike."""
    return math.log(weights[labels > 0].sum() / weights[labels < 0].sum())


@entry_point
def residuals_at(labels: Vector, weights: Vector, margins: Vector) -> Vector:
    """``differentiate`` for Python, without the curvatures."""
    residuals = np.empty(len(margins))
    differentiate(labels, weights, margins, residuals, np.empty(len(margins)))
    return residuals


@kernel
def loss_along(
    labels: Vector, weights: Vector, margins: Vector, shift: Vector, step: float
) -> float:
    """The loss at ``margins + step * shift``."""
    total = 0.0
    for i in range(len(margins)):
        error = -labels[i] * (margins[i] + step * shift[i])
        total += weights[i] * (max(error, 0.0) + math.log1p(math.exp(-abs(error))))
    return total


@kernel
def differentiate(
    labels: Vector, weights: Vector, margins: Vector, residuals: Vector, curvatures: Vector
) -> None:
    """Fill in the loss's first and second derivative in each margin."""
    for i in range(len(margins)):
        curvatures[i] = math.exp(-abs(margins[i]))
    for i in range(len(margins)):
        likelier = 1 / (1 + curvatures[i])
        rarer = curvatures[i] * likelier
        residuals[i] = -labels[i] * weights[i] * (rarer if labels[i] * margins[i] > 0 else likelier)
        curvatures[i] = weights[i] * rarer * likelier


@kernel
def largest_approach(margins: Vector, shift: Vector) -> float:
    """The largest move of a margin toward zero. Along the move, no curvature grows by more than
    its exponential."""
    largest = 0.0
    for i in range(len(margins)):
        if margins[i] * shift[i] < 0:
            largest = max(largest, abs(shift[i]))
    return largest


@kernel
def shrinking_cost(residuals: Vector, curvatures: Vector, shrink: float) -> float:
    """A bound on what the dual loses when the residuals are multiplied by ``shrink``: a χ² above
    the Kullback–Leibler divergence."""
    odds = 0.0
    for i, residual in enumerate(residuals):
        odds += residual * residual / max(curvatures[i], 1e-300)
    return math.pow(1 - shrink, 2) * odds
