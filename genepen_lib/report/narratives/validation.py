"""The sentences of the validation report."""

from collections.abc import Collection, Mapping

import pandas as pd

from ...data.study import Study
from ...errors import examples
from ...methods import CONNECTED, METHODS, method_label
from ...models.saved.saved_model import SavedModel
from ...studies.tables import stacked
from ...studies.validation import Validation, across_cohorts
from ...wording import counted, listed, without_covariates
from . import cohorts as of_cohorts
from . import outcomes as of_outcomes

_VERDICTS = {
    "confirmed": "That is better than chance.",
    "inconclusive": "The interval includes chance, so this cohort does not confirm the model.",
    "reversed": "That is worse than chance: check how the outcome is named and coded.",
}
_CALIBRATION = {
    "undefined": "The calibration slope is undefined, as the scores are equal or do not overlap.",
    "too_bold": "The probabilities are too bold ({}).",
    "too_timid": "The probabilities are too timid ({}).",
    "unclear": "The probabilities are not clearly too bold or too timid ({}).",
}


def _label(model: SavedModel) -> str:
    """The method's name in the other reports, from that of its class."""
    settings = model.record.settings
    name = settings.get("estimator", model.record.method).removesuffix("CV")
    if "penalty" in settings or name.startswith("Connected"):
        return method_label(settings.get("penalty", CONNECTED))
    labels = {str(it.factory).removesuffix("CV"): it.label for it in METHODS.values()}
    return labels.get(name, name)


def model_description(model: SavedModel, cohort: Study) -> str:
    """What is being tested, and which classes are taken to be the same."""
    record = model.record
    covariates = list(record.covariates.levels)
    cases, controls = record.training.n_cases, record.training.n_controls
    text = f"The model is {_label(model)} with {counted(len(model.genes), 'gene')}"
    text += f" and the covariates {examples(covariates)}" if covariates else ""
    if record.outcome != "binary":
        return f"{text}, fitted to {cases + controls} samples."
    return (
        f"{text}, fitted to {cases} {record.case} and {controls} {record.control} samples. The "
        f"second cohort's {cohort.case!r} is taken for the model's {record.case!r}, and its "
        f"{cohort.control!r} for {record.control!r}."
    )


def comparability(validation: Validation) -> str:
    """Whether the cohort could be scored as it was."""
    if not validation.prediction.restandardized:
        return "The second cohort is on the training data's scale, and was scored as it is."
    return (
        f"The second cohort is on another scale or platform: {validation.prediction.difference}. "
        "Each gene was moved to its training mean and SD, so the results hold for a cohort that is "
        "processed together, and not for single samples from this source. Predictions "
        f"assume, without a look at its labels, that {_assumption(validation)}."
    )


def _assumption(validation: Validation) -> str:
    if (share := validation.assumed_case_share) is None:
        return "it has the training data's mix of outcomes"
    return f"{share:.0%} of it are cases (case_share)"


def notices(validation: Validation, training: Study | None = None) -> list[str]:
    """Whatever limits the results. ``training`` is the study that the model was fitted to."""
    prediction, record = validation.prediction, validation.model.record
    said = [*([comparability(validation)] if prediction.restandardized else []), *prediction.gaps]
    if training and training.covariates is not None and not record.covariates.levels:
        said.append(without_covariates(record.method))
    return said


def file_suffixes(names: Collection[str]) -> dict[str, str]:
    """What ends the names of each cohort's files: nothing for one cohort, or else its number."""
    return {name: f"_{number}" * (len(names) > 1) for number, name in enumerate(names, start=1)}


def summary(validations: Mapping[str, Validation]) -> pd.DataFrame:
    """The cohorts' summaries, a row for each. A single one needs no name."""
    table = stacked({name: it.summary for name, it in validations.items()}, "cohort")
    return table if len(validations) > 1 else table.drop(columns="cohort")


def result(validation: Validation) -> str:
    """The accuracy with its interval, and the verdict."""
    estimate = validation.summary.loc[0, validation.metric.columns]
    figures = of_outcomes.estimate(validation.cohort.outcome, *estimate)
    return f"{figures}. {_VERDICTS[validation.verdict]}"


