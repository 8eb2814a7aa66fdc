"""How scores are judged. Scores are samples × models, and positive for a case."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..data.outcome import Outcome
from .auc import auc_of_columns
from .error_rates import CROSS_VALIDATED, error_interval
from .performance import auc_interval, auc_variance, corrected_t


class Metric:
    """A measure of predictions. One that is a mean over samples need only give its ``losses``.

    Attributes
    ----------
    name : its column in tables, and its value of ``scoring``.
    sign : 1 if higher is better, and -1 if lower is.
    """

    name: str
    sign = -1

    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        """Each sample's loss under each model."""
        raise NotImplementedError

    def score(self, outcome: Outcome, scores: NDArray, weights: Floats | None = None) -> Floats:
        """A value for each model."""
        losses = self.losses(outcome.values, scores.reshape(len(outcome), -1))
        return np.average(losses, axis=0, weights=weights)

    def chance(self, outcome: Outcome) -> float:
        """The value of a model that knows only the share of cases."""
        share = outcome.values.mean()
        blind = np.full(len(outcome), np.log(share / (1 - share)))
        return float(self.score(outcome, blind)[0])

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        """One fixed model's value on a test set, and its 95% interval."""
        raise NotImplementedError


class _Auc(Metric):
    name, sign = "auc", 1

    def score(self, outcome: Outcome, scores: NDArray, weights: Floats | None = None) -> Floats:
        """The share of a cohort's pairs of a case and a control that are in order."""
        y, weights = outcome.values, np.ones(len(outcome)) if weights is None else weights
        parts, pairs = [], []
        for rows in outcome.stratum_rows:
            if count := np.bincount(y[rows], weights[rows], 2).prod():
                parts.append(auc_of_columns(y[rows], scores[rows], weights[rows]))
                pairs.append(count)
        return parts[0] if len(parts) == 1 else np.average(parts, axis=0, weights=pairs)

    def as_normal(self, outcome: Outcome, value: float) -> tuple[float, float]:
        """On the arcsine scale, with its variance. A logit would give 0 and 1 almost no weight."""
        inside = float(np.clip(value, 1e-9, 1 - 1e-9))
        variance = auc_variance(inside, *outcome.class_sizes) / (4 * inside * (1 - inside))
        return float(np.arcsin(np.sqrt(value))), variance

    def from_normal(self, value: float) -> float:
        return float(np.sin(np.clip(value, 0, np.pi / 2)) ** 2)

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        value = float(self.score(outcome, scores)[0])
        return value, *auc_interval(value, *outcome.class_sizes)

    def cross_validated_interval(
        self, outcome: Outcome, by_fold: Floats, test_ratio: float
    ) -> tuple[float, float]:
        """For the folds' mean: our own span of the corrected t and the score interval.

        The first sees how much the model changes between folds; the second holds when a few small
        folds happen to agree.
        """
        spread = corrected_t(by_fold, test_ratio)
        cases, controls = np.divide(outcome.class_sizes, CROSS_VALIDATED)
        low, high = auc_interval(spread.mean, cases, controls)
        return max(0.0, min(low, spread.low)), min(1.0, max(high, spread.high))


class _Deviance(Metric):
    name = "deviance"

    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        return 2 * np.logaddexp(0, np.where(y == 1, -scores.T, scores.T).T)


class _Error(Metric):
    name = "error"

    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        return ((scores.T > 0) != y).T

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        wrong = self.losses(outcome.values, scores)
        low, high = error_interval(wrong.astype(float), outcome.patients)
        return float(wrong.mean()), float(low), float(high)


AUC, DEVIANCE, ERROR = _Auc(), _Deviance(), _Error()
