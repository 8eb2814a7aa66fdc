"""One step on the free set: a Newton direction that respects the bounds, and a line search."""

import numpy as np

from ..compiled import Vector, kernel, record
from .free_set import FreeSet, move, multiply_penalty, remove_slot
from .linalg import combine_rows, copy, dot
from .loss import curvature_along, largest_approach, loss_along
from .preconditioner import Preconditioner, apply, complete, exclude, position_of

_SAFE_APPROACH = 0.5  # Margins that move less keep the quadratic model good enough to descend.


@record
class Steps:
    """Work space, and the last step, to which the next one is made conjugate."""

    conjugate: bool  # False once the free set, α or the preconditioner has changed.
    careful: bool  # Whether dropping genes together has failed at this α.
    decrement: float
    descent: Vector  # Minus the objective's gradient.
    last_descent: Vector
    newton: Vector
    direction: Vector
    pull_shift: Vector
    margin_shift: Vector


@kernel
def make_steps(capacity: int, n_samples: int) -> Steps:
    steps = Steps()
    steps.conjugate, steps.careful, steps.decrement = False, False, 0.0
    steps.descent, steps.last_descent = np.zeros(capacity), np.zeros(capacity)
    steps.newton, steps.direction = np.zeros(capacity), np.zeros(capacity)
    steps.pull_shift, steps.margin_shift = np.zeros(capacity), np.zeros(n_samples)
    return steps


@kernel
def take_step(steps: Steps, free: FreeSet, factor: Preconditioner, alpha: float) -> None:
    """Lower the objective and drop the genes that reach zero. Leaves the residuals stale."""
    size, first_gene, l1 = free.size, free.first_gene, free.l1
    descent, direction, values, pulls = steps.descent, steps.direction, free.values, free.pulls
    slopes = free.slopes
    for slot in range(size):
        cost = alpha * (l1 + 2 * pulls[slot]) if slot >= first_gene else 0.0
        descent[slot] = -slopes[slot] - cost
    bent = _choose_direction(steps, free, factor)
    length = _line_search(steps, free, factor, alpha, bent)
    move(free, length, direction, steps.pull_shift, steps.margin_shift)
    steps.conjugate = not bent and length > 0
    for slot in range(size - 1, first_gene - 1, -1):
        if values[slot] <= 0:
            _drop(free, factor, slot)
            steps.conjugate = False
    if factor.size != free.size:  # The step stopped short of a bound.
        factor.valid, steps.careful = False, True


@kernel
def _choose_direction(steps: Steps, free: FreeSet, factor: Preconditioner) -> bool:
    """Set a direction whose whole length is feasible. True if it bends at a bound."""
    size = free.size
    descent, newton, direction = steps.descent, steps.newton, steps.direction
    apply(factor, free, descent, newton)
    decrement = dot(descent, newton, size)
    if steps.conjugate:
        if decrement > 1e-3 * steps.decrement:
            factor.debt += 1
        share = max(0.0, (decrement - dot(steps.last_descent, newton, size)) / steps.decrement)
    else:
        share = 0.0
    steps.decrement = decrement
    copy(descent, steps.last_descent, size)
    for slot in range(size):
        direction[slot] = newton[slot] + (share * direction[slot] if share > 0 else 0.0)
    if _reach(free, direction) >= 1 and dot(descent, direction, size) > 0:
        return False
    if factor.by_samples and not steps.careful:
        _drop_together(steps, free, factor)
    else:
        _drop_in_turn(steps, free, factor)
    return factor.size < size


@kernel
def _drop_together(steps: Steps, free: FreeSet, factor: Preconditioner) -> None:
    """Fix at zero all genes that would pass it, and solve again. This may fail to descend."""
    direction, values, slots = steps.direction, free.values, factor.slots
    copy(steps.newton, direction, free.size)
    while True:
        before = factor.size
        for position in range(before - 1, free.first_gene - 1, -1):
            slot = slots[position]
            if direction[slot] < -values[slot]:
                direction[slot] = -values[slot]
                exclude(factor, free, position)
        if factor.size == before or not factor.valid:
            return
        complete(factor, free, steps.descent, direction)


@kernel
def _drop_in_turn(steps: Steps, free: FreeSet, factor: Preconditioner) -> None:
    """Follow the quadratic model to a bound, fix that gene at zero, and solve again.

    After a share t of a Newton step, the model's gradient is (1 - t) times what it was.
    """
    size, values = free.size, free.values
    descent, newton, direction = steps.descent, steps.newton, steps.direction
    for slot in range(size):
        direction[slot] = 0.0
    slots, first_gene, remaining = factor.slots, free.first_gene, 1.0
    while True:
        reach = remaining
        for slot in range(first_gene, size):
            if newton[slot] < 0:
                reach = min(reach, max(values[slot] + direction[slot], 0.0) / -newton[slot])
        for slot in range(size):
            direction[slot] += reach * newton[slot]
        if not reach < remaining:
            return
        for position in range(factor.size - 1, first_gene - 1, -1):
            slot = slots[position]
            if newton[slot] < 0 and direction[slot] <= -values[slot] * (1 - 1e-12):
                direction[slot] = -values[slot]
                exclude(factor, free, position)
        if not factor.valid:
            return
        remaining -= reach
        apply(factor, free, descent, newton)


@kernel
def _reach(free: FreeSet, direction: Vector) -> float:
    """How far along ``direction`` the first gene reaches zero, or 2 if that is further."""
    values = free.values
    reach = 2.0
    for slot in range(free.first_gene, free.size):
        if values[slot] + reach * direction[slot] < 0:
            reach = values[slot] / -direction[slot]
    return reach


@kernel
def _line_search(
    steps: Steps, free: FreeSet, factor: Preconditioner, alpha: float, bent: bool
) -> float:
    size, direction, shift = free.size, steps.direction, steps.margin_shift
    combine_rows(free.columns, size, direction, shift)
    multiply_penalty(free, direction, steps.pull_shift)
    gain = dot(steps.descent, direction, size)
    if not gain > 0:
        return 0.0
    penalty_curvature = 2 * alpha * dot(direction, steps.pull_shift, size)
    loss_curvature = curvature_along(free.curvatures, free.carries, shift)
    length = gain / max(loss_curvature + penalty_curvature, 1e-300)
    if not 0.7 < length < 1.4:
        factor.debt += 1
    if length > (0.7 if bent else _reach(free, direction)):
        length = 1.0
    approach = largest_approach(free.kind, free.margins, shift)
    if length * approach > _SAFE_APPROACH:
        factor.debt += length * approach
        penalty_slope = -gain - dot(free.residuals, shift, len(shift))
        start = loss_along(free.loss, free.margins, shift, 0.0)
        while length * approach > _SAFE_APPROACH:
            change = loss_along(free.loss, free.margins, shift, length) - start
            change += length * (penalty_slope + length * penalty_curvature / 2)
            if change <= -1e-2 * length * gain:
                break
            length /= 2
    return length


@kernel
def _drop(free: FreeSet, factor: Preconditioner, slot: int) -> None:
    position = position_of(factor, slot)
    if position >= 0:
        exclude(factor, free, position)
    position = position_of(factor, free.size - 1)
    if position >= 0:
        factor.slots[position] = slot
    remove_slot(free, slot)
