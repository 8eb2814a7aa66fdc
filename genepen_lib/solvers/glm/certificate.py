"""The optimality conditions and the duality gap."""

from ..compiled import kernel
from .free_set import FreeSet
from .linalg import dot


@kernel
def demand_and_price(l1: float, alpha: float, slope: float, pull: float) -> tuple[float, float]:
    """How fast the smooth part falls as a gene's weight grows, and what a unit of |w| costs.

    At the optimum, |demand| ≤ price for every gene, with equality for the selected ones.
    """
    if l1 > 0:
        return -slope - 2 * alpha * pull, alpha * l1
    return -slope, max(2 * alpha * pull, 1e-300)


@kernel
def imbalance(free: FreeSet, alpha: float) -> tuple[float, float]:
    """On the free set: the largest |demand| / price (1 at least), and the largest relative
    difference between the two."""
    l1, slopes, pulls, deviations = free.l1, free.slopes, free.pulls, free.deviations
    ratio, violation = 1.0, 0.0
    for slot in range(free.first_gene, free.size):
        demand, price = demand_and_price(l1, alpha, slopes[slot], pulls[slot])
        slack = free.forgiven * deviations[slot]
        ratio = max(ratio, (abs(demand) - slack) / price)
        violation = max(violation, (abs(demand - price) - slack) / price)
    return ratio, violation


@kernel
def duality_gap(free: FreeSet, alpha: float, ratio: float) -> float:
    """A bound on objective − optimum, if no gene's |demand| / price exceeds ``ratio`` ≥ 1 and
    the unpenalised columns are at their optimum.

    It is objective − dual bound with the loss cancelled from both, so it needs no logarithm.
    """
    values, slopes, deviations = free.values, free.slopes, free.deviations
    quadratic = dot(free.pulls, values, free.size)
    linear = total = 0.0
    for slot in range(free.first_gene, free.size):
        slack = free.forgiven * deviations[slot]  # Pay for what ``ratio`` left out.
        linear += (slopes[slot] + 2 * slack) * values[slot]
        total += values[slot]
    if free.l1 == 0:
        return max(alpha * (1 + ratio * ratio) * quadratic + linear, 0.0)
    shrink = 1 / ratio  # Makes the residuals feasible.
    gap = alpha * (free.l1 * total + (1 + shrink * shrink) * quadratic) + shrink * linear
    return max(gap + (1 - shrink) ** 2 * free.chi_square, 0.0)
