"""One training set's path, solved a stretch at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...solvers.glm.path import PathSolution, Workspace
from ..base import Floats, TrainingData
from .base import PenalizedModel
from .path import Problem


class GrowingPath:
    """``pose`` makes its problem. That and the solver's state outlast a stage if ``is_kept``."""

    def __init__(self, model: PenalizedModel, pose: Callable[[], Problem], is_kept: bool) -> None:
        self._model, self._pose, self._is_kept = model, pose, is_kept
        self._problem: Problem | None = None
        self._workspace = Workspace() if is_kept else None
        self._solution: PathSolution | None = None
        self._scores: list[Floats] = []

    @property
    def problem(self) -> Problem:
        self._problem = self._problem or self._pose()
        return self._problem

    def extend(self, alphas: Floats, **options: Any) -> tuple[Problem, PathSolution]:
        """Solve at those of ``alphas`` that come after the ones already solved."""
        problem, before = self.problem, self._solution
        self._problem = problem if self._is_kept else None
        options["workspace"] = self._workspace
        if before is None:
            solution = self._model._solve(problem, alphas, **options)
        elif len(rest := alphas[len(before.alphas) :]):
            solution = before + self._model._solve(
                problem, rest, start=before.last_point(), **options
            )
        else:
            solution = before
        self._solution = solution
        return problem, solution

    def scores(self, alphas: Floats, data: TrainingData) -> Floats:
        """Every sample's score at each α."""
        # A fold is only scored, so a gap relative to the variance of y is enough.
        problem, solution = self.extend(alphas, tol=self._model.tol)
        n_scored = sum(it.shape[1] for it in self._scores)
        more = problem.on_input_scale(solution[n_scored : len(alphas)], self._model)
        self._scores.append(more.scores(data.X, data.covariates))
        return np.hstack(self._scores)