def findings(validation: Validation | Mapping[str, Validation]) -> list[str]:
    """The verdicts in words, with the figures that they rest on. Several cohorts go by name."""
    if isinstance(validation, Validation):
        return _findings(validation)
    if len(validation) == 1:
        return _findings(*validation.values())
    accuracy, first = across_cohorts(validation), next(iter(validation.values()))
    where = f"in {len(validation)} further cohorts"
    moved = [name for name, it in validation.items() if it.prediction.restandardized]
    return [
        of_cohorts.accuracy_findings(accuracy, where, _label(first.model)),
        of_cohorts.heterogeneity(accuracy),
        f"On another scale or platform, and so standardised gene by gene: {listed(moved)}."
        * bool(moved),
    ]


def answers(validations: Mapping[str, Validation]) -> dict[str, list[str]]:
    """For the front page, if the model is the signature."""
    if len(validations) > 1:
        where = f"in {len(validations)} further cohorts, which played no part in making it"
        return {"accuracy": [of_cohorts.accuracy_findings(across_cohorts(validations), where)]}
    (validation,) = validations.values()
    text = (
        f"In {validation.summary.loc[0, 'n_scored']} samples of a second cohort, which played no "
        f"part in making it, it reaches {result(validation)}"
    )
    if validation.prediction.restandardized:
        text += " That cohort is on another scale, so it was rescaled as a whole first."
    elif validation.cohort.outcome.kind == "binary" and validation.verdict == "confirmed":
        text += f" {of_outcomes.calls(validation.performance)}"
    return {"accuracy": [text]}


def _findings(validation: Validation) -> list[str]:
    row, genes = validation.summary.iloc[0], validation.genes
    name, n_samples = _label(validation.model), len(validation.samples)
    scored = f"{row['n_scored']} of {n_samples}" if row["n_scored"] < n_samples else n_samples
    simulated = validation.cohort.true_genes is not None
    measured = f"All {len(genes)} genes of the model were measured"
    if row["n_missing_genes"]:
        measured = (
            f"{row['n_missing_genes']} of the model's {len(genes)} genes, with "
            f"{genes.loc[~genes['measured'], 'importance'].sum():.0%} of its weight, were missing"
        )
    return [
        f"On {scored} {'simulated ' * simulated}samples of a second cohort, {name} reaches "
        + result(validation),
        _calibration(validation)
        if validation.cohort.outcome.kind == "binary"
        else of_outcomes.findings(validation.performance, validation.verdict == "confirmed"),
        f"{measured}; {genes['same_direction'].sum()} of {genes['same_direction'].count()} differ "
        "with the outcome in the same direction as in training, where chance would give half."
        if len(genes)
        else "The model selected no gene, so this result says nothing about expression.",
        comparability(validation),
    ]


def _calibration(validation: Validation) -> str:
    row = validation.summary.iloc[0]
    better = "better" if validation.beats_case_share else "no better"
    slope = f"calibration slope {row['calibration_slope']:.2f}"
    shape = _CALIBRATION[validation.calibration_verdict].format(slope)
    return (
        f"At a probability of 0.5, sensitivity is {row['sensitivity']:.0%} and specificity "
        f"{row['specificity']:.0%}. {shape}"
    ) + (validation.verdict == "confirmed") * (
        f" By Brier score they do {better} than giving every sample the cohort's share of cases."
    )


def methods(
    validations: Mapping[str, Validation], fitted_here: bool, shared_genes_only: bool, seed: int
) -> str:
    """What was done, for a manuscript."""
    moved = [it for it in validations.values() if it.prediction.restandardized]
    validation = [*moved, *validations.values()][0]
    origin = f"It was read from a file written by {validation.model.record.written_by}."
    if fitted_here:
        genes = "the genes that all cohorts measure" if shared_genes_only else "all its genes"
        origin = (
            f"It was fitted, with any tuning, on the training data alone ({genes}; seed {seed})."
        )
    scale = "Its values were scored as they are."
    if validation.prediction.restandardized:
        scale = (
            "Where it differed from the training data, each gene was moved to its training mean "
            "and SD, with variances moderated towards their common change. No label was used for "
            f"that: it was assumed that {_assumption(validation)}."
        )
    measures = of_outcomes.methods(validation.performance) or (
        "The AUC has Newcombe's score interval and shares have Wilson's, both counting patients. "
        "The calibration slope is that of a logistic regression on the log odds, with Wald's "
        "interval, which treats samples as independent."
    )
    sentences = [
        model_description(validation.model, validation.cohort),
        origin,
        "A further cohort was prepared as the training data had been, and missing genes took their "
        "training means.",
        scale,
        measures,
        "No weight was refitted.",
    ]
    if len(validations) > 1:
        sentences.append(of_cohorts.summary_method(across_cohorts(validations)))
    return " ".join(sentences)
