"""What held-out predictions are worth, in each outcome's own measures."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from ..arrays import Floats
from ..data.outcome import Outcome
from ..data.samples.covariates import CovariateEncoder
from .calibration import calibration_slope
from .error_rates import difference_interval, error_interval
from .metrics import ACCURACIES, AUC, ERROR

Row = tuple[Any, ...]  # A measure's name and value and, as far as known, its bounds and p-value
_Z = special.ndtri(0.975)


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """A model's scores for samples that it has not seen. Start with ``measures``.

    Attributes
    ----------
    outcome, scores : the samples' outcome; and log odds, log hazards, predicted values, or
        samples × classes of log probabilities.
    gene_scores : for survival, the genes' part of the score, with 0 at the training median.
    covariates : for survival, what the hazard ratio is adjusted for.
    inflation : what variances are multiplied by. It is 2 for cross-validated scores.
    """

    outcome: Outcome
    scores: Floats
    gene_scores: Any = None
    covariates: pd.DataFrame | None = None
    inflation: float = 1.0

    def __repr__(self) -> str:
        return f"Performance({self.outcome.kind})\n{self.measures.round(3).to_string()}"

    @cached_property
    def measures(self) -> pd.DataFrame:
        """By name: each ``value``, and where there are any its 95% interval and ``p_value``."""
        rows = getattr(self, f"_of_{self.outcome.kind}")()
        table = pd.DataFrame([(*row, *[np.nan] * (5 - len(row))) for row in rows])
        table.columns = pd.Index(["measure", "value", "low", "high", "p_value"])
        return table.set_index("measure").astype(float)

    @property
    def confusion(self) -> pd.DataFrame:
        """For several classes: the samples by true class (rows) and most probable one."""
        names = pd.Index(self.outcome.names)
        counts = np.zeros((len(names), len(names)), int)
        np.add.at(counts, (self.outcome.values, self.scores.argmax(axis=1)), 1)
        return pd.DataFrame(counts, names.rename("true class"), names)

    @property
    def risk_groups(self) -> dict[str, Outcome]:
        """For survival: the outcome of the samples below and above the training median."""
        sides = zip(self.outcome.names, (self.gene_scores <= 0, self.gene_scores > 0), strict=True)
        return {name: self.outcome[rows] for name, rows in sides if rows.any()}

    @cached_property
    def survival_curves(self) -> pd.DataFrame:
        """Each risk group's Kaplan–Meier estimate at each of its times, and who is at risk then."""
        from statsmodels.duration.survfunc import SurvfuncRight

        tables = {}
        for name, group in self.risk_groups.items():
            times, events = group.values.T
            table = pd.DataFrame(index=pd.Index(np.unique([0, *times]), name="time"))
            table["at_risk"] = (times >= table.index.to_numpy()[:, None]).sum(axis=1)
            table["censored"] = table.index.isin(times[events == 0])
            with np.errstate(divide="ignore", invalid="ignore"):
                fit = SurvfuncRight(times, events)
            steps = np.searchsorted(fit.surv_times, table.index, side="right")
            table["survival"] = np.append(1, fit.surv_prob)[steps]
            table["se"] = np.nan_to_num(np.append(0, fit.surv_prob_se))[steps]
            tables[name] = table
        return pd.concat(tables, names=["group"]).reset_index()

    def _of_binary(self) -> Iterator[Row]:
        y, probabilities = self.outcome.values, special.expit(self.scores)
        for name, label in ("sensitivity", 1), ("specificity", 0):
            right = 1.0 - ERROR.losses(y, self.scores)[y == label]
            patients = self.outcome[y == label].patients
            yield name, right.mean(), *error_interval(right, patients, self.inflation)
        slope, low, _ = calibration_slope(y, self.scores)
        margin = (slope - low) * np.sqrt(self.inflation)
        yield "calibration_slope", slope, slope - margin, slope + margin
        yield "brier", np.mean((probabilities - y) ** 2)
        yield "brier_of_case_share", y.var()
        yield "mean_probability", probabilities.mean()
        yield "case_share", y.mean()

    def _of_continuous(self) -> Iterator[Row]:
        outcome, errors = self.outcome, self.outcome.values - self.scores
        if len(outcome.stratum_rows) > 1:  # No model is told a cohort's level.
            errors = outcome.centred(errors)
        totals = outcome.centred(outcome.values) ** 2
        left = np.mean(errors**2) / totals.mean()
        influence = 1 - left - (errors**2 - left * totals) / totals.mean()
        low, high = difference_interval(influence, outcome.patients, self.inflation)
        yield "r2", 1 - left, low, min(float(high), 1)
        yield "mean_absolute_error", np.abs(errors).mean()
        yield "mean_absolute_deviation", np.sqrt(totals).mean()

    def _of_multiclass(self) -> Iterator[Row]:
        from statsmodels.stats.proportion import proportion_confint

        parts = self.outcome.parts
        sizes, hits = self.confusion.sum(axis="columns"), np.diag(self.confusion)
        value = (hits / sizes)[sizes > 0].mean()
        patients = np.array([len(set(it.patients[it.values == 1])) for it in parts.values()])[
            sizes > 0
        ]
        size = len(patients) ** 2 / (1 / patients).sum() / self.inflation
        yield "balanced_accuracy", value, *proportion_confint(value * size, size, method="wilson")
        for column, (name, part) in zip(self.scores.T, parts.items(), strict=True):
            if part.is_informative:
                auc = AUC.score(part, column)[0]
                yield f"auc_{name}", auc, *AUC.interval(part, auc, self.inflation)

    def _of_survival(self) -> Iterator[Row]:
        from statsmodels.duration.survfunc import survdiff

        outcome, is_high = self.outcome, self.gene_scores > 0
        spread = outcome.centred(self.gene_scores).std()
        score = self.gene_scores[:, None] / (spread if spread > 1e-9 else np.inf)
        yield "hazard_ratio", *self._hazard_ratio(score)
        if self.covariates is not None:
            terms = outcome.centred(CovariateEncoder.design(self.covariates))
            terms = linalg.orth(terms, rcond=1e-9) * len(terms) ** 0.5 if terms.any() else terms
            yield "adjusted_hazard_ratio", *self._hazard_ratio(np.hstack([score, terms]))
            if self.inflation == 1:  # Cross-validation has a model of the covariates of its own.
                yield "c_index_of_covariates", self._refitted_c(terms)
                yield "c_index_with_genes", self._refitted_c(np.hstack([score, terms]))
        ratio, p_value = self._hazard_ratio(is_high[:, None] * 1.0), np.nan
        first = np.unique(outcome.patients, return_index=True)[1]  # One sample of each patient
        with suppress(ValueError), np.errstate(divide="ignore", invalid="ignore"):  # One group
            statistic, _ = survdiff(
                *outcome.values[first].T, is_high[first], strata=outcome.strata[first]
            )
            p_value = special.chdtrc(1, statistic / self.inflation)
        yield "group_hazard_ratio", *ratio[:3], p_value

    def _cox(self, terms: Floats) -> Any:
        """None where the likelihood has no finite peak."""
        from statsmodels.duration.hazard_regression import PHReg

        outcome = self.outcome
        groups = outcome.patients if outcome.patients.max() + 1 < len(outcome) else None
        with warnings.catch_warnings(action="ignore"), suppress(ValueError):
            model = PHReg(outcome.values[:, 0], terms, outcome.codes, strata=outcome.strata)
            fit = model.fit(groups=groups)
            return fit if np.isfinite(fit.params).all() and 0 < fit.bse[0] < 100 else None
        return None

    def _hazard_ratio(self, terms: Floats) -> tuple[float, ...]:
        """Of the first term, with its interval and Wald's p-value."""
        if (fit := self._cox(terms)) is None:
            return (np.nan,) * 4
        effect, error = fit.params[0], fit.bse[0] * np.sqrt(self.inflation)
        bounds = np.exp(effect + np.array([0, -_Z, _Z]) * error)
        return *bounds, 2 * special.ndtr(-abs(effect) / error)

    def _refitted_c(self, terms: Floats) -> float:
        fit = self._cox(terms) if terms.any() else None
        scores = None if fit is None else terms @ fit.params
        return np.nan if scores is None else ACCURACIES["survival"].score(self.outcome, scores)[0]
