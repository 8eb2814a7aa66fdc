"""Choose among candidate models by cross-validation, and calibrate the chosen one."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import check_cv

from ...checks import check_choice
from ...errors import InputError
from ...stats.auc import auc_of_columns
from ..base import Floats, TrainingData, parameters
from ..folds import Seed, Split, make_folds
from .base import PenalizedModel
from .calibration import calibrate

_TIE = 1e-12  # Mean AUCs this close differ only by rounding.


@dataclass(frozen=True)
class Search:
    """Each fold's log odds (samples × candidates), and the candidates' mean held-out scores."""

    splits: list[Split]
    log_odds: list[Floats]
    summary: dict[str, Floats]


@parameters
class TunedModel(PenalizedModel):
    """A model that chooses its own settings.

    Its best score is optimistic. For an estimate of performance, cross-validate the estimator.

    Parameters
    ----------
    cv : a number of stratified folds, a scikit-learn splitter, or (train, test) pairs.
    scoring : ``"deviance"``, or ``"auc"`` with ties broken by deviance.
    rule : ``"best"``, or ``"1se"`` for the simplest model within one standard error of the best.
    calibrate : whether to rescale the chosen weights so that the probabilities hold in held-out
        samples. False keeps the penalised optimum itself, as the papers do.
    random_state : the seed of the folds.
    n_jobs : the number of folds that are fitted at once. It does not change the result.

    Attributes
    ----------
    cv_results_ : a table of each candidate's settings, AUC and deviance.
    calibration_factor_ : what the optimum's gene weights were multiplied by.
    """

    _: KW_ONLY
    cv: Any = 5
    scoring: str = "deviance"
    rule: str = "best"
    calibrate: bool = True
    random_state: Seed = 0
    n_jobs: int | None = None

    def frozen(self) -> Self:
        """An unfitted copy whose only candidate is the one that this model chose."""
        settled = clone(self)
        # The cap guided the tuning. On other samples, the chosen settings stand without it.
        vars(settled).update(self._chosen(), max_genes=None, calibrate=False, cv=())
        return settled

    def _chosen(self) -> dict[str, Any]:
        raise NotImplementedError

    def _search(
        self,
        data: TrainingData,
        groups: ArrayLike | None,
        n_candidates: int,
        fit_candidates: Callable[[Floats], Floats],
    ) -> Search:
        """``fit_candidates`` takes a fold's sample weights, and gives its log odds."""
        splits = inner_splits(self.cv, data, groups, self.random_state)
        if not splits and (n_candidates > 1 or self.calibrate):
            raise InputError("cv gives no folds to tune on.")
        log_odds = Parallel(self.n_jobs, prefer="threads")(
            delayed(fit_candidates)(training_weights(data, train)) for train, _ in splits
        )
        scores = [
            fold_scores(data.y[test], values[test], data.weights[test])
            for (_, test), values in zip(splits, log_odds, strict=True)
        ]
        return Search(splits, log_odds, summarize_folds(np.reshape(scores, (-1, 2, n_candidates))))

    def _calibrate(self, data: TrainingData, search: Search, chosen: int) -> None:
        check_choice("calibrate", self.calibrate, (True, False))
        scores = [log_odds[:, chosen] for log_odds in search.log_odds]
        self.calibration_factor_ = 1.0
        if self.calibrate:
            self.calibration_factor_ = calibrate(self, data, search.splits, scores)


def inner_splits(cv: Any, data: TrainingData, groups: ArrayLike | None, seed: Seed) -> list[Split]:
    """Folds from a number, a scikit-learn splitter or a list of (train, test) pairs."""
    if not isinstance(cv, int | np.integer):
        return list(check_cv(cv).split(data.X, data.y, groups))
    if cv < 2:
        raise InputError(f"cv must be 2 or more folds, not {cv}.")
    rows = np.flatnonzero(data.weights)
    if groups is not None and len(np.asarray(groups)) != len(data.y):
        raise InputError("groups must name one patient for each sample.")
    patients = None if groups is None else np.asarray(groups)[rows]
    splits = make_folds(data.y[rows], patients, int(cv), seed=seed)
    return [(rows[train], rows[test]) for train, test in splits]


def training_weights(data: TrainingData, train: NDArray[np.intp]) -> Floats:
    """Weights of zero outside a fold. The solver skips those samples, so X need not be copied."""
    weights = data.weights * np.bincount(train, minlength=len(data.y))
    if not np.bincount(data.y, weights).all():
        raise InputError("A training fold of cv holds only one class.")
    return weights


def fold_scores(y: Any, log_odds: Floats, weights: Floats) -> Floats:
    """Two rows, AUC and deviance, with a value for each column of ``log_odds``.

    The AUC is NaN if the fold has one class only.
    """
    scores = np.full((2, log_odds.shape[1]), np.nan)
    if np.bincount(y, weights, minlength=2).all():
        scores[0] = auc_of_columns(y, log_odds, weights)
    if weights.any():
        errors = np.where(y[:, None] == 1, -log_odds, log_odds)
        scores[1] = 2 * weights @ np.logaddexp(0, errors) / weights.sum()
    return scores


def summarize_folds(scores: Floats) -> dict[str, Floats]:
    """Means and standard errors over the first axis of stacked ``fold_scores``."""
    summary = {}
    for name, by_fold in zip(("auc", "deviance"), scores.swapaxes(0, 1), strict=True):
        by_fold = by_fold[~np.isnan(by_fold[:, 0])]
        missing, count = np.full(by_fold.shape[1], np.nan), len(by_fold)
        summary[name] = by_fold.mean(axis=0) if count else missing
        summary[f"{name}_se"] = by_fold.std(axis=0, ddof=1) / count**0.5 if count > 1 else missing
    return summary


def choose(summary: dict[str, Floats], scoring: str = "auc", rule: str = "best") -> int:
    """The position of the chosen candidate, where simpler candidates come first.

    Ties in AUC go to the lower deviance. ``"1se"`` takes the first candidate within one standard
    error of the best.
    """
    check_choice("scoring", scoring, ("auc", "deviance"))
    check_choice("rule", rule, ("best", "1se"))
    if len(summary["auc"]) == 1:
        return 0
    if np.isnan(summary["auc"]).all():
        scoring = "deviance"
    merit = summary["auc"] if scoring == "auc" else -summary["deviance"]
    best = int(np.argmin(np.where(merit >= merit.max() - _TIE, summary["deviance"], np.inf)))
    if rule == "best":
        return best
    error = np.nan_to_num(summary[f"{scoring}_se"][best])
    return int(np.argmax(merit >= merit[best] - error - _TIE))
