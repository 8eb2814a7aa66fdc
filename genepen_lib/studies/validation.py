"""A fixed model, tested on a cohort that played no part in making it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from ..data.cohorts import without_repeats
from ..data.new_samples import load_like
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError, examples
from ..methods import CONNECTED
from ..models.saved.saved_model import Prediction, SavedModel
from ..models.saved.saving import as_saved_model
from ..stats.calibration import calibration_bins, calibration_slope
from ..stats.meta_analysis import AcrossCohorts
from ..stats.metrics import AUC, ERROR
from ..stats.performance import side_of
from .fitting import fit_method
from .signature import shared_genes


def load_cohort(preprocessing: dict[str, Any], **arguments: Any) -> Study:
    """``load_study(**arguments)``, prepared by a study's or a saved model's ``preprocessing``."""
    if arguments.get("cohorts") is not None:
        raise InputError("These are several cohorts: read them with load_cohorts.")
    return load_cohorts(preprocessing, **arguments)[""]


def load_cohorts(preprocessing: dict[str, Any], **arguments: Any) -> dict[str, Study]:
    """``load_cohort`` for each of ``cohorts``, by name. They stay apart, each on its own scale.

    Without ``cohorts`` there is one, whose name is empty.
    """
    cohorts, cautions = load_like(preprocessing, **arguments)
    if not cohorts:
        raise InputError(" ".join([*cautions, "There is no cohort to validate on."]))
    if len(cohorts) > 1:
        cohorts = without_repeats(cohorts, cautions)
    first, study = next(iter(cohorts.items()))
    return cohorts | {first: replace(study, cautions=tuple(cautions))}


def fit_for_cohort(
    study: Study,
    cohort: Study | Mapping[str, Study],
    method: str = "auto",
    *,
    shared_genes_only: bool = True,
    n_seeds: int = 10,
    seed: int = 0,
) -> SavedModel:
    """Fit and tune ``method`` on ``study``; of ``cohort`` it sees at most the genes' names.

    ``"auto"`` gives the default signature. The method must be linear.
    """
    shared = shared_genes(study, cohort)
    study = study.subset(genes=shared) if shared_genes_only else study
    fitted = fit_method(study, CONNECTED if method == "auto" else method, seed=seed, size=n_seeds)
    return as_saved_model(fitted, study)


@dataclass(frozen=True, eq=False)
class Validation:
    """What ``validate`` found. Intervals are 95%.

    Attributes
    ----------
    model, cohort : what was tested, and on which samples.
    prediction : made without the cohort's labels, as every score, probability and class is.
    samples : each sample's ``label``, ``score``, ``probability`` and ``predicted`` class.
    assumed_case_share : what restandardising took the cohort's share of cases to be, if it ran.
    """

    model: SavedModel
    cohort: Study
    prediction: Prediction
    samples: pd.DataFrame
    assumed_case_share: float | None

    @property
    def log_odds(self) -> NDArray[np.float64]:
        """Each sample's score; NaN for one that was not scored."""
        return self.samples["score"].to_numpy()

    @property
    def scored(self) -> NDArray[np.intp]:
        """The positions of the samples that have a score."""
        return np.flatnonzero(~np.isnan(self.log_odds))

    @property
    def verdict(self) -> str:
        """By the AUC's interval against chance: "confirmed", "inconclusive" or "reversed"."""
        low, high = self.summary.loc[0, ["auc_low", "auc_high"]]
        return side_of(0.5, low, high, ("reversed", "inconclusive", "confirmed"))

    @property
    def calibration_verdict(self) -> str:
        """By the slope's interval against 1: "too_bold", "too_timid", "unclear" or "undefined"."""
        low, high = self.summary.loc[0, ["calibration_slope_low", "calibration_slope_high"]]
        verdicts = "too_bold", "unclear", "too_timid"
        return "undefined" if np.isnan(low) else side_of(1, low, high, verdicts)

    @property
    def beats_case_share(self) -> bool:
        """Whether the Brier score is better than that of giving every sample the share of cases."""
        return bool(self.summary.loc[0, "brier"] < self.summary.loc[0, "brier_of_case_share"])

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row: discrimination, classes at a probability of ½, calibration and coverage."""
        outcome, log_odds = self.cohort.outcome[self.scored], self.log_odds[self.scored]
        y, probabilities = outcome.values, expit(log_odds)

        def recall(label: int) -> list[float]:
            error, low, high = ERROR.estimate(outcome[y == label], log_odds[y == label])
            return [1 - error, 1 - high, 1 - low]

        with_intervals = {
            "auc": AUC.estimate(outcome, log_odds),
            "sensitivity": recall(1),
            "specificity": recall(0),
            "calibration_slope": calibration_slope(y, log_odds),
        }
        row = {
            "method": self.model.record.method.removesuffix("CV"),
            **{
                name + end: value
                for name, values in with_intervals.items()
                for end, value in zip(("", "_low", "_high"), values, strict=True)
            },
            "brier": np.mean((probabilities - y) ** 2),
            "brier_of_case_share": y.var(),
            "mean_probability": probabilities.mean(),
            "case_share": y.mean(),
            "n_scored": len(y),
            "n_genes": len(self.model.genes),
            "n_missing_genes": len(self.prediction.missing_genes),
            "coverage": self.samples["coverage"].iloc[self.scored].mean(),
            "restandardized": self.prediction.restandardized,
        }
        return pd.DataFrame([row])

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted and observed shares of cases, in groups by probability."""
        return calibration_bins(self.cohort.outcome[self.scored], self.log_odds[self.scored])

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The model's genes, the weightiest first, with their case − control difference in SDs."""
        genes = self.model.genes.sort_values("importance", ascending=False, kind="stable")
        X, is_case = self._cohort_values(genes.index), self.cohort.y.iloc[self.scored] == 1
        table = genes[["weight", "importance"]].assign(
            measured=~genes.index.isin(self.prediction.missing_genes),
            training_effect=(genes["case_mean"] - genes["control_mean"]) / genes["sd"],
            cohort_effect=(X[is_case].mean() - X[~is_case].mean()) / X.std(),
        )
        same = (table["training_effect"] * table["cohort_effect"] > 0).astype("boolean")
        return table.assign(same_direction=same.mask(table["cohort_effect"].isna()))

    @cached_property
    def gene_levels(self) -> pd.DataFrame:
        """Each stored gene's mean in training and in the cohort, before any restandardising."""
        stored, training = self.model.stored_genes, self.model.record.training
        share = training.n_cases / (training.n_cases + training.n_controls)
        levels = {
            "training": share * stored["case_mean"] + (1 - share) * stored["control_mean"],
            "cohort": self._cohort_values(stored.index).mean(),
            "in_model": stored["weight"] != 0,
        }
        return pd.DataFrame(levels).dropna()

    def _cohort_values(self, genes: pd.Index) -> pd.DataFrame:
        X = self.cohort.X.rename(columns=str).reindex(columns=genes)
        return without_batches(X, self.cohort.batch).iloc[self.scored]


