"""A saved model, applied to new samples."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from ...data.io.writing import write_text
from ...data.missing import imputed
from ...errors import InputError, examples
from .format import ModelFile, ModelGene
from .training_profile import MIN_COHORT, Floats, TrainingProfile, far_from_cohort

MIN_COVERAGE = 0.5


@dataclass(frozen=True)
class Prediction:
    """New samples' scores, and how they were reached.

    Attributes
    ----------
    table : a row for each sample. ``score`` is the log odds of a case, ``coverage`` the share of
        the model's weight that was measured, and ``note`` says why a cell is empty.
    missing_genes : the model's genes that no sample could be scored on.
    difference : what sets the cohort apart from training; empty if nothing does.
    restandardized : whether each gene was moved to its training mean and SD.
    gaps : the genes, covariates and samples that were left out, in sentences.
    notes : all of that, in sentences.
    """

    table: pd.DataFrame
    missing_genes: pd.Index
    difference: str
    restandardized: bool
    gaps: tuple[str, ...]
    notes: tuple[str, ...]


class SavedModel:
    """A fitted linear classifier, with what it takes to apply it safely. See ``load_model``.

    Attributes
    ----------
    record : the content of the file.
    genes : a row for each gene of the model, with its ``weight`` and its ``importance``: its
        share of the sum of |weight| × training SD.
    stored_genes : the same, followed by the reference genes, whose weight is 0.
    """

    def __init__(self, record: ModelFile) -> None:
        self.record = record
        rows = [gene.model_dump() for gene in [*record.genes, *record.reference_genes]]
        stored = pd.DataFrame(rows, columns=list(ModelGene.model_fields)).set_index("name")
        stored = stored.astype(float).fillna(0.0).rename_axis("gene")
        importance = stored["weight"].abs() * stored["sd"]
        self.stored_genes = stored.assign(importance=importance / (importance.sum() or 1))
        patterns = np.reshape(
            record.patterns, (len(record.patterns), len(record.reference_genes))
        ).T
        self._profile = TrainingProfile(stored, record.training, patterns)
        self.genes = self.stored_genes.iloc[: len(record.genes)]

    def __repr__(self) -> str:
        record = self.record
        return f"SavedModel({record.method}, {len(self.genes)} genes, case={record.case!r})"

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
    ) -> Prediction:
        """Score samples × genes, prepared as in training; columns are matched by name.

        Samples that look like the training samples are scored one by one. A cohort that does not
        is restandardised gene by gene, which takes ten samples and gives only a ranking, since a
        batch effect cannot be told from a different share of cases. Giving that ``case_share``,
        or the names of ten or more known ``controls``, always restandardises and gives
        probabilities. What can be neither scored nor restandardised raises an ``InputError``.
        """
        values = self._stored_columns(X)
        anchors = _anchors(X.index, case_share, controls)
        self._check_coverage(values, X)
        difference, faults = self._profile.compare(values)
        is_anchored = case_share is not None or controls is not None
        restandardized = bool(difference) or is_anchored
        notes = [f"The samples differ from the training data: {difference}."] if difference else []
        if restandardized:
            apart = far_from_cohort(values)
            _check_cohort_size(int((anchors & ~apart).sum()), notes, controls is not None)
            share = 0.0 if controls is not None else case_share
            values = self._profile.restandardize(values, anchors & ~apart, share)
            self._check_coverage(values, X)
            faults = ["far from the other samples" if is_apart else "" for is_apart in apart]
            notes.append(_restandardizing_note(case_share, controls))

        coverage = self._coverage(values)
        scores = imputed(values, self.stored_genes["imputed"].to_numpy()) @ self._weights
        gaps: list[str] = []
        terms, covariate_faults = self._covariate_terms(covariates, X.index, gaps)
        faults = [
            "too few of the model's genes are measured" if covered < MIN_COVERAGE else a or b
            for covered, a, b in zip(coverage, faults, covariate_faults, strict=True)
        ]
        scores = np.where([*map(bool, faults)], np.nan, scores + terms + self.record.intercept)
        if np.isnan(scores).all():
            raise InputError(f"No sample can be scored: {faults[0]}.")
        table = self._table(scores, coverage, faults, is_anchored or not restandardized)
        missing = self.genes.index[np.isnan(values[:, : len(self.genes)]).all(axis=0)]
        if len(missing):
            gaps.append(
                f"{len(missing)} of the model's {len(self.genes)} genes, with "
                f"{self.genes.loc[missing, 'importance'].sum():.0%} of its weight, were not "
                f"measured and took their training means: {examples(missing)}."
            )
        if np.isnan(scores).any():
            gaps.append(
                f"Not scored, as their rows explain: {examples(X.index[np.isnan(scores)])}."
            )
        table.index = X.index.rename("sample")
        return Prediction(table, missing, difference, restandardized, tuple(gaps), (*notes, *gaps))

    @property
    def _weights(self) -> Floats:
        return self.stored_genes["weight"].to_numpy()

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
        """Each sample's log odds from its covariates, and what is wrong with them."""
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
        return encoded.to_numpy() @ [stored.weights[name] for name in stored.means], list(faults)

    def _table(
        self, scores: Floats, coverage: Floats, faults: list[str], has_probabilities: bool
    ) -> pd.DataFrame:
        decided = ~np.isnan(scores) & has_probabilities
        classes = np.where(scores > 0, self.record.case, self.record.control)
        usual = "" if has_probabilities else "restandardised: the score only ranks these samples"
        return pd.DataFrame(
            {
                "score": scores,
                "probability": np.where(decided, expit(scores), np.nan),
                "predicted": np.where(decided, classes, ""),
                "coverage": coverage,
                "note": [f"not scored: {fault}" if fault else usual for fault in faults],
            }
        )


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


def _restandardizing_note(case_share: float | None, controls: Collection[str] | None) -> str:
    caution = "Only labelled samples from the same source can show that the probabilities hold."
    if controls is not None:
        return f"Each gene was restandardised on {len(set(controls))} known controls. {caution}"
    if case_share is not None:
        return f"Each gene was restandardised for a cohort with {case_share:.0%} cases. {caution}"
    return (
        "Each gene was restandardised within the cohort. The scores rank its samples; "
        "probabilities and classes need its share of cases, or known controls."
    )
