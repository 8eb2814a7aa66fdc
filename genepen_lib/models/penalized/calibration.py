"""Rescale a linear model so that its predictions hold in new samples. The rule is our own.

A penalty shrinks the log odds and a discriminant overstates them, by amounts that only held-out
samples show. docs/methods.md derives the rule.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfcx, logit

from ...arrays import Indices
from ...solvers.glm.path import solve_path
from ...solvers.glm.penalties import elastic_net_penalty
from ...stats.error_rates import CROSS_VALIDATED
from ...stats.gene_scores import effective_sample_size
from ..base import Floats, TrainingData
from ..linear import LinearGeneModel
from ..resampling import Split
from .path import Problem

_STEEPEST = 10.0  # A log hazard ratio per SD, for scores that order all events rightly
_CONSTANT = 1e-9  # Scores that vary less than this come from a model without genes.


def calibrate(
    model: LinearGeneModel,
    data: TrainingData,
    splits: Sequence[Split],
    fold_scores: Sequence[Floats],
) -> float:
    """Multiply the genes' weights by one positive factor, and set the other terms to match.

    ``fold_scores`` are the scores of all samples, from the model refitted on each training fold.
    Returns the factor.
    """
    scores = model._gene_scores(data.X)
    terms = np.column_stack([np.ones(len(scores)), data.covariates])
    explained = _regression(scores, terms, data.weights)
    spread = _spread(scores - terms @ explained, data.weights)
    if spread < _CONSTANT:
        return 1.0
    held_out = _held_out_scores(data, np.hstack([terms, data.batches]), splits, fold_scores)
    rule = _bayes_rule if data.outcome.kind == "binary" else _refitted_rule
    slope, others = rule(model, data, terms, held_out)
    factor = slope / spread
    others -= factor * explained
    model._set_weights(factor * model.coef_, others[0])
    if len(others) > 1:
        model._covariate_coef = others[1:]
    return float(factor)


class _HeldOut(NamedTuple):
    """Scores in units of their SD in training, so that models of any scale can be pooled."""

    z: Floats
    rows: Indices
    training_share: float


def _held_out_scores(
    data: TrainingData, nuisance: Floats, splits: Sequence[Split], fold_scores: Sequence[Floats]
) -> _HeldOut:
    parts, training_shares = [], []
    for (train, test), scores in zip(splits, fold_scores, strict=True):
        weights = data.weights * np.bincount(train, minlength=len(scores))
        own = scores - nuisance @ _regression(scores, nuisance, weights)
        spread = _spread(own, weights)
        parts.append(own[test] / spread if spread >= _CONSTANT else np.zeros(len(test)))
        training_shares.append(weights.sum() / data.weights.sum())
    rows = np.concatenate([test for _, test in splits])
    return _HeldOut(np.concatenate(parts), rows, float(np.mean(training_shares)))


def _bayes_rule(
    model: LinearGeneModel, data: TrainingData, terms: Floats, held_out: _HeldOut
) -> tuple[float, Floats]:
    """The slope and other terms for normal scores, with 0 moved to halfway between the classes."""
    z, rows, training_share = held_out
    nuisance = np.hstack([terms, data.batches])
    labels = (data.y - nuisance @ _regression(data.y, nuisance, data.weights))[rows]
    weights = data.weights[rows] / data.weights[rows].sum()
    weights *= effective_sample_size(data.weights, data.y)
    information = max(weights @ labels**2, _CONSTANT)
    gap = weights @ (labels * z) / information
    # One imagined sample of unit variance keeps a perfect separation finite.
    weights *= z != 0
    variance = (weights @ (z - gap * labels) ** 2 + 1) / (weights.sum() + 1)
    gap = _positive(gap, variance / information) / np.sqrt(training_share)
    blank = replace(data, batches=data.batches[:, :0])
    others = _unpenalized(model, blank) + gap**2 / variance * _regression(
        data.y - 0.5, terms, data.weights
    )
    return gap / variance, others


def _refitted_rule(
    model: LinearGeneModel, data: TrainingData, terms: Floats, held_out: _HeldOut
) -> tuple[float, Floats]:
    """The slope and other terms of the model's own loss, fitted to the held-out scores."""
    z, rows, _ = held_out
    size, weights = effective_sample_size(data.weights, data.outcome.codes), data.weights[rows]
    covariates = np.column_stack([data.covariates[rows], z])
    tested = TrainingData(
        z[:, None], data.outcome[rows], weights, covariates, data.batches[rows], None
    )
    fitted = _unpenalized(model, tested)
    if data.outcome.kind == "survival":  # One event has about unit information.
        variance = 1 / np.average(data.outcome.codes, weights=data.weights)
        fitted[0] = -np.average(data.covariates, axis=0, weights=data.weights) @ fitted[1:-1]
        slope = min(fitted[-1], _STEEPEST)
    else:
        errors = data.outcome[rows].centred(tested.y - covariates @ fitted[1:])
        variance, slope = _spread(errors, weights) ** 2 + 1e-12 * data.y.var(), fitted[-1]
        fitted[0] += slope * np.average(z, weights=weights)
    return _positive(slope, variance / size), fitted[:-1]


def _positive(estimate: float, variance: float) -> float:
    """The posterior mean of a held-out effect that is not negative, so that the order stands."""
    error = np.sqrt(CROSS_VALIDATED * variance)
    return estimate + error * np.sqrt(2 / np.pi) / erfcx(-estimate / error / np.sqrt(2))


def _unpenalized(model: LinearGeneModel, data: TrainingData) -> Floats:
    """The intercept and covariate weights of a model that has no genes."""
    if not data.covariates.shape[1]:
        return logit([np.average(data.y, weights=data.weights)])
    blank = replace(data, X=np.zeros((len(data.y), 1)))
    problem = Problem(blank, data.weights, True, lambda _: elastic_net_penalty(1, l1_ratio=1))
    path = problem.on_input_scale(solve_path(problem.design, problem.penalty, np.ones(1)), model)
    return np.append(path.intercepts, path.covariate_coefs)


def _regression(values: NDArray, terms: Floats, weights: Floats) -> NDArray:
    root = np.sqrt(weights)
    return np.linalg.lstsq(terms * root[:, None], values * root)[0]


def _spread(residuals: Floats, weights: Floats) -> float:
    return float(np.sqrt(np.average(residuals**2, weights=weights)))
