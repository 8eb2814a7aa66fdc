"""Choose among candidate models by cross-validation, and calibrate the chosen one."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from operator import call
from typing import Any, Self

import numpy as np

from ...checks import check_choice
from ...errors import InputError
from ...parallel import run_tasks
from ...stats.metrics import ACCURACIES, DEVIANCES
from ...stats.separation import separation, separation_gain
from ..base import Floats, TrainingData
from ..resampling import Resampling, Seed
from .base import PenalizedModel
from .calibration import calibrate

Summary = dict[str, Floats]  # By candidate: each scoring's mean over the folds, and its error
_MARGIN = 1.5  # α falls by at least this factor past its best value,
STAGE = _MARGIN**2  # and by this one between two looks at the held-out score.
_CLEAR = 0.025  # One-sided
_TIE = 1e-12  # Mean scores this close differ only by rounding.


@dataclass(frozen=True)
class Search:
    """Each fold's scores (samples × candidates), and the candidates' mean held-out scores."""

    resampling: Resampling
    scores: list[Floats]
    summary: Summary
    by_fold: Summary  # Folds × candidates

    def choose(
        self, scoring: str | None, rule: str, first: int = 0, stop: int | None = None
    ) -> int:
        """As the function of this name. A ``scoring`` of None is the outcome's accuracy."""
        return choose(self.summary, scoring or next(iter(self.summary)), rule, first, stop)

    def next_alpha(self, scoring: str | None, alphas: Floats) -> float | None:
        """How far a path must go on; None once it is clearly worse than its best, well past it."""
        scoring = scoring or next(iter(self.summary))
        best = self.choose(scoring, "best")
        if alphas[best] > alphas[-1] > alphas[best] / _MARGIN:
            return alphas[best] / _MARGIN
        losses = self.by_fold[scoring] * (1 if scoring == "deviance" else -1)
        rises = losses[:, -1] - losses[:, best]
        has_turned = len(rises) > 1 and rises.mean() > 2 * rises.std(ddof=1) / len(rises) ** 0.5
        return None if has_turned else alphas[-1] / STAGE

    def plainest(self, run: int) -> int:
        """Of the runs of candidates, the start of the first that no other clearly beats.

        Clearly is by two standard errors of the gain in separation, which unlike the AUC has no
        ceiling to hide a gain under.
        """
        if not self.scores or self.scores[0].shape[1] == run:
            return 0
        outcome = self.resampling.outcome[np.hstack([it for _, it in self.resampling.splits])]
        scores = np.concatenate(self.resampling.standardized(self.scores))
        with np.errstate(invalid="ignore", divide="ignore"):
            apart = np.nan_to_num(separation(outcome, scores))
            starts = np.arange(0, len(apart), run)
            leaders = starts + apart.reshape(-1, run).argmax(axis=1)
            for start, leader in zip(starts, leaders, strict=True):
                gain = separation_gain(outcome, scores[:, [apart.argmax()]], scores[:, [leader]])
                if not gain.p_value < _CLEAR:
                    return int(start)
        return 0