def validate(model: SavedModel, cohort: Study, case_share: float | None = None) -> Validation:
    """Score a labelled cohort. Nothing is refitted, and no label bears on any prediction.

    A cohort on another scale is restandardised as if ``case_share`` of it were cases: by default,
    as many as in training. Give the share that its design leads you to expect, not its count.
    """
    X, training = without_batches(cohort.X, cohort.batch), model.record.training
    _check_not_training_set(model, X)
    prediction, assumed = model.predict(X, cohort.covariates), None
    if prediction.restandardized:
        assumed = training.n_cases / (training.n_cases + training.n_controls)
        assumed = assumed if case_share is None else case_share
        prediction = model.predict(X, cohort.covariates, case_share=assumed)
    table = prediction.table
    scored = cohort.y[table["score"].notna().to_numpy()]
    if scored.nunique() < 2:
        reasons = examples(table.loc[table["score"].isna(), "note"].unique(), 2)
        raise InputError(f"Only one class could be scored. The other samples are {reasons}.")
    samples = table.copy()
    samples.insert(0, "label", cohort.outcome.labels)
    return Validation(model, cohort, prediction, samples, assumed)


def across_cohorts(validations: Mapping[str, Validation]) -> AcrossCohorts:
    """One model's accuracy in several cohorts, by their names, with a random-effects summary."""
    return AcrossCohorts(
        {
            name: (it.cohort.outcome[it.scored], it.log_odds[it.scored])
            for name, it in validations.items()
        }
    )


def _check_not_training_set(model: SavedModel, X: pd.DataFrame) -> None:
    stored = model.stored_genes[model.stored_genes.index.isin(X.columns)]
    X = X[stored.index]
    if len(stored) and np.allclose([X.min(), X.max()], stored[["min", "max"]].T, rtol=1e-9):
        raise InputError(
            "This cohort is the model's own training set, on which any result is too good. "
            "Name a second cohort in `cohort`."
        )
