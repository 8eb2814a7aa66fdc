"""Rescale a linear model so that its probabilities hold in new samples. The rule is our own.

A penalty shrinks the log odds and a discriminant overstates them, by amounts that only held-out
samples show. docs/methods.md derives the rule.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfcx, logit

from ...solvers.glm.path import solve_path
from ...solvers.glm.penalties import elastic_net_penalty
from ...stats.error_rates import CROSS_VALIDATED
from ...stats.gene_scores import effective_sample_size
from ..base import Floats, LinearGeneClassifier, TrainingData
from ..resampling import Split
from .path import Problem

_CONSTANT = 1e-9  # Log odds that vary less than this come from a model without genes.


def calibrate(
    model: LinearGeneClassifier,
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
    gap, variance = _held_out_gap(data, np.hstack([terms, data.batches]), splits, fold_scores)
    # Bayes' rule for normal scores, with 0 moved to halfway between the classes.
    slope, factor = gap / variance, gap / variance / spread
    others = _without_genes(model, data) - factor * explained
    others += slope * gap * _regression(data.y - 0.5, terms, data.weights)
    model.coef_, model.intercept_ = factor * model.coef_, others[:1]
    if len(others) > 1:
        model._covariate_coef = others[1:]
    return float(factor)


def _held_out_gap(
    data: TrainingData, nuisance: Floats, splits: Sequence[Split], fold_scores: Sequence[Floats]
) -> tuple[float, float]:
    """The gap between the classes in new samples, and the variance within them.

    Both are in units of the scores' SD in training, so that models of any scale can be pooled.
    """
    parts, training_shares = [], []
    for (train, test), scores in zip(splits, fold_scores, strict=True):
        weights = data.weights * np.bincount(train, minlength=len(scores))
        own = scores - nuisance @ _regression(scores, nuisance, weights)
        spread = _spread(own, weights)
        parts.append(own[test] / spread if spread >= _CONSTANT else np.zeros(len(test)))
        training_shares.append(weights.sum() / data.weights.sum())
    z, rows = np.concatenate(parts), np.concatenate([test for _, test in splits])
    labels = (data.y - nuisance @ _regression(data.y, nuisance, data.weights))[rows]
    weights = data.weights[rows] / data.weights[rows].sum()
    weights *= effective_sample_size(data.weights, data.y)
    information = max(weights @ labels**2, _CONSTANT)
    gap = weights @ (labels * z) / information
    # One imagined sample of unit variance keeps a perfect separation finite.
    weights *= z != 0
    variance = (weights @ (z - gap * labels) ** 2 + 1) / (weights.sum() + 1)
    # The posterior mean of a gap that is not negative, so that the order of samples stands.
    error = np.sqrt(CROSS_VALIDATED * variance / information)
    gap += error * np.sqrt(2 / np.pi) / erfcx(-gap / error / np.sqrt(2))
    return gap / np.sqrt(np.mean(training_shares)), variance


def _without_genes(model: LinearGeneClassifier, data: TrainingData) -> Floats:
    """The intercept and covariate weights of a model that has no genes."""
    if not data.covariates.shape[1]:
        return logit([np.average(data.y, weights=data.weights)])
    blank = replace(data, X=np.zeros((len(data.y), 1)), batches=data.batches[:, :0])
    problem = Problem(blank, data.weights, True, lambda _: elastic_net_penalty(1, l1_ratio=1))
    path = problem.on_input_scale(solve_path(problem.design, problem.penalty, np.ones(1)), model)
    return np.append(path.intercepts, path.covariate_coefs)


def _regression(values: NDArray, terms: Floats, weights: Floats) -> NDArray:
    root = np.sqrt(weights)
    return np.linalg.lstsq(terms * root[:, None], values * root)[0]


def _spread(residuals: Floats, weights: Floats) -> float:
    return float(np.sqrt(np.average(residuals**2, weights=weights)))
