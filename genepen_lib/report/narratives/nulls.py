"""The section "Did the network help?", and its verdict in plain words."""

import pandas as pd

from ...data.study import Study
from ...methods import find_method, method_label
from ...plot.nulls import KINDS
from ...studies.nulls import LEAST_REWIRINGS, LEVEL, NetworkNulls
from ...studies.signature import Signature
from ...wording import listed, p_text, with_interval
from .outcomes import words

_HEADLINES = {
    "helped": "The network helped.",
    "hurt": "The network hurt: genes chosen without it predict clearly better.",
    "no_signal": (
        "There is no evidence that the network helped: in this test, the signal is too weak or "
        "too uncertain to tell networks apart."
    ),
    "too_few_rewirings": (
        f"Whether the network helped is untested: that takes at least {LEAST_REWIRINGS} rewired "
        "networks."
    ),
    "as_rewired": (
        "There is no evidence that the network helped: the real wiring did not clearly beat "
        "random wiring."
    ),
    "as_no_network": (
        "There is no evidence that the network helped: the real wiring beat random wiring, but "
        "did not clearly beat using no network."
    ),
}


def why_untested(signature: Signature, n_genes: int | None, rewirings: int) -> str:
    """Why the test makes no sense with these settings; empty if it does."""
    study, n_genes = signature.study, n_genes or len(signature.genes)
    if study.network is None or not study.network.n_edges:
        return "Not tested: the study has no network."
    if not find_method(signature.method).without_network:
        return f"Not tested: the signature's method, {method_label(signature.method)}, uses none."
    if n_genes == 0:
        return "Not tested: the signature has no genes."
    if rewirings == 0:
        return "Not tested: rewirings is set to 0."
    return (
        f"Not tested: at {n_genes} genes every network would select all {study.X.shape[1]}. "
        "Set null_genes lower."
    ) * (n_genes >= study.X.shape[1])


def tables(nulls: NetworkNulls) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``summary`` with its rows named in words, and a shorter form of it to show."""
    summary = nulls.summary.rename(index=KINDS)
    gains = with_interval(summary[["gain", "gain_low", "gain_high"]].dropna(), "+z.2f")
    counts = summary[["as_good", "n_fits"]].dropna().astype(int).astype(str)
    columns = {
        nulls.metric.label: summary[nulls.metric.name],
        "Separation (SD)": summary["separation"],
        "Gain (90% interval)": gains,
        "Fits as good": counts["as_good"] + " of " + counts["n_fits"],
        "p": summary["p_value"],
    }
    return summary, pd.DataFrame(columns, index=summary.index).rename_axis("Genes from")


def findings(study: Study, nulls: NetworkNulls) -> str:
    """The verdict, then the effect sizes and p-values that it rests on."""
    caveat = "" if study.covariates is None else " All these fits include the covariates."
    caveat += " Each cohort was held out in turn." * nulls.by_cohort
    return f"{_HEADLINES[nulls.verdict]} {_evidence(nulls, words(study.outcome).apart)}{caveat}"


def answer(nulls: NetworkNulls) -> str:
    """The verdict alone, for the front page."""
    return (
        _HEADLINES[nulls.verdict] + " (This is for cohorts that were left out.)" * nulls.by_cohort
    )


def _evidence(nulls: NetworkNulls, apart: str) -> str:
    name, label = nulls.metric.name, nulls.metric.label
    real, alone = nulls.summary.loc["real"], nulls.summary.loc["no_network"]
    if nulls.verdict == "no_signal":
        low, high = nulls.auc_interval
        return (
            f"At {nulls.n_genes} genes their held-out {label} is {real[name]:.2f} "
            f"(95% interval {low:.2f} to {high:.2f}), and {alone[name]:.2f} with no network."
        )
    if nulls.verdict == "hurt":
        return (
            f"With {nulls.n_genes} genes chosen on it, held-out {apart} lie "
            f"{real['separation']:.2f} SD apart, against {alone['separation']:.2f} with no network "
            f"(a change of {alone['gain']:+.2f}; 90% interval {alone['gain_low']:+.2f} to "
            f"{alone['gain_high']:+.2f}). "
            f"The {label} is {real[name]:.3f}, against {alone[name]:.3f}."
        )
    rewired = nulls.summary.loc["rewired"]
    return (
        f"With {nulls.n_genes} genes chosen on the real network, held-out {apart} "
        f"lie {real['separation']:.2f} SD apart, against {rewired['separation']:.2f} with rewired "
        f"networks ({p_text(rewired['p_value'])}) and {alone['separation']:.2f} with no network "
        f"({p_text(alone['p_value'])}). "
        f"The {label} is {real[name]:.3f}, against {rewired[name]:.3f} and {alone[name]:.3f}."
    )


def context(nulls: NetworkNulls) -> str:
    """What the random gene sets and the permuted labels show."""
    sentences, name, label = [], nulls.metric.name, nulls.metric.label.removeprefix("mean ")
    if "random_genes" in nulls.summary.index:
        row = nulls.summary.loc["random_genes"]
        outcome = "predict" if nulls.beats_random_genes else "are not shown to predict"
        sentences += [
            f"Random sets of {nulls.n_genes} genes reach a mean {label} of {row[name]:.2f}.",
            f"The chosen genes {outcome} better than these ({p_text(row['p_value'])}).",
        ]
        if row[name] >= 0.7:
            sentences.append(
                "Where random genes predict this well, accuracy alone says little about whether "
                "a gene list is biologically special."
            )
    if "permuted_labels" in nulls.summary.index:
        row = nulls.summary.loc["permuted_labels"]
        sentences.append(
            f"With permuted labels the mean {label} is {row[name]:.2f}, and {row['as_good']:.0f} "
            f"of {row['n_fits']:.0f} permutations separate as well as the true labels "
            f"({p_text(row['p_value'])})."
        )
    return " ".join(sentences)


def methods(nulls: NetworkNulls) -> str:
    """The test, for a manuscript."""
    counts = nulls.summary["n_fits"]
    rivals = {
        "random_genes": "random gene sets of the same size",
        "permuted_labels": "permutations of the labels",
    }
    match = find_method(nulls.method).without_network
    rival = f" (as the {method_label(str(match)).lower()})" * (match != nulls.method)
    folds = "each cohort left out in turn" if nulls.by_cohort else f"{nulls.n_folds} folds"
    further = listed(f"{counts[k]} {name}" for k, name in rivals.items() if k in counts)
    return (
        f"To test the network, {method_label(nulls.method)} at {nulls.n_genes} genes was "
        f"cross-validated ({folds}) with the real network, with none{rival}, and "
        f"with {counts['rewired']} "
        "networks rewired by degree-preserving edge swaps. Fits were compared by Cohen's d of the "
        "held-out scores, in a one-sided jackknife test over patients; against random fits, the "
        "p-value is the larger of that test's and the rank's. The network was said to help if the "
        f"{nulls.metric.label}'s 95% interval lay above chance and both comparisons gave "
        f"p ≤ {LEVEL}, and to hurt if the fit without it predicted and won by the same test. "
        "The rule is our own." + (f" Further nulls were {further}." if further else "")
    )
