"""Solve along a grid of α, and choose that grid from the data."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from ...arrays import Floats
from .design import Design
from .loss import null_intercept, residuals_at
from .penalties import elastic_net_penalty
from .quadratic import Penalty
from .references import rough_slopes
from .walk import Solutions, Walker, make_walker, walk

# A path on |w|ᵀP|w| starts where the margins of the genes have this standard deviation.
_FIRST_SPREAD = 0.025


class Start(NamedTuple):
    """A point to start from, on the design's scale."""

    genes: NDArray[np.integer]
    weights: Floats
    unpenalized: Floats


@dataclass
class Workspace:
    """Lets ``solve_path`` go on from the end of its last call, with its columns and factor."""

    walker: Walker | None = None
    capacity: int = 0


@dataclass(frozen=True)
class PathSolution:
    """One row per α, on the design's scale."""

    alphas: Floats
    weights: sparse.csr_array
    unpenalized: Floats
    gaps: Floats
    n_steps: NDArray[np.int64]

    def up_to(self, max_genes: int | None) -> "PathSolution":
        """Without a last solution that has more genes than this."""
        if max_genes is None or len(self.last_point().genes) <= max_genes:
            return self
        return self[:-1]

    def __getitem__(self, rows: slice) -> "PathSolution":
        return PathSolution(*(field[rows] for field in vars(self).values()))

    def __add__(self, later: "PathSolution") -> "PathSolution":
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        joined: Any = (
            sparse.vstack(it) if sparse.issparse(it[0]) else np.concatenate(it) for it in pairs
        )
        return PathSolution(*joined)

    def last_point(self) -> Start:
        entries = slice(self.weights.indptr[-2], None)
        return Start(
            self.weights.indices[entries], self.weights.data[entries], self.unpenalized[-1]
        )


def solve_path(
    design: Design,
    penalty: Penalty,
    alphas: Floats,
    *,
    tol: float = 1e-8,
    max_steps: int = 2000,
    enough_genes: int | None = None,
    start: Start | None = None,
    workspace: Workspace | None = None,
) -> PathSolution:
    """Solve at each α in turn, up to the first solution that has ``enough_genes``."""
    n_genes, n_samples = design.codes.shape
    if start is None:
        start = Start(np.empty(0, np.int64), np.empty(0), np.zeros(len(design.unpenalized)))
    alphas = np.array(alphas, dtype=np.float64)
    limits = float(tol), int(max_steps), int(enough_genes or n_genes + 1)
    space = workspace or Workspace()
    if space.walker is None:
        space.walker = make_walker()
        space.capacity = max(min(n_samples, 400) + 150, 2 * len(start.genes))
    parts: list[Solutions] = []
    done, is_full = 0, True
    while is_full:
        out = _allocate(len(alphas) - done, min(space.capacity, n_genes), start)
        count, is_full = walk(space.walker, design, penalty, alphas[done:], *limits, out)
        parts.append(Solutions._make(field[1 : count + 1] for field in out))
        if is_full:
            done, start = done + count, _row(out, count + 1)
            space.walker, space.capacity = make_walker(), 3 * space.capacity
    solution = _assemble(alphas, parts, n_genes)
    short = ~(solution.gaps <= tol)
    if short.any():
        warnings.warn(
            f"The solver stopped short at {short.sum()} of {len(short)} values of alpha: the "
            f"duality gap is up to {solution.gaps.max():.1e}, above tol={tol:g}. Raise max_iter.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return solution


def largest_alpha(design: Design, penalty: Penalty) -> tuple[float, Start | None]:
    """Where a path starts: at the last α that selects nothing, if there is one.

    There is none for |w|ᵀP|w|. As α grows, its genes settle and w shrinks as 1/α, so one fit far
    out tells where the genes start to matter, and nearly what the solution is there.
    """
    residuals = null_residuals(design)
    slopes = rough_slopes(design.codes, design.quanta, residuals.astype(np.float32))
    steepest = np.abs(slopes).max()
    if not steepest > 1e-10 * design.deviations.max():
        return 1.0, None  # No gene can lower the loss, and every α gives the same answer.
    if penalty.l1 > 0:
        near = np.flatnonzero(np.abs(slopes) > 0.99 * steepest)
        return float(np.abs(residuals @ _columns(design, near)).max() / penalty.l1), None
    flattest = penalty.constant or penalty.diagonal.min() / len(slopes)
    far = 100 * steepest * design.deviations.max() / flattest
    point = solve_path(design, penalty, np.array([far])).last_point()
    margins = _columns(design, point.genes) @ point.weights
    spread = np.sqrt(design.loss.weights @ margins**2)
    weights = point.weights * _FIRST_SPREAD / spread
    return float(far * spread / _FIRST_SPREAD), point._replace(weights=weights)


def null_residuals(design: Design) -> Floats:
    """The loss's derivative in each margin, with the unpenalised columns alone."""
    return residuals_at(design.loss, null_margins(design))


def null_margins(design: Design) -> Floats:
    """The best margins that the unpenalised columns alone give."""
    if len(design.unpenalized) == 1:
        return null_intercept(design.loss) * design.unpenalized[0]
    lasso, far = elastic_net_penalty(len(design.means), l1_ratio=1), design.deviations.max() + 1
    return solve_path(design, lasso, np.array([1e3 * far])).unpenalized[0] @ design.unpenalized


def _columns(design: Design, genes: NDArray) -> Floats:
    values = design.values[design.row_offsets[:, None] + genes.astype(int) * design.gene_stride]
    return np.nan_to_num((values - design.means[genes]) / design.scales[genes])


def _allocate(n_alphas: int, capacity: int, start: Start) -> Solutions:
    rows = n_alphas + 1
    out = Solutions(
        sizes=np.empty(rows, np.int64),
        genes=np.empty((rows, capacity), np.int64),
        weights=np.empty((rows, capacity)),
        unpenalized=np.empty((rows, len(start.unpenalized))),
        gaps=np.empty(rows),
        n_steps=np.empty(rows, np.int64),
    )
    size = out.sizes[0] = len(start.genes)
    out.genes[0, :size], out.weights[0, :size], out.unpenalized[0] = start
    return out


def _row(out: Solutions, row: int) -> Start:
    size = out.sizes[row]
    return Start(out.genes[row, :size], out.weights[row, :size], out.unpenalized[row])


def _assemble(alphas: Floats, parts: list[Solutions], n_genes: int) -> PathSolution:
    packed = []
    for part in parts:
        filled = np.arange(part.genes.shape[1]) < part.sizes[:, None]
        packed.append(part._replace(genes=part.genes[filled], weights=part.weights[filled]))
    whole = Solutions._make(map(np.concatenate, zip(*packed, strict=True)))
    offsets = np.concatenate([[0], whole.sizes.cumsum()])
    weights = sparse.csr_array((whole.weights, whole.genes, offsets), (len(whole.sizes), n_genes))
    weights.sort_indices()
    return PathSolution(
        alphas[: len(whole.sizes)], weights, whole.unpenalized, whole.gaps, whole.n_steps
    )
