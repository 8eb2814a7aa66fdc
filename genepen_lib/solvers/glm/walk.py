"""The compiled walk along a path: each α starts from the solution of the one before."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import Indices, Matrix, Vector, entry_point, kernel, record, reference_to
from .certificate import demand_and_price, duality_gap, imbalance
from .design import Design
from .free_set import (
    FreeSet,
    commit_gene,
    fit_unpenalized,
    make_free_set,
    multiply_penalty,
    slope_noise,
    stage_gene,
    update_residuals,
    update_slopes,
)
from .linalg import combine_rows, copy, dot
from .loss import loss_along
from .newton import Steps, make_steps, take_step
from .preconditioner import Preconditioner, append, is_stale, make_preconditioner, rebuild
from .quadratic import Penalty
from .screening import Screen, assess_watched, make_screen, watch_all

_ROUGHLY_SOLVED = 1e-2  # The relative violation at which other genes are worth a look.
_FAR = 0.8  # Below this share of the last α, the watched genes are a poor guess.
_PATIENCE = 200  # Steps at one α, after which the solver suspects rounding.

_DesignReference, _PenaltyReference = reference_to(Design), reference_to(Penalty)


class Solutions(NamedTuple):
    """Row 0 is the starting point, and row i + 1 the solution at ``alphas[i]``."""

    sizes: Indices
    genes: NDArray[np.int64]  # Each row holds its ``sizes`` genes first, as ``weights`` does.
    weights: Matrix
    unpenalized: Matrix
    gaps: Vector
    n_steps: Indices


@record
class Walker:
    """The solver's state, for a path that is solved in several calls."""

    has_begun: bool
    free: FreeSet
    factor: Preconditioner
    steps: Steps
    screen: Screen


@entry_point
def make_walker() -> Walker:
    walker = Walker()
    walker.has_begun = False
    return walker


@entry_point
def walk(
    walker: Walker,
    samples: Design,
    terms: Penalty,
    alphas: Vector,
    tol: float,
    max_steps: int,
    enough_genes: int,
    out: Solutions,
) -> tuple[int, bool]:
    """Fill ``out``, until a solution has ``enough_genes``. A new ``walker`` starts at its row 0.

    Returns the number of α that were solved, and whether ``out`` has too few columns for the
    next. The row after them then holds the point that was reached.
    """
    design, penalty = _DesignReference(*samples), _PenaltyReference(*terms)
    if not walker.has_begun:
        n_samples, capacity = len(design.rows), out.genes.shape[1] + len(design.unpenalized)
        walker.has_begun, walker.free = True, make_free_set(design, penalty, capacity)
        walker.factor = make_preconditioner(capacity, n_samples, len(walker.free.carries))
        walker.steps, walker.screen = make_steps(capacity, n_samples), make_screen(design)
        _restore(walker.free, design, penalty, out)
    free, factor, steps, screen = walker.free, walker.factor, walker.steps, walker.screen
    for index, alpha in enumerate(alphas):
        gap, n_steps = _solve(free, factor, steps, screen, design, penalty, alpha, tol, max_steps)
        _store(free, out, index + 1)
        out.gaps[index + 1], out.n_steps[index + 1] = gap, n_steps
        if gap < 0 or out.sizes[index + 1] >= enough_genes:
            return index + (gap >= 0), gap < 0
    return len(alphas), False


@kernel
def _solve(
    free: FreeSet,
    factor: Preconditioner,
    steps: Steps,
    screen: Screen,
    design: Design,
    penalty: Penalty,
    alpha: float,
    tol: float,
    max_steps: int,
) -> tuple[float, int]:
    """Solve at one α. Returns the duality gap (-1 if the free set is full) and the steps taken."""
    n_samples = len(free.margins)
    steps.conjugate = steps.careful = False
    exact = True  # Whether the unpenalised columns are at their optimum.
    look_ahead, cold = True, alpha < _FAR * screen.alpha
    for n_steps in range(max_steps):
        # A gene whose price is as small as the noise in its slope can never be balanced.
        free.forgiven = slope_noise(free) if n_steps >= _PATIENCE else 0.0
        ratio, violation = imbalance(free, alpha)
        gap = duality_gap(free, alpha, ratio)
        # At a very large α all gaps are tiny, so the conditions have to hold as well.
        solved = gap <= tol and violation <= math.sqrt(tol)
        if solved and not exact:
            fit_unpenalized(free)
            update_slopes(free)
            exact = True
            continue
        if solved or (look_ahead and violation < _ROUGHLY_SOLVED):
            if solved or cold:
                watch_all(screen, free, design, penalty, alpha)
            joined = _admit(free, factor, screen, design, penalty, alpha, ratio)
            if joined < 0:
                return -1.0, n_steps
            if solved and joined == 0:
                return gap, n_steps
            look_ahead = joined > 0
            cold = joined >= _batch_size(free) // 2
            if joined:
                steps.conjugate = False
        by_samples = free.size > 2 * n_samples + 50 and n_steps < _PATIENCE
        if by_samples != factor.by_samples or is_stale(factor, free, alpha):
            rebuild(factor, free, alpha, by_samples)
            steps.conjugate = False
        take_step(steps, free, factor, alpha)
        exact = gap <= 30 * tol
        if exact:
            fit_unpenalized(free)
        else:
            update_residuals(free)
        update_slopes(free)
    return _gap_when_stopped(free, screen, design, penalty, alpha), max_steps


