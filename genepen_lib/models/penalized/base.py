"""A penalised model at one α. Subclasses supply the penalty and the outcome."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ...checks import check_choice, check_count, check_positive
from ...data.networks.alignment import aligned_adjacency
from ...errors import InputError
from ...parallel import one_thread
from ...solvers.glm.design import Design
from ...solvers.glm.path import PathSolution, Start, solve_path
from ...solvers.glm.quadratic import Penalty
from ..base import Floats, TrainingData
from ..linear import LinearGeneClassifier, LinearGeneModel
from .path import Problem, RegularizationPath

PenaltyMaker = Callable[[Design], Penalty]


class PenalizedModel(LinearGeneModel):
    """What a model at one α and its cross-validated twin share.

    Parameters
    ----------
    standardize : whether the penalty acts on genes at unit variance. ``coef_`` is on the input's
        scale either way.
    covariates : columns of X that are not genes. They are not penalised, and may be categorical.
    max_genes : the path stops before the first α that selects more genes than this.
    tol : the largest duality gap that counts as solved.
    max_iter : the most Newton steps at one α.

    Attributes
    ----------
    covariate_coef_ : the covariates' weights, with names such as ``sex=M``.
    dual_gap_ : the objective is proved to be within this of its minimum.
    alpha_, n_iter_ : the α that was used, and its Newton steps.
    gene_scales_ : what each gene was divided by.
    """

    _: KW_ONLY
    standardize: bool = True
    covariates: Sequence[Any] | None = None
    max_genes: int | None = None
    tol: float = 1e-8
    max_iter: int = 2000

    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        """Do the work that all folds share; the result gives the penalty for one of them."""
        raise NotImplementedError

    @property
    def covariate_coef_(self) -> pd.Series:
        return pd.Series(self._covariate_coef, index=list(self.covariate_encoder_.means))

    @one_thread
    def fit(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, groups: Any = None, batch: Any = None
    ) -> Self:
        """Fit to samples × genes. Samples that share a value of ``groups`` stay in one fold."""
        self._fit(self._checked_data(X, y, sample_weight, batch, groups))
        return self

    def _fit(self, data: TrainingData) -> None:
        raise NotImplementedError

    @one_thread
    def path(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        alphas: ArrayLike | None = None,
        n_alphas: int = 100,
        alpha_min_ratio: float | None = None,
    ) -> RegularizationPath:
        """The solutions at ``alphas``, or on a grid chosen from the data, largest α first.

        The grid ends at ``alpha_min_ratio`` times its start. The estimator is left as it is.
        """
        reader = copy(self)
        problem = reader._problem(reader._checked_data(X, y, sample_weight))
        grid = alpha_grid(problem, alphas, n_alphas, alpha_min_ratio)
        return problem.on_input_scale(self._solve_capped(problem, grid), reader)

    def _problem(self, data: TrainingData) -> Problem:
        return Problem(data, data.weights, self.standardize, self._penalty_maker(data))

    def _checked_data(self, *arguments: Any) -> TrainingData:
        check_positive("tol", self.tol)
        check_count("max_iter", self.max_iter)
        check_choice("standardize", self.standardize, (True, False))
        if self.max_genes is not None:
            check_count("max_genes", self.max_genes)
        return self._training_data(*arguments)

    def _solve(self, problem: Problem, alphas: Floats, **options: Any) -> PathSolution:
        # The solver sees y at unit variance, where a gap cannot be much smaller than this.
        tol = self.tol * np.clip(problem.unit**-2, 1e-4, 1)
        options = {"tol": tol, "max_steps": self.max_iter, "start": problem.start} | options
        return solve_path(problem.design, problem.penalty, alphas, **options)

    def _solve_capped(self, problem: Problem, alphas: Floats) -> PathSolution:
        solution = self._solve(problem, alphas, enough_genes=self.max_genes and self.max_genes + 1)
        return self._capped(solution)

    def _capped(self, solution: PathSolution) -> PathSolution:
        largest, solution = solution.alphas[0], solution.up_to(self.max_genes)
        if len(solution.alphas) == 0:
            raise InputError(
                f"{type(self).__name__} selects more than max_genes={self.max_genes} genes even "
                f"at the largest alpha, {largest:.3g}."
            )
        return solution

    def _adopt(self, path: RegularizationPath, index: int) -> None:
        """Become the model at one point of a path."""
        coefs = path.sparse_coefs
        entries = slice(coefs.indptr[index], coefs.indptr[index + 1])
        weights = np.zeros(coefs.shape[1])
        weights[coefs.indices[entries]] = coefs.data[entries]
        self._set_weights(weights, path.intercepts[index])
        self._covariate_coef = path.covariate_coefs[index]
        self.gene_means_, self.gene_scales_ = path.gene_means, path.gene_scales
        self.alpha_ = float(path.alphas[index])
        self.dual_gap_ = float(path.dual_gaps[index])
        self.n_iter_ = int(path.n_iter[index]) + 1


class LogisticModel(LinearGeneClassifier, PenalizedModel):
    """A penalised model of two classes.

    Parameters
    ----------
    class_weight : ``"balanced"``, or a weight for each class.
    """

    _: KW_ONLY
    class_weight: dict[Any, float] | str | None = None


class NetworkModel(PenalizedModel):
    """A model that reads a network.

    Parameters
    ----------
    network : a ``Network``, NetworkX graph, edge DataFrame or adjacency matrix. It is matched to
        a DataFrame's columns by name, and a column that it lacks is an isolated gene.
    """

    network: Any

    def _adjacency(self, data: TrainingData) -> sparse.csr_array:
        return aligned_adjacency(self.network, data.names, data.X.shape[1])


class OneAlphaModel(PenalizedModel):
    """The model at one α.

    Parameters
    ----------
    alpha : the penalty's strength. None takes the middle of the path, or its end if ``max_genes``
        is set. With both set, the path is followed down to ``alpha`` or the cap.
    warm_start : whether to start from the last fit, if that had the same genes.
    """

    alpha: float | None = None
    _: KW_ONLY
    warm_start: bool = False

    def _fit(self, data: TrainingData) -> None:
        if self.alpha is not None:
            check_positive("alpha", self.alpha)
        last_genes, start = getattr(self, "_last_solution", (None, None))
        problem = self._problem(data)
        if self.max_genes is not None:
            grid = problem.grid(100, None)
            if self.alpha is not None:
                grid = np.append(grid[grid > self.alpha], self.alpha)
            solution = self._solve_capped(problem, grid)
        else:
            resumes = (
                self.warm_start
                and self.genes_.equals(last_genes)
                and start is not None
                and len(start.unpenalized) == len(problem.design.unpenalized)
            )
            alpha = problem.grid(3, None)[1] if self.alpha is None else self.alpha
            solution = self._solve(problem, np.array([alpha]), start=start if resumes else None)
        self._last_solution: tuple[pd.Index, Start] = self.genes_, solution.last_point()
        self._adopt(problem.on_input_scale(solution, self), len(solution.alphas) - 1)


class PenalizedLogistic(OneAlphaModel, LogisticModel):
    """Logistic regression at one α."""


def alpha_grid(
    problem: Problem, alphas: ArrayLike | None, n_alphas: int, min_ratio: float | None
) -> Floats:
    """The user's values of α in falling order, or else the problem's own grid."""
    if alphas is None:
        check_count("n_alphas", n_alphas)
        if min_ratio is not None:
            check_positive("alpha_min_ratio", min_ratio, at_most=1)
        return problem.grid(n_alphas, min_ratio)
    grid = np.array(alphas, dtype=np.float64, ndmin=1)
    if grid.ndim > 1 or grid.size == 0 or not (np.isfinite(grid) & (grid > 0)).all():
        raise InputError("alphas must be a list of one or more numbers above 0.")
    return -np.sort(-grid)


def fixed(penalty: Penalty) -> PenaltyMaker:
    """For a penalty that does not depend on the samples."""
    return lambda design: penalty


def path_of(model: PenalizedModel, X: Any, y: ArrayLike, **options: Any) -> RegularizationPath:
    """``model.path``, with the ``options`` split between the method and the estimator."""
    of_path = ("sample_weight", "alphas", "n_alphas", "alpha_min_ratio")
    settings = {name: value for name, value in options.items() if name not in of_path}
    model.set_params(**settings)
    return model.path(X, y, **{name: options[name] for name in of_path if name in options})
