"""Each outcome's language: what is predicted, and what held-out predictions are worth."""

from typing import NamedTuple

import pandas as pd

from ...data.outcome import Outcome
from ...data.study import Study
from ...stats.metrics import ACCURACIES
from ...stats.predictions import Performance
from ...wording import listed, p_text


class Words(NamedTuple):
    """The phrases that differ between outcomes."""

    verb: str  # With ``target``, what a model is to do
    target: str
    apart: str  # What a separation is between
    higher: str  # What a positive effect means
    weight: str
    regression: str
    gene_test: str
    figure: str


def words(outcome: Outcome) -> Words:
    """Those of this outcome, with its own names."""
    low, high = outcome.names[0], outcome.names[-1]
    if outcome.kind == "binary":
        return Words(
            "tell",
            f"{high} from {low}",
            "cases and controls",
            "in cases",
            "A positive weight raises the odds of being a case.",
            "logistic regression",
            "moderated t-tests (Smyth 2004)",
            "The ROC curve, each sample's score, and groups of samples by their predicted "
            "probability. Intervals are 95%.",
        )
    if outcome.kind == "survival":
        return Words(
            "predict",
            "survival",
            "samples of high and low risk",
            "with risk",
            "A positive weight raises the hazard, and so points to an early event.",
            "Cox regression, with Breslow's rule for ties",
            "moderated t-tests (Smyth 2004) against the martingale residuals, a score test",
            "Kaplan–Meier curves with 95% bands; a tick is a censored time. The groups are cut at "
            "the median of the genes' score in training, never in these samples.",
        )
    if outcome.kind == "continuous":
        return Words(
            "predict",
            high.removeprefix("higher ").replace("values", "the outcome"),
            "samples with high and low values",
            "with the outcome",
            "A weight is the change in the predicted value for one unit of expression.",
            "least-squares regression",
            "moderated t-tests (Smyth 2004) of each gene's slope",
            "Each sample's predicted against its observed value. On the dashed line they agree.",
        )
    return Words(
        "tell",
        f"the {len(outcome.names)} classes apart",
        "samples of a class and the rest",
        "in their class",
        "A positive weight raises the odds of the gene's class against the rest.",
        "logistic regression of each class against the rest",
        "moderated t-tests (Smyth 2004) of each class against the rest, under Bonferroni's rule",
        "The samples by their true and their most probable class, and each class's AUC with its "
        "95% interval.",
    )


def gene_test(study: Study) -> str:
    """How the study's genes are tested."""
    trend = ", with a mean–variance trend" * (study.preprocessing.get("scale") == "counts")
    return words(study.outcome).gene_test + trend


def accuracy_label(kind: str) -> str:
    """The name of the measure that this kind of outcome is judged by."""
    return ACCURACIES[kind].label


def estimate(outcome: Outcome, value: float, low: float, high: float) -> str:
    """The accuracy with its interval, and what chance and perfection would give."""
    metric = ACCURACIES[outcome.kind]
    return (
        f"{metric.label} {value:z.2f} (95% interval {low:z.2f} to {high:z.2f}), where "
        f"{metric.by_chance:g} is chance and 1 is perfect"
    )


_MEASURES = {
    "sensitivity": ("Sensitivity", "cases with a probability over 0.5"),
    "specificity": ("Specificity", "controls with a probability under 0.5"),
    "calibration_slope": ("Calibration slope", "1 is right; under 1 is too bold"),
    "mean_probability": ("Mean probability", "the share of cases is {case_share:.2f}"),
    "brier": ("Brier score", "that share alone would score {brier_of_case_share:.3f}"),
    "hazard_ratio": ("Hazard ratio per SD", "of the genes' score; 1 is no effect"),
    "adjusted_hazard_ratio": ("The same, adjusted", "with the covariates in the model"),
    "group_hazard_ratio": ("Hazard ratio of the groups", "p is the log-rank test's"),
    "c_index_with_genes": (
        "C-index of the genes and covariates",
        "the covariates alone give {c_index_of_covariates:.3f}; both are fitted to this cohort",
    ),
    "r2": ("R²", "the mean alone scores 0, and worse predictions less"),
    "mean_absolute_error": (
        "Mean absolute error",
        "the mean alone errs by {mean_absolute_deviation:.3g}",
    ),
    "balanced_accuracy": ("Balanced accuracy", "the classes' mean share of right calls"),
}


