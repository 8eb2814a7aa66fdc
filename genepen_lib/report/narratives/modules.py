"""What the modules report says."""

from typing import Any

import pandas as pd

from ...data.study import Study
from ...models.modules.classifiers import ModuleLDA
from ...models.modules.seed_rules import RPART_SMALLEST_SPLIT
from ...plot.module_errors import STATISTIC_NAMES
from ...studies.module_description import ModuleDescription
from ...studies.modules import METHODS, ModuleComparison
from ...wording import counted, listed
from .cross_validation_tables import with_interval

_OVERLAP = (
    "the genes whose topological overlap with it, on {}, reached a share of its largest overlap. "
    "That share (an extension of ours)"
)
_MEMBERS = {
    "correlation": "the genes whose absolute correlation with it reached a threshold. That value",
    "coexpression_overlap": _OVERLAP.format("the co-expression graph with weights |r|⁶"),
    "network_overlap": _OVERLAP.format("the given network"),
}
_COVARIANCE = {
    "full": "each module's pooled covariance (its pseudo-inverse if singular)",
    "shared_correlation": "pooled variances and one mean correlation for each module",
}


def errors_with_intervals(comparison: ModuleComparison, statistic: str) -> pd.DataFrame:
    """The paper's table as text: each error with its interval, and the mean over the sizes."""
    rows = pd.concat([comparison.error_rates, comparison.summary.assign(n_seeds="Mean")])
    rows = rows[rows["statistic"] == statistic]
    cells = [f"{r.error:.3f} ({r.error_low:.2f}–{r.error_high:.2f})" for r in rows.itertuples()]
    table = rows.assign(cell=cells, Seeds=rows["n_seeds"].astype(str))
    wide = table.pivot(index="Seeds", columns="method", values="cell")
    return wide.loc[table["Seeds"].unique(), list(METHODS)].rename_axis(columns=None)


def readable_summary(comparison: ModuleComparison) -> pd.DataFrame:
    """``summary``, with each interval beside its estimate."""
    summary = comparison.summary
    gaps = with_interval(summary[["versus_mlda", "versus_mlda_low", "versus_mlda_high"]], "+z.2f")
    return pd.DataFrame(
        {
            "Method": summary["method"],
            "Seeds by": summary["statistic"].map(STATISTIC_NAMES),
            "Error (95% interval)": with_interval(
                summary[["error", "error_low", "error_high"]], ".2f"
            ),
            "Against MLDA": gaps.where(summary["method"] != "MLDA"),
            "Sensitivity": summary["sensitivity"].map("{:.0%}".format),
            "Specificity": summary["specificity"].map("{:.0%}".format),
        }
    )


def notices(study: Study, comparison: ModuleComparison, folds: int) -> list[str]:
    """Where the run differs from what the reader may assume."""
    found = []
    if comparison.folds < folds:
        found.append(
            f"The smaller class can fill only {comparison.folds} folds, not the {folds} asked for."
        )
    if len(study.y) * (1 - 1 / comparison.folds) < RPART_SMALLEST_SPLIT:
        found.append(
            f"The tree needs {RPART_SMALLEST_SPLIT} training samples to split. With fewer, as "
            "here, it only guesses the larger class."
        )
    if study.covariates is not None and study.covariates.shape[1]:
        found.append("These classifiers use expression alone: the covariates are not adjusted for.")
    return found


