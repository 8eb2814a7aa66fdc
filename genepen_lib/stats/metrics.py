"""How scores are judged. They are samples × models, and high for a case, a risk or a high value.

Scores for several classes have a last axis of classes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..data.outcome import Outcome
from ..solvers.glm.loss import COX, losses_at, make_loss
from .auc import auc_of_columns
from .concordance import concordant_pairs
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

    def held_out(
        self, outcome: Outcome, scores: Floats, weights: Floats, train: Indices, test: Indices
    ) -> Floats | None:
        """The ``score`` of a fold's test samples, given all samples'; None if they give none."""
        test = test[weights[test] > 0]
        return self.score(outcome[test], scores[test], weights[test]) if len(test) else None

    def chance(self, outcome: Outcome) -> float:
        """The value of a model that knows only the share of cases."""
        share = outcome.values.mean()
        blind = np.full(len(outcome), np.log(share / (1 - share)))
        return float(self.score(outcome, blind)[0])

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        """One fixed model's value on a test set, and its 95% interval."""
        raise NotImplementedError


class Accuracy(Metric):
    """How well scores order the samples of each cohort: what an outcome's verdicts rest on.

    Attributes
    ----------
    label, meaning : its name in reports, and a sentence that defines it.
    by_chance, lowest : its value for scores that know nothing, and for the worst. The best is 1.
    """

    sign, by_chance, lowest = 1, 0.5, 0.0
    label: str
    meaning: str

    @property
    def columns(self) -> list[str]:
        """Those of a value and its interval."""
        return [self.name, f"{self.name}_low", f"{self.name}_high"]

    @property
    def a_label(self) -> str:
        return f"{'an' if self.label == 'AUC' else 'a'} {self.label}"

    @property
    def axis_label(self) -> str:
        return f"{self.label[0].upper()}{self.label[1:]} ({self.by_chance:g} is chance)"

    def chance(self, outcome: Outcome) -> float:
        return self.by_chance

    def held_out(
        self, outcome: Outcome, scores: Floats, weights: Floats, train: Indices, test: Indices
    ) -> Floats | None:
        test = test[weights[test] > 0]
        part = outcome[test].pooled  # Batches may be too small to have pairs in every fold.
        return self.score(part, scores[test], weights[test]) if part.is_informative else None

    def interval(self, outcome: Outcome, value: float, inflation: float = 1) -> tuple[float, float]:
        """95%, for a fixed model on this test set, with the variance times ``inflation``."""
        return auc_interval(value, *np.divide(self._sizes(outcome), inflation))

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        value = float(self.score(outcome, scores)[0])
        return value, *self.interval(outcome, value)

    def cross_validated_interval(
        self, outcome: Outcome, by_fold: Floats, test_ratio: float
    ) -> tuple[float, float]:
        """For the folds' mean: our own span of the corrected t and the score interval.

        The first sees how much the model changes between folds; the second holds when a few small
        folds happen to agree.
        """
        spread = corrected_t(by_fold, test_ratio)
        low, high = self.interval(outcome, spread.mean, CROSS_VALIDATED)
        return max(self.lowest, min(low, spread.low)), min(1.0, max(high, spread.high))

    def as_normal(self, outcome: Outcome, value: float) -> tuple[float, float]:
        """On the arcsine scale, with its variance. A logit would give 0 and 1 almost no weight."""
        inside = float(np.clip(value, 1e-9, 1 - 1e-9))
        variance = auc_variance(inside, *self._sizes(outcome)) / (4 * inside * (1 - inside))
        return float(np.arcsin(np.sqrt(value))), variance

    def from_normal(self, value: float) -> float:
        return float(np.sin(np.clip(value, 0, np.pi / 2)) ** 2)

    def score(self, outcome: Outcome, scores: NDArray, weights: Floats | None = None) -> Floats:
        """The share of each cohort's pairs that are in order."""
        weights = np.ones(len(outcome)) if weights is None else weights
        scores, y = scores.reshape(len(outcome), -1), outcome.values
        parts = [self._pairs(y[rows], scores[rows], weights[rows]) for rows in outcome.stratum_rows]
        ordered, counts = zip(*parts, strict=True)
        return np.sum(ordered, axis=0) / (sum(counts) or np.nan)

    def _pairs(self, y: NDArray, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        raise NotImplementedError

    def _sizes(self, outcome: Any) -> tuple[float, float]:
        """The numbers of cases and controls whose AUC is as precise."""
        return outcome.class_sizes


class _Auc(Accuracy):
    name, label = "auc", "AUC"
    meaning = "The AUC is the chance that a case scores higher than a control."

    def _pairs(self, y: NDArray, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        count = np.bincount(y, weights, 2).prod()
        return count * auc_of_columns(y, scores, weights) if count else 0 * scores[0], count


class _MeanAuc(_Auc):
    label = "mean AUC"
    meaning = (
        "A class's AUC is the chance that one of its samples scores higher for it than another."
    )

    def score(self, outcome: Outcome, scores: NDArray, weights: Floats | None = None) -> Floats:
        by_class = np.moveaxis(scores.reshape(len(outcome), -1, len(outcome.names)), 2, 0)
        aucs = [AUC.score(it, by_class[k], weights) for k, it in enumerate(outcome.parts.values())]
        return np.nanmean(aucs, axis=0)

    def _sizes(self, outcome: Any) -> tuple[float, float]:
        """Those of a typical class, as if the classes' AUCs did not average out."""
        sizes = np.array([it.class_sizes for it in outcome.parts.values() if it.is_informative])
        return tuple(1 / np.mean(1 / sizes, axis=0))


class _Concordance(Accuracy):
    name, label = "c_index", "C-index"
    meaning = "Harrell's C-index is the chance that the earlier of two events has the higher score."

    def _pairs(self, y: NDArray, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        return concordant_pairs(y[:, 0], y[:, 1], scores, weights)

    def _sizes(self, outcome: Any) -> tuple[float, float]:
        """These give Kendall's variance without censoring, and a little too much with it."""
        return outcome.informative_size, 3 * outcome.informative_size


class _Correlation(Accuracy):
    name, label, by_chance, lowest = "correlation", "correlation", 0.0, -1.0
    meaning = "The correlation is that of the predicted with the observed values."

    def score(self, outcome: Outcome, scores: NDArray, weights: Floats | None = None) -> Floats:
        both = outcome.centred(np.column_stack([outcome.values, scores]))
        both -= np.average(both, axis=0, weights=weights)
        squares = np.average(both**2, axis=0, weights=weights)
        products = np.average(both[:, :1] * both[:, 1:], axis=0, weights=weights)
        varies = squares[1:] > 1e-20 * squares[0]
        return products / np.sqrt(squares[0] * np.where(varies, squares[1:], np.inf))

    def interval(self, outcome: Outcome, value: float, inflation: float = 1) -> tuple[float, float]:
        centre, variance = self.as_normal(outcome, value)
        margin = 1.96 * np.sqrt(variance * inflation)
        return self.from_normal(centre - margin), self.from_normal(centre + margin)

    def as_normal(self, outcome: Outcome, value: float) -> tuple[float, float]:
        """Fisher's z, with its variance."""
        freedom = max(outcome.informative_size - len(outcome.stratum_rows) - 2, 0.5)
        return float(np.arctanh(np.clip(value, -0.9999, 0.9999))), 1 / freedom

    def from_normal(self, value: float) -> float:
        return float(np.tanh(value))


class _Deviance(Metric):
    name = "deviance"

    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        errors = np.where(y == 1, -scores.T, scores.T).T
        return 2 * (errors.clip(0) + np.log1p(np.exp(-np.abs(errors))))  # Faster than logaddexp


class _SquaredError(_Deviance):
    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        return (scores - y[:, None]) ** 2


class _PartialDeviance(_Deviance):
    def held_out(
        self, outcome: Outcome, scores: Floats, weights: Floats, train: Indices, test: Indices
    ) -> Floats | None:
        """What the test samples add to the training set's, so that risk sets stay large
        (Verweij & van Houwelingen 1993)."""

        def total(rows: Indices) -> Floats:
            own = weights * np.bincount(rows, minlength=len(weights))
            loss, order = make_loss(COX, outcome.values, own, outcome.strata)
            return 2 * own.sum() * losses_at(loss, np.ascontiguousarray(scores[order].T))

        added = weights[test].sum()
        return (total(np.append(train, test)) - total(train)) / added if added else None


class _Error(Metric):
    name = "error"

    def losses(self, y: NDArray, scores: NDArray) -> NDArray:
        return ((scores.T > 0) != y).T

    def estimate(self, outcome: Outcome, scores: Floats) -> tuple[float, float, float]:
        wrong = self.losses(outcome.values, scores)
        low, high = error_interval(wrong.astype(float), outcome.patients)
        return float(wrong.mean()), float(low), float(high)


AUC, ERROR = _Auc(), _Error()
# By the kind of outcome
ACCURACIES: dict[str, Accuracy] = {
    "binary": AUC,
    "survival": _Concordance(),
    "continuous": _Correlation(),
    "multiclass": _MeanAuc(),
}
DEVIANCES = {"binary": _Deviance(), "survival": _PartialDeviance(), "continuous": _SquaredError()}