def measures(performance: Performance) -> pd.DataFrame:
    """``Performance.measures`` in words, a line for each."""
    table = performance.measures
    names = _MEASURES | {
        f"auc_{name}": (f"AUC of {name}", "against the rest") for name in performance.outcome.names
    }
    shown = table.loc[[name for name in names if name in table.index]]
    lines = shown.assign(
        **{"for comparison": [names[name][1].format(**table["value"]) for name in shown.index]}
    )
    lines = lines.rename(index=lambda name: names[name][0]).reset_index()
    return lines.drop(columns="p_value") if lines["p_value"].isna().all() else lines


def calls(performance: Performance) -> str:
    """Sensitivity and specificity, in the names of the two classes."""
    values, (control, case) = performance.measures["value"], performance.outcome.names
    return (
        f"It recognises {values['sensitivity']:.0%} of {case} samples (sensitivity) and "
        f"{values['specificity']:.0%} of {control} samples (specificity)."
    )


def findings(performance: Performance, predicts: bool) -> str:
    """The measures of an outcome other than two classes. ``predicts`` is the verdict on chance."""
    table, kind = performance.measures, performance.outcome.kind

    def given(name: str, form: str = "z.2f") -> str:
        value, low, high, _ = table.loc[name]
        known = f"{value:{form}} ({low:{form}} to {high:{form}})"
        return "beyond estimating" if pd.isna(value) else known

    if kind == "continuous":
        error, blind = table.loc[["mean_absolute_error", "mean_absolute_deviation"], "value"]
        within = " within cohorts" * (len(performance.outcome.stratum_rows) > 1)
        return (
            f"R²{within} is {given('r2')}. A prediction errs by {error:.3g} on average, and the "
            f"mean alone by {blind:.3g}."
        )
    if kind == "multiclass":
        aucs = table["value"].filter(regex="^auc_").rename(lambda name: name[4:]).sort_values()
        each = listed(f"{value:.2f} for {name}" for name, value in aucs[::-1].items())
        return (
            f"Balanced accuracy is {given('balanced_accuracy', '.0%')}, where guessing gives "
            f"{1 / len(aucs):.0%}. The classes' AUCs are {each}."
        )
    sentences = [f"The hazard ratio per SD of the genes' score is {given('hazard_ratio')}."]
    if "adjusted_hazard_ratio" in table.index:
        names = listed(pd.DataFrame(performance.covariates).columns)
        if not table.loc["adjusted_hazard_ratio", "low"] > 1:
            verdict = "the genes are not shown to add to them"
        else:
            verdict = (
                "the genes add to them" if predicts else "a hint, until the C-index bears it out"
            )
        sentences.append(
            f"Adjusted for {names}, it is {given('adjusted_hazard_ratio')}: {verdict}."
        )
    if "c_index_with_genes" in table.index:
        alone, both = table.loc[["c_index_of_covariates", "c_index_with_genes"], "value"]
        sentences.append(
            f"Fitted to this cohort, they give a C-index of {alone:.2f}, and {both:.2f} with it."
        )
    if pd.notna(p_value := table.loc["group_hazard_ratio", "p_value"]):
        sentences.append(
            f"Between the groups above and below the training median it is "
            f"{given('group_hazard_ratio')} (log-rank {p_text(p_value)})."
        )
    return " ".join(sentences)


def methods(performance: Performance) -> str:
    """How the measures of an outcome other than two classes were got, for a manuscript."""
    text = {
        "binary": "",
        "survival": (
            "Risk groups were cut at the median of the genes' score in training. Hazard ratios "
            "come from Cox models of the held-out scores and, like the log-rank test, are "
            "stratified by any cohorts."
        ),
        "continuous": "R² is one less the squared error over the variance.",
        "multiclass": "Each sample was called for its most probable class.",
    }[performance.outcome.kind]
    return text + bool(text and performance.inflation > 1) * (
        " Their variances were doubled, as each sample also trains the models that test the others."
    )
