"""What the modules report says."""

from collections.abc import Iterator

import pandas as pd

from ...data.study import Study
from ...models.modules.classifiers import ModuleLDA
from ...models.modules.seed_rules import RPART_SMALLEST_SPLIT
from ...studies.module_description import ModuleDescription
from ...studies.modules import METHODS, ModuleComparison
from ...wording import STATISTIC_NAMES, counted, listed, with_interval, without_covariates

_OVERLAP = (
    "the genes whose topological overlap with it, on {}, reached a share of its largest overlap. "
    "That share (an extension of ours)"
)
_MEMBERS = {
    "correlation": "the genes whose absolute correlation with it reached a threshold. That value",
    "coexpression_overlap": _OVERLAP.format("the co-expression graph with weights |r|⁶"),
    "network_overlap": _OVERLAP.format("the given network"),
}
_AGAINST_MLDA = {
    "fewer": "Fewer errors than",
    "unclear": "Not distinguishable from",
    "more": "More errors than",
}
_IN_WORDS = {
    "MPCLR": "logistic regression on the modules",
    "DLDA": "a linear rule on single genes",
    "DQDA": "a quadratic rule on single genes",
    "1NN": "the nearest neighbour",
    "Tree": "a decision tree",
    "SVM": "a support vector machine",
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
    columns = {
        "Method": summary["method"],
        "Seed genes ranked by": summary["statistic"].map(STATISTIC_NAMES),
        "Error (95% interval)": with_interval(summary[["error", "error_low", "error_high"]], ".2f"),
        "Against MLDA": gaps.where(summary["method"] != "MLDA"),
        "Sensitivity": summary["sensitivity"].map("{:.0%}".format),
        "Specificity": summary["specificity"].map("{:.0%}".format),
    }
    return pd.DataFrame(columns)


def notices(study: Study, comparison: ModuleComparison, folds: int) -> Iterator[str]:
    """Where the run differs from what the reader may assume."""
    if comparison.folds < folds:
        yield f"The smaller class fills only {comparison.folds} of the {folds} folds."
    if len(study.y) * (1 - 1 / comparison.folds) < RPART_SMALLEST_SPLIT:
        yield (
            f"The tree needs {RPART_SMALLEST_SPLIT} training samples to split. With fewer, as "
            "here, it only guesses the larger class."
        )
    if study.covariates is not None and study.covariates.shape[1]:
        yield without_covariates("Each of these classifiers")


def findings(study: Study, comparison: ModuleComparison, modules: ModuleDescription) -> list[str]:
    """For the first statistic: how well MLDA predicts, against what, and with which modules."""
    errors, mlda = comparison.means["error"].sort_values(), comparison.means.loc["MLDA"]
    statistic, against = mlda["statistic"], comparison.against_mlda
    rates = comparison.error_rates[comparison.error_rates["statistic"] == statistic]
    separated = rates["separated_share"].mean()
    setting = "on average over" if rates["n_seeds"].nunique() > 1 else "with"
    verdict = (
        f"Guessing the larger class would misclassify {comparison.guess_error:.1%}."
        if comparison.beats_guessing
        else f"That is not clearly better than guessing the larger class "
        f"({comparison.guess_error:.1%})."
    )
    rivals = []
    for kind, words in _AGAINST_MLDA.items():
        if named := [
            f"{_IN_WORDS[m]} ({m}, {error:.1%})"
            for m, error in errors.items()
            if against.get(m) == kind
        ]:
            rivals.append(f"{words} MLDA: {', '.join(named)}.")
    return [
        f"Module-based discriminant analysis (MLDA) misclassified {mlda['error']:.1%} of held-out "
        f"samples (95% interval {mlda['error_low']:.1%} to {mlda['error_high']:.1%}), {setting} "
        f"{_span(rates['n_seeds'], 'module')}, each grown from a gene that differs most. It "
        f"recognised {mlda['sensitivity']:.0%} of {study.case} and {mlda['specificity']:.0%} of "
        f"{study.control} samples. {verdict}",
        " ".join(rivals),
        _modules_sentence(modules),
        f"In {separated:.1%} of the logistic regressions, the modules separated the training "
        "samples perfectly. Such a fit has no finite optimum and tends to overfit."
        * bool(separated),
    ]


def methods(study: Study, comparison: ModuleComparison, model: ModuleLDA, seed: int) -> str:
    """What was done, for a manuscript. ``model`` is the final MLDA."""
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
