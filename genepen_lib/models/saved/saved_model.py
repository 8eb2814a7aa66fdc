"""A saved model, applied to new samples."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

import genepen_lib as gp

from ...data.io.writing import write_text
from ...data.missing import imputed
from ...errors import InputError, examples
from ...stats.class_probabilities import log_probabilities
from ...summary import Summarized, Summary
from ...wording import counted
from ..weights import equation, weight_series
from .format import ModelFile, ModelGene
from .training_profile import MIN_COHORT, Floats, TrainingProfile, far_from_cohort

MIN_COVERAGE = 0.5


@dataclass(frozen=True)
class Prediction:
    """New samples' scores, and how they were reached.

    Attributes
    ----------
    table : a row for each sample. ``score`` is the log odds of a case, the log hazard ratio or the
        predicted value, ``coverage`` the share of the model's weight that was measured, and
        ``note`` says why a cell is empty. With several classes, each has a score of its own.
    scores : the scores as an array; for several classes, samples × their log probabilities.
    gene_scores : the genes' part of a score, less the training median for survival.
    missing_genes : the model's genes that no sample could be scored on.
    difference : what sets the cohort apart from training; empty if nothing does.
    restandardized : whether each gene was moved to its training mean and SD.
    gaps : the genes, covariates and samples that were left out, in sentences.
    notes : all of that, in sentences.
    """

    table: pd.DataFrame
    scores: Floats
    gene_scores: Floats
    missing_genes: pd.Index
    difference: str
    restandardized: bool
    gaps: tuple[str, ...]
    notes: tuple[str, ...]


class SavedModel(Summarized):
    """A fitted linear model, with what it takes to apply it safely. See ``load_model``.

    Attributes
    ----------
    record : the content of the file.
    genes : a row for each gene of the model, with its ``weight`` and its ``importance``: its
        share of the sum of |weight| × training SD.
    stored_genes : the same, followed by the reference genes, whose weight is 0.
    profile : what new samples are compared with.
    """

    def __init__(self, record: ModelFile) -> None:
        self.record = record
        rows = [gene.model_dump() for gene in [*record.genes, *record.reference_genes]]
        stored = pd.DataFrame(rows, columns=list(ModelGene.model_fields)).set_index("name")
        stored = stored.astype(float).fillna(0.0).rename_axis("gene")
        importance = stored["weight"].abs() * stored["sd"]
        self.stored_genes = stored.assign(importance=importance / (importance.sum() or 1))
        self.profile = TrainingProfile(stored, record)
        self.genes = self.stored_genes.iloc[: len(record.genes)]

    def __repr__(self) -> str:
        record = self.record
        what = f"case={record.case!r}" if record.outcome == "binary" else record.outcome
        return f"SavedModel({record.method}, {len(self.genes)} genes, {what})"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file."""
        write_text(self.record.model_dump_json(indent=1) + "\n", path)

    def predict(
        self,
        X: pd.DataFrame,
        covariates: pd.DataFrame | None = None,
        *,
        case_share: float | None = None,
        controls: Collection[str] | None = None,
        like_training: bool = False,
    ) -> Prediction:
        """Score samples × genes, prepared as in training; columns are matched by name.

        Samples that look like the training samples are scored one by one. A cohort that does not
        is restandardised gene by gene, which takes ten samples and gives only a ranking, since a
        batch effect cannot be told from a different share of cases. Giving that ``case_share``,
        or the names of ten or more known ``controls``, always restandardises and gives
        probabilities. For any outcome, ``like_training`` gives them on the assumption that such a
        cohort has the training set's mix of outcomes. What can be neither scored nor
        restandardised raises an ``InputError``.
        """
        values = self._stored_columns(X)
        is_anchored = case_share is not None or controls is not None
        if is_anchored and self.record.outcome != "binary":
            raise InputError(f"A {self.record.outcome} model has no cases and controls to go by.")
        anchors = _anchors(X.index, case_share, controls)
        self._check_coverage(values, X)
        difference, faults = self.profile.compare(values)
        restandardized = bool(difference) or is_anchored
        notes = [f"The samples differ from the training data: {difference}."] if difference else []
        if restandardized:
            apart = far_from_cohort(values)
            _check_cohort_size(int((anchors & ~apart).sum()), notes, controls is not None)
            share = 0.0 if controls is not None else case_share
            values = self.profile.restandardize(values, anchors & ~apart, share)
            self._check_coverage(values, X)
            faults = ["far from the other samples" if is_apart else "" for is_apart in apart]
            notes.append(_restandardizing_note(case_share, controls, like_training))

        coverage = self._coverage(values)
        weights, covariate_weights, intercepts = self._rules
        of_genes = imputed(values[:, : len(self.genes)], self.genes["imputed"].to_numpy()) @ weights
        gaps: list[str] = []
        terms, covariate_faults = self._covariate_terms(covariates, X.index, gaps)
        faults = [
            "too few of the model's genes are measured" if covered < MIN_COVERAGE else a or b
            for covered, a, b in zip(coverage, faults, covariate_faults, strict=True)
        ]
        of_genes[[*map(bool, faults)]] = np.nan
        scores = of_genes + terms @ covariate_weights + intercepts
        if (unscored := np.isnan(scores[:, 0])).all():
            raise InputError(f"No sample can be scored: {faults[0]}.")
        scores = log_probabilities(scores) if self.record.classes else scores[:, 0]
        gene_scores = of_genes[:, 0] - self.record.risk_cut
        is_absolute = is_anchored or like_training or not restandardized
        usual = "" if is_absolute else "restandardised: the score only ranks these samples"
        table = self._table(scores, gene_scores, ~unscored & is_absolute).assign(
            coverage=coverage, note=[f"not scored: {it}" if it else usual for it in faults]
        )
        missing = self.genes.index[np.isnan(values[:, : len(self.genes)]).all(axis=0)]
        if len(missing):
            gaps.append(
                f"{len(missing)} of the model's {len(self.genes)} genes, with "
                f"{self.genes.loc[missing, 'importance'].sum():.0%} of its weight, were not "
                f"measured and took their training means: {examples(missing)}."
            )
        if unscored.any():
            gaps.append(f"Not scored, as their rows explain: {examples(X.index[unscored])}.")
        table.index = X.index.rename("sample")
        return Prediction(
            table,
            scores,
            gene_scores,
            missing,
            difference,
            restandardized,
            tuple(gaps),
            (*notes, *gaps),
        )

    @property
    def _rules(self) -> tuple[Floats, Floats, Floats]:
        """The genes' weights, the covariates' and the intercept, with a column for each score."""
        record, stored = self.record, self.record.covariates
        rules: list[Any] = [
            (it.weights, it.covariate_weights, it.intercept) for it in record.classes
        ]
        own = (
            self.genes["weight"],
            [stored.weights[name] for name in stored.means],
            record.intercept,
        )
        genes, covariates, intercepts = map(np.transpose, zip(*rules or [own], strict=True))
        return genes, covariates, intercepts

    @property
    def marked_classes(self) -> pd.Series:
        """For several classes, the one in which each gene has its largest weight."""
        names = np.array([it.name for it in self.record.classes])
        return pd.Series(names[np.abs(self._rules[0]).argmax(axis=1)], self.genes.index)

    @property
    def weights_by_score(self) -> pd.DataFrame:
        """Genes × scores: one column, or one for each class."""
        names = [it.name for it in self.record.classes] or ["weight"]
        return pd.DataFrame(self._rules[0], self.genes.index, names)

    @property
    def weights(self) -> pd.Series:
        """The score per unit of expression, by gene; with several classes, by class and gene."""
        table = self.weights_by_score
        return weight_series(table.to_numpy().T, table.index, table.columns)

    @property
    def equations(self) -> list[str]:
        """The score, or each class's log odds against the rest, in the prepared values."""
        genes, covariates, intercepts = self._rules
        terms = [*self.genes.index, *self.record.covariates.means]
        weights = pd.DataFrame(np.vstack([genes, covariates]), terms)
        scores = [f"score of {it.name}" for it in self.record.classes] or ["score"]
        return [equation(score, intercepts[k], weights[k]) for k, score in enumerate(scores)]

    def plot(self) -> Any:
        """The figure of its weights."""
        return gp.plot.weight_bars(self.weights).figure

    def _summary(self) -> Summary:
        record, sizes = self.record, self.record.training
        facts: dict[str, object] = {
            "Fitted to": counted(sizes.n_cases + sizes.n_controls, "sample"),
            "A high score points to": not record.classes and record.case,
            "Covariates": ", ".join(record.covariates.levels),
        }
        title = f"Saved {record.method} with {counted(len(self.genes), 'gene')}"
        return Summary(title, facts, self.weights.reset_index())

    def _stored_columns(self, X: pd.DataFrame) -> Floats:
        if not isinstance(X, pd.DataFrame) or X.empty:
            raise InputError("X must be a DataFrame of samples × genes, with the genes' names.")
        names = X.columns.astype(str)
        wanted = names.isin(self.stored_genes.index)
        if (repeated := wanted & names.duplicated()).any():
            raise InputError(f"X has repeated columns: {examples(names[repeated].unique())}.")
        known = X.loc[:, wanted].set_axis(names[wanted], axis="columns")
        try:
            values = known.reindex(columns=self.stored_genes.index).to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"X must hold numbers: {error}.") from None
        if np.isinf(values).any():
            raise InputError("X holds infinite values.")
        return values

    def _coverage(self, values: Floats) -> Floats:
        return (1 - np.isnan(values) @ self.stored_genes["importance"].to_numpy()).clip(0).round(12)

    def _check_coverage(self, values: Floats, X: pd.DataFrame) -> None:
        if (best := self._coverage(values).max()) < MIN_COVERAGE:
            absent = self.genes.index[np.isnan(values[:, : len(self.genes)]).all(axis=0)]
            raise InputError(
                f"Only {best:.0%} of the model's weight is on genes measured in these samples, and "
                f"{MIN_COVERAGE:.0%} is needed. It lacks {examples(absent)}; the samples have "
                f"{examples(X.columns, 3)}. If those are probes, give their probe table; for "
                "another platform, fit the model on the genes that both have."
            )

    def _covariate_terms(
        self, covariates: pd.DataFrame | None, samples: pd.Index, notes: list[str]
    ) -> tuple[Floats, list[str]]:
        """The samples' encoded covariates, and what is wrong with them."""
        stored, faults = self.record.covariates, np.full(len(samples), "", dtype=object)
        given = pd.DataFrame(index=samples) if covariates is None else covariates
        if absent := [name for name in stored.levels if name not in given]:
            raise InputError(
                f"The model needs the covariates {examples(absent)} in a sample table."
            )
        if len(unlisted := samples.difference(given.index)):
            raise InputError(f"The covariates lack the samples {examples(unlisted)}.")
        given = given if given.index.equals(samples) else given.loc[samples]
        given = given[list(stored.levels)].copy()
        for name, levels in stored.levels.items():
            if levels is not None:
                spelling = {level.casefold(): level for level in levels} | {x: x for x in levels}
                # Levels such as "61 years" are now read as numbers.
                spelling |= {
                    f"{float(n[0])}": x
                    for x in levels
                    if (n := re.match(r"\d+(\.\d+)?(?= ?[^\d.])", x)) and given[name].dtype == float
                }
                text = given[name].astype(object).map(str, na_action="ignore")
                given[name] = text.map(lambda x, s=spelling: s.get(x, s.get(str(x).casefold(), x)))
            is_known = given[name].notna() if levels is None else given[name].isin(levels)
            if unknown := int((~is_known).sum()):
                notes.append(
                    f"{name!r} is missing, or has a level that training did not see, in {unknown} "
                    "sample(s), which took a typical value from training."
                )
        encoded = pd.DataFrame(stored.encoder().transform(given), columns=list(stored.means))
        for name, (low, high) in stored.ranges.items():
            outside = (encoded[name] - (low + high) / 2).abs() > high - low
            if stored.weights[name]:
                faults[outside] = f"{name} lies far outside its training range, {low:g} to {high:g}"
        return encoded.to_numpy(float), list(faults)

    def _table(self, scores: Floats, gene_scores: Floats, decided: NDArray) -> pd.DataFrame:
        """The scores and, for the ``decided`` samples, what they predict."""
        record = self.record
        if record.classes:
            names = [it.name for it in record.classes]
            table = pd.DataFrame(scores, columns=names)
            best = np.array(names)[np.nan_to_num(scores).argmax(axis=1)]
            probabilities = np.exp(table).where(pd.Series(decided), axis="index")
            columns = table.add_prefix("score_"), probabilities.add_prefix("probability_")
            return pd.concat(columns, axis="columns").assign(predicted=np.where(decided, best, ""))
        table = pd.DataFrame({"score": scores})
        if record.outcome == "continuous":
            return table.assign(predicted=np.where(decided, scores, np.nan))
        if record.outcome == "binary":
            table["probability"] = np.where(decided, expit(scores), np.nan)
        is_high = (scores if record.outcome == "binary" else gene_scores) > 0
        sides = np.where(is_high, record.case, record.control)
        return table.assign(predicted=np.where(decided, sides, ""))


