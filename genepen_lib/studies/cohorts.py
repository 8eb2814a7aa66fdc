"""Does the signature hold in a cohort that played no part in it? Each is left out in turn."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Indices
from ..data.cohorts import measured_genes
from ..data.outcome import Outcome
from ..data.study import Study
from ..errors import InputError
from ..parallel import jobs_for, run_tasks
from ..stats.class_design import by_class
from ..stats.error_rates import CROSS_VALIDATED
from ..stats.meta_analysis import AcrossCohorts, random_effects, standardized_effects
from ..stats.predictions import Performance
from .fitting import TUNING_FOLDS, fit_on, make_estimator, model_scores
from .selections import selected_columns
from .signature import Signature, find_signature
from .tables import score_table, stacked

_EFFECTS = {"survival": "log hazard ratio per SD", "continuous": "Fisher's z of the correlation"}


@dataclass(frozen=True, eq=False, repr=False)
class MetaAnalysis:
    """What ``meta_analysis`` found.

    Attributes
    ----------
    effects, variances : genes × cohorts; NaN where a cohort lacks the gene.
    table : each gene's pooled ``effect``, ``se``, ``p_value`` and ``fdr``; in how many cohorts it
        is known, and has the ``same_direction``; and its heterogeneity.
    unit : what an effect is.
    """

    effects: pd.DataFrame
    variances: pd.DataFrame
    table: pd.DataFrame
    unit: str

    def __repr__(self) -> str:
        n_genes, n_cohorts = self.effects.shape
        return f"MetaAnalysis({n_genes:,} genes, {n_cohorts} cohorts)"


def meta_analysis(study: Study) -> MetaAnalysis:
    """Every gene's effect in each cohort of a combined study, pooled with random effects.

    The effect is Hedges' g, Fisher's z of a correlation, or the log hazard ratio per SD. It is
    adjusted for the cohort's covariates, batches and patients. With several classes, each gene has
    that of its clearest ``class`` against the rest.
    """
    genes, by_part = study.X.columns.rename("gene"), {}

    def pooled(part: Outcome) -> pd.DataFrame:
        cohorts = study.cohort_rows.items()
        found = {it: standardized_effects(study.subset(rows), part[rows]) for it, rows in cohorts}
        sides = [pd.DataFrame({it: found[it][side] for it in found}, genes) for side in (0, 1)]
        by_part[part.names[-1]] = sides
        return random_effects(*sides)

    table = by_class(study.outcome, pooled)
    chosen = table.get("class", pd.Series(study.outcome.names[-1], genes))
    effects, variances = (
        pd.concat(pair[side][chosen == name] for name, pair in by_part.items()).loc[genes]
        for side in (0, 1)
    )
    return MetaAnalysis(effects, variances, table, _EFFECTS.get(study.outcome.kind, "Hedges' g"))


class _Transfer(NamedTuple):
    """A model of some cohorts, and for each of the others its scores and share of its genes."""

    genes: pd.Index
    scores: dict[str, Floats]
    measured: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class LeftOutCohorts:
    """What ``leave_cohorts_out`` found. Start with ``summary`` and ``verdict``.

    Attributes
    ----------
    signature : the one of all cohorts, whose method was tested.
    accuracy : the left-out cohorts' scores, with each one's estimate and their summary.
    summary : a row for each left-out cohort. It adds the number of genes of its model, the share
        of them that it measures, and the share that are in the signature.
    pairs : each cohort's own model (rows), scored on every other (columns).
    genes : the genes of the model that left each cohort out.
    unfitted : why a cohort has no model of its own.
    """

    signature: Signature
    accuracy: AcrossCohorts
    summary: pd.DataFrame
    pairs: pd.DataFrame
    genes: dict[str, pd.Index]
    unfitted: dict[str, str]

    def __repr__(self) -> str:
        return f"LeftOutCohorts(verdict={self.verdict!r})\n{self.summary.round(3).to_string()}"

    @property
    def verdict(self) -> str:
        """Over all cohorts: "confirmed", "inconclusive" or "reversed"."""
        return self.accuracy.verdict

    @cached_property
    def performance(self) -> Performance:
        """All left-out scores together, in the outcome's own measures."""
        study = self.signature.study
        order = np.argsort(np.hstack([*study.cohort_rows.values()]))
        scores = np.concatenate([scores for _, scores in self.accuracy.tests.values()])[order]
        return Performance(study.outcome, scores, scores, study.covariates, CROSS_VALIDATED)

    @property
    def predictions(self) -> pd.DataFrame:
        """Every sample's score, from the model that left its cohort out."""
        study, tables = self.signature.study, {}
        for name, rows in study.cohort_rows.items():
            tables[name] = score_table(study.X.index[rows], *self.accuracy.tests[name])
        return stacked(tables, "cohort")


