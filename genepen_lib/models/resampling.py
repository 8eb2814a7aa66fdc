"""The one engine of every cross-validation: folds, and functions that are run on them."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import call
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils import check_random_state

from ..checks import check_choice, check_count
from ..data.outcome import Outcome
from ..errors import FewerFoldsWarning, InputError
from ..parallel import run_tasks

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]
Seed = int | np.random.RandomState | None
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Resampling:
    """The training and test rows of each fold, one repeat after the other."""

    outcome: Outcome
    splits: list[Split]

    @classmethod
    def of(cls, outcome: Outcome, cv: Any = 5, repeats: int = 1, seed: Seed = 0) -> Self:
        """From a number of folds, a scikit-learn splitter, (train, test) pairs or ``"cohorts"``.

        A number gives ``repeats`` stratified partitions that keep patients whole and can be
        scored in every fold. If that takes fewer folds, a ``FewerFoldsWarning`` says so.
        """
        if isinstance(cv, str):
            check_choice("folds", cv, ["cohorts"])
            rest = partial(np.setdiff1d, np.arange(len(outcome)))
            return cls(outcome, [(rest(rows), rows) for rows in outcome.stratum_rows])
        if isinstance(cv, int | np.integer):
            check_count("repeats", repeats)
            return cls(outcome, _stratified(outcome, int(cv), repeats, seed))
        y = outcome.codes
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            splits = check_cv(cv).split(y[:, None], y, outcome.patients)
            rows = np.arange(len(y))
            return cls(outcome, [(rows[train], rows[test]) for train, test in splits])

    @cached_property
    def repeats(self) -> int:
        """How many partitions of the samples the folds are; 1 if they are none."""
        counts = np.bincount(
            np.hstack([test for _, test in self.splits]), minlength=len(self.outcome)
        )
        return int(counts[0]) if np.ptp(counts) == 0 and len(self.splits) % counts[0] == 0 else 1

    @property
    def n_folds(self) -> int:
        return len(self.splits) // self.repeats

    @property
    def leaves_cohorts_out(self) -> bool:
        """Whether no fold tests a cohort that it trains on."""
        strata = self.outcome.strata
        return not any(np.isin(strata[test], strata[train]).any() for train, test in self.splits)

    @property
    def test_ratio(self) -> float:
        """Test samples per training sample."""
        train, test = np.sum([[*map(len, split)] for split in self.splits], axis=0)
        return float(test / train)

    def checked(self) -> Self:
        """Refuse folds from which no honest estimate of performance can come."""
        patients = self.outcome.patients
        if len(self.splits) < 2:
            raise InputError("An estimate of performance needs 2 or more folds.")
        for train, test in self.splits:
            if np.isin(patients[test], patients[train]).any():
                raise InputError(
                    "A fold trains and tests on the same patient, or on copies of one sample. "
                    "Use a splitter that keeps groups together, such as StratifiedGroupKFold."
                )
            if not (self.outcome[train].is_informative and self.outcome[test].is_informative):
                raise InputError(
                    "Every fold must have both classes, or events, to train on and to test on."
                )
        return self

    def run(self, function: Callable[[Rows, Rows], Result], **options: Any) -> list[Result]:
        """``function(train, test)`` for each fold. The options are those of ``run_tasks``."""
        return self.run_each([function], **options)[0]

    def run_each(
        self, functions: Sequence[Callable[[Rows, Rows], Result]], **options: Any
    ) -> list[list[Result]]:
        """``run`` for several functions, in one batch so that no worker waits."""
        tasks = [partial(function, *split) for split in self.splits for function in functions]
        results = run_tasks(call, tasks, **options)
        return [results[position :: len(functions)] for position in range(len(functions))]

    def standardized(self, by_fold: Iterable[NDArray]) -> list[NDArray]:
        """Of each fold's scores for all samples, the test rows', in SDs of the training rows'."""
        return [
            (it[test] - it[train].mean(axis=0)) / np.maximum(it[train].std(axis=0), 1e-9)
            for it, (train, test) in zip(by_fold, self.splits, strict=True)
        ]

    def held_out(self, by_fold: Sequence[NDArray]) -> NDArray:
        """Each fold's values for its test rows (the first axis), as repeats × samples × …."""
        order = np.argsort(np.hstack([test for _, test in self.splits]), kind="stable")
        if len(order) != self.repeats * len(self.outcome):
            raise InputError("These folds must test every sample equally often.")
        values = np.concatenate(by_fold)[order]
        return values.reshape(len(self.outcome), self.repeats, *values.shape[1:]).swapaxes(0, 1)


def _stratified(outcome: Outcome, folds: int, repeats: int, seed: Seed) -> list[Split]:
    if folds < 2:
        raise InputError(f"Cross-validation needs 2 or more folds, not {folds}.")
    has = f"the study has {outcome.size_text}"
    for n_folds in range(min(folds, outcome.most_folds), 1, -1):
        random_state = check_random_state(seed)
        splits = [it for _ in range(repeats) for it in _partition(outcome, n_folds, random_state)]
        if len(splits) == n_folds * repeats:
            if n_folds < folds:
                message = f"Using {n_folds} folds instead of {folds}: {has}."
                warnings.warn(message, FewerFoldsWarning, stacklevel=3)
            return splits
    raise InputError(f"Cross-validation needs 2 or more folds that can be scored, but {has}.")


def _partition(outcome: Outcome, n_folds: int, random_state: np.random.RandomState) -> list[Split]:
    """One partition with both classes in every fold; empty if a few draws find none."""
    y, patients = outcome.codes, outcome.patients
    by_cohort = y + (y.max() + 1) * outcome.strata
    y = by_cohort if np.bincount(by_cohort).max() >= n_folds else y
    grouped = patients.max() + 1 < len(y)
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    for _ in range(10):
        draw = splitter(n_folds, shuffle=True, random_state=random_state)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            splits = list(draw.split(y, y, patients if grouped else None))
        if all(outcome[test].is_informative for _, test in splits):
            return splits
    return []