@kernel
def _batch_size(free: FreeSet) -> int:
    return max(8, free.size // 2)


@kernel
def _admit(
    free: FreeSet,
    factor: Preconditioner,
    screen: Screen,
    design: Design,
    penalty: Penalty,
    alpha: float,
    ratio: float,
) -> int:
    """Let in the watched genes whose |demand| / price most exceeds ``ratio``, the free set's own.

    Returns their number, or -1 if there is no room.
    """
    demands, prices = assess_watched(screen, free, design, penalty, alpha)
    ratio += 1e-12  # So that rounding never lets in the twin of a selected gene.
    for position in range(len(demands)):
        demands[position] -= ratio * prices[position]
    joined, batch_size, watched, count = 0, _batch_size(free), screen.watched, 0
    places = np.empty(len(demands), np.int64)
    for position in range(len(demands)):
        demands[count], places[count] = demands[position], position
        count += demands[position] > 0
    if min(count, batch_size) > 8 + free.size // (20 if factor.by_samples else 12):
        factor.valid = False  # A new factor costs less than taking them in one by one.
    for turn in range(count):
        if joined == batch_size:
            break
        worst = turn if count <= batch_size else np.argmax(demands[:count])
        if free.size == len(free.values):
            return -1
        demands[worst] = 0.0
        slope, pull = stage_gene(free, design, penalty, watched[places[worst]])
        demand, price = demand_and_price(penalty.l1, alpha, slope, pull)
        if abs(demand) - free.forgiven * free.deviations[free.size] > ratio * price:
            commit_gene(free, math.copysign(1.0, demand))
            joined += 1
    append(factor, free)
    return joined


@kernel
def _gap_when_stopped(
    free: FreeSet, screen: Screen, design: Design, penalty: Penalty, alpha: float
) -> float:
    fit_unpenalized(free)
    update_slopes(free)
    ratio = imbalance(free, alpha)[0]
    watch_all(screen, free, design, penalty, alpha)
    demands, prices = assess_watched(screen, free, design, penalty, alpha)
    for position in range(len(demands)):
        ratio = max(ratio, demands[position] / prices[position])
    objective = loss_along(free.loss, free.margins, free.margins, 0.0)
    objective += alpha * dot(free.values, free.pulls, free.size)
    for slot in range(free.first_gene, free.size):
        objective += alpha * free.l1 * free.values[slot]
    gap = duality_gap(free, alpha, ratio)
    return gap if gap < objective else objective  # The optimum is not negative.


@kernel
def _restore(free: FreeSet, design: Design, penalty: Penalty, out: Solutions) -> None:
    copy(out.unpenalized[0], free.values, free.first_gene)
    for position in range(out.sizes[0]):
        stage_gene(free, design, penalty, out.genes[0, position])
        commit_gene(free, math.copysign(1.0, out.weights[0, position]))
        free.values[free.size - 1] = abs(out.weights[0, position])
    combine_rows(free.columns, free.size, free.values, free.margins)
    multiply_penalty(free, free.values, free.pulls)
    free.moments = free.last_moments.copy()
    fit_unpenalized(free)
    update_slopes(free)


@kernel
def _store(free: FreeSet, out: Solutions, row: int) -> None:
    copy(free.values, out.unpenalized[row], free.first_gene)
    size, values, genes, signs = 0, free.values, free.genes, free.signs
    for slot in range(free.first_gene, free.size):
        if values[slot] > 0:
            out.genes[row, size], out.weights[row, size] = genes[slot], signs[slot] * values[slot]
            size += 1
    out.sizes[row] = size