def _anchors(
    samples: pd.Index, case_share: float | None, controls: Collection[str] | None
) -> NDArray[np.bool_]:
    """The samples whose means and SDs restandardising would rest on."""
    if case_share is not None and controls is not None:
        raise InputError("Give the share of cases or the known controls, not both.")
    if case_share is not None and not 0 <= case_share <= 1:
        raise InputError(f"The share of cases must lie between 0 and 1, not {case_share}.")
    if controls is None:
        return np.ones(len(samples), dtype=bool)
    if unknown := [name for name in controls if name not in samples]:
        raise InputError(f"These controls are not among the samples: {examples(unknown)}.")
    return samples.isin(list(controls))


def _check_cohort_size(n_anchors: int, notes: list[str], by_controls: bool) -> None:
    if n_anchors < MIN_COHORT:
        kind = "known controls" if by_controls else "samples"
        need = (
            f"Restandardising needs {MIN_COHORT} or more {kind} from one platform and laboratory, "
            f"not {n_anchors}. Check the scale of the values, or add such {kind}."
        )
        raise InputError(" ".join([*notes, need]))


def _restandardizing_note(
    case_share: float | None, controls: Collection[str] | None, like_training: bool
) -> str:
    caution = "Only labelled samples from the same source can show that the probabilities hold."
    if controls is not None:
        return f"Each gene was restandardised on {len(set(controls))} known controls. {caution}"
    if case_share is not None:
        return f"Each gene was restandardised for a cohort with {case_share:.0%} cases. {caution}"
    if like_training:
        return f"Each gene was restandardised for a cohort with training's outcomes. {caution}"
    return (
        "Each gene was restandardised within the cohort. The scores rank its samples; "
        "probabilities, classes and values need to know its mix of outcomes."
    )
