"""The cross-validation report's paragraph of methods."""

from collections.abc import Iterator

from ...data.study import Study
from ...methods import CONNECTED, method_label
from ...studies.comparison import Comparison
from ...studies.fitting import settings_of
from ...studies.nulls import NetworkNulls
from ...wording import counted, listed
from . import nulls as of_nulls
from . import outcomes as of_outcomes


def methods(comparison: Comparison, subsamples: int, nulls: NetworkNulls | None = None) -> str:
    """What was done, for a manuscript."""
    study, models = comparison.study, comparison.models
    labels = [method_label(method) for method in comparison.gene_methods]
    tuned = [method for method in comparison.gene_methods if hasattr(models[method], "dual_gap_")]
    sentences = [
        f"{listed(labels)} {'was' if len(labels) == 1 else 'were'} evaluated on "
        f"{len(study.y)} samples and {study.X.shape[1]:,} genes by nested, stratified "
        f"{comparison.resampling.n_folds}-fold cross-validation "
        f"({counted(comparison.resampling.repeats, 'repeat')}, seed {comparison.seed})"
        + ("." if study.groups is None else ", with each patient's samples kept in one fold."),
        "Imputation, standardisation, gene selection and tuning used the training fold only.",
    ]
    if tuned:
        sentences += _tuning(comparison, tuned)
    for method in (method for method in comparison.gene_methods if method not in tuned):
        if size := getattr(models[method], "n_seeds", 0) or getattr(models[method], "n_genes", 0):
            sentences.append(f"{method_label(method)} was given {counted(size, 'seed gene')}.")
    if study.batch is not None:
        sentences.append(
            "Each batch was centred on its training samples, and had its own intercept in fitting "
            "but not in scoring, so no accuracy owes anything to what the batch predicts."
        )
    sentences += [text for method, text in _ORIGINS.items() if method in models]
    sentences += [
        f"The {comparison.metric.label} was computed in each fold and averaged; its 95% interval "
        f"spans those of the corrected resampled t (Nadeau & Bengio 2003) and of {_fixed(study)} "
        "at half the sample size, a conservative choice of ours.",
        "" if study.outcome.kind == "binary" else of_outcomes.methods(comparison.performance),
        "Methods were compared fold by fold with the same t-test and Holm's adjustment, and at "
        "equal numbers of genes by Nogueira's (2018) stability index.",
    ]
    if subsamples:
        sentences.append(
            f"Selection frequencies come from refitting them, at their tuned settings, on "
            f"{subsamples + subsamples % 2} stratified halves of the study."
        )
    sentences.append(
        f"False discovery rates come from {of_outcomes.gene_test(study)}, "
        + ("" if study.factors is None else f"adjusted for {listed(study.factors.columns)}, ")
        + "with the Benjamini–Hochberg adjustment."
    )
    return " ".join(filter(None, [*sentences, of_nulls.methods(nulls) if nulls else ""]))


def _fixed(study: Study) -> str:
    """The interval for a fixed model."""
    return "Fisher's z" if study.outcome.kind == "continuous" else "Newcombe's (2006) score method"


def _tuning(comparison: Comparison, tuned: list[str]) -> Iterator[str]:
    settings = {method: settings_of(comparison.models[method]) for method in tuned}
    yield (
        f"Tuning used an inner {comparison.inner_folds}-fold cross-validation, scored by deviance"
        + " (by separation for Connected GenePEN)" * (CONNECTED in tuned)
        + "."
    )
    sharing: dict[str, list[str]] = {}  # The signature may have settings of its own.
    for method, given in settings.items():
        for clause, applies in (
            ("followed the one-standard-error rule", given.get("rule") == "1se"),
            (f"kept to at most {given.get('max_genes')} genes", given.get("max_genes")),
            ("gave the classes equal total weight", given.get("class_weight")),
        ):
            if applies:
                sharing.setdefault(clause, []).append(method_label(method))
    for clause, labels in sharing.items():
        yield f"{'Tuned models' if len(labels) == len(tuned) else listed(labels)} {clause}."
    if covariates := settings[tuned[0]].get("covariates"):
        yield f"Covariates ({listed(covariates)}) were not penalised."
    gap = max(fit.dual_gap for method in tuned for fit in comparison.results[method])
    yield (
        f"The largest duality gap of a tuned model was {gap:.1e}. Final models were tuned and "
        "fitted on all samples, and their weights rescaled by the tuning folds' held-out scores to "
        "calibrate the predictions, a step of ours."
    )


_ORIGINS = {
    "genepen": "GenePEN's objective was solved as printed by Vlassis & Glaab (2015).",
    CONNECTED: "Connected GenePEN is genepen's own extension; its search is a heuristic.",
    "correlation_pen": "Correlation PEN (after Lorbert et al. 2010) used squared correlations.",
    "graph_pen": "Graph PEN (after Lorbert & Ramadge 2013) used genepen's own penalty matrix.",
    "network_lasso": "The network lasso is Li & Li's (2008).",
}
