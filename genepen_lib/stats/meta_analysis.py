"""Random-effects meta-analysis over cohorts: of every gene's effect, and of a model's accuracy."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..data.outcome import Outcome
from ..data.study import Study
from .differential import fit_genes
from .hazards import hazard_ratios
from .metrics import ACCURACIES, Accuracy
from .performance import side_of
from .significance import false_discovery_rates

_Z = special.ndtri(0.975)


def standardized_effects(study: Study, outcome: Outcome) -> tuple[Floats, Floats]:
    """Each gene's effect, adjusted as the gene tests are, and its variance; NaN if unknown.

    It is Hedges' g for two classes, Fisher's z of the correlation with a number, and the log
    hazard ratio per SD for survival.
    """
    traits = outcome, study.factors, study.groups
    if not outcome.is_informative:
        return np.full(study.X.shape[1], np.nan), np.full(study.X.shape[1], np.nan)
    if outcome.kind == "survival":
        return hazard_ratios(study.X, *traits)
    (effect, error, squares, df), _ = fit_genes(study.X, *traits)
    df = np.where((df > 1) & (squares > 0), df, np.nan)
    if outcome.kind == "continuous":
        return np.arcsinh(effect / error / np.sqrt(squares)), 1 / (df - 1)
    unbiasing = np.exp(special.gammaln(df / 2) - special.gammaln((df - 1) / 2)) / np.sqrt(df / 2)
    g = unbiasing * effect / np.sqrt(squares / df)
    return g, error**2 + g**2 / (2 * (df + 2))


def random_effects(effects: pd.DataFrame, variances: pd.DataFrame) -> pd.DataFrame:
    """DerSimonian and Laird's model for each row of genes × cohorts, leaving NaN out."""
    known = (effects + variances).notna().to_numpy()
    values, spreads = np.where(known, effects, 0), np.where(known, variances, np.inf)
    degrees = np.where(known.any(axis=1), known.sum(axis=1) - 1, np.nan)

    def pooled(between: Floats) -> tuple[Floats, Floats, Floats]:
        weights = 1 / (spreads + between[:, None])
        total = weights.sum(axis=1)
        return (weights * values).sum(axis=1) / total, weights, total

    with np.errstate(invalid="ignore", divide="ignore"):
        fixed, weights, total = pooled(np.zeros(len(values)))
        q = np.where(degrees > 0, (weights * (values - fixed[:, None]) ** 2).sum(axis=1), np.nan)
        tau2 = np.maximum(q - degrees, 0) / (total - np.square(weights).sum(axis=1) / total)
        mean, _, total = pooled(np.nan_to_num(tau2))
        error = np.where(total > 0, total**-0.5, np.nan)
        p_values = 2 * special.ndtr(-np.abs(mean) / error)
        columns = {
            "effect": mean,
            "se": error,
            "p_value": p_values,
            "fdr": false_discovery_rates(p_values),
            "n_cohorts": known.sum(axis=1),
            "same_direction": (values * mean[:, None] > 0).sum(axis=1),
            "tau2": tau2,
            "i2": np.maximum(1 - degrees / q, 0),
            "heterogeneity_p_value": special.chdtrc(degrees, q),
        }
    return pd.DataFrame(columns, index=effects.index)


class Overall(NamedTuple):
    """The cohorts' mean with its 95% interval, and how much they differ beyond chance.

    ``se`` and ``tau2`` are on the scale of the meta-analysis: arcsin √AUC, the same of C, or
    Fisher's z.
    """

    value: float
    low: float
    high: float
    se: float
    tau2: float
    i2: float
    heterogeneity_p_value: float

    def table(self) -> pd.DataFrame:
        """As one row."""
        return pd.DataFrame([self])


@dataclass(frozen=True, eq=False, repr=False)
class AcrossCohorts:
    """How well scores predict in each of several cohorts, and over all of them.

    Attributes
    ----------
    tests : each cohort's outcome and scores, by its name.
    inflation : what the variance of the mean is multiplied by. It is 2 where each cohort has
        trained the models that test the others.
    """

    tests: Mapping[str, tuple[Outcome, Floats]]
    inflation: float = 1.0

    def __repr__(self) -> str:
        return f"AcrossCohorts(verdict={self.verdict!r})\n{self.table.round(3).to_string()}"

    @property
    def metric(self) -> Accuracy:
        """The measure that suits the outcome."""
        return ACCURACIES[next(iter(self.tests.values()))[0].kind]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cohort: its size, the estimate with its 95% interval, and a verdict."""
        rows = {}
        for name, (outcome, scores) in self.tests.items():
            _, low, high = values = self.metric.estimate(outcome, scores)
            estimate = dict(zip(self.metric.columns, values, strict=True))
            verdict = self._verdict(low, high)
            rows[name] = {"samples": len(outcome), **outcome.counts, **estimate, "verdict": verdict}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cohort")

    @cached_property
    def overall(self) -> Overall:
        """The random-effects summary, with Paule and Mandel's variance between cohorts."""
        from statsmodels.stats.meta_analysis import combine_effects

        outcomes = [outcome for outcome, _ in self.tests.values()]
        metric = self.metric
        effects, variances = np.transpose(
            [*map(metric.as_normal, outcomes, self.table[metric.name])]
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            fit = combine_effects(effects, variances, method_re="pm")
        mean, margin = fit.mean_effect_re, _Z * fit.sd_eff_w_re * np.sqrt(self.inflation)
        value, low, high = map(metric.from_normal, (mean, mean - margin, mean + margin))
        q = max(fit.q, 0)
        i2, p_value = max(1 - fit.df / (q or 1e-12), 0), special.chdtrc(fit.df, q)
        return Overall(value, low, high, *map(float, (fit.sd_eff_w_re, fit.tau2, i2, p_value)))

    @property
    def verdict(self) -> str:
        """By the summary's interval against chance: "confirmed", "inconclusive" or "reversed"."""
        return self._verdict(self.overall.low, self.overall.high)

    def _verdict(self, low: float, high: float) -> str:
        return side_of(self.metric.by_chance, low, high, ("reversed", "inconclusive", "confirmed"))
