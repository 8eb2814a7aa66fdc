"""A fixed model, tested on a cohort that played no part in making it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.cohorts import with_classes, without_repeats
from ..data.new_samples import load_like
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError, examples
from ..methods import CONNECTED
from ..models.saved.saved_model import Prediction, SavedModel
from ..models.saved.saving import as_saved_model
from ..stats.meta_analysis import AcrossCohorts
from ..stats.metrics import ACCURACIES, Accuracy
from ..stats.performance import side_of
from ..stats.predictions import Performance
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
    samples : each sample's ``label``, beside its row of the prediction.
    assumed_case_share : what restandardising took the cohort's share of cases to be, if it ran.
    """

    model: SavedModel
    cohort: Study
    prediction: Prediction
    samples: pd.DataFrame
    assumed_case_share: float | None

    @property
    def metric(self) -> Accuracy:
        """The measure that suits the outcome."""
        return ACCURACIES[self.cohort.outcome.kind]

    @property
    def scored(self) -> NDArray[np.intp]:
        """The positions of the samples that have a score."""
        return np.flatnonzero(~np.isnan(self.prediction.gene_scores))

    @cached_property
    def performance(self) -> Performance:
        """The scored samples, in the outcome's own measures."""
        rows, prediction, known = self.scored, self.prediction, self.cohort.covariates
        scores = prediction.scores[rows], prediction.gene_scores[rows]
        covariates = None if known is None else known.iloc[rows]
        return Performance(self.cohort.outcome[rows], *scores, covariates)

    @property
    def verdict(self) -> str:
        """By the metric's interval against chance: "confirmed", "inconclusive" or "reversed"."""
        low, high = self.summary.loc[0, self.metric.columns[1:]]
        return side_of(self.metric.by_chance, low, high, ("reversed", "inconclusive", "confirmed"))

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
        """One row: the metric, the outcome's own measures and the coverage."""
        outcome, scores = self.performance.outcome, self.performance.scores
        estimate = zip(self.metric.columns, self.metric.estimate(outcome, scores), strict=True)
        row = {
            "method": self.model.record.method.removesuffix("CV"),
            **dict(estimate),
            **{
                name + ("" if end == "value" else f"_{end}"): value
                for name, values in self.performance.measures.iterrows()
                for end, value in values.items()
                if pd.notna(value) or (pd.isna(values["value"]) and end != "p_value")
            },
            "n_scored": len(outcome),
            "n_genes": len(self.model.genes),
            "n_missing_genes": len(self.prediction.missing_genes),
            "coverage": self.samples["coverage"].iloc[self.scored].mean(),
            "restandardized": self.prediction.restandardized,
        }
        return pd.DataFrame([row])

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The model's genes, the weightiest first, with their case − control difference in SDs.

        For survival or a number, that is between the halves with a higher and a lower outcome.
        """
        genes = self.model.genes.sort_values("importance", ascending=False, kind="stable")
        X, outcome = self._cohort_values(genes.index), self.performance.outcome
        marked = self.model.marked_classes[genes.index] if self.model.record.classes else None
        cases = (
            np.ones(len(genes)) if marked is None else pd.Index(outcome.names).get_indexer(marked)
        )
        is_case = outcome.sides[:, None] == cases
        table = genes[["weight", "importance"]].assign(
            measured=~genes.index.isin(self.prediction.missing_genes),
            training_effect=(genes["case_mean"] - genes["control_mean"]) / genes["sd"],
            cohort_effect=(X.where(is_case).mean() - X.mask(is_case).mean()) / X.std(),
        )
        if marked is not None:
            table.insert(0, "class", marked)
        same = (table["training_effect"] * table["cohort_effect"] > 0).astype("boolean")
        return table.assign(same_direction=same.mask(table["cohort_effect"].isna()))

    @cached_property
    def gene_levels(self) -> pd.DataFrame:
        """Each stored gene's mean in training and in the cohort, before any restandardising."""
        stored = self.model.stored_genes
        levels = {
            "training": pd.Series(self.model.profile.levels, stored.index),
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
    X, record = without_batches(cohort.X, cohort.batch), model.record
    if (kind := cohort.outcome.kind) != record.outcome:
        raise InputError(
            f"The model's outcome is {record.outcome}, and this cohort's is {kind}. Give it "
            "the same settings as the training data, such as `time` and `event`."
        )
    if record.classes:
        cohort = with_classes(cohort, [it.name for it in record.classes])
    _check_not_training_set(model, X)
    prediction, assumed = model.predict(X, cohort.covariates, like_training=True), None
    if prediction.restandardized and case_share is not None:
        prediction, assumed = model.predict(X, cohort.covariates, case_share=case_share), case_share
    elif prediction.restandardized and kind == "binary":
        assumed = float(model.profile.shares[1])
    table, unscored = prediction.table, np.isnan(prediction.gene_scores)
    if not cohort.outcome[~unscored].is_informative:
        reasons = examples(table.loc[unscored, "note"].unique(), 2)
        raise InputError(f"Only one class could be scored. The other samples are {reasons}.")
    samples = table.copy()
    samples.insert(0, "label", cohort.outcome.labels)
    return Validation(model, cohort, prediction, samples, assumed)


def across_cohorts(validations: Mapping[str, Validation]) -> AcrossCohorts:
    """One model's accuracy in several cohorts, by their names, with a random-effects summary."""
    return AcrossCohorts(
        {name: (it.performance.outcome, it.performance.scores) for name, it in validations.items()}
    )


def _check_not_training_set(model: SavedModel, X: pd.DataFrame) -> None:
    stored = model.stored_genes[model.stored_genes.index.isin(X.columns)]
    X = X[stored.index]
    if len(stored) and np.allclose([X.min(), X.max()], stored[["min", "max"]].T, rtol=1e-9):
        raise InputError(
            "This cohort is the model's own training set, on which any result is too good. "
            "Name a second cohort in `cohort`."
        )
