"""How much each gene promises for a signature. The study itself says how much its variance, the
leading genes and the network should count. The rules are our own; docs/signature.md gives them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.special import expit

from ..arrays import Floats
from ..solvers.graph.inclusion import log_likelihood_ratios
from .gene_scores import LEADERS, GeneScores

# The prior of the SD's power, from what carried over between public cohorts
_USUAL_POWER, _POWER_SD = 0.8, 0.25
_NETWORK_PENALTY = 2.0  # The log likelihood that the network must add, to count by half


class OwnMerits(NamedTuple):
    """What expression alone says.

    Attributes
    ----------
    z : each gene's z-score, drawn toward what the leading genes predict for it.
    reliability : its SD over the median gene's, to the ``variance_power``; less if its effect
        differs between cohorts.
    correlation : the leading genes' mean correlation within the classes, signs aligned.
    """

    z: Floats
    reliability: Floats
    variance_power: float
    correlation: float


def own_merits(scores: GeneScores, deviations: Floats) -> OwnMerits:
    """``deviations`` are the genes' SDs on the input's scale, and 0 for a constant gene."""
    varies, effects = deviations > 0, scores.effects
    count = min(LEADERS, varies.sum() // 10)
    if count < 2:
        return OwnMerits(scores.z(effects), varies.astype(float), 0.0, 0.0)
    leaders = np.argpartition(-np.abs(effects), count)[:count]
    total = np.sign(effects[leaders]) @ scores.residuals[leaders]
    correlation = float(np.clip((total @ total - count) / (count * (count - 1)), 0, 1))

    # Do the leaders vary more than other genes? Correlated ones are fewer witnesses.
    logs = np.log(np.maximum(deviations / np.median(deviations[varies]), 0.05))
    precision = 4 * logs[varies].var() / (1 / count + correlation)
    observed = 2 * (logs[leaders].mean() - logs[varies].mean()) / (1 / count + correlation)
    power = (observed + _USUAL_POWER / _POWER_SD**2) / (precision + _POWER_SD**-2)
    power = float(np.clip(power, 0, 1))
    # Among the most variable genes, more variance is no longer a better measurement.
    reliability = np.exp(power * np.minimum(logs, np.quantile(logs[varies], 0.995))) * varies
    reliability *= scores.consistency

    drawn = _toward_leaders(scores, reliability, correlation, max(count // 3, min(count, 10)))
    return OwnMerits(scores.z(drawn), reliability, power, correlation)


def _toward_leaders(scores: GeneScores, reliability: Floats, correlation: float, n: int) -> Floats:
    """Each effect, averaged with the one that the gene would have through the leaders' sum alone.

    The more the leaders are correlated, the more their sum counts.
    """
    lengths = np.sqrt(1 + scores.effects**2)
    merits = np.abs(scores.effects) * np.sqrt(reliability)
    leaders = balanced_choice(merits, scores.effects, n, correlation)
    weights = np.sign(scores.effects[leaders]) / lengths[leaders]
    within = (weights @ scores.residuals[leaders]).astype(np.float32)
    between = weights @ scores.effects[leaders]
    slopes = (scores.residuals @ within + scores.effects * between) / (
        within @ within + between**2 + 1e-12
    )
    share = min(np.sqrt(2 * correlation), 1)
    r = ((1 - share) * scores.effects + share * slopes * between) / lengths
    return r / np.sqrt(np.maximum(1 - r**2, 1e-6))


def balanced_choice(merits: Floats, signs: Floats, n_genes: int, correlation: float) -> NDArray:
    """The genes of most merit, best first. Past half the places, one direction's genes count less.

    Genes of one direction share whatever moves a whole sample, and those of the other cancel it.
    So the discount is the factor by which their correlation widens the SD of their sum.
    """
    ranked, values = [], []
    for side in (signs > 0, signs < 0):
        genes = np.flatnonzero(side & (merits > 0))
        if len(genes) > n_genes:
            genes = np.sort(genes[np.argpartition(-merits[genes], n_genes)[:n_genes]])
        ranked.append(genes[np.argsort(-merits[genes], kind="stable")])
        is_late = np.arange(len(genes)) >= n_genes / 2
        values.append(
            merits[ranked[-1]] / np.where(is_late, np.sqrt(1 + correlation * n_genes / 2), 1)
        )
    return np.hstack(ranked)[np.argsort(-np.hstack(values), kind="stable")[:n_genes]]


class Mixture(NamedTuple):
    """z-scores as N(0, 1) or N(±shift, 1), the latter at log odds ``base + weight × support``."""

    shift: float
    base: float
    weight: float

    def probabilities(self, z: Floats, support: Floats | float) -> Floats:
        return expit(self.base + self.weight * support + log_likelihood_ratios(z, self.shift))


def fit_mixture(z: Floats, support: Floats | None = None, plain: Mixture | None = None) -> Mixture:
    """By maximum likelihood. ``support`` is what each gene's neighbours add to its log odds; its
    weight, from 0 to 1, is shrunk to 0 unless it clearly predicts the gene's own z.

    ``plain`` is the fit to ``z`` without a support, if it is known.
    """
    steps = np.zeros(len(z)) if support is None else np.rint(2 * support.clip(-6, 8))
    counts = np.bincount((np.rint(10 * np.abs(z).clip(0, 12)) * 32 + steps + 12).astype(int))
    cells = np.flatnonzero(counts)
    counts, sizes, supports = counts[cells], cells // 32 / 10, (cells % 32 - 12) / 2

    def cost(values: Floats) -> tuple[float, Floats]:
        shift, base, weight = values
        prior = base + weight * supports
        posterior = prior + log_likelihood_ratios(sizes, shift)
        members = counts * expit(posterior)
        excess = members - counts * expit(prior)
        slopes = members @ (sizes * np.tanh(shift * sizes) - shift), excess.sum(), excess @ supports
        return counts @ (np.logaddexp(0, prior) - np.logaddexp(0, posterior)), -np.array(slopes)

    def best(most_weight: float) -> optimize.OptimizeResult:
        bounds = [(2, 8), (-12, 8), (0, most_weight)]
        return optimize.minimize(cost, [2.5, -4, most_weight / 2], jac=True, bounds=bounds)

    plain = plain or Mixture(*best(0).x)
    if support is None:
        return plain
    fitted = best(1)
    share = expit(cost(np.array(plain))[0] - fitted.fun - _NETWORK_PENALTY)
    return Mixture(*(share * fitted.x + (1 - share) * np.array(plain)))