class TunedModel(PenalizedModel):
    """A model that chooses its own settings.

    Its best score is optimistic. For an estimate of performance, cross-validate the estimator.

    Parameters
    ----------
    cv : a number of stratified folds, a scikit-learn splitter, or (train, test) pairs.
    scoring : ``"deviance"``; or ``"auc"``, ``"c_index"`` or ``"correlation"``, as suits the
        outcome, with ties broken by deviance.
    rule : ``"best"``, or ``"1se"`` for the simplest model within one standard error of the best.
    calibrate : whether to rescale the chosen weights so that the predictions hold in held-out
        samples. False keeps the penalised optimum itself, as the papers do.
    random_state : the seed of the folds.
    n_jobs : the number of folds that are fitted at once. It does not change the result.

    Attributes
    ----------
    cv_results_ : a table of each candidate's settings, accuracy and deviance.
    calibration_factor_ : what the optimum's gene weights were multiplied by.
    """

    _: KW_ONLY
    cv: Any = 5
    scoring: str | None = "deviance"
    rule: str = "best"
    calibrate: bool = True
    random_state: Seed = 0
    n_jobs: int | None = None

    def frozen(self) -> Self:
        settled = super().frozen()
        # The cap guided the tuning. On other samples, the chosen settings stand without it.
        settled.__dict__.update(self._chosen(), max_genes=None, calibrate=False, cv=())
        return settled

    def _chosen(self) -> dict[str, Any]:
        raise NotImplementedError

    def _search(
        self,
        data: TrainingData,
        resampling: Resampling,
        n_candidates: int,
        fits: Sequence[Callable[[], Floats]],
    ) -> Search:
        """Each of the ``fits`` gives one fold's scores."""
        if not resampling.splits and (n_candidates > 1 or self.calibrate):
            raise InputError("cv gives no folds to tune on.")
        scores = run_tasks(call, fits, n_jobs=self.n_jobs, prefer="threads")
        summary: Summary = {}
        results: Summary = {}
        for metric in ACCURACIES[data.outcome.kind], DEVIANCES[data.outcome.kind]:
            folds = zip(scores, resampling.splits, strict=True)
            tests = [metric.held_out(data.outcome, it, data.weights, *split) for it, split in folds]
            name, by_fold = metric.name, [it for it in tests if it is not None]
            count, missing = len(by_fold), np.full(n_candidates, np.nan)
            results[name] = np.reshape(by_fold, (count, n_candidates))
            summary[name] = np.mean(by_fold, axis=0) if count else missing
            summary[f"{name}_se"] = (
                np.std(by_fold, axis=0, ddof=1) / count**0.5 if count > 1 else missing
            )
        return Search(resampling, scores, summary, results)

    def _resampling(self, data: TrainingData) -> Resampling:
        outcome = data.outcome
        if not isinstance(self.cv, int | np.integer):
            return Resampling.of(outcome, self.cv)
        rows = np.flatnonzero(data.weights)
        splits = Resampling.of(outcome[rows].pooled, self.cv, seed=self.random_state).splits
        return Resampling(outcome, [(rows[train], rows[test]) for train, test in splits])

    def _calibrate(self, data: TrainingData, search: Search, chosen: int) -> None:
        check_choice("calibrate", self.calibrate, (True, False))
        scores = [it[:, chosen] for it in search.scores]
        self.calibration_factor_ = 1.0
        if self.calibrate:
            self.calibration_factor_ = calibrate(self, data, search.resampling.splits, scores)


def training_weights(data: TrainingData, resampling: Resampling) -> list[Floats]:
    """Each fold's. The solver skips samples without weight, so X need not be copied."""
    by_fold = [data.weights * np.bincount(it, minlength=len(data.y)) for it, _ in resampling.splits]
    if not all(data.outcome[it > 0].pooled.is_informative for it in by_fold):
        raise InputError("A training fold of cv holds only one class or value, or no event.")
    return by_fold


def choose(
    summary: Summary, scoring: str, rule: str, first: int = 0, stop: int | None = None
) -> int:
    """The chosen candidate of those from ``first`` to ``stop``, where simpler ones come first.

    Ties in accuracy go to the lower deviance. ``"1se"`` takes the first candidate within one
    standard error of the best.
    """
    check_choice("scoring", scoring, [name for name in summary if not name.endswith("_se")])
    check_choice("rule", rule, ("best", "1se"))
    rivals = {name: values[first:stop] for name, values in summary.items()}
    scoring = "deviance" if np.isnan(rivals[scoring]).all() else scoring
    merit = np.nan_to_num(rivals[scoring] * (-1 if scoring == "deviance" else 1))
    best = np.argmin(np.where(merit >= merit.max() - _TIE, rivals["deviance"], np.inf))
    margin = np.nan_to_num(rivals[f"{scoring}_se"][best])
    return first + int(best if rule == "best" else np.argmax(merit >= merit[best] - margin - _TIE))