def leave_cohorts_out(
    study: Study, signature: Signature | None = None, *, n_jobs: int | None = None
) -> LeftOutCohorts:
    """Find the signature anew without each cohort, and score that one; then from each alone.

    Nothing of a scored cohort reaches the fit, not even which genes it measures. It is moved to
    the training set's SD gene by gene, without its labels. Only the genes count in a score:
    covariates are adjusted for in the fit, and then held at their typical values.

    Parameters
    ----------
    study : several cohorts, from ``combine``.
    signature : the study's, which gives the method and its settings; by default ``find_signature``.
    n_jobs : the fits that run at once. By default, a large study's run in turn to save memory.
    """
    cohorts = study.cohort_rows
    if len(cohorts) < 2:
        raise InputError("Leaving a cohort out takes 2 or more cohorts.")
    signature = signature or find_signature(study)
    if not signature.study.X.index.equals(study.X.index):
        raise InputError("The signature is of other samples than this study's.")
    n_jobs = jobs_for(8 * study.X.size, n_jobs)
    rests = [tuple(other for other in cohorts if other != name) for name in cohorts]
    trainings = list(dict.fromkeys([*rests, *((name,) for name in cohorts)]))
    task = partial(_transfer, signature.study, signature.method, signature.settings)
    fits = dict(zip(trainings, run_tasks(task, trainings, "Cohorts", n_jobs), strict=True))

    left_out = {name: fits[rest] for name, rest in zip(cohorts, rests, strict=True)}
    for name, fit in left_out.items():
        if isinstance(fit, InputError):
            raise InputError(f"Without the cohort {name!r}, no model can be fitted. {fit}")
    outcomes = {name: study.outcome[rows] for name, rows in cohorts.items()}
    tests = {name: (outcomes[name], fit.scores[name]) for name, fit in left_out.items()}
    accuracy = AcrossCohorts(tests, CROSS_VALIDATED)
    summary = accuracy.table.assign(
        n_genes=[len(fit.genes) for fit in left_out.values()],
        measured=[fit.measured[name] for name, fit in left_out.items()],
        in_signature=[_share(fit.genes.isin(signature.genes)) for fit in left_out.values()],
    )
    pairs, unfitted = pd.DataFrame(np.nan, summary.index.rename("trained_on"), [*cohorts]), {}
    for name in cohorts:
        if isinstance(alone := fits[name,], InputError):
            unfitted[name] = str(alone)
            continue
        for other, scores in alone.scores.items():
            pairs.loc[name, other] = accuracy.metric.score(outcomes[other], scores)[0]
    genes = {name: fit.genes for name, fit in left_out.items()}
    return LeftOutCohorts(signature, accuracy, summary, pairs, genes, unfitted)


def _transfer(study: Study, method: str, settings: dict[str, Any], trained: tuple[str, ...]) -> Any:
    """The ``_Transfer`` of these cohorts' model, or the refusal to fit one."""
    cohorts = study.cohort_rows
    rows = np.sort(np.hstack([cohorts[name] for name in trained]))
    try:
        training = study.subset(rows, measured_genes(study, rows))
        folds = min(settings.get("cv", TUNING_FOLDS), max(training.outcome.most_folds, 2))
        model = fit_on(make_estimator(method, training, **settings | {"cv": folds}), training)
    except InputError as refusal:
        return refusal
    used = training.X.iloc[:, selected_columns(model, training.X.columns)]
    transfer = _Transfer(used.columns, {}, {})
    cut, spread = 0.0, 1.0
    if study.outcome.kind == "survival":  # So that 0 parts the risk groups
        risks = model_scores(model, used.reindex(columns=model._columns))
        cut, spread = np.median(risks), max(risks.std(), 1e-9)
    for name, members in cohorts.items():
        if name not in trained:
            values = _moved(study, members, used)
            X = values.reindex(columns=model._columns)
            transfer.scores[name] = (model_scores(model, X) - cut) / spread
            transfer.measured[name] = _share(values.notna().any().to_numpy())
    return transfer


def _moved(study: Study, rows: Indices, training: pd.DataFrame) -> pd.DataFrame:
    """These samples' values of the training genes, at the training means and SDs."""
    own = study.X[training.columns].iloc[rows]
    spreads = own.std().where(own.max() > own.min())
    return (own - own.mean()) / spreads * training.std() + training.mean()


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else np.nan