def findings(study: Study, comparison: ModuleComparison, modules: ModuleDescription) -> list[str]:
    """For the first statistic: how well MLDA predicts, against what, and with which modules."""
    statistic = comparison.summary["statistic"].iloc[0]
    summary = comparison.summary[comparison.summary["statistic"] == statistic].set_index("method")
    mlda, others = summary.loc["MLDA"], summary.drop(index="MLDA")
    setting = "on average over" if comparison.error_rates["n_seeds"].nunique() > 1 else "with"
    verdict = (
        f"Guessing the larger class would misclassify {comparison.guess_error:.1%}."
        if mlda["error_high"] < comparison.guess_error
        else f"That is not clearly better than guessing the larger class "
        f"({comparison.guess_error:.1%})."
    )
    better, worse = others["versus_mlda_high"] < 0, others["versus_mlda_low"] > 0
    verdicts = {
        "Fewer errors than MLDA": better,
        "Not distinguishable from MLDA": ~(better | worse),
        "More errors than MLDA": worse,
    }
    rivals = [
        f"{words}: "
        + ", ".join(f"{m} ({e:.1%})" for m, e in others["error"][chosen].sort_values().items())
        + "."
        for words, chosen in verdicts.items()
        if chosen.any()
    ]
    return [
        f"Module-based discriminant analysis (MLDA) misclassified {mlda['error']:.1%} of held-out "
        f"samples (95% interval {mlda['error_low']:.1%} to {mlda['error_high']:.1%}), {setting} "
        f"{_span(comparison.error_rates['n_seeds'], 'seed')} by {STATISTIC_NAMES[statistic]}. It "
        f"recognised {mlda['sensitivity']:.0%} of {study.case} and {mlda['specificity']:.0%} of "
        f"{study.control} samples. {verdict}",
        " ".join(rivals),
        _modules_sentence(modules),
        _separation_sentence(comparison, statistic),
    ]


def saved_files(models: dict[str, Any]) -> str:
    """Where the gene sets and the final models are."""
    files = listed(f"models/{name}.json" for name in models)
    return (
        f"modules.gmt holds the modules as gene sets. The final models, for genepen predict, are "
        f"{files}. Their weights are rescaled by cross-validation, since the paper's rules give "
        "probabilities that are too bold."
    )


def methods(study: Study, comparison: ModuleComparison, model: ModuleLDA, seed: int) -> str:
    rates = comparison.error_rates
    statistics = " and by ".join(STATISTIC_NAMES[name] for name in rates["statistic"].unique())
    sizes = listed(rates["n_seeds"].unique())
    grouped = "" if study.groups is None else ", with each patient's samples in one fold"
    grouped += "" if study.batch is None else ", each batch being centred on its training samples"
    return (
        f"Following Hu, Bull & Jiang (2012), seven classifiers were compared on {len(study.y):,} "
        f"samples and {study.X.shape[1]:,} genes by {comparison.repeats} × {comparison.folds}-fold "
        f"stratified cross-validation (seed {seed}){grouped}. Within each training set, missing "
        f"values took the gene's mean, genes were ranked by {statistics}, and the top {sizes} "
        f"became seeds. A seed's module held {_MEMBERS[model.similarity]} was chosen from 0.50, "
        "0.55 … 0.95 to maximise the module's mean absolute statistic; by our own rule, only "
        "values that gave the seed a partner competed. MLDA summed the modules' linear "
        f"discriminants, with {_COVARIANCE[model.covariance]}; a gene in several modules counted "
        "in each. MPCLR was an unpenalised logistic regression on each module's first principal "
        "component. DLDA and DQDA (without class priors), 1NN, a linear SVM (cost 1, standardised "
        "genes) and a tree (rpart's defaults) used the seed genes alone. Intervals are our "
        "addition: Wilson's for errors and Student's for paired differences, at 95%, allowing for "
        "several samples of one patient. They count half the samples, because each sample both "
        "trains and tests, and the differences have Bonferroni's adjustment for the six "
        "comparisons with MLDA. The modules shown come from the whole data set."
    )


def _span(counts: pd.Series, noun: str) -> str:
    low, high = int(counts.min()), int(counts.max())
    return (f"{low} to " if low < high else "") + counted(high, noun)


def _modules_sentence(modules: ModuleDescription) -> str:
    summary = modules.summary
    steadiest = summary.loc[summary["recurrence"].idxmax()]
    return (
        f"The whole data set gives {counted(len(summary), 'module')} of "
        f"{_span(summary['n_genes'], 'gene')} ({modules.members['gene'].nunique():,} distinct). "
        f"At least half of the folds find {(summary['recurrence'] >= 0.5).sum()} of them again. "
        f"The steadiest is the module around {steadiest['seed']} ({steadiest['recurrence']:.0%}). "
        "Folds share most of their samples, so modules recur even in pure noise."
    )


def _separation_sentence(comparison: ModuleComparison, statistic: str) -> str:
    rates = comparison.error_rates
    share = rates.loc[rates["statistic"] == statistic, "separated_share"].mean()
    if share == 0:
        return ""
    return (
        f"In {share:.1%} of MPCLR's fits the modules separated the training samples perfectly. "
        "Such a fit has no finite optimum and tends to overfit."
    )
